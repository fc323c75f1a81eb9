"""Revolved shapes: bowls, loops, funnels, rings and arcs."""

import math

import numpy as np
import pytest
from cases.grounds import UP, Hills, arc, cone_normal, flown, rolls, toward, true_roll, unit
from lab import G, at, of_kind, space, surface
from scipy.special import ellipk

from carom import Ball, Plane, Revolved, simulate

R = 0.01
MARBLE = Ball(0.01, R)
GRIP = surface(0.5, 1)
BOWLS = {
    "half": lambda: Revolved(arc(0.5, 0, 90), smooth=True, surface=GRIP),
    "whole and tilted": lambda: Revolved(arc(0.5, 0, 180, 129), smooth=True, rotation_deg=(50, 20, 0), surface=GRIP),
    "thick": lambda: Revolved(arc(0.6, 0, 90), smooth=True, radius=0.1, surface=GRIP),
    "terrain": lambda: Hills(lambda x, y: -np.sqrt(0.25 - x * x - y * y), None).terrain(
        (0.6, 0.6), (61, 61), surface=GRIP
    ),
}


def loop(radius=0.25, contact=None, **options):
    """Upright in the plane y = 0, about the origin."""
    profile = [(radius, -radius / 5), (radius, radius / 5)]
    return Revolved(profile, rotation_deg=(90, 0, 0), surface=contact or surface(0.5), **options)


@pytest.mark.parametrize(("bowl", "heading"), [*((name, 0) for name in BOWLS), ("half", 57)])
def test_a_ball_swings_in_a_bowl(bowl, heading):
    period = 4 * math.sqrt(1.4 * 0.49 / G) * ellipk(math.sin(math.radians(15)) ** 2)
    assert period == pytest.approx(1.690452)
    start = (0.49 - 1e-8) * (toward(heading) / 2 - UP * math.sqrt(3) / 2)
    shot = simulate(MARBLE, at(*start), space(BOWLS[bowl](), gravity=G), until=10.25 * period)
    assert [event for event in of_kind(shot.events, "bounce") if event.time > 1e-3] == []
    assert shot.at(10 * period).position[2] + 0.49 == pytest.approx(start[2] + 0.49, rel=1e-3)
    assert shot.end.position[:2] == pytest.approx((0, 0), abs=0.95 * 10.25 * period * 2e-5)


def test_a_ball_swings_in_a_half_pipe():
    pipe = loop(0.5, GRIP, arc_deg=(180, 360))
    period = 4 * math.sqrt(1.4 * 0.49 / G) * ellipk(math.sin(math.radians(30)) ** 2)
    start = 0.49 * np.array([math.sqrt(3) / 2, 0, -0.5])
    shot = simulate(MARBLE, at(*start), space(pipe, gravity=G), until=2.5 * period)
    assert shot.end.position == pytest.approx(start * (-1, 1, 1), abs=1e-5)


@pytest.mark.parametrize("scale", [1, 0.02, 40])
@pytest.mark.parametrize("share", [1.00001, 1.5, 0.999, 0.95, 0.7])
def test_a_loop_holds_a_ball_only_from_the_speed_of_the_closed_form(share, scale):
    ball, reach = Ball(0.01, R * scale), 0.24 * scale
    launch = at(0, 0, -reach, velocity=(share * 3.431035 * math.sqrt(scale), 0, 0))
    lap = true_roll(
        ball, launch, lambda centre: -unit(centre), slides=True, until=math.sqrt(scale), step=math.sqrt(scale) / 500
    )
    assert (lap.status == 1) == (share < 1)
    later = 0.3 * math.sqrt(reach / G) * (1 - share) ** 0.5 * 3 if share < 1 else 0
    shot = simulate(ball, launch, space(loop(0.25 * scale), gravity=G), until=lap.t[-1] + later)
    assert of_kind(shot.events, "bounce") == []
    assert shot.end.position == pytest.approx(flown(lap.y[:3, -1], lap.y[3:6, -1], later), abs=5e-5 * scale)
    if share < 1:
        assert lap.y[2, -1] / reach == pytest.approx((5 * share**2 - 2) / 3, rel=1e-5)
        assert np.linalg.norm(shot.end.position) < reach


@pytest.mark.parametrize("restitution", [0, 0.8])
@pytest.mark.parametrize(("slope", "speed", "heading"), [(0.5, 1.05, 0), (1, -1.2, 110)])
def test_a_marble_goes_down_a_funnel(slope, speed, heading, restitution):
    normal = cone_normal(slope)(toward(heading))
    launch = rolls(MARBLE, 0.3 * (toward(heading) + UP * slope) + normal * R, toward(heading + 90) * speed, normal)
    cone = Revolved([(0, 0), (0.6, 0.6 * slope)], surface=surface(restitution, 0.6, 0.01, spin_friction=0))
    shot = simulate(MARBLE, launch, space(cone, gravity=G, sensors=[Plane((0, 0, 0.05), UP, captures=True)]))
    roll = true_roll(MARBLE, launch, cone_normal(slope), rolling=0.01, floor=0.05)
    assert shot.end.time == pytest.approx(roll.t[-1], rel=2e-3)
    assert [event.kind for event in shot.events if event.kind != "roll"] == ["enter"]


@pytest.mark.parametrize("friction", [0, 0.6])
def test_a_marble_comes_to_rest_in_the_tip_of_a_funnel(friction):
    cone = Revolved([(0, 0), (0.3, 0.3)], surface=surface(0.5, friction, 0.05))
    shot = simulate(MARBLE, at(0.1, 0, 0.2, velocity=(0, 0.5 * friction, 0)), space(cone, gravity=G))
    assert shot.status == "rest"
    assert shot.end.position == pytest.approx((0, 0, R * math.sqrt(2)), abs=1e-4)


@pytest.mark.parametrize("heading", [0, 7, 45, 133, 271])
@pytest.mark.parametrize(("out", "thickness"), [(-0.6, 0.009), (0.8, 0.009), (0.3, 0)])
def test_a_ring_is_round(heading, out, thickness):
    ball, way = Ball(0.6, 0.12), toward(heading)
    ring = Revolved([(0.235, 0)], center=(4, 1, 3), radius=thickness, surface=surface(0.6))
    launch = at(*np.array([4, 1, 4]) + way * (0.235 + out * (0.12 + thickness)))
    bounce = simulate(ball, launch, space(ring, gravity=G), until=0.5).events[0]
    assert bounce.normal == pytest.approx(way * out + UP * math.sqrt(1 - out**2), abs=1e-7)


@pytest.mark.parametrize("aside", [0, 1e-9, 0.02])
def test_a_ball_too_large_for_a_ring_comes_to_sit_in_it(aside):
    ring = Revolved([(0.06, 0)], surface=surface(0.3, 0.5, 0.05))
    shot = simulate(Ball(1, 0.1), at(aside, 0, 0.12), space(ring, gravity=G))
    assert shot.status == "rest"
    assert shot.end.position == pytest.approx((0, 0, 0.08), abs=2e-4)


def test_a_ball_that_just_fits_a_ring_passes_untouched():
    assert simulate(MARBLE, at(0, 0, 1), space(Revolved([(R * 1.0001, 0)]), gravity=G), until=1).events == []


@pytest.mark.parametrize("speed", [1, 1e5])
@pytest.mark.parametrize("thickness", [0, 0.05])
@pytest.mark.parametrize(("start", "side"), [(0, -1), (2, 1)])
def test_a_tube_is_solid_from_both_sides(start, side, thickness, speed):
    tube, way = Revolved([(1, -1), (1, 1)], radius=thickness, surface=surface(1)), toward(25)
    (bounce,) = simulate(MARBLE, at(*way * start, velocity=-side * way * speed), space(tube), until=1.5 / speed).events
    assert bounce.position == pytest.approx(way * (1 + side * (R + thickness)))
    assert bounce.after.velocity == pytest.approx(side * way * speed)


@pytest.mark.parametrize("arc_deg", [(0, 90), (-30, 200), (300, 420)])
def test_an_arc_is_solid_only_between_its_angles(arc_deg):
    scene = space(Revolved([(1, -1), (1, 1)], arc_deg=arc_deg, surface=surface(1)))
    for heading in range(5, 360, 10):
        met = simulate(MARBLE, at(0, 0, 0, velocity=toward(heading)), scene, until=1.5).events
        assert len(met) == ((heading - arc_deg[0]) % 360 < arc_deg[1] - arc_deg[0])


def test_the_end_of_an_arc_is_an_edge():
    scene = space(Revolved([(1, -1), (1, 1)], arc_deg=(0, 90), surface=surface(1)))
    (bounce,) = simulate(MARBLE, at(1 + 0.6 * R, -1, 0, velocity=(0, 1, 0)), scene, until=2).events
    assert bounce.normal == pytest.approx((0.6, -0.8, 0))


@pytest.mark.parametrize("restitution", [0, 0.5, 1])
@pytest.mark.parametrize(("friction", "speed"), [(0, 3), (0, 300), (0.1, 3)])
def test_an_arch_turns_a_ball_round(friction, speed, restitution):
    """Friction takes the speed down as exp(-mu angle), until the ball rolls at 5/7 of it."""
    arch = Revolved([(0.3, -1), (0.3, 1)], arc_deg=(0, 180), surface=surface(restitution, friction))
    shot = simulate(MARBLE, at(0.3 - R, -0.5, 0, velocity=(0, speed, 0)), space(arch), until=3 / speed)
    kept = max(math.exp(-friction * math.pi), 5 / 7)
    assert shot.end.velocity == pytest.approx((0, -speed * kept, 0), abs=1e-4 * speed)
    assert len(shot.events) <= 3


@pytest.mark.parametrize("smooth", [False, True])
@pytest.mark.parametrize("seed", range(4))
def test_no_ball_gets_out_of_a_closed_vase(seed, smooth):
    random = np.random.default_rng(seed)
    profile = [(0, -1), *zip(random.uniform(0.4, 0.9, 7), np.linspace(-0.9, 0.9, 7), strict=True), (0, 1)]
    vase = Revolved(profile, smooth=smooth, rotation_deg=random.uniform(0, 90, 3), surface=surface(1))
    speed = 10 ** random.uniform(0, 4)
    shot = simulate(MARBLE, at(0, 0, 0, velocity=speed * unit(random.normal(size=3))), space(vase), until=200 / speed)
    assert (shot.status, shot.end.speed) == ("time", pytest.approx(speed))
    assert np.linalg.norm(shot.end.position) < 1.5


def test_a_ball_rolls_from_a_floor_up_a_quarter_pipe_and_back():
    pipe = loop(0.5, GRIP, center=(0, 0, 0.5), arc_deg=(270, 360))
    scene = space(Plane((0, 0, 0), UP, surface=GRIP), pipe, gravity=G)
    shot = simulate(MARBLE, rolls(MARBLE, (-0.5, 0, R), (1.5, 0, 0)), scene, until=2)
    assert shot.sample(np.linspace(0, 2, 4001)).position[:, 2].max() == pytest.approx(R + 0.7 * 1.5**2 / G, rel=1e-4)
    assert shot.end.velocity == pytest.approx((-1.5, 0, 0), abs=1e-4)
    assert of_kind(shot.events, "bounce") == []
