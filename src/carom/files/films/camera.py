"""Tells whether the camera moved, and which frames are repeats, from small grey copies of the frames."""

import math
from functools import cached_property
from itertools import pairwise, product

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from carom.files.films.video import Picture
from carom.model.checks import Array

_MOST_KEPT, _MOST_COMPARED = 300, 10
_MOST_SHAKE = 0.02
"""Of the picture's longer side."""
_LEAST_SHIFT = 1.5
"""Pixels of the copies, which are half as wide as the searched pictures."""
_CLEAR_CHANGE, _REPEAT_SHARE = 45, 0.25
"""Of 255, at the pixel that changes most. A repeat has a small share of that, as the encoder sharpens it."""
_TILES = 4
"""Along each side of a quarter of the picture."""
_FEWEST_VOTES, _FEWEST_COLUMNS = 10, 5
"""Tiles that must have moved, and their columns. A ball or a hand covers fewer of the one, a person of the other.
In a bare room fewer tiles do, if they lie right across the picture."""
_CLEARLY, _GRAIN = 2.0, 1.0
"""A tile votes for the shift, or for none, if the other leaves this many times the difference, plus grain."""


class Camera:
    """Each frame's shift in the film's own pixels, and a sample of the frames with that taken out."""

    def __init__(self, count: int, size: tuple[int, int]) -> None:
        self._stride, self._most_shake = math.ceil(count / _MOST_KEPT), _MOST_SHAKE * max(size)
        self.shifts: list[Array] = []
        self._changes: list[int] = []
        self._last: NDArray[np.int16] | None = None
        self._copies: list[Picture] = []

    def record(self, picture: Picture, shift: Array) -> None:
        """Take in each frame in turn."""
        self.shifts.append(shift)
        green = picture[..., 1].astype(np.int16)
        copy = (green[::2, ::2] + green[1::2, ::2] + green[::2, 1::2] + green[1::2, 1::2]) // 4
        self._changes.append(0 if self._last is None else int(np.abs(copy - self._last).max()))
        self._last = copy
        if (len(self.shifts) - 1) % self._stride == 0:
            self._copies.append(copy.astype(np.uint8))

    @cached_property
    def repeats(self) -> NDArray[np.bool_]:
        """For each frame, whether it shows the last one again, as after a change of frame rate."""
        changes = np.array(self._changes)
        before, after = (ndimage.maximum_filter1d(changes, 3, origin=side) for side in (1, -1))
        around = np.minimum(before, after)
        return np.asarray((changes < _REPEAT_SHARE * around) & (around > _CLEAR_CHANGE) & (np.arange(len(changes)) > 0))

    def shake(self, first: int, last: int) -> float:
        """The range of the shifts between these frames."""
        return float(np.ptp(self.shifts[first : last + 1], axis=0).max())

    def moves(self, first: int, last: int) -> bool:
        """Whether the whole view shifts, turns or zooms between these frames, by more than can be taken out."""
        if self.shake(first, last) > self._most_shake:
            return True
        copies = self._copies[first // self._stride : last // self._stride + 1]
        chosen = np.unique(np.linspace(0, len(copies) - 1, _MOST_COMPARED).astype(int)).tolist()
        # Neighbours show a fast pan, and frames far apart a slow drift.
        pairs = {*pairwise(chosen), *((0, index) for index in chosen[1:]), *((i, i + 1) for i in chosen[:-1])}
        return any(_has_moved(copies[one], copies[other]) for one, other in pairs)


def _has_moved(before: Picture, after: Picture) -> bool:
    height, width = before.shape[0] // 2, before.shape[1] // 2
    moved = still = np.intp(0)
    columns: set[int] = set()
    for top, left in product((0, height), (0, width)):
        quarter = np.s_[top : top + height, left : left + width]
        one, other = _detail(before[quarter]), _detail(after[quarter])
        shift = _shift(one, other)
        unmoved = _by_tile(other - one)
        if math.hypot(*shift) < _LEAST_SHIFT:
            still += np.count_nonzero(_by_tile(other - np.roll(one, (2, 2), (0, 1))) > _CLEARLY * unmoved + _GRAIN) // 2
        else:
            shifted = _by_tile(other - np.roll(one, shift, (0, 1)))
            votes = unmoved > _CLEARLY * shifted + _GRAIN
            moved += np.count_nonzero(votes)
            # A tile that something has left votes too, but has no detail.
            columns.update(left + np.nonzero(votes & (_by_tile(other) > shifted + _GRAIN))[1])
            still += np.count_nonzero(shifted > _CLEARLY * unmoved + _GRAIN)
    return bool(moved > still and len(columns) >= (_FEWEST_COLUMNS if moved >= _FEWEST_VOTES else 2 * _TILES - 1))


def _detail(grey: Picture) -> Array:
    """Without the grain, and without the broad shading that exposure changes."""
    values = grey.astype(float)
    return np.asarray(ndimage.uniform_filter(values, 3) - ndimage.uniform_filter(values, 15))


def _shift(one: Array, other: Array) -> tuple[int, int]:
    """Rows and columns, by correlation. It is partly whitened, so that a bold ball doesn't outweigh a faint room."""
    taper = np.sqrt(np.outer(*map(np.hanning, one.shape)))
    cross = np.fft.rfft2(other * taper) * np.fft.rfft2(one * taper).conj()
    match = np.fft.irfft2(cross / (np.abs(cross) ** 0.7 + 1e-9), one.shape)
    shape = np.array(one.shape)
    rows, columns = (np.unravel_index(match.argmax(), one.shape) + shape // 2) % shape - shape // 2
    return int(rows), int(columns)


def _by_tile(difference: Array) -> Array:
    height, width = (side // _TILES for side in difference.shape)
    tiles = np.abs(difference[: height * _TILES, : width * _TILES]).reshape(_TILES, height, _TILES, width)
    return np.asarray(tiles.mean(axis=(1, 3)))
