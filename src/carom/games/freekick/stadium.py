"""The still art: sky, stands, grass, lines and the goal, for any camera.

Painters yield after each small piece, so that a view can be made ready over many frames.
"""

import math
from collections.abc import Iterator
from functools import lru_cache, partial
from itertools import pairwise

import numpy as np
import pygame
from numpy.typing import ArrayLike

from carom.games.freekick.camera import NEAR, Camera
from carom.games.freekick.situations import END_ROOM
from carom.games.shell import theme
from carom.games.shell.canvas import Area, Canvas, Layer
from carom.games.shell.theme import Color, faded, mixed
from carom.model.checks import Array
from carom.venues import GOAL_DEPTH, GOAL_HEIGHT, GOAL_WIDTH, PITCH_LENGTH, PITCH_WIDTH, POST_RADIUS

_GRASSES: dict[str, Color] = {"grass": (62, 142, 66), "wet-grass": (34, 108, 70), "turf": (44, 158, 92)}
_SKIES = ((14, 22, 56), (52, 58, 116), (214, 126, 108))
_RAIN_SKIES = ((16, 22, 36), (44, 56, 78), (104, 118, 138))
_CROWD = ((196, 72, 76), (220, 224, 232), (70, 110, 190), (226, 180, 80), (60, 66, 90), (48, 52, 74))
_STAND, _CHALK = (24, 29, 48), (226, 238, 226)
_BOARDS = ((30, 56, 120), (20, 30, 58), (24, 96, 112), (20, 30, 58))
_STRIPE, _LINE, _MESH = PITCH_LENGTH / 20, 0.12, 0.25
_SIDE_ROOM = 11.0
"""m of grass between a touchline and the boards."""
_BOARD_HEIGHT, _BOARD_LENGTH, _STAND_DEPTH, _STAND_HEIGHT, _ROWS, _SEAT = 0.9, 6.0, 16.0, 7.0, 14, 0.6
_BOXES = ((16.5, 40.32), (5.5, 18.32))
"""The depth and width of the penalty area and the goal area."""
_CIRCLE, _PENALTY_SPOT = 9.15, 11.0
_BLADES, _HANDFUL, _STRIP = 2500, 100, 40
"""Blades of grass; and, for one piece of work, the blades or people, and the page units of sky."""
_UP = np.array([0.0, 0.0, 1.0])


@lru_cache(maxsize=16)
def layers(camera: Camera, ground: str) -> tuple[Layer, Layer]:
    """The stadium, and the goal, which the ball can pass behind."""
    return (
        Layer((camera, ground), partial(_paint_stadium, camera=camera, ground=ground), camera.area),
        Layer((camera, "goal"), partial(_paint_goal, camera=camera), _goal_area(camera), clear=True),
    )


def _paint_stadium(canvas: Canvas, camera: Camera, ground: str) -> Iterator[None]:
    left, top, width, height = camera.area
    sky = (left, top, width, min(camera.centre[1] - top, height * 0.45))
    for strip in np.arange(top, top + height, _STRIP).tolist():
        with canvas.clipped((left, strip, width, _STRIP + 1)):
            canvas.box(camera.area, _STAND)
            canvas.gradient(sky, *(_RAIN_SKIES if ground == "wet-grass" else _SKIES))
        yield
    yield from _paint_grass(canvas, camera, _GRASSES[ground])
    for line in _markings():
        yield from _paint_line(canvas, camera, line)
    near, far, side = -PITCH_LENGTH - END_ROOM, END_ROOM, PITCH_WIDTH / 2 + _SIDE_ROOM
    corners = np.array([(far, -side, 0), (far, side, 0), (near, side, 0), (near, -side, 0), (far, -side, 0)])
    for start, end in pairwise(corners):
        yield from _paint_stand(canvas, camera, start, end)
    for hand in (-1, 1):
        _paint_flag(canvas, camera, np.array([0, hand * PITCH_WIDTH / 2, 0]))


def _fill(canvas: Canvas, camera: Camera, corners: ArrayLike, color: Color) -> None:
    if len(outline := camera.outline(corners)) >= 3:
        canvas.polygon(outline, color)


def _paint_grass(canvas: Canvas, camera: Camera, color: Color) -> Iterator[None]:
    side = PITCH_WIDTH / 2 + _SIDE_ROOM
    for stripe in range(-22, 2):
        near, far = stripe * _STRIPE, min((stripe + 1) * _STRIPE + _STRIPE * (stripe == 1), END_ROOM)
        corners = [(near, -side, 0), (far, -side, 0), (far, side, 0), (near, side, 0)]
        _fill(canvas, camera, corners, mixed(color, theme.NIGHT, 0.1 * (stripe % 2)))
        yield
    if camera.eye[2] > 3:
        return
    rng = np.random.default_rng(0)
    ahead, across = rng.uniform(2.6, 4.6, _BLADES) ** 2, rng.uniform(-0.5, 0.5, _BLADES)
    roots = (camera.eye + ahead[:, None] * (across[:, None] * camera.axes[0] - camera.axes[2])) * (1, 1, 0)
    tips = roots + rng.normal((0, 0, 0.025), 0.008, (_BLADES, 3))
    shades = (mixed(color, theme.NIGHT, 0.2), mixed(color, theme.GOLD, 0.1))
    for index, (root, tip) in enumerate(
        zip(camera.project(roots).tolist(), camera.project(tips).tolist(), strict=True)
    ):
        pygame.draw.line(canvas.surface, shades[index % 2], canvas.pixel(root), canvas.pixel(tip), round(canvas.scale))
        if index % _HANDFUL == 0:
            yield


def _markings() -> Iterator[Array]:
    """Lines as rows of (x, y), through their middles."""
    side, goal_line = PITCH_WIDTH / 2, -_LINE / 2
    yield np.array([(-PITCH_LENGTH, -side), (goal_line, -side), (goal_line, side), (-PITCH_LENGTH, side)])
    yield np.array([(-PITCH_LENGTH / 2, -side), (-PITCH_LENGTH / 2, side)])
    for depth, width in _BOXES:
        yield np.array([(goal_line, -width / 2), (-depth, -width / 2), (-depth, width / 2), (goal_line, width / 2)])
    beyond_box = math.degrees(math.acos((_BOXES[0][0] - _PENALTY_SPOT) / _CIRCLE))
    yield _arc((-_PENALTY_SPOT, 0), _CIRCLE, 180 - beyond_box, 180 + beyond_box)
    yield _arc((-_PENALTY_SPOT, 0), _LINE / 2, 0, 360, 8)
    yield _arc((-PITCH_LENGTH / 2, 0), _CIRCLE, 0, 360, 60)
    yield _arc((0, side), 1, 180, 270, 10)
    yield _arc((0, -side), 1, 90, 180, 10)


def _arc(centre: tuple[float, float], radius: float, start_deg: float, end_deg: float, points: int = 24) -> Array:
    turns = np.radians(np.linspace(start_deg, end_deg, points))
    return np.column_stack([centre[0] + radius * np.cos(turns), centre[1] + radius * np.sin(turns)])


def _paint_line(canvas: Canvas, camera: Camera, line: Array) -> Iterator[None]:
    for start, end in pairwise(np.column_stack([line, np.zeros(len(line))])):
        along = (end - start) * (_LINE / 2 / math.dist(start, end))
        side = np.array([-along[1], along[0], 0])
        start, end = start - along / 4, end + along / 4
        _fill(canvas, camera, [start + side, end + side, end - side, start - side], _CHALK)
        yield


def _paint_stand(canvas: Canvas, camera: Camera, start: Array, end: Array) -> Iterator[None]:
    length = math.dist(start, end)
    along = (end - start) / length
    outward = np.cross(along, _UP)
    if (start - camera.eye) @ outward < 0:
        return  # the camera is in it

    def edge(depth: float, height: float) -> list[Array]:
        return [point + (outward + hand * along) * depth + _UP * height for point, hand in ((start, -1), (end, 1))]

    back, roof = edge(_STAND_DEPTH, _STAND_HEIGHT), edge(_STAND_DEPTH, _STAND_HEIGHT + 1.1)
    _fill(canvas, camera, [start, end, *back[::-1]], _STAND)
    _fill(canvas, camera, [*back, *roof[::-1]], theme.NIGHT)
    rng = np.random.default_rng(1)
    for share in np.linspace(0.96, 0.12, _ROWS).tolist():
        first, last = edge(share * _STAND_DEPTH, share * _STAND_HEIGHT)
        seats = np.linspace(first, last, round(math.dist(first, last) / _SEAT))
        seats = seats[(np.arange(len(seats)) - len(seats) // 2 + 10) % 20 > 1]  # aisles
        yield from _paint_crowd(canvas, camera, seats + rng.normal(0, 0.06, seats.shape), 0.52 + 0.25 * share, rng)
    for lamp in _in_view(camera, np.linspace(roof[0], roof[1], round(length / 5)) - 0.5 * _UP):
        x, y, scale = lamp
        canvas.glow((x, y), round(2.4 * scale), (255, 240, 200, 130))
        canvas.box((x - 0.5 * scale, y - 0.1 * scale, scale, 0.2 * scale), (255, 250, 228), 2)
        yield
    yield from _paint_boards(canvas, camera, start, end)


def _paint_boards(canvas: Canvas, camera: Camera, start: Array, end: Array) -> Iterator[None]:
    rise, length = _BOARD_HEIGHT * _UP, math.dist(start, end)
    # Lettering is flat to the page, so only boards that face the camera get it.
    square_on = abs((end - start) @ camera.axes[0]) > 0.85 * length and camera.axes[1, 2] > 0.9
    for index, (a, b) in enumerate(pairwise(np.linspace(start, end, round(length / _BOARD_LENGTH) + 1))):
        color = _BOARDS[index % len(_BOARDS)]
        _fill(canvas, camera, [a, b, b + rise, a + rise], color)
        for x, y, scale in _in_view(camera, (a + b + rise)[None] / 2) if square_on else ():
            canvas.text("C A R O M", (x, y), 0.5 * scale, mixed(color, theme.TEXT, 0.35), anchor="center", bold=True)
        yield


def _in_view(camera: Camera, points: Array) -> list[list[float]]:
    """Each visible point's place on the page, and its page units to the metre."""
    depths, places = camera.depth(points), camera.project(points)
    area = np.array(camera.area)
    seen = (depths > 10 * NEAR) & np.all((places > area[:2] - 40) & (places < area[:2] + area[2:] + 40), axis=1)
    return np.column_stack([places[seen], camera.focal / depths[seen]]).tolist()  # type: ignore[no-any-return]


def _paint_crowd(
    canvas: Canvas, camera: Camera, seats: Array, gloom: float, rng: np.random.Generator
) -> Iterator[None]:
    shirts, face = ([mixed(shirt, _STAND, gloom) for shirt in _CROWD], mixed((214, 164, 130), _STAND, gloom + 0.08))
    people = _in_view(camera, seats)
    yield
    for index, ((x, y, scale), shirt) in enumerate(zip(people, rng.choice(shirts, len(people)).tolist(), strict=True)):
        if index % _HANDFUL == 0:
            yield
        pixels = scale * canvas.scale
        pygame.draw.circle(canvas.surface, shirt, canvas.pixel((x, y)), 0.21 * pixels)
        pygame.draw.circle(canvas.surface, face, canvas.pixel((x, y - 0.28 * scale)), 0.12 * pixels)


def _paint_flag(canvas: Canvas, camera: Camera, foot: Array) -> None:
    if _in_view(camera, foot[None]):
        top = foot + 1.5 * _UP
        canvas.line(camera.project([foot, top]), theme.TEXT, 0.03 * camera.scale(foot))
        _fill(canvas, camera, [top, top + np.array([0.4, 0, -0.16]), top - 0.3 * _UP], theme.GOLD)


def _goal_corners() -> Array:
    """Indexed by front or back, right or left, and foot or top."""
    y, z = GOAL_WIDTH / 2 + POST_RADIUS, GOAL_HEIGHT + POST_RADIUS
    return np.stack(np.meshgrid((-POST_RADIUS, GOAL_DEPTH), (-y, y), (0, z), indexing="ij"), axis=-1)


def _goal_area(camera: Camera) -> Area:
    """The part of the page that the goal covers."""
    places = camera.project(_goal_corners().reshape(-1, 3))
    (left, top), (right, bottom) = places.min(axis=0) - 8, places.max(axis=0) + 8
    return left, top, right - left, bottom - top


def _paint_goal(canvas: Canvas, camera: Camera) -> Iterator[None]:
    corners, scale = _goal_corners(), camera.scale((0, 0, 1))
    cord = mixed((110, 130, 130), theme.TEXT, scale / 90)
    mesh = _MESH * math.ceil(5 / (_MESH * scale))  # coarser from afar, or the net would be solid white
    for sheet in (corners[1], corners[:, 0], corners[:, 1], corners[:, :, 1]):
        _fill(canvas, camera, sheet.reshape(4, 3)[[0, 1, 3, 2]], faded(theme.TEXT, 0.05))
        for first, last in (sheet, sheet.swapaxes(0, 1)):
            for ends in camera.project(np.linspace(first, last, round(math.dist(first[0], last[0]) / mesh) + 1)):
                canvas.line(ends, cord, 0.3)
                yield
    for frame, color, width in ((corners[1], theme.MUTED, 0.04), (corners[0], theme.WHITE, 2 * POST_RADIUS)):
        path = camera.project(frame.reshape(4, 3)[[0, 1, 3, 2]])
        for ends in pairwise(path):
            canvas.line(ends, color, max(width * scale, 1), round_ends=True)
