"""Lets flags take several values, and turns those into the cases to compare."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Annotated, Any, NamedTuple, TypeVar, get_args

from cyclopts import Parameter

from carom.model.errors import InputError

Options = TypeVar("Options")

MOST_CASES = 100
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
    for field in fields(subclass.__base__):  # type: ignore[arg-type]
        kind, *settings = get_args(field.type) or (None,)
        if kind == str | None:
            many = Parameter(consume_multiple=1, json_list=False)
            annotations[field.name] = Annotated[(list[str] | None, *settings, many)]
            setattr(subclass, field.name, None)
    subclass.__annotations__ = annotations
    return dataclass(frozen=True, kw_only=True)(subclass)


def cases(groups: Sequence[Any], *, grid: bool) -> list[Case]:
    """Pair up the flags' values in order, or with `grid`, combine them in every way."""
    lists = {name: value for group in groups for name, value in vars(group).items() if type(value) is list}
    varied = {name: values for name, values in lists.items() if len(values) > 1}
    shared = {name: values[0] for name, values in lists.items()}
    lengths = [len(values) for values in varied.values()]
    if not grid and len(set(lengths)) > 1:
        counts = " and ".join(f"--{_flag(name)} has {len(values)}" for name, values in varied.items())
        raise InputError(
            f"Values pair up in order, but {counts}. Give each as many, or add --grid for every combination."
        )
    count = math.prod(lengths) if grid else max(lengths, default=1)
    if count > MOST_CASES:
        raise InputError(f"That makes {count:,} shots, and {MOST_CASES} is the most. Use `carom batch`.")
    rows = itertools.product(*varied.values()) if grid or not varied else zip(*varied.values(), strict=True)
    chosen = (dict(zip(varied, row, strict=True)) for row in rows)
    return [Case(_label(own), [_single(group, shared | own) for group in groups]) for own in chosen]


def _single(group: Any, values: dict[str, str]) -> Any:
    return type(group).__base__(**{name: values.get(name, value) for name, value in vars(group).items()})


def _label(values: dict[str, str]) -> str:
    parts = []
    for name, text in values.items():
        form, unit = _LABELS.get(name, (f"{name.replace('_', ' ')} {{}}", ""))
        parts.append(form.format(text + (unit if text.lstrip("+-").replace(".", "").isdigit() else "")))
    return ", ".join(parts)


def _flag(name: str) -> str:
    return name.replace("_", "-")
