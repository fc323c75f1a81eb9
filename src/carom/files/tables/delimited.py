"""Text tables in any usual encoding and delimiter, read a block at a time with true line numbers.

A block of regular lines goes to Polars. Any other is split line by line, so that a stray quote or a
ragged row spoils that row alone.
"""

import codecs
import csv
import io
import os
import re
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np
import polars as pl

from carom.files.tables.grid import FAULT, HEAD_ROWS, LINE, Chunks, Grid, Row, fit_width, misfit
from carom.files.tables.short_rows import doubtful_rows
from carom.model.errors import InputError

SPACES = " "
GAPS = "  "
"""Columns set apart by two spaces or more, whose cells may hold single ones."""
BLANKS = (SPACES, GAPS)
"""The delimiters that can't mark an empty cell."""
_DELIMITERS = ("\t", ";", ",", "|", *BLANKS)
_COMMENT_MARKS = "#% "

_BLOCK_CHARACTERS = 2_000_000
_HEAD_CHARACTERS = 200_000
_LONGEST_LINE = 1_000_000
_MOST_LINES_IN_A_CELL = 200

_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_WINDOWS = "cp1252"
_AS_WINDOWS = "carom-as-windows"
# A word or a quoted text, with any unit in brackets that follows it: `x (m)` is one cell.
_SPACED_CELL = re.compile(r'"([^"]*)"(?!\S)|(\S+(?: [(\[][^\d\s)\]][^)\]]*[)\]])?)')
_GAP = re.compile(r"\s{2,}|\t")
_SEPARATOR_HINT = re.compile(r'"?sep=([^\w"])"?\n', re.IGNORECASE)


def text_grids(path: Path, encoding: str | None) -> list[Grid]:
    """The file split at each delimiter that it might use, the likelier ones first."""
    guessed = encoding or _guess_encoding(path)
    with _open(path, guessed) as file:
        head = next(_blocks(file, _HEAD_CHARACTERS), "").lstrip("\ufeff")
    hint = _SEPARATOR_HINT.match(head)
    spaced = head.replace("\t\t", GAPS)  # Tabs are also typed by the handful, to line columns up.
    delimiters = [mark for mark in _DELIMITERS if mark in head or mark in spaced]
    if hint and hint[1].isascii():
        delimiters = [hint[1]]
    note = None
    if encoding is None and guessed == _WINDOWS:
        note = "The text is not UTF-8, and was read as Windows-1252. For another, use --encoding."
    return [
        Grid(
            head=list(islice(_rows(head.split("\n"), 1, delimiter), HEAD_ROWS)),
            body=partial(_body, path, guessed, delimiter),
            delimiter=delimiter,
            note=note,
        )
        for delimiter in delimiters or [","]
    ]


def _guess_encoding(path: Path) -> str:
    with path.open("rb") as file:
        start = file.read(_HEAD_CHARACTERS)
    for mark, encoding in _BYTE_ORDER_MARKS:
        if start.startswith(mark):
            return encoding
    # Without a mark, UTF-16 shows itself by the zero byte in each digit and Latin letter.
    for offset, encoding in enumerate(("utf-16-be", "utf-16-le")):
        if start[offset::2].count(0) > len(start) / 4:
            return encoding
    try:
        codecs.getincrementaldecoder("utf-8")().decode(start)
    except UnicodeDecodeError:
        return "utf-8" if start.startswith(codecs.BOM_UTF8) else _WINDOWS
    return "utf-8"


def _as_windows(error: UnicodeError) -> tuple[str, int]:
    """Reads the odd byte that is not UTF-8, as in a Windows file whose first accent comes late."""
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode(_WINDOWS, "replace"), error.end


codecs.register_error(_AS_WINDOWS, _as_windows)


def _open(path: Path, encoding: str) -> io.TextIOWrapper:
    try:
        return path.open(encoding=encoding, errors=_AS_WINDOWS if encoding == "utf-8" else "replace")
    except (LookupError, ValueError):
        raise InputError(f"Unknown encoding {encoding!r}. Try utf-8, utf-16, cp1251 or shift_jis.") from None


def _blocks(file: io.TextIOWrapper, size: int) -> Iterator[str]:
    """Whole lines, about `size` characters at a time, that don't end inside quotes."""
    while block := file.read(size):
        parts = [block, _line(file)]
        quotes = sum(part.count('"') for part in parts)
        while quotes % 2 and len(parts) < _MOST_LINES_IN_A_CELL:
            parts.append(_line(file))
            quotes += parts[-1].count('"')
        yield "".join(parts)


def _line(file: io.TextIOWrapper) -> str:
    line = file.readline(_LONGEST_LINE)
    if len(line) == _LONGEST_LINE:
        raise InputError(f"{file.name} has a line of over {_LONGEST_LINE:,} characters, so it is no table.")
    return line


def _body(path: Path, encoding: str, delimiter: str, first_line: int, width: int, wanted: int) -> Chunks:
    size = max(path.stat().st_size, 1)
    with _open(path, encoding) as file:
        for _ in range(first_line - 1):
            _line(file)
        for block in _blocks(file, _BLOCK_CHARACTERS):
            text = block.lstrip("\ufeff")
            frame = _split_regular(text, first_line, delimiter, width)
            if frame is None:
                frame = _split_irregular(text, first_line, delimiter, width, wanted)
            yield frame, min(os.lseek(file.fileno(), 0, os.SEEK_CUR) / size, 1.0)
            first_line += text.count("\n")


def _split_regular(text: str, first_line: int, delimiter: str, width: int) -> pl.DataFrame | None:
    """The cells, if every line that is not blank is one well-quoted row of the same length."""
    lines = (
        pl.DataFrame({"text": pl.Series([text]).str.split("\n")[0]})
        .with_row_index(LINE)
        .filter(pl.col("text").str.contains(r"\S"))
    )
    rows = lines["text"]
    if rows.is_empty() or delimiter == GAPS:
        return None
    if delimiter == SPACES:
        if any(mark in text for mark in '"(['):
            return None
        rows = rows.str.strip_chars().str.replace_all(r"\s+", SPACES)
    count = len(_cells_of_line(rows[0], delimiter))
    if count not in (width, width + 1) or not _are_regular(rows, delimiter, count, quoted='"' in text):
        return None
    cells = pl.read_csv(
        rows.str.join("\n").item().encode() + b"\n",
        has_header=False,
        separator=delimiter,
        schema={str(index): pl.String for index in range(count)},
    )
    if cells.height != lines.height:
        return None
    return fit_width(cells.with_columns(lines[LINE].cast(pl.Int64) + first_line), width)


def _are_regular(rows: pl.Series, delimiter: str, count: int, *, quoted: bool) -> bool:
    if not quoted:
        return bool((rows.str.count_matches(delimiter, literal=True) == count - 1).all())
    mark = f"\\x{ord(delimiter):02x}"
    marks = rows.str.replace_all(r'"[^"]*"', "").str.count_matches(delimiter, literal=True)
    cell = f'(?:[^"{mark}]*|(?:"[^"]*")+)'
    return bool((rows.str.contains(f"^{cell}(?:{mark}{cell})*$") & (marks == count - 1)).all())


def _split_irregular(text: str, first_line: int, delimiter: str, width: int, wanted: int) -> pl.DataFrame:
    records, counts = [], []
    for line, cells in _rows(text.split("\n"), first_line, delimiter):
        counts.append(len(cells))
        fault = misfit(width) if "".join(cells[width:]).strip() else None
        padding = [None] * (width - len(cells))
        records.append((line, fault, *(cell or None for cell in cells[:width]), *padding))
    schema = {LINE: pl.Int64, FAULT: pl.String} | {str(index): pl.String for index in range(width)}
    frame, lengths = pl.DataFrame(records, schema=schema, orient="row"), np.array(counts, np.intp)
    doubtful = doubtful_rows(frame.drop(LINE, FAULT), lengths, wanted)
    if delimiter not in BLANKS:
        # What most rows do is the habit of their writer, and no accident.
        doubtful &= 2 * np.bincount(lengths)[lengths] <= len(lengths)
    return frame.with_columns(pl.when(pl.Series(doubtful)).then(pl.lit(misfit(width))).otherwise(FAULT).alias(FAULT))


def _rows(lines: list[str], first_line: int, delimiter: str) -> Iterator[Row]:
    index = 0
    while index < len(lines):
        cells, used = _cells_of_line(lines[index], delimiter), 1
        if lines[index].count('"') % 2 and delimiter not in BLANKS:
            cells, used = _cells_of_lines(lines[index : index + _MOST_LINES_IN_A_CELL], delimiter) or (cells, 1)
        if "".join(cells).strip():
            yield first_line + index, cells
        index += used


def _cells_of_line(line: str, delimiter: str) -> list[str]:
    if delimiter == SPACES:
        return [quoted or word for quoted, word in _SPACED_CELL.findall(line.lstrip(_COMMENT_MARKS))]
    if delimiter == GAPS:
        return _GAP.split(line.strip().lstrip(_COMMENT_MARKS))
    if '"' in line and line.count('"') % 2 == 0 and len(line) < csv.field_size_limit():
        return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    return line.split(delimiter)


def _cells_of_lines(lines: list[str], delimiter: str) -> tuple[list[str], int] | None:
    """A row with line breaks in quotes, and how many lines it takes. None if the quote is a stray one."""
    reader = csv.reader((f"{line}\n" for line in lines), delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        return next(reader), reader.line_num
    except csv.Error:
        return None
