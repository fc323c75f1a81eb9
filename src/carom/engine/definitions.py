"""Writes the model's values as the kernel's definitions. It goes by fields' names, so a new one needs nothing here."""

import math
import struct as packing
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np

from carom.kernel.api import definitions as kernel
from carom.kernel.api.definitions import REQUIRED, SHAPES, UNSET, Key, keys_of, name_number
from carom.kernel.api.forces import world_add_attractor, world_add_zone
from carom.kernel.api.rules import LIST, NESTED, NUMBERS, sort_of
from carom.kernel.dialect import Entry
from carom.kernel.state.ball import Orientation
from carom.kernel.structs import SLOT, Form, Struct
from carom.model.ball import Ball
from carom.model.fields import Attractor, Field, gravity_vector
from carom.model.scene import SOLID_KINDS
from carom.model.shapes import Shape
from carom.model.surface import Surface
from carom.presets.balls import BALLS
from carom.presets.surfaces import sport_figures

Meanings = Mapping[str | None, Surface]
"""What each surface that is given by name, or left out, is like under one ball."""
_Writer = Callable[[list[Any], int, Any, list[Any]], None]

NAMES: dict[int, str | None] = {}
"""By their numbers, for the wording of errors."""
_TAGS: dict[type, str] = {kind: kind.__name__.lower() for kind in SOLID_KINDS}
_MOST_RECENT_BALLS = 32
_recent: dict[object, tuple[Ball, "Definition"]] = {}
"""By the ball's identity, since hashing a preset takes longer than adding it."""


def _number(name: str | None) -> int:
    NAMES[number := name_number(name)] = name
    return number


def _surface(given: Any) -> Mapping[str, Any]:
    if isinstance(given, tuple):
        return vars(given[1]) | {"name": _number(given[0])}
    return vars(given) | {"name": 0} if isinstance(given, Surface) else {"name": _number(given)}


def _region(given: Any) -> Mapping[str, Any]:
    return {"corners" if isinstance(given[0][0], tuple) else "circle": given[0], "surface": given[1]}


@cache
def _sport(given: str | None) -> Mapping[str, Any]:
    ground, bare, surfaces = sport_figures(given)
    listed = Definition(kernel.SurfaceDef, *surfaces.items())
    return {"ground": _number(ground), "bare": _number(bare), "surfaces": listed}


_SHORT_FORMS: dict[type[Struct], Callable[[Any], Mapping[str, Any]]] = {
    kernel.CurveDef: lambda given: {"constant": given} if isinstance(given, int | float) else vars(given),
    kernel.SurfaceDef: _surface,
    kernel.JointDef: lambda given: {} if given is None else vars(given),
    kernel.RegionDef: _region,
    Orientation: lambda given: dict(zip("xyzw", given, strict=True)),
    kernel.SportDef: _sport,
}


def _write_numbers(words: list[Any], at: int, given: Any, held: list[Any]) -> None:
    if given is not None and len(given):
        held.append(array := np.ascontiguousarray(given, np.float64))
        words[at : at + 3] = array.ctypes.data, array.size, array.size // len(array)


def _writer(form: Form, key: Key) -> _Writer:
    def write_list(words: list[Any], at: int, given: Any, held: list[Any]) -> None:
        if form.item and given:
            held.append(items := given if isinstance(given, Definition) else Definition(form.item.kind, *given))
            words[at : at + 2] = items.address, items.count

    def write_nested(words: list[Any], at: int, given: Any, held: list[Any]) -> None:
        _write(words, at, form.kind, key.null if given is None else given, held)

    def write_parts(words: list[Any], at: int, given: Any, held: list[Any]) -> None:
        words[at : at + size] = (UNSET,) * size if given is None else given

    def write_one(words: list[Any], at: int, given: Any, held: list[Any]) -> None:
        words[at] = UNSET if given is None else given

    def write_layers(words: list[Any], at: int, given: Any, held: list[Any]) -> None:
        if size == 1:
            words[at] = 0 if given is None else name_number(given)
        elif given:
            _write_numbers(words, at, [name_number(name) for name in given], held)

    size, writers = form.dtype.itemsize // SLOT, {NUMBERS: _write_numbers, LIST: write_list, NESTED: write_nested}
    return write_layers if key.layers else writers.get(sort_of(form), write_one if size == 1 else write_parts)


@cache
def _writers(struct: Any) -> dict[str, tuple[int, _Writer]]:
    keys = keys_of(struct)
    return {name: (struct.offsets[name] // SLOT, _writer(form, keys[name])) for name, form in struct.layout.items()}


def _write(words: list[Any], first: int, struct: Any, given: Any, held: list[Any]) -> None:
    writers = _writers(struct)
    for name, value in (given if type(given) is dict else _SHORT_FORMS.get(struct, vars)(given)).items():
        if found := writers.get(name):
            found[1](words, first + found[0], value, held)


def _codes(dtype: np.dtype[Any]) -> Iterator[str]:
    for name in dtype.names or ():
        field = dtype[name]
        yield from _codes(field) if field.names else "qd"[field.base.kind == "f"] * (field.itemsize // SLOT)


@cache
def _blank(struct: Any) -> tuple[list[Any], Callable[..., bytes]]:
    """Its words with their defaults, and what packs them."""
    words: list[Any] = [0] * (struct.dtype.itemsize // SLOT)
    for name, key in keys_of(struct).items():
        (at, write), form = _writers(struct)[name], struct.layout[name]
        if sort_of(form) == NESTED:
            words[at : at + form.dtype.itemsize // SLOT] = _blank(form.kind)[0]
        if key.default is not REQUIRED:
            write(words, at, key.default, [])
    return words, packing.Struct("=" + "".join(_codes(struct.dtype))).pack


class Definition:
    """Structs in a row, from dicts or the model's values. `data` goes to the kernel, while this is kept alive."""

    __slots__ = ("_held", "count", "data")

    def __init__(self, struct: Any, *values: Any) -> None:
        blank, pack = _blank(struct)
        self._held: list[Any] = []
        parts = []
        for value in values:
            _write(words := blank.copy(), 0, struct, value, self._held)
            parts.append(pack(*words))
        self.data, self.count = b"".join(parts), len(parts)

    @property
    def address(self) -> int:
        return np.frombuffer(self.data, np.uint8).ctypes.data


def ball_definition(
    ball: Ball, kept: Meanings | None = None, layer: str | None = None, ignores: Sequence[str] = ()
) -> Definition:
    """`kept` overrides the presets, so that a saved world keeps the surfaces that it had."""
    sport = ball.sport if kept is None or ball.sport in BALLS else None  # a save may outlive its sport
    more = {"kept": list((kept or {}).items()), "sport": sport, "layer": layer, "ignores": ignores}
    return Definition(kernel.BallDef, vars(ball) | more)


def recent_ball_definition(ball: Ball, layer: str | None = None, ignores: tuple[str, ...] = ()) -> Definition:
    if (found := _recent.get(key := (id(ball), layer, ignores))) is None:
        if len(_recent) >= _MOST_RECENT_BALLS:
            _recent.clear()
        found = _recent[key] = ball, ball_definition(ball, None, layer, ignores)
    return found[1]


def _shape(shape: Shape, is_sensor: bool) -> dict[str, Any]:
    tag = _TAGS.get(type(shape)) or next(tag for kind, tag in _TAGS.items() if isinstance(shape, kind))
    return {**vars(shape), "shape": SHAPES.index(tag), "sensor": is_sensor, tag: vars(shape)}


def shapes_definition(solids: Sequence[Shape], sensors: Sequence[Shape]) -> Definition:
    return Definition(kernel.ShapeDef, *(_shape(it, False) for it in solids), *(_shape(it, True) for it in sensors))


def field_call(field: Field) -> tuple[Entry[int], Definition]:
    """What adds a field to a world, and what that takes."""
    if isinstance(field, Attractor):
        reach = None if field.reach == math.inf else field.reach
        return world_add_attractor, Definition(kernel.AttractorDef, vars(field) | {"reach": reach})
    gravity = None if field.gravity is None else gravity_vector(field.gravity)
    values = vars(field) | {"shape": _shape(field.shape, True), "gravity": gravity}
    return world_add_zone, Definition(kernel.ZoneDef, values)
