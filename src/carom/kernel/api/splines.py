"""Cubic splines through a terrain's heights and a revolved shape's profile."""

import math

from carom.kernel.addresses import address_of, span_at
from carom.kernel.api import faults
from carom.kernel.api.curves import part_of
from carom.kernel.api.faults import fail
from carom.kernel.api.heap import allocate, floats_at, free
from carom.kernel.dialect import Entry, inlined, kernel
from carom.kernel.state.books import Fault
from carom.kernel.state.solids import Cubic
from carom.kernel.structs import SLOT, Span, Struct
from carom.kernel.vectors import ZERO, Vec, is_zero, magnitudes

_ABREAST = 16
_NEGLIGIBLE = 1e-40
"""A bump's ripples die away across level ground into subnormal numbers, which are slow to compute with."""
PROFILE_ROUNDING = 1e-12
"""Of a profile's size. A point made with sin(pi) is meant to be on the axis, or to close the line."""
_LOOP_OVERLAP = 64
"""Points. An end's effect on a spline at least halves at each, so this many hide it."""


class SplineJob(Struct):
    """For a host that wants a shape's spline without a world."""

    given: Span[float]
    columns: int
    smooth: bool
    found: Span[float]
    fault: Fault


@kernel
def _second_derivatives(h: Span[float], values: Span[float], bends: Span[float], diagonal: Span[float]) -> None:
    """At the knots of the not-a-knot spline, which are `h` apart. Two points give a line, and three a parabola.

    The values may be those of several lines, knot by knot. Solved side by side, none waits for its own divisions.
    """
    last, n = h.size - 1, values.size // (h.size + 1)
    for k in range(n):
        bends[n + k] = bends[(last + 1) * n + k] = 0.0
    for i in range(1, last + 1):
        before, after = h[i - 1], h[i]
        for at in range(i * n, i * n + n):
            bends[at] = 6.0 * ((values[at + n] - values[at]) / after - (values[at] - values[at - n]) / before)
        diagonal[i] = 2.0 * (before + after)
    if last < 2:
        for k in range(n):
            bends[k] = bends[n + k] = bends[(last + 1) * n + k] = bends[n + k] / (3.0 * (h[0] + h[last]))
        return
    start, end = h[0] / h[1], h[last] / h[last - 1]
    diagonal[1] += h[0] * (1.0 + start)
    diagonal[last] += h[last] * (1.0 + end)
    first_above = h[1] - h[0] * start
    for i in range(2, last + 1):  # Thomas's algorithm
        share = (h[i - 1] if i < last else h[last - 1] - h[last] * end) / diagonal[i - 1]
        diagonal[i] -= share * (h[i - 1] if i > 2 else first_above)
        for at in range(i * n, i * n + n):
            bends[at] -= share * bends[at - n]
    for i in range(last, 0, -1):
        above, pivot = h[i] if i > 1 else first_above, diagonal[i]
        for at in range(i * n, i * n + n):
            bend = (bends[at] - above * bends[at + n]) / pivot
            bends[at] = 0.0 if abs(bend) < _NEGLIGIBLE else bend
    for k in range(n):
        bends[k], at = bends[n + k] + start * (bends[n + k] - bends[2 * n + k]), last * n + k
        bends[at + n] = bends[at] + end * (bends[at] - bends[at - n])


@kernel
def _control_points(points: Span[float], step: int, count: int, gap: int, lines: int, work: Span[float]) -> None:
    """Replace the inner `count` points of lines that lie `gap` apart by those of the uniform B-spline through them."""
    ones, diagonal = part_of(work, 0, count - 1), part_of(work, count, count)
    for i in range(count):
        work[i] = 1.0
    for line in range(0, lines, _ABREAST):
        n = min(_ABREAST, lines - line)
        values, bends = part_of(work, 2 * count, n * count), part_of(work, (2 + n) * count, n * count)
        for i in range(count):
            for k in range(n):
                values[i * n + k] = points[(line + k) * gap + (i + 1) * step]
        _second_derivatives(ones, values, bends, diagonal)
        for i in range(count):
            for k in range(n):
                points[(line + k) * gap + (i + 1) * step] = bends[i * n + k] / -6.0 + values[i * n + k]
        for k in range(n):
            first, end = (line + k) * gap, (line + k) * gap + (count + 1) * step
            points[first] = bends[k] + (2.0 * points[first + step] - points[first + 2 * step])
            points[end] = bends[(count - 1) * n + k] + (2.0 * points[end - step] - points[end - 2 * step])


@kernel
def fit_sheet(heights: Span[float], columns: int, points: Span[float]) -> bool:
    """There is one more control point at each side. Returns False without memory."""
    rows, stride = heights.size // columns, columns + 2
    room = 2 * (1 + _ABREAST) * max(rows, columns)
    work = floats_at(allocate(room), room)
    if address_of(work) == 0:
        return False
    for i in range(rows):
        for j in range(columns):
            points[(i + 1) * stride + j + 1] = heights[i * columns + j]
    _control_points(part_of(points, stride, rows * stride), 1, columns, stride, rows, work)
    _control_points(points, stride, rows, 1, stride, work)
    free(address_of(work))
    return True


@inlined
def _chord(a: Vec, b: Vec) -> float:
    return math.sqrt((b.x - a.x) * (b.x - a.x) + (b.z - a.z) * (b.z - a.z))


@inlined
def _vectors_at(address: int, count: int) -> Span[Vec]:
    return span_at(address, count)


@kernel
def _is_pole(end: Vec, second: Vec, third: Vec) -> bool:
    """Whether three points, from an end inward, start on the axis and flatten toward it, as no cone's do.

    On any circle about the axis, the second chord turns from the first by more than the first from level.
    """
    a, b = (second - end) / _chord(end, second), (third - second) / _chord(second, third)
    return end.x == 0.0 and a.x > 0.0 and (a.x * b.z - a.z * b.x) * a.z >= 0.0 and a.x * b.x + a.z * b.z <= a.x


@kernel
def _continued(points: Span[Vec], place: int, closed: bool) -> Vec:
    """A closed line goes on round, and one through a smooth pole goes on as its mirror image."""
    last = points.size - 1
    place %= last if closed else 2 * last
    if place <= last:
        return points[place]
    return Vec(-points[2 * last - place].x, 0.0, points[2 * last - place].z)


@kernel
def _bend(points: Span[Vec], spans: Span[Cubic], work: Span[float]) -> None:
    """Turn straight spans into the spline's, by way of a longer line whose own ends don't matter."""
    last = points.size - 1
    closed = is_zero(points[0] - points[last])
    at_start = not closed and _is_pole(points[0], points[1], points[2])
    at_end = not closed and _is_pole(points[last], points[last - 1], points[last - 2])
    loops = closed or (at_start and at_end)
    before = _LOOP_OVERLAP if loops else last if at_start else 0
    count = before + points.size + (_LOOP_OVERLAP if loops else last if at_end else 0)
    h, r, z = part_of(work, 0, count - 1), part_of(work, count, count), part_of(work, 2 * count, count)
    for i in range(count):
        point = _continued(points, i - before, closed)
        r[i], z[i] = point.x, point.z
        if not loops and i == (0 if at_start else count - 1) and (at_start or at_end):
            r[i] = -points[last if at_start else 0].x  # the far end of the mirror image
        if i > 0:
            h[i - 1] = _chord(Vec(r[i - 1], 0.0, z[i - 1]), Vec(r[i], 0.0, z[i]))
    r_bends, z_bends = part_of(work, 3 * count, count), part_of(work, 4 * count, count)
    _second_derivatives(h, r, r_bends, part_of(work, 5 * count, count))
    _second_derivatives(h, z, z_bends, part_of(work, 5 * count, count))
    for i in range(last):
        span, width, at = spans[i], _chord(points[i], points[i + 1]), before + i
        start = Vec(r_bends[at], 0.0, z_bends[at]) * width * width
        end = Vec(r_bends[at + 1], 0.0, z_bends[at + 1]) * width * width
        span.c1 -= (start * 2.0 + end) / 6.0
        span.c2, span.c3 = start / 2.0, (end - start) / 6.0
    if at_start:
        spans[0].c1, spans[0].c2 = Vec(spans[0].c1.x, 0.0, 0.0), Vec(0.0, 0.0, spans[0].c2.z)


@kernel
def _least_r(span: Cubic) -> float:
    """At its one inner minimum, or at an end if it has none."""
    b, c, d = span.c1.x, span.c2.x, span.c3.x
    divisor = c + math.sqrt(max(c * c - 3.0 * b * d, 0.0))
    t = -b / divisor if c > 0.0 else (divisor - 2.0 * c) / (3.0 * d)
    t = min(t, 1.0) if t > 0.0 else 0.0
    return span.c0.x + t * (b + t * (c + t * d))


@kernel
def profile_slack(given: Span[float]) -> float:
    largest = 0.0
    for place in range(given.size):
        largest = max(largest, abs(given[place]))
    return PROFILE_ROUNDING * largest


@kernel
def _tidy(given: Span[float], slack: float, points: Span[Vec]) -> int:
    """Leave out repeated points, and the rounding that keeps a line off the axis or its own start."""
    count, earlier, closes = 0, ZERO, False
    for i in range(points.size):
        point = Vec(given[2 * i] if given[2 * i] > slack else 0.0, 0.0, given[2 * i + 1])
        if i > 0 and i == points.size - 1:
            gap = magnitudes(point - points[0])
            closes = max(gap.x, gap.z) <= slack
            point = points[0] if closes else point
        if i == 0 or _chord(earlier, point) > slack:
            points[count] = point
            count += 1
        earlier = point
    if closes:
        points[count - 1] = points[0]
    return count


@kernel
def fit_profile(fault: Fault, given: Span[float], smooth: bool, spans: Span[Cubic]) -> int:
    """Fill in zeroed spans, of which there is one for each (r, z). Returns how many are used, or a fault."""
    slack, count = profile_slack(given), given.size // 2
    for i in range(count):
        if given[2 * i] < -slack:
            return fail(fault, faults.NEGATIVE_R, 0, given[2 * i], i)
    room = 6 * (2 * count + 2 * _LOOP_OVERLAP)
    block = allocate(3 * count + room)
    if block == 0:
        return fail(fault, faults.NO_MEMORY)
    points = _vectors_at(block, _tidy(given, slack, _vectors_at(block, count)))
    used = max(points.size - 1, 1)
    for i in range(used):
        spans[i].c0, spans[i].c1 = points[i], points[min(i + 1, points.size - 1)] - points[i]
    if smooth and points.size == 3 and is_zero(points[0] - points[2]):
        used = fail(fault, faults.SHORT_LOOP)
    elif smooth and points.size > 2:
        _bend(points, spans, floats_at(block + 3 * SLOT * count, room))
        for i in range(points.size - 2, -1, -1):
            if _least_r(spans[i]) < -slack:
                used = fail(fault, faults.SWINGS, 0, float(i))
    free(block)
    return used


@Entry.native
def spline_of_sheet(job: SplineJob) -> bool:
    return fit_sheet(job.given, job.columns, job.found)


@Entry.native
def spline_of_profile(job: SplineJob) -> int:
    return fit_profile(job.fault, job.given, job.smooth, span_at(address_of(job.found), job.given.size // 2))
