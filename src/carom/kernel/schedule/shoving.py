"""Makes room for a ball that has been moved or has grown, by pushing overlaps apart until none is left.

Only positions change. No ball gains speed, so none is shot out of a heap, however tight that is.
"""

import math

from carom.kernel.broad.grid import neighbours
from carom.kernel.broad.layers import felt_shapes
from carom.kernel.broad.nearby import shapes_at
from carom.kernel.broad.queue import skin_box
from carom.kernel.detect.touch import is_solid, touch_shape
from carom.kernel.dialect import apart, inlined, kernel
from carom.kernel.geometry.poses import pose_at, turned_out
from carom.kernel.move.pieces import centre_now
from carom.kernel.move.plan import leave_support
from carom.kernel.resolve.waking import leave_island, wake
from carom.kernel.schedule.ball_edits import OVERLAPS, note_sensors, overlaps_solid, put_at
from carom.kernel.schedule.reach import far_end, way_to_reach
from carom.kernel.state.ball import CAPTURED, FREE, NONE, Body
from carom.kernel.state.joints import far_ball, next_tether
from carom.kernel.state.scratch import Scratch, Shove
from carom.kernel.state.world import World, begin, fixture_of
from carom.kernel.tolerances import MOST_OVERLAP, SKIN, START_OVERLAP
from carom.kernel.vectors import ZERO, Vec, across, direction_of, is_zero, magnitudes, norm

CRAMPED = -3
"""Why a ball is not placed, beside OVERLAPS."""
_MOST_SWEEPS, _MOST_VISITS = 3000, 10_000_000
_LONGEST_PUSH = 0.1
"""Radii. A longer one could take a ball through a thin wall."""
_DEEPEST_PLACE = 0.25
"""Radii. A place this far into a solid is mended, as that between two balls of unlike sizes may need."""
_HEAP = 36.0
"""So many balls may be left as far into each other as they lie in a heap. Fewer are parted more finely."""
_TRAPPED = 300
"""Sweeps. After so many, a ball that is being placed gives way too."""
_SAMPLE = 16
"""Balls that tell whether a game is flat."""
_STUCK = 60
"""Sweeps. After so many, pushes go a little askew, so that a row of balls between two walls buckles."""


@kernel
def enlist(world: World, body: Body) -> Shove:
    """End the ball's piece, so that it can be moved, and have it looked at."""
    scratch = world.scratch
    place = scratch.shoves[body.index].place
    if place >= scratch.shove_count or scratch.shoves[place].ball != body.index:
        place = scratch.shoves[body.index].place = scratch.shove_count
        scratch.shove_count += 1
        wake(world, body)
        leave_support(world, body, FREE)
        body.step = 0.0
        scratch.shoves[place].ball, scratch.shoves[place].origin = body.index, body.piece.position
    scratch.shoves[place].restless = True
    return scratch.shoves[place]


@kernel
def _clear_of_solids(world: World, body: Body) -> float:
    """Returns how deep it was."""
    contact, deepest = world.scratch.contact, 0.0
    for place in range(felt_shapes(world, body, shapes_at(world, body.piece.position, body.radius))):
        key = world.scratch.found[place]
        if not (is_solid(world, key) and touch_shape(world, body, key, contact) and contact.gap < 0.0):
            continue
        fixture = world.fixtures[fixture_of(key)]
        way = turned_out(pose_at(fixture.placement, world.now), fixture.one_way)
        if is_zero(way) or (contact.normal @ way > 0.0 and body.due.passing != contact.fixture):
            deepest = max(deepest, -contact.gap)
            put_at(world, body, body.piece.position - contact.normal * contact.gap)
    return deepest


@inlined
def _open_axes(world: World) -> Vec:
    """1 for each axis along which the balls lie apart. A push along another would spoil a flat game."""
    first, spread = world.bodies[world.scratch.shoves[0].ball].piece.position, ZERO
    for slot in range(min(world.bodies.size, _SAMPLE)):
        if world.bodies[slot].state < CAPTURED:
            spread += magnitudes(world.bodies[slot].piece.position - first)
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
def _part_from_balls(world: World, body: Body, pinned: int, slack: float, sweep: int) -> bool:
    """Returns whether any was too deep."""
    low, high = skin_box(body)
    parted, haste = False, 1.0 + min(0.01 * sweep, 0.7)  # over-relaxation, for long chains
    for place in range(neighbours(world, body, low, high)):
        other = world.bodies[world.scratch.found[place]]
        between, size = centre_now(world, other) - body.piece.position, min(body.radius, other.radius)
        depth = body.radius + other.radius - norm(between)
        heaped = body.island.leader != NONE and other.island.leader != NONE
        if depth <= (slack if heaped else min(slack, SKIN)) * size:
            continue
        enlist(world, other)
        parted, share = True, 1.0 if body.index == pinned else 0.0 if other.index == pinned else 0.5
        way, length = _way_apart(world, between, sweep, other.index), depth * haste
        put_at(world, other, other.piece.position + way * min(length * share, _LONGEST_PUSH * other.radius))
        put_at(world, body, body.piece.position - way * min(length * (1.0 - share), _LONGEST_PUSH * body.radius))
    return parted


@kernel
def _draw_in(world: World, body: Body, pinned: int) -> bool:
    """Returns whether any of its tethers failed to reach."""
    index, drawn = body.tether, False
    while index != NONE:
        tether = world.tethers[index]
        move = way_to_reach(world, tether, body.piece.position - far_end(world, body, tether))
        if not is_zero(move):
            drawn, far = True, far_ball(tether, body.index)
            share = 1.0 if far == NONE or far == pinned else 0.0 if body.index == pinned else 0.5
            move = move * min(1.0, _LONGEST_PUSH * body.radius / norm(move))
            put_at(world, body, body.piece.position + move * share)
            if share < 1.0:
                enlist(world, world.bodies[far])
                put_at(world, world.bodies[far], world.bodies[far].piece.position - move * (1.0 - share))
        index = next_tether(tether, body.index)
    return drawn


@kernel
def make_way(world: World, pinned: int) -> bool:
    """For the listed balls. The one that is pinned moves only if it traps another. Returns whether there was room."""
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
                drawn = _draw_in(world, body, fixed)
                sunk = _clear_of_solids(world, body) > slack * body.radius
                shove.restless = _part_from_balls(world, body, fixed, slack, sweep) or sunk or drawn
                busy |= shove.restless
        if not busy or visits > _MOST_VISITS:
            return not busy
    return False


@kernel
def take_back(world: World) -> None:
    for place in range(world.scratch.shove_count):
        shove = world.scratch.shoves[place]
        put_at(world, world.bodies[shove.ball], shove.origin)


@kernel
def note_shoved(world: World) -> None:
    for place in range(world.scratch.shove_count):
        note_sensors(world, world.bodies[world.scratch.shoves[place].ball])


@apart
def place_ball(world: World, scratch: Scratch, slot: int, position: Vec) -> int:
    """It keeps its velocity and spin. Returns 0, or with every ball where it was, OVERLAPS or CRAMPED."""
    begin(world, scratch)
    body, scratch.shove_count = world.bodies[slot], 0
    if overlaps_solid(world, body, position, _DEEPEST_PLACE):
        return OVERLAPS
    leave_island(world, body)
    enlist(world, body)
    body.state, body.jam.count, body.piece.p2 = FREE, 0.0, ZERO
    body.touched.shape = body.due.passing = body.last_hit = NONE
    put_at(world, body, position)
    if not make_way(world, slot):
        take_back(world)
        return CRAMPED
    note_shoved(world)
    return 0
