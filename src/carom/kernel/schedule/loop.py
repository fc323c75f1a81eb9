"""The event loop.

A handler only changes states and parks the balls that it touched. Planning and looking ahead happen
when a parked ball comes up, which is at the same instant.
"""

from carom.kernel.broad.prefetch import PREFETCH_FROM, expect_events
from carom.kernel.broad.queue import park
from carom.kernel.detect.predict import predict
from carom.kernel.detect.solids import sensor_bit
from carom.kernel.dialect import inlined, kernel
from carom.kernel.geometry.convex import distance_to
from carom.kernel.geometry.poses import frame_velocity, local_point, pose_at, turned_out
from carom.kernel.move.journal import close_record, has_log_room, open_record
from carom.kernel.move.pieces import position_at, spin_at, velocity_at
from carom.kernel.move.plan import bring_to, plan
from carom.kernel.move.turning import orient
from carom.kernel.resolve.collide import collide, meet
from carom.kernel.resolve.island.parts import release
from carom.kernel.resolve.island.step import step_island
from carom.kernel.resolve.joints import any_joint_moves
from carom.kernel.resolve.seams import leave_part
from carom.kernel.resolve.shared import MOST_SHARED
from carom.kernel.resolve.tethers import plan_tethered
from carom.kernel.resolve.waking import wake
from carom.kernel.schedule.ball_edits import retire
from carom.kernel.schedule.resizing import crossed_sensor, grow_one
from carom.kernel.schedule.solid_edits import end_turns, halt, take_away
from carom.kernel.state.ball import (
    CAPTURED,
    CROSSES_SENSOR,
    HOPPING,
    LEAVES_PART,
    MEETS_BALL,
    MEETS_SHAPE,
    NONE,
    PIECE_ENDS,
    PRESSED,
    RESTING,
    STEPPING,
    Body,
)
from carom.kernel.state.results import AT_REST, ENDLESS, ENTER, EXIT, LANDED, OVER_BUDGET, PAUSED, STOPPED, TIME_UP
from carom.kernel.state.world import World, fixture_of, shape_of
from carom.kernel.tolerances import WORK_SLICE
from carom.kernel.vectors import norm

EVENTS_PER_STEP = 3 * MOST_SHARED + 4
"""With one for each ball, the most room in the log that a handler needs."""
_PROGRESS = 3.0
"""Radii. A run whose balls travel less on a whole budget is getting nowhere."""
_MOST_RENEWALS, _MOST_PIECES = 200, 1_000_000
"""For any run; and for a shot, which keeps all its pieces."""
_CRAWL = 1e-7
"""s, for each unit of work on each ball. A run that is slower than this doesn't go on unless its end is in reach."""


@kernel
def _cross_sensor(world: World, body: Body) -> None:
    """Report it without cutting the piece, so that a sensor never changes a path."""
    piece, key = body.piece, body.due.other
    sensor, fixture = shape_of(world, key), fixture_of(key)
    word, mask = sensor_bit(world, body, key)
    world.inside[word] ^= mask
    entered = world.inside[word] & mask != 0
    t = world.now - piece.start
    pose, position = pose_at(world.fixtures[fixture].placement, world.now), position_at(piece, t)
    way, placement = turned_out(pose, world.fixtures[fixture].sensed_way), world.fixtures[fixture].placement
    if way @ way > 0.0 and (velocity_at(piece, t) - frame_velocity(placement, pose, position)) @ way <= 0.0:
        predict(world, body)
        return
    normal = turned_out(pose, distance_to(sensor, local_point(pose, position))[1])
    record = open_record(world, ENTER if entered else EXIT, body, fixture, normal)
    close_record(world, record, body)
    record.time = world.now
    record.before.position, record.before.velocity, record.before.spin = (
        position,
        velocity_at(piece, t),
        spin_at(piece, t),
    )
    orient(piece, t, record.before.orientation)
    record.after = record.before
    if entered and world.trace.encounters.sensor == NONE:
        world.trace.encounters.sensor = fixture
    if entered and sensor.captures:
        retire(world, body, CAPTURED)
    else:
        predict(world, body)


@kernel
def _grow(world: World) -> None:
    grow_one(world)
    for place in range(world.scratch.shove_count):
        shove = world.scratch.shoves[place]
        body, key = world.bodies[shove.ball], crossed_sensor(world, shove)
        while key != NONE and has_log_room(world):
            body.due.other = key
            _cross_sensor(world, body)
            if body.state < CAPTURED:
                park(world, body)
            key = crossed_sensor(world, shove)


@inlined
def _renew(world: World, body: Body) -> None:
    """Give the next piece to a ball whose own has ended, and to its island."""
    if body.state == STEPPING and body.island.loose and world.now >= body.piece.end:
        release(world, body)
    if body.island.leader == NONE:
        bring_to(world, body, world.now)
        if world.run.in_lanes and body.state <= HOPPING:
            world.run.stopping = True
            return
        swings = body.tether != NONE and body.state != PRESSED and plan_tethered(world, body)
        if body.state != PRESSED and not swings:
            plan(world, body)
        if body.state != PRESSED:
            predict(world, body)
            return
    squeezing = step_island(world, body)
    if squeezing != NONE:
        halt(world, squeezing)


@inlined
def _handle(world: World, body: Body) -> None:
    kind = body.due.kind
    if kind == PIECE_ENDS:
        _renew(world, body)
    elif kind == MEETS_SHAPE or (kind == MEETS_BALL and world.bodies[body.due.other].version == body.due.version):
        collide(world, body)
    elif kind == LEAVES_PART:
        wake(world, body)
        if not leave_part(world, body):
            meet(world, body, world.scratch.wall, world.scratch.contact)
    elif kind == CROSSES_SENSOR:
        _cross_sensor(world, body)
    else:
        predict(world, body)
        return
    _finish_event(world)


@inlined
def _finish_event(world: World) -> None:
    world.run.last_event = world.now
    while world.broken != NONE:
        index = world.broken
        world.broken = world.fixtures[index].next_broken
        take_away(world, index)


@kernel
def _review_progress(world: World) -> int:
    """The status for a break in a run. One whose balls get somewhere has its budget renewed."""
    run, body = world.run, world.bodies[world.queue[1].ball]
    if body.state < CAPTURED:
        run.travel += (
            (world.now - run.sampled_at) * norm(velocity_at(body.piece, world.now - body.piece.start)) / body.radius
        )
    run.sampled_at = world.now
    if run.all_events >= run.budget:
        return OVER_BUDGET
    if run.work < run.renewed_at + run.budget:
        return PAUSED
    # Speeds that run away travel far, so the clock must get on too. A NaN passes neither test.
    gained, left = world.now - run.renewed_time, run.until.time - world.now
    timely = gained * max(world.in_play, 1) >= _CRAWL * run.budget or gained * _MOST_RENEWALS >= left
    if not (run.travel >= _PROGRESS and timely):
        return OVER_BUDGET
    if run.all_pieces >= _MOST_PIECES or run.work >= _MOST_RENEWALS * run.budget:
        return ENDLESS if run.open_ended else OVER_BUDGET
    run.renewed_at, run.renewed_time, run.travel = run.work, world.now, 0.0
    return PAUSED


@kernel
def run_events(world: World) -> int:
    """Handle every event up to the run's end time, or until there is a reason to stop."""
    run, trace = world.run, world.trace
    run.pause_at = min(run.work + WORK_SLICE, run.renewed_at + run.budget)
    event_room = world.scratch.events.size - EVENTS_PER_STEP - world.bodies.size
    while min(world.queue[1].time, world.next_stop) <= run.until.time:
        if run.work >= run.pause_at or run.event_count >= event_room or 0 < trace.pieces.size <= trace.piece_count + 1:
            return _review_progress(world)
        if world.next_stop <= world.queue[1].time:
            world.now = world.next_stop
            run.work += 1
            end_turns(world)
            if world.growing:
                _grow(world)
            if run.stopping:
                return STOPPED
            continue
        world.now = world.queue[1].time
        ball = world.queue[1].ball
        _handle(world, world.bodies[ball])
        if world.bodies.size >= PREFETCH_FROM:
            expect_events(world, ball)
        if run.stopping:
            return STOPPED
        if run.to_landing and trace.encounters.landed:
            return LANDED
    for ball in range(world.bodies.size):
        if world.bodies[ball].state < CAPTURED and world.bodies[ball].piece.mode != RESTING:
            return TIME_UP
    busy = world.growing or (world.joint_count > 0 and not trace.active and any_joint_moves(world))
    return TIME_UP if busy else AT_REST
