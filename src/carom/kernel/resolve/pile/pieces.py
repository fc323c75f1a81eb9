"""Turns a pile's travels into pieces along which its energy never rises.

Every ball covers its travel at one common pace, which goes steadily from a first value to a last. Both are 1 where
energy allows. A common pace keeps the balls on the paths that were checked for overlap.
"""

import math

from carom.kernel.dialect import inlined, kernel
from carom.kernel.state.ball import JOSTLED, RESTING
from carom.kernel.state.pile import Grain
from carom.kernel.state.world import World
from carom.kernel.tolerances import CALM_DRIFT, STARVED_KEEP
from carom.kernel.vectors import ZERO, Vec


@inlined
def twice_energy(grain: Grain, velocity: Vec, spin: Vec) -> float:
    return velocity @ velocity / grain.inverse_mass + spin @ spin / grain.inverse_inertia


@kernel
def choose_pace(world: World, step: float) -> tuple[float, float]:
    """The first pace and the last."""
    energy = work = 0.0
    for place in range(1, world.scratch.beyond_loose):
        grain = world.scratch.grains[place]
        energy += twice_energy(grain, grain.travel * (1.0 / step), grain.spin)
        work += grain.pull @ grain.travel / grain.inverse_mass
    if energy == 0.0:
        return 1.0, 1.0
    rise = work / energy  # of the pace, if all that work went into it
    first = min(math.sqrt(world.scratch.had / energy), 1.0 - 0.5 * min(rise, 0.0), 2.0)
    last = min(2.0 - first, first + rise)
    return (first, last) if last >= 0.0 else (0.0, 0.0)


@kernel
def make_pile_pieces(world: World, step: float, first: float, last: float) -> None:
    rate, mean = 1.0 / step, max(0.5 * (first + last), STARVED_KEEP)
    for place in range(1, world.scratch.beyond_loose):
        grain = world.scratch.grains[place]
        body, seat = world.bodies[grain.ball], world.seats[grain.ball]
        piece, velocity = body.piece, grain.travel * rate
        piece.end = world.pile.end
        piece.velocity, piece.p2 = velocity * first, velocity * (0.5 * (last - first) * rate)
        piece.spin, piece.w1 = grain.spin * first, grain.spin * ((last - first) * rate)
        body.version += 1
        seat.velocity, seat.spin = grain.velocity * mean, grain.spin * mean
        seat.drift += grain.velocity * step
        turn = grain.spin * (grain.radius * step)
        if max(seat.drift @ seat.drift, turn @ turn) > (CALM_DRIFT * grain.radius) ** 2:
            seat.calm_since, seat.drift = world.pile.end, ZERO
            body.announced = JOSTLED if body.announced == RESTING else body.announced
