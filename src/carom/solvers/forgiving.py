"""Finds the most forgiving launch between the cells of a map, and past its ends in elevation.

The chance is high along thin, bent ridges: for each elevation, one speed for a swish and another for a bank shot.
A grid steps over them, so the search walks along each, and finds each elevation's own speed before it compares.
Points are rows of speed, elevation and chance.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np

from carom.model.checks import Array
from carom.solvers.scatter import DRAWS_PER_SHOT

_ROUGH_SHOTS, _CLOSE_SHOTS = 256, 1024
_CONTENDERS = 0.6
"""Of the best chance. A rough point that is lower isn't worth a closer look."""
_SUMMIT = 0.92
"""Of the best chance. A ridge is left where it sinks below this, and another is tried if it reaches this."""
_MOST_RIDGES, _MOST_RIVALS, _MOST_MOVES = 3, 4, 12
_SCAN = 3
"""Speeds that are tried for each of the map's."""
_FIRST_STEP, _LONGEST_STEP = 0.5, 2.0
"""Degrees. The first is short, as the ridge's slope is not yet known."""


@dataclass(frozen=True)
class Search:
    """A map's axes, and how to count more launches.

    Attributes:
        chances: From rows of (speed, elevation) and the draws of errors, the chance of each row.
        speed_step: Between the map's speeds, or 0 to keep to them.
        elevation_limits: How far to follow a ridge, or None to keep to the map's elevations.
    """

    chances: Callable[[Array, Array], Array]
    speeds: Array
    elevations: Array
    speed_step: float
    elevation_limits: tuple[float, float] | None

    def best(self, probability: Array) -> Array:
        """The speed and elevation."""
        if probability.max() == 1 or not (self.speed_step or self.elevation_limits):
            row, column = _middle_of_the_best(probability)
            return np.array([self.speeds[column], self.elevations[row]])
        tops = probability.max(axis=1)
        starts = np.column_stack([self.speeds[probability.argmax(axis=1)], self.elevations, tops])
        starts = self._sharpened(starts[tops >= _CONTENDERS**2 * tops.max()])
        best = starts[starts[:, 2].argmax()] * (1, 1, 0)
        for turn in range(_MOST_RIDGES):
            if not len(starts) or starts[:, 2].max() < _SUMMIT * best[2]:
                break
            ridge = self._walked(starts[starts[:, 2].argmax()])
            best = max(best, self._summit(ridge), key=lambda point: point[2])
            if turn == 0:
                starts = np.vstack([starts, *self._rivals(best)])
            beside = np.abs(starts[:, 0] - np.interp(starts[:, 1], ridge[:, 1], ridge[:, 0])) > self.speed_step / 2
            beyond = (starts[:, 1] < ridge[0, 1]) | (starts[:, 1] > ridge[-1, 1])
            starts = starts[beyond | (beside & bool(self.speed_step))]
        return np.asarray(best[:2])

    def _counted(self, speeds: Array | float, elevations: Array | float, shots: int) -> Array:
        """The map's speeds stay the limits, as a player has limits."""
        launches = np.column_stack(np.broadcast_arrays(np.clip(speeds, *self.speeds[[0, -1]]), elevations))
        return np.column_stack([launches, self.chances(launches, _even_draws(shots))])

    def _sharpened(self, points: Array) -> Array:
        """Each point at roughly its best speed."""
        for stride in (self.speed_step / 3, self.speed_step / 9) if self.speed_step else ():
            sides = (self._counted(points[:, 0] + way * stride, points[:, 1], _ROUGH_SHOTS) for way in (-1, 1))
            tried = np.stack([points, *sides])
            points = tried[tried[..., 2].argmax(axis=0), np.arange(len(points))]
        return points

    def _rivals(self, best: Array) -> list[Array]:
        """The crests of other ridges at this elevation, which the grid may have stepped over."""
        if not self.speed_step:
            return []
        speeds = np.linspace(self.speeds[0], self.speeds[-1], _SCAN * (len(self.speeds) - 1) + 1)
        row = self._counted(speeds, best[1], _ROUGH_SHOTS)
        rises = np.diff(row[:, 2], prepend=0, append=0)
        peaks = row[(rises[:-1] > 0) & (rises[1:] <= 0) & (np.abs(speeds - best[0]) > self.speed_step / 2)]
        peaks = peaks[np.argsort(-peaks[:, 2])[:_MOST_RIVALS]]
        return [self._crest(*peak[:2]) for peak in peaks if peak[2] > _CONTENDERS * best[2]]

    def _crest(self, speed: float, elevation: float) -> Array:
        """The best point at an elevation, uphill from a speed."""
        if not self.speed_step:
            row = self._counted(self.speeds, elevation, _CLOSE_SHOTS)
            return np.asarray(row[row[:, 2].argmax()])
        stride = self.speed_step / 6
        for _ in range(_MOST_MOVES):
            row = self._counted(speed + stride * np.arange(-1, 2), elevation, _CLOSE_SHOTS)
            (low, middle, high), top = row[:, 2], row[row[:, 2].argmax()]
            if top[2] > middle and top[0] != row[1, 0]:
                speed = top[0]
            elif min(low, high) < middle / 2:
                stride /= 2
            else:
                if low + high < 2 * middle and self.speeds[0] < speed < self.speeds[-1]:
                    shift = (high - low) / (2 * middle - low - high) / 2
                    return np.array([speed + shift * stride, elevation, middle + shift * (high - low) / 4])
                return np.asarray(row[1])
        return np.asarray(top)

    def _walked(self, start: Array) -> Array:
        """A ridge's crest in rising order of elevation, as far to each side as it stays high."""
        ridge = [self._crest(*start[:2])]
        for way in (-1, 1) if self.elevation_limits else ():
            ridge.reverse()
            step = _FIRST_STEP if len(ridge) == 1 else _LONGEST_STEP
            while ridge[-1][2] > _SUMMIT * max(point[2] for point in ridge):
                last = ridge[-1]
                if (elevation := float(np.clip(last[1] + way * step, *self.elevation_limits or ()))) == last[1]:
                    break
                slope = (last[0] - ridge[-2][0]) / (last[1] - ridge[-2][1]) if len(ridge) > 1 else 0
                ridge.append(self._crest(last[0] + slope * (elevation - last[1]), elevation))
                step = min(3 * step, _LONGEST_STEP)
        return np.array(ridge)

    def _summit(self, ridge: Array) -> Array:
        """The top is flat, so a parabola through it tells more than its luckiest point."""
        top = ridge[ridge[:, 2].argmax()]
        high = ridge[ridge[:, 2] > _SUMMIT * top[2]]
        if len(high) > 3:
            bend, slope, _ = np.polyfit(high[:, 1] - top[1], high[:, 2], 2)
            if bend < 0 and high[0, 1] < (elevation := top[1] - slope / bend / 2) < high[-1, 1]:
                smooth = self._crest(float(np.interp(elevation, high[:, 1], high[:, 0])), elevation)
                if smooth[2] > top[2] - np.sqrt(top[2] * (1 - top[2]) / _CLOSE_SHOTS):
                    return smooth
        return np.asarray(top)


@cache
def _even_draws(count: int) -> Array:
    """Normal draws that fill their space evenly, and so count a chance far more closely than random ones."""
    from scipy.stats import norm, qmc

    return np.asarray(norm.ppf(qmc.Sobol(DRAWS_PER_SHOT, scramble=False).random(count) + 0.5 / count))


def _middle_of_the_best(probability: Array) -> tuple[int, int]:
    """The row and column of the best cell. Of equals, as on a plateau, the one farthest from any worse."""
    from scipy.ndimage import distance_transform_edt

    best = np.pad(probability == probability.max(), 1)
    return divmod(int(np.argmax(np.asarray(distance_transform_edt(best))[1:-1, 1:-1])), len(probability.T))
