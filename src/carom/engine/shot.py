"""The result of one shot."""

import math
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from carom.engine.definitions import recent_ball_definition
from carom.engine.memory import Block, Records, slot_of
from carom.engine.readout import along_pieces, centres_along
from carom.engine.results import Events, Forces, Label, Samples, State, events_of, kinetic_energy, state_of
from carom.engine.scenery import scenery_of
from carom.engine.scratch import shared
from carom.kernel.api.runs import read_forces, read_kind_forces
from carom.kernel.schedule import readout
from carom.kernel.state.ball import FLYING, Piece
from carom.kernel.state.results import STATUS_NAMES, Encounters, Ending, Record
from carom.model.ball import Ball
from carom.model.checks import Array, floats, number, positive
from carom.model.errors import InputError
from carom.model.launch import Launch
from carom.model.scene import Scene
from carom.model.tabular import Columns, Tabular

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_STATUS, _CARRY, _APEX = (slot_of(Ending, field) for field in ("status", "carry", "apex"))
_PATH_POINTS, _POINTS_PER_PIECE = 400, 24
_MOST_SAMPLES = 10_000_000
_TABLE_STEP, _MOST_TABLE_ROWS = 0.01, 1_000_000
_FIGURES = ("status", "carry", "apex", "flight_time", "curve", "landing_angle_deg", "distance")
_END_SLACK = 1e-9
"""Share of the duration by which a time may pass the end, as sums of time steps do."""


class Trace(NamedTuple):
    """The kernel's structs as bytes. They are decoded only if asked for."""

    ending: bytes
    encounters: bytes
    landing: bytes
    last: bytes
    pieces: bytes
    events: bytes


class Shot(Tabular):
    """One ball's whole motion, as `simulate` returns it. Lengths are in metres and times in seconds."""

    ball: Ball
    launch: Launch
    scene: Scene

    def __init__(self, ball: Ball, launch: Launch, scene: Scene, trace: Trace) -> None:
        self.ball, self.launch, self.scene, self._trace = ball, launch, scene, trace

    @cached_property
    def _ending(self) -> Any:
        return np.frombuffer(self._trace.ending, Ending.dtype)[0]

    @cached_property
    def _encounters(self) -> Any:
        return np.frombuffer(self._trace.encounters, Encounters.dtype)[0]

    @cached_property
    def _pieces(self) -> Records:
        return np.frombuffer(self._trace.pieces, Piece.dtype)

    @property
    def status(self) -> str:
        """Why it ended: "landed", "rest", "time", "captured" (by a sensor), "endless" or "budget"."""
        return STATUS_NAMES[memoryview(self._trace.ending).cast("q")[_STATUS]]

    @cached_property
    def events(self) -> Events:
        """In time order. The ball's name in them is "ball"."""
        records = np.frombuffer(self._trace.events, Record.dtype)
        labels = np.fromiter([Label("ball", self.ball)], object)
        return Events(events_of(records, labels, scenery_of(self.scene).geometry.names))

    @property
    def end(self) -> State:
        """The last state. A shot that was run to its landing ends just before the bounce."""
        return state_of(self.ball, self._ending["time"], self._trace.last)

    @property
    def landing(self) -> State | None:
        """The state just before it first came down on the ground or on a solid's flat top, if it did."""
        if not self._encounters["landed"]:
            return None
        return state_of(self.ball, self.flight_time, np.frombuffer(self._trace.landing))

    @property
    def carry(self) -> float:
        """The level distance from launch to landing, or to the end if it never landed."""
        return memoryview(self._trace.ending).cast("d")[_CARRY]

    @property
    def apex(self) -> float:
        """The greatest height of the ball's underside."""
        return memoryview(self._trace.ending).cast("d")[_APEX]

    @property
    def flight_time(self) -> float:
        """The time of the landing, or of the end if it never landed."""
        return float(self._encounters["flight_time"])

    @property
    def distance(self) -> float:
        """The level distance from launch to the end."""
        return math.hypot(*self._level_travel("end"))

    @property
    def curve(self) -> float:
        """How far left of its starting line it landed."""
        x, y = self._level_travel("landing")
        heading = math.radians(self.launch.heading_deg)
        return y * math.cos(heading) - x * math.sin(heading)

    @property
    def landing_angle_deg(self) -> float:
        """How steeply it came down: 90 is vertical."""
        x, y, z = (self.landing or self.end).velocity
        return math.degrees(math.atan2(-z, math.hypot(x, y))) + 0.0

    def _level_travel(self, to: str) -> list[float]:
        there = self._ending["state"]["position"] if to == "end" else self._encounters["landing_position"]
        return (there if self.launch.position is None else there - self.launch.position)[:2].tolist()  # type: ignore[no-any-return]

    def at(self, t: float) -> State:
        """The state at a time; at an impact, just after it. A ball at rest stays so past the end."""
        t = number("t (for many times, use sample)", t, low=0)
        return state_of(self.ball, t, self._states(np.array([t]))[0])

    def crossing(
        self, *, x: float | None = None, y: float | None = None, z: float | None = None, after: float | None = None
    ) -> State | None:
        """The first state with the ball's centre at this x, y or z, or None. At an impact, it is the one before.

        `after` is a time to look on from: that of one crossing gives the next.
        """
        from carom.engine.crossing import TOUCH, first_crossing

        marks = [(axis, number("xyz"[axis], mark)) for axis, mark in enumerate((x, y, z)) if mark is not None]
        if len(marks) != 1:
            raise InputError("Give one of x, y and z, as in crossing(x=18.44).")
        (axis, mark), after = marks[0], None if after is None else number("after", after, low=0)
        if not len(self._pieces):
            return self.end if after is None and abs(self.end.position[axis] - mark) <= TOUCH else None
        if (found := first_crossing(self._pieces, self.end.time, axis, mark, after)) is None:
            return None
        index, time = found
        return state_of(self.ball, time, along_pieces(self._pieces[index : index + 1], np.array([time]))[0])

    def sample(self, times: ArrayLike | None = None, *, step: float | None = None) -> Samples:
        """The states at the given times, or every `step` seconds and at the end.

        With neither, the samples are close enough to draw, and include the time of every event.
        """
        if times is not None and step is not None:
            raise InputError("Give times or step, not both.")
        moments = self._own_times(step) if times is None else floats("times", times).reshape(-1).copy()
        if len(moments):
            number("The earliest of times", moments.min(), low=0)
            number("The latest of times", moments.max())
        states = self._states(moments)
        position, velocity, spin = states[:, :3], states[:, 3:6], states[:, 6:9]
        return Samples(moments, position, velocity, spin, kinetic_energy(self.ball, velocity.T, spin.T), states[:, 9:])

    def _own_times(self, step: float | None) -> Array:
        end = float(self._ending["time"])
        if step is not None:
            count = math.ceil(end / positive("step", step, low=end / _MOST_SAMPLES) * (1 - _END_SLACK))
            return np.append(np.arange(count) * float(step), end)
        knots = np.append(self._pieces["start"], end)
        shares = np.linspace(0, 1, _POINTS_PER_PIECE if len(knots) < _PATH_POINTS else 4, endpoint=False)
        within = knots[:-1, None] + np.diff(knots)[:, None] * shares
        events = np.frombuffer(self._trace.events, Record.dtype)["time"]
        return np.unique(np.concatenate([within.ravel(), events, np.linspace(0, end, _PATH_POINTS)]))

    def _centres(self, times: Array) -> Array:
        """A quick `sample(times).position`."""
        times = np.ascontiguousarray(times, np.float64)
        within = times.min() >= 0 and times.max() < self._ending["time"]
        return centres_along(self._pieces, times) if within else self.sample(times).position

    def _states(self, times: Array) -> Array:
        end = self._ending["time"]
        ended = times >= end
        if not ended.any():
            return along_pieces(self._pieces, times)
        if times.max() > end * (1 + _END_SLACK) and self.status not in ("rest", "captured"):
            raise InputError(
                f"This shot ends at t = {end:.6g} s ({self.status}), so it has no state at t = {times.max():.6g}. "
                "Simulate with a later `until`."
            )
        states = np.empty((len(times), 13))
        states[~ended] = along_pieces(self._pieces, times[~ended])
        states[ended] = np.frombuffer(self._trace.last)
        return states

    def forces(self, t: float) -> Forces:
        """Gravity, drag, lift and buoyancy at a time. A ball in lasting contact has no lift."""
        state, (packed, _), air = self.at(t), scenery_of(self.scene).pack(self.ball), Block(readout.Forces)
        index = np.searchsorted(self._pieces["start"], t, side="right") - 1
        flying = bool(index < 0 or self._pieces["mode"][index] == FLYING)
        motion = state.position, state.velocity, state.spin
        if self.scene.fields:
            with scenery_of(self.scene).lent_world() as world:
                ball = recent_ball_definition(self.ball)
                world.checked(read_forces.call(world.address, ball.data, *motion, flying, air.address))
        else:
            read_kind_forces.call(packed.address, shared.scratch.address, *motion, flying, air.address)
        return Forces(**{name: air.fields[name].copy() for name in readout.Forces.layout})

    def plot(self, ax: "Axes | None" = None, **options: Any) -> "Axes":
        """Draw the shot on Matplotlib axes, and return them. See `carom.plots.plot_shot`."""
        from carom import plots

        return plots.plot_shot(self, ax, **options)

    def show(self, **options: Any) -> None:
        """Put a live page in the notebook, or else open it in the browser. See `carom.plots.save_page`."""
        from carom.plots import pages

        pages.show(self, **options)

    def _columns(self) -> Columns:
        end = self.end.time
        # Rounding keeps 0.07 from being written as 0.07000000000000001.
        ticks = self._own_times(max(_TABLE_STEP, end / _MOST_TABLE_ROWS))[:-1].round(12)
        return self.sample(np.append(ticks, end))._columns()

    def _shown(self) -> Columns:
        return {name: np.array([getattr(self, name)]) for name in _FIGURES}

    def __repr__(self) -> str:
        return (
            f"Shot(status={self.status!r}, carry={self.carry:.4g}, apex={self.apex:.4g}, "
            f"flight_time={self.flight_time:.4g})"
        )
