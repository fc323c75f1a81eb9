"""Owns the memory of a kernel arena, and grows it as balls are added."""

import numpy as np

from carom.engine.memory import Block, Records, aligned_zeros, copied
from carom.engine.scenery import Scenery
from carom.kernel import arena
from carom.kernel.layout import NONE, VACANT, Body, Contact, Record
from carom.kernel.schedule import UNFILED
from carom.kernel.tolerances import MOST_CASCADE_EVENTS

_CONTACTS_PER_BALL, _SPARE_CONTACTS = 12, 1024
_EVENT_ROOM = 1024
_CELLS_PER_BALL, _FEWEST_CELLS = 4, 256
STATE = ("bodies", "memories", "inside", "fixtures")
"""With the cell size, the arrays from which all else in a hall can be rebuilt."""


class Hall(Block):
    """An arena and the arrays that it points at."""

    def __init__(self, scenery: Scenery, capacity: int) -> None:
        super().__init__(arena.Arena)
        self.scenery = scenery
        self.bench = self.fields["bench"]
        self.bench["ground"], self.fields["reach"] = scenery.ground, scenery.reach
        for name in ("shapes", "sensors", "tree"):
            self.link(getattr(scenery, name), name)
        self.link(scenery.fixtures, "first_fixtures")
        self.fixtures = copied(scenery.fixtures)
        self.link(self.fixtures, "fixtures")
        self.note_loose_shapes()
        self.bodies = np.zeros(0, Body.dtype)
        self.memories = np.zeros(0, arena.Memory.dtype)
        self.inside = np.zeros((0, -(-len(scenery.sensors) // 64)), np.int64)
        self.grow(capacity)

    def note_loose_shapes(self) -> None:
        self.link(self.scenery.loose_shapes(self.fixtures), "loose")

    def grow(self, capacity: int) -> None:
        """Make room for a power of two of balls. The queue and grid are left empty."""
        old = len(self.bodies)
        self.bodies, self.memories = _extended(self.bodies, capacity), _extended(self.memories, capacity)
        self.inside = np.concatenate([self.inside, np.zeros((capacity - old, self.inside.shape[1]), np.int64)])
        fresh = self.bodies[old:]
        fresh["index"], fresh["cell"], fresh["due"] = np.arange(old, capacity), UNFILED, np.inf
        fresh["low"], fresh["high"], fresh["piece"]["mode"] = np.inf, -np.inf, VACANT
        self.events = np.empty(_EVENT_ROOM + MOST_CASCADE_EVENTS + capacity, Record.dtype)
        self.link(self.events, "bench", "events")
        self.link(self.bodies, "bodies")
        self.link(self.memories, "memories")
        self.link(self.inside.reshape(-1), "inside")
        self.link(np.empty(max(capacity, len(self.scenery.shapes)) + 1, np.int64), "found")
        self.link(np.empty(capacity, arena.Member.dtype), "members")
        self.link(np.empty(_CONTACTS_PER_BALL * capacity + _SPARE_CONTACTS, Contact.dtype), "contacts")
        self.clear_indices(self.cell_size)

    def copy(self) -> "Hall":
        """The same state, with an empty queue and grid."""
        twin = Hall(self.scenery, len(self.bodies))
        for name in STATE:
            getattr(twin, name).view(np.uint8)[...] = getattr(self, name).view(np.uint8)
        twin.bench["tolerance"], twin.bench["keeps_events"] = (self.bench["tolerance"], self.bench["keeps_events"])
        twin.note_loose_shapes()
        twin.clear_indices(self.cell_size)
        return twin

    @property
    def cell_size(self) -> float:
        """Zero while there is no grid."""
        return float(self.fields["cell_size"])

    def clear_indices(self, cell_size: float) -> None:
        capacity = len(self.bodies)
        queue = np.zeros(2 * capacity, arena.Slot.dtype)
        queue["time"] = np.inf
        self.link(queue, "queue")
        self.fields["cell_size"] = cell_size
        self.link(np.full(max(_CELLS_PER_BALL * capacity, _FEWEST_CELLS) if cell_size else 0, NONE, np.int64), "cells")


def _extended(records: Records, capacity: int) -> Records:
    longer = aligned_zeros(capacity, records.dtype)
    longer.view(np.uint8)[: records.nbytes] = records.view(np.uint8)
    return longer
