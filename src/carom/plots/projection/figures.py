"""What the outlines of all shapes are made with."""

from typing import Literal, NamedTuple

import numpy as np

from carom import Pose
from carom.model.checks import Array
from carom.model.surface import Surface

Part = Literal["body", "facets", "shade", "line", "plane", "ground", "contour", "region", "cup"]

_TURNS = np.radians(np.arange(0.5, 360, 2))
COMPASS = np.column_stack([np.cos(_TURNS), np.sin(_TURNS)])
EDGE_ON = 1e-9
"""A direction that has less than this within a view, or out of it, has none."""


class Outline(NamedTuple):
    """Figures of one kind. Each of `paths` has shape (N, 2): across and up, in m.

    Attributes:
        part: What they are, and so how to draw them. Fill the paths of a "shade" or a "contour" together,
            by the non-zero rule.
            "body": polygons to fill and to edge. "facets": a mesh's triangles.
            "shade": polygons to fill, with no edge. "line": open lines.
            "plane": two points of an endless line, with the solid side to the right.
            "ground": a terrain's plan, or its section. "contour": the edges of all that is above `height`.
            "region": polygons from the top, or stretches of the section, that have `surface`. "cup": holes.
    """

    part: Part
    paths: list[Array]
    height: float | None = None
    surface: Surface | str | None = None


class Camera:
    """Takes the points of a shape to where its pose puts them, and into a view."""

    def __init__(self, axes: list[int], pose: Pose | None) -> None:
        self.axes, self.depth = axes, 3 - sum(axes)
        images = np.eye(4, 3) if pose is None else pose.apply(np.eye(4, 3))
        self.shift, self.rotation = images[3], (images[:3] - images[3]).T

    def place(self, points: Array) -> Array:
        placed: Array = points @ self.rotation.T + self.shift
        return placed

    def unplace(self, points: Array) -> Array:
        given: Array = (points - self.shift) @ self.rotation
        return given

    def show(self, points: Array) -> Array:
        return self.place(points)[..., self.axes]


def hull(points: Array, margin: float = 0.0) -> Array:
    """The farthest point in each direction. Unlike a true hull, this copes with points in a line."""
    around: Array = points[np.argmax(COMPASS @ points.T, axis=1)] + margin * COMPASS
    moves_on = (around != np.roll(around, 1, axis=0)).any(axis=1)
    return around[moves_on] if moves_on.any() else around[:1]


def closed(polygon: Array) -> Array:
    return np.concatenate([polygon, polygon[:1]])


def anticlockwise(polygon: Array) -> Array:
    (x, y), (next_x, next_y) = polygon.T, np.roll(polygon, -1, axis=0).T
    return polygon if x @ next_y >= y @ next_x else polygon[::-1]
