"""Robust least squares with a prior, by Levenberg and Marquardt's method.

SciPy's solver needs a fixed cost. Here the noise is unknown, and it sets both which points are outliers and
how hard the prior pulls, so it is estimated afresh at every step. On exact data the prior's pull vanishes.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from carom.model.checks import Array
from carom.solvers.fitting.points import LEAST_NOISE, Mask, Points
from carom.solvers.fitting.unknowns import Unknowns

_MEDIAN_DISTANCE = {1: 0.6745, 2: 1.1774, 3: 1.5382}
"""Of a standard normal point from its mean, by the number of axes."""
_OUTLIER_DISTANCE = 5.0
"""Standard deviations. Chance puts fewer than two in 100,000 points so far out."""
_SOFT_DISTANCE = 2.5
"""Standard deviations at which Cauchy's weight is a half."""
_FEWEST_TO_REJECT = 7
_FIRST_DAMPING, _LEAST_DAMPING, _DAMPING_FACTOR, _MOST_RETRIES = 1e-6, 1e-12, 10.0, 9
_CHANCE_CORRELATION = 2.5
"""Standard errors within which a correlation between successive residuals is taken for chance."""
_FEWEST_INDEPENDENT = 3


@dataclass(frozen=True, eq=False)
class Trial:
    """One value of the unknowns, and how well it follows the points."""

    unknowns: Unknowns
    points: Points
    values: Array
    path: Array

    @cached_property
    def misses(self) -> Array:
        """Measured less fitted, on the axes that were seen."""
        return (self.points.positions - self.path)[:, self.points.seen]

    @cached_property
    def squares(self) -> Array:
        return np.einsum("ij,ij->i", self.misses, self.misses)  # type: ignore[no-any-return]

    def robust_noise(self, share: float = 0.5) -> float:
        """The noise on one axis, judged by this share of the points, past those that any fit could meet."""
        count, axes = self.misses.shape
        spare = max(count - len(self.unknowns.free) / axes, 1)
        rank = min(int(count - (1 - share) * spare), count - 1)
        typical = math.sqrt(np.partition(self.squares, rank)[rank]) / _MEDIAN_DISTANCE[axes]
        return max(typical * (1 + 2 / spare), LEAST_NOISE)

    @cached_property
    def inliers(self) -> Mask:
        if len(self.points) < _FEWEST_TO_REJECT:
            return np.ones(len(self.points), bool)
        return self.squares <= (_OUTLIER_DISTANCE * self.robust_noise()) ** 2

    @property
    def rms(self) -> float:
        return math.sqrt(self.squares[self.inliers].mean())

    @cached_property
    def redundancy(self) -> float:
        """How many points count as one, because successive residuals are alike. It is 1 for pure noise."""
        misses = self.misses[self.inliers]
        if self.rms < 2 * LEAST_NOISE:
            return 1.0
        correlation = 1 - np.mean(np.diff(misses, axis=0) ** 2) / (2 * np.mean(misses**2))
        if correlation < _CHANCE_CORRELATION / math.sqrt(misses.size):
            return 1.0
        most = max(len(misses) / _FEWEST_INDEPENDENT, 1)
        return float(min((1 + correlation) / max(1 - correlation, 1 / len(misses)), most))

    @cached_property
    def stray_run(self) -> slice:
        """The longest run of outliers in a row."""
        edges = np.flatnonzero(np.diff(np.concatenate([[True], self.inliers, [True]]))).reshape(-1, 2)
        return slice(*max(edges.tolist(), key=lambda run: run[1] - run[0], default=(0, 0)))

    @cached_property
    def offset(self) -> Array:
        """The free entries, from the prior's centre."""
        return (self.values - self.unknowns.centre)[self.unknowns.free]

    @property
    def surprise(self) -> float:
        """The prior's share of the cost."""
        return float(self.offset @ self.unknowns.precision @ self.offset)

    @cached_property
    def badness(self) -> float:
        """A negative log likelihood with heavy tails, by which trials on the same points are compared."""
        axes = self.misses.shape[1]
        return float(axes * np.log(self.squares + axes * self.robust_noise() ** 2).sum()) / 2

    def slopes(self) -> Array:
        return self.unknowns.slopes(self.values, self.points.times, self.path)[..., self.points.seen]


def attempt(unknowns: Unknowns, points: Points, values: Array) -> Trial | None:
    values = np.clip(values, unknowns.low, unknowns.high)
    path = unknowns.path(values, points.times)
    return None if path is None else Trial(unknowns, points, values, path)


class Effort(NamedTuple):
    """How a descent weighs points, and when it ends.

    Attributes:
        weigh: Gives each point's weight, as one over its variance.
        least_gain: The fall in chi-squared that is worth another step.
    """

    weigh: Callable[[Trial], Array]
    least_gain: float
    most_steps: int


def _softly(trial: Trial, share: float) -> Array:
    variance = trial.robust_noise(share) ** 2
    return 1 / (variance + trial.squares / _SOFT_DISTANCE**2)


def spare_values(trial: Trial) -> float:
    """The degrees of freedom that are left to judge the noise by."""
    return float(max(trial.misses[trial.inliers].size - len(trial.unknowns.free), 1))


def _strictly(trial: Trial) -> Array:
    variance = max(trial.squares[trial.inliers].sum() / spare_values(trial), LEAST_NOISE**2)
    return trial.inliers / (variance * trial.redundancy)  # type: ignore[no-any-return]


REACH = Effort(lambda trial: _softly(trial, 0.85), least_gain=3.0, most_steps=12)
"""Lenient, so that points which the guess misses still pull on it."""
SIFT = Effort(lambda trial: _softly(trial, 0.5), least_gain=1.0, most_steps=20)
"""Lets go of outliers, up to nearly half of the points."""
SETTLE = Effort(_strictly, least_gain=0.003, most_steps=25)
"""Plain least squares on the inliers."""


def information(slopes: Array, weights: Array) -> Array:
    """J' W J, for weights by point, or by point and axis."""
    weighted = slopes * weights.reshape(len(weights), -1)
    return weighted.reshape(len(slopes), -1) @ slopes.reshape(len(slopes), -1).T


def descend(trial: Trial, *efforts: Effort) -> Trial:
    """Improve a trial with each effort in turn."""
    slopes = None
    for effort in efforts:
        damping = _FIRST_DAMPING
        for _ in range(effort.most_steps):
            slopes = trial.slopes() if slopes is None else slopes
            better, damping = _step(trial, slopes, effort, damping)
            if better is None:
                break
            trial, slopes = better, None
    return trial


def _step(trial: Trial, slopes: Array, effort: Effort, damping: float) -> tuple[Trial | None, float]:
    """A trial of lower cost, unless there is too little to gain, and the damping for the next step."""
    unknowns, weights = trial.unknowns, effort.weigh(trial)
    free, cost = unknowns.free, weights @ trial.squares + trial.surprise
    pull = np.tensordot(slopes, trial.misses * weights[:, None]) - unknowns.precision @ trial.offset
    pinned = np.where(pull < 0, (trial.values <= unknowns.low)[free], (trial.values >= unknowns.high)[free])
    curvature = (information(slopes, weights) + unknowns.precision)[~pinned][:, ~pinned]
    pull, scale = pull[~pinned], np.sqrt(np.diag(curvature))
    sizes, directions = np.linalg.eigh(curvature / np.outer(scale, scale))
    sizes, along = np.maximum(sizes, _LEAST_DAMPING), (pull / scale) @ directions
    if along @ (along / sizes) < effort.least_gain:
        return None, damping
    for _ in range(_MOST_RETRIES):
        values = trial.values.copy()
        values[free[~pinned]] += directions @ (along / (sizes + damping)) / scale
        moved = attempt(unknowns, trial.points, values)
        if moved is not None and (gain := cost - weights @ moved.squares - moved.surprise) > 0:
            stalled = gain < effort.least_gain / _DAMPING_FACTOR and damping > _FIRST_DAMPING
            return None if stalled else moved, max(damping / _DAMPING_FACTOR, _LEAST_DAMPING)
        damping = max(damping * _DAMPING_FACTOR, sizes[0])
    return None, damping
