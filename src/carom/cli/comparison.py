"""Lets flags take several values, and turns those into the cases to compare."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Annotated, Any, NamedTuple, TypeVar, get_args

from cyclopts import Parameter

from carom.files.units import kinds_of
from carom.model.errors import InputError

Options = TypeVar("Options")

_MOST_CASES = 100
# How a label shows a flag's value, and the unit of a bare number. Others show as "drag 0.3".
_LABELS = {
    "ball": ("{}", ""),
    "surface": ("{}", ""),
    "speed": ("{}", " m/s"),
    "angle": ("{}", "°"),
    "heading": ("heading {}", "°"),
    "backspin": ("backspin {}", " rpm"),
    "sidespin": ("sidespin {}", " rpm"),
    "height": ("from {}", " m"),
    "mass": ("{}", " kg"),
    "radius": ("radius {}", " m"),
    "altitude": ("altitude {}", " m"),
    "temperature": ("{}", " °C"),
    "gravity": ("gravity {}", " m/s²"),
}


class Case(NamedTuple):
    """One value for each flag, in the groups that they came in, and what sets them apart from the rest."""

    label: str
    groups: list[Any]


def several(subclass: type[Options]) -> type[Options]:
    """Make an empty subclass of a group of flags take any number of values where its base takes one."""
    annotations = {}
    for field in fields(subclass.__bases__[0]):
        kind, *settings = get_args(field.type) or (None,)
        if kind == str | None:
            many = Parameter(consume_multiple=1, json_list=False)
            annotations[field.name] = Annotated[(list[str] | None, *settings, many)]
            setattr(subclass, field.name, None)
    subclass.__annotations__ = annotations
    return dataclass(frozen=True, kw_only=True)(subclass)


def cases(groups: Sequence[Any], *, grid: bool) -> list[Case]:
    """Pair up the flags' values in order, or with `grid`, combine them in every way."""
    flags = {name: value for group in groups for name, value in vars(group).items()}
    lists = {name: _with_unit(value) for name, value in flags.items() if isinstance(value, list)}
    varied = {name: values for name, values in lists.items() if len(values) > 1}
    shared = {name: values[0] for name, values in lists.items()}
    lengths = [len(values) for values in varied.values()]
    if not grid and len(set(lengths)) > 1:
        counts = " and ".join(f"--{_flag(name)} has {len(values)}" for name, values in varied.items())
        raise InputError(
            f"Values pair up in order, but {counts}. Give each as many, or add --grid for every combination."
        )
    count = math.prod(lengths) if grid else max(lengths, default=1)
    if count > _MOST_CASES:
        raise InputError(f"That makes {count:,} shots, and {_MOST_CASES} is the most. Use `carom batch`.")
    rows = itertools.product(*varied.values()) if grid or not varied else zip(*varied.values(), strict=True)
    chosen = (dict(zip(varied, row, strict=True)) for row in rows)
    return [Case(_label(own), [_single(group, shared | own) for group in groups]) for own in chosen]


def _with_unit(values: list[str]) -> list[str]:
    """Read "60 90 km/h" as two speeds, not as three."""
    *numbers, last = values
    if numbers and all(map(_is_bare, numbers)) and not _is_bare(last) and last.lower() != "typical" and kinds_of(last):
        return [f"{number} {last}" for number in numbers]
    return values


def _is_bare(text: str) -> bool:
    return text.lstrip("+-").replace(".", "").isdigit()


def _single(group: Any, values: dict[str, str]) -> Any:
    return type(group).__bases__[0](**{name: values.get(name, value) for name, value in vars(group).items()})


def _label(values: dict[str, str]) -> str:
    parts = []
    for name, text in values.items():
        form, unit = _LABELS.get(name, (f"{name.replace('_', ' ')} {{}}", ""))
        parts.append(form.format(text + (unit if _is_bare(text) else "")))
    return ", ".join(parts)


def _flag(name: str) -> str:
    return name.replace("_", "-")
