"""A bounce that comes after only a few points, which show little of the launch.

The rest of the track shows what the bounce made of it, and that has several causes: a ball that grips the ground and
one that slides over it can leave alike from very different spins. So the range of topspin is tried rung by rung.
"""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from carom.model.checks import Array
from carom.solvers.fit.descent import (
    SETTLE,
    Candidate,
    Effort,
    attempt,
    descend,
    information,
    inverted,
    softly,
    spare_values,
)
from carom.solvers.fit.unknowns import (
    CLIMB,
    COUNT,
    GROUND_HEIGHT,
    HEIGHT,
    POSITION,
    RESTITUTION,
    SPIN,
    topspin_axis,
)

_OPEN_SHARE = 0.15
"""Of the prior's spread. A flight that shows its topspin more closely than this leaves the bounce only one cause."""
_TRIALS = (-1.6, -0.6, 0.6, 1.6)
"""Topspin to start again from, in spreads of the prior."""
_SPACING, _RUNGS = 0.5, 6
"""In the same measure; and how many rungs lie to each side."""
_WIDTH = _SPACING / math.sqrt(math.tau)
"""Of the bell that holds a fit near its rung. The bells add up to about 1 everywhere."""
_OUTLIER_COST, _CLEAR_GAIN = 30.0, 9.0
"""Of chi-squared: the most that one point counts for, and what it takes to believe in a bounce after the first."""
_LEAST_EXCESS = 2.3
"""Standard errors. A bounce pushes mostly upward, so a point before it lies above the rise that follows."""
_OWN_RANGE = 2.5
"""Standard errors of topspin. The fit's own errors cover the rungs within them."""
_LEAST_RESTITUTION, _MOST_GAIN = 0.1, 600.0


def likeliest(best: Candidate) -> Candidate:
    """The fit itself, unless a better one lies at another spin, or has a bounce just after the first point."""
    if not _may_bounce(best):
        return best
    rival = _bounced_first(best)
    if rival and _cost(rival, _variance(best)) < _cost(best, _variance(best)) - _CLEAR_GAIN:
        best = descend(rival, SETTLE)
    if not _hides_topspin(best):
        return best
    variance = _variance(best)
    held = [_at_rung(best, best.values, rung, variance) for rung in _TRIALS]
    freed = [descend(replace(each, unknowns=best.unknowns), _seeking(variance)) for each in held if each]
    rival = min(freed, key=lambda each: _cost(each, variance), default=best)
    return descend(rival, SETTLE) if _cost(rival, variance) < _cost(best, variance) - 1 else best


def spread_of_rivals(best: Candidate, own: Array) -> Array:
    """What other spins add to the fit's `own` covariance."""
    spread = np.zeros((COUNT, COUNT))
    if not (_may_bounce(best) and _hides_topspin(best)):
        return spread
    variance, axis, free, total = _variance(best), topspin_axis(best.values), best.unknowns.free, 0.0
    sharpness = np.linalg.slogdet(information(best.slopes, best.inliers / variance) + best.unknowns.precision)[1]
    least = _cost(best, variance) + sharpness
    for rung, held in _ladder(best, variance):
        curvature = information(held.slopes, held.inliers / variance) + held.unknowns.precision
        cost = _cost(replace(held, unknowns=best.unknowns), variance) + ((_rung_of(best, held) - rung) / _WIDTH) ** 2
        cost += np.linalg.slogdet(curvature)[1]  # a wider minimum holds more of the chance
        chance, step = math.exp(min(least - cost, _MOST_GAIN) / 2), held.values - best.values
        total += chance
        if (axis @ step[SPIN]) ** 2 > _OWN_RANGE**2 * axis @ own[SPIN, SPIN] @ axis:
            spread += chance * np.outer(step, step)
            spread[np.ix_(free, free)] += chance * inverted(curvature)
    to_frame = np.eye(COUNT)
    to_frame[HEIGHT, GROUND_HEIGHT] = 1
    return np.asarray(to_frame @ spread @ to_frame.T / (total or 1))


def _may_bounce(best: Candidate) -> bool:
    """Exact points leave no doubt, and one camera's pixels have a search of their own."""
    points, unknowns = best.points, best.unknowns
    exact = best.inliers.all() and best.rms < 2 * points.least_noise
    return bool(unknowns.grounded and points.seen[2] and not (unknowns.supported or points.hides_depth or exact))


def _hides_topspin(best: Candidate) -> bool:
    """Whether the points before the first bounce leave it open, so that it is read off the bounce."""
    rises, axis = np.append(best.values[CLIMB], np.diff(best.path[:, 2])) > 0, np.zeros(COUNT)
    turns, axis[SPIN], free = np.flatnonzero(~rises[:-1] & rises[1:]), topspin_axis(best.values), best.unknowns.free
    if not (len(turns) and axis[free].any()):
        return False
    weights = (best.inliers & (np.arange(len(rises)) < turns[0])) / _variance(best)
    doubt = axis[free] @ inverted(information(best.slopes, weights) + best.unknowns.precision) @ axis[free]
    return bool(doubt > (_OPEN_SHARE * best.unknowns.spread[SPIN.start]) ** 2)


def _bounced_first(best: Candidate) -> Candidate | None:
    """With a bounce between the first two points, if the fit rises from the ground there and misses the first."""
    values, lapse, variance = best.values.copy(), float(best.points.times[1]), _variance(best)
    height = best.path[1, 2] - values[GROUND_HEIGHT] - best.unknowns.ball.radius
    if not 0 < height < 1.5 * values[CLIMB] * lapse or best.squares[0] < _CLEAR_GAIN / 2 * variance:
        return None
    if _first_excess(best, variance) < _LEAST_EXCESS:
        return None
    fall = values[CLIMB] / max(values[RESTITUTION], _LEAST_RESTITUTION)
    values[POSITION] = best.points.positions[0] - (0, 0, values[GROUND_HEIGHT])
    values[HEIGHT], values[CLIMB] = max(values[HEIGHT], best.unknowns.ball.radius + 0.1 * fall * lapse), -fall
    start = attempt(best.unknowns, best.points, values)
    return start and descend(start, _plainly(best, variance), _seeking(variance))


def _first_excess(best: Candidate, variance: float) -> float:
    """How far the first point lies above the flight that the others show, in standard errors."""
    weights, slopes, precision = best.inliers / variance, best.slopes, best.unknowns.precision
    weights[0] = 0
    pull = slopes.reshape(len(slopes), -1) @ (best.misses * weights[:, None]).ravel() - precision @ best.offset
    sway = slopes[:, 0, -1] @ inverted(information(slopes, weights) + precision)
    return float((best.misses[0, -1] - sway @ pull) / math.sqrt(variance + sway @ slopes[:, 0, -1]))


def _ladder(best: Candidate, variance: float) -> Iterator[tuple[float, Candidate]]:
    """Outward from the fit, so that each rung starts from the last."""
    nearest = int(np.clip(round(_rung_of(best, best) / _SPACING), -_RUNGS, _RUNGS))
    for places in (range(nearest, _RUNGS + 1), range(nearest - 1, -_RUNGS - 1, -1)):
        values = best.values
        for rung in np.multiply(places, _SPACING).tolist():
            if held := _at_rung(best, values, rung, variance):
                values = held.values
                yield rung, held


def _rung_of(best: Candidate, other: Candidate) -> float:
    unknowns = best.unknowns
    return float(topspin_axis(best.values) @ ((other.values - unknowns.centre)[SPIN] / unknowns.spread[SPIN]))


def _at_rung(best: Candidate, start: Array, rung: float, variance: float) -> Candidate | None:
    unknowns, values = best.unknowns, start.copy()
    entries = np.intersect1d(range(SPIN.start, SPIN.stop), unknowns.free)
    axis, spread = topspin_axis(best.values)[entries - SPIN.start], unknowns.spread[SPIN.start]
    bell = axis / (_WIDTH * spread)
    covariance = np.linalg.inv(np.linalg.inv(unknowns.prior[np.ix_(entries, entries)]) + np.outer(bell, bell))
    centre = unknowns.centre[entries] + covariance @ bell * (rung / _WIDTH)
    values[entries] += axis * (axis @ (centre - values[entries]))
    held = attempt(unknowns.knowing(entries, centre, covariance), best.points, values)
    return held and descend(held, _plainly(best, variance))


def _variance(best: Candidate) -> float:
    own = best.rms**2 * np.count_nonzero(best.inliers) / spare_values(best)
    return float((own + best.points.least_noise**2) * best.redundancy)


def _plainly(best: Candidate, variance: float) -> Effort:
    """Outliers at the start count, as they may be all that shows the launch."""
    weights = (best.inliers | (np.arange(len(best.points)) < best.inliers.argmax())) / variance
    return Effort(lambda _: weights, least_gain=0.3, most_steps=8)


def _seeking(variance: float) -> Effort:
    return Effort(lambda each: softly(each, 4 * variance) * 4, least_gain=0.3, most_steps=8)


def _cost(candidate: Candidate, variance: float) -> float:
    return float(np.minimum(candidate.squares / variance, _OUTLIER_COST).sum()) + candidate.surprise
