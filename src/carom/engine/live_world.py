"""What lies behind a World: one of the kernel's worlds, and names for its handles. Arguments come checked."""

import ctypes
import struct
from collections import ChainMap
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any, Self

import numpy as np

from carom.engine.definitions import (
    Definition,
    Meanings,
    ball_definition,
    field_call,
    recent_ball_definition,
    shapes_definition,
)
from carom.engine.kernel_world import KernelWorld, prepared
from carom.engine.memory import slot_of
from carom.engine.names import Group, Names, Tether, next_name
from carom.engine.results import Events, Hit, Label, State, events_of, state_of
from carom.kernel.api import balls, edits, queries, runs, solids, tethers, worlds
from carom.kernel.api.definitions import UNSET, BallState, CastDef, MediumDef
from carom.kernel.api.runs import QUIET
from carom.kernel.detect import casts
from carom.kernel.dialect import Entry
from carom.kernel.state.books import PLACE_MASK
from carom.kernel.state.results import PAUSED, Record
from carom.kernel.state.world import World
from carom.model.air import Air
from carom.model.ball import Ball
from carom.model.checks import Array, Vector, altered, listed, number
from carom.model.errors import InputError, unknown
from carom.model.fields import Field, gravity_vector
from carom.model.launch import Launch
from carom.model.scene import Scene
from carom.model.shapes import Shape

NOT_GIVEN = (UNSET, 0.0, 0.0)
STATUS, _IN_PLAY = slot_of(World, "books", "status"), slot_of(World, "in_play")
_EVENTS, _EVENT_COUNT = (slot_of(World, "books", "loans", name) for name in ("events", "event_count"))
_FIXTURES, _TETHERS = slot_of(World, "books", "bulk", "fixtures"), slot_of(World, "tether_count")
_EVENT_SIZE, _MOST_COPIED, _MOST_WATCHED = Record.dtype.itemsize, 400, 2_000_000
_LAUNCH, _STATE = struct.Struct("13d"), ctypes.c_char * BallState.dtype.itemsize
_STATE_PARTS, _CAST, _HIT_PARTS = struct.Struct("d104sqdd"), struct.Struct("8d24s"), struct.Struct("8xd48s")
_HIT = ctypes.c_char * casts.Hit.dtype.itemsize
_NO_LAYERS = bytes(24)
FRAME, _MIRROR, _MIRROR_SIZE, MIRRORED = (
    slot_of(World, "books", "loans", name) for name in ("frame", "mirror", "mirror_size", "mirrored")
)
_MOST_MIRRORED = 32
"""Balls. Up to here, reading their positions in every frame costs less than one call that asks for them."""
_FIELDS = balls.POSITIONS, balls.VELOCITIES, balls.SPINS
_NO_READOUT: tuple[int, Array, list[Callable[[], int]]] = -1, np.empty((0, 3)), []
"""The balls in play, a buffer, and for each field the call that fills it."""


def end_of_run(until: str | float, now: float) -> float:
    """As the kernel takes it."""
    if not isinstance(until, str):
        return number("until (a time on the world's clock)", until, low=now)
    if until != "rest":
        raise unknown("until (a word, or a number of seconds)", until, ["rest"])
    return UNSET


def stop_names(stop_at: str | Iterable[str]) -> tuple[str, ...]:
    return (stop_at,) if isinstance(stop_at, str) else listed("stop_at", stop_at, _MOST_WATCHED)


@lru_cache(maxsize=64)
def _cast_ignoring(layers: tuple[str, ...]) -> Definition:
    return Definition(CastDef, {"ignores": layers})


class _EventBlock:
    """Many events are read where the kernel put them, as a copy would take as many fresh pages again."""

    owned = 0

    def __init__(self, address: int, count: int) -> None:
        self._free, shape = runs.free_events.call, (count * _EVENT_SIZE,)
        self.__array_interface__ = {"version": 3, "typestr": "|u1", "shape": shape, "data": (address, True)}

    def __del__(self) -> None:
        if self.owned:
            self._free(self.owned)


class LiveWorld:
    __slots__ = (
        *("_playing", "_readout", "_scene", "_shares", "_undelivered"),
        *("core", "frame", "kept", "medium", "mirror", "names"),
    )
    mirror: Array
    """The positions, while the kernel says that they are `MIRRORED`."""

    def __init__(self, core: KernelWorld, names: Names, scene: Scene) -> None:
        self.core, self.names, self._shares = core, names, True
        self.medium = scene.gravity, scene.air, scene.ground
        self.kept: Mapping[Ball, Meanings] = {}
        """The surfaces that a saved world had."""
        self._scene: Scene | None = scene
        self._playing: list[str] | None = None
        self._undelivered: list[Any] = []
        self._readout, self.frame = _NO_READOUT, prepared(runs.advance_frame, core.address)

    def copy(self, core: KernelWorld | None = None) -> Self:
        """`core` is a copy of its own, which may have run since."""
        twin = object.__new__(type(self))
        twin.core, twin.names, twin.medium, twin.kept = core or self.core.copy(), self.names, self.medium, self.kept
        twin._scene, twin._playing, twin._undelivered = self._scene, self._playing, self._undelivered.copy()
        twin._shares = self._shares = True
        twin._readout, twin.frame = _NO_READOUT, prepared(runs.advance_frame, twin.core.address)
        if core is not None:
            twin._playing, twin._undelivered = None, []
            twin._collect()
        return twin

    def own_names(self) -> Names:
        """Before a change to them."""
        if self._shares:
            self.names, self._shares = self.names.copy(), False
        self._playing = None
        return self.names

    def share_names(self, equal: Names) -> None:
        self.names, self._shares = equal, True

    def call(self, entry: Entry[int], *arguments: Any, name: object = None) -> int:
        result = entry.call(self.core.address, *arguments)
        return result if result >= 0 else self.core.checked(result, name, self.names.of)

    @property
    def scene(self) -> Scene:
        if self._scene is None:
            (gravity, air, ground), groups = self.medium, self.names.groups.values()
            solids, sensors = (
                [it for group in groups for it in group.solids],
                [it for each in groups for it in each.sensors],
            )
            fields = [group.field for group in groups if group.field]
            self._scene = Scene(gravity=gravity, air=air, ground=ground, solids=solids, sensors=sensors, fields=fields)
        return self._scene

    @property
    def in_play(self) -> list[str]:
        count = self.core.ints[_IN_PLAY]
        if self._playing is None or len(self._playing) != count:
            handles = np.empty(count, np.int64)
            self.call(balls.world_balls, handles.ctypes.data, handles.nbytes)
            self._playing = self.names.of_balls(handles)
        return self._playing

    def read(self, field: int) -> Array:
        """One vector for each ball in play. Once a small world has been read, each frame leaves its positions ready."""
        count, values, calls = self._readout
        if count != self.core.ints[_IN_PLAY]:
            ints, world = self.core.ints, self.core.address
            values = np.empty((count := ints[_IN_PLAY], 3))
            buffer = values.ctypes.data
            calls = [prepared(balls.world_read, world, each, buffer, values.nbytes) for each in _FIELDS]
            self._readout = count, values, calls
            if count <= _MOST_MIRRORED:
                ints[_MIRROR] = ints[MIRRORED] = 0
                self.mirror = np.empty((count, 3))
                ints[_MIRROR_SIZE], ints[_MIRROR] = count, self.mirror.ctypes.data
        calls[field]()
        return values.copy()

    def read_other(self, field: int, *shape: int) -> Array:
        values = np.empty((self.core.ints[_IN_PLAY], *shape))
        balls.world_read.call(self.core.address, field, values.ctypes.data, values.nbytes)
        return values

    def cast(
        self, origin: Vector, direction: Vector, radius: float, distance: float, ignores: tuple[str, ...]
    ) -> Hit | None:
        held, out = _cast_ignoring(ignores) if ignores else None, _HIT()
        cast = _CAST.pack(*origin, *direction, radius, distance, held.data[-24:] if held else _NO_LAYERS)
        handle = queries.world_cast.call(self.core.address, cast, out)
        if handle <= 0:
            self.core.checked(handle)
            return None
        distance, vectors = _HIT_PARTS.unpack(out)
        return Hit(self.names.of(handle), distance, vectors)

    def within(self, shape: Shape) -> list[str]:
        handles, definition = np.empty(self.core.ints[_IN_PLAY], np.int64), shapes_definition([shape], ())
        count = self.call(queries.world_within, definition.data, handles.ctypes.data, handles.nbytes)
        return self.names.of_balls(handles[:count])

    def ball(self, name: str) -> int:
        if not isinstance(name, str) or name not in self.names.balls:
            raise unknown("ball", name, self.names.balls)
        return self.names.balls[name]

    def pushed(self, name: str) -> int:
        """The ball that goes by a name, or else the solid."""
        is_solid = isinstance(name, str) and name in self.names.groups and name not in self.names.balls
        return self.solid(name) if is_solid else self.ball(name)

    def solid(self, name: str) -> int:
        if not isinstance(name, str) or name not in self.names.groups:
            raise unknown("solid", name, self.names.groups)
        return self.names.groups[name].handle

    def state(self, handle: int) -> tuple[State, bool]:
        """And whether it is captured."""
        balls.world_state.call(self.core.address, handle, out := _STATE())
        time, motion, captured, radius, _ = _STATE_PARTS.unpack(out.raw)
        ball = self.names.label(handle).ball
        return state_of(ball if radius == ball.radius else replace(ball, radius=radius), time, motion), captured != 0

    def growth(self, handle: int) -> tuple[float, float]:
        """Its present radius, and the time that a change of that has still to take."""
        balls.world_state.call(self.core.address, handle, out := _STATE())
        return _STATE_PARTS.unpack(out.raw)[3:]

    def present_ball(self, handle: int) -> Ball:
        label = self.names.label(handle)
        radius = self.growth(handle)[0] if label.resized else label.ball.radius
        return label.ball if radius == label.ball.radius else replace(label.ball, radius=radius)

    def resize(self, name: str, radius: float, mass: float | None, over: float) -> None:
        label = self.names.label(handle := self.ball(name))
        ball = replace(label.ball, radius=radius, mass=label.ball.mass if mass is None else mass)
        self.call(edits.world_resize, handle, ball.radius, ball.mass, over, name=name)
        self.own_names().add_ball(label._replace(ball=ball, resized=True), handle)
        if label.ball in self.kept:
            self.kept = {**self.kept, ball: self.kept[label.ball]}

    def definition_of(self, ball: Ball, layer: str | None, ignores: tuple[str, ...]) -> Definition:
        if self.kept and ball in self.kept:
            return ball_definition(ball, self.kept[ball], layer, ignores)
        return recent_ball_definition(ball, layer, ignores)

    def add_ball(
        self, name: str | None, ball: Ball, launch: Launch, layer: str | None, ignores: tuple[str, ...]
    ) -> str:
        made, namesake = self.names.balls_made, self.names.balls.get(name) if name is not None else None
        if name is None:
            name, made = next_name("ball", made, self.names.balls)
        if namesake and not self.state(namesake)[1]:
            raise InputError(f"There is a ball named {name!r} already. Choose another name, or remove it first.")
        position = NOT_GIVEN if launch.position is None else launch.position.tolist()
        definition, start = (
            self.definition_of(ball, layer, ignores),
            _LAUNCH.pack(*position, *launch.velocity.tolist(), *launch.spin.tolist(), *launch.orientation.tolist()),
        )
        handle, names = self.call(balls.world_add_ball, definition.data, start, name=name), self.own_names()
        if namesake:
            self.remove(name)
        names.add_ball(Label(name, ball, layer, ignores), handle)
        names.balls_made = made
        return name

    def add_fixture(self, hard: Sequence[Shape], soft: Sequence[Shape]) -> str:
        shapes, made = [*hard, *soft], self.names.solids_made
        given = {shape.name for shape in shapes if shape.name is not None}
        if not shapes or len(given) > 1:
            raise InputError("Give one shape, or several with one name, which then act as one. Add others one by one.")
        name, made = (
            (given.pop(), made) if given else next_name(type(shapes[0]).__name__.lower(), made, self.names.groups)
        )
        if name in self.names.groups:
            raise InputError(f"There is a solid or sensor named {name!r} already. Choose another name, or remove it.")
        named, definition = (
            [it if it.name == name else altered(it, name=name) for it in shapes],
            shapes_definition(hard, soft),
        )
        handle = self.call(solids.world_add_solid, definition.data, definition.count, name=name)
        self.own_names().add_group(name, Group(handle, named[: len(hard)], named[len(hard) :]))
        self.names.solids_made, self._scene = made, None
        return name

    def add_field(self, field: Field) -> str:
        name, made = field.name, self.names.solids_made
        if name is None:
            name, made = next_name(type(field).__name__.lower(), made, self.names.groups)
        if name in self.names.groups:
            raise InputError(f"There is a solid, sensor or field named {name!r} already. Choose another, or remove it.")
        entry, definition = field_call(field)
        handle = self.call(entry, definition.data, name=name)
        self.own_names().add_group(name, Group(handle, (), (), field._named(name)))
        self.names.solids_made, self._scene = made, None
        return name

    def tether(self, name: str | None, tied: Tether) -> str:
        taken = ChainMap[str, Any](self.names.tethers, self.names.balls, self.names.groups)
        name = next_name("tether", len(self.names.tethers), taken)[0] if name is None else name
        if name in taken:
            raise InputError(f"The name {name!r} is taken already. Choose another, or remove what has it.")
        ball, anchor = self.ball(tied.ball), tied.anchor
        entry, end = (
            (tethers.world_tether_balls, self.ball(anchor))
            if isinstance(anchor, str)
            else (tethers.world_tether, anchor)
        )
        handle = self.call(entry, ball, end, tied.length, tied.rigid)
        self.own_names().add_tether(name, tied, handle)
        return name

    def _tethers_of(self, ball: int) -> list[int]:
        """Their handles, in the order of their places."""
        slot, handles, places = ball & PLACE_MASK, [], self.core.array_at("tethers")
        index = self.core.array_at("bodies")["tether"][slot]
        while index >= 0:
            tether = places[index]
            handles.append(int(tether["handle"]))
            index = tether["next_of_ball" if tether["ball"] == slot else "next_of_other"]
        return handles[::-1]

    def _drop_cut_tethers(self) -> None:
        tied, named = self.core.array_at("tethers")["handle"], self.names.of_tethers
        for name in named[: len(tied)][tied[: len(named)] <= 0].tolist():
            if (found := self.names.tethers.get(name)) and not edits.world_has.call(self.core.address, found[0]):
                self.own_names().drop(name, found[0])

    def _handles(self, name: object) -> list[int]:
        """Of the ball, the solid and the tether that go by it."""
        names = self.names
        if not isinstance(name, str):
            return []
        ball = [names.balls[name]] if name in names.balls else []
        return [*ball, *names.groups.get(name, ())[:1], *names.tethers.get(name, ())[:1]]

    def remove(self, name: str) -> None:
        if not (handles := self._handles(name)):
            raise unknown("ball, solid or sensor", name, [*self.names.balls, *self.names.groups, *self.names.tethers])
        tied = self._tethers_of(handles[0]) if self.names.tethers and name in self.names.balls else []
        self.call(edits.world_remove, handles[0])
        self._scene = self._scene if name in self.names.balls else None
        self.own_names().drop(name, handles[0])
        for handle in tied:
            self.names.drop(self.names.of(handle), handle)
        if self.core.ints[_TETHERS] != len(self.names.tethers):
            self._drop_cut_tethers()

    def set(self, gravity: float | Vector, air: Air | None) -> None:
        if (gravity_vector(gravity), air) != (gravity_vector(self.medium[0]), self.medium[1]):
            self.call(worlds.world_set, Definition(MediumDef, {"gravity": gravity_vector(gravity), "air": air}).data)
            self.medium, self._scene = (gravity, air, self.medium[2]), None

    def run(self, start: Callable[[], int]) -> Events:
        """If Ctrl-C stops it, its events wait for the next run."""
        try:
            status = start()
            if status == QUIET and not self._undelivered:  # as in most frames
                return Events()
            while status == PAUSED:
                self._collect()
                status = runs.resume_run.call(self.core.address)
            self._collect()
        except BaseException:
            self._collect()
            raise
        self.core.checked(status)
        events, self._undelivered = Events(self._undelivered), []
        return events

    def _collect(self) -> None:
        """Give the kernel's events their names, and then drop those of what has broken. It may be done again."""
        core, names, clear, take = self.core, self.names, runs.clear_events.call, runs.take_events.call
        if count := core.ints[_EVENT_COUNT]:
            block = _EventBlock(core.ints[_EVENTS], count) if count > _MOST_COPIED else None
            memory = np.asarray(block) if block else ctypes.string_at(core.ints[_EVENTS], count * _EVENT_SIZE)
            records = np.frombuffer(memory, Record.dtype)
            self._undelivered += events_of(records, names.labels, names.of_fixtures, names.of_tethers, by_handle=True)
            # Python looks for signals only after one of these calls, so no event comes twice.
            if block:
                block.owned = take(core.address)
            else:
                clear(core.address)
        if core.ints[_TETHERS] != len(names.tethers):
            self._drop_cut_tethers()
        if core.ints[_FIXTURES] != len(names.groups):
            handles = core.array_at("books", "solid_handles")
            self._scene = None
            for name in names.of_fixtures[: len(handles)][handles[: len(names.of_fixtures)] == 0].tolist():
                if name in self.names.groups and not edits.world_has.call(core.address, self.solid(name)):
                    self.own_names().drop(name, self.solid(name))

    def watched(self, stop_at: str | Iterable[str]) -> list[int]:
        names, handles = self.names, []
        for name in stop_names(stop_at):
            handles += (found := self._handles(name))
            if not found and not (isinstance(name, str) and (name in names.gone or name in names.first)):
                raise unknown("ball, solid or sensor in stop_at", name, [*names.balls, *names.groups])
        return handles

    def run_watching(self, start: Callable[[], int], stop_at: str | Iterable[str]) -> Events:
        handles = self.watched(stop_at)
        try:
            for handle in handles:
                runs.world_watch.call(self.core.address, handle, True)
            return self.run(start)
        finally:
            for handle in handles:
                runs.world_watch.call(self.core.address, handle, False)
