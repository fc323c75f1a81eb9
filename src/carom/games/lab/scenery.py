"""Skies, grounds, and what a ball is thrown from."""

import random

import numpy as np

from carom.games.lab.experiments import Place
from carom.games.lab.stage import CHART, FLOOR, draw_frame
from carom.games.shell import theme
from carom.games.shell.canvas import Canvas, Layer
from carom.games.shell.theme import Color, faded, mixed

_SURFACES: dict[str, Color] = {
    "grass": (44, 118, 66),
    "wet-grass": (32, 96, 76),
    "turf": (52, 128, 58),
    "wood": (142, 100, 58),
    "clay": (156, 80, 52),
    "sand": (150, 128, 82),
    "concrete": (84, 92, 108),
}
_STONE: Color = (214, 204, 182)
_TOWER_WIDTH, _STOREY, _LEAN = 62, 32, 0.07


def backdrop(place: Place, surface: str | None = None) -> Layer:
    """A surface that is given covers the place's own ground."""
    ground = _SURFACES[surface] if surface else place.ground or _SURFACES["grass"]
    return Layer(("lab", place.name, ground), lambda canvas: _paint(canvas, place, ground))


def _paint(canvas: Canvas, place: Place, ground: Color) -> None:
    (left, top, width, height), rng = CHART, random.Random(0)
    canvas.gradient(CHART, *place.sky)
    for _ in range(90 * place.stars):
        at = (left + rng.uniform(0, width), rng.uniform(top + 66, FLOOR))
        canvas.circle(at, rng.uniform(0.4, 1), mixed(theme.BLACK, theme.WHITE, rng.uniform(0.25, 0.7)))
    canvas.gradient((left, FLOOR, width, top + height - FLOOR), ground, mixed(ground, theme.NIGHT, 0.5))
    for x in range(left + 20, left + width - 50, 57) if place.craters else ():
        size = rng.uniform(16, 40)
        canvas.box((x, FLOOR + rng.uniform(2, 5), size, size / 7), faded(theme.BLACK, 0.3), size)
    draw_frame(canvas)


def draw_tower(canvas: Canvas, x: float, top: float, reach: float) -> None:
    """A leaning tower whose top right corner is at `x`, with its height dotted out to `reach`."""
    height = FLOOR - top
    foot = x - _LEAN * height
    canvas.polygon([(x, top), (foot, FLOOR), (foot - _TOWER_WIDTH, FLOOR), (x - _TOWER_WIDTH, top)], _STONE)
    for y in np.arange(top, FLOOR - _STOREY / 2, _STOREY):
        left = x - _TOWER_WIDTH - _LEAN * (y - top)
        canvas.box((left - 3, y, _TOWER_WIDTH + 6, 4), mixed(_STONE, theme.WHITE, 0.5), 2)
        for arch in range(5):
            canvas.box((left + 4 + 11.5 * arch, y + 9, 6, min(18, FLOOR - y - 10)), mixed(_STONE, theme.NIGHT, 0.65), 3)
    canvas.dots([(x + 6, top), (reach, top)], theme.MUTED, 1, gap=6)


def draw_stand(canvas: Canvas, x: float, top: float) -> None:
    """What a ball that starts above the ground is thrown from."""
    if top < FLOOR - 2:
        canvas.box((x - 26, top, 16, FLOOR - top), theme.EDGE)
        canvas.box((x - 30, top, 26, 3), theme.MUTED)
