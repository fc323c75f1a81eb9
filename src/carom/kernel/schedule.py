"""The event queue and the grid of balls.

Each ball has one entry in the queue: its next event. Ties go to the lower index.
With many balls, each is filed in a cell and looks again before it strays a margin outside it,
so it can only meet balls from the 27 cells around.
"""

import math

from carom.kernel.arena import PIECE_ENDS, Arena
from carom.kernel.dialect import kernel
from carom.kernel.layout import NONE, Body, Piece
from carom.kernel.pieces import along, boxes_meet
from carom.kernel.roots import first_root, negated, starting_from
from carom.kernel.structs import prefetch
from carom.kernel.tolerances import CELL_MARGIN, SKIN
from carom.kernel.vectors import INF, Vec

UNFILED = -(2**63) + 1
# A cell's key is x + y Y_STEP + z Z_STEP. Keys wrap around, which at worst adds a candidate.
# The 27 around any one fall in different buckets of a table of 256 or more.
Y_STEP, Z_STEP = 2**21 + 7919, 2**42 + 1000003
_AXES = (Vec(1.0, 0.0, 0.0), Vec(0.0, 1.0, 0.0), Vec(0.0, 0.0, 1.0))


@kernel
def enqueue(arena: Arena, body: Body) -> None:
    """Enter the ball's due time in the tournament tree."""
    queue = arena.queue
    node = queue.size // 2 + body.index
    time, ball = body.due, body.index
    while node > 0:
        slot = queue[node]
        slot.time, slot.ball = time, ball
        rival = queue[node ^ 1]
        wins = (rival.time < time) | ((rival.time == time) & (rival.ball < ball))
        if wins & (node > 1):
            time, ball = rival.time, rival.ball
        node >>= 1


@kernel
def unfile(arena: Arena, body: Body) -> None:
    if body.cell == UNFILED:
        return
    bucket = body.cell & (arena.cells.size - 1)
    if arena.cells[bucket] == body.index:
        arena.cells[bucket] = body.next_in_cell
    else:
        before = arena.bodies[arena.cells[bucket]]
        while before.next_in_cell != body.index:
            before = arena.bodies[before.next_in_cell]
        before.next_in_cell = body.next_in_cell
    body.cell = UNFILED


@kernel
def file_under(arena: Arena, body: Body, cell: int, height: float) -> None:
    arena.layered |= abs(height) > (0.5 - 2.0 * CELL_MARGIN) * arena.cell_size
    bucket = cell & (arena.cells.size - 1)
    body.cell, body.next_in_cell = cell, arena.cells[bucket]
    arena.cells[bucket] = body.index


@kernel
def refile(arena: Arena, body: Body, position: Vec) -> Vec:
    """File the ball by its position, and return the centre of its cell."""
    place = position / arena.cell_size
    x, y, z = math.floor(place.x + 0.5), math.floor(place.y + 0.5), math.floor(place.z + 0.5)
    cell = x + y * Y_STEP + z * Z_STEP
    if cell != body.cell:
        unfile(arena, body)
        file_under(arena, body, cell, position.z)
    return Vec(float(x), float(y), float(z)) * arena.cell_size


@kernel
def time_in_cell(arena: Arena, path: Piece, centre: Vec, window: float) -> float:
    reach, t = (0.5 + CELL_MARGIN) * arena.cell_size, INF
    for axis in _AXES:
        offset = along(path, axis, (path.position - centre) @ axis)
        t = min(t, first_root(starting_from(offset, reach + offset.c0), window))
        t = min(t, first_root(starting_from(negated(offset), reach - offset.c0), window))
    return t


@kernel
def neighbours(arena: Arena, body: Body, low: Vec, high: Vec) -> int:
    """List in `found` the other balls whose bounds meet a box, in rising order, and return their number."""
    found, count = arena.found, 0
    if arena.cells.size == 0:
        for index in range(arena.bodies.size):
            other = arena.bodies[index]
            found[count] = index
            count += boxes_meet(low, high, other.low, other.high) & (index != body.index)
        return count
    # The list doubles as a queue of the chains' next links, so that no branch depends on a ball.
    waiting = 0
    for row in range(9) if arena.layered else range(3, 6):
        middle = body.cell + (row % 3 - 1) * Y_STEP + (row // 3 - 1) * Z_STEP
        for step in (-1, 0, 1):
            head = found[waiting] = arena.cells[(middle + step) & (arena.cells.size - 1)]
            prefetch(arena.bodies, head, 1)
            waiting += head != NONE
    seen = 0
    while seen < waiting:
        index = found[seen]
        other = arena.bodies[index]
        found[waiting], found[count] = other.next_in_cell, index
        waiting += other.next_in_cell != NONE
        count += boxes_meet(low, high, other.low, other.high) & (index != body.index)
        seen += 1
    # Sorted, so that results don't depend on the order in which balls were filed.
    for end in range(1, count):
        index, place = found[end], end
        while place > 0 and found[place - 1] > index:
            found[place] = found[place - 1]
            place -= 1
        found[place] = index
    return count


@kernel
def skin_box(body: Body) -> tuple[Vec, Vec]:
    reach = body.radius * (1.0 + 2.0 * SKIN)
    return body.piece.position - Vec(reach, reach, reach), body.piece.position + Vec(reach, reach, reach)


@kernel
def park(arena: Arena, body: Body) -> None:
    """Queue a ball whose piece has just ended, to be planned before time moves on."""
    body.low, body.high = skin_box(body)
    body.due, body.due_kind = arena.now, PIECE_ENDS
    enqueue(arena, body)


@kernel
def retire(arena: Arena, body: Body, mode: int) -> None:
    """Take a ball out of play."""
    unfile(arena, body)
    body.low, body.high = Vec(INF, INF, INF), Vec(-INF, -INF, -INF)
    body.piece.mode, body.due = mode, INF
    body.version += 1
    enqueue(arena, body)
