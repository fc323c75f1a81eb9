"""Runs a world for any length of time in the same memory, within the limits of one call to the engine."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from carom.files.display import MOST_UNFINISHED_EVENTS
from carom.kernel.tolerances import ENDLESS_AFTER, MOST_BUDGET

if TYPE_CHECKING:
    from carom import Event, World

_FIRST_SPAN, _EVENTS_AT_ONCE, _EVENTS_KEPT = 0.01, 4000, 20_000


class Journal:
    """A finished run. Of many events it keeps the first, and gets the rest by running again, which is exact.

    Attributes:
        start: The world before the run.
        end: The world after it.
        status: As a world's.
        count: Of all the events.
        first: The first of them.
        captors: The sensor that took each captured ball.
    """

    def __init__(self, world: "World", until: str | float) -> None:
        self.start, self.end, self.count, self._until = world, world, 0, until
        self.first: list[Event] = []
        self.captors: dict[str, str | None] = {}
        in_play = set(world.names)
        for self.end, events in _slices(world.copy(), until):
            self.count += len(events)
            if len(self.first) < _EVENTS_KEPT:
                self.first += events
            if captured := in_play.difference(self.end.names):
                in_play -= captured
                self.captors |= {e.ball: e.other for e in events if e.kind == "enter" and e.ball in captured}
            if self.count > MOST_BUDGET:
                break
        self.status = self.end.status
        if self.status == "time" and self.end.time != until:
            self.status = "budget" if self.count > MOST_BUDGET else "endless"

    @property
    def is_cut(self) -> bool:
        """Whether `parts` leaves out the later events of motion that would not stop."""
        return self.status in ("endless", "budget") and self.count > MOST_UNFINISHED_EVENTS

    def parts(self) -> Iterator[list["Event"]]:
        """The events, some thousands at a time. There is at least one part."""
        if self.is_cut:
            yield self.first[:MOST_UNFINISHED_EVENTS]
        elif len(self.first) == self.count:
            yield self.first
        else:
            yield from (events for _, events in _slices(self.start.copy(), self._until))


def _slices(world: "World", until: str | float) -> Iterator[tuple["World", list["Event"]]]:
    """The world after each stretch of time, and that stretch's events."""
    end = world.time + ENDLESS_AFTER if isinstance(until, str) else until
    span, enough = _FIRST_SPAN, max(_EVENTS_AT_ONCE, len(world.names))
    while True:
        before = world.copy() if until == "rest" else None
        events = world.run(min(world.time + span, end))
        if before is not None and world.status == "rest":
            # Only an open-ended run stops the clock at the last event.
            yield before, before.run()
            return
        yield world, events
        if world.time == end or world.status == "budget":
            return
        span *= min(2, enough / max(len(events), 1))
