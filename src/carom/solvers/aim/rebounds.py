"""Aims that go through contacts: to come to rest at a spot, and off a wall.

Contacts make the miss jump, so there is no one curve to follow. A fan of launches is simulated in the whole
scene, and each that misses by less than its neighbours is refined by least squares. The same search is
the last resort for a plain flight, where strong spin has broken its curve into pieces.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from carom.engine.results import Event
from carom.engine.shot import Shot
from carom.engine.simulate import simulate
from carom.model.checks import Array
from carom.model.errors import CaromError, OutOfReach, SolverError
from carom.model.launch import Launch
from carom.model.scene import GROUND
from carom.model.shapes import Plane
from carom.solvers.aim.fans import SUPPORT, all_headings, elevation_ladder, headings_to, speed_ladder
from carom.solvers.aim.limits import impossibility
from carom.solvers.aim.question import TOP_SPEED, Aim, Answer, allowed_miss
from carom.solvers.aim.refusals import beyond_reach

_CONTACT_SLACK = 5
"""Each contact passes on the error so far, so these answers may miss by this many times a flight's."""
_MOST_SEEDS, _MOST_EVALUATIONS, _DIFFERENCE_STEP = 12, 40, 1e-5
_SAME = 1e-3
"""Launches whose velocities differ by less than this share are one."""
_LEG_SAMPLES, _REFINEMENTS = 65, 2
_SIDEWAYS_DEG = np.arange(-75.0, 76.0, 15.0)
"""Headings beside the direct one, for ground that slopes."""
_PATIENCE = 10.0
"""A bank shot is followed for this many times what its launch speed would need."""
_LONGEST_ROLL = 300.0
"""s. A ball that moves for longer doesn't come to rest."""
_STAGES = (1 / 64, 1 / 16, 1 / 8, 1 / 4, 1 / 2, 1.0)
_TOUCHING = 2.5e-4
"""m."""
_CLOSER_LOOK = np.linspace(-2, 2, 33)
"""In rungs of the ladder."""
_CLEAR_MISS = 0.02
"""Of a shot's length. A search that ends nearer than this may have stalled beside an answer."""


class _Pass(NamedTuple):
    """How a launch does: its miss at the moment that counts, or None if it takes the wrong route."""

    miss: Array | None
    answer: Answer
    farthest: float


@dataclass(frozen=True)
class Rebounds:
    """Searches the heading and one more number: the log of the speed, or else the elevation in radians."""

    aim: Aim
    level: bool = False
    """Whether the ball stays on its support, so that the heading is all there is to find."""

    def answers(self) -> list[Answer]:
        aim, passes = self.aim, list[_Pass]()
        if error := impossibility(aim, may_roll=aim.to_rest or self._may_stay_level):
            raise error
        if aim.speed and not aim.to_rest and self._may_stay_level:
            rolling = Rebounds(aim, level=True)
            passes = rolling._search(rolling._headings)
        if aim.shooter.gravity or not self._hits(passes):
            passes += self._search(self._headings)
        if not self._hits(passes) and aim.off is None:
            passes = self._search(self._headings + np.radians(_SIDEWAYS_DEG))
        if not (found := self._hits(passes)):
            raise self._refusal(_nearest(passes))
        return found

    def flights(self) -> tuple[list[Answer], bool]:
        """Launches that touch nothing on the way, and whether the search is evidence that there are no more."""
        passes = self._search(all_headings(self.aim))
        return self._hits(passes), self._is_evidence(_nearest(passes))

    def _hits(self, passes: list[_Pass]) -> list[Answer]:
        slack = _CONTACT_SLACK * allowed_miss(self._fan[1])
        return [each.answer for each in _distinct([each for each in passes if _size(each.miss) <= slack])]

    @cached_property
    def _is_supported(self) -> bool:
        return self.aim.shooter.is_held_within(_TOUCHING)

    @property
    def _may_stay_level(self) -> bool:
        shooter = self.aim.shooter
        if not shooter.gravity:
            return bool(self.aim.way[2] == 0)
        # The target may be given at the height of the centre, or on the support itself.
        return bool(self._is_supported and -1 - _SAME <= self.aim.way[2] / shooter.ball.radius <= _SAME)

    @cached_property
    def _fan(self) -> tuple[Array, float]:
        return headings_to(self.aim, fine=self.level)

    @property
    def _headings(self) -> Array:
        return self._fan[0]

    @cached_property
    def _ladder(self) -> Array:
        if self.level:
            return np.zeros(1)
        if self.aim.speed:
            one_heading = self.aim.off == GROUND or (self.aim.to_rest and self.aim.off is None)
            return elevation_ladder(upward=self._is_supported, fine=one_heading)
        return speed_ladder(math.sqrt(self.aim.shooter.gravity * self._fan[1]), to_rest=self.aim.to_rest)

    def _search(self, headings: Array) -> list[_Pass]:
        """The launches that pass nearer than any like them."""
        found = self._refined_fan(headings, self._ladder)
        if self.aim.off == GROUND and not self.level:
            # A rebound may meet the target on its way up or down, from launches less than a rung apart.
            places = sorted(self._place_of(each.answer.launch) for each in _distinct(found))
            for rung, heading in places:
                ladder = rung + _CLOSER_LOOK * (self._ladder[1] - self._ladder[0])
                found += self._refined_fan(np.array([heading]), ladder)
            # A curl bends the valley of near misses away from the fan's lines, so more may lie along it.
            for one, other in pairwise(places) if len(headings) > 1 else ():
                found += [self._refined(heading, rung) for rung, heading in np.linspace(one, other, 5)[1:-1]]
        return found

    def _place_of(self, launch: Launch) -> tuple[float, float]:
        """Its rung and heading."""
        rung = math.radians(launch.elevation_deg) if self.aim.speed else math.log(launch.speed)
        return rung, math.radians(launch.heading_deg)

    def _refined_fan(self, headings: Array, ladder: Array) -> list[_Pass]:
        passes = [[self._try(heading, rung) for rung in ladder] for heading in headings]
        misses = np.array([[_size(each.miss) for each in row] for row in passes])
        around = np.pad(misses, 1, constant_values=math.inf)
        # Judging along one line at a time keeps a seed in each of the narrow valleys that cross the fan.
        beside = (around[1:-1, :-2], around[1:-1, 2:]) if len(ladder) > 1 else (around[:-2, 1:-1], around[2:, 1:-1])
        seeds = np.argwhere((misses <= np.minimum(*beside)) & np.isfinite(misses)).tolist()
        seeds.sort(key=lambda seed: misses[seed[0], seed[1]])
        return [self._refined(headings[row], ladder[column]) for row, column in seeds[:_MOST_SEEDS]]

    def _refined(self, heading: float, rung: float) -> _Pass:
        from scipy.optimize import least_squares

        def attempt(change: Array) -> _Pass:
            return self._try(heading + change[0] - 1, rung + (0 if self.level else change[1] - 1))

        def residuals(change: Array) -> Array:
            miss = attempt(change).miss
            return np.full(3, _PATIENCE) if miss is None else miss / self._fan[1]

        # Starting from ones makes SciPy's relative steps the same for every seed.
        start = np.ones(1 if self.level else 2)
        fitted = least_squares(
            residuals, start, x_scale=0.1, diff_step=start * _DIFFERENCE_STEP, gtol=1e-12, max_nfev=_MOST_EVALUATIONS
        )
        return attempt(fitted.x)

    def _launch(self, heading: float, rung: float) -> Launch:
        aim = self.aim
        speed = aim.speed or math.exp(min(rung, math.log(TOP_SPEED)))
        elevation = rung if aim.speed else math.radians(aim.elevation_deg or 0.0)
        level = speed * math.cos(elevation)
        return aim.shooter.launch((level * math.cos(heading), level * math.sin(heading), speed * math.sin(elevation)))

    def _try(self, heading: float, rung: float) -> _Pass:
        shooter, launch = self.aim.shooter, self._launch(heading, rung)
        shot, walls = self._followed(launch)
        time, miss = self._at_rest(shot, walls) if self.aim.to_rest else self._last_leg(shot, walls)
        into_support = launch.velocity[2] < 0 and self._is_supported
        if into_support or (shooter.traps and shooter.trap_passed(shot, time)):
            miss = None
        return _Pass(miss, Answer(launch, time), shot.distance if shot.status == "rest" else math.inf)

    def _followed(self, launch: Launch) -> tuple[Shot, list[Event]]:
        """A shot that is long enough to judge. What comes later may be slow to simulate, as along a wall."""
        aim, shooter = self.aim, self.aim.shooter
        gravity, span = shooter.gravity, self._fan[1]
        if aim.to_rest:
            longest = _LONGEST_ROLL
        elif self.level or not gravity:
            longest = _PATIENCE * span / launch.speed
        else:
            longest = 4 * (launch.speed / gravity + math.sqrt(2 * span / gravity))
        for share in _STAGES if shooter.scene.solids or not aim.to_rest else (1.0,):
            shot = simulate(shooter.ball, launch, shooter.course, until=longest * share)
            walls = self._walls(shot)
            if shot.status != "time" or len(walls) > 1 or (walls and walls[0].other != aim.off):
                break
        return shot, walls

    def _walls(self, shot: Shot) -> list[Event]:
        """The first two contacts, less a rolling ball's support. A rattle on one spot is one."""
        rolls, walls = self.aim.to_rest or self.level, list[Event]()
        if rolls and not shot.scene.solids:
            return walls
        for event in shot.events:
            if event.kind != "bounce" or (rolls and event.normal[2] > SUPPORT):
                continue
            if walls and math.dist(event.position, walls[-1].position) < _SAME * shot.ball.radius:
                continue
            walls.append(event)
            if len(walls) > 1:
                break
        return walls

    def _at_rest(self, shot: Shot, walls: list[Event]) -> tuple[float, Array | None]:
        end, route = shot.end, [] if self.aim.off is None else [self.aim.off]
        miss = end.position - self.aim.target
        # On a slope the user can't be asked for the centre's exact height.
        miss[2] = max(abs(miss[2]) - 2 * shot.ball.radius, 0.0)
        return end.time, miss if shot.status == "rest" and [wall.other for wall in walls] == route else None

    def _last_leg(self, shot: Shot, walls: list[Event]) -> tuple[float, Array | None]:
        """When and by how much the ball misses least, after its bounce if it is to have one."""
        axes, aim = np.array([1.0, 1.0, not self.level]), self.aim
        if aim.off is not None and not (walls and walls[0].other == aim.off):
            return 0.0, None
        ends = [0.0, *(wall.time for wall in walls), shot.end.time]
        early, late = ends[:2] if aim.off is None else ends[1:3]
        for _ in range(_REFINEMENTS + 1):
            times = np.linspace(early, late, _LEG_SAMPLES)
            misses = (shot.sample(times).position - aim.target - np.outer(times, aim.target_velocity)) * axes
            index = int(np.argmin((misses * misses).sum(axis=1)))
            before, after = max(index - 1, 0), min(index + 1, _LEG_SAMPLES - 1)
            early, late = times[before], times[after]
        chord = misses[after] - misses[before]
        share = float(np.clip(-misses[before] @ chord / (chord @ chord or 1.0), 0, 1))
        return float(early + (late - early) * share), misses[before] + chord * share

    def _refusal(self, nearest: float) -> CaromError:
        """`nearest` is the least miss that the search came to."""
        aim, distance = self.aim, math.hypot(*self.aim.way[:2])
        if aim.speed and not aim.target_velocity.any():
            reach, elevation_deg = self._farthest()
            if reach < distance:
                return beyond_reach(distance, aim.speed, "stops after", reach, elevation_deg)
        route = "" if self.aim.off is None else f" after one bounce off {self.aim.off!r}"
        if self._is_evidence(nearest):
            how = f"the nearest passes {nearest:.3g} m from it" if nearest < math.inf else "none bounces there first"
            return OutOfReach(f"No launch at {aim.speed:g} m/s reaches the target{route}: {how}.")
        verb = "comes to rest at" if aim.to_rest else "reaches"
        return SolverError(
            f"The search found no launch that {verb} the target{route}. "
            "There may be none: see that no other solid is in the way, or try another speed or elevation."
        )

    def _is_evidence(self, nearest: float) -> bool:
        """Whether every route missed clearly. A fan sees them all among upright planes, which have no edges."""
        aim = self.aim
        walls = (
            isinstance(solid, Plane) and not solid.normal[2] and not any(solid.spin)
            for solid in aim.shooter.scene.solids
        )
        complete = aim.speed and not aim.to_rest and not aim.target_velocity.any() and all(walls)
        return bool(complete and nearest > _CLEAR_MISS * self._fan[1])

    def _farthest(self) -> tuple[float, float]:
        """The greatest distance to rest toward the target, and its elevation. Among walls, no limit."""
        from scipy.optimize import minimize_scalar

        direct = Rebounds(replace(self.aim, to_rest=True, off=None))
        heading = math.atan2(self.aim.way[1], self.aim.way[0])
        ladder = direct._ladder
        passes = [direct._try(heading, rung) for rung in ladder] if self.aim.shooter.gravity else []
        if not passes or any(each.miss is None for each in passes):
            return math.inf, 0.0
        best = int(np.argmax([each.farthest for each in passes]))
        bounds = ladder[max(best - 1, 0)], ladder[min(best + 1, len(ladder) - 1)]
        peak = minimize_scalar(lambda rung: -direct._try(heading, rung).farthest, bounds=bounds, method="bounded")
        reach, elevation = max((float(-peak.fun), peak.x), (passes[best].farthest, ladder[best]))
        return reach, math.degrees(elevation)


def _distinct(passes: list[_Pass]) -> list[_Pass]:
    kept: list[_Pass] = []
    for each in passes:
        launch = each.answer.launch
        if all(math.dist(launch.velocity, other.answer.launch.velocity) > _SAME * launch.speed for other in kept):
            kept.append(each)
    return kept


def _nearest(passes: list[_Pass]) -> float:
    return min((_size(each.miss) for each in passes), default=math.inf)


def _size(miss: Array | None) -> float:
    return math.inf if miss is None else math.hypot(*miss)
