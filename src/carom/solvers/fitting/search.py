"""Finds the best fit among several starts.

A bounce gives least squares many false minima. So each start is read off one arc, and the fit takes in the
rest of the track a stretch at a time. The search ends with the first start that leaves only noise.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from carom.model.checks import Array
from carom.model.errors import InputError
from carom.solvers.fitting.arcs import Arc, meeting, spans_between_bounces
from carom.solvers.fitting.descent import REACH, SETTLE, SIFT, Trial, attempt, descend
from carom.solvers.fitting.points import Points
from carom.solvers.fitting.unknowns import (
    CLIMB,
    GROUND_HEIGHT,
    HEIGHT,
    POSITION,
    RESTITUTION,
    SPIN,
    VELOCITY,
    Unknowns,
)

_MOST_SEARCHED = 300
"""Points. A longer track is thinned for the search, and used whole in the last descent."""
_SURE_ARC = 6
"""Points that give a velocity to start from."""
_GROWTH = 1.7
_CLEARLY_BETTER = 8.0
"""The fall in negative log likelihood for which the scene's own ground is given up."""
_HARMLESS_RUN = 2
"""Outliers in a row that are still taken for a fault of the tracker."""
_LEAST_RESTITUTION = 0.1
_TRIAL_SPINS = (1.5, -1.5)
"""Topspin to start again from, in spreads of the prior."""
_NOISE_MARGIN = 4.0
"""Standard deviations."""


class _Start(NamedTuple):
    unknowns: Unknowns
    values: Array
    stages: list[int]
    """How many points each descent takes in, before the one on all of them."""


def best_fit(unknowns: Unknowns, points: Points, *, ground_may_move: bool) -> Trial:
    """With `ground_may_move`, a track that contradicts the scene's ground gets another, or none."""
    best = _Search(unknowns, points.thinned(_MOST_SEARCHED), ground_may_move).run()
    best = best and attempt(best.unknowns, points, best.values)
    if best is None:
        raise InputError(
            f"No flight can start from {points.positions[0].round(4).tolist()} and last {points.times[-1]:g} s in "
            "this scene. Check that the track is in metres and seconds, and starts clear of every solid."
        )
    return descend(best, SETTLE)


class _Search:
    def __init__(self, unknowns: Unknowns, points: Points, ground_may_move: bool) -> None:
        self.unknowns, self.points, self.ground_may_move = unknowns, points, ground_may_move
        self.radius, self.gravity = unknowns.ball.radius, unknowns.scene.gravity
        spans = spans_between_bounces(points)
        self.arcs = [Arc(points, span, self.gravity) for span in spans[:2]]
        self.arc_ends = [span.stop for span in spans[:-1]]
        self.best: Trial | None = None

    def run(self) -> Trial | None:
        for start in self._starts():
            trial = self._follow(start)
            if trial is not None and (self.best is None or self._beats(trial, self.best)):
                self.best = trial
            if self.best is not None and self._leaves_only_noise(self.best):
                break
        return self.best

    def _follow(self, start: _Start) -> Trial | None:
        values = start.values
        for count in start.stages:
            if trial := attempt(start.unknowns, self.points.take(slice(count)), values):
                values = descend(trial, REACH).values
        trial = attempt(start.unknowns, self.points, values)
        return trial and descend(trial, REACH, SIFT)

    def _beats(self, trial: Trial, best: Trial) -> bool:
        def cost(of: Trial) -> float:
            moved_ground = of.unknowns is not self.unknowns
            return of.badness + of.surprise / 2 + moved_ground * _CLEARLY_BETTER * of.redundancy

        return cost(trial) < cost(best)

    def _leaves_only_noise(self, trial: Trial) -> bool:
        """Outliers at either end may be the far side of a bounce that was missed."""
        run = trial.stray_run
        at_ends = not (trial.inliers[0] and trial.inliers[-1])
        return (
            trial.redundancy == 1
            and run.stop - run.start <= _HARMLESS_RUN
            and not at_ends
            and (trial.robust_noise() < _NOISE_MARGIN * self.points.height_noise)
        )

    def _starts(self) -> Iterator[_Start]:
        unknowns, level = self.unknowns, np.ptp(self.points.smooth[:, 2])
        stays_low = level < self.radius / 2 + _NOISE_MARGIN * self.points.height_noise
        if unknowns.grounded and stays_low and self.gravity * self.points.times[-1] ** 2 / 8 > level:
            yield from self._rolling_starts()
        if len(self.arcs) > 1 and unknowns.grounded:
            yield from self._bouncing_starts()
        elif not unknowns.scene.solids and (yield from self._flying_starts()):
            return
        yield _Start(unknowns, self._read(self._opening(), unknowns.centre), self._growing())
        if self.best is not None:
            for share in _TRIAL_SPINS:
                values = self.best.values.copy()
                values[SPIN] = _topspin_axis(values) * share * unknowns.spread[SPIN] + unknowns.centre[SPIN]
                yield _Start(self.best.unknowns, values, [])

    def _flying_starts(self) -> Iterator[_Start]:
        """Starts for a track with no bounce in sight. Returns whether more would be in vain."""
        unknowns, airborne = self.unknowns, self.unknowns.with_ground(False)
        flight = self._follow(_Start(airborne, self._read(self.arcs[0], unknowns.centre), []))
        if flight is None:
            return False
        lowest = flight.path[:, 2].min() - unknowns.centre[GROUND_HEIGHT]
        if not unknowns.grounded or lowest > self.radius:
            self.best = Trial(unknowns, self.points, flight.values, flight.path)
            if flight.inliers[[0, -1]].all() and not self.arc_ends:
                return True
        else:
            yield _Start(unknowns, flight.values, [])
        if unknowns.grounded and (values := self._read_back(self.arcs[0], unknowns.centre)) is not None:
            yield _Start(unknowns, values, [])
        if self.ground_may_move and lowest <= self.radius:
            yield _Start(airborne, flight.values, [])
            return (
                bool(flight.inliers[[0, -1]].all())
                and self.best is not None
                and not self.best.unknowns.grounded
            )
        return False

    def _bouncing_starts(self) -> Iterator[_Start]:
        (first, second), guess = self.arcs, self.unknowns.centre.copy()
        time, height = meeting(first, second)
        fall, rise = first.state(time)[1][2], second.state(time)[1][2]
        if "restitution" in self.unknowns.extras and fall < 0 < rise:
            guess[RESTITUTION] = min(-rise / fall, 1)
        found = guess.copy()
        found[GROUND_HEIGHT] = height - self.radius
        grounds = [(self.unknowns, guess)]
        if "ground_height" in self.unknowns.extras:
            grounds.insert(0, (self.unknowns, found))
        elif self.ground_may_move:
            grounds.append((self.unknowns.with_ground(True, free=True), found))
        for unknowns, values in grounds:
            doubt = (
                self.radius + _NOISE_MARGIN * self.points.height_noise + np.ptp(self.points.smooth[:, 2]) / 4
            )
            if len(grounds) > 1 and abs(values[GROUND_HEIGHT] - found[GROUND_HEIGHT]) > doubt:
                continue
            forward = _Start(unknowns, self._read(first, values), self.arc_ends)
            if first.count >= _SURE_ARC:
                yield forward
            if (back := self._read_back(second, values)) is not None:
                yield _Start(unknowns, back, self.arc_ends[1:])
            if first.count < _SURE_ARC:
                yield forward._replace(stages=self.arc_ends[1:])

    def _rolling_starts(self) -> Iterator[_Start]:
        values = self._read(self._opening(), self.unknowns.centre)
        values[HEIGHT], values[CLIMB] = self.radius, 0
        rolling = values.copy()
        rolling[SPIN] = _topspin_axis(values) * np.linalg.norm(values[VELOCITY]) / self.radius
        yield _Start(self.unknowns, rolling, self._growing())
        yield _Start(self.unknowns, values, self._growing())

    def _opening(self) -> Arc:
        return Arc(self.points, slice(_SURE_ARC), self.gravity)

    def _growing(self) -> list[int]:
        counts = [_SURE_ARC]
        while counts[-1] < len(self.points):
            counts.append(round(counts[-1] * _GROWTH))
        return counts[:-1]

    def _read(self, arc: Arc, guess: Array) -> Array:
        return self._launched(guess, *arc.state(0))

    def _read_back(self, arc: Arc, guess: Array) -> Array | None:
        """The launch that would bounce into this arc."""
        time = arc.left_ground(guess[GROUND_HEIGHT] + self.radius)
        if time is None:
            return None
        position, velocity = arc.state(time)
        velocity[2] /= -max(guess[RESTITUTION], _LEAST_RESTITUTION)
        fall = np.array([0, 0, -self.gravity * time])
        return self._launched(guess, position - (velocity - fall / 2) * time, velocity - fall)

    def _launched(self, guess: Array, position: Array, velocity: Array) -> Array:
        values, seen = guess.copy(), self.points.seen
        values[POSITION] = np.where(seen, position, self.points.positions[0])
        values[VELOCITY] = np.where(seen, velocity, 0)
        values[HEIGHT] -= guess[GROUND_HEIGHT]
        return values


def _topspin_axis(values: Array) -> Array:
    x, y, _ = values[VELOCITY]
    return np.array([-y, x, 0]) / (np.hypot(x, y) or 1)  # type: ignore[no-any-return]
