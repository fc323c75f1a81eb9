"""Keeps a world's named balls in step with the kernel's numbered ones."""

import heapq
from typing import Self

import numpy as np
from numpy.typing import NDArray

from carom.engine.hall import Hall
from carom.engine.memory import copied
from carom.engine.packing import PackedBall
from carom.engine.readout import of_bodies
from carom.engine.results import Cast, Event, State, events_of, state_of
from carom.engine.runner import overlap_error
from carom.engine.scenery import Scenery
from carom.kernel import edits, layout
from carom.kernel.loop import run_arena
from carom.kernel.tolerances import GRID_FROM, SMALLEST_CELL
from carom.model.ball import Ball
from carom.model.checks import Array, Vector
from carom.model.errors import InputError, unknown
from carom.model.launch import Launch

MOST_BALLS = 1_000_000
_FIRST_CAPACITY = 4
_LARGEST_CELL = 40.0
"""Largest radii. Balls that start far apart may yet gather."""
_NOTHING = (0.0, 0.0, 0.0)


class Roster:
    """The balls of a world, each in a slot of its hall. Slots of removed balls are used again, lowest first."""

    def __init__(self, scenery: Scenery, tolerance: float) -> None:
        self.hall = Hall(scenery, _FIRST_CAPACITY)
        self.hall.bench["tolerance"], self.hall.bench["keeps_events"] = tolerance, True
        self.slots: dict[str, int] = {}
        self.in_play: dict[str, int] = {}
        self.packed: dict[int, PackedBall] = {}
        self.names_made = 0
        self.kinds: dict[Ball, PackedBall] = {}
        self._vacant = list(range(_FIRST_CAPACITY))
        self.largest_radius = 0.0
        self._cast: Cast | None = None
        self._order: NDArray[np.int64] | None = None
        self._can_capture = any(sensor.captures for sensor in scenery.scene.sensors)

    def slot_of(self, name: str) -> int:
        if not isinstance(name, str) or name not in self.slots:
            raise unknown("ball", name, self.slots)
        return self.slots[name]

    def free_name(self) -> str:
        while True:
            self.names_made += 1
            if (name := f"ball-{self.names_made}") not in self.slots:
                return name

    def _edit(self, action: int, index: int, now: float, *vectors: Vector) -> bool:
        self.hall.fields["now"] = now
        return edits.edit.call(self.hall.address, action, index, *(vectors or (_NOTHING,) * 3))

    def seat(self, name: str, ball: Ball, slot: int) -> None:
        """Enter a ball whose body is already in the slot."""
        self.slots[name], self.packed[slot] = slot, self._kind(ball)
        self.hall.bodies[slot]["kind"] = self.packed[slot].address
        if self.hall.bodies[slot]["piece"]["mode"] < layout.CAPTURED:
            self.in_play[name] = slot
        self._cast = self._order = None

    def _kind(self, ball: Ball) -> PackedBall:
        return self.kinds.get(ball) or self.kinds.setdefault(ball, PackedBall(ball, self.hall.scenery))

    def add(self, name: str, ball: Ball, launch: Launch, now: float) -> None:
        if name in self.in_play:
            raise InputError(f"There is a ball named {name!r} already. Choose another name, or remove it first.")
        if len(self.slots) >= MOST_BALLS:
            raise InputError(f"A world may have {MOST_BALLS:,} balls.")
        packed = self._kind(ball)
        self._make_room(ball.radius, now)
        slot = self._vacant[0]
        self.hall.bodies[slot]["kind"] = packed.address
        position = tuple((packed.home if launch.position is None else launch.position).tolist())
        if not self._edit(edits.ADD, slot, now, position, tuple(launch.velocity.tolist()), tuple(launch.spin.tolist())):
            contact, cast = self.hall.bench["contact"], self.cast
            other = (
                cast.fixtures[contact["fixture"]] if contact["other"] == layout.NONE else cast.names[contact["other"]]
            )
            raise overlap_error(repr(name), other, -contact["gap"])
        heapq.heappop(self._vacant)
        if name in self.slots:  # its captured namesake
            self.remove(name, now)
        self.seat(name, ball, slot)

    def add_captured(self, name: str, ball: Ball, last: State, now: float) -> None:
        """Enter a ball that a sensor took out of play in the given state."""
        self._make_room(ball.radius, now)
        slot = heapq.heappop(self._vacant)
        piece = self.hall.bodies[slot]["piece"]
        piece["mode"], piece["start"] = layout.CAPTURED, last.time
        piece["position"], piece["velocity"], piece["spin"] = last.position, last.velocity, last.spin
        self.seat(name, ball, slot)

    def _make_room(self, radius: float, now: float) -> None:
        """Grow the hall if it is full, and choose the grid anew if it has grown or the ball is too large for it."""
        hall = self.hall
        self.largest_radius = max(self.largest_radius, radius)
        full = not self._vacant
        if full:
            capacity = len(hall.bodies)
            hall.grow(2 * capacity)
            self._vacant = list(range(capacity, 2 * capacity))
        if len(hall.bodies) >= GRID_FROM and (full or hall.cell_size < SMALLEST_CELL * radius):
            hall.clear_indices(self._cell_size(now))
            self._edit(edits.REGRID, 0, now)
        elif full:
            self._edit(edits.RELINK, 0, now)

    def _cell_size(self, now: float) -> float:
        """About one ball to a cell, within what the balls' size allows."""
        radius, positions = self.largest_radius, self.snapshots(now)[:, 0]
        sides = np.ptp(positions, axis=0) if len(positions) else np.zeros(3)
        sides = sides[sides > SMALLEST_CELL * radius]
        spacing = (sides.prod() / len(positions)) ** (1 / len(sides)) if len(sides) else 0.0
        # The fifth to spare saves a new grid for each slightly larger ball.
        return float(np.clip(spacing, 1.2 * SMALLEST_CELL * radius, _LARGEST_CELL * radius))

    def remove(self, name: str, now: float) -> None:
        slot = self.slot_of(name)
        self._edit(edits.REMOVE, slot, now)
        del self.slots[name], self.packed[slot]
        self.in_play.pop(name, None)
        heapq.heappush(self._vacant, slot)
        self._cast = self._order = None

    def kick(self, slot: int, velocity: Vector, spin: Vector, now: float) -> None:
        self._edit(edits.KICK, slot, now, _NOTHING, velocity, spin)

    def steer(self, index: int, velocity: Vector, now: float) -> None:
        fixture = self.hall.fixtures[index]
        if tuple(fixture["velocity"].tolist()) == velocity:
            return  # saying it again in every frame must not make results depend on frames
        if not fixture["loose"]:
            fixture["loose"] = True
            self.hall.note_loose_shapes()
        self._edit(edits.STEER, index, now, _NOTHING, velocity, _NOTHING)

    @property
    def cast(self) -> Cast:
        if self._cast is None:
            names = {slot: name for name, slot in self.slots.items()}
            self._cast = Cast(names, {slot: kind.ball for slot, kind in self.packed.items()}, self.hall.scenery.names)
        return self._cast

    def run(self, until: float, budget: int) -> tuple[int, list[Event]]:
        hall, bench = self.hall, self.hall.bench
        bench["until"], bench["budget"], bench["work"] = until, budget, 0
        status, events = layout.PAUSED, []
        try:
            while status == layout.PAUSED:
                bench["event_count"] = 0
                status = run_arena.call(hall.address, False)
                if count := bench["event_count"]:
                    events += events_of(copied(hall.events[:count]), self.cast)
        finally:
            if self._can_capture and (events or status == layout.PAUSED):
                self._drop_captured()
        return status, events

    def _drop_captured(self) -> None:
        modes = self.hall.bodies["piece"]["mode"]
        if np.count_nonzero(modes < layout.CAPTURED) < len(self.in_play):
            self.in_play = {name: slot for name, slot in self.in_play.items() if modes[slot] < layout.CAPTURED}
            self._order = None

    def snapshots(self, time: float) -> Array:
        if self._order is None:
            self._order = np.fromiter(self.in_play.values(), np.int64, len(self.in_play))
        return of_bodies(self.hall.bodies, self._order, time)

    def state(self, slot: int, time: float) -> State:
        piece = self.hall.bodies[slot]["piece"]
        time = piece["start"] if piece["mode"] == layout.CAPTURED else time
        return state_of(self.packed[slot].ball, time, of_bodies(self.hall.bodies, np.array([slot], np.int64), time))

    def copy(self) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update(
            {key: value.copy() if isinstance(value, dict | list) else value for key, value in vars(self).items()}
        )
        twin.hall = self.hall.copy()
        twin.relink()
        return twin

    def relink(self) -> None:
        """Rebuild what follows from the hall's state."""
        self._vacant = np.flatnonzero(self.hall.bodies["piece"]["mode"] == layout.VACANT).tolist()
        self._edit(edits.RELINK, 0, float(self.hall.fields["now"]))
