"""The polynomials that fit a step, so that it can be read and searched at any time within it."""

from carom.kernel.dialect import inlined
from carom.kernel.move.tableau import LAST
from carom.kernel.polynomials import Poly
from carom.kernel.state.ball import Piece
from carom.kernel.state.scratch import Lanes
from carom.kernel.vectors import Vec, fused


@inlined
def _part(vector: Vec, axis: int) -> float:
    return vector.x if axis == 0 else vector.y if axis == 1 else vector.z


@inlined
def fit_along(lanes: Lanes, i: int, axis: int) -> Poly:
    """One coordinate of a lane's step: the quintic with its position, velocity and acceleration at both ends."""
    rate = 1.0 / lanes.step[i]
    velocity = _part(lanes.start.velocity[i], axis)
    first, last = _part(lanes.rates[0].velocity[i], axis), _part(lanes.rates[LAST].velocity[i], axis)
    # What the starting parabola misses at the end, each as an acceleration.
    place = (_part(lanes.travel[i], axis) * rate - velocity) * rate - first * 0.5
    pace = (_part(lanes.end.velocity[i], axis) - velocity) * rate - first
    force = last - first
    return Poly(
        0.0,
        velocity,
        first * 0.5,
        fused(place, 10.0, fused(pace, -4.0, force * 0.5)) * rate,
        fused(place, -15.0, fused(pace, 7.0, -force)) * (rate * rate),
        fused(place, 6.0, fused(pace, -3.0, force * 0.5)) * (rate * rate * rate),
    )


@inlined
def fit_spin(lanes: Lanes, i: int) -> tuple[Vec, Vec, Vec]:
    """The terms in t, t^2 and t^3 of the cubic that matches a lane's spin at both ends of its step."""
    rate = 1.0 / lanes.step[i]
    first, last = lanes.first_spin_rate[i], lanes.last_spin_rate[i]
    mean = (lanes.end.spin[i] - lanes.start.spin[i]) * rate
    return first, (mean * 3.0 - first * 2.0 - last) * rate, (first + last - mean * 2.0) * (rate * rate)


@inlined
def fit_piece(piece: Piece, lanes: Lanes, i: int) -> None:
    """Shape a piece to a lane's step."""
    x, y, z = fit_along(lanes, i, 0), fit_along(lanes, i, 1), fit_along(lanes, i, 2)
    piece.curved = True
    piece.velocity, piece.p2 = Vec(x.c1, y.c1, z.c1), Vec(x.c2, y.c2, z.c2)
    piece.p3, piece.p4, piece.p5 = Vec(x.c3, y.c3, z.c3), Vec(x.c4, y.c4, z.c4), Vec(x.c5, y.c5, z.c5)
    piece.spin = lanes.start.spin[i]
    piece.w1, piece.w2, piece.w3 = fit_spin(lanes, i)
