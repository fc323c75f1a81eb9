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
from carom.solvers.fit.points import LEAST_NOISE, Mask, Points
from carom.solvers.fit.unknowns import Unknowns

_MEDIAN_DISTANCE = {1: 0.6745, 2: 1.1774, 3: 1.5382}
"""Of a standard normal point from its mean, by the number of axes."""
_OUTLIER_DISTANCE = 5.0
"""Standard deviations. Chance puts fewer than two in 100,000 points so far out."""
_SOFT_DISTANCE = 2.5
"""Standard deviations at which Cauchy's weight is a half."""
HARMLESS_RUN = 2
"""Outliers in a row that are still taken for a slip of the tracker."""
SLIGHT_MISS = 0.01
"""Of the track's extent. Real balls differ from any model by about this much."""
_BOLDNESS = 100.0
_FEWEST_TO_REJECT = 7
_LEAST_DAMPING, _DAMPING_FACTOR, _MOST_RETRIES = 1e-13, 10.0, 9
_CORRECTIONS = 3
"""A long step leaves a curved valley. Steps from there on the old slopes lead back to it, and cost little."""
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

    @property
    def _spare_points(self) -> float:
        return max(len(self.points) - len(self.unknowns.free) / self.misses.shape[1], 1)

    def robust_noise(self, share: float = 0.5) -> float:
        """The noise on one axis, judged by this share of the points, past those that any fit could meet."""
        (count, axes), spare = self.misses.shape, self._spare_points
        rank = min(int(count - (1 - share) * spare), count - 1)
        typical = math.sqrt(np.partition(self.squares, rank)[rank]) / _MEDIAN_DISTANCE[axes]
        return max(typical * (1 + 2 / spare), self.points.least_noise)

    @cached_property
    def inliers(self) -> Mask:
        if len(self.points) < _FEWEST_TO_REJECT:
            return np.ones(len(self.points), bool)
        # With few points, a low estimate of the noise is common, and must not cost a good point.
        doubt = 1 + _FEWEST_TO_REJECT / self._spare_points
        near = self.squares <= (_OUTLIER_DISTANCE * doubt * self.robust_noise()) ** 2
        for run in _runs(~near):
            # A stretch that strays only a little is the model's fault, and the fit must not dodge it.
            slight = self.squares[run].max() < (SLIGHT_MISS * self.points.extent) ** 2
            near[run] = slight and run.stop - run.start > HARMLESS_RUN
        return near

    @property
    def rms(self) -> float:
        return math.sqrt(self.squares[self.inliers].mean())

    @cached_property
    def redundancy(self) -> float:
        """How many points count as one, because successive residuals are alike. It is 1 for pure noise."""
        misses = self.misses[self.inliers]
        if self.rms < 2 * self.points.least_noise:
            return 1.0
        correlation = 1 - np.mean(np.diff(misses, axis=0) ** 2) / (2 * np.mean(misses**2))
        if correlation < _CHANCE_CORRELATION / math.sqrt(misses.size):
            return 1.0
        most = max(len(misses) / _FEWEST_INDEPENDENT, 1)
        return float(min((1 + correlation) / max(1 - correlation, 1 / len(misses)), most))

    @cached_property
    def stray_run(self) -> slice:
        """The longest run of outliers in a row."""
        return max(_runs(~self.inliers), key=lambda run: run.stop - run.start, default=slice(0, 0))

    @property
    def longest_stray(self) -> int:
        return int(self.stray_run.stop - self.stray_run.start)

    @property
    def meets_ends(self) -> bool:
        """Outliers at either end may be the far side of a bounce that was missed."""
        return bool(self.inliers[0] and self.inliers[-1])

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


def _runs(mask: Mask) -> list[slice]:
    edges = np.flatnonzero(np.diff(np.concatenate([[False], mask, [False]])))
    return [slice(*run) for run in edges.reshape(-1, 2).tolist()]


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
    return trial.inliers / (variance * trial.redundancy)


REACH = Effort(lambda trial: _softly(trial, 0.85), least_gain=3.0, most_steps=12)
"""Lenient, so that points which the guess misses still pull on it."""
VENTURE = Effort(lambda trial: _BOLDNESS * _softly(trial, 0.85), least_gain=_BOLDNESS / 2, most_steps=12)
"""Nearly ignores the prior. A bad fit passes for noise, which would hold the spin where it is."""
SIFT = Effort(lambda trial: _softly(trial, 0.5), least_gain=1.0, most_steps=20)
"""Lets go of outliers, up to nearly half of the points."""
INSIST = Effort(lambda trial: _softly(trial, 1.0), least_gain=0.01, most_steps=12)
"""Counts every point, to find out whether those that were let go can be met after all."""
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
        damping = _LEAST_DAMPING
        for _ in range(effort.most_steps):
            slopes = trial.slopes() if slopes is None else slopes
            better, damping = _step(trial, slopes, effort, damping)
            if better is None:
                break
            trial, slopes = better, None
    return trial


class _Bowl:
    """The cost near a trial, as a quadratic in the entries that are not pressed against a bound."""

    def __init__(self, trial: Trial, slopes: Array, weights: Array) -> None:
        self._slopes, self._weights, unknowns = slopes, weights, trial.unknowns
        at_low, at_high = trial.values <= unknowns.low, trial.values >= unknowns.high
        self._loose = ~np.where(self._pull(trial) < 0, at_low[unknowns.free], at_high[unknowns.free])
        curvature = (information(slopes, weights) + unknowns.precision)[self._loose][:, self._loose]
        self._scale = np.sqrt(np.diag(curvature))
        sizes, self._directions = np.linalg.eigh(curvature / np.outer(self._scale, self._scale))
        self.sizes = np.maximum(sizes, _LEAST_DAMPING)

    def _pull(self, trial: Trial) -> Array:
        from_points = self._slopes.reshape(len(self._slopes), -1) @ (trial.misses * self._weights[:, None]).ravel()
        return np.asarray(from_points - trial.unknowns.precision @ trial.offset)

    def _along(self, trial: Trial) -> Array:
        return (self._pull(trial)[self._loose] / self._scale) @ self._directions  # type: ignore[no-any-return]

    def cost(self, trial: Trial) -> float:
        return float(self._weights @ trial.squares) + trial.surprise

    def promise(self, trial: Trial) -> float:
        """The fall in cost at the bottom."""
        return float((self._along(trial) ** 2 / self.sizes).sum())

    def step(self, trial: Trial, damping: float) -> Trial | None:
        values, change = trial.values.copy(), self._along(trial) / (self.sizes + damping)
        values[trial.unknowns.free[self._loose]] += self._directions @ change / self._scale
        return attempt(trial.unknowns, trial.points, values)


def _step(trial: Trial, slopes: Array, effort: Effort, damping: float) -> tuple[Trial | None, float]:
    """A trial of lower cost, unless there is too little to gain, and the damping for the next step."""
    bowl = _Bowl(trial, slopes, effort.weigh(trial))
    if bowl.promise(trial) < effort.least_gain:
        return None, damping
    cost = bowl.cost(trial)
    for retry in range(_MOST_RETRIES):
        moved = bowl.step(trial, damping)
        for _ in range(_CORRECTIONS):
            if moved is None or bowl.cost(moved) < cost:
                break
            corrected = bowl.step(moved, max(damping, _DAMPING_FACTOR**2 * bowl.sizes[0]))
            moved = corrected if corrected and bowl.cost(corrected) < bowl.cost(moved) / 2 else None
        if moved is not None and (gain := cost - bowl.cost(moved)) > 0:
            stalled = retry > 0 and gain < effort.least_gain / _DAMPING_FACTOR
            return None if stalled else moved, max(damping / _DAMPING_FACTOR, _LEAST_DAMPING)
        damping = max(damping * _DAMPING_FACTOR, bowl.sizes[0])
    return None, damping
