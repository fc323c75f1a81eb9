"""Solves an island's rows twice: for the impulses at the start of a step, and for the forces during it."""

import math

from carom.kernel.dialect import kernel
from carom.kernel.geometry.poses import is_still_belt
from carom.kernel.resolve.island.drives import drive_members, hold_in_wedges
from carom.kernel.resolve.island.energy import damp_tremor, kinetic_energy
from carom.kernel.resolve.island.mechanisms import gear_rows, load_linkage
from carom.kernel.resolve.island.pace import CALM_TIME, fall_time, is_shortest
from carom.kernel.resolve.island.relaxation import keep_in_bounds, spread_loads
from carom.kernel.resolve.island.rows import aim_at_depth, aim_at_end, list_rows, warm_start
from carom.kernel.resolve.linkage import drive_gears, is_geared, restore_linkage, save_linkage
from carom.kernel.resolve.solver import MOST_PASSES, PLAIN_PASSES, clear_row, shortfall, solve
from carom.kernel.state.ball import NONE
from carom.kernel.state.world import World
from carom.kernel.tolerances import VISITS_PER_WORK
from carom.kernel.vectors import INF, ZERO, is_zero, norm

_PRECISION, _DEEP_PRECISION = 1e-11, 1e-9
"""Of the island's speeds."""
_SMALL_EFFORT = 3000
"""Passes, times the square of the rows. It lets a small island converge in every step."""
_VISITS_FROM_REST, _PASSES_FROM_REST = 1_000_000, 12
"""An island that starts from rest may have no forces to start from, and whether it stands depends on finding them.
The passes are for each ball."""
_DEEP_PASSES, _DEEP_EVERY = 40, 1.0
"""A heap that is coming to rest gets so many once in this many of its units of time, to find its forces sooner."""
_OVERDUE_PASSES, _OVERDUE_VISITS = 200, 200_000
"""What it gets instead once it has been calm for long enough to sleep, but its forces don't yet balance."""
_HARD_PASSES = 4
"""What more a heap gets for each time that its step has had to be shorter than usual."""
_STRAINED = 2.0
"""The strain of a step whose passes could not hold its overlaps."""
_CLAMP, _CLAMP_PASSES = 1e3, 400
"""A squeeze holds its balls with this many times the impulses that its passes got to."""


@kernel
def note_motion(world: World) -> None:
    for place in range(world.scratch.solver.mover_count):
        mover, member = world.scratch.solver.movers[place], world.scratch.island.members[place]
        member.first_velocity, member.first_spin, member.load = mover.velocity, mover.spin, 0.0


@kernel
def _restore_motion(world: World) -> None:
    for place in range(world.scratch.solver.ball_count):
        mover, member = world.scratch.solver.movers[place], world.scratch.island.members[place]
        mover.velocity, mover.spin = member.first_velocity, member.first_spin


@kernel
def _hardest_press(world: World) -> int:
    """The row at which a moving solid does the most work, or NONE."""
    solver, hardest, most = world.scratch.solver, NONE, 0.0
    for index in range(world.scratch.island.first_wall_row, solver.row_count):
        row = solver.rows[index]
        work = row.normal_impulse * (solver.movers[row.second].velocity @ row.normal)
        if is_still_belt(world.fixtures[solver.movers[row.second].owner]):  # it can wedge a ball by friction alone
            work = row.normal_impulse * norm(solver.movers[row.second].velocity)
        if work > most and not is_geared(solver, row.second):
            hardest, most = index, work
    return hardest


@kernel
def _note_loads(world: World) -> None:
    solver, island = world.scratch.solver, world.scratch.island
    world.run.work += solver.passes * (solver.row_count + solver.linkage.tie_count) // VISITS_PER_WORK
    for index in range(solver.row_count):
        row = solver.rows[index]
        acts = (row.normal_impulse > 0.0) | (not is_zero(row.friction_impulse))
        island.members[row.first].pays |= acts
        island.members[row.second].pays |= acts
        island.pairs[row.pair].struck |= acts


@kernel
def _solve_rows(world: World, wanted: int, most: int, speed: float) -> int:
    """Make at least so many passes. Returns a row whose solid squeezes the island and must stop, or NONE."""
    solver, island = world.scratch.solver, world.scratch.island
    effort = _SMALL_EFFORT // (solver.row_count + solver.linkage.tie_count // 4 + 1) ** 2
    wanted = max(wanted, effort)
    most = max(most, wanted + int(_HARD_PASSES * (island.usual / island.step - 2.0)), 12 * effort)
    most = MOST_PASSES if is_shortest(island) or 4 * most > MOST_PASSES else most
    solver.holds = solve(solver, wanted, most, _PRECISION * speed)
    _note_loads(world)
    return _hardest_press(world) if not solver.holds and most == MOST_PASSES else NONE


@kernel
def stop_closing(world: World, speed: float) -> int:
    """Returns as `_solve_rows` does."""
    island = world.scratch.island
    island.strain = 0.0
    excess = list_rows(world)
    if world.scratch.solver.linkage.active:
        gear_rows(world)
    elif excess * island.smallest <= _PRECISION * speed or (
        island.coarseness == 1.0 and shortfall(world.scratch.solver) == 0.0  # the forces will see to it
    ):
        return NONE
    note_motion(world)
    spread_loads(world.scratch.solver)
    squeezing = _solve_rows(world, 1, 1, speed)
    if squeezing == NONE and not world.scratch.solver.holds:
        keep_in_bounds(world)
        _note_loads(world)
    return squeezing


@kernel
def _deep_passes(world: World, from_rest: bool) -> int:
    """A search needs more of them under a heavy ball, by the root of the ratio of the masses."""
    solver, island = world.scratch.solver, world.scratch.island
    due = max(island.stirred_at + 2.0 * island.step, island.deep_at + _DEEP_EVERY * fall_time(island))
    if not (from_rest or world.now > due):
        return 0
    lightest, heaviest = INF, 0.0
    for place in range(solver.ball_count):
        lightest, heaviest = min(lightest, island.members[place].mass), max(heaviest, island.members[place].mass)
    stiffness, rows = math.sqrt(heaviest / lightest), solver.row_count + 1
    if from_rest:
        return min(_VISITS_FROM_REST // rows, int(_PASSES_FROM_REST * solver.ball_count * stiffness), MOST_PASSES)
    overdue = not island.driven and world.now > island.stirred_at + CALM_TIME * fall_time(island)
    return max(min(_OVERDUE_VISITS // rows, int(_OVERDUE_PASSES * stiffness), MOST_PASSES) * overdue, _DEEP_PASSES)


@kernel
def find_forces(world: World, speed: float, from_rest: bool) -> int:
    """Leave the step's start in the members, and its end in the movers. Returns as `_solve_rows` does."""
    solver, island = world.scratch.solver, world.scratch.island
    aim_at_end(world)
    note_motion(world)
    damp_tremor(world)
    if island.forced:
        drive_members(world)
    if island.driven:
        hold_in_wedges(world)
    for place in range(solver.ball_count):
        mover, member = solver.movers[place], island.members[place]
        mover.velocity += member.pull * island.step
    warm_start(world)
    if solver.linkage.active:
        load_linkage(world)
    deep = _deep_passes(world, from_rest)
    if deep > _SMALL_EFFORT // (solver.row_count + 1) ** 2:
        # Coulomb's law often lets a heap either stand or slip, and this finds the first.
        solve(solver, deep, deep, _DEEP_PRECISION * speed, True)
        island.deep_at = world.now
    else:
        spread_loads(solver)
    return _solve_rows(world, max(deep // 8 * from_rest, PLAIN_PASSES), PLAIN_PASSES, speed)


@kernel
def hold_overlaps(world: World) -> None:
    """Change the velocities at the end where the passes have left a pair sinking too deep.

    Pushing overlaps out takes room. Where there is none, it starts again and asks for less.
    """
    solver, island = world.scratch.solver, world.scratch.island
    fastest = 0.0
    for place in range(solver.ball_count):
        velocity = island.members[place].free_velocity = solver.movers[place].velocity
        fastest = max(fastest, velocity @ velocity)
    if solver.linkage.active:
        save_linkage(solver)
    while aim_at_depth(world, math.sqrt(fastest)):
        if solver.linkage.active:
            drive_gears(solver, 0.0)
        strain = keep_in_bounds(world)
        if strain < INF or island.push_out <= -1.0:
            island.strain = max(island.strain, min(strain, _STRAINED))
            _note_loads(world)
            return
        island.push_out = -1.0
        for place in range(solver.ball_count):
            solver.movers[place].velocity = island.members[place].free_velocity
        if solver.linkage.active:
            restore_linkage(solver)


@kernel
def clamp(world: World, fixture: int) -> None:
    """After a squeeze, hold the balls as a vice would, with the fixture at rest.

    The rows that pressed are given a huge impulse that cancels out, so they neither part nor, if rough, slip.
    """
    solver = world.scratch.solver
    _restore_motion(world)
    solver.linkage.active = False
    for index in range(solver.row_count):
        row, impulse = solver.rows[index], solver.rows[index].normal_impulse
        if index >= world.scratch.island.first_wall_row and solver.movers[row.second].owner == fixture:
            solver.movers[row.second].velocity = solver.movers[row.second].spin = ZERO
        clear_row(row)
        row.least_speed = min(row.least_speed, 0.0) if impulse == 0.0 else 0.0
        row.bound, row.normal_impulse = -INF, impulse * _CLAMP
    before = kinetic_energy(world)
    solve(solver, _CLAMP_PASSES, _CLAMP_PASSES, 0.0)
    if not kinetic_energy(world) <= before:
        _restore_motion(world)
