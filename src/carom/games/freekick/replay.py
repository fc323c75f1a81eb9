"""The last kick in slow motion, beside its ghost: the same kick without spin."""

import numpy as np

from carom.games.freekick import view
from carom.games.freekick.camera import alongside
from carom.games.freekick.film import Figures, Film
from carom.games.shell import parts, theme
from carom.games.shell.canvas import Canvas
from carom.games.shell.sidebar import STAGE
from carom.games.shell.theme import faded

PACE = 0.3
_GHOST = theme.BLUE
_MARK = 9
_TABLE = (14, 574, STAGE[2] - 28, 100)
_COLUMNS = (("Speed", 330), ("Spin", 520), ("Curve", 720), ("Energy", 920))


class Replay:
    def __init__(self, film: Film) -> None:
        self.film, self.time = film, 0.0
        self.paused, self.end = False, film.replay_end

    def update(self, dt: float) -> None:
        if not self.paused:
            self.seek(self.time + dt * PACE)

    def seek(self, time: float) -> None:
        self.time = min(max(time, 0), self.end)

    def toggle(self) -> None:
        """Pause or go on. At the end, start again."""
        if self.time >= self.end:
            self.time, self.paused = 0.0, False
        else:
            self.paused = not self.paused

    def draw(self, canvas: Canvas, *, above: bool) -> None:
        """The ghost and the figures stop at the verdict, as what a net does to a ball says nothing of the kick."""
        film, time, judged = self.film, self.time, min(self.time, self.film.verdict_time)
        camera, moment = alongside(film.attempt.situation, above=above), view.during(film, time)
        ghost, path = film.ghost.at(judged), film.path(0, time)
        view.draw_ground(canvas, camera, moment)
        view.draw_dotted(canvas, camera, film.ghost.sample(np.linspace(0, judged, 40)).position, _GHOST)
        canvas.dots(view.visible(camera, path * view.FLAT), faded(theme.BLACK, 0.3), 1.5, gap=3)
        canvas.line(view.visible(camera, path), theme.GOLD, 2.2)
        canvas.line(camera.project([moment.ball, moment.ball * view.FLAT]), theme.MUTED)
        view.draw_play(canvas, camera, moment)
        canvas.circle(camera.project(ghost.position), _MARK - 3, faded(_GHOST, 0.7))
        canvas.circle(camera.project(moment.ball), _MARK, theme.GOLD, outline=2)
        self._draw_table(canvas, judged, film.figures(film.ball_at(judged)[0]), film.figures(ghost))

    def _draw_table(self, canvas: Canvas, time: float, real: Figures, ghost: Figures) -> None:
        left, top, width, _ = _TABLE
        parts.panel(canvas, _TABLE)
        canvas.box((left + 12, top + 5, (width - 24) * self.time / self.end, 3), theme.GOLD)
        canvas.text(f"REPLAY  {PACE}×   at {time:.2f} s", (left + 20, top + 24), 12, theme.MUTED, bold=True)
        for label, x in _COLUMNS:
            canvas.text(label.upper(), (x, top + 24), 12, theme.MUTED, anchor="center", bold=True)
        rows = (("Your kick", real, theme.GOLD, top + 51), ("Kicked without spin", ghost, _GHOST, top + 79))
        for name, (speed, spin, curve, energy), color, y in rows:
            side = "" if abs(curve) < 0.05 else " left" if curve > 0 else " right"
            cells = (f"{speed:.1f} m/s", f"{spin:.0f} rpm", f"{abs(curve):.1f} m{side}", f"{energy:.0f} J")
            canvas.text(name, (left + 20, y), 18, color, bold=True)
            for cell, (_, x) in zip(cells, _COLUMNS, strict=True):
                canvas.text(cell, (x, y), 18, color, anchor="center")
