"""The launch that best explains a tracked flight."""

import warnings
from collections.abc import Iterable
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from carom import presets
from carom.engine.scenery import DEFAULT_SCENE
from carom.model.ball import Ball
from carom.model.camera import Camera
from carom.model.checks import FASTEST, Array, instance, number, vector
from carom.model.errors import InputError, unknown
from carom.model.scene import Scene
from carom.solvers.fit import report
from carom.solvers.fit.arcs import odd_fall
from carom.solvers.fit.bounces import SeparateArcs
from carom.solvers.fit.depth import best_in_depth, resumed_in_depth
from carom.solvers.fit.descent import INSIST, SETTLE, SIFT, Candidate, attempt, descend
from carom.solvers.fit.pixels import Pixels, usable_pixels
from carom.solvers.fit.points import Points, usable_points
from carom.solvers.fit.prediction import Ending
from carom.solvers.fit.result import Fit
from carom.solvers.fit.resume import resumed
from carom.solvers.fit.search import best_fit
from carom.solvers.fit.unknowns import EXTRAS, GRAVITY, GROUND_HEIGHT, HEIGHT, Unknowns

_OPEN_FLIGHT = 30.0
"""s. How long a flight with nothing to land on is followed past the end of its track."""
_GROUND_SLACK = 3.0
"""Standard deviations by which a ball's centre may seem to pass below z = 0, if that is still the ground."""
_CLEARANCE = 1e-9
"""m. Keeps a ball that was put on a raised ground from starting inside it by rounding."""


def fit(
    ball: Ball | str,
    times: ArrayLike,
    positions: ArrayLike,
    *,
    camera: Camera | None = None,
    scene: Scene | None = None,
    estimate: str | Iterable[str] = (),
    spin: ArrayLike = (0.0, 0.0, 0.0),
    spin_spread: float | None = None,
    ground_height: float | None = None,
    scale_error: float = 0.0,
    start: Fit | None = None,
) -> Fit:
    """Find the launch, spin included, whose flight and bounces pass closest to tracked positions.

    A track that no flight fits still gets its best fit, with `Fit.warnings` and a RuntimeWarning.

    Args:
        ball: A Ball, or a preset's name.
        times: Shape (N,), in seconds, in any order. The launch is at the earliest.
        positions: The ball's centre in metres: shape (N, 3), or (N, 2) for x and height. NaN is a gap.
        camera: With one, `positions` are its pixels, with shape (N, 2), and the flight is found in its world's frame.
        scene: None is level ground of the ball's usual kind, in still air.
        estimate: What else to fit: "drag" (a constant coefficient), "wind" (level), "gravity", and the
            ground's "restitution", "friction", "rolling" and "ground_height".
        spin: The spin that is expected, in rad/s. The fit stays near it where the track can't tell.
        spin_spread: The standard deviation of that guess. 0 fixes the spin, and None suits the ball's sport.
        ground_height: The z of the ground. None is 0, unless the track bounces elsewhere or goes below it.
        scale_error: The relative standard error of all lengths, such as `Track.scale_error`. It widens the errors.
        start: An earlier fit of the same flight, on the same clock. It spares the search when points are added.
    """
    ball, points = presets.ball(ball), _checked_track(times, positions, camera)
    scene = DEFAULT_SCENE if scene is None else instance("scene", scene, Scene)
    if isinstance(scene.gravity, tuple):
        scene = replace(scene, gravity=scene._downward("A fit"))
    if ground_height is not None and scene.ground is None:
        raise InputError(f"ground_height is {ground_height}, but the scene has no ground. Drop one of them.")
    may_move = ground_height is None and scene.ground is not None and not scene.solids
    if ground_height is None:
        ground_height = ground_under(points, ball, scene)
    unknowns_in = partial(
        Unknowns,
        ball,
        extras=_extras(estimate),
        spin=np.array(vector("spin", spin, limit=FASTEST)),
        spin_spread=None if spin_spread is None else number("spin_spread", spin_spread, low=0, high=FASTEST),
        ground_height=number("ground_height", ground_height),
    )
    scale_error, best = number("scale_error", scale_error, low=0, high=1), None
    if start is not None and not instance("start", start, Fit).warnings:
        if isinstance(points, Pixels):
            best = resumed_in_depth(start._candidate, partial(unknowns_in, scene), points)
        elif start.camera is None:
            best = resumed(start._candidate, start.shot, unknowns_in(scene, points), points, ground_may_move=may_move)
    if isinstance(points, Pixels):
        best = best or best_in_depth(partial(unknowns_in, scene), points, ground_may_move=may_move)
    elif best is None:
        unknowns = unknowns_in(scene, points)
        best = best_fit(unknowns, points, ground_may_move=may_move)
        # A wrong scale or frame rate puts gravity out of the search's reach, so it starts again from the arcs' own.
        if GRAVITY in unknowns.free and report.warnings(best) and (fall := odd_fall(points, scene.gravity)):
            again = best_fit(unknowns_in(replace(scene, gravity=fall), points), points, ground_may_move=may_move)
            best = again if again.squares.sum() < best.squares.sum() / 4 else best
    result = _result(best, np.size(times), may_move, scale_error, scene.gravity)
    for message in result.warnings:
        warnings.warn(message, RuntimeWarning, stacklevel=2)
    return result


def _checked_track(times: ArrayLike, positions: ArrayLike, camera: Camera | None) -> Points:
    if camera is None:
        return usable_points(times, positions)
    return usable_pixels(times, positions, instance("camera", camera, Camera))


def _extras(estimate: str | Iterable[str]) -> list[str]:
    names = list(estimate) if isinstance(estimate, Iterable) and not isinstance(estimate, str) else [estimate]
    for name in names:
        if not isinstance(name, str) or name not in EXTRAS:
            raise unknown("thing to estimate", name, EXTRAS)
    return names


def ground_under(points: Points, ball: Ball, scene: Scene) -> float:
    """A track at one height, as seen from above, is of a ball on the ground."""
    if points.seen[2] or scene.gravity == 0 or scene.ground is None or scene.solids:
        return 0.0
    height = float(points.positions[0, 2] - ball.radius)
    return 0.0 if abs(height) < _CLEARANCE else height


def _held_by_arcs(candidate: Candidate, arcs: SeparateArcs) -> Candidate:
    """With the gravity that the arcs show, where that is the surer. The whole fit bends it to suit the bounces."""
    if not arcs.rebounds or GRAVITY not in arcs.shared:
        return candidate
    if arcs.covariance[-1, -1] > report.covariance(candidate)[GRAVITY, GRAVITY]:
        return candidate
    values = candidate.values.copy()
    values[arcs.shared] = arcs.values
    held = attempt(candidate.unknowns.knowing(arcs.shared, arcs.values, arcs.covariance), candidate.points, values)
    return descend(held, INSIST if arcs.whole else SIFT, SETTLE) if held else candidate


def _result(candidate: Candidate, given: int, ground_may_move: bool, scale_error: float, gravity: float) -> Fit:
    doubts, uneven = report.warnings(candidate), False
    pixels = candidate.points if isinstance(candidate.points, Pixels) else None
    if pixels is None and (doubts or (candidate.redundancy > 1 and GRAVITY in candidate.unknowns.free)):
        arcs = SeparateArcs(candidate)
        candidate = _held_by_arcs(candidate, arcs)
        doubts = report.warnings(candidate)
        uneven = bool(doubts) and report.is_uneven(candidate, arcs)
    points, (unknowns, values, ground_notes) = candidate.points, _settle_ground(candidate, ground_may_move)
    horizon = points.times[-1] + _OPEN_FLIGHT
    shot = unknowns.shot(values, horizon)
    gaps = [f"Left out for lack of a number: {given - len(points)} of {given} rows."] * (given > len(points))
    estimates = report.extras(candidate, candidate.values)
    if "wind" in estimates and shot.scene.air is not None:
        estimates["wind"] = np.array(shot.scene.air.wind)
    return Fit(
        launch=shot.launch,
        shot=shot,
        rms=candidate.rms,
        estimates=estimates,
        warnings=() if uneven else tuple(doubts),
        ground_height=float(values[GROUND_HEIGHT]) if unknowns.grounded else None,
        start_time=points.start_time,
        times=points.times,
        positions=(positions := points.beside(candidate.path)),
        residuals=(positions - candidate.path) * points.seen,
        outliers=~candidate.inliers,
        rows=points.rows,
        camera=pixels.camera if pixels else None,
        pixels=pixels.pixels if pixels else None,
        _candidate=candidate,
        _ending=Ending(unknowns, values, horizon),
        _remarks=(*gaps, *ground_notes, *[report.UNEVEN] * uneven),
        _scale_error=scale_error,
        _usual_gravity=gravity,
    )


def _settle_ground(candidate: Candidate, ground_may_move: bool) -> tuple[Unknowns, Array, list[str]]:
    """The fit with the ground that the rest of the flight will meet, and what must be said about that."""
    unknowns, values, notes = candidate.unknowns, candidate.values.copy(), []
    if ground_may_move and not unknowns.grounded:
        lowest = candidate.path[:, 2].min()
        if lowest > -_GROUND_SLACK * candidate.robust_noise():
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
