"""Packs shapes for the kernel. It uses no BLAS and no C library, whose last bits differ between machines."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from carom.engine.memory import Block, Records
from carom.engine.packed_ball import GivenSurface
from carom.kernel.state import solids
from carom.kernel.state.ball import NONE
from carom.model.angles import sin_cos_deg
from carom.model.checks import Array, Vector
from carom.model.revolved import Revolved
from carom.model.shapes import Box, Capsule, Cylinder, Mesh, Plane, Shape
from carom.model.terrain import Terrain

Materials = Mapping[GivenSurface, int]
_THINNEST_TRIANGLE = 1e-12
"""Sine of an angle. A thinner triangle has no normal to trust, and is only its edges."""
_ZERO = (0.0, 0.0, 0.0)


class Row(NamedTuple):
    """The kernel's Shape, in its order."""

    form: int
    material: int
    sensor: int
    captures: bool
    origin: Vector = _ZERO
    u: Vector = _ZERO
    v: Vector = _ZERO
    w: Vector = _ZERO
    half: Vector = _ZERO
    radius: float = 0.0
    profile: int = 0
    sheet: int = 0


def surfaces_of(solid: Shape) -> list[GivenSurface]:
    return (
        [solid.surface, *(surface for _, surface in solid.regions)] if isinstance(solid, Terrain) else [solid.surface]
    )


def empty_tree(leaves: int) -> Records:
    """Room for a tree of boxes, which the kernel fills in."""
    return np.zeros(2 << (leaves - 1).bit_length(), solids.Node.dtype)


def row_of(shape: Shape, sensor: int, materials: Materials, held: list[object]) -> Row:
    """Of any shape but a mesh. What it points at is added to `held`."""
    role = materials[shape.surface] if sensor == NONE else 0, sensor, shape.captures
    if isinstance(shape, Box):
        x, y, z = shape.size
        return Row(solids.BOX, *role, shape.center, *shape._axes, (x / 2, y / 2, z / 2))
    if isinstance(shape, Plane):
        return Row(solids.PLANE, *role, shape.point, w=shape.normal)
    if isinstance(shape, Capsule):
        a, b = shape.a, shape.b
        return Row(solids.CAPSULE, *role, a, (b[0] - a[0], b[1] - a[1], b[2] - a[2]), radius=shape.radius)
    if isinstance(shape, Cylinder):
        half = shape.radius, shape.radius, shape.height / 2
        return Row(solids.CYLINDER, *role, shape.center, w=(0.0, 0.0, 1.0), half=half, radius=shape.radius)
    if isinstance(shape, Revolved):
        held.append(profile := _profile(shape))
        u, v, w = np.array(shape._axes)
        sin, cos = (0.0, 1.0) if shape._is_whole else sin_cos_deg(sum(shape.arc_deg) / 2)
        axes = u * cos + v * sin, v * cos - u * sin, w
        return Row(solids.REVOLVED, *role, shape.center, *axes, _ZERO, shape.radius, profile.address)
    assert isinstance(shape, Terrain)
    held.append(sheet := _sheet(shape, materials))
    return Row(solids.TERRAIN, *role, shape.center, sheet=sheet.address)


def triangles_of(mesh: Mesh, materials: Materials) -> Records:
    corners = mesh.vertices[mesh.faces]
    rows = np.zeros(len(corners), solids.Shape.dtype)
    u, v = corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]
    normal = np.cross(u, v)
    area, sides = _lengths(normal), _lengths(u) * _lengths(v)
    rows["form"], rows["material"], rows["sensor"] = solids.TRIANGLE, materials[mesh.surface], NONE
    rows["origin"], rows["u"], rows["v"] = corners[:, 0], u, v
    rows["w"] = np.divide(normal, area, out=np.zeros_like(normal), where=area > _THINNEST_TRIANGLE * sides)
    return rows


def _lengths(vectors: Array) -> Array:
    x, y, z = vectors.T
    lengths: Array = np.sqrt(x * x + y * y + z * z)[:, None]
    return lengths


def _profile(shape: Revolved) -> Block:
    block, count = Block(solids.Profile), len(shape._spans)
    spans = np.zeros((count, 4, 3))
    spans[..., ::2] = shape._spans
    block.link(spans, "spans")
    block.link(empty_tree(count), "tree")
    fields = block.fields
    fields["smooth"], fields["closed"], fields["whole"] = shape.smooth and count > 1, shape._is_closed, shape._is_whole
    fields["arc_sin"], fields["arc_cos"] = sin_cos_deg((shape.arc_deg[1] - shape.arc_deg[0]) / 2)
    return block


def _sheet(terrain: Terrain, materials: Materials) -> Block:
    block = Block(solids.Sheet)
    fields, (columns, rows) = block.fields, (side - 1 for side in terrain.heights.shape)
    fields["corner"] = *terrain._plan[0], terrain.center[2]
    fields["cell"] = terrain.size[0] / columns, terrain.size[1] / rows, 0
    fields["columns"], fields["rows"] = columns, rows
    block.link(terrain._coefficients.reshape(-1), "coefficients")
    tiles = -(-columns // solids.TILE_CELLS) * -(-rows // solids.TILE_CELLS)
    block.link(np.zeros(tiles, solids.Roughness.dtype), "tiles")
    holes = [((x, y, terrain.height(x, y) - depth), radius) for x, y, radius, depth in terrain.holes]
    block.link(np.array(holes, solids.Hole.dtype), "holes")
    regions, corners = [], list[Array]()
    for area, surface in terrain.regions:
        points = np.array(area)
        is_circle = points.ndim == 1
        outline = np.array([points[:2] - points[2], points[:2] + points[2]]) if is_circle else points
        outline = np.column_stack([outline, np.zeros(len(outline))])
        count = 0 if is_circle else len(outline)
        regions.append((outline.min(axis=0), outline.max(axis=0), len(corners), count, materials[surface]))
        corners.extend(outline[:count])
    block.link(np.array(regions, solids.Region.dtype), "regions")
    block.link(np.array(corners), "corners")
    return block
