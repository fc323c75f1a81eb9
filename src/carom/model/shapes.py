"""The shapes of solids and sensors."""

import math
from dataclasses import dataclass
from typing import TypedDict, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from carom.model.checks import FASTEST, Array, Vector, finite_floats, instance, number, positive, store, vector
from carom.model.errors import InputError, unknown
from carom.model.surface import Surface, check_surface

MOST_TRIANGLES = 1_000_000


class ShapeOptions(TypedDict, total=False):
    """The keywords that every shape takes; see `Shape`."""

    name: str | None
    surface: Surface | str | None
    velocity: ArrayLike
    captures: bool


@dataclass(frozen=True, init=False, eq=False)
class Shape:
    """What all shapes share.

    Attributes:
        name: What events and `World.move` call it. A scene numbers those without one: "box-1".
        surface: A solid's Surface, or its name. None is concrete for a preset ball, and the ball's own
            restitution and friction for any other.
        velocity: Its steady velocity from time 0, in m/s.
        captures: Whether a sensor takes the ball that enters it out of play.
    """

    name: str | None
    surface: Surface | str | None
    velocity: Vector
    captures: bool

    def __init__(self, **options: Unpack[ShapeOptions]) -> None:
        for keyword in sorted(options.keys() - ShapeOptions.__optional_keys__):
            raise unknown(f"{type(self).__name__} argument", keyword, sorted(ShapeOptions.__optional_keys__))
        name = options.get("name")
        check_surface("surface", options.get("surface"))
        store(
            self,
            name=None if name is None else instance("name", name, str),
            surface=options.get("surface"),
            velocity=vector("velocity", options.get("velocity", (0.0, 0.0, 0.0)), limit=FASTEST),
            captures=instance("captures", options.get("captures", False), bool),
        )


@dataclass(frozen=True, init=False)
class Plane(Shape):
    """An endless plane. As a solid, its normal points to the free side.

    As a sensor, it is entered when the centre passes to the side opposite its normal.
    """

    point: Vector
    normal: Vector

    def __init__(self, point: ArrayLike, normal: ArrayLike, **options: Unpack[ShapeOptions]) -> None:
        super().__init__(**options)
        direction = vector("normal", normal)
        length = math.hypot(*direction)
        if length < 1e-100:
            raise InputError(f"normal must have a direction, such as (0, 0, 1), but is {direction}.")
        # A unit normal is kept bit for bit, so that a saved plane loads as the same plane.
        unit = direction if abs(length - 1) < 1e-15 else tuple(part / length for part in direction)
        store(self, point=vector("point", point), normal=unit)


@dataclass(frozen=True, init=False)
class Box(Shape):
    """A box with full side lengths `size`, any of which may be zero.

    `rotation_deg` turns it about its centre: about x, then y, then z, all fixed axes.
    """

    center: Vector
    size: Vector
    rotation_deg: Vector

    def __init__(
        self,
        center: ArrayLike,
        size: ArrayLike,
        *,
        rotation_deg: ArrayLike = (0, 0, 0),
        **options: Unpack[ShapeOptions],
    ) -> None:
        super().__init__(**options)
        sides = vector("size", size)
        number("Each side of size", min(sides), low=0)
        store(self, center=vector("center", center), size=sides, rotation_deg=vector("rotation_deg", rotation_deg))

    @property
    def axes(self) -> Array:
        """The box's own x, y and z directions, one to a row."""
        axes = np.eye(3)
        for about, degrees in enumerate(self.rotation_deg):
            cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
            if degrees % 90 == 0:  # quarter turns stay exact, so that level faces stay level
                cos, sin = round(cos), round(sin)
            i, j = (about + 1) % 3, (about + 2) % 3
            axes[:, i], axes[:, j] = cos * axes[:, i] - sin * axes[:, j], sin * axes[:, i] + cos * axes[:, j]
        return axes


@dataclass(frozen=True, init=False)
class Capsule(Shape):
    """All points within `radius` of the segment from `a` to `b`: a post, a rail, or a sphere if they are equal."""

    a: Vector
    b: Vector
    radius: float

    def __init__(self, a: ArrayLike, b: ArrayLike, radius: float, **options: Unpack[ShapeOptions]) -> None:
        super().__init__(**options)
        store(self, a=vector("a", a), b=vector("b", b), radius=number("radius", radius, low=0))


@dataclass(frozen=True, init=False)
class Cylinder(Shape):
    """An upright cylinder around `center`, which is halfway up it: a pocket, a hole or a hoop."""

    center: Vector
    radius: float
    height: float

    def __init__(self, center: ArrayLike, radius: float, height: float, **options: Unpack[ShapeOptions]) -> None:
        super().__init__(**options)
        store(
            self, center=vector("center", center), radius=positive("radius", radius), height=positive("height", height)
        )


@dataclass(frozen=True, init=False, eq=False)
class Mesh(Shape):
    """A thin sheet of triangles, solid from both sides.

    `vertices` has shape (N, 3). Each row of `faces` holds three indices into it, counted from 0.
    """

    vertices: Array
    faces: NDArray[np.int64]

    def __init__(self, vertices: ArrayLike, faces: ArrayLike, **options: Unpack[ShapeOptions]) -> None:
        super().__init__(**options)
        points, corners = finite_floats("vertices", vertices), finite_floats("faces", faces)
        for name, array in (("vertices", points), ("faces", corners)):
            if array.ndim != 2 or array.shape[1] != 3 or not len(array):
                raise InputError(f"{name} must have shape (N, 3) with N above 0, but has shape {array.shape}.")
        if len(corners) > MOST_TRIANGLES:
            raise InputError(f"A mesh may have {MOST_TRIANGLES:,} triangles, but this has {len(corners):,}.")
        bad = np.argwhere((corners < 0) | (corners >= len(points)) | (corners % 1 != 0))
        if len(bad):
            row, column = bad[0]
            raise InputError(
                f"faces[{row}] holds {corners[row, column]:g}, but vertices are numbered 0 to {len(points) - 1}."
            )
        indices = corners.astype(np.int64)
        indices.flags.writeable = False
        store(self, vertices=points, faces=indices)

    def _key(self) -> tuple[object, ...]:
        return self.name, self.surface, self.velocity, self.vertices.tobytes(), self.faces.tobytes()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Mesh) and self._key() == other._key()

    def __hash__(self) -> int:
        return hash(self._key())
