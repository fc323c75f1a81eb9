"""Keeps each ball's chain of tethers, from the highest place down."""

from carom.kernel.dialect import apart, inlined, kernel
from carom.kernel.state.ball import NONE
from carom.kernel.state.joints import UNTIED, Tether, next_tether
from carom.kernel.state.world import World, swing_of


@kernel
def _link(world: World, ball: int, index: int, following: int) -> None:
    """Say what follows a tether in a ball's chain, or with NONE what comes first."""
    if index == NONE:
        world.bodies[ball].tether = following
    elif world.tethers[index].ball == ball:
        world.tethers[index].next_of_ball = following
    else:
        world.tethers[index].next_of_other = following


@kernel
def _around(world: World, ball: int, index: int) -> tuple[int, int]:
    """The last of a ball's tethers above a place, and the one after that."""
    before, after = NONE, world.bodies[ball].tether
    while after > index:
        before, after = after, next_tether(world.tethers[after], ball)
    return before, after


@apart
def chain(world: World, index: int) -> None:
    world.tether_count += 1
    for ball in (world.tethers[index].ball, world.tethers[index].other):
        if ball != NONE:
            before, after = _around(world, ball, index)
            _link(world, ball, index, after)
            _link(world, ball, before, index)


@apart
def unchain(world: World, index: int) -> None:
    world.tether_count -= 1
    world.first_untied = min(world.first_untied, index)
    for ball in (world.tethers[index].ball, world.tethers[index].other):
        if ball != NONE:
            _link(world, ball, _around(world, ball, index)[0], next_tether(world.tethers[index], ball))
            if world.bodies[ball].swings == index + 1:
                world.bodies[ball].swings = UNTIED


@apart
def chain_all(world: World) -> None:
    for ball in range(world.bodies.size):
        world.bodies[ball].tether = NONE
    world.tether_count, world.first_untied = 0, min(max(world.first_untied, 0), world.tethers.size)
    for index in range(world.tethers.size):
        if world.tethers[index].handle > 0:
            chain(world, index)
        else:
            world.first_untied = min(world.first_untied, index)
    for ball in range(world.bodies.size):
        body = world.bodies[ball]
        if not (0 < body.swings <= world.tethers.size and _holds(swing_of(world, body), ball)):
            body.swings = UNTIED


@inlined
def _holds(tether: Tether, ball: int) -> bool:
    return tether.handle > 0 and (tether.ball == ball or tether.other == ball)


@kernel
def tied_from(world: World, ball: int) -> int:
    count, index = 0, world.bodies[ball].tether
    while index != NONE:
        count += world.tethers[index].ball == ball
        index = next_tether(world.tethers[index], ball)
    return count
