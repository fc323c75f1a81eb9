"""The row of key hints. A click on one presses its key, so a mouse alone can mute or leave."""

import string
from collections.abc import Iterator, Sequence

import pygame

from carom.games.shell import theme
from carom.games.shell.canvas import Area, Canvas, Point, inside
from carom.games.shell.theme import FOOTER, HEIGHT, WIDTH

Hint = tuple[str, str]
"""A key, and what it does."""

_AREA = (0, FOOTER, WIDTH, HEIGHT - FOOTER + 1)
_PADDING = 29
_CODES = {"Esc": pygame.K_ESCAPE, "Space": pygame.K_SPACE, "Enter": pygame.K_RETURN, "F11": pygame.K_F11} | {
    letter: ord(letter.lower()) for letter in string.ascii_uppercase
}


def key_at(canvas: Canvas, hints: Sequence[Hint], point: Point) -> int | None:
    """The key of the hint under a point, if it names just one."""
    if not inside(_AREA, point):
        return None
    return next((_CODES.get(key) for (key, _), area in places(canvas, hints) if inside(area, point)), None)


def places(canvas: Canvas, hints: Sequence[Hint]) -> Iterator[tuple[Hint, Area]]:
    widths = _widths(canvas, hints, _type_size(canvas, hints))
    left = (WIDTH - sum(widths)) / 2
    for hint, width in zip(hints, widths, strict=True):
        yield hint, (left, FOOTER, width, HEIGHT - FOOTER)
        left += width


def _widths(canvas: Canvas, hints: Sequence[Hint], size: float) -> list[float]:
    return [canvas.text_width(key + action, size) + _PADDING for key, action in hints]


def _type_size(canvas: Canvas, hints: Sequence[Hint]) -> float:
    """The largest at which every hint fits."""
    return next((size for size in (13, 12, 11, 10) if sum(_widths(canvas, hints, size)) < WIDTH - 8), 9)


def draw(canvas: Canvas, hints: Sequence[Hint], pointer: Point) -> None:
    lit = key_at(canvas, hints, pointer)
    canvas.still((list(hints), lit), lambda: _draw_hints(canvas, hints, lit), _AREA)


def _draw_hints(canvas: Canvas, hints: Sequence[Hint], lit: int | None) -> None:
    canvas.box(_AREA, theme.NIGHT)
    size, middle = _type_size(canvas, hints), (FOOTER + HEIGHT) / 2
    for (key, action), (left, *_) in places(canvas, hints):
        x, cap = left + 6, canvas.text_width(key, size) + 12
        pointed = lit is not None and _CODES.get(key) == lit
        canvas.box((x, middle - 10, cap, 20), theme.EDGE if pointed else theme.RAISED, 5)
        canvas.text(key, (x + cap / 2, middle), size, anchor="center")
        canvas.text(action, (x + cap + 6, middle), size, theme.TEXT if pointed else theme.MUTED)
