"""Reads tables for a row of lanes. The cost doesn't depend on a table's size.

Only fetching a patch goes lane by lane. It leaves a cubic in the spin ratio, which vector lanes then evaluate.
"""

from carom.kernel.dialect import inlined, kernel
from carom.kernel.state.kinds import Axis, Table
from carom.kernel.state.scratch import Cubics, Lanes, Places, Row
from carom.kernel.structs import Span, four_cubics
from carom.kernel.vectors import fused, small_int


@inlined
def _past(knot: float, value: float, segment: int, way: float) -> tuple[int, float]:
    return (segment + 1, value - knot) if value > knot else (segment, way)


@inlined
def _count_knots(knots: Span[float], first: int, places: Places, count: int) -> None:
    """Move each lane past those of four knots that it is beyond. It is never beyond the last."""
    last = knots.size - 1
    a, b, c, d = knots[first], knots[min(first + 1, last)], knots[min(first + 2, last)], knots[min(first + 3, last)]
    for i in range(count):
        value = places.value[i]
        segment, way = _past(a, value, places.segment[i], places.way[i])
        segment, way = _past(b, value, segment, way)
        segment, way = _past(c, value, segment, way)
        places.segment[i], places.way[i] = _past(d, value, segment, way)


@inlined
def _search(axis: Axis, places: Places, count: int) -> None:
    knots, buckets, scale = axis.knots, axis.buckets, axis.bucket_scale
    for i in range(count):
        value, segment = places.value[i], buckets[small_int(places.way[i] * scale)] if buckets.size > 0 else 0
        while value > knots[segment + 1]:
            segment += 1
        places.segment[i], places.way[i] = segment, value - knots[segment]


@inlined
def locate(axis: Axis, values: Row, scale: float, places: Places, count: int) -> None:
    """Find each value's segment, and the way into it. NaN, from a step that is far too long, is at the start."""
    knots = axis.knots
    low, high = knots[0], knots[knots.size - 1]
    for i in range(count):
        given = values[i] * scale
        value = places.value[i] = min(given, high) if given > low else low
        places.beyond[i] += value != given
        places.segment[i], places.way[i] = 0, value - low
    if axis.buckets.size > 0 or count == 1:  # for one ball, the processor guesses the segment and goes ahead
        _search(axis, places, count)
        return
    for first in range(1, knots.size - 1, 4):
        _count_knots(knots, first, places, count)


@inlined
def _keep(cubics: Span[float], i: int, terms: tuple[float, float, float, float]) -> None:
    cubics[4 * i], cubics[4 * i + 1], cubics[4 * i + 2], cubics[4 * i + 3] = terms


@inlined
def fetch(table: Table, lanes: Lanes, cubics: Cubics, count: int) -> None:
    """The cubic at each lane's speed and place on the spin axis."""
    patches, columns = table.patches, lanes.on_spin.segment
    row_size, column_size = table.row_size, table.column_size
    if table.speed.knots.size == 0:
        for i in range(count):
            first = columns[i] * column_size
            _keep(cubics, i, (patches[first], patches[first + 1], patches[first + 2], patches[first + 3]))
        return
    locate(table.speed, lanes.speed, table.speed_scale, lanes.on_speed, count)
    for i in range(count):
        first = lanes.on_speed.segment[i] * row_size + columns[i] * column_size
        _keep(cubics, i, four_cubics(patches, first, lanes.on_speed.way[i]))


@inlined
def value_of(cubics: Cubics, lanes: Lanes, i: int) -> float:
    y = lanes.on_spin.way[i]
    return fused(fused(cubics[4 * i + 3], y, cubics[4 * i + 2]), y * y, fused(cubics[4 * i + 1], y, cubics[4 * i]))


@kernel
def value_at_speed(table: Table, lanes: Lanes, speed: float) -> float:
    """Read a table over speed alone, by way of the first lane."""
    lanes.speed[0] = speed
    fetch(table, lanes, lanes.drag, 1)
    return lanes.drag[0]
