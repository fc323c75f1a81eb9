"""Collects an island's balls for a step: those that it had, and those that have come to touch them."""

from carom.kernel.broad.grid import neighbours
from carom.kernel.broad.links import add_link, lack_link, link_to, set_anchor
from carom.kernel.detect.tethers import span_of
from carom.kernel.dialect import inlined, kernel
from carom.kernel.geometry.boxes import boxes_meet
from carom.kernel.move.fields import feel
from carom.kernel.move.forces import free_acceleration
from carom.kernel.move.pieces import position_at, velocity_at
from carom.kernel.move.plan import bring_to, leave_support
from carom.kernel.resolve.island.drives import WIDE_LAYER
from carom.kernel.resolve.island.mechanisms import REACH, add_gear
from carom.kernel.resolve.island.pace import CALM_TIME, TRIAL_TIME, fall_time
from carom.kernel.resolve.island.pairs import describe_member
from carom.kernel.resolve.island.sleepers import hand_over_link, is_sleeper, is_within_reach, list_sleeper, strike_off
from carom.kernel.resolve.jams import is_jammed
from carom.kernel.resolve.joints import joint_near, region_of
from carom.kernel.resolve.solver import add_mover, place_of
from carom.kernel.resolve.tethers import may_pull
from carom.kernel.resolve.waking import work_taken
from carom.kernel.state.ball import ASLEEP, NONE, PRESSED, STEPPING, Body
from carom.kernel.state.islands import Island
from carom.kernel.state.joints import UNTIED, far_ball, next_tether
from carom.kernel.state.scratch import Scratch
from carom.kernel.state.world import World, gravity_of, pull_of
from carom.kernel.structs import prefetch
from carom.kernel.tolerances import HUGE, ROUNDING, SKIN
from carom.kernel.vectors import INF, Vec, is_zero, norm

_ARRIVAL = 2.5
"""Steps. An island with no credit takes in a ball that could arrive so soon, which then doesn't cut its step."""


@inlined
def is_near(island: Island, gap: float, size: float, relative: Vec) -> bool:
    spare = gap - SKIN * size
    return spare <= 0.0 or (island.credit <= 0.0 and spare**2 <= relative @ relative * (_ARRIVAL * island.longest) ** 2)


@kernel
def _start_cache(world: World, body: Body) -> None:
    cache = world.caches[body.index]
    cache.owed = 0.0
    cache.link_count = cache.wall_count = 0
    cache.longest = cache.credit = HUGE
    cache.earning, cache.push_out, cache.stirred_at, cache.deep_at = 0.0, 1.0, world.now, world.now


@inlined
def _take_in(world: World, body: Body) -> None:
    scratch, cache = world.scratch, world.caches[body.index]
    island = scratch.island
    if body.state != ASLEEP:
        island.credit = min(island.credit, cache.credit + cache.earning * (world.now - body.piece.start))
        island.longest, island.push_out = min(island.longest, cache.longest), min(island.push_out, cache.push_out)
        island.stirred_at, island.deep_at = max(island.stirred_at, cache.stirred_at), max(island.deep_at, cache.deep_at)
    # A ball that has been woken other than by a hit may have held up all the rest.
    island.wakes_all |= body.state == PRESSED and body.jam.time != world.now
    island.owed += cache.owed + work_taken(world, body)
    cache.owed = 0.0
    bring_to(world, body, world.now)
    if body.state != STEPPING:
        leave_support(world, body, PRESSED)
        cache.calm_since, cache.surveyed_until, cache.stirs = world.now, -1.0, body.state != ASLEEP
        island.stirred_at = world.now if cache.stirs else island.stirred_at
        island.fresh |= body.state != ASLEEP
        cache.wedged = False
        cache.told_wedged &= body.jam.count == 0.0
        island.jammed |= is_jammed(body)
        body.step = body.jam.count = 0.0
    if body.state != STEPPING or not cache.anchored:
        set_anchor(world, body, body.piece.position)
    body.state, body.swings = STEPPING, UNTIED
    member, piece, kind = island.members[add_mover(scratch.solver, body)], body.piece, body.kind
    describe_member(member, body, cache)
    feel(world, body, WIDE_LAYER)
    member.pull = pull_of(world, body)
    if body.forced:  # buoyancy may hide the weight that sets its pace
        island.forced, island.gravity = True, max(island.gravity, norm(gravity_of(world, body)))
    elif kind.feels_air:
        member.pull = free_acceleration(kind, scratch.lanes, piece.position, piece.velocity, piece.spin, False)
        island.forced |= not is_zero(piece.spin)  # its lift must wait until its contacts are known
    member.mass, member.inertia = kind.mass, kind.inertia * kind.mass * body.radius**2
    member.impacts, member.strength, member.pays, member.queued = 0, 0.0, False, False
    if member.pull @ member.pull > island.gravity**2:
        island.gravity = norm(member.pull) * (1.0 + ROUNDING)
    island.smallest = min(island.smallest, body.radius)


@inlined
def _is_gathered(scratch: Scratch, ball: int) -> bool:
    return place_of(scratch.solver, ball) != NONE or is_sleeper(scratch, ball)


@kernel
def _take_in_all(world: World, body: Body) -> None:
    """A ball, with its own island if it has one."""
    scratch, first = world.scratch, body.index
    if body.island.leader == NONE:
        _start_cache(world, body)
        body.island.next = first
    while True:
        following = world.bodies[body.island.next]
        prefetch(world.bodies, following.island.next, 8)
        if body.state == ASLEEP and body.island.held:
            list_sleeper(scratch, body.index, scratch.island.sleeper_count)
            scratch.island.sleeper_count += 1
        else:
            _take_in(world, body)
        if following.index == first:
            return
        body = following


@kernel
def _wake_sleepers(world: World, body: Body, settled: bool) -> None:
    scratch = world.scratch
    for place in range(scratch.island.sleeper_count - 1, -1, -1):
        sleeper = world.bodies[scratch.island.sleepers[place]]
        if settled or scratch.island.wakes_all or is_within_reach(body, sleeper):
            strike_off(scratch, sleeper.index)
            calm_since = world.caches[sleeper.index].calm_since
            _take_in(world, sleeper)
            if settled:  # it has been calm, and need only show that it stays so under the loads that it has now
                scratch.island.deep_at = -INF
                world.caches[sleeper.index].calm_since = max(
                    calm_since, world.now - (CALM_TIME - TRIAL_TIME) * fall_time(scratch.island)
                )


@kernel
def _look_around(world: World, body: Body) -> None:
    scratch, extent, cache = world.scratch, world.extents[body.index], world.caches[body.index]
    cache.exposed = False
    for place in range(neighbours(world, body, extent.low, extent.high)):
        other = world.bodies[scratch.found[place]]
        if not _is_gathered(scratch, other.index):
            t = world.now - other.piece.start
            gap = norm(position_at(other.piece, t) - body.piece.position) - body.radius - other.radius
            relative = velocity_at(other.piece, t) - body.piece.velocity
            if not is_near(scratch.island, gap, min(body.radius, other.radius), relative):
                cache.exposed = True
                continue
            _take_in_all(world, other)
        if other.state == ASLEEP:
            link = link_to(world.caches[other.index], body.index)
            if link != NONE and not hand_over_link(world, other, link):
                strike_off(scratch, other.index)
                _take_in(world, other)
        if lack_link(world, body, other):
            add_link(world, body, other)


@kernel
def _follow_tethers(world: World, body: Body) -> None:
    index = body.tether
    while index != NONE:
        tether = world.tethers[index]
        if may_pull(world, tether, norm(span_of(world, tether)[0])):
            world.scratch.island.wakes_all = True
            other = far_ball(tether, body.index)
            if other != NONE and not _is_gathered(world.scratch, other):
                _take_in_all(world, world.bodies[other])
        index = next_tether(tether, body.index)


@kernel
def _follow_joints(world: World, body: Body) -> None:
    """Take in those near the ball, with the balls that touch them and the islands that may."""
    scratch, linkage = world.scratch, world.scratch.solver.linkage
    while linkage.gear_count < min(world.joint_count, linkage.gears.size):
        index = joint_near(world, body, REACH, NONE)
        if index == NONE:
            return
        add_gear(world, index)
        scratch.island.wakes_all = True
        low, high = region_of(world, world.fixtures[index])
        for ball in range(world.extents.size):
            other, extent = world.bodies[ball], world.extents[ball]
            near = boxes_meet(low, high, extent.low, extent.high) and not _is_gathered(scratch, ball)
            if near and joint_near(world, other, SKIN if other.island.leader == NONE else REACH, index) != NONE:
                _take_in_all(world, other)


@kernel
def gather(world: World, seed: Body) -> None:
    """Bring them to the present, as the solver's first movers."""
    solver, island = world.scratch.solver, world.scratch.island
    solver.ball_count = island.sleeper_count = solver.linkage.gear_count = solver.linkage.tie_count = done = 0
    island.longest = island.credit = island.push_out = island.smallest = INF
    island.gravity = island.owed = island.deep_at = island.stirred_at = 0.0
    island.forced = island.twisted = False
    island.fresh = island.wakes_all = island.interrupted = island.jammed = island.unreported = False
    _take_in_all(world, seed)
    while done < solver.ball_count:
        body = world.bodies[solver.movers[done].owner]
        cache = world.caches[body.index]
        if cache.exposed and world.in_play > 1:
            _look_around(world, body)
        if body.tether != NONE:
            _follow_tethers(world, body)
        if solver.linkage.gear_count < world.joint_count:
            _follow_joints(world, body)
        done += 1
        settled = done == solver.ball_count and world.now > island.stirred_at + CALM_TIME * fall_time(island)
        if island.sleeper_count > 0 and (cache.stirs or settled or island.wakes_all):
            _wake_sleepers(world, body, settled)
        cache.stirs = False
