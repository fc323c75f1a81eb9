"""When a path of polynomial pieces reaches a given x, y or z."""

from collections.abc import Iterator
from itertools import pairwise
from math import comb

import numpy as np
from numpy.polynomial import polynomial

from carom.engine.memory import Records
from carom.model.checks import Array

TOUCH = 1e-9
"""m. A path that turns back this close to the mark, as at a bounce or an apex, has reached it."""
_TERMS = ("position", "velocity", "p2", "p3", "p4", "p5")
_DEGREE = len(_TERMS) - 1
_TO_BERNSTEIN = np.array([[comb(j, k) / comb(_DEGREE, k) for j in range(_DEGREE + 1)] for k in range(_DEGREE + 1)])
"""A polynomial stays, from 0 to 1, between the least and greatest of its Bernstein coefficients."""
_NEGLIGIBLE = 1e-14
_HALVINGS = 64


def first_crossing(
    pieces: Records, end: float, axis: int, mark: float, after: float | None
) -> tuple[int, float] | None:
    """The piece and the time. A path that is on the mark at `after` has to leave it first."""
    starts = pieces["start"]
    lengths = np.diff(starts, append=end).clip(0)
    # Each row is the gap to the mark, as a polynomial in the share of the piece that has passed.
    gaps = np.stack([pieces[term][:, axis] * lengths**power for power, term in enumerate(_TERMS)], axis=1)
    gaps[:, 0] -= mark
    hull = gaps @ _TO_BERNSTEIN
    first, share = 0, 0.0
    if after is not None:
        first = max(int(np.searchsorted(starts, after, side="right")) - 1, 0)
        share = min((after - starts[first]) / lengths[first], 1.0) if lengths[first] else 0.0
    gap = polynomial.polyval(share, gaps[first])
    if abs(gap) <= TOUCH and after is None:
        return 0, 0.0
    if abs(gap) <= TOUCH:
        away = _stretches(gaps, np.abs(hull).max(axis=1) > TOUCH, first, share)
        if (left := next((each for each in away if abs(each[3]) > TOUCH), None)) is None:
            return None
        first, _, share, gap = left
    side = np.sign(gap)
    for index, low, high, gap in _stretches(gaps * side, (hull * side).min(axis=1) <= TOUCH, first, share):
        if gap <= TOUCH:
            return index, float(starts[index] + lengths[index] * _root(gaps[index] * side, low, high))
    return None


def _stretches(gaps: Array, wanted: Array, first: int, share: float) -> Iterator[tuple[int, float, float, float]]:
    """The wanted pieces from a point on, cut where they turn: index, first and last share, and last gap."""
    for index in (first + np.flatnonzero(wanted[first:])).tolist():
        slope, start = polynomial.polyder(gaps[index]), share if index == first else 0.0
        turns = polynomial.polyroots(polynomial.polytrim(slope, _NEGLIGIBLE * np.abs(slope).max())).real
        for low, high in pairwise([start, *np.sort(turns[(turns > start) & (turns < 1)]), 1.0]):
            yield index, low, high, polynomial.polyval(high, gaps[index])


def _root(gap: Array, low: float, high: float) -> float:
    """Where a falling gap reaches zero, or `high` if it stops short."""
    if polynomial.polyval(high, gap) > 0:
        return high
    terms = gap[::-1].tolist()
    for _ in range(_HALVINGS):
        middle, value = (low + high) / 2, 0.0
        for term in terms:
            value = value * middle + term
        low, high = (middle, high) if value > 0 else (low, middle)
    return high
