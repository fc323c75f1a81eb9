"""Table tennis: drag, lift and the bounce, fitted to half of the tracked flights and tried on the rest."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
from matplotlib.figure import Figure

import carom
from carom import Aero, Ball, Scene, Surface, Track, presets
from carom.plots import style
from carom.presets import aerodynamics
from validation.common import coefficients, shipped, table, track_of
from validation.joint import fit_together

FILES = ("table-tennis-flights.csv",)

_AHEAD = 0.15
"""s after the bounce."""
_NOISE, _SPIN_SPREAD = 0.004, 400.0
_QUOTED = (
    replace(Ball.preset("table-tennis"), aero=Aero(drag=0.49, magnus=4.86e-6)),
    Scene(ground=Surface(restitution=0.85, friction=0.3)),
)
"""The constants of TT3D, second-hand."""


def _model(*, restitution: float, friction: float, **air: float) -> tuple[Ball, Scene]:
    ball = replace(Ball.preset("table-tennis"), aero=aerodynamics.table_tennis(**air))
    return ball, Scene(ground=Surface(restitution=restitution, friction=friction))


def _prediction_error(ball: Ball, scene: Scene, track: Track) -> float:
    """In mm, at the point nearest the chosen time, from a fit that saw only the flight before the bounce."""
    times, bounce = track.times - track.times[0], int(track.positions[:, 2].argmin())
    later = np.abs(times - times[bounce] - _AHEAD).argmin()
    shot = carom.fit(ball, times[:bounce], track.positions[:bounce], scene=scene).shot
    return 1000 * float(np.linalg.norm(shot.at(times[later]).position - track.positions[later]))


def run(data: Path, figure: Figure) -> str:
    flights = [track_of(rows) for rows in pl.read_csv(data / FILES[0]).partition_by("traj")]
    seen, unseen, ball = flights[::2], flights[1::2], Ball.preset("table-tennis")
    top = presets.surface("table", ball)
    in_preset = shipped(aerodynamics.table_tennis) | {"restitution": top.restitution, "friction": top.friction}
    fitted = fit_together(_model, in_preset, seen, noise=_NOISE, spin_spread=_SPIN_SPREAD)
    errors = {
        name: np.array([_prediction_error(*setting, track) for track in tracks])
        for name, setting, tracks in (
            ("Preset, unseen flights", (ball, Scene()), unseen),
            ("Preset, flights of the fit", (ball, Scene()), seen),
            ("Quoted constants, unseen flights", _QUOTED, unseen),
        )
    }
    ax = figure.subplots()
    style.dress(
        ax, "Error (mm)", "Share of flights", f"Position {_AHEAD} s after the bounce, from the flight before it"
    )
    for index, (name, values) in enumerate(errors.items()):
        ax.ecdf(values, label=name, color=style.colour(index), linewidth=style.LINE_WIDTH)
    ax.set_xlim(left=0)
    style.legend(ax, loc="lower right")
    rows = [(name, len(e), *(f"{q:.0f}" for q in np.percentile(e, (50, 90)))) for name, e in errors.items()]
    headings = ("Constants", "Flights", "Median error (mm)", "90th percentile (mm)")
    return f"{table(headings, rows)}\n{coefficients(fitted, in_preset)}"
