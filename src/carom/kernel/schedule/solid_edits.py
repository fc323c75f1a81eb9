"""Changes to a world's solids and sensors. Each releases the balls that it bears on, and alerts those that it may."""

from carom.kernel.broad.index import reindex
from carom.kernel.broad.nearby import Search, reaches
from carom.kernel.broad.queue import look_again
from carom.kernel.dialect import apart, inlined, kernel
from carom.kernel.geometry.boxes import boxes_meet
from carom.kernel.geometry.poses import local_point, pose_at, rebase, swept_bounds, world_point
from carom.kernel.move.fields import field_of, outline_from
from carom.kernel.move.plan import leave_support
from carom.kernel.resolve.island.walls import SURVEY_REACH
from carom.kernel.resolve.joints import plan_joint
from carom.kernel.resolve.waking import forget_walls, wake
from carom.kernel.schedule.ball_edits import note_sensors
from carom.kernel.schedule.clearing import try_clearing
from carom.kernel.schedule.trials import carry_out, note_shoved
from carom.kernel.state.ball import CAPTURED, FREE, MEETS_SHAPE, NONE, RESTING, Body
from carom.kernel.state.scratch import Scratch
from carom.kernel.state.solids import Fixture
from carom.kernel.state.world import World, begin, fixture_of, joint_of
from carom.kernel.tolerances import LOOK_AHEAD, ROUNDING, SKIN
from carom.kernel.vectors import INF, UP, X_AXIS, Y_AXIS, ZERO, Vec, cube, is_zero, norm


@inlined
def _region(world: World, index: int) -> tuple[Vec, Vec]:
    """No ball whose extent is outside it can be touching the fixture, be due to, or count on its staying away."""
    low, high = swept_bounds(world.fixtures[index], world.now, world.now + LOOK_AHEAD)
    margin = cube(SURVEY_REACH * world.largest_radius)
    return low - margin, high + margin


@inlined
def _may_meet(world: World, body: Body, index: int, until: float) -> bool:
    extent = world.extents[body.index]
    return reaches(world, world.fixtures[index], Search(extent.low, extent.high, 2.0 * SKIN * body.radius, until))


@kernel
def _disturb_field(world: World, fixture: Fixture) -> None:
    """Any ball that moves may be on its way there."""
    for ball in range(world.bodies.size):
        body = world.bodies[ball]
        if body.state < CAPTURED and (
            body.piece.mode != RESTING
            or field_of(fixture).endless
            or outline_from(fixture, body.piece.position)[0] <= body.radius
        ):
            wake(world, body)
            body.step = 0.0


@kernel
def disturb(world: World, index: int, jumps: bool) -> None:
    """Call it before a change to a fixture, and again after. If it `jumps`, its sensors may hold other balls."""
    if world.fixtures[index].is_field:
        _disturb_field(world, world.fixtures[index])
        return
    low, high = _region(world, index)
    for ball in range(world.extents.size):
        if not boxes_meet(low, high, world.extents[ball].low, world.extents[ball].high):
            continue
        body = world.bodies[ball]
        if body.island.leader != NONE:
            forget_walls(world, body, index)
        carried = body.support.shape != NONE and fixture_of(body.support.shape) == index
        if carried or (body.island.leader != NONE and _may_meet(world, body, index, world.now)):
            wake(world, body)
            carried = body.support.shape != NONE and fixture_of(body.support.shape) == index
        if carried:
            leave_support(world, body, FREE)
            body.step = 0.0
        awaited = body.due.kind >= MEETS_SHAPE and fixture_of(body.due.other) == index
        if awaited or _may_meet(world, body, index, body.due.time):
            look_again(world, body)
        if jumps:
            note_sensors(world, body)


@kernel
def _set_motion(world: World, index: int, velocity: Vec, spin: Vec, angle: float) -> None:
    """The fixture must have been disturbed and rebased."""
    placement = world.fixtures[index].placement
    placement.velocity = velocity
    placement.spin = spin if angle > 0.0 else ZERO
    placement.turn_left = 0.0 if is_zero(placement.spin) or angle == INF else angle
    placement.stops_at = world.now + angle / norm(spin) if placement.turn_left > 0.0 else INF
    reindex(world, index)
    disturb(world, index, False)


@inlined
def _angle_left(world: World, index: int) -> float:
    placement = world.fixtures[index].placement
    return placement.turn_left if placement.stops_at < INF else INF


@kernel
def _interrupt(world: World, index: int) -> None:
    disturb(world, index, False)
    rebase(world.fixtures[index].placement, world.now)


@kernel
def halt(world: World, index: int) -> None:
    world.altered = True
    _interrupt(world, index)
    _set_motion(world, index, ZERO, ZERO, 0.0)


@kernel
def end_turns(world: World) -> None:
    """Stop the first turn that is complete now, or plan the first joint that is due, in the order of the fixtures."""
    first = world.fixtures.size
    world.next_stop = INF
    for place in range(world.index.loose_count):
        index = world.index.loose[place]
        fixture = world.fixtures[index]
        stops_at = fixture.placement.stops_at if fixture.joint == 0 else joint_of(world, fixture).due
        world.next_stop = min(world.next_stop, stops_at)
        if stops_at <= world.now:
            first = min(first, index)
    if first == world.fixtures.size:
        return
    if world.fixtures[first].joint != 0:
        plan_joint(world, first)
    else:
        world.run.last_event = world.now
        _interrupt(world, first)
        _set_motion(world, first, world.fixtures[first].placement.velocity, ZERO, 0.0)


@kernel
def take_away(world: World, index: int) -> None:
    fixture = world.fixtures[index]
    fixture.present = False
    reindex(world, index)
    disturb(world, index, True)


@apart
def move_fixture(world: World, scratch: Scratch, index: int, velocity: Vec) -> None:
    """Saying the same again changes nothing, or results would depend on frames. That holds for a turn too."""
    begin(world, scratch)
    placement = world.fixtures[index].placement
    if not is_zero(velocity - placement.velocity):
        _interrupt(world, index)
        _set_motion(world, index, velocity, placement.spin, _angle_left(world, index))


@apart
def turn_fixture(
    world: World, scratch: Scratch, index: int, spin: Vec, pivot: Vec, has_pivot: bool, angle: float
) -> None:
    """The pivot is a place in the world now. The angle is infinite for a turn without end."""
    begin(world, scratch)
    placement = world.fixtures[index].placement
    pose = pose_at(placement, world.now)
    repivots = has_pivot and norm(pivot - pose.anchor - pose.offset) > ROUNDING * (
        norm(pose.anchor) + norm(pose.offset)
    )
    same = is_zero(spin - placement.spin) and placement.stops_at == INF and (angle == INF or is_zero(spin))
    if same and not repivots:
        return
    _interrupt(world, index)
    if repivots:
        placement.anchor = local_point(pose, pivot)
        placement.offset = world_point(pose, placement.anchor) - placement.anchor
    _set_motion(world, index, placement.velocity, spin, angle)


@kernel
def _make_room(world: World, index: int) -> None:
    carry_out(world)
    note_shoved(world)
    disturb(world, index, True)


@apart
def place_fixture(world: World, scratch: Scratch, index: int, offset: Vec, x: Vec, y: Vec, z: Vec) -> int:
    """Jump to a pose, given as `read_pose` gives it. Returns NONE, or with no change, a ball that has no room."""
    begin(world, scratch)
    fixture, new = world.fixtures[index], scratch.new_placement
    scratch.old_placement = scratch.new_placement = fixture.placement
    rebase(new, world.now)
    if is_zero(offset - new.offset) and is_zero(x - new.x) and is_zero(y - new.y) and is_zero(z - new.z):
        return NONE
    new.rotated = not (is_zero(x - X_AXIS) and is_zero(y - Y_AXIS) and is_zero(z - UP))
    new.x, new.y, new.z = x, y, z
    new.offset = offset
    fixture.placement = new
    reindex(world, index)
    stuck = try_clearing(world, index, scratch.old_placement)
    fixture.placement = scratch.old_placement
    if stuck == NONE:
        take_away(world, index)
        fixture.placement = new
        fixture.present = True
    reindex(world, index)
    if stuck == NONE:
        _make_room(world, index)
    return stuck


@apart
def add_fixture(world: World, scratch: Scratch, index: int, may_refuse: bool) -> int:
    """Bring in the fixture that has just been written. Returns as `place_fixture` does."""
    begin(world, scratch)
    fixture = world.fixtures[index]
    fixture.placement.since = world.now
    if fixture.joint != 0:
        joint_of(world, fixture).due = world.now
    reindex(world, index)
    stuck = try_clearing(world, index, fixture.placement)
    if stuck == NONE or not may_refuse:
        if stuck != NONE:
            scratch.shove_count = 0
        _make_room(world, index)
        return NONE
    fixture.present = False
    reindex(world, index)
    return stuck


@apart
def remove_fixture(world: World, scratch: Scratch, index: int) -> None:
    """Its shapes must be kept until this returns."""
    begin(world, scratch)
    take_away(world, index)
