"""Cuts the large tables of meshes and terrains out of a kernel's snapshot, as a save holds them in its scene too."""

import numpy as np

from carom.engine.live_world import LiveWorld
from carom.kernel.state.books import PLACE_MASK
from carom.model.checks import Array
from carom.model.scene import Scene
from carom.model.shapes import Mesh
from carom.model.terrain import Terrain

Cut = tuple[int, int, str]
"""A place in what is left of the bytes, and the index of the solid and the name of the table that belong there."""
_TABLES = ("vertices", "faces", "heights")
"""In the kernel's order."""
_LEAST_CUT = 256
"""The fewest numbers that are worth leaving out."""


def _bytes_of(table: Array) -> bytes:
    """Without negative zeros, which JSON may lose. So a table that has them is not found, and stays in."""
    return np.add(table, 0.0, dtype="<f8").tobytes()


def without_tables(content: bytes, live: LiveWorld) -> tuple[bytes, list[Cut]]:
    solids, groups = live.scene.solids, live.names.groups
    large = [
        (groups[str(solid.name)].handle & PLACE_MASK, index, place)
        for index, solid in enumerate(solids)
        if isinstance(solid, Mesh | Terrain)
        for place, key in enumerate(_TABLES)
        if np.size(getattr(solid, key, ())) >= _LEAST_CUT
    ]
    parts, cuts, done, kept = [], [], 0, 0
    for _, index, place in sorted(large):
        table = getattr(solids[index], _TABLES[place])
        wanted = _bytes_of(table)
        if not np.signbit(table[table == 0]).any() and (start := content.find(wanted, done)) >= 0:
            parts.append(content[done:start])
            done, kept = start + len(wanted), kept + start - done
            cuts.append((kept, index, _TABLES[place]))
    return b"".join([*parts, content[done:]]), cuts


def with_tables(content: bytes, cuts: list[Cut], scene: Scene) -> bytes:
    """Cuts that make no sense give bytes that the kernel refuses."""
    parts, done = [], 0
    for (index, key), start in {(index, key): start for start, index, key in cuts}.items():
        if not (start >= done and 0 <= index < len(scene.solids) and key in _TABLES):
            return b""
        parts += [content[done:start], _bytes_of(np.asarray(getattr(scene.solids[index], key, ())))]
        done = start
    return b"".join([*parts, content[done:]])
