"""Reads a table of launches, a chunk at a time. A bad row gets a reason, and the rest go on."""

import math
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np
import polars as pl
from numpy.typing import NDArray

from carom.files.launches import statcast
from carom.files.launches.columns import (
    HEIGHTS,
    POSITION,
    ROLES,
    SIDED,
    SPIN,
    VELOCITY,
    check_no_spin_is_overlooked,
    choose_fields,
)
from carom.files.tables.cells import as_text
from carom.files.tables.fields import Field, Vocabulary, no_column, only, settle, taken
from carom.files.tables.grid import FAULT, LINE, rechunked
from carom.files.tables.headings import PIXELS
from carom.files.tables.table import Table, listed, open_table
from carom.model.checks import FASTEST, LARGEST, Array
from carom.model.errors import InputError
from carom.model.launch import aimed_vectors

_RANGES = {"speed": (0.0, FASTEST), "elevation": (-90, 90), "spin_axis": (-180, 180)}
_RANGES |= dict.fromkeys((*VELOCITY, *SPIN), (-FASTEST, FASTEST))
_CONDITIONS = (
    "spin",
    "heading",
    "direction",
    "wind",
    "mass",
    "radius",
    "density",
    "altitude",
    "temperature",
    "gravity",
    "height",
    "drag",
)
"""Words in the heading of a column that its owner may expect to count."""
_LONGEST_QUOTE = 40
_MOST_CELLS_AT_ONCE = 3_000_000


@dataclass(frozen=True)
class Launches:
    """Some rows of a launch table.

    Attributes:
        cells: The user's own columns.
        problems: Why each row can't be launched, or null. Such a row's velocity is NaN.
        position: None if the table gives none.
        share: How much of the file has been read, from 0 to 1.
    """

    cells: pl.DataFrame
    lines: pl.Series
    problems: pl.Series
    velocity: Array
    position: Array | None
    spin: Array
    share: float


class LaunchTable:
    """A file of launches, as speeds and angles, as vectors, or from Statcast.

    Args:
        positive: "left" or "right", the way that directions and sidespin count. By default, as is usual
            for their headings.
        event: Which launches to take from a Statcast table: "pitches" or "hits".

    The other options are those of `read_track`.
    """

    def __init__(
        self,
        path: str | os.PathLike[str],
        *,
        columns: Mapping[str, str | int] | None = None,
        positive: str | None = None,
        event: str | None = None,
        from_above: bool = False,
        decimal: str | None = None,
        sheet: str | None = None,
        encoding: str | None = None,
    ) -> None:
        vocabulary = Vocabulary(ROLES, columns)
        self.table = table = open_table(path, vocabulary.recognise, sheet=sheet, encoding=encoding)
        events = statcast.events_in(table)
        # Choosing the speed's column oneself turns off the special reading of Statcast tables.
        self._event = event or (events[0] if events and "speed" not in vocabulary.choices else None)
        if self._event:
            fields = _statcast_fields(table, self._event, columns, decimal)
            notes = [statcast.note(self._event, fields)]
            notes += ["For its batted balls, use --statcast hits."] if not event and events[1:] else []
        else:
            candidates = vocabulary.candidates(table)
            fields, notes = choose_fields(table, candidates, positive=positive, decimal=decimal)
            check_no_spin_is_overlooked(table, fields, vocabulary.choices)
        plain = not self._event
        self._fields = fields
        self._unfilled = [name for name, field in fields.items() if plain and _is_unfilled(table, field)]
        self._y_is_up = plain and not from_above and _has_y_up(table, fields)
        self.z_is_of_underside = "z" in fields and fields["z"].alias in HEIGHTS.split()
        self.notes = (*table.notes, taken(fields.values()), *notes, *(self._assumptions() if plain else ()))

    def _assumptions(self) -> Iterator[str]:
        yield from _unused(self.table, self._fields)
        names = {role: repr(field.column.name) for role, field in self._fields.items()}
        for role in self._unfilled:
            yield f"Blanks under {names[role]} count as 0."
        if self._y_is_up:
            yield "y is up, and is written as z. For a view from above, use --from-above."
        if "spin_rate" in names and not names.keys() & {"spin_axis", "sidespin"}:
            yield f"All of {names['spin_rate']} counts as backspin."
        if self.z_is_of_underside:
            yield f"{names['z']} is the height of the ball's underside."

    def chunks(self, rows: int) -> Iterator[Launches]:
        """The launches, at most this many at a time, and fewer if the table is wide."""
        rows = min(rows, _MOST_CELLS_AT_ONCE // len(self.table.columns))
        for frame, share in rechunked(self.table.chunks(), rows):
            values = {name: field.values(frame, sided=name in SIDED) for name, field in self._fields.items()}
            if headers := self.table.repeated_headers(frame, values.values()):
                kept = ~np.isin(frame[LINE].to_numpy(), headers)
                frame, values = frame.filter(kept), {name: found[kept] for name, found in values.items()}
            for name in self._unfilled:
                texts = as_text(frame[self._fields[name].column.key])
                values[name][(texts.str.strip_chars().fill_null("") == "").to_numpy()] = 0.0
            problems = self._problems(frame, values)
            with np.errstate(all="ignore"):
                velocity, position, spin = self._vectors(values)
            velocity[problems.is_not_null().to_numpy()] = math.nan
            cells = frame.select(pl.col(column.key).alias(column.name) for column in self.table.columns)
            yield Launches(cells, frame[LINE], problems, velocity, position, spin, share)

    def _problems(self, frame: pl.DataFrame, values: dict[str, Array]) -> pl.Series:
        problems = frame[FAULT]
        for name, found in values.items():
            low, high = _RANGES.get(name, (-LARGEST, LARGEST))
            bad = ~((low <= found) & (found <= high))
            if bad.any() and not (self._event and name in statcast.MAY_BE_BLANK):
                reasons = _reasons(frame, self._fields[name], np.isnan(found), f"{low:g} to {high:g}")
                problems = problems.fill_null(pl.select(pl.when(pl.Series(bad)).then(reasons)).to_series())
        return problems

    def _vectors(self, values: dict[str, Array]) -> tuple[Array, Array | None, Array]:
        if self._event:
            return statcast.pitches(values) if self._event == statcast.PITCHES else statcast.hits(values)
        velocity, position, spin = (_vector(values, names) for names in (VELOCITY, POSITION, SPIN))
        if self._y_is_up:
            # A quarter turn about x, which keeps the sense of a spin.
            turn = np.array([[1.0, 0, 0], [0, 0, 1], [0, -1, 0]])
            velocity, position, spin = (None if v is None else v @ turn for v in (velocity, position, spin))
        if velocity is None:
            speed, elevation, heading = values["speed"], values["elevation"], values.get("heading", 0.0)
            velocity, players_spin = aimed_vectors(speed, elevation, heading, *_back_and_side(values))
        else:
            ahead, left, up = velocity.T
            elevation, heading = np.degrees([np.arctan2(up, np.hypot(ahead, left)), np.arctan2(left, ahead)])
            _, players_spin = aimed_vectors(0.0, elevation, heading, *_back_and_side(values))
        return velocity, position, players_spin if spin is None else spin


def _statcast_fields(
    table: Table, event: str, columns: Mapping[str, str | int] | None, decimal: str | None
) -> dict[str, Field]:
    candidates = Vocabulary(statcast.ROLES[event], columns).candidates(table)
    needed, welcome = statcast.roles_to_read(event, candidates)
    for name in needed:
        if name not in candidates:
            raise no_column(table, f"{name}, which Statcast's {event} need", f"--column {name}=NAME")
    found = {name: only(table, fields) for name, fields in candidates.items() if name in needed + welcome}
    fields = settle(table, found, decimal)
    return {name: replace(field, unit=field.unit or statcast.UNITS.get(name)) for name, field in fields.items()}


def _has_y_up(table: Table, fields: dict[str, Field]) -> bool:
    """Whether the vectors have only x and y, as in a side view."""
    for field in fields.values():
        if field.unit == PIXELS:
            raise InputError(f"{table.path} has {field.column.name!r} in pixels. Launches need real lengths.")
    if "speed" not in fields:
        flat = "vy" in fields and "vz" not in fields
        if flat and "z" in fields:
            raise InputError(
                f"In {table.path}, {fields['vy'].column.name!r} could be upward or sideways. "
                f"For upward, use --column {'vz=' + fields['vy'].column.name!r}, and otherwise --from-above."
            )
        return flat
    if "y" in fields and "z" not in fields:
        raise InputError(
            f"In {table.path}, {fields['y'].column.name!r} could be a height or a place on the ground. "
            f"For a height, use --column {'z=' + fields['y'].column.name!r}, and otherwise --from-above."
        )
    return False


def _is_unfilled(table: Table, field: Field) -> bool:
    """An optional column that starts out empty was not measured. A blank in any other is a bad row."""
    return field.role.name not in ("speed", "elevation", *VELOCITY) and not table.texts(field.column)


def _unused(table: Table, fields: dict[str, Field]) -> list[str]:
    used = [field.column for field in fields.values()]
    names = [
        column.name
        for column in table.columns
        if column not in used
        and (column.heading.key in ("ball", "sport") or any(word in column.heading.key for word in _CONDITIONS))
    ]
    return [f"Not used: {listed(names)}."] if names else []


def _reasons(frame: pl.DataFrame, field: Field, unreadable: NDArray[np.bool_], allowed: str) -> pl.Series:
    """What would be wrong with each cell of a column, if anything were."""
    name = pl.lit(field.column.name)
    text = pl.lit(as_text(frame[field.column.key])).str.strip_chars().str.head(_LONGEST_QUOTE)
    return pl.select(
        pl.when(text.fill_null("") == "")
        .then(pl.format("{} is empty", name))
        .when(pl.Series(unreadable))
        .then(pl.format("{} is '{}', which is not a finite number", name, text))
        .otherwise(pl.format("{} is {}, outside {}", name, text, pl.lit(f"{allowed} {field.role.unit}")))
    ).to_series()


def _vector(values: dict[str, Array], names: tuple[str, ...]) -> Array | None:
    if not values.keys() & set(names):
        return None
    return np.column_stack(np.broadcast_arrays(*(values.get(name, 0.0) for name in names)))


def _back_and_side(values: dict[str, Array]) -> tuple[Array | float, Array | float]:
    """Backspin and sidespin in rpm, from whichever of the four spin columns there are."""
    back, side = values.get("backspin", 0.0), values.get("sidespin", 0.0)
    if "spin_axis" in values:
        tilt = np.radians(values["spin_axis"])
        rate = values["spin_rate"] if "spin_rate" in values else back / np.cos(tilt)
        return rate * np.cos(tilt), rate * np.sin(tilt)
    if "spin_rate" in values:
        rate = values["spin_rate"]
        return np.copysign(np.sqrt(np.maximum(rate**2 - side**2, 0)), rate), side
    return back, side
