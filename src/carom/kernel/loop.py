"""The event loop of a world.

A handler only changes states and parks the balls that it touched. Planning and looking ahead happen
when a parked ball comes up, which is at the same instant.
"""

from carom.kernel.arena import CROSSES_SENSOR, LEAVES_FACE, MEETS_BALL, MEETS_SHAPE, PIECE_ENDS, Arena
from carom.kernel.crowd import UNSOLVED, stays_in_crowd, step_crowd, wake
from carom.kernel.dialect import Entry, kernel
from carom.kernel.edits import admit, steer
from carom.kernel.foresight import expect_bodies, expect_neighbours
from carom.kernel.geometry import distance_to
from carom.kernel.impact import meet, settle
from carom.kernel.journal import close_record, end_trace, open_record, refuse, start_trace
from carom.kernel.layout import (
    AT_REST,
    CAPTURED,
    CROWDED,
    ENTER,
    EXIT,
    LANDED,
    NONE,
    OVER_BUDGET,
    PAUSED,
    RESTING,
    TAKEN,
    TIME_UP,
    Body,
    Contact,
)
from carom.kernel.motion import bring_to, load_launch, plan
from carom.kernel.pieces import position_at, spin_at, velocity_at
from carom.kernel.predict import predict, sensor_bit
from carom.kernel.schedule import retire
from carom.kernel.solver import forget
from carom.kernel.tolerances import (
    CROWD_SETTLE_HEIGHT,
    JAM_IMPACTS,
    JAM_ZONE,
    MOST_CASCADE_EVENTS,
    SETTLE_HEIGHT,
    SQUEEZE_ZONE,
    WORK_SLICE,
)
from carom.kernel.touch import offset_at, touch_ball, touch_shape
from carom.kernel.vectors import ZERO, norm


@kernel
def _is_jammed(body: Body, partner: int, contact: Contact) -> bool:
    """Count an impact toward a jam. Bouncing on one partner doesn't count, as that ends by height."""
    if body.impacts == 0 or norm(body.piece.position - body.anchor) > body.jam_zone:
        body.anchor, body.jam_zone, body.impacts = body.piece.position, JAM_ZONE * body.radius, 0
    if contact.carrier @ contact.carrier > 0.0:
        body.jam_zone = SQUEEZE_ZONE * body.radius
    body.impacts += partner != body.last_partner
    body.last_partner = partner
    return body.impacts >= JAM_IMPACTS


@kernel
def _collide(arena: Arena, body: Body) -> None:
    bench, contact, partner = arena.bench, arena.bench.contact, body.due_other
    two_balls = body.due_kind == MEETS_BALL
    other = arena.bodies[partner] if two_balls else bench.wall
    wake(arena, body)
    if two_balls:
        wake(arena, other)
        # Events name the striker first, which doesn't depend on who saw the hit coming.
        if (body.piece.velocity + other.piece.velocity) @ (other.piece.position - body.piece.position) < 0.0:
            body, other, partner = other, body, body.index
        touch_ball(body, other, contact)
        jammed = _is_jammed(body, partner, contact) | _is_jammed(other, body.index, contact)
    else:
        touch_shape(arena, body, partner, contact)
        jammed = _is_jammed(body, NONE - 1 - partner, contact)
    if jammed:
        contact.material.restitution = 0.0
    crowded, flying = body.piece.mode == CROWDED or other.piece.mode == CROWDED, body.support == NONE
    lasts = meet(bench, body, other, contact, CROWD_SETTLE_HEIGHT * body.radius if crowded else SETTLE_HEIGHT)
    if lasts and flying and contact.flat and not (crowded or jammed):
        settle(bench, body, contact)
    elif lasts or jammed:
        body.piece.mode, body.loads = CROWDED, UNSOLVED


@kernel
def _cross_sensor(arena: Arena, body: Body) -> None:
    """Report it without cutting the piece, so that a sensor never changes a path."""
    bench, piece, sensor = arena.bench, body.piece, arena.sensors[body.due_other]
    word, mask = sensor_bit(arena, body, body.due_other)
    arena.inside[word] ^= mask
    entered, t = arena.inside[word] & mask != 0, arena.now - piece.start
    position = position_at(piece, t)
    normal = distance_to(sensor, position - offset_at(arena.fixtures[sensor.fixture], arena.now))[1]
    record = open_record(bench, ENTER if entered else EXIT, body, sensor.fixture, normal)
    close_record(bench, record, body)
    record.time, record.before.position = arena.now, position
    record.before.velocity, record.before.spin = velocity_at(piece, t), spin_at(piece, t)
    record.after = record.before
    if entered and bench.course.sensor == NONE:
        bench.course.sensor = sensor.fixture
    if entered and sensor.captures:
        wake(arena, body)
        retire(arena, body, CAPTURED)


@kernel
def _handle(arena: Arena, body: Body) -> None:
    kind = body.due_kind
    if kind == MEETS_SHAPE or (kind == MEETS_BALL and arena.bodies[body.due_other].version == body.due_version):
        arena.last_event = arena.now
        _collide(arena, body)
        return
    arena.member_count, arena.members[0].ball = 1, body.index
    if kind == CROSSES_SENSOR:
        arena.last_event = arena.now
        _cross_sensor(arena, body)
        arena.member_count = int(body.piece.mode != CAPTURED)
    elif kind == PIECE_ENDS or kind == LEAVES_FACE:
        arena.last_event = arena.now
        if body.crowd != NONE:
            wake(arena, body)
        bring_to(arena.bench, body, arena.now)
        if kind == LEAVES_FACE:
            body.support = NONE
        if stays_in_crowd(body):
            squeezing = step_crowd(arena, body)
            if squeezing != NONE:
                steer(arena, squeezing, ZERO)
        else:
            if body.piece.mode == CROWDED:
                forget(arena, body)
            plan(arena.bench, body)
    for place in range(arena.member_count):
        predict(arena, arena.bodies[arena.members[place].ball])


@kernel
def _run(arena: Arena) -> int:
    """Handle every event up to the bench's end time, or until there is a reason to stop."""
    bench = arena.bench
    while arena.queue[1].time <= bench.until:
        log_full = bench.event_count + MOST_CASCADE_EVENTS + arena.bodies.size + 2 >= bench.events.size
        if bench.work >= bench.budget:
            return OVER_BUDGET
        if bench.work >= bench.pause_at or log_full or 0 < bench.pieces.size <= bench.piece_count + 1:
            return PAUSED
        arena.now = arena.queue[1].time
        if arena.cells.size > 0:
            expect_bodies(arena)
        _handle(arena, arena.bodies[arena.queue[1].ball])
        if arena.cells.size > 0:
            expect_neighbours(arena)
        if bench.to_landing and bench.course.landed:
            return LANDED
    for ball in range(arena.bodies.size):
        if arena.bodies[ball].piece.mode < RESTING:
            return TIME_UP
    return AT_REST


@kernel
def _start_shot(arena: Arena, body: Body) -> bool:
    arena.now = arena.last_event = 0.0
    for index in range(arena.fixtures.size):
        arena.fixtures[index] = arena.first_fixtures[index]
    if not (load_launch(arena.launches, body) and admit(arena, body)):
        return False
    start_trace(arena.bench, body)
    return True


@kernel
def _end_shot(arena: Arena, body: Body, status: int) -> None:
    bench = arena.bench
    if status == AT_REST and body.piece.mode == CAPTURED:
        status = TAKEN
    elif status != LANDED:
        end = arena.last_event if status == AT_REST else arena.now
        bring_to(bench, body, bench.until if status == TIME_UP else end)
    end_trace(bench, body, status, arena.launches)


@Entry
def run_arena(arena: Arena, resume: bool) -> int:
    """Run the world; or with launches, run each from `done` on, as `run_open_ground` does."""
    bench, launches = arena.bench, arena.launches
    work = 0
    while work < WORK_SLICE and (not bench.tracing or launches.done < launches.velocity.size):
        if resume or not bench.tracing or _start_shot(arena, arena.bodies[0]):
            bench.pause_at, resume = bench.work + WORK_SLICE, False
            status = _run(arena)
            if status == PAUSED or not bench.tracing:
                return status
            _end_shot(arena, arena.bodies[0], status)
            work += bench.work
        else:
            refuse(launches)
        launches.done += 1
    return TIME_UP
