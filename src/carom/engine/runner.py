"""Runs launches one after another in the kernel that suits the scene."""

import math
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from carom.engine.hall import Hall
from carom.engine.memory import Block, Records, bytes_of, slot_of
from carom.engine.packing import PackedBall
from carom.engine.scenery import Scenery
from carom.kernel import tolerances
from carom.kernel.dialect import Entry
from carom.kernel.layout import Launches, Record
from carom.kernel.loop import run_arena
from carom.kernel.open_ground import Solo, run_open_ground
from carom.model.checks import FASTEST, LARGEST, Array, number, positive
from carom.model.errors import InputError, unknown

_EVENT_ROOM = 256
_DONE = slot_of(Launches, "done")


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


def goal_of(until: str | float) -> Goal:
    if isinstance(until, str):
        if until not in _NAMED_GOALS:
            raise unknown("until (a word, or a number of seconds)", until, _NAMED_GOALS)
        return _NAMED_GOALS[until]
    if not isinstance(until, Real) or until == math.inf:
        raise InputError(f'until must be "rest", "landing" or a finite number of seconds, but is {until!r}.')
    return Goal(number("until", until, low=0), False, False, tolerances.TIMED_BUDGET)


def checked_tolerance(tolerance: float) -> float:
    return positive("tolerance (in metres)", tolerance, low=1e-12, high=1)


def overlap_error(name: str, other: str, depth: float) -> InputError:
    return InputError(
        f"{name} starts {depth:.3g} m inside {other!r}. A position is the ball's centre, "
        "so keep it at least one radius clear."
    )


class Runner:
    """Memory for running shots in one scene, or in any scene of open ground. It serves one thread."""

    def __init__(self, scenery: Scenery, block: Block | None = None, *path: str) -> None:
        """A block that holds a `Solo` at the path can be given for open ground."""
        self.scenery, self._path = scenery, path
        self._entry = self.entry_for(scenery)
        self.events: Records
        self.block = block or (Block(Solo) if scenery.is_open else Hall(scenery, 1))
        root = self.block.record
        for name in path:
            root = root[name]
        self.bench, self.launches, self._bench_record = root["bench"][0], root["launches"][0], root["bench"]
        if isinstance(self.block, Hall):
            self.events, self._body = self.block.events, self.block.bodies[0]
        else:
            self.events, self._body = np.empty(_EVENT_ROOM, Record.dtype), root["body"][0]
            self.block.link(self.events, *path, "bench", "events")
        self.bench["tracing"] = True
        self.launches["farthest"], self.launches["fastest"] = 2 * LARGEST, 4 * FASTEST
        self._progress = bytes_of(root["launches"]).cast("q")
        self._settings: tuple[Any, ...] = ()

    @staticmethod
    def entry_for(scenery: Scenery) -> Entry[int]:
        return run_open_ground if scenery.is_open else run_arena

    def load(self, position: Array, velocity: Array, spin: Array, endings: Records, courses: Records) -> None:
        arrays = {"position": position, "velocity": velocity, "spin": spin, "endings": endings, "courses": courses}
        for name, array in arrays.items():
            self.block.link(array, *self._path, "launches", name)

    def prepare(self, packed: PackedBall, goal: Goal, tolerance: float) -> None:
        self._progress[_DONE] = 0
        if self._settings != (packed, goal, tolerance):
            self._settings = packed, goal, tolerance
            bench = self.bench
            self._body["kind"], bench["ground"], bench["tolerance"] = (packed.address, packed.scenery.ground, tolerance)
            bench["until"], bench["open_ended"], bench["to_landing"], bench["budget"] = goal

    def run(self, resume: bool) -> int:
        return self._entry.call(self.block.address, resume)

    def overlap(self, packed: PackedBall, height: float) -> InputError:
        """The error for the launch that was last refused."""
        if self.scenery.is_open:
            return overlap_error("The ball", "ground", packed.ball.radius - height)
        contact = self.bench["contact"]
        return overlap_error("The ball", self.scenery.names[contact["fixture"]], -contact["gap"])
