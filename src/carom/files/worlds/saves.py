"""Saves a world as JSON, and loads it again."""

import os
import zlib
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from itertools import chain
from typing import Any

import msgspec
import numpy as np

from carom.engine.definitions import Meanings
from carom.engine.names import Tether
from carom.engine.results import State, kinetic_energy
from carom.engine.runner import checked_tolerance
from carom.engine.snapshot import Image, Moved, NamedBall, Pushed, Snapshot, fingerprint, surface_names
from carom.engine.world import World
from carom.files.atomic import written_whole
from carom.files.worlds import save_format as saved
from carom.files.worlds.documents import Document, read_json
from carom.files.worlds.parts import Builder
from carom.files.worlds.saved_scene import MAKERS, plain
from carom.kernel.api.definitions import MOST_BALLS
from carom.model.aero import Aero
from carom.model.ball import Ball
from carom.model.checks import instance, layer_names, quaternion
from carom.model.errors import InputError
from carom.model.scene import Scene

MOST_BYTES = 1_000_000_000
_MANY = 64
_NULL, _TEXT = 1e300, -1e300
"""What stands for a null and for a string among the checksum's numbers."""
_AS_THEY_ARE = ("time", "status", "tolerance", "names_made", "solid_names_made", "bounces_left", "ground_gaps", "gone")
_BUILDER = Builder(MAKERS | {saved.SavedAero: Aero, saved.SavedConstants: Ball})


def save_world(world: World, path: str | os.PathLike[str]) -> None:
    """Write a world to a file, whole or not at all."""
    content = saved_text(world, f"Can't write {path}")
    with written_whole(path) as draft:
        draft.write_bytes(content)


def saved_text(world: World, failure: str) -> bytes:
    """`failure` starts the message of any error."""
    return _text(instance("world", world, World).__getstate__(), failure, _engine_section)


def saved_apart(world: World, failure: str) -> tuple[bytes, bytes]:
    """A save without its checksum and the kernel's snapshot; and that snapshot, unpacked."""
    snapshot = instance("world", world, World).__getstate__()
    text = _text(snapshot, failure, lambda _, image: image._replace(snapshot=b"")._asdict())
    return text, zlib.decompress(snapshot.image.snapshot) if snapshot.image else b""


def _text(snapshot: Snapshot, failure: str, section: Callable[[saved.SavedWorld, Image], dict[str, Any]]) -> bytes:
    try:
        # Going by the reader's own types means that nothing is written which it would refuse.
        record = Document(failure, _plain_part(snapshot)).typed(saved.SavedWorld)
        if snapshot.image is not None:
            record.engine = section(record, snapshot.image)
        content = _laid_out(record)
    except UnicodeError:
        raise InputError(f"{failure}: a name in this world is not valid Unicode.") from None
    if len(content) > MOST_BYTES:
        raise InputError(f"{failure}: this world needs more than {MOST_BYTES:,} bytes.")
    return content


def load_world(path: str | os.PathLike[str]) -> World:
    """Read a saved world."""
    document = read_json(path, MOST_BYTES)
    document.check_format(saved.FORMAT, "This is not a world that Carom saved.")
    for older in range(document.data["format"], saved.FORMAT):
        document.data = saved.MIGRATIONS[older](document.data) | {"format": older + 1}
    record = document.typed(saved.SavedWorld)
    scene = _scene(document, record)
    kinds = [_kind(document, index, kind, scene) for index, kind in enumerate(record.kinds)]
    balls = _named_balls(document, record, [ball for ball, _ in kinds])
    moved = [Moved(**msgspec.structs.asdict(move)) for move in record.moved]
    world = World.__new__(World)
    with document.at():
        if len(dict(kinds)) < len(kinds):
            raise InputError("Two kinds have the same ball. Merge them.")
        settings = checked_tolerance(record.tolerance), record.time, record.status, record.names_made
        tethers = {it.name: Tether(it.ball, it.anchor, it.length, it.rigid) for it in record.tethers}
        if len(tethers) < len(record.tethers):
            raise InputError("Two tethers have the same name. Rename one.")
        edits = moved, record.bounces_left, record.ground_gaps, record.gone
        image = _image(document.data)
        pushes = [Pushed(it.name, it.force, it.torque) for it in record.pushes]
        world.__setstate__(
            Snapshot(scene, *settings, record.solid_names_made, dict(kinds), balls, *edits, tethers, image, pushes)
        )
    return world


def _plain_part(snapshot: Snapshot) -> dict[str, Any]:
    numbers = {ball: index for index, ball in enumerate(snapshot.kinds)}
    number_of = {key: numbers[ball] for key, ball in {id(it.ball): it.ball for it in snapshot.balls}.items()}
    kinds = [
        {"ball": plain(ball), "surfaces": [{"name": name, "surface": plain(it)} for name, it in surfaces.items()]}
        for ball, surfaces in snapshot.kinds.items()
    ]
    balls = [
        {
            "name": name,
            "kind": number_of[id(ball)],
            "position": state.position.tolist(),
            "velocity": state.velocity.tolist(),
            "spin": state.spin.tolist(),
            "captured_at": state.time if captured else None,
            "orientation": state.orientation.tolist(),
            "layer": layer,
            "ignores": ignores,
            "radius": radius,
            "grows_for": grows_for or None,
        }
        for name, ball, state, captured, layer, ignores, radius, grows_for in snapshot.balls
    ]
    return {
        "format": saved.FORMAT,
        "content": "carom-world",
        **{key: getattr(snapshot, key) for key in _AS_THEY_ARE},
        **plain(snapshot.scene),
        "moved": [move._asdict() for move in snapshot.moved],
        "pushes": [push._asdict() for push in snapshot.pushes],
        "tethers": [{"name": name, **tied._asdict()} for name, tied in snapshot.tethers.items()],
        "kinds": kinds,
        "balls": balls,
    }


def _laid_out(record: saved.SavedWorld) -> bytes:
    """JSON with a line for each key, shape and ball, so that people can read it and compare two."""
    encode, lines = msgspec.json.encode, []
    for key, value in msgspec.structs.asdict(record).items():
        listed = isinstance(value, list) and value
        text = b"[\n  %b\n ]" % b",\n  ".join(map(encode, value)) if listed else encode(value)
        lines.append(b" %b: %b" % (encode(key), text))
    return b"{\n%b\n}\n" % b",\n".join(lines)


def _scene(document: Document, record: saved.SavedWorld) -> Scene:
    solids = _BUILDER.build_each(document, "solids", record.solids)
    sensors = _BUILDER.build_each(document, "sensors", record.sensors)
    fields = _BUILDER.build_each(document, "fields", record.fields)
    with document.at():
        return Scene(
            solids=solids, sensors=sensors, fields=fields, **_BUILDER.arguments(record, ("gravity", "air", "ground"))
        )


def _kind(document: Document, index: int, kind: saved.SavedKind, scene: Scene) -> tuple[Ball, Meanings]:
    with document.at("kinds", index):
        surfaces = {meaning.name: _BUILDER.build(meaning.surface) for meaning in kind.surfaces}
        for given in surface_names(scene):
            if given not in surfaces:
                raise InputError(f"Its surfaces lack {given!r}, which the scene uses. Add it.")
        return _BUILDER.build(kind.ball), surfaces


def _named_balls(document: Document, record: saved.SavedWorld, kinds: list[Ball]) -> list[NamedBall]:
    if len(record.balls) > MOST_BALLS:
        raise document.error(["balls"], f"A world may have {MOST_BALLS:,} balls.")
    named: dict[str, NamedBall] = {}
    for index, entry in enumerate(record.balls):
        if entry.kind >= len(kinds):
            raise document.error(["balls", index, "kind"], f"There are {len(kinds)} kinds, counted from 0.")
        if entry.name in named:
            raise document.error(["balls", index, "name"], f"There is a ball named {entry.name!r} already.")
        ball = kinds[entry.kind]
        position, velocity, spin = map(np.array, (entry.position, entry.velocity, entry.spin))
        time = record.time if entry.captured_at is None else entry.captured_at
        with document.at("balls", index):
            orientation, ignores = np.array(quaternion("orientation", entry.orientation)), layer_names(entry.ignores)
        present = ball if entry.radius is None else replace(ball, radius=entry.radius)
        energy = kinetic_energy(present, entry.velocity, entry.spin)
        state, growth = (
            State(time, position, velocity, spin, float(energy), orientation),
            (entry.radius, entry.grows_for or 0.0),
        )
        named[entry.name] = NamedBall(
            entry.name, ball, state, entry.captured_at is not None, entry.layer, ignores, *growth
        )
    return list(named.values())


def _engine_section(record: saved.SavedWorld, image: Image) -> dict[str, Any]:
    packed: dict[str, Any] = msgspec.to_builtins(image._asdict())
    return packed | {"checksum": _checksum(msgspec.to_builtins(msgspec.structs.asdict(record)) | {"engine": packed})}


def _checksum(record: dict[str, Any]) -> int:
    """Of the values, so that line ends, indents and the order of keys don't matter. js/saves.mjs has its twin."""
    numbers: list[float] = []
    texts: list[str] = []

    def visit(items: Any) -> None:
        for item in items:
            kind = type(item)
            if kind is tuple or kind is list:
                numbers.append(size := len(item))
                if size and type(item[0]) is type(item[-1]) is float:
                    numbers.extend(item)
                elif size > _MANY and type(item[0]) in (list, tuple) and set(map(type, item[0])) <= {int, float}:
                    numbers.extend(chain.from_iterable(item))  # a table, of which a mesh's may have millions of rows
                elif size:
                    visit(item)
            elif item is None or kind is str:
                numbers.append(_NULL if item is None else _TEXT)
                texts.append(item or "")
            elif kind is dict:
                texts.extend(keys := _in_order(*item))
                visit(map(item.get, keys))
            else:
                numbers.append(item)

    visit([record])
    return zlib.crc32((np.fromiter(numbers, "<f8", len(numbers)) + 0.0).data, zlib.crc32("\0".join(texts).encode()))


@lru_cache(maxsize=64)
def _in_order(*keys: str) -> list[str]:
    """As JavaScript sorts them."""
    return sorted(keys, key=lambda key: key.encode("utf-16-be"))


def _image(data: dict[str, Any]) -> Image | None:
    """The engine's section, if this engine wrote it and nothing in the file has changed since."""
    if not isinstance(data.get("engine"), dict) or data["engine"].get("fingerprint") != fingerprint():
        return None
    packed = dict(data["engine"])
    try:
        if packed.pop("checksum", None) != _checksum(data | {"engine": packed}):
            return None
        return msgspec.convert([packed.get(key) for key in Image._fields], Image)
    except (msgspec.MsgspecError, ValueError, TypeError, IndexError, OverflowError, RecursionError):
        return None
