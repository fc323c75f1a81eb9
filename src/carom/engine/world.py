"""Many balls in one scene, advanced frame by frame."""

import os
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from carom import presets
from carom.engine import snapshot
from carom.engine.clock import Clock
from carom.engine.packing import scenery_of
from carom.engine.results import Event, State
from carom.engine.roster import Roster
from carom.engine.runner import checked_tolerance
from carom.engine.simulate import SHOT_TOLERANCE
from carom.kernel import layout, tolerances
from carom.model.ball import Ball
from carom.model.checks import FASTEST, Array, instance, number, vector
from carom.model.errors import InputError, unknown
from carom.model.launch import Launch
from carom.model.scene import GROUND, Scene


class World:
    """Balls that meet each other and the scene's solids and sensors.

    Nothing in it depends on frames: `advance` only handles the events that are due, and reading a state
    evaluates a polynomial. A world serves one thread at a time; give another thread a `copy`.
    """

    def __init__(self, scene: Scene | None = None, *, tolerance: float = SHOT_TOLERANCE) -> None:
        self._roster = Roster(scenery_of(scene), checked_tolerance(tolerance))
        self._clock = Clock()
        self._status = "time"

    @property
    def scene(self) -> Scene:
        """The scene as it was at time 0."""
        return self._roster.hall.scenery.scene

    @property
    def time(self) -> float:
        """In s."""
        return self._clock.time

    @property
    def status(self) -> str:
        """How the last `advance` or `run` ended: "time", "rest" (nothing moves), "endless" or "budget"."""
        return self._status

    @property
    def names(self) -> list[str]:
        """The balls in play, in the order that they were added. A captured ball is not among them."""
        return list(self._roster.in_play)

    @property
    def positions(self) -> Array:
        """The centres of the balls in `names`, with shape (N, 3)."""
        return self._roster.snapshots(self.time)[:, 0]

    @property
    def velocities(self) -> Array:
        """As `positions`, in m/s."""
        return self._roster.snapshots(self.time)[:, 1]

    @property
    def spins(self) -> Array:
        """As `positions`, in rad/s."""
        return self._roster.snapshots(self.time)[:, 2]

    def ball(self, name: str) -> Ball:
        """The Ball that goes by a name."""
        return self._roster.packed[self._roster.slot_of(name)].ball

    def state(self, name: str) -> State:
        """A ball's present state. For a captured ball, its state when it was captured."""
        return self._roster.state(self._roster.slot_of(name), self.time)

    def offset(self, solid_name: str) -> Array:
        """How far a solid or sensor has moved from where the scene puts it."""
        fixture = self._roster.hall.fixtures[self._fixture(solid_name)]
        return np.array(fixture["offset"] + fixture["velocity"] * (self.time - fixture["since"]))

    def add(self, ball: Ball | str, launch: Launch, *, name: str | None = None) -> str:
        """Put a ball in play now, and return its name. One that would overlap anything is refused."""
        instance("launch", launch, Launch)
        name = self._roster.free_name() if name is None else instance("name", name, str)
        self._roster.add(name, presets.ball(ball), launch, self.time)
        self._status = "time"
        return name

    def remove(self, name: str) -> None:
        """Take a ball out of the world."""
        self._roster.remove(name, self.time)

    def kick(self, name: str, velocity: ArrayLike, *, spin: ArrayLike | None = None) -> None:
        """Set a ball's velocity, and its spin unless that is None."""
        slot = self._roster.slot_of(name)
        if name not in self._roster.in_play:
            raise InputError(f"{name!r} was captured by a sensor. Add it again to put it back in play.")
        turning = vector("spin", self.state(name).spin if spin is None else spin, limit=FASTEST)
        self._roster.kick(slot, vector("velocity", velocity, limit=FASTEST), turning, self.time)
        self._status = "time"

    def move(self, solid_name: str, velocity: ArrayLike) -> None:
        """Set the velocity of a solid or sensor. It keeps it until the next `move`, or until it squeezes a ball."""
        if solid_name == GROUND and self.scene.ground is not None:
            raise InputError("The ground can't move. Use a Plane among the solids, with ground=None.")
        self._roster.steer(self._fixture(solid_name), vector("velocity", velocity, limit=FASTEST), self.time)

    def _fixture(self, name: str) -> int:
        known = self._roster.hall.scenery.fixture_of
        if not isinstance(name, str) or name not in known:
            raise unknown("solid", name, known)
        return known[name]

    def advance(self, dt: float) -> list[Event]:
        """Go on for `dt` seconds, and return what happened, in time order."""
        return self._run_to(self._clock.plus(number("dt", dt, low=0)), open_ended=False)

    def run(self, until: str | float = "rest") -> list[Event]:
        """Go on until every ball is at rest, or until the world's time is `until`, and return what happened."""
        if not isinstance(until, str):
            end = number("until (a time on the world's clock)", until, low=self.time)
            return self._run_to(Clock(end), open_ended=False)
        if until != "rest":
            raise unknown("until (a word, or a number of seconds)", until, ["rest"])
        return self._run_to(Clock(self.time + tolerances.ENDLESS_AFTER), open_ended=True)

    def _run_to(self, end: Clock, *, open_ended: bool) -> list[Event]:
        fields = self._roster.hall.fields
        base = tolerances.SHOT_BUDGET if open_ended else tolerances.TIMED_BUDGET
        budget = min(base + tolerances.BUDGET_PER_BALL * len(self._roster.in_play), tolerances.MOST_BUDGET)
        fields["now"] = fields["last_event"] = self.time
        try:
            status, events = self._roster.run(end.time, budget)
        finally:
            self._clock = Clock(float(fields["now"]))  # where an interrupt or the budget leaves it
        if status == layout.AT_REST and open_ended:
            self._clock = Clock(float(fields["last_event"]))
        elif status != layout.OVER_BUDGET:
            self._clock = end
        self._status = layout.STATUS_NAMES[layout.ENDLESS if open_ended and status == layout.TIME_UP else status]
        return events

    def copy(self) -> Self:
        """An independent world with the same future, bit for bit."""
        twin = object.__new__(type(self))
        vars(twin).update(vars(self), _roster=self._roster.copy())
        return twin

    __copy__ = copy

    def __getstate__(self) -> snapshot.Snapshot:
        return snapshot.take(self._roster, self._clock, self._status)

    def __setstate__(self, state: snapshot.Snapshot) -> None:
        self._roster, self._clock = snapshot.restore(state)
        self._status = state.status

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the world to a JSON file, whole or not at all."""
        from carom.files.worlds import saves

        saves.save_world(self, path)

    @staticmethod
    def load(path: str | os.PathLike[str]) -> "World":
        """Read a saved world. It goes on exactly as the unbroken one would."""
        from carom.files.worlds import saves

        return saves.load_world(path)

    def __repr__(self) -> str:
        return f"World(time={self.time:.6g}, balls={len(self._roster.in_play)})"
