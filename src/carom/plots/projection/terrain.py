"""A terrain as contours from above, and as a section from the side."""

import math
from typing import cast

import numpy as np
from contourpy import FillType, contour_generator
from numpy.typing import NDArray

from carom.model.checks import Array
from carom.model.terrain import Area, Terrain
from carom.plots.projection.figures import COMPASS, Camera, Outline, closed

_GRID, _SECTION, _ACROSS_CUP = 161, 801, 65
"""Samples."""
_CONTOURS, _MOST_CONTOURS = 10, 60
"""At most, near the path and in all."""
_DEPTH = 0.02
"""Of a section's length: how far the earth is drawn below its lowest point."""
_PLAIN, _RIPPLE = 0.02, 0.02
"""Where this share of the map lies at a contour's height, that is traced this share of a step higher, clear of the
spline's ripples."""
_LEVEL = 1e-9


def terrain_outlines(terrain: Terrain, camera: Camera, path: Array | None) -> list[Outline]:
    return _map(terrain, camera, path) if camera.depth == 2 else _section(terrain, camera, path)


def _map(terrain: Terrain, camera: Camera, path: Array | None) -> list[Outline]:
    def draped(points: Array) -> Array:
        return camera.show(np.column_stack([points, terrain.height(*np.clip(points, low, high).T)]))

    low, high = terrain._plan
    near_low, near_high = (low, high) if path is None else _around(camera.unplace(path)[:, :2], low, high)
    x, y = (np.union1d(*np.linspace([low[k], near_low[k]], [high[k], near_high[k]], _GRID).T) for k in (0, 1))
    z = camera.place(np.dstack(np.broadcast_arrays(x, y[:, None], terrain.height(x, y[:, None]))))[..., 2]
    near = z[np.ix_((near_low[1] <= y) & (y <= near_high[1]), (near_low[0] <= x) & (x <= near_high[0]))]
    figures = [Outline("ground", [draped(np.array([low, (high[0], low[1]), high, (low[0], high[1])]))])]
    tracer = contour_generator(x, y, z, fill_type=FillType.OuterOffset)
    levels = _levels(z, near, max(terrain.size))
    ripple = _RIPPLE * np.ptp(z) / max(len(levels), 1)
    for height in levels:
        above = height + ripple if np.mean(np.abs(z - height) < ripple / 10) > _PLAIN else height
        polygons, offsets = cast(tuple[list[Array], list[NDArray[np.uint32]]], tracer.filled(above, np.inf))
        loops = [it for points, at in zip(polygons, offsets, strict=True) for it in np.split(points, at[1:-1])]
        if loops:
            ends = np.cumsum([len(loop) for loop in loops[:-1]], dtype=int)
            figures.append(Outline("contour", np.split(draped(np.concatenate(loops)), ends), height=height))
    for area, surface in terrain.regions:
        figures.append(Outline("region", [draped(_clipped(_corners(area), low, high))], surface=surface))
    if terrain.holes:
        figures.append(Outline("cup", [draped(_corners(hole[:3])) for hole in terrain.holes]))
    return figures


def _around(points: Array, low: Array, high: Array) -> tuple[Array, Array]:
    """The part of the plan that a picture of these points is likely to show."""
    room = np.ptp(points, axis=0).max() / 2
    least, most = np.clip([points.min(axis=0) - room, points.max(axis=0) + room], low, high)
    return (least, most) if (most - least > _LEVEL * (high - low)).all() else (low, high)


def _levels(heights: Array, near: Array, size: float) -> list[float]:
    """Round heights, evenly spaced."""
    if np.ptp(heights) <= _LEVEL * max(size, np.abs(heights).max()):
        return []
    least_step = max(np.ptp(near) / _CONTOURS, np.ptp(heights) / _MOST_CONTOURS)
    power = math.floor(math.log10(least_step))
    factor = next(it for it in (1, 2, 5, 10) if it * 10.0**power >= least_step)
    first, last = np.array([heights.min(), heights.max()]) / (factor * 10.0**power)
    return [float(f"{count * factor}e{power}") for count in range(math.floor(first + 0.01) + 1, math.ceil(last - 0.01))]


def _corners(area: Area) -> Array:
    points = np.array(area)
    corners: Array = points if points.ndim == 2 else points[:2] + points[2] * COMPASS
    return corners


def _clipped(polygon: Array, low: Array, high: Array) -> Array:
    """The part within a rectangle. With a corner wherever it crosses a side's line, the rest can be pressed flat."""
    ring = closed(polygon)
    with np.errstate(all="ignore"):
        shares = (np.array([low, high])[:, None] - polygon) / np.diff(ring, axis=0)
    steps, crosses = np.arange(len(ring)), (shares > 0) & (shares < 1)
    places = np.union1d(steps[:-1], (shares + steps[:-1, None])[crosses])
    pressed: Array = np.clip(np.column_stack([np.interp(places, steps, part) for part in ring.T]), low, high)
    return pressed


def _section(terrain: Terrain, camera: Camera, path: Array | None) -> list[Outline]:
    x, y = _cut(terrain, camera, path).T
    if len(x) < 2:
        return []
    z = terrain.height(x, y)
    owners = np.full(len(x), -1)
    for index, (area, _) in enumerate(terrain.regions):
        owners[_is_within(area, x, y)] = index
    for hole in terrain.holes:
        inside = _is_within(hole[:3], x, y)
        z[inside], owners[inside] = terrain.height(*hole[:2]) - hole[3], -1
    line = camera.show(np.column_stack([x, y, z]))
    bottom = line[:, 1].min() - _DEPTH * np.ptp(line[:, 0] if path is None else path[:, :2], axis=0).max()
    earth = np.concatenate([line, [(line[-1, 0], bottom), (line[0, 0], bottom)]])
    starts = np.flatnonzero(np.diff(owners)) + 1
    stretches = zip(owners[np.append(0, starts)], np.split(line, starts), strict=True)
    regions = [Outline("region", [it], surface=terrain.regions[owner][1]) for owner, it in stretches if owner >= 0]
    return [Outline("ground", [earth]), Outline("line", [line]), *regions]


def _cut(terrain: Terrain, camera: Camera, path: Array | None) -> Array:
    """Points (x, y) of the terrain as given, in order across the view, and closer together at cups."""
    across, (low, high) = camera.axes[0], terrain._plan
    level = terrain.center[2]
    plan = camera.place(np.array([(x, y, level) for x in (low[0], high[0]) for y in (low[1], high[1])]))
    cups = camera.place(np.reshape([(x, y, level) for x, y, _, _ in terrain.holes], (-1, 3)))
    if path is None:
        path = cups[:1] if terrain.holes else plan.mean(axis=0, keepdims=True)
    way = path[:, across]
    # Where the ball turns back, the cut keeps to its first pass.
    path = path[(way == np.maximum.accumulate(way)) | (way == np.minimum.accumulate(way))]
    way, firsts = np.unique(path[:, across], return_index=True)
    samples = [np.linspace(it.min(), it.max(), _SECTION) for it in (plan[:, across], way)]
    samples += [
        cup[across] + hole[2] * np.linspace(-1, 1, _ACROSS_CUP) * (1 + side * 1e-6)
        for cup, hole in zip(cups, terrain.holes, strict=True)
        for side in (-1, 1)
    ]
    places = np.unique(np.concatenate(samples))
    points = np.full((len(places), 3), plan[:, 2].mean())
    points[:, across], points[:, camera.depth] = places, np.interp(places, way, path[firsts, camera.depth])
    own = camera.unplace(points)[:, :2]
    kept = np.clip(own, low, high)
    return kept[(np.abs(kept - own) <= _LEVEL * (high - low)).all(axis=1)]


def _is_within(area: Area, x: Array, y: Array) -> NDArray[np.bool]:
    points = np.array(area)
    if points.ndim == 1:
        return np.asarray(np.hypot(x - points[0], y - points[1]) < points[2])
    inside = np.zeros(len(x), bool)
    for (ax, ay), (bx, by) in zip(points, np.roll(points, -1, axis=0), strict=True):
        if ay != by:
            inside ^= ((ay > y) != (by > y)) & (x < ax + (y - ay) * (bx - ax) / (by - ay))
    return inside
