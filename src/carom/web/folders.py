"""Writes what a game in JavaScript needs into a folder."""

import json
import os
import re
from functools import cache
from pathlib import Path

import carom
from carom.engine.world import World
from carom.files.atomic import write_folder
from carom.web.bindings import definitions_module
from carom.web.bundling import SOURCES, bundle
from carom.web.images import world_bytes


@cache
def _engine() -> dict[str, bytes]:
    notice = f"/*! Carom {carom.__version__}, MIT licence. Made by `carom export`; carom.d.mts describes it. */\n"
    types = re.sub(r'.*"\./described.d.mts";\n', "", (SOURCES / "carom.d.mts").read_text("utf-8"))
    return {
        "carom.mjs": (notice + bundle(SOURCES / "carom.mjs")).encode(),
        "carom.d.mts": f"{types}\n{definitions_module()}".encode(),
    }


def export(world: World, folder: str | os.PathLike[str]) -> list[Path]:
    """The engine and a world. Returns the files' paths."""
    return write_folder(folder, _engine() | {"world.bin": world_bytes(world)})


def export_package(folder: str | os.PathLike[str]) -> list[Path]:
    """The engine as the npm package `carom`."""
    package = {
        "name": "carom",
        "version": carom.__version__,
        "description": "Exact ball physics, with no time step: flight, spin, bounces, rolls and piles.",
        "license": "MIT",
        "type": "module",
        "main": "./carom.mjs",
        "types": "./carom.d.mts",
        "exports": {".": {"types": "./carom.d.mts", "default": "./carom.mjs"}, "./package.json": "./package.json"},
        "files": ["carom.mjs", "carom.d.mts"],
        "sideEffects": False,
        "engines": {"node": ">=18"},
    }
    extras = {
        "package.json": f"{json.dumps(package, indent=2)}\n".encode(),
        "README.md": (SOURCES / "README.md").read_bytes(),
    }
    return write_folder(folder, _engine() | extras)
