"""The place where balls move."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import count
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from carom.kernel.api.definitions import MOST_HEIGHTS, MOST_SOLIDS
from carom.kernel.state.scratch import MOST_SENSORS
from carom.model.air import Air
from carom.model.checks import MOST_TRIANGLES, Vector, altered, instance, store
from carom.model.errors import InputError
from carom.model.fields import Attractor, Field, Zone, checked_gravity, gravity_vector
from carom.model.revolved import Revolved
from carom.model.shapes import Box, Capsule, Cylinder, Mesh, Plane, Shape
from carom.model.surface import Surface, check_surface
from carom.model.terrain import Terrain

EARTH_GRAVITY = 9.81
GROUND = "ground"
"""What events call the plane z = 0."""
USUAL = "usual"
"""Stands for the surface that each ball is usually played on."""
SOLID_KINDS = (Plane, Box, Capsule, Cylinder, Mesh, Terrain, Revolved)
SENSOR_KINDS = (Plane, Box, Capsule, Cylinder)
FIELD_KINDS = (Attractor, Zone)
_Thing = TypeVar("_Thing", bound=Shape | Field)


@dataclass(frozen=True, init=False)
class Scene:
    """Gravity, air, ground, and the solids and sensors in them.

    Attributes:
        gravity: In m/s^2: a number, which pulls down, or a vector (x, y, z).
        air: None is a vacuum.
        ground: The surface of the plane z = 0, or its name. "usual" is each ball's own; None is no ground.
            A Terrain that reaches down to it lies in a pit.
        solids: Shapes that balls bounce off and roll on.
        sensors: Planes, boxes, capsules and cylinders that report when a ball's centre enters and exits.
        fields: Attractors, and zones with their own gravity, wind or liquid.
    """

    gravity: Any  # a float or a Vector, as given: a union would fail the type checks of those who gave a float
    air: Air | None
    ground: Surface | str | None
    solids: tuple[Shape, ...]
    sensors: tuple[Shape, ...]
    fields: tuple[Field, ...] = ()

    def __init__(
        self,
        *,
        gravity: ArrayLike = EARTH_GRAVITY,
        air: Air | None = Air(),
        ground: Surface | str | None = USUAL,
        solids: Iterable[Shape] = (),
        sensors: Iterable[Shape] = (),
        fields: Iterable[Field] = (),
    ) -> None:
        check_surface("ground", ground)
        hard = _shapes("solids", solids, SOLID_KINDS, MOST_SOLIDS)
        soft = _shapes("sensors", sensors, SENSOR_KINDS, MOST_SENSORS)
        named = _name_all(hard + soft, reserved=() if ground is None else (GROUND,))
        forces = _shapes("fields", fields, FIELD_KINDS, MOST_SENSORS)
        _check_count("sensors and fields", len(soft) + len(forces), MOST_SENSORS)
        store(
            self,
            fields=_name_fields(forces, [shape.name for shape in named] + [GROUND] * (ground is not None)),
            gravity=checked_gravity(gravity),
            air=None if air is None else instance("air", air, Air),
            ground=ground,
            solids=named[: len(hard)],
            sensors=named[len(hard) :],
        )
        for solid in self.solids:
            check_solid(solid)
        for sensor in self.sensors:
            check_sensor(sensor)
        Bulk().change(hard, soft, 1)

    @property
    def _gravity(self) -> Vector:
        return gravity_vector(self.gravity)

    def _downward(self, task: str) -> float:
        """The strength of gravity, for a task such as "Aiming" that needs it to point straight down."""
        x, y, z = self._gravity
        if x or y or z > 0:
            raise InputError(f"{task} needs gravity that points straight down, but this scene's is {self.gravity}.")
        return abs(z)


def ending_at(scene: Scene, plane: Plane, starts: ArrayLike) -> Scene:
    """The scene with a sensor that captures a ball as its centre crosses a plane, from the side of these starts."""
    with np.errstate(all="ignore"):
        heights = (np.asarray(starts) - plane.point) @ np.array(plane.normal)
    behind = bool((heights < 0).any())
    if behind and (heights > 0).any():
        raise InputError("The launches start on both sides of the plane that until gives. Run each side by itself.")
    return _with_finish(scene, plane, behind)


@lru_cache(maxsize=4)  # so that shot after shot shares one packed scene
def _with_finish(scene: Scene, plane: Plane, behind: bool) -> Scene:
    normal = np.negative(plane.normal) + 0.0 if behind else plane.normal
    finish = Plane(plane.point, normal, name=plane.name or "until", velocity=plane.velocity, captures=True)
    return replace(scene, sensors=(*scene.sensors, finish))


class Bulk:
    """Counts a scene's shapes, triangles and heights, and refuses too many."""

    def __init__(self) -> None:
        self._solids = self._sensors = self._triangles = self._heights = 0

    def add(self, shape: Shape) -> None:
        self.change([shape], (), 1)

    def change(self, solids: Sequence[Shape], sensors: Sequence[Shape], sign: int) -> None:
        self._solids += sign * len(solids)
        self._sensors += sign * len(sensors)
        for shape in solids:
            if isinstance(shape, Mesh):
                self._triangles += sign * len(shape.faces)
            elif isinstance(shape, Terrain):
                self._heights += sign * shape.heights.size
        _check_count("solids", self._solids, MOST_SOLIDS)
        _check_count("sensors", self._sensors, MOST_SENSORS)
        _check_count("triangles", self._triangles, MOST_TRIANGLES)
        if self._heights > MOST_HEIGHTS:
            raise InputError(f"A scene's terrains may have {MOST_HEIGHTS:,} heights, but these have {self._heights:,}.")


def _check_count(what: str, count: int, most: int) -> None:
    if count > most:
        raise InputError(f"A scene may have {most:,} {what}, but this has {count:,}.")


def check_solid(solid: Shape) -> None:
    if not (solid.captures or solid.touch):
        return
    called = "The shape" if solid.name is None else repr(solid.name)
    if solid.captures:
        raise InputError(f"{called} captures balls, so it belongs in sensors, not in solids.")
    raise InputError(f"{called} has touch, which is for sensors, not for solids.")


def check_sensor(sensor: Shape) -> None:
    called = "The sensor" if sensor.name is None else f"The sensor {sensor.name!r}"
    if isinstance(sensor, Capsule) and sensor.radius == 0 and not sensor.touch:
        raise InputError(f"{called} has a radius of 0, so no ball can be in it. Widen it.")
    if isinstance(sensor, Box) and min(sensor.size) == 0 and not sensor.touch:
        raise InputError(f"{called} has a side of 0, so no ball can be in it. Widen it.")
    for option in ("breaks_after", "belt"):
        if getattr(sensor, option) not in (None, (0.0, 0.0, 0.0)):
            raise InputError(f"{called} has {option}, which is for solids: no ball hits a sensor.")


def checked_solids(given: Iterable[Shape]) -> tuple[Shape, ...]:
    solids = _shapes("solids", given, SOLID_KINDS, MOST_SOLIDS)
    for solid in solids:
        check_solid(solid)
    return solids


def checked_sensors(given: Iterable[Shape]) -> tuple[Shape, ...]:
    sensors = _shapes("sensors", given, SENSOR_KINDS, MOST_SENSORS)
    for sensor in sensors:
        check_sensor(sensor)
    return sensors


def _shapes(role: str, given: Iterable[_Thing], kinds: tuple[type, ...], most: int) -> tuple[_Thing, ...]:
    if not isinstance(given, Iterable):
        raise InputError(
            f"{role} must be a list{' of shapes' * (role != 'fields')}, but is {given!r}. Put it in brackets."
        )
    shapes = tuple(given)
    _check_count(role, len(shapes), most)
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
            shape = altered(shape, name=f"{kind}-{counts[kind]}")
        named.append(shape)
    return tuple(named)


def _name_fields(fields: tuple[Field, ...], others: list[str | None]) -> tuple[Field, ...]:
    """Unlike shapes, each has a name to itself."""
    uses, named = Counter([*set(others), *(field.name for field in fields)]), []
    numbers = {kind: count(1) for kind in FIELD_KINDS}
    for field in fields:
        if field.name is not None and uses[field.name] > 1:
            raise InputError(f"The field {field.name!r} shares its name with another field or a shape. Rename one.")
        kind = Attractor if isinstance(field, Attractor) else Zone
        free = (name for number in numbers[kind] if (name := f"{kind.__name__.lower()}-{number}") not in uses)
        named.append(field._named(next(free)) if field.name is None else field)
    return tuple(named)
