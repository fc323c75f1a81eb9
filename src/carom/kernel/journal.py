"""What the kernel writes down: events, a shot's pieces, and its outcome."""

import math

from carom.kernel.compiler import kernel
from carom.kernel.layout import (
    ENDLESS,
    INVALID,
    LANDED,
    NONE,
    TIME_UP,
    Bench,
    Body,
    Contact,
    Outcome,
    Piece,
    Record,
    Snapshot,
)
from carom.kernel.pieces import along
from carom.kernel.roots import peak
from carom.kernel.vectors import UP, Vec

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
    bench.origin, bench.outcome.landed = body.piece.position, False
    bench.work = bench.event_count = bench.piece_count = 0
    bench.outcome.apex = body.piece.position.z - body.radius
    bench.outcome.solid = bench.outcome.sensor = NONE


@kernel
def trace_piece(bench: Bench, body: Body, end: float) -> None:
    """Note the part of a piece that the ball really took."""
    piece = body.piece
    height = along(piece, UP, piece.position.z - body.radius)
    bench.outcome.apex = max(bench.outcome.apex, peak(height, end - piece.start))
    if bench.pieces.size > 0:
        bench.pieces[bench.piece_count] = piece
        bench.piece_count += 1


@kernel
def _mark_landing(bench: Bench, piece: Piece) -> None:
    take_snapshot(bench.landing, piece)
    flown = piece.position - bench.origin
    outcome = bench.outcome
    outcome.flight_time, outcome.landing_position = piece.start, piece.position
    outcome.carry = math.sqrt(flown.x * flown.x + flown.y * flown.y)


@kernel
def trace_contact(bench: Bench, body: Body, contact: Contact) -> None:
    """Note a shot's first solid and its landing, before any impulse."""
    if not bench.tracing:
        return
    if bench.outcome.solid == NONE and contact.fixture != bench.ground:
        bench.outcome.solid = contact.fixture
    if not bench.outcome.landed and contact.flat and contact.normal.z >= _LANDING_SLOPE:
        bench.outcome.landed = True
        _mark_landing(bench, body.piece)


@kernel
def end_trace(bench: Bench, body: Body, status: int) -> None:
    outcome = bench.outcome
    outcome.status = ENDLESS if status == TIME_UP and bench.open_ended else status
    outcome.time = body.piece.start
    if not bench.outcome.landed:
        _mark_landing(bench, body.piece)
    if status == LANDED:
        outcome.end = bench.landing
    else:
        take_snapshot(outcome.end, body.piece)


@kernel
def refuse(outcome: Outcome) -> None:
    """Outcomes start as zeros, so a refused row holds no NaN."""
    outcome.status, outcome.solid, outcome.sensor = INVALID, NONE, NONE
