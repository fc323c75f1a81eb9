"""Picks one track from a file that holds several: side by side, labelled by a column, or end to end."""

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np
import polars as pl
from numpy.typing import NDArray

from carom.files.tables.cells import as_text
from carom.files.tables.fields import Field, preferred
from carom.files.tables.grid import FAULT
from carom.files.tables.table import Table, listed
from carom.model.checks import Array
from carom.model.errors import InputError

Indices = NDArray[np.intp]

_LABEL_JOINT = "/"
_FEWEST_POINTS_IN_A_RUN = 3


class Choice:
    """The user's name for a track, such as "0/2", whose parts are used up as the file is narrowed down."""

    def __init__(self, table: Table, wanted: str | int | None) -> None:
        self._path = table.path
        self._given = wanted
        self._left = None if wanted is None else _plain(str(wanted))
        self._taken: list[str] = []
        self.notes: list[str] = []

    def among(self, labels: Sequence[str], told_by: str) -> int:
        """Which of these tracks is wanted."""
        plain = [_plain(label) for label in labels]
        if self._left in plain:
            index, self._left = plain.index(self._left), None
        elif self._left and (first := self._left.partition(_LABEL_JOINT))[0] in plain:
            index, self._left = plain.index(first[0]), first[2]
        elif len(labels) == 1:
            return 0
        else:
            names = [_LABEL_JOINT.join([*self._taken, label]) for label in labels]
            lack = "" if self._left is None else f", but none called {self._given!r}"
            raise InputError(
                f"{self._path} holds {len(labels)} tracks, told apart by {told_by}{lack}. "
                f"Choose with --track (track=) from {listed(names)}."
            )
        self._taken.append(labels[index])
        self.notes.append(f"Track {labels[index]!r} of {len(labels)}, told apart by {told_by}.")
        return index

    def check_used(self) -> None:
        """Refuse a name that played no part, unless it is the number of the only track."""
        if self._left is not None and (self._taken or self._left != "1"):
            raise InputError(
                f"{self._path} has no track called {self._given!r}. Leave out --track (track=), "
                "or name the column that labels the tracks with --column track=NAME (columns=)."
            )


def _plain(label: str) -> str:
    return re.sub(r"(?<=\d)\.0+\b", "", label.strip().casefold())


def side_by_side(candidates: Mapping[str, list[Field]], choice: Choice) -> dict[str, list[Field]]:
    """One track's columns, where each axis has a column for each track. They may share their times."""
    best = {name: preferred(fields) for name, fields in candidates.items()}
    axes = [best[axis] for axis in "xyz" if axis in best]
    count = max(map(len, axes))
    if count == 1 or any(len(fields) != count for fields in axes):
        return best
    # A group's title may stand over its time column or over its first axis, but is there by the last.
    last = max(axes, key=lambda fields: int(fields[0].column.key))
    groups, numbers = [field.column.heading.group for field in last], [field.number or "1" for field in last]
    places = [str(place + 1) for place in range(count)]
    if len({field.unit for field in last}) == count and len(set(groups)) == len(set(numbers)) == 1:
        return best  # The same track in several units.
    labels = next(names for names in (groups, numbers, places) if len(set(names)) == count and all(names))
    index = choice.among(labels, "their columns")
    return {name: [fields[index]] if len(fields) == count else fields for name, fields in best.items()}


def labelled_rows(rows: pl.DataFrame, keys: list[Field], choice: Choice) -> pl.DataFrame:
    """One track's rows, where columns such as `shot` and `ball` label them."""
    # A label may be given only where it changes, as merged cells are saved.
    labels = {
        key.column.name: _labels(rows, key).forward_fill() for key in sorted(keys, key=lambda key: int(key.column.key))
    }
    # A column whose values hardly repeat numbers the rows, not the tracks.
    labels = {name: cells for name, cells in labels.items() if 2 * cells.n_unique() <= rows.height}
    labels = {name: cells.fill_null("-") for name, cells in labels.items() if cells.null_count() < rows.height}
    if not labels:
        return rows
    joined = pl.select(pl.concat_str(list(labels.values()), separator=_LABEL_JOINT)).to_series()
    names = joined.unique(maintain_order=True).to_list()
    return rows.filter(joined == names[choice.among(names, " and ".join(map(repr, labels)))])


def _labels(rows: pl.DataFrame, key: Field) -> pl.Series:
    """Null where a row has no label, or is faulty."""
    labels = as_text(rows[key.column.key]).str.strip_chars().replace("", None)
    return labels.set(rows[FAULT].is_not_null(), None)


def one_run(times: Array, sections: Indices, choice: Choice) -> Indices:
    """The rows of one track, where the header is repeated or the clock starts again for the next."""
    rows = np.arange(len(times))
    runs = np.split(rows, np.flatnonzero(np.diff(sections)) + 1)
    told_by = "a repeated header"
    if len(runs) == 1:
        runs, told_by = np.split(rows, np.flatnonzero(np.diff(times) < 0) + 1), "the time starting again"
        # A row or two out of order is no new track.
        restarts = (times[run[0]] <= np.median(times[before]) for before, run in pairwise(runs))
        if min(map(len, runs)) < _FEWEST_POINTS_IN_A_RUN or not any(restarts):
            return rows
    return runs[choice.among([str(number + 1) for number in range(len(runs))], told_by)]
