"""Finds how long an island may keep to the motion that its step has found."""

import math

from carom.kernel.dialect import inlined, kernel
from carom.kernel.polynomials import quadratic_root
from carom.kernel.resolve.island.energy import Drift
from carom.kernel.resolve.island.mechanisms import (
    time_to_limits,
)
from carom.kernel.resolve.island.pairs import relative_velocity
from carom.kernel.state.ball import NONE
from carom.kernel.state.islands import Pair
from carom.kernel.state.world import World
from carom.kernel.tolerances import MOST_TRAVEL, SAME_GAP
from carom.kernel.vectors import INF, ZERO, across, is_zero, norm

_LEAST_SHARE = 1e-3
"""Of a step. If overlaps can't be held for longer, the balls in question stop."""
_SLOW_SHARE, _SLOW = 0.3, 0.3
"""The same in a heap, for balls that are slower than this share of a fall of one radius. One pair that creeps at its
limit would otherwise cut every step."""


@kernel
def _halt(world: World, place: int, drift: Drift) -> bool:
    """Leave a ball only the island's drift. Returns whether it had any other motion."""
    island, mover = world.scratch.island, world.scratch.solver.movers[place]
    member, last = island.members[place], drift.velocity + drift.pull * island.step
    if place >= world.scratch.solver.ball_count or (
        is_zero(member.first_velocity - drift.velocity) and is_zero(mover.velocity - last)
    ):
        return False
    island.first_lost += (member.first_velocity - drift.velocity) * member.mass
    island.last_lost += (mover.velocity - last) * member.mass
    member.first_velocity, mover.velocity = drift.velocity, last
    return True


@kernel
def _give_back_momentum(world: World, drift: Drift) -> None:
    """What halted balls had, along the directions in which no solid acts. All share it, so no gap changes."""
    solver, island, mass = world.scratch.solver, world.scratch.island, 0.0
    if is_zero(island.first_lost) and is_zero(island.last_lost):
        return
    for place in range(solver.ball_count):
        mass += island.members[place].mass
    for place in range(solver.ball_count):
        member = island.members[place]
        member.first_velocity += across(across(island.first_lost, drift.one), drift.two) / mass
        solver.movers[place].velocity += across(across(island.last_lost, drift.one), drift.two) / mass
        member.pays = island.scaled = True


@inlined
def _is_slow(world: World, place: int) -> bool:
    island, velocity = world.scratch.island, world.scratch.solver.movers[place].velocity
    return not island.driven and velocity @ velocity < _SLOW**2 * island.gravity * island.smallest


@inlined
def _true_speeds(world: World, pair: Pair) -> tuple[float, float]:
    """Those of the parabola that has two balls' gap at both ends of the step."""
    island, members = world.scratch.island, world.scratch.island.members
    between = members[pair.first].position - members[pair.second].position
    start = members[pair.first].first_velocity - members[pair.second].first_velocity
    distance, travel = norm(between), (start + relative_velocity(world.scratch.solver, pair)) * (0.5 * island.step)
    first = start @ between / distance
    return first, 2.0 * (norm(between + travel) - distance) / island.step - first


@kernel
def find_duration(world: World, drift: Drift) -> float:
    """Until a pair that was left out touches, one sinks to its floor, or a ball has gone as far as it may."""
    solver, island, members = world.scratch.solver, world.scratch.island, world.scratch.island.members
    duration, least, index, strain = island.step, _LEAST_SHARE * island.step, 0, island.strain
    island.first_lost = island.last_lost = ZERO
    while index < island.pair_count:
        pair = island.pairs[index]
        index += 1
        first = (members[pair.first].first_velocity - members[pair.second].first_velocity) @ pair.normal - pair.veer
        last, room = relative_velocity(solver, pair) @ pair.normal, pair.gap - pair.floor
        last += pair.veer
        if (pair.veer != 0.0) & (pair.wall == NONE):  # the forces may have changed how it turns
            first, last = _true_speeds(world, pair)
        if room + min(first, last) * island.step > 0.0:
            continue
        t = quadratic_root(max(room, 0.0) + SAME_GAP * pair.size, first, 0.5 * (last - first) / island.step)
        slow = island.coarseness == 1.0 and _is_slow(world, pair.first) and _is_slow(world, pair.second)
        soon = t < (_SLOW_SHARE * island.step if slow else least)
        if pair.floor < 0.0 and soon and _halt(world, pair.first, drift) | _halt(world, pair.second, drift):
            duration, index, strain = island.step, 0, INF
        else:
            duration = min(duration, max(t, least) if pair.floor < 0.0 else t)
            strain = INF if pair.row != NONE and t < island.step else strain
    island.strain = strain
    if strain == INF and not (drift.anchored or drift.driven):
        _give_back_momentum(world, drift)
    if solver.linkage.active:
        duration = min(duration, time_to_limits(world))
    for place in range(solver.ball_count):
        mover, member = solver.movers[place], members[place]
        square = max(mover.velocity @ mover.velocity, member.first_velocity @ member.first_velocity)
        if square * duration**2 > (MOST_TRAVEL * mover.radius) ** 2:
            duration = MOST_TRAVEL * mover.radius / math.sqrt(square)
    return duration
