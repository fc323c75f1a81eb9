"""Workbooks and Parquet files, as rows of cells."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from carom.files.tables.grid import FAULT, HEAD_ROWS, LINE, Chunks, Grid, fit_width, is_filled
from carom.model.errors import InputError, unknown

if TYPE_CHECKING:
    from fastexcel import ExcelReader

_CELLS_IN_A_CHUNK = 1_000_000
_DECIMAL_COMMA = r"\d,\d"
_LIKE_THOUSANDS = r"^-?[1-9]\d{0,2}\.\d{3}$"


def sheet_grids(path: Path, sheet: str | None) -> list[Grid]:
    """Each sheet of a workbook, or the one that is named."""
    import fastexcel

    with _damage_reported(path, "workbook"):
        book = fastexcel.read_excel(path.read_bytes())
    names = [name for name in book.sheet_names if sheet is None or name.casefold() == sheet.casefold()]
    if not names:
        raise unknown("sheet", sheet, book.sheet_names)
    grids = []
    for name in names:
        with _damage_reported(path, "workbook"):
            frame = _sheet_cells(book, name)
        head = [(line, [cell or "" for cell in cells]) for line, *cells in frame.head(HEAD_ROWS).iter_rows()]
        note = f"Read the sheet {name!r}." if len(book.sheet_names) > 1 else None
        grids.append(Grid(head=head, body=partial(_sheet_body, frame), sheet=name, note=note))
    return grids


def _sheet_cells(book: "ExcelReader", name: str) -> pl.DataFrame:
    """The rows that are not blank, as text that keeps every digit of each number."""
    load = partial(book.load_sheet, name, header_row=None, skip_rows=0)
    texts, numbers = load(dtypes="string").to_polars(), load(dtypes="float").to_polars()
    if texts.is_empty():
        return pl.DataFrame(schema={LINE: pl.Int64})
    columns = {}
    for index, (text, exact) in enumerate(zip(texts, numbers, strict=True)):
        rounded = (text.cast(pl.Float64, strict=False) != exact).fill_null(False)
        columns[str(index)] = exact.cast(pl.String).zip_with(rounded, text)
    frame = pl.DataFrame(columns).with_row_index(LINE, offset=1).cast({LINE: pl.Int64})
    if any(column.str.contains(_DECIMAL_COMMA).any() for column in texts):
        # Beside text such as 12,5 the true number 1.234 would pass for thousands. 1.2340 can't.
        # Only true numbers convert to booleans.
        for key, flags in zip(columns, load(dtypes="boolean").to_polars(), strict=True):
            padded = frame[key].str.replace(_LIKE_THOUSANDS, "${0}0")
            frame = frame.with_columns(padded.zip_with(flags.is_not_null(), frame[key]))
    return frame.filter(pl.any_horizontal(map(is_filled, columns)))


def _sheet_body(frame: pl.DataFrame, first_line: int, width: int, _wanted: int) -> Chunks:
    body = fit_width(frame.filter(pl.col(LINE) >= first_line), width)
    step = _rows_in_a_chunk(width)
    for start in range(0, body.height, step):
        yield body.slice(start, step), min((start + step) / body.height, 1.0)


def parquet_names(path: Path) -> list[str]:
    """The names of a Parquet file's columns."""
    with _damage_reported(path, "Parquet file"):
        return _scan(path).collect_schema().names()


def parquet_body(path: Path) -> Chunks:
    """A Parquet file's rows with their own types. A row's line is its place in the file."""
    names = parquet_names(path)
    cells = [pl.nth(index).alias(str(index)) for index in range(len(names))]
    step = _rows_in_a_chunk(len(names))
    with _damage_reported(path, "Parquet file"):
        height = _scan(path).select(pl.len()).collect().item()
    for start in range(0, height, step):
        with _damage_reported(path, "Parquet file"):
            frame = _scan(path).slice(start, step).select(cells).collect()
        lines = pl.int_range(start + 1, start + 1 + frame.height, dtype=pl.Int64).alias(LINE)
        yield (frame.select(lines, pl.lit(None, pl.String).alias(FAULT), pl.all()), min((start + step) / height, 1.0))


def _scan(path: Path) -> pl.LazyFrame:
    return pl.scan_parquet(path.absolute(), glob=False, hive_partitioning=False)


def _rows_in_a_chunk(width: int) -> int:
    return max(_CELLS_IN_A_CHUNK // max(width, 1), 1)


@contextmanager
def _damage_reported(path: Path, kind: str) -> Iterator[None]:
    try:
        yield
    except (KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # The readers are in Rust, and a panic there is not an Exception.
        cause = str(error).partition("\n")[0]
        raise InputError(f"Can't read {path} as a {kind} ({cause}). Save it again, or as CSV.") from error
