"""Gives a hinge or slider its pieces while no island does, and tells the balls around it of each."""

import math

from carom.kernel.broad.layers import felt_shapes
from carom.kernel.broad.nearby import shapes_at
from carom.kernel.broad.queue import instant, look_again
from carom.kernel.detect.touch import is_solid, point_seen_by
from carom.kernel.dialect import apart, inlined, kernel
from carom.kernel.geometry.boxes import boxes_meet
from carom.kernel.geometry.poses import reach_of, swept_bounds
from carom.kernel.geometry.shapes import nearest_patch
from carom.kernel.move.joints import (
    AT_LIMIT,
    PHASE,
    arm_of,
    free_acceleration_of,
    free_change,
    frequency_of,
    is_jointed,
    is_stopped,
    joint_state,
    lever_at,
    longest_piece,
    seat,
    set_pace,
    time_to_limit,
)
from carom.kernel.move.journal import has_log_room, report_limit
from carom.kernel.move.pieces import centre_now
from carom.kernel.polynomials import quadratic_root
from carom.kernel.resolve.solver import place_of
from carom.kernel.state.ball import NONE, Body
from carom.kernel.state.joints import HINGE, Linkage
from carom.kernel.state.scratch import Contact
from carom.kernel.state.solids import Fixture
from carom.kernel.state.world import World, fixture_of, joint_of, shape_of
from carom.kernel.tolerances import HUGE, LONGEST_STEP, LOOK_AHEAD, MOST_TRAVEL
from carom.kernel.vectors import INF, ZERO, Vec, cube

_LEFT_LIMIT = 1e-5
"""m. A joint that has been this far from its limit is reported again when it gets there."""
_WORK = 16
"""What a piece counts for, so that a spring that never stops is soon found to be endless."""
_CALM = 1e-7
"""m/s. A slower joint sleeps if its forces balance, or could swing it no faster."""


@kernel
def region_of(world: World, fixture: Fixture) -> tuple[Vec, Vec]:
    """Holds the extent of every ball that has counted on its piece, or that must."""
    margin = cube((1.0 + MOST_TRAVEL) * world.largest_radius)
    if joint_of(world, fixture).sort == HINGE:
        margin += cube(reach_of(fixture))
        return fixture.placement.anchor - margin, fixture.placement.anchor + margin
    low, high = swept_bounds(fixture, world.now, min(joint_of(world, fixture).due, world.now + LOOK_AHEAD))
    return low - margin, high + margin


@kernel
def alert(world: World, fixture: Fixture, stepping: bool) -> None:
    """Make the balls around it look again. If an island is `stepping`, its own are about to."""
    low, high = region_of(world, fixture)
    for ball in range(world.extents.size):
        if boxes_meet(low, high, world.extents[ball].low, world.extents[ball].high):
            body = world.bodies[ball]
            if body.island.leader != NONE:
                world.caches[ball].surveyed_for = -1.0
            if not (stepping and place_of(world.scratch.solver, ball) != NONE):
                look_again(world, body)


@inlined
def set_due(world: World, fixture: Fixture, time: float) -> None:
    joint_of(world, fixture).due = time
    world.next_stop = min(world.next_stop, time)


@apart
def cut_piece(world: World, index: int) -> None:
    """End a joint's piece now. Its solid then has its true rate, and is planned before time moves on."""
    fixture = world.fixtures[index]
    joint = joint_of(world, fixture)
    if joint.sort != HINGE and joint.due > world.now + 2.0 * instant(world.now):
        alert(world, fixture, False)
    joint.position, joint.rate = joint_state(world, fixture, world.now)
    if abs(joint.position - joint.stop) * arm_of(world, fixture) > _LEFT_LIMIT:
        joint.stop = HUGE
    if is_stopped(joint, joint.rate):
        if joint.stop != joint.position and has_log_room(world):
            way = joint.axis * -math.copysign(1.0, joint.rate)
            report_limit(world, index, way, abs(joint.rate) * joint.inertia)
        joint.rate, joint.stop = 0.0, joint.position
    seat(joint, fixture.placement, world.now)
    set_due(world, fixture, world.now)


@kernel
def start_piece(world: World, fixture: Fixture, change: float, step: float, end: float) -> None:
    """From the change of its rate in a step, which may be cut short."""
    joint = joint_of(world, fixture)
    joint.acceleration = change / step
    set_pace(joint, fixture.placement, joint.rate + 0.5 * change)
    set_due(world, fixture, end)


@apart
def plan_joint(world: World, index: int) -> None:
    cut_piece(world, index)
    fixture = world.fixtures[index]
    joint, arm = joint_of(world, fixture), arm_of(world, fixture)
    acceleration, frequency = free_acceleration_of(world, joint), frequency_of(world, joint)
    calm = abs(joint.rate) * arm <= _CALM
    pull = acceleration + joint.damping * joint.rate / joint.inertia
    if calm and (is_stopped(joint, pull) or abs(pull) * arm <= _CALM * max(frequency, 1e-3)):
        joint.rate = 0.0
        start_piece(world, fixture, 0.0, 1.0, INF)
    elif acceleration == 0.0 and frequency == 0.0:
        start_piece(world, fixture, 0.0, 1.0, world.now + time_to_limit(world, joint, joint.rate))
    else:
        step = min(longest_piece(world, fixture, acceleration, world.tolerance, PHASE, 0.0), LONGEST_STEP)
        for side, room in ((1.0, joint.high - joint.position), (-1.0, joint.position - joint.low)):
            if room < INF and (room > 0.0 or side * joint.rate < 0.0):
                step = min(step, quadratic_root(room + 0.5 * AT_LIMIT, -side * joint.rate, -0.5 * side * acceleration))
        step = max(step, instant(world.now))
        change = free_change(world, joint, step)
        if is_stopped(joint, joint.rate + 0.5 * change):  # it is back within the step
            change = -2.0 * joint.rate
        start_piece(
            world, fixture, change, step, world.now + min(step, time_to_limit(world, joint, joint.rate + 0.5 * change))
        )
    alert(world, fixture, False)
    world.run.work += _WORK
    world.run.travel += 1.0  # it gets somewhere, whatever the balls do
    world.run.last_event = world.now


@kernel
def rouse_joints(world: World, low: Vec, high: Vec) -> None:
    """Have those near a box planned again, after any island that steps now."""
    for place in range(world.index.loose_count):
        fixture = world.fixtures[world.index.loose[place]]
        if fixture.joint != 0:
            near, far = region_of(world, fixture)
            if boxes_meet(near, far, low, high):
                set_due(world, fixture, min(joint_of(world, fixture).due, world.now + instant(world.now)))


@kernel
def any_joint_moves(world: World) -> bool:
    moves = False
    for place in range(world.index.loose_count):
        fixture = world.fixtures[world.index.loose[place]]
        moves |= fixture.joint != 0 and (joint_of(world, fixture).due < INF or joint_of(world, fixture).rate != 0.0)
    return moves


@kernel
def yield_of(world: World, body: Body, contact: Contact) -> Vec:
    """A jointed solid's lever at a contact, over the root of its inertia. Against its limit, it has none."""
    fixture = world.fixtures[contact.fixture]
    lever = lever_at(world, fixture, body.piece.position - contact.normal * body.radius)
    if joint_of(world, fixture).rate == 0.0 and is_stopped(joint_of(world, fixture), -(lever @ contact.normal)):
        return ZERO
    return lever / math.sqrt(joint_of(world, fixture).inertia)


@kernel
def recoil(world: World, contact: Contact, impulse: Vec) -> None:
    """From the impulse on the ball. The joint's piece must have been cut."""
    fixture = world.fixtures[contact.fixture]
    joint = joint_of(world, fixture)
    joint.rate -= contact.recoil @ impulse / math.sqrt(joint.inertia)
    set_pace(joint, fixture.placement, joint.rate)


@inlined
def gear_of(linkage: Linkage, fixture: int) -> int:
    found = NONE
    for index in range(linkage.gear_count):
        found = index if linkage.gears[index].fixture == fixture else found
    return found


@kernel
def joint_near(world: World, body: Body, reach: float, wanted: int) -> int:
    """The wanted fixture, or with NONE any jointed one that has no gear, if it is within so many radii. Else NONE."""
    position, distance = centre_now(world, body), body.radius * (1.0 + reach)
    for place in range(felt_shapes(world, body, shapes_at(world, position, distance))):
        key = world.scratch.found[place]
        index = fixture_of(key)
        new = wanted == NONE and is_jointed(world, index) and gear_of(world.scratch.solver.linkage, index) == NONE
        if (new or index == wanted) and is_solid(world, key):
            point = point_seen_by(world, key, world.now, position)
            if nearest_patch(shape_of(world, key), point, distance).distance <= distance:
                return index
    return NONE
