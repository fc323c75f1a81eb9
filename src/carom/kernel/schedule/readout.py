"""Reads a shot's states and forces out for the host."""

from carom.kernel.dialect import Entry, apart, kernel
from carom.kernel.move.fields import effect_on, feel_all
from carom.kernel.move.forces import free_acceleration
from carom.kernel.move.pieces import position_at, spin_at, velocity_at
from carom.kernel.move.turning import orient
from carom.kernel.state.ball import Piece
from carom.kernel.state.kinds import Kind
from carom.kernel.state.results import Kinematics
from carom.kernel.state.scratch import Scratch
from carom.kernel.state.world import World
from carom.kernel.structs import Span, Struct
from carom.kernel.vectors import Vec


class PathReadout(Struct):
    """One state for each of the times along a shot's pieces."""

    pieces: Span[Piece]
    times: Span[float]
    states: Span[Kinematics]


class CentreReadout(Struct):
    """Only the positions, for a fit, as an orientation takes longer than all the rest."""

    pieces: Span[Piece]
    times: Span[float]
    positions: Span[Vec]


class Forces(Struct):
    """In newtons."""

    gravity: Vec
    drag: Vec
    lift: Vec
    buoyancy: Vec


@kernel
def _read_piece(piece: Piece, time: float, state: Kinematics) -> None:
    t = time - piece.start
    state.position, state.velocity, state.spin = position_at(piece, t), velocity_at(piece, t), spin_at(piece, t)
    orient(piece, t, state.orientation)


@kernel
def _piece_at(pieces: Span[Piece], time: float) -> Piece:
    """The last piece that starts by then."""
    low, high = 0, pieces.size
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if pieces[middle].start <= time else (low, middle)
    return pieces[low]


@Entry
def read_path(readout: PathReadout) -> None:
    for place in range(readout.times.size):
        time = readout.times[place]
        _read_piece(_piece_at(readout.pieces, time), time, readout.states[place])


@Entry.native
def read_centres(readout: CentreReadout) -> None:
    for place in range(readout.times.size):
        piece = _piece_at(readout.pieces, readout.times[place])
        readout.positions[place] = position_at(piece, readout.times[place] - piece.start)


@apart
def forces_on(
    kind: Kind, scratch: Scratch, position: Vec, velocity: Vec, spin: Vec, flying: bool, result: Forces
) -> None:
    unlifted = free_acceleration(kind, scratch.lanes, position, velocity, spin, False)
    result.gravity, result.drag = kind.gravity * kind.own_mass, (unlifted - kind.pull) * kind.mass
    result.buoyancy = kind.pull * kind.mass - result.gravity
    result.lift = (free_acceleration(kind, scratch.lanes, position, velocity, spin, flying) - unlifted) * kind.mass


@apart
def forces_among_fields(
    world: World, kind: Kind, position: Vec, velocity: Vec, spin: Vec, flying: bool, result: Forces
) -> None:
    """An attractor counts as gravity, and a liquid's braking as drag."""
    body = world.scratch.probe
    body.kind, body.radius, body.inverse_mass = kind, kind.radius, 1.0 / kind.mass
    body.piece.position = position
    feel_all(world, body, 0.0)
    plain = effect_on(world, body, position, velocity, spin, False)
    lifted = effect_on(world, body, position, velocity, spin, flying)
    result.gravity, result.drag = plain.gravity * kind.own_mass, (plain.total - plain.pull) * kind.mass
    result.buoyancy = plain.pull * kind.mass - result.gravity
    result.lift = (lifted.total / lifted.eased - plain.total) * kind.mass


@apart
def are_zeros(words: Span[int]) -> bool:
    """It is here, among the hot code, so that its loop is vectorised."""
    bits = 0
    for place in range(words.size):
        bits |= words[place]
    return bits == 0
