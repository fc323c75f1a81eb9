"""Turns a Curve into the cubic patches that the kernel reads."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from carom.model.aero import Curve
from carom.model.checks import Array

_BUCKETS_PER_SEGMENT = 32


class PackedAxis(NamedTuple):
    knots: Array
    buckets: NDArray[np.int64]
    bucket_scale: float


class PackedCurve(NamedTuple):
    patches: Array
    axes: dict[str, PackedAxis]


def _slopes(knots: Array, values: Array) -> Array:
    """Shape-preserving slopes along the first axis (Fritsch and Butland), as SciPy's PCHIP takes them.

    They are worked out here because importing scipy.interpolate would add half a second to every start.
    """
    widths = np.diff(knots).reshape(-1, *[1] * (values.ndim - 1))
    chords = np.diff(values, axis=0) / widths
    if len(chords) == 1:
        return np.concatenate([chords, chords])
    before, after = chords[:-1], chords[1:]
    weight_before, weight_after = 2 * widths[1:] + widths[:-1], widths[1:] + 2 * widths[:-1]
    steady = before * after > 0
    divisor = np.where(steady, weight_before * after + weight_after * before, 1)
    inner = np.where(steady, (weight_before + weight_after) * before * after / divisor, 0)

    def at_end(last: int, next_in: int) -> Array:
        chord, share = chords[last], widths[last] / (widths[last] + widths[next_in])
        slope = chord + share * (chord - chords[next_in])
        return np.clip(slope, np.minimum(3 * chord, 0), np.maximum(3 * chord, 0))[None]  # type: ignore[no-any-return]

    return np.concatenate([at_end(0, 1), inner, at_end(-1, -2)])


def _cubics(knots: Array, values: Array, slopes: Array) -> Array:
    """Hermite cubics along the first axis, with their four coefficients in a new last axis."""
    widths = np.diff(knots).reshape(-1, *[1] * (values.ndim - 1))
    chords, first, last = np.diff(values, axis=0) / widths, slopes[:-1], slopes[1:]
    terms = (
        values[:-1],
        first,
        (3 * chords - 2 * first - last) / widths,
        (first + last - 2 * chords) / widths**2,
    )
    return np.stack(terms, axis=-1)


def _pack_axis(knots: Array) -> PackedAxis:
    count = _BUCKETS_PER_SEGMENT * len(knots)
    scale = count / (knots[-1] - knots[0])
    # A bucket starts a little early, so that rounding never puts a value before its segment.
    starts = knots[0] + (np.arange(count + 2) - 1e-6) / scale
    return PackedAxis(
        knots, np.clip(np.searchsorted(knots, starts) - 1, 0, len(knots) - 2).astype(np.int64), scale
    )


@lru_cache(maxsize=256)
def pack_curve(curve: Curve) -> PackedCurve:
    given = {"speed": curve.speed or curve.reynolds, "spin_ratio": curve.spin_ratio}
    axes = {name: _pack_axis(np.array(points)) for name, points in given.items() if points}
    values, knots = np.array(curve.values), [axis.knots for axis in axes.values()]
    patches = _cubics(knots[0], values, _slopes(knots[0], values))
    if values.ndim == 2:
        spin_slopes = _slopes(knots[1], values.T).T
        slope_patches = _cubics(knots[0], spin_slopes, _slopes(knots[0], spin_slopes))
        patches = _cubics(knots[1], patches.swapaxes(0, 1), slope_patches.swapaxes(0, 1)).swapaxes(0, 1)
    return PackedCurve(np.ascontiguousarray(patches).ravel(), axes)
