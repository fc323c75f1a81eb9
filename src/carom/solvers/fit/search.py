"""Finds the best fit among several starts.

A bounce gives least squares many false minima. So each start is read off one arc, and the fit takes in the
rest of the track a stretch at a time. The search ends with the first start that leaves only noise.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from carom.model.checks import Array
from carom.model.errors import InputError
from carom.solvers.fit.arcs import Arc, meeting, spans_between_bounces
from carom.solvers.fit.descent import (
    HARMLESS_RUN,
    INSIST,
    REACH,
    SETTLE,
    SIFT,
    SLIGHT_MISS,
    VENTURE,
    Candidate,
    Effort,
    attempt,
    descend,
)
from carom.solvers.fit.early import likeliest
from carom.solvers.fit.points import Points
from carom.solvers.fit.unknowns import (
    CLIMB,
    GROUND_HEIGHT,
    HEIGHT,
    POSITION,
    RESTITUTION,
    SPIN,
    VELOCITY,
    Unknowns,
    topspin_axis,
)

_MOST_SEARCHED = 300
"""Points. A longer track is thinned for the search, and used whole in the last descent."""
_SURE_ARC = 6
"""Points that give a velocity to start from."""
_GROWTH = 1.7
_CLOSE = SLIGHT_MISS / 2
"""Of the track's extent: the residual of a fit that has surely found the right arcs."""
_CLEARLY_BETTER = 8.0
"""The fall in negative log likelihood for which the scene's own ground is given up."""
_SAME_MINIMUM, _AGREEING_STARTS = 3.0, 3
"""Starts that end within this much of the best likelihood agree with it, and so many end the search."""
_LEAST_RESTITUTION = 0.1
_TRIAL_SPINS = (1.5, -1.5)
"""Topspin to start again from, in spreads of the prior."""
_NOISE_MARGIN, _END_MARGIN = 4.0, 12.0
"""Standard deviations."""


class _Start(NamedTuple):
    unknowns: Unknowns
    values: Array
    stages: list[int]
    """How many points each descent takes in, before the one on all of them."""
    effort: Effort = REACH


def best_fit(unknowns: Unknowns, points: Points, *, ground_may_move: bool) -> Candidate:
    """With `ground_may_move`, a track that contradicts the scene's ground gets another, or none."""
    best = _Search(unknowns, points.thinned(_MOST_SEARCHED), ground_may_move).run()
    best = best and attempt(best.unknowns, points, best.values)
    if best is None:
        raise InputError(
            f"No flight can start from {points.positions[0].round(4).tolist()} in this scene. Check that the "
            "track is in metres and seconds, and starts clear of every solid."
        )
    return likeliest(descend(_whole_if_close(best), SETTLE))


def _whole_if_close(candidate: Candidate) -> Candidate:
    """A fit that follows all of a real track closely says more than one that is exact on a part of it."""
    if candidate.longest_stray <= HARMLESS_RUN:
        return candidate
    whole = descend(candidate, INSIST)
    closely = whole.longest_stray <= HARMLESS_RUN and whole.rms < _CLOSE * candidate.points.extent
    return whole if closely else candidate


class _Search:
    def __init__(self, unknowns: Unknowns, points: Points, ground_may_move: bool) -> None:
        self.unknowns, self.points, self.ground_may_move = unknowns, points, ground_may_move
        self.radius, self.gravity = unknowns.ball.radius, unknowns.scene.gravity
        spans = spans_between_bounces(points)
        self.arcs = [Arc(points, span, self.gravity) for span in spans[:2]]
        self.arc_ends = [span.stop for span in spans[:-1]]
        self.rise = float(np.ptp(points.smooth[:, 2]))
        self.best: Candidate | None = None
        self.tried: list[Candidate] = []

    def run(self) -> Candidate | None:
        costs = []
        for start in self._starts():
            if (candidate := self._follow(start)) is None:
                continue
            self.tried.append(candidate)
            costs.append(self._cost(candidate))
            if self.best is None or self._beats(candidate, self.best):
                self.best = candidate
            agreed = sum(cost < min(costs) + _SAME_MINIMUM for cost in costs) >= _AGREEING_STARTS
            settled = agreed and self._is_close(self.best) and not self._ground_untried
            if settled or self._leaves_only_noise(self.best):
                break
        return self.best

    def _follow(self, start: _Start) -> Candidate | None:
        values = start.values
        for count in start.stages:
            if candidate := attempt(start.unknowns, self.points.take(slice(count)), values):
                values = descend(candidate, REACH, SIFT).values
        candidate = attempt(start.unknowns, self.points, values)
        return candidate and descend(candidate, start.effort, SIFT)

    def _cost(self, candidate: Candidate) -> float:
        own, asked = candidate.unknowns, self.unknowns
        moved_ground = (own.grounded, own.extras) != (asked.grounded, asked.extras)
        return candidate.badness + candidate.surprise / 2 + moved_ground * _CLEARLY_BETTER * candidate.redundancy

    def _beats(self, candidate: Candidate, best: Candidate) -> bool:
        """The scene's ground is not kept at the price of a bounce that throws out the points beyond it."""
        spares_ends = not candidate.unknowns.grounded and candidate.meets_ends and not best.meets_ends
        return self._cost(candidate) < self._cost(best) or (spares_ends and candidate.badness < best.badness)

    def _is_close(self, candidate: Candidate) -> bool:
        return candidate.meets_ends and candidate.rms < _CLOSE * self.points.extent

    def _is_enough(self, candidate: Candidate | None) -> bool:
        """Whether it misses by little more than the points scatter, as the right fit of a real ball does."""
        if candidate is None or candidate.robust_noise() > _NOISE_MARGIN * self.points.height_noise:
            return False
        ends = np.sqrt(candidate.squares[[0, -1]].max())
        slight = min(SLIGHT_MISS * self.points.extent, _END_MARGIN * candidate.robust_noise())
        return candidate.rms < _CLOSE * self.points.extent and (candidate.meets_ends or ends < slight)

    def _is_confirmed(self) -> bool:
        """Whether starts from both sides of a bounce led to one path, and that follows the whole track."""
        best = self.best
        if best is None or len(self.arcs) < 2 or best.rms > _CLOSE * self.points.extent:
            return False
        gaps = (np.linalg.norm(candidate.path - best.path) / np.sqrt(len(self.points)) for candidate in self.tried)
        return best.longest_stray <= HARMLESS_RUN and sum(gap < best.rms for gap in gaps) >= _AGREEING_STARTS

    @property
    def _ground_untried(self) -> bool:
        """Whether the best fit meets the ground or is poor, and no start has yet let the ground move."""
        best = self.best
        if best is None or not (self.ground_may_move and self.points.seen[2]):
            return False
        touches = best.unknowns.grounded and self._clearance(best) < self._ground_doubt()
        matters = touches or not self._is_close(best)
        return matters and not any("ground_height" in candidate.unknowns.extras for candidate in self.tried)

    def _leaves_only_noise(self, candidate: Candidate) -> bool:
        patternless = candidate.meets_ends and candidate.redundancy == 1 and candidate.longest_stray <= HARMLESS_RUN
        return patternless and candidate.robust_noise() < _NOISE_MARGIN * self.points.height_noise

    def _starts(self) -> Iterator[_Start]:
        """The likeliest first. Later ones build on the best so far."""
        unknowns = self.unknowns
        if unknowns.grounded and self._stays_level():
            yield from self._rolling_starts()
        if len(self.arcs) > 1 and unknowns.grounded:
            yield from self._bouncing_starts()
        elif not unknowns.scene.solids and (flight := self._flight()):
            clear = not unknowns.grounded or self._clearance(flight) > 0
            # Lift can stand in for gravity, drag or wind, so with those free there may be a better minimum.
            only_minimum = self._is_close(flight) and not unknowns.extras
            if clear and not self.arc_ends and (only_minimum or self._is_enough(flight)):
                self.best = replace(flight, unknowns=unknowns)
                return
            yield from self._grazing_starts(flight)
            if self.best is not None and not self.best.unknowns.grounded and self._is_close(self.best):
                return
        if self._is_enough(self.best):
            return
        if self.best is not None and not self.best.meets_ends:
            yield _Start(self.best.unknowns, self.best.values, [], INSIST)
        if self._is_confirmed():
            return
        if self.best is None or not self._is_close(self.best):
            yield _Start(unknowns, self._read(self._opening(), unknowns.centre), self._growing())
        if self._ground_untried:
            yield from self._dead_landing_starts()
        for share in _TRIAL_SPINS if self.best else ():
            yield self._respun(share)

    def _stays_level(self) -> bool:
        """Whether the height varies too little for a flight of this length."""
        most = self.radius / 2 + _NOISE_MARGIN * self.points.height_noise
        return self.rise < min(most, self.gravity * float(self.points.times[-1]) ** 2 / 8)

    def _flight(self) -> Candidate | None:
        """The fit with no ground, which is smooth."""
        airborne = self.unknowns.varied(grounded=False)
        return self._follow(_Start(airborne, self._read(self.arcs[0], airborne.centre), []))

    def _clearance(self, flight: Candidate) -> float:
        return float(flight.path[:, 2].min() - flight.values[GROUND_HEIGHT] - self.radius)

    def _grazing_starts(self, flight: Candidate) -> Iterator[_Start]:
        """With no bounce in plain sight, one may hide at either end, or the ground may be elsewhere."""
        unknowns = self.unknowns
        if not self.ground_may_move or -self._clearance(flight) < self._ground_doubt():
            yield _Start(unknowns, flight.values, [])
            if unknowns.grounded and (values := self._read_back(self.arcs[0], unknowns.centre)) is not None:
                yield _Start(unknowns, values, [])
        if not self.ground_may_move:
            return
        if self._clearance(flight) <= 0:
            yield _Start(flight.unknowns, flight.values, [])
        run, free = flight.stray_run, unknowns.varied(free_ground=True)
        if flight.longest_stray < HARMLESS_RUN or (run.start > 0 and run.stop < len(self.points)):
            return
        guess = flight.values.copy()
        guess[GROUND_HEIGHT] = flight.path[run.start or run.stop - 1, 2] - self.radius
        guess[HEIGHT] -= guess[GROUND_HEIGHT]
        if (values := guess if run.start else self._read_back(self.arcs[0], guess)) is not None:
            yield _Start(free, values, [], INSIST)

    def _ground_doubt(self) -> float:
        """How far from the truth a first guess at the ground's height may be."""
        return self.radius + _NOISE_MARGIN * self.points.height_noise + self.rise / 4

    def _dead_landing_starts(self) -> Iterator[_Start]:
        """A ball that hardly bounces leaves no second arc to read the ground from, only its lowest point."""
        warm = self._on_free_ground(float(self.points.smooth[:, 2].min()) - self.radius)
        yield warm
        if self.best is not None and not self._is_close(self.best):
            guess = self.unknowns.centre.copy()
            guess[GROUND_HEIGHT] = warm.values[GROUND_HEIGHT]
            yield _Start(warm.unknowns, self._read(self._opening(), guess), self._growing())

    def _on_free_ground(self, height: float) -> _Start:
        """The best launch so far, over a ground that starts at this height and may move."""
        assert self.best is not None
        values = self.best.values.copy()
        values[HEIGHT] += values[GROUND_HEIGHT] - height
        values[GROUND_HEIGHT] = height
        return _Start(self.unknowns.varied(free_ground=True), values, [])

    def _respun(self, share: float) -> _Start:
        assert self.best is not None
        unknowns, values = self.best.unknowns, self.best.values.copy()
        values[SPIN] = topspin_axis(values) * share * unknowns.spread[SPIN] + unknowns.centre[SPIN]
        return _Start(unknowns, values, [], VENTURE)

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
            grounds.append((self.unknowns.varied(free_ground=True), found))
        for unknowns, values in grounds:
            if len(grounds) > 1 and abs(values[GROUND_HEIGHT] - found[GROUND_HEIGHT]) > self._ground_doubt():
                continue
            if unknowns is not self.unknowns and self.best and self.best.rms < _CLOSE * self.points.extent:
                yield self._on_free_ground(self.best.values[GROUND_HEIGHT])
                if self._is_enough(self.best) or self._is_confirmed():
                    continue
            forward = _Start(unknowns, self._read(first, values), self.arc_ends)
            if first.count >= _SURE_ARC:
                yield forward
                if self._is_enough(self.best):
                    continue
            if (back := self._read_back(second, values)) is not None:
                yield _Start(unknowns, back, self.arc_ends[1:])
            if first.count < _SURE_ARC:
                yield forward._replace(stages=self.arc_ends[1:])

    def _rolling_starts(self) -> Iterator[_Start]:
        values = self._read(self._opening(), self.unknowns.centre)
        values[HEIGHT], values[CLIMB] = self.radius, 0
        rolling = values.copy()
        rolling[SPIN] = topspin_axis(values) * np.linalg.norm(values[VELOCITY]) / self.radius
        supported = self.unknowns.varied(supported=True)
        yield _Start(supported, rolling, self._growing())
        yield _Start(supported, values, self._growing())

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
