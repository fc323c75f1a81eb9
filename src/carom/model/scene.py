"""The place where balls move."""

import copy
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from carom.model.air import Air
from carom.model.checks import instance, number, store
from carom.model.errors import InputError
from carom.model.shapes import MOST_TRIANGLES, Box, Capsule, Cylinder, Mesh, Plane, Shape
from carom.model.surface import Surface, check_surface

GROUND = "ground"
"""What events call the plane z = 0."""
USUAL = "usual"
"""Stands for the surface that each ball is usually played on."""
MOST_SOLIDS = 100_000
MOST_SENSORS = 1_000


@dataclass(frozen=True, init=False)
class Scene:
    """Gravity, air, ground, and the solids and sensors in them.

    Attributes:
        gravity: Downward, in m/s^2.
        air: None is a vacuum.
        ground: The surface of the plane z = 0, or its name. "usual" is each ball's own; None is no ground.
        solids: Shapes that balls bounce off and roll on.
        sensors: Planes, boxes and cylinders that report when a ball's centre enters and exits.
    """

    gravity: float
    air: Air | None
    ground: Surface | str | None
    solids: tuple[Shape, ...]
    sensors: tuple[Shape, ...]

    def __init__(
        self,
        *,
        gravity: float = 9.81,
        air: Air | None = Air(),
        ground: Surface | str | None = USUAL,
        solids: Iterable[Shape] = (),
        sensors: Iterable[Shape] = (),
    ) -> None:
        check_surface("ground", ground)
        hard = _shapes("solids", solids, (Plane, Box, Capsule, Cylinder, Mesh), MOST_SOLIDS)
        soft = _shapes("sensors", sensors, (Plane, Box, Cylinder), MOST_SENSORS)
        named = _name_all(hard + soft, reserved=() if ground is None else (GROUND,))
        store(
            self,
            gravity=number("gravity (downward)", gravity, low=0, high=1e6),
            air=None if air is None else instance("air", air, Air),
            ground=ground,
            solids=named[: len(hard)],
            sensors=named[len(hard) :],
        )
        self._check_roles()

    def _check_roles(self) -> None:
        for solid in self.solids:
            if solid.captures:
                raise InputError(f"{solid.name!r} captures balls, so it belongs in sensors, not in solids.")
        for sensor in self.sensors:
            if isinstance(sensor, Box) and min(sensor.size) == 0:
                raise InputError(f"The sensor {sensor.name!r} has a side of 0, so no ball can be in it. Widen it.")
        triangles = sum(len(solid.faces) for solid in self.solids if isinstance(solid, Mesh))
        if triangles > MOST_TRIANGLES:
            raise InputError(f"A scene may have {MOST_TRIANGLES:,} triangles, but this has {triangles:,}.")


def _shapes(role: str, given: Iterable[Shape], kinds: tuple[type[Shape], ...], most: int) -> tuple[Shape, ...]:
    if not isinstance(given, Iterable):
        raise InputError(f"{role} must be a list of shapes, but is {given!r}. Put it in brackets.")
    shapes = tuple(given)
    if len(shapes) > most:
        raise InputError(f"A scene may have {most:,} {role}, but this has {len(shapes):,}.")
    for index, shape in enumerate(shapes):
        if not isinstance(shape, kinds):
            allowed = ", ".join(kind.__name__ for kind in kinds)
            raise InputError(f"{role}[{index}] must be one of {allowed}, but is a {type(shape).__name__}.")
    return shapes


def _name_all(shapes: tuple[Shape, ...], reserved: tuple[str, ...]) -> tuple[Shape, ...]:
    """Number the shapes that have no name. Shapes that share one act as one thing, such as a hoop's rim."""
    taken = {shape.name for shape in shapes}
    for name in taken.intersection(reserved):
        raise InputError(f"The name {name!r} belongs to the scene's ground. Rename the shape, or pass ground=None.")
    counts: Counter[str] = Counter()
    named = []
    for shape in shapes:
        if shape.name is None:
            kind = type(shape).__name__.lower()
            counts[kind] += 1
            while f"{kind}-{counts[kind]}" in taken:
                counts[kind] += 1
            shape = copy.copy(shape)
            store(shape, name=f"{kind}-{counts[kind]}")
        named.append(shape)
    return tuple(named)
