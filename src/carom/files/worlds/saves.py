"""Saves a world as JSON, and loads it again."""

import hashlib
import os
from typing import Any

import msgspec
import numpy as np

from carom.engine.balls import MOST_BALLS
from carom.engine.image import Image, fingerprint
from carom.engine.packed_ball import Meanings
from carom.engine.results import State, kinetic_energy
from carom.engine.runner import checked_tolerance
from carom.engine.scenery import materials_of
from carom.engine.snapshot import Moved, NamedBall, Snapshot
from carom.engine.world import World
from carom.files.atomic import written_whole
from carom.files.worlds import save_format as saved
from carom.files.worlds.documents import Document, read_json
from carom.files.worlds.parts import Builder
from carom.files.worlds.saved_scene import MAKERS, plain
from carom.model.aero import Aero
from carom.model.ball import Ball
from carom.model.checks import instance
from carom.model.errors import InputError
from carom.model.scene import Scene
from carom.model.surface import Surface

MOST_BYTES = 1_000_000_000
_AS_THEY_ARE = ("time", "status", "tolerance", "names_made", "solid_names_made", "bounces_left", "ground_gaps", "gone")
_BUILDER = Builder(MAKERS | {saved.SavedAero: Aero, saved.SavedConstants: Ball})


def save_world(world: World, path: str | os.PathLike[str]) -> None:
    """Write a world to a file, whole or not at all."""
    snapshot = instance("world", world, World).__getstate__()
    try:
        # Going by the reader's own types means that nothing is written which it would refuse.
        record = Document(f"Can't write {path}", _plain_part(snapshot)).typed(saved.SavedWorld)
        if snapshot.image is not None:
            record.engine = _engine_section(record, snapshot.image)
        content = _laid_out(record)
    except UnicodeError:
        raise InputError(f"Can't write {path}: a name in this world is not valid Unicode.") from None
    if len(content) > MOST_BYTES:
        raise InputError(f"Can't write {path}: this world needs more than {MOST_BYTES:,} bytes.")
    with written_whole(path) as draft:
        draft.write_bytes(content)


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
        edits = moved, record.bounces_left, record.ground_gaps, record.gone
        world.__setstate__(
            Snapshot(scene, *settings, record.solid_names_made, dict(kinds), balls, *edits, _image(record))
        )
    return world


def _plain_part(snapshot: Snapshot) -> dict[str, Any]:
    number_of = {ball: index for index, ball in enumerate(snapshot.kinds)}
    kinds = [
        {"ball": plain(ball), "surfaces": [{"name": name, "surface": plain(it)} for name, it in surfaces.items()]}
        for ball, surfaces in snapshot.kinds.items()
    ]
    balls = [
        {"name": name, "kind": number_of[ball], "captured_at": state.time if captured else None}
        | {part: getattr(state, part).tolist() for part in ("position", "velocity", "spin")}
        for name, ball, state, captured in snapshot.balls
    ]
    return {
        "format": saved.FORMAT,
        "content": "carom-world",
        **{key: getattr(snapshot, key) for key in _AS_THEY_ARE},
        **plain(snapshot.scene),
        "moved": [move._asdict() for move in snapshot.moved],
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
    with document.at():
        return Scene(solids=solids, sensors=sensors, **_BUILDER.arguments(record, ("gravity", "air", "ground")))


def _kind(document: Document, index: int, kind: saved.SavedKind, scene: Scene) -> tuple[Ball, Meanings]:
    with document.at("kinds", index):
        surfaces = {meaning.name: _BUILDER.build(meaning.surface) for meaning in kind.surfaces}
        for given in materials_of(scene):
            if not isinstance(given, Surface) and given not in surfaces:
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
        ball, (position, velocity, spin) = (kinds[entry.kind], np.array([entry.position, entry.velocity, entry.spin]))
        time = record.time if entry.captured_at is None else entry.captured_at
        state = State(time, position, velocity, spin, float(kinetic_energy(ball, velocity, spin)))
        named[entry.name] = NamedBall(entry.name, ball, state, entry.captured_at is not None)
    return list(named.values())


def _engine_section(record: saved.SavedWorld, image: Image) -> dict[str, Any]:
    packed: dict[str, Any] = msgspec.to_builtins(image._asdict())
    return packed | {"checksum": _checksum(record, packed)}


def _checksum(record: saved.SavedWorld, packed: dict[str, Any]) -> str:
    """Of the values, not of the text, so that new line ends or indents don't matter."""
    whole = msgspec.json.encode(msgspec.structs.replace(record, engine=packed), order="deterministic")
    return hashlib.sha256(whole).hexdigest()


def _image(record: saved.SavedWorld) -> Image | None:
    """The engine's section, if this engine wrote it and nothing in the file has changed since."""
    if not isinstance(record.engine, dict) or record.engine.get("fingerprint") != fingerprint():
        return None
    packed = dict(record.engine)
    try:
        if packed.pop("checksum", None) != _checksum(record, packed):
            return None
        return msgspec.convert([packed.get(key) for key in Image._fields], Image)
    except (msgspec.MsgspecError, ValueError, OverflowError, RecursionError):
        return None
