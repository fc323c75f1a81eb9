"""A world's library of assets, and the handles that stand for its balls and solids."""

from carom.kernel.addresses import add_atomically, address_of, copy_words, span_at, struct_at
from carom.kernel.api import faults
from carom.kernel.api.faults import fail
from carom.kernel.api.heap import allocate, asset_at, clear_words, free, release, retain, size_of
from carom.kernel.dialect import inlined, kernel
from carom.kernel.state.ball import CAPTURED, NONE
from carom.kernel.state.books import PLACE_MASK, Library, Shelf
from carom.kernel.state.world import World
from carom.kernel.structs import SLOT, Span

SOLID_BIT = PLACE_MASK + 1
SERIAL_STEP, SERIALS = 2 * SOLID_BIT, 2**31 - 1
"""A handle is a serial number, a bit that marks a solid, and a place. It fits a double, and is never 0."""
TETHER_BIT = SOLID_BIT // 2
"""With a solid's bit, it marks a tether."""
LIBRARY_WORDS = size_of(Library)


@inlined
def library_at(address: int) -> Library:
    return struct_at(address)


@kernel
def new_handle(world: World, place: int) -> int:
    world.books.serial = world.books.serial % SERIALS + 1
    return world.books.serial * SERIAL_STEP + place


@kernel
def slot_of(world: World, ball: int) -> int:
    """Or a fault."""
    slot, tags = ball & PLACE_MASK, world.books.tags
    if ball <= 0 or slot >= tags.size or tags[slot].handle != ball:
        return fail(world.books.loans.fault, faults.STALE)
    return slot


@kernel
def index_of(world: World, solid: int) -> int:
    """Its fixture, or a fault."""
    index, handles = solid & PLACE_MASK, world.books.solid_handles
    if solid <= 0 or index >= handles.size or handles[index] != solid:
        return fail(world.books.loans.fault, faults.STALE)
    return index


@inlined
def is_tether(handle: int) -> bool:
    return handle & SOLID_BIT != 0 and handle & TETHER_BIT != 0


@kernel
def tether_of(world: World, handle: int) -> int:
    """Its place, or a fault."""
    index = handle & (TETHER_BIT - 1)
    if handle <= 0 or index >= world.tethers.size or world.tethers[index].handle != handle:
        return fail(world.books.loans.fault, faults.STALE)
    return index


@kernel
def _enter(shelf: Shelf, number: int) -> None:
    bucket = asset_at(shelf.assets[number]).digest & (shelf.buckets.size - 1)
    while shelf.buckets[bucket] != 0:
        bucket = (bucket + 1) & (shelf.buckets.size - 1)
    shelf.buckets[bucket] = number + 1


@kernel
def rehash(shelf: Shelf) -> None:
    """After assets have been taken off a shelf that is searched."""
    clear_words(address_of(shelf.buckets), shelf.buckets.size)
    shelf.vacant = 0
    for number in range(shelf.assets.size):
        if shelf.assets[number] != 0:
            _enter(shelf, number)


@kernel
def find(shelf: Shelf, digest: int) -> int:
    bucket = digest & (shelf.buckets.size - 1)
    while shelf.buckets.size > 0 and shelf.buckets[bucket] != 0:
        if asset_at(shelf.assets[shelf.buckets[bucket] - 1]).digest == digest:
            return shelf.buckets[bucket] - 1
        bucket = (bucket + 1) & (shelf.buckets.size - 1)
    return NONE


@kernel
def vacancy(shelf: Shelf) -> int:
    """The lowest vacant number, which is the shelf's size if it is full."""
    while shelf.vacant < shelf.assets.size and shelf.assets[shelf.vacant] != 0:
        shelf.vacant += 1
    return shelf.vacant


@kernel
def put(shelf: Shelf, number: int, asset: int) -> None:
    shelf.assets[number] = asset
    _enter(shelf, number)


@kernel
def widen(shelf: Shelf, size: int) -> bool:
    """To a power of two of places. Solids are never searched for, so their buckets stay empty."""
    if size <= shelf.assets.size:
        return True
    block = allocate(3 * size)
    if block == 0:
        return False
    copy_words(block, address_of(shelf.assets), shelf.assets.size)
    free(address_of(shelf.assets))
    shelf.assets, shelf.buckets = span_at(block, size), span_at(block + SLOT * size, 2 * size)
    return True


@kernel
def release_library(library: Library) -> None:
    if address_of(library) == 0 or add_atomically(address_of(library), -1) != 1:
        return
    for shelf in (library.surfaces, library.kinds, library.solids):
        for number in range(shelf.assets.size):
            release(shelf.assets[number])
        free(address_of(shelf.assets))
    free(address_of(library))


@kernel
def new_library(surfaces: int, kinds: int, solids: int) -> int:
    made = allocate(LIBRARY_WORDS)
    if made == 0:
        return 0
    library = library_at(made)
    library.users = 1
    if widen(library.surfaces, surfaces) and widen(library.kinds, kinds) and widen(library.solids, solids):
        return made
    release_library(library)
    return 0


@kernel
def tick_list(shelf: Shelf) -> Span[int]:
    """Zeros in which to mark the assets in use, for `drop_unused`. They are the buckets, which that fills in anew."""
    clear_words(address_of(shelf.buckets), shelf.buckets.size)
    return shelf.buckets


@kernel
def drop_unused(shelf: Shelf) -> int:
    """Returns how many are left."""
    used, left = shelf.buckets, 0
    for number in range(shelf.assets.size):
        left += used[number]
        if used[number] == 0:
            release(shelf.assets[number])
            shelf.assets[number] = 0
    rehash(shelf)
    return left


@kernel
def own_library(world: World) -> bool:
    """Before a change to it. Returns False without memory."""
    old = world.books.library
    if add_atomically(address_of(old), 0) == 1:
        return True
    made = new_library(old.surfaces.assets.size, old.kinds.assets.size, old.solids.assets.size)
    if made == 0:
        return False
    new = library_at(made)
    for to, source in ((new.surfaces, old.surfaces), (new.kinds, old.kinds), (new.solids, old.solids)):
        copy_words(address_of(to.assets), address_of(source.assets), 3 * source.assets.size)
        for number in range(source.assets.size):
            retain(source.assets[number])
    world.books.library = new
    release_library(old)
    return True


@kernel
def playing_slot(world: World, ball: int) -> int:
    """The slot of a ball that is in play, or a fault."""
    slot = slot_of(world, ball)
    if slot >= 0 and world.bodies[slot].state == CAPTURED:
        return fail(world.books.loans.fault, faults.CAPTURED_BALL, 0, 0.0, ball)
    return slot
