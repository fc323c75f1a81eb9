"""Writes pictures and animations, whole or not at all."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from carom.files.atomic import written_whole
from carom.model.checks import Array
from carom.model.errors import InputError

FRAME_RATE = 25
"""Frames a second. A GIF counts in hundredths of a second, so this one is exact."""
_STILL_DPI, _MOVING_DPI = 150, 90
_LAST_FRAME_MS = 1200
_SHORTEST_FILM, _LONGEST_FILM = 2.0, 10.0
# Each format's metadata, less the date, so that the same picture gives the same file.
_STILLS: dict[str, dict[str, None]] = {".png": {}, ".svg": {"Date": None}, ".pdf": {"CreationDate": None}}


def save(picture: Figure | Axes, path: str | os.PathLike[str]) -> None:
    """Write a figure, or the figure that holds some axes, as PNG, SVG or PDF."""
    suffix = Path(path).suffix.lower()
    if suffix not in _STILLS:
        raise InputError(f"Can't write {path}: this picture's name must end in .png, .svg or .pdf.")
    if not isinstance(picture, Figure | Axes):
        raise InputError(f"picture must be a Matplotlib figure or axes, but is a {type(picture).__name__}.")
    with written_whole(path) as draft:
        picture.figure.figure.savefig(draft, dpi=_STILL_DPI, metadata=_STILLS[suffix])


def plot_kind(path: str | os.PathLike[str]) -> Literal["picture", "animation", "page"]:
    """What a name asks for, of a command that can write any of them."""
    suffix = Path(path).suffix.lower()
    if suffix not in (*_STILLS, ".gif", ".html"):
        raise InputError(
            f"Can't write {path}: a picture's name must end in .png, .svg, .pdf or .gif, or a page's in .html."
        )
    return "animation" if suffix == ".gif" else "page" if suffix == ".html" else "picture"


def film_clock(start: float, end: float) -> tuple[Array, list[str]]:
    """The time of each frame, and its caption. From 2 to 10 s play in real time; all else is scaled to fit."""
    duration = end - start
    length = min(max(duration, _SHORTEST_FILM), _LONGEST_FILM)
    times = np.linspace(start, end, round(length * FRAME_RATE) + 1 if duration else 1)
    pace = "" if length == duration or not duration else f"  ({duration / length:.2g}× speed)"
    return times, [f"{time:.2f} s{pace}" for time in times]


def save_animation(figure: Figure, path: str | os.PathLike[str], frames: int, show: Callable[[int], object]) -> None:
    """Write a looping GIF at `FRAME_RATE`. `show(i)` moves the figure's artists to frame i.

    Only artists made with `animated=True` may change: all else is drawn once.
    """
    if Path(path).suffix.lower() != ".gif":
        raise InputError(f"Can't write {path}: an animation's name must end in .gif.")
    with written_whole(path) as draft:
        images = _frames(figure, frames, show)
        durations = [1000 // FRAME_RATE] * (frames - 1) + [_LAST_FRAME_MS]
        next(images).save(draft, save_all=True, append_images=images, duration=durations, loop=0)


def _frames(figure: Figure, count: int, show: Callable[[int], object]) -> Iterator[Image.Image]:
    figure.set_dpi(_MOVING_DPI)
    canvas = FigureCanvasAgg(figure)
    canvas.draw()  # type: ignore[no-untyped-call]
    backdrop = canvas.copy_from_bbox(figure.bbox)  # type: ignore[no-untyped-call]
    moving = sorted(figure.findobj(lambda artist: artist.get_animated()), key=lambda artist: artist.zorder)

    def frame(index: int) -> Image.Image:
        canvas.restore_region(backdrop)  # type: ignore[no-untyped-call]
        show(index)
        for artist in moving:
            figure.draw_artist(artist)
        pixels = canvas.buffer_rgba()  # type: ignore[no-untyped-call]
        return Image.frombytes("RGBA", canvas.get_width_height(physical=True), bytes(pixels)).convert("RGB")

    # One palette for all frames keeps the backdrop from flickering, and the file small.
    palette = frame(count - 1).quantize(method=Image.Quantize.MAXCOVERAGE)
    for index in range(count):
        yield frame(index).quantize(palette=palette, dither=Image.Dither.NONE)
