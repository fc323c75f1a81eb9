"""Pong's input, sound and scoreboard."""

from collections.abc import Callable, Sequence
from typing import Annotated, Literal

import msgspec
import pygame

from carom.games.pong.computer import LEVELS, Computer
from carom.games.pong.rules import LEFT, RIGHT, Kind, Match, Play
from carom.games.pong.setup import PANEL, Setup
from carom.games.pong.view import COLORS, Court
from carom.games.shell import parts, sound, theme
from carom.games.shell.canvas import Canvas, Point
from carom.games.shell.footer import Hint
from carom.games.shell.keys import GO_KEYS
from carom.games.shell.screen import Context, Screen
from carom.games.shell.sound import Tone
from carom.games.shell.store import Store
from carom.games.shell.theme import WIDTH
from carom.games.shell.widgets import Controls

TONES = {
    (Kind.WALL, 0): Tone((330,), ring=0.09, noise=0.1),
    (Kind.BAT, LEFT): Tone((587,), ring=0.12, noise=0.1),
    (Kind.BAT, RIGHT): Tone((659,), ring=0.12, noise=0.1),
    (Kind.MISS, LEFT): Tone((311, 233, 156), ring=0.3),
    (Kind.MISS, RIGHT): Tone((392, 523, 784), ring=0.3),
}
_KEYS = {LEFT: (pygame.K_w, pygame.K_s), RIGHT: (pygame.K_UP, pygame.K_DOWN)}
_KEY_SPEED = 1.6
"""Court widths a second."""
_KEY_GRIP, _MOUSE_GRIP = 22.0, 36.0
"""1/s. A bat eases into a key's speed, so a tap is a small step, and toward the mouse, so it has a speed."""
_HARDEST_IMPULSE = 0.14
"""N s."""
_DEMO_LEVELS = {LEFT: 12, RIGHT: 10}
_KEPT, _BEST_RALLY, _BEST_LEVEL = "pong.match", "pong.rally", "pong.level"
_Points = Annotated[int, msgspec.Meta(ge=0, le=20)]


class _KeptMatch(msgspec.Struct):
    """A point that was under way is served again."""

    left: _Points
    right: _Points
    toward: Literal[-1, 1]


class Pong(Screen):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.setup = Setup(context, self._toggle_pause, self._restart, self._ask_to_restart)
        self.shows_table = False
        self._mouse_y: float | None = None
        self._new_match()
        context.store.resume(_KEPT, _KeptMatch, self._resume)
        self._set_paused(not context.demo)

    @staticmethod
    def records(store: Store) -> str:
        return parts.records({"Beat level": store.best(_BEST_LEVEL), "Longest rally": store.best(_BEST_RALLY)})

    @property
    def _unfinished(self) -> bool:
        return any(self.match.score.values()) and self.match.winner is None

    def keep(self) -> None:
        match, store = self.match, self.context.store
        store.record(_BEST_RALLY, match.rally)
        kept = _KeptMatch(match.score[LEFT], match.score[RIGHT], -1 if match.toward == LEFT else 1)
        store.keep(_KEPT, kept if self._unfinished else None)

    def _resume(self, kept: _KeptMatch) -> None:
        if max(kept.left, kept.right) < self.match.settings.target:
            self.match.score, self.match.toward = {LEFT: kept.left, RIGHT: kept.right}, kept.toward
            self.setup.play.label = "Resume"

    def _ask_to_restart(self, action: Callable[[], None]) -> None:
        loss = f"This one, at {self.match.score[LEFT]} to {self.match.score[RIGHT]}, will be lost."
        self.context.confirm("Start a new match?", loss * self._unfinished, action)

    def _restart(self) -> None:
        self.context.store.record(_BEST_RALLY, self.match.rally)
        self._new_match()
        self.keep()

    @property
    def _next_level(self) -> float | None:
        """The one to offer, after a win against the computer."""
        level = self.setup.level.value + 1
        return level if self.match.winner == LEFT and not self.setup.two_players and level <= LEVELS[1] else None

    def _new_match(self) -> None:
        self.match = Match(self.setup.settings(), self.rng)
        self.court = Court(self.match)
        self.setup.level.enabled = not self.setup.two_players
        self.setup.play.label, self.setup.restart.label = "Play", "New match"
        levels = {} if self.setup.two_players else {RIGHT: self.setup.level.value}
        self._computers = {
            side: Computer(self.match, side, level, self.rng)
            for side, level in (_DEMO_LEVELS if self.context.demo else levels).items()
        }
        self._speeds = {LEFT: 0.0, RIGHT: 0.0}

    def _set_paused(self, paused: bool, *, reading: bool = False) -> None:
        """A pause for `reading` shows the event table in place of the settings."""
        self.paused, self.shows_setup = paused, paused and not reading
        self.controls = self.setup.controls if self.shows_setup else Controls()
        self.setup.controls.focus = self.setup.play

    def _toggle_pause(self) -> None:
        if level := self._next_level:
            self.setup.level.set(level)
        elif self.match.winner:
            self._new_match()
        self.setup.play.label = "Resume"
        self._set_paused(not self.paused, reading=self.shows_table)

    def escape(self) -> bool:
        if self.paused:
            return False
        self._toggle_pause()
        return True

    def hints(self) -> Sequence[Hint]:
        if self.shows_setup:
            return [
                ("↑ ↓", "choose"),
                ("← →", "change"),
                ("Space", self.setup.play.label.lower()),
                ("E", "event table"),
            ]
        if self.paused:
            return [("Space", self.setup.play.label.lower()), ("E", "settings")]
        two = [("W S or mouse", "left bat"), ("↑ ↓", "right bat")]
        bats = two if self.setup.two_players else [("Mouse, ↑ ↓ or W S", "bat")]
        return [*bats, ("Space", "pause" if self.shows_table else "pause and settings"), ("E", "event table")]

    def handle(self, event: pygame.Event) -> None:
        if event.type == pygame.WINDOWFOCUSLOST and not (self.paused or self.context.demo):
            self._toggle_pause()
        super().handle(event)

    def key_down(self, key: int) -> None:
        if key in (pygame.K_p, *GO_KEYS):
            self._toggle_pause()
        elif key == pygame.K_e:
            self.shows_table = self.shows_setup or not self.shows_table
            self._set_paused(self.paused, reading=self.shows_table)
        elif self.shows_setup and key in _KEYS[RIGHT]:
            self.controls.focus = self.setup.play

    def mouse_move(self, point: Point) -> None:
        self._mouse_y = float(point[1])

    def update(self, dt: float) -> None:
        if self.paused:
            return
        self._speeds = {side: self._bat_speed(side, dt) for side in self._speeds}
        plays = self.match.advance(dt, self._speeds)
        self.court.update(plays, dt)
        for play in plays:
            self._react(play)

    def _bat_speed(self, side: int, dt: float) -> float:
        if side in self._computers:
            return self._computers[side].bat_speed()
        pairs = [_KEYS[side]] if self.setup.two_players else _KEYS.values()
        up, down = (not self.context.held.isdisjoint(keys) for keys in zip(*pairs, strict=True))
        if side == LEFT and (up or down):
            self._mouse_y = None
        if side == LEFT and self._mouse_y is not None:
            return (self.court.y_at(self._mouse_y) - self.match.bat(side)) * _MOUSE_GRIP
        wanted = (up - down) * _KEY_SPEED * self.match.settings.court[1]
        return self._speeds[side] + (wanted - self._speeds[side]) * _KEY_GRIP * dt

    def _react(self, play: Play) -> None:
        missed, store = play.kind is Kind.MISS, self.context.store
        strength = 0.4 if missed else play.event.impulse / _HARDEST_IMPULSE
        self.context.speaker.play(TONES[play.kind, play.side], strength)
        if missed:
            self.keep()
        if not (missed and self.match.winner):
            return
        if self.context.demo:
            self._new_match()
            return
        self.context.speaker.play(sound.LOSE if self.match.winner in self._computers else sound.WIN, 0.6)
        if self.match.winner == LEFT and self._computers:
            store.record(_BEST_LEVEL, round(self.setup.level.value))
        self.setup.play.label = "Play again"
        if level := self._next_level:
            self.setup.play.label, self.setup.restart.label = f"Play level {level:g}", f"Stay at level {level - 1:g}"
        self._set_paused(True)

    def _name(self, side: int) -> str:
        if self.context.demo or self.setup.two_players:
            return "Blue" if side == LEFT else "Orange"
        return "You" if side == LEFT else f"Level {self.setup.level.value:g}"

    def draw(self, canvas: Canvas) -> None:
        self.court.draw(canvas, table=self.shows_table and not self.shows_setup)
        match, middle = self.match, WIDTH / 2
        for side, anchor in ((LEFT, "midright"), (RIGHT, "midleft")):
            canvas.text(str(match.score[side]), (middle + side * 56, 48), 56, COLORS[side], anchor=anchor, bold=True)
            canvas.text(self._name(side), (middle + side * 156, 50), 20, COLORS[side], anchor=anchor)
        canvas.text(f"first to {match.settings.target}", (middle, 50), 13, theme.MUTED, anchor="center")
        parts.readout(canvas, (100, 48), "Rally", str(match.rally))
        parts.readout(canvas, (200, 48), "Longest", str(self.context.store.best(_BEST_RALLY)))
        parts.readout(canvas, (WIDTH - 110, 48), "Ball, m/s", f"{match.speed:.1f}")
        if self.shows_setup:
            self._draw_setup(canvas)
        elif self.paused:
            detail = f"Space: {self.setup.play.label.lower()}. E shows the settings"
            parts.banner(canvas, self._title, detail, COLORS[match.winner or 0], y=220)

    @property
    def _title(self) -> str:
        if winner := self.match.winner:
            return {"You": "You win!"}.get(self._name(winner), f"{self._name(winner)} wins")
        return "Paused" if self.match.world.time or self._unfinished else "Pong"

    def _draw_setup(self, canvas: Canvas) -> None:
        winner, score, beaten = self.match.winner, self.match.score, self.context.store.best(_BEST_LEVEL)
        facts = [f"{score[winner]} to {score[-winner]}"] if winner else []
        facts += [f"Highest level beaten: {beaten}"] * bool(beaten)
        parts.panel(canvas, PANEL, 1)
        canvas.text(self._title, (WIDTH / 2, 154), 36, COLORS[winner or 0], anchor="center", bold=True)
        canvas.text(". ".join(facts), (WIDTH / 2, 190), 15, anchor="center")
        canvas.text("Changing a setting starts a new match", (WIDTH / 2, 213), 14, theme.MUTED, anchor="center")
        self.controls.draw(canvas)
