"""Keeps what the solver left unconverged from adding energy, or from taking any where nothing else does.

Only the balls that it gave impulses to pay. Their velocities are scaled toward their drift: the motion of their centre
of mass in the directions in which no solid acts. So their momentum in those is kept.
"""

import math
from typing import NamedTuple

from carom.kernel.dialect import inlined, kernel
from carom.kernel.resolve.impact import lossiness
from carom.kernel.resolve.island.pace import is_shortest
from carom.kernel.resolve.island.pairs import body_at, relative_velocity, wall_of
from carom.kernel.state.islands import Member
from carom.kernel.state.world import World
from carom.kernel.tolerances import ROUNDING, TINY
from carom.kernel.vectors import ZERO, Vec, across, is_zero, norm

_TREMOR_SPEED, _DAMPING = 0.1, 2.0
"""The most that a tremor moves a pair, over the root of radius times gravity; and how strongly it is damped."""
AFFORDED = 0.99
"""An island that keeps less of its velocities lacks the energy to push overlaps out, and tries again by degrees."""
_MOST_REFUND = 0.5
"""Of an elastic island's velocities, in one step."""
_MOST_DRIVE = 2.0
"""Moving solids may do the work of this many times the impulse that would carry a heap along. A few balls get far more,
as a wedge may truly shoot one out."""
_CARRIED = 3.0
"""Motion up to this many times the speed of the solids that drive a heap may be theirs, and is no tremor."""
_STRESS, _RELAXED = 10.0, 0.5
"""Forces over so many times an island's weight, which give energy from nothing, keep this share for the next step."""
_BOW = 0.01
"""Of their kinetic energy. How far from falling all the way the energy of a few balls may be within a step."""
_TURNED_BOW = 10.0
"""The same for the drift along a smooth curved wall, in times the energy that the wall turns in a step."""


class Drift(NamedTuple):
    velocity: Vec
    pull: Vec
    driven: bool  # by solids that move against each other
    anchored: bool  # solids act in every direction
    held: bool  # by rough solids that stand still
    one: Vec = ZERO  # the directions in which smooth solids act, if they leave any free
    two: Vec = ZERO


@inlined
def _is_exempt(world: World) -> bool:
    """Torques, joints and tethers give and take energy that is not counted here."""
    return world.scratch.island.twisted or world.scratch.solver.linkage.active


@inlined
def _twice_energy(member: Member, velocity: Vec, spin: Vec) -> float:
    return velocity @ velocity * member.mass + spin @ spin * member.inertia


@kernel
def kinetic_energy(world: World) -> float:
    total = 0.0
    for place in range(world.scratch.solver.ball_count):
        mover = world.scratch.solver.movers[place]
        total += _twice_energy(world.scratch.island.members[place], mover.velocity, mover.spin)
    return 0.5 * total


@kernel
def drift_of(world: World, of_tremor: bool) -> Drift:
    solver, island = world.scratch.solver, world.scratch.island
    if _is_exempt(world):
        return Drift(ZERO, ZERO, True, False, False)
    frame = one = two = ZERO
    held, seen = 3 * (island.sleeper_count > 0), island.sleeper_count > 0
    for index in range(island.first_wall, island.pair_count):
        pair = island.pairs[index]
        if pair.struck or pair.pressed:
            surface, new = solver.movers[pair.second], across(across(pair.normal, one), two)
            if not is_zero(surface.spin) or (seen and not is_zero(surface.velocity - frame)):
                return Drift(ZERO, ZERO, True, True, False)
            frame, seen = surface.velocity, True
            if held == 3 or body_at(world, pair.first).kind.materials[wall_of(world, pair).material].friction > 0.0:
                held = 3
            elif new @ new > ROUNDING:
                one, two, held = new / norm(new), one, held + 1
    velocity, pull, mass = ZERO, ZERO, TINY
    for place in range(solver.ball_count if held < 3 else 0):
        member = island.members[place]
        if member.trembles if of_tremor else member.pays:
            velocity += (member.first_velocity - frame) * member.mass
            pull += member.pull * member.mass
            mass += member.mass
    return Drift(
        frame + across(across(velocity, one), two) / mass,
        across(across(pull, one), two) / mass,
        False,
        held == 3,
        held == 3 and is_zero(one) and is_zero(frame),
        one,
        two,
    )


@kernel
def _lossiness(world: World) -> tuple[float, float]:
    """The least and the greatest, among the pairs that have had an impulse."""
    solver, least, most = world.scratch.solver, 1.0, 0.0
    for index in range(solver.row_count):
        row = solver.rows[index]
        pair = world.scratch.island.pairs[row.pair]
        if pair.struck:
            lossy = lossiness(pair.restitution)
            least, most = min(least, lossy), max(most, lossy if row.friction == 0.0 and is_zero(row.torque) else 1.0)
    return least, most


@inlined
def _end_scale(had: float, end: float, work: float) -> float:
    """The greatest that the energy allows. It is negative if none does."""
    square = work * work + 4.0 * end * had
    return (work + math.sqrt(square)) / (2.0 * end + TINY) if square >= 0.0 else -1.0


@kernel
def _scale(world: World, drift: Drift, first: float, last: float) -> None:
    solver, last_drift = world.scratch.solver, drift.velocity + drift.pull * world.scratch.island.step
    for place in range(solver.ball_count):
        mover, member = solver.movers[place], world.scratch.island.members[place]
        if member.pays:
            member.first_velocity = drift.velocity + (member.first_velocity - drift.velocity) * first
            mover.velocity = last_drift + (mover.velocity - last_drift) * last
            member.first_spin *= first
            mover.spin *= last


@kernel
def _drive_speed(world: World) -> float:
    """That of the fastest surface that acts on the island."""
    solver, island, speed = world.scratch.solver, world.scratch.island, 0.0
    for index in range(island.first_wall, island.pair_count):
        pair = island.pairs[index]
        if pair.struck or pair.pressed:
            surface = solver.movers[pair.second]
            speed = max(speed, norm(surface.velocity) + norm(surface.spin) * pair.size)
    return speed


@kernel
def _supply(world: World) -> float:
    """Twice the most energy that moving solids may add in this step."""
    solver, island = world.scratch.solver, world.scratch.island
    speed, impulse = _drive_speed(world), 0.0
    for place in range(solver.ball_count):
        own = norm(world.bodies[solver.movers[place].owner].piece.velocity)
        impulse += island.members[place].mass * ((speed + own) / island.usual + island.gravity) * island.step
    return 2.0 * _MOST_DRIVE * speed * impulse / island.coarseness**4


@kernel
def _turned_drift(world: World) -> float:
    """Twice the energy that smooth curved walls may turn from the drift, which is not counted, into what is."""
    island, total = world.scratch.island, 0.0
    for index in range(island.first_wall, island.pair_count):
        pair = island.pairs[index]
        total += 4.0 * pair.struck * island.members[pair.first].mass * pair.veer**2
    return total * (1.0 - island.coarseness) ** 8


@kernel
def _scales(world: World, drift: Drift, supply: float) -> tuple[float, float]:
    """For the velocities at the start of the step and at its end."""
    solver, island = world.scratch.solver, world.scratch.island
    last_drift = drift.velocity + drift.pull * island.step
    # Twice the kinetic energies, and twice the work that each velocity does in half the step.
    before = start = end = mixed = start_work = end_work = 0.0
    for place in range(solver.ball_count):
        mover, member = solver.movers[place], island.members[place]
        if member.pays:
            piece, pull = world.bodies[mover.owner].piece, (member.pull - drift.pull) * (island.step * member.mass)
            first, last = member.first_velocity - drift.velocity, mover.velocity - last_drift
            before += _twice_energy(member, piece.velocity - drift.velocity, piece.spin)
            start += _twice_energy(member, first, member.first_spin)
            end += _twice_energy(member, last, mover.spin)
            mixed += first @ last * member.mass + member.first_spin @ mover.spin * member.inertia
            start_work += pull @ first
            end_work += pull @ last
    least_lossy, most_lossy = _lossiness(world)
    most = 1.0 + _MOST_REFUND * (1.0 - most_lossy) ** 8 * (world.now <= island.stirred_at + 2.0 * island.step)
    most = 1.0 if drift.driven else most
    if most_lossy == 0.0 and not island.driven:
        before = max(before + island.owed, 0.0)
    first_scale = min(math.sqrt((before + supply) / start), most) if start > 0.0 else 1.0
    start, mixed, start_work = start * first_scale**2, mixed * first_scale, start_work * first_scale
    turned = 0.0 if drift.anchored else _turned_drift(world)
    had = start + start_work + supply + turned
    last_scale = min(_end_scale(had + ROUNDING * start, end, end_work), most * min(first_scale, 1.0))
    # The energy between the ends is a parabola, which must fall at both. It can't if elastic, or on a curve.
    slack = (start + end) * (1.0 - least_lossy + _BOW * (1.0 - island.coarseness) ** 8 + ROUNDING) + supply
    slack += _TURNED_BOW * turned
    if end * last_scale**2 > (mixed + end_work) * last_scale + slack:
        last_scale = _end_scale(slack, end, mixed + end_work)
    if mixed * last_scale > start + start_work + slack:
        last_scale = (start + start_work + slack) / mixed if mixed > 0.0 else -1.0
    if last_scale < 0.0 or (end * last_scale - end_work) * last_scale > had + 1e3 * ROUNDING * (start + end):
        first_scale = last_scale = 0.0  # they can't pay for their rise at all
    return first_scale, last_scale


@kernel
def _spare_losers(world: World, frame: Vec) -> None:
    """Let off the balls that gain nothing themselves, so that a heap that can't rise doesn't hold up one that falls."""
    solver, island = world.scratch.solver, world.scratch.island
    for place in range(solver.ball_count):
        mover, member = solver.movers[place], island.members[place]
        piece, first, last = world.bodies[mover.owner].piece, member.first_velocity - frame, mover.velocity - frame
        power, turning = (
            (last - first - member.pull * island.step) * member.mass,
            (mover.spin - member.first_spin) * member.inertia,
        )
        gains = max(power @ first + turning @ member.first_spin, power @ last + turning @ mover.spin) > 0.0
        member.pays &= gains or _twice_energy(member, first, member.first_spin) > _twice_energy(
            member, piece.velocity - frame, piece.spin
        )


@kernel
def _relax_stress(world: World) -> None:
    """A jam that lasted an instant leaves huge forces that nearly cancel. Kept, they would act as a loaded spring."""
    solver, island = world.scratch.solver, world.scratch.island
    mass = load = 0.0
    for place in range(solver.ball_count):
        mass, load = mass + island.members[place].mass, max(load, island.members[place].load)
    for index in range(island.pair_count if load > _STRESS * mass * island.gravity * island.step else 0):
        island.pairs[index].link.force *= _RELAXED
        island.pairs[index].link.torque *= _RELAXED


@kernel
def balance_energy(world: World, drift: Drift) -> float:
    """Shed any gain, and give an elastic island back any loss. Returns the scale of the velocities at the end."""
    if _is_exempt(world):
        return 1.0
    supply = _supply(world) if drift.driven else 0.0
    first, last = _scales(world, drift, supply)
    if last < AFFORDED and world.scratch.island.coarseness == 1.0:
        _relax_stress(world)
    if drift.driven and is_shortest(world.scratch.island):  # a pinched ball must get away, or else stop the solid
        return 1.0
    if last < 0.5 and drift.anchored:
        _spare_losers(world, drift.velocity)
        first, last = _scales(world, drift, supply)
    if first != 1.0 or last != 1.0:
        _scale(world, drift, first, last)
        world.scratch.island.scaled = True
    return last


@kernel
def damp_tremor(world: World) -> None:
    """Damp the slow swaying that unconverged passes leave in a heap, about critically.

    Only that makes pressed pairs close and part, so their speeds beside the balls' tell its pace. True motion has none.
    """
    solver, island = world.scratch.solver, world.scratch.island
    island.scaled = False
    if _is_exempt(world):
        return
    slow, strain, motion = _TREMOR_SPEED**2 * island.gravity * island.smallest, 0.0, TINY
    calm = world.now > island.stirred_at + 2.0 * island.step
    for place in range(solver.ball_count):
        island.members[place].trembles = False
    for index in range(island.first_wall_row):
        pair = island.pairs[solver.rows[index].pair]
        relative = relative_velocity(solver, pair)
        turn = solver.movers[pair.first].spin - solver.movers[pair.second].spin
        if pair.pressed & (relative @ relative + turn @ turn * pair.size**2 < slow):
            strain += pair.first_speed**2 * (1.0 if calm else lossiness(pair.restitution))
            island.members[pair.first].trembles = island.members[pair.second].trembles = True
    if strain <= ROUNDING * slow:
        return
    drift = drift_of(world, True)
    carried = _CARRIED * _drive_speed(world) if drift.driven else 0.0
    if carried**2 > slow:
        return
    for place in range(solver.ball_count):
        velocity = solver.movers[place].velocity - drift.velocity
        motion += velocity @ velocity * island.members[place].trembles
    share = min(_DAMPING * math.sqrt(strain / motion), 0.3) * island.coarseness**2
    for place in range(solver.ball_count):
        mover, member = solver.movers[place], island.members[place]
        if member.trembles and mover.velocity @ mover.velocity >= carried**2:
            mover.velocity -= (mover.velocity - drift.velocity) * share
            mover.spin *= 1.0 - share
            member.pays = island.scaled = True
