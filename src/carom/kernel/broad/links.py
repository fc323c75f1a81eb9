"""Keeps each ball of an island linked with those that it could touch, without a search in every step.

A ball searches when it takes a new anchor, and while it is exposed. To a search it is as large as its leash allows.
"""

from carom.kernel.broad.grid import refile
from carom.kernel.dialect import inlined, kernel
from carom.kernel.move.pieces import centre_now
from carom.kernel.state.ball import ASLEEP, NONE, Body
from carom.kernel.state.islands import MOST_LINKS, ContactCache
from carom.kernel.state.world import World
from carom.kernel.vectors import ZERO, Vec, cube, norm

LEASH = 0.4
"""Radii. The grid's cells allow for it."""


@inlined
def in_reach(between_anchors: Vec, radii: float) -> bool:
    return between_anchors @ between_anchors <= (radii * (1.0 + LEASH)) ** 2


@inlined
def lack_link(world: World, body: Body, other: Body) -> bool:
    """A link that a sleeper keeps is in no step, so it doesn't count."""
    own, others = world.caches[body.index], world.caches[other.index]
    near = in_reach(own.anchor - others.anchor, body.radius + other.radius)
    return near and link_to(own, other.index) == NONE and (other.state == ASLEEP or link_to(others, body.index) == NONE)


@kernel
def set_anchor(world: World, body: Body, anchor: Vec) -> None:
    cache, extent, reach = world.caches[body.index], world.extents[body.index], cube((1.0 + LEASH) * body.radius)
    cache.anchor, cache.anchored, cache.exposed = anchor, True, True
    extent.low, extent.high = anchor - reach, anchor + reach
    if world.cell_size > 0.0:
        refile(world, body, anchor)


@inlined
def link_to(cache: ContactCache, ball: int) -> int:
    found = NONE
    for place in range(cache.link_count):
        found = place if cache.links[place].partner == ball else found
    return found


@inlined
def drop_link(cache: ContactCache, place: int) -> None:
    cache.link_count -= 1
    if place < cache.link_count:
        cache.links[place] = cache.links[cache.link_count]


@inlined
def _gap(world: World, body: Body, other: Body) -> float:
    return norm(centre_now(world, body) - centre_now(world, other)) - body.radius - other.radius


@kernel
def _make_room(world: World, body: Body, other: Body) -> bool:
    """Drop the ball's widest link, if that is wider than one with the other would be."""
    cache = world.caches[body.index]
    widest, most = NONE, _gap(world, body, other)
    for place in range(cache.link_count):
        gap = _gap(world, body, world.bodies[cache.links[place].partner])
        if gap > most:
            widest, most = place, gap
    cache.exposed = True
    world.caches[other.index if widest == NONE else cache.links[widest].partner].exposed = True
    if widest != NONE:
        drop_link(cache, widest)
    return widest != NONE


@kernel
def add_link(world: World, body: Body, other: Body) -> None:
    """The ball with fewer links keeps it, unless that one sleeps."""
    stale = link_to(world.caches[other.index], body.index)
    if stale != NONE:
        drop_link(world.caches[other.index], stale)
    own, others = world.caches[body.index].link_count, world.caches[other.index].link_count
    if other.state != ASLEEP and (others < own or (others == own and other.radius < body.radius)):
        body, other = other, body
    cache = world.caches[body.index]
    if cache.link_count < MOST_LINKS or _make_room(world, body, other):
        link = cache.links[cache.link_count]
        link.partner, link.force, link.torque = other.index, ZERO, ZERO
        link.touching = body.last_hit == other.index and other.last_hit == body.index
        cache.link_count += 1


@inlined
def has_strayed(cache: ContactCache, position: Vec, share: float) -> bool:
    """Whether a position is past a share of the distance for which the ball's walls hold."""
    drift = position - cache.surveyed_at
    return cache.surveyed_for < 0.0 or drift @ drift > (share * cache.surveyed_for) ** 2
