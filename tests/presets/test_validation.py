"""Each study in validation/ runs on small made-up data, and finds the coefficient that made it where one did."""

import math
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from scipy.integrate import solve_ivp

from carom import Ball

ROOT = Path(__file__).parents[2]
G, DENSITY, FOOT = 9.81, 1.204, 0.3048


def study(folder, sport):
    command = [sys.executable, "-m", "validation", folder, sport, "--plots", folder]
    return subprocess.run(command, cwd=ROOT, capture_output=True, encoding="utf-8", check=False)


def report(folder, sport):
    done = study(folder, sport)
    assert done.returncode == 0, done.stderr
    assert "nan" not in done.stdout
    assert (folder / f"accuracy-{sport}.png").is_file()
    return done.stdout


def first_figure(text, name):
    return float(re.search(rf"\| {re.escape(name)} \| (\S+)", text)[1])


def flight(name, drag, start, velocity):
    """SciPy's solution for a ball without spin, up to its landing."""
    ball = Ball.preset(name)
    braking = DENSITY * drag * math.pi * ball.radius**2 / (2 * ball.mass)

    def slope(_, state):
        return [*state[3:], *(-braking * np.linalg.norm(state[3:]) * state[3:] - (0, 0, G))]

    def height(_, state):
        return state[2] - ball.radius

    height.terminal, height.direction = True, -1
    return solve_ivp(slope, (0, 9), [*start, *velocity], events=height, dense_output=True, rtol=1e-9, atol=1e-9)


def track(times, positions, **labels):
    return pl.DataFrame({"t_s": times, **dict(zip(("x_m", "y_m", "z_m"), positions, strict=False)), **labels})


def test_a_missing_file_is_named(tmp_path):
    done = study(tmp_path, "baseball")
    assert (done.returncode, "lacks baseball-pitches.csv" in done.stderr) == (2, True)


def test_baseball(tmp_path):
    rows, times = [], np.linspace(0, 0.38, 20)
    for park, speed in zip("ABCD", (39, 40, 41, 42), strict=True):
        path = flight("baseball", 0.35, (0, 15, 2), (1, -speed, 0)).sol(times)[:3].T / FOOT
        half_acceleration, velocity, _ = np.polyfit(times, path, 2)
        rows.append((park, *velocity, *(2 * half_acceleration), 1.0, "fly_ball", 100.0, 28.0, 390.0))
    names = "home_team vx0 vy0 vz0 ax ay az release_spin_rate bb_type launch_speed launch_angle hit_distance_sc"
    pl.DataFrame(rows, schema=names.split(), orient="row").write_csv(tmp_path / "baseball-pitches.csv")
    assert first_figure(report(tmp_path, "baseball"), "fast_drag") == pytest.approx(0.35, abs=0.005)


def test_table_tennis(tmp_path):
    tracks, times = [], np.arange(0, 0.55, 0.01)
    for number, speed in enumerate((3, 4, 5, 6)):
        fall = flight("table-tennis", 0.45, (0, 0, 0.4), (speed, 0.3, 0.5))
        bounce, state = fall.t[-1], fall.y[:, -1]
        rise = flight("table-tennis", 0.45, state[:3], state[3:] * (1, 1, -0.9))
        path = np.where(times < bounce, fall.sol(np.minimum(times, bounce)), rise.sol(np.maximum(times - bounce, 0)))
        tracks.append(track(times, path[:3], traj=number))
    pl.concat(tracks).write_csv(tmp_path / "table-tennis-flights.csv")
    text = report(tmp_path, "table-tennis")
    assert [first_figure(text, name) for name in ("drag", "restitution")] == pytest.approx([0.45, 0.9], abs=0.01)


def test_soccer(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(ROOT)
    from validation.soccer import FLIGHTS, OTHER_FLIGHTS

    # These kicks stay too fast for the drag crisis.
    kick = flight("soccer", 0.2, (0, 0, 40), (32, 3, 8)).sol
    times = [np.linspace(start, end, 8) for start, end in FLIGHTS + OTHER_FLIGHTS]
    pl.concat(track(each, kick(each - each[0])) for each in times).write_csv(tmp_path / "soccer-match-ball.csv")
    assert first_figure(report(tmp_path, "soccer"), "fast_drag") == pytest.approx(0.2, abs=0.01)


def test_billiards(tmp_path):
    times, reach = np.arange(0, 4, 0.02), 2.84 / 2 - 0.03075
    shots = []
    for number in range(2):
        rolled = -0.6 + (0.8 + number / 20) * times - 0.005 * G / 2 * times**2
        shots.append(track(times, (reach - np.abs(reach - rolled), times / 50), shot=number, ball=1))
    pl.concat(shots).write_csv(tmp_path / "billiards-shots.csv")
    assert first_figure(report(tmp_path, "billiards"), "rolling") == pytest.approx(0.005, abs=1e-4)


def test_golf(tmp_path):
    files = {
        "golf-tour-averages.csv": "club,ball_speed_mph,launch_deg,spin_rpm,apex_yd,land_deg,carry_yd\n"
        "long,160,11,2700,30,38,260\nshort,110,20,8000,30,50,150\n",
        "golf-wind-tunnel.csv": "speed_m_s,spin_rpm,cd,cl\n30,3000,0.3,0.25\n60,3000,0.25,0.18\n",
        "golf-launch-monitor.csv": "Ball Speed (mph),Launch Angle (deg),Backspin (rpm),Sidespin (rpm),"
        "Air Density (g/L),Carry Distance (yards),Apex Height (ft),Total Distance (yards)\n"
        "95,20,6000,0,1.2,125,65,130\n90,24,7000,100,1.2,115,70,120\n",
    }
    for name, content in files.items():
        (tmp_path / name).write_text(content)
    # These averages are published ones that the study holds itself, so their row is a real check.
    lpga = re.search(r"\| LPGA carry.*?\| 3 \| (\S+)", report(tmp_path, "golf"))
    assert float(lpga[1]) <= 6
