"""Finds the table in a file as someone saved it, and hands out its rows a chunk at a time."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import zip_longest
from pathlib import Path

import numpy as np
import polars as pl

from carom.files.tables.binary import parquet_body, parquet_names, sheet_grids
from carom.files.tables.cells import as_text, parse_cell
from carom.files.tables.delimited import BLANKS, text_grids
from carom.files.tables.grid import FAULT, LINE, Chunks, Grid, Row, is_filled
from carom.files.tables.headings import Heading, is_unit, parse_heading, unit_in_cell
from carom.files.tables.summaries import with_summaries_marked
from carom.model.checks import Array
from carom.model.errors import InputError

Recognise = Callable[[str], str | None]
"""Gives the name of the role that a heading would fill, or None."""

_PARQUET_START = b"PAR1"
_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_GZIP_START = b"\x1f\x8b"
_SAMPLE_ROWS = 2000
_ROWS_THAT_VOUCH = 20
"""How far below a header its first numbers may lie."""
_MOST_COLUMNS = 5000
_MOST_NAMES_LISTED = 30


@dataclass(frozen=True)
class Column:
    """A column: its key in each chunk, a name that no other has, and its heading taken apart."""

    key: str
    name: str
    heading: Heading


@dataclass(frozen=True)
class Table:
    """A table whose header has been found.

    Attributes:
        header: The header's own rows, as `_squeezed` gives them.
        remarks: The text above the header, and that of any early rows that hold no number.
        delimiter: None for a workbook or a Parquet file.
        untyped: The names of the columns that are read as text whatever they hold.
    """

    path: Path
    columns: list[Column]
    body: Callable[[], Chunks]
    recognise: Recognise
    header: list[list[str]] = field(default_factory=list)
    remarks: str = ""
    delimiter: str | None = None
    untyped: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def chunks(self) -> Chunks:
        """The rows below the header, without blank ones. Memory does not grow with the file."""
        with _read_errors_reported(self.path):
            for frame, share in self.body():
                if not (rows := _without_blank_rows(frame)).is_empty():
                    yield with_summaries_marked(rows, last=share == 1), share

    @cached_property
    def sample(self) -> pl.DataFrame:
        """The first rows, from which units and decimal marks are judged."""
        for frame, _ in self.chunks():
            return frame.head(_SAMPLE_ROWS)
        raise InputError(f"{self.path} has a header, but no rows below it.")

    def texts(self, column: Column) -> list[str]:
        """The cells of a column's sample that are not blank."""
        return [text for text in as_text(self.sample[column.key]).drop_nulls() if text.strip()]

    def repeated_headers(self, rows: pl.DataFrame, numbers: Iterable[Array]) -> list[int]:
        """The lines that repeat the header, as in exports joined end to end.

        Only rows with none of the `numbers` are looked at. A header that differs is an error, since the
        rows below it would be misread.
        """
        if set(rows.drop(LINE).dtypes) != {pl.String}:
            return []
        repeats = []
        wordy = np.flatnonzero(np.isnan(list(numbers)).all(axis=0))
        for line, _, *texts in rows[wordy].iter_rows():
            cells = [text or "" for text in texts]
            if _squeezed(cells) in self.header:
                repeats.append(line)
            elif len(set(map(self.recognise, cells)) - {None}) > 1 or sum(map(_names_unit, cells)) > 1:
                raise InputError(
                    f"Line {line} of {self.path} starts another table, with the header {listed(cells)}. "
                    "Save each table in a file of its own."
                )
        return repeats

    def has(self, *keys: str) -> bool:
        """Whether any heading starts with one of these run-together names."""
        return any(column.heading.key.startswith(keys) for column in self.columns)


def listed(names: Sequence[str]) -> str:
    """Names in quotes for a message, cut short if there are many."""
    shown = ", ".join(repr(name[:60]) for name in names[:_MOST_NAMES_LISTED])
    return shown + (f" and {len(names) - _MOST_NAMES_LISTED} more" if names[_MOST_NAMES_LISTED:] else "")


def open_table(path: str | os.PathLike[str], recognise: Recognise, *, sheet: str | None, encoding: str | None) -> Table:
    """The table in a text file, workbook or Parquet file. The kind is told by content, not by name."""
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"path must be a file's name, but is a {type(path).__name__}.")
    file = Path(path)
    with _read_errors_reported(file):
        start = _first_bytes(file)
        if start == _PARQUET_START:
            return Table(file, _columns(parquet_names(file), [], []), partial(parquet_body, file), recognise)
        grids = sheet_grids(file, sheet) if start in _WORKBOOK_STARTS else text_grids(file, encoding)
    grids = [grid for grid in grids if grid.head]
    if not grids:
        raise InputError(f"{file} is empty.")
    headers = [_find_header(grid, recognise) for grid in grids]
    best = max(headers, key=lambda header: header.merit)
    rivals = [h.grid.sheet for h in headers if h.grid.sheet and h.merit[0] >= min(max(best.merit[0], 1), 2)]
    if len(rivals) > 1:
        raise InputError(f"{file} has tables in the sheets {listed(rivals)}. Choose with --sheet (sheet=).")
    return _table_under(file, best, recognise)


def _first_bytes(file: Path) -> bytes:
    if not file.is_file():
        cause = "it is a folder or a device" if file.exists() else "there is no such file"
        raise InputError(f"Can't read {file}: {cause}.")
    with file.open("rb") as stream:
        start = stream.read(len(_PARQUET_START))
    if start.startswith(_GZIP_START):
        raise InputError(f"{file} is compressed. Unpack it first.")
    return start


@contextmanager
def _read_errors_reported(file: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, UnicodeError, pl.exceptions.PolarsError) as error:
        cause = getattr(error, "strerror", None) or str(error).partition("\n")[0]
        raise InputError(f"Can't read {file}: {cause}.") from error


@dataclass(frozen=True)
class _Header:
    """The likeliest header of a grid.

    Attributes:
        merit: Known headings with numbers below them, all known headings, and all numbers below.
    """

    grid: Grid
    row: int
    merit: tuple[int, int, int]


def _find_header(grid: Grid, recognise: Recognise) -> _Header:
    numbers = [{index for index, cell in enumerate(cells) if parse_cell(cell)} for _, cells in grid.head]
    merits = []
    for row, (_, cells) in enumerate(grid.head):
        near = range(row + 1, min(row + 1 + _ROWS_THAT_VOUCH, len(numbers)))
        # Splitting at blanks closes up empty cells, which would bring numbers under headings that have none.
        lined_up = (other for other in near if grid.delimiter not in BLANKS or len(grid.head[other][1]) == len(cells))
        below = set().union(*(numbers[other] for other in lined_up))
        roles = {index: recognise(cell) for index, cell in enumerate(cells) if index not in numbers[row]}
        known = {index: role for index, role in roles.items() if role}
        merits.append((len({known[index] for index in below & known.keys()}), len(set(known.values()))))
    best = max(merits)
    row = merits.index(best)
    if best[1] < 2 and (numbers[row] or not best[1]):
        # One known word proves little (`Time: 14:02`), so go by where the numbers start.
        row = _row_above_numbers(numbers)
    return _Header(grid, row, (*best, sum(map(len, numbers[row + 1 :]))))


def _row_above_numbers(numbers: list[set[int]]) -> int:
    """-1 if the very first row holds data."""
    most = max(map(len, numbers))
    return next(row for row, found in enumerate(numbers) if 2 * len(found) > most) - 1 if most else 0


def _table_under(file: Path, header: _Header, recognise: Recognise) -> Table:
    head, row = header.grid.head, header.row
    if row > 0 and _is_unit_row(head[row][1]) and not header.merit[1]:
        row -= 1
    names = head[row][1] if row >= 0 else [""] * len(head[0][1])
    above = head[row - 1][1] if row > 0 else []
    # A heading that is merged over two rows is saved in the upper one.
    names = [name if name.strip() or not recognise(upper) else upper for name, upper in _beside(names, above)]
    start, units = _below_header(names, head, row, recognise) if row >= 0 else (0, [])
    if not units and len(above) == len(names) and sum(map(_names_unit, above)) > 1 and _is_unit_row(above):
        units, above = [unit_in_cell(cell) for cell in above], []
    if start == len(head):
        raise InputError(f"{file} has no rows below its header, {listed(names)}.")
    rows = [cells for _, cells in head[start:]]
    width = max(_filled_width(cells[: len(names)]) for cells in [names, *rows])
    if not 0 < width <= _MOST_COLUMNS:
        raise InputError(f"{file} has {width:,} columns, so it is no table of a ball's motion.")
    columns = _columns(names[:width], units, above)
    wanted = max((index + 1 for index, name in enumerate(names) if recognise(name)), default=width)
    remarks = [cells for _, cells in head[: max(row, 0)]]
    remarks += [cells for cells in rows if _filled_width(cells) == 1 and not parse_cell(cells[0])]
    return Table(
        file,
        columns,
        partial(header.grid.body, head[start][0], width, wanted),
        recognise,
        header=[_squeezed(cells) for _, cells in head[max(row, 0) : start]],
        remarks="\n".join(map(" ".join, remarks)),
        delimiter=header.grid.delimiter,
        untyped=[column.name for column in columns],
        notes=[header.grid.note] if header.grid.note else [],
    )


def _beside(names: list[str], others: list[str]) -> Iterator[tuple[str, str]]:
    return zip_longest(names, others[: len(names)], fillvalue="")


def _below_header(names: list[str], head: list[Row], row: int, recognise: Recognise) -> tuple[int, list[str]]:
    """The index of the first row of data, and the row of units before it if there is one."""
    start, units = row + 1, list[str]()
    for index, (_, cells) in enumerate(head[start : start + _ROWS_THAT_VOUCH], start):
        if any(map(parse_cell, cells)):
            break
        known = [cell for name, cell in _beside(names, cells) if recognise(name)]
        surely_units = sum(map(_names_unit, known)) > 1
        if not units and (surely_units or (index == start and _is_unit_row(cells))):
            start, units = index + 1, [unit_in_cell(cell) for cell in cells]
        elif index == start and _is_more_header(names, cells, recognise):
            start += 1
    return start, units


def _filled_width(cells: list[str]) -> int:
    return max((index + 1 for index, cell in enumerate(cells) if cell.strip()), default=0)


def _squeezed(cells: list[str]) -> list[str]:
    return [cell.strip("\ufeff ").casefold() for cell in cells[: _filled_width(cells)]]


def _names_unit(cell: str) -> bool:
    """Stricter than `is_unit`: a lone letter in a row of data is more likely a label."""
    return is_unit(unit := unit_in_cell(cell)) and (len(unit) > 1 or unit in "ms")


def _is_unit_row(cells: list[str]) -> bool:
    said = [cell.strip() for cell in cells if unit_in_cell(cell)]
    units = sum(is_unit(unit_in_cell(cell)) or cell.startswith(("(", "[")) for cell in said)
    return 2 * units >= len(said)


def _is_more_header(names: list[str], cells: list[str], recognise: Recognise) -> bool:
    """A ruled line, or short names below the long ones as Logger Pro writes them."""
    if not "".join(cells).strip("-=:+| "):
        return True
    return (
        sum(bool(role := recognise(name)) and role == recognise(cell) for name, cell in zip(names, cells, strict=False))
        > 1
    )


def _columns(names: list[str], units: list[str], above: list[str]) -> list[Column]:
    columns: list[Column] = []
    taken: set[str] = set()
    group = ""
    for index, (text, unit, title) in enumerate(zip_longest(names, units[: len(names)], above[: len(names)])):
        group = (title or "").strip() or group
        name, heading = text.strip() or f"column {index + 1}", parse_heading(text)
        if unit and not heading.unit:
            name, heading = f"{name} [{unit}]", replace(heading, unit=unit)
        if name in taken:
            name = f"{name} (column {index + 1})"
        while name in taken:
            name += "_"
        taken.add(name)
        columns.append(Column(str(index), name, replace(heading, group=heading.group or group)))
    return columns


def _without_blank_rows(frame: pl.DataFrame) -> pl.DataFrame:
    cells = frame.drop(LINE, FAULT)
    if set(cells.dtypes) != {pl.String}:
        return frame
    code_fence = pl.col("0").str.starts_with("```").fill_null(False)
    if cells.select((is_filled("0") & ~code_fence).all()).item():
        return frame
    filled = pl.any_horizontal(map(is_filled, cells.columns)) | pl.col(FAULT).is_not_null()
    return frame.filter(filled & ~code_fence)
