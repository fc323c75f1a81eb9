"""Packs the shapes of one name, which act as one thing."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from carom.engine.memory import Records, bytes_of, span
from carom.engine.packed_shapes import Materials, empty_tree, row_of, triangles_of
from carom.kernel.state import solids as kernel
from carom.kernel.state.ball import NONE
from carom.model.checks import Array, Vector
from carom.model.errors import InputError
from carom.model.shapes import Mesh, Shape

_SHARED_OPTIONS = ("velocity", "spin", "one_way", "breaks_after")
_MORTON_BITS = 16
_ZERO = (0.0, 0.0, 0.0)


def _blank() -> bytes:
    record = np.zeros(1, kernel.Fixture.dtype)
    record["present"], record["leaf"], record["loose"] = True, NONE, NONE
    placement = record["placement"]
    placement["x"], placement["y"], placement["z"] = np.eye(3)
    placement["stops_at"] = math.inf
    return record.tobytes()


_BLANK = _blank()


class PackedFixture:
    """It never changes once the kernel has surveyed it, so worlds share it."""

    __slots__ = ("_held", "_pivot", "name", "rows", "sensors", "solids", "tree")

    def __init__(self, name: str, solids: Sequence[Shape], sensors: Sequence[Shape], materials: Materials) -> None:
        self.name, self.solids, self.sensors = name, solids, sensors
        self._held: list[object] = []
        self._pivot = self._checked_pivot()
        rows = [row_of(solid, NONE, materials, self._held) for solid in solids if not isinstance(solid, Mesh)]
        rows += [row_of(sensor, place, materials, self._held) for place, sensor in enumerate(sensors)]
        self.rows: Records = np.array(rows, kernel.Shape.dtype)
        self.tree: Records | None = None
        if len(rows) != 1 or len(solids) + len(sensors) > 1:
            meshes = [triangles_of(solid, materials) for solid in solids if isinstance(solid, Mesh)]
            every = np.concatenate([part.view(np.int64) for part in (self.rows, *meshes)]).view(kernel.Shape.dtype)
            order = _along_morton_curve(_centres(every))
            self.rows = every.view(np.int64).reshape(len(every), -1)[order].reshape(-1).view(kernel.Shape.dtype)
            self.tree = empty_tree(len(every)) if len(every) > 1 else None

    def _checked_pivot(self) -> Vector:
        shapes = [*self.solids, *self.sensors]
        if len(shapes) == 1:
            return shapes[0]._pivot
        for option in _SHARED_OPTIONS:
            sharing = shapes if option in ("velocity", "spin") else self.solids
            if len({getattr(shape, option) for shape in sharing}) > 1:
                raise InputError(f"The shapes named {self.name!r} move as one, so give them the same {option}.")
        pivots = {shape.pivot for shape in shapes if shape.pivot is not None}
        if len(pivots) > 1:
            raise InputError(f"The shapes named {self.name!r} move as one, so give them the same pivot.")
        x, y, z = (math.fsum(axis) / len(shapes) for axis in zip(*(it._centre for it in shapes), strict=True))
        return pivots.pop() if pivots else (x, y, z)

    def write(self, fixtures: Records, index: int, first_sensor: int) -> None:
        """Put it in a world's array as its shapes give it. The kernel must survey and index it next."""
        bytes_of(fixtures)[index * len(_BLANK) : (index + 1) * len(_BLANK)] = _BLANK
        fixture, first = fixtures[index], (self.solids or self.sensors)[0]
        placement = fixture["placement"]
        fixture["shapes"], fixture["first_sensor"], placement["anchor"] = span(self.rows), first_sensor, self._pivot
        if self.tree is not None:
            fixture["tree"] = span(self.tree)
        if first.one_way:
            fixture["one_way"] = first.one_way
        if first.breaks_after:
            fixture["bounces_left"] = first.breaks_after
        if first.velocity != _ZERO or first.spin != _ZERO:
            placement["moved"], placement["velocity"], placement["spin"] = True, first.velocity, first.spin


def _centres(rows: Records) -> Array:
    form = rows["form"][:, None]
    centres: Array = rows["origin"] + (rows["u"] + rows["v"]) * (
        (form == kernel.TRIANGLE) / 3 + (form == kernel.CAPSULE) / 2
    )
    return centres


def _along_morton_curve(centres: Array) -> NDArray[np.intp]:
    """An order that keeps near points near."""
    extent = np.ptp(centres, axis=0).max() or 1.0
    cells = ((centres - centres.min(axis=0)) / extent * (2**_MORTON_BITS - 1)).astype(np.int64)
    for shift, mask in ((16, 0xFF0000FF), (8, 0xF00F00F00F), (4, 0xC30C30C30C3), (2, 0x249249249249)):
        cells = (cells | cells << shift) & mask  # spreads the bits out to every third place
    return np.argsort(cells[:, 0] | cells[:, 1] << 1 | cells[:, 2] << 2, kind="stable")
