"""Billiards: rolling and cushion rebound, against camera tracks of three-cushion play."""

from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl
from matplotlib.figure import Figure
from scipy.optimize import minimize_scalar

from carom import Ball, Capsule, Launch, Scene, Surface, presets, simulate
from carom.billiards.tables import NOSE_HEIGHT
from carom.plots import style
from validation.common import coefficients, table

FILES = ("billiards-shots.csv",)

_BALL = replace(Ball.preset("pool"), mass=0.21, radius=0.03075)
_CLOTH, _CUSHION = presets.surface("heated-cloth", _BALL), presets.surface("cushion", _BALL)
_REACH = np.array([2.84, 1.42]) / 2 - _BALL.radius
"""How far the centre can go from the middle of the table."""
_NEAR_CUSHION, _NEAR_BALL = 0.03, 0.1
"""m. Within these a contact may have happened between frames."""
_SETTLING, _SHORTEST_ROLL, _SLOWEST = 0.5, 1.5, 0.15
"""s after a contact by which a ball rolls again; the shortest roll used, in s; and m/s."""
_WINDOW, _FEWEST_POINTS, _STRAIGHT = 0.4, 6, 0.003
"""s on each side of a rebound, the points needed in it, and the miss in m of a ball that rolls straight."""


class _Run(NamedTuple):
    """A stretch in which a ball is clear of the cushions and of other balls."""

    times: np.ndarray
    places: np.ndarray

    def during(self, start: float, end: float) -> "_Run":
        within = (self.times >= start) & (self.times <= end)
        return _Run(self.times[within], self.places[within])


class _Rebound(NamedTuple):
    """Turned so that the cushion is ahead, along x."""

    velocity: np.ndarray
    delay: float
    retreat: float
    """How far from the cushion the ball was, `delay` after it."""


def _runs(shot: pl.DataFrame) -> list[list[_Run]]:
    """For each ball, in order."""
    balls = [_Run(rows["t_s"].to_numpy(), rows.select("x_m", "y_m").to_numpy()) for rows in shot.partition_by("ball")]
    result = []
    for ball in balls:
        clear = (np.abs(ball.places) < _REACH - _NEAR_CUSHION).all(axis=1)
        for other in (other for other in balls if other is not ball):
            there = np.column_stack([np.interp(ball.times, other.times, axis) for axis in other.places.T])
            clear &= np.linalg.norm(ball.places - there, axis=1) > _NEAR_BALL
        parts = np.split(np.arange(len(clear)), np.flatnonzero(np.diff(clear)) + 1)
        result.append([_Run(ball.times[part], ball.places[part]) for part in parts if clear[part[0]]])
    return result


def _rolls(runs: list[_Run]) -> list[tuple[np.ndarray, np.ndarray]]:
    """Times and distances of long, straight rolls."""
    found = []
    for run in runs:
        times, places = run.during(run.times[0] + _SETTLING, run.times[-1])
        if len(times) < 2 * _FEWEST_POINTS or np.ptp(times) < _SHORTEST_ROLL:
            continue
        times, distance = times - times[0], np.linalg.norm(places - places[0], axis=1)
        curve = np.polynomial.Polynomial.fit(times, distance, 2)
        if np.std(distance - curve(times)) < _STRAIGHT and curve.deriv()(times[-1]) > _SLOWEST:
            found.append((times, distance))
    return found


def _rolling(velocity: np.ndarray) -> Launch:
    return Launch((*velocity, 0), spin=np.array([-velocity[1], velocity[0], 0]) / _BALL.radius)


def _roll_miss(cloth: Surface, times: np.ndarray, distance: np.ndarray) -> float:
    """The distance at the end, in mm, predicted from the speed in the first half second."""
    early = times <= _SETTLING
    speed, start = np.polyfit(times[early], distance[early], 1)
    middle = times[early].mean()
    shot = simulate(_BALL, _rolling(np.array([speed, 0])), Scene(ground=cloth), until=times[-1] - middle)
    return 1000 * (start + speed * middle + shot.distance - distance[-1])


def _rebound(before: _Run, after: _Run) -> _Rebound | None:
    """The rebound between two runs, if a rolling ball met one cushion there and nothing else."""
    end = before.times[-1]
    approach, retreat = before.during(end - _WINDOW, end), after.during(end, end + _WINDOW)
    if end - before.times[0] < _SETTLING or min(len(approach.times), len(retreat.times)) < _FEWEST_POINTS:
        return None
    velocity, place = np.polyfit(approach.times - end, approach.places, 1)
    waits = (_REACH - place * np.sign(velocity)) / np.abs(velocity)
    axis, delay = waits.argmin(), retreat.times[-1] - end - waits.min()
    away = retreat.places[-1, axis] - retreat.places[0, axis]
    if waits.min() > retreat.times[0] - end or waits.max() < _WINDOW or away * velocity[axis] > 0:
        return None
    turned = np.abs(velocity[[axis, 1 - axis]])
    return _Rebound(turned, delay, _REACH[axis] - abs(retreat.places[-1, axis]))


def _rebound_speeds(cushion: Surface, rebounds: list[_Rebound]) -> np.ndarray:
    """Rows of Carom's and the measured mean speed away from the cushion, over the speed toward it."""
    height = NOSE_HEIGHT * _BALL.radius
    ahead = np.sqrt(_BALL.radius**2 - (height - _BALL.radius) ** 2)
    nose = Capsule((ahead, -10, height), (ahead, 10, height), 0, surface=cushion)
    scene = Scene(ground=_CLOTH, solids=[nose])
    ours = [-simulate(_BALL, _rolling(r.velocity), scene, until=r.delay).end.position[0] for r in rebounds]
    return np.array(
        [np.array([own, r.retreat]) / (r.delay * r.velocity[0]) for own, r in zip(ours, rebounds, strict=True)]
    )


def _gather(shots: list[pl.DataFrame]) -> tuple[list[tuple[np.ndarray, np.ndarray]], list[_Rebound]]:
    balls = [runs for shot in shots for runs in _runs(shot)]
    rebounds = [_rebound(*pair) for runs in balls for pair in pairwise(runs)]
    return [roll for runs in balls for roll in _rolls(runs)], [r for r in rebounds if r is not None]


def run(data: Path, figure: Figure) -> str:
    shots = pl.read_csv(data / FILES[0]).partition_by("shot")
    (seen_rolls, seen_rebounds), (rolls, rebounds) = _gather(shots[::2]), _gather(shots[1::2])
    rolling = np.median([-2 * np.polyfit(*roll, 2)[0] for roll in seen_rolls]) / Scene().gravity
    restitution = minimize_scalar(
        lambda e: np.abs(np.diff(_rebound_speeds(replace(_CUSHION, restitution=e), seen_rebounds))).mean(),
        bounds=(0.5, 1),
    ).x
    pool_cloth = presets.surface("cloth", _BALL)
    heated, pool = (np.array([_roll_miss(cloth, *roll) for roll in rolls]) for cloth in (_CLOTH, pool_cloth))
    quoted, fitted = (
        _rebound_speeds(replace(_CUSHION, restitution=e), rebounds) for e in (_CUSHION.restitution, restitution)
    )
    _draw(figure, [distance[-1] for _, distance in rolls], heated, rebounds, quoted)
    checks = (
        ("End of a roll, on heated-cloth (mm)", heated, 0),
        ("End of a roll, on pool's cloth (mm)", pool, 0),
        ("Speed off the cushion over speed into it, preset", quoted[:, 0] - quoted[:, 1], 3),
        ("The same, with the fitted restitution", fitted[:, 0] - fitted[:, 1], 3),
    )
    rows = [(name, len(m), f"{np.median(np.abs(m)):.{n}f}", f"{np.median(m):+z.{n}f}") for name, m, n in checks]
    values = coefficients(
        {"rolling": rolling, "cushion restitution": restitution},
        {"rolling": _CLOTH.rolling, "cushion restitution": _CUSHION.restitution},
    )
    return f"{table(('Check, on unseen shots', 'Rows', 'Median size of error', 'Median error'), rows)}\n{values}"


def _draw(
    figure: Figure, lengths: list[float], misses: np.ndarray, rebounds: list[_Rebound], speeds: np.ndarray
) -> None:
    rolls, cushions = figure.subplots(1, 2)
    style.dress(rolls, "Length of the roll (m)", "Carom less measured (mm)", "End of a roll")
    rolls.scatter(lengths, misses, color=style.BLUE, s=16)
    style.dress(cushions, "Angle from square on (°)", "Carom less measured", "Speed off the cushion over speed into it")
    angles = [np.degrees(np.arctan2(r.velocity[1], r.velocity[0])) for r in rebounds]
    cushions.scatter(angles, speeds[:, 0] - speeds[:, 1], color=style.ORANGE, s=16)
    for ax in (rolls, cushions):
        ax.axhline(0, color=style.MUTED, linewidth=1)
