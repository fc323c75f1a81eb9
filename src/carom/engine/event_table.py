"""The events of many worlds, as columns."""

from functools import cached_property
from operator import index
from typing import Any

import numpy as np
from numpy.typing import NDArray

from carom.engine.memory import Records
from carom.engine.names import Names
from carom.engine.results import Events, event_columns, events_of, mass_and_moment
from carom.kernel.api.shelves import TETHER_BIT
from carom.kernel.state.books import PLACE_MASK
from carom.kernel.state.results import EVENT_NAMES, HIT, LIMIT, TAUT
from carom.model.checks import Array
from carom.model.errors import unknown
from carom.model.tabular import Columns, Tabular

_FIELDS = ("world", "time", "kind", "ball", "other", "position", "normal", "impulse")
_MOTIONS = ("velocity_before", "velocity_after", "spin_before", "spin_after")


def world_index(place: int, count: int) -> int:
    """It counts from the end if it is negative, as in a list."""
    if not -count <= index(place) < count:
        raise IndexError(f"There is no world {place}: they count from 0 to {count - 1}.")
    return index(place) % count


class EventTable(Tabular):
    """What happened in a call on `Worlds`, in order of world and then of time. Columns mean what an Event's fields do.

    They are worked out when they are read.
    """

    def __init__(self, parts: list[Records], names: Names, slots: NDArray[np.int64], worlds: int) -> None:
        """Each record's `ball` is the number of a cell among the worlds' balls. A world with none has one cell."""
        self._parts, self._names, self._count = parts, names, worlds
        self._slots = slots if len(slots) else np.zeros(1, np.int64)

    @cached_property
    def _records(self) -> Records:
        records = self._parts[0] if len(self._parts) == 1 else np.concatenate(self._parts)
        if len(self._parts) > 1:
            self._parts = [records := records.take(np.argsort(records["ball"] // len(self._slots), kind="stable"))]
        return records

    @cached_property
    def world(self) -> NDArray[np.int64]:
        """The index of each event's world."""
        return np.asarray(self._records["ball"] // len(self._slots))

    @property
    def time(self) -> Array:
        """In s, on that world's clock."""
        return self._records["time"]

    @cached_property
    def kind(self) -> NDArray[np.str_]:
        """What happened."""
        return np.take(EVENT_NAMES, self._records["kind"])

    @cached_property
    def _ball_slots(self) -> NDArray[np.int64]:
        return np.asarray(self._slots[self._records["ball"] % len(self._slots)])

    @cached_property
    def _ball_names(self) -> NDArray[np.str_]:
        return np.array([label and label.name for label in self._names.labels])

    @cached_property
    def ball(self) -> NDArray[np.str_]:
        """The ball's name, or in a limit, nothing."""
        return np.where(self._records["kind"] == LIMIT, "", self._ball_names.take(self._ball_slots))

    @cached_property
    def other(self) -> NDArray[np.str_]:
        """The name of the other ball, the solid, the sensor or the tether, or ""."""
        handles, balls = self._records["other"], self._ball_names
        places = (handles & PLACE_MASK) + np.where(self._records["kind"] == HIT, 0, len(balls))
        places = np.where(
            self._records["kind"] >= TAUT, -1 - len(self._names.of_tethers) + handles % TETHER_BIT, places
        )
        return np.array([*balls, *self._names.of_fixtures, *self._names.of_tethers, ""]).take(
            np.where(handles == 0, -1, places)
        )

    @property
    def position(self) -> Array:
        """The ball's centre, with shape (N, 3)."""
        return self._records["before"]["position"]

    @property
    def normal(self) -> Array:
        """The unit normal, from the other party toward the ball."""
        return self._records["normal"]

    @property
    def impulse(self) -> Array:
        """In N s."""
        return self._records["impulse"]

    @property
    def velocity_before(self) -> Array:
        """The ball's."""
        return self._records["before"]["velocity"]

    @property
    def velocity_after(self) -> Array:
        """The ball's."""
        return self._records["after"]["velocity"]

    @property
    def spin_before(self) -> Array:
        """The ball's."""
        return self._records["before"]["spin"]

    @property
    def spin_after(self) -> Array:
        """The ball's."""
        return self._records["after"]["spin"]

    def of(self, world: int) -> Events:
        """One world's events, as its own `advance` or `run` would have given them."""
        world = world_index(world, self._count)
        rows = slice(*self.world.searchsorted([world, world + 1]))
        records = self._records[rows].copy()
        records["ball"] = self._ball_slots[rows]
        return Events(
            events_of(records, self._names.labels, self._names.of_fixtures, self._names.of_tethers, by_handle=True)
        )

    def __getitem__(self, column: str) -> NDArray[Any]:
        if not isinstance(column, str) or column not in _FIELDS + _MOTIONS:
            raise unknown("column of events (`of` gives one world's events)", column, _FIELDS + _MOTIONS)
        values: NDArray[Any] = getattr(self, column)
        return values

    def _columns(self) -> Columns:
        records, own = self._records, self._ball_slots
        bodies = np.array([mass_and_moment(label.ball) if label else (0.0, 0.0) for label in self._names.labels])
        parties = np.stack([own, np.where(records["kind"] == HIT, records["other"] & PLACE_MASK, own)], axis=1)
        other = self.other.astype(object)
        other[records["other"] == 0] = None
        names: Columns = {"kind": self.kind.astype(object), "ball": self.ball.astype(object), "other": other}
        return {"world": self.world, **event_columns(records, names, bodies[parties])}

    def __len__(self) -> int:
        return sum(map(len, self._parts))

    def __repr__(self) -> str:
        return f"EventTable({len(self):,} events)"
