"""The scene's ground as shapes: a plane, or slabs around the pits that terrains need in it."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

from carom.model.scene import GROUND
from carom.model.shapes import Box, Plane, Shape
from carom.model.surface import Surface
from carom.model.terrain import Terrain

Gap = tuple[float, float, float, float, float]
"""The least x and y, the greatest, and the z of its floor."""
_REACH, _DEPTH = 2.0**20, 128.0
"""m. Of the slabs. Larger ones would have coarser edges and tops."""
_HEADROOM = 1.0
"""m. From a terrain's lowest point down to the floor, which catches a ball that has got under a raised rim."""


def gaps_for(solids: Iterable[Shape]) -> tuple[Gap, ...]:
    """Under each terrain that reaches down to z = 0, with its cups."""
    terrains = ((*solid._plan, solid._lowest) for solid in solids if isinstance(solid, Terrain))
    gaps = ((float(low[0]), float(low[1]), float(high[0]), float(high[1]), z - _HEADROOM) for low, high, z in terrains)
    return tuple(dict.fromkeys(gap for gap in gaps if gap[4] <= -_HEADROOM))


def ground_shapes(surface: Surface | str, gaps: Sequence[Gap]) -> list[Shape]:
    if not gaps:
        return [Plane((0, 0, 0), (0, 0, 1), name=GROUND, surface=surface)]
    reach = _REACH + max(abs(edge) for gap in gaps for edge in gap[:4])
    floor = min(gap[4] for gap in gaps)
    slabs: list[Shape] = [Plane((0, 0, floor), (0, 0, 1), name=GROUND, surface=surface)]
    for left, right in pairwise(sorted({-reach, reach, *(edge for gap in gaps for edge in gap[:4:2])})):
        start = -reach
        for low, high in [*sorted(gap[1:4:2] for gap in gaps if gap[0] <= left and right <= gap[2]), (reach, reach)]:
            if low > start:
                centre, size = ((left + right) / 2, (start + low) / 2, -_DEPTH / 2), (right - left, low - start, _DEPTH)
                slabs.append(Box(centre, size, name=GROUND, surface=surface))
            start = max(start, high)
    return slabs
