"""Finds the shortest way out for each ball that a solid has been put on top of."""

from carom.kernel.broad.layers import felt_shapes
from carom.kernel.broad.nearby import Search, reaches, shapes_at
from carom.kernel.detect.touch import is_solid, touch_shape_at
from carom.kernel.dialect import kernel
from carom.kernel.move.pieces import centre_now
from carom.kernel.resolve.solver import add_mover
from carom.kernel.schedule.ball_edits import put_at
from carom.kernel.schedule.reach import far_end, way_to_reach
from carom.kernel.schedule.shoving import enlist, make_way, note_shoved, take_back
from carom.kernel.state.ball import CAPTURED, FREE, NONE, Body
from carom.kernel.state.joints import far_ball, next_tether
from carom.kernel.state.world import World, fixture_of, gravity_of
from carom.kernel.tolerances import LEAST_STRIDE, SKIN, START_OVERLAP
from carom.kernel.vectors import INF, UP, X_AXIS, Y_AXIS, ZERO, Vec, across, direction_of, is_zero, magnitudes

CLEARING_STRIDES = 2000
"""How far a ball may be pushed out of a new solid, in strides of up to a radius."""
_WEDGE = 8.0
"""The most that a pinned ball slides along a solid, over its depth. That is the way out of a wedge of 7 degrees."""
_MOST_DRAWS = 50
_SUNK = 0.6
"""Of its leeway. A ball of a heap may lie this far in, as its island leaves about half."""


@kernel
def _depths(world: World, body: Body, position: Vec, fixture: int) -> tuple[float, Vec, float]:
    """How deep the ball would be in a fixture, the way out of that, and how deep in any other solid."""
    contact = world.scratch.contact
    own = others = 0.0
    way = UP
    for place in range(felt_shapes(world, body, shapes_at(world, position, body.radius))):
        key = world.scratch.found[place]
        if is_solid(world, key) and is_zero(world.fixtures[fixture_of(key)].one_way):
            touch_shape_at(world, body, key, world.now, position, contact)
            if fixture_of(key) != fixture:
                others = max(others, -contact.gap)
            elif -contact.gap > own:
                own, way = -contact.gap, contact.normal
    return own, way, others


@kernel
def _within_reach(world: World, body: Body, position: Vec) -> tuple[Vec, bool]:
    """A position drawn back to where the ball's tethers reach, and whether they all do."""
    scratch = world.scratch
    for _ in range(_MOST_DRAWS):
        index, reached = body.tether, True
        while index != NONE:
            tether = world.tethers[index]
            end = far_end(world, body, tether)
            for place in range(scratch.solver.ball_count):
                if scratch.solver.movers[place].owner == far_ball(tether, body.index):
                    end = scratch.island.members[place].position
            move = way_to_reach(world, tether, position - end)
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
    first, _way, first_others = _depths(world, body, start, fixture)
    buried, travel = first >= radius, 0.0
    for stride in range(CLEARING_STRIDES):
        position, reached = _within_reach(world, body, start + way * travel)
        own, _way, others = _depths(world, body, position, fixture)
        if not reached or others > first_others + 0.2 * SKIN * radius or travel >= shortest:
            break
        if own <= START_OVERLAP * radius:
            return travel
        if (own > first + SKIN * radius and not (buried and lifts)) or (travel > _WEDGE * first and not buried):
            break
        travel += min(own if stride == 0 else max(own, LEAST_STRIDE * radius), radius)
    return INF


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
def plan_clearing(world: World, fixture: int) -> int:
    """List the balls that are in a fixture, as movers in places clear of solids. Returns one with none, or NONE."""
    scratch = world.scratch
    scratch.solver.ball_count = 0
    for ball in range(world.extents.size):
        extent, body = world.extents[ball], world.bodies[ball]
        if not reaches(world, world.fixtures[fixture], Search(extent.low, extent.high, 0.0, world.now)):
            continue
        depth, normal, _others = _depths(world, body, centre_now(world, body), fixture)
        sunk = 0.0 if body.island.leader == NONE else _SUNK * world.caches[ball].leeway
        if depth <= max(START_OVERLAP * body.radius, sunk):
            continue
        up = direction_of(-gravity_of(world, body), 0.0, ZERO)
        floor = up if body.support.shape == NONE else body.support.normal
        shortest, best, flat = INF, ZERO, _flat_axis(world, normal)
        for way in (normal, direction_of(across(normal, floor), 0.0, ZERO), up, X_AXIS, -X_AXIS, Y_AXIS, -Y_AXIS):
            travel = (
                INF
                if is_zero(way) or way @ flat != 0.0
                else _way_out(world, body, fixture, way, shortest, is_zero(way - up))
            )
            if travel < shortest:
                shortest, best = travel, way
        if shortest == INF and depth >= body.radius:
            return ball
        shortest = 0.0 if shortest == INF else shortest  # shoving may yet work it out of a corner
        position = _within_reach(world, body, centre_now(world, body) + best * shortest)[0]
        scratch.island.members[add_mover(scratch.solver, body)].position = position
    return NONE


@kernel
def clear_balls(world: World) -> int:
    """Move the listed balls, and shove others out of their way. All keep their velocity.

    Returns NONE or, with every ball where it was, one that has no room.
    """
    scratch = world.scratch
    scratch.shove_count = 0
    for place in range(scratch.solver.ball_count):
        body = world.bodies[scratch.solver.movers[place].owner]
        enlist(world, body)
        body.state = FREE if body.island.leader == NONE else body.state
        put_at(world, body, scratch.island.members[place].position)
    if not make_way(world, NONE):
        take_back(world)
        return scratch.shoves[0].ball
    note_shoved(world)
    return NONE
