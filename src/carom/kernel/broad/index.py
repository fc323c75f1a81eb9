"""Keeps the index of fixtures, a tree of boxes that stays balanced as they come and go."""

from carom.kernel.dialect import apart, inlined, kernel
from carom.kernel.geometry.poses import swept_bounds
from carom.kernel.state.ball import NONE
from carom.kernel.state.solids import FAR, Branch, Index
from carom.kernel.state.world import World, joint_of
from carom.kernel.vectors import INF, Vec, cube, higher, is_zero, lower


@inlined
def _new_branch(index: Index) -> int:
    node = index.spare
    if node == NONE:
        index.used += 1
        return index.used - 1
    index.spare = index.branches[node].parent
    return node


@inlined
def _free_branch(index: Index, node: int) -> None:
    index.branches[node].parent = index.spare
    index.spare = node


@kernel
def _join(index: Index, node: int, first: int, second: int) -> None:
    branch, one, other = index.branches[node], index.branches[first], index.branches[second]
    branch.first, branch.second = first, second
    branch.low, branch.high = lower(one.low, other.low), higher(one.high, other.high)
    branch.height = 1 + max(one.height, other.height)
    one.parent = other.parent = node


@inlined
def _set_root(index: Index, of_fields: bool, node: int) -> None:
    if of_fields:
        index.field_root = node
    else:
        index.root = node


@kernel
def _replace(index: Index, old: int, new: int) -> None:
    parent = index.branches[new].parent = index.branches[old].parent
    if parent == NONE:
        _set_root(index, old == index.field_root, new)
    elif index.branches[parent].first == old:
        index.branches[parent].first = new
    else:
        index.branches[parent].second = new


@inlined
def _by_height(index: Index, node: int) -> tuple[int, int]:
    """Its children, the shorter first."""
    first, second = index.branches[node].first, index.branches[node].second
    return (first, second) if index.branches[first].height <= index.branches[second].height else (second, first)


@kernel
def _mend_upward(index: Index, node: int) -> None:
    while node != NONE:
        short, tall = _by_height(index, node)
        if index.branches[tall].height > index.branches[short].height + 1:
            given, kept = _by_height(index, tall)
            _replace(index, node, tall)
            _join(index, node, short, given)
            _join(index, tall, node, kept)
            node = tall
        else:
            _join(index, node, short, tall)
        node = index.branches[node].parent


@inlined
def _growth(branch: Branch, low: Vec, high: Vec) -> float:
    """Of its sides if it took in a box. Between equals, the smaller branch wins."""
    size = branch.high - branch.low
    grown = higher(branch.high, high) - lower(branch.low, low) - size * 0.999
    return grown.x + grown.y + grown.z


@kernel
def _insert(index: Index, fixture: int, low: Vec, high: Vec, is_field: bool) -> int:
    leaf = _new_branch(index)
    branch = index.branches[leaf]
    branch.low, branch.high = low, high
    branch.first = fixture
    branch.second = branch.parent = NONE
    branch.height = 0
    node = index.field_root if is_field else index.root
    if node == NONE:
        _set_root(index, is_field, leaf)
        return leaf
    while index.branches[node].second != NONE:
        first, second = index.branches[node].first, index.branches[node].second
        node = (
            first if _growth(index.branches[first], low, high) <= _growth(index.branches[second], low, high) else second
        )
    parent = _new_branch(index)
    _replace(index, node, parent)
    _join(index, parent, node, leaf)
    _mend_upward(index, parent)
    return leaf


@kernel
def _delete(index: Index, leaf: int) -> None:
    parent = index.branches[leaf].parent
    _free_branch(index, leaf)
    if parent == NONE:
        _set_root(index, leaf == index.field_root, NONE)
        return
    sibling = index.branches[parent].first + index.branches[parent].second - leaf
    _replace(index, parent, sibling)
    _free_branch(index, parent)
    _mend_upward(index, index.branches[sibling].parent)


@kernel
def _file(world: World, number: int) -> None:
    index, fixture = world.index, world.fixtures[number]
    placement = fixture.placement
    fixture.leaf = fixture.loose = NONE
    if not fixture.present:
        return
    size = fixture.high - fixture.low
    jointed = fixture.joint != 0
    if jointed:
        world.joint_count += 1
        world.next_stop = min(world.next_stop, joint_of(world, fixture).due)
    endless = max(size.x, size.y, size.z) >= 0.5 * FAR
    if not fixture.is_field and (jointed or endless or not is_zero(placement.velocity) or placement.stops_at < INF):
        fixture.loose = index.loose_count
        index.loose[index.loose_count] = number
        index.loose_count += 1
        world.next_stop = min(world.next_stop, placement.stops_at)
    else:
        low, high = swept_bounds(fixture, placement.since, placement.since)
        if fixture.is_field and (endless or fixture.shapes[0].field.endless):
            low, high = cube(-FAR), cube(FAR)
        fixture.leaf = _insert(index, number, low, high, fixture.is_field)


@apart
def reindex(world: World, number: int) -> None:
    """After any change to a fixture. `next_stop` may be left too early, which does no harm."""
    index, fixture = world.index, world.fixtures[number]
    if fixture.leaf != NONE:
        _delete(index, fixture.leaf)
    if fixture.loose != NONE:
        index.loose_count -= 1
        world.joint_count -= fixture.joint != 0
        last = index.loose[fixture.loose] = index.loose[index.loose_count]
        world.fixtures[last].loose = fixture.loose
    _file(world, number)


@apart
def build_index(world: World) -> None:
    """Its spans must have two branches and one place for each fixture."""
    index = world.index
    index.root = index.field_root = index.spare = world.broken = NONE
    world.next_stop = world.clock.time if world.growing else INF
    index.used = index.loose_count = world.joint_count = 0
    for number in range(world.fixtures.size):
        _file(world, number)
