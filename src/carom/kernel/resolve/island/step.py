"""One step of an island.

Its length follows from the balls alone, so it is the same for any frames. Whatever disturbs one of them from outside
cuts the step short, and the next starts at that instant.
"""

import math

from carom.kernel.detect.predict import keep_on_leash, predict, predict_member
from carom.kernel.dialect import apart, inlined, kernel
from carom.kernel.geometry.poses import is_still_belt
from carom.kernel.move.journal import report
from carom.kernel.move.plan import announce
from carom.kernel.resolve.impact import lossiness
from carom.kernel.resolve.island.cascade import pass_impacts_on
from carom.kernel.resolve.island.duration import find_duration
from carom.kernel.resolve.island.energy import AFFORDED, balance_energy, drift_of, kinetic_energy
from carom.kernel.resolve.island.forces import clamp, find_forces, hold_overlaps, note_motion, stop_closing
from carom.kernel.resolve.island.gather import gather
from carom.kernel.resolve.island.mechanisms import (
    finish_gear,
    keep_tensions,
    list_linkage,
    pace_linkage,
)
from carom.kernel.resolve.island.pace import CALM_TIME, adapt, choose_step, fall_time, shorten_step
from carom.kernel.resolve.island.pairs import body_at, list_pairs
from carom.kernel.resolve.island.parts import (
    join_parts,
    join_payers,
    judge_calm,
    may_sleep,
    put_to_sleep,
    stop_rattlers,
)
from carom.kernel.resolve.island.rows import keep_forces
from carom.kernel.resolve.island.sleepers import hand_over_links
from carom.kernel.resolve.island.toggles import is_tethered, overdriven_pair, seize, seize_taut
from carom.kernel.state.ball import ASLEEP, JOSTLED, NONE, RESTING, Body
from carom.kernel.state.islands import Pair
from carom.kernel.state.results import SQUEEZED
from carom.kernel.state.world import World
from carom.kernel.tolerances import ROUNDING
from carom.kernel.vectors import norm

_AT_REST = 1e-4
"""Of the speed of a fall of one radius. Balls that are set on each other land with about the root of the rounding."""
_NO_DRIFT = 1e-7
"""Of the speed of a fall of one radius. No island sleeps that slides faster where nothing can stop it."""


@inlined
def _join_ring(world: World, body: Body, leader: Body) -> None:
    """The leader must join first."""
    ring = body.island
    ring.leader, ring.previous = leader.index, body.index if body.index == leader.index else leader.island.previous
    leader.island.previous = world.bodies[ring.previous].island.next = body.index
    ring.next = leader.index


@kernel
def _make_pieces(world: World, duration: float, bed: int, held: bool) -> None:
    """`bed` is the root of the sleepers. If the island is `held`, more may join them."""
    solver, island = world.scratch.solver, world.scratch.island
    longest, earning = adapt(world)
    rate, end = 1.0 / island.step, world.now + duration
    lively = world.now <= island.stirred_at + 0.5 * CALM_TIME * fall_time(island)
    for place in range(solver.ball_count):
        mover, member = solver.movers[place], island.members[place]
        body, cache, root = world.bodies[mover.owner], world.caches[mover.owner], island.members[member.root]
        piece = body.piece
        piece.mode, piece.end = JOSTLED, end
        piece.velocity, piece.p2 = member.first_velocity, (mover.velocity - member.first_velocity) * (0.5 * rate)
        piece.spin, piece.w1 = member.first_spin, (mover.spin - member.first_spin) * rate
        cache.longest, cache.credit, cache.earning = longest, island.credit, earning
        cache.leeway, cache.push_out, cache.stirred_at = (
            island.overlap * mover.radius,
            island.push_out,
            island.stirred_at,
        )
        cache.deep_at = island.deep_at
        if body.announced == RESTING and cache.calm_since > world.now:
            body.announced = JOSTLED
        body.island.loose = not root.pressed and duration == island.step
        body.island.held = held and lossiness(member.restitution) == 1.0 and member.friction != 0.0
        _join_ring(world, body, body_at(world, member.root))
        if member.root != bed and may_sleep(island, root):
            put_to_sleep(body)
            announce(world, body)
        elif (
            body.island.held
            and lively
            and member.drowsy
            and member.root < place
            and root.pressed
            and hand_over_links(world, body)
        ):
            put_to_sleep(body)
        keep_on_leash(world, body)
    for place in range(island.sleeper_count):
        sleeper = world.bodies[island.sleepers[place]]
        _join_ring(world, sleeper, world.bodies[island.sleepers[0]] if bed == NONE else body_at(world, bed))
    for index in range(solver.linkage.gear_count):
        rider = solver.linkage.gears[index].member
        finish_gear(world, index, duration, rider != NONE and body_at(world, rider).state == ASLEEP)
    solver.linkage.active = False
    for place in range(solver.ball_count):
        body = body_at(world, place)
        if body.state == ASLEEP:
            predict(world, body)
        else:
            predict_member(world, body)


@kernel
def _start_again(world: World) -> None:
    """Keep the balls' new motion for a step at this same instant, with other solids or with more awake."""
    island = world.scratch.island
    note_motion(world)
    for place in range(world.scratch.solver.ball_count):
        member = island.members[place]
        member.root, member.pressed, member.calm, member.still = 0, True, False, False
    island.strain = 0.0
    island.credit += 1.0
    _make_pieces(world, 0.0, 0, False)


@kernel
def _squeeze(world: World, pair: Pair) -> int:
    """Returns as `step_island` does."""
    movers, linkage = world.scratch.solver.movers, world.scratch.solver.linkage
    fixture = movers[pair.second].owner
    keep_forces(world, 0.0)  # a squeeze must leave no stress locked in
    for index in range(linkage.tie_count):
        world.tethers[linkage.ties[index].tether].tension = 0.0
    clamp(world, fixture)
    _start_again(world)
    cache, by_belt = world.caches[movers[pair.first].owner], is_still_belt(world.fixtures[fixture])
    if not (by_belt and cache.told_wedged):
        report(world, SQUEEZED, body_at(world, pair.first), fixture, pair.normal)
    if not by_belt:
        return fixture
    cache.wedged = cache.told_wedged = True
    return NONE


@apart
def step_island(world: World, seed: Body) -> int:
    """Give new pieces to the seed's island. Returns a fixture that squeezes it and must stop first, or NONE."""
    solver, island = world.scratch.solver, world.scratch.island
    gather(world, seed)
    choose_step(world)
    list_pairs(world)
    if solver.linkage.gear_count + world.tether_count > 0:
        list_linkage(world)
    towed = island.driven and world.tether_count > 0 and is_tethered(world)
    before = kinetic_energy(world) if towed else 0.0
    pass_impacts_on(world)
    world.run.work += 1 + solver.ball_count // 4
    if world.broken != NONE or island.interrupted:
        _start_again(world)
        return NONE
    speed, fall = shorten_step(world) * island.smallest, math.sqrt(island.gravity * island.smallest)
    if solver.linkage.active:
        pace_linkage(world)
    scale = max(speed + fall, 1e-3 * island.smallest / island.step)
    squeezing = stop_closing(world, scale)
    if squeezing == NONE:
        squeezing = find_forces(world, scale, island.fresh and speed <= _AT_REST * fall)
    if squeezing != NONE:
        seize_taut(world, solver.rows[squeezing].normal_impulse)
        return _squeeze(world, island.pairs[solver.rows[squeezing].pair])
    keep_forces(world, 1.0 / island.step)
    bed = join_parts(world)
    balanced = judge_calm(world)
    hold_overlaps(world)
    drift = drift_of(world, False)
    island.drifting = not balanced or norm(drift.pull) > ROUNDING * island.gravity
    island.drifting |= norm(drift.velocity) > _NO_DRIFT * fall
    held = drift.held and island.coarseness == 1.0
    if held and island.calm_count > 0:
        stop_rattlers(world)
    kept = balance_energy(world, drift)
    if kept < 0.5:  # its forces are far out, and it is nearly still
        island.deep_at -= 3.0 * island.step
        island.push_out = -1.5 if island.push_out > -1.0 else island.push_out  # or no ball could start to fall
    island.push_out = min(island.push_out + 0.1, 1.0) if kept > AFFORDED or island.push_out < 0.0 else 0.0
    if solver.linkage.active:
        keep_tensions(world)
    duration = find_duration(world, drift)
    if island.scaled and not drift.anchored and island.stirred_at == world.now:
        join_payers(world)
    overdriven = overdriven_pair(world, before, duration) if towed else NONE
    if overdriven != NONE:
        seize(world)
        return _squeeze(world, island.pairs[overdriven])
    _make_pieces(world, duration, bed, held)
    return NONE
