"""A line turned about an axis: a ring, tube, loop, funnel or bowl."""

import reprlib
from dataclasses import dataclass
from typing import Unpack

import numpy as np
from numpy.typing import ArrayLike

from carom.model.angles import Axes, turned_axes
from carom.model.checks import Array, Vector, finite_floats, instance, number, store, vector
from carom.model.errors import InputError
from carom.model.shapes import Shape, ShapeOptions
from carom.model.splines import second_derivatives

MOST_POINTS = 10_000
_ROUNDING = 1e-12
"""Of a profile's size. A point made with sin(pi) is meant to be on the axis, or to close the line."""
_LOOP_OVERLAP = 64
"""Points. An end's effect on a spline at least halves at each, so this many hide it."""
_MIRROR = np.array([-1.0, 1.0])


@dataclass(frozen=True, init=False)
class Revolved(Shape):
    """A line of (r, z) points turned about its own z axis, solid from both sides. It is placed as a `Box` is.

    Attributes:
        profile: Each point's distance from the axis, and its height along it from `center`. One point is a ring.
        radius: Thickens it to all points within this distance.
        arc_deg: From and to which angle it is turned, about its own z from its own x.
        smooth: Whether a spline runs through the points, in place of straight lines. It closes smoothly if the
            last point is the first, and an end on the axis is rounded if the points flatten toward it.
    """

    profile: tuple[tuple[float, float], ...]
    center: Vector
    rotation_deg: Vector
    radius: float
    arc_deg: tuple[float, float]
    smooth: bool

    def __init__(
        self,
        profile: ArrayLike,
        *,
        center: ArrayLike = (0, 0, 0),
        rotation_deg: ArrayLike = (0, 0, 0),
        radius: float = 0,
        arc_deg: ArrayLike = (0, 360),
        smooth: bool = False,
        **options: Unpack[ShapeOptions],
    ) -> None:
        super().__init__(**options)
        points, arc = finite_floats("profile", profile), finite_floats("arc_deg", arc_deg)
        if points.shape == (2,):
            points = points[None]
        if points.ndim != 2 or points.shape[1] != 2 or not 1 <= len(points) <= MOST_POINTS:
            raise InputError(f"profile must be 1 to {MOST_POINTS:,} points (r, z), but has shape {points.shape}.")
        if arc.shape != (2,) or not 0 < arc[1] - arc[0] <= 360 * (1 + _ROUNDING):
            raise InputError(
                "arc_deg must be two rising angles at most 360 apart, such as (-90, 90), "
                f"but is {reprlib.repr(arc_deg)}."
            )
        self._spans: Array
        """Shape (n, 4, 2): each span's (r, z) as a cubic in t from 0 to 1, lowest power first."""
        store(
            self,
            profile=tuple(map(tuple, points.tolist())),
            center=vector("center", center),
            rotation_deg=vector("rotation_deg", rotation_deg),
            radius=number("radius", radius, low=0),
            arc_deg=tuple(arc.tolist()),
            smooth=instance("smooth", smooth, bool),
            _spans=_spans(points, smooth=smooth),
        )

    @property
    def axes(self) -> Array:
        """Its own x, y and z directions, one to a row."""
        return np.array(self._axes)

    @property
    def _axes(self) -> Axes:
        return turned_axes(self.rotation_deg)

    @property
    def _centre(self) -> Vector:
        return self.center

    @property
    def _is_closed(self) -> bool:
        first, last = np.array(self.profile[0]), np.array(self.profile[-1])
        return len(self._spans) > 1 and bool(np.abs(last - first).max() <= _ROUNDING * np.abs(self.profile).max())

    @property
    def _is_whole(self) -> bool:
        """Whether it goes all the way round."""
        return self.arc_deg[1] - self.arc_deg[0] >= 360 * (1 - _ROUNDING)


def _spans(profile: Array, *, smooth: bool) -> Array:
    slack = _ROUNDING * np.abs(profile).max()
    points = _tidied(profile, slack)
    spans = np.zeros((max(len(points) - 1, 1), 4, 2))
    spans[:, 0] = points[: len(spans)]
    if len(points) > 1:
        spans[:, 1] = np.diff(points, axis=0)
    if smooth and len(points) > 2:
        _bend(spans, points)
        for span in np.flatnonzero(_least_r(spans) < -slack):
            r, z = points[span]
            raise InputError(f"The smooth profile swings across the axis after ({r:g}, {z:g}). Add points there.")
    spans.flags.writeable = False
    return spans


def _tidied(profile: Array, slack: float) -> Array:
    """Without repeated points, and without the rounding that keeps a line off the axis or its own start."""
    for index in np.flatnonzero(profile[:, 0] < -slack):
        raise InputError(
            f"profile[{index}] has r = {profile[index, 0]:g}, but r is a distance from the axis, so at least 0. "
            "Give only one half of the outline."
        )
    points = profile.copy()
    points[points[:, 0] <= slack, 0] = 0
    if np.abs(points[-1] - points[0]).max() <= slack:
        points[-1] = points[0]
    kept: Array = points[np.append(True, _chords(points) > slack)]
    if np.array_equal(points[-1], points[0]):
        kept[-1] = kept[0]
    return kept


def _chords(points: Array) -> Array:
    dr, dz = np.diff(points, axis=0).T
    lengths: Array = np.sqrt(dr * dr + dz * dz)
    return lengths


def _bend(spans: Array, points: Array) -> None:
    """Turn straight spans into the spline's, by way of a longer line whose own ends don't matter."""
    closed = np.array_equal(points[0], points[-1])
    if closed and len(points) < 4:
        raise InputError("A smooth profile that ends where it starts needs three or more different points.")
    at_start, at_end = (not closed and _is_pole(end) for end in (points[:3], points[:-4:-1]))
    image = points[::-1] * _MIRROR  # a line through a smooth pole goes on as its mirror image
    if closed or (at_start and at_end):
        loop = points[:-1] if closed else np.concatenate([points[:-1], image[:-1]])
        first, line = _LOOP_OVERLAP, loop[np.arange(-_LOOP_OVERLAP, len(points) + _LOOP_OVERLAP) % len(loop)]
    elif at_start:
        first, line = len(spans), np.concatenate([image[:-1], points])
    else:
        first, line = 0, np.concatenate([points, image[1:]]) if at_end else points
    bends = second_derivatives(_chords(line), line)[first : first + len(points)]
    widths = _chords(points)[:, None]
    before, after = bends[:-1] * widths * widths, bends[1:] * widths * widths
    spans[:, 1] -= (2 * before + after) / 6
    spans[:, 2], spans[:, 3] = before / 2, (after - before) / 6
    if at_start:
        spans[0, 1, 1] = spans[0, 2, 0] = 0


def _is_pole(end: Array) -> bool:
    """Whether three points, from an end inward, start on the axis and flatten toward it, as no cone's do.

    On any circle about the axis, the second chord turns from the first by more than the first from level.
    """
    first, second = np.diff(end, axis=0) / _chords(end)[:, None]
    turn_sin, turn_cos = first[0] * second[1] - first[1] * second[0], first[0] * second[0] + first[1] * second[1]
    return bool(end[0, 0] == 0 and first[0] > 0 and turn_sin * first[1] >= 0 and turn_cos <= first[0])


def _least_r(spans: Array) -> Array:
    """At each span's one inner minimum, or at an end if it has none."""
    a, b, c, d = spans[:, :, 0].T
    divisor = c + np.sqrt(np.maximum(c * c - 3 * b * d, 0))
    with np.errstate(all="ignore"):
        t = np.clip(np.nan_to_num(np.where(c > 0, -b / divisor, (divisor - 2 * c) / (3 * d))), 0, 1)
    least: Array = a + t * (b + t * (c + t * d))
    return least
