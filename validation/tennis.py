"""Tennis: each court's bounce, fitted to the serves of every other match.

No spin was measured. A serve's direction and spin are found from where it crossed the net and where it bounced.
"""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl
from matplotlib.figure import Figure

from carom import Ball, Plane, Scene, presets, simulate_many
from carom.model.launch import aimed_vectors
from carom.plots import style
from validation.common import CLOSE, coefficients, error_table, fit_misses

COURTS = {"hard-court": "tennis-serves-hard.csv", "clay": "tennis-serves-clay.csv"}
FILES = tuple(COURTS.values())

_BALL = Ball.preset("tennis")
_BEYOND = [Plane((0, 0, 0), (-1, 0, 0), name="beyond", captures=True)]
_POINT_NOISE, _USUAL_SPIN, _SPIN_SPREAD = 0.01, (-1500, 0), 3000
"""m, and rpm of backspin and sidespin."""
_NUDGES, _LONGEST_STEPS = (0.01, 0.01, 5, 5), np.array([2, 2, 1500, 1500])
"""Of elevation and heading in degrees, and of the two spins."""
_STEPS, _USUAL_MISS = 7, 60


class _Serves(NamedTuple):
    """With x counted from the point after the bounce, whose y and z are `later`."""

    position: np.ndarray
    velocity: np.ndarray
    spin: np.ndarray
    later: np.ndarray


def _crossings(position: np.ndarray, velocity: np.ndarray, spin: np.ndarray, scene: Scene) -> np.ndarray:
    """The y and z at which each ball passes x = 0."""
    scene = replace(scene, sensors=_BEYOND)
    shots = simulate_many(_BALL, velocity, position=position, spin=spin, scene=scene, until=3, tolerance=10 * CLOSE)
    return shots.end_position[:, 1:]


def _serves(rows: pl.DataFrame) -> _Serves:
    """By Gauss and Newton's method, for all rows at once."""
    hit, later = (rows.select(f"{point}_{axis}_m" for axis in "xyz").to_numpy() for point in ("hit", "next"))
    net, bounce = rows.select("net_y_m", "net_z_m").to_numpy(), rows.select("bounce_x_m", "bounce_y_m").to_numpy()

    def vectors(aim):
        return aimed_vectors(rows["speed_kph"] / 3.6, *aim.T)

    def misses(aim):
        velocity, spin = vectors(aim)
        landing = simulate_many(_BALL, velocity, position=hit, spin=spin, tolerance=CLOSE).end_position[:, :2]
        points = np.hstack([_crossings(hit, velocity, spin, Scene(ground=None)) - net, landing - bounce])
        return np.hstack([points / _POINT_NOISE, (aim[:, 2:] - _USUAL_SPIN) / _SPIN_SPREAD])

    heading = np.degrees(np.arctan2(*(bounce - hit[:, :2]).T[::-1]))
    aim = np.column_stack(np.broadcast_arrays(-6.0, heading, *_USUAL_SPIN))
    for _ in range(_STEPS):
        now = misses(aim)
        slopes = np.stack([(misses(aim + move) - now) / move.sum() for move in np.diag(_NUDGES)], axis=2)
        aim -= np.clip((np.linalg.pinv(slopes) @ now[..., None])[..., 0], -_LONGEST_STEPS, _LONGEST_STEPS)
    return _Serves(hit - later * (1, 0, 0), *vectors(aim), later[:, 1:])


def _misses(serves: _Serves, scene: Scene) -> np.ndarray:
    """Rows of sideways place and height, in mm."""
    return 1000 * (_crossings(*serves[:3], scene) - serves.later)


def _calibrate(court: str, serves: _Serves) -> tuple[dict[str, float], dict[str, float]]:
    """The fitted and the preset's figures. Only heights count, as spin about the line of flight is unknown."""
    surface = presets.surface(court, _BALL)
    start = {name: getattr(surface, name) for name in ("restitution", "friction")}

    def model(**values):
        return _BALL, Scene(ground=replace(surface, **values))

    return fit_misses(model, start, lambda _, scene: [_misses(serves, scene)[:, 1] / _USUAL_MISS]), start


def run(data: Path, figure: Figure) -> str:
    checks, tables = {}, []
    for ax, (court, file) in zip(figure.subplots(1, 2), COURTS.items(), strict=True):
        rows = pl.read_csv(data / file)
        in_fit = pl.col("match").is_in(sorted(rows["match"].unique())[::2])
        unseen = rows.filter(~in_fit)
        sideways, height = _misses(_serves(unseen), Scene(ground=court)).T
        checks |= {f"{court}: height (mm)": height, f"{court}: sideways (mm)": sideways}
        tables.append(f"{court}:\n\n{coefficients(*_calibrate(court, _serves(rows.filter(in_fit))))}")
        style.dress(ax, "Speed of the serve (km/h)", "Height, Carom less measured (mm)", f"At the return, on {court}")
        ax.axhline(0, color=style.MUTED, linewidth=1)
        ax.scatter(unseen["speed_kph"], height, s=10, color=style.BLUE, alpha=0.7)
        ax.set_ylim(-600, 600)
    return "\n".join([error_table(checks, 0), *tables])
