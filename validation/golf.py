"""Golf: eight coefficients of drag and lift, fitted to tour averages, a wind tunnel and a launch monitor."""

import math
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
from matplotlib.figure import Figure
from scipy.optimize import least_squares

from carom import Air, Ball, Scene, simulate_many
from carom.model.launch import RPM, aimed_vectors
from carom.plots import style
from carom.presets import aerodynamics
from validation.common import FOOT, MPH, YARD, coefficients, shipped, table

FILES = ("golf-tour-averages.csv", "golf-wind-tunnel.csv", "golf-launch-monitor.csv")

# Each kind of miss is weighed against one yard of a tour average. The tunnel's ball is of 1976, and the
# monitor's carries come from its maker's model, so those two mostly shape what the tour doesn't reach.
_PER_DEGREE, _PER_COEFFICIENT, _PER_MONITOR_YARD = 0.4, 20.0, 0.15
_SLOWEST_TUNNEL = 20.0
"""m/s. Below it that ball is inside its drag crisis, where lift collapses. No full shot is so slow."""
_SHORTEST_CARRY = 30.0
"""yd. Shorter rows are mishits."""
_SLOW_SWING = 100.0
"""mph of ball speed."""
_LPGA = pl.DataFrame(
    [("Driver", 140, 13.2, 2611, 218), ("7-iron", 104, 19.0, 6699, 141), ("PW", 86, 25.7, 8403, 107)],
    schema=["club", "ball_speed_mph", "launch_deg", "spin_rpm", "carry_yd"],
    orient="row",
).with_columns(apex_yd=math.nan, land_deg=math.nan)
"""TrackMan's published LPGA Tour averages, second-hand. They check slower swings, and are never fitted."""
_TOLERANCE, _INSTANT = 1e-5, 1e-4
_EMPTY = Scene(gravity=0, ground=None)
_FEWER_COLUMNS = {
    "Ball Speed (mph)": "speed",
    "Launch Angle (deg)": "angle",
    "Backspin (rpm)": "backspin",
    "Sidespin (rpm)": "sidespin",
    "Air Density (g/L)": "density",
    "Carry Distance (yards)": "carry",
    "Apex Height (ft)": "apex",
    "Total Distance (yards)": "total",
}


def _ball(values: dict[str, float]) -> Ball:
    return replace(Ball.preset("golf"), aero=aerodynamics.golf(**values))


def _tour_misses(ball: Ball, tour: pl.DataFrame) -> np.ndarray:
    """Rows of carry and apex in yards, and landing angle in degrees."""
    velocity, spin = aimed_vectors(tour["ball_speed_mph"] * MPH, tour["launch_deg"], 0, tour["spin_rpm"])
    shots = simulate_many(ball, velocity, spin=spin, tolerance=_TOLERANCE)
    angle = np.degrees(np.arctan2(-shots.end_velocity[:, 2], shots.end_velocity[:, 0]))
    ours = np.column_stack([shots.carry / YARD, shots.apex / YARD, angle])
    return ours - tour.select("carry_yd", "apex_yd", "land_deg").to_numpy()


def _tunnel_misses(ball: Ball, tunnel: pl.DataFrame) -> np.ndarray:
    """Rows of Cd and Cl, read off the engine by an instant of flight."""
    speed = tunnel["speed_m_s"].to_numpy()
    velocity, spin = np.outer(speed, (1, 0, 0)), np.outer(tunnel["spin_rpm"] * RPM, (0, -1, 0))
    after = simulate_many(ball, velocity, spin=spin, scene=_EMPTY, until=_INSTANT).end_velocity
    force = ball.mass * (after - velocity)[:, ::2] * (-1, 1) / _INSTANT
    pressure = 0.5 * Air().density * math.pi * ball.radius**2 * speed**2
    return force / pressure[:, None] - tunnel.select("cd", "cl").to_numpy()


def _monitor_misses(ball: Ball, monitor: pl.DataFrame, until: str = "landing") -> np.ndarray:
    """Rows of carry, apex and distance to the end, in yards, each shot in the air of its own day."""
    velocity, spin = aimed_vectors(
        monitor["speed"] * MPH, monitor["angle"], 0, monitor["backspin"], monitor["sidespin"]
    )
    ours, densities = np.zeros((len(monitor), 3)), monitor["density"].to_numpy()
    for density in np.unique(densities):
        rows, scene = densities == density, Scene(air=Air(density=density))
        shots = simulate_many(ball, velocity[rows], spin=spin[rows], scene=scene, until=until, tolerance=_TOLERANCE)
        ours[rows] = np.column_stack([shots.carry, shots.apex, np.hypot(*shots.end_position[:, :2].T)]) / YARD
    return ours - monitor.select("carry", pl.col("apex") * FOOT / YARD, "total").to_numpy()


def _calibrate(tour: pl.DataFrame, tunnel: pl.DataFrame, monitor: pl.DataFrame) -> dict[str, float]:
    start = shipped(aerodynamics.golf)

    def misses(values):
        ball = _ball(dict(zip(start, values, strict=True)))
        parts = (
            _tour_misses(ball, tour) * (1, 1, _PER_DEGREE),
            _tunnel_misses(ball, tunnel) * _PER_COEFFICIENT,
            _monitor_misses(ball, monitor)[:, :2] * _PER_MONITOR_YARD,
        )
        return np.concatenate([part.ravel() for part in parts])

    found = least_squares(misses, list(start.values()), bounds=(0, 1), diff_step=1e-3, ftol=1e-5)
    return dict(zip(start, found.x.tolist(), strict=True))


def run(data: Path, figure: Figure) -> str:
    tour, tunnel, monitor = (pl.read_csv(data / file) for file in FILES)
    tunnel = tunnel.filter(pl.col("speed_m_s") > _SLOWEST_TUNNEL)
    monitor = monitor.select(list(_FEWER_COLUMNS)).rename(_FEWER_COLUMNS).drop_nulls()
    monitor = monitor.filter(pl.col("carry") > _SHORTEST_CARRY)
    seen, unseen, ball = monitor[::2], monitor[1::2], Ball.preset("golf")
    left_out = np.concatenate(
        [
            _tour_misses(_ball(_calibrate(tour.filter(np.arange(len(tour)) != club), tunnel, seen)), tour[club])
            for club in range(len(tour))
        ]
    )
    on_monitor, slow = _monitor_misses(ball, unseen, "rest"), unseen["speed"].to_numpy() < _SLOW_SWING
    _draw(figure, tour, left_out, unseen, on_monitor)
    checks = {
        "Tour carry, each club left out of the fit in turn (yd)": left_out[:, 0],
        "Tour apex, likewise (yd)": left_out[:, 1],
        "Tour landing angle, likewise (°)": left_out[:, 2],
        "Tour carry, with the preset, which saw all clubs (yd)": _tour_misses(ball, tour)[:, 0],
        "LPGA carry, never fitted (yd)": _tour_misses(ball, _LPGA)[:, 0],
        "Monitor carry, unseen shots (yd)": on_monitor[:, 0],
        f"Monitor carry, those under {_SLOW_SWING:.0f} mph (yd)": on_monitor[slow, 0],
        "Monitor apex (yd)": on_monitor[:, 1],
        "Monitor total distance (yd)": on_monitor[:, 2],
    }
    rows = [(name, len(miss), f"{np.abs(miss).mean():.1f}", f"{miss.mean():+z.1f}") for name, miss in checks.items()]
    fitted = coefficients(_calibrate(tour, tunnel, seen), shipped(aerodynamics.golf))
    return f"{table(('Check', 'Rows', 'Mean size of error', 'Bias'), rows)}\n{fitted}"


def _draw(figure: Figure, tour: pl.DataFrame, left_out: np.ndarray, monitor: pl.DataFrame, misses: np.ndarray) -> None:
    clubs, swings = figure.subplots(1, 2)
    style.dress(clubs, "", "Carom less measured (yd)", "Tour averages, each club left out of the fit")
    places = np.arange(len(tour))
    clubs.bar(places - 0.2, left_out[:, 0], 0.4, color=style.BLUE, label="Carry")
    clubs.bar(places + 0.2, left_out[:, 1], 0.4, color=style.ORANGE, label="Apex")
    clubs.set_xticks(places, tour["club"], rotation=60)
    style.legend(clubs, ncols=2)
    style.dress(swings, "Ball speed (mph)", "Carry, Carom less monitor (yd)", "Launch monitor, unseen shots")
    swings.axhline(0, color=style.MUTED, linewidth=1)
    swings.scatter(monitor["speed"], misses[:, 0], s=10, color=style.BLUE, alpha=0.7)
