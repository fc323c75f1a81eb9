"""States and events, as results give them."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby, repeat
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from carom.engine.memory import Records
from carom.kernel.api.shelves import TETHER_BIT
from carom.kernel.state.ball import NONE
from carom.kernel.state.books import PLACE_MASK
from carom.kernel.state.results import EVENT_NAMES, HIT, LIMIT, STATUS_NAMES, TAUT, Record
from carom.model.ball import Ball
from carom.model.checks import Array
from carom.model.launch import UNTURNED
from carom.model.tabular import Columns, Tabular, by_axis

_MOMENTS = ("before", "after")


@dataclass(frozen=True, eq=False)
class State:
    """A ball at one moment: its centre (m), velocity (m/s), spin (rad/s), and energy of travel and spin (J).

    `orientation` is a unit quaternion (x, y, z, w), to draw it with.
    """

    time: float
    position: Array
    velocity: Array
    spin: Array
    kinetic_energy: float
    orientation: Array = dataclasses.field(default_factory=UNTURNED.copy)

    @property
    def speed(self) -> float:
        """In m/s."""
        return float(np.linalg.norm(self.velocity))

    def _key(self) -> list[Any]:
        return [np.asarray(value).tolist() for value in vars(self).values()]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, State) and self._key() == other._key()


@dataclass(frozen=True, eq=False)
class Samples(Tabular):
    """A ball at many moments: the fields of `State`, with one row for each."""

    time: Array
    position: Array
    velocity: Array
    spin: Array
    kinetic_energy: Array
    orientation: Array

    @property
    def speed(self) -> Array:
        """In m/s."""
        return np.linalg.norm(self.velocity, axis=1)  # type: ignore[no-any-return]

    def _columns(self) -> Columns:
        motion = by_axis("{}", self.position) | by_axis("v{}", self.velocity) | by_axis("spin_{}", self.spin)
        return {"time": self.time, **motion, "speed": self.speed, "kinetic_energy": self.kinetic_energy}


@dataclass(frozen=True, eq=False)
class Forces:
    """Gravity and the air's forces on a ball, in newtons. Their sum accelerates the ball and its added mass."""

    gravity: Array
    drag: Array
    lift: Array
    buoyancy: Array


def status_counts(codes: NDArray[np.int64]) -> str:
    counts = np.bincount(codes, minlength=len(STATUS_NAMES))
    return ", ".join(f"{count:,} {name}" for name, count in zip(STATUS_NAMES, counts, strict=True) if count)


def mass_and_moment(ball: Ball) -> tuple[float, float]:
    return ball.mass, ball.inertia * ball.mass * ball.radius**2


def kinetic_energy(ball: Ball, velocity: Any, spin: Any) -> Any:
    """Each vector is its x, y and z, which are numbers or arrays."""
    (u, v, w), (p, q, r), moment = velocity, spin, ball.inertia * ball.radius**2
    return 0.5 * ball.mass * ((u * u + moment * p * p) + (v * v + moment * q * q) + (w * w + moment * r * r))


def state_of(ball: Ball, time: float, kinematics: Any) -> State:
    """From the kernel's Kinematics: a record, or its thirteen floats."""
    parts = np.frombuffer(kinematics) + 0.0
    velocity, spin = parts[3:6], parts[6:9]
    return State(
        float(time), parts[:3], velocity, spin, kinetic_energy(ball, velocity.tolist(), spin.tolist()), parts[9:]
    )


class Hit:
    """What a cast met: the `name` of a ball or solid, and the `distance` that the cast went, in m."""

    __slots__ = ("_vectors", "distance", "name")

    def __init__(self, name: str, distance: float, vectors: bytes) -> None:
        self.name, self.distance, self._vectors = name, distance, vectors

    @property
    def point(self) -> Array:
        """Where they touch."""
        return np.frombuffer(self._vectors)[:3] + 0.0

    @property
    def normal(self) -> Array:
        """The unit normal of what was met."""
        return np.frombuffer(self._vectors)[3:] + 0.0

    def _key(self) -> tuple[object, ...]:
        return self.name, self.distance, self._vectors

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Hit) and self._key() == other._key()

    def __hash__(self) -> int:
        return hash(self._key())

    def __repr__(self) -> str:
        return f"Hit(name={self.name!r}, distance={self.distance:.6g})"


class Label(NamedTuple):
    name: str
    ball: Ball  # with the radius that it is growing to, if it is
    layer: str | None = None
    ignores: tuple[str, ...] = ()
    resized: bool = False  # so its present radius may differ


_NO_BALL = np.empty(1, object)
_NO_BALL[0] = Label("", Ball(mass=1, radius=1e-6))


class EventLog(NamedTuple):
    """The kernel's records, and for each, what its indices stood for when it was written."""

    records: Records
    balls: NDArray[Any]  # Labels
    other_balls: NDArray[Any]  # of a hit
    fixtures: NDArray[Any]  # the other party's name, in any other event
    nobody: int  # what `other` is if there is none
    kinds: list[int]  # these columns of the records are read most
    others: list[int]
    times: Array


class Event:
    """Something that happened to a ball.

    `kind` is "bounce" (off the ground or a solid), "hit" (ball on ball), "enter" or "exit" (a sensor), "roll", "rest",
    "squeeze" (it stopped a moving solid, or has no room to grow), "break" (its bounce was a solid's last), or "taut" or
    "slack" (its string). In a "limit", the solid `other` has reached the end of its joint, and `ball` is "". Fields are
    decoded when they are read, so a frame with thousands of events costs little.
    """

    __slots__ = ("_index", "_log")

    def __init__(self, log: EventLog, index: int) -> None:
        self._log = log
        self._index = index

    def _field(self, name: str) -> Any:
        return self._log.records[name][self._index]

    @property
    def time(self) -> float:
        """In s."""
        return self._log.times.item(self._index)

    @property
    def kind(self) -> str:
        """What happened."""
        return EVENT_NAMES[self._log.kinds[self._index]]

    @property
    def ball(self) -> str:
        """The ball's name. In a hit, the one that brought more of the closing speed."""
        name: str = self._log.balls[self._index].name
        return name

    @property
    def other(self) -> str | None:
        """The name of the other ball, the solid, the sensor or the tether. The ground is "ground"."""
        log, index = self._log, self._index
        if log.others[index] == log.nobody:
            return None
        name: str = log.other_balls[index].name if log.kinds[index] == HIT else log.fixtures[index]
        return name

    @property
    def position(self) -> Array:
        """The ball's centre."""
        return np.array(self._field("before")["position"])

    @property
    def point(self) -> Array:
        """The point of contact. For a sensor, the centre."""
        if self.kind in ("enter", "exit", "limit", "taut", "slack"):
            return self.position
        return self.position - self.normal * float(self._field("radius"))

    @property
    def normal(self) -> Array:
        """The unit normal, from the other party toward the ball. Zero if nothing touches it."""
        return np.array(self._field("normal") + 0.0)

    @property
    def impulse(self) -> float:
        """The size of the impulse, friction included, in N s."""
        return float(self._field("impulse"))

    @property
    def before(self) -> State:
        """The ball just before."""
        return self._state(self._log.balls, "before")

    @property
    def after(self) -> State:
        """The ball just after."""
        return self._state(self._log.balls, "after")

    @property
    def other_before(self) -> State | None:
        """In a hit, the other ball just before."""
        return self._state(self._log.other_balls, "other_before") if self.kind == "hit" else None

    @property
    def other_after(self) -> State | None:
        """In a hit, the other ball just after."""
        return self._state(self._log.other_balls, "other_after") if self.kind == "hit" else None

    def _state(self, labels: NDArray[Any], when: str) -> State:
        return state_of(labels[self._index].ball, self.time, self._field(when))

    def _key(self) -> tuple[object, ...]:
        return self.time, self.kind, self.ball, self.other, self.impulse

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Event) or self._key() != other._key():
            return False
        return (self.before, self.after, self.other_after) == (other.before, other.after, other.other_after)

    def __hash__(self) -> int:
        return hash(self._key())

    def __repr__(self) -> str:
        other = "" if self.other is None else f", other={self.other!r}"
        return f"Event(time={self.time:.6g}, kind={self.kind!r}, ball={self.ball!r}{other})"


class Events(list[Event], Tabular):
    """A list of events that is also a table. `Events(some)` makes one of a slice or a selection."""

    __slots__ = ()

    def _columns(self) -> Columns:
        return event_columns(*_decoded(self))

    def _shown(self) -> Columns:
        hidden = ("spin_", "other_", "normal_", "momentum_")
        return {name: values for name, values in self._columns().items() if not name.startswith(hidden)}


def event_columns(records: Records, names: Columns, bodies: Array) -> Columns:
    """Momentum and energy are those of the ball, or in a hit, of both balls together."""
    is_hit = (names["kind"] == "hit")[:, None]
    columns = {"time": records["time"], **names, **by_axis("{}", records["before"]["position"])}
    for heading, field in (("v{}", "velocity"), ("spin_{}", "spin")):
        for when in _MOMENTS:
            columns |= by_axis(f"{heading}_{when}", records[when][field])
        for when in _MOMENTS:
            columns |= by_axis(f"other_{heading}_{when}", np.where(is_hit, records[f"other_{when}"][field], np.nan))
    columns |= by_axis("normal_{}", records["normal"]) | {"impulse": records["impulse"]}
    mass, inertia = bodies[..., :1], bodies[..., 1:]
    energies = {}
    for when in _MOMENTS:
        velocity, spin = (
            np.stack([records[when][field], np.where(is_hit, records[f"other_{when}"][field], 0)], axis=1)
            for field in ("velocity", "spin")
        )
        columns |= by_axis(f"momentum_{{}}_{when}", (mass * velocity).sum(axis=1))
        energies[f"kinetic_energy_{when}"] = (mass * velocity**2 + inertia * spin**2).sum(axis=(1, 2)) / 2
    return columns | energies


def _decoded(events: Sequence[Event]) -> tuple[Records, Columns, Array]:
    """The events' records, their names, and the mass and moment of inertia of each one's two parties."""
    records, bodies = np.empty(len(events), Record.dtype), list[tuple[float, float]]()
    names: list[tuple[str, str, str | None]] = []
    for _, group in groupby(events, key=lambda event: id(event._log)):
        run = list(group)
        rows, log = [event._index for event in run], run[0]._log
        own = records[len(names) : len(names) + len(run)] = log.records[rows]
        parties = (
            own["kind"].tolist(),
            own["other"].tolist(),
            log.balls[rows],
            log.other_balls[rows],
            log.fixtures[rows],
        )
        for code, other, label, other_label, fixture in zip(*parties, strict=True):
            other_name = other_label.name if code == HIT else None if other == log.nobody else fixture
            names.append((EVENT_NAMES[code], label.name, other_name))
            bodies += mass_and_moment(label.ball), mass_and_moment((other_label if code == HIT else label).ball)
    texts = np.array(names, dtype=object).reshape(-1, 3).T
    return records, dict(zip(("kind", "ball", "other"), texts, strict=True)), np.reshape(bodies, (-1, 2, 2))


def events_of(
    records: Records,
    labels: NDArray[Any],
    fixtures: NDArray[Any],
    tethers: NDArray[Any] | None = None,
    *,
    by_handle: bool = False,
) -> list[Event]:
    """`labels` are the balls by slot, and `fixtures` the names of the solids and sensors."""
    balls, others = records["ball"], records["other"]
    if by_handle:
        balls, others = balls & PLACE_MASK, others & PLACE_MASK
    log = EventLog(
        records,
        labels.take(balls),
        labels.take(others, mode="clip"),
        fixtures.take(others, mode="clip"),
        0 if by_handle else NONE,
        (kinds := records["kind"]).tolist(),
        records["other"].tolist(),
        records["time"],
    )
    if tethers is not None and max(log.kinds, default=0) >= LIMIT:
        log.balls[kinds == LIMIT] = _NO_BALL
        log.fixtures[kinds >= TAUT] = tethers[others[kinds >= TAUT] % TETHER_BIT]
    return list(map(Event, repeat(log), range(len(records))))
