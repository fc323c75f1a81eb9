"""Parts an island where nothing joins it, and puts each part to sleep once its forces balance."""

import math

from carom.kernel.dialect import inlined, kernel
from carom.kernel.move.pieces import make_parabola
from carom.kernel.resolve.island.gather import is_near
from carom.kernel.resolve.island.mechanisms import gear_speed
from carom.kernel.resolve.island.pace import CALM_TIME, TRIAL_TIME, fall_time
from carom.kernel.resolve.island.pairs import relative_velocity, wall_of
from carom.kernel.resolve.linkage import is_geared
from carom.kernel.resolve.waking import wake
from carom.kernel.state.ball import ASLEEP, HOPPING, NONE, RESTING, SUPPORTED, Body
from carom.kernel.state.islands import Island, Member
from carom.kernel.state.world import World
from carom.kernel.structs import Span
from carom.kernel.tolerances import SKIN
from carom.kernel.vectors import INF, ZERO, across, is_zero, norm

_CALM_SPEED, _STIRRING_SPEED = 5e-3, 0.03
"""Over the root of radius times gravity. A ball that stays below the first for CALM_TIME has a mean acceleration
under 0.2% of g. One above the stirring speed wakes the sleepers beside it."""
_BALANCE = 5e-3
"""Of a ball's weight and loads. The most net force on one that falls asleep. It rises once the ball has been calm for
twice CALM_TIME, as only the solver's error can seem to push a ball for so long without moving it."""
_WELL_BALANCED = 0.5
"""Of that. A heap whose forces are so near gets no more long searches for them."""
_DROWSY, _DROWSY_SPEED = 0.6, 1e-3
"""A ball that balances may sleep while others of its heap move, once it has been calm for so many units of time and is
this slow. One that creeps faster may be giving way to a slow collapse."""
_STEADY = 1e-4
"""Of its weight. A slow ball that rattles in a heap with no more force on it is stopped, as nothing else might."""
_JOINT_NOISE = 1e-6
"""As `_STILL`, on a joint. Balls that are set down on a see-saw land with the root of the rounding in their heights."""
_CREEP = 1000.0
"""Times that noise, in a heap. A damped joint may creep more slowly than balls that are calm, and is not at rest."""
_STILL = 1e-10
"""Of the speed of a fall of one radius. An island that stays slower through a whole step sleeps at once."""


@inlined
def _root_of(members: Span[Member], place: int) -> int:
    while members[place].root != place:
        members[place].root = members[members[place].root].root
        place = members[place].root
    return place


@inlined
def _join(members: Span[Member], one: int, other: int) -> None:
    first, second = _root_of(members, one), _root_of(members, other)
    members[max(first, second)].root = min(first, second)


@kernel
def _join_linked(world: World) -> None:
    """Balls are joined by a tether, and by a joint that they press on. One may swing on a single tether alone."""
    solver, island, linkage = world.scratch.solver, world.scratch.island, world.scratch.solver.linkage
    members, last = island.members, NONE
    for index in range(linkage.first_row, solver.row_count):
        row = solver.rows[index]
        if island.pairs[row.pair].pressed:
            gear = linkage.gears[linkage.arms[row.second].gear]
            gear.member = row.first if gear.member == NONE else gear.member
            members[row.first].pressed = True
            _join(members, row.first, gear.member)
    for index in range(linkage.gear_count):
        first, end = gear_speed(world, index)
        noise = _JOINT_NOISE * math.sqrt(island.gravity * island.smallest)
        moves = max(first, end) > noise * _CREEP * island.coarseness**2
        if linkage.gears[index].member != NONE and (moves or (solver.converged and end > max(first, noise))):
            members[linkage.gears[index].member].carried = True
    for index in range(linkage.tie_count):
        tie = linkage.ties[index]
        if tie.second < solver.ball_count:
            _join(members, tie.first, tie.second)
        if tie.rigid or not is_zero(tie.impulse):
            members[tie.first].pressed |= (
                tie.second < solver.ball_count or tie.first == last or members[tie.first].load > 0.0
            )
            last = tie.first


@kernel
def join_parts(world: World) -> int:
    """Give each member its root, which is the first of its part. Returns the root of the sleepers, or NONE.

    A member is pressed unless it could go on alone.
    """
    solver, island, members = world.scratch.solver, world.scratch.island, world.scratch.island.members
    for place in range(solver.ball_count):
        member = members[place]
        member.root, member.pressed, member.carried, member.beside_sleeper = place, False, False, False
        member.drifts = False
    bed = NONE
    for index in range(solver.row_count):
        row = solver.rows[index]
        pair, one = island.pairs[row.pair], members[row.first]
        one.pressed |= pair.gap < -SKIN * pair.size  # on its own, it would trip on the next facet
        if pair.wall != NONE:
            surface = solver.movers[row.second]
            one.pressed |= pair.pressed and (one.load > row.normal_impulse or wall_of(world, pair).feature == NONE)
            if pair.pressed and one.load == row.normal_impulse:  # on a level floor, it may still be sliding after a hit
                one.drifts = norm(across(one.pull, pair.normal)) <= _STEADY * island.gravity
            still = is_zero(surface.velocity) and is_zero(surface.spin)
            one.carried |= pair.pressed and not (still or is_geared(solver, row.second))
        elif pair.pressed or is_near(island, pair.gap, pair.size, relative_velocity(solver, pair)):
            if row.second >= solver.ball_count:  # the sleepers are all one
                bed = row.first if bed == NONE else bed
                one.beside_sleeper = True
            _join(members, row.first, row.second if row.second < solver.ball_count else bed)
            one.pressed |= pair.pressed
    if solver.linkage.active:
        _join_linked(world)
    parted = island.sleeper_count > 0
    for place in range(solver.ball_count):
        members[place].root = members[members[place].root].root
        parted |= members[place].root > 0
    if bed != NONE:
        bed = members[bed].root
        members[bed].pressed = True
    for index in range(island.first_wall if parted else 0):
        pair = island.pairs[index]
        if members[pair.first].root != (members[pair.second].root if pair.second < solver.ball_count else bed):
            world.caches[solver.movers[pair.first].owner].exposed = True
            world.caches[solver.movers[pair.second].owner].exposed = True
    return bed


@kernel
def join_payers(world: World) -> None:
    """Scaling their velocities trades momentum between parts all through the step, so none may end it alone."""
    members, count, first = world.scratch.island.members, world.scratch.solver.ball_count, NONE
    for place in range(count):
        if members[place].pays and first == NONE:
            first = place
        elif members[place].pays and _root_of(members, place) != _root_of(members, first):
            _join(members, place, first)
            root = members[_root_of(members, first)]
            root.pressed, root.calm, root.still = True, False, False
    for place in range(count):
        members[place].root = members[members[place].root].root


@kernel
def judge_calm(world: World) -> bool:
    """Leave in each root whether its part is pressed and may sleep. It goes by the motion as the solver found it.

    Returns whether the calm balls balance as a whole too. In a deep stack, each one's small error may add up.
    """
    solver, island = world.scratch.solver, world.scratch.island
    island.calm_count = island.sleeper_count
    calm_time = CALM_TIME * fall_time(island)
    calm_before, drowsy_before = world.now - calm_time, world.now - _DROWSY * fall_time(island)
    net, allowed, sure = ZERO, 0.0, island.coarseness == 1.0
    on_trial = sure and not island.driven and island.stirred_at < calm_before
    spared = (CALM_TIME - TRIAL_TIME) * fall_time(island) * on_trial
    least = _JOINT_NOISE if solver.linkage.gear_count > 0 else _STILL
    for place in range(solver.ball_count):
        mover, member = solver.movers[place], island.members[place]
        cache, root, unit = world.caches[mover.owner], island.members[member.root], island.gravity * island.smallest
        first = max(
            member.first_velocity @ member.first_velocity, member.first_spin @ member.first_spin * mover.radius**2
        )
        last = max(mover.velocity @ mover.velocity, mover.spin @ mover.spin * mover.radius**2)
        still = max(first, last) <= least**2 * unit and not member.carried
        if solver.linkage.gear_count > 0:  # a short step at the end of a swing is slow too
            still &= norm(mover.velocity - member.first_velocity) <= _STEADY * island.gravity * island.step
        gathers_speed = solver.converged and last > first and not still  # as in toppling, however slowly
        if member.carried | gathers_speed | (first > _CALM_SPEED**2 * unit):
            cache.calm_since = max(cache.calm_since, world.now + island.step - spared)
        if first > _STIRRING_SPEED**2 * unit:
            island.stirred_at, cache.stirs = world.now, member.beside_sleeper
        change, forces = (
            mover.velocity - member.first_velocity,
            island.gravity * island.step + member.load * mover.inverse_mass,
        )
        patience = max((world.now - cache.calm_since) / calm_time - 1.0, 1.0)
        balanced = change @ change <= (_BALANCE * patience * patience * forces) ** 2
        sure &= change @ change <= (_WELL_BALANCED * _BALANCE * forces) ** 2
        calm = balanced & (cache.calm_since < calm_before)
        net += change * (member.mass * calm)
        allowed += _BALANCE * patience * patience * member.mass * island.gravity * island.step * calm
        slow = max(mover.velocity @ mover.velocity, 0.01 * last) <= _STIRRING_SPEED**2 * unit
        member.drifts = slow & (member.drifts | (change @ change <= (_STEADY * island.gravity * island.step) ** 2))
        island.calm_count += cache.calm_since <= world.now
        member.drowsy = balanced & (cache.calm_since < drowsy_before) & (cache.surveyed_for >= 0.0)
        member.drowsy &= max(first, last) <= _DROWSY_SPEED**2 * unit
        if member.root == place:
            root.calm, root.still = calm, still
        root.calm &= calm
        root.still &= still
        root.pressed |= member.pressed
    if sure and norm(net) <= _WELL_BALANCED * allowed:
        island.deep_at = world.now + 3.0 * island.step
    return norm(net) <= allowed


@kernel
def stop_rattlers(world: World) -> None:
    for place in range(world.scratch.solver.ball_count):
        mover, member = world.scratch.solver.movers[place], world.scratch.island.members[place]
        if member.drifts:
            member.first_velocity = member.first_spin = mover.velocity = mover.spin = ZERO


@inlined
def may_sleep(island: Island, root: Member) -> bool:
    return root.pressed and (root.calm or root.still) and not (island.unreported or island.drifting)


@kernel
def put_to_sleep(body: Body) -> None:
    piece = body.piece
    piece.velocity = piece.spin = ZERO
    make_parabola(piece, ZERO, ZERO)
    piece.mode, piece.end = RESTING, INF
    body.state = ASLEEP


@kernel
def release(world: World, leader: Body) -> None:
    """Send back to pieces of their own the balls of an island in which nothing pressed, or only one part of a solid."""
    body = leader
    while body.island.leader != NONE:
        wake(world, body)
        body.state = HOPPING if body.support.shape == NONE else SUPPORTED
        body.island.leader = NONE
        body = world.bodies[body.island.next]
