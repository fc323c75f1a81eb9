"""Finds a ball's flight in a film.

`video` decodes. A first pass over small pictures lists what moves (`sightings`), and `flights` picks out what
falls and bounces. A second pass measures the ball's `outline` closely, and `geometry` turns pixels into metres.
"""

import os
from pathlib import Path

FORMATS = {
    "mov": (".mp4", ".mov", ".m4v", ".3gp"),
    "avi": (".avi",),
    "matroska": (".mkv", ".webm"),
    "mpegts": (".mts", ".m2ts"),
    "mpeg": (".mpg", ".mpeg"),
    "asf": (".wmv",),
    "ogg": (".ogv",),
    "gif": (".gif",),
}
"""FFmpeg's names for the containers that are read, and their suffixes."""


def is_film(source: object) -> bool:
    """Whether this is the name of a film."""
    if not isinstance(source, str | os.PathLike):
        return False
    return any(Path(source).suffix.lower() in suffixes for suffixes in FORMATS.values())
