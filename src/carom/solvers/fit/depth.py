"""Finds the best fit to one camera's pixels, by following the likeliest sketches down with the engine itself.

Pixels can leave two flights nearly alike, such as one that comes and one that goes. The likelier is returned, and
the others widen its errors.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple, cast

import numpy as np

from carom.model.checks import Array
from carom.model.errors import InputError
from carom.solvers.fit.descent import (
    HARMLESS_RUN,
    SETTLE,
    SLIGHT_MISS,
    Candidate,
    Effort,
    attempt,
    descend,
    softly,
    spare_values,
)
from carom.solvers.fit.pixels import Pixels
from carom.solvers.fit.points import Points
from carom.solvers.fit.resume import explains
from carom.solvers.fit.sketches import Physics, Sketch, sketches
from carom.solvers.fit.unknowns import (
    CLIMB,
    GRAVITY,
    GROUND_HEIGHT,
    HEIGHT,
    POSITION,
    RESTITUTION,
    SPIN,
    VELOCITY,
    Unknowns,
    topspin_axis,
)

_MOST_SEARCHED = 120
"""Points. A longer track is thinned for the search, and used whole in the last descent."""
_MOST_SKETCHES, _RIVAL_COST = 3, 12.0
"""How many sketches are followed, if their costs are within so much of the best one's."""
_TRIAL_SPINS = (1.0, -1.0)
"""Topspin to start from, in spreads of the prior."""
_STRONG_SPIN, _FIRMNESS = 1.4, 1000.0
"""The spin to start again from, in the same measure, and how much more firmly than by the prior it is first held."""
_FINE, _EXACT = 0.5, 0.002
"""Pixels. Few trackers are finer than the first."""
_SHRINKAGE, _GROWTH, _FEWEST_OPENING = 0.65, 1.35, 8
"""A track with many bounces is sketched by its opening points, and then taken in a stretch at a time."""
_NOISE_MARGIN, _SUSPECT_MARGIN = 2.5, 5.0
"""Standard deviations."""
_CLOSE, _FEW_POINTS = 2 * SLIGHT_MISS, 40
_OUTLIER_COST = 3.0
"""A false detection could have been anywhere in the picture, so one that lies near the path is unlikely."""
_NO_GROUND_COST = 4.0
"""The fall in negative log likelihood for which the ground is given up, as for a ball that misses the table."""
_RUNGS = np.array([0.025, 0.07, 0.14, 0.25, 0.4, 0.6])
"""Logarithms of the factors by which a flight is tried nearer to the camera, and farther from it."""
_OWN_WIDTH = 0.02
"""The range of depths, in the same measure, that a minimum stands for."""
_HOPELESS = 8.0
"""The rise in cost at which no further rung is tried."""
_LOOSEST = 2.0
"""Of the best fit's residual. A rung must not win by passing over the one point that shows a true bounce."""
_ROOM_POWER = 5
"""Three for the place, and two for the velocity across the line of sight."""
_SETTLED = 0.003
"""Of the track's extent. If other minima put the launch in no more doubt, new points need not try them again."""
_CLEAR_SHARE = 0.2
"""Of the track's time. A bounce nearer to an end than this may be only a way of fitting a little noise."""


class _Found(NamedTuple):
    """`cost` is a negative log probability. `held` are the unknowns that keep it at its depth, if it is no minimum."""

    cost: float
    candidate: Candidate
    search: "_Search"
    held: Unknowns | None = None


def best_in_depth(unknowns_for: Callable[[Pixels], Unknowns], pixels: Pixels, *, ground_may_move: bool) -> Candidate:
    """With `ground_may_move`, a flight may go on below the ground."""
    physics, found = _physics(unknowns_for(pixels)), list[_Found]()
    pixels = _with_suspects_tried(pixels, physics)
    for drawn in _openings(searched := pixels.thinned(_MOST_SEARCHED), physics):
        found += _Search(unknowns_for, searched, drawn, physics, ground_may_move).run()
        found.sort(key=lambda each: each.cost)
        if found and (_is_explained(found[0].candidate) or _is_close(found[0].candidate)):
            break
    found += found[0].search.respun(found[0].candidate) if found else ()
    found.sort(key=lambda each: each.cost)
    found += found[0].search.at_other_depths(found[0]) if found else ()
    found.sort(key=lambda each: each.cost)
    chances = np.exp([found[0].cost - each.cost for each in found])
    chances /= chances.sum() or 1
    # The flight to return is the one that is expected to lie nearest to the truth.
    for _, candidate, search, held in sorted(found, key=lambda one: chances @ [_gap(one, other) for other in found]):
        if (path := candidate.unknowns.path(candidate.values, pixels.times)) is not None:
            whole = Candidate(held or candidate.unknowns, pixels.along(path), candidate.values, path)
            steps = np.array([each.candidate.values - candidate.values for each in found])
            rivals = steps * np.sqrt(chances)[:, None]
            return replace(descend(whole, search.settling), unknowns=candidate.unknowns, rivals=rivals)
    raise InputError(
        "No flight in front of the camera passes these pixels. Check that they count from the top left of the "
        "picture, that times are in seconds, and that the camera's frame has z up, in metres."
    )


def resumed_in_depth(
    earlier: Candidate, unknowns_for: Callable[[Pixels], Unknowns], pixels: Pixels
) -> Candidate | None:
    """The minimum near an earlier fit whose depth a bounce has settled. None if the search must be made again."""
    before, seen = earlier.unknowns, earlier.points
    same = isinstance(seen, Pixels) and seen.camera == pixels.camera and seen.start_time == pixels.start_time
    if not (same and before.grounded and not before.supported and earlier.rivals is not None):
        return None
    doubt = np.linalg.norm(earlier.rivals[:, POSITION])
    if doubt > _SETTLED * seen.extent or not _bounces_clearly(earlier):
        return None
    if (path := before.path(earlier.values, pixels.times)) is None:
        return None
    placed = pixels.along(path)
    asked = unknowns_for(placed)
    same = (asked.ball, asked.scene, asked.extras) == (before.ball, before.scene, before.extras)
    same = same and np.array_equal(asked.centre[SPIN.start :], before.centre[SPIN.start :])
    if not (same and np.allclose(asked.spread[SPIN], before.spread[SPIN], rtol=0.2)):  # it may go with the speed
        return None
    candidate = descend(Candidate(before, placed, earlier.values, path), SETTLE)
    return replace(candidate, rivals=earlier.rivals) if explains(candidate, earlier) else None


def _physics(unknowns: Unknowns) -> Physics:
    gravity, ground, restitution = unknowns.centre[[GRAVITY, GROUND_HEIGHT, RESTITUTION]]
    return Physics(gravity, ground + unknowns.ball.radius, restitution, unknowns.drag_per_meter)


def _openings(pixels: Pixels, physics: Physics) -> Iterator[list[Sketch]]:
    """The sketches of the whole track, and of ever fewer of its points. Those that follow the points come first."""
    count, poor = len(pixels), list[list[Sketch]]()
    while count >= min(_FEWEST_OPENING, len(pixels)):
        opening, count = pixels.take(slice(count)), round(count * _SHRINKAGE)
        if drawn := sketches(opening, physics):
            size = np.linalg.norm(np.ptp(opening.rays[~opening.suspects], axis=0))
            if drawn[0].noise < _NOISE_MARGIN * pixels.jitter + SLIGHT_MISS / 2 * size:
                yield drawn
            else:
                poor.append(drawn)
    yield from poor


def _is_explained(candidate: Candidate) -> bool:
    pixels = cast("Pixels", candidate.points)
    noise = max(pixels.jitter, _FINE / _NOISE_MARGIN / pixels.camera.focal_length)
    quiet = candidate.robust_noise() < _NOISE_MARGIN * noise * pixels.depth
    return quiet and candidate.longest_stray <= HARMLESS_RUN


def _is_close(candidate: Candidate) -> bool:
    """A few points tell their own noise poorly. For them it is enough to miss by no more than a real ball may."""
    few = len(candidate.points) < _FEW_POINTS
    return few and candidate.longest_stray <= 1 and candidate.rms < _CLOSE * candidate.points.extent


def _with_suspects_tried(pixels: Pixels, physics: Physics) -> Pixels:
    """A ball that hovers in the picture and then bounces looks like a jump. It is none if a sketch follows it."""
    if not pixels.suspects.any():
        return pixels
    trusting = replace(pixels, suspects=np.zeros(len(pixels), bool))
    without, among = (sketches(each, physics) for each in (pixels, trusting))
    if not among or (without and among[0].noise > _NOISE_MARGIN * without[0].noise + 1 / pixels.camera.focal_length):
        return pixels
    placed = pixels.along(among[0].path)
    far = np.linalg.norm(placed.misses(among[0].path), axis=1) > _SUSPECT_MARGIN * among[0].noise * placed.depth
    return replace(pixels, suspects=pixels.suspects & far)


def _bounces_clearly(candidate: Candidate) -> bool:
    first, last = candidate.points.times[[0, -1]]
    events, margin = candidate.unknowns.shot(candidate.values, last).events, _CLEAR_SHARE * (last - first)
    return any(event.kind == "bounce" and first + margin < event.time < last - margin for event in events)


def _gap(one: _Found, other: _Found) -> float:
    return float(np.linalg.norm(one.candidate.path - other.candidate.path, axis=1).mean())


class _Search:
    """Follows the sketches of one opening. The best of them sets the scale of the unknowns, and the noise."""

    def __init__(
        self,
        unknowns_for: Callable[[Pixels], Unknowns],
        pixels: Pixels,
        drawn: list[Sketch],
        physics: Physics,
        ground_may_move: bool,
    ) -> None:
        self.sketches = drawn
        self.opening, self.ground_may_move, self.level = len(drawn[0].path), ground_may_move, physics.level
        self.pixels = pixels.along(np.pad(drawn[0].path, ((0, len(pixels) - self.opening), (0, 0)), mode="edge"))
        self.pixel = self.pixels.depth / pixels.camera.focal_length
        self.unknowns = unknowns_for(self.pixels).slower_than(physics.terminal_speed)
        self.seeking = Effort(lambda each: softly(each, self._variance(each)), least_gain=0.2, most_steps=12)
        self.settling = Effort(lambda each: each.inliers / self._variance(each), least_gain=0.003, most_steps=25)

    def _variance(self, candidate: Candidate) -> float:
        """No more than the sketch leaves. Or else a poor fit would pass for noise, and the prior would keep it poor."""
        points = cast("Pixels", candidate.points)
        own = candidate.rms**2 * np.count_nonzero(candidate.inliers) / spare_values(candidate)
        return float(min(own, (self.sketches[0].noise * points.depth) ** 2) + points.least_noise**2)

    def run(self) -> list[_Found]:
        found: list[_Found] = []
        for rank, sketch in enumerate(self.sketches):
            wanted = sketch.cost < self.sketches[0].cost + _RIVAL_COST
            if sketch.is_airborne:  # a long flight bends more than its sketch can
                wanted = wanted or not any(_is_explained(each.candidate) for each in found)
            if not (wanted and (rank < _MOST_SKETCHES or sketch.is_airborne)):
                continue
            for candidate in filter(None, self._followed(sketch)):
                found.append(_Found(self._cost(candidate), candidate, self))
                if not sketch.is_airborne and found[-1].cost > min(each.cost for each in found) + 2 * _RIVAL_COST:
                    break
        return found

    def respun(self, best: Candidate) -> Iterator[_Found]:
        """Lift levels off and a bounce grips, so other spins have minima too. Fine pixels can tell more apart."""
        unknowns, top, up = best.unknowns, topspin_axis(best.values), np.array([0, 0, 1])
        if SPIN.start not in unknowns.free or unknowns.supported or not top.any():
            return
        turns = [np.copysign(_STRONG_SPIN, top @ best.values[SPIN]) * top]
        if best.rms < _FINE * self.pixel:
            turns += [-turns[0], up, -up, top / 10]
        entries = np.arange(SPIN.start, SPIN.stop)
        for turn in turns:
            if best.rms < _EXACT * self.pixel:
                return
            values = best.values.copy()
            values[SPIN] = unknowns.centre[SPIN] + turn * unknowns.spread[SPIN]
            held = unknowns.knowing(entries, values[SPIN], np.diag((unknowns.spread[SPIN] / _FIRMNESS) ** 2))
            start = self._fitted(held, values, len(self.pixels))
            if start and (other := self._fitted(unknowns, start.values, len(self.pixels))):
                yield _Found(self._cost(other), other, self)
                best = min(best, other, key=lambda each: each.rms)

    def at_other_depths(self, best: _Found) -> list[_Found]:
        """Flights that never bounce, each held at its own distance from the camera.

        Without a bounce, lift passes for a change of scale over a range that the slopes at a minimum don't show. And a
        bounce that is made up at one end of the track would tie the depth down. So the range is tried rung by rung.
        """
        times, path = self.pixels.times, best.candidate.path
        if best.candidate.unknowns.supported or _bounces_clearly(best.candidate):
            return []
        eye, found, (_, rate, start) = self.pixels.camera.position, list[_Found](), np.polyfit(times, path, 2)
        sight = np.outer(start - eye, start - eye) / np.sum((start - eye) ** 2)
        spread = np.linalg.norm(start - eye) * (np.eye(3) - sight + sight / _FIRMNESS)
        aloft = self.unknowns.varied(grounded=False)
        most_squares = _LOOSEST**2 * best.candidate.squares @ best.candidate.inliers
        for sign in (-1, 1):
            for scale, width in zip(np.exp(sign * _RUNGS), np.gradient(_RUNGS), strict=True):
                values = aloft.centre.copy()
                values[POSITION], values[VELOCITY] = eye + scale * (start - eye), scale * rate
                values[HEIGHT] -= values[GROUND_HEIGHT]
                held = aloft.knowing(np.arange(POSITION.stop), values[POSITION], spread @ spread)
                if not (flight := self._fitted(held, values, len(times))):
                    break
                sunk = self.unknowns.grounded and flight.path[:, 2].min() < self.level
                candidate = replace(flight, unknowns=aloft if sunk else self.unknowns)
                cost = self._cost(candidate) - math.log(width / _OWN_WIDTH)
                if not sunk and flight.squares @ best.candidate.inliers < most_squares:
                    found.append(_Found(cost, candidate, self, held))
                if cost > best.cost + _HOPELESS + sunk * _NO_GROUND_COST or (sunk and sign > 0):
                    break
        return found

    def _cost(self, candidate: Candidate) -> float:
        count, outliers = len(self.pixels), int(np.count_nonzero(~candidate.inliers))
        # A path that drops points can meet the rest far more finely than any tracker measures.
        noise = max(candidate.robust_noise(), _FINE * self.pixel * bool(outliers))
        badness = float(np.log((candidate.squares + 2 * noise**2) / self.pixel**2).sum())
        # Only the values that are left over by the fit tell one minimum from another.
        telling = max(1 - len(self.unknowns.free) / (2 * count), 1 / count)
        groundless = _NO_GROUND_COST * (candidate.unknowns.grounded != self.unknowns.grounded)
        oddness = candidate.surprise / 2 + groundless + self._remoteness(candidate.path) - self._room(candidate.path)
        return telling * badness + _OUTLIER_COST * outliers + oddness

    def _room(self, path: Array) -> float:
        """Farther off, more launches give the same pixels. Leaving that out would draw flights toward the camera."""
        return _ROOM_POWER * math.log(self.pixels.along(path).depth)

    def _remoteness(self, path: Array) -> float:
        """A camera is pointed at the play. So a flight is likelier near where it looks, as by Cauchy's law."""
        camera = self.pixels.camera
        eye, ahead = camera.position, camera.rotation[2]
        if (eye[2] - self.level) * ahead[2] >= 0:
            return 0.0
        distance = (self.level - eye[2]) / ahead[2]
        half_width = distance * max(*np.abs(camera.matrix[:2, 2]) / camera.focal_length, np.abs(self.pixels.rays).max())
        gaps = (path - eye - distance * ahead)[:, :2] / half_width
        return 1.5 * math.log1p(np.vecdot(gaps, gaps).max())

    def _followed(self, sketch: Sketch) -> Iterator[Candidate | None]:
        unknowns, values = self.unknowns, self.unknowns.centre.copy()
        values[POSITION], values[VELOCITY] = sketch.position, sketch.velocity
        values[HEIGHT] -= values[GROUND_HEIGHT]
        if sketch.restitution is not None and RESTITUTION in unknowns.free:
            values[RESTITUTION] = sketch.restitution
        spins = np.outer(_TRIAL_SPINS, topspin_axis(values)) * unknowns.spread[SPIN]
        if sketch.rolls:
            values[HEIGHT], values[CLIMB] = unknowns.ball.radius, 0
            spins = np.outer((1, 0), topspin_axis(values)) * np.linalg.norm(sketch.velocity) / unknowns.ball.radius
            unknowns = unknowns.varied(supported=True)
        for spin in spins if SPIN.start in unknowns.free else [np.zeros(3)]:
            values[SPIN] = unknowns.centre[SPIN] + spin
            if not sketch.is_airborne or not unknowns.grounded:
                yield self._grown(unknowns, self._traced(unknowns, values, sketch))
            elif flight := self._fitted(unknowns.varied(grounded=False), values, self.opening):
                # With no ground the cost is smooth.
                if flight.values[HEIGHT] > 0:
                    yield self._grown(unknowns, flight.values)
                if self.ground_may_move and flight.path[:, 2].min() < self.level:
                    yield self._grown(flight.unknowns, flight.values)

    def _traced(self, unknowns: Unknowns, values: Array, sketch: Sketch) -> Array:
        """The launch that follows a sketch in space. A bounce that came in another frame would be a false minimum."""
        own = self.pixels.take(slice(self.opening))
        points = Points(own.times, sketch.path, own.rows, own.seen, own.start_time, np.zeros(len(own), bool))
        weights = np.full(len(own), (SLIGHT_MISS * points.extent) ** -2)
        candidate = attempt(unknowns, points, values)
        return descend(candidate, Effort(lambda _: weights, least_gain=1, most_steps=3)).values if candidate else values

    def _fitted(self, unknowns: Unknowns, values: Array, count: int) -> Candidate | None:
        candidate = attempt(unknowns, self.pixels.take(slice(count)), values)
        return candidate and descend(candidate, self.seeking)

    def _grown(self, unknowns: Unknowns, values: Array) -> Candidate | None:
        count = self.opening
        while (candidate := self._fitted(unknowns, values, count)) and count < len(self.pixels):
            values, count = candidate.values, round(count * _GROWTH)
        return candidate
