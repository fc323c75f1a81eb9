"""The contact solver, for shared hits and for islands alike.

It makes projected Gauss-Seidel passes over the rows. Plain passes need about as many rounds as the ratio of the masses
that press on each other, or the square of a stack's height. A search with Nesterov's momentum, which starts
anew whenever it leads uphill (O'Donoghue and Candes 2015), needs about the root of that.
"""

import math

from carom.kernel.dialect import inlined, kernel
from carom.kernel.resolve.linkage import drive_gear, drive_gears, follow_gear, follow_gears, pull_ties
from carom.kernel.state.ball import NONE, Body
from carom.kernel.state.islands import Constraint, Mover, Solver
from carom.kernel.state.kinds import Material
from carom.kernel.tolerances import TINY
from carom.kernel.vectors import INF, ZERO, Vec, across, cross, norm

PLAIN_PASSES = 3
"""What a solve that needn't converge gets. The search starts after them."""
MOST_PASSES = 3000
"""Rows that still conflict after so many can't all hold."""
_TURN_SHARE = 0.6
"""Of the torque that would stop a roll, what one pass adds. Friction in the same pass may stop the same roll."""
_MOST_RISE = 4.0
"""The search starts anew if the squared residual rises this far over its least."""
_PATIENCE, _DAMPING, _MOST_DAMPINGS = 12, 0.5, 3
"""Strong friction can swing between a floor and a wall for ever. After so many passes with no progress, its updates
shrink by this factor, so many times. Soon the passes go without the search too."""


@inlined
def add_mover(solver: Solver, body: Body) -> int:
    """Returns its place. The balls must be added before any surface."""
    place = solver.places[body.index] = solver.ball_count
    solver.mover_count = solver.ball_count = place + 1
    mover = solver.movers[place]
    mover.owner, mover.radius = body.index, body.radius
    mover.inverse_mass, mover.inverse_inertia = body.inverse_mass, body.inverse_inertia
    mover.velocity, mover.spin = body.piece.velocity, body.piece.spin
    return place


@inlined
def add_surface(solver: Solver, fixture: int, velocity: Vec, spin: Vec) -> int:
    surface = solver.movers[solver.mover_count]
    surface.owner, surface.velocity, surface.spin = fixture, velocity, spin
    surface.inverse_mass = surface.inverse_inertia = surface.radius = 0.0
    solver.mover_count += 1
    return solver.mover_count - 1


@inlined
def place_of(solver: Solver, ball: int) -> int:
    """NONE if it is no mover. The places are never cleared, so each is checked against its mover."""
    place = solver.places[ball]
    return place if 0 <= place < solver.ball_count and solver.movers[place].owner == ball else NONE


@inlined
def add_row(solver: Solver, first: int, second: int, normal: Vec, friction: float) -> Constraint:
    row, one, other = solver.rows[solver.row_count], solver.movers[first], solver.movers[second]
    solver.row_count += 1
    linear = one.inverse_mass + other.inverse_mass
    row.first, row.second, row.normal, row.friction = first, second, normal, friction
    row.normal_mass = 1.0 / linear
    row.friction_mass = 1.0 / (linear + one.radius**2 * one.inverse_inertia + other.radius**2 * other.inverse_inertia)
    row.turn_mass = _TURN_SHARE / (one.inverse_inertia + other.inverse_inertia)
    row.roll_lever = row.twist_lever = 0.0
    clear_row(row)
    return row


@inlined
def resist_on_solid(row: Constraint, body: Body, material: Material) -> None:
    row.roll_lever = material.rolling * (1.0 + body.kind.inertia) * body.radius
    row.twist_lever = material.spin_friction * body.radius


@inlined
def clear_row(row: Constraint) -> None:
    row.normal_impulse = row.load = 0.0
    row.friction_impulse = row.torque = ZERO


@inlined
def normal_speed(solver: Solver, row: Constraint) -> float:
    return (solver.movers[row.first].velocity - solver.movers[row.second].velocity) @ row.normal


@inlined
def impulse_of(row: Constraint) -> Vec:
    return row.normal * row.normal_impulse + row.friction_impulse


@inlined
def _apply(one: Mover, other: Mover, normal: Vec, impulse: Vec, torque: Vec) -> None:
    twist = cross(impulse, normal)
    one.velocity += impulse * one.inverse_mass
    one.spin += (twist * one.radius + torque) * one.inverse_inertia
    other.velocity -= impulse * other.inverse_mass
    other.spin += (twist * other.radius - torque) * other.inverse_inertia


@inlined
def add_to_row(solver: Solver, row: Constraint, impulse: Vec, torque: Vec) -> None:
    """As for a warm start."""
    row.normal_impulse += impulse @ row.normal
    row.load = abs(row.normal_impulse) + TINY
    row.friction_impulse += across(impulse, row.normal)
    row.torque += torque
    _apply(solver.movers[row.first], solver.movers[row.second], row.normal, impulse, torque)


@inlined
def _normal_impulse(row: Constraint, relative: Vec, factor: float) -> float:
    return max(row.normal_impulse + (row.least_speed - relative @ row.normal) * (row.normal_mass * factor), 0.0)


@inlined
def _in_turn(solver: Solver, turn: int) -> int:
    """Neighbours in the list share movers, so each would wait for the last. Passes take turns among four stretches."""
    stretch = solver.row_count >> 2
    return (turn & 3) * stretch + (turn >> 2) if turn < 4 * stretch else turn


@inlined
def press_row(solver: Solver, row: Constraint, factor: float) -> None:
    """Add to its normal impulse the factor times what that lacks."""
    one, other = solver.movers[row.first], solver.movers[row.second]
    velocity, others = one.velocity, other.velocity
    total = _normal_impulse(row, velocity - others, factor)
    impulse = row.normal * (total - row.normal_impulse)
    row.normal_impulse = total
    one.velocity, other.velocity = velocity + impulse * one.inverse_mass, others - impulse * other.inverse_mass


@kernel
def _press(solver: Solver, factor: float) -> int:
    """Update the normal impulses alone. Returns the number of rows that it lists as loaded."""
    count = 0
    for turn in range(solver.row_count):
        index = solver.loaded[count] = _in_turn(solver, turn)
        row = solver.rows[index]
        press_row(solver, row, factor)
        count += row.normal_impulse + row.load > 0.0
    return count


@inlined
def _within(vector: Vec, most: float) -> Vec:
    """As `limited`, without a branch that can't be foreseen."""
    return vector * min(most / math.sqrt(vector @ vector + TINY), 1.0)


@inlined
def _nearest_in_cone(row: Constraint, relative: Vec, friction: float) -> float:
    """The normal impulse that goes with the allowed impulse nearest to the one that is wanted."""
    wanted = row.normal_impulse + (row.least_speed - relative @ row.normal) * row.normal_mass
    weight = row.friction * row.normal_mass / row.friction_mass
    return max(wanted, (wanted + weight * friction) / (1.0 + weight * row.friction), 0.0)


@inlined
def _rub(solver: Solver, count: int, share: float, dilates: bool) -> None:
    """Update all the impulses of the loaded rows, and those of friction by a share of what they lack."""
    movers, rows, loaded = solver.movers, solver.rows, solver.loaded
    for place in range(count):
        row = rows[_in_turn(solver, place) if dilates else loaded[place]]
        one, other, normal = movers[row.first], movers[row.second], row.normal
        relative = one.velocity - other.velocity
        total = _normal_impulse(row, relative, 1.0)
        slip = across(relative, normal) - cross(one.spin * one.radius + other.spin * other.radius, normal)
        friction = row.friction_impulse - slip * row.friction_mass
        if dilates:
            total = _nearest_in_cone(row, relative, norm(friction))
        friction = (_within(friction, row.friction * total) - row.friction_impulse) * share
        wanted = row.torque - (one.spin - other.spin) * row.turn_mass
        twist, most_twist = wanted @ normal, row.twist_lever * total
        torque = _within(wanted - normal * twist, row.roll_lever * total)
        torque = (torque + normal * min(max(twist, -most_twist), most_twist) - row.torque) * share
        _apply(one, other, normal, normal * (total - row.normal_impulse) + friction, torque)
        row.normal_impulse = total
        row.load = total if share == 1.0 else total + TINY
        row.friction_impulse += friction
        row.torque += torque


@kernel
def _linked_pass(solver: Solver, share: float, factor: float) -> None:
    """A pass over rows, joints and tethers. With a share of 0 it leaves friction as it is."""
    first, count = solver.linkage.first_row, solver.row_count
    drive_gears(solver, 1.0)
    solver.row_count = first
    loaded = _press(solver, factor)
    _rub(solver, loaded if share > 0.0 else 0, share, False)
    solver.row_count = count
    for index in range(first, count):
        follow_gear(solver, solver.rows[index].second)
        solver.loaded[0] = index
        _rub(solver, 1, share, False)
        drive_gear(solver, solver.rows[index], 1.0)
    pull_ties(solver)
    follow_gears(solver)


@kernel
def _residual(solver: Solver) -> tuple[float, float]:
    """The squared changes of speed that the last pass made, and how far it went on the way that the search took."""
    total, onward = solver.linkage.residual if solver.linkage.active else 0.0, 0.0
    for place in range(solver.row_count):
        row, trend = solver.rows[place], solver.trends[place]
        one, other = solver.movers[row.first], solver.movers[row.second]
        change, turn = impulse_of(row) - trend.impulse, row.torque - trend.torque
        linear = one.inverse_mass + other.inverse_mass
        total += change @ change * linear**2
        total += turn @ turn * (one.inverse_inertia * one.radius + other.inverse_inertia * other.radius) ** 2
        onward += change @ (change + trend.impulse_way) * linear
    return total, onward


@kernel
def _go_on(solver: Solver, share: float) -> None:
    """Carry the impulses on by a share of their last change."""
    for place in range(solver.row_count):
        row, trend = solver.rows[place], solver.trends[place]
        impulse = torque = ZERO
        if share > 0.0 and row.normal_impulse > 0.0:
            impulse = (impulse_of(row) - trend.impulse + trend.impulse_way) * share
            torque = (row.torque - trend.torque + trend.torque_way) * share
            add_to_row(solver, row, impulse, torque)
        trend.impulse, trend.torque, trend.impulse_way, trend.torque_way = impulse_of(row), row.torque, impulse, torque


@kernel
def _strongest_friction(solver: Solver) -> float:
    most = 0.0
    for place in range(solver.row_count):
        most = max(most, solver.rows[place].friction)
    return most


@kernel
def shortfall(solver: Solver) -> float:
    """The most by which a row misses its bound."""
    most = solver.linkage.shortfall if solver.linkage.active else 0.0
    for place in range(solver.row_count):
        row = solver.rows[place]
        most = max(most, row.bound - normal_speed(solver, row))
    return most


@kernel
def solve(solver: Solver, wanted: int, most: int, precision: float, dilates: bool = False) -> bool:
    """Make the passes that are wanted, and up to the most while a row misses its bound. Returns whether none does.

    It stops sooner once a pass changes the speeds by less than the precision. If it `dilates`, pairs that slip also
    part, which makes the problem convex (Anitescu 2006): it then finds forces that hold all still, if any do.
    """
    first = 1 if wanted > PLAIN_PASSES else PLAIN_PASSES
    least = best = INF
    run = 0
    share, idle, dampings, swings = 1.0, 0, 0, False
    solver.converged = False
    for done in range(1, most + 1):
        if solver.linkage.active:
            _linked_pass(solver, share, 1.0)
        elif dilates:
            _rub(solver, solver.row_count, 1.0, True)
        else:
            _rub(solver, _press(solver, 1.0), share, False)
        solver.passes = done
        if done >= wanted and shortfall(solver) == 0.0:
            return True
        if done < first or done == most:
            continue
        residual, onward = _residual(solver) if done > first else (INF, 0.0)
        if residual <= (precision * share) ** 2 and shortfall(solver) <= precision:
            solver.converged = True
            return True
        idle, best = 0 if residual < 0.9 * best else idle + 1, min(best, residual)
        if idle == _PATIENCE + solver.row_count and dampings < _MOST_DAMPINGS and not dilates:
            share, idle, dampings = share * _DAMPING, 0, dampings + 1
            swings = dampings > 1 and _strongest_friction(solver) >= 1.0
        helps = onward > 0.0 and residual < _MOST_RISE * least and not swings
        run, least = (run + 1, min(least, residual)) if helps else (0, residual)
        _go_on(solver, run / (run + 3.0))
    return shortfall(solver) == 0.0


@kernel
def press_apart(solver: Solver, passes: int, factor: float) -> None:
    """Passes that leave friction as it is."""
    for _ in range(passes):
        if solver.linkage.active:
            _linked_pass(solver, 0.0, factor)
        else:
            _press(solver, factor)
