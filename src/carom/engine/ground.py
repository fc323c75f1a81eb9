"""The scene's ground as shapes: a plane, or slabs around the gaps that terrains need in it."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

from carom.model.scene import GROUND
from carom.model.shapes import Box, Plane, Shape
from carom.model.surface import Surface
from carom.model.terrain import Terrain

Gap = tuple[float, float, float, float]
"""The least x and y, then the greatest."""
_REACH, _DEPTH = 2.0**20, 128.0
"""m. Of the slabs. Larger ones would have coarser edges and tops."""


def gaps_for(solids: Iterable[Shape]) -> tuple[Gap, ...]:
    """Under each terrain that reaches down to z = 0, with its cups."""
    plans = (solid._plan for solid in solids if isinstance(solid, Terrain) and solid._lowest <= 0)
    return tuple(dict.fromkeys((*low.tolist(), *high.tolist()) for low, high in plans))


def ground_shapes(surface: Surface | str, gaps: Sequence[Gap]) -> list[Shape]:
    if not gaps:
        return [Plane((0, 0, 0), (0, 0, 1), name=GROUND, surface=surface)]
    reach = _REACH + max(abs(edge) for gap in gaps for edge in gap)
    slabs: list[Shape] = []
    for left, right in pairwise(sorted({-reach, reach, *(edge for gap in gaps for edge in gap[::2])})):
        start = -reach
        for low, high in [*sorted(gap[1::2] for gap in gaps if gap[0] <= left and right <= gap[2]), (reach, reach)]:
            if low > start:
                centre, size = ((left + right) / 2, (start + low) / 2, -_DEPTH / 2), (right - left, low - start, _DEPTH)
                slabs.append(Box(centre, size, name=GROUND, surface=surface))
            start = max(start, high)
    return slabs
