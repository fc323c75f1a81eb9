"""The engine flies each preset as SciPy does, from the same constants."""

import numpy as np
import pytest
from independent import flight

from carom import Air, Ball, Launch, Scene, simulate, simulate_many

AIRS = {"still": Air(), "thin and windy": Air.at(altitude=1600, temperature_c=30, wind=(-4, 3, 0))}
SHOTS = [
    ("soccer", 28, 18, 100, 450),
    ("soccer", 11, 50, -200, 0),
    ("tennis", 50, -2, -2500, 1500),
    ("table-tennis", 14, 10, -6000, 2000),
    ("golf", 75, 11, 2700, -300),
    ("golf", 38, 28, 9000, 0),
    ("baseball", 46, 28, 2400, 800),
    ("baseball", 33, 70, 5000, 0),
    ("basketball", 7.5, 52, 120, 0),
]


@pytest.mark.parametrize("air", AIRS)
@pytest.mark.parametrize(("name", "speed", "elevation", "back", "side"), SHOTS)
def test_a_shot_and_a_batch_land_within_their_tolerances(name, speed, elevation, back, side, air):
    launch = Launch.aimed(speed, elevation, backspin_rpm=back, sidespin_rpm=side, position=(0, 0, 1))
    scene, exact = Scene(air=AIRS[air]), flight(Ball.preset(name), launch, AIRS[air], tolerance=1e-11)
    shot = simulate(name, launch, scene, until="landing")
    assert np.linalg.norm(shot.end.position - exact.y[:3, -1]) < 1e-6
    assert shot.end.spin == pytest.approx(exact.y[6:, -1], rel=1e-6)
    batch = simulate_many(name, [launch.velocity], position=launch.position, spin=launch.spin, scene=scene)
    assert np.linalg.norm(batch.end_position[0] - exact.y[:3, -1]) < 1e-3
