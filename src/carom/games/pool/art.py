"""The table, the balls, the cue and the guide, seen from above."""

import itertools
import math
from functools import cache

import numpy as np
import pygame
from numpy.typing import ArrayLike

from carom.games.pool.guide import Guide, Rebound
from carom.games.pool.match import RADIUS, TABLE, Spot
from carom.games.pool.rules import BLACK, GROUPS, WHITE
from carom.games.shell import theme
from carom.games.shell.balls import TOP_VIEW, Skin, draw_ball, painted
from carom.games.shell.canvas import Area, Canvas, Point
from carom.games.shell.sidebar import STAGE
from carom.games.shell.theme import Color, faded, mixed
from carom.model.checks import Array

SCALE = 368
"""Page units to the metre."""
BALL = RADIUS * SCALE
ROOM: Area = (0, 92, STAGE[2], 596)
"""The part of the page that belongs to the table."""
UPRIGHT = np.eye(3)
"""The orientation in which a ball shows its number."""

_MIDDLE: Array = np.array([532.0, 392.0])
_STRETCH: Array = np.array([SCALE, -SCALE])
_RAIL = 0.135
"""m from a cushion's nose to the table's edge."""
_CLOTH, _CUSHION, _WOOD, _IVORY = (18, 112, 92), (10, 84, 70), (96, 54, 34), (250, 246, 232)
_HUES = ((250, 196, 30), (36, 96, 224), (226, 48, 44), (132, 68, 196), (252, 124, 28), (40, 176, 72), (150, 44, 52))
_COLORS: dict[str, Color] = {WHITE: _IVORY, BLACK: (28, 28, 34)} | {
    name: hue for group in GROUPS.values() for name, hue in zip(group, _HUES, strict=True)
}
_CUE = (
    (0, 4, (92, 150, 220)),
    (4, 14, _IVORY),
    (14, 230, (230, 196, 140)),
    (230, 236, (206, 210, 220)),
    (236, 300, (120, 50, 34)),
    (300, 400, (34, 32, 40)),
)
"""Stretches of the cue from its tip, in page units."""
_ANGLE_ARM = 34


def on_page(spots: ArrayLike) -> Array:
    level: Array = np.asarray(spots, dtype=float)[..., :2]
    return level * _STRETCH + _MIDDLE


_HOLE = 0.06 * SCALE
_HOLES = [
    on_page(np.multiply(pocket.center, 1 - (pocket.radius - _HOLE / SCALE) / math.hypot(*pocket.center)))
    for pocket in TABLE.pockets
]
"""Drawn a little smaller than the pockets, to fit the rail, but with their lips in the true place."""


def on_table(point: Point) -> Spot:
    x, y = ((np.asarray(point) - _MIDDLE) / _STRETCH).tolist()
    return x, y


def _around_cloth(margin: float) -> Area:
    width, height = (TABLE.length + 2 * margin) * SCALE, (TABLE.width + 2 * margin) * SCALE
    return _MIDDLE[0] - width / 2, _MIDDLE[1] - height / 2, width, height


def paint_table(canvas: Canvas) -> None:
    canvas.box(_around_cloth(_RAIL + 0.012), faded(theme.BLACK, 0.45), 34)
    canvas.box(_around_cloth(_RAIL), mixed(_WOOD, theme.BLACK, 0.35), 30)
    canvas.box(_around_cloth(_RAIL - 0.008), mixed(_WOOD, theme.ORANGE, 0.18), 27)
    canvas.box(_around_cloth(_RAIL - 0.014), _WOOD, 25)
    canvas.box(_around_cloth(TABLE.cushion_width + 0.006), mixed(_WOOD, theme.BLACK, 0.5))
    for centre in _HOLES:
        canvas.circle(centre, _HOLE + 4, (176, 150, 98))
    canvas.box(_around_cloth(TABLE.cushion_width), _CLOTH)
    with canvas.clipped(_around_cloth(0)):
        canvas.glow(_MIDDLE, 640, (110, 236, 176, 64), squash=0.6)
    line = TABLE.head_spot[0]
    canvas.line(on_page([(line, -TABLE.width / 2), (line, TABLE.width / 2)]), faded(theme.WHITE, 0.2), 1.2)
    for spot in (TABLE.head_spot, TABLE.foot_spot):
        canvas.circle(on_page(spot), 2.2, faded(theme.WHITE, 0.4))
    for outline in TABLE.cushions:
        canvas.line(on_page(outline[1:3]), faded(theme.BLACK, 0.12), 7)
    for outline in TABLE.cushions:
        canvas.polygon(on_page(outline), _CUSHION)
        canvas.line(on_page(outline), mixed(_CLOTH, theme.GREEN, 0.25), 1)
    for centre, share in itertools.product(_HOLES, np.linspace(0, 1, 6)):
        canvas.circle(centre, _HOLE * (1 - 0.3 * share), mixed((26, 30, 32), (3, 4, 6), share))
    _paint_sights(canvas)


def _paint_sights(canvas: Canvas) -> None:
    out = (TABLE.cushion_width + _RAIL) / 2 - 0.003
    long = [(TABLE.length * step / 8, TABLE.width / 2 + out) for step in (-3, -2, -1, 1, 2, 3)]
    short = [(TABLE.length / 2 + out, TABLE.width * step / 4) for step in (-1, 0, 1)]
    diamond = np.array([(3.6, 0), (0, 3.6), (-3.6, 0), (0, -3.6)])
    for sight in np.array(long + short):
        for side in (1, -1):
            canvas.polygon(on_page(sight * side) + diamond, (232, 220, 190))


@cache
def skin_of(name: str) -> Skin:
    """The white has six red dots. The others have a disc for the number at each pole."""

    def skin(directions: Array, pixel: float) -> Array:
        size = np.abs(directions)
        if name == WHITE:
            return painted(_IVORY, (214, 50, 50), (size.max(axis=1) - 0.975) * 4.5, pixel)
        body: Color | Array = _COLORS[name]
        if name in GROUPS["stripes"]:
            body = painted(body, _IVORY, size[:, 1] - 0.56, pixel)
        return painted(body, _IVORY, (size[:, 2] - 0.87) * 1.6, pixel)

    return skin


def draw_pool_ball(canvas: Canvas, name: str, at: Point, radius: float, orientation: Array = UPRIGHT) -> None:
    draw_ball(canvas, at, radius, skin_of(name), orientation, TOP_VIEW)
    if name != WHITE and abs(orientation[2, 2]) > 0.985:
        size = radius * (0.82 if len(name) == 1 else 0.7)
        canvas.text(name, at, size, theme.NIGHT, anchor="center", bold=True)


def draw_shadow(canvas: Canvas, at: Point) -> None:
    canvas.glow((at[0] + 2.5, at[1] + 3.5), BALL * 1.9, faded(theme.BLACK, 0.75))


def draw_cue(canvas: Canvas, white: Spot, heading_deg: float, gap: float, right: float) -> None:
    """`gap` is from the tip to the ball, in page units. `right` is the tip's offset, from -1 to 1."""
    back = -pygame.Vector2(1, 0).rotate(-heading_deg)
    side = back.rotate(-90)
    tip = pygame.Vector2(*on_page(white)) + back * (BALL + gap) + side * right * BALL / 2
    for start, end, color in _CUE:
        edges = ((start, 1), (end, 1), (end, -1), (start, -1))
        corners = [tip + back * along + side * hand * (1.8 + along / 125) for along, hand in edges]
        canvas.polygon([tuple(corner) for corner in corners], color)


def draw_guide(canvas: Canvas, guide: Guide, *, legal: bool) -> None:
    for path in guide.paths:
        color = _IVORY if path.ball == WHITE else theme.GOLD
        points = on_page(path.points)
        canvas.dots(points, faded(color, 0.9), 1.5, gap=7)
        if path.potted:
            canvas.ring(points[-1], BALL + 3, theme.RED if path.ball == WHITE else theme.GREEN, 3)
        elif path.whole:
            canvas.ring(points[-1], BALL, faded(color, 0.45))
    if guide.contact is not None:
        canvas.ring(on_page(guide.contact), BALL, _IVORY if legal else theme.RED, 2)


def draw_angles(canvas: Canvas, guide: Guide) -> None:
    taken: list[pygame.FRect] = []
    for path in guide.paths:
        if path.rebound:
            _draw_rebound(canvas, path.rebound, _IVORY if path.ball == WHITE else theme.GOLD, taken)


def _draw_rebound(canvas: Canvas, rebound: Rebound, color: Color, taken: list[pygame.FRect]) -> None:
    at, normal = on_page(rebound.position), rebound.normal * (1, -1) / math.hypot(*rebound.normal)
    canvas.line([at, at + normal * _ANGLE_ARM], mixed(color, _CLOTH, 0.4))
    for direction in (-rebound.arriving, rebound.leaving):
        sweep = np.angle(complex(*direction * (1, -1)) / complex(*normal))
        arc = complex(*normal) * np.exp(1j * np.linspace(0, sweep, 8)) * _ANGLE_ARM * 0.7
        canvas.line(at + np.column_stack([arc.real, arc.imag]), mixed(color, _CLOTH, 0.25))
    # The label lies on the rail, where it hides no ball.
    label = pygame.FRect(0, 0, 216, 20) if abs(normal[1]) > 0.5 else pygame.FRect(0, 0, 62, 66)
    label.center = tuple(at - normal * 38)
    while label.collidelist(taken) >= 0:
        label.move_ip(abs(normal[1]) * 4, abs(normal[0]) * 4)
    taken.append(label)
    canvas.box((label.x, label.y, label.w, label.h), faded(theme.NIGHT, 0.9), 8)
    lines = (f"in {rebound.in_deg:.0f}°,", f"out {rebound.out_deg:.0f}°", "from the", "normal")
    canvas.text((" " if label.w > label.h else "\n").join(lines), label.center, 12, color, anchor="center")
