"""The kernel's working memory. Small worlds borrow their thread's, so each takes only what its balls need."""

import threading

import numpy as np

from carom.engine.memory import Block, Records, bytes_of
from carom.kernel.schedule.loop import EVENTS_PER_STEP
from carom.kernel.state.results import Record
from carom.kernel.state.scratch import Contact, Member, Scratch

SHARED_SLOTS, SHARED_SHAPES = 256, 16_384
"""The most balls and shapes that a thread's scratch serves."""
_CONTACTS_PER_BALL, _SPARE_CONTACTS = 12, 1024
_EVENT_ROOM = 1024
_EVENT_SIZE = Record.dtype.itemsize


class ScratchMemory(Block):
    """Its room for contacts follows from the slots alone, as a crowd that runs out of it is solved otherwise."""

    def __init__(self, slots: int, shapes: int) -> None:
        super().__init__(Scratch)
        self.slots, self.shapes = max(slots, SHARED_SLOTS), max(shapes, SHARED_SHAPES)
        events = np.empty(EVENTS_PER_STEP + self.slots + _EVENT_ROOM, Record.dtype)
        self.link(events, "events")
        self.link(np.empty(max(self.slots, self.shapes) + 1, np.int64), "found")
        self.link(np.empty(self.slots, Member.dtype), "members")
        self.link(np.empty(_CONTACTS_PER_BALL * self.slots + _SPARE_CONTACTS, Contact.dtype), "contacts")
        self.event_bytes = bytes_of(events)

    def take_events(self, count: int) -> Records:
        return np.frombuffer(self.event_bytes[: count * _EVENT_SIZE].tobytes(), Record.dtype)


class _Shared(threading.local):
    def __init__(self) -> None:
        self.scratch = ScratchMemory(0, 0)


shared = _Shared()
