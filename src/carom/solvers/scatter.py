"""How a player's launches vary from the one that is meant."""

from dataclasses import dataclass, fields

import numpy as np

from carom.model.checks import FASTEST, Array, number, store
from carom.model.launch import Launch, aimed_vectors

DRAWS_PER_SHOT = 5
_MOST = {"speed_share": 1.0, "elevation_deg": 180.0, "heading_deg": 180.0}


@dataclass(frozen=True, kw_only=True)
class Scatter:
    """Standard deviations of a player's errors, which are normal and independent.

    Attributes:
        speed: In m/s.
        speed_share: As a share of the speed: 0.05 is 5%. With `speed`, the two add as variances.
        elevation_deg: Up and down.
        heading_deg: Left and right.
        backspin_rpm: As in `Launch.aimed`.
        sidespin_rpm: The same.
    """

    speed: float = 0.0
    speed_share: float = 0.0
    elevation_deg: float = 0.0
    heading_deg: float = 0.0
    backspin_rpm: float = 0.0
    sidespin_rpm: float = 0.0

    def __post_init__(self) -> None:
        for name in (field.name for field in fields(self)):
            most = _MOST.get(name, FASTEST / 10)
            store(self, **{name: number(f"The scatter in {name}", getattr(self, name), low=0, high=most)})


def scattered(
    launch: Launch, scatter: Scatter, draws: Array, speed: float | Array, elevation_deg: float | Array
) -> tuple[Array, Array]:
    """A velocity and a spin for each row of standard normal draws, around a launch at this speed and angle.

    With columns of speeds and elevations, each of those gets all the draws in turn.
    """
    meant = launch.heading_deg, launch.backspin_rpm, launch.sidespin_rpm
    spreads = scatter.heading_deg, scatter.backspin_rpm, scatter.sidespin_rpm
    speed_spread = np.hypot(scatter.speed, np.multiply(scatter.speed_share, speed))
    velocity, spin = aimed_vectors(
        np.maximum(speed + speed_spread * draws[:, 0], 0.0),
        elevation_deg + scatter.elevation_deg * draws[:, 1],
        *(meant + spreads * draws[:, 2:]).T,
    )
    spin_along_flight = launch.spin - aimed_vectors(0.0, launch.elevation_deg, *meant)[1]
    return velocity.reshape(-1, 3), (spin + spin_along_flight).reshape(-1, 3)
