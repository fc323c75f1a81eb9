"""Finds the most forgiving launch between the cells of a map, and past its ends in elevation.

The chance is high along a thin, bent ridge: for each elevation, one speed. A grid steps over that ridge, so
the search finds each elevation's own speed first, and only then compares elevations.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from carom.model.checks import Array

_CONTENDERS = 0.25
"""Of the best chance. A row that is lower on the grid isn't worth a closer look."""
_RIVALS = 0.95
"""Of the best chance. A rough count this high may belong to a higher ridge."""
_RISE_ROWS = 3
"""A rise is judged over this many rows, as luck can hide one between neighbours."""
_FINALISTS, _FINAL_SHOTS = 5, 4000


@dataclass(frozen=True)
class Search:
    """A map's axes, and how to count more launches.

    Attributes:
        chances: From rows of (speed, elevation) and a number of shots, the chance of each row.
        shots: In each cell of the map.
        speed_step: Between the map's speeds, or 0 to keep to them.
        elevation_limits: How far to follow the ridge, or None to keep to the map's elevations.
    """

    chances: Callable[[Array, int], Array]
    shots: int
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
        ridge = np.column_stack([self.speeds[probability.argmax(axis=1)], self.elevations, tops])
        best = self._summit(ridge[tops >= _CONTENDERS * tops.max()])
        if (rival := self._other_ridge(best)) is not None:
            best = max(best, self._summit(rival), key=lambda point: point[2])
        return best[:2]

    def _other_ridge(self, best: Array) -> Array | None:
        """The start of a higher ridge that the grid stepped over, as a swish may hide beside a bank shot."""
        if not self.speed_step:
            return None
        speeds = np.linspace(self.speeds[0], self.speeds[-1], 3 * len(self.speeds) - 2)
        row = self._counted(np.column_stack(np.broadcast_arrays(speeds, best[1])), self.shots)
        rival = row[np.where(abs(speeds - best[0]) > self.speed_step / 2, row[:, 2], -1).argmax()]
        if rival[2] < _RIVALS * best[2]:
            return None
        low, high = self.elevation_limits or self.elevations[[0, -1]]
        near = best[1] + np.ptp(self.elevations[:2]) * np.arange(-1, 2) if self.elevation_limits else self.elevations
        near = np.unique(near.clip(low, high))
        return self._counted(np.column_stack(np.broadcast_arrays(rival[0], near)), self.shots)

    def _summit(self, ridge: Array) -> Array:
        """The highest point of a ridge, from rough points on it in rising order of elevation."""
        ridge = self._sharpened(ridge, self.shots, (1 / 3, 1 / 9))
        ridge = self._followed(self._followed(ridge[::-1])[::-1])
        shots = max(self.shots, _FINAL_SHOTS)
        finalists = ridge[np.sort(np.argsort(-ridge[:, 2], kind="stable")[:_FINALISTS])]
        finalists = self._sharpened(self._counted(finalists, shots), shots, (1 / 12,))
        if self.elevation_limits and len(finalists) > 1:
            place = int(finalists[:, 2].argmax())
            near = finalists[max(place - 1, 0) : place + 2]
            finalists = np.concatenate([finalists, self._counted((near[1:] + near[:-1]) / 2, shots)])
        return self._sharpened(finalists[[finalists[:, 2].argmax()]], shots, (1 / 24,)).ravel()

    def _counted(self, points: Array, shots: int) -> Array:
        """Rows of speed, elevation and chance. The map's speeds stay the limits, as a player has limits."""
        launches = np.column_stack([points[:, 0].clip(self.speeds[0], self.speeds[-1]), points[:, 1]])
        return np.column_stack([launches, self.chances(launches, shots)])

    def _sharpened(self, points: Array, shots: int, strides: tuple[float, ...]) -> Array:
        """Move each point to a better speed, if one lies a stride to either side. Strides are in speed steps."""
        for stride in strides if self.speed_step else ():
            shift = np.array([stride * self.speed_step, 0, 0])
            tried = np.stack([points, self._counted(points - shift, shots), self._counted(points + shift, shots)])
            points = tried[tried[..., 2].argmax(axis=0), np.arange(len(points))]
        return points

    def _followed(self, ridge: Array) -> Array:
        """Add rows after the last for as long as the ridge rises."""
        while self.elevation_limits and len(ridge) > 1:
            top, last, ahead = ridge[:, 2].max(), ridge[-1], 2 * ridge[-1] - ridge[-2]
            luck = math.sqrt(top * (1 - top) / self.shots)
            rises = last[2] >= top - luck and last[2] > ridge[-1 - _RISE_ROWS :][0, 2]
            if not (rises and self.elevation_limits[0] <= ahead[1] <= self.elevation_limits[1]):
                break
            starts = ahead[None] if self.speed_step else np.column_stack(np.broadcast_arrays(self.speeds, ahead[1]))
            row = self._sharpened(self._counted(starts, self.shots), self.shots, (1 / 3, 1 / 9))
            ridge = np.vstack([ridge, row[row[:, 2].argmax()]])
        return ridge


def _middle_of_the_best(probability: Array) -> tuple[int, int]:
    """The row and column of the best cell. Of equals, as on a plateau, the one farthest from any worse."""
    from scipy.ndimage import distance_transform_edt

    best = np.pad(probability == probability.max(), 1)
    return divmod(int(np.argmax(np.asarray(distance_transform_edt(best))[1:-1, 1:-1])), len(probability.T))
