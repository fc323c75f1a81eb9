"""glTF 2, as JSON or binary, by way of trimesh."""

import io
import json
import struct
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np

from carom.files.meshes.triangles import MOST_BYTES, Triangles, check_count
from carom.files.whole import as_text, beside, read_bytes
from carom.model.errors import CaromError, InputError

_GLB_MAGIC, _GLB_HEADER = b"glTF", 20
_TRIANGLES, _STRIP, _FAN = 4, 5, 6
_PACKINGS = ("draco", "meshopt", "quantization", "instancing")
"""Words in the names of extensions that change the geometry."""


class _Buffers:
    """Hands trimesh the files beside a model, and no others."""

    def __init__(self, model: Path) -> None:
        self._read = cache(lambda path: read_bytes(path, MOST_BYTES))
        self._model = model

    def __getitem__(self, uri: str) -> bytes:
        return self._read(beside(self._model, unquote(uri)).resolve())


def read_gltf(content: bytes, path: Path) -> Triangles:
    try:
        from trimesh.exchange import gltf
        from trimesh.scene.transforms import SceneGraph
    except ImportError:
        raise CaromError("Reading glTF needs trimesh. Install it with: pip install 'carom[mesh]'") from None
    is_binary = content.startswith(_GLB_MAGIC)
    load: Any = gltf.load_glb if is_binary else gltf.load_gltf
    try:
        end = _GLB_HEADER + int.from_bytes(content[12:16], "little")
        tree = json.loads(content[_GLB_HEADER:end] if is_binary else as_text(content), parse_float=_number)
        _check(tree)
        text = json.dumps(tree).encode()
        content = _as_glb(text, content[end:], version=content[4:8]) if is_binary else text
        loaded = load(io.BytesIO(content), _Buffers(path), skip_materials=True)
        graph: Any = SceneGraph(base_frame=loaded["base_frame"])
        for edge in loaded["graph"]:
            graph.update(**edge)
        with np.errstate(all="ignore"):  # vertices are checked afterwards
            return _joined([(graph[node][0], loaded["geometry"][graph[node][1]]) for node in graph.nodes_geometry])
    except InputError:
        raise
    except Exception as error:  # trimesh has no error of its own
        raise InputError(f"It is damaged, or is not glTF 2 ({type(error).__name__}: {error!s:.100}).") from None


def _number(text: str) -> float:
    """glTF lets a count or an index be written as 12.0, which trimesh can't take."""
    value = float(text)
    return int(value) if value.is_integer() and abs(value) < MOST_BYTES else value


def _as_glb(text: bytes, buffers: bytes, version: bytes) -> bytes:
    size = _GLB_HEADER + len(text) + len(buffers)
    return struct.pack("<4s4sII4s", _GLB_MAGIC, version, size, len(text), b"JSON") + text + buffers


def _check(tree: dict[str, Any]) -> None:
    """Refuse what trimesh would leave out in silence, or run out of memory on."""
    for name in tree.get("extensionsUsed", ()):
        if any(word in name for word in _PACKINGS):
            raise InputError(f"It is packed with {name:.60}. Export it without compression or instancing.")
    for data in (tree.get("bufferViews", ()), tree.get("buffers", ())):
        if sum(abs(part["byteLength"]) for part in data) > MOST_BYTES:
            raise InputError(f"Its buffers hold more than {MOST_BYTES // 10**6} MB. Export it without textures.")
    accessors, triangles = tree.get("accessors", ()), 0
    if sum(abs(accessor["count"]) for accessor in accessors) > MOST_BYTES // 4:
        check_count(MOST_BYTES)
    for part in (part for mesh in tree.get("meshes", ()) for part in mesh["primitives"]):
        mode, points = part.get("mode", _TRIANGLES), accessors[part["attributes"]["POSITION"]]
        if mode == _FAN or "sparse" in points or "bufferView" not in points:
            raise InputError("It holds triangle fans or sparse vertices. Export it as plain triangles.")
        corners = (accessors[part["indices"]] if "indices" in part else points)["count"]
        triangles += corners - 2 if mode == _STRIP else corners // 3
        check_count(triangles)


def _joined(parts: list[tuple[Any, dict[str, Any]]]) -> Triangles:
    """One mesh from the parts, each where its matrix puts it. Lines and points have no faces."""
    vertices, faces, count, triangles = [np.empty((0, 3))], [np.empty((0, 3), np.int64)], 0, 0
    for matrix, part in parts:
        if "faces" in part and len(part["faces"]):
            check_count(triangles := triangles + len(part["faces"]))
            used, corners = np.unique(part["faces"], return_inverse=True)
            points = part["vertices"][used].astype(np.float64)
            vertices.append(sum(points[:, [axis]] * matrix[:3, axis] for axis in range(3)) + matrix[:3, 3])
            faces.append(corners.reshape(-1, 3) + count)
            count += len(used)
    return Triangles(np.concatenate(vertices), np.concatenate(faces))
