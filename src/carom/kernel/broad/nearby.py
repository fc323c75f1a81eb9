"""Lists the shapes near a box. What is found, and its order, don't depend on how the index was built."""

from typing import NamedTuple

from carom.kernel.dialect import inlined, kernel
from carom.kernel.geometry.boxes import boxes_meet, next_node, squared_gap
from carom.kernel.geometry.poses import local_point, pose_at, swept_bounds
from carom.kernel.sorting import sort_found
from carom.kernel.state.ball import NONE
from carom.kernel.state.solids import SHAPE_BITS, Fixture, Node
from carom.kernel.state.world import World
from carom.kernel.tolerances import HUGE, LEAST_LOOK, ROUNDING
from carom.kernel.vectors import INF, ZERO, Vec, across, cube, higher, is_zero, lower, magnitudes, norm

_FEW_LEAVES = 16
"""Testing so many boxes without a branch is quicker than going down their tree."""


class Search(NamedTuple):
    """For what comes within a distance of a box, from the world's present time until a later one.

    A slanting path fills little of its box, so it also gives a level direction and the range that it covers along that.
    """

    low: Vec
    high: Vec
    distance: float
    until: float
    side: Vec = ZERO
    least: float = -INF
    most: float = INF


@inlined
def _is_beside(search: Search, low: Vec, high: Vec) -> bool:
    side = search.side
    a, b, c, d = side.x * low.x, side.x * high.x, side.y * low.y, side.y * high.y
    return (min(a, b) + min(c, d) > search.most) | (max(a, b) + max(c, d) < search.least)


@inlined
def reaches(world: World, fixture: Fixture, search: Search) -> bool:
    low, high = swept_bounds(fixture, world.now, search.until)
    return (squared_gap(search.low, search.high, low, high) <= search.distance**2) and not _is_beside(search, low, high)


@kernel
def _local_box(world: World, fixture: Fixture, search: Search) -> tuple[Vec, Vec]:
    """A box among the shapes as given, around all that the search's box covers as they move."""
    placement, duration = fixture.placement, search.until - world.now
    if not placement.moved:
        return search.low, search.high
    pose, travel = pose_at(placement, world.now), placement.velocity * duration
    low, high = lower(search.low, search.low - travel), higher(search.high, search.high - travel)
    centre, half = (low + high) * 0.5, (high - low) * 0.5
    extent = Vec(magnitudes(pose.x) @ half, magnitudes(pose.y) @ half, magnitudes(pose.z) @ half)
    extent += cube(ROUNDING * norm(half))  # an endless fall's box is so long that its near end would be rounded away
    if not is_zero(placement.spin):
        rate = norm(placement.spin)
        arm = norm(across(centre - pose.offset - pose.anchor, placement.spin / rate)) + norm(half)
        extent += cube(arm * min(rate * duration, 2.0))
    centre = local_point(pose, centre)
    return centre - extent, centre + extent


@inlined
def _is_near(search: Search, low: Vec, high: Vec, square: float, fixed: bool, box: Node) -> bool:
    beside = fixed & _is_beside(search, box.low, box.high)
    return (squared_gap(low, high, box.low, box.high) <= square) & (not beside)


@inlined
def _list_shapes(world: World, index: int, search: Search, count: int, most: int) -> int:
    fixture, scratch = world.fixtures[index], world.scratch
    if not fixture.present or not reaches(world, fixture, search):
        return count
    tree, found = fixture.tree, scratch.found
    if tree.size == 0:
        found[count] = index << SHAPE_BITS
        return count + 1
    low, high = _local_box(world, fixture, search)
    scratch.searched = max(scratch.searched, norm(high - low))
    leaves, square = tree.size // 2, min(search.distance**2, HUGE)
    fixed, node = not fixture.placement.moved, 1
    if leaves <= _FEW_LEAVES:
        reach = cube(2.0 * abs(search.distance))
        wide_low, wide_high, first, listed = low - reach, high + reach, count, count
        for leaf in range(fixture.shapes.size):
            found[listed] = leaf
            listed += boxes_meet(wide_low, wide_high, tree[leaves + leaf].low, tree[leaves + leaf].high)
        for place in range(first, listed):
            box, found[count] = tree[leaves + found[place]], (index << SHAPE_BITS) + found[place]
            count += _is_near(search, low, high, square, fixed, box)
        return count
    while node > 0 and count <= most:
        if _is_near(search, low, high, square, fixed, tree[node]):
            if node < leaves:
                node *= 2
                continue
            found[count] = (index << SHAPE_BITS) + node - leaves
            count += 1
        node = next_node(node)
    return count


@kernel
def shapes_near(world: World, search: Search, most: int) -> int:
    """List their keys in `found`, in rising order, and return their number. It gives up once that passes `most`."""
    index, scratch = world.index, world.scratch
    scratch.searched = norm(search.high - search.low) if index.root != NONE else 0.0
    count = 0
    for place in range(index.loose_count):
        count = _list_shapes(world, index.loose[place], search, count, most)
    scratch.stack[0] = index.root
    waiting = int(index.root != NONE)
    # For a small box `searched` matters, and so must not depend on which fixtures came first.
    small = scratch.searched <= 2.0 * LEAST_LOOK * search.distance
    while waiting > 0 and (count <= most or small):
        waiting -= 1
        branch = index.branches[scratch.stack[waiting]]
        if squared_gap(search.low, search.high, branch.low, branch.high) > search.distance**2:
            continue
        if branch.second == NONE:
            count = _list_shapes(world, branch.first, search, count, most)
        else:
            scratch.stack[waiting], scratch.stack[waiting + 1] = branch.second, branch.first
            waiting += 2
    if 1 < count <= most:
        sort_found(scratch.found, count)
    return count


@inlined
def is_in_the_open(world: World, low: Vec, high: Vec) -> bool:
    """A quick test that no shape can come near a box."""
    index = world.index
    near = index.root != NONE and boxes_meet(low, high, index.branches[index.root].low, index.branches[index.root].high)
    for place in range(index.loose_count):
        fixture = world.fixtures[index.loose[place]]
        near |= fixture.placement.moved | boxes_meet(low, high, fixture.low, fixture.high)
    return not near


@inlined
def shapes_at(world: World, position: Vec, distance: float) -> int:
    """The same for all that may be within a distance of a point now."""
    return shapes_near(world, Search(position, position, distance, world.now), world.scratch.found.size)
