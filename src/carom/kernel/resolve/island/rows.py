"""The constraints of an island's step: what each gap may do as it starts, and by its end.

Over a step h, a gap g with normal speeds u and u' has the Bezier points g, g + u h / 2 and g + (u + u') h / 2. An
impulse keeps the second from going negative and a steady force the third, so the gap is never negative in between. The
force acts along the normal of the step's middle, which the step's chord is square to, and only where the gap ends no
wider than it began. So it does no positive work.
"""

import math

from carom.kernel.dialect import inlined, kernel
from carom.kernel.move.journal import has_log_room
from carom.kernel.resolve.impact import close_impact, lossiness, open_impact
from carom.kernel.resolve.island.cascade import bounces, is_rolling_on
from carom.kernel.resolve.island.pairs import body_at, describe_hit, relative_velocity, swing_of_pair, wall_of
from carom.kernel.resolve.linkage import is_geared
from carom.kernel.resolve.solver import add_row, add_to_row, clear_row, impulse_of, normal_speed, resist_on_solid
from carom.kernel.state.ball import NONE
from carom.kernel.state.islands import Constraint, Island, Pair
from carom.kernel.state.world import World
from carom.kernel.tolerances import MOST_OVERLAP, SAME_GAP, SKIN
from carom.kernel.vectors import ZERO, direction_of, limited

_ROOM_SHARE = 0.75
"""Of the overlap that is left, what one step may use."""
_FREE_AT_START, _FREE_AT_END = 0.25, 0.5
"""Of the overlap that is allowed. A heap's impulses leave the first to its forces, and nothing undoes the second."""
_LEEWAY_AT_START, _LEEWAY_AT_END = 0.25, 0.4
"""Of the way from there to a pair's floor, what unconverged passes may leave."""
_PUSH_OUT, _PUSH_SPEED = 0.3, 0.3
"""The share of a deeper overlap that a step pushes out, and the most speed for it over that of a fall of one radius."""
_URGENT_FROM, _URGENT_PUSH = 0.85, 0.2
"""A pair that is this near to its limit has no room for error, so some is pushed out even where energy is short."""
_URGENT_SPEED = 0.05
"""Of the fastest ball's speed. A heap that is pressed to its limit would otherwise stir itself for ever."""
_SLIP_FROM = 1.5
"""A driven heap's friction fades once its steps have had to be this many times shorter than usual."""
_PARTED = 0.05
"""Radii. A pair that has been this far apart is reported again when it touches."""


@inlined
def _floor(island: Island, pair: Pair) -> float:
    """A pair that brings a deeper overlap from a larger island may only keep about that."""
    start, allowed = min(pair.gap, 0.0), island.overlap * pair.size
    creep = 0.05 * allowed * (island.coarseness if island.driven else 1.0)  # a wedge takes it in every step
    most = min(creep, _ROOM_SHARE * (1.2 * MOST_OVERLAP * pair.size + start))
    return start - max(_ROOM_SHARE * (allowed + start), most, SAME_GAP * pair.size)


@inlined
def _room(island: Island, pair: Pair, speed: float) -> float:
    """How far the gap may close. A force that let an elastic pair close would take energy from it."""
    gap, lossy = pair.gap, lossiness(pair.restitution)
    if lossy == 1.0:
        return gap
    touches = gap <= SKIN * pair.size + max(-speed, 0.0) * island.step
    return gap * lossy if touches else gap - 0.5 * (1.0 - lossy) * pair.floor


@inlined
def _add_row(world: World, pair: Pair) -> Constraint:
    solver, members = world.scratch.solver, world.scratch.island.members
    one, other = members[pair.first], members[pair.second]
    if pair.wall != NONE:
        body = body_at(world, pair.first)
        material = body.kind.materials[wall_of(world, pair).material]
        row = add_row(solver, pair.first, pair.second, pair.normal, material.friction)
        resist_on_solid(row, body, material)
        return row
    row = add_row(solver, pair.first, pair.second, pair.normal, 0.5 * (one.friction + other.friction))
    if row.friction < 0.0:
        describe_hit(world, pair)
        row.friction = world.scratch.contact.material.friction
    row.roll_lever = row.twist_lever = 0.5 * (one.rolling + other.rolling) * pair.size
    return row


@kernel
def list_rows(world: World) -> float:
    """Give one to each pair that may press, for the start. Returns the most radii a second by which one falls short.

    An island with credit leaves out all that don't touch, and ends its step when one does.
    """
    solver, island = world.scratch.solver, world.scratch.island
    solver.row_count = island.first_wall_row = 0
    rate, excess, waits = 2.0 / island.step, 0.0, island.credit > 0.0
    # Rigid balls that a paddle drives would lock in chains, where real ones give a little and slip.
    grip = min(_SLIP_FROM * island.longest / island.usual, 1.0) if island.driven and island.coarseness == 1.0 else 1.0
    left = _FREE_AT_START * island.overlap * island.coarseness**2
    for index in range(island.pair_count):
        pair = island.pairs[index]
        one, other = solver.movers[pair.first].velocity, solver.movers[pair.second].velocity
        spare = pair.gap - (SKIN if waits else island.overlap) * pair.size
        reach = 0.0 if waits else 2.0 * max(one @ one, other @ other) * island.step**2
        solved = pair.pressed | (spare * abs(spare) <= reach)
        pair.row = solver.row_count if solved else NONE
        pair.floor, pair.veer, rebound = 0.0 if waits and not solved else _floor(island, pair), 0.0, 0.0
        if not solved:
            continue
        row, speed = _add_row(world, pair), (one - other) @ pair.normal
        row.friction *= grip
        room = max(_room(island, pair, speed), 0.0)
        if (room < -speed * island.step) & bounces(island, pair, -speed):
            # A joint that rattles between two balls could gain energy by a rebound, and nothing would shed that.
            follows = pair.wall != NONE and (is_geared(solver, pair.second) or is_rolling_on(world, pair, -speed))
            rebound = -speed * (1.0 - lossiness(pair.restitution) if follows else pair.restitution)
        deepest = min(pair.gap, -left * pair.size)
        row.pair, row.least_speed = index, rebound if rebound > 0.0 else -max(room, pair.gap - deepest) * rate
        row.bound = min(
            row.least_speed, (deepest + _LEEWAY_AT_START * (pair.floor - deepest) - pair.gap) * rate + 0.5 * rebound
        )
        if row.least_speed - speed > excess * pair.size:
            excess = (row.least_speed - speed) / pair.size
        island.first_wall_row += pair.wall == NONE
    return excess


@kernel
def aim_at_end(world: World) -> None:
    """Turn each row to the middle of the step, and say how fast it may close at the end."""
    solver, island = world.scratch.solver, world.scratch.island
    rate, half, unfelt = 2.0 / island.step, 0.5 * island.step, (0.1 * island.overlap / island.step) ** 2
    for index in range(solver.row_count):
        row = solver.rows[index]
        pair = island.pairs[row.pair]
        relative = relative_velocity(solver, pair)
        speed = pair.first_speed = relative @ row.normal
        clear_row(row)
        if pair.wall != NONE or relative @ relative > unfelt * pair.size**2:
            swing, carry, _bend = swing_of_pair(world, pair)
            pair.normal = row.normal = direction_of(row.normal + limited(swing * half, 0.5), 0.0, ZERO)
            solver.movers[row.second].velocity += carry * half
            pair.veer = normal_speed(solver, row) - speed
        rebound = max(-speed, 0.0) * (1.0 - lossiness(pair.restitution))  # of what the impulses left
        row.least_speed = min(-_room(island, pair, speed) * rate - speed, rebound) - pair.veer
        row.bound = min(row.least_speed, (pair.floor - pair.gap) * rate - speed - pair.veer)


@kernel
def aim_at_depth(world: World, fastest: float) -> bool:
    """Ask of each row only that it ends no deeper than it should. Returns whether any would.

    `fastest` is the greatest speed among the balls.
    """
    solver, island = world.scratch.solver, world.scratch.island
    rate, share = 2.0 / island.step, _PUSH_OUT * max(island.push_out, 0.0) * (island.stirred_at == world.now)
    sinks, most = False, _PUSH_SPEED * island.coarseness * island.step * math.sqrt(island.gravity * island.smallest)
    for index in range(solver.row_count):
        row = solver.rows[index]
        pair = island.pairs[row.pair]
        free = -_FREE_AT_END * island.overlap * pair.size
        deepest = min(pair.gap, free)
        urgent = _URGENT_PUSH * (-pair.gap - _URGENT_FROM * MOST_OVERLAP * pair.size) * (island.push_out > -1.0)
        urgent = min(urgent, _URGENT_SPEED * fastest * island.step)
        end = deepest + min(max(share * (free - deepest), urgent), most)
        row.least_speed = (end - pair.gap) * rate - pair.first_speed - pair.veer
        row.bound = row.least_speed + min(deepest + _LEEWAY_AT_END * (pair.floor - deepest) - end, 0.0) * rate
        row.normal_impulse = 0.0
        sinks |= normal_speed(solver, row) < row.least_speed
    return sinks


@kernel
def warm_start(world: World) -> None:
    solver, island = world.scratch.solver, world.scratch.island
    for index in range(solver.row_count):
        row = solver.rows[index]
        pair = island.pairs[row.pair]
        add_to_row(solver, row, pair.link.force * island.step, pair.link.torque * island.step)
        row.load *= pair.pressed


@kernel
def _report_touch(world: World, pair: Pair) -> bool:
    """Two balls have come together too gently to bounce. False if the log is full."""
    if not has_log_room(world):
        world.scratch.island.unreported = True
        return False
    body, other = describe_hit(world, pair)
    close_impact(world, open_impact(world, body, other, world.scratch.contact), body, other, 0.0)
    return True


@kernel
def keep_forces(world: World, rate: float) -> None:
    """`rate` turns impulses into forces."""
    solver, island = world.scratch.solver, world.scratch.island
    for index in range(solver.row_count):
        row = solver.rows[index]
        pair = island.pairs[row.pair]
        pair.pressed = row.normal_impulse > 0.0
        island.members[row.first].load += row.normal_impulse
        island.members[row.second].load += row.normal_impulse
        pair.link.force, pair.link.torque = impulse_of(row) * (rate * pair.pressed), row.torque * (rate * pair.pressed)
    for index in range(island.pair_count):
        pair = island.pairs[index]
        touches = (pair.gap <= SKIN * pair.size) | pair.pressed
        if (not pair.link.touching) & (touches | (pair.struck & (pair.wall == NONE))):
            pair.link.touching = pair.wall != NONE or _report_touch(world, pair)
        else:
            pair.link.touching &= touches | (pair.gap <= _PARTED * pair.size)
