"""A world's changing arrays, which lie in one block, and the working memory that it borrows for a call.

The block holds indices, and addresses only of assets, which never move. So a copy is one `copy_words`.
"""

from functools import reduce
from typing import Any

import numpy as np

from carom.kernel.addresses import SHARED_WORDS, address_of, copy_words, exchange, shared_words, span_at, struct_at
from carom.kernel.api.heap import allocate, clear_words, free, size_of, words_at
from carom.kernel.dialect import Entry, inlined, kernel
from carom.kernel.schedule.ball_edits import refit
from carom.kernel.schedule.loop import EVENTS_PER_STEP
from carom.kernel.schedule.readout import are_zeros
from carom.kernel.state.islands import MOST_LINKS, MOST_WALLS, ContactCache
from carom.kernel.state.joints import MOST_TIES
from carom.kernel.state.scratch import Scratch
from carom.kernel.state.world import World
from carom.kernel.structs import CACHE_LINE, SLOT, Struct, form_of

SHARED_SLOTS, SHARED_SHAPES = 256, 16_384
"""The most balls and shapes that a shared scratch serves."""
GRID_FROM = 40
"""Slots. With fewer, testing every pair's bounds is quicker than a grid."""
SCRATCH_ROOM = {
    "events": (EVENTS_PER_STEP + 1024, 1, 0),
    "found": (1, 1, 1),
    "shoves": (0, 1, 0),
    "contacts": (1024, 0, 0),
    **dict.fromkeys(("solver.places", "island.sleepers"), (0, 1, 0)),
    **dict.fromkeys(("solver.movers", "solver.linkage.arms", "island.members"), (0, 1 + MOST_LINKS + MOST_WALLS, 0)),
    **dict.fromkeys(("solver.rows", "solver.trends", "solver.loaded", "island.pairs"), (1, MOST_LINKS + MOST_WALLS, 0)),
    "solver.linkage.gears": (64, MOST_WALLS, 0),
    "solver.linkage.ties": (0, MOST_TIES, 0),
}
"""The items of each span: so many, and so many for each slot, and for each shape."""
_PER_SLOT, _PER_LASTING_SLOT, _PER_FIXTURE, _PER_SENSOR_WORD, _PER_GAP, _PER_TETHER, _PER_JOINT, _PER_GRID_SLOT = range(
    8
)
ARRAYS = {
    "bodies": (_PER_SLOT, 1),
    "extents": (_PER_SLOT, 1),
    "queue": (_PER_SLOT, 2),
    "cells": (_PER_GRID_SLOT, 4),
    "inside": (_PER_SENSOR_WORD, 1),
    "books.tags": (_PER_SLOT, 1),
    "books.order": (_PER_SLOT, 2),
    "fixtures": (_PER_FIXTURE, 1),
    "books.solid_handles": (_PER_FIXTURE, 1),
    "index.branches": (_PER_FIXTURE, 2),
    "index.loose": (_PER_FIXTURE, 1),
    "books.gaps": (_PER_GAP, 1),
    "joints": (_PER_JOINT, 1),
    "tethers": (_PER_TETHER, 1),
    "caches": (_PER_LASTING_SLOT, 1),  # last, so that a copy can leave them off
}
"""Every span of the arena, with what its size follows. It is grown, copied and put in snapshots by this alone."""
PER_BALL = [
    path for path, (per, _) in ARRAYS.items() if per in (_PER_SLOT, _PER_LASTING_SLOT, _PER_SENSOR_WORD, _PER_GRID_SLOT)
]


def span_in(struct: type[Struct], path: str) -> tuple[int, Any]:
    """The offset of a span, and the form of its items."""
    start: tuple[int, Any] = 0, form_of(struct)
    offset, form = reduce(
        lambda at, it: (at[0] + at[1].kind.offsets[it], at[1].kind.layout[it]), path.split("."), start
    )
    return offset, form.item


def _table(struct: type[Struct], rooms: dict[str, Any]) -> Any:
    spans = {path: span_in(struct, path) for path in rooms}
    return np.array([(at, item.dtype.itemsize // SLOT, *rooms[path]) for path, (at, item) in spans.items()], np.int32)


_ARRAYS, _SCRATCH = _table(World, ARRAYS), _table(Scratch, SCRATCH_ROOM)
ARRAY_COUNT, _SCRATCH_COUNT = len(ARRAYS), len(SCRATCH_ROOM)
WORLD_WORDS, _SCRATCH_WORDS = size_of(World), size_of(Scratch)
_LINE = CACHE_LINE // SLOT
MOST_LENT_SLOTS = 32
"""A world of no more slots borrows its caches from the scratch, until it writes in them."""
MOST_SEARCHES = 100
"""Or until it is this busy, as looking for such writes takes longer than a kick. Many worlds at once stay small."""
_OLD_SCRATCH, _OLD_ARENA, _POOL = 2, 3, 4
"""The shared words that hold what the last large world left, and the first of those that hold small scratches."""
_MAPPED_WORDS, _MOST_BEQUEATHED = 2**22, 2**15
"""Allocators get so large a block afresh from the system, a page at a time. A world of more slots leaves nothing."""
_CACHE_WORDS = size_of(ContactCache)
_LENT_WORDS = _CACHE_WORDS * MOST_LENT_SLOTS


@inlined
def world_at(address: int) -> World:
    return struct_at(address)


@inlined
def scratch_at(address: int) -> Scratch:
    return struct_at(address)


@inlined
def _in_lines(words: int) -> int:
    return (words + _LINE - 1) & -_LINE


@kernel
def array_of(world: World, array: int) -> tuple[int, int, int]:
    """Its address, its items, and the words of each."""
    span = words_at(address_of(world) + _ARRAYS[array, 0], 2)
    return span[0], span[1], _ARRAYS[array, 1]


@kernel
def lay_out(world: World, arena: int) -> int:
    """Point the world's spans into an arena, as its room says. Returns the words that they take."""
    room, words = world.books.room, 0
    lasting, joints = room.slots if room.lasting else 0, room.fixtures if room.jointed else 0
    bits, gridded = room.slots * room.sensor_words, room.slots if room.slots >= GRID_FROM else 0
    counts = room.slots, lasting, room.fixtures, bits, room.gaps, room.tethers, joints, gridded
    world.books.arena = arena
    for array in range(ARRAY_COUNT):
        span = words_at(address_of(world) + _ARRAYS[array, 0], 2)
        span[0], span[1] = arena + SLOT * words, counts[_ARRAYS[array, 2]] * _ARRAYS[array, 3]
        words += _in_lines(span[1] * _ARRAYS[array, 1])
    return words


@kernel
def make_room(
    world: World,
    slots: int,
    fixtures: int,
    sensor_words: int,
    gaps: int,
    lasting: bool,
    tethers: int = 0,
    jointed: bool = False,
) -> bool:
    """Grow the arena to hold at least so much. Without memory for that, it returns False and nothing has changed."""
    room, books = world.books.room, world.books
    more = slots > room.slots or fixtures > room.fixtures or sensor_words > room.sensor_words or gaps > room.gaps
    more |= tethers > room.tethers or (jointed and not room.jointed)
    if not (more or (lasting and not room.lasting)):
        return True
    before = allocate(WORLD_WORDS)
    if before == 0:
        return False
    copy_words(before, address_of(world), WORLD_WORDS)
    old = world_at(before)
    room.slots, room.fixtures = max(room.slots, slots), max(room.fixtures, fixtures)
    room.sensor_words, room.gaps = max(room.sensor_words, sensor_words), max(room.gaps, gaps)
    room.tethers, room.jointed = max(room.tethers, tethers), room.jointed or jointed
    room.lasting |= lasting or room.slots > MOST_LENT_SLOTS
    arena = allocate(lay_out(world, 0))
    scratch = borrow(world) if arena != 0 else 0
    if scratch == 0:
        copy_words(address_of(world), before, WORLD_WORDS)
        free(arena)
        free(before)
        return False
    lay_out(world, arena)
    for array in range(ARRAY_COUNT):
        source, count, words = array_of(old, array)
        to, had = array_of(world, array)[0], old.books.room.sensor_words
        if _ARRAYS[array, 2] == _PER_LASTING_SLOT and are_zeros(words_at(source, count * words)):
            continue  # pages that are never written cost nothing
        if _ARRAYS[array, 2] != _PER_SENSOR_WORD:
            copy_words(to, source, count * words)
            continue
        for slot in range(old.bodies.size):
            copy_words(to + SLOT * slot * books.room.sensor_words, source + SLOT * slot * had, had)
    if room.slots > old.bodies.size:
        refit(world, scratch_at(scratch), old.bodies.size)
    give_back(world, scratch)
    free(old.books.arena)
    free(before)
    return True


@kernel
def needs_caches(world: World) -> bool:
    """Copies and snapshots leave out caches that hold only zeros."""
    caches = words_at(address_of(world.caches), world.caches.size * _CACHE_WORDS)
    return world.books.room.lasting and not are_zeros(caches)


@inlined
def own_caches(world: World) -> bool:
    return make_room(world, 0, 0, 0, 0, True)


@kernel
def _new_scratch(slots: int, shapes: int) -> int:
    slots, shapes, scratch = max(slots, SHARED_SLOTS), max(shapes, SHARED_SHAPES), 0
    for _ in range(2):  # once to measure, and once to fill in
        words = _in_lines(_SCRATCH_WORDS + _LENT_WORDS)
        for row in range(_SCRATCH_COUNT):
            count = _SCRATCH[row, 2] + _SCRATCH[row, 3] * slots + _SCRATCH[row, 4] * shapes
            if scratch != 0:
                span = words_at(scratch + _SCRATCH[row, 0], 2)
                span[0], span[1] = scratch + SLOT * words, count
            words += _in_lines(count * _SCRATCH[row, 1])
        scratch = scratch if scratch != 0 else allocate(words)
        if scratch == 0:
            break
    return scratch


@Entry.native
def new_scratch(shapes: int) -> int:
    """For a host that runs batches of shots. It returns 0 without memory."""
    return _new_scratch(0, shapes)


@Entry.native
def free_scratch(scratch: Scratch) -> None:
    free(address_of(scratch))


@inlined
def _shapes_served(scratch: int) -> int:
    return scratch_at(scratch).found.size - scratch_at(scratch).shoves.size - 1


@kernel
def borrow(world: World) -> int:
    """A scratch that no other thread has, or 0. A large world keeps its own."""
    slots, shapes, loans = max(world.books.room.slots, SHARED_SLOTS), world.books.bulk.shapes, world.books.loans
    loans.mirrored = False  # nothing moves without a scratch
    if loans.held != 0:
        return loans.held
    if slots == SHARED_SLOTS and shapes <= SHARED_SHAPES:
        for place in range(_POOL, SHARED_WORDS):
            scratch = exchange(shared_words() + SLOT * place, 0)
            if scratch != 0:
                return scratch
        return _new_scratch(0, 0)
    if loans.scratch_slots != slots or loans.scratch_shapes < shapes:
        scratch = exchange(shared_words() + SLOT * _OLD_SCRATCH, 0)
        if scratch == 0 or scratch_at(scratch).shoves.size != slots or _shapes_served(scratch) < shapes:
            free(scratch)
            scratch = _new_scratch(slots, 2 * shapes)
        if scratch == 0:
            return 0
        free(loans.scratch)
        loans.scratch, loans.scratch_slots, loans.scratch_shapes = scratch, slots, _shapes_served(scratch)
    return loans.scratch


@kernel
def bequeath(world: World) -> None:
    """Before it is freed, swap its large blocks for those that the last such world left."""
    books, loans = world.books, world.books.loans
    if books.room.slots > _MOST_BEQUEATHED or loans.unsettled != 0:
        return
    if loans.scratch != 0:
        loans.scratch = exchange(shared_words() + SLOT * _OLD_SCRATCH, loans.scratch)
    words = lay_out(world, books.arena)
    if words >= _MAPPED_WORDS:
        words_at(books.arena, 1)[0] = words
        books.arena = exchange(shared_words() + SLOT * _OLD_ARENA, books.arena)


@kernel
def arena_for_copy(words: int, copied: int) -> int:
    """A block that has zeros after the words that are to be copied, or 0."""
    arena = exchange(shared_words() + SLOT * _OLD_ARENA, 0) if words >= _MAPPED_WORDS else 0
    if arena == 0 or words_at(arena, 1)[0] != words:
        free(arena)
        return allocate(words)
    if not are_zeros(words_at(arena + SLOT * copied, words - copied)):
        clear_words(arena + SLOT * copied, words - copied)
    return arena


@kernel
def give_back(world: World, scratch: int) -> None:
    if scratch == world.books.loans.scratch or scratch == world.books.loans.held:
        return
    for place in range(_POOL, SHARED_WORDS):
        scratch = exchange(shared_words() + SLOT * place, scratch)
        if scratch == 0:
            return
    free(scratch)


@kernel
def lend(world: World, scratch: int, slots: int) -> int:
    """Point the caches at the zeros that follow a scratch. Returns the words that they take."""
    world.caches = span_at(scratch + SLOT * _SCRATCH_WORDS, slots)
    return slots * _CACHE_WORDS


@kernel
def close_world(world: World, scratch: int, has_worked: bool = True) -> None:
    """Give back what `open_world` gave. If the world has written in the caches that it was lent, it gets its own.

    Without memory for that it keeps the scratch, and `settle` tries again. An edit that only wakes balls has not
    worked: it writes in the caches of islands alone, and a world that has one owns its caches.
    """
    books, lent = world.books, scratch + SLOT * _SCRATCH_WORDS
    if not books.room.lasting:
        words = lend(world, scratch, books.room.slots)
        books.loans.searches += has_worked and books.loans.held == 0
        if has_worked and (books.loans.searches > MOST_SEARCHES or not are_zeros(words_at(lent, words))):
            if not own_caches(world):
                books.loans.unsettled = scratch
                return
            clear_words(lent, words)
        else:
            lend(world, 0, 0)
    give_back(world, scratch)


@kernel
def settle(world: World) -> bool:
    loans = world.books.loans
    if loans.unsettled != 0:
        scratch, loans.unsettled = loans.unsettled, 0
        close_world(world, scratch)
    return loans.unsettled == 0
