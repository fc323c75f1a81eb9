"""The bytes that JavaScript loads, which js/image.mjs reads.

They are MAGIC; a CRC-32 of the rest; the build's id; and three parts, deflated together with zero bytes between them:
JSON for their use, a save, and the kernel's snapshot, which is kept out of the save so that it is inflated only once.
"""

import json
import zlib
from collections.abc import Iterable
from typing import Any

from carom import presets
from carom.engine.world import World
from carom.files.worlds.saved_scene import plain
from carom.files.worlds.saves import saved_apart
from carom.model.ball import Ball
from carom.model.scene import Scene
from carom.web.bindings import MAGIC
from carom.web.bundling import build_id

_LARGE = 1_000_000
"""Bytes. Past this, thorough compression would take longer than all the rest."""


def world_bytes(world: World) -> bytes:
    """For `World.load`."""
    return _image(world, use="world")


def launcher_bytes(balls: Iterable[Ball | str], scene: Scene | None = None) -> bytes:
    """For `Launcher.load`, which takes shots one at a time."""
    return _image(World(scene), use="launcher", balls=[plain(presets.ball(ball)) for ball in balls])


def _image(world: World, **contents: Any) -> bytes:
    content = b"\0".join([json.dumps(contents).encode(), *saved_apart(world, "Can't export")])
    checked = build_id().encode() + zlib.compress(content, 1 if len(content) > _LARGE else 6)
    return MAGIC.encode() + zlib.crc32(checked).to_bytes(4, "little") + checked
