"""Finds the rows, such as `Total` and `Average`, that sum up the rows above them."""

import polars as pl

from carom.files.tables.grid import FAULT

_LABEL_COLUMNS = ("0", "1", "2", "3")
_MEAN = r"(?i)^\s*(?:(?:grand )?totals?|sum|averages?|avg|mean|median)[.:]?\s*$"
_SPREAD = r"(?i)^\s*(?:(?:std?\.?|standard)[ _]?dev\w*|dev|deviation|sd|std|consistency)[.:]?\s*$"


def with_summaries_marked(frame: pl.DataFrame, *, last: bool) -> pl.DataFrame:
    """Gives them a FAULT, where they close the table or a mean is followed by a spread.

    Elsewhere such a word may be the name of a shot. `last` says that the frame ends the table.
    """
    labels = [pl.col(name) for name in _LABEL_COLUMNS if name in frame.columns and _may_label(frame[name])]
    if not labels:
        return frame
    mean, spread = (
        pl.any_horizontal(label.str.contains(words) for label in labels).fill_null(False) for words in (_MEAN, _SPREAD)
    )
    summary = (mean & spread.shift(-1, fill_value=False)) | (spread & mean.shift(1, fill_value=False))
    if last:
        labelled = mean | spread
        summary |= labelled.cast(pl.Int8).cum_min(reverse=True).cast(pl.Boolean) & ~labelled.all()
    fault = pl.when(summary).then(pl.lit("it sums up the rows above it")).otherwise(FAULT)
    return frame.with_columns(fault.alias(FAULT))


def _may_label(cells: pl.Series) -> bool:
    """Digits sort before letters, and a column's greatest cell is far quicker to find than a word in it."""
    return cells.dtype == pl.String and str(cells.str.strip_chars_start().max() or "") >= "A"
