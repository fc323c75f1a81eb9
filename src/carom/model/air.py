"""The air that balls fly through."""

import math
from dataclasses import dataclass
from typing import Self

from numpy.typing import ArrayLike

from carom.model.checks import FASTEST, Vector, number, positive, store, vector

ZERO_CELSIUS = 273.15
MOST_DENSITY = 1e5


@dataclass(frozen=True, init=False)
class Air:
    """Uniform air. The defaults are dry air at sea level and 20 C.

    Attributes:
        density: In kg/m^3. Zero is a vacuum.
        wind: The velocity of the air in m/s, so (5, 0, 0) is a tailwind for a shot along x.
        viscosity: Dynamic viscosity in Pa s. It sets the Reynolds number that curves are read at.
    """

    density: float
    wind: Vector
    viscosity: float

    def __init__(self, *, density: float = 1.204, wind: ArrayLike = (0, 0, 0), viscosity: float = 1.813e-5) -> None:
        store(
            self,
            density=number("density", density, low=0, high=MOST_DENSITY),
            wind=vector("wind", wind, limit=FASTEST),
            viscosity=positive("viscosity", viscosity),
        )

    @classmethod
    def at(
        cls, *, altitude: float = 0, temperature_c: float = 20, humidity: float = 0, wind: ArrayLike = (0, 0, 0)
    ) -> Self:
        """The air at an altitude in metres, a temperature and a relative humidity from 0 to 1."""
        altitude = number("altitude", altitude, low=-1000, high=12000)
        celsius = number("temperature_c", temperature_c, low=-80, high=60)
        humidity = number("humidity (a fraction: 50% is 0.5)", humidity, low=0, high=1)
        kelvin = celsius + ZERO_CELSIUS
        pressure_mmhg = 760 * math.exp(-1.217e-4 * altitude)
        # Buck's equation for the pressure of saturated vapour.
        vapour_mmhg = 4.5841 * math.exp((18.687 - celsius / 234.5) * celsius / (257.14 + celsius))
        density = 1.2929 * ZERO_CELSIUS / kelvin * (pressure_mmhg - 0.3783 * humidity * vapour_mmhg) / 760
        sutherland_viscosity = 1.458e-6 * kelvin**1.5 / (kelvin + 110.4)
        return cls(density=density, wind=wind, viscosity=sutherland_viscosity)
