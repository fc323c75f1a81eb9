"""Makes room for a ball that has been moved or has grown, by pushing overlaps apart until none is left.

Only positions change. No ball gains speed, so none is shot out of a heap, however tight that is.
"""

import math

from carom.kernel.broad.grid import neighbours
from carom.kernel.broad.layers import felt_shapes
from carom.kernel.broad.nearby import shapes_at
from carom.kernel.detect.touch import is_solid, touch_shape_at
from carom.kernel.dialect import apart, inlined, kernel
from carom.kernel.geometry.poses import pose_at, turned_out
from carom.kernel.resolve.waking import leave_island
from carom.kernel.schedule.ball_edits import OVERLAPS, overlaps_solid
from carom.kernel.schedule.reach import far_end, way_to_reach
from carom.kernel.schedule.trials import carry_out, end_trial, enlist, note_shoved, spot_of, start_at, try_at
from carom.kernel.state.ball import CAPTURED, FREE, NONE, Body
from carom.kernel.state.joints import far_ball, next_tether
from carom.kernel.state.scratch import Scratch, Shove
from carom.kernel.state.world import World, begin, fixture_of
from carom.kernel.tolerances import MOST_OVERLAP, SKIN, START_OVERLAP
from carom.kernel.vectors import ZERO, Vec, across, cube, direction_of, is_zero, limited, magnitudes, norm

CRAMPED = -3
"""Why a ball is not placed, beside OVERLAPS."""
_MOST_SWEEPS, _MOST_VISITS = 3000, 10_000_000
_LONGEST_PUSH = 0.1
"""Radii, from one neighbour or tether."""
_SAFE_SHARE = 0.9
"""Of the way from a ball's centre to the nearest solid. It goes no further between looks, so never through a wall."""
_KEPT_CLEAR = 0.4
"""Radii. Neighbours push no centre nearer to a solid than this, or the solid could hardly push it back."""
_DEEPEST_PLACE = 0.25
"""Radii. A place this far into a solid is mended, as that between two balls of unlike sizes may need."""
_HEAP = 36.0
"""So many balls may be left as far into each other as they lie in a heap. Fewer are parted more finely."""
_TRAPPED = 300
"""Sweeps. After so many, a ball that is being placed gives way too."""
_SAMPLE = 16
"""Balls that tell whether a game is flat."""
_LEAST_GIVE, _MOST_GIVE = 0.02 * SKIN, 0.9 * SKIN
"""Radii. A tether may be left out by the first, or up to the second as the sweeps go on. It soon takes that back, and
draws its ball so far into whatever that touches."""
_STUCK = 60
"""Sweeps. After so many, pushes go a little askew, so that a row of balls between two walls buckles."""


@kernel
def _push(world: World, body: Body, move: Vec) -> None:
    shove = enlist(world, body)
    stray = shove.position + limited(move, _LONGEST_PUSH * body.radius) - shove.seen_at
    try_at(world, shove, shove.seen_at + limited(stray, shove.room))


@kernel
def _clear_of_solids(world: World, shove: Shove, passing: int) -> float:
    """Returns how deep it was. `passing` is a one-way fixture that it may be in."""
    body, contact, deepest, move = world.bodies[shove.ball], world.scratch.contact, 0.0, ZERO
    for place in range(felt_shapes(world, body, shapes_at(world, shove.position, body.radius))):
        key = world.scratch.found[place]
        if not (is_solid(world, key) and touch_shape_at(world, body, key, world.now, shove.position, contact)):
            continue
        fixture = world.fixtures[fixture_of(key)]
        way = turned_out(pose_at(fixture.placement, world.now), fixture.one_way)
        if is_zero(way) or (contact.normal @ way > 0.0 and passing != contact.fixture):
            deepest = max(deepest, -contact.gap)
            move += contact.normal * max(-contact.gap - move @ contact.normal, 0.0)
    clearance = max(body.radius - deepest, 0.0)
    move = limited(move, _SAFE_SHARE * clearance)
    shove.seen_at, shove.room = shove.position + move, max(clearance - norm(move) - _KEPT_CLEAR * body.radius, 0.0)
    try_at(world, shove, shove.seen_at)
    return deepest


@inlined
def _open_axes(world: World) -> Vec:
    """1 for each axis along which the balls lie apart. A push along another would spoil a flat game."""
    first, spread = world.scratch.shoves[0].position, ZERO
    for slot in range(min(world.bodies.size, _SAMPLE)):
        if world.bodies[slot].state < CAPTURED:
            spread += magnitudes(spot_of(world, world.bodies[slot]) - first)
    return Vec(1.0, 1.0 if spread.y > 0.0 else 0.0, 1.0 if spread.z > 0.0 else 0.0)


@inlined
def _way_apart(world: World, between: Vec, sweep: int, ball: int) -> Vec:
    if sweep < _STUCK and not is_zero(between):
        return between / norm(between)
    room = _open_axes(world)
    askew = Vec(math.sin(1.0 + ball), math.cos(1.0 + ball) * room.y, 0.5 * room.z)
    way = direction_of(between, 0.0, askew / norm(askew))
    return way + across(askew, way) * 0.02


@kernel
def _part_from_balls(world: World, shove: Shove, pinned: int, slack: float, sweep: int) -> bool:
    """Returns whether any was too deep."""
    body = world.bodies[shove.ball]
    low, high = shove.position - cube(body.radius), shove.position + cube(body.radius)
    parted, haste = False, 1.0 + min(0.01 * sweep, 0.7)  # over-relaxation, for long chains
    for place in range(neighbours(world, body, low, high)):
        other = world.bodies[world.scratch.found[place]]
        between, size = spot_of(world, other) - shove.position, min(body.radius, other.radius)
        depth = body.radius + other.radius - norm(between)
        share = 1.0 if body.index == pinned else 0.0 if other.index == pinned else 0.5
        heaped = body.island.leader != NONE and other.island.leader != NONE and share == 0.5
        if depth > (slack if heaped else min(slack, SKIN)) * size:
            parted, move = True, _way_apart(world, between, sweep, other.index) * (depth * haste)
            _push(world, other, move * share)
            _push(world, body, move * (share - 1.0))
    return parted


@kernel
def _draw_in(world: World, shove: Shove, pinned: int, sweep: int) -> bool:
    """Returns whether any of its tethers failed to reach."""
    body, give = world.bodies[shove.ball], min(_LEAST_GIVE * (1.0 + sweep / _STUCK) ** 2, _MOST_GIVE)
    index, drawn = body.tether, False
    while index != NONE:
        tether = world.tethers[index]
        move = way_to_reach(world, tether, shove.position - far_end(world, body, tether), give)
        if not is_zero(move):
            drawn, far, move = True, far_ball(tether, body.index), limited(move, _LONGEST_PUSH * body.radius)
            share = 1.0 if far == NONE or far == pinned else 0.0 if body.index == pinned else 0.5
            _push(world, body, move * share)
            if share < 1.0:
                _push(world, world.bodies[far], move * (share - 1.0))
        index = next_tether(tether, body.index)
    return drawn


@kernel
def make_way(world: World, pinned: int) -> bool:
    """For the balls on trial. The one that is pinned moves only if it traps another. Returns whether there was room."""
    scratch, visits = world.scratch, 0
    for sweep in range(_MOST_SWEEPS):
        busy, place = False, 0
        world.run.work += scratch.shove_count // 16
        while place < scratch.shove_count:
            shove = scratch.shoves[place]
            place += 1
            if shove.restless:
                body, visits = world.bodies[shove.ball], visits + 1
                slack = max(0.7 * MOST_OVERLAP * min(scratch.shove_count / _HEAP, 1.0) ** 2, 0.1 * START_OVERLAP)
                fixed = pinned if sweep < _TRAPPED else NONE
                drawn = _draw_in(world, shove, fixed, sweep)
                passing = NONE if shove.ball == pinned else body.due.passing
                sunk = _clear_of_solids(world, shove, passing) > slack * body.radius
                shove.restless = _part_from_balls(world, shove, fixed, slack, sweep) or sunk or drawn
                busy |= shove.restless
        if not busy or visits > _MOST_VISITS:
            return not busy
    return False


@apart
def place_ball(world: World, scratch: Scratch, slot: int, position: Vec) -> int:
    """It keeps its velocity and spin. Returns 0, or with no change, OVERLAPS or CRAMPED."""
    begin(world, scratch)
    body, scratch.shove_count = world.bodies[slot], 0
    if overlaps_solid(world, body, position, _DEEPEST_PLACE):
        return OVERLAPS
    start_at(world, body, position)
    fits = make_way(world, slot)
    end_trial(world)
    if not fits:
        return CRAMPED
    leave_island(world, body)
    carry_out(world)
    body.state, body.jam.count, body.piece.p2 = FREE, 0.0, ZERO
    body.touched.shape = body.due.passing = body.last_hit = NONE
    note_shoved(world)
    return 0
