import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from carom import Ball, InputError, deflect

SHELL = Ball(0.4, 0.1, inertia=2 / 3)


def toward(degrees):
    return np.array([math.cos(math.radians(degrees)), math.sin(math.radians(degrees))])


@pytest.mark.parametrize(
    ("edge", "outgoing", "incidence"), [(90, 153.435, 26.565), (0, -26.565, 63.435), (45, 63.435, 71.565)]
)
def test_two_samples_and_a_mirror(edge, outgoing, incidence):
    result = deflect([(0, 0), (2, 1)], edge)
    assert (result.incoming_deg, result.outgoing_deg) == pytest.approx((26.565, outgoing), abs=5e-4)
    assert (result.incidence_deg, result.rebound_deg) == pytest.approx((incidence, incidence), abs=5e-4)
    assert result.incoming_speed is None


@pytest.mark.parametrize(
    ("start", "edge", "incoming", "outgoing"),
    [((1, 3), 0, -90, 90), ((1, -3), 180, 90, -90), ((0, 1), 90, 0, 180), ((5, 1), -90, 180, 0)],
)
def test_head_on_along_each_axis(start, edge, incoming, outgoing):
    result = deflect([start, (1, 1)], edge)
    assert (result.incoming_deg, result.outgoing_deg) == pytest.approx((incoming, outgoing), abs=1e-9)
    assert (result.incidence_deg, result.turn_deg) == (0, 180)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.floats(-180, 180), st.floats(-720, 720), st.floats(-8, 8))
def test_a_mirror_doubles_the_edge_angle_in_every_quadrant(heading, edge, scale):
    result = deflect([(0, 0), toward(heading) * 10**scale], edge)
    assert toward(result.outgoing_deg) == pytest.approx(toward(2 * edge - heading), abs=1e-7)
    assert result.speed_ratio == pytest.approx(1)
    assert result.rebound_deg == pytest.approx(result.incidence_deg, abs=1e-5)
    assert -180 < result.outgoing_deg <= 180


def test_restitution_scales_the_normal_speed_alone():
    result = deflect([(0, 4), (3, 0)], 0, times=[1, 1.5], restitution=0.5)
    assert result.outgoing_deg == pytest.approx(math.degrees(math.atan2(2, 3)))
    assert (result.incoming_speed, result.outgoing_speed) == pytest.approx((10, math.hypot(6, 4)))


def test_a_sliding_ball_loses_friction_times_the_normal_impulse():
    result = deflect([(0, 1), (4, 0)], 0, restitution=0.8, friction=0.1)
    assert result.outgoing_deg == pytest.approx(math.degrees(math.atan2(0.8, 4 - 0.1 * 1.8)))


@pytest.mark.parametrize("turned", [0, 70, 200, 300])
@pytest.mark.parametrize("spin", [-60, 0, 10, 90])
def test_a_gripping_ball_keeps_its_angular_momentum_about_the_contact(spin, turned):
    along, up = toward(turned), toward(turned + 90)
    result = deflect([8 * up, 3 * along], turned, times=[0, 1], ball=SHELL, spin=spin, friction=5)
    rolling = (3 - SHELL.inertia * SHELL.radius * spin) / (1 + SHELL.inertia)
    assert toward(result.outgoing_deg) * result.outgoing_speed == pytest.approx(rolling * along + 8 * up)
    assert result.outgoing_spin == pytest.approx(-rolling / SHELL.radius)
    assert result.rebound_deg == pytest.approx(math.degrees(math.atan2(rolling, 8)))


def test_a_dead_stop_has_no_direction():
    result = deflect([(0, 1), (0, 0)], 0, restitution=0, speed=3)
    assert (result.outgoing_deg, result.outgoing_speed, result.speed_ratio) == (None, 0, 0)


@pytest.mark.parametrize("times", [[0, 0.5, 1], [0, 0.1, 0.7, 1], np.linspace(0, 1, 100)])
def test_a_parabola_gives_its_tangent_and_not_its_last_chord(times):
    t = np.array(times)
    result = deflect(np.column_stack([3 * t, 2 * t - 4.9 * t**2]), 0, times=t + 1e6)
    assert result.incoming_deg == pytest.approx(math.degrees(math.atan2(2 - 9.8, 3)))
    assert result.incoming_speed == pytest.approx(math.hypot(3, 7.8))


@pytest.mark.parametrize("across", [[0, 2.5, 3], [0, 1, 3], [0, 0.5, 1, 3], [0, 0.5, 1, 1.5, 2.5, 3], [1, 1, 2, 3]])
@pytest.mark.parametrize("way", [1, -1])
def test_uneven_samples_of_a_parabola_need_no_times(across, way):
    result = deflect([(way * x, x * (4 - x)) for x in across], 0)
    assert result.incoming_deg == pytest.approx(math.degrees(math.atan2(-2, way)))


@pytest.mark.parametrize("heading", [26.565, 90, -90, 180, -135])
def test_a_short_last_step_does_not_reverse_a_straight_path(heading):
    result = deflect([toward(heading) * distance for distance in (0, 4, 4.5)], 10)
    assert toward(result.incoming_deg) == pytest.approx(toward(heading))


@pytest.mark.parametrize("turned", [0, 50, 90, 200])
def test_even_samples_of_a_parabola_are_exact_whichever_way_it_falls(turned):
    result = deflect([x * toward(turned) + x * (4 - x) * toward(turned + 90) for x in range(4)], 10)
    assert toward(result.incoming_deg) == pytest.approx(toward(turned + math.degrees(math.atan(-2))))


def test_a_long_clean_curve_is_judged_by_its_end():
    result = deflect([toward(angle) for angle in range(-200, 1, 5)], 0)
    assert result.incoming_deg == pytest.approx(90, abs=0.02)


def test_a_shaky_track_is_smoothed():
    t = np.linspace(0, 0.5, 30)
    clean = np.column_stack([4 * t, -4.9 * t**2])
    random = np.random.default_rng(1)
    found = [deflect(clean + random.normal(0, 0.005, clean.shape), 0).incoming_deg for _ in range(50)]
    # The last chord alone would scatter by about 4 degrees.
    assert np.abs(np.array(found) - math.degrees(math.atan2(-4.9, 4))).max() < 1


def test_the_path_is_carried_on_to_a_radius_from_the_edge():
    t = np.array([0, 0.1, 0.2])
    result = deflect(np.column_stack([2 * t, 5.1 - 5 * t**2]), 0, times=t, edge_point=(7, 0), ball=SHELL)
    assert result.position == pytest.approx([2, 0.1])
    assert result.point == pytest.approx([2, 0])
    assert result.incoming_speed == pytest.approx(math.hypot(2, 10))


def test_a_straight_path_of_many_samples_meets_a_far_edge():
    result = deflect([(0.1 * step, 0.3 * step) for step in range(6)], 90, edge_point=(100, 0))
    assert result.point == pytest.approx([100, 300])


@pytest.mark.parametrize(
    ("positions", "options", "message"),
    [
        ([(1, 3), (1, 3)], {}, r"both \(1, 3\)"),
        ([(1, 3)], {}, "two or more"),
        ([(0, 0, 0), (1, 1, 1)], {}, r"shape \(2, 3\)"),
        ([(0, 0), (1, math.nan)], {}, "finite"),
        ([(0, 0), (0, 3), (0, 4)], {"times": [0, 1, 2]}, "comes to a stop"),
        ([(0, 0), (1, 1)], {"times": [1, 1]}, "must rise"),
        ([(0, 0), (1, 1)], {"times": [1]}, "one for each"),
        ([(0, 0), (1, 1)], {"spin": 3}, "needs a ball"),
        ([(0, 0), (1, 1)], {"ball": ""}, "Unknown ball"),
        ([(0, 0), (1, 1)], {"restitution": 2}, "at most 1"),
        ([(0, 0), (1, 1)], {"edge_point": (0, -1)}, "never meets"),
        ([(0, 0), (1, 0)], {"edge_point": (0, -1)}, "never meets"),
        ([(0, 0), (1, 0)], {"edge_point": (0, 0)}, "never meets"),
        ([(0, 0), (1, 1)], {"edge_point": 3}, "a pair"),
    ],
)
def test_bad_input(positions, options, message):
    with pytest.raises(InputError, match=message):
        deflect(positions, 0, **options)
