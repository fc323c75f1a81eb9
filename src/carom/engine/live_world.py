"""What lies behind a World: its memory, balls and solids, and the calls into the kernel. Arguments come checked."""

import copy
from collections.abc import Iterable, Sequence
from typing import Any, Self, TypeVar

import numpy as np

from carom.engine.balls import Balls
from carom.engine.memory import slot_of
from carom.engine.packed_ball import Surfaces
from carom.engine.pose import Pose
from carom.engine.results import Events, events_of
from carom.engine.runner import overlap_error
from carom.engine.scenery import scenery_of
from carom.engine.scratch import shared
from carom.engine.solids import Solids
from carom.kernel.dialect import Entry
from carom.kernel.schedule import ball_edits, frames
from carom.kernel.schedule.readout import read_pose
from carom.kernel.state.ball import NONE
from carom.kernel.state.results import PAUSED, STATUS_NAMES
from carom.kernel.state.world import World
from carom.model.air import Air
from carom.model.ball import Ball
from carom.model.checks import Vector, listed
from carom.model.errors import InputError, unknown
from carom.model.launch import Launch
from carom.model.scene import Scene, gravity_vector, renamed
from carom.model.shapes import Shape

R = TypeVar("R")
MOST_GONE = 1_000
"""Names of removed and broken things that `stop_at` still takes, besides those of the first scene."""
_FIRST_SLOTS = 4
_TIME = slot_of(World, "clock", "time")
_STATUS_MASK = (1 << frames.STATUS_BITS) - 1
_MOST_WATCHED = 2_000_000


class LiveWorld:
    def __init__(self, scene: Scene, tolerance: float) -> None:
        scenery = scenery_of(scene)
        self.geometry, self._ground, self.gravity = scenery.geometry, scene.ground, scene.gravity
        self._scene: Scene | None = scene
        self.memory = self.geometry.new_world(_FIRST_SLOTS)
        self.memory.fields["tolerance"], self.memory.fields["run"]["keeps_events"] = tolerance, True
        self.balls, self.solids = Balls(self.memory, scenery.setting), Solids(self.memory, scenery, scene.ground)
        self.status = "time"
        self.gone: dict[str, bool] = {}
        """And whether each was a solid or sensor."""

    def copy(self) -> Self:
        twin = copy.copy(self)
        twin.memory, twin.gone = self.memory.copy(), self.gone.copy()
        twin.balls, twin.solids = self.balls.copy(twin.memory), self.solids.copy(twin.memory)
        return twin

    @property
    def time(self) -> float:
        return self.memory.floats[_TIME]

    @property
    def scene(self) -> Scene:
        if self._scene is None:
            fixtures = self.solids.listed()
            self._scene = Scene(
                gravity=self.gravity,
                air=self.balls.setting.air,
                ground=self._ground,
                solids=[solid for fixture in fixtures for solid in fixture.solids],
                sensors=[sensor for fixture in fixtures for sensor in fixture.sensors],
            )
        return self._scene

    def edit(self, entry: Entry[R], *arguments: Any) -> R:
        self.status = "time"
        return entry.call(self.memory.address, self.memory.scratch.address, *arguments)

    def pose(self, index: int) -> Pose:
        vectors = np.empty((5, 3))
        read_pose.call(self.memory.address, index, vectors.ctypes.data)
        vectors += 0.0
        return Pose(vectors[1], vectors[2:].T, vectors[0])

    def add_ball(self, name: str, ball: Ball, launch: Launch) -> None:
        position = self.geometry.home(ball.radius) if launch.position is None else tuple(launch.position.tolist())
        if not self.balls.add(name, ball, (position, tuple(launch.velocity.tolist()), tuple(launch.spin.tolist()))):
            raise self.overlap(name)
        self.status = "time"

    def overlap(self, name: str) -> InputError:
        """The error for a ball that the kernel has just refused."""
        contact = self.memory.scratch.fields["contact"]
        is_solid = contact["other"] == NONE
        other = self.solids.names[contact["fixture"]] if is_solid else self.balls.labels[contact["other"]].name
        return overlap_error(repr(name), other, -contact["gap"])

    def add_fixture(self, solids: Sequence[Shape], sensors: Sequence[Shape]) -> str:
        shapes = [*solids, *sensors]
        names = {shape.name for shape in shapes if shape.name is not None}
        if not shapes or len(names) > 1:
            raise InputError("Give one shape, or several with one name, which then act as one. Add others one by one.")
        name = names.pop() if names else self.solids.free_name(shapes[0])
        named = [shape if shape.name == name else renamed(shape, name) for shape in shapes]
        self.check_room(name, self.solids.add(name, named[: len(solids)], named[len(solids) :], self._use_surfaces))
        self._scene, self.status = None, "time"
        return name

    def _use_surfaces(self, surfaces: Surfaces) -> None:
        self.balls.repack(self.balls.setting._replace(surfaces=surfaces))

    def check_room(self, name: str, stuck: int) -> None:
        if stuck != NONE:
            raise InputError(
                f"{name!r} would be on top of the ball {self.balls.labels[stuck].name!r}, and there is no room to push "
                "that clear. Nothing has changed. Move or remove the ball first."
            )

    def remove(self, name: str) -> None:
        if not isinstance(name, str) or (name not in self.balls.slots and name not in self.solids.indices):
            raise unknown("ball, solid or sensor", name, [*self.balls.slots, *self.solids.indices])
        is_ball = name in self.balls.slots
        (self.balls if is_ball else self.solids).remove(name)
        self._note_gone(name, is_fixture=not is_ball)

    def _note_gone(self, name: str, *, is_fixture: bool) -> None:
        self.gone[name] = is_fixture
        if len(self.gone) > MOST_GONE:
            del self.gone[next(iter(self.gone))]
        if is_fixture:
            self._scene = None
            self.balls.setting = self.balls.setting._replace(surfaces=self.solids.surfaces)

    def set(self, gravity: float | Vector, air: Air | None) -> None:
        setting = self.balls.setting._replace(gravity=gravity_vector(gravity), air=air)
        if setting != self.balls.setting:  # saying it again in every frame must not make results depend on frames
            self.balls.repack(setting)
            self.edit(ball_edits.wake_all)
            self.gravity, self._scene = gravity, None

    def run(self, entry: Entry[int], goal: float | None) -> Events:
        memory = self.memory
        scratch = (memory.own_scratch or shared.scratch).address
        try:
            outcome = entry.call(memory.address, scratch) if goal is None else entry.call(memory.address, scratch, goal)
            if outcome < PAUSED:  # most frames have no event
                self.status = STATUS_NAMES[outcome]
                return Events()
            events = self._events_from(outcome)
        except BaseException:  # such as Ctrl-C
            self._drop_the_lost()
            raise
        self._drop_the_lost()
        return events

    def _events_from(self, outcome: int) -> Events:
        scratch, events = self.memory.scratch, Events()
        while True:
            if count := outcome >> frames.STATUS_BITS:
                events += events_of(scratch.take_events(count), self.balls.labels, self.solids.names)
            if outcome & _STATUS_MASK != PAUSED:
                self.status = STATUS_NAMES[outcome & _STATUS_MASK]
                return events
            outcome = frames.resume.call(self.memory.address, scratch.address)

    def _drop_the_lost(self) -> None:
        self.balls.drop_captured()
        for name in self.solids.drop_broken():
            self._note_gone(name, is_fixture=True)

    def run_watching(self, entry: Entry[int], goal: float | None, stop_at: str | Iterable[str]) -> Events:
        slots, indices = self.balls.slots, self.solids.indices
        names = (stop_at,) if isinstance(stop_at, str) else listed("stop_at", stop_at, _MOST_WATCHED)
        if not names:
            return self.run(entry, goal)
        for name in names:
            if not isinstance(name, str) or not (name in slots or name in indices or self._once_had(name)):
                raise unknown("ball, solid or sensor in stop_at", name, [*slots, *indices])
        balls, fixtures = ([places[name] for name in names if name in places] for places in (slots, indices))
        ball_flags, fixture_flags = self.memory.bodies["watched"], self.memory.fixtures["watched"]
        try:
            ball_flags[balls] = fixture_flags[fixtures] = True
            return self.run(entry, goal)
        finally:
            ball_flags[balls] = fixture_flags[fixtures] = False

    def _once_had(self, name: str) -> bool:
        return name in self.gone or name in self.geometry.names[:-1]
