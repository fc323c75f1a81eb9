"""Writes a table a chunk at a time, as CSV or Parquet, whole or not at all."""

import os
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from carom.files.atomic import written_whole
from carom.model.errors import InputError

_SEPARATORS = {".csv": ",", ".txt": ",", ".tsv": "\t"}
_PARQUET_SUFFIXES = (".parquet", ".pq")
_ROWS_IN_A_GROUP = 100_000

# A spreadsheet runs a cell that starts like a formula, unless it is a number or only a dash.
_FORMULA = r"^(?:[\t\r]|\s*[-+=@＝＋－＠])"
_HARMLESS = r"^ *(?:-+|[-+](?:\d[\d.,' ]*|[.,]\d+)(?:[eE][-+]?\d+)?) *$"
# Text that is a number and nothing more. Leading zeros and long runs of digits mark a code.
_TYPES: tuple[tuple[type[pl.DataType], str], ...] = (
    (pl.Int64, r"^-?(?:0|[1-9][0-9]{0,17})$"),
    (pl.Float64, r"^-?(?:0|[1-9][0-9]{0,14})(?:\.[0-9]+)?(?:[eE][-+]?[0-9]{1,2})?$"),
)


def write_table(path: str | os.PathLike[str], frames: Iterable[pl.DataFrame], *, untyped: Iterable[str] = ()) -> None:
    """Write frames that share their columns, in the format that the path's suffix names.

    Args:
        untyped: Columns that were read as text. Parquet stores as numbers those that hold nothing else.
    """
    suffix = Path(path).suffix.lower()
    if suffix not in (*_SEPARATORS, *_PARQUET_SUFFIXES):
        raise InputError(f"Can't write {path}: its name must end in .csv, .tsv or .parquet.")
    with written_whole(path) as draft:
        try:
            if suffix in _SEPARATORS:
                _write_text(draft, frames, _SEPARATORS[suffix])
            else:
                _write_parquet(draft, frames, untyped)
        except pl.exceptions.PolarsError as error:
            raise InputError(f"Can't write {path}: {str(error).splitlines()[0]}.") from error


def _write_text(path: Path, frames: Iterable[pl.DataFrame], separator: str) -> None:
    with path.open("wb") as file:
        for index, frame in enumerate(frames):
            if index == 0:
                names = _defused(pl.Series(frame.columns))
                names.to_frame().transpose().write_csv(file, include_header=False, separator=separator)
            pl.DataFrame(map(_for_text, frame)).write_csv(file, include_header=False, separator=separator)


def _for_text(column: pl.Series) -> pl.Series:
    if column.dtype.is_nested() or column.dtype == pl.Binary:
        raise InputError(f"CSV can't hold the column {column.name!r}, of {column.dtype}. Write a .parquet file.")
    if column.dtype == pl.Duration:
        return column.dt.to_string()
    if column.dtype in (pl.String, pl.Categorical, pl.Enum):
        return _defused(column.cast(pl.String))
    return column


def _defused(texts: pl.Series) -> pl.Series:
    """The texts, with an apostrophe before any that a spreadsheet would take for a formula."""
    if texts.cast(pl.Float64, strict=False).is_finite().sum() == texts.count():
        return texts
    risky = (texts.str.contains(_FORMULA) & ~texts.str.contains(_HARMLESS)).fill_null(False)
    return ("'" + texts).zip_with(risky, texts).alias(texts.name) if risky.any() else texts


def _write_parquet(path: Path, frames: Iterable[pl.DataFrame], untyped: Iterable[str]) -> None:
    """Goes by way of parts on disk, since a column's type is known only once its last cell is seen."""
    types = dict.fromkeys(untyped, _TYPES)
    with TemporaryDirectory(prefix=".carom-", dir=path.parent) as folder:
        parts = []
        for index, frame in enumerate(frames):
            for name, possible in types.items():
                types[name] = tuple(kind for kind in possible if frame[name].str.contains(kind[1]).all())
            parts.append(Path(folder, f"{index}.parquet"))
            frame.write_parquet(parts[-1], compression="lz4", statistics=False)
        whole = pl.scan_parquet(parts, glob=False, hive_partitioning=False)
        whole = whole.cast({name: possible[0][0] for name, possible in types.items() if possible})
        whole.sink_parquet(path, row_group_size=_ROWS_IN_A_GROUP)
