"""The smooth path through the last of some samples."""

import numpy as np
from numpy.polynomial import polynomial

from carom.model.checks import Array

_MOST_SAMPLES = 40
_NOISE_WINDOW, _NOISE_DEGREE = 5, 3
_MISFIT_IN_NOISES = 1.5
"""A parabola that misses its samples by more than this many times their noise spans too much of a curve."""


def last_arc(times: Array, positions: Array) -> tuple[Array, int]:
    """Polynomial coefficients in `times`, lowest first, and how many of the last samples they were fitted to.

    Two samples give a line. More give a parabola, which is exact under gravity alone. It spans as many
    samples as it can follow within their noise: many of a shaky track, and few of a clean, tight curve.
    """
    times, positions = times[-_MOST_SAMPLES:], positions[-_MOST_SAMPLES:]
    count = len(times)
    if count >= _NOISE_WINDOW:
        allowed = _MISFIT_IN_NOISES**2 * _noise_variance(times, positions)
        while count > 3 and _misfit(times[-count:], positions[-count:], 2) > allowed:
            count -= 1
    coefficients = polynomial.polyfit(times[-count:], positions[-count:], min(count - 1, 2))
    return np.asarray(coefficients, dtype=np.float64), count


def _noise_variance(times: Array, positions: Array) -> float:
    windows = (slice(start, start + _NOISE_WINDOW) for start in range(len(times) - _NOISE_WINDOW + 1))
    return float(np.mean([_misfit(times[part], positions[part], _NOISE_DEGREE) for part in windows]))


def _misfit(times: Array, positions: Array, degree: int) -> float:
    """The squared residual of a least-squares polynomial, for each degree of freedom."""
    basis = polynomial.polyvander((times - times.mean()) / np.ptp(times), degree)
    residual = positions - basis @ np.linalg.lstsq(basis, positions)[0]
    return float((residual**2).sum()) / (len(times) - degree - 1)
