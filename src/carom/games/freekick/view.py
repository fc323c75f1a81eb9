"""One moment of play through one camera, and the aiming marks over it."""

import math
from collections.abc import Callable
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np

import carom
from carom.games.freekick import figures, stadium
from carom.games.freekick.attempt import wall_lift
from carom.games.freekick.camera import NEAR, Camera, behind
from carom.games.freekick.film import Film
from carom.games.freekick.keeper import Pose, standing_at
from carom.games.freekick.situations import BALL, LIFTS_DEG, Kick, Situation
from carom.games.shell import theme
from carom.games.shell.balls import UNTURNED, draw_ball, football
from carom.games.shell.canvas import Canvas, Point
from carom.games.shell.theme import Color, faded
from carom.model.checks import Array

FLAT = (1, 1, 0)
"""Multiplies a point into its shadow."""
_SMALLEST_BALL, _LOST_IN_CROWD = 5.0, 14.0
"""Radii in page units. A ball below the second gets a halo."""
_GUIDE_SHARE = 0.4
"""How much of the way to the goal the aiming guide shows."""
_GUIDE_GAP = 0.3
"""m between the ball and the guide."""
_HIGHEST_SIGHT = 40
"""Where on the page the sight is at the greatest lift."""


class Moment(NamedTuple):
    situation: Situation
    ball: Array
    orientation: Array
    keeper: Pose
    wall_lift: float


def before_kick(situation: Situation) -> Moment:
    return Moment(situation, situation.start, UNTURNED, standing_at(*situation.keeper), 0)


def during(film: Film, time: float) -> Moment:
    state, orientation = film.ball_at(time)
    return Moment(film.attempt.situation, state.position, orientation, film.attempt.pose_at(time), wall_lift(time))


def draw_ground(canvas: Canvas, camera: Camera, moment: Moment) -> None:
    """The stadium and the shadows."""
    canvas.layer(stadium.layers(camera, moment.situation.ground)[0])
    for place in moment.situation.wall:
        _draw_shadow(canvas, camera, np.array([*place, 0]), 0.7, 0.55)
    for point in moment.keeper:
        _draw_shadow(canvas, camera, point, 0.9, 0.35)
    _draw_shadow(canvas, camera, moment.ball, 0.26 + 0.03 * moment.ball[2], 0.9)


def _draw_shadow(canvas: Canvas, camera: Camera, point: Array, radius: float, darkness: float) -> None:
    foot = point * FLAT
    if camera.depth(foot) > 4 * NEAR:
        squash = max(round(camera.eye[2] / math.dist(camera.eye, foot), 1), 0.3)
        size = max(round(radius * camera.scale(foot)), 10)
        canvas.glow(camera.project(foot), size, faded(theme.BLACK, darkness), squash=squash)


def draw_play(canvas: Canvas, camera: Camera, moment: Moment) -> None:
    """The goal, the players and the ball, from the farthest to the nearest."""
    things: list[tuple[float, Callable[[], None]]] = [
        (math.inf, partial(canvas.layer, stadium.layers(camera, moment.situation.ground)[1])),
        (float(camera.depth(moment.keeper.feet)), partial(figures.draw_keeper, canvas, camera, moment.keeper)),
    ]
    for number, place in enumerate(moment.situation.wall):
        draw = partial(figures.draw_defender, canvas, camera, place, moment.wall_lift, number)
        things.append((float(camera.depth((*place, 1))), draw))
    draw = partial(_draw_ball, canvas, camera, moment)
    if moment.ball[0] > 0:  # past the line, so the posts and the net are in front of it
        things.insert(0, (math.inf, draw))
    else:
        things.append((float(camera.depth(moment.ball)), draw))
    for depth, draw_thing in sorted(things, key=lambda thing: -thing[0]):
        if depth > 4 * NEAR:
            draw_thing()


def ball_size(camera: Camera, position: Array) -> float:
    return max(BALL.radius * camera.scale(position), _SMALLEST_BALL)


def _draw_ball(canvas: Canvas, camera: Camera, moment: Moment) -> None:
    at, size = camera.project(moment.ball), ball_size(camera, moment.ball)
    if size < _LOST_IN_CROWD:
        canvas.glow(at, 20, faded(theme.WHITE, 1 - size / _LOST_IN_CROWD))
    draw_ball(canvas, at, size, football, moment.orientation, camera.axes)


def visible(camera: Camera, path: Array) -> Array:
    """A path on the page, without what lies behind the camera."""
    return camera.project(path[camera.depth(path) > 4 * NEAR])


def draw_dotted(canvas: Canvas, camera: Camera, path: Array, color: Color) -> None:
    """A path, and its shadow on the grass."""
    canvas.dots(visible(camera, path * FLAT), faded(theme.BLACK, 0.28), 2, gap=11)
    canvas.dots(visible(camera, path), color, 2.2, gap=11)


@lru_cache(maxsize=1)
def opening_of(situation: Situation, kick: Kick) -> Array:
    """The first part of a kick's true path."""
    duration = _GUIDE_SHARE * situation.distance / kick.speed
    shot = carom.simulate(BALL, kick.launch(situation), situation.open_ground, until=duration)
    return shot.sample(np.linspace(_GUIDE_GAP / kick.speed, duration, 32)).position


def sight_of(situation: Situation, kick: Kick) -> tuple[float, float]:
    """The sight is across the page where a straight kick would pass the goal, and as high as the lift."""
    middle, across, base = _sight_scales(situation)
    rise = (base - _HIGHEST_SIGHT) * kick.lift_deg / LIFTS_DEG[1]
    return middle + across * math.tan(math.radians(kick.aim_deg)), base - rise


def angles_at(situation: Situation, point: Point) -> tuple[float, float]:
    """The aim and lift that put the sight on a point."""
    middle, across, base = _sight_scales(situation)
    aim_deg = math.degrees(math.atan2(point[0] - middle, across))
    return aim_deg, LIFTS_DEG[1] * (base - point[1]) / (base - _HIGHEST_SIGHT)


def _sight_scales(situation: Situation) -> tuple[float, float, float]:
    camera, goal = behind(situation), (0, 0, 0)
    return camera.centre[0], camera.scale(goal) * situation.distance, float(camera.project(goal)[1])


def draw_sight(canvas: Canvas, at: Point) -> None:
    x, y = at
    for color, width in ((faded(theme.NIGHT, 0.6), 4), (theme.GOLD, 2)):
        canvas.ring(at, 11 + width / 2, color, width)
    for dx, dy in ((1, 0), (0, 1), (-1, 0), (0, -1)):
        canvas.line([(x + 6 * dx, y + 6 * dy), (x + 18 * dx, y + 18 * dy)], theme.GOLD, 2)
