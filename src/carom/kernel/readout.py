"""Reads states and forces out of pieces, for results."""

from carom.kernel.dialect import Entry, kernel
from carom.kernel.forces import free_acceleration
from carom.kernel.layout import CAPTURED, FLYING, Body, Lanes, Piece, Snapshot
from carom.kernel.pieces import position_at, spin_at, velocity_at
from carom.kernel.structs import Span, Struct
from carom.kernel.vectors import Vec


class Readout(Struct):
    """One snapshot for each listed ball at `time`, or for each of `times` along a shot's pieces."""

    bodies: Span[Body]
    balls: Span[int]
    time: float
    pieces: Span[Piece]
    times: Span[float]
    snapshots: Span[Snapshot]


class AirAccelerations(Struct):
    drag: Vec
    lift: Vec


@kernel
def _piece_at(pieces: Span[Piece], time: float) -> Piece:
    """The last piece that starts by then."""
    low, high = 0, pieces.size
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if pieces[middle].start <= time else (low, middle)
    return pieces[low]


@Entry
def read_states(readout: Readout) -> None:
    for place in range(readout.snapshots.size):
        if readout.times.size > 0:
            time = readout.times[place]
            piece = _piece_at(readout.pieces, time)
        else:
            time, piece = readout.time, readout.bodies[readout.balls[place]].piece
        t, snapshot = 0.0 if piece.mode == CAPTURED else time - piece.start, readout.snapshots[place]
        snapshot.position, snapshot.velocity = position_at(piece, t), velocity_at(piece, t)
        snapshot.spin = spin_at(piece, t)


@Entry
def air_accelerations(body: Body, lanes: Lanes, result: AirAccelerations) -> None:
    """Drag and lift at the start of the body's piece."""
    unlifted = free_acceleration(body, lanes, False)
    result.drag = unlifted - body.kind.gravity
    result.lift = free_acceleration(body, lanes, body.piece.mode == FLYING) - unlifted
