"""A scene packed for the kernel. It is kept while the scene lives, as solvers ask for the same one often."""

import copy
import ctypes
import weakref
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, cached_property
from typing import Any, TypeVar

import numpy as np

from carom import presets
from carom.engine.definitions import Definition, field_call, recent_ball_definition, shapes_definition
from carom.engine.kernel_world import IN_SLICES, KernelWorld
from carom.engine.memory import Records, view_at
from carom.engine.names import Group, Names
from carom.engine.obstacles import obstacles_of
from carom.kernel.api.balls import Point, world_set_down
from carom.kernel.api.definitions import UNSET, MediumDef, WorldDef
from carom.kernel.api.runs import pack_kind, release_asset
from carom.kernel.api.solids import world_add_solid
from carom.kernel.api.worlds import make_ready, world_set, world_start
from carom.kernel.state.ball import NONE
from carom.kernel.state.books import Asset
from carom.kernel.state.kinds import Kind
from carom.model.air import Air
from carom.model.ball import Ball
from carom.model.checks import Vector, altered, instance
from carom.model.scene import GROUND, Scene
from carom.model.shapes import Shape

T = TypeVar("T")

DEFAULT_SCENE = Scene()
_MOST_KEPT_BALLS = 32


def groups_of(scene: Scene) -> dict[str, tuple[list[Shape], list[Shape]]]:
    """The solids and the sensors of each name."""
    groups: dict[str, tuple[list[Shape], list[Shape]]] = defaultdict(lambda: ([], []))
    for role, shapes in enumerate((scene.solids, scene.sensors)):
        for shape in shapes:
            groups[str(shape.name)][role].append(shape)
    return groups


def empty_world(scene: Scene) -> tuple[KernelWorld, Names]:
    """The scene in a world without balls. The ground is fixture 0."""
    world, names = KernelWorld(), Names()
    world.ints[IN_SLICES] = True
    medium = {"gravity": scene._gravity, "air": scene.air}
    start = Definition(WorldDef, {"medium": medium, "ground": scene.ground})
    if ground := world.checked(world_start.call(world.address, start.data)):
        names.add_group(GROUND, Group(ground, (), ()))
    for name, group in groups_of(scene).items():
        shapes = shapes_definition(*group)
        handle = world.checked(world_add_solid.call(world.address, shapes.data, shapes.count), name)
        names.add_group(name, Group(handle, *group))
    for field in scene.fields:
        entry, definition = field_call(field)
        names.add_group(
            str(field.name), Group(world.checked(entry.call(world.address, definition.data)), (), (), field)
        )
    names.first = frozenset(names.groups)
    world.checked(make_ready.call(world.address))
    return world, names


class PackedBall:
    """A ball as it is in one scene. It never changes, so threads share it."""

    def __init__(self, ball: Ball, world: KernelWorld) -> None:
        definition = recent_ball_definition(ball)
        self._asset, self._release = world.checked(pack_kind.call(world.address, definition.data)), release_asset.call
        self.ball, self.address = ball, ctypes.c_int64.from_address(self._asset + Asset.offsets["packed"]).value

    @cached_property
    def fields(self) -> Any:
        return view_at(self.address, 1, Kind.dtype)[0]

    def __del__(self) -> None:
        if hasattr(self, "_asset"):
            self._release(self._asset)


class Geometry:
    """A scene's solids and sensors, in a world that shots' worlds are copied from."""

    def __init__(self, world: KernelWorld, names: Names) -> None:
        books = world.record[0]["books"]
        self.world, self.ground = world, 0 if books["has_ground"] else NONE
        self.has_gaps, self.shape_count = bool(books["gap_count"]), int(books["bulk"]["shapes"])
        self.fixtures = world.array_at("fixtures")[: len(names.groups)]
        self.names = np.array([*names.groups, ""], object)
        """With a last one that NONE picks."""
        self.idle: defaultdict[type, list[Any]] = defaultdict(list)
        """Runners that are set up for it, by their class. Setting one up costs more than a few shots."""

    @cached_property
    def is_fixed(self) -> bool:
        """Whether nothing in it moves or breaks, and it has no field."""
        return not (
            self.fixtures["is_field"].any()
            or self.fixtures["placement"]["moved"].any()
            or self.fixtures["bounces_left"].any()
        )

    @cached_property
    def obstacles(self) -> Records:
        """A few boxes that hold all its solids and sensors, but for a ground that is a whole plane."""
        return obstacles_of(self.fixtures[int(self.ground != NONE and not self.has_gaps) :])

    def borrow(self, kind: type[T]) -> T:
        """A runner, which goes back to `idle` once it has finished its launches."""
        try:
            runner: T = self.idle[kind].pop()
        except IndexError:
            runner = kind(self)  # type: ignore[call-arg]
        return runner


@cache
def _open_geometry(has_ground: bool) -> Geometry:
    return Geometry(*empty_world(Scene() if has_ground else Scene(ground=None)))


class Scenery:
    """It doesn't hold the scene, so both are freed as soon as that is dropped."""

    def __init__(self, scene: Scene) -> None:
        self.is_open, self.gravity = not (scene.solids or scene.sensors or scene.fields), scene._gravity
        self.world, self.names = empty_world(scene)
        self.geometry = _open_geometry(scene.ground is not None) if self.is_open else Geometry(self.world, self.names)
        self._first: Scenery | None = None
        """What it was made from, which later scenes in other air may then find."""
        self._spare: list[KernelWorld] = []
        self._recent: dict[int, tuple[PackedBall, Vector]] = {}

    def in_air(self, air: Air | None) -> "Scenery":
        twin = copy.copy(self)
        twin.world, twin._spare, twin._recent = self.world.copy(), [], {}
        twin._first = self
        medium = Definition(MediumDef, {"gravity": self.gravity, "air": air})
        twin.world.checked(world_set.call(twin.world.address, medium.data))
        return twin

    @contextmanager
    def lent_world(self) -> Iterator[KernelWorld]:
        """A copy to ask things of, as even a question writes in a world, and threads share the first."""
        try:
            world = self._spare.pop()
        except IndexError:
            world = self.world.copy()
        try:
            yield world
        finally:
            self._spare.append(world)

    def pack(self, ball: Ball | str) -> tuple[PackedBall, Vector]:
        """The ball in this scene, and where it starts if it is given no position."""
        ball = presets.ball(ball)
        found = self._recent.get(id(ball))  # it holds the ball, so the id can't have been reused
        if found is None:
            if len(self._recent) >= _MOST_KEPT_BALLS:
                self._recent.clear()
            with self.lent_world() as world:
                home = world.read(world_set_down, Point, ball.radius, UNSET, 0.0)["position"].tolist()
                found = self._recent[id(ball)] = PackedBall(ball, world), tuple(home)
        return found


_sceneries: dict[int, Scenery] = {}
"""By the scene's identity, since hashing a large one takes longer than a shot."""
_by_shapes: weakref.WeakValueDictionary[object, Scenery] = weakref.WeakValueDictionary()
"""A scenery holds its shapes, so their ids can't have been reused."""


def scene_or_default(scene: Scene | None) -> Scene:
    return DEFAULT_SCENE if scene is None else instance("scene", scene, Scene)


def scenery_of(scene: Scene) -> Scenery:
    """Scenes that differ only in their air, as `replace` makes them, pack their shapes once."""
    scenery = _sceneries.get(id(scene))
    if scenery is None:
        key = scene._gravity, scene.ground, *map(id, (*scene.solids, None, *scene.sensors, *scene.fields))
        if like := _by_shapes.get(key):
            scenery = like.in_air(scene.air)
        else:
            scenery = _by_shapes[key] = Scenery(scene)
        _sceneries[id(scene)] = scenery
        weakref.finalize(scene, _sceneries.pop, id(scene), None).atexit = False
    return scenery


def in_air(scene: Scene, air: Air) -> Scene:
    """The scene in other air, without the cost of checking and packing its shapes again."""
    scenery_of(scene)
    return altered(scene, air=air)
