"""Boxes along the axes, and complete binary trees of them."""

from carom.kernel.dialect import inlined, kernel
from carom.kernel.state.solids import Node
from carom.kernel.structs import Span
from carom.kernel.vectors import INF, ZERO, Vec, cube, higher, lower


@inlined
def boxes_meet(low: Vec, high: Vec, other_low: Vec, other_high: Vec) -> bool:
    above = (low.x > other_high.x) | (low.y > other_high.y) | (low.z > other_high.z)
    return not (above | (other_low.x > high.x) | (other_low.y > high.y) | (other_low.z > high.z))


@inlined
def squared_gap(low: Vec, high: Vec, other_low: Vec, other_high: Vec) -> float:
    gap = higher(higher(low - other_high, other_low - high), ZERO)
    return gap @ gap


@inlined
def next_node(node: int) -> int:
    """The node to visit after one and all under it, or 0 at the end."""
    while node & 1:
        node >>= 1
    return node + (node > 0)


@kernel
def complete_tree(tree: Span[Node], items: int) -> None:
    """Fill in the rest of a tree whose first leaves are set."""
    leaves = tree.size // 2
    for leaf in range(leaves + items, tree.size):
        tree[leaf].low, tree[leaf].high = cube(INF), cube(-INF)
    for node in range(leaves - 1, 0, -1):
        first, second = tree[2 * node], tree[2 * node + 1]
        tree[node].low, tree[node].high = lower(first.low, second.low), higher(first.high, second.high)
