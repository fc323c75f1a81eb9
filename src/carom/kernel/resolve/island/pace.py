"""How long an island's steps are, and how fine.

All of it follows from the island's own balls: their smallest radius, the pull on them, and their speeds. A few balls
get short steps and keep apart to a fraction of the skin. With each further one the steps are a little coarser, so that
the cost for a second changes smoothly.
"""

import math

from carom.kernel.broad.queue import instant
from carom.kernel.dialect import inlined, kernel
from carom.kernel.geometry.patch import EDGE
from carom.kernel.resolve.island.pairs import swing_of_pair, wall_of
from carom.kernel.state.ball import NONE
from carom.kernel.state.islands import Island, Solver
from carom.kernel.state.world import World
from carom.kernel.tolerances import LONGEST_STEP, MOST_OVERLAP, SKIN, TINY
from carom.kernel.vectors import norm

CALM_TIME = 6.0
"""How long an island must be calm before it sleeps, in its units of time."""
TRIAL_TIME = 0.5
"""The same for a heap in which nothing has stirred for that long, but which has slept in parts or trembled."""
_FINEST, _HEAP = 1 / 12, 36.0
"""The least coarseness, and the balls in an island whose coarseness is 1."""
_FALL = 0.09
"""The longest step of a heap, over the root of radius over gravity."""
_TRAVEL = 0.5
"""Radii. How far the fastest ball goes in a step, as that starts."""
_TURN = 0.12
"""rad. How far a normal may turn in a step, times the coarseness."""
_GROWTH, _SHRINK, _SHORTEST = 1.15, 0.7, 0.02
"""The limits on a step's ratio to the last, and its least share of the usual one."""
_STRAIN = 0.9
"""Steps shrink while they need more than this share of the passes that hold overlaps."""
_CREDIT, _EARNING = 12.0, 0.25
"""The most cuts that a heap saves up, and what it earns in a step. Smaller islands get more, as a cut costs less."""


@inlined
def fall_time(island: Island) -> float:
    """The island's unit of time: the root of radius over gravity."""
    return math.sqrt(island.smallest / (island.gravity + TINY))


@inlined
def is_shortest(island: Island) -> bool:
    return island.longest <= _SHORTEST * island.usual


@inlined
def _step_of(island: Island) -> float:
    return min(island.usual, max(island.longest, _SHORTEST * island.usual))


@kernel
def _quickest(solver: Solver) -> float:
    """Radii a second. Spin counts for little, as it moves a ball only through friction."""
    most = 0.0
    for place in range(solver.ball_count):
        mover = solver.movers[place]
        if mover.velocity @ mover.velocity > most * mover.radius**2:
            most = mover.velocity @ mover.velocity / mover.radius**2
        most = max(most, 1e-3 * (mover.spin @ mover.spin))
    return math.sqrt(most)


@kernel
def choose_step(world: World) -> None:
    """From the balls alone. `shorten_step` follows once the pairs are known."""
    solver, island = world.scratch.solver, world.scratch.island
    island.coarseness = min(max((solver.ball_count + island.sleeper_count) / _HEAP, _FINEST), 1.0)
    island.overlap = MOST_OVERLAP * island.coarseness**2
    island.credit = min(island.credit, _CREDIT / island.coarseness)
    fall = _FALL * island.coarseness**0.75 * fall_time(island)
    island.usual = min(fall, _TRAVEL / (_quickest(solver) + TINY), LONGEST_STEP)
    island.step = _step_of(island)


@kernel
def shorten_step(world: World) -> float:
    """So that no ball that has been hit and no solid travels far, and no normal turns far. Returns `_quickest`."""
    solver, island = world.scratch.solver, world.scratch.island
    quickest, most_turn, fine = _quickest(solver), _TURN * island.coarseness, island.coarseness < 1.0
    rate = quickest / _TRAVEL
    for index in range(0 if fine else island.first_wall, island.pair_count):
        pair = island.pairs[index]
        if pair.wall != NONE:
            if wall_of(world, pair).steady:
                continue
            surface = solver.movers[pair.second]
            rate = max(rate, norm(surface.velocity) / (_TRAVEL * pair.size), norm(surface.spin) / most_turn)
        if pair.gap <= SKIN * pair.size and (fine or wall_of(world, pair).part < EDGE):
            swing, _carry, bend = swing_of_pair(world, pair)
            rate = max(rate, math.sqrt(max(swing @ swing, island.gravity * bend * most_turn)) / most_turn)
    island.usual = min(island.usual, 1.0 / (rate + TINY))
    island.step = max(_step_of(island), instant(world.now))
    return quickest


@kernel
def adapt(world: World) -> tuple[float, float]:
    """Charge the step to the island's credit. Returns the longest next step, and the credit that a second earns.

    Shorter steps make a heap stiffer at less cost than more passes do.
    """
    island, balls = world.scratch.island, world.scratch.solver.ball_count
    island.credit = max(island.credit - 1.0, -3.0)
    ratio = min(max(math.sqrt(_STRAIN / (island.strain + TINY)), _SHRINK), _GROWTH)
    longest = island.step * ratio if ratio < 1.0 else min(island.longest, 2.0 * island.usual) * ratio
    return longest, (1.0 + _EARNING * (1.0 + _HEAP / balls)) / island.step
