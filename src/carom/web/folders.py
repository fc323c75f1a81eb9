"""Writes what a game needs into a folder."""

import os
from contextlib import ExitStack
from pathlib import Path

import carom
from carom.engine.world import World
from carom.files.atomic import written_whole
from carom.model.errors import InputError
from carom.web.bundling import SOURCES, bundle
from carom.web.images import world_bytes


def export(world: World, folder: str | os.PathLike[str]) -> list[Path]:
    """Returns the files' paths. Old ones are replaced only once all the new ones are written."""
    if not isinstance(folder, str | os.PathLike):
        raise InputError(f"folder must be a path, but is {folder!r}.")
    notice = f"/*! Carom {carom.__version__}, MIT licence. Made by `carom export`; carom.d.mts describes it. */\n"
    contents = {
        Path(folder, "carom.mjs"): (notice + bundle(SOURCES / "carom.mjs")).encode(),
        Path(folder, "carom.d.mts"): (SOURCES / "carom.d.mts").read_bytes(),
        Path(folder, "world.bin"): world_bytes(world),
    }
    try:
        Path(folder).mkdir(parents=True, exist_ok=True)
    except FileExistsError:
        raise InputError(f"Can't export to {folder}: it is a file. Give a folder's name.") from None
    except OSError as error:
        raise InputError(f"Can't make the folder {folder}: {error.strerror}.") from None
    with ExitStack() as drafts:
        for path, content in contents.items():
            drafts.enter_context(written_whole(path)).write_bytes(content)
    return list(contents)
