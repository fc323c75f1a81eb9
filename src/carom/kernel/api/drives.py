"""Sets how solids travel and turn, and what pushes those on joints."""

from carom.kernel.api import faults
from carom.kernel.api.arena import scratch_at
from carom.kernel.api.definitions import RADIANS, UNSET, Arguments
from carom.kernel.api.faults import fail
from carom.kernel.api.joints import is_along
from carom.kernel.api.poses import movable
from carom.kernel.api.rules import check_number, check_vector, row_of
from carom.kernel.api.worlds import close_edit, open_world
from carom.kernel.dialect import Entry, kernel
from carom.kernel.move.fields import STRONGEST
from carom.kernel.move.joints import arm_of, is_jointed, joint_state
from carom.kernel.schedule.joint_edits import drive_joint
from carom.kernel.schedule.solid_edits import move_fixture, turn_fixture
from carom.kernel.state.joints import HINGE, SLIDER
from carom.kernel.state.world import World, joint_of
from carom.kernel.vectors import INF, ZERO, Vec, is_zero, norm

_VELOCITY, _RATE, _PIVOT, _BY_DEG = (row_of(Arguments, name) for name in ("velocity", "spin_rate", "pivot", "by_deg"))
_ROUNDED = 1e-9
"""m. How far a pivot that is given may be from a hinge's own."""


@kernel
def _drivable(world: World, solid: int) -> int:
    index = movable(world, solid)
    return fail(world.books.loans.fault, faults.FIXED_FIELD) if index >= 0 and world.fixtures[index].is_field else index


@kernel
def _set_rate(world: World, index: int, sort: int, motion: Vec) -> int:
    """Of a joint that must be of a sort."""
    joint = joint_of(world, world.fixtures[index])
    if not (is_zero(motion) or (joint.sort == sort and is_along(joint, motion))):
        return fail(world.books.loans.fault, faults.OFF_JOINT)
    if joint.sort != sort or motion @ joint.axis == joint_state(world, world.fixtures[index], world.clock.time)[1]:
        return 0
    scratch = open_world(world)
    if scratch < 0:
        return scratch
    drive_joint(world, scratch_at(scratch), index, motion @ joint.axis, joint.drive, joint.push)
    return close_edit(world, scratch)


@kernel
def push_solid(world: World, index: int, force: Vec, torque: Vec) -> int:
    """Its joint bears all that is not along it."""
    if not is_jointed(world, index):
        return fail(world.books.loans.fault, faults.NO_JOINT)
    fixture = world.fixtures[index]
    joint = joint_of(world, fixture)
    drive = (torque if joint.sort == HINGE else force) @ joint.axis
    push = force if joint.sort == HINGE else ZERO
    if drive == joint.drive and is_zero(push - joint.push):
        return 0
    if (abs(drive) + norm(push) * norm(joint.centre)) * arm_of(world, fixture) > STRONGEST * joint.inertia:
        return fail(world.books.loans.fault, faults.HARD_DRIVE)
    scratch = open_world(world)
    if scratch < 0:
        return scratch
    drive_joint(world, scratch_at(scratch), index, joint_state(world, fixture, world.clock.time)[1], drive, push)
    return close_edit(world, scratch)


@Entry
def world_move(world: World, solid: int, velocity: Vec) -> int:
    """Set the velocity of a solid or sensor. It keeps it until the next move, or until it squeezes a ball."""
    fault, index = world.books.loans.fault, _drivable(world, solid)
    if index < 0 or check_vector(fault, _VELOCITY, velocity) < 0:
        return fault.code
    if is_jointed(world, index):
        return _set_rate(world, index, SLIDER, velocity)
    scratch = open_world(world)
    if scratch < 0:
        return scratch
    move_fixture(world, scratch_at(scratch), index, velocity)
    return close_edit(world, scratch, False)


@Entry
def world_turn(world: World, solid: int, spin_rate: Vec, pivot: Vec, by_deg: float) -> int:
    """Set the spin of a solid or sensor, about a pivot in the world. It stops by itself after so many degrees."""
    fault, index = world.books.loans.fault, _drivable(world, solid)
    if index < 0 or check_vector(fault, _RATE, spin_rate) < 0 or check_vector(fault, _PIVOT, pivot) < 0:
        return fault.code
    if is_jointed(world, index):
        if by_deg != UNSET or (pivot.x != UNSET and norm(pivot - world.fixtures[index].placement.anchor) > _ROUNDED):
            return fail(fault, faults.OFF_JOINT)
        return _set_rate(world, index, HINGE, spin_rate)
    scratch = fault.code if check_number(fault, _BY_DEG, by_deg) < 0 else open_world(world)
    if scratch < 0:
        return scratch
    angle = INF if by_deg == UNSET else by_deg * RADIANS
    turn_fixture(world, scratch_at(scratch), index, spin_rate, pivot, pivot.x != UNSET, angle)
    return close_edit(world, scratch, False)
