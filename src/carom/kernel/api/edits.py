"""Places, resizes and removes what a world holds."""

from carom.kernel.addresses import address_of, copy_words, struct_at
from carom.kernel.api import faults
from carom.kernel.api.arena import close_world, scratch_at
from carom.kernel.api.balls import overlap_fault
from carom.kernel.api.definitions import RADIANS, UNSET, Arguments, BallDef, LaunchDef
from carom.kernel.api.faults import fail
from carom.kernel.api.heap import allocate, free, size_of
from carom.kernel.api.joints import is_along, position_for
from carom.kernel.api.kinds import ball_of, kind_for, kind_of
from carom.kernel.api.packing import turned_axes
from carom.kernel.api.poses import movable, true_axes
from carom.kernel.api.rules import check_number, check_vector, row_of
from carom.kernel.api.shelves import SOLID_BIT, index_of, is_tether, own_library, playing_slot, slot_of, tether_of
from carom.kernel.api.solids import forget_solid
from carom.kernel.api.tethers import check_tethers, cut_tether
from carom.kernel.api.worlds import close_edit, open_world
from carom.kernel.dialect import Entry, inlined, kernel
from carom.kernel.move.joints import is_jointed, joint_state
from carom.kernel.schedule.ball_edits import OVERLAPS, remove_ball
from carom.kernel.schedule.joint_edits import place_joint
from carom.kernel.schedule.resizing import resize_ball
from carom.kernel.schedule.shoving import CRAMPED, place_ball
from carom.kernel.schedule.solid_edits import place_fixture, remove_fixture
from carom.kernel.state.ball import NONE
from carom.kernel.state.joints import HINGE
from carom.kernel.state.world import World, joint_of
from carom.kernel.vectors import ZERO, Vec, is_zero

_OFFSET, _ROTATION = row_of(Arguments, "offset"), row_of(Arguments, "rotation_deg")
_POSITION = row_of(LaunchDef, "position")
_RADIUS, _MASS, _OVER = row_of(BallDef, "radius"), row_of(Arguments, "mass"), row_of(Arguments, "over")
_BALL_WORDS = size_of(BallDef)
_ROUNDED = 1e-9
"""How far past its limit a joint may be asked to go."""


@kernel
def _close_trial(world: World, scratch: int, done: bool) -> None:
    """An edit that was refused leaves the status too as it was."""
    if done:
        close_edit(world, scratch)
    else:
        close_world(world, scratch)


@kernel
def _set_position(world: World, index: int, position: float) -> int:
    fault, joint = world.books.loans.fault, joint_of(world, world.fixtures[index])
    if position == UNSET:
        return fail(fault, faults.OFF_JOINT)
    if not joint.low - _ROUNDED <= position <= joint.high + _ROUNDED:
        return fail(fault, faults.PAST_LIMIT, 0, position / RADIANS if joint.sort == HINGE else position)
    if position == joint_state(world, world.fixtures[index], world.clock.time)[0]:
        return 0
    scratch = open_world(world)
    if scratch < 0:
        return scratch
    stuck = place_joint(world, scratch_at(scratch), index, min(max(position, joint.low), joint.high))
    _close_trial(world, scratch, stuck == NONE)
    return 0 if stuck == NONE else fail(fault, faults.NO_ROOM, 0, 0.0, world.books.tags[stuck].handle)


@Entry
def world_has(world: World, thing: int) -> bool:
    """Whether a handle is that of a ball, solid, sensor or tether that has not been removed or broken."""
    if is_tether(thing):
        return tether_of(world, thing) >= 0
    return (index_of(world, thing) if thing & SOLID_BIT else slot_of(world, thing)) >= 0


@Entry
def world_remove(world: World, thing: int) -> int:
    """Take out a ball, a solid, a sensor or a tether."""
    if is_tether(thing):
        return cut_tether(world, thing)
    place = movable(world, thing) if thing & SOLID_BIT else slot_of(world, thing)
    if place >= 0 and thing & SOLID_BIT != 0 and not own_library(world):
        return fail(world.books.loans.fault, faults.NO_MEMORY)
    scratch = place if place < 0 else open_world(world)
    if scratch < 0:
        return scratch
    if thing & SOLID_BIT:
        remove_fixture(world, scratch_at(scratch), place)
        forget_solid(world, place)
    else:
        remove_ball(world, scratch_at(scratch), place)
        world.bodies[place].kind = struct_at(0)
        world.books.tags[place].handle = 0
    close_world(world, scratch, thing & SOLID_BIT != 0)
    return 0


@kernel
def _place(world: World, solid: int, offset: Vec, x: Vec, y: Vec, z: Vec, angles: Vec) -> int:
    """Angles about a hinge's own axis tell its whole turns too."""
    fault, index = world.books.loans.fault, movable(world, solid)
    if index < 0 or check_vector(fault, _OFFSET, offset) < 0:
        return fault.code
    if is_jointed(world, index) and not is_zero(x):
        joint, now = (
            joint_of(world, world.fixtures[index]),
            joint_state(world, world.fixtures[index], world.clock.time)[0],
        )
        near = angles @ joint.axis * RADIANS if angles.x != UNSET and is_along(joint, angles) else now
        return _set_position(world, index, position_for(joint, near, offset, x, y, z))
    scratch = fail(fault, faults.BAD_ROTATION) if is_zero(x) else open_world(world)
    if scratch < 0:
        return scratch
    stuck = place_fixture(world, scratch_at(scratch), index, offset, x, y, z)
    _close_trial(world, scratch, stuck == NONE)
    return 0 if stuck == NONE else fail(fault, faults.NO_ROOM, 0, 0.0, world.books.tags[stuck].handle)


@kernel
def _place_ball(world: World, ball: int, position: Vec) -> int:
    fault, slot = world.books.loans.fault, playing_slot(world, ball)
    if slot < 0 or check_vector(fault, _POSITION, position) < 0 or check_tethers(world, slot, position) < 0:
        return fault.code
    scratch = fail(fault, faults.TOO_LOW, _POSITION, UNSET) if position.x == UNSET else open_world(world)
    if scratch < 0:
        return scratch
    outcome = place_ball(world, scratch_at(scratch), slot, position)
    code = overlap_fault(world, scratch_at(scratch)) if outcome == OVERLAPS else 0
    _close_trial(world, scratch, outcome == 0)
    return fail(fault, faults.CRAMPED) if outcome == CRAMPED else code


@inlined
def _definition_at(address: int) -> BallDef:
    return struct_at(address)


@kernel
def _resized_kind(world: World, slot: int, radius: float, mass: float) -> int:
    """Its number in the library, or a fault."""
    block = allocate(_BALL_WORDS)
    if block == 0:
        return fail(world.books.loans.fault, faults.NO_MEMORY)
    copy_words(block, address_of(ball_of(world.books.library.kinds.assets[world.books.tags[slot].kind])), _BALL_WORDS)
    ball = _definition_at(block)
    ball.radius, ball.mass = radius, ball.mass if mass == UNSET else mass
    number = kind_for(world, ball)
    free(block)
    return number


@Entry
def world_resize(world: World, ball: int, radius: float, mass: float, over: float) -> int:
    """Grow or shrink a ball over so many seconds, and push its neighbours aside. It keeps its mass if that is UNSET."""
    fault, slot = world.books.loans.fault, playing_slot(world, ball)
    for row, value in ((_RADIUS, radius), (_MASS, mass), (_OVER, over)):
        if slot < 0 or check_number(fault, row, value) < 0:
            return fault.code
    number = _resized_kind(world, slot, radius, mass)
    scratch = number if number < 0 else open_world(world)
    if scratch < 0:
        return scratch
    fits = resize_ball(world, scratch_at(scratch), slot, kind_of(world.books.library.kinds.assets[number]), over)
    if fits:
        world.books.tags[slot].kind = number
    _close_trial(world, scratch, fits)
    return 0 if fits else fail(fault, faults.CRAMPED)


@Entry
def world_place(world: World, thing: int, offset: Vec, rotation_deg: Vec) -> int:
    """Make a ball jump to a position, or a solid or sensor to a pose that is counted from where it was added.

    A ball in its way is pushed clear.
    """
    if thing & SOLID_BIT == 0:
        if rotation_deg.x != UNSET and not is_zero(rotation_deg):
            return fail(world.books.loans.fault, faults.TURNED_BALL)
        return _place_ball(world, thing, offset)
    if check_vector(world.books.loans.fault, _ROTATION, rotation_deg) < 0:
        return world.books.loans.fault.code
    angles = ZERO if rotation_deg.x == UNSET else rotation_deg
    x, y, z = turned_axes(angles)
    return _place(world, thing, offset, x, y, z, angles)


@Entry
def world_place_axes(world: World, solid: int, offset: Vec, x_axis: Vec, y_axis: Vec, z_axis: Vec) -> int:
    """The same, with the turn given by where it takes x, y and z."""
    x, y, z = true_axes(x_axis, y_axis, z_axis)
    return _place(world, solid, offset, x, y, z, Vec(UNSET, 0.0, 0.0))
