"""Asks early for the memory that events will read, as a large world doesn't fit the cache. No result depends on it.

Each event brings a new ball to the top of its branch of the queue, and that ball's turn comes some dozens of events
later. The cell where it will be is known only once its body has come, the neighbours there once the cell has.
So the last few such balls form a pipeline, which each event moves on by a stage.
"""

from carom.kernel.broad.grid import Y_STEP, cell_at
from carom.kernel.dialect import inlined, kernel
from carom.kernel.move.pieces import position_at
from carom.kernel.state.ball import MEETS_BALL, Body
from carom.kernel.state.world import World
from carom.kernel.structs import CACHE_LINE, prefetch

PREFETCH_FROM = 2048
"""Slots. A smaller world stays in the cache."""
_BODY_LINES, _PATH_LINES = Body.offsets["support"] // CACHE_LINE + 1, 3
"""Cache lines: of what a free ball's event reads of a body, and of its start, which holds its path."""
_BRANCHES, _BOTTOM_LEVELS = 64, 6
"""Of the queue: the branches that are watched, and the levels that are least often read."""


@inlined
def _expect_ball(world: World, ball: int) -> None:
    prefetch(world.bodies, ball, _BODY_LINES)
    prefetch(world.extents, ball, 1)
    for level in range(_BOTTOM_LEVELS):
        prefetch(world.queue, (world.bodies.size + ball) >> level, 1)


@kernel
def expect_events(world: World, handled: int) -> None:
    """After an event of a ball. The scratch may have served another world, so what it holds is kept in range."""
    slots, upcoming, extents, cells = world.bodies.size, world.scratch.upcoming, world.extents, world.cells
    newest = world.queue[_BRANCHES + handled * _BRANCHES // slots].ball
    if newest == handled:
        return
    _expect_ball(world, newest)
    body = world.bodies[upcoming.ball & (slots - 1)]
    _expect_ball(world, body.due.other if body.due.kind == MEETS_BALL else newest)
    cell = cell_at(world, position_at(body.piece, body.due.time - body.piece.start))[0]
    older, oldest, mask = upcoming.cell, upcoming.older_cell, cells.size - 1
    upcoming.ball, upcoming.cell, upcoming.older_cell = newest, cell, older
    for row in (-Y_STEP, 0, Y_STEP):
        prefetch(cells, (cell + row - 1) & mask, 1)
        prefetch(cells, (cell + row + 1) & mask, 1)
        for step in (row - 1, row, row + 1):
            prefetch(extents, cells[(older + step) & mask], 1)
            first = max(cells[(oldest + step) & mask], 0)
            prefetch(extents, max(extents[first].next_in_cell, 0), 1)
            prefetch(world.bodies, first, _PATH_LINES)


@inlined
def expect_paths(world: World, count: int) -> None:
    """Of the balls that a search has found."""
    for place in range(count):
        prefetch(world.bodies, world.scratch.found[place], _PATH_LINES)
