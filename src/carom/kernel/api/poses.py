"""Reads where a solid is, and gives a saved world its poses and its clock."""

from carom.kernel.addresses import address_of
from carom.kernel.api import faults
from carom.kernel.api.definitions import UNSET, Arguments, SolidState
from carom.kernel.api.faults import fail
from carom.kernel.api.rules import check, check_number, row_of
from carom.kernel.api.shelves import index_of
from carom.kernel.broad.index import reindex
from carom.kernel.dialect import Entry, kernel
from carom.kernel.geometry.poses import pose_at
from carom.kernel.move.joints import is_jointed, joint_state, seat
from carom.kernel.state.joints import HINGE
from carom.kernel.state.results import STOPPED
from carom.kernel.state.world import World, joint_of
from carom.kernel.vectors import INF, UP, X_AXIS, Y_AXIS, ZERO, Vec, cross, is_zero, norm

_SOLID_STATE, _TIME = row_of(SolidState), row_of(Arguments, "time")
_ROUGHEST = 1e-3
"""How far a typed rotation matrix may be from a true one."""


@kernel
def movable(world: World, solid: int) -> int:
    index = index_of(world, solid)
    return fail(world.books.loans.fault, faults.FIXED_GROUND) if index == 0 and world.books.has_ground else index


@kernel
def true_axes(x: Vec, y: Vec, z: Vec) -> tuple[Vec, Vec, Vec]:
    """Zeros if they are far from those of a turn."""
    twist, error = cross(x, y) - z, 0.0
    for part in (x @ x - 1.0, y @ y - 1.0, z @ z - 1.0, x @ y, y @ z, z @ x, twist.x, twist.y, twist.z):
        if not abs(part) <= _ROUGHEST:
            return ZERO, ZERO, ZERO
        error = max(error, abs(part))
    if error <= 1e-14:
        return x, y, z
    z = z / norm(z)
    y = cross(z, x) / norm(cross(z, x))
    return cross(y, z), y, z


@Entry
def world_pose(world: World, solid: int, out: SolidState) -> int:
    """How a solid or sensor has moved and turned from where it was added, and how it goes on."""
    index = index_of(world, solid)
    if index < 0:
        return index
    placement, now = world.fixtures[index].placement, world.clock.time
    pose = pose_at(placement, now)
    out.pivot, out.offset, out.x, out.y, out.z = pose.anchor, pose.offset, pose.x, pose.y, pose.z
    out.velocity, out.spin, out.moved = placement.velocity, placement.spin, placement.moved
    out.turn_left = (placement.stops_at - now) * norm(placement.spin) if placement.stops_at < INF else UNSET
    out.bounces_left = world.fixtures[index].bounces_left
    out.position = out.speed = out.drive = UNSET
    out.push = ZERO
    if is_jointed(world, index):
        joint = joint_of(world, world.fixtures[index])
        out.position, out.speed = joint_state(world, world.fixtures[index], now)
        motion, out.drive, out.push = joint.axis * out.speed, joint.drive, joint.push
        out.velocity, out.spin = (ZERO, motion) if joint.sort == HINGE else (motion, ZERO)
    return 0


@Entry
def world_restore_pose(world: World, solid: int, state: SolidState) -> int:
    """Give a solid of a saved world its state, before any ball is added. What is UNSET stays as its shapes say."""
    fault, index = world.books.loans.fault, movable(world, solid)
    if index < 0 or check(fault, _SOLID_STATE, address_of(state), 1) < 0:
        return fault.code
    x, y, z = true_axes(state.x, state.y, state.z)
    if is_zero(x):
        return fail(fault, faults.BAD_ROTATION)
    fixture, now = world.fixtures[index], world.clock.time
    placement = fixture.placement
    fixture.bounces_left = state.bounces_left if state.bounces_left > 0 else fixture.bounces_left
    if not state.moved:
        return 0
    if is_jointed(world, index):
        joint = joint_of(world, fixture)
        joint.position = joint.position if state.position == UNSET else min(max(state.position, joint.low), joint.high)
        joint.rate, joint.drive = (
            0.0 if state.speed == UNSET else state.speed,
            0.0 if state.drive == UNSET else state.drive,
        )
        joint.stop, joint.due, joint.push = joint.position, now, state.push
        seat(joint, placement, now)
        reindex(world, index)
        return 0
    placement.moved, placement.since, placement.offset, placement.velocity = True, now, state.offset, state.velocity
    placement.x, placement.y, placement.z = x, y, z
    placement.rotated = not (is_zero(x - X_AXIS) and is_zero(y - Y_AXIS) and is_zero(z - UP))
    placement.spin = placement.spin if state.spin.x == UNSET else state.spin
    placement.anchor = placement.anchor if state.pivot.x == UNSET else state.pivot
    if state.turn_left != UNSET and norm(placement.spin) > 0.0:
        placement.turn_left, placement.stops_at = state.turn_left, now + state.turn_left / norm(placement.spin)
    reindex(world, index)
    return 0


@Entry
def world_restore_clock(world: World, time: float, status: int) -> int:
    """Give a saved world its time and status, after its solids are added and before its balls."""
    if check_number(world.books.loans.fault, _TIME, time) < 0:
        return world.books.loans.fault.code
    world.clock.time, world.books.status = time, min(max(status, 0), STOPPED)
    return 0
