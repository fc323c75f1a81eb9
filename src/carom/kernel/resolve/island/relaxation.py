"""Cheap work on an island's normal impulses, which lets a heap hold its overlaps without shorter steps.

A plain pass spreads a load as heat spreads, so the passes that it needs to reach the floor go as the square of the
heap's depth. Overshooting each update brings them down to about the depth (Young 1954). The few rows that are still out
of bounds are then mended one by one, with only those that this disturbs (Motzkin and Schoenberg 1954).
"""

import math

from carom.kernel.dialect import inlined, kernel
from carom.kernel.resolve.island.pairs import next_pair, queue_member, take_member
from carom.kernel.resolve.solver import normal_speed, press_apart, press_row, shortfall
from carom.kernel.state.ball import NONE
from carom.kernel.state.islands import Solver
from carom.kernel.state.world import World
from carom.kernel.tolerances import NOISE_SPEED
from carom.kernel.vectors import INF

_DEEPEST = 40.0
"""Balls. In a deeper heap, shorter steps cost less than more passes."""
_FLAT_ROWS = 2.45
"""For each ball. A heap in a plane seldom has more, and one in space seldom fewer."""
_PASSES_PER_LAYER = 0.22
_HOLDING_PASSES, _LINKED_PASSES = 2, 8
"""Over all rows, to bring them within bounds. Joints and tethers have no other way, so they get more."""
_VISITS, _SPARE_BALLS = 6, 50
"""Then each ball may be visited so often on average, as if there were so many more."""


@inlined
def _depth(solver: Solver) -> float:
    """That of a square if the heap seems flat, or else of a box that is a little taller than it is wide."""
    side = math.sqrt(solver.ball_count)
    flat = solver.row_count < _FLAT_ROWS * solver.ball_count
    return min(side if flat else min(1.3 * side ** (2 / 3), side), _DEEPEST)


@inlined
def _overshoot(solver: Solver) -> float:
    """The best factor for a stack of that depth."""
    return max(2.0 / (1.0 + math.pi / _depth(solver)), 1.0)


@kernel
def spread_loads(solver: Solver) -> None:
    """Before the passes that have friction."""
    press_apart(solver, int(_PASSES_PER_LAYER * _depth(solver)), _overshoot(solver))


@kernel
def _mend_rows(world: World) -> float:
    solver, island = world.scratch.solver, world.scratch.island
    count = done = 0
    for index in range(solver.row_count):
        row = solver.rows[index]
        if normal_speed(solver, row) < row.bound:
            count = queue_member(world, row.first, count)
    most = _VISITS * (solver.ball_count + _SPARE_BALLS)
    while done < count:
        place = take_member(world, done)
        index = island.members[place].first_pair if done < most else NONE
        done += 1
        while index != NONE:
            pair = island.pairs[index]
            index = next_pair(pair, place)
            if pair.row == NONE:
                continue
            row = solver.rows[pair.row]
            if normal_speed(solver, row) < row.bound - NOISE_SPEED:
                press_row(solver, row, 1.0)
                count = queue_member(world, pair.second, queue_member(world, pair.first, count))
    solver.passes += done // solver.ball_count
    return done / most if done <= most else INF


@kernel
def keep_in_bounds(world: World) -> float:
    """Returns the share of its effort that this took, which is infinite if a row is still out of bounds."""
    solver = world.scratch.solver
    for done in range(1, 1 + (_LINKED_PASSES if solver.linkage.active else _HOLDING_PASSES)):
        press_apart(solver, 1, _overshoot(solver))
        solver.passes = done
        if shortfall(solver) == 0.0:
            return done / _LINKED_PASSES
    return INF if solver.linkage.active else _mend_rows(world)
