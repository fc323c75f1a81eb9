"""Many launches as rows of velocity, position and spin, from arrays, a player's terms or a data frame."""

import re
import reprlib
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from carom.model.checks import Array, floats
from carom.model.errors import InputError
from carom.model.launch import aimed_vectors

_TERMS = ("speed", "elevation_deg", "heading_deg", "backspin_rpm", "sidespin_rpm")
_VECTORS = {"velocity": ("vx", "vy", "vz"), "position": ("x", "y", "z"), "spin": ("spin_x", "spin_y", "spin_z")}
_NOT_SI = re.compile(r"(?<![a-z])(mph|kph|kmh?|fps|ft|feet|yds?|yards?|inch(es)?|cm|mm|rpm|rps|deg)(?![a-z])|\(in\)")
_ELSEWHERE = "carom.batch reads other headings and units, and frame.to_numpy() takes three columns as x, y and z."


class LaunchRows(NamedTuple):
    """Each has shape (N, 3), but one row of position or spin may serve all. `labels` is a pandas index, or None."""

    velocity: Array
    position: Array
    spin: Array
    labels: Any


def launch_rows(home: Any, **arguments: Any) -> LaunchRows:
    """From the arguments of `simulate_many` that describe launches. Those that are None were not given."""
    given = {name: value for name, value in arguments.items() if value is not None}
    labels = _shared_labels(given)
    for name in [name for name in _VECTORS if name in given and _headings(given[name]) is not None]:
        for found, value in _by_name(name, given.pop(name)).items():
            if found in given:
                raise InputError(f"{found} is given twice: in the frame, and as an argument. Drop one.")
            given[found] = value
    if terms := {name: floats(name, given[name]) for name in _TERMS if name in given}:
        given = _aimed(terms, given) | given
    if "velocity" not in given:
        raise InputError("Give velocity, or speed and elevation_deg.")
    velocity = _rows("velocity", given["velocity"])
    position = _rows("position", given.get("position", home), len(velocity))
    spin = _rows("spin", given.get("spin", (0, 0, 0)), len(velocity))
    return LaunchRows(velocity, position, spin, labels if labels is None or len(labels) == len(velocity) else None)


def _shared_labels(given: dict[str, Any]) -> Any:
    """The index of the first pandas frame or column. A Series of x, y and z has none that names shots."""
    for name, value in given.items():
        if hasattr(value, "iloc") and (name in _TERMS or value.ndim == 2):
            return value.index
    return None


def _rows(name: str, given: Any, count: int | None = None) -> Array:
    array = floats(name, given)
    if count is not None and array.shape in ((3,), (1, 3)):
        return array.reshape(1, 3)
    if array.ndim != 2 or array.shape[1] != 3 or count not in (None, len(array)):
        wanted = "(N, 3)" if count is None else f"({count}, 3) or (3,)"
        raise InputError(f"{name} must have shape {wanted}, one row of x, y, z for each shot, but has {array.shape}.")
    return array


def _aimed(terms: dict[str, Array], given: dict[str, Any]) -> dict[str, Array]:
    if "velocity" in given:
        raise InputError(f"velocity and {next(iter(terms))} describe the launch in two ways. Give one of them.")
    if missing := [name for name in _TERMS[:2] if name not in terms]:
        raise InputError(f"{next(iter(terms))} needs {' and '.join(missing)} too.")
    if "spin" in given and terms.keys() & _TERMS[3:]:
        raise InputError("Give spin, or backspin_rpm and sidespin_rpm, not both.")
    shapes = {name: values.shape for name, values in terms.items() if values.ndim}
    if len(set(shapes.values()) - {(1,)}) > 1 or any(len(shape) > 1 for shape in shapes.values()):
        raise InputError(f"Each term must be one number, or one for each shot, but their shapes are {shapes}.")
    # What Launch.aimed would refuse becomes an invalid row.
    speed = np.where((terms["speed"] >= 0) & (abs(terms["elevation_deg"]) <= 90), terms["speed"], np.nan)
    with np.errstate(all="ignore"):
        velocity, spin = aimed_vectors(**terms | {"speed": np.atleast_1d(speed)})
    return {"velocity": velocity, "spin": spin}


def _headings(table: Any) -> list[Any] | None:
    """Those of a pandas, Polars or Arrow table, or of a dictionary of columns."""
    if isinstance(table, Mapping):
        return list(table)
    if hasattr(type(table), "collect"):
        raise InputError("A lazy frame has no rows yet. Call its collect() first.")
    names = getattr(table, "column_names" if hasattr(type(table), "column_names") else "columns", None)
    return None if names is None else list(names)


def _by_name(argument: str, table: Any) -> dict[str, Any]:
    """The arguments that a table stands for. The one given as velocity may hold whole launches."""
    headings = _headings(table) or []

    def stacked(names: Any) -> Array:
        columns = [floats(f"The column {name!r}", table[name]) for name in names]
        if len({column.shape for column in columns}) > 1:
            raise InputError(f"The columns {', '.join(map(str, names))} must be of one length.")
        return np.stack(columns, axis=-1)

    if len(set(headings)) == len(headings):
        if axes := _in_axis_order(headings):
            return {argument: stacked(axes)}
        vectors = {name: parts for name, parts in _VECTORS.items() if set(parts) <= set(headings)}
        terms = [name for name in _TERMS if name in headings]
        if argument == "velocity" and len(headings) == len(terms) + 3 * len(vectors):
            return {name: stacked(parts) for name, parts in vectors.items()} | {name: table[name] for name in terms}
    known = ", ".join(_VECTORS[argument]) + " in SI units"
    if argument == "velocity":
        known += f", or from {', '.join(_TERMS)}; x, y, z and spin_x, spin_y, spin_z may go with them"
    raise InputError(
        f"Can't take {argument} from the columns {reprlib.repr(headings)}. Name them {known}. {_ELSEWHERE}"
    )


def _in_axis_order(headings: list[Any]) -> list[Any] | None:
    """Three headings that differ only in their axis, as vx0, vy0 and vz0 do, or only in a count, as unnamed ones do."""
    names = [str(heading).lower() for heading in headings]
    if len(names) != 3 or len(set(map(len, names))) > 1 or _NOT_SI.search(names[0]):
        return None
    differing = ["".join(letters) for letters in zip(*names, strict=True) if len(set(letters)) > 1]
    if len(differing) != 1:
        return None
    if sorted(differing[0]) == ["x", "y", "z"]:
        return [headings[differing[0].index(axis)] for axis in "xyz"]
    return headings if differing[0].isdigit() else None
