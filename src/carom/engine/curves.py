"""Turns Curves into the cubic patches that the kernel reads."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from carom.engine.memory import aligned_zeros
from carom.kernel.tolerances import HUGE
from carom.model.aero import Curve
from carom.model.checks import Array

_BUCKETS_PER_SEGMENT = 32
_FEW_KNOTS = 14
"""Comparing a value with so many is quicker than finding its bucket."""


class PackedAxis(NamedTuple):
    knots: Array
    buckets: NDArray[np.int64]
    bucket_scale: float


class PackedCurve(NamedTuple):
    patches: Array
    speed: PackedAxis | None
    row_size: int
    column_size: int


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
    if len(knots) <= _FEW_KNOTS:
        return PackedAxis(knots, np.zeros(0, np.int64), 0.0)
    count = _BUCKETS_PER_SEGMENT * len(knots)
    scale = count / (knots[-1] - knots[0])
    # A bucket starts early, so that rounding never puts a value before its segment.
    starts = knots[0] + (np.arange(count + 2) - 0.25) / scale
    return PackedAxis(knots, np.clip(np.searchsorted(knots, starts) - 1, 0, len(knots) - 2).astype(np.int64), scale)


def _patches(curve: Curve) -> Array:
    """Coefficients by row, column, power of the speed and power of the spin ratio. A missing axis has one power."""
    knots = [np.array(points) for points in (curve.speed or curve.reynolds, curve.spin_ratio) if points]
    values = np.array(curve.values)
    patches = _cubics(knots[0], values, _slopes(knots[0], values))
    if values.ndim == 1:
        return patches[None, :, None, :] if curve.spin_ratio else patches[:, None, :, None]
    spin_slopes = _slopes(knots[1], values.T).T
    slope_patches = _cubics(knots[0], spin_slopes, _slopes(knots[0], spin_slopes))
    return _cubics(knots[1], patches.swapaxes(0, 1), slope_patches.swapaxes(0, 1)).swapaxes(0, 1)


def _split_columns(patches: Array, knots: Array, finer: Array) -> Array:
    """The same curve over more knots of the spin ratio. Beyond its own, it is constant."""
    starts = np.clip(finer[:-1], knots[0], knots[-1])
    columns = np.minimum(np.searchsorted(knots, starts, "right") - 1, len(knots) - 2)
    c0, c1, c2, c3 = np.moveaxis(patches[:, columns], -1, 0)
    y, varies = (starts - knots[columns])[:, None], ((knots[0] <= finer[:-1]) & (finer[:-1] < knots[-1]))[:, None]
    higher = (c1 + y * (2 * c2 + y * 3 * c3), c2 + y * 3 * c3, c3)
    return np.stack([c0 + y * (c1 + y * (c2 + y * c3)), *(term * varies for term in higher)], axis=-1)


def _pack_law(law: Curve | float, ratios: Array) -> PackedCurve:
    if not isinstance(law, Curve):
        return PackedCurve(np.array([law, 0.0, 0.0, 0.0]), None, 0, 0)
    patches, speeds = _patches(law), law.speed or law.reynolds
    if law.spin_ratio:
        patches = _split_columns(patches, np.array(law.spin_ratio), ratios)
    else:
        patches = np.concatenate([patches, np.zeros((len(patches), 1, 4, 3))], axis=-1)
    speed = _pack_axis(np.array(speeds)) if speeds else None
    column_size = patches[0, 0].size if law.spin_ratio else 0
    aligned = aligned_zeros(patches.size, patches.dtype)
    aligned[:] = patches.ravel()
    return PackedCurve(aligned, speed, patches[0].size, column_size)


@lru_cache(maxsize=256)
def pack_curves(*laws: Curve | float) -> tuple[PackedAxis, list[PackedCurve]]:
    """Laws that are read together share one axis of spin ratio, so that a ball is located on it once."""
    ratios = np.array(
        sorted({x for law in laws if isinstance(law, Curve) for x in law.spin_ratio or ()} or {0.0, HUGE})
    )
    return _pack_axis(ratios), [_pack_law(law, ratios) for law in laws]
