"""Lets the calm depths of a heap sleep while balls move on top, so that a step costs only what moves.

To its neighbours such a sleeper is a solid, and they keep the links with it. It wakes when one of them moves or an
impact reaches it. Once all is calm the whole heap wakes, and sleeps only if its forces still balance.
"""

from carom.kernel.broad.links import drop_link
from carom.kernel.dialect import inlined, kernel
from carom.kernel.state.ball import ASLEEP, NONE, Body
from carom.kernel.state.islands import MOST_LINKS
from carom.kernel.state.scratch import Scratch
from carom.kernel.state.world import World

_WAKING_REACH = 2.0
"""How far from a ball that moves the sleepers wake, over the sum of their radii."""


@inlined
def is_sleeper(scratch: Scratch, ball: int) -> bool:
    """Whether it is on the island's list. Its place there is kept as a mover's is, but counts down."""
    place = NONE - scratch.solver.places[ball]
    return 0 <= place < scratch.island.sleeper_count and scratch.island.sleepers[place] == ball


@inlined
def list_sleeper(scratch: Scratch, ball: int, place: int) -> None:
    scratch.island.sleepers[place], scratch.solver.places[ball] = ball, NONE - place


@inlined
def strike_off(scratch: Scratch, ball: int) -> None:
    scratch.island.sleeper_count -= 1
    list_sleeper(scratch, scratch.island.sleepers[scratch.island.sleeper_count], NONE - scratch.solver.places[ball])


@inlined
def is_within_reach(body: Body, sleeper: Body) -> bool:
    apart = body.piece.position - sleeper.piece.position
    return apart @ apart <= (_WAKING_REACH * (body.radius + sleeper.radius)) ** 2


@kernel
def hand_over_link(world: World, body: Body, place: int) -> bool:
    """Give one of a ball's links to its partner, if that has room."""
    cache, link = world.caches[body.index], world.caches[body.index].links[place]
    partners = world.caches[link.partner]
    if partners.link_count == MOST_LINKS:
        return False
    twin = partners.links[partners.link_count]
    twin.partner, twin.touching, twin.force, twin.torque = body.index, link.touching, -link.force, -link.torque
    partners.link_count += 1
    drop_link(cache, place)
    return True


@kernel
def hand_over_links(world: World, body: Body) -> bool:
    """Before a ball sleeps among others that are awake. Returns whether they had room."""
    cache = world.caches[body.index]
    for place in range(cache.link_count - 1, -1, -1):
        if world.bodies[cache.links[place].partner].state != ASLEEP and not hand_over_link(world, body, place):
            return False
    return True
