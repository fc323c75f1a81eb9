"""`carom calibrate`, and its file in other commands."""

from dataclasses import replace

import numpy as np
import pytest
from command_line import as_json, printed, refusal
from independent import flight

from carom import Ball, Launch

TENNIS = Ball.preset("tennis")
WORN = replace(TENNIS, aero=replace(TENNIS.aero, drag=0.42))


def solved(speed, angle, height=1.0):
    return flight(WORN, Launch.aimed(speed, angle, position=(0, 0, height + WORN.radius)))


@pytest.fixture
def throws(tmp_path):
    """Three tracks and a stub in one file."""
    lines = ["throw,t,x,z", "stub,0,0,1", "stub,0.1,1,1"]
    for name, speed in zip("abc", (12, 16, 20), strict=True):
        times = np.linspace(0, 1, 25)
        lines += [
            f"{name},{t},{x:.3f},{z:.3f}" for t, x, z in zip(times, *solved(speed, 35).sol(times)[:3:2], strict=True)
        ]
    (tmp_path / "throws.csv").write_text("\n".join(lines))
    return tmp_path / "throws.csv"


def test_tracks_give_a_ball_that_other_commands_take(throws, tmp_path):
    text = printed("calibrate --ball tennis --column track=throw", throws, "-o", tmp_path / "worn.json")
    assert "calibrated on 3 flights" in text
    assert "Left out: 1 of the 4 tracks" in text
    assert as_json("balls", tmp_path / "worn.json")["aero"]["drag"] == pytest.approx(0.42, abs=0.01)
    assert "hard-court" in printed("balls", tmp_path / "worn.json")
    carry = as_json("shot --speed 30 --angle 20 --height 1 --ball", tmp_path / "worn.json")["carry"]
    assert carry == pytest.approx(solved(30, 20).y[0, -1], abs=0.05)


def test_carries_from_a_height(tmp_path):
    rows = [f"{speed},{angle},{solved(speed, angle).y[0, -1]:.3f}" for speed in (15, 25) for angle in (10, 25, 40)]
    (tmp_path / "carries.csv").write_text("\n".join(["speed,elevation,carry", *rows]))
    found = as_json("calibrate --ball tennis --height 1", tmp_path / "carries.csv")
    assert found["estimates"]["drag"] == pytest.approx(0.42, abs=1e-3)
    assert found["held_out_error"] < 0.002 < 0.5 < found["original_error"]


def test_refusals(throws, tmp_path):
    assert "must end in .json" in refusal("calibrate -o mine.txt", throws)
    assert "no folder" in refusal("calibrate", throws, "-o", tmp_path / "none" / "mine.json")
    assert "Did you mean 'lift'" in refusal("calibrate --estimate drag,lfit", throws)
    assert "for tables of launches" in refusal("calibrate --height 1 --column track=throw", throws)
    (tmp_path / "launches.csv").write_text("speed,elevation\n20,30\n")
    assert "no column of carries" in refusal("calibrate", tmp_path / "launches.csv")
