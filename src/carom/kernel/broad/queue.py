"""The event queue: a tournament tree with each ball's next event. Ties go to the lower index."""

from carom.kernel.dialect import inlined, kernel
from carom.kernel.elementary import bits_of, from_bits
from carom.kernel.state.ball import LOOK_AGAIN, MEETS_BALL, MEETS_SHAPE, NONE, PIECE_ENDS, Body
from carom.kernel.state.world import World
from carom.kernel.tolerances import ROUNDING, SKIN
from carom.kernel.vectors import INF, Vec, cube

SAME_INSTANT = 1e-12
"""s. Hits that differ by less come together."""


@kernel
def enqueue(world: World, body: Body) -> None:
    """Times are never negative, so their bits are in the same order, and a round is one comparison of integers."""
    queue = world.queue
    node = queue.size // 2 + body.index
    time, ball = bits_of(body.due.time + 0.0), body.index  # the sum turns -0.0 into 0.0
    if time == bits_of(queue[node].time):
        return
    while True:
        queue[node].time, queue[node].ball = from_bits(time), ball
        if node == 1:
            return
        rival_time, rival = bits_of(queue[node ^ 1].time), queue[node ^ 1].ball
        ball = rival if rival_time - (node & 1) < time else ball
        time = min(time, rival_time)
        node >>= 1


@inlined
def _beaten_by(world: World, ball: int, partner: int, limit: float) -> bool:
    queue = world.queue
    node = queue.size // 2 + ball
    tied = False
    while node > 1:
        rival = queue[node ^ 1]
        tied |= (rival.time <= limit) & (rival.ball != partner)
        node >>= 1
    return tied


@kernel
def has_rival(world: World, body: Body, other: Body) -> bool:
    """Whether anything but the hit of these two balls is due at this instant."""
    limit = world.now + instant(world.now)
    if other.due.time > limit:
        return _beaten_by(world, body.index, NONE, limit)
    if other.due.shared or not is_hit(other.due.kind) or other.due.other != body.index:
        return True
    return _beaten_by(world, body.index, other.index, limit) | _beaten_by(world, other.index, body.index, limit)


@inlined
def skin_box(body: Body) -> tuple[Vec, Vec]:
    reach = cube(body.radius * (1.0 + 2.0 * SKIN))
    return body.piece.position - reach, body.piece.position + reach


@kernel
def park(world: World, body: Body) -> None:
    """Queue a ball whose piece has just ended, to be planned before time moves on."""
    extent = world.extents[body.index]
    extent.low, extent.high = skin_box(body)
    body.due.time, body.due.kind = world.now, PIECE_ENDS
    enqueue(world, body)


@kernel
def look_again(world: World, body: Body) -> None:
    """Void a ball's next event, but keep its piece."""
    if body.due.time > world.now or body.due.kind != PIECE_ENDS:
        body.due.time, body.due.kind = world.now, LOOK_AGAIN
    enqueue(world, body)


@inlined
def is_hit(kind: int) -> bool:
    return kind == MEETS_BALL or kind == MEETS_SHAPE


@inlined
def instant(time: float) -> float:
    """Hits that are this close to a time come together with it."""
    return SAME_INSTANT + ROUNDING * time


@inlined
def enqueue_member(world: World, body: Body) -> None:
    """Its leader's entry stands for the end of an island's step, which spares the others a walk up the tree."""
    due, leaf = body.due, world.queue[world.queue.size // 2 + body.index]
    if body.island.leader == body.index or due.time < body.piece.end or due.kind != PIECE_ENDS:
        enqueue(world, body)
    elif leaf.time < INF:
        due.time = INF
        enqueue(world, body)
        due.time = body.piece.end
