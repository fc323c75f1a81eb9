"""Where a solid or sensor is in a world."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from carom.model.angles import Axes, turned_axes
from carom.model.checks import Array, finite_floats, vector
from carom.model.errors import InputError

_ROUGHEST = 1e-3
"""How far a typed rotation matrix may be from a true one."""
_GIMBAL_LOCK = 1e-8


@dataclass(frozen=True, eq=False)
class Pose:
    """A solid has turned by the 3 x 3 matrix `rotation` about `pivot`, and then moved by `offset`.

    All three count from where the scene, or `add_solid`, put it.
    """

    offset: Array
    rotation: Array
    pivot: Array

    @property
    def rotation_deg(self) -> Array:
        """The same turn as a Box takes it: about x, then y, then z."""
        (xx, xy, _), (yx, yy, _), (zx, zy, zz) = self.rotation.tolist()
        level = math.hypot(xx, yx)
        if level < _GIMBAL_LOCK:
            return np.degrees([0.0, math.atan2(-zx, level), math.atan2(-xy, yy)])
        return np.degrees([math.atan2(zy, zz), math.atan2(-zx, level), math.atan2(yx, xx)]) + 0.0

    def apply(self, points: ArrayLike) -> Array:
        """Where points of the shape as it was given are now. Their last axis is x, y and z."""
        given = finite_floats("points", points)
        if given.shape[-1:] != (3,):
            raise InputError(f"points must have shape (3,) or (N, 3), but have shape {given.shape}.")
        return (given - self.pivot) @ self.rotation.T + self.pivot + self.offset

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Pose) and all(map(np.array_equal, vars(self).values(), vars(other).values()))


def checked_axes(rotation: ArrayLike | None, rotation_deg: ArrayLike | None) -> Axes:
    """Where a rotation takes x, y and z."""
    if rotation is None:
        return turned_axes((0.0, 0.0, 0.0) if rotation_deg is None else vector("rotation_deg", rotation_deg))
    if rotation_deg is not None:
        raise InputError("Give rotation or rotation_deg, not both.")
    matrix = finite_floats("rotation", rotation)
    if matrix.shape != (3, 3):
        raise InputError(f"rotation must be a 3 x 3 matrix, but has shape {matrix.shape}. Angles go in rotation_deg.")
    x, y, z = matrix.T
    error = max(np.abs(matrix.T @ matrix - np.eye(3)).max(), np.abs(np.cross(x, y) - z).max())
    if error > _ROUGHEST:
        raise InputError("rotation must only turn, but this matrix also stretches or mirrors.")
    if error > 1e-14:
        z = _unit(z)
        y = _unit(np.cross(z, x))
        x = np.cross(y, z)
    return vector("x", x), vector("y", y), vector("z", z)


def _unit(direction: Array) -> Array:
    return direction / math.sqrt(math.fsum(direction * direction))
