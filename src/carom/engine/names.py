"""The names of what a world holds, and the model's values that they stand for. The kernel knows only handles."""

import copy
from collections.abc import Container, Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from carom.engine.results import Label
from carom.kernel.api.shelves import SOLID_BIT, TETHER_BIT
from carom.kernel.state.books import PLACE_MASK
from carom.model.checks import Vector
from carom.model.errors import unknown
from carom.model.fields import Field
from carom.model.shapes import Shape

_TETHER = SOLID_BIT + TETHER_BIT
MOST_GONE = 1_000
"""Names of removed and broken things that `stop_at` still takes, besides those of the first scene."""


class Group(NamedTuple):
    """The shapes of one name, or a field. The ground has neither."""

    handle: int
    solids: Sequence[Shape]
    sensors: Sequence[Shape]
    field: Field | None = None


class Tether(NamedTuple):
    """`anchor` is a point, or the name of another ball."""

    ball: str
    anchor: Vector | str
    length: float
    rigid: bool


def _with_room(array: NDArray[Any], place: int) -> NDArray[Any]:
    """It keeps a spare place at the end, which stands for nothing."""
    return array if place + 1 < len(array) else np.append(array, np.full(place + 2, "", object))


class Names:
    """Copies of a world share it until one of them has to change it."""

    def __init__(self) -> None:
        self.balls: dict[str, int] = {}
        self.groups: dict[str, Group] = {}
        self.tethers: dict[str, tuple[int, Tether]] = {}
        """With their handles."""
        self.labels, self.of_fixtures, self.of_tethers = (np.full(1, "", object) for _ in range(3))
        """By place."""
        self.balls_made = self.solids_made = 0
        self.gone: dict[str, None] = {}
        self.first: frozenset[str] = frozenset()
        """Those that `stop_at` takes for good."""

    def copy(self) -> Self:
        twin = copy.copy(self)
        for name in ("balls", "groups", "tethers", "labels", "of_fixtures", "of_tethers", "gone"):
            setattr(twin, name, getattr(self, name).copy())
        return twin

    def add_ball(self, label: Label, handle: int) -> None:
        self.labels = _with_room(self.labels, handle & PLACE_MASK)
        self.balls[label.name], self.labels[handle & PLACE_MASK] = handle, label

    def add_group(self, name: str, group: Group) -> None:
        self.of_fixtures = _with_room(self.of_fixtures, group.handle & PLACE_MASK)
        self.groups[name], self.of_fixtures[group.handle & PLACE_MASK] = group, name

    def add_tether(self, name: str, tether: Tether, handle: int) -> None:
        self.of_tethers = _with_room(self.of_tethers, handle % TETHER_BIT)
        self.tethers[name], self.of_tethers[handle % TETHER_BIT] = (handle, tether), name

    def drop(self, name: str, handle: int) -> None:
        if handle & _TETHER == _TETHER:
            del self.tethers[name]
        else:
            del (self.groups if handle & SOLID_BIT else self.balls)[name]
            (self.of_fixtures if handle & SOLID_BIT else self.labels)[handle & PLACE_MASK] = ""
        self.gone[name] = None
        if len(self.gone) > MOST_GONE:
            del self.gone[next(iter(self.gone))]

    def of(self, handle: int) -> Any:
        if handle & _TETHER == _TETHER:
            return self.of_tethers[handle % TETHER_BIT]
        return self.of_fixtures[handle & PLACE_MASK] if handle & SOLID_BIT else self.labels[handle & PLACE_MASK].name

    def of_balls(self, handles: NDArray[np.int64]) -> list[str]:
        return [label[0] for label in self.labels.take(handles & PLACE_MASK).tolist()]

    def is_group(self, name: str) -> bool:
        """False for a name that only a ball has, and an error for one that is unknown."""
        if not isinstance(name, str) or not (name in self.balls or name in self.groups):
            raise unknown("ball or solid", name, [*self.balls, *self.groups])
        return name in self.groups

    def label(self, handle: int) -> Label:
        label: Label = self.labels[handle & PLACE_MASK]
        return label


def next_name(stem: str, made: int, taken: Container[str]) -> tuple[str, int]:
    """A name that is free, and how many have then been made."""
    while f"{stem}-{made + 1}" in taken:
        made += 1
    return f"{stem}-{made + 1}", made + 1
