"""Cubic splines through points. Elementwise arithmetic alone, so every machine gets the same bits."""

import numpy as np

from carom.model.checks import Array

_NEGLIGIBLE = 1e-40
"""A bump's ripples die away across level ground into subnormal numbers, which are slow to compute with."""


def second_derivatives(widths: Array, values: Array) -> Array:
    """At the knots of the not-a-knot spline along the first axis, which are `widths` apart.

    Two points give a line, and three a parabola.
    """
    h, bends = widths.tolist(), np.zeros(values.shape)
    last = len(h) - 1
    for i in range(1, last + 1):  # row by row, as a large terrain has no room for whole temporaries
        bends[i] = 6 * ((values[i + 1] - values[i]) / h[i] - (values[i] - values[i - 1]) / h[i - 1])
    if last < 2:
        bends[:] = bends[1] / (3 * (h[0] + h[last]))
        return bends
    below, above = [0.0, *h], [*h, 0.0]
    diagonal = [2 * (before + after) for before, after in zip(below, above, strict=True)]
    start, end = h[0] / h[1], h[last] / h[last - 1]
    diagonal[1], above[1] = diagonal[1] + h[0] * (1 + start), h[1] - h[0] * start
    diagonal[last], below[last] = diagonal[last] + h[last] * (1 + end), h[last - 1] - h[last] * end
    for i in range(2, last + 1):  # Thomas's algorithm
        share = below[i] / diagonal[i - 1]
        diagonal[i] -= share * above[i - 1]
        bends[i] -= share * bends[i - 1]
    for i in range(last, 0, -1):
        bend = (bends[i] - above[i] * bends[i + 1]) / diagonal[i]
        bends[i] = np.where(np.abs(bend) < _NEGLIGIBLE, 0.0, bend)
    bends[0] = bends[1] + start * (bends[1] - bends[2])
    bends[-1] = bends[-2] + end * (bends[-2] - bends[-3])
    return bends


def control_points(values: Array) -> Array:
    """Of the uniform B-spline through evenly spaced values along the first axis: one more at each end."""
    bends = second_derivatives(np.ones(len(values) - 1), values)
    points = np.empty((len(values) + 2, *values.shape[1:]))
    np.divide(bends, -6, out=points[1:-1])
    points[1:-1] += values
    points[0] = bends[0] + (2 * points[1] - points[2])
    points[-1] = bends[-1] + (2 * points[-2] - points[-3])
    return points


def blend(points: list[Array], t: Array) -> Array:
    """The uniform B-spline of four control points, at `t` from 0 to 1 between the middle two."""
    a, b, c, d = points
    bend, next_bend = (a - b) + (c - b), (b - c) + (d - c)
    return b + bend / 6 + t * ((c - a) / 2 + t * (bend / 2 + t * (next_bend - bend) / 6))
