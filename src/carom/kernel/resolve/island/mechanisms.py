"""Takes the joints that an island's balls lie near, and their taut tethers, through the island's step."""

import math

from carom.kernel.broad.queue import instant
from carom.kernel.detect.tethers import span_of
from carom.kernel.dialect import inlined, kernel
from carom.kernel.move.joints import (
    PHASE,
    aim_chord,
    arm_of,
    free_acceleration_of,
    free_change,
    is_stopped,
    lever_at,
    longest_piece,
    step_inertia,
    time_to_limit,
)
from carom.kernel.polynomials import quadratic_root
from carom.kernel.resolve.impact import too_low
from carom.kernel.resolve.island.energy import kinetic_energy
from carom.kernel.resolve.island.pace import fall_time
from carom.kernel.resolve.island.pairs import body_at
from carom.kernel.resolve.joints import alert, cut_piece, gear_of, start_piece
from carom.kernel.resolve.linkage import drive_gears, follow_gears, pull_ties, rate_of, set_pull
from carom.kernel.resolve.solver import add_surface, place_of
from carom.kernel.resolve.tethers import QUIET_HEIGHT, may_pull, report_tether
from carom.kernel.state.ball import NONE
from carom.kernel.state.islands import Pair
from carom.kernel.state.joints import HINGE, Tie, next_tether
from carom.kernel.state.results import SLACKENS, TAUT
from carom.kernel.state.world import World, joint_of
from carom.kernel.tolerances import MOST_TRAVEL, SKIN, TINY, VISITS_PER_WORK
from carom.kernel.vectors import INF, UP, ZERO, across, direction_of, is_zero, norm

REACH = MOST_TRAVEL + 0.1
"""Radii. No ball has a wall that is further off."""
_REBOUND_PASSES, _REBOUND_PRECISION = 2000, 1e-7
_MENDED, _MENDING_SPEED = 0.2, 0.01
"""The share of a tether's stretch that a step takes out, and the most speed for that, as a share of the balls' own."""
_MOST_WHIP = 4.0
"""How many times shorter a step may be for a ball that is being whipped round."""
_WHIP_FALL = 10.0
"""Radii. The energy of about such a fall is added to the balls' own, so that slow ones don't count as whipped."""
_LOCKED, _RELAXED = 10.0, 0.005
"""A tether that pulls so many times harder than _MOST_STRAIN starts each step with this share less. Or a stress that
cancels out would stay locked in a straight chain, and keep its steps short."""
_MOST_STRAIN = 100.0
"""Times the force that would swing the island. A tether that pulls harder is nearly straight between its anchors, and
is hardly mended, as that would feed the balls without end."""


@kernel
def add_gear(world: World, index: int) -> None:
    linkage, joint = world.scratch.solver.linkage, joint_of(world, world.fixtures[index])
    if not world.scratch.island.fresh:  # its balls kept to the curve, and would sink in a little at each cut
        aim_chord(world, world.fixtures[index])
    cut_piece(world, index)
    gear = linkage.gears[linkage.gear_count]
    linkage.gear_count += 1
    gear.fixture, gear.member, gear.turning = index, NONE, joint.axis if joint.sort == HINGE else ZERO
    gear.inverse_inertia, gear.first_rate, gear.free_rate = 1.0 / joint.inertia, joint.rate, joint.rate
    gear.least, gear.most = 0.0 if is_stopped(joint, -1.0) else -INF, 0.0 if is_stopped(joint, 1.0) else INF


@kernel
def _list_ties(world: World, place: int) -> None:
    solver, linkage = world.scratch.solver, world.scratch.solver.linkage
    body = world.bodies[solver.movers[place].owner]
    index = body.tether
    while index != NONE:
        tether = world.tethers[index]
        between = span_of(world, tether)[0]
        if not may_pull(world, tether, norm(between)):
            tether.taut, tether.tension = False, 0.0
        elif tether.ball == body.index:
            tie = linkage.ties[linkage.tie_count]
            linkage.tie_count += 1
            tie.tether, tie.first, tie.between, tie.rigid = index, place, between, tether.rigid
            tie.second = (
                add_surface(solver, NONE, ZERO, ZERO) if tether.other == NONE else place_of(solver, tether.other)
            )
            tie.impulse, tie.first_velocity, tie.snap, tie.leeway = ZERO, ZERO, 0.0, INF
        index = next_tether(tether, body.index)


@inlined
def _set_lever(world: World, pair: Pair, lead: float) -> None:
    """For where the contact will be so much later."""
    solver = world.scratch.solver
    mover, arm = solver.movers[pair.first], solver.linkage.arms[pair.second]
    point = world.scratch.island.members[pair.first].position + mover.velocity * lead - pair.normal * mover.radius
    arm.lever = lever_at(world, world.fixtures[solver.linkage.gears[arm.gear].fixture], point)


@kernel
def list_linkage(world: World) -> None:
    """Once the pairs are listed."""
    solver, island, linkage = world.scratch.solver, world.scratch.island, world.scratch.solver.linkage
    for place in range(solver.ball_count if world.tethers.size > 0 else 0):
        _list_ties(world, place)
    linkage.active, linkage.step = linkage.gear_count + linkage.tie_count > 0, 0.0
    for place in range(solver.mover_count if linkage.active else 0):
        linkage.arms[place].gear = NONE
    for index in range(island.first_wall, island.pair_count if linkage.gear_count > 0 else 0):
        pair = island.pairs[index]
        arm = linkage.arms[pair.second]
        arm.gear = gear_of(linkage, solver.movers[pair.second].owner)
        if arm.gear != NONE:
            arm.seen = linkage.gears[arm.gear].free_rate
            _set_lever(world, pair, 0.0)


@kernel
def note_recoil(world: World, pair: Pair) -> None:
    """After an impact on a jointed solid."""
    solver = world.scratch.solver
    gear = solver.linkage.gears[solver.linkage.arms[pair.second].gear]
    gear.free_rate = joint_of(world, world.fixtures[gear.fixture]).rate
    follow_gears(solver)


@kernel
def hold_rebound(world: World, pair: Pair, most: float) -> None:
    """After an impact, press the pair apart as its tethers take their share, so that it keeps its rebound.

    With friction that could add energy, so it goes only as far as leaves the `most` kinetic energy.
    """
    solver, linkage = world.scratch.solver, world.scratch.solver.linkage
    one, other = solver.movers[pair.first], solver.movers[pair.second]
    rebound, total, visits = (one.velocity - other.velocity) @ pair.normal, 0.0, 0
    members, least = world.scratch.island.members, kinetic_energy(world)
    for place in range(solver.ball_count):
        members[place].free_velocity = solver.movers[place].velocity
    for _ in range(_REBOUND_PASSES if rebound > 0.0 else 0):
        pull_ties(solver)
        visits += linkage.tie_count
        lack = rebound - (one.velocity - other.velocity) @ pair.normal
        if lack * lack + linkage.residual <= (_REBOUND_PRECISION * rebound) ** 2:
            break
        impulse = max(lack / (one.inverse_mass + other.inverse_mass), -total)
        one.velocity += pair.normal * (impulse * one.inverse_mass)
        other.velocity -= pair.normal * (impulse * other.inverse_mass)
        total += impulse
    world.run.work += visits // VISITS_PER_WORK
    for index in range(linkage.tie_count):
        tie = linkage.ties[index]
        tie.snap, tie.impulse = tie.snap + norm(tie.impulse), ZERO
    bow = TINY  # the energy is a parabola in the share that is kept
    for place in range(solver.ball_count):
        change = solver.movers[place].velocity - members[place].free_velocity
        bow += 0.5 * members[place].mass * (change @ change)
    slope = kinetic_energy(world) - least - bow
    undone = max(1.0 - quadratic_root(max(most - least, 0.0) + TINY, -slope, -bow), 0.0)
    for place in range(solver.ball_count):
        mover = solver.movers[place]
        mover.velocity += (members[place].free_velocity - mover.velocity) * undone
        world.bodies[mover.owner].piece.velocity = mover.velocity


@kernel
def _carried_inertia(world: World, gear: int) -> float:
    """What the balls that press on a joint add to its own, which slows its swing."""
    island, arms, total = world.scratch.island, world.scratch.solver.linkage.arms, 0.0
    for index in range(island.first_wall, island.pair_count):
        pair = island.pairs[index]
        if pair.pressed and arms[pair.second].gear == gear:
            total += island.members[pair.first].mass * (arms[pair.second].lever @ pair.normal) ** 2
    return total


@kernel
def _whip(world: World) -> float:
    """rad/s. How fast the last step turned the balls' velocities, weighed by their energy.

    A light ball between two tethers turns far faster than either of them does.
    """
    solver, island = world.scratch.solver, world.scratch.island
    change, motion = 0.0, TINY
    for place in range(solver.ball_count):
        mover, member, piece = solver.movers[place], island.members[place], body_at(world, place).piece
        change += 4.0 * (piece.p2 @ piece.p2) * member.mass
        motion += (mover.velocity @ mover.velocity + _WHIP_FALL * island.gravity * island.smallest) * member.mass
    return math.sqrt(change / motion)


@kernel
def pace_linkage(world: World) -> None:
    """Shorten the step for its joints and tethers. A heap's may be coarser."""
    solver, island, linkage = world.scratch.solver, world.scratch.island, world.scratch.solver.linkage
    phase, longest = 2.0 * PHASE * max(12.0 * island.coarseness**2, 1.0), INF
    tolerance = 0.2 * island.overlap * island.smallest
    for index in range(linkage.gear_count):
        fixture = world.fixtures[linkage.gears[index].fixture]
        joint = joint_of(world, fixture)
        free = free_acceleration_of(world, joint)
        load = _carried_inertia(world, index) / joint.inertia
        most = max(0.0 if is_stopped(joint, free) or load > 0.0 else abs(free), abs(joint.acceleration))
        longest = min(longest, longest_piece(world, fixture, most, tolerance, phase, load))
    whip = _whip(world) if linkage.tie_count > 0 else 0.0
    for index in range(linkage.tie_count):
        tie = linkage.ties[index]
        tether, one, other = world.tethers[tie.tether], solver.movers[tie.first], solver.movers[tie.second]
        turn = max(norm(one.velocity - other.velocity) / tether.length, math.sqrt(island.gravity / tether.length))
        twang = math.sqrt(abs(tether.tension) * (one.inverse_mass + other.inverse_mass) / tether.length)
        turn = max(turn, min(whip, _MOST_WHIP * turn))
        longest = min(longest, phase / (turn + TINY), 0.3 / (twang + TINY))
    island.usual = min(island.usual, longest)
    island.step = max(min(island.step, longest), instant(world.now))
    for index in range(linkage.tie_count):
        linkage.ties[index].leeway = 0.1 * SKIN * island.smallest * (12.0 * island.coarseness) / island.step


@kernel
def _weigh_rows(world: World) -> None:
    """Give the rows on jointed solids their effective masses. Friction's is cautious, as the two are coupled."""
    solver, linkage = world.scratch.solver, world.scratch.solver.linkage
    for index in range(linkage.first_row, solver.row_count):
        row = solver.rows[index]
        one, arm = solver.movers[row.first], linkage.arms[row.second]
        gear, along = linkage.gears[arm.gear], arm.lever @ row.normal
        aside = 2.0 * (arm.lever @ arm.lever - along * along) * gear.inverse_inertia
        row.normal_mass = 1.0 / (one.inverse_mass + along * along * gear.inverse_inertia)
        row.friction_mass = 1.0 / (one.inverse_mass + one.radius**2 * one.inverse_inertia + aside)
        row.turn_mass = 0.5 / (one.inverse_inertia + gear.turning @ gear.turning * gear.inverse_inertia)
        arm.passed = 0.0


@kernel
def gear_rows(world: World) -> None:
    """Move those on jointed solids to the end."""
    solver, linkage = world.scratch.solver, world.scratch.solver.linkage
    linkage.first_row = spare = solver.row_count
    for index in range(solver.row_count - 1, world.scratch.island.first_wall_row - 1, -1):
        if linkage.arms[solver.rows[index].second].gear != NONE:
            linkage.first_row -= 1
            if index < linkage.first_row:
                solver.rows[spare] = solver.rows[index]
                solver.rows[index] = solver.rows[linkage.first_row]
                solver.rows[linkage.first_row] = solver.rows[spare]
    _weigh_rows(world)


@inlined
def _strain_of(world: World, tie: Tie, mass: float) -> float:
    """Its tension, as a share of _MOST_STRAIN. `mass` is the island's."""
    tether, square = world.tethers[tie.tether], tie.first_velocity @ tie.first_velocity
    return abs(tether.tension) / (_MOST_STRAIN * mass * (world.scratch.island.gravity + square / tether.length) + TINY)


@kernel
def _room_of(world: World, tie: Tie, strain: float) -> float:
    island, tether = world.scratch.island, world.tethers[tie.tether]
    room, square = tether.length**2 - tie.between @ tie.between, tie.first_velocity @ tie.first_velocity
    if room > 0.0 and not tie.rigid:
        return room
    speed = _MENDING_SPEED * math.sqrt(square + island.gravity * island.smallest) / (1.0 + strain * strain)
    return math.copysign(min(abs(room) * _MENDED, 2.0 * tether.length * speed * island.step), room)


@kernel
def load_linkage(world: World) -> None:
    """Turn from impulses to forces, once the members have their first velocities and the rows their warm start."""
    solver, island, linkage = world.scratch.solver, world.scratch.island, world.scratch.solver.linkage
    step = linkage.step = island.step
    for index in range(linkage.gear_count):
        gear = linkage.gears[index]
        joint = joint_of(world, world.fixtures[gear.fixture])
        joint.rate = gear.first_rate = rate_of(gear)
        gear.free_rate = joint.rate + free_change(world, joint, step)
        gear.inverse_inertia = 1.0 / step_inertia(joint, step)
        gear.least, gear.most = gear.least - joint.rate, gear.most - joint.rate
    for index in range(linkage.first_row, solver.row_count):
        pair = island.pairs[solver.rows[index].pair]
        arm = linkage.arms[pair.second]
        lever = arm.lever
        _set_lever(world, pair, 0.5 * step)
        # Friction aims at the surface's velocity as the step ends, or it would do work on a ball that grips.
        solver.movers[pair.second].velocity += across(arm.lever - lever, pair.normal) * arm.seen
    _weigh_rows(world)
    drive_gears(solver, 1.0)
    follow_gears(solver)
    mass = 0.0
    for place in range(solver.ball_count):
        mass += island.members[place].mass
    for index in range(linkage.tie_count):
        tie = linkage.ties[index]
        tie.snap, tie.impulse = tie.snap + norm(tie.impulse), ZERO
        tie.first_velocity = island.members[tie.first].first_velocity - island.members[tie.second].first_velocity
        strain = _strain_of(world, tie, mass)
        tie.room, kept = _room_of(world, tie, strain), 1.0 - (_RELAXED if strain > _LOCKED else 0.0)
        set_pull(solver, tie, direction_of(tie.between, 0.0, UP) * (world.tethers[tie.tether].tension * kept * step))


@kernel
def time_to_limits(world: World) -> float:
    linkage, least = world.scratch.solver.linkage, INF
    for index in range(linkage.gear_count):
        gear = linkage.gears[index]
        joint = joint_of(world, world.fixtures[gear.fixture])
        least = min(least, time_to_limit(world, joint, 0.5 * (gear.first_rate + rate_of(gear))))
    return least


@kernel
def gear_speed(world: World, index: int) -> tuple[float, float]:
    """Of its fastest point, at the start and end of the step."""
    gear = world.scratch.solver.linkage.gears[index]
    arm = arm_of(world, world.fixtures[gear.fixture])
    return abs(gear.first_rate) * arm, abs(rate_of(gear)) * arm


@kernel
def finish_gear(world: World, index: int, duration: float, sleeps: bool) -> None:
    """Its piece outlasts the step by an instant, so the island's next comes first if it has one."""
    gear, step = world.scratch.solver.linkage.gears[index], world.scratch.island.step
    fixture, end = world.fixtures[gear.fixture], world.now + duration
    joint_of(world, fixture).rate = 0.0 if sleeps else rate_of(gear) if duration == 0.0 else gear.first_rate
    change = 0.0 if sleeps else rate_of(gear) - joint_of(world, fixture).rate
    start_piece(world, fixture, change, step, INF if sleeps else end + instant(end))
    alert(world, fixture, True)
    world.run.travel += duration / fall_time(world.scratch.island)  # it may sway for long, and get nowhere


@kernel
def keep_tensions(world: World) -> None:
    """Report the strings that have snapped taut or gone slack. The balls' pieces must still be the old ones."""
    solver, island = world.scratch.solver, world.scratch.island
    for index in range(solver.linkage.tie_count):
        tie = solver.linkage.ties[index]
        tether, inverse = world.tethers[tie.tether], solver.movers[tie.first].inverse_mass
        piece, pulls = world.bodies[tether.ball].piece, tie.rigid or not is_zero(tie.impulse)
        before, piece.velocity = piece.velocity, island.members[tie.first].first_velocity
        if not (tie.rigid or tether.taut or too_low(tie.snap * inverse, island.gravity, QUIET_HEIGHT * tether.length)):
            report_tether(world, TAUT, tie.tether, before, tie.snap)
            tether.taut = True
        if tether.taut and not pulls:
            report_tether(world, SLACKENS, tie.tether, piece.velocity, 0.0)
        piece.velocity = before
        tether.taut, tether.tension = pulls, math.copysign(norm(tie.impulse), tie.impulse @ tie.between) / island.step
