"""Which of a terrain's regions holds a point."""

import math

from carom.kernel.dialect import kernel
from carom.kernel.geometry.boxes import squared_gap
from carom.kernel.state.solids import Region, Sheet
from carom.kernel.vectors import INF, Vec, norm


@kernel
def _depth_in(sheet: Sheet, region: Region, point: Vec) -> float:
    """The distance to its outline, negative outside. Outside its bounds, it may be less."""
    if region.count == 0:
        return 0.5 * (region.high.x - region.low.x) - norm(point - (region.low + region.high) * 0.5)
    beyond = squared_gap(point, point, region.low, region.high)
    if beyond > 0.0:
        return -math.sqrt(beyond)
    inside, nearest = False, INF
    start = sheet.corners[region.first + region.count - 1]
    for corner in range(region.first, region.first + region.count):
        end = sheet.corners[corner]
        side, offset = end - start, point - start
        nearest = min(nearest, norm(offset - side * min(max(offset @ side / (side @ side), 0.0), 1.0)))
        if (start.y > point.y) != (end.y > point.y) and offset.x < side.x * offset.y / side.y:
            inside = not inside
        start = end
    return nearest if inside else -nearest


@kernel
def region_at(sheet: Sheet, point: Vec, otherwise: int) -> tuple[int, float]:
    """The material at a point, and how far it is at least to where that changes."""
    material, room = otherwise, INF
    for index in range(sheet.regions.size):
        depth = _depth_in(sheet, sheet.regions[index], Vec(point.x, point.y, 0.0))
        room = min(room, abs(depth))
        if depth > 0.0:
            material = sheet.regions[index].material
    return material, room
