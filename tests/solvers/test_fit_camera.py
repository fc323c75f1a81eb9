"""Flights from one camera's pixels."""

import json
import pickle
import warnings

import numpy as np
import pytest
from cameras import SIZE, TABLE, around, looking, pinhole
from command_line import as_json, refusal

from carom import Ball, Camera, InputError, Launch, Scene, Surface, fit, plots, simulate, venues
from carom.solvers.fit import solve

pytestmark = pytest.mark.filterwarnings("error")

DRIVE = Launch.aimed(8, 10, heading_deg=80, backspin_rpm=-2500, position=(-0.3, -1.5, 0.3))
SIDE = looking((4, -1, 1.5))
FLIGHTS = {
    "drive": ("table-tennis", DRIVE, 0.56, None),
    "serve": (
        "table-tennis",
        Launch.aimed(5, -20, heading_deg=90, position=(0, -1.5, 0.3)),
        0.7,
        venues.table_tennis(),
    ),
    "tennis": ("tennis", Launch.aimed(50, -6, backspin_rpm=-2000, position=(-11.9, -1, 2.8)), 0.7, None),
    "kick": ("soccer", Launch.aimed(25, 18, sidespin_rpm=500), 1.2, None),
    "hops": ("tennis", Launch((0.6, 0, 0), position=(0, 0, 1.2)), 2.5, None),
    "roll": ("pool", Launch((1.5, 0.3, 0)), 1.5, None),
}


def flown(name="drive"):
    ball, launch, end, scene = FLIGHTS[name]
    times = np.arange(0, end, 0.04)
    return times, simulate(ball, launch, scene).sample(times).position


def miss(result, times, truth):
    return np.linalg.norm(result.shot.sample(times).position - truth, axis=1).mean()


def noisy(camera, truth, seed, noise=2):
    return pinhole(camera, truth) + np.random.default_rng(seed).normal(0, noise, (len(truth), 2))


@pytest.mark.parametrize("turn", [0.1, 1.7, 3.9])
@pytest.mark.parametrize("name", FLIGHTS)
def test_exact_pixels_give_the_flight_with_no_guess(name, turn):
    (ball, _, _, scene), (times, truth) = FLIGHTS[name], flown(name)
    size = np.linalg.norm(np.ptp(truth, axis=0))
    camera = around(turn, 1.5 * size, truth.mean(axis=0))
    assert miss(fit(ball, times, pinhole(camera, truth), camera=camera, scene=scene), times, truth) < 1e-3 * size


def test_going_on_from_an_earlier_fit_spares_the_search_after_a_bounce(monkeypatch):
    times = np.arange(0, 0.62, 0.01)
    pixels = noisy(SIDE, simulate("table-tennis", DRIVE).sample(times).position, seed=0, noise=1)
    live, searches, search = fit("table-tennis", times[:55], pixels[:55], camera=SIDE), [], solve.best_in_depth
    afresh = fit("table-tennis", times, pixels, camera=SIDE)
    monkeypatch.setattr(solve, "best_in_depth", lambda *given, **named: searches.append(1) or search(*given, **named))
    for count in range(56, len(times) + 1):
        live = fit("table-tennis", times[:count], pixels[:count], camera=SIDE, start=live)
    assert not searches
    for name in ("position", "velocity", "spin"):
        gap = np.subtract(getattr(live.launch, name), getattr(afresh.launch, name))
        assert (np.abs(gap) < 0.25 * afresh.errors[name]).all()
        assert live.errors[name] == pytest.approx(afresh.errors[name], rel=0.2)
    fit("table-tennis", times, pixels, camera=looking((4, -1, 1.6)), start=live)
    assert searches


def test_a_wide_lens_is_allowed_for():
    camera, (times, truth) = looking((2.2, 0, 1), focal=700, distortion=(-0.3, 0.1, 0.002, 0, -0.01)), flown()
    assert miss(fit("table-tennis", times, camera.project(truth), camera=camera), times, truth) < 0.002


def test_noisy_pixels_give_centimetres_and_errors_that_cover_them():
    (times, truth), misses, scores = flown(), [], []
    for seed in range(24):
        camera = around(seed, 4.2)
        result = fit("table-tennis", times, noisy(camera, truth, seed), camera=camera)
        misses.append(miss(result, times, truth))
        scores += [*(result.launch.position - truth[0]) / result.errors["position"]]
    assert np.mean(misses) < 0.06
    assert np.mean(np.abs(scores) < 2) > 0.9
    assert np.std(scores) > 0.4


@pytest.mark.parametrize("seed", range(10))
def test_gaps_false_detections_and_disorder_do_no_harm(seed):
    (times, truth), random = flown(), np.random.default_rng(seed)
    pixels, (gap, *false) = noisy(SIDE, truth, seed, noise=1), random.choice(12, 3, replace=False)
    pixels[false], pixels[gap] = random.uniform((0, 0), (1280, 120), (2, 2)), (np.nan, np.inf)[seed % 2]
    order = random.permutation(len(times))
    result = fit("table-tennis", times[order], pixels[order], camera=SIDE)
    assert set(order[result.rows[result.outliers]]) == set(false)
    assert miss(result, times, truth) < 0.08


@pytest.mark.parametrize("mark", [0, -1])
def test_a_detectors_mark_for_no_ball_is_a_gap(mark):
    times, truth = flown()
    pixels = pinhole(SIDE, truth)
    pixels[2:7] = mark
    result = fit("table-tennis", times, pixels, camera=SIDE)
    assert len(result.times) == len(times) - 5
    assert miss(result, times, truth) < 0.002


def test_a_poorly_known_depth_shows_in_the_errors_and_a_note():
    (times, truth), camera = flown(), looking((0, -25, 4.5), focal=5600)
    result = fit("table-tennis", times[:8], noisy(camera, truth[:8], 0), camera=camera)
    across, along, _ = result.errors["position"]
    assert along > 10 * across
    assert abs(result.launch.position[1] - truth[0, 1]) < 3 * along
    assert any("poorly known" in note for note in result.notes)


def test_with_no_bounce_in_view_none_is_made_up_and_the_errors_cover_the_lift():
    """A low flight could have bounced just before it was seen, and topspin can pass for a smaller scale."""
    random, scores, times = np.random.default_rng(1), [], np.arange(0, 0.3, 1 / 30)
    for seed in range(16):
        spin, camera = random.uniform(-3000, 500), around(seed, 4.5)
        launch = Launch.aimed(random.uniform(5, 7), 18, heading_deg=90, backspin_rpm=spin, position=(0, -1.3, 0.12))
        truth = simulate("table-tennis", launch).sample(times).position
        result = fit("table-tennis", times, noisy(camera, truth, seed), camera=camera)
        scores.append(np.linalg.norm(result.launch.position - truth[0]) / np.linalg.norm(result.errors["position"]))
    assert max(scores) < 2.5
    assert np.median(scores) > 0.1


def test_each_bounce_has_its_own_restitution():
    """Parabolas in closed form, with bounces that differ."""
    times, restitutions, speed, start = np.arange(0, 1.9, 0.02), (0.8, 0.76), 9.81 * 0.5, 0.5
    heights, expected = 9.81 * (start**2 - times**2) / 2, []
    for restitution in restitutions:
        expected.append((start, speed, restitution))
        speed, since = speed * restitution, times - start
        heights, start = np.where(since > 0, speed * since - 9.81 * since**2 / 2, heights), start + 2 * speed / 9.81
    truth, camera = np.column_stack([0.8 * times, 0.3 * times, heights + 0.03]), looking((2, -4, 2), (0.8, 0, 0.5))
    ball, scene = Ball(0.05, 0.03), Scene(ground=Surface(restitution=0.79, friction=0), air=None)
    with warnings.catch_warnings(action="ignore"):
        result = fit(ball, times, noisy(camera, truth, 0, noise=0.5), camera=camera, scene=scene)
    for bounce, (time, speed, restitution) in zip(result.bounces, expected, strict=True):
        assert (bounce.time, bounce.speed) == pytest.approx((time, speed), rel=0.01)
        assert abs(bounce.restitution - restitution) < 3 * bounce.error < 0.01
    times, truth = flown()
    assert fit("table-tennis", times[:8], pinhole(SIDE, truth[:8]), camera=SIDE).bounces == ()


def test_the_doubt_in_a_camera_from_points_reaches_the_errors():
    (times, truth), scores = flown(), []
    for seed in range(8):
        camera = Camera.from_points(noisy(SIDE, TABLE, seed, noise=0.5), TABLE, SIZE)
        result = fit("table-tennis", times, pinhole(SIDE, truth), camera=camera)
        scores += [*(result.launch.position - truth[0]) / result.errors["position"]]
    assert 0.3 < np.sqrt(np.mean(np.square(scores))) < 1.6


def test_a_ball_that_misses_the_table_falls_past_it():
    times = np.arange(0, 0.7, 0.04)
    truth = simulate("table-tennis", DRIVE, Scene(ground=None), until=1).sample(times).position
    result = fit("table-tennis", times, pinhole(SIDE, truth), camera=SIDE)
    assert miss(result, times, truth) < 0.01
    assert result.ground_height is None


def test_a_fit_with_a_camera_is_a_table_a_plot_and_a_start():
    times, truth = flown()
    result = pickle.loads(pickle.dumps(fit("table-tennis", times, pixels := noisy(SIDE, truth, 0), camera=SIDE)))
    assert result.to_pandas()[["pixel_x", "pixel_y"]].to_numpy() == pytest.approx(pixels)
    assert SIDE.project(result.positions) == pytest.approx(pixels)
    assert [ax.get_title(loc="left") for ax in plots.fit_figure(result).axes[:2]] == ["In the picture", "From above"]
    assert fit("table-tennis", times, pixels, camera=SIDE, start=result).launch == result.launch


@pytest.mark.parametrize(
    ("pixels", "message"),
    [(np.zeros((6, 3)), r"shape \(N, 2\)"), (np.ones((6, 2)), "never moves"), (np.eye(4, 2), "5 or more")],
)
def test_a_bad_track_is_refused(pixels, message):
    with pytest.raises(InputError, match=message):
        fit("table-tennis", np.arange(len(pixels)) / 25, pixels, camera=SIDE)


@pytest.mark.parametrize("seed", range(3))
def test_pixels_of_no_flight_are_refused_or_warned_of(seed):
    with pytest.raises((InputError, RuntimeWarning), match="No flight"):
        fit("table-tennis", np.arange(20) / 25, np.random.default_rng(seed).uniform(0, 700, (20, 2)), camera=SIDE)


CORNERS = pinhole(SIDE, TABLE)
FILES = {
    "matrices.json": json.dumps({name: getattr(SIDE, name).tolist() for name in ("matrix", "rvec", "tvec")}),
    "points.toml": f"size = [1280, 720]\npixels = {CORNERS.tolist()}\npoints = {TABLE.tolist()}",
    "corners.toml": f"size = [1280, 720]\nvenue = 'table-tennis'\ncorners = {CORNERS.tolist()}",
    "other-way.toml": f"size = [1280, 720]\nvenue = 'table-tennis'\ncorners = {CORNERS[[1, 0, 3, 2]].tolist()}",
}


@pytest.fixture
def table(tmp_path):
    times, truth = flown()
    rows = np.column_stack([times, pinhole(SIDE, truth)])
    np.savetxt(tmp_path / "pixels.csv", rows, delimiter=",", header="t,x,y", comments="")
    return tmp_path / "pixels.csv"


@pytest.mark.parametrize("name", FILES)
def test_the_command_takes_each_kind_of_camera_file(name, table):
    (camera := table.with_name(name)).write_text(FILES[name])
    result = as_json("fit" + " --ball table-tennis" * ("venue" not in FILES[name]), table, "--camera", camera)
    assert result["launch"]["velocity"] == pytest.approx(DRIVE.velocity, abs=0.02)


@pytest.mark.parametrize(
    ("text", "flags", "message"),
    [
        ("size = [9, 9]", "", "one of three ways"),
        ("matrix = [1]", "", "'rvec' is missing"),
        (FILES["corners.toml"].replace("table-tennis", "tenis"), "", "tennis"),
        (FILES["corners.toml"].replace("corners", "corner"), "", "corners"),
        (FILES["corners.toml"], "--pixels-per-meter 200", "Leave out --pixels-per-meter"),
        (FILES["corners.toml"], "--column y=none", "x and y in pixels"),
    ],
)
def test_the_command_names_what_is_wrong_with_a_camera(text, flags, message, table):
    (camera := table.with_name("camera.toml")).write_text(text)
    assert message in refusal(f"fit {flags}", table, "--camera", camera)
