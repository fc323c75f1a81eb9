"""Rows of cells as a file holds them, and how they are lined up under a header."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import polars as pl

from carom.files.tables.cells import parse_cell

LINE = "line"
"""The column of a frame that holds each row's line in its file, counted from 1."""
CELLS = "cells"
"""The column of a grid's frame that holds each row's list of texts."""
FAULT = "fault"
"""The column of a table's frame that says why a row is no row of data. Null if it is one."""
SHORT = "its cells don't line up with the header: one is missing, and it could be any. Put an empty cell in its place"
HEAD_ROWS = 300
"""How many rows are searched for the header."""

Row = tuple[int, list[str]]
"""A line number, and the cells of the row that starts there."""
Chunks = Iterator[tuple[pl.DataFrame, float]]
"""Frames, each with the share of the file read so far. A table's hold LINE, FAULT and cells named "0", "1", ..."""


@dataclass(frozen=True)
class Grid:
    """One way to see a file: split at one delimiter, or one sheet of a workbook.

    Attributes:
        head: The first rows that are not blank.
        rows: All of those rows, as frames of LINE and CELLS.
    """

    head: list[Row]
    rows: Callable[[], Chunks]
    delimiter: str | None = None
    sheet: str | None = None
    note: str | None = None

    def body(self, start: int, width: int) -> Chunks:
        """The rows from `head[start]` on, cut or padded to a width. One whose cells may have shifted has a FAULT."""
        cells = pl.col(CELLS).list
        too_long = cells.slice(width).list.join("").str.contains(r"\S")
        misfit = pl.when(too_long).then(pl.lit(f"its cells don't line up with the {width} columns of the header"))
        fault = misfit.when(_may_have_lost_a_cell([row for _, row in self.head[start:]], width)).then(pl.lit(SHORT))
        columns = [cells.get(index, null_on_oob=True).alias(str(index)) for index in range(width)]
        for frame, share in self.rows():
            rows = frame.filter(pl.col(LINE) >= self.head[start][0]).select(LINE, fault.alias(FAULT), *columns)
            yield rows.with_columns(pl.when(pl.col(pl.String) != "").then(pl.col(pl.String))), share


def _may_have_lost_a_cell(rows: list[list[str]], width: int) -> pl.Expr:
    """A short row is sound if it has a number in the last column of numbers, since then nothing has moved up.

    So is one that lacks several such columns, if the writer is seen to leave the empty cells inside a row in place.
    """
    columns = ([row[index] for row in rows if len(row) > index and row[index].strip()] for index in range(width))
    numeric = [index for index, texts in enumerate(columns) if 2 * sum(map(bool, map(parse_cell, texts))) > len(texts)]
    if not numeric:
        return pl.lit(False)
    cells = pl.col(CELLS).list
    sound = (cells.len() >= width) | cells.get(numeric[-1], null_on_oob=True).str.contains(r"^\W*\d").fill_null(False)
    if len(numeric) > 1 and any("" in row[numeric[0] : numeric[-1]] and row[-1] for row in rows):
        sound |= cells.len() <= numeric[-2]
    return ~sound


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
