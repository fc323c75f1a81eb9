"""Adds, kicks and reads balls."""

from carom.kernel.addresses import address_of, span_at, struct_at
from carom.kernel.api import faults
from carom.kernel.api.arena import close_world, make_room, own_caches, scratch_at, settle
from carom.kernel.api.definitions import (
    DEFAULT_LAYER,
    MOST_BALLS,
    RADIANS,
    UNSET,
    Arguments,
    BallDef,
    BallState,
    Bytes,
    LaunchDef,
)
from carom.kernel.api.faults import fail
from carom.kernel.api.heap import floats_at, words_at
from carom.kernel.api.kinds import kind_for, kind_of
from carom.kernel.api.packing import sin_cos_deg
from carom.kernel.api.rules import check, check_number, check_vector, row_of
from carom.kernel.api.shelves import new_handle, playing_slot, slot_of
from carom.kernel.api.worlds import close_edit, open_world, shed_surfaces
from carom.kernel.detect.set_down import resting_height
from carom.kernel.dialect import Entry, inlined, kernel
from carom.kernel.geometry.heights import far_corner
from carom.kernel.geometry.poses import local_point, pose_at
from carom.kernel.move.pieces import position_at, spin_at, velocity_at
from carom.kernel.move.turning import orient, set_orientation
from carom.kernel.schedule.ball_edits import FULL, OVERLAPS, add_ball, kick_ball, restore_ball
from carom.kernel.schedule.resizing import start_growth
from carom.kernel.state.ball import CAPTURED, NONE, Orientation
from carom.kernel.state.books import PLACE_MASK
from carom.kernel.state.results import TIME_UP
from carom.kernel.state.scratch import Scratch
from carom.kernel.state.solids import TERRAIN
from carom.kernel.state.world import World
from carom.kernel.structs import SLOT, Span, Struct
from carom.kernel.vectors import INF, ZERO, Vec

LAUNCH, _STATE = row_of(LaunchDef), row_of(BallState)
_VELOCITY, _SPIN, _X, _Y, _RADIUS = (row_of(Arguments, name) for name in ("velocity", "spin", "x", "y", "radius"))
POSITIONS, VELOCITIES, SPINS, ORIENTATIONS, RADII = range(5)
_FIRST_SLOTS = 4


class Point(Struct):
    position: Vec


@kernel
def _has_terrain_at_origin(world: World) -> bool:
    for index in range(world.fixtures.size if world.books.bulk.heights > 0 else 0):
        fixture = world.fixtures[index]
        for place in range(fixture.shapes.size):
            if fixture.shapes[place].form == TERRAIN:
                sheet = fixture.shapes[place].sheet
                origin = local_point(pose_at(fixture.placement, world.clock.time), ZERO)
                low, high = origin - sheet.corner, far_corner(sheet) - origin
                if min(low.x, low.y, high.x, high.y) >= 0.0:
                    return True
    return False


@kernel
def home_of(world: World, scratch: Scratch, radius: float) -> Vec:
    """Where a ball starts if it is given no position: on the ground, or a terrain, at the origin."""
    height = resting_height(world, scratch, 0.0, 0.0, radius, DEFAULT_LAYER) if _has_terrain_at_origin(world) else -INF
    return Vec(0.0, 0.0, height if height > -INF else radius if world.books.has_ground else 0.0)


@kernel
def overlap_fault(world: World, scratch: Scratch) -> int:
    contact, books = scratch.contact, world.books
    other = books.solid_handles[contact.fixture] if contact.other == NONE else books.tags[contact.other].handle
    return fail(books.loans.fault, faults.OVERLAP, 0, -contact.gap, other)


@kernel
def _enter(world: World, slot: int, kind: int) -> int:
    books = world.books
    if books.listed == books.order.size:
        books.listed = 0
        for place in range(books.order.size):
            handle = books.order[books.listed] = books.order[place]
            books.listed += books.tags[handle & PLACE_MASK].handle == handle
    handle = books.order[books.listed] = books.tags[slot].handle = new_handle(world, slot)
    books.tags[slot].kind = kind
    books.listed += 1
    return handle


@kernel
def _add(
    world: World, ball: BallDef, memo: int, position: Vec, velocity: Vec, spin: Vec, saved_at: float, radius: float
) -> int:
    """A saved ball has the time of its capture, or a negative one if it is in play. Any other's is UNSET."""
    number = kind_for(world, ball, memo)
    number = kind_for(world, ball, memo) if number < 0 and shed_surfaces(world) else number
    while number >= 0:
        address = open_world(world)
        if address < 0:
            return address
        scratch, kind = scratch_at(address), kind_of(world.books.library.kinds.assets[number])
        position = home_of(world, scratch, kind.radius) if position.x == UNSET else position
        if world.first_vacant >= MOST_BALLS:
            slot = fail(world.books.loans.fault, faults.TOO_MANY)
        else:
            if saved_at == UNSET:
                slot = add_ball(world, scratch, kind, position, velocity, spin)
            else:
                slot = restore_ball(
                    world, scratch, kind, position, velocity, spin, saved_at, kind.radius if radius == UNSET else radius
                )
            slot = (
                overlap_fault(world, scratch)
                if slot == OVERLAPS
                else 0
                if slot == FULL
                else _enter(world, slot, number)
            )
        close_world(world, address)
        if slot != 0:
            return slot
        if world.books.loans.unsettled != 0 or not make_room(
            world, max(2 * world.bodies.size, _FIRST_SLOTS), 0, 0, 0, False
        ):
            return fail(world.books.loans.fault, faults.NO_MEMORY)
    return number


@Entry.native
def aimed_launch(
    speed: float, elevation: float, heading: float, back_rpm: float, side_rpm: float, out: LaunchDef
) -> int:
    """As `Launch.aimed`, for hosts that have no sine of their own to hand. Angles are in degrees."""
    rise, run = sin_cos_deg(elevation)
    left, ahead = sin_cos_deg(heading)
    back, side = back_rpm * (6.0 * RADIANS), side_rpm * (6.0 * RADIANS)
    out.position, out.velocity = Vec(UNSET, 0.0, 0.0), Vec(speed * run * ahead, speed * run * left, speed * rise)
    out.spin = Vec(back * left - side * rise * ahead, -back * ahead - side * rise * left, side * run)
    out.orientation.x = out.orientation.y = out.orientation.z = 0.0
    out.orientation.w = 1.0
    return 0


@kernel
def _add_launched(world: World, ball: BallDef, memo: int, launch: LaunchDef) -> int:
    code = check(world.books.loans.fault, LAUNCH, address_of(launch), 1)
    handle = code if code < 0 else _add(world, ball, memo, launch.position, launch.velocity, launch.spin, UNSET, UNSET)
    if handle > 0:
        set_orientation(world.bodies[handle & PLACE_MASK].piece.orientation, launch.orientation)
        world.books.status = TIME_UP
    return handle


@Entry
def world_add_ball(world: World, definition: BallDef, launch: LaunchDef) -> int:
    """Put a ball in play, and return its handle. One that would overlap anything is refused."""
    return _add_launched(world, definition, 0, launch)


@Entry
def add_kept_ball(world: World, definition: BallDef, memo: Bytes, launch: LaunchDef) -> int:
    """For a host that keeps a definition unchanged, with a word that starts as 0. It is then checked only once."""
    return _add_launched(world, definition, address_of(memo), launch)


@Entry
def world_restore_ball(world: World, definition: BallDef, state: BallState) -> int:
    """Add a ball of a saved world, which may be captured or a little way into something."""
    if check(world.books.loans.fault, _STATE, address_of(state), 1) < 0:
        return world.books.loans.fault.code
    grows = state.grows_for > 0.0 and not state.captured
    if grows and not (settle(world) and own_caches(world)):
        return fail(world.books.loans.fault, faults.NO_MEMORY)
    saved_at = state.time if state.captured else -1.0
    handle = _add(world, definition, 0, state.position, state.velocity, state.spin, saved_at, state.radius)
    if handle > 0:
        body = world.bodies[handle & PLACE_MASK]
        set_orientation(body.piece.orientation, state.orientation)
        if grows:
            start_growth(world, body, state.grows_for)
    return handle


@Entry
def world_kick(world: World, ball: int, velocity: Vec, spin: Vec) -> int:
    """Set a ball's velocity, and its spin if one is given."""
    fault, slot = world.books.loans.fault, playing_slot(world, ball)
    if slot < 0 or check_vector(fault, _VELOCITY, velocity) < 0 or check_vector(fault, _SPIN, spin) < 0:
        return fault.code
    scratch = open_world(world)
    if scratch < 0:
        return scratch
    kick_ball(world, scratch_at(scratch), slot, velocity, spin, spin.x == UNSET)
    return close_edit(world, scratch, False)


@Entry
def world_state(world: World, ball: int, out: BallState) -> int:
    """A ball's present state. For a captured ball, its state when it was captured."""
    slot = slot_of(world, ball)
    if slot < 0:
        return slot
    piece, out.captured = world.bodies[slot].piece, world.bodies[slot].state == CAPTURED
    out.time = piece.start if out.captured else world.clock.time
    t = out.time - piece.start
    out.position, out.velocity, out.spin = position_at(piece, t), velocity_at(piece, t), spin_at(piece, t)
    orient(piece, t, out.orientation)
    grows = slot < world.caches.size and world.caches[slot].growth.active and not out.captured
    out.radius, out.grows_for = world.bodies[slot].radius, world.caches[slot].growth.finish - out.time if grows else 0.0
    return 0


@inlined
def is_in_play(world: World, handle: int) -> bool:
    slot = handle & PLACE_MASK
    return world.books.tags[slot].handle == handle and world.bodies[slot].state < CAPTURED


@inlined
def _vectors_at(address: int, count: int) -> Span[Vec]:
    return span_at(address, count)


@inlined
def _orientation_at(address: int) -> Orientation:
    return struct_at(address)


@Entry
def world_ball_count(world: World) -> int:
    """The number of balls in play. A captured ball is not among them."""
    return world.in_play


@Entry
def world_balls(world: World, buffer: Bytes, size: int) -> int:
    """Write the handles of the balls in play, as they were added, into so many bytes. Returns their number."""
    if size < SLOT * world.in_play:
        return fail(world.books.loans.fault, faults.TOO_SMALL, 0, float(SLOT * world.in_play))
    handles, order, count = words_at(address_of(buffer), world.in_play), world.books.order, 0
    for place in range(world.books.listed):
        if is_in_play(world, order[place]):
            handles[count] = order[place]
            count += 1
    return count


@Entry
def world_read(world: World, field: int, buffer: Bytes, size: int) -> int:
    """Write doubles for each of those balls.

    Field 0 is three for its position, 1 its velocity and 2 its spin; 3 is four for its orientation, and 4 its radius.
    """
    needed = SLOT * (4 if field == ORIENTATIONS else 1 if field == RADII else 3) * world.in_play
    if size < needed:
        return fail(world.books.loans.fault, faults.TOO_SMALL, 0, float(needed))
    if not POSITIONS <= field <= RADII:
        return fail(world.books.loans.fault, faults.NULL)
    return read_balls(world, field, address_of(buffer))


@kernel
def read_balls(world: World, field: int, buffer: int) -> int:
    values, order, count = _vectors_at(buffer, world.in_play), world.books.order, 0
    for place in range(world.books.listed):
        if is_in_play(world, order[place]):
            piece = world.bodies[order[place] & PLACE_MASK].piece
            t = world.clock.time - piece.start
            if field == POSITIONS:
                values[count] = position_at(piece, t)
            elif field == ORIENTATIONS:
                orient(piece, t, _orientation_at(buffer + 4 * SLOT * count))
            elif field == RADII:
                floats_at(buffer, world.in_play)[count] = world.bodies[order[place] & PLACE_MASK].radius
            else:
                values[count] = velocity_at(piece, t) if field == VELOCITIES else spin_at(piece, t)
            count += 1
    return count


@Entry
def world_set_down(world: World, radius: float, x: float, y: float, out: Point) -> int:
    """The centre of a ball that is lowered at (x, y) until it touches a solid. With x UNSET, its home."""
    fault = world.books.loans.fault
    for row, value in ((_RADIUS, radius), (_X, 0.0 if x == UNSET else x), (_Y, y)):
        if check_number(fault, row, value) < 0:
            return fault.code
    scratch = open_world(world)
    if scratch < 0:
        return scratch
    if x == UNSET:
        out.position = home_of(world, scratch_at(scratch), radius)
    else:
        out.position = Vec(x, y, resting_height(world, scratch_at(scratch), x, y, radius, DEFAULT_LAYER))
    close_world(world, scratch)
    return 0 if out.position.z > -INF else fail(fault, faults.NOTHING_BELOW)
