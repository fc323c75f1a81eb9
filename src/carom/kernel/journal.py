"""What the kernel writes down: events, a shot's pieces, and its outcome."""

from carom.kernel.dialect import kernel
from carom.kernel.layout import (
    ENDLESS,
    INVALID,
    LANDED,
    NONE,
    TIME_UP,
    Bench,
    Body,
    Contact,
    Launches,
    Piece,
    Record,
    Snapshot,
)
from carom.kernel.pieces import along
from carom.kernel.roots import peak
from carom.kernel.vectors import UP, Vec, across, norm

_LANDING_SLOPE = 0.5
"""Cosine of the steepest face that a ball is said to land on."""


@kernel
def take_snapshot(snapshot: Snapshot, piece: Piece) -> None:
    snapshot.position, snapshot.velocity, snapshot.spin = piece.position, piece.velocity, piece.spin


@kernel
def open_record(bench: Bench, kind: int, body: Body, other: int, normal: Vec) -> Record:
    """Start an event at the start of the body's piece. It is dropped unless `close_record` follows."""
    record = bench.events[bench.event_count]
    record.time, record.kind, record.ball, record.other = body.piece.start, kind, body.index, other
    record.normal, record.impulse = normal, 0.0
    take_snapshot(record.before, body.piece)
    return record


@kernel
def close_record(bench: Bench, record: Record, body: Body) -> None:
    take_snapshot(record.after, body.piece)
    if bench.keeps_events:
        bench.event_count += 1


@kernel
def report(bench: Bench, kind: int, body: Body, other: int, normal: Vec) -> None:
    """Write an event that leaves the ball as it is."""
    close_record(bench, open_record(bench, kind, body, other, normal), body)


@kernel
def start_trace(bench: Bench, body: Body) -> None:
    bench.origin, bench.course.landed = body.piece.position, False
    bench.work = bench.event_count = bench.piece_count = 0
    bench.ending.apex = body.piece.position.z - body.radius
    bench.course.solid = bench.course.sensor = NONE


@kernel
def trace_piece(bench: Bench, body: Body, end: float) -> None:
    """Note the part of a piece that the ball really took."""
    piece = body.piece
    height = along(piece, UP, piece.position.z - body.radius)
    bench.ending.apex = max(bench.ending.apex, peak(height, end - piece.start))
    if bench.pieces.size > 0:
        bench.pieces[bench.piece_count] = piece
        bench.piece_count += 1


@kernel
def _mark_landing(bench: Bench, piece: Piece) -> None:
    take_snapshot(bench.landing, piece)
    bench.course.flight_time, bench.course.landing_position = piece.start, piece.position
    bench.ending.carry = norm(across(piece.position - bench.origin, UP))


@kernel
def trace_contact(bench: Bench, body: Body, contact: Contact) -> None:
    """Note a shot's first solid and its landing, before any impulse."""
    if not bench.tracing:
        return
    if bench.course.solid == NONE and contact.fixture != bench.ground:
        bench.course.solid = contact.fixture
    if not bench.course.landed and contact.flat and contact.normal.z >= _LANDING_SLOPE:
        bench.course.landed = True
        _mark_landing(bench, body.piece)


@kernel
def end_trace(bench: Bench, body: Body, status: int, launches: Launches) -> None:
    """Write the results of the launch being run."""
    ending = bench.ending
    ending.status = ENDLESS if status == TIME_UP and bench.open_ended else status
    ending.time = body.piece.start
    if not bench.course.landed:
        _mark_landing(bench, body.piece)
    if status == LANDED:
        ending.state = bench.landing
    else:
        take_snapshot(ending.state, body.piece)
    launches.endings[launches.done], launches.courses[launches.done] = ending, bench.course


@kernel
def refuse(launches: Launches) -> None:
    """Results start as zeros, so a refused row holds no NaN."""
    launches.endings[launches.done].status = INVALID
    launches.refused += 1
    if launches.courses.size > 0:
        launches.courses[launches.done].solid = launches.courses[launches.done].sensor = NONE
