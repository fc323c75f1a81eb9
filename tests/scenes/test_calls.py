"""The calls of the tennis court and the ballpark, against the rules' own sizes."""

import math
from dataclasses import replace

import numpy as np
import pytest

from carom import InputError, Launch, Scatter, odds, presets, simulate_many, venues
from carom.plots.markings import markings, plain_sensors

FOOT = 0.3048


def call(ball, scene, position, velocity=(0, 0, -5)):
    level = replace(scene, gravity=0, air=None)
    return simulate_many(ball, [velocity], position=position, scene=level, until=1).first_sensor[0]


@pytest.mark.parametrize(
    ("calls", "x", "y", "expected"),
    [
        ("singles", 11.885, -4.115, "in"),
        ("singles", 11.886, 0, "out"),
        ("singles", 5, 4.116, "out"),
        ("singles", -5, 0, "out"),
        ("doubles", 5, 5.484, "in"),
        ("doubles", 5, -5.486, "out"),
        ("deuce", 6.399, 4.114, "in"),
        ("deuce", 6.401, 2, "fault"),
        ("deuce", 3, -0.024, "in"),
        ("deuce", 3, -0.026, "fault"),
        ("ad", 3, 0.024, "in"),
        ("ad", 3, 0.026, "fault"),
        ("ad", 3, -4.116, "fault"),
    ],
)
def test_a_ball_on_the_line_is_in(calls, x, y, expected):
    assert call("tennis", venues.tennis(calls=calls), (x, y, 1)) == expected


@pytest.mark.parametrize(
    ("y", "z", "expected"), [(0, 0.91, "net"), (0, 0.05, "net"), (0, 0.96, ""), (6, 1.05, "net"), (-6, 1.05, "net")]
)
def test_the_net_is_called_up_to_its_tape(y, z, expected):
    assert call("tennis", venues.tennis(calls="singles"), (-1, y, z), (20, 0, 0)) == expected


def test_a_court_has_no_sensors_unless_it_is_asked_to_call():
    assert not venues.tennis().sensors


def test_the_calls_of_serves_agree_with_their_landings():
    serve = Launch.aimed(45, -4.5, heading_deg=8, backspin_rpm=-1500, position=(-11.9, -0.5, 2.8))
    court = venues.tennis(calls="deuce")
    result = odds("tennis", serve, Scatter(elevation_deg=1, heading_deg=4), scene=court, until="landing", shots=1000)
    x, y, _ = result.shots.landing_position.T
    clear = result.shots.first_solid == ""
    is_in = (x < 6.4) & (y > -0.025) & (y < 4.115)
    assert set(result) == {"in", "fault", "net"}
    assert list(result.outcomes[clear]) == list(np.where(is_in, "in", "fault")[clear])


@pytest.mark.parametrize(("heading_deg", "feet"), [(44.99, 310), (0, 420), (-44.99, 350)])
def test_the_fence_stands_where_it_is_put(heading_deg, feet):
    park = venues.baseball(fence=np.array([310, 420, 350]) * FOOT, fence_height=3)
    out = np.array([math.cos(math.radians(heading_deg)), math.sin(math.radians(heading_deg)), 0])
    short = (feet * FOOT - 0.2) * out
    assert call("baseball", park, np.add(short, (0, 0, 3.1)), 10 * out) == "home-run"
    assert call("baseball", park, np.add(short, (0, 0, 2.9)), 10 * out) == "fence"
    assert call("baseball", park, np.add(short, (0, 0, 1))) == "fair"


@pytest.mark.parametrize(
    ("x", "y", "expected"),
    [(50, 50, "fair"), (50, 50.01, "foul"), (50, -50.01, "foul"), (-3, 0, "foul"), (0, 3, "foul"), (1, 0, "fair")],
)
def test_the_foul_lines(x, y, expected):
    assert call("baseball", venues.baseball(), (x, y, 1)) == expected


@pytest.mark.parametrize("position", [None, (0, 0, 1)])
def test_a_home_run_is_a_flight_past_the_fence(position):
    hit = Launch.aimed(35, 45, position=position)
    park = venues.baseball(fence=120, fence_height=0.1, air=None, captures=True)
    result = odds("baseball", hit, Scatter(speed=1), scene=park, shots=2000)
    height = 0 if position is None else 1 - presets.ball("baseball").radius
    least_speed = math.sqrt(9.81 * 120**2 / (120 + height))
    assert result["home-run"].probability == pytest.approx((1 + math.erf((35 - least_speed) / 2**0.5)) / 2, abs=0.025)
    assert "miss" not in result


def test_lines_are_drawn_in_place_of_the_calls():
    court, park = venues.tennis(calls="ad"), venues.baseball(fence=100)
    shade, lines = markings(court, 1)
    assert shade.get_paths()[0].get_extents().bounds == pytest.approx((0, -4.115, 6.4, 4.14), abs=1e-4)
    assert np.ptp(np.concatenate(lines.get_segments()), axis=0) == pytest.approx((23.77, 10.97))
    foul_lines = list(markings(park, 1))[1].get_segments()[0]
    assert foul_lines == pytest.approx(np.array([(1, -1), (0, 0), (1, 1)]) * 100 / 2**0.5)
    assert plain_sensors(court) == plain_sensors(park) == []
    pitch = venues.football()
    assert (list(markings(pitch, 1)), plain_sensors(pitch)) == ([], list(pitch.sensors))


@pytest.mark.parametrize(
    ("build", "words"),
    [
        (lambda: venues.tennis(calls="serve"), "deuce"),
        (lambda: venues.baseball(fence=(100, 120)), "three"),
        (lambda: venues.baseball(fence=-5), "fence"),
        (lambda: venues.baseball(fence=(500, 1, 1)), "bend"),
        (lambda: venues.baseball(fence_height=0), "fence_height"),
    ],
)
def test_bad_input_is_refused(build, words):
    with pytest.raises(InputError, match=words):
        build()
