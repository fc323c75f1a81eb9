"""Passes impacts on through an island, one at a time and by the one impulse law, as in Newton's cradle."""

from carom.kernel.detect.touch import touch_wall
from carom.kernel.dialect import inlined, kernel
from carom.kernel.geometry.shapes import is_facet
from carom.kernel.move.journal import has_log_room
from carom.kernel.resolve.impact import kick_of, lossiness, restitution_at, strike, too_low
from carom.kernel.resolve.island.energy import kinetic_energy
from carom.kernel.resolve.island.mechanisms import hold_rebound, note_recoil
from carom.kernel.resolve.island.pairs import (
    body_at,
    describe_hit,
    next_pair,
    queue_member,
    relative_velocity,
    swing_of_pair,
    take_member,
    wall_of,
)
from carom.kernel.resolve.jams import count_impact
from carom.kernel.resolve.linkage import is_geared
from carom.kernel.state.ball import NONE
from carom.kernel.state.islands import Island, Pair
from carom.kernel.state.world import World, shape_of
from carom.kernel.tolerances import LEVEL_SEAM, SEAM_ANGLE, SETTLE_HEIGHT, SKIN
from carom.kernel.vectors import across, norm

_BOUNCE_HEIGHT, _LOUD_HEIGHT = 1e-3, 25.0
"""An impact from a fall of fewer radii than the first is absorbed, unless it is elastic. Where a pair already touches,
one from less than the second, times the overlap that the island allows, has no event."""
_PRESSED_HEIGHT = 1.0
"""Times that overlap. How much higher the first is where a pair already touches, as the solver's error is no impact."""
_MOST_IMPACTS, _FADED = 8, 0.06
"""A ball passes on so many impacts in a step, down to this share of the speed that set them off. The solver takes the
rest together, with their restitution."""
_ELASTIC_SHARE = 0.1
"""An elastic impact counts for only this share of that."""


@inlined
def bounces(island: Island, pair: Pair, approach: float) -> bool:
    least = _BOUNCE_HEIGHT + _PRESSED_HEIGHT * island.overlap * pair.link.touching
    height = max(least * lossiness(pair.restitution), SETTLE_HEIGHT) * pair.size
    return not (too_low(approach, island.gravity, height) | island.jammed)


@kernel
def is_rolling_on(world: World, pair: Pair, approach: float) -> bool:
    """Whether a ball only follows a solid that it touches, round a curve or on to the next facet."""
    wall, roll = wall_of(world, pair), across(relative_velocity(world.scratch.solver, pair), pair.normal)
    angle = SEAM_ANGLE if is_facet(shape_of(world, wall.link.partner)) or wall.feature == NONE else LEVEL_SEAM
    return wall.link.touching and approach <= angle * norm(roll)


@inlined
def _meets(world: World, pair: Pair, approach: float) -> bool:
    """Whether the pair touches now or, if the island can't afford to wait for that, within the step."""
    island = world.scratch.island
    if pair.gap <= SKIN * pair.size:
        return True
    if island.credit > 0.0 or pair.gap > approach * island.step:
        return False
    veer = swing_of_pair(world, pair)[0] @ relative_velocity(world.scratch.solver, pair)
    return 2.0 * veer * pair.gap < approach * approach  # or else it passes by


@kernel
def _is_tied(world: World, pair: Pair) -> bool:
    if world.scratch.solver.linkage.tie_count == 0 or is_geared(world.scratch.solver, pair.second):
        return False
    return body_at(world, pair.first).tether != NONE or (
        pair.wall == NONE and body_at(world, pair.second).tether != NONE
    )


@kernel
def _strike_pair(world: World, pair: Pair, approach: float) -> None:
    scratch, island, link, movers = world.scratch, world.scratch.island, pair.link, world.scratch.solver.movers
    faint = link.touching and too_low(approach, island.gravity, _LOUD_HEIGHT * island.overlap * pair.size)
    loud = not faint and has_log_room(world)
    link.touching |= loud
    pair.struck = True
    tied = scratch.solver.linkage.active and _is_tied(world, pair)
    energy = kinetic_energy(world) if tied else 0.0
    island.credit -= pair.gap > SKIN * pair.size
    if pair.wall == NONE:
        body, other = describe_hit(world, pair)
        strike(world, body, other, scratch.contact, True, 0.0, loud)
        piece = body_at(world, pair.second).piece
        movers[pair.second].velocity, movers[pair.second].spin = piece.velocity, piece.spin
    else:
        body, contact = body_at(world, pair.first), scratch.contact
        touch_wall(world, body, wall_of(world, pair), contact)
        kick = kick_of(body, contact, restitution_at(world, body, contact, approach) * approach, island.gravity)
        strike(world, body, scratch.wall, contact, True, kick, loud)
        other = scratch.wall
        if is_geared(scratch.solver, pair.second):
            note_recoil(world, pair)
    if island.driven and island.coarseness < 1.0 and count_impact(body, other, scratch.contact, 0.0):
        island.jammed, body.jam.count, other.jam.count = True, 0.0, 0.0  # or a bat would speed it up without end
    piece = body_at(world, pair.first).piece
    movers[pair.first].velocity, movers[pair.first].spin = piece.velocity, piece.spin
    if tied:
        hold_rebound(world, pair, energy)


@kernel
def _pass_on(world: World, pair: Pair, approach: float, count: int) -> int:
    """Resolve a pair's impact if it has one, and queue its balls. Returns the length of the queue."""
    solver, members, solid = world.scratch.solver, world.scratch.island.members, pair.wall != NONE
    one, other = members[pair.first], members[pair.second if pair.second < solver.ball_count else pair.first]
    strength, lossy = max(one.strength, other.strength, approach), max(lossiness(pair.restitution), _ELASTIC_SHARE)
    faded = approach < _FADED * lossy * strength and pair.link.touching
    if faded or max(one.impacts, other.impacts) * lossy >= _MOST_IMPACTS or not _meets(world, pair, approach):
        return count
    if solid and (is_rolling_on(world, pair, approach) or not world.fixtures[solver.movers[pair.second].owner].present):
        return count
    if not solid and pair.second >= solver.ball_count:
        world.scratch.island.interrupted = world.caches[solver.movers[pair.first].owner].stirs = True
        return count
    _strike_pair(world, pair, approach)
    one.strength = other.strength = strength
    one.impacts += 1
    other.impacts += not solid
    return queue_member(world, pair.second, queue_member(world, pair.first, count))


@inlined
def _visit(world: World, pair: Pair, count: int) -> int:
    island, approach = world.scratch.island, -(relative_velocity(world.scratch.solver, pair) @ pair.normal)
    if (pair.gap <= SKIN * pair.size + approach * island.step) & bounces(island, pair, approach):
        return _pass_on(world, pair, approach, count)
    return count


@kernel
def pass_impacts_on(world: World) -> None:
    """First those that are due, then those that they set off, in order."""
    island = world.scratch.island
    count = done = 0
    for index in range(island.pair_count):
        count = _visit(world, island.pairs[index], count)
    while done < count:
        place = take_member(world, done)
        index = island.members[place].first_pair
        while index != NONE:
            pair = island.pairs[index]
            count = _visit(world, pair, count)
            index = next_pair(pair, place)
        done += 1
    world.run.work += count // 8
