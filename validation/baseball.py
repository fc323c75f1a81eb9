"""Baseball: one drag coefficient, fitted in half of the parks and tried in the others."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
from matplotlib.figure import Figure
from scipy.optimize import brentq

from carom import Ball, Scene, simulate_many
from carom.model.launch import RPM, aimed_vectors
from carom.plots import style
from carom.presets import aerodynamics
from validation.common import FOOT, MPH, coefficients, shipped, table

FILES = ("baseball-pitches.csv",)

_TO_PLATE = (50 - 17 / 12) * FOOT
"""From where Statcast gives the velocity to the front of the plate."""
_NO_GROUND = Scene(ground=None)
_BRACKET = (0.3, 0.55)
"""s. Pitches reach the plate between about these times."""
_BATTED_BACKSPIN, _BAT_HEIGHT = 2000.0, 0.9
"""rpm and m. Estimates, as neither was recorded."""


def _speed_misses(ball: Ball, pitches: pl.DataFrame) -> np.ndarray:
    """The speed lost on the way to the plate, Carom's less the measured, in mph."""
    velocity = pitches.select("vx0", "vy0", "vz0").to_numpy() * FOOT
    acceleration = pitches.select("ax", "ay", "az").to_numpy() * FOOT
    approach, braking = -velocity[:, 1], acceleration[:, 1]
    time = (approach - np.sqrt(approach**2 - 2 * braking * _TO_PLATE)) / braking
    measured = np.linalg.norm(velocity + acceleration * time[:, None], axis=1)
    # The spin's axis was not recorded. It is put across the flight, to break the way that the pitch did.
    axis = np.cross(velocity, acceleration + np.array([0, 0, _NO_GROUND.gravity]))
    spin = axis * (pitches["release_spin_rate"].to_numpy() * RPM / np.linalg.norm(axis, axis=1))[:, None]
    moments = np.linspace(*_BRACKET, 6)
    states = [simulate_many(ball, velocity, spin=spin, scene=_NO_GROUND, until=t) for t in moments]
    travel = -np.array([shots.end_position[:, 1] for shots in states]).T
    speeds = np.array([np.linalg.norm(shots.end_velocity, axis=1) for shots in states]).T
    ours = np.array([np.interp(_TO_PLATE, *pair) for pair in zip(travel, speeds, strict=True)])
    return (measured - ours) / MPH


def _fly_ball_misses(ball: Ball, pitches: pl.DataFrame) -> np.ndarray:
    """In feet."""
    hits = pitches.filter(pl.col("bb_type") == "fly_ball").drop_nulls(["launch_speed", "hit_distance_sc"])
    velocity, spin = aimed_vectors(hits["launch_speed"] * MPH, hits["launch_angle"], 0, _BATTED_BACKSPIN)
    carry = simulate_many(ball, velocity, spin=spin, position=(0, 0, _BAT_HEIGHT)).carry
    return carry / FOOT - hits["hit_distance_sc"].to_numpy()


def _calibrate(pitches: pl.DataFrame) -> dict[str, float]:
    """The drag that leaves no bias in the median pitch."""

    def bias(drag):
        ball = replace(Ball.preset("baseball"), aero=aerodynamics.baseball(fast_drag=drag))
        return np.median(_speed_misses(ball, pitches))

    return {"fast_drag": brentq(bias, 0.2, 0.5, xtol=1e-4)}


def run(data: Path, figure: Figure) -> str:
    pitches, ball = pl.read_csv(data / FILES[0]), Ball.preset("baseball")
    in_fit = pl.col("home_team").is_in(sorted(pitches["home_team"].unique())[::2])
    seen, unseen = pitches.filter(in_fit), pitches.filter(~in_fit)
    misses, flies = _speed_misses(ball, unseen), _fly_ball_misses(ball, pitches)
    plate, outfield = figure.subplots(1, 2)
    style.dress(plate, "Speed lost, Carom less measured (mph)", "Pitches", "Pitches in unseen parks")
    plate.hist(misses, bins=40, color=style.BLUE)
    style.dress(outfield, "Distance, Carom less measured (ft)", "Fly balls", "Fly balls, with their spin guessed")
    outfield.hist(flies, bins=20, color=style.ORANGE)
    rows = [
        (name, len(miss), f"{np.median(np.abs(miss)):.{digits}f}", f"{np.median(miss):+z.{digits}f}")
        for name, miss, digits in (
            ("Speed lost to the plate, unseen parks (mph)", misses, 2),
            ("Fly ball distance, all parks (ft)", flies, 0),
        )
    ]
    headings = ("Check", "Rows", "Median size of error", "Median error")
    return f"{table(headings, rows)}\n{coefficients(_calibrate(seen), shipped(aerodynamics.baseball))}"
