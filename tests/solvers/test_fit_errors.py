"""A fit's covariance, predictions, single bounces and tables, and going on from an earlier fit."""

import pickle

import numpy as np
import pytest

from carom import Aero, Ball, Curve, InputError, Launch, Scene, Surface, fit, simulate
from carom.solvers.fit import early, solve

pytestmark = pytest.mark.filterwarnings("error")

BALL = Ball(0.43, 0.11, inertia=2 / 3, aero=Aero(drag=0.25, lift_slope=1.0))
FLOOR = Surface(restitution=0.7, friction=0.5, rolling=0.06)
SCENE, VACUUM = Scene(ground=FLOOR), Scene(air=None, ground=FLOOR)
KICK = Launch((12, 2, 6), position=(1, -1, 1), spin=(5, -20, 15))


def kicked(end, count=60, noise=0.01, seed=0):
    shot, times = simulate(BALL, KICK, SCENE), np.linspace(0, end, count)
    return times, shot.sample(times).position + np.random.default_rng(seed).normal(0, noise, (count, 3)), shot


def thrown(gravity=9.81, noise=0.005, count=200):
    times = np.linspace(0, 0.6, count)
    path = np.column_stack([3 * times, 2 + 4 * times - gravity / 2 * times**2])
    return times, path + np.random.default_rng(0).normal(0, noise, path.shape)


def dropped(restitutions, noise=0.0, seed=0):
    """From 1 m, in closed form, with a restitution for each bounce."""
    speeds = np.sqrt(2 * 9.81) * np.cumprod([1, *restitutions])
    starts = np.cumsum([-speeds[0] / 9.81, *(2 * speeds / 9.81)])
    times = np.arange(0, starts[-1], 1 / 30)
    arc = np.searchsorted(starts, times) - 1
    since = times - starts[arc]
    heights = BALL.radius + speeds[arc] * since - 9.81 / 2 * since**2
    heights += np.random.default_rng(seed).normal(0, noise, len(times))
    return times, np.column_stack([0 * times, heights]), starts[1:-1]


def test_the_covariance_and_a_prediction_of_a_parabola_are_those_of_linear_regression():
    times, positions = thrown()
    result = fit(BALL, times, positions, scene=VACUUM, estimate="gravity")
    design = np.column_stack([times**0, times, -(times**2) / 2])
    variance = np.linalg.lstsq(design, positions[:, 1])[1][0] / (len(times) - 3)
    expected = variance * np.linalg.inv(design.T @ design)
    entries = [result.parameters.index(name) for name in ("z", "vz", "gravity")]
    assert result.covariance[np.ix_(entries, entries)] == pytest.approx(expected, rel=0.03)
    assert np.sqrt(np.diag(result.covariance))[3:6] == pytest.approx(result.errors["velocity"])
    later = np.array([1, 1, -0.5])
    assert result.predict(1.0).position_error[2] == pytest.approx(np.sqrt(later @ expected @ later), rel=0.03)


def test_predictions_are_within_two_standard_errors_about_95_percent_of_the_time():
    scores = []
    for seed in range(60):
        times, positions, shot = kicked(0.9, seed=seed)
        result = fit(BALL, times, positions, scene=SCENE)
        landing, crossing, truth = result.predict(), result.predict(x=14), shot.crossing(x=14)
        scores += [
            *(landing.position - shot.landing.position)[:2] / landing.position_error[:2],
            (landing.time - shot.flight_time) / landing.time_error,
            *(crossing.position - truth.position)[1:] / crossing.position_error[1:],
        ]
    assert 0.91 < np.mean(np.abs(scores) < 2) < 0.99


def before_a_bounce(count, seed):
    """So many points of a football with a usual spin, and 18 more after its bounce."""
    random = np.random.default_rng(seed)
    shot = simulate("soccer", Launch((11, 0, 0), position=(0, 0, 1.8), spin=random.normal(0, (20, 40, 40))))
    times = shot.flight_time + (np.arange(-count, 18) + 0.4) / 30
    result = fit("soccer", times, shot.sample(times).position + random.normal(0, 0.02, (len(times), 3)))
    return result, shot.at(times[0])


@pytest.mark.parametrize("count", [1, 5])
def test_errors_cover_the_launch_with_few_points_before_a_bounce(count):
    scores = []
    for seed in range(12):
        result, truth = before_a_bounce(count, seed)
        for name in ("velocity", "spin"):
            scores += [*np.subtract(getattr(result.launch, name), getattr(truth, name)) / result.errors[name]]
    assert np.mean(np.abs(scores) < 2) > 0.88
    assert np.abs(scores).max() < 4.5


def test_a_kick_from_the_ground_is_not_taken_for_a_bounce():
    times = np.arange(20) / 30
    path = simulate("soccer", Launch((11, 0, 4))).sample(times).position
    for seed in range(20):
        result = fit("soccer", times, path + np.random.default_rng(seed).normal(0, 0.02, path.shape))
        assert result.launch.velocity == pytest.approx((11, 0, 4), abs=0.4)


def test_a_kick_from_the_ground_seldom_starts_a_second_search(monkeypatch):
    times, searches, attempt = np.arange(20) / 30, [], early.attempt
    monkeypatch.setattr(early, "attempt", lambda *given: searches.append(given) or attempt(*given))
    path = simulate("soccer", Launch((11, 0, 4))).sample(times).position
    for seed in range(40):
        fit("soccer", times, path + np.random.default_rng(seed).normal(0, 0.02, path.shape))
    assert len(searches) <= 2


def test_a_mark_that_is_never_reached_gives_none_and_two_marks_are_refused():
    result = fit(BALL, *thrown(), scene=VACUUM)
    assert result.predict(z=50) is None
    with pytest.raises(InputError, match="one of t, x, y and z"):
        result.predict(1.0, x=2)


def test_the_error_of_the_scale_reaches_lengths_but_not_ratios():
    times, positions, _ = dropped([0.7, 0.7])
    result = fit(BALL, times, positions, scene=VACUUM, estimate=["gravity", "restitution"], scale_error=0.02)
    assert result.errors["gravity"] == pytest.approx(0.02 * 9.81, rel=1e-3)
    assert result.errors["restitution"] < 1e-5
    assert result.predict(0.2).position_error[2] == pytest.approx(0.02 * (1.11 - 9.81 * 0.02), rel=1e-3)


def test_bounces_that_differ_are_each_measured_and_leave_gravity_true():
    restitutions = [0.66, 0.72, 0.76, 0.78]
    times, positions, moments = dropped(restitutions, noise=2e-4)
    result = fit(BALL, times, positions, scene=VACUUM, estimate=["gravity", "restitution"])
    assert [bounce.restitution for bounce in result.bounces] == pytest.approx(restitutions, abs=0.003)
    assert [bounce.time for bounce in result.bounces] == pytest.approx(moments, abs=0.001)
    assert result.estimates["gravity"] == pytest.approx(9.81, abs=0.02)
    assert result.errors["restitution"] < np.std(restitutions)
    assert not result.warnings


def test_a_single_bounces_error_matches_its_scatter():
    scores = []
    for seed in range(25):
        times, positions, _ = dropped([0.7, 0.7], noise=0.003, seed=seed)
        scores += [(each.restitution - 0.7) / each.error for each in fit(BALL, times, positions, scene=VACUUM).bounces]
    assert len(scores) == 50
    assert np.std(scores) == pytest.approx(1, abs=0.3)


@pytest.mark.parametrize(("scale", "slowness"), [(1.2, 1), (1, 8), (100, 1)])
def test_a_wrong_scale_or_clock_shows_in_gravity_and_is_pointed_out(scale, slowness):
    times, positions, _ = dropped([0.7, 0.7])
    result = fit(BALL, times * slowness, positions * scale, scene=VACUUM, estimate="gravity")
    assert result.estimates["gravity"] == pytest.approx(9.81 * scale / slowness**2, rel=1e-3)
    assert any("Check the scale" in note for note in result.notes)


def test_a_restitution_that_varies_with_speed_can_be_estimated_as_one_number():
    scene = Scene(air=None, ground=Surface(restitution=Curve([0.9, 0.5], speed=[0, 20])))
    result = fit(BALL, *dropped([0.6, 0.6])[:2], scene=scene, estimate="restitution")
    assert result.estimates["restitution"] == pytest.approx(0.6)


@pytest.mark.parametrize("window", [None, 30], ids=["growing", "sliding"])
def test_going_on_from_an_earlier_fit_gives_what_a_search_gives_and_seldom_searches(window, monkeypatch):
    times, positions, _ = kicked(2.2, count=80)
    positions[40, 1] += 0.5
    searches, search, results = [], solve.best_fit, {9: None}
    monkeypatch.setattr(solve, "best_fit", lambda *given, **named: searches.append(1) or search(*given, **named))
    parts = {count: slice(max(count - (window or count), 0), count) for count in range(10, 81)}
    for count, part in parts.items():
        results[count] = fit(BALL, times[part], positions[part], scene=SCENE, start=results[count - 1])
    assert len(searches) <= 6
    for count in range(15, 81, 5):
        live, afresh = results[count], fit(BALL, times[parts[count]], positions[parts[count]], scene=SCENE)
        for name in ("position", "velocity", "spin"):
            gap = np.subtract(getattr(live.launch, name), getattr(afresh.launch, name))
            assert (np.abs(gap) < 0.25 * afresh.errors[name]).all()
            assert live.errors[name] == pytest.approx(afresh.errors[name], rel=0.1)
        assert (live.outliers == afresh.outliers).all()


def test_a_start_from_another_flight_does_no_harm():
    times, positions, _ = kicked(2.0, noise=0)
    other = fit(
        BALL, times / 4, simulate(BALL, Launch((-3, 1, 4), position=(0, 0, 2))).sample(times / 4).position, scene=SCENE
    )
    assert fit(BALL, times, positions, scene=SCENE, start=other).launch.velocity == pytest.approx(
        KICK.velocity, abs=1e-3
    )
    with pytest.raises(InputError, match="start must be"):
        fit(BALL, times, positions, start=KICK)


def test_a_fit_is_a_table_and_survives_pickling():
    times, positions = thrown(noise=0, count=12)
    result = pickle.loads(pickle.dumps(fit(BALL, times, positions, scene=VACUUM, estimate="gravity")))
    frame = result.to_pandas()
    assert list(frame) == result.to_polars().columns
    assert frame[["fitted_x", "fitted_z"]].to_numpy() == pytest.approx(positions, abs=1e-6)
    assert "<td>gravity</td><td>9.81</td>" in result._repr_html_()


@pytest.mark.parametrize("gusts", [0, 0.3])
def test_errors_cover_forces_that_the_model_lacks_and_stay_small_without_them(gusts):
    drags, errors = [], []
    for seed in range(30):
        times, positions, _ = kicked(1.0, count=120, noise=0.001, seed=seed)
        pushes = np.random.default_rng([seed, 1]).normal(0, gusts * np.sqrt(times[1]), positions.shape)
        drift = np.cumsum(np.cumsum(pushes, axis=0), axis=0) * times[1]
        result = fit(BALL, times, positions + drift, scene=SCENE, estimate="drag")
        drags.append(result.estimates["drag"])
        errors.append(result.errors["drag"])
    assert np.mean(np.abs(np.subtract(drags, 0.25)) < 2 * np.array(errors)) >= 0.8
    assert np.median(errors) < 2 * np.std(drags)
