"""Asks early for the memory that events will read, as a large world doesn't fit the cache. No result depends on it.

A ball's cell is known only once its body has come, and its neighbours once the cell has. So the three are asked
for in turn, while the event before is being handled.
"""

from carom.kernel.arena import MEETS_BALL, Arena
from carom.kernel.dialect import kernel
from carom.kernel.layout import Body
from carom.kernel.schedule import Y_STEP
from carom.kernel.structs import CACHE_LINE, prefetch
from carom.kernel.vectors import INF

_BODY_LINES, _PATH_LINES = Body.dtype.itemsize // CACHE_LINE, 5
"""Cache lines: of a body, and of its start, which holds its bounds and path."""
_TOP_LEVELS, _BOTTOM_LEVELS = 4, 6
"""Of the queue: where the runner-up most likely lost, and what is least often read."""


@kernel
def expect_bodies(arena: Arena) -> None:
    """At the start of an event: its own balls and queue entries, and the ball that is likely to be next."""
    queue, bodies = arena.queue, arena.bodies
    body = bodies[queue[1].ball]
    leaf, time = bodies.size + body.index, INF
    prefetch(bodies, body.index, _BODY_LINES)
    for level in range(_BOTTOM_LEVELS):
        prefetch(queue, leaf >> level, 1)
    node = 1
    for level in range(1, _TOP_LEVELS + 1):
        node = 2 * node + (body.index & (bodies.size >> level) != 0)
        rival = queue[node ^ 1]
        arena.upcoming, time = rival.ball if rival.time < time else arena.upcoming, min(rival.time, time)
    prefetch(bodies, arena.upcoming, _BODY_LINES)
    if body.due_kind == MEETS_BALL:
        prefetch(bodies, body.due_other, _BODY_LINES)


@kernel
def expect_paths(arena: Arena, count: int) -> None:
    """After a search for neighbours: the paths of those found, and the cells around the next ball."""
    for place in range(count):
        prefetch(arena.bodies, arena.found[place], _PATH_LINES)
    for row in range(-1, 2):
        prefetch(arena.cells, (arena.bodies[arena.upcoming].cell + row * Y_STEP) & (arena.cells.size - 1), 1)


@kernel
def expect_neighbours(arena: Arena) -> None:
    """At the end of an event: the bounds of the balls in those cells."""
    cell = arena.bodies[arena.upcoming].cell
    for row in range(-1, 2):
        for step in range(-1, 2):
            prefetch(arena.bodies, arena.cells[(cell + row * Y_STEP + step) & (arena.cells.size - 1)], 1)
