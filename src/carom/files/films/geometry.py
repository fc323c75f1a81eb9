"""From pixels to metres, in the upright plane of the flight.

A ball's radius in the picture is inversely as its depth. On a plane, that is linear in the picture's coordinates,
so the radii along a flight give both the scale and the slant at which the camera sees it.
"""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from carom.files.films.closeups import BLUR, FOCAL_LENGTH
from carom.files.films.flights import PLACE, RADIUS, Arc, Flight, meeting
from carom.model.checks import Array

_EDGE_SHARE, _EDGE_PIXELS = 0.015, 0.2
"""The error in a radius that no number of frames averages out: lighting, sharpening and compression move the edge."""
_BLUR_SHARE = 0.015
"""The further error, for a ball that moves by its radius during the exposure."""
_FOCAL_DOUBT = 0.2
_USUAL_SLANT = 0.25
"""The tangent of the angle between the flight's plane and the picture's: one standard deviation."""
_INDEPENDENT_RADII = 12
"""Errors in the radii follow the background, so however many there are, they count as this many."""
_LEAST_ROLL, _MOST_ROLL = math.radians(0.4), math.radians(15)


class View(NamedTuple):
    """How the picture maps to the plane of the flight.

    Attributes:
        plane: The ball's radius in pixels is this dotted with its ray, (right, down, 1) in focal lengths.
        scale_error: The relative standard error of the scale that the radius gives.
    """

    size: Array
    plane: Array
    scale_error: float

    @property
    def slant_deg(self) -> float:
        return math.degrees(math.atan2(math.hypot(*self.plane[:2]), self.plane[2]))

    def radii(self, places: Array) -> Array:
        """In pixels."""
        return np.asarray(_rays(places, self.size) @ self.plane)

    def flattened(self, places: Array) -> Array:
        """Rightward and downward in the plane, in ball radii."""
        points = _rays(places, self.size) * (FOCAL_LENGTH * self.size.max() / self.radii(places))[:, None]
        down = np.array([0, self.plane[2], -self.plane[1]])
        axes = np.array([np.cross(down, self.plane), down])
        return np.asarray(points @ (axes / np.linalg.norm(axes, axis=1, keepdims=True)).T)


def _rays(places: Array, size: Array) -> Array:
    return np.column_stack([(places - size / 2) / (FOCAL_LENGTH * size.max()), np.ones(len(places))])


def view_of(flight: Flight, size: Array, pixel: float, *, slanted: bool) -> View:
    """The view that the radii show. `pixel` is the size of the pixels in which they were measured."""
    rows = flight.rows
    radius = float(np.median(rows[:, RADIUS]))
    sizes, blurs, rays = rows[:, RADIUS] / radius, rows[:, BLUR] / radius, _rays(rows[:, PLACE], size)
    sharpness = weights = 1 / (1 + blurs**2) ** 2
    for _ in range(3):
        weights = weights / weights.sum()
        middle = weights @ rays[:, :2]
        offsets, mean = rays[:, :2] - middle, weights @ sizes
        spread = (offsets.T * weights) @ offsets
        misses = sizes - mean - offsets @ np.linalg.solve(spread + 1e-4 * np.eye(2), (offsets.T * weights) @ sizes)
        used, scatter = weights, 1.5 * float(np.median(np.abs(misses))) + 1e-3
        weights = sharpness / (1 + (misses / (2.5 * scatter)) ** 2)
    edge = math.hypot(_EDGE_SHARE, _EDGE_PIXELS * pixel / radius, _BLUR_SHARE * (used @ blurs**2))
    variance = (scatter**2 + edge**2) / min(len(rows), _INDEPENDENT_RADII)
    inverse = np.linalg.inv(spread / variance + np.eye(2) / _USUAL_SLANT**2)
    slopes = inverse @ (offsets.T * used) @ sizes / variance
    # A slant within two standard errors is taken for none, and a clear one is kept nearly whole.
    slopes *= slanted * np.maximum(1 - (4 * np.diag(inverse) / (slopes**2 + 1e-12)) ** 2, 0)
    plane = radius * np.append(slopes, mean - slopes @ middle)
    foreshortening = slopes[1] ** 2 / (1 + slopes[1] ** 2)
    return View(size, plane, math.hypot(edge, scatter / math.sqrt(len(rows)), _FOCAL_DOUBT * foreshortening))


def roll_of(arcs: list[Arc]) -> float:
    """The angle by which gravity leans to the right in the picture, if it clearly does, in radians."""
    # Each arc has its own start and velocity. They share gravity, and a drag that is integrated along the path.
    rows, places = [], []
    for index, arc in enumerate(arcs):
        times, own = arc.times - arc.first, np.zeros((len(arc.times), 2, len(arcs), 2, 2))
        for axis in range(2):
            own[:, axis, index, axis] = np.vander(times, 2)
        velocity, lapse = arc.at(arc.times, 1), np.maximum(times[:, None] - times, 0) * np.gradient(times)
        drag = lapse @ (velocity * np.linalg.norm(velocity, axis=1, keepdims=True))
        shared = np.concatenate([np.multiply.outer(times**2 / 2, np.eye(2)), drag[..., None]], axis=2)
        rows.append(np.concatenate([shared, own.reshape(len(times), 2, -1)], axis=2).reshape(2 * len(times), -1))
        places.append(arc.rows[:, PLACE].ravel())
    design, seen = np.vstack(rows), np.concatenate(places)
    lengths = np.linalg.norm(design, axis=0) + 1e-12
    inverse = np.linalg.pinv(design / lengths) / lengths[:, None]
    solved = inverse @ seen
    noise = np.linalg.norm(seen - design @ solved) / math.sqrt(max(len(seen) - len(solved), 1))
    roll = math.atan2(solved[0], solved[1])
    clear = abs(solved[0]) > 4 * noise * np.linalg.norm(inverse[0])
    return roll if clear and _LEAST_ROLL < abs(roll) < _MOST_ROLL else 0.0


def floor_under(arcs: list[Arc], times: Array) -> Array:
    """The downward coordinate of the centre of a ball on the floor, at each time.

    A ball that drifts toward the camera lands lower in the picture. Between bounces the drift is steady, so taking
    it out leaves the acceleration as it was.
    """
    moments = [meeting(*pair)[0] for pair in pairwise(arcs)]
    return np.interp(times, moments, [arc.at(time)[1] for arc, time in zip(arcs, moments, strict=False)])
