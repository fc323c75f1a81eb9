"""What a calibration is given: tracks in any of their forms, or files and frames of tracks or of launches."""

import os
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, NamedTuple

from carom.model.checks import listed
from carom.model.errors import InputError
from carom.solvers.fit.points import Points, usable_points

if TYPE_CHECKING:
    from carom.files.launches.reader import LaunchTable
    from carom.files.tracks.reader import Track

MOST_TRACKS = 2_000


class Sources(NamedTuple):
    """One of `tracks` and `tables` is empty. A track goes by the name that notes call it."""

    tracks: dict[str, Points]
    tables: list["LaunchTable"]
    notes: list[str]


def _launch_table(source: Any) -> "LaunchTable":
    from carom.files.launches.reader import LaunchTable

    return LaunchTable(source, outcomes=True)


def _track_table(source: Any) -> list["Track"]:
    from carom.files.tracks.reader import read_tracks

    return read_tracks(source)


def _is_table(source: object) -> bool:
    return isinstance(source, str | os.PathLike) or hasattr(source, "columns")


def gather(
    given: Any,
    read_launches: Callable[[Any], "LaunchTable"] = _launch_table,
    read_tracks: Callable[[Any], list["Track"]] = _track_table,
) -> Sources:
    """Read and check everything. A table is one of launches if it has carries, and else one of tracks."""
    if _is_table(given) or hasattr(given, "positions"):
        given = [given]
    if not isinstance(given, Iterable):
        raise InputError(f"tracks must be a list of tracks, or a table's path or frame, but is {given!r}.")
    sources, found = Sources({}, [], []), list[tuple[str, Any]]()
    for source in listed("tracks", given, MOST_TRACKS):
        name = os.path.basename(source) if isinstance(source, str | os.PathLike) else ""
        read = _read(source, read_launches, read_tracks) if _is_table(source) else [source]
        if isinstance(read, list):
            found += [(name if len(read) == 1 else f"{name} #{n}", one) for n, one in enumerate(read, 1)]
            if len(found) > MOST_TRACKS:
                raise InputError(f"A calibration takes up to {MOST_TRACKS:,} tracks. Give it a sample of them.")
        else:
            sources.tables.append(read)
    if bool(found) == bool(sources.tables):
        raise InputError("Give either tracks or tables of carries, not both." if found else "There are no tracks.")
    for number, (name, track) in enumerate(found, 1):
        label = name if name[:1].strip() and name not in sources.tracks else f"#{number}"
        sources.tracks[label] = _points(label, track)
        sources.notes.extend(getattr(track, "notes", ()) if name else ())
    return sources


def _read(
    source: Any, read_launches: Callable[[Any], "LaunchTable"], read_tracks: Callable[[Any], list["Track"]]
) -> "LaunchTable | list[Track]":
    try:
        table = read_launches(source)
        if "carry" in table.fields:
            return table
        as_launches = "It has no column of carries. Name one with --column carry=HEADING."
    except InputError as error:
        as_launches = str(error)
    try:
        return read_tracks(source)
    except InputError as error:
        if str(error) == as_launches:
            raise
        raise InputError(f"As tracks: {error}\nAs launches with carries: {as_launches}") from None


def _points(label: str, track: Any) -> Points:
    try:
        times, positions = (track.times, track.positions) if hasattr(track, "positions") else track
    except (TypeError, ValueError):
        raise InputError(f"Track {label} must be a Track or a pair (times, positions).") from None
    try:
        return usable_points(times, positions)
    except InputError as error:
        raise InputError(f"Track {label}: {error}") from None
