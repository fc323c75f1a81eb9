"""A scene as a saved world holds it. Every later release must read it, so a field never changes its meaning.

Fields have the names of the model's. A default here stands for a field that the first saves lacked.
"""

import dataclasses
import math
import zlib
from collections.abc import Callable
from functools import cache, reduce
from operator import or_
from typing import TYPE_CHECKING, Annotated, Any

import numpy as np
from msgspec import Meta, Struct

from carom.files.worlds.described import shape_structs
from carom.files.worlds.parts import SHAPES
from carom.kernel.api.definitions import MOST_SIDE, REQUIRED, Key
from carom.model.aero import Curve
from carom.model.air import Air
from carom.model.checks import Array
from carom.model.errors import InputError
from carom.model.fields import Attractor, Zone
from carom.model.joints import Hinge, Slider
from carom.model.surface import Surface

Pair = tuple[float, float]
Triple = tuple[float, float, float]
_Side = Annotated[int, Meta(ge=2, le=MOST_SIDE)]
_DOUBLE = np.dtype("<f8")
_SIMPLE = {float, int, bool, str, type(None)}
_IDLE = {"kick": 0.0, "give": 0.0}
"""Left out by hand, as msgspec omits only the default object itself, and not its equal."""


class Record(Struct, forbid_unknown_fields=True, omit_defaults=True):
    pass


class SavedCurve(Record):
    values: list[float | list[float]]
    speed: list[float] | None = None
    reynolds: list[float] | None = None
    spin_ratio: list[float] | None = None


class SavedSurface(Record):
    restitution: float | SavedCurve
    friction: float
    rolling: float
    tangential_restitution: float
    spin_friction: float | None
    kick: float = 0.0
    give: float = 0.0


class SavedAir(Record):
    density: float
    wind: Triple
    viscosity: float
    wind_height: float | None = None
    roughness: float | None = None


class SavedJoint(Record):
    """A hinge if it has an inertia, and otherwise a slider."""

    axis: Triple
    mass: float
    spring: float
    damping: float
    inertia: float | None = None
    limits_deg: Pair | None = None
    limits: Pair | None = None


class SavedShape(Record, tag_field="shape", kw_only=True, omit_defaults=False):
    name: str


class SavedGrid(Record):
    rows: _Side
    columns: _Side
    data: bytes
    """Little-endian doubles, row by row, compressed by zlib."""


def _saved_field(name: str, kind: Any, key: Key) -> tuple[Any, ...]:
    """Every field is written, so its default serves only the saves that came before it."""
    return (
        (name, kind) if key.default is REQUIRED else (name, kind | None if key.default is None else kind, key.default)
    )


_SHAPES = shape_structs(
    SavedShape,
    lambda _: float,
    _saved_field,
    {
        "surface": SavedSurface | str,
        "breaks_after": int,
        "joint": SavedJoint,
        "mesh.faces": list[tuple[int, int, int]],
        "terrain.heights": SavedGrid,
        "terrain.regions": list[tuple[list[float | Pair], SavedSurface | str]],
    },
)
if TYPE_CHECKING:
    AnyShape = SavedShape
else:
    AnyShape = reduce(or_, _SHAPES.values())


class SavedAttractor(Record, tag_field="field", tag="attractor", omit_defaults=False):
    name: str
    center: Triple
    strength: float
    power: float
    reach: float | None
    layer: str | None
    ignores: tuple[str, ...]


class SavedZone(Record, tag_field="field", tag="zone", omit_defaults=False):
    name: str
    shape: AnyShape
    gravity: float | Triple | None
    wind: Triple | None
    density: float | None


def _attractor(reach: float | None, **others: Any) -> Attractor:
    return Attractor(**others, reach=math.inf if reach is None else reach)


def plain(value: Any) -> Any:
    """One of the model's values as dicts, lists and numbers."""
    kind: Any = type(value)
    if kind in _SIMPLE:
        return value
    if isinstance(value, tuple):
        return [item if type(item) in _SIMPLE else plain(item) for item in value]
    if isinstance(value, str):
        return str(value)
    if not dataclasses.is_dataclass(value):
        return value.tolist() if isinstance(value, np.ndarray) else value
    tag, names = _form_of(kind)
    fields, given = tag.copy(), vars(value)
    for name in names:
        item = given[name]
        if type(item) is tuple and (not item or type(item[0]) is type(item[-1]) is float):
            fields[name] = list(item)
        elif name not in _IDLE or item != _IDLE[name]:
            fields[name] = item if type(item) in _SIMPLE else _TABLES[name](item) if name in _TABLES else plain(item)
    return fields | {"reach": None} if fields.get("reach") == math.inf else fields


@cache
def _form_of(kind: Any) -> tuple[dict[str, Any], list[str]]:
    """A class's tag and the names of its fields, which for a user's subclass are those of the model's."""
    for key, kinds in (("shape", SHAPES), ("field", {"attractor": Attractor, "zone": Zone})):
        for tag, base in kinds.items():
            if issubclass(kind, base):
                return {key: tag}, [field.name for field in dataclasses.fields(base)]
    return {}, [field.name for field in dataclasses.fields(kind)]


def _packed(grid: Array) -> dict[str, Any]:
    return {"rows": grid.shape[0], "columns": grid.shape[1], "data": zlib.compress(grid.astype(_DOUBLE).data, 1)}


def _rows(table: Array) -> list[tuple[Any, ...]]:
    """As tuples, which the garbage collector soon leaves alone."""
    return list(zip(*table.T.tolist(), strict=True))


_TABLES: dict[str, Callable[[Array], Any]] = {"heights": _packed, "vertices": _rows, "faces": _rows}


def _unpacked(rows: int, columns: int, data: bytes) -> Array:
    size, stream = rows * columns * _DOUBLE.itemsize, zlib.decompressobj()
    try:
        content = stream.decompress(data, size + 1)
    except zlib.error:
        content = b""
    if len(content) != size or not stream.eof:
        raise InputError(f"The data of heights is damaged: it doesn't hold {rows} x {columns} numbers.")
    return np.frombuffer(content, _DOUBLE).reshape(rows, columns)


def _joint(**given: Any) -> Hinge | Slider:
    hinged, kept = given["inertia"] is not None, {name: it for name, it in given.items() if it is not None}
    if ("limits" if hinged else "limits_deg") in kept:
        raise InputError("A hinge has an inertia and may have limits_deg. A slider has none, and may have limits.")
    return Hinge(**kept) if hinged else Slider(**kept)


MAKERS: dict[type, Callable[..., Any]] = {
    SavedJoint: _joint,
    SavedCurve: Curve,
    SavedSurface: Surface,
    SavedAir: Air,
    SavedGrid: _unpacked,
    SavedAttractor: _attractor,
    SavedZone: Zone,
}
