"""A whole world as one run of words with no address in it, for rollback and for saves.

After a head come the World, its arena, and the definitions of its surfaces, kinds and solids. A snapshot may come from
anyone, so a new world is built from it and checked, and only then takes the old one's place.
"""

import zlib

from carom.kernel.addresses import address_of, copy_words, span_at, struct_at
from carom.kernel.api import definitions as given
from carom.kernel.api import faults
from carom.kernel.api.arena import (
    ARRAYS,
    WORLD_WORDS,
    borrow,
    give_back,
    lay_out,
    needs_caches,
    scratch_at,
    span_in,
    world_at,
)
from carom.kernel.api.definitions import Bytes
from carom.kernel.api.faults import fail
from carom.kernel.api.heap import allocate, asset_at, clear_words, free, mixed, release, retain, size_of, words_at
from carom.kernel.api.kinds import BALL, SURFACE, check_medium, kind_of, medium_of, new_kind, new_sort
from carom.kernel.api.packing import pack_solid, packed_of
from carom.kernel.api.rules import anchor, asset_of, check, copy_definition, rule_at, survey_definition
from carom.kernel.api.shelves import find, library_at, new_library, put
from carom.kernel.api.solids import SHAPE, cut_ground, tally
from carom.kernel.api.soundness import is_sound
from carom.kernel.api.worlds import LOANS_WORDS, destroy
from carom.kernel.broad.index import build_index
from carom.kernel.dialect import Entry, inlined, kernel
from carom.kernel.schedule.ball_edits import refit
from carom.kernel.state.ball import NONE
from carom.kernel.state.books import Bulk, Library, Shelf
from carom.kernel.state.world import Run, Trace, World
from carom.kernel.structs import SLOT, Struct


class Head(Struct):
    version: int  # of the layout
    words: int
    checksum: int  # of all that follows
    surfaces: int  # the places on each shelf
    kinds: int
    solids: int


_HEAD_WORDS, _TRACE_WORDS, _RUN_WORDS, _BULK_WORDS = map(size_of, (Head, Trace, Run, Bulk))
_STORED: tuple[type[Struct], ...] = (World, *given.DEFINITIONS)
_LAYOUT = zlib.crc32(
    repr([[it.dtype.descr for it in _STORED], [span_in(World, it)[1].dtype.descr for it in ARRAYS]]).encode()
)
_SUMMED = Head.offsets["surfaces"] // SLOT
_MOST_PLACES = 2**21


@inlined
def _head_at(address: int) -> Head:
    return struct_at(address)


@kernel
def _checksum(start: int, count: int) -> int:
    """In four lanes, which the processor works on side by side."""
    words, a, b, c, d = words_at(start, count), 1, 2, 3, 4
    for at in range(_SUMMED, count - 3, 4):
        a, b, c, d = mixed(a, words[at]), mixed(b, words[at + 1]), mixed(c, words[at + 2]), mixed(d, words[at + 3])
    for at in range(count - (count - _SUMMED) % 4, count):
        a = mixed(a, words[at])
    return mixed(mixed(mixed(a, b), c), d)


@kernel
def _write_shelf(shelf: Shelf, struct: int, end: int, writes: bool) -> int:
    """For each place, the number of its structs, and then those. Returns the new end."""
    for number in range(shelf.assets.size):
        asset, count = asset_at(shelf.assets[number]), 0
        if shelf.assets[number] != 0:
            count = asset.count
        if writes:
            words_at(end, 1)[0] = count
        end += SLOT
        if count > 0 and writes:
            end = copy_definition(struct, asset.definition, count, end, end)
        elif count > 0:
            end += SLOT * (count * rule_at(struct).words + survey_definition(struct, asset.definition, count, 0)[1])
    return end


@kernel
def _write_library(library: Library, end: int, writes: bool) -> int:
    end = _write_shelf(library.kinds, BALL, _write_shelf(library.surfaces, SURFACE, end, writes), writes)
    return _write_shelf(library.solids, SHAPE, end, writes)


@kernel
def _cut_loose(world: World) -> None:
    """Clear what points outside a World, or belongs to a call."""
    world.scratch, world.books.library = struct_at(0), struct_at(0)
    clear_words(address_of(world.books.loans), LOANS_WORDS)
    clear_words(address_of(world.trace), _TRACE_WORDS)
    clear_words(address_of(world.run), _RUN_WORDS)
    clear_words(address_of(world.books.bulk), _BULK_WORDS)
    world.run.keeps_events, world.books.arena = True, 0


@kernel
def _snapshot_size(world: World) -> int:
    arena = SLOT * lay_out(world, world.books.arena)
    if not needs_caches(world):
        arena = address_of(world.caches) - world.books.arena
    return _write_library(world.books.library, SLOT * (_HEAD_WORDS + WORLD_WORDS) + arena, False)


@Entry
def world_snapshot_size(world: World) -> int:
    """The bytes that a snapshot needs now."""
    code = cut_ground(world)
    return code if code < 0 else _snapshot_size(world)


@Entry
def world_snapshot(world: World, buffer: Bytes, size: int) -> int:
    """Write all of the world into so many bytes of the caller's memory. Returns the number that it took."""
    code, start, library = cut_ground(world), address_of(buffer), world.books.library
    needed = _snapshot_size(world)
    if code < 0 or size < needed:
        return code if code < 0 else fail(world.books.loans.fault, faults.TOO_SMALL, 0, float(needed))
    head, twin = _head_at(start), world_at(start + SLOT * _HEAD_WORDS)
    arena = address_of(twin) + SLOT * WORLD_WORDS
    copy_words(address_of(twin), address_of(world), WORLD_WORDS)
    twin.books.room.lasting = needs_caches(world)
    words = lay_out(twin, arena)
    copy_words(arena, world.books.arena, words)
    for slot in range(twin.bodies.size):
        twin.bodies[slot].kind = struct_at(0)
    for index in range(twin.fixtures.size):
        twin.fixtures[index].shapes = span_at(0, 0)
        twin.fixtures[index].tree = span_at(0, 0)
    lay_out(twin, 0)
    _cut_loose(twin)
    _write_library(library, arena + SLOT * words, True)
    head.version, head.words = _LAYOUT, needed // SLOT
    head.surfaces, head.kinds = library.surfaces.assets.size, library.kinds.assets.size
    head.solids = library.solids.assets.size
    head.checksum = _checksum(start, head.words)
    return needed


@kernel
def _digest_at(shelf: Shelf, number: int) -> int:
    return asset_at(shelf.assets[number]).digest if number < shelf.assets.size and shelf.assets[number] != 0 else 0


@kernel
def _solid_from(new: World, old: Library, number: int, address: int, count: int) -> int:
    """The old world's own if it is the same, as packing a terrain or a mesh takes long. Returns 0 if it fails."""
    surfaces = new.books.library.surfaces
    digest = survey_definition(SHAPE, address, count, 0)[0]
    same = digest != 0 and digest == _digest_at(old.solids, number)
    for place in range(packed_of(old.solids.assets[number]).materials.size if same else 0):
        material = packed_of(old.solids.assets[number]).materials[place]
        same &= _digest_at(surfaces, material) == _digest_at(old.surfaces, material) != 0
    if same:
        return retain(old.solids.assets[number])
    made = asset_of(SHAPE, address, count)
    if made != 0 and pack_solid(new.books.loans.fault, made, surfaces) < 0:
        release(made)
        return 0
    return made


@kernel
def _kind_from(new: World, old: Library, address: int) -> int:
    known = find(old.kinds, survey_definition(BALL, address, 1, 0)[0])
    sort = new_sort(address) if known == NONE else retain(asset_at(old.kinds.assets[known]).parent)
    made = new_kind(new, sort, medium_of(new)) if sort != 0 else 0
    release(sort)
    return max(made, 0)


@kernel
def _read_shelf(new: World, old: Library, shelf: Shelf, struct: int, end: int, limit: int) -> int:
    """Returns the new end, or 0 if anything is amiss."""
    words = rule_at(struct).words
    for number in range(shelf.assets.size):
        if end == 0 or end >= limit:
            return 0
        count, start = words_at(end, 1)[0], end + SLOT
        if not 0 <= count <= min((limit - start) // (SLOT * words), _MOST_PLACES if struct == SHAPE else 1):
            return 0
        end = anchor(struct, start, count, start + SLOT * words * count, limit)
        if count == 0:
            continue
        if end == 0 or check(new.books.loans.fault, struct, start, count) < 0:
            return 0
        if struct == SHAPE:
            made = shelf.assets[number] = _solid_from(new, old, number, start, count)
        else:
            made = _kind_from(new, old, start) if struct == BALL else asset_of(struct, start, 1)
            # A kind that no ball has may lack a surface. `is_sound` refuses a ball that has none.
            if made == 0 and struct == BALL and new.books.loans.fault.code == faults.UNKNOWN_SURFACE:
                continue
            if made != 0:
                put(shelf, number, made)
        if made == 0:
            return 0
    return end


@kernel
def _attach(world: World) -> bool:
    """Point its balls and fixtures at their assets."""
    books, library = world.books, world.books.library
    for slot in range(world.bodies.size):
        tag, world.bodies[slot].kind = books.tags[slot], struct_at(0)
        if tag.handle != 0:
            if not 0 <= tag.kind < library.kinds.assets.size or library.kinds.assets[tag.kind] == 0:
                return False
            world.bodies[slot].kind = kind_of(library.kinds.assets[tag.kind])
    for index in range(world.fixtures.size, library.solids.assets.size):
        if library.solids.assets[index] != 0:
            return False
    for index in range(world.fixtures.size):
        fixture = world.fixtures[index]
        asset = library.solids.assets[index] if index < library.solids.assets.size else 0
        fixture.shapes = span_at(0, 0)
        fixture.tree = span_at(0, 0)
        if fixture.present != (asset != 0):
            return False
        if asset != 0:
            first = packed_of(asset).fixture
            fixture.shapes, fixture.tree, fixture.low, fixture.high = first.shapes, first.tree, first.low, first.high
            fixture.sensed_way = first.sensed_way
            fixture.one_way, fixture.belt, fixture.is_field = first.one_way, first.belt, first.is_field
            tally(books.bulk, packed_of(asset).bulk, 1)
    return True


@inlined
def _is_power_of_two(count: int) -> bool:
    return 0 <= count <= _MOST_PLACES and count & (count - 1) == 0


@kernel
def _build(new: World, old: Library, head: Head) -> bool:
    """From a copy of a snapshot, which this spoils."""
    start, limit = address_of(head) + SLOT * _HEAD_WORDS, address_of(head) + SLOT * head.words
    copy_words(address_of(new), start, WORLD_WORDS)
    _cut_loose(new)
    room = new.books.room
    for count in (room.slots, head.surfaces, head.kinds, head.solids):
        if not _is_power_of_two(count) or count > head.words:
            return False
    if not (room.slots > 0 and 0 <= room.sensor_words <= _MOST_PLACES and 0 <= room.gaps <= 2 * given.MOST_GAPS):
        return False
    if not (0 <= room.fixtures <= _MOST_PLACES and 0 <= room.tethers <= 2 * given.MOST_TETHERS):
        return False
    words = lay_out(new, 0)
    end = start + SLOT * (WORLD_WORDS + words)
    if end > limit:
        return False
    if check_medium(new.books.loans.fault, medium_of(new)) < 0:
        return False
    lay_out(new, allocate(words))
    library = new.books.library = library_at(new_library(head.surfaces, head.kinds, head.solids))
    if new.books.arena == 0 or address_of(library) == 0:
        return False
    copy_words(new.books.arena, start + SLOT * WORLD_WORDS, words)
    end = _read_shelf(new, old, library.surfaces, SURFACE, end, limit)
    end = _read_shelf(new, old, library.kinds, BALL, end, limit)
    end = _read_shelf(new, old, library.solids, SHAPE, end, limit)
    scratch = borrow(new) if end == limit and _attach(new) else 0
    if scratch == 0:
        return False
    sound = is_sound(new, scratch_at(scratch).found)
    if sound:
        build_index(new)
        refit(new, scratch_at(scratch), room.slots)
    give_back(new, scratch)
    return sound


@Entry
def world_restore(world: World, buffer: Bytes, size: int) -> int:
    """Make the world what a snapshot holds. The handles of that time are good again, and later ones stay stale."""
    loans, words = world.books.loans, size // SLOT
    if words < _HEAD_WORDS + WORLD_WORDS:
        return fail(loans.fault, faults.DAMAGED)
    head = _head_at(address_of(buffer))
    if head.version != _LAYOUT or not _HEAD_WORDS + WORLD_WORDS <= head.words <= words:
        return fail(loans.fault, faults.DAMAGED)
    words = head.words
    copy, made, code = allocate(words + WORLD_WORDS), allocate(WORLD_WORDS), faults.NO_MEMORY
    if copy != 0 and made != 0:
        copy_words(copy, address_of(buffer), words)
        head, new = _head_at(copy), world_at(made)
        code = (
            0 if head.checksum == _checksum(copy, words) and _build(new, world.books.library, head) else faults.DAMAGED
        )
        if code == 0:
            new.books.serial, new.books.loans.in_slices = max(new.books.serial, world.books.serial), loans.in_slices
            copy_words(copy, made, WORLD_WORDS)
            copy_words(made, address_of(world), WORLD_WORDS)
            copy_words(address_of(world), copy, WORLD_WORDS)
    if made != 0:
        destroy(world_at(made))
    free(copy)
    return 0 if code == 0 else fail(loans.fault, code)
