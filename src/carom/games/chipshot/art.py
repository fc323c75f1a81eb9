"""Chipshot's stadium, goal and people."""

import math
import random
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from carom.games.chipshot.rules import BAR_HEIGHT, NET_DEPTH
from carom.games.shell import theme
from carom.games.shell.canvas import Canvas, Layer, Point
from carom.games.shell.theme import FOOTER, WIDTH, Color, faded, mixed
from carom.model.checks import Array

METRE = 42.0
"""In page units."""
SPOT, GROUND = 104.0, 548.0
"""Where the origin is on the page."""
_PITCH_TOP, _STAND_TOP = 506, 372
_DEPTH = np.array([11.0, -17.0])
"""From the middle of the goal to its far side, on the page."""
_GRASS: tuple[Color, Color] = ((50, 140, 74), (43, 126, 66))
_CHALK: Color = (226, 240, 228)
_SKIN: Color = (226, 170, 128)


def on_page(position: ArrayLike) -> Array:
    """For one position or many."""
    return np.asarray(np.asarray(position)[..., ::2] * (METRE, -METRE) + (SPOT, GROUND))


def paint_stadium(canvas: Canvas) -> None:
    rng = random.Random(4)
    canvas.gradient((0, 0, WIDTH, _STAND_TOP + 20), (13, 20, 50), (30, 46, 98), (84, 78, 136), (226, 138, 116))
    for _ in range(70):
        star = (rng.uniform(0, WIDTH), rng.uniform(0, 200))
        canvas.circle(star, rng.uniform(0.5, 1.1), faded(theme.WHITE, rng.uniform(0.2, 0.7)))
    for mast in (250, 1030):
        _paint_floodlight(canvas, mast, 262)
    _paint_stand(canvas, rng)
    canvas.box((0, _PITCH_TOP, WIDTH, FOOTER), _GRASS[0])
    for metres in range(-10, 32, 5):
        near, far = _across(metres), _across(metres + 2.5)
        canvas.polygon([*near, *far[::-1]], _GRASS[1])
    canvas.gradient((0, _PITCH_TOP, WIDTH, FOOTER - _PITCH_TOP), (5, 20, 20, 70), (5, 20, 20, 0), (5, 20, 20, 150))
    for metres in range(5, 30, 5):
        x = SPOT + metres * METRE
        canvas.line([(x, GROUND + 2), (x - 4, GROUND + 8)], faded(_CHALK, 0.7), 1.5)
        canvas.text(f"{metres} m", (x - 6, GROUND + 30), 12, faded(_CHALK, 0.8), anchor="center")


def _across(metres: float) -> list[tuple[float, float]]:
    """A line across the pitch."""
    slant = _DEPTH[0] / _DEPTH[1]
    return [(SPOT + metres * METRE + (y - GROUND) * slant, y) for y in (_PITCH_TOP, FOOTER)]


def _paint_floodlight(canvas: Canvas, x: float, y: float) -> None:
    canvas.polygon([(x - 2, y), (x + 2, y), (x + 5, _STAND_TOP), (x - 5, _STAND_TOP)], (26, 30, 58))
    canvas.box((x - 29, y - 15, 58, 30), (26, 30, 58), 4)
    canvas.glow((x, y), 150, (255, 240, 205, 80))
    for column in range(-2, 3):
        for row in (-6, 6):
            canvas.circle((x + 11 * column, y + row), 3.8, (255, 250, 228))


def _paint_stand(canvas: Canvas, rng: random.Random) -> None:
    shade, boards = (24, 28, 54), _PITCH_TOP - 20
    canvas.gradient((0, _STAND_TOP, WIDTH, boards - _STAND_TOP), (14, 17, 36), shade, shade)
    for row, y in enumerate(range(_STAND_TOP + 24, boards, 11)):
        for seat in range(row % 2 * 5, WIDTH + 5, 10):
            if seat % 213 > 14 and rng.random() < 0.88:
                x, light = seat + rng.uniform(-1, 1), 0.1 + 0.022 * row
                shirt = rng.choice((theme.RED, theme.BLUE, theme.BLUE, theme.TEXT, theme.GOLD))
                canvas.box((x - 3.5, y, 7, 7), mixed(shade, shirt, light), 2.5)
                canvas.box((x - 2, y - 4.5, 4, 4), mixed(shade, _SKIN, light), 2)
    canvas.box((0, _STAND_TOP - 4, WIDTH, 12), (20, 23, 46))
    for index, left in enumerate(range(0, WIDTH, 160)):
        color = ((30, 52, 100), (24, 38, 76))[index % 2]
        canvas.box((left, boards, 161, 21), color)
        word, ink = ("C A R O M", "C H I P S H O T")[index % 2], mixed(color, theme.TEXT, 0.3)
        canvas.text(word, (left + 80, boards + 10), 11, ink, anchor="center", bold=True)


def draw_goal(canvas: Canvas, metres: float, *, near: bool) -> None:
    """The far half goes behind the ball, and the near half in front of it."""
    x = SPOT + metres * METRE
    area = (x - 40, GROUND - 135, 140, 175)
    foot = np.array([x, GROUND])
    canvas.layer(Layer(("goal", near), lambda sheet: _paint_goal(sheet, foot, near), area, clear=True))


def _paint_goal(canvas: Canvas, foot: Array, near: bool) -> None:
    up, back = np.array([0, -BAR_HEIGHT * METRE]), np.array([NET_DEPTH * METRE, 0])
    side = foot - _DEPTH if near else foot + _DEPTH
    if not near:
        canvas.polygon([side, side + back, foot - _DEPTH + back, foot - _DEPTH], (0, 20, 10, 50))
        canvas.line([foot + 2.3 * _DEPTH, foot - 2.3 * _DEPTH], _CHALK, 2)
        _paint_net(canvas, side + back, -2 * _DEPTH, up, 0.3)
        _paint_net(canvas, side + up, -2 * _DEPTH, back, 0.4)
    _paint_net(canvas, side, back, up, 0.42 if near else 0.16)
    canvas.line([side + up, side + up + back, side + back, side], faded(theme.TEXT, 0.85 if near else 0.4), 1.5)
    for end in (side, foot + up):
        canvas.line([side + up, end], theme.WHITE if near else (206, 214, 228), 5, round_ends=True)


def _paint_net(canvas: Canvas, corner: Array, first: Array, second: Array, opacity: float) -> None:
    for along, span in ((first, second), (second, first)):
        for share in np.linspace(0, 1, round(math.hypot(*along) / 8) + 1):
            start = corner + along * share
            canvas.line([start, start + span], faded(theme.WHITE, opacity), 0.9)


class Kit(NamedTuple):
    shirt: Color
    shorts: Color
    hands: Color


STRIKER = Kit(theme.BLUE, theme.TEXT, _SKIN)
KEEPER = Kit(theme.ORANGE, (190, 84, 40), theme.WHITE)


def draw_person(
    canvas: Canvas, kit: Kit, x: float, facing: int, *, stride: float, hands: Point | None = None, jump: float = 0
) -> None:
    """`stride` swings the near leg forward, in radians. `hands` is a place on the page for both of them."""
    hip = np.array([x, GROUND - jump - 3 - 37 * math.cos(min(abs(stride), 0.5))])
    neck = hip + np.array([2 * facing, -26])

    def bone(angle: float, length: float) -> Array:
        return np.array([facing * math.sin(angle) * length, math.cos(angle) * length])

    def draw_side(swing: float, shade: float) -> None:
        def ink(color: Color) -> Color:
            return mixed(color, theme.NIGHT, shade)

        knee = hip + bone(swing + 0.2, 19)
        ankle = knee + bone(swing - 0.2 + min(swing, 0), 19)
        canvas.limb(hip, knee, ink(_SKIN), 7)
        canvas.limb(knee, ankle, ink(kit.shirt), 5.5)
        canvas.limb(hip, (hip + knee) / 2, ink(kit.shorts), 10)
        canvas.limb(ankle, ankle + bone(swing + 1.5, 6), (20, 22, 32), 5)
        if not shade:
            canvas.limb(hip - (0, 7), neck + np.array([0, 4]), kit.shirt, 14)
            head = neck + np.array([facing, -10])
            canvas.circle(head, 7, (128, 82, 48))
            canvas.circle(head + np.array([1.5 * facing, 1.5]), 5.8, _SKIN)
        shoulder = neck + np.array([0, 3])
        hand = shoulder + bone(0.4 - swing, 23) if hands is None else np.add(hands, (facing * 14 * shade, 0))
        elbow = (shoulder + hand) / 2 + (-2 * facing, max(26 - math.dist(shoulder, hand), 0) * 0.7)
        for end in (shoulder, hand):
            canvas.limb(elbow, end, mixed(kit.shirt, theme.NIGHT, shade + 0.14), 5)
        canvas.circle(hand, 3.6, ink(kit.hands))

    canvas.glow((x, GROUND + 1), 30, (0, 10, 5, 150), squash=0.25)
    draw_side(-min(stride, 0.7), 0.25)
    draw_side(stride, 0)


def draw_flag(canvas: Canvas, foot: Point, wind: float, time: float) -> None:
    """A pennant that lifts with the wind, in m/s, and flutters."""
    top, lift = np.add(foot, (0, -40)), min(abs(wind) / 5, 1)
    along = np.linspace(0, 1, 8)
    x = top[0] + math.copysign(14 + 16 * lift, wind) * along
    y = top[1] + 8 + 16 * (1 - lift) * along**2 + 2.5 * along * np.sin(6 * along - (3 + 8 * lift) * time)
    half = 7.5 * (1 - along)
    canvas.polygon(np.concatenate([np.stack([x, y - half], -1), np.stack([x, y + half], -1)[::-1]]), theme.GOLD)
    canvas.line([foot, top], theme.TEXT, 2)
