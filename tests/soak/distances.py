"""Distances from points to shapes, worked out apart from the kernel.

For a curved shape it is the distance to a point that lies on it, so an overlap that this finds is real.
"""

import functools

import numpy as np
from scipy.interpolate import RectBivariateSpline

from carom import Box, Capsule, Cylinder, Mesh, Plane, Revolved

_ZOOMS, _STEPS = 4, np.linspace(-1, 1, 7)


def _from_segments(points, starts, ends):
    """A row for each point and a column for each segment."""
    offsets, sides = points[:, None] - starts, np.subtract(ends, starts)
    shares = np.clip((offsets * sides).sum(-1) / np.maximum((sides * sides).sum(-1), 1e-300), 0, 1)
    return np.sqrt(((offsets - shares[..., None] * sides) ** 2).sum(-1))


@functools.lru_cache(maxsize=4)
def _triangles(mesh):
    """Each triangle's corners, and the matrix that gives a point's two weights and its height over it."""
    corners = mesh.vertices[mesh.faces]
    u, v = (corners[:, 1:] - corners[:, :1]).swapaxes(0, 1)
    normals = np.cross(u, v)
    return corners, np.linalg.inv(np.stack([u, v, normals / np.linalg.norm(normals, axis=1, keepdims=True)], axis=-1))


@functools.lru_cache(maxsize=4)
def _longest_side(mesh):
    corners, _ = _triangles(mesh)
    return np.linalg.norm(corners[:, 1:] - corners[:, :1], axis=-1).max()


def _from_mesh(points, mesh, reach):
    corners, frames = _triangles(mesh)
    near = ((corners[:, 0] - points[:, None]) ** 2).sum(axis=-1).min(axis=0) <= (reach + _longest_side(mesh)) ** 2
    near[0] = True
    corners, frames = corners[near], frames[near]
    u, v, height = np.einsum("tij,ptj->ipt", frames, points[:, None] - corners[:, 0])
    faces = np.where((u >= 0) & (v >= 0) & (u + v <= 1), np.abs(height), np.inf)
    edges = _from_segments(points, corners.reshape(-1, 3), corners[:, [1, 2, 0]].reshape(-1, 3))
    return np.minimum(faces.min(axis=1), edges.min(axis=1))


def _least(distance_at, places, reach):
    """Searches ever finer grids of places (..., D) around each of those given."""
    offsets = np.stack(np.meshgrid(*[_STEPS] * places.shape[1]), -1).reshape(-1, places.shape[1])
    for zoom in range(_ZOOMS):
        tried = places[:, None] + offsets * reach / 3**zoom
        found = distance_at(tried)
        places = tried[np.arange(len(tried)), found.argmin(axis=1)]
    return found.min(axis=1)


def _from_revolved(points, shape):
    x, y, z = ((points - shape.center) @ shape.axes.T).T
    middle, half = np.radians([np.mean(shape.arc_deg), np.ptp(shape.arc_deg) / 2])
    beyond = np.maximum(np.abs((np.arctan2(y, x) - middle + np.pi) % (2 * np.pi) - np.pi) - half, 0)
    in_plane = np.stack([np.hypot(x, y) * np.cos(beyond), z], 1)
    if shape.smooth:
        spans = shape._spans

        def distance_at(places):
            along = np.clip(places[..., 0], 0, len(spans) - 1e-12)
            on_line = (spans[along.astype(int)] * (along % 1)[..., None, None] ** np.arange(4)[:, None]).sum(axis=-2)
            return np.linalg.norm(on_line - in_plane[:, None], axis=-1)

        coarse = np.linspace(0, len(spans), 8 * len(spans) + 1)[:, None]
        across = _least(distance_at, coarse[distance_at(coarse[None]).argmin(axis=1)], 1 / 8)
    else:
        line = np.array(shape.profile)
        across = _from_segments(in_plane, line, np.concatenate([line[1:], line[-1:]])).min(axis=1)
    return np.hypot(across, np.hypot(x, y) * np.sin(beyond)) - shape.radius


@functools.lru_cache(maxsize=4)
def _spline(terrain):
    counts = terrain.heights.shape
    lines = (np.linspace(-side / 2, side / 2, count) for side, count in zip(terrain.size, counts, strict=True))
    return RectBivariateSpline(*lines, terrain.heights, kx=min(3, counts[0] - 1), ky=min(3, counts[1] - 1))


def _from_terrain(points, terrain, reach):
    spline, half = _spline(terrain), np.divide(terrain.size, 2)
    points = points - terrain.center
    holes = [(np.subtract((x, y), terrain.center[:2]), radius, depth) for x, y, radius, depth in terrain.holes]

    def distance_at(places):
        places = np.clip(places, -half, half)
        rises = spline.ev(places[..., 0], places[..., 1]) - points[:, None, 2]
        for centre, radius, _ in holes:
            rises[np.linalg.norm(places - centre, axis=-1) < radius] = np.inf
        return np.hypot(np.linalg.norm(places - points[:, None, :2], axis=-1), rises)

    found = _least(distance_at, points[:, :2], reach)
    for centre, radius, depth in holes:
        (x, y), z, floor = (points[:, :2] - centre).T, points[:, 2], spline.ev(*centre) - depth
        out, angle = np.hypot(x, y) - radius, np.arctan2(y, x)
        lip = spline.ev(centre[0] + radius * np.cos(angle), centre[1] + radius * np.sin(angle))
        wall = np.hypot(out, z - np.clip(z, floor, lip))
        found = np.minimum(found, np.minimum(wall, np.hypot(np.maximum(out, 0), z - floor)))
    return found


def distances(points, solid, reach):
    """Those beyond `reach` may come out too large."""
    if isinstance(solid, Plane):
        return (points - solid.point) @ solid.normal
    if isinstance(solid, Box):
        outside = np.abs((points - solid.center) @ solid.axes.T) - np.divide(solid.size, 2)
        return np.linalg.norm(np.maximum(outside, 0), axis=1)
    if isinstance(solid, Capsule):
        return _from_segments(points, solid.a, solid.b)[:, 0] - solid.radius
    if isinstance(solid, Cylinder):
        x, y, z = (points - solid.center).T
        return np.hypot(np.maximum(np.hypot(x, y) - solid.radius, 0), np.maximum(np.abs(z) - solid.height / 2, 0))
    if isinstance(solid, Mesh):
        return _from_mesh(points, solid, reach)
    return _from_revolved(points, solid) if isinstance(solid, Revolved) else _from_terrain(points, solid, reach)
