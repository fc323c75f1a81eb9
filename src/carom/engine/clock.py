"""A world's time, kept so that it doesn't depend on how it was cut into frames."""

import math
from typing import NamedTuple

_SNAP_ULPS = 32


class Clock(NamedTuple):
    """A time, and the part of the frames' exact sum that it is too coarse to hold."""

    time: float = 0.0
    remainder: float = 0.0

    def plus(self, dt: float) -> "Clock":
        """A sum within rounding error of a whole microsecond is taken as that, so 60 sixtieths are 1."""
        if dt == 0:
            return self
        time = math.fsum((self.time, self.remainder, dt))
        whole = round(time, 6)
        if whole > self.time and abs(whole - time) <= _SNAP_ULPS * math.ulp(time):
            time = whole
        time = max(time, self.time)
        return Clock(time, math.fsum((self.time, self.remainder, dt, -time)))
