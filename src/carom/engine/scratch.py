"""The kernel's working memory. Small worlds borrow their thread's, so each takes only what its balls need."""

import threading
from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from carom.engine.memory import Block, Records, bytes_of
from carom.kernel.schedule.loop import EVENTS_PER_STEP
from carom.kernel.state.ball import REMEMBERED_CONTACTS
from carom.kernel.state.pile import MOST_WALLS, Grain, Touch
from carom.kernel.state.results import Record
from carom.kernel.state.scratch import Contact, Member, Scratch

SHARED_SLOTS, SHARED_SHAPES = 256, 16_384
"""The most balls and shapes that a thread's scratch serves."""
_EVENT_SIZE = Record.dtype.itemsize


class Room(NamedTuple):
    """The items that a span needs."""

    dtype: DTypeLike
    fixed: int
    per_slot: int
    per_shape: int = 0


SCRATCH_ROOM = {
    "events": Room(Record.dtype, EVENTS_PER_STEP + 1024, 1),
    "found": Room(np.int64, 1, 1, 1),
    "members": Room(Member.dtype, 0, 1),
    "contacts": Room(Contact.dtype, 1024, 12),
    "grains": Room(Grain.dtype, 1, 1 + MOST_WALLS),
    "touches": Room(Touch.dtype, 0, REMEMBERED_CONTACTS + MOST_WALLS),
    "rubbing": Room(np.int64, 0, REMEMBERED_CONTACTS + MOST_WALLS),
}


class ScratchMemory(Block):
    """Its room for contacts follows from the slots alone, as a crowd that runs out of it is solved otherwise."""

    def __init__(self, slots: int, shapes: int) -> None:
        super().__init__(Scratch)
        self.slots, self.shapes = max(slots, SHARED_SLOTS), max(shapes, SHARED_SHAPES)
        for name, room in SCRATCH_ROOM.items():
            count = room.fixed + room.per_slot * self.slots + room.per_shape * self.shapes
            self.link(np.empty(count, room.dtype), name)
        self.event_bytes = bytes_of(self.held["events",])

    def take_events(self, count: int) -> Records:
        return np.frombuffer(self.event_bytes[: count * _EVENT_SIZE].tobytes(), Record.dtype)


class _Shared(threading.local):
    def __init__(self) -> None:
        self.scratch = ScratchMemory(0, 0)


shared = _Shared()
