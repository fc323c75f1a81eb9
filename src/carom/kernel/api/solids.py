"""Adds, moves and removes solids and sensors, and cuts the ground around terrains."""

from carom.kernel.addresses import address_of, span_at
from carom.kernel.api import definitions as given
from carom.kernel.api import faults
from carom.kernel.api.arena import borrow, give_back, make_room, scratch_at, settle
from carom.kernel.api.definitions import UNSET, ShapeDef, SurfaceDef
from carom.kernel.api.faults import fail
from carom.kernel.api.heap import allocate, asset_at, clear_words, free, release, size_of
from carom.kernel.api.kinds import SURFACE, medium_of, renew_kinds, teach_kinds
from carom.kernel.api.packing import material_of, pack_solid, packed_of, shapes_at, surface_count, surface_of
from carom.kernel.api.rules import asset_of, check, row_of
from carom.kernel.api.shelves import (
    SOLID_BIT,
    drop_unused,
    new_handle,
    own_library,
    put,
    rehash,
    tick_list,
    vacancy,
    widen,
)
from carom.kernel.detect.solids import WORD_BITS
from carom.kernel.dialect import Entry, kernel
from carom.kernel.geometry.heights import far_corner
from carom.kernel.schedule.solid_edits import add_fixture, remove_fixture
from carom.kernel.state.ball import NONE
from carom.kernel.state.books import Bulk
from carom.kernel.state.joints import FIXED
from carom.kernel.state.results import TIME_UP
from carom.kernel.state.scratch import MOST_SENSORS
from carom.kernel.state.solids import TERRAIN, Fixture
from carom.kernel.state.world import World
from carom.kernel.structs import Span
from carom.kernel.vectors import INF, UP, Vec

SHAPE = row_of(ShapeDef)
_SHAPE_WORDS, _FIXTURE_WORDS = size_of(ShapeDef), size_of(Fixture)
_REACH, _DEPTH = 2.0**20, 128.0
"""m. Of the ground's slabs. Larger ones would have coarser edges and tops."""
_HEADROOM = 1.0
"""m. From a terrain's lowest point down to the floor, which catches a ball that has got under a raised rim."""


@kernel
def tally(total: Bulk, part: Bulk, sign: int) -> None:
    total.fixtures += sign * part.fixtures
    total.solids += sign * part.solids
    total.sensors += sign * part.sensors
    total.triangles += sign * part.triangles
    total.heights += sign * part.heights
    total.shapes += sign * part.shapes


@kernel
def drop_unused_surfaces(world: World) -> int:
    """Returns how many are left. The library must be the world's own."""
    shelf, solids = world.books.library.surfaces, world.books.library.solids.assets
    used = tick_list(shelf)
    for index in range(solids.size):
        for place in range(packed_of(solids[index]).materials.size if solids[index] != 0 else 0):
            used[packed_of(solids[index]).materials[place]] = 1
    return drop_unused(shelf)


@kernel
def _shelve_surfaces(world: World, shapes: Span[ShapeDef], sheds: bool) -> int:
    """Number the surfaces that are new, and tell the balls of them. A full shelf first `sheds` those that have gone."""
    shelf, added, taught = world.books.library.surfaces, False, sheds
    for place in range(shapes.size):
        for which in range(surface_count(shapes[place])):
            surface = surface_of(shapes[place], which)
            if material_of(shelf, surface) != NONE:
                continue
            full = vacancy(shelf) == shelf.assets.size
            if sheds and full and not added:
                if 2 * drop_unused_surfaces(world) > shelf.assets.size and widen(shelf, 2 * shelf.assets.size):
                    rehash(shelf)
                return _shelve_surfaces(world, shapes, False)
            made = asset_of(SURFACE, surface, 1) if not full or widen(shelf, max(2 * shelf.assets.size, 2)) else 0
            if full:
                rehash(shelf)
            if made == 0:
                return fail(world.books.loans.fault, faults.NO_MEMORY)
            number = vacancy(shelf)
            put(shelf, number, made)
            added, taught = True, taught and teach_kinds(world, number)
    return renew_kinds(world, medium_of(world)) if added and not taught else 0


@kernel
def _first_sensor(world: World, count: int) -> int:
    """The lowest run of so many bits that no sensor has."""
    solids, first, moved = world.books.library.solids.assets, 0, count > 0
    while moved:
        moved = False
        for index in range(solids.size):
            if solids[index] != 0:
                start = world.fixtures[index].first_sensor
                end = start + packed_of(solids[index]).bulk.sensors
                if max(start, first) < min(end, first + count):
                    first, moved = end, True
    return first


@kernel
def _note_gap(world: World, left: float, near: float, right: float, far: float, floor: float) -> None:
    """There must be room. A gap stays when its terrain has gone, so the ground never closes on a ball."""
    books = world.books
    for place in range(books.gap_count):
        gap = books.gaps[place]
        if gap.left == left and gap.near == near and gap.right == right and gap.far == far and gap.floor == floor:
            return
    gap = books.gaps[books.gap_count]
    gap.left, gap.near, gap.right, gap.far, gap.floor = left, near, right, far, floor
    books.gap_count += 1
    books.uncut = True


@kernel
def _pits_of(world: World, fixture: Fixture, notes: bool) -> int:
    """Count, or note, the gaps that its terrains need: one under each that reaches down to z = 0."""
    count = 0
    for place in range(fixture.shapes.size if world.books.has_ground else 0):
        shape = fixture.shapes[place]
        if shape.form == TERRAIN and shape.sheet.lowest <= 0.0:
            low, high = shape.sheet.corner, far_corner(shape.sheet)
            count += 1
            if notes:
                _note_gap(world, low.x, low.y, high.x, high.y, shape.sheet.lowest - _HEADROOM)
    return count


@kernel
def forget_solid(world: World, index: int) -> None:
    """It must be out of the index, and the library the world's own."""
    shelf = world.books.library.solids
    tally(world.books.bulk, packed_of(shelf.assets[index]).bulk, -1)
    release(shelf.assets[index])
    clear_words(address_of(world.fixtures[index]), _FIXTURE_WORDS)
    shelf.assets[index] = world.books.solid_handles[index] = 0
    shelf.vacant = min(shelf.vacant, index)


@kernel
def _install(world: World, index: int, made: int) -> int:
    """Put a packed asset in a place, which only the ground may hold already."""
    books, packed = world.books, packed_of(made)
    shelf, bulk, fault = books.library.solids, books.bulk, books.loans.fault
    first, size = _first_sensor(world, packed.bulk.sensors), shelf.assets.size
    size = size if index < size else max(2 * size, 1)
    places = 0 if index < world.fixtures.size else index + 1 + index // 16 * 4  # a small world has none to spare
    words, gaps = (
        -(-(first + packed.bulk.sensors) // WORD_BITS),
        books.gap_count + _pits_of(world, packed.fixture, False),
    )
    slabs = packed_of(shelf.assets[0]).bulk.solids if books.has_ground and index > 0 else 0
    tally(bulk, packed.bulk, 1)
    crowded = (index > 0 or not books.has_ground) and bulk.solids - slabs > given.MOST_SOLIDS
    crowded |= bulk.sensors > MOST_SENSORS or bulk.triangles > given.MOST_TRIANGLES
    crowded |= bulk.heights > given.MOST_HEIGHTS or gaps > given.MOST_GAPS
    jointed = packed.joint.sort != FIXED
    fits = not crowded and make_room(world, 0, places, words, gaps, True, 0, jointed) and widen(shelf, size)
    scratch = borrow(world) if fits else 0
    if scratch == 0:
        tally(bulk, packed.bulk, -1)
        return fail(fault, faults.TOO_MANY if crowded else faults.NO_MEMORY)
    handle = books.solid_handles[index]
    if handle != 0:
        remove_fixture(world, scratch_at(scratch), index)
        forget_solid(world, index)
    world.fixtures[index] = packed.fixture
    world.fixtures[index].first_sensor = first
    if jointed:
        world.fixtures[index].joint = index + 1
        world.joints[index] = packed.joint
    stuck = add_fixture(world, scratch_at(scratch), index, handle == 0)
    give_back(world, scratch)
    if stuck != NONE:
        tally(bulk, packed.bulk, -1)
        clear_words(address_of(world.fixtures[index]), _FIXTURE_WORDS)
        return fail(fault, faults.NO_ROOM, 0, 0.0, books.tags[stuck].handle)
    shelf.assets[index] = made
    books.solid_handles[index] = handle if handle != 0 else new_handle(world, SOLID_BIT + index)
    _pits_of(world, packed.fixture, True)
    return books.solid_handles[index]


@kernel
def _add(world: World, shapes: Span[ShapeDef], is_ground: bool) -> int:
    """From checked shapes. Returns the handle, or a fault."""
    fault = world.books.loans.fault
    made = asset_of(SHAPE, address_of(shapes), shapes.size) if own_library(world) else 0
    if made == 0:
        return fail(fault, faults.NO_MEMORY)
    library = world.books.library
    for place in range(shapes.size):
        world.ignoring |= shapes[place].ignores.values.size > 0
    code = _shelve_surfaces(world, shapes, True)
    code = code if code < 0 else pack_solid(fault, made, library.surfaces)
    code = code if code < 0 else _install(world, 0 if is_ground else vacancy(library.solids), made)
    if code < 0:
        release(made)
        drop_unused_surfaces(world)
    return code


@kernel
def _slabs(world: World, reach: float, shapes: Span[ShapeDef]) -> int:
    """Count, or fill in, the boxes around the gaps, in strips along x. They start at the second shape."""
    gaps, count, left = world.books.gaps, 1, -reach
    while left < reach:
        right, start = reach, -reach
        for place in range(world.books.gap_count):
            for edge in (gaps[place].left, gaps[place].right):
                right = min(right, edge) if edge > left else right
        while start < reach:
            low = high = reach
            for place in range(world.books.gap_count):
                gap = gaps[place]
                if gap.left <= left and right <= gap.right and gap.far > start and gap.near < low:
                    low, high = gap.near, gap.far
            if low > start and count < shapes.size:
                box, shapes[count].shape = shapes[count].box, given.A_BOX
                box.center = Vec((left + right) / 2.0, (start + low) / 2.0, -_DEPTH / 2.0)
                box.size = Vec(right - left, low - start, _DEPTH)
            count, start = count + (low > start), high
        left = right
    return count


@kernel
def lay_ground(world: World, surface: SurfaceDef) -> int:
    """A plane, or slabs around the gaps, as fixture 0."""
    books, reach, floor = world.books, 0.0, INF
    for place in range(books.gap_count):
        gap = books.gaps[place]
        reach, floor = max(reach, abs(gap.left), abs(gap.near), abs(gap.right), abs(gap.far)), min(floor, gap.floor)
    count = _slabs(world, _REACH + reach, span_at(0, 0)) if books.gap_count > 0 else 1
    shapes = shapes_at(allocate(count * _SHAPE_WORDS), count)
    if address_of(shapes) == 0:
        return fail(books.loans.fault, faults.NO_MEMORY)
    for place in range(count):
        shapes[place].surface, shapes[place].layer = surface, given.GROUND_LAYER
        shapes[place].pivot = shapes[place].one_way = shapes[place].joint.axis = Vec(UNSET, 0.0, 0.0)
        shapes[place].breaks_after = shapes[place].joint.inertia = UNSET
    shapes[0].plane.normal = UP
    if books.gap_count > 0:
        shapes[0].plane.point = Vec(0.0, 0.0, floor)
        _slabs(world, _REACH + reach, shapes)
    code = _add(world, shapes, True)
    free(address_of(shapes))
    books.uncut &= code < 0
    return code


@kernel
def cut_ground(world: World) -> int:
    """It waits until the ground is next needed, so that a scene of many terrains is cut once."""
    if not settle(world):
        return fail(world.books.loans.fault, faults.NO_MEMORY)
    if not world.books.uncut:
        return 0
    return lay_ground(world, shapes_at(asset_at(world.books.library.solids.assets[0]).definition, 1)[0].surface)


@Entry
def world_add_solid(world: World, shapes: ShapeDef, count: int) -> int:
    """Add shapes that act as one solid or sensor, and return its handle. A ball in its way is pushed clear."""
    return add_shapes(world, shapes, count)


@kernel
def add_shapes(world: World, shapes: ShapeDef, count: int) -> int:
    fault = world.books.loans.fault
    if not 0 < count <= given.MOST_SOLIDS + MOST_SENSORS:
        return fail(fault, faults.NULL)
    if check(fault, SHAPE, address_of(shapes), count) < 0:
        return fault.code
    if not settle(world):
        return fail(fault, faults.NO_MEMORY)
    handle = _add(world, shapes_at(address_of(shapes), count), False)
    if handle > 0:
        world.books.status = TIME_UP
    if handle > 0 and world.in_play > 0:
        cut_ground(world)
    return handle


@Entry
def world_restore_gap(world: World, left: float, near: float, right: float, far: float, floor: float) -> int:
    """Open a pit that a saved world's ground had."""
    books = world.books
    if not (-4e9 <= left < right <= 4e9 and -4e9 <= near < far <= 4e9 and -1e12 <= floor <= 0.0 and books.has_ground):
        return fail(books.loans.fault, faults.DAMAGED)
    if books.gap_count >= given.MOST_GAPS:
        return fail(books.loans.fault, faults.TOO_MANY)
    if not (settle(world) and make_room(world, 0, 0, 0, books.gap_count + 1, False)):
        return fail(books.loans.fault, faults.NO_MEMORY)
    _note_gap(world, left, near, right, far, floor)
    return 0
