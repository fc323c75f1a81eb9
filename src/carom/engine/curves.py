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
    """Slopes along the first axis: a natural spline's, limited so that the curve never overshoots (Hyman 1983).

    Where the limit doesn't bite, the second derivative is continuous too, which halves a flight's steps.
    SciPy has no such spline, and importing its interpolation would add half a second to every start.
    """
    weights = 1 / np.diff(knots)
    chords = (np.diff(values, axis=0).T * weights).T
    pulls = 3 * (chords.T * weights).T
    diagonal, slopes = 2 * (np.append(weights, 0) + np.append(0, weights)), np.zeros_like(values)
    slopes[:-1] += pulls
    slopes[1:] += pulls
    for i, weight in enumerate(weights):  # Thomas's algorithm for the tridiagonal system
        diagonal[i + 1] -= weight * weight / diagonal[i]
        slopes[i + 1] -= weight / diagonal[i] * slopes[i]
    slopes[-1] /= diagonal[-1]
    for i in reversed(range(len(weights))):
        slopes[i] = (slopes[i] - weights[i] * slopes[i + 1]) / diagonal[i]
    before, after = np.concatenate([chords[:1], chords]), np.concatenate([chords, chords[-1:]])
    return np.clip(slopes, np.minimum(3 * np.maximum(before, after), 0), np.maximum(3 * np.minimum(before, after), 0))


def _cubics(knots: Array, values: Array, slopes: Array) -> Array:
    """Hermite cubics along the first axis, with their four coefficients in a new last axis."""
    widths = np.diff(knots).reshape(-1, *[1] * (values.ndim - 1))
    chords, first, last = np.diff(values, axis=0) / widths, slopes[:-1], slopes[1:]
    terms = (values[:-1], first, (3 * chords - 2 * first - last) / widths, (first + last - 2 * chords) / widths**2)
    return np.stack(terms, axis=-1)


def _pack_axis(knots: Array) -> PackedAxis:
    count = _BUCKETS_PER_SEGMENT * len(knots)
    scale = count / (knots[-1] - knots[0])
    # A bucket starts early, so that rounding never puts a value before its segment.
    starts = knots[0] + (np.arange(count + 2) - 0.25) / scale
    return PackedAxis(knots, np.clip(np.searchsorted(knots, starts) - 1, 0, len(knots) - 2).astype(np.int64), scale)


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
