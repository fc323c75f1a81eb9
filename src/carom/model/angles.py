"""Turns given in degrees, with the same bits on every machine, which the C library's sine doesn't promise."""

import math

from carom.model.checks import Vector

Axes = tuple[Vector, Vector, Vector]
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


def turned_axes(rotation_deg: Vector) -> Axes:
    """The x, y and z directions after turns about the fixed x, then y, then z."""
    (sx, cx), (sy, cy), (sz, cz) = (sin_cos_deg(it) if it else (0.0, 1.0) for it in rotation_deg)
    return (
        (cz * cy, sz * cy, 0.0 - sy),
        (cz * (sy * sx) - sz * cx, sz * (sy * sx) + cz * cx, cy * sx),
        (cz * (sy * cx) + sz * sx, sz * (sy * cx) - cz * sx, cy * cx),
    )
