"""Chipshot's controls, and the course of a game."""

import random
from collections.abc import Sequence
from typing import Annotated

import msgspec
import numpy as np
import pygame

import carom
from carom.games.chipshot import art, rounds
from carom.games.chipshot.dragging import Drag
from carom.games.chipshot.rules import TOP_SPEED, TOP_SPIN_RPM, Attempt, Kick, Outcome
from carom.games.chipshot.verdict import verdict
from carom.games.chipshot.view import Pitch
from carom.games.shell import parts, sound, theme
from carom.games.shell.canvas import Canvas, Point
from carom.games.shell.footer import Hint
from carom.games.shell.jobs import Job
from carom.games.shell.keys import ARROWS, GO_KEYS, NOWHERE, WASD
from carom.games.shell.screen import Context, Screen
from carom.games.shell.store import Store
from carom.games.shell.widgets import Button, Choice, Controls, Slider

_PANEL = (16, 602, 1248, 76)
_PAUSE = 2.0
"""s that an outcome stays up."""
_HURRY = 4
_HARDEST_IMPULSE = 9.0
"""N s."""
_DEMO_AIMING = 1.0
_GLOVES = sound.Tone((210,), ring=0.1, noise=0.6)
_IMPACTS = {"ground": sound.BOUNCE, "bar": sound.CLANG, "net": sound.SWISH}
_MODES = ("Classic", "Real")
_Count = Annotated[int, msgspec.Meta(ge=0, le=10**6)]


class _KeptStreak(msgspec.Struct):
    """The `seed` gives the layout again. A `kick` that was `struck` is played again from the start."""

    streak: _Count
    seed: int
    helped: bool
    hinted: bool
    kick: Kick
    struck: bool


def _key_of(mode: str) -> str:
    return f"chipshot.{mode.lower()}"


class Chipshot(Screen):
    """Each mode has a streak of its own, which waits while the other is played."""

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._make_controls()
        self.pitch = Pitch()
        self.attempt: Attempt | None = None
        self._next: Job[rounds.Round] | None = None
        self._drag: Drag | None = None
        self._clock, self._pace = 0.0, 1
        self._open_mode()

    @staticmethod
    def records(store: Store) -> str:
        streaks = parts.records({mode: store.best(_key_of(mode)) for mode in _MODES})
        return streaks and f"Best streak: {streaks}"

    def _make_controls(self) -> None:
        def slot(left: float, width: float) -> tuple[float, float, float, float]:
            return left, 618, width, 44

        self.speed = Slider("Speed", slot(36, 300), 12, (0, TOP_SPEED), step=rounds.SPEED_STEP, shown="{:.1f} m/s")
        self.angle = Slider("Angle above level", slot(360, 260), 35, (0, 90), step=rounds.ANGLE_STEP, shown="{:.1f}°")
        spins = (-TOP_SPIN_RPM, TOP_SPIN_RPM)
        self.spin = Slider("Backspin", slot(644, 180), 0, spins, step=20, shown="{:.0f} rpm", notches={0: ""})
        self.mode = Choice("", (848, 622, 170, 36), _MODES, on_change=self._change_mode)
        self.hint = Button("Hint", (1032, 622, 80, 36), self._hint)
        self.shoot = Button("Shoot", slot(1126, 122), self._shoot, primary=True)
        self.controls = Controls(self.speed, self.angle, self.spin, self.mode, self.hint, self.shoot)
        self.context.remember("chipshot", mode=self.mode)

    @property
    def kick(self) -> Kick:
        return Kick(self.speed.value, self.angle.value, self.spin.value * self.spin.enabled)

    def keep(self) -> None:
        flying = self.attempt.kick if self.attempt and not self.attempt.outcome else None
        hinted = self.hinted and self._next is None
        kept = _KeptStreak(self.streak, self._seed, self._helped, hinted, flying or self.kick, flying is not None)
        self.context.store.keep(self._key, kept if self.streak else None)

    def _change_mode(self) -> None:
        self.keep()
        self._open_mode()

    def _open_mode(self) -> None:
        self._key, self.spin.enabled = _key_of(self.mode.value), self.mode.value == "Real"
        self.attempt, self._drag, self._ended_streak = None, None, 0
        if not self.context.store.resume(self._key, _KeptStreak, self._resume):
            self.streak, self._helped = 0, False
            self._begin(self._search(self.rng.getrandbits(32)).finish())

    def _resume(self, kept: _KeptStreak) -> None:
        self.streak, self._helped = kept.streak, kept.helped
        self._begin(self._search(kept.seed).finish())
        self._aim(kept.kick)
        if kept.hinted:
            self._hint()
        if kept.struck:
            self._shoot()

    def _search(self, seed: int) -> Job[rounds.Round]:
        self._seed = seed
        return Job(rounds.search(random.Random(seed), real=self.spin.enabled, streak=self.streak))

    def _begin(self, found: rounds.Round) -> None:
        self.round, self._next = found, None
        self.pitch.set_layout(found.layout)
        self.hinted, self.hint.label = False, "Hint"
        self._demo_error = self.rng.choice((0, 0, 0, -2.5, 2)) if self.context.demo and self.streak else 0

    def _hint(self) -> None:
        """The first press shows a scoring kick, and the second sets the sliders to it."""
        if self.attempt and self.attempt.outcome:
            self._move_on()
        if self.attempt:
            return
        if self.hinted:
            self._aim(self.round.solution)
        self.hinted, self._helped, self.hint.label = True, True, "Use it"
        self.pitch.show_hint(self.round.solution)

    def _aim(self, kick: Kick) -> None:
        for slider, value in zip((self.speed, self.angle, self.spin), kick, strict=True):
            slider.set(value)

    def _shoot(self) -> None:
        if self.attempt is None:
            self.attempt, self._clock, self._pace = Attempt(self.round.layout, self.kick), 0.0, 1
            self.pitch.start_kick()
            self.context.speaker.play(sound.KICK, self.speed.value / TOP_SPEED)
        elif self.attempt.outcome:
            self._move_on()
        else:
            self._pace = _HURRY

    def _move_on(self) -> None:
        self.attempt, self._clock = None, 0.0
        if self._next:
            self._begin(self._next.finish())
        else:
            self._demo_error = 0

    def hints(self) -> Sequence[Hint]:
        spin = [("A D", "spin")] * self.spin.enabled
        aim = [("Pull back", "shoot"), ("← →", "speed"), ("↑ ↓", "angle"), *spin]
        return [*aim, ("Space", self.shoot.label.lower()), ("H", "hint"), ("R", "mode"), ("Tab", "controls")]

    def key_down(self, key: int) -> None:
        if key in GO_KEYS:
            self._shoot()
        elif key == pygame.K_h:
            self._hint()
        elif key == pygame.K_r:
            self.mode.activate()

    def key_repeat(self, key: int) -> None:
        right, up = ARROWS.get(key, NOWHERE)
        self.speed.nudge(right)
        self.angle.nudge(up)
        if self.spin.enabled:
            self.spin.nudge(WASD.get(key, NOWHERE)[0])

    def mouse_down(self, point: Point) -> None:
        if point[1] < _PANEL[1]:
            if self.attempt and self.attempt.outcome:
                self._move_on()
            self._drag = Drag(point, self.kick._replace(backspin_rpm=self.spin.value))

    def mouse_move(self, point: Point) -> None:
        if self._drag:
            self._drag.move(point)
            if self._drag.pulling is not None:
                self._aim(self._drag.kick)

    def mouse_up(self, point: Point) -> None:
        drag, self._drag = self._drag, None
        if drag:
            drag.move(point)
            self._aim(drag.kick)
            if drag.shoots and self.attempt is None:
                self._shoot()

    def let_go(self) -> bool:
        drag, self._drag = self._drag, None
        if drag:
            self._aim(drag.before)
        return drag is not None or super().let_go()

    def update(self, dt: float) -> None:
        self._clock += dt
        if self.attempt:
            self._play(self.attempt, dt)
        elif self.context.demo:
            self._play_demo()
        self.pitch.update(self.attempt, dt)
        self.shoot.label = "Shoot" if self.attempt is None else "Go on" if self.attempt.outcome else "Hurry"

    def _play(self, attempt: Attempt, dt: float) -> None:
        decided = attempt.outcome is not None
        for event in attempt.advance(dt if decided else dt * self._pace):
            self._react(event)
        if attempt.outcome and not decided:
            self._score(attempt)
        elif decided and self._clock > _PAUSE:
            self._move_on()
        elif self._next:
            self._next.step()

    def _react(self, event: carom.Event) -> None:
        if event.kind == "bounce" and event.other in _IMPACTS:
            self.context.speaker.play(_IMPACTS[event.other], event.impulse / _HARDEST_IMPULSE)
            self.pitch.show_impact(event, event.impulse / _HARDEST_IMPULSE)
        elif event.other == "keeper":
            self.context.speaker.play(_GLOVES, event.before.speed / TOP_SPEED)

    def _score(self, attempt: Attempt) -> None:
        self._clock, scored = 0.0, attempt.outcome is Outcome.GOAL
        self.context.speaker.play(sound.WIN if scored else sound.LOSE, 0.6 if scored else 0.3)
        self._ended_streak, self.streak = (0, self.streak + 1) if scored else (self.streak, 0)
        if scored:
            if not self._helped:
                self.context.store.record(self._key, self.streak)
            self.pitch.celebrate()
            self._next = self._search(self.rng.getrandbits(32))
        else:
            self._helped = self.hinted
        self.keep()

    def _play_demo(self) -> None:
        goal = self.round.solution._replace(speed=self.round.solution.speed + self._demo_error)
        for slider, value in ((self.speed, goal.speed), (self.angle, goal.angle_deg)):
            slider.nudge(int(np.sign(slider.allowed(value) - slider.value)))
        if self._clock > _DEMO_AIMING:
            self._aim(goal)
            self._shoot()

    def draw(self, canvas: Canvas) -> None:
        self.pitch.draw(canvas, self.attempt, self.kick)
        parts.panel(canvas, (16, 16, 220, 72), 0.75)
        parts.readout(canvas, (72, 52), "Streak", str(self.streak), theme.GOLD)
        parts.readout(canvas, (180, 52), "Best", str(self.context.store.best(self._key)))
        if self._helped:
            parts.no_record(canvas, (16, 94))
        parts.panel(canvas, _PANEL, 0.94)
        self.controls.draw(canvas)
        if self._drag and self._drag.pulling:
            canvas.dots([self._drag.start, self._drag.point], theme.GOLD, 2, gap=8)
            canvas.ring(self._drag.start, 8, theme.GOLD, 2)
        if self.attempt and self.attempt.outcome:
            color = theme.GREEN if self.attempt.outcome is Outcome.GOAL else theme.RED
            parts.banner(canvas, *verdict(self.attempt), color, self._clock)
            if self._ended_streak > 1:
                parts.banner(canvas, f"Streak ended at {self._ended_streak}", "", theme.GOLD, self._clock, y=290)
        elif self.attempt is None and not self.pitch.has_kicked:
            advice = "Chip the ball over the keeper and under the bar"
            canvas.text(advice, (theme.WIDTH / 2, art.GROUND - 380), 22, anchor="center")
