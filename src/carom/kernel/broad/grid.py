"""The grid of balls.

With many balls, each is filed in a cell and looks again before it strays a margin outside it,
so it can only meet balls from the 27 cells around. A few that are too large for that are in a chain of their own.
"""

import math

from carom.kernel.broad.layers import felt_balls
from carom.kernel.dialect import inlined, kernel
from carom.kernel.geometry.boxes import boxes_meet
from carom.kernel.move.pieces import along, centre_now
from carom.kernel.polynomials import first_root, negated, starting_from
from carom.kernel.sorting import sort_found
from carom.kernel.state.ball import CAPTURED, NONE, Body, Piece
from carom.kernel.state.world import World
from carom.kernel.structs import prefetch
from carom.kernel.tolerances import MOST_OVERSIZE, SMALLEST_CELL
from carom.kernel.vectors import INF, UP, X_AXIS, Y_AXIS, Vec, cube, higher, is_zero, lower

CELL_MARGIN = 0.1
"""Cells. How far a ball may stray outside its cell, so that it never chatters on a boundary."""
CELL_SPARE, LARGEST_CELL = 1.2, 40.0
"""The fifth to spare saves a new grid for each slightly larger ball. Balls that start far apart may yet gather."""
ALL_SIDES = 0o777
_FARTHEST = 1.1
"""Radii. How far a ball reaches past its cell's margin. In the smallest cell, that leaves 0.4 for an island's leash."""
_ROUNDER = 1.5 * 2.0**52
UNFILED, OVERSIZE = -(2**63) + 1, -(2**63) + 2
# A cell's key is x + y Y_STEP + z Z_STEP. Keys wrap around, which at worst adds a candidate.
# The 27 around any one fall in different buckets of a table of 256 or more.
Y_STEP, Z_STEP = 2**21 + 7919, 2**42 + 1000003


@kernel
def unfile(world: World, ball: int) -> None:
    extent = world.extents[ball]
    if extent.cell == UNFILED:
        return
    bucket = extent.cell & (world.cells.size - 1)
    head = world.oversize if extent.cell == OVERSIZE else world.cells[bucket]
    if head == ball and extent.cell == OVERSIZE:
        world.oversize = extent.next_in_cell
    elif head == ball:
        world.cells[bucket] = extent.next_in_cell
    else:
        before = world.extents[head]
        while before.next_in_cell != ball:
            before = world.extents[before.next_in_cell]
        before.next_in_cell = extent.next_in_cell
    extent.cell = UNFILED


@inlined
def file_under(world: World, ball: int, cell: int, height: float) -> None:
    extent, bucket = world.extents[ball], cell & (world.cells.size - 1)
    extent.cell = cell
    if cell == OVERSIZE:
        extent.next_in_cell, world.oversize = world.oversize, ball
        return
    world.layered |= abs(height) > (0.5 - 2.0 * CELL_MARGIN) * world.cell_size
    extent.next_in_cell = world.cells[bucket]
    world.cells[bucket] = ball


@inlined
def cell_at(world: World, position: Vec) -> tuple[int, Vec]:
    """Its key and its centre."""
    place = position * (1.0 / world.cell_size)
    x, y, z = (place.x + _ROUNDER) - _ROUNDER, (place.y + _ROUNDER) - _ROUNDER, (place.z + _ROUNDER) - _ROUNDER
    return int(x) + int(y) * Y_STEP + int(z) * Z_STEP, Vec(x, y, z) * world.cell_size


@kernel
def refile(world: World, body: Body, position: Vec) -> Vec:
    """File the ball by its position, and return the centre of its cell."""
    cell, centre = cell_at(world, position)
    cell = OVERSIZE if SMALLEST_CELL * body.radius > world.cell_size else cell
    if cell != world.extents[body.index].cell:
        unfile(world, body.index)
        file_under(world, body.index, cell, position.z)
    return centre


@inlined
def _time_to_side(offset: float, speed: float, reach: float) -> float:
    """Infinity for either sign of zero."""
    return (math.copysign(reach, speed) - offset) / speed


@kernel
def time_in_cell(world: World, path: Piece, centre: Vec, window: float) -> float:
    reach = (0.5 + CELL_MARGIN) * world.cell_size
    if not path.curved and is_zero(path.p2):
        offset, velocity = path.position - centre, path.velocity
        x, y = _time_to_side(offset.x, velocity.x, reach), _time_to_side(offset.y, velocity.y, reach)
        return max(min(x, y, _time_to_side(offset.z, velocity.z, reach)), 0.0)
    t = INF
    for axis in (X_AXIS, Y_AXIS, UP):
        way = along(path, axis, (path.position - centre) @ axis)
        t = min(t, first_root(starting_from(way, reach + way.c0), window))
        t = min(t, first_root(starting_from(negated(way), reach - way.c0), window))
    return t


@inlined
def _past_margin(world: World) -> float:
    return _FARTHEST * min(world.largest_radius, world.cell_size * (1.0 / SMALLEST_CELL))


@inlined
def _sides_along(low: float, high: float, limit: float) -> int:
    return int(low < -limit) + 2 + 4 * int(high > limit)


@inlined
def sides_near(world: World, low: Vec, high: Vec) -> int:
    """The cells whose balls can reach a box, which is given from the centre of its own: three bits for each axis."""
    limit = (0.5 - CELL_MARGIN) * world.cell_size - _past_margin(world)
    across = _sides_along(low.x, high.x, limit) + 8 * _sides_along(low.y, high.y, limit)
    return across + 64 * _sides_along(low.z, high.z, limit)


@kernel
def neighbours(world: World, body: Body, low: Vec, high: Vec, sides: int = ALL_SIDES) -> int:
    """List in `found` the balls that it may meet whose bounds meet a box, in rising order. Returns their number."""
    found, extents = world.scratch.found, world.extents
    count = 0
    if world.cell_size == 0.0 or extents[body.index].cell == OVERSIZE:
        for index in range(extents.size):
            found[count] = index
            count += boxes_meet(low, high, extents[index].low, extents[index].high) & (index != body.index)
        return felt_balls(world, body, count)
    # The list doubles as a queue of the chains' next links, so that no branch depends on a ball.
    cells, own, found[0] = world.cells, body.index, world.oversize
    cell, waiting, seen = extents[own].cell, int(world.oversize != NONE), 0
    for z in range(3) if world.layered else range(1, 2):
        for y in range(3):
            middle, row_wanted = cell + (y - 1) * Y_STEP + (z - 1) * Z_STEP, (sides >> 3 + y) & (sides >> 6 + z) & 1
            for x in range(3):
                head = found[waiting] = cells[(middle + x - 1) & (cells.size - 1)] | ((sides >> x) & row_wanted) - 1
                prefetch(extents, head, 1)
                waiting += head != NONE
    while seen < waiting:
        index = found[seen]
        other = extents[index]
        following, met = other.next_in_cell, boxes_meet(low, high, other.low, other.high) & (index != own)
        found[waiting], found[count] = following, index
        waiting += following != NONE
        count += met
        seen += 1
    if count > 1:
        sort_found(found, count)  # so that results don't depend on the order in which balls were filed
    return felt_balls(world, body, count)


@kernel
def _list_chain(world: World, ball: int, cell: int, count: int) -> int:
    while ball != NONE:
        world.scratch.found[count] = ball
        count += world.extents[ball].cell == cell  # others share its bucket
        ball = world.extents[ball].next_in_cell
    return count


@kernel
def filed_near(world: World, low: Vec, high: Vec, budget: int) -> tuple[int, int]:
    """List in `found` the balls whose cells let them reach a box. Returns their number, and what is left of a budget
    of cells. If that would not be enough, it lists none.
    """
    reach = cube((0.5 + CELL_MARGIN) * world.cell_size + _past_margin(world))
    low, high = (low - reach) / world.cell_size, (high + reach) / world.cell_size
    if not world.layered:
        low, high = Vec(low.x, low.y, 0.0), Vec(high.x, high.y, 0.0)
    size = high - low + cube(1.0)
    if not size.x * size.y * size.z < budget:
        return 0, 0
    count = _list_chain(world, world.oversize, OVERSIZE, 0)
    for z in range(-math.floor(-low.z), math.floor(high.z) + 1):
        for y in range(-math.floor(-low.y), math.floor(high.y) + 1):
            for x in range(-math.floor(-low.x), math.floor(high.x) + 1):
                cell = x + y * Y_STEP + z * Z_STEP
                count = _list_chain(world, world.cells[cell & (world.cells.size - 1)], cell, count)
    return count, budget - int(size.x * size.y * size.z) - count


@kernel
def count_oversize(world: World) -> int:
    count, ball = 0, world.oversize
    while ball != NONE:
        count, ball = count + 1, world.extents[ball].next_in_cell
    return count


@kernel
def _common_radius(world: World) -> float:
    """The largest, but for a few that are over twice as large."""
    radius = world.largest_radius
    while True:
        larger, smaller = 0, 0.0
        for ball in range(world.bodies.size):
            body = world.bodies[ball]
            if body.state < CAPTURED and body.radius > 0.5 * radius:
                larger += 1
            elif body.state < CAPTURED:
                smaller = max(smaller, body.radius)
        if 2 * larger > MOST_OVERSIZE or smaller == 0.0:
            return radius
        radius = smaller


@kernel
def choose_cell_size(world: World) -> float:
    """About one ball to a cell, within what the balls' size allows."""
    low, high, radius = cube(INF), cube(-INF), _common_radius(world)
    for ball in range(world.bodies.size):
        if world.bodies[ball].state < CAPTURED:
            position = centre_now(world, world.bodies[ball])
            low, high = lower(low, position), higher(high, position)
    volume, dimensions = 1.0, 0
    for side in (high.x - low.x, high.y - low.y, high.z - low.z):
        if side > SMALLEST_CELL * radius:
            volume *= side
            dimensions += 1
    spacing = math.pow(volume / world.in_play, 1.0 / dimensions) if dimensions > 0 else 0.0
    return min(max(spacing, CELL_SPARE * SMALLEST_CELL * radius), LARGEST_CELL * radius)
