"""The backspin that a launch usually has, for those who measured none."""

import numpy as np
from numpy.typing import ArrayLike

from carom.model.ball import Ball
from carom.model.checks import Array
from carom.model.errors import InputError
from carom.model.launch import aimed_vectors


def _batted(_speed: Array, elevation_deg: Array) -> Array:
    """Nathan (2017), second-hand. The bat stops gripping at the ends, where radar's spins level off."""
    rpm: Array = np.clip(-763 + 120 * elevation_deg, -2500, 4500)
    return rpm


def _golf(speed: Array, elevation_deg: Array) -> Array:
    """Spin grows with speed and loft. A driver, the fastest club, gives half an iron's for the same launch.

    The rates, in rpm per m/s and degree, lie between tour averages and amateurs' shots. A putt has none.
    """
    rate = np.interp(speed, (50, 62, 74), (6.7, 4.3, 3.4))
    rpm: Array = np.where(elevation_deg > 0, rate * speed * np.clip(elevation_deg, 9, 32), 0.0)
    return rpm


_LAWS = {"baseball": _batted, "golf": _golf}


def typical_backspin_rpm(ball: Ball, speed: ArrayLike, elevation_deg: ArrayLike) -> Array:
    """Of a batted ball or a golf shot at these speeds, in m/s. The arguments broadcast."""
    if ball.sport not in _LAWS:
        raise InputError(
            f"Only {' and '.join(_LAWS)} have a typical backspin, as other balls are played with any. Give it in rpm."
        )
    return _LAWS[ball.sport](*np.array(np.broadcast_arrays(speed, elevation_deg), dtype=float))


def typical_spin(ball: Ball, velocity: Array) -> Array:
    """That backspin as vectors in rad/s, for rows of velocity."""
    ahead, left, up = velocity.T
    elevation, heading = np.degrees([np.arctan2(up, np.hypot(ahead, left)), np.arctan2(left, ahead)])
    backspin = typical_backspin_rpm(ball, np.linalg.norm(velocity, axis=1), elevation)
    return aimed_vectors(0.0, elevation, heading, backspin)[1]
