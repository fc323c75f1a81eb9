"""The flags that say how to read a table or a track."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from cyclopts import Group, Parameter

import carom
from carom.files.units import quantity
from carom.model.errors import InputError

if TYPE_CHECKING:
    from carom import Track

READING = Group("Reading the file")


@Parameter(name="*", group=READING, negative="")
@dataclass(frozen=True, kw_only=True)
class TableOptions:
    """How to read any table."""

    column: Annotated[tuple[str, ...], Parameter(show_default=False)] = ()
    """Say which column is which, as `ROLE=HEADING` or `ROLE=HEADING:UNIT`. Repeat it for each. A number may
    stand for the heading, a minus before it reverses the column, and `ROLE=none` leaves one out."""
    from_above: bool = False
    """With only x and y: both are level. By default y is up."""
    decimal: Literal["point", "comma"] | None = None
    """The decimal mark, where 1,234 could be a fraction or thousands."""
    sheet: str | None = None
    """Which sheet of a workbook."""
    encoding: str | None = None
    """For text that is not UTF-8, UTF-16 or Windows-1252."""
    ragged: bool = False
    """Rows with too few cells lack only their last ones."""

    def keywords(self) -> dict[str, Any]:
        """These flags as the readers take them."""
        return {
            "columns": dict(map(_role_and_heading, self.column)),
            "from_above": self.from_above,
            "decimal": self.decimal,
            "sheet": self.sheet,
            "encoding": self.encoding,
            "ragged": self.ragged,
        }


@Parameter(name="*", group=READING, negative="")
@dataclass(frozen=True, kw_only=True)
class TrackOptions(TableOptions):
    """How to read a track. The roles of its columns are t, frame, x, y, z and track."""

    track: str | None = None
    """Which track, in a file of several."""
    length_unit: str | None = None
    """The unit of positions that name none. Metres by default."""
    time_unit: str | None = None
    """The unit of times that name none. Seconds by default."""
    pixels_per_meter: float | None = None
    """The scale of positions in pixels."""
    frame_rate: str | None = None
    """Frames a second, for a file with frame numbers, or with one row a frame."""
    y_down: Annotated[bool | None, Parameter(negative="--no-y-down")] = None
    """Whether y grows down the picture."""

    def track_keywords(self) -> dict[str, Any]:
        """These flags as `read_track` takes them."""
        return self.keywords() | {
            "track": self.track,
            "length_unit": self.length_unit,
            "time_unit": self.time_unit,
            "pixels_per_meter": self.pixels_per_meter,
            "frame_rate": None if self.frame_rate is None else quantity(self.frame_rate, "Hz", name="--frame-rate"),
            "y_down": self.y_down,
        }

    def read(self, path: Path | str) -> "Track":
        """The track in a file."""
        return carom.read_track(path, **self.track_keywords())


def _role_and_heading(text: str) -> tuple[str, str]:
    role, _, heading = text.partition("=")
    if not (role.strip() and heading.strip()):
        raise InputError(f"--column must be like x=Distance or x=Distance:cm, but is {text!r}.")
    return role.strip(), heading
