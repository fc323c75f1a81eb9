"""What the kernel writes down: events, a shot's pieces, and its outcome."""

from carom.kernel.dialect import inlined, kernel
from carom.kernel.geometry.patch import CURVED_FACE
from carom.kernel.move.pieces import along
from carom.kernel.polynomials import above, peak, value_at
from carom.kernel.state.ball import NONE, Body, Piece
from carom.kernel.state.results import (
    ENDLESS,
    EVENT_NAMES,
    HIT,
    INVALID,
    LANDED,
    LIMIT,
    TAUT,
    TIME_UP,
    Kinematics,
    Launches,
    Record,
)
from carom.kernel.state.scratch import Contact
from carom.kernel.state.world import Trace, World
from carom.kernel.vectors import UP, Vec, across, norm

LANDING_SLOPE = 0.5
"""Cosine of the steepest face that a ball is said to land on."""
_ROUTE_FACTOR, _ROUTE_MASK, _KINDS = 1_000_003, 2**42 - 1, len(EVENT_NAMES)


@kernel
def note_state(state: Kinematics, piece: Piece) -> None:
    state.position, state.velocity, state.spin = piece.position, piece.velocity, piece.spin
    to, turn = state.orientation, piece.orientation  # in parts, as a wide load would wait for `orient`'s narrow stores
    to.x, to.y, to.z, to.w = turn.x, turn.y, turn.z, turn.w


@kernel
def open_record(world: World, kind: int, body: Body, other: int, normal: Vec) -> Record:
    """Start an event at the start of the body's piece. It is dropped unless `close_record` follows."""
    record = world.scratch.events[world.run.event_count]
    record.time = body.piece.start
    record.kind = kind
    record.ball, record.other = body.index, other
    record.normal = normal
    record.impulse, record.radius = 0.0, body.radius
    note_state(record.before, body.piece)
    return record


@kernel
def close_record(world: World, record: Record, body: Body) -> None:
    run, encounters = world.run, world.trace.encounters
    run.all_events += 1
    if world.trace.active:
        encounters.route = (encounters.route * _ROUTE_FACTOR + (record.other + 2) * _KINDS + record.kind) & _ROUTE_MASK
    if not run.keeps_events:
        return
    note_state(record.after, body.piece)
    run.event_count += 1
    run.stopping |= body.watched
    if record.kind == HIT:
        run.stopping |= world.bodies[record.other].watched
    elif record.kind >= TAUT:
        run.stopping |= world.tethers[record.other].watched
    elif record.other != NONE:
        run.stopping |= world.fixtures[record.other].watched


@kernel
def report(world: World, kind: int, body: Body, other: int, normal: Vec) -> None:
    """Write an event that leaves the ball as it is."""
    close_record(world, open_record(world, kind, body, other, normal), body)


@kernel
def report_limit(world: World, fixture: int, normal: Vec, impulse: float) -> None:
    """A shot tells only of its ball."""
    run, placement = world.run, world.fixtures[fixture].placement
    if run.keeps_events and not world.trace.active:
        record = world.scratch.events[run.event_count]
        record.time, record.kind, record.ball, record.other = world.now, LIMIT, NONE, fixture
        record.normal, record.impulse, record.radius = normal, impulse, 0.0
        note_state(record.before, world.scratch.wall.piece)
        record.before.position, record.before.orientation.w = placement.anchor + placement.offset, 1.0
        record.after = record.before
        run.all_events += 1
        run.event_count += 1
        run.stopping |= world.fixtures[fixture].watched


@inlined
def start_run(world: World) -> None:
    run = world.run
    run.work = run.renewed_at = run.all_events = run.all_pieces = 0
    run.travel, run.sampled_at, run.renewed_time = 0.0, world.now, world.now


@kernel
def start_trace(world: World, body: Body) -> None:
    trace = world.trace
    start_run(world)
    world.run.event_count = trace.piece_count = 0
    trace.origin = body.piece.position
    trace.ending.apex = body.piece.position.z - body.radius
    trace.encounters.landed, trace.encounters.route = False, 0
    trace.encounters.solid = trace.encounters.sensor = NONE


@kernel
def trace_piece(trace: Trace, body: Body, end: float) -> None:
    """Note the part of a piece that the ball really took."""
    piece = body.piece
    start, rise, fall = piece.position.z - body.radius, piece.velocity.z, -piece.p2.z
    if piece.curved or not rise * rise < 4.0 * fall * (trace.ending.apex - start) or not fall > 0.0:
        height = along(piece, UP, start)
        if value_at(above(height), end - piece.start) > trace.ending.apex:
            trace.ending.apex = max(trace.ending.apex, peak(height, end - piece.start))
    if trace.pieces.size > 0:
        trace.pieces[trace.piece_count] = piece
        trace.piece_count += 1


@kernel
def _mark_landing(trace: Trace, piece: Piece) -> None:
    note_state(trace.landing, piece)
    trace.encounters.flight_time = piece.start
    trace.encounters.landing_position = piece.position
    trace.ending.carry = norm(across(piece.position - trace.origin, UP))


@kernel
def trace_contact(trace: Trace, body: Body, contact: Contact) -> None:
    """Note a shot's first solid and its landing, before any impulse."""
    if not trace.active:
        return
    if trace.encounters.solid == NONE and contact.fixture != trace.ground:
        trace.encounters.solid = contact.fixture
    if not trace.encounters.landed and contact.part <= CURVED_FACE and contact.normal.z >= LANDING_SLOPE:
        trace.encounters.landed = True
        _mark_landing(trace, body.piece)


@kernel
def end_trace(world: World, body: Body, status: int) -> None:
    """Write the results of the launch being run."""
    trace = world.trace
    ending, launches = trace.ending, trace.launches
    ending.status = ENDLESS if status == TIME_UP and world.run.open_ended else status
    ending.time = body.piece.start
    if not trace.encounters.landed:
        _mark_landing(trace, body.piece)
    if status == LANDED:
        trace.last = trace.landing
    else:
        note_state(trace.last, body.piece)
    state, last = ending.state, trace.last
    state.position, state.velocity, state.spin = last.position, last.velocity, last.spin
    launches.endings[launches.done] = ending
    launches.encounters[launches.done] = trace.encounters


@kernel
def refuse(launches: Launches) -> None:
    """Results start as zeros, so a refused row holds no NaN."""
    launches.endings[launches.done].status = INVALID
    launches.refused += 1
    if launches.encounters.size > 0:
        launches.encounters[launches.done].solid = launches.encounters[launches.done].sensor = NONE


@inlined
def has_log_room(world: World) -> bool:
    """For an impact and a break, beside an event for each ball."""
    return world.run.event_count + 4 + world.bodies.size < world.scratch.events.size
