"""Keeps a world's named balls in step with the kernel's numbered ones."""

import copy
from collections import Counter
from collections.abc import Mapping
from typing import Self

import numpy as np

from carom.engine.memory import Block, bytes_of, slot_of
from carom.engine.packed_ball import Meanings, PackedBall, Setting
from carom.engine.results import Label, State, state_of
from carom.engine.world_memory import WorldMemory
from carom.kernel.schedule import ball_edits
from carom.kernel.schedule.readout import BallReadout, read_ball, read_balls
from carom.kernel.state.ball import CAPTURED
from carom.kernel.state.results import Kinematics
from carom.kernel.state.world import World
from carom.model.ball import Ball
from carom.model.checks import Array, Vector
from carom.model.errors import InputError, unknown

MOST_BALLS = 1_000_000
_IN_PLAY, _FIELD = slot_of(World, "in_play"), slot_of(BallReadout, "field")


class Balls:
    """The balls of a world, each in a slot of its memory. A captured ball keeps its slot and its name."""

    def __init__(self, memory: WorldMemory, setting: Setting) -> None:
        self.setting = setting
        self.slots: dict[str, int] = {}
        self.in_play: dict[str, int] = {}
        self.labels = np.empty(len(memory.bodies), object)
        self.names_made = 0
        self.kinds: dict[Ball, PackedBall] = {}
        self.pinned: Mapping[Ball, Meanings] = {}
        """The surfaces that a saved world had."""
        self._users: Counter[Ball] = Counter()
        self._attach(memory)

    def _attach(self, memory: WorldMemory) -> None:
        self._memory, self._readout, self._state = memory, Block(BallReadout), Block(Kinematics)
        self._readout.fields["world"] = memory.address
        self._readout_ints = bytes_of(self._readout.record).cast("q")
        self._values: Array | None = None

    def copy(self, memory: WorldMemory) -> Self:
        twin = copy.copy(self)
        for name in ("slots", "in_play", "labels", "kinds", "_users"):
            setattr(twin, name, getattr(self, name).copy())
        twin._attach(memory)
        return twin

    def slot_of(self, name: str) -> int:
        if not isinstance(name, str) or name not in self.slots:
            raise unknown("ball", name, self.slots)
        return self.slots[name]

    def free_name(self) -> str:
        while True:
            self.names_made += 1
            if (name := f"ball-{self.names_made}") not in self.slots:
                return name

    def kind_of(self, ball: Ball) -> PackedBall:
        return self.kinds.get(ball) or PackedBall(ball, self.setting, self.pinned.get(ball))

    def add(self, name: str, ball: Ball, motion: tuple[Vector, Vector, Vector], saved_at: float | None = None) -> bool:
        """False if it overlaps something, which the scratch's contact then describes.

        A ball from a saved world has a time: that of its capture, or a negative one if it is in play.
        """
        if name in self.in_play:
            raise InputError(f"There is a ball named {name!r} already. Choose another name, or remove it first.")
        if len(self.slots) >= MOST_BALLS:
            raise InputError(f"A world may have {MOST_BALLS:,} balls.")
        memory, kind = self._memory, self.kind_of(ball)
        entry, extra = (ball_edits.add_ball, ()) if saved_at is None else (ball_edits.restore_ball, (saved_at,))
        while (slot := entry.call(memory.address, memory.scratch.address, kind.address, *motion, *extra)) < 0:
            if slot == ball_edits.OVERLAPS:
                return False
            self.grow(2 * len(memory.bodies))
        if name in self.slots:  # its captured namesake
            self.remove(name)
        self.enter(name, kind, slot, in_play=saved_at is None or saved_at < 0)
        return True

    def grow(self, slots: int) -> None:
        self.labels = np.append(self.labels, np.empty(slots - len(self.labels), object))
        self._memory.grow_slots(slots)

    def enter(self, name: str, kind: PackedBall, slot: int, *, in_play: bool) -> None:
        """Name a ball whose body is already in the slot."""
        self.slots[name], self.labels[slot], self.kinds[kind.ball] = slot, Label(name, kind.ball), kind
        self._users[kind.ball] += 1
        if in_play:
            self.in_play[name] = slot
        self._values = None

    def remove(self, name: str) -> None:
        memory, slot = self._memory, self.slot_of(name)
        ball_edits.remove_ball.call(memory.address, memory.scratch.address, slot)
        memory.bodies[slot]["kind"] = 0
        ball = self.labels[slot].ball
        del self.slots[name]
        self.in_play.pop(name, None)
        self.labels[slot] = self._values = None
        self._users[ball] -= 1
        if not self._users[ball]:
            del self._users[ball], self.kinds[ball]

    def repack(self, setting: Setting) -> None:
        """Give every ball its kind in a new setting. If a surface is unknown, nothing changes."""
        kinds = {
            ball: PackedBall(ball, setting, {**self.pinned.get(ball, {}), **old.meanings})
            for ball, old in self.kinds.items()
        }
        addresses = self._memory.bodies["kind"]
        if kinds:
            old, new = np.array(sorted((self.kinds[ball].address, kinds[ball].address) for ball in kinds), np.uint64).T
            addresses[:] = new.take(np.searchsorted(old, addresses), mode="clip")
        self.kinds, self.setting = kinds, setting

    def drop_captured(self) -> None:
        if self._memory.ints[_IN_PLAY] < len(self.in_play):
            out = set(np.flatnonzero(self._memory.bodies["state"] == CAPTURED).tolist())
            self.in_play = {name: slot for name, slot in self.in_play.items() if slot not in out}
            self._values = None

    def read(self, field: int) -> Array:
        """One vector for each ball in play."""
        if self._values is None:
            self._values = np.empty((len(self.in_play), 3))
            self._readout.link(np.fromiter(self.in_play.values(), np.int64, len(self.in_play)), "balls")
            self._readout.link(self._values, "values")
        self._readout_ints[_FIELD] = field
        read_balls.call(self._readout.address)
        return self._values.copy()

    def state(self, slot: int) -> State:
        time = read_ball.call(self._memory.address, slot, self._state.address)
        return state_of(self.labels[slot].ball, time, self._state.record)
