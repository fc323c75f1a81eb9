"""Owns the memory of the kernel's world, and grows it as balls, solids and sensors are added."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from carom.engine.memory import Block, Records, bytes_of, extended
from carom.engine.scratch import SHARED_SHAPES, SHARED_SLOTS, ScratchMemory, shared
from carom.kernel.detect.solids import WORD_BITS
from carom.kernel.schedule.ball_edits import refit
from carom.kernel.state.solids import Branch, Fixture
from carom.kernel.state.world import PER_BALL, World

FEWEST_ITEMS = {"cells": 256}
_NO_FIXTURES = np.zeros(0, Fixture.dtype)
_INTS = np.zeros(0, np.int64)
_PER_FIXTURE = {("fixtures",): 1, ("index", "branches"): 2, ("index", "loose"): 1}
_EMPTY: dict[tuple[str, ...], NDArray[Any]] = {
    **{(name,): np.zeros(0, World.layout[name].item.dtype) for name in PER_BALL},  # type: ignore[union-attr]
    ("inside",): _INTS,
    ("fixtures",): _NO_FIXTURES,
    ("index", "branches"): np.zeros(0, Branch.dtype),
    ("index", "loose"): _INTS,
}


class WorldMemory(Block):
    """The struct and its arrays. The shapes and kinds that those point at never change, and others hold them."""

    def __init__(self) -> None:
        super().__init__(World)
        self.held |= _EMPTY
        self.ints, self.floats = bytes_of(self.record).cast("q"), bytes_of(self.record).cast("d")
        self.shape_count = self.sensor_words = 0
        self.own_scratch: ScratchMemory | None = None

    @property
    def bodies(self) -> Records:
        return self.held["bodies",]

    @property
    def fixtures(self) -> Records:
        return self.held["fixtures",]

    @property
    def scratch(self) -> ScratchMemory:
        return self.own_scratch or shared.scratch

    def _fit_scratch(self) -> None:
        slots, own = len(self.bodies), self.own_scratch
        most_slots, most_shapes = (own.slots, own.shapes) if own else (SHARED_SLOTS, SHARED_SHAPES)
        if slots > most_slots or self.shape_count > most_shapes:
            self.own_scratch = ScratchMemory(slots, 2 * self.shape_count)

    def count_shapes(self, change: int) -> None:
        self.shape_count += change
        if self.shape_count > SHARED_SHAPES:
            self._fit_scratch()

    def grow_slots(self, slots: int) -> None:
        """Make room for a power of two of balls."""
        filled = len(self.bodies)
        for name, share in PER_BALL.items():
            self.link(extended(self.held[name,], max(share * slots, FEWEST_ITEMS.get(name, 0))), name)
        self.link(extended(self.held["inside",], slots * self.sensor_words), "inside")
        self._fit_scratch()
        refit.call(self.address, self.scratch.address, filled)

    def grow_fixtures(self, count: int) -> None:
        """The new ones are zeros, so not present."""
        for path, share in _PER_FIXTURE.items():
            self.link(extended(self.held[path], share * count), *path)

    def fit_sensors(self, bits: int) -> None:
        words, slots = -(-bits // WORD_BITS), len(self.bodies)
        if words > self.sensor_words:
            inside = np.zeros((slots, words), np.int64)
            inside[:, : self.sensor_words] = self.held["inside",].reshape(slots, self.sensor_words)
            self.link(inside.reshape(-1), "inside")
            self.sensor_words = words

    def copy(self) -> "WorldMemory":
        twin = WorldMemory()
        twin.ints[:] = self.ints
        for path, array in self.held.items():
            if len(array):
                twin.link(extended(array, len(array)), *path)
        twin.shape_count, twin.sensor_words = self.shape_count, self.sensor_words
        if len(self.bodies):
            twin._fit_scratch()
        return twin
