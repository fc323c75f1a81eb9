"""Reads where a ball was seen, from a file as a tracker or a person saved it."""

import os
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import polars as pl

from carom.files.tables.cells import as_text, is_missing
from carom.files.tables.fields import Field, Vocabulary, no_column, taken
from carom.files.tables.grid import FAULT, LINE
from carom.files.tables.headings import PIXELS
from carom.files.tables.table import Table, open_table
from carom.files.tracks.columns import (
    AXES,
    ROLES,
    check_no_axis_is_overlooked,
    choose_fields,
    clock_seconds,
    sorted_out,
    with_units,
)
from carom.files.tracks.several import Choice, Indices, labelled_rows, one_run, side_by_side
from carom.model.checks import Array, positive
from carom.model.errors import InputError

_FEWEST_POINTS = 2
_LARGEST_VALUE = 1e15
_MOST_UNREADABLE = 0.25
"""The share of rows that may be garbled, or share a time, before the file is taken to be misunderstood."""
_FASTEST_BALL = 120.0
"""In m/s. A track without units that moves faster is not in metres."""
_LONGEST_COARSE_TRACK = 20.0
"""In s. A longer track without units, at one point a second or fewer, is not in seconds."""
_RISING_SHARE = 0.7
"""If this share of a path bends upward, its picture is upside down."""
_FEWEST_TO_SEE_A_FALL = 5
_HALF_GRAVITY = 4.9


@dataclass(frozen=True, eq=False)
class Track:
    """Where a ball was seen.

    Attributes:
        times: Shape (N,), in seconds on the file's own clock, in order.
        positions: Shape (N, 3), in metres, with z up.
        notes: Which columns and units were taken, and which rows were left out.
        planar: The file had fewer than three coordinates, and the missing ones are zero.
    """

    times: Array
    positions: Array
    notes: tuple[str, ...] = ()
    planar: bool = False


def read_track(
    path: str | os.PathLike[str],
    *,
    track: str | int | None = None,
    columns: Mapping[str, str | int] | None = None,
    length_unit: str | None = None,
    time_unit: str | None = None,
    pixels_per_meter: float | None = None,
    frame_rate: float | None = None,
    y_down: bool | None = None,
    from_above: bool = False,
    decimal: str | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
) -> Track:
    """Read times and positions from a text table, a workbook or a Parquet file.

    With only x and y, y is up and is returned as z. A file that could be read in two ways raises
    `InputError`, naming the option that settles it.

    Args:
        track: Which one, in a file of several. The error for such a file lists them.
        columns: Headings or column numbers for "t", "frame", "x", "y", "z" and "track", such as
            `{"t": "Clock:ms", "z": "-Depth"}`. A minus reverses a column, and "none" leaves one out.
        length_unit: For positions that name no unit. Metres by default.
        time_unit: For times that name no unit. Seconds by default.
        pixels_per_meter: The scale of positions in pixels.
        frame_rate: Frames a second, for a file with frame numbers, or with one row a frame.
        y_down: Whether y grows down the picture. By default it grows up, unless pixels show otherwise.
        from_above: x and y are both level, as on a billiard table.
        decimal: "point" or "comma", where 1,234 could be either.
        sheet: Which one, in a workbook.
        encoding: For text that is not UTF-8, UTF-16 or Windows-1252.
    """
    scale = None if pixels_per_meter is None else positive("pixels_per_meter", pixels_per_meter)
    rate = None if frame_rate is None else positive("frame_rate", frame_rate)
    vocabulary = Vocabulary(ROLES, columns)
    table = open_table(path, vocabulary.recognise, sheet=sheet, encoding=encoding)
    candidates = sorted_out(vocabulary.candidates(table), scaled=scale is not None)
    if not candidates.keys() & set(AXES):
        raise no_column(table, "a position", "--column t=1 --column x=2 --column y=3")
    choice = Choice(table, track)
    fields = choose_fields(table, side_by_side(candidates, choice), rate)
    check_no_axis_is_overlooked(table, fields, {*vocabulary.choices, *("z" * from_above)})
    length_unit = length_unit or (PIXELS if scale else None)
    fields = with_units(table, fields, decimal=decimal, time_unit=time_unit, length_unit=length_unit)
    points = _Points(table, fields, candidates.get("track", []), choice, rate)
    axes = {name: points.meters(name, scale) for name in AXES if name in fields}
    points.check_units(axes, filmed=rate is not None)
    if y_down is None and not from_above and axes.keys() <= set("xy") and scale:
        _check_upright(table, axes.get("y"))
    positions, layout = _arrange(axes, y_down=bool(y_down), from_above=from_above)
    notes = (*table.notes, taken(fields.values()), *choice.notes, *layout, *points.notes)
    notes += _doubts_about_up(points.times, positions) if len(axes) == len(AXES) else ()
    return Track(points.times, positions, notes, planar=len(axes) < len(AXES))


class _Points:
    """The rows of one track that have every number, in order of time."""

    def __init__(
        self, table: Table, fields: dict[str, Field], keys: list[Field], choice: Choice, rate: float | None
    ) -> None:
        self.table, self.fields = table, fields
        self.notes: list[str] = []
        rows = pl.concat([table.sample.clear(), *(frame for frame, _ in table.chunks())])
        headers = table.repeated_headers(rows, self._numbers(rows).values())
        rows = labelled_rows(rows.filter(~pl.col(LINE).is_in(headers)), keys, choice)
        numbers = self._numbers(rows)
        kept = self._complete_rows(rows, numbers)
        times = self._seconds(rows, numbers, rate)
        sections = np.searchsorted(headers, rows[LINE].to_numpy())
        kept = kept[one_run(times[kept], sections[kept], choice)]
        choice.check_used()
        kept = kept[self._order(times[kept])]
        self.times: Array = times[kept]
        self._values = {name: values[kept] for name, values in numbers.items()}

    def _numbers(self, rows: pl.DataFrame) -> dict[str, Array]:
        numbers = {}
        for name, field in self.fields.items():
            clock = clock_seconds(rows[field.column.key]) if name == "t" else None
            values = field.values(rows) if clock is None else clock
            numbers[name] = np.where(np.abs(values) < _LARGEST_VALUE, values, np.nan)
        return numbers

    def _seconds(self, rows: pl.DataFrame, numbers: dict[str, Array], rate: float | None) -> Array:
        if rate is None or "t" in numbers:
            self.notes += ["The frame rate was not used, as the file has times."] if rate else []
            return numbers["t"]
        if "frame" in numbers:
            self.notes.append(f"Times are frame numbers at {rate:g} a second.")
            return numbers["frame"] / rate
        self.notes.append(f"Each row that is not blank is one frame, at {rate:g} a second.")
        return np.arange(rows.height) / rate

    def _complete_rows(self, rows: pl.DataFrame, numbers: dict[str, Array]) -> Indices:
        """Gaps are usual in a track. Many garbled rows mean that the file was not understood."""
        lines, gaps = rows[LINE].to_numpy(), rows[FAULT].is_not_null().to_numpy(writable=True)
        garbled = dict(rows.select(LINE, FAULT).drop_nulls().iter_rows())
        for name, values in numbers.items():
            column, lacking = self.fields[name].column, np.isnan(values)
            gaps |= lacking
            for line, text in zip(lines[lacking], as_text(rows[column.key].filter(lacking)), strict=True):
                if not is_missing(text):
                    garbled.setdefault(int(line), f"{text[:40]!r} under {column.name!r} is not a number")
            if lacking.all() and not garbled:
                raise InputError(
                    f"{self.table.path} has no numbers under {column.name!r}. "
                    f"To do without them, use --column {name}=none (columns=)."
                )
        first = f"See line {min(garbled)}: {garbled[min(garbled)]}." if garbled else ""
        if len(garbled) > max(_MOST_UNREADABLE * rows.height, 1) or (garbled and gaps.all()):
            raise InputError(f"Can't read {len(garbled)} of the {rows.height} rows of {self.table.path}. {first}")
        if np.count_nonzero(~gaps) < _FEWEST_POINTS:
            raise InputError(f"A track needs {_FEWEST_POINTS} complete rows, but {self.table.path} has fewer.")
        if gaps.any():
            where = first or f"The first is line {lines[gaps][0]}."
            self.notes.append(f"Left out {gaps.sum()} of {rows.height} rows for lack of a number. {where}")
        return np.flatnonzero(~gaps)

    def _order(self, times: Array) -> Indices:
        order = np.argsort(times, kind="stable")
        repeats = np.count_nonzero(np.diff(times[order]) == 0)
        if repeats > _MOST_UNREADABLE * len(times):
            raise InputError(
                f"In {self.table.path}, {repeats} of {len(times)} rows repeat another's time. If it "
                "holds several tracks, name the column that labels them with --column track=NAME (columns=). "
                "If the times are rounded, use --column t=none with --frame-rate (frame_rate=)."
            )
        self.notes += [f"Rows that repeat another's time: {repeats}."] if repeats else []
        self.notes += ["The rows were put in order of time."] if (np.diff(times) < 0).any() else []
        return order

    def meters(self, axis: str, scale: float | None) -> Array:
        """One coordinate of each point."""
        field = self.fields[axis]
        if field.unit != PIXELS:
            return self._values[axis]
        if scale is None:
            raise InputError(
                f"{self.table.path} has {field.column.name!r} in pixels. "
                "Give the scale with --pixels-per-meter (pixels_per_meter=)."
            )
        return self._values[axis] / scale

    def check_units(self, axes: dict[str, Array], *, filmed: bool) -> None:
        """Refuse to assume seconds or metres where no ball could move so."""
        steps = np.diff(self.times)
        if not steps.any():
            return
        clock, span = self.fields.get("t"), float(steps.sum())
        coarse = np.median(steps) >= 1 and (filmed or span > _LONGEST_COARSE_TRACK)
        if clock and not clock.unit and coarse and clock_seconds(self.table.sample[clock.column.key]) is None:
            raise InputError(
                f"In {self.table.path}, {clock.column.name!r} has no unit, and by it the track would last "
                f"{span:g} s. Give --time-unit (time_unit=), such as ms or s, or for frame numbers "
                f"--column {f'frame={clock.column.name}'!r} with --frame-rate."
            )
        moves = np.linalg.norm(np.diff(list(axes.values())), axis=0)
        speed = np.median(moves[steps > 0] / np.maximum(steps[steps > 0], 1 / _LARGEST_VALUE))
        if speed > _FASTEST_BALL and not any(self.fields[axis].unit for axis in axes):
            raise InputError(
                f"The positions in {self.table.path} have no unit, and in metres the ball would move at "
                f"{speed:.0f} m/s. Give --length-unit (length_unit=), such as cm or m, or for pixels "
                "--pixels-per-meter (pixels_per_meter=)."
            )


def _check_upright(table: Table, heights: Array | None) -> None:
    """Pictures count y either way, but a ball in flight always curves towards the ground."""
    if heights is None:
        return
    # Points a tenth of the track apart, so that the bend stands out from the noise.
    stride = max(len(heights) // 10, 1)
    bends = heights[2 * stride :] - 2 * heights[stride:-stride] + heights[: -2 * stride]
    if len(bends) and np.mean(bends > 0) > _RISING_SHARE:
        raise InputError(
            f"The ball in {table.path} curves towards greater y, as if y grew down the picture. If so, give "
            "--y-down (y_down=True), and if not, --no-y-down (y_down=False)."
        )


def _doubts_about_up(times: Array, positions: Array) -> tuple[str, ...]:
    """Game engines and motion capture often have y up. It shows in which coordinate falls."""
    stride = max(len(times) // 10, 1)
    moments, places = times[::stride], positions[::stride]
    if len(moments) < _FEWEST_TO_SEE_A_FALL or not np.diff(moments).all():
        return ()
    velocities = np.diff(places, axis=0) / np.diff(moments)[:, None]
    _, sideways, upward = np.median(2 * np.diff(velocities, axis=0) / (moments[2:] - moments[:-2])[:, None], axis=0)
    if not sideways < -_HALF_GRAVITY < 2 * upward:
        return ()
    return ("y falls as if it were up, and z does not. If so, use --column z=y --column y=-z (columns=).",)


def _arrange(axes: dict[str, Array], *, y_down: bool, from_above: bool) -> tuple[Array, list[str]]:
    """Positions with z up, and notes on how they were turned."""
    axes, notes = dict(axes), []
    if y_down and "y" in axes:
        axes["y"] = 0.0 - axes["y"]
        notes.append("y was reversed, as it grows downward.")
    if "z" not in axes and from_above:
        notes.append("Seen from above: z is 0.")
    elif "z" not in axes and "y" in axes:
        axes["z"] = axes.pop("y")
        notes.append("y is up, and is returned as z. For a view from above, use --from-above (from_above=True).")
    if "x" not in axes:
        notes.append("There is no column for x, so it is 0.")
    zeros = np.zeros_like(next(iter(axes.values())))
    return np.column_stack([axes.get(axis, zeros) for axis in AXES]), notes
