"""Tells a row that only leaves off its last cells from one that has lost a cell further in.

Both are common, and the second would put values under the wrong headings. So a short row is trusted only if its
cells look much more like those of the full rows nearby as they stand than they would with the gap anywhere else.
"""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from carom.model.checks import Array

Mask = NDArray[np.bool_]

_STRANGEST, _MARGIN = 10.0, 3.0
"""In a column's usual steps from row to row: the most that one cell counts, and the lead that earns trust."""
_MANY_ROWS = 10
_LEAST_STEP = 0.05
"""Of a column's usual size, for one that hardly changes."""


def doubtful_rows(cells: pl.DataFrame, lengths: NDArray[np.intp], wanted: int) -> Mask:
    """Which rows of padded text cells may have lost one of their first `wanted`. `lengths` are before padding."""
    width = cells.width
    full = lengths >= width
    if full.all() or not full.any():
        return ~full
    columns = [_Column(texts, full) for texts in cells]
    doubtful = np.zeros(cells.height, bool)
    for length in np.unique(lengths[~full]).tolist():
        rows = np.flatnonzero(lengths == length)
        lead, moves_number = np.zeros(len(rows)), np.zeros(len(rows), bool)
        for index in reversed(range(length)):
            own, other = columns[index], columns[index + width - length]
            lead += other.strangeness(own, rows) - own.strangeness(own, rows)
            moves_number |= np.isfinite(own.numbers[rows])
            if index < wanted:
                # Many rows that are as short, and fit on the whole, shift the burden of proof for each.
                usual = len(rows) >= _MANY_ROWS and np.median(lead) > 1
                doubtful[rows] |= moves_number & (lead < (-_MARGIN if usual else _MARGIN))
    return doubtful


class _Column:
    """A column's cells, and what its full rows hold."""

    def __init__(self, texts: pl.Series, full: Mask) -> None:
        texts = texts.str.strip_chars().fill_null("")
        numbers = texts.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False).to_numpy()
        self.numbers: Array = np.where(np.isfinite(numbers), numbers, np.nan)
        self.worded: Mask = (texts != "").to_numpy() & np.isnan(self.numbers)
        self._holds_words = bool((self.worded & full).any())
        self._known = np.flatnonzero(full & np.isfinite(self.numbers))

    def strangeness(self, source: "_Column", rows: NDArray[np.intp]) -> Array:
        """How out of place another column's cells would be in this one. A blank fits anywhere."""
        numbers, distances = source.numbers[rows], np.full(len(rows), _STRANGEST)
        if len(self._known):
            known = self.numbers[self._known]
            with np.errstate(all="ignore"):
                steps = np.abs(np.diff(known)) if len(known) > 1 else np.abs(known)
                step = max(np.median(steps), _LEAST_STEP * np.median(np.abs(known)), np.finfo(float).tiny)
                distances = np.fmin(np.abs(numbers - np.interp(rows, self._known, known)) / step, _STRANGEST)
        return np.where(np.isfinite(numbers), distances, _STRANGEST * (source.worded[rows] & (not self._holds_words)))
