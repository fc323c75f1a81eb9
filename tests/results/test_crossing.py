import math

import numpy as np
import pytest
from lab import surface

from carom import Aero, Ball, InputError, Launch, Plane, Scene, simulate

G, BALL = 9.81, Ball(1, 0.1)
VACUUM = Scene(air=None, ground=surface(0.5))


def test_a_parabola_is_crossed_where_the_formula_says():
    shot = simulate(BALL, Launch((3, -2, 10)), VACUUM)
    assert shot.crossing(x=4).time == pytest.approx(4 / 3, abs=1e-14)
    assert shot.crossing(y=-1).position == pytest.approx((1.5, -1, 0.1 + 5 - G / 8), abs=1e-13)
    up = shot.crossing(z=3.1)
    down = shot.crossing(z=3.1, after=up.time)
    root = math.sqrt(100 - 6 * G)
    assert (up.time, down.time) == pytest.approx(((10 - root) / G, (10 + root) / G), abs=1e-14)
    assert (up.velocity[2], down.velocity[2]) == pytest.approx((root, -root))
    assert shot.crossing(z=3.1, after=down.time) is None


def test_a_curved_flight_agrees_with_the_closed_form_for_linear_drag():
    shot = simulate(Ball(1, 0.1, aero=Aero(linear_drag=0.5)), Launch((10, 0, 20)), until="landing")
    assert shot.crossing(x=12).time == pytest.approx(-math.log(1 - 0.5 * 12 / 10) / 0.5, abs=1e-5)
    assert shot.crossing(x=20) is None


@pytest.mark.parametrize(("short", "reached"), [(1e-7, True), (0, True), (-1e-7, False)])
def test_the_very_top_of_a_flight(short, reached):
    state = simulate(BALL, Launch((3, 0, 10)), VACUUM).crossing(z=0.1 + 50 / G - short)
    assert (state is not None) == reached
    if reached:
        assert state.time == pytest.approx(10 / G - math.sqrt(2 * short / G), abs=1e-7)


def test_a_touch_counts_and_gives_the_state_on_arrival():
    walled = Scene(air=None, ground=surface(0.5), solids=[Plane((2.1, 0, 0), (-1, 0, 0), surface=surface())])
    shot = simulate(BALL, Launch((4, 0, 0), position=(0, 0, 5.1)), walled, until=4)
    assert shot.crossing(x=2).velocity[0] == 4
    assert shot.crossing(x=2.001) is None
    assert shot.crossing(x=-1).time == pytest.approx(1.25)
    first = shot.crossing(z=0.1)
    assert first.velocity[2] == pytest.approx(-math.sqrt(10 * G))
    assert shot.crossing(z=0.1, after=first.time).time == pytest.approx(2 * math.sqrt(10 / G))


def test_the_start_and_the_end_count():
    shot = simulate("soccer", Launch.aimed(20, 30), until="landing")
    assert shot.crossing(x=0).time == shot.crossing(y=0).time == 0
    assert shot.crossing(y=0, after=0) is None
    assert shot.crossing(z=shot.ball.radius, after=0).time == pytest.approx(shot.flight_time)
    assert shot.crossing(x=shot.carry).time == pytest.approx(shot.flight_time)
    assert shot.crossing(x=1, after=100) is None
    still = simulate("soccer", Launch((0, 0, 0)))
    assert (still.crossing(x=0).time, still.crossing(x=1)) == (0, None)


def test_no_crossing_is_missed_among_bounces_and_the_roll():
    shot = simulate("soccer", Launch.aimed(22, 35, backspin_rpm=300, sidespin_rpm=500, heading_deg=-8))
    dense = shot.sample(step=1e-3)
    for axis, name in enumerate("xyz"):
        along = dense.position[:, axis]
        for mark in np.linspace(along.min(), along.max(), 12)[1:-1]:
            state = None
            for index in np.flatnonzero(np.diff(along > mark)):
                state = shot.crossing(**{name: mark}, after=state and state.time)
                assert dense.time[index] <= state.time <= dense.time[index + 1]
                assert state.position[axis] == pytest.approx(mark, abs=1e-11)
            assert shot.crossing(**{name: mark}, after=state.time) is None


@pytest.mark.parametrize("marks", [{}, {"x": 1, "z": 1}, {"x": math.nan}, {"x": "net"}, {"x": 1, "after": -1}])
def test_bad_marks_are_refused(marks):
    with pytest.raises(InputError):
        simulate(BALL, Launch((3, 0, 10)), VACUUM).crossing(**marks)
