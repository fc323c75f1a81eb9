"""Pinhole cameras, and where each view of a situation puts one."""

import math
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import ArrayLike

from carom.games.freekick.situations import CORNER, LOB, Situation
from carom.games.shell.canvas import Area
from carom.games.shell.sidebar import STAGE
from carom.model.checks import Array

INSET: Area = (740, 14, 306, 160)
NEAR = 0.5
"""m. Nothing nearer is drawn."""

_MIDDLE = STAGE[2] / 2
_STEP_BACK, _EYE_HEIGHT, _BALL_Y = 10.0, 2.9, 626
_FOCALS = {CORNER: 1200.0, LOB: 1150.0}
_USUAL_FOCAL = 1600.0
_REPLAY_SPAN, _REPLAY_MARGIN = 960, 8.0
"""Page units that a replay gives to the kick's length, and metres added to that length."""


@dataclass(frozen=True)
class Camera:
    """It looks along `facing`, which meets the page at `centre`. `focal` is in page units."""

    eye: tuple[float, ...]
    facing: tuple[float, ...]
    focal: float
    centre: tuple[float, float]
    area: Area = STAGE

    @cached_property
    def axes(self) -> Array:
        """The directions that point right, up and out of the screen."""
        out = -np.array(self.facing) / math.hypot(*self.facing)
        right = np.array([-out[1], out[0], 0]) / math.hypot(*out[:2])
        return np.array([right, np.cross(out, right), out])

    def depth(self, points: ArrayLike) -> Array:
        return np.subtract(self.eye, points) @ self.axes[2]  # type: ignore[no-any-return]

    def scale(self, point: ArrayLike) -> float:
        """Page units to the metre at a point."""
        return self.focal / max(float(self.depth(point)), NEAR)

    def project(self, points: ArrayLike) -> Array:
        seen = np.subtract(points, self.eye) @ self.axes.T
        flat = seen[..., :2] / np.maximum(-seen[..., 2:], NEAR)
        return self.centre + flat * (self.focal, -self.focal)

    def outline(self, corners: ArrayLike) -> Array:
        """A convex polygon on the page, cut down to what lies in view."""
        points = np.asarray(corners, dtype=float)
        normals, offsets = self._bounds
        within = (points - self.eye) @ normals.T >= offsets
        if not within.any(axis=0).all():
            return np.empty((0, 2))
        for bound in np.flatnonzero(~within.all(axis=0)):
            points = _cut(points, (points - self.eye) @ normals[bound] - offsets[bound])
        return self.project(points)

    @cached_property
    def _bounds(self) -> tuple[Array, Array]:
        """The planes around what it sees: their inward normals, and their distances from the eye."""
        right, up, out = self.axes
        slope = 2 * self.area[2] / self.focal
        sides = [side - slope * out for side in (right, -right, up, -up)]
        return np.array([-out, *sides]), np.array([NEAR, 0, 0, 0, 0])


def _cut(points: Array, heights: Array) -> Array:
    """The part of a polygon where `heights` is positive."""
    if np.all(heights >= 0):
        return points
    kept = []
    for this in range(len(points)):
        last = this - 1
        if heights[last] * heights[this] < 0:
            share = heights[last] / (heights[last] - heights[this])
            kept.append(points[last] + (points[this] - points[last]) * share)
        if heights[this] >= 0:
            kept.append(points[this])
    return np.array(kept).reshape(-1, 3)


def _ahead(situation: Situation) -> Array:
    return np.array([-part / situation.distance for part in (*situation.spot, 0)])


@lru_cache(maxsize=4)
def behind(situation: Situation) -> Camera:
    """It is level, with its lens shifted, so that posts and players stay upright."""
    focal = _FOCALS.get(situation.kind, _USUAL_FOCAL)
    eye = (*situation.spot, _EYE_HEIGHT) - _STEP_BACK * _ahead(situation)
    horizon = _BALL_Y - focal * (_EYE_HEIGHT - situation.start[2]) / _STEP_BACK
    return Camera(tuple(eye), tuple(_ahead(situation)), focal, (_MIDDLE, horizon))


@lru_cache(maxsize=8)
def alongside(situation: Situation, *, above: bool) -> Camera:
    """Square to the kick, on the side from which the goal's mouth shows."""
    x, y, _ = _ahead(situation)
    across = np.array([-y, x, 0]) * (1 if y > 0 else -1)
    tilt, reach = math.radians(87 if above else 8), (3 if above else 1.4) * situation.distance
    out = across * math.cos(tilt) + (0, 0, math.sin(tilt))
    eye = (situation.spot[0] / 2, situation.spot[1] / 2, 0) + out * reach
    focal = _REPLAY_SPAN * reach / (situation.distance + _REPLAY_MARGIN)
    return Camera(tuple(eye), tuple(-out), focal, (_MIDDLE, 300 if above else 440))


def goalmouth(situation: Situation) -> Camera | None:
    """A small second view, for the kicks from which the goal is far away or edge on."""
    if situation.kind not in (CORNER, LOB):
        return None
    left, top, width, height = INSET
    return Camera((-33.0, 0.0, 2.6), (1.0, 0.0, 0.0), 720, (left + width / 2, top + 0.34 * height), INSET)
