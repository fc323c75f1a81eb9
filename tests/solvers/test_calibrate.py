"""`calibrate` finds the constants behind flights that SciPy solved, and its errors are as large as its misses."""

import math
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from independent import bouncing, flight

from carom import Aero, Ball, Curve, InputError, Launch, Scene, Surface, Track, World, calibrate, presets

START = Ball(0.0027, 0.02, inertia=2 / 3, aero=Aero(drag=0.5, lift_slope=0.25), sport="table-tennis")
TRUE = replace(START, aero=Aero(drag=0.4, lift_slope=0.4))
NO_GROUND = Scene(ground=None)
TIMES = np.linspace(0, 0.6, 40)


def launches(count, seed, height=3.0, elevations=(10, 30)):
    random = np.random.default_rng(seed)
    for _ in range(count):
        speed, elevation, back, side = random.uniform((4, elevations[0], -3000, -900), (9, elevations[1], 3000, 900))
        yield Launch.aimed(speed, elevation, backspin_rpm=back, sidespin_rpm=side, position=(0, 0, height))


def tracked(paths, seed=0, noise=0.002):
    random = np.random.default_rng(seed)
    return [(TIMES, path + random.normal(0, noise, path.shape)) for path in paths]


def flights(ball, count, seed=0):
    return tracked([flight(ball, launch).sol(TIMES)[:3].T for launch in launches(count, seed)], seed)


def with_drag(drag, ball=TRUE):
    return replace(ball, aero=replace(ball.aero, drag=drag))


def assert_finds(result, **truth):
    for name, value in truth.items():
        assert abs(result.estimates[name] - value) < 3 * result.errors[name] < 0.2 * value, name


@pytest.fixture(scope="module")
def bounced():
    ground = Surface(restitution=0.75, friction=0.15)
    paths = [bouncing(TRUE, launch, ground, TIMES) for launch in launches(8, 1, 0.3, (-10, 5))]
    start = replace(START, surfaces=(("table", Surface(restitution=0.9, friction=0.6)),))
    return calibrate(start, tracked(paths), estimate=["drag", "lift", "restitution", "friction"])


def test_bounces_show_the_air_and_the_ground(bounced):
    assert_finds(bounced, drag=0.4, lift=0.4, restitution=0.75, friction=0.15)
    assert bounced.held_out_error == pytest.approx(0.002 * math.sqrt(3), rel=0.15)
    assert bounced.original_error > 5 * bounced.held_out_error


def test_the_ball_keeps_its_ground_through_a_file_and_a_saved_world(bounced, tmp_path):
    bounced.save(tmp_path / "mine.json")
    ball = Ball.preset(tmp_path / "mine.json")
    assert ball == bounced.ball
    assert presets.surface("usual", ball).restitution == bounced.estimates["restitution"]
    assert presets.surface("steel", ball) == presets.surface("steel", "table-tennis")
    world = World(Scene())
    world.add(ball, Launch((1, 0, 0), position=(0, 0, 1)), name="mine")
    world.save(tmp_path / "world.json")
    assert World.load(tmp_path / "world.json").ball("mine") == ball


def test_errors_cover_flights_that_really_differ():
    misses = []
    for seed in range(8):
        drags = np.random.default_rng(100 + seed).normal(0.4, 0.04, 8)
        tracks = [flights(with_drag(drag), 1, 8 * seed + n)[0] for n, drag in enumerate(drags)]
        result = calibrate(TRUE, tracks, estimate="drag", scene=NO_GROUND)
        misses.append((result.estimates["drag"] - 0.4) / result.errors["drag"])
    # The noise alone would claim a tenth of these errors.
    assert 0.4 < np.sqrt(np.mean(np.square(misses))) < 1.5


def test_lift_is_left_alone_unless_the_spin_is_known():
    tracks, spins = flights(TRUE, 6), [launch.spin for launch in launches(6, 0)]
    blind = calibrate(START, tracks, estimate=["drag", "lift"], scene=NO_GROUND)
    assert (blind.undetermined, blind.ball.aero.lift_slope) == (("lift",), 0.25)
    assert blind.errors["lift"] > 0.15
    assert_finds(calibrate(START, tracks, estimate=["drag", "lift"], scene=NO_GROUND, spin=spins), lift=0.4)


def test_spin_decay():
    ball = replace(TRUE, aero=replace(TRUE.aero, spin_decay=3e-3))
    spins = [launch.spin for launch in launches(6, 0)]
    result = calibrate(TRUE, flights(ball, 6), estimate="spin_decay", scene=NO_GROUND, spin=spins)
    assert_finds(result, spin_decay=3e-3)


def test_a_curve_is_scaled_or_gives_way_to_a_constant():
    shape = np.array([0.6, 0.3])
    start = with_drag(Curve(shape, speed=[2, 10]))
    tracks = flights(with_drag(Curve(1.2 * shape, speed=[2, 10])), 5)
    scaled = calibrate(start, tracks, estimate="drag", scene=NO_GROUND)
    assert scaled.ball.aero.drag.values == pytest.approx(1.2 * shape, rel=0.02)
    assert calibrate(start, flights(TRUE, 5), estimate="drag", scene=NO_GROUND).ball.aero.drag == pytest.approx(
        0.4, abs=0.01
    )


def test_a_track_of_something_else_is_left_out_and_named():
    tracks = [Track(*pair) for pair in flights(TRUE, 6)]
    tracks[2] = Track(*flights(with_drag(1.5), 1)[0])
    shares = []
    result = calibrate(TRUE, tracks, estimate="drag", scene=NO_GROUND, progress=shares.append)
    assert_finds(result, drag=0.4)
    assert (result.flights, "(#3)" in result.notes[0]) == (5, True)
    assert (shares == sorted(shares), shares[-1]) == (True, 1)


def test_one_track_has_nothing_to_hold_out_and_claims_no_more_than_real_tracks_bear_out():
    result = calibrate(START, Track(*flights(TRUE, 1)[0]), estimate="drag", scene=NO_GROUND)
    assert (result.held_out_error, "One flight" in result.notes[-1]) == (None, True)
    assert result.errors["drag"] > 0.1 * 0.4


def test_a_table_of_carries_with_a_misreading_and_a_blank():
    golf = Ball(0.046, 0.0213, aero=Aero(drag=0.25, lift=0.15))
    true, random = replace(golf, aero=Aero(drag=0.3, lift=0.2)), np.random.default_rng(0)
    rows = []
    for speed, angle in random.uniform((30, 8), (70, 30), (30, 2)):
        landing = flight(true, Launch.aimed(speed, angle, backspin_rpm=3000, position=(0, 0, golf.radius)))
        rows.append([speed, angle, 3000.0, (landing.y[0, -1] + random.normal(0, 0.5)) / 0.9144])
    rows[3][3], rows[4][3] = 12.0, None
    table = pl.DataFrame(rows, schema=["speed (m/s)", "elevation", "backspin", "carry (yd)"], orient="row")
    result = calibrate(golf, table, estimate=["drag", "lift"])
    assert_finds(result, drag=0.3, lift=0.2)
    assert (result.flights, result.held_out_error < 0.6) == (29, True)
    assert any("misreadings" in note for note in result.notes)
    with pytest.raises(InputError, match="can't show the restitution"):
        calibrate(golf, table, estimate="restitution")


@pytest.mark.parametrize(
    ("tracks", "options", "message"),
    [
        ([], {}, "no tracks"),
        (5, {}, "must be a list"),
        ([5], {}, "Track #1 must be"),
        ([([0, 1], [[0, 0, 0], [1, 1, 1]])], {}, "Track #1: .* 3 or more"),
        (None, {"estimate": "darg"}, "Did you mean 'drag'"),
        (None, {"estimate": []}, "Name something"),
        (None, {"scene": Scene(air=None)}, "vacuum"),
        (None, {"scene": NO_GROUND, "estimate": "friction"}, "without ground"),
        (None, {"spin": [1, 2]}, "spin must have shape"),
        ([(TIMES, np.random.default_rng(0).uniform(1, 2, (40, 3)))], {}, "No flight fits any"),
    ],
)
def test_bad_input(tracks, options, message):
    with pytest.raises(InputError, match=message):
        calibrate(START, flights(TRUE, 1) if tracks is None else tracks, **{"estimate": "drag", **options})
