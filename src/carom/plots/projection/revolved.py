"""A revolved shape as its shadow, with its rims and its profile drawn on it."""

import math
from itertools import pairwise

import numpy as np

from carom.model.checks import Array
from carom.model.revolved import Revolved
from carom.plots.projection.figures import EDGE_ON, Camera, Outline, anticlockwise, closed, hull

_STEP_DEG, _SHADE_STRIDE = 3, 3
_PROFILE_SAMPLES, _SHADE_SAMPLES, _MOST_RIMS = 96, 24, 8
_CAP = np.linspace(0, np.pi, 17)[1:-1, None]


def revolved_outlines(shape: Revolved, camera: Camera) -> list[Outline]:
    profile, (start, end) = _profile(shape), np.radians(shape.arc_deg)
    angles = np.linspace(start, end, max(math.ceil(np.ptp(shape.arc_deg) / _STEP_DEG), 2) + 1)
    toward = shape.axes @ camera.rotation[camera.depth]  # the line of sight, in the shape's own axes

    def grid(points: Array, turns: Array) -> Array:
        r, z = points.T[:, :, None]
        own = np.stack(np.broadcast_arrays(r * np.cos(turns), r * np.sin(turns), z), axis=2)
        return camera.show(shape.center + own @ shape.axes)

    cuts = [] if shape._is_whole else [start, end]
    if np.hypot(*toward[:2]) <= EDGE_ON:
        reach = np.unique([profile[:, 0].min(), profile[:, 0].max()])
        return _face_on(shape, grid(np.column_stack([reach, 0 * reach]), angles), reach[0])
    sideways = math.atan2(toward[1], toward[0]) + np.pi / 2
    cuts += [turn for turn in start + (sideways + np.array([0, np.pi]) - start) % (2 * np.pi) if turn <= end]
    rough = _thinned(profile, _SHADE_SAMPLES)
    has_corners = not shape.smooth and len(profile) <= _MOST_RIMS
    knots = profile if has_corners else profile[[0, -1]]
    if abs(toward[2]) <= EDGE_ON:  # each circle is seen as a straight line, so its two ends will do
        angles = np.array(cuts)[np.argsort(np.cos(np.array(cuts) - sideways))[[0, -1]]]
        mesh = grid(rough, angles)
    else:
        mesh = grid(rough, np.append(angles[:-1:_SHADE_STRIDE], end))
    quads = np.stack([mesh[:-1, :-1], mesh[:-1, 1:], mesh[1:, 1:], mesh[1:, :-1]], axis=2).reshape(-1, 4, 2)
    meridians = list(grid(profile, np.array(cuts)).swapaxes(0, 1))
    if has_corners and shape.radius and len(profile) > 1:
        meridians = [np.array(side) for line in meridians for side in pairwise(line)]
    shade, lines = [*quads], []
    for curve in (*grid(knots[knots[:, 0] > 0], angles), *meridians):
        band, edges = _thickened(curve, shape.radius)
        shade += band
        lines += edges
    return [Outline("shade", [anticlockwise(polygon) for polygon in shade]), Outline("line", lines)]


def surface_grid(shape: Revolved) -> Array:
    """Points of its surface in space, with a row for each of a few circles."""
    r, z = _thinned(_profile(shape), _MOST_RIMS).T[:, :, None]
    turns = np.radians(np.linspace(*shape.arc_deg, _SHADE_SAMPLES + 1))
    own = np.stack(np.broadcast_arrays(r * np.cos(turns), r * np.sin(turns), z), axis=2)
    points: Array = shape.center + own @ shape.axes
    return points


def _face_on(shape: Revolved, arcs: Array, least: float) -> list[Outline]:
    """A disc, a ring or part of one, from its innermost and outermost arcs."""
    if not shape.radius and len(arcs) == 1:
        return [Outline("line", [arcs[0]])]
    if not np.ptp(arcs[-1], axis=0).any() or (shape._is_whole and least <= shape.radius):
        return [Outline("body", [hull(arcs[-1], shape.radius)])]
    outer, inner = _turning_left(arcs[-1], arcs[0])
    outward = _rightward(outer)
    outside, inside = outer + shape.radius * outward, (inner - min(shape.radius, least) * outward)[::-1]
    if shape._is_whole:
        return [Outline("shade", [np.concatenate([outside, inside])]), Outline("line", [outside, inside])]
    last, first = _cap(outward[-1]) * shape.radius, _cap(-outward[0]) * shape.radius
    half = len(_CAP) // 2
    ends = (
        (outer[-1] + last[: half + 1], inner[-1] + last[half:]),
        (inner[0] + first[: half + 1], outer[0] + first[half:]),
    )
    return [Outline("body", [np.concatenate([outside, *ends[0], inside, *ends[1]])])]


def _turning_left(outer: Array, inner: Array) -> tuple[Array, Array]:
    (ax, ay), (bx, by) = np.diff(outer[:3], axis=0)
    return (outer, inner) if ax * by >= ay * bx else (outer[::-1], inner[::-1])


def _profile(shape: Revolved) -> Array:
    spans = shape._spans
    steps = math.ceil(_PROFILE_SAMPLES / len(spans)) if shape.smooth else 1
    powers = (np.arange(steps) / steps)[:, None] ** np.arange(4)
    points = np.concatenate([(powers @ spans).reshape(-1, 2), spans[-1:].sum(axis=1)])
    return points if spans[:, 1:].any() else points[:1]


def _thinned(points: Array, most: int) -> Array:
    """With the outermost point kept."""
    return points[sorted({*np.linspace(0, len(points) - 1, most).round().astype(int), points[:, 0].argmax()})]


def _thickened(curve: Array, radius: float) -> tuple[list[Array], list[Array]]:
    """The polygons to fill, and their edges."""
    if not radius:
        return [], [curve]
    curve = curve[np.append(True, np.diff(curve, axis=0).any(axis=1))]
    if len(curve) < 3:
        polygon = hull(curve, radius)
        return [polygon], [closed(polygon)]
    reach = radius * _rightward(curve)
    right, left = curve + reach, (curve - reach)[::-1]
    if _is_loop(curve):
        return [np.concatenate([right, left])], [right, left]
    polygon = np.concatenate([right, curve[-1] + _cap(reach[-1]), left, curve[0] + _cap(-reach[0])])
    return [polygon], [closed(polygon)]


def _is_loop(curve: Array) -> bool:
    return bool(np.abs(curve[-1] - curve[0]).max() <= EDGE_ON * np.ptp(curve, axis=0).max())


def _rightward(curve: Array) -> Array:
    """Unit normals."""
    along = np.gradient(curve, axis=0, edge_order=2)
    if _is_loop(curve):
        along[0] = along[-1] = curve[1] - curve[-2]
    normals: Array = along[:, ::-1] * (1, -1) / np.maximum(np.hypot(*along.T), 1e-300)[:, None]
    return normals


def _cap(start: Array) -> Array:
    """Half a turn anticlockwise from a vector."""
    points: Array = np.cos(_CAP) * start + np.sin(_CAP) * np.array([-start[1], start[0]])
    return points
