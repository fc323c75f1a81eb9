"""Makes, copies and frees worlds."""

from carom.kernel.addresses import address_of, copy_words
from carom.kernel.api import faults
from carom.kernel.api.arena import (
    MOST_LENT_SLOTS,
    WORLD_WORDS,
    arena_for_copy,
    bequeath,
    borrow,
    close_world,
    lay_out,
    lend,
    make_room,
    needs_caches,
    own_caches,
    scratch_at,
    world_at,
)
from carom.kernel.api.definitions import UNNAMED, MediumDef, WorldDef
from carom.kernel.api.faults import fail
from carom.kernel.api.heap import allocate, clear_words, floats_at, free, retain, size_of
from carom.kernel.api.kinds import check_medium, medium_of, renew_kinds
from carom.kernel.api.rules import check, row_of
from carom.kernel.api.shelves import library_at, new_library, own_library, release_library
from carom.kernel.api.solids import cut_ground, drop_unused_surfaces, lay_ground
from carom.kernel.broad.index import build_index
from carom.kernel.dialect import Entry, kernel
from carom.kernel.schedule.ball_edits import wake_all
from carom.kernel.state.books import Fault, Library, Loans
from carom.kernel.state.results import TIME_UP
from carom.kernel.state.world import World
from carom.kernel.structs import SLOT

_WORLD = row_of(WorldDef)
LOANS_WORDS, _MEDIUM_WORDS, _FAULT_WORDS = size_of(Loans), size_of(MediumDef), size_of(Fault)


@kernel
def open_world(world: World) -> int:
    """Every call that looks at solids starts with this. It returns a scratch for `close_world`, or a fault."""
    code = cut_ground(world)
    if code < 0:
        return code
    room = world.books.room
    scratch = borrow(world) if room.lasting or room.slots <= MOST_LENT_SLOTS or own_caches(world) else 0
    if scratch == 0:
        return fail(world.books.loans.fault, faults.NO_MEMORY)
    if not room.lasting:
        lend(world, scratch, room.slots)
    return scratch


@kernel
def close_edit(world: World, scratch: int, has_worked: bool = True) -> int:
    """`close_world` after a change that may set things moving."""
    close_world(world, scratch, has_worked)
    world.books.status = TIME_UP
    return 0


@kernel
def destroy(world: World) -> None:
    books = world.books
    release_library(books.library)
    if books.loans.unsettled != books.loans.scratch:
        free(books.loans.unsettled)
    for block in (books.arena, books.loans.scratch, books.loans.output, address_of(books.loans.events)):
        free(block)
    free(address_of(world))


@kernel
def duplicate(world: World) -> int:
    made = allocate(WORLD_WORDS) if cut_ground(world) >= 0 else 0
    if made == 0:
        return 0
    copy_words(made, address_of(world), WORLD_WORDS)
    twin = world_at(made)
    clear_words(address_of(twin.books.loans), LOANS_WORDS)
    twin.books.loans.in_slices = world.books.loans.in_slices
    twin.books.room.lasting = needs_caches(world)
    words = lay_out(twin, 0)
    twin.books.room.lasting |= twin.books.room.slots > MOST_LENT_SLOTS  # or its first call would move the arena
    arena = arena_for_copy(lay_out(twin, 0), words)
    if arena == 0:
        free(made)
        return 0
    copy_words(arena, world.books.arena, words)
    lay_out(twin, arena)
    retain(address_of(world.books.library))
    return made


@kernel
def overwrite(twin: World, world: World) -> None:
    """Make a copy of a copy the same as that again. An arena never shrinks, so the twin's has room."""
    arena, library = twin.books.arena, twin.books.library
    before = address_of(twin.books.loans) - address_of(twin)
    after = before + SLOT * LOANS_WORDS
    copy_words(address_of(twin), address_of(world), before // SLOT)
    copy_words(address_of(twin) + after, address_of(world) + after, WORLD_WORDS - after // SLOT)
    copy_words(arena, world.books.arena, lay_out(twin, arena))
    if address_of(library) != address_of(world.books.library):
        retain(address_of(world.books.library))
        release_library(library)


@Entry
def world_new() -> int:
    """The address of a world for `world_start`, or 0 without memory."""
    made = allocate(WORLD_WORDS)
    if made == 0:
        return 0
    world = world_at(made)
    world.books.library, world.books.status = library_at(new_library(0, 0, 0)), TIME_UP
    world.run.keeps_events = True
    build_index(world)
    if address_of(world.books.library) != 0 and make_room(world, 1, 0, 0, 0, False):
        return made
    destroy(world)
    return 0


@Entry
def world_start(world: World, definition: WorldDef) -> int:
    """Give a new world its gravity, air and ground. Returns the ground's handle, or 0 if it has none."""
    fault = world.books.loans.fault
    if check(fault, _WORLD, address_of(definition), 1) < 0 or check_medium(fault, definition.medium) < 0:
        return fault.code
    copy_words(address_of(world.books.medium), address_of(definition.medium), _MEDIUM_WORDS)
    world.tolerance, world.books.has_ground = definition.tolerance, definition.ground.name != UNNAMED
    return lay_ground(world, definition.ground) if world.books.has_ground else 0


@Entry
def world_copy(world: World) -> int:
    """The address of an independent world with the same future and the same handles, or 0 without memory."""
    return duplicate(world)


@Entry
def world_free(world: World) -> None:
    """Free it. Its copies live on."""
    destroy(world)


@Entry.native
def free_for_reuse(world: World) -> None:
    """Free it, but keep a large world's memory for the next, as new memory costs more than a copy does.

    It is not for WebAssembly, whose heap such a block would split.
    """
    bequeath(world)
    destroy(world)


@Entry.native
def make_ready(world: World) -> int:
    """For a host that runs a world's shots itself, or shares it between threads to copy from."""
    ready = cut_ground(world) >= 0 and own_caches(world)
    return 0 if ready else fail(world.books.loans.fault, faults.NO_MEMORY)


@Entry
def hold_library(world: World) -> int:
    """For a host that keeps a world's struct and arena elsewhere for a while. Returns what it must drop later."""
    return retain(address_of(world.books.library))


@Entry
def drop_library(library: Library) -> None:
    release_library(library)


@Entry
def arena_moved(world: World, arena: int) -> int:
    """For a host that has moved a world's arena. Returns the arena's words."""
    return lay_out(world, arena)


@Entry
def world_set(world: World, medium: MediumDef) -> int:
    """Change gravity and the air. Saying the same again changes nothing, or results would depend on frames."""
    if check_medium(world.books.loans.fault, medium) < 0:
        return world.books.loans.fault.code
    new, old, same = floats_at(address_of(medium), _MEDIUM_WORDS), world.books.medium, True
    for place in range(new.size):
        same &= new[place] == old[place]
    scratch = 0 if same else open_world(world)
    if scratch <= 0:
        return scratch
    code = renew_kinds(world, medium)
    if code == 0:
        copy_words(address_of(old), address_of(medium), _MEDIUM_WORDS)
        wake_all(world, scratch_at(scratch))
        world.books.status = TIME_UP
    close_world(world, scratch)
    return code


@kernel
def shed_surfaces(world: World) -> bool:
    """After a fault: whether it may have come from the surface of a solid that has gone, and is worth a retry."""
    if world.books.loans.fault.code != faults.UNKNOWN_SURFACE or not own_library(world):
        return False
    drop_unused_surfaces(world)
    return True


@Entry
def world_medium(world: World, out: MediumDef) -> int:
    """Its gravity and air."""
    copy_words(address_of(out), address_of(medium_of(world)), _MEDIUM_WORDS)
    return 0


@Entry
def world_time(world: World) -> float:
    """The time on its clock, in s."""
    return world.clock.time


@Entry
def world_fault(world: World, out: Fault) -> int:
    """The details of the last call that failed."""
    copy_words(address_of(out), address_of(world.books.loans.fault), _FAULT_WORDS)
    return 0
