"""The window of launches that succeed, around one that does, and the best place to aim within it.

A launch is a point whose coordinates are in units of a player's error. A window is measured in rows: each is
the stretch of successes along one axis, and the rows step along another, following the window as it bends.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from carom.model.checks import Array

Test = Callable[[Array], bool]

_FIRST_REACH, _WIDEST, _NARROWEST = 0.5, 180.0, 1e-4
_EDGE_PRECISION = 1 / 6
"""Of the way from a row's middle to its end."""
_FIRST_STEP, _LONGEST_STEP, _SHORTEST_STEP = 0.25, 8.0, 1 / 64
_END_PRECISION, _COARSEST_END = 1 / 8, 0.25
"""A window's end is found to within the first as a share of its length, and to within the second at worst."""
_MOST_STEPS = 40
_SLICES = 128
_CAREFUL_STRIDES = 5


class Row(NamedTuple):
    """At one place along the window, the least and the greatest coordinate that succeed."""

    place: float
    low: float
    high: float

    @property
    def middle(self) -> float:
        return (self.low + self.high) / 2

    @property
    def half(self) -> float:
        return (self.high - self.low) / 2


class Window:
    """The successes that are joined to a seed, in the plane of two axes. With one axis, it is a single row."""

    def __init__(self, succeeds: Test, seed: Array, across: int, along: int | None) -> None:
        self._succeeds, self._seed, self._across, self._along = succeeds, seed, across, along
        first = self._row_through(seed, _FIRST_REACH)
        self._rows = [first]
        if along is not None:
            self._rows = self._followed(self._followed([first], -1)[::-1], 1)

    @property
    def span(self) -> tuple[float, float]:
        """The places of the first and the last row."""
        return self._rows[0].place, self._rows[-1].place

    def holds(self, point: Array) -> bool:
        """Whether a success belongs here, allowing for how roughly the edges are known."""
        place, (first, last) = self._place_of(point), self.span
        row = self._row_at(place)
        within = first - _COARSEST_END <= place <= last + _COARSEST_END
        return within and bool(abs(point[self._across] - row.middle) <= (1 + 3 * _EDGE_PRECISION) * row.half)

    def best(self, *, up_to: float = math.inf) -> tuple[Array, float]:
        """The success that errors spoil least often, at a place up to a limit; and its chance."""
        places, lows, highs = np.array(self._rows).T
        ends = np.linspace(*self.span, _SLICES + 1)
        slices = (ends[:-1] + ends[1:]) / 2
        low, high = np.interp(slices, places, lows), np.interp(slices, places, highs)
        middles = (low + high)[:, None] / 2
        shares = 1 / _SLICES if self._along is None else np.diff(_share_below(ends - slices[:, None]))
        chances = (shares * (_share_below(high - middles) - _share_below(low - middles))).sum(axis=1)
        index = int(np.argmax(np.where(slices <= up_to, chances, -1)))
        # Rows that were not measured may have gaps, and so the nearest of those that were stand by.
        for row in [self._row_at(slices[index]), *sorted(self._rows, key=lambda row: abs(row.place - slices[index]))]:
            if self._succeeds(point := self._point(row.place, row.middle)):
                exact = self._row_through(point, row.half / _CAREFUL_STRIDES, strides=2 * _CAREFUL_STRIDES)
                centred = self._point(row.place, exact.middle)
                spared = min(exact.half / row.half, 1.0) if row.half else 0.0
                return centred if self._succeeds(centred) else point, float(chances[index]) * spared
        return self._seed, 0.0

    def _place_of(self, point: Array) -> float:
        return 0.0 if self._along is None else float(point[self._along])

    def _point(self, place: float, coordinate: float) -> Array:
        point = self._seed.copy()
        point[self._across] = coordinate
        if self._along is not None:
            point[self._along] = place
        return point

    def _row_at(self, place: float) -> Row:
        places, lows, highs = np.array(self._rows).T
        return Row(place, float(np.interp(place, places, lows)), float(np.interp(place, places, highs)))

    def _followed(self, rows: list[Row], way: int) -> list[Row]:
        step = _FIRST_STEP
        for _ in range(_MOST_STEPS):
            last, before = rows[-1], rows[max(len(rows) - 2, 0)]
            drift = (last.middle - before.middle) / (last.place - before.place) if last is not before else 0.0
            guess = self._point(last.place + way * step, last.middle + drift * way * step)
            if self._succeeds(guess):
                rows.append(self._row_through(guess, last.half * (1 + _EDGE_PRECISION)))
                step = min(2 * step, _LONGEST_STEP)
            elif step > max(min(abs(last.place - rows[0].place) * _END_PRECISION, _COARSEST_END), _SHORTEST_STEP):
                step /= 3
            else:
                break
        return rows

    def _row_through(self, point: Array, reach: float, strides: int = 1) -> Row:
        """Go out by `reach`, and after so many `strides`, twice as far each time."""
        place, start, reach = self._place_of(point), float(point[self._across]), max(reach, _NARROWEST)

        def end(way: int) -> float:
            inside, outside = 0.0, reach
            while self._succeeds(self._point(place, start + way * outside)):
                if outside >= _WIDEST:
                    return start + way * _WIDEST
                inside, outside = outside, outside + (reach if outside < strides * reach else outside)
            while outside - inside > max(outside * _EDGE_PRECISION / strides, _NARROWEST):
                middle = (inside + outside) / 2
                succeeds = self._succeeds(self._point(place, start + way * middle))
                inside, outside = (middle, outside) if succeeds else (inside, middle)
            return start + way * (inside + outside) / 2

        return Row(place, end(-1), end(1))


def _share_below(errors: Array) -> Array:
    """Student's t with two degrees of freedom. Its long tails prefer the middle even of a wide window."""
    return np.asarray(0.5 + errors / (2 * np.sqrt(2 + errors * errors)))
