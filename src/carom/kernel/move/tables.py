"""Reads tables for a row of lanes. The cost doesn't depend on a table's size.

Only fetching a patch goes lane by lane. It leaves a cubic in the spin ratio, which vector lanes then evaluate.
"""

from carom.kernel.dialect import inlined, kernel
from carom.kernel.state.kinds import Axis, Table
from carom.kernel.state.scratch import Cubics, Lanes, Places
from carom.kernel.structs import Span, four_cubics
from carom.kernel.vectors import fused, small_int


@inlined
def _place(axis: Axis, values: Span[float], scale: float, places: Places, count: int) -> None:
    """Bring values into the axis. NaN, from a step that is far too long, becomes its start."""
    low, high, bucket_scale = axis.knots[0], axis.knots[axis.knots.size - 1], axis.bucket_scale
    for i in range(count):
        value = values[i] * scale
        value = min(value, high) if value > low else low
        places.value[i] = value
        places.index[i] = small_int((value - low) * bucket_scale)


@inlined
def _locate(knots: Span[float], buckets: Span[int], places: Places, i: int) -> tuple[int, float]:
    """The segment that holds a lane's value, and the way into it."""
    value, segment = places.value[i], buckets[places.index[i]]
    while value > knots[segment + 1]:
        segment += 1
    return segment, value - knots[segment]


@inlined
def find_columns(axis: Axis, lanes: Lanes, count: int) -> None:
    """Locate each lane's spin ratio, for all the tables that share the axis."""
    knots, buckets, places = axis.knots, axis.buckets, lanes.on_spin
    _place(axis, lanes.spin_ratio, 1.0, places, count)
    for i in range(count):
        places.index[i], places.value[i] = _locate(knots, buckets, places, i)


@inlined
def _keep(cubics: Span[float], i: int, terms: tuple[float, float, float, float]) -> None:
    cubics[4 * i], cubics[4 * i + 1], cubics[4 * i + 2], cubics[4 * i + 3] = terms


@inlined
def fetch(table: Table, lanes: Lanes, cubics: Cubics, count: int) -> None:
    """The cubic at each lane's speed and column."""
    patches, knots, buckets, columns = table.patches, table.speed.knots, table.speed.buckets, lanes.on_spin.index
    row_size, column_size = table.row_size, table.column_size
    if knots.size == 0:
        for i in range(count):
            first = columns[i] * column_size
            _keep(cubics, i, (patches[first], patches[first + 1], patches[first + 2], patches[first + 3]))
        return
    _place(table.speed, lanes.speed, table.speed_scale, lanes.on_speed, count)
    for i in range(count):
        row, x = _locate(knots, buckets, lanes.on_speed, i)
        _keep(cubics, i, four_cubics(patches, row * row_size + columns[i] * column_size, x))


@inlined
def value_of(cubics: Cubics, lanes: Lanes, i: int) -> float:
    y = lanes.on_spin.value[i]
    return fused(fused(cubics[4 * i + 3], y, cubics[4 * i + 2]), y * y, fused(cubics[4 * i + 1], y, cubics[4 * i]))


@kernel
def value_at_speed(table: Table, lanes: Lanes, speed: float) -> float:
    """Read a table over speed alone, by way of the first lane."""
    lanes.speed[0] = speed
    fetch(table, lanes, lanes.drag, 1)
    return lanes.drag[0]
