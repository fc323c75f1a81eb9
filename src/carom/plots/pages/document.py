"""Puts the engine, the scripts, the style and a page's data into one file."""

import base64
import gzip
import html
import os
from collections.abc import Mapping
from pathlib import Path
from string import Template

import msgspec

from carom import web
from carom.files.atomic import written_whole
from carom.files.display import Kind, Units, printable
from carom.model.checks import instance
from carom.model.errors import InputError

_HOME = Path(__file__).parent
SCRIPTS = _HOME / "scripts"
_CONVERTED: tuple[Kind, ...] = ("length", "speed")


def write_page(path: str | os.PathLike[str], page: str) -> None:
    if Path(path).suffix.lower() != ".html":
        raise InputError(f"Can't write {path}: a page's name must end in .html.")
    with written_whole(path) as draft:
        draft.write_text(page, "utf-8", newline="\n")


def document(title: str, script: Path, data: Mapping[str, object]) -> str:
    """A page that runs a script, with all that it imports. page.mjs hands it the data."""
    return Template((_HOME / "page.html").read_text("utf-8")).substitute(
        title=html.escape(printable(instance("title", title, str))),
        style=(_HOME / "page.css").read_text("utf-8"),
        data=base64.b64encode(gzip.compress(msgspec.json.encode(data), mtime=0)).decode(),
        script=web.bundle(script),
    )


def unit_table(units: Units) -> dict[str, object]:
    return {kind: {"name": units.unit(kind), "perSi": units.value(1.0, kind)} for kind in _CONVERTED}
