"""The furniture that all screens share: panels, readouts, banners, key hints and sparks."""

import math
import random
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from carom.games.shell import theme
from carom.games.shell.canvas import Area, Canvas, Point
from carom.games.shell.theme import FOOTER, HEIGHT, WIDTH, Color, faded

Hint = tuple[str, str]
"""A key, and what it does."""

_FOOTER_AREA = (0, FOOTER, WIDTH, HEIGHT - FOOTER + 1)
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


def key_hints(canvas: Canvas, hints: Sequence[Hint]) -> None:
    """The footer. Its type shrinks if that is needed for every hint to fit."""
    canvas.still(list(hints), lambda: _draw_hints(canvas, hints), _FOOTER_AREA)


def _draw_hints(canvas: Canvas, hints: Sequence[Hint]) -> None:
    canvas.box(_FOOTER_AREA, theme.NIGHT)
    padding, middle = 32, (FOOTER + HEIGHT) / 2

    def length(size: float) -> float:
        return sum(canvas.text_width(key + action, size) + padding for key, action in hints)

    size = next((size for size in (13, 12, 11, 10) if length(size) < WIDTH - 8), 9)
    x = (WIDTH - length(size)) / 2 + 7
    for key, action in hints:
        cap = canvas.text_width(key, size) + 12
        canvas.box((x, middle - 10, cap, 20), theme.RAISED, 5)
        canvas.text(key, (x + cap / 2, middle), size, anchor="center")
        x += cap + canvas.text(action, (x + cap + 6, middle), size, theme.MUTED) + padding - 12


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
