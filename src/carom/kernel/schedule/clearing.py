"""Finds the shortest way out for each ball that a solid has been put on top of."""

from carom.kernel.broad.layers import felt_shapes
from carom.kernel.broad.nearby import Search, reaches, shapes_at
from carom.kernel.detect.touch import is_solid, touch_shape_at
from carom.kernel.dialect import kernel
from carom.kernel.geometry.poses import local_point, pose_at, world_point
from carom.kernel.move.pieces import centre_now
from carom.kernel.schedule.reach import far_end, way_to_reach
from carom.kernel.schedule.shoving import make_way
from carom.kernel.schedule.trials import end_trial, start_at
from carom.kernel.state.ball import CAPTURED, NONE, Body
from carom.kernel.state.joints import next_tether
from carom.kernel.state.solids import Placement
from carom.kernel.state.world import World, fixture_of, gravity_of
from carom.kernel.tolerances import LEAST_STRIDE, ROUNDING, SKIN, START_OVERLAP
from carom.kernel.vectors import INF, UP, X_AXIS, Y_AXIS, ZERO, Vec, across, direction_of, is_zero, magnitudes, norm

CLEARING_STRIDES = 2000
"""How far a ball may be pushed out of a new solid, in strides of up to a radius."""
_WEDGE = 8.0
"""The most that a pinned ball slides along a solid, over its depth. That is the way out of a wedge of 7 degrees."""
_LONGEST_SWEEP = 16.0
"""Radii. A solid that jumps no farther on to a ball sweeps it along."""
_SWEEP_STRIDE = 0.25
"""Radii. How far it goes before the ball is pushed out again."""
_SWEEP_PUSHES = 16
"""After each stride, from it and from other solids in turn."""
_CRUSHED = 0.3
"""Radii. A sweep that presses a ball so far into another solid has failed."""
_MOST_DRAWS = 50
_SUNK = 0.6
"""Of its leeway. A ball of a heap may lie this far in, as its island leaves about half."""


@kernel
def _depths(world: World, body: Body, position: Vec, fixture: int) -> tuple[float, Vec, float, Vec]:
    """How deep the ball would be in a fixture and the way out of that, and the same for all other solids."""
    contact = world.scratch.contact
    own = others = 0.0
    way = away = UP
    for place in range(felt_shapes(world, body, shapes_at(world, position, body.radius))):
        key = world.scratch.found[place]
        if is_solid(world, key) and is_zero(world.fixtures[fixture_of(key)].one_way):
            touch_shape_at(world, body, key, world.now, position, contact)
            if fixture_of(key) != fixture and -contact.gap > others:
                others, away = -contact.gap, contact.normal
            elif fixture_of(key) == fixture and -contact.gap > own:
                own, way = -contact.gap, contact.normal
    return own, way, others, away


@kernel
def _within_reach(world: World, body: Body, position: Vec) -> tuple[Vec, bool]:
    """A position drawn back to where the ball's tethers reach, and whether they all do."""
    for _ in range(_MOST_DRAWS):
        index, reached = body.tether, True
        while index != NONE:
            tether = world.tethers[index]
            move = way_to_reach(world, tether, position - far_end(world, body, tether), SKIN)
            position, index = position + move, next_tether(tether, body.index)
            reached &= is_zero(move)
        if reached:
            return position, True
    return position, False


@kernel
def _way_out(world: World, body: Body, fixture: int, way: Vec, shortest: float, lifts: bool) -> float:
    """How far the ball must go in a direction to be clear, or infinity if another solid bars that.

    It may not go deeper on the way, unless the way `lifts` a ball that is buried. One that is only pinned can't go far.
    """
    start, radius = centre_now(world, body), body.radius
    first, _way, first_others, _away = _depths(world, body, start, fixture)
    buried, travel = first >= radius, 0.0
    for stride in range(CLEARING_STRIDES):
        position, reached = _within_reach(world, body, start + way * travel)
        own, _way, others, _away = _depths(world, body, position, fixture)
        if not reached or others > first_others + 0.2 * SKIN * radius or travel >= shortest:
            break
        if own <= START_OVERLAP * radius:
            return travel
        if (own > first + SKIN * radius and not (buried and lifts)) or (travel > _WEDGE * first and not buried):
            break
        most = radius if buried else max(radius - own, LEAST_STRIDE * radius)  # or it could skip a thin wall
        travel += min(own if stride == 0 else max(own, LEAST_STRIDE * radius), most)
    return INF


@kernel
def _jump_at(world: World, point: Vec, fixture: int, before: Placement) -> Vec:
    """How far the fixture has gone from a point of the world. One that has just been added has gone nowhere."""
    seen = local_point(pose_at(before, world.now), point)
    jump = world_point(pose_at(world.fixtures[fixture].placement, world.now), seen) - point
    return jump if norm(jump) > ROUNDING * norm(point) else ZERO


@kernel
def _swept_to(world: World, body: Body, fixture: int, jump: Vec) -> tuple[Vec, float]:
    """Where the fixture would push the ball, sliding along other solids, if it made its jump by degrees.

    Also how much room the ball lacks there, which is infinite if there is no such place.
    """
    start, radius = centre_now(world, body), body.radius
    if not 0.0 < norm(jump) <= _LONGEST_SWEEP * radius:
        return start, INF
    position, lack, first_others = start, 0.0, _depths(world, body, start, fixture)[2]
    count = int(norm(jump) / (_SWEEP_STRIDE * radius)) + 1
    for left in range(count - 1, -1, -1):
        for _ in range(_SWEEP_PUSHES):
            # The fixture has arrived already, so the ball is moved ahead by what is left of the jump.
            own, way, _others, _away = _depths(world, body, position + jump * (left / count), fixture)
            if own <= ROUNDING * radius:
                lack = 0.0
                break
            position += way * own
            _own, _way, others, away = _depths(world, body, position, fixture)
            lack = max(others - first_others, 0.0)
            position += away * lack
            if lack > _CRUSHED * radius:
                return start, INF
    return position, lack


@kernel
def _is_overrun(world: World, body: Body, fixture: int, jump: Vec) -> bool:
    """Whether a jump of up to a diameter may have passed the ball's centre. The nearest way out may then be behind."""
    if not 0.0 < norm(jump) <= 2.0 * body.radius:
        return False
    count, deepest = int(norm(jump) / (_SWEEP_STRIDE * body.radius)) + 1, 0.0
    for left in range(count):
        deepest = max(deepest, _depths(world, body, centre_now(world, body) + jump * (left / count), fixture)[0])
    return deepest >= body.radius - 0.5 * norm(jump) / count


@kernel
def _flat_axis(world: World, normal: Vec) -> Vec:
    """That of a flat game, on which no ball is or moves, if a solid with this normal would keep it so. Or zero."""
    spread = magnitudes(normal)
    for ball in range(world.bodies.size):
        body = world.bodies[ball]
        if body.state < CAPTURED:
            spread += magnitudes(centre_now(world, body)) + magnitudes(body.piece.velocity)
            spread += magnitudes(gravity_of(world, body))
    return UP if spread.z == 0.0 else Y_AXIS if spread.y == 0.0 else X_AXIS if spread.x == 0.0 else ZERO


@kernel
def _nearest_clear(world: World, body: Body, fixture: int, normal: Vec) -> tuple[Vec, bool]:
    """The best of a few straight ways out, and whether there is one."""
    up = direction_of(-gravity_of(world, body), 0.0, ZERO)
    floor = up if body.support.shape == NONE else body.support.normal
    shortest, best, flat = INF, ZERO, _flat_axis(world, normal)
    for way in (normal, direction_of(across(normal, floor), 0.0, ZERO), up, X_AXIS, -X_AXIS, Y_AXIS, -Y_AXIS):
        if not (is_zero(way) or way @ flat != 0.0):
            travel = _way_out(world, body, fixture, way, shortest, is_zero(way - up))
            if travel < shortest:
                shortest, best = travel, way * travel
    return centre_now(world, body) + best, shortest < INF


@kernel
def _try_places(world: World, fixture: int, before: Placement) -> int:
    """Put on trial the balls that are in it, in places that are clear of it. Returns one that has none, or NONE."""
    for ball in range(world.extents.size):
        extent, body = world.extents[ball], world.bodies[ball]
        if not reaches(world, world.fixtures[fixture], Search(extent.low, extent.high, 0.0, world.now)):
            continue
        centre = centre_now(world, body)
        depth, normal, _others, _away = _depths(world, body, centre, fixture)
        sunk = 0.0 if body.island.leader == NONE else _SUNK * world.caches[ball].leeway
        if depth <= max(START_OVERLAP * body.radius, sunk):
            continue
        jump = _jump_at(world, centre, fixture, before)
        position, lack = _swept_to(world, body, fixture, jump)
        if lack > START_OVERLAP * body.radius:
            overrun = _is_overrun(world, body, fixture, jump)
            clear, found = (centre, False) if overrun else _nearest_clear(world, body, fixture, normal)
            # A ball whose centre is on its own side may yet be shoved out of a corner.
            if not found and lack == INF and (overrun or depth >= body.radius):
                return ball
            position = clear if found else position
        start_at(world, body, _within_reach(world, body, position)[0])
    return NONE


@kernel
def try_clearing(world: World, fixture: int, before: Placement) -> int:
    """Find places for the balls that are in a fixture, and for those in their way. Returns one with none, or NONE."""
    world.scratch.shove_count = 0
    stuck = _try_places(world, fixture, before)
    if stuck == NONE and not make_way(world, NONE):
        stuck = world.scratch.shoves[0].ball
    end_trial(world)
    return stuck
