"""Finds a ball's next event.

A ball looks no further than its own next event, nor at a neighbour past the neighbour's, since each
looks again at that time. What it finds never depends on how far the caller wants to advance.
"""

from carom.kernel.broad.grid import neighbours, refile, sides_near, time_in_cell
from carom.kernel.broad.links import LEASH, add_link, has_strayed, lack_link, set_anchor
from carom.kernel.broad.nearby import is_in_the_open
from carom.kernel.broad.prefetch import PREFETCH_FROM, expect_paths
from carom.kernel.broad.queue import enqueue, enqueue_member
from carom.kernel.detect.convex import Leeway, first_contact, straight_contact
from carom.kernel.detect.due import leeway_of, offer, window_of
from carom.kernel.detect.solids import look_at_shapes, look_at_support
from carom.kernel.detect.tethers import look_at_tethers
from carom.kernel.dialect import inlined, kernel
from carom.kernel.move.pieces import add_motion, bounds, may_come_within, position_at, start_path, velocity_at
from carom.kernel.state.ball import ASLEEP, LOOK_AGAIN, MEETS_BALL, NONE, PIECE_ENDS, PRESSED, STEPPING, SUPPORTED, Body
from carom.kernel.state.world import World
from carom.kernel.tolerances import LOOK_AHEAD
from carom.kernel.vectors import INF, ZERO, Vec, is_zero, limited, norm


@inlined
def _look_within(world: World, body: Body, ball: int, leeway: Leeway, window: float) -> None:
    other = world.bodies[ball]
    path, piece, radii = world.scratch.path, other.piece, body.radius + other.radius
    since = world.now - piece.start
    if not (path.curved | piece.curved) and is_zero(path.p2 - piece.p2):  # as when both fall freely
        between, velocity = path.position - position_at(piece, since), path.velocity - velocity_at(piece, since)
        t = straight_contact(between, velocity, radii, leeway, window)
        if t < INF:
            offer(world, body, t, MEETS_BALL, ball)
    elif window > 0.0:
        relative = world.scratch.relative
        start_path(relative, path, path.start)
        add_motion(relative, piece, since, -1.0)
        if may_come_within(relative, radii, window):
            t, found = first_contact(relative, world.scratch.point, radii, leeway, window)
            offer(world, body, t, MEETS_BALL if found else LOOK_AGAIN, ball)


@inlined
def _look_at_ball(world: World, body: Body, ball: int, leeway: Leeway) -> None:
    other = world.bodies[ball]
    if other.state == STEPPING:
        world.caches[ball].exposed = True
    _look_within(world, body, ball, leeway, min(window_of(world, body), window_of(world, other)))


@inlined
def _look_at_balls(world: World, body: Body, leeway: Leeway, low: Vec, high: Vec, sides: int) -> None:
    count = neighbours(world, body, low, high, sides)
    if world.bodies.size >= PREFETCH_FROM:
        expect_paths(world, count)
    for place in range(count):
        ball = world.scratch.found[place]
        if body.state != ASLEEP or world.bodies[ball].island.leader != body.island.leader:
            _look_at_ball(world, body, ball, leeway)
    if body.due.kind == MEETS_BALL:
        body.due.version = world.bodies[body.due.other].version


@kernel
def _look_at_strangers(world: World, body: Body, leeway: Leeway) -> None:
    """Those that a ball of an island has no link with. Any of the same island gets one, for the next step."""
    cache, extent = world.caches[body.index], world.extents[body.index]
    cache.exposed = False
    for place in range(neighbours(world, body, extent.low, extent.high)):
        other = world.bodies[world.scratch.found[place]]
        if other.state == PRESSED or other.island.leader != body.island.leader:
            cache.exposed = True
            _look_at_ball(world, body, other.index, leeway)
        elif lack_link(world, body, other):  # once they are linked, the other won't look for itself
            _look_within(world, body, other.index, leeway, window_of(world, body))
            add_link(world, body, other)
    if body.due.kind == MEETS_BALL:
        body.due.version = world.bodies[body.due.other].version


@inlined
def _path_ends(body: Body) -> tuple[Vec, float]:
    """Where its piece ends, and how far that strays from its chord."""
    piece, t = body.piece, body.piece.end - body.piece.start
    return piece.position + (piece.velocity + piece.p2 * t) * t, 0.25 * norm(piece.p2) * t * t


@inlined
def keep_on_leash(world: World, body: Body) -> None:
    """Move the anchor of a ball of an island if its new piece needs that, and as far ahead as it allows."""
    start, anchor = body.piece.position, world.caches[body.index].anchor
    end, bow = _path_ends(body)
    leash = LEASH * body.radius - bow
    if max((start - anchor) @ (start - anchor), (end - anchor) @ (end - anchor)) > leash * leash:
        set_anchor(world, body, start + limited((end - start) * 16.0, 0.999 * leash))


@kernel
def predict_member(world: World, body: Body) -> None:
    """Find and queue the next event of a ball whose island steps. Mostly its links and walls spare it any search."""
    cache, due, piece = world.caches[body.index], body.due, body.piece
    due.time, due.kind = piece.end, PIECE_ENDS
    middle = piece.position + piece.velocity * (0.5 * (piece.end - piece.start))
    strays = has_strayed(cache, _path_ends(body)[0], 1.0) or has_strayed(cache, middle, 1.0) or due.passing != NONE
    if (strays or cache.near_sensor or cache.exposed) and due.time > world.now:
        start_path(world.scratch.path, piece, world.now)
        leeway = leeway_of(body, world.scratch.path)
        if strays or cache.near_sensor:
            look_at_shapes(world, body, leeway, strays)
        if cache.exposed and world.in_play > 1:
            _look_at_strangers(world, body, leeway)
    if body.tether != NONE:
        look_at_tethers(world, body)
    enqueue_member(world, body)


@kernel
def predict(world: World, body: Body) -> None:
    """Find and queue the next event of a ball that has a piece."""
    if body.state == STEPPING:
        if world.cell_size > 0.0:
            refile(world, body, world.caches[body.index].anchor)
        predict_member(world, body)
        return
    path, due = world.scratch.path, body.due
    due.time, due.kind = body.piece.end, PIECE_ENDS
    offer(world, body, LOOK_AHEAD, LOOK_AGAIN, NONE)
    start_path(path, body.piece, world.now)
    centre = ZERO
    if world.cell_size > 0.0:
        centre = refile(world, body, path.position)
        offer(world, body, time_in_cell(world, path, centre, due.time - world.now), LOOK_AGAIN, NONE)
    if due.time > world.now:
        leeway = leeway_of(body, path)
        if body.state == SUPPORTED:
            look_at_support(world, body, leeway)
        low = high = ZERO
        clear = world.index.root == NONE and world.index.loose_count == 0
        if world.cell_size > 0.0:  # it doesn't look past its cell, so there is often no shape that near
            low, high = bounds(path, window_of(world, body), body.radius)
            clear |= due.horizon == LOOK_AHEAD and due.passing == NONE and is_in_the_open(world, low, high)
        if not clear:
            look_at_shapes(world, body, leeway, True)
        if world.in_play > 1:
            if not clear or world.cell_size == 0.0:
                low, high = bounds(path, window_of(world, body), body.radius)
            _look_at_balls(world, body, leeway, low, high, sides_near(world, low - centre, high - centre))
        if body.tether != NONE:
            look_at_tethers(world, body)
    if not world.trace.active:  # a lone shot has no neighbour to read it
        extent = world.extents[body.index]
        extent.low, extent.high = bounds(path, window_of(world, body), body.radius)
    world.run.work += 1
    enqueue(world, body)
