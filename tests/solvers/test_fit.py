"""`fit` recovers known launches from made-up tracks, and is honest about what it can't tell."""

from dataclasses import replace

import numpy as np
import pytest

from carom import Aero, Air, Ball, Box, InputError, Launch, Plane, Scene, Surface, fit, simulate

pytestmark = pytest.mark.filterwarnings("error")

BALL = Ball(0.43, 0.11, inertia=2 / 3, aero=Aero(drag=0.25, lift_slope=1.0))
LAWN = Surface(restitution=0.7, friction=0.5, rolling=0.06)
SCENE = Scene(ground=LAWN)
VACUUM = Scene(air=None, ground=LAWN)
KICK = Launch((12, 2, 6), position=(1, -1, 1), spin=(5, -20, 15))
"""It bounces at about 1.5 s and 2.4 s."""


def track(end, *, launch=KICK, ball=BALL, scene=SCENE, start=0.0, count=100, noise=0.0, seed=0):
    shot, times = simulate(ball, launch, scene, tolerance=1e-9), np.linspace(start, end, count)
    scatter = np.random.default_rng(seed).normal(0, noise, (count, 3))
    return times, shot.sample(times).position + scatter, shot


def assert_recovers(result, state, tolerance=1e-4):
    assert result.launch.position == pytest.approx(state.position, abs=tolerance)
    assert result.launch.velocity == pytest.approx(state.velocity, abs=tolerance)


def parabola(times, gravity=9.81):
    return np.column_stack([3 * times, 2 + 4 * times - gravity / 2 * times**2])


def test_a_parabola_in_two_dimensions_gives_its_closed_form():
    times = np.linspace(0, 0.9, 20)
    result = fit(BALL, times + 100, parabola(times), scene=VACUUM)
    assert result.launch.velocity == pytest.approx((3, 0, 4), abs=1e-7)
    assert result.shot.flight_time == pytest.approx((4 + np.sqrt(16 + 2 * 9.81 * 1.89)) / 9.81)
    assert result.start_time == 100
    assert {"backspin", "sidespin", "rifle spin"} == set(result.undetermined)


@pytest.mark.parametrize("end", [1.2, 2.0, 4.0, 8.0], ids=["flight", "bounce", "bounces", "roll"])
def test_exact_data_is_recovered_exactly(end):
    times, positions, shot = track(end)
    result = fit(BALL, times, positions, scene=SCENE)
    assert_recovers(result, shot.at(0))
    assert result.launch.spin == pytest.approx(KICK.spin, abs=1e-2)
    assert result.shot.end.position == pytest.approx(shot.end.position, abs=1e-2)
    assert result.rms < 1e-6
    assert not result.outliers.any()


@pytest.mark.parametrize(
    ("name", "speed", "backspin_rpm"),
    [
        ("soccer", 22, 500),
        ("tennis", 25, -3500),
        ("table-tennis", 8, -6000),
        ("golf", 45, 7000),
        ("baseball", 30, 2000),
    ],
)
def test_presets_with_heavy_spin_through_a_bounce(name, speed, backspin_rpm):
    launch = Launch.aimed(speed, 18, heading_deg=130, backspin_rpm=backspin_rpm, sidespin_rpm=200, position=(0, 0, 0.5))
    first, second = (event.time for event in simulate(name, launch).events[:2])
    times, positions, shot = track((first + second) / 2, launch=launch, ball=name, scene=None)
    result = fit(name, times, positions)
    assert_recovers(result, shot.at(0), 1e-3)
    assert result.launch.backspin_rpm == pytest.approx(backspin_rpm, rel=1e-3)


@pytest.mark.parametrize("lead", [0.02, 0.05, 0.15])
def test_a_track_that_starts_just_before_a_bounce(lead):
    start = simulate(BALL, KICK, SCENE).flight_time - lead
    times, positions, shot = track(start + 0.8, start=start)
    assert_recovers(fit(BALL, times, positions, scene=SCENE), shot.at(start), 1e-3)


def test_a_noisy_kick_from_the_ground_keeps_the_scenes_ground():
    for seed in range(10):
        times, positions, _ = track(1, launch=Launch((12, 2, 6)), noise=0.01, seed=seed)
        result = fit(BALL, times, positions, scene=SCENE)
        assert result.ground_height == 0
        assert result.launch.velocity == pytest.approx((12, 2, 6), abs=0.1)


def test_a_vertical_drop_gives_restitution_and_gravity():
    moon = Scene(gravity=1.62, air=None, ground=Surface(restitution=0.85))
    times, positions, _ = track(6, launch=Launch((0, 0, 0), position=(0, 0, 1)), scene=moon)
    result = fit(BALL, times, positions, scene=VACUUM, estimate=["restitution", "gravity"])
    assert result.estimates == pytest.approx({"restitution": 0.85, "gravity": 1.62}, abs=1e-5)
    assert result.shot.scene.gravity == result.estimates["gravity"]


def test_drag_and_wind():
    windy = replace(SCENE, air=Air(wind=(-4, 2, 0)))
    times, positions, _ = track(2.2, ball=replace(BALL, aero=replace(BALL.aero, drag=0.4)), scene=windy)
    result = fit(BALL, times, positions, scene=SCENE, estimate=("drag", "wind"))
    assert result.estimates["drag"] == pytest.approx(0.4, abs=1e-4)
    assert result.estimates["wind"] == pytest.approx((-4, 2, 0), abs=1e-3)


def test_rolling_seen_from_above():
    times = np.linspace(0, 3, 60)
    distance = 2 * times - 0.02 * 9.81 / 2 * times**2
    result = fit(BALL, times, np.outer(distance, (0.6, 0.8, 0)), scene=VACUUM, estimate="rolling")
    assert result.estimates["rolling"] == pytest.approx(0.02, abs=1e-5)
    assert result.ground_height == -BALL.radius


def test_a_bounce_off_a_wall():
    court = replace(SCENE, solids=[Plane((9, 0, 0), (-1, 0.2, 0), surface=LAWN)])
    times, positions, shot = track(1.8, scene=court)
    assert_recovers(fit(BALL, times, positions, scene=court), shot.at(0))


@pytest.mark.parametrize("height", [-3.0, -0.02, 0.76])
def test_a_bounce_shows_where_the_ground_is(height):
    times, positions, shot = track(2)
    raised = np.array([0, 0, height])
    result = fit(BALL, times, positions + raised, scene=SCENE)
    assert result.ground_height == pytest.approx(height, abs=1e-5)
    assert result.shot.at(3).position == pytest.approx(shot.at(3).position + raised, abs=1e-3)
    assert any("ground" in note for note in result.notes)


@pytest.mark.parametrize("elevation_deg", [-10, 30])
@pytest.mark.parametrize("height", [0.8, -0.9])
def test_a_ball_that_lands_dead_shows_where_the_ground_is(height, elevation_deg):
    sand = Scene(ground=Surface(restitution=0.05, friction=0.5, rolling=0.06))
    kick = Launch.aimed(22, elevation_deg, position=(0, 0, 1))
    end = 2 * simulate(BALL, kick, sand).flight_time
    times, positions, _ = track(end, launch=kick, scene=sand, count=25, noise=0.01)
    result = fit(BALL, times, positions + np.array([0, 0, height]), scene=sand)
    assert result.ground_height == pytest.approx(height, abs=0.02)
    assert result.rms < 0.025


def test_a_flight_below_the_origin_goes_on_or_lands_on_the_given_ground():
    times = np.linspace(0, 1, 30)
    positions = parabola(times) - (0, 2)
    free = fit(BALL, times, positions, scene=VACUUM)
    assert free.ground_height is None
    assert free.shot.at(2).position == pytest.approx((6, 0, 8 - 2 * 9.81), abs=1e-6)
    assert fit(BALL, times, positions, scene=VACUUM, ground_height=-5).shot.landing.position[2] == pytest.approx(-4.89)


def test_a_last_point_inside_the_ground_is_not_taken_for_an_outlier():
    times = np.linspace(0, 0.45, 15)
    heights = 1.02 - 9.81 / 2 * times**2 + np.random.default_rng(0).normal(0, 0.003, 15)
    assert not fit(BALL, times, np.column_stack([0 * times, heights]), scene=VACUUM).outliers.any()


def test_order_repeats_gaps_and_missing_rows_change_nothing():
    times, positions, shot = track(2.2)
    rows = np.random.default_rng(1).permutation([*range(55), *range(80, 100), 7, 7, 90])
    times, positions = times[rows], positions[rows]
    positions[(rows == 0) | (rows == 30), 1] = np.nan
    result = fit(BALL, times, positions, scene=SCENE)
    assert_recovers(result, shot.at(0))
    assert result.positions == pytest.approx(positions[result.rows])
    assert "2 of 78 rows" in result.notes[0]


@pytest.mark.parametrize("seed", range(5))
def test_outliers_are_found_and_do_no_harm(seed):
    times, positions, _ = track(2.2, noise=0.005, seed=seed)
    random = np.random.default_rng(seed)
    wild = random.choice(100, 20, replace=False)
    positions[wild] += random.choice([-1, 1], (20, 3)) * random.uniform(0.2, 2, (20, 3))
    result = fit(BALL, times, positions, scene=SCENE)
    assert set(np.flatnonzero(result.outliers)) == set(wild)
    assert result.launch.velocity == pytest.approx(KICK.velocity, abs=0.03)


@pytest.mark.parametrize(("end", "count", "noise"), [(1.2, 60, 0.01), (2.2, 60, (0.01, 0.04, 0.01)), (1.2, 8, 0.01)])
def test_about_95_percent_of_errors_are_within_two_standard_errors(end, count, noise):
    random, scores = np.random.default_rng(2), []
    for seed in range(80):
        launch = Launch(KICK.velocity, position=KICK.position, spin=random.normal(0, 15, 3))
        times, positions, _ = track(end, launch=launch, count=count, noise=noise, seed=seed)
        result = fit(BALL, times, positions, scene=SCENE, spin_spread=15)
        names = ("position", "velocity", "spin", "speed", "elevation_deg", "heading_deg", "backspin_rpm")
        scores.append(np.hstack([(getattr(result.launch, n) - getattr(launch, n)) / result.errors[n] for n in names]))
    within = np.abs(scores) < 2
    assert 0.92 < within.mean() < 0.98
    assert within.mean(axis=0).min() > 0.85


def test_spin_from_a_short_arc_stays_near_the_prior_and_says_so():
    times, positions, _ = track(0.1, count=10, noise=0.02)
    result = fit(BALL, times, positions, scene=SCENE, spin=(0, 10, 0), spin_spread=20)
    assert {"backspin", "sidespin"} <= set(result.undetermined)
    assert result.launch.spin == pytest.approx((0, 10, 0), abs=10)


def test_a_known_spin_is_held():
    times, positions, _ = track(1, noise=0.01)
    result = fit(BALL, times, positions, scene=SCENE, spin=KICK.spin, spin_spread=0)
    assert result.launch.spin.tolist() == KICK.spin.tolist()
    assert result.undetermined == ()


def test_restitution_without_a_bounce_is_undetermined():
    times, positions, _ = track(1, noise=0.01)
    result = fit(BALL, times, positions, scene=SCENE, estimate="restitution")
    assert "restitution" in result.undetermined
    assert result.estimates["restitution"] == pytest.approx(LAWN.restitution)


TIMES = np.linspace(0, 2, 80)
NO_FLIGHTS = {
    "circle": np.column_stack([np.cos(3 * TIMES), 2 + np.sin(3 * TIMES)]),
    "valley": np.column_stack([TIMES, 0.2 + (TIMES - 1) ** 2]),
    "noise": np.random.default_rng(0).uniform(1, 2, (80, 3)),
    "centimetres": 100 * parabola(TIMES / 2),
    "caught": parabola(np.minimum(TIMES, 0.7 * 2) / 2) * (2, 4),
}


@pytest.mark.parametrize("name", NO_FLIGHTS)
def test_a_track_that_is_no_flight_gets_a_warning_and_finite_numbers(name):
    with pytest.warns(RuntimeWarning, match="No flight fits|unlikely spin"):
        result = fit("soccer", TIMES, NO_FLIGHTS[name])
    assert result.warnings
    assert np.isfinite(np.hstack([*result.errors.values(), result.rms, result.shot.at(2).position])).all()


LINE = parabola(TIMES / 4)


@pytest.mark.parametrize(
    ("times", "positions", "options", "message"),
    [
        (TIMES, LINE.T, {}, r"shape \(80, 3\)"),
        (TIMES[:, None], LINE, {}, r"times must have shape \(N,\)"),
        (TIMES[:2], LINE[:2], {}, "3 or more different times"),
        (TIMES * 0, LINE, {}, "3 or more different times"),
        (TIMES, LINE * np.nan, {}, "but has 0"),
        (TIMES, LINE * 0, {}, "never moves"),
        (TIMES * 1e6, LINE, {}, "in seconds"),
        (TIMES, np.where(TIMES[:, None] < 1.5, np.nan, LINE), {}, "Leave those rows out"),
        (TIMES, "track.csv", {}, "array of numbers"),
        (TIMES, LINE, {"estimate": "gravty"}, "Did you mean 'gravity'"),
        (TIMES, LINE, {"estimate": "drag", "scene": VACUUM}, "vacuum"),
        (TIMES, LINE, {"estimate": "restitution", "scene": Scene(ground=None)}, "without ground"),
        (TIMES, LINE, {"ground_height": 1, "scene": Scene(ground=None)}, "no ground"),
        (TIMES, LINE, {"spin_spread": -1}, "spin_spread"),
        (TIMES, LINE, {"scene": Scene(solids=[Box((0, 0, 0), (99, 99, 99))])}, "clear of every solid"),
    ],
)
def test_bad_input_is_refused(times, positions, options, message):
    with pytest.raises(InputError, match=message):
        fit("soccer", times, positions, **options)
