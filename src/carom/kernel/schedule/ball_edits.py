"""Changes to a world's balls from outside, at the time on its clock."""

from carom.kernel.broad.grid import UNFILED, choose_cell_size, count_oversize, file_under, neighbours, refile, unfile
from carom.kernel.broad.layers import felt_shapes
from carom.kernel.broad.nearby import shapes_at
from carom.kernel.broad.queue import enqueue, enqueue_member, look_again, park, skin_box
from carom.kernel.broad.tethers import unchain
from carom.kernel.detect.solids import sensor_bit
from carom.kernel.detect.touch import is_sensed, is_solid, touch_shape_at
from carom.kernel.dialect import apart, kernel
from carom.kernel.move.pieces import centre_now
from carom.kernel.move.plan import launch, set_radius
from carom.kernel.resolve.joints import rouse_joints
from carom.kernel.resolve.waking import leave_island, wake
from carom.kernel.state.ball import CAPTURED, NONE, RESTING, ROLLING, STEPPING, VACANT, Body
from carom.kernel.state.joints import far_ball
from carom.kernel.state.kinds import Kind
from carom.kernel.state.scratch import Scratch
from carom.kernel.state.world import World, begin, drive_of, fixture_of, gravity_of, growth_of, pull_of
from carom.kernel.tolerances import HUGE, MOST_OVERSIZE, SMALLEST_CELL, START_OVERLAP
from carom.kernel.vectors import INF, ZERO, Vec, cube, is_zero, norm

SAVED_OVERLAP = 0.1
"""Radii. In place of START_OVERLAP for a ball of a saved world, which may have lain in a heap."""
OVERLAPS, FULL = -1, -2
"""Why a ball is not added."""


@kernel
def put_at(world: World, body: Body, position: Vec) -> None:
    body.piece.position = position
    park(world, body)
    if world.cell_size > 0.0:
        refile(world, body, position)


@kernel
def note_sensors(world: World, body: Body) -> None:
    """A ball that is put inside a sensor has not entered it, and likewise one that a sensor is put around."""
    words = world.inside.size // world.bodies.size
    if words == 0:
        return
    for word in range(words):
        world.inside[body.index * words + word] = 0
    position = centre_now(world, body)
    for place in range(felt_shapes(world, body, shapes_at(world, position, body.radius))):
        key = world.scratch.found[place]
        if not is_solid(world, key) and is_sensed(world, body, key, position):
            word, mask = sensor_bit(world, body, key)
            world.inside[word] |= mask


@kernel
def overlaps_solid(world: World, body: Body, position: Vec, allowed: float) -> bool:
    """If it does, the scratch's contact tells what, and by how much. A ball may start partway through a gate."""
    scratch = world.scratch
    contact = scratch.contact
    for place in range(felt_shapes(world, body, shapes_at(world, position, body.radius * max(1.0 - allowed, 0.0)))):
        key = scratch.found[place]
        if is_solid(world, key) and is_zero(world.fixtures[fixture_of(key)].one_way):
            touch_shape_at(world, body, key, world.now, position, contact)
            if contact.gap < -allowed * body.radius:
                return True
    return False


@kernel
def _overlaps(world: World, body: Body, allowed: float) -> bool:
    """The same for solids and balls."""
    if overlaps_solid(world, body, body.piece.position, allowed):
        return True
    scratch, contact = world.scratch, world.scratch.contact
    low, high = skin_box(body)
    for place in range(neighbours(world, body, low, high)):
        other = world.bodies[scratch.found[place]]
        contact.other = other.index
        contact.gap = norm(body.piece.position - centre_now(world, other)) - body.radius - other.radius
        if contact.gap < -allowed * min(body.radius, other.radius):
            return True
    return False


@kernel
def admit(world: World, body: Body, allowed: float) -> bool:
    """Bring a launched ball into play, unless it overlaps something by more radii than are allowed."""
    if world.cell_size > 0.0:
        refile(world, body, body.piece.position)
    if _overlaps(world, body, allowed):
        unfile(world, body.index)
        body.state = VACANT
        return False
    note_sensors(world, body)
    park(world, body)
    return True


@kernel
def _cut_tethers(world: World, body: Body) -> None:
    """Each keeps its handle, negated, for the events that the host has yet to take."""
    index = body.tether
    while index != NONE:
        tether = world.tethers[index]
        if far_ball(tether, body.index) != NONE:
            wake(world, world.bodies[far_ball(tether, body.index)])
        unchain(world, index)
        tether.handle, index = -tether.handle, body.tether


@kernel
def retire(world: World, body: Body, state: int) -> None:
    """Take a ball out of play."""
    if body.state < CAPTURED:
        leave_island(world, body)
        world.in_play -= 1
        if body.tether != NONE:
            _cut_tethers(world, body)
    unfile(world, body.index)
    extent = world.extents[body.index]
    extent.low, extent.high = cube(INF), cube(-INF)
    body.state = state
    body.due.time = INF
    body.version += 1
    enqueue(world, body)


@kernel
def _relink(world: World, regrid: bool) -> None:
    """Fill the queue and grid anew. Unless the grid has changed, every ball keeps its cell and its event."""
    for node in range(world.queue.size):
        world.queue[node].time, world.queue[node].ball = INF, 0
    for bucket in range(world.cells.size):
        world.cells[bucket] = NONE
    world.oversize = NONE
    world.in_play = world.first_vacant = 0
    for ball in range(world.bodies.size):
        body, extent = world.bodies[ball], world.extents[ball]
        cell, extent.cell = extent.cell, UNFILED
        if body.state >= CAPTURED:
            continue
        world.in_play += 1
        if regrid:
            refile(world, body, world.caches[ball].anchor if body.state == STEPPING else centre_now(world, body))
            look_again(world, body)
        elif world.cell_size > 0.0:
            file_under(world, ball, cell, centre_now(world, body).z)
        if body.state == STEPPING:
            enqueue_member(world, body)
        else:
            enqueue(world, body)


@apart
def refit(world: World, scratch: Scratch, filled: int) -> None:
    """Set up the slots from `filled` on, which the host has just added as zeros, and rebuild the queue and grid."""
    begin(world, scratch)
    for ball in range(filled, world.bodies.size):
        body, extent = world.bodies[ball], world.extents[ball]
        body.index = ball
        body.state = VACANT
        body.due.time = INF
        body.support.shape = body.island.leader = body.tether = NONE
        extent.low, extent.high = cube(INF), cube(-INF)
    regrid = filled < world.bodies.size and world.cells.size > 0 and world.largest_radius > 0.0
    if regrid:
        world.cell_size = choose_cell_size(world)
    _relink(world, regrid)


@kernel
def fit_grid_to(world: World, radius: float) -> None:
    """Before a ball has that radius."""
    world.largest_radius = max(world.largest_radius, radius)
    too_large = world.cells.size > 0 and world.cell_size < SMALLEST_CELL * radius
    if too_large and (world.cell_size == 0.0 or count_oversize(world) >= MOST_OVERSIZE):
        world.cell_size = choose_cell_size(world)
        _relink(world, True)


@kernel
def _add(world: World, kind: Kind, radius: float, position: Vec, velocity: Vec, spin: Vec, allowed: float) -> int:
    while world.first_vacant < world.bodies.size and world.bodies[world.first_vacant].state != VACANT:
        world.first_vacant += 1
    slot = world.first_vacant
    if slot == world.bodies.size:
        return FULL
    fit_grid_to(world, max(radius, kind.radius))
    world.ignoring |= kind.layers.ignored.size > 0
    body = world.bodies[slot]
    body.kind = kind
    body.watched = body.forced = growth_of(world, body).active = False
    set_radius(body, radius)
    drive_of(world, body).force = drive_of(world, body).torque = ZERO
    launch(body, world.now, position, velocity, spin)
    if not admit(world, body, allowed):
        return OVERLAPS
    world.in_play += 1
    return slot


@apart
def add_ball(world: World, scratch: Scratch, kind: Kind, position: Vec, velocity: Vec, spin: Vec) -> int:
    """Returns its slot, which is the lowest vacant one; or OVERLAPS; or FULL, if the host must add slots first."""
    begin(world, scratch)
    return _add(world, kind, kind.radius, position, velocity, spin, START_OVERLAP)


@apart
def restore_ball(
    world: World,
    scratch: Scratch,
    kind: Kind,
    position: Vec,
    velocity: Vec,
    spin: Vec,
    captured_at: float,
    radius: float,
) -> int:
    """The same for a ball of a saved world. The time of its capture is negative if it is in play."""
    begin(world, scratch)
    slot = _add(world, kind, radius, position, velocity, spin, SAVED_OVERLAP if captured_at < 0.0 else HUGE)
    if slot < 0:
        return slot
    body = world.bodies[slot]
    if captured_at >= 0.0:
        retire(world, body, CAPTURED)
        body.piece.start = captured_at
    elif body.announced != RESTING:  # one that rolls already must not be reported as starting to
        body.announced = ROLLING
    return slot


@apart
def kick_ball(world: World, scratch: Scratch, slot: int, velocity: Vec, spin: Vec, keeps_spin: bool) -> None:
    """The ball must be in play."""
    begin(world, scratch)
    body = world.bodies[slot]
    leave_island(world, body)
    launch(body, world.now, body.piece.position, velocity, body.piece.spin if keeps_spin else spin)


@apart
def push_ball(world: World, scratch: Scratch, slot: int, force: Vec, torque: Vec) -> None:
    """The ball must be in play."""
    begin(world, scratch)
    body = world.bodies[slot]
    wake(world, body)
    drive = drive_of(world, body)
    drive.pull, drive.gravity = pull_of(world, body), gravity_of(world, body)
    drive.force, drive.torque, body.forced = force, torque, True


@apart
def remove_ball(world: World, scratch: Scratch, slot: int) -> None:
    begin(world, scratch)
    retire(world, world.bodies[slot], VACANT)
    world.first_vacant = min(world.first_vacant, slot)


@apart
def wake_all(world: World, scratch: Scratch) -> None:
    """After the balls' kinds have changed."""
    begin(world, scratch)
    rouse_joints(world, cube(-INF), cube(INF))
    for ball in range(world.bodies.size):
        body = world.bodies[ball]
        if body.state < CAPTURED:
            wake(world, body)
            body.step, body.inverse_mass = 0.0, 1.0 / body.kind.mass
