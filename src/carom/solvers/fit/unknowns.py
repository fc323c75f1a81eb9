"""What a fit solves for, as one vector, and the motion that each such vector gives."""

import copy
from collections.abc import Collection
from dataclasses import replace
from statistics import median
from typing import Self

import numpy as np

from carom import presets
from carom.engine.shot import Shot
from carom.engine.simulate import simulate
from carom.model.aero import Curve
from carom.model.ball import Ball
from carom.model.checks import Array, vector
from carom.model.errors import InputError
from carom.model.launch import Launch
from carom.model.scene import GROUND, Scene
from carom.model.shapes import Plane
from carom.model.surface import Surface, adjusted
from carom.solvers.differences import slopes
from carom.solvers.fit.points import Indices, Points

POSITION, VELOCITY, SPIN, WIND = slice(0, 3), slice(3, 6), slice(6, 9), slice(9, 11)
DRAG, GRAVITY, RESTITUTION, FRICTION, ROLLING, GROUND_HEIGHT = range(11, 17)
HEIGHT, CLIMB = 2, 5
"""z and its rate. This z counts from the ground, so that a start above the ground is a simple bound."""
COUNT = 17
EXTRAS: dict[str, int | slice] = {
    "drag": DRAG,
    "wind": WIND,
    "gravity": GRAVITY,
    "restitution": RESTITUTION,
    "friction": FRICTION,
    "rolling": ROLLING,
    "ground_height": GROUND_HEIGHT,
}
_SURFACE = ("restitution", "friction", "rolling")
_SPREADS = {"drag": 0.5, "wind": 5.0, "gravity": 5.0, "restitution": 0.3, "friction": 0.3, "rolling": 0.1}
"""How far each is thought to lie from the scene's value before the track is seen: one standard deviation."""
_VAGUE = 100.0
"""The spread of position and velocity, over the track's own. It only keeps the equations regular."""
_NUDGE = 1e-5
"""The step of a finite difference, as a share of an unknown's usual size."""
_TOLERANCE = 1e-8
"""m. Far below the effect of a nudge, so that derivatives are clean."""
_OVERRUN = 1 + 1e-9
"""A shot is sampled twice as fast if no time falls on its very end."""
_PLAIN_SPIN_RATIO = 0.5
"""The spread of spin for a ball of no sport."""
_MOST_SETTINGS = 16


class Unknowns:
    """The vector's free entries, their bounds and their prior, for one ball, scene and track.

    Attributes:
        centre: The prior's mean, and the value of each entry that is not free.
        spread: The prior's standard deviation. For spin it is the one across the flight.
        grounded: Whether there is a ground to meet.
        supported: Whether the ball is taken to start on it, and not to hop.
    """

    def __init__(
        self,
        ball: Ball,
        scene: Scene,
        points: Points,
        extras: Collection[str],
        *,
        spin: Array,
        spin_spread: float | None,
        ground_height: float,
    ) -> None:
        self.ball, self.scene, self.extras, self.seen = ball, scene, frozenset(extras), points.seen
        self.grounded, self.supported = scene.ground is not None, False
        self.surface = presets.surface(scene.ground, ball) if self.grounded else Surface(restitution=0)
        self._check_extras()
        self._settings: dict[tuple[bool, bytes], tuple[Ball, Scene]] = {}
        speed = points.extent / points.times[-1]
        across, self._spin_along = _spin_spreads(ball, speed) if spin_spread is None else (spin_spread,) * 2
        self.centre, self.spread = np.zeros(COUNT), np.zeros(COUNT)
        self.centre[POSITION], self.centre[SPIN] = points.smooth[0], spin
        self._centre_extras(ground_height)
        self.spread[SPIN], self.spread[GROUND_HEIGHT] = across, points.extent + abs(points.smooth[0, 2])
        for name, spread in _SPREADS.items():
            self.spread[EXTRAS[name]] = spread
        self.spread[GRAVITY] = max(self.spread[GRAVITY], scene.gravity / 2)
        self.spread[POSITION] = _VAGUE * self.spread[GROUND_HEIGHT]
        self.spread[VELOCITY] = _VAGUE * (speed + scene.gravity * points.times[-1])
        self.nudge = _NUDGE * self.spread
        self.nudge[POSITION] = self.nudge[GROUND_HEIGHT] = _NUDGE * points.extent
        self.nudge[VELOCITY] = _NUDGE * speed
        self.nudge[SPIN] *= 10  # its effect is the weakest
        self._travel = (points.smooth[len(points) // 3] - points.smooth[0]) * (1, 1, 0)
        self._moves_level = bool(np.linalg.norm(self._travel) > max(ball.radius, 0.05 * points.extent))
        self._arrange()

    def _check_extras(self) -> None:
        has_air = self.scene.air is not None and self.scene.air.density > 0
        for name in sorted(self.extras):
            if name in ("drag", "wind") and not has_air:
                raise InputError(f"Can't estimate {name} in a vacuum. Give the scene air.")
            if name in (*_SURFACE, "ground_height") and not self.grounded:
                raise InputError(f"Can't estimate {name} in a scene without ground. Give it one.")

    def _centre_extras(self, ground_height: float) -> None:
        air, self.centre[DRAG] = self.scene.air, _typical(self.ball.aero.drag)
        self.centre[WIND] = 0 if air is None else air.wind[:2]
        self.centre[GRAVITY], self.centre[GROUND_HEIGHT] = self.scene.gravity, ground_height
        for name in _SURFACE:
            self.centre[EXTRAS[name]] = _typical(getattr(self.surface, name))

    def _arrange(self) -> None:
        """Work out the free entries, their bounds, and the prior's inverse covariance."""
        free = np.zeros(COUNT, bool)
        free[POSITION] = free[VELOCITY] = self.seen
        # Spin about one axis turns the motion in the plane of the other two, or else in a bounce along one.
        upright = self.seen | (False, False, True)
        free[SPIN] = upright[[2, 0, 1]] & upright[[1, 2, 0]] & (self.spread[SPIN] > 0)
        for name in self.extras:
            free[EXTRAS[name]] = True
        free[WIND] &= self.seen[:2]
        free[GROUND_HEIGHT] &= self.grounded and self.seen[2]
        free[[HEIGHT, CLIMB]] &= not self.supported
        self.free = np.flatnonzero(free)
        self.low, self.high = np.full(COUNT, -np.inf), np.full(COUNT, np.inf)
        self.low[DRAG:GROUND_HEIGHT], self.high[RESTITUTION] = 0, 1
        self.low[HEIGHT] = self.ball.radius if self.grounded else -np.inf
        self.prior = np.diag(self.spread**2)
        if self._moves_level:
            ahead = self._travel / np.linalg.norm(self._travel)
            self.prior[SPIN, SPIN] += (self._spin_along**2 - self.spread[SPIN] ** 2) * np.outer(ahead, ahead)
        self.precision = np.linalg.inv(self.prior[np.ix_(self.free, self.free)])

    @property
    def drag_per_meter(self) -> float:
        """The ball's usual deceleration, over the square of its speed."""
        ball, air = self.ball, self.scene.air
        return 0.0 if air is None else float(air.density * self.centre[DRAG] * np.pi * ball.radius**2 / (2 * ball.mass))

    def varied(self, *, grounded: bool = True, free_ground: bool = False, supported: bool = False) -> Self:
        """The same unknowns under another assumption about the ground."""
        other = copy.copy(self)
        other.grounded, other.supported = grounded, supported
        other.extras |= {"ground_height"} if free_ground else set()
        other._arrange()
        return other

    def estimating(self, name: str) -> Self:
        """The same unknowns, and one more of `EXTRAS`."""
        other = copy.copy(self)
        other.extras, other._settings = self.extras | {name}, {}
        other._arrange()
        return other

    def slower_than(self, spread: float) -> Self:
        """The same unknowns, with a prior on each part of the velocity that is no wider than this."""
        other = copy.copy(self)
        other.spread = self.spread.copy()
        other.spread[VELOCITY] = np.minimum(self.spread[VELOCITY], spread)
        other._arrange()
        return other

    def aloft(self) -> Self:
        """The unknowns of a flight that meets nothing."""
        other = copy.copy(self)
        other.scene, other._settings = replace(self.scene, solids=()), {}
        other.extras &= {"drag", "wind", "gravity"}
        return other.varied(grounded=False)

    def knowing(self, entries: Indices, values: Array, covariance: Array) -> Self:
        """The same unknowns, with some free entries measured by other means."""
        other, among = copy.copy(self), np.searchsorted(self.free, entries)
        other.centre, other.precision = self.centre.copy(), self.precision.copy()
        other.centre[entries], other.precision[np.ix_(among, among)] = values, np.linalg.inv(covariance)
        return other

    def launch(self, values: Array) -> Launch:
        """In the track's frame."""
        position = values[POSITION] + (0, 0, values[GROUND_HEIGHT])
        return Launch(values[VELOCITY], position=position, spin=values[SPIN])

    def setting(self, values: Array) -> tuple[Ball, Scene]:
        """The ball and the scene, in the track's frame."""
        ball, scene, extras = self.ball, self.scene, self.extras
        if "drag" in extras:
            ball = replace(ball, aero=replace(ball.aero, drag=values[DRAG]))
        if "wind" in extras and scene.air is not None:
            scene = replace(scene, air=replace(scene.air, wind=vector("wind", (*values[WIND], scene.air.wind[2]))))
        if "gravity" in extras:
            scene = replace(scene, gravity=values[GRAVITY])
        if not self.grounded:
            return ball, scene if scene.ground is None else replace(scene, ground=None)
        if contact := {name: float(values[EXTRAS[name]]) for name in _SURFACE if name in extras}:
            scene = replace(scene, ground=adjusted(self.surface, **contact))
        if values[GROUND_HEIGHT] != 0:
            floor = Plane((0, 0, values[GROUND_HEIGHT]), (0, 0, 1), name=GROUND, surface=scene.ground)
            scene = replace(scene, ground=None, solids=(floor, *scene.solids))
        return ball, scene

    def shot(self, values: Array, horizon: float) -> Shot:
        """The motion to its end, or to the horizon if it has none."""
        (ball, scene), launch = self.setting(values), self.launch(values)
        if self.grounded or scene.solids:
            shot = simulate(ball, launch, scene)
            if shot.status in ("rest", "captured") or shot.end.time > horizon:
                return shot
        return simulate(ball, launch, scene, until=horizon)

    def path(self, values: Array, times: Array) -> Array | None:
        """The centre at each time, or None where the engine refuses, as for a start inside a solid."""
        # Open ground is far quicker than a raised plane, so the ball is lowered instead.
        lift = 0.0 if self.scene.solids else values[GROUND_HEIGHT]
        lowered = values.copy()
        lowered[GROUND_HEIGHT] -= lift
        try:
            ball, scene = self._kept_setting(lowered)
            shot = simulate(ball, self.launch(lowered), scene, until=times[-1] * _OVERRUN, tolerance=_TOLERANCE)
            return np.asarray(shot._centres(times) + np.array([0, 0, lift]))
        except InputError:
            return None

    def _kept_setting(self, values: Array) -> tuple[Ball, Scene]:
        """The same objects for the same values, which spares the engine from packing them again."""
        key = self.grounded, values[SPIN.stop :].tobytes()
        if key not in self._settings:
            if len(self._settings) >= _MOST_SETTINGS:
                self._settings.clear()
            ball, scene = self.setting(values)
            self._settings[key] = ball, replace(scene, sensors=()) if scene.sensors else scene
        return self._settings[key]

    def slopes(self, values: Array, times: Array, path: Array) -> Array:
        """How the path changes with each free entry, with shape (free, N, 3)."""
        # With nothing there to meet, the whole path shifts with its start.
        shifts = self.free < (0 if self.scene.solids else HEIGHT if self.grounded else POSITION.stop)
        others, found = self.free[~shifts], np.empty((len(self.free), *path.shape))

        def moved(entries: Array) -> Array | None:
            changed = values.copy()
            changed[others] = entries
            return self.path(changed, times)

        found[shifts] = np.eye(3)[self.free[shifts], None]
        found[~shifts] = slopes(moved, values[others], self.nudge[others], path)
        return found


def topspin_axis(values: Array) -> Array:
    x, y, _ = values[VELOCITY]
    return np.array([-y, x, 0]) / (np.hypot(x, y) or 1)  # type: ignore[no-any-return]


def _typical(coefficient: float | Curve) -> float:
    return median(np.ravel(coefficient.values).tolist()) if isinstance(coefficient, Curve) else coefficient


def _spin_spreads(ball: Ball, speed: float) -> tuple[float, float]:
    """Across and along the flight, in rad/s."""
    if ball.sport is not None and ball.sport in presets.BALLS:
        return presets.BALLS[ball.sport].usual_spin
    return (_PLAIN_SPIN_RATIO * speed / ball.radius,) * 2
