"""Sorts what a search has found, so that results don't depend on how things were filed."""

from carom.kernel.dialect import inlined, kernel
from carom.kernel.structs import Span


@inlined
def _sift(found: Span[int], count: int, gap: int) -> None:
    for end in range(gap, count):
        item, place = found[end], end
        while place >= gap and found[place - gap] > item:
            found[place] = found[place - gap]
            place -= gap
        found[place] = item


@kernel
def sort_found(found: Span[int], count: int) -> None:
    """Shell's sort, which is plain insertion for the usual few."""
    gap = count // 9
    while gap > 1:
        _sift(found, count, gap)
        gap = gap // 3 | 1
    _sift(found, count, 1)
