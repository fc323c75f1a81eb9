"""The smooth path through the last of some samples."""

import numpy as np
from numpy.polynomial import polynomial

from carom.model.checks import Array

_MOST_SAMPLES = 40
_CURVE_WINDOW, _NOISE_WINDOW = 4, 5
"""Samples that test a parabola, and a cubic."""
_MISFIT_IN_NOISES = 1.5
"""A parabola that misses its samples by more than this many times their noise spans too much of a curve."""
_UNEVEN = 0.3
"""The share by which one step may differ from the next, if samples are evenly spaced in time."""
_CLEARLY_WORSE = 25.0
"""A ratio of squared misfits."""
_LEAST_TICK = 1e-9
_STEEPEST = 0.1
"""The least share of a step that must be level, for x to tell the time."""


def likely_clock(positions: Array) -> Array:
    """Times from -1 to 0 for samples that came without any. No two in a row may be equal.

    Even times are kept if the steps bear them out. Forced on uneven samples, they can even reverse the tangent.
    """
    steps = np.diff(positions, axis=0)
    lengths, level = np.hypot(*steps.T), steps[:, 0] * np.sign(steps[0, 0])
    # Under gravity alone, x is a clock. On a steep path, or one that turns back, the distance must do.
    spans = level if np.all(level > _STEEPEST * lengths) else lengths
    elapsed = np.cumsum(np.append(0, spans))
    even, other = np.linspace(-1, 0, len(positions)), np.asarray(elapsed / elapsed[-1] - 1)
    if _is_even(lengths) or _is_even(spans) or np.diff(other).min() < _LEAST_TICK:
        return even
    if len(positions) < _CURVE_WINDOW:
        return other
    # Noise makes even samples look uneven, but then no other clock does much better.
    recent = positions[-_MOST_SAMPLES:]
    with_even, with_other = (_local_misfit(each[-_MOST_SAMPLES:], recent, _CURVE_WINDOW) for each in (even, other))
    return other if with_even > _CLEARLY_WORSE * with_other + (_LEAST_TICK * lengths.max()) ** 2 else even


def _is_even(sizes: Array) -> bool:
    return bool(np.all(np.abs(np.diff(sizes)) < _UNEVEN * (sizes[1:] + sizes[:-1]) / 2))


def last_arc(times: Array, positions: Array) -> tuple[Array, int]:
    """Polynomial coefficients in `times`, lowest first, and how many of the last samples they were fitted to.

    Two samples give a line. More give a parabola, which is exact under gravity alone. It spans as many
    samples as it can follow within their noise: many of a shaky track, and few of a clean, tight curve.
    """
    times, positions = times[-_MOST_SAMPLES:], positions[-_MOST_SAMPLES:]
    count = len(times)
    if count >= _NOISE_WINDOW:
        allowed = _MISFIT_IN_NOISES**2 * _local_misfit(times, positions, _NOISE_WINDOW)
        while count > 3 and _misfit(times[-count:], positions[-count:], 2) > allowed:
            count -= 1
    coefficients = polynomial.polyfit(times[-count:], positions[-count:], min(count - 1, 2))
    return np.asarray(coefficients, dtype=np.float64), count


def _local_misfit(times: Array, positions: Array, width: int) -> float:
    """The mean misfit over each run of this many samples, with one of them to spare."""
    windows = (slice(start, start + width) for start in range(len(times) - width + 1))
    return float(np.mean([_misfit(times[part], positions[part], width - 2) for part in windows]))


def _misfit(times: Array, positions: Array, degree: int) -> float:
    """The squared residual of a least-squares polynomial, for each degree of freedom."""
    basis = polynomial.polyvander((times - times.mean()) / np.ptp(times), degree)
    residual = positions - basis @ np.linalg.lstsq(basis, positions)[0]
    return float((residual**2).sum()) / (len(times) - degree - 1)
