"""Copies all that a kernel's world points at into one run of memory, with the addresses that it has in WebAssembly.

It goes by the structs' layouts, so a new field needs nothing here. js/machine.mjs has the map of that memory.
"""

import ctypes
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from carom.kernel.state.ball import VACANT, Body
from carom.kernel.state.kinds import Kind
from carom.kernel.state.solids import Fixture
from carom.kernel.state.world import World
from carom.kernel.structs import SLOT, Form, Span, Struct, form_of

IMAGE_START = 1 << 17
"""In slots. The kernel's stack and constants, and the scratch, lie below."""


class Image(NamedTuple):
    """Addresses and sizes are in slots."""

    memory: bytes
    shared: int  # the first part, which no run or edit changes
    world: int
    kinds: list[int]


@dataclass
class _Block:
    rows: NDArray[np.uint64]  # one for each item
    changes: bool
    address: int = 0
    links: list[tuple[int, NDArray[np.intp], list["_Block | None"]]] = field(default_factory=list)
    """A column of addresses, and for each row, which of some blocks it points at."""


def _links(struct: type[Struct], first: int = 0) -> Iterator[tuple[int, Form]]:
    """The slot of each pointer and span, in nested structs too."""
    for name, form in struct.layout.items():
        slot = first + struct.offsets[name] // SLOT
        if form.pointer or (form.kind is Span and not form.inline):
            yield slot, form
        elif issubclass(form.kind, Struct):
            yield from _links(form.kind, slot)


@cache
def _links_of(kind: Any) -> list[tuple[int, Form]]:
    return list(_links(kind)) if issubclass(kind, Struct) else []


def _cut_loose_ends(kind: Any, rows: NDArray[np.uint64]) -> None:
    """Clear the addresses of what the host supplies, and of what may have been freed."""
    if kind is World:
        world = rows.view(World.dtype)
        world["scratch"] = world["trace"]["pieces"] = 0
        for name in ("position", "velocity", "spin", "endings", "encounters"):
            world["trace"]["launches"][name] = 0
    elif kind is Body:
        bodies = rows.view(Body.dtype)
        bodies["kind"][bodies["state"] == VACANT] = 0
    elif kind is Fixture:
        fixtures = rows.view(Fixture.dtype)
        fixtures["shapes"][fixtures["present"] == 0] = fixtures["tree"][fixtures["present"] == 0] = 0


class _Copier:
    def __init__(self) -> None:
        self.blocks: dict[tuple[int, int, Any], _Block] = {}

    def block(self, address: int, count: int, item: Form, changes: bool) -> _Block:
        key = address, count, item.kind
        if key not in self.blocks:
            memory = (ctypes.c_char * (count * item.dtype.itemsize)).from_address(address)
            rows = np.frombuffer(memoryview(memory), np.uint64).reshape(count, -1).copy()
            _cut_loose_ends(item.kind, rows)
            self.blocks[key] = block = _Block(rows, changes or item.kind is Kind)
            for slot, form in _links_of(item.kind):
                self._follow(block, slot, form, changes=item.kind is World)
        return self.blocks[key]

    def _follow(self, block: _Block, slot: int, form: Form, *, changes: bool) -> None:
        addresses = block.rows[:, slot]
        if not form.pointer:
            addresses[block.rows[:, slot + 1] == 0] = 0
        if not addresses.any():
            return
        _, firsts, which = np.unique(addresses, return_index=True, return_inverse=True)
        firsts, which = np.unique(firsts[which], return_inverse=True)  # in the rows' order, which every run shares
        item = form.item or form_of(form.kind)
        spans = [(int(addresses[row]), 1 if form.pointer else int(block.rows[row, slot + 1])) for row in firsts]
        targets = [self.block(address, count, item, changes) if address else None for address, count in spans]
        block.links.append((slot, which, targets))


def relocated(world: int, kinds: list[int]) -> Image:
    """From the addresses of a world, and of all its kinds of ball. The caller keeps them alive and unchanged."""
    copier = _Copier()
    roots = [copier.block(world, 1, form_of(World), True), *(copier.block(at, 1, form_of(Kind), True) for at in kinds)]
    blocks = sorted(copier.blocks.values(), key=lambda block: block.changes)
    end = IMAGE_START
    for block in blocks:
        block.address, end = end, end + block.rows.size
    for block in blocks:
        for slot, which, targets in block.links:
            block.rows[:, slot] = np.array([SLOT * target.address if target else 0 for target in targets])[which]
    shared = sum(block.rows.size for block in blocks if not block.changes)
    memory = b"".join(block.rows.data for block in blocks)
    return Image(memory, shared, roots[0].address, [root.address for root in roots[1:]])
