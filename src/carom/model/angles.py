"""Turns given in degrees, with the same bits on every machine, which the C library's sine doesn't promise."""

import math

import numpy as np

from carom.model.checks import Array, Vector

_TERMS = 9
"""Of each Taylor series. Up to 45 degrees, the next is below 1e-20."""


def sin_cos_deg(degrees: float) -> tuple[float, float]:
    """Exact at quarter turns, so that level faces stay level."""
    within_turn = math.fmod(degrees, 360)
    quarters = round(within_turn / 90)
    x = (within_turn - 90 * quarters) * (math.pi / 180)
    sin = cos = 1.0
    for n in range(2 * _TERMS, 0, -2):
        sin, cos = 1 - sin * x * x / (n * (n + 1)), 1 - cos * x * x / (n * (n - 1))
    sin *= x
    for _ in range(quarters % 4):
        sin, cos = cos, 0.0 - sin
    return sin, cos


def turned_axes(rotation_deg: Vector) -> Array:
    """The x, y and z directions, one to a row, after turns about the fixed x, then y, then z."""
    axes = np.eye(3)
    for about, degrees in enumerate(rotation_deg):
        sin, cos = sin_cos_deg(degrees)
        i, j = (about + 1) % 3, (about + 2) % 3
        axes[:, i], axes[:, j] = cos * axes[:, i] - sin * axes[:, j], sin * axes[:, i] + cos * axes[:, j]
    return axes
