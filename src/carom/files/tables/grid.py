"""Rows of cells as a file holds them, before any row is known to be the header."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import polars as pl

LINE = "line"
"""The column of a frame that holds each row's line in its file, counted from 1."""
FAULT = "fault"
"""The column of a frame that says why a row's cells don't line up with the header. Null if they do."""
HEAD_ROWS = 300
"""How many rows are searched for the header."""

Row = tuple[int, list[str]]
"""A line number, and the cells of the row that starts there."""
Chunks = Iterator[tuple[pl.DataFrame, float]]
"""Frames of LINE, FAULT and cells named "0", "1", ..., each with the share of the file read so far."""


@dataclass(frozen=True)
class Grid:
    """One way to see a file: split at one delimiter, or one sheet of a workbook.

    Attributes:
        head: The first rows that are not blank.
        body: Given a line and a width, the rows from that line on, cut or padded to that width. A third
            number says how many columns, from the first, hold all that will be read.
    """

    head: list[Row]
    body: Callable[[int, int, int], Chunks]
    delimiter: str | None = None
    sheet: str | None = None
    note: str | None = None


def fit_width(frame: pl.DataFrame, width: int) -> pl.DataFrame:
    """Cut or pad a frame of LINE and text cells. A row that would lose a value gets a FAULT."""
    have = frame.width - 1
    beyond = [is_filled(str(index)) for index in range(width, have)]
    too_long = pl.any_horizontal(beyond) if beyond else pl.lit(False)
    return frame.select(
        LINE,
        pl.when(too_long).then(pl.lit(misfit(width))).alias(FAULT),
        *(str(index) if index < have else pl.lit(None, pl.String).alias(str(index)) for index in range(width)),
    )


def rechunked(chunks: Chunks, rows: int) -> Chunks:
    """The same rows in frames of this height, apart from the last."""
    held, share, seen = pl.DataFrame(), 0.0, 0
    for frame, share in chunks:
        held, seen = pl.concat([held, frame]) if held.height else frame, seen + frame.height
        while held.height > rows:
            ready, held = held.head(rows), held.slice(rows)
            yield ready, share * (1 - held.height / seen)
    if held.height:
        yield held, share


def misfit(width: int) -> str:
    """The FAULT of a row with too many cells, or too few."""
    return f"its cells don't line up with the {width} columns of the header"


def is_filled(column: str) -> pl.Expr:
    """Whether each cell of a text column holds more than spaces."""
    return pl.col(column).str.strip_chars().ne("").fill_null(False)
