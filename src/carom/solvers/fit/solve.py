"""The launch that best explains a tracked flight."""

import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from carom import presets
from carom.engine.packing import DEFAULT_SCENE
from carom.engine.shot import Shot
from carom.engine.simulate import simulate
from carom.model.ball import Ball
from carom.model.checks import FASTEST, Array, instance, number, vector
from carom.model.errors import InputError, unknown
from carom.model.launch import Launch
from carom.model.scene import Scene
from carom.solvers.fit import report
from carom.solvers.fit.descent import Trial
from carom.solvers.fit.points import Indices, Mask, Points, usable_points
from carom.solvers.fit.search import best_fit
from carom.solvers.fit.unknowns import EXTRAS, GROUND_HEIGHT, HEIGHT, Unknowns

_OPEN_FLIGHT = 30.0
"""s. How long a flight with nothing to land on is followed past the end of its track."""
_GROUND_SLACK = 3.0
"""Standard deviations by which a ball's centre may seem to pass below z = 0, if that is still the ground."""
_CLEARANCE = 1e-9
"""m. Keeps a ball that was put on a raised ground from starting inside it by rounding."""


@dataclass(frozen=True, eq=False, repr=False)
class Fit:
    """What `fit` found. Times count from `start_time`, and positions are in the track's own frame.

    Attributes:
        launch: The ball at the first time.
        shot: The whole motion, past the end of the track. Its `ball` and `scene` hold the estimates.
        rms: The root mean square distance from the points to the path, outliers aside, in m.
        estimates: What was fitted beside the launch, by name.
        errors: Standard errors of the estimates and of the launch's attributes, by name.
        undetermined: What the track leaves open, of "backspin", "sidespin", "rifle spin" and the estimates.
        notes: What was assumed, left out or left open.
        warnings: Why the result should not be trusted. Empty for a sound fit.
        ground_height: The z of the ground that `shot` meets, or None if there is none.
        start_time: The first of the given times.
        times: Of the usable points, in order.
        positions: Those points, with shape (N, 3).
        residuals: Measured less fitted, with shape (N, 3).
        outliers: True for each point that was left out of the fit.
        rows: Each point's index in the given arrays.
    """

    launch: Launch
    shot: Shot
    rms: float
    estimates: Mapping[str, float | Array]
    errors: Mapping[str, float | Array]
    undetermined: tuple[str, ...]
    notes: tuple[str, ...]
    warnings: tuple[str, ...]
    ground_height: float | None
    start_time: float
    times: Array
    positions: Array
    residuals: Array
    outliers: Mask
    rows: Indices

    def __repr__(self) -> str:
        return (
            f"Fit(speed={self.launch.speed:.4g}, elevation_deg={self.launch.elevation_deg:.4g}, "
            f"rms={self.rms:.3g}, points={len(self.times)}, warnings={len(self.warnings)})"
        )


def fit(
    ball: Ball | str,
    times: ArrayLike,
    positions: ArrayLike,
    *,
    scene: Scene | None = None,
    estimate: str | Iterable[str] = (),
    spin: ArrayLike = (0.0, 0.0, 0.0),
    spin_spread: float | None = None,
    ground_height: float | None = None,
) -> Fit:
    """Find the launch, spin included, whose flight and bounces pass closest to tracked positions.

    A track that no flight fits still gets its best fit, with `Fit.warnings` and a RuntimeWarning.

    Args:
        ball: A Ball, or a preset's name.
        times: Shape (N,), in seconds, in any order. The launch is at the earliest.
        positions: The ball's centre in metres: shape (N, 3), or (N, 2) for x and height. NaN is a gap.
        scene: None is level ground of the ball's usual kind, in still air.
        estimate: What else to fit: "drag" (a constant coefficient), "wind" (level), "gravity", and the
            ground's "restitution", "friction", "rolling" and "ground_height".
        spin: The spin that is expected, in rad/s. The fit stays near it where the track can't tell.
        spin_spread: The standard deviation of that guess. 0 fixes the spin, and None suits the ball's sport.
        ground_height: The z of the ground. None is 0, unless the track bounces elsewhere or goes below it.
    """
    ball, points = presets.ball(ball), usable_points(times, positions)
    scene = DEFAULT_SCENE if scene is None else instance("scene", scene, Scene)
    if ground_height is not None and scene.ground is None:
        raise InputError(f"ground_height is {ground_height}, but the scene has no ground. Drop one of them.")
    may_move = ground_height is None and scene.ground is not None and not scene.solids
    if ground_height is None:
        ground_height = _ground_under(points, ball, scene)
    unknowns = Unknowns(
        ball,
        scene,
        points,
        _extras(estimate),
        spin=np.array(vector("spin", spin, limit=FASTEST)),
        spin_spread=None if spin_spread is None else number("spin_spread", spin_spread, low=0, high=FASTEST),
        ground_height=number("ground_height", ground_height),
    )
    result = _result(best_fit(unknowns, points, ground_may_move=may_move), np.size(times), may_move)
    for message in result.warnings:
        warnings.warn(message, RuntimeWarning, stacklevel=2)
    return result


def _extras(estimate: str | Iterable[str]) -> list[str]:
    names = list(estimate) if isinstance(estimate, Iterable) and not isinstance(estimate, str) else [estimate]
    for name in names:
        if not isinstance(name, str) or name not in EXTRAS:
            raise unknown("thing to estimate", name, EXTRAS)
    return names


def _ground_under(points: Points, ball: Ball, scene: Scene) -> float:
    """A track at one height, as seen from above, is of a ball on the ground."""
    if points.seen[2] or scene.gravity == 0 or scene.ground is None or scene.solids:
        return 0.0
    height = float(points.positions[0, 2] - ball.radius)
    return 0.0 if abs(height) < _CLEARANCE else height


def _result(trial: Trial, given: int, ground_may_move: bool) -> Fit:
    points, (unknowns, values, ground_notes) = trial.points, _settle_ground(trial, ground_may_move)
    shot = _whole_shot(unknowns, values, points.times[-1] + _OPEN_FLIGHT)
    covariance = report.covariance(trial)
    undetermined = report.undetermined(trial, shot.launch, covariance)
    gaps = [f"Left out for lack of a number: {given - len(points)} of {given} rows."] * (given > len(points))
    estimates = report.extras(trial, trial.values)
    if "wind" in estimates and shot.scene.air is not None:
        estimates["wind"] = np.array(shot.scene.air.wind)
    return Fit(
        launch=shot.launch,
        shot=shot,
        rms=trial.rms,
        estimates=estimates,
        errors=report.standard_errors(trial, shot.launch, covariance),
        undetermined=tuple(undetermined),
        notes=(*gaps, *ground_notes, *report.notes(trial, undetermined)),
        warnings=tuple(report.warnings(trial)),
        ground_height=float(values[GROUND_HEIGHT]) if unknowns.grounded else None,
        start_time=points.start_time,
        times=points.times,
        positions=points.positions,
        residuals=(points.positions - trial.path) * points.seen,
        outliers=~trial.inliers,
        rows=points.rows,
    )


def _settle_ground(trial: Trial, ground_may_move: bool) -> tuple[Unknowns, Array, list[str]]:
    """The fit with the ground that the rest of the flight will meet, and what must be said about that."""
    unknowns, values, notes = trial.unknowns, trial.values.copy(), []
    if ground_may_move and not unknowns.grounded:
        lowest = trial.path[:, 2].min()
        if lowest > -_GROUND_SLACK * trial.robust_noise():
            unknowns, values[GROUND_HEIGHT] = (unknowns.varied(), lowest - unknowns.ball.radius - _CLEARANCE)
            values[HEIGHT] -= values[GROUND_HEIGHT]
            notes.append(
                f"The ball dips into a ground at z = 0, so the ground was put under its lowest point, at "
                f"z = {values[GROUND_HEIGHT]:.3g} m. Give the ground height if you know it."
            )
        else:
            notes.append(
                "The track goes below z = 0 and never bounces, so the flight goes on without a ground. "
                "Give the ground height to see where it lands."
            )
    elif ground_may_move and values[GROUND_HEIGHT] != 0:
        notes.append(f"The track puts the ground at z = {values[GROUND_HEIGHT]:.3g} m.")
    return unknowns, values, notes


def _whole_shot(unknowns: Unknowns, values: Array, horizon: float) -> Shot:
    (ball, scene), launch = unknowns.setting(values), unknowns.launch(values)
    if unknowns.grounded or scene.solids:
        shot = simulate(ball, launch, scene)
        if shot.status in ("rest", "captured") or shot.end.time > horizon:
            return shot
    return simulate(ball, launch, scene, until=horizon)
