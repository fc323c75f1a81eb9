"""Reads a table for a row of lanes. The cost doesn't depend on the table's size."""

from carom.kernel.dialect import inlined, kernel
from carom.kernel.state.kinds import Axis, Table
from carom.kernel.state.scratch import Lanes, Places, Row
from carom.kernel.structs import Span, four_cubics
from carom.kernel.vectors import fused, small_int


@kernel
def _place(axis: Axis, values: Row, scale: float, places: Places, count: int) -> None:
    """Bring values into the axis. NaN, from a step that is far too long, becomes its start."""
    low, high, bucket_scale = axis.knots[0], axis.knots[axis.knots.size - 1], axis.bucket_scale
    for i in range(count):
        value = values[i] * scale
        value = min(value, high) if value > low else low
        places.value[i] = value
        places.bucket[i] = small_int((value - low) * bucket_scale)


@inlined
def _locate(knots: Span[float], buckets: Span[int], places: Places, i: int) -> tuple[int, float]:
    """The segment that holds a lane's value, and the way into it."""
    value, segment = places.value[i], buckets[places.bucket[i]]
    while value > knots[segment + 1]:
        segment += 1
    return segment, value - knots[segment]


@inlined
def _cubic(patches: Span[float], first: int, x: float) -> float:
    return fused(fused(fused(patches[first + 3], x, patches[first + 2]), x, patches[first + 1]), x, patches[first])


@kernel
def _along_one_axis(patches: Span[float], axis: Axis, places: Places, values: Row, count: int) -> None:
    knots, buckets = axis.knots, axis.buckets
    for i in range(count):
        segment, x = _locate(knots, buckets, places, i)
        values[i] = _cubic(patches, 4 * segment, x)


@kernel
def _along_both_axes(table: Table, lanes: Lanes, values: Row, count: int) -> None:
    patches, speeds, ratios = table.patches, table.speed.knots, table.spin_ratio.knots
    speed_buckets, ratio_buckets = table.speed.buckets, table.spin_ratio.buckets
    for i in range(count):
        row, x = _locate(speeds, speed_buckets, lanes.on_speed, i)
        column, y = _locate(ratios, ratio_buckets, lanes.on_spin, i)
        first = 16 * (row * (ratios.size - 1) + column)
        c0, c1, c2, c3 = four_cubics(patches, first, x)
        values[i] = fused(fused(c3, y, c2), y * y, fused(c1, y, c0))


@kernel
def value_at_speed(table: Table, lanes: Lanes, speed: float) -> float:
    """Read a table over speed alone, by way of the first lane."""
    lanes.speed[0] = speed
    look_up(table, lanes, lanes.drag, 1)
    return lanes.drag[0]


@kernel
def look_up(table: Table, lanes: Lanes, values: Row, count: int) -> None:
    """The table's value at each lane's speed and spin ratio."""
    by_speed, by_spin = table.speed.knots.size > 0, table.spin_ratio.knots.size > 0
    if by_speed:
        _place(table.speed, lanes.speed, table.speed_scale, lanes.on_speed, count)
    if by_spin:
        _place(table.spin_ratio, lanes.spin_ratio, 1.0, lanes.on_spin, count)
    if by_speed and by_spin:
        _along_both_axes(table, lanes, values, count)
    elif by_speed:
        _along_one_axis(table.patches, table.speed, lanes.on_speed, values, count)
    else:
        _along_one_axis(table.patches, table.spin_ratio, lanes.on_spin, values, count)
