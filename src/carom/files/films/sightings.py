"""The first pass: in each frame, the compact patches that differ from the still background."""

import math
from collections import deque
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from carom.files.films.camera import Camera
from carom.files.films.video import Picture, Video
from carom.model.checks import Array

if TYPE_CHECKING:
    from av import VideoFrame

Layers = NDArray[np.float32]

SEARCH_SIDE = 640
"""Pixels along the longer side of the pictures that are searched."""
_WINDOW = 240
"""Frames that share a background, and are in memory together."""
_BACKGROUND_FRAMES = 15
_LEVELS = (9.0, 20.0, 45.0, 100.0)
"""Of 255. A faint ball shows at the lowest, and a bold one parts from its shadow or a hand at a higher one."""
_NOISE_MARGIN = 4.0
_DEEPEST_SHADOW, _SHADOW_WEIGHT = 0.5, 0.3
"""A background that is dimmed to no less than this share may be in shadow, and that change counts so much."""
_LEAST_AREA, _LEAST_FILL, _LONGEST_STREAK = 4, 0.7, 7.0
_MOST_EXAMINED, _MOST_KEPT = 16, 20
"""Patches at each level, and in each frame."""


class Sighting(NamedTuple):
    """A patch that may be a ball, in the film's own pixels.

    Attributes:
        radius: Half its width, across any streak.
        boldness: How much it differs from the background, of 255.
    """

    x: float
    y: float
    radius: float
    boldness: float
    red: float
    green: float
    blue: float


def survey(video: Video) -> tuple[list[Array], Camera]:
    """A table of `Sighting` rows for each frame, and a record of the camera's steadiness."""
    zoom, camera = min(SEARCH_SIDE / max(video.size), 1), Camera(video.count)
    window: deque[VideoFrame] = deque(maxlen=_WINDOW)
    found: list[Array] = []

    def search(fresh: int) -> None:
        chosen = np.unique(np.linspace(0, len(window) - 1, _BACKGROUND_FRAMES).round().astype(int))
        background = _Background(median_picture([video.picture(window[index]) for index in chosen]))
        for frame in list(window)[len(window) - fresh :]:
            picture = video.picture(frame)
            camera.record(len(found), picture)
            found.append(background.sightings(picture, video.size))

    for count, frame in enumerate(video.frames(), 1):
        window.append(video.shrunk(frame, zoom))
        if count % _WINDOW == 0:
            search(_WINDOW)
    if count > len(found):
        search(count - len(found))
    return found, camera


def median_picture(pictures: list[Picture]) -> Picture:
    """What most of the pictures show at each pixel."""
    stack = np.stack(pictures, axis=-1)
    stack.sort(kind="stable")
    return stack[..., len(pictures) // 2].copy()


def _layers(picture: Picture) -> Layers:
    return np.moveaxis(picture, -1, 0).astype(np.float32, order="C")


class _Background:
    def __init__(self, picture: Picture) -> None:
        self.layers = _layers(picture) + 1
        self.brightness = np.sqrt(np.einsum("cyx,cyx->yx", self.layers, self.layers))
        self.hue = self.layers / self.brightness

    def _difference(self, layers: Layers) -> Layers:
        """The distance in colour from the background, with a change of exposure taken out and shadows discounted."""
        gain = np.median(layers[:, ::8, ::8] / self.layers[:, ::8, ::8], axis=(1, 2), keepdims=True)
        change = layers / np.maximum(gain, np.float32(_DEEPEST_SHADOW)) - self.layers
        along = np.einsum("cyx,cyx->yx", change, self.hue)
        shade = np.clip(along, (_DEEPEST_SHADOW - 1) * self.brightness, 0)
        squares = np.einsum("cyx,cyx->yx", change, change) - (1 - _SHADOW_WEIGHT**2) * shade * (2 * along - shade)
        return np.asarray(ndimage.uniform_filter(np.sqrt(np.abs(squares)), 3))

    def sightings(self, picture: Picture, size: tuple[int, int]) -> Array:
        layers = _layers(picture) + 1
        difference = self._difference(layers)
        noise = _NOISE_MARGIN * float(np.median(difference[::8, ::8]))
        patches: list[Sighting] = []
        for level in sorted({max(level, noise) for level in _LEVELS}, reverse=True):
            for patch in _patches(difference, layers, level):
                # Of one thing's outlines at several levels, that at half its boldness is the truest.
                twin = next((other for other in patches if _is_same(patch, other)), None)
                if twin is None:
                    patches.append(patch)
                elif level > twin.boldness / 3:
                    patches[patches.index(twin)] = patch
        patches.sort(key=lambda patch: -patch.boldness * math.sqrt(patch.radius))
        table = np.array(patches[:_MOST_KEPT]).reshape(-1, len(Sighting._fields))
        across, down = np.divide(size, picture.shape[1::-1])
        table[:, :3] *= across, down, across
        return table


def _is_same(one: Sighting, other: Sighting) -> bool:
    return math.hypot(one.x - other.x, one.y - other.y) < 0.25 * one.radius + 0.5 and one.radius < 2 * other.radius + 1


def _patches(difference: Layers, layers: Layers, level: float) -> Iterator[Sighting]:
    above = difference > level
    rows, columns = np.flatnonzero(above.any(axis=1)), np.flatnonzero(above.any(axis=0))
    if not len(rows):
        return
    busy = np.s_[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
    labels, _ = ndimage.label(above[busy])
    areas, boxes = np.bincount(labels[above[busy]]), ndimage.find_objects(labels)
    for label in np.argsort(-areas)[:_MOST_EXAMINED]:
        if areas[label] < _LEAST_AREA:
            return
        box = boxes[label - 1]
        own = labels[box] == label
        # A patterned ball matches the background in places.
        ys, xs = np.nonzero(_between_ends(own, 0) & _between_ends(own, 1))
        x, y = xs.mean(), ys.mean()
        offsets = np.array([xs - x, ys - y])
        short, long = 2 * np.sqrt(np.linalg.eigvalsh(offsets @ offsets.T / len(xs)) + 1 / 12)
        if len(xs) > _LEAST_FILL * math.pi * short * long and long < _LONGEST_STREAK * short:
            left, top = columns[0] + box[1].start, rows[0] + box[0].start
            colour = layers[:, ys + top, xs + left].mean(axis=1)
            yield Sighting(x + left + 0.5, y + top + 0.5, short, difference[busy][box][own].mean(), *colour)


def _between_ends(mask: NDArray[np.bool_], axis: int) -> NDArray[np.bool_]:
    return np.logical_or.accumulate(mask, axis) & np.flip(np.logical_or.accumulate(np.flip(mask, axis), axis), axis)
