"""The furniture that all screens share: panels, readouts, banners, notices and sparks."""

import math
import random
from collections.abc import Iterable
from typing import NamedTuple

from carom.games.shell import theme
from carom.games.shell.canvas import Area, Canvas, Point
from carom.games.shell.theme import WIDTH, Color, faded

_NOTICE_WIDTH = 1100
_BANNER_ENTRY = 0.25
"""s."""
_SPARK_LIFE = 0.7
"""s."""


def panel(canvas: Canvas, area: Area, opacity: float = 0.9) -> None:
    canvas.box(area, faded(theme.PANEL, opacity), 12)
    canvas.box(area, faded(theme.EDGE, 0.6), 12, outline=1)


def readout(canvas: Canvas, center: Point, label: str, value: str, color: Color = theme.TEXT) -> None:
    """A large figure under a small label."""
    x, y = center
    canvas.text(label.upper(), (x, y - 17), 12, theme.MUTED, anchor="center", bold=True)
    canvas.text(value, (x, y + 9), 27, color, anchor="center", bold=True)


def banner(
    canvas: Canvas,
    title: str,
    detail: str,
    color: Color,
    age: float = math.inf,
    *,
    x: float = WIDTH / 2,
    y: float = 170,
) -> None:
    """An announcement that slides in during the first moments of its `age`, in seconds."""
    y -= 24 * (1 - min(age / _BANNER_ENTRY, 1)) ** 3
    width = max(canvas.text_width(title, 40, bold=True), canvas.text_width(detail, 17)) + 72
    area = (x - width / 2, y - 54, width, 108 if detail else 80)
    canvas.box(area, faded(theme.NIGHT, 0.88), 16)
    canvas.box(area, color, 16, outline=2)
    canvas.text(title, (x, y - 14), 40, color, anchor="center", bold=True)
    canvas.text(detail, (x, y + 28), 17, anchor="center")


def records(named: dict[str, object]) -> str:
    """Those that have been set, in a line."""
    return "  ·  ".join(f"{name} {record}" for name, record in named.items() if record)


def no_record(canvas: Canvas, corner: Point) -> None:
    x, y = corner
    canvas.box((x, y, 220, 24), faded(theme.PANEL, 0.85), 12)
    canvas.text("With a hint, no record is set", (x + 110, y + 12), 13, theme.MUTED, anchor="center")


def notice(canvas: Canvas, words: str) -> None:
    """A message over the game. A long one, such as a path, takes several lines."""
    width, height = canvas.text_size(words, 15, wrap=_NOTICE_WIDTH)
    canvas.box(((WIDTH - width) / 2 - 18, 96, width + 36, height + 18), theme.TEXT, 18)
    canvas.text(words, (WIDTH / 2, 105), 15, theme.NIGHT, anchor="midtop", wrap=_NOTICE_WIDTH)


class _Spark(NamedTuple):
    born: float
    start: Point
    travel: tuple[float, float]
    color: Color


class Sparks:
    """Bursts of specks that fly out and shrink. They are decoration, and draw on no game's random numbers."""

    def __init__(self) -> None:
        self._sparks: list[_Spark] = []
        self._rng, self._time = random.Random(0), 0.0

    def burst(self, at: Point, colors: Iterable[Color], *, count: int = 12, reach: float = 50) -> None:
        palette = list(colors)
        for _ in range(count):
            angle, length = self._rng.uniform(0, math.tau), reach * self._rng.uniform(0.3, 1)
            travel = (length * math.cos(angle), length * math.sin(angle))
            self._sparks.append(_Spark(self._time, at, travel, self._rng.choice(palette)))

    def update(self, dt: float) -> None:
        self._time += dt
        self._sparks = [spark for spark in self._sparks if self._time - spark.born < _SPARK_LIFE]

    def draw(self, canvas: Canvas) -> None:
        for born, (x, y), (dx, dy), color in self._sparks:
            left = 1 - (self._time - born) / _SPARK_LIFE
            canvas.circle((x + dx * (1 - left**3), y + dy * (1 - left**3)), 3.5 * left, color)
