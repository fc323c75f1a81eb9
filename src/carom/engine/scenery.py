"""Packs a scene's shapes for the kernel, with a tree of boxes over them."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from carom.engine.memory import Records
from carom.kernel import arena
from carom.kernel.layout import NONE
from carom.model.checks import Array
from carom.model.errors import InputError
from carom.model.scene import GROUND, Scene
from carom.model.shapes import Box, Capsule, Cylinder, Mesh, Plane, Shape

_SMALL_TREE = 64
"""Shapes. Among more, a ball looks only a few shapes' lengths ahead at a time."""
_REACH_IN_SHAPES, _MOST_LOOKS_ACROSS = 4, 256
_THINNEST_TRIANGLE = 1e-12
"""Sine of an angle. A thinner triangle has no normal to trust, and is only its edges."""
_MORTON_BITS = 16
_FAR = 1e300


class Scenery:
    """What doesn't change about a scene. The ground, if there is one, is shape, fixture and material 0."""

    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        ground = [] if scene.ground is None else [Plane((0, 0, 0), (0, 0, 1), name=GROUND, surface=scene.ground)]
        self._solids = [*ground, *scene.solids]
        self.ground = 0 if ground else NONE
        self.is_open = not scene.solids and not scene.sensors
        self.surfaces = list(dict.fromkeys(solid.surface for solid in self._solids))
        self._velocities: dict[str, tuple[float, ...]] = {}
        for shape in (*self._solids, *scene.sensors):
            if self._velocities.setdefault(str(shape.name), shape.velocity) != shape.velocity:
                raise InputError(f"The shapes named {shape.name!r} move as one, so give them the same velocity.")
        self.names = tuple(self._velocities)
        self.fixture_of = {name: index for index, name in enumerate(self.names)}

    @cached_property
    def fixtures(self) -> Records:
        fixtures = np.zeros(len(self.names), arena.Fixture.dtype)
        fixtures["velocity"] = np.reshape(list(self._velocities.values()), (-1, 3))
        fixtures["loose"] = fixtures["velocity"].any(axis=1)
        return fixtures

    @cached_property
    def shapes(self) -> Records:
        return self._pack(self._solids)

    @cached_property
    def sensors(self) -> Records:
        return self._pack(list(self.scene.sensors))

    def _pack(self, shapes: list[Shape]) -> Records:
        counts = [len(shape.faces) if isinstance(shape, Mesh) else 1 for shape in shapes]
        records, start = np.zeros(sum(counts), arena.Shape.dtype), 0
        material_of = {surface: index for index, surface in enumerate(self.surfaces)}
        for shape, count in zip(shapes, counts, strict=True):
            rows = records[start : start + count]
            rows["fixture"], rows["captures"] = self.fixture_of[str(shape.name)], shape.captures
            rows["material"] = material_of.get(shape.surface, 0)
            _fill(rows, shape)
            start += count
        return records

    def loose_shapes(self, fixtures: Records) -> NDArray[np.int64]:
        """The shapes that the tree can't hold: planes, and whatever has moved."""
        loose = (self.shapes["form"] == arena.PLANE) | (fixtures["loose"][self.shapes["fixture"]] != 0)
        return np.flatnonzero(loose).astype(np.int64)

    @cached_property
    def tree(self) -> Records:
        bounded = np.flatnonzero(self.shapes["form"] != arena.PLANE)
        if not len(bounded):
            return np.zeros(0, arena.Node.dtype)
        low, high = self.shapes["low"][bounded], self.shapes["high"][bounded]
        order = _along_morton_curve((low + high) / 2)
        width = 1 << (len(bounded) - 1).bit_length()
        nodes = np.zeros(2 * width, arena.Node.dtype)
        nodes["low"], nodes["high"], nodes["shape"] = np.inf, -np.inf, NONE
        leaves = nodes[width : width + len(bounded)]
        leaves["low"], leaves["high"], leaves["shape"] = low[order], high[order], bounded[order]
        while width > 1:
            level, parents = nodes[width : 2 * width], nodes[width // 2 : width]
            parents["low"] = np.minimum(level["low"][::2], level["low"][1::2])
            parents["high"] = np.maximum(level["high"][::2], level["high"][1::2])
            width //= 2
        return nodes

    @cached_property
    def reach(self) -> float:
        if len(self.tree) <= 2 * _SMALL_TREE:
            return 0.0
        leaves = self.tree[self.tree["shape"] != NONE]
        typical = np.median(np.linalg.norm(leaves["high"] - leaves["low"], axis=1))
        whole = np.linalg.norm(self.tree[1]["high"] - self.tree[1]["low"])
        return float(max(_REACH_IN_SHAPES * typical, whole / _MOST_LOOKS_ACROSS))


def _along_morton_curve(centres: Array) -> NDArray[np.intp]:
    """An order that keeps near points near."""
    extent = np.ptp(centres, axis=0).max() or 1.0
    cells = ((centres - centres.min(axis=0)) / extent * (2**_MORTON_BITS - 1)).astype(np.int64)
    codes = np.zeros(len(centres), np.int64)
    for bit in range(_MORTON_BITS):
        for axis in range(3):
            codes |= ((cells[:, axis] >> bit) & 1) << (3 * bit + axis)
    return np.argsort(codes, kind="stable")


def _fill(rows: Records, shape: Shape) -> None:
    if isinstance(shape, Mesh):
        _fill_triangles(rows, shape.vertices[shape.faces])
        return
    if isinstance(shape, Plane):
        rows["form"], rows["origin"], rows["w"] = arena.PLANE, shape.point, shape.normal
        # One that faces along an axis fills a half-space that a box can bound.
        facing = np.array(shape.normal) * (np.count_nonzero(shape.normal) == 1)
        rows["low"], rows["high"] = (np.where(facing < 0, shape.point, -_FAR), np.where(facing > 0, shape.point, _FAR))
        return
    if isinstance(shape, Box):
        centre, half, axes = np.array(shape.center), np.divide(shape.size, 2), shape.axes
        rows["form"], rows["origin"], rows["half"] = arena.BOX, centre, half
        rows["u"], rows["v"], rows["w"] = axes
        extent = (np.abs(axes) * half[:, None]).sum(axis=0)
    elif isinstance(shape, Capsule):
        side = np.subtract(shape.b, shape.a)
        rows["form"], rows["origin"], rows["u"], rows["radius"] = arena.CAPSULE, shape.a, side, shape.radius
        centre, extent = np.add(shape.a, side / 2), np.abs(side) / 2 + shape.radius
    else:
        assert isinstance(shape, Cylinder)
        centre, extent = np.array(shape.center), np.array([shape.radius, shape.radius, shape.height / 2])
        rows["form"], rows["origin"], rows["w"] = arena.CYLINDER, centre, (0, 0, 1)
        rows["half"], rows["radius"] = extent, shape.radius
    rows["low"], rows["high"] = centre - extent, centre + extent


def _fill_triangles(rows: Records, corners: Array) -> None:
    u, v = corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]
    normal = np.cross(u, v)
    area = np.linalg.norm(normal, axis=1, keepdims=True)
    sides = np.linalg.norm(u, axis=1, keepdims=True) * np.linalg.norm(v, axis=1, keepdims=True)
    rows["form"], rows["origin"], rows["u"], rows["v"] = arena.TRIANGLE, corners[:, 0], u, v
    rows["w"] = np.divide(normal, area, out=np.zeros_like(normal), where=area > _THINNEST_TRIANGLE * sides)
    rows["low"], rows["high"] = corners.min(axis=1), corners.max(axis=1)
