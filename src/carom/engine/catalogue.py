"""What the other languages' bindings are generated from: the kernel's API, its structs, and the presets."""

import inspect
from typing import Any, NamedTuple

from carom.kernel.api import (
    balls,
    contacts,
    drives,
    edits,
    forces,
    meshes,
    poses,
    queries,
    runs,
    snapshots,
    solids,
    tethers,
    worlds,
)
from carom.kernel.api.definitions import DEFINITIONS, Bytes
from carom.kernel.dialect import Entry
from carom.kernel.state.world import World
from carom.kernel.structs import Struct

HANDLES = ("ball", "other", "solid", "thing")
"""An int with one of these names is a handle: of a ball or a second one, of a solid or sensor, or of anything."""


class Call(NamedTuple):
    symbol: str
    parameters: dict[str, Any]
    result: Any
    doc: str
    on_web: bool

    @property
    def name(self) -> str:
        return self.symbol.removeprefix("world_")

    @property
    def is_api(self) -> bool:
        return self.symbol.startswith("world_")


def call_of(entry: Entry[Any]) -> Call:
    parameters = dict(entry.function.__annotations__)
    result, doc = parameters.pop("return"), inspect.getdoc(entry.function) or ""
    return Call(entry.function.__name__, parameters, result, doc, entry.on_web)


_THINGS = balls, solids, tethers, edits, drives, poses, forces
CALLS = [
    call_of(entry)
    for module in (worlds, *_THINGS, queries, runs, contacts, meshes, snapshots)
    for entry in vars(module).values()
    if isinstance(entry, Entry) and entry.function.__module__ == module.__name__
]


def structs_of(calls: list[Call]) -> list[type[Struct]]:
    """The definitions, and all else that the calls read or write. Each comes after those that it holds."""
    found: dict[type[Struct], None] = {}

    def visit(kind: Any) -> None:
        if isinstance(kind, type) and issubclass(kind, Struct) and kind not in (World, Bytes) and kind not in found:
            for form in kind.layout.values():
                visit((form.item or form).kind)
            found[kind] = None

    for kind in (*DEFINITIONS, *(hint for call in calls for hint in call.parameters.values())):
        visit(kind)
    return list(found)


def camel(name: str) -> str:
    first, *others = name.split("_")
    return first + "".join(map(str.title, others))
