"""A ball on which the player marks where to strike it."""

import math
from collections.abc import Callable

import pygame

from carom.games.shell import theme
from carom.games.shell.balls import Skin, draw_ball
from carom.games.shell.canvas import Area, Canvas, Point
from carom.games.shell.keys import WASD
from carom.games.shell.widgets import Setting

Offset = tuple[float, float]
"""Right of the centre and above it, as shares of the farthest that is allowed."""

CENTRE: Offset = (0.0, 0.0)
_STEP = 0.1
_CAPTION_HEIGHT = 22
_MARKED_SHARE = 0.72
"""How much of the drawn ball the marks can cover."""


class SpinPad(Setting[Offset]):
    """Drag on it, or pass it W, A, S and D; X and Enter centre it. `caption` puts an offset in words."""

    def __init__(self, label: str, area: Area, skin: Skin, caption: Callable[[Offset], str]) -> None:
        super().__init__(label, area, CENTRE, None)
        self._skin, self._caption = skin, caption
        self._centre = pygame.Vector2(pygame.FRect(area).center)
        self._radius = area[3] / 2 - _CAPTION_HEIGHT - 3

    def allowed(self, value: object) -> Offset:
        if not isinstance(value, tuple):
            return self.value
        right, up = (round(part, 2) + 0.0 for part in value)
        excess = max(math.hypot(right, up), 1)
        return right / excess, up / excess

    def point_of(self, offset: Offset) -> tuple[float, float]:
        reach = self._radius * _MARKED_SHARE
        return self._centre.x + offset[0] * reach, self._centre.y - offset[1] * reach

    def press(self, point: Point) -> None:
        self.drag(point)

    def drag(self, point: Point) -> None:
        right, down = (pygame.Vector2(*point) - self._centre) / (self._radius * _MARKED_SHARE)
        self.set((round(right / _STEP) * _STEP, round(-down / _STEP) * _STEP))

    def activate(self) -> None:
        self.set(CENTRE)

    def nudge(self, steps: int) -> None:
        self._shift(steps, 0)

    def key(self, key: int) -> None:
        if key in WASD:
            self._shift(*WASD[key])
        elif key == pygame.K_x:
            self.activate()

    def _shift(self, right: int, up: int) -> None:
        self.set((self.value[0] + right * _STEP, self.value[1] + up * _STEP))

    def draw(self, canvas: Canvas, hovered: bool) -> None:
        left, top, _, height = self.area
        x, y = self._centre
        canvas.text(self.label, (left + 2, top + 10), 14, self._ink(theme.MUTED))
        rim = self._radius + 2
        canvas.box((x - rim, y - rim, 2 * rim, 2 * rim), theme.EDGE, rim)
        draw_ball(canvas, (x, y), self._radius, self._skin)
        reach, faint = self._radius * _MARKED_SHARE, theme.faded(theme.EDGE, 0.6)
        canvas.ring((x, y), reach, faint, 1)
        canvas.box((x - reach, y, 2 * reach, 1), faint)
        canvas.box((x, y - reach, 1, 2 * reach), faint)
        canvas.circle(self.point_of(self.value), 9 + hovered, theme.NIGHT)
        canvas.circle(self.point_of(self.value), 7 + hovered, self._ink(theme.GOLD))
        canvas.text(self._caption(self.value), (x, top + height - 10), 13, self._ink(theme.TEXT), anchor="center")


def in_words(offset: Offset, left_right: tuple[str, str], below_above: tuple[str, str]) -> str:
    """Such as "Left, draw"."""
    words = [names[part > 0] for part, names in zip(offset, (left_right, below_above), strict=True) if part]
    return ", ".join(words).capitalize() or "No spin"
