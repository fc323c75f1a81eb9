"""Runs launches in the kernel: one after another, or side by side in lanes."""

import math
from functools import cached_property, reduce
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from carom.engine.memory import Block, Records, aligned_zeros, bytes_of, slot_of
from carom.engine.scenery import Geometry, PackedBall
from carom.engine.scratch import ScratchMemory, shared
from carom.kernel import tolerances
from carom.kernel.api.arena import PER_BALL, SHARED_SHAPES
from carom.kernel.api.worlds import make_ready
from carom.kernel.move.flights import Flights
from carom.kernel.schedule.landings import run_landings
from carom.kernel.schedule.lane_shots import run_lane_shots
from carom.kernel.schedule.shots import run_shots
from carom.kernel.state.ball import NONE
from carom.kernel.state.results import PAUSED
from carom.kernel.state.scratch import LANES
from carom.kernel.state.world import World
from carom.model.checks import FASTEST, LARGEST, Array, number, positive
from carom.model.errors import InputError, unknown

_DONE = slot_of(World, "trace", "launches", "done")
_LOADED = ("position", "velocity", "spin", "endings", "encounters", "until")
NO_TIMES = np.zeros(0)


class Goal(NamedTuple):
    """When to stop."""

    time: float
    open_ended: bool
    to_landing: bool
    budget: int


_NAMED_GOALS = {
    name: Goal(tolerances.ENDLESS_AFTER, True, name == "landing", tolerances.SHOT_BUDGET)
    for name in ("rest", "landing")
}
OWN_TIMES = Goal(math.inf, False, False, tolerances.TIMED_BUDGET)


def goal_of(until: str | float) -> Goal:
    if isinstance(until, str):
        if until not in _NAMED_GOALS:
            raise unknown("until (a word, or a number of seconds)", until, _NAMED_GOALS)
        return _NAMED_GOALS[until]
    if not isinstance(until, Real) or until == math.inf:
        raise InputError(f'until must be "rest", "landing", a Plane or a finite number of seconds, but is {until!r}.')
    return Goal(number("until", until, low=0), False, False, tolerances.TIMED_BUDGET)


def checked_tolerance(tolerance: float) -> float:
    return positive("tolerance (in metres)", tolerance, low=1e-12, high=1)


def overlap_error(name: str, other: str, depth: float) -> InputError:
    return InputError(
        f"{name} starts {depth:.3g} m inside {other!r}. A position is the ball's centre, "
        "so keep it at least one radius clear. carom.set_down finds where a ball lies."
    )


class _Launcher:
    """Holds a block with launches at a path."""

    def __init__(self, block: Block, *path: str) -> None:
        self.block, self._path = block, path
        self.launches: Any = block.fields
        for name in path:
            self.launches = self.launches[name]
        self.launches["farthest"], self.launches["fastest"] = 2 * LARGEST, 4 * FASTEST

    def load(
        self,
        position: Array,
        velocity: Array,
        spin: Array,
        endings: Records,
        encounters: Records,
        times: Array = NO_TIMES,
    ) -> None:
        """`times` has an end for each launch, and goes with the goal `OWN_TIMES`."""
        for name, array in zip(_LOADED, (position, velocity, spin, endings, encounters, times), strict=True):
            self.block.link(array, *self._path, name)

    def unload(self) -> None:
        """Let go of the arrays, so that a runner that is kept doesn't keep a batch's memory."""
        for name in _LOADED:
            self.block.held.pop((*self._path, name), None)
        self.launches["refused"] = 0


class Runner(_Launcher):
    """Memory for running shots in one geometry. It serves one thread at a time."""

    def __init__(self, geometry: Geometry) -> None:
        self.world, self._first_world = geometry.world.copy(), geometry.world  # its memory is linked below
        self.world.checked(make_ready.call(self.world.address))
        self.memory = memory = Block(World, self.world.record)
        self.ints, self._bodies = self.world.ints, self.world.array_at("bodies")
        self._shapes = geometry.shape_count
        super().__init__(memory, "trace", "launches")
        self.names = geometry.names
        self.run_fields, trace = memory.fields["run"], memory.fields["trace"]
        trace["active"], trace["ground"] = True, geometry.ground
        self.run_fields["keeps_events"] = False
        memory.link(geometry.world.array_at("fixtures"), "trace", "first_fixtures")
        memory.link(geometry.world.array_at("joints"), "trace", "first_joints")
        self._settings: tuple[Any, ...] = ()
        self._paused = False

    @property
    def scratch(self) -> ScratchMemory:
        return self._own_scratch if self._shapes > SHARED_SHAPES else shared.scratch

    @cached_property
    def _own_scratch(self) -> ScratchMemory:
        return ScratchMemory(self._shapes)

    def prepare(self, packed: PackedBall, goal: Goal, tolerance: float) -> None:
        self.ints[_DONE], self._paused = 0, False
        if self._settings != (packed, goal, tolerance):
            self._settings = packed, goal, tolerance
            run = self.run_fields
            self._bodies[0]["kind"], self.memory.fields["tolerance"] = packed.address, tolerance
            run["until"]["time"], run["open_ended"], run["to_landing"], run["budget"] = goal

    def run(self) -> bool:
        """Do a slice of work, and return whether all launches are done."""
        memory = self.memory
        self._paused = run_shots.call(memory.address, self.scratch.address, self._paused) == PAUSED
        return self.ints[_DONE] == len(memory.held["trace", "launches", "velocity"])


class LandingRunner(_Launcher):
    """The same for flights to their landing where there are no solids or sensors."""

    def __init__(self, geometry: Geometry) -> None:
        super().__init__(Block(Flights), "launches")
        self.block.fields["has_ground"] = geometry.ground != NONE
        self._started = False

    def prepare(self, packed: PackedBall, goal: Goal, tolerance: float) -> None:
        fields = self.block.fields
        fields["kind"], fields["tolerance"], fields["until"] = packed.address, tolerance, goal.time
        fields["budget"], self.launches["done"], self._started = goal.budget, 0, False

    def run(self) -> bool:
        resume, self._started = self._started, True
        return run_landings.call(self.block.address, resume)


def _in_each_lane(items: Records) -> Records:
    copies = aligned_zeros(LANES * len(items), items.dtype)
    bytes_of(copies)[:] = items.tobytes() * LANES
    return copies


class LaneRunner(LandingRunner):
    """The same for any goal, among solids and sensors that never change. The lanes' worlds share those."""

    def __init__(self, geometry: Geometry) -> None:
        super().__init__(geometry)
        self._first = Runner(geometry)
        self._worlds = _in_each_lane(self._first.memory.record)
        for path in (name.split(".") for name in PER_BALL):
            own = self._first.world.array_at(*path)
            self.block.held[*path] = items = _in_each_lane(own)
            reduce(lambda owner, name: owner[name], path, self._worlds)[:, 0] = (
                items.ctypes.data + own.nbytes * np.arange(LANES)
            )
        self._worlds["run"]["in_lanes"] = True
        self.block.link(self._worlds, "worlds")
        self.block.link(geometry.obstacles, "obstacles")
        self.block.fields["has_ground"] &= not geometry.has_gaps
        self._settings: tuple[Any, ...] = ()

    def prepare(self, packed: PackedBall, goal: Goal, tolerance: float) -> None:
        super().prepare(packed, goal, tolerance)
        if self._settings != (packed, goal, tolerance):
            self._settings = packed, goal, tolerance
            run = self._worlds["run"]
            self._worlds["tolerance"] = tolerance
            self.block.held["bodies",]["kind"] = packed.address
            run["until"]["time"], run["open_ended"], run["to_landing"], run["budget"] = goal

    def run(self) -> bool:
        resume, self._started = self._started, True
        return run_lane_shots.call(self.block.address, self._first.scratch.address, resume)
