"""Pong's input, sound and scoreboard."""

from collections.abc import Sequence

import pygame

from carom.games.pong.computer import Computer
from carom.games.pong.rules import LEFT, RIGHT, Kind, Match, Play
from carom.games.pong.setup import PANEL, Setup
from carom.games.pong.view import COLORS, Court
from carom.games.shell import parts, sound, theme
from carom.games.shell.canvas import Canvas, Point
from carom.games.shell.footer import Hint
from carom.games.shell.keys import GO_KEYS
from carom.games.shell.screen import Context, Screen
from carom.games.shell.sound import Tone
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


class Pong(Screen):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.setup = Setup(context, self._toggle_pause, self._new_match)
        self.shows_table = False
        self._mouse_y: float | None = None
        self._new_match()
        self._set_paused(not context.demo)

    def _new_match(self) -> None:
        self.match = Match(self.setup.settings(), self.rng)
        self.court = Court(self.match)
        self.setup.level.enabled = not self.setup.two_players
        self.setup.play.label = "Play"
        levels = {} if self.setup.two_players else {RIGHT: self.setup.level.value}
        self._computers = {
            side: Computer(self.match, side, level, self.rng)
            for side, level in (_DEMO_LEVELS if self.context.demo else levels).items()
        }
        self._speeds = {LEFT: 0.0, RIGHT: 0.0}

    @property
    def shows_setup(self) -> bool:
        """A pause with the event table open leaves the table in sight, so that it can be read."""
        return self.paused and not (self.shows_table and self.match.world.time > 0 and self.match.winner is None)

    def _set_paused(self, paused: bool) -> None:
        self.paused = paused
        self.controls = self.setup.controls if self.shows_setup else Controls()
        self.setup.controls.focus = self.setup.play

    def _toggle_pause(self) -> None:
        if self.match.winner:
            self._new_match()
        self.setup.play.label = "Resume"
        self._set_paused(not self.paused)

    def escape(self) -> bool:
        if self.paused:
            return False
        self._toggle_pause()
        return True

    def hints(self) -> Sequence[Hint]:
        if self.shows_setup:
            return [("↑ ↓", "choose"), ("← →", "change"), ("Space", "play")]
        if self.paused:
            return [("Space", "play"), ("E", "settings")]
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
            self.shows_table = not self.shows_table
            self._set_paused(self.paused)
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
            store.record("pong.rally", self.match.rally)
        if not (missed and self.match.winner):
            return
        if self.context.demo:
            self._new_match()
            return
        self.context.speaker.play(sound.LOSE if self.match.winner in self._computers else sound.WIN, 0.6)
        if self.match.winner == LEFT and self._computers:
            store.record("pong.level", round(self.setup.level.value))
        self.setup.play.label = "Play again"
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
        parts.readout(canvas, (200, 48), "Longest", str(self.context.store.best("pong.rally")))
        parts.readout(canvas, (WIDTH - 110, 48), "Ball, m/s", f"{match.speed:.1f}")
        if self.shows_setup:
            self._draw_setup(canvas)
        elif self.paused:
            parts.banner(canvas, "Paused", "Space plays on. E shows the settings", theme.TEXT, y=220)

    def _draw_setup(self, canvas: Canvas) -> None:
        winner, beaten = self.match.winner, self.context.store.best("pong.level")
        title = "Paused" if self.match.world.time else "Pong"
        detail = f"Highest level beaten: {beaten}" if beaten else "Changing a setting starts a new match"
        if winner:
            title = {"You": "You win!"}.get(self._name(winner), f"{self._name(winner)} wins")
            detail = f"{self.match.score[winner]} to {self.match.score[-winner]}"
        parts.panel(canvas, PANEL, 1)
        canvas.text(title, (WIDTH / 2, 160), 36, COLORS[winner or 0], anchor="center", bold=True)
        canvas.text(detail, (WIDTH / 2, 198), 15, theme.MUTED, anchor="center")
        self.controls.draw(canvas)
