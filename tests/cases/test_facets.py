"""Faceted ground gives the smooth answer."""

import math
from functools import cache
from itertools import pairwise

import numpy as np
import pytest
from cases.grounds import (
    UP,
    Hills,
    arc,
    cone_normal,
    energy,
    in_frames,
    rolls,
    sheet,
    toward,
    true_roll,
    turned_mesh,
    world_of,
)
from lab import G, at, of_kind, space, surface

from carom import Ball, Box, Capsule, Plane, Scene, World, simulate

GOLF, MARBLE = Ball(0.046, 0.021335), Ball(0.01, 0.01)
GREEN = Hills.waves(0.03, 4, 5)


@pytest.mark.parametrize(
    ("radius", "speed", "link", "thickness", "heading", "restitution"),
    [
        (0.35, 8, 0.5, 0, 0, 0.5),
        (0.35, 8, 0.5, 0, 37, 1),
        (0.35, 8, 0.07, 0.1, 90, 0),
        (0.02, 2, 0.01, 0, 180, 0.85),
        (2, 20, 3, 0.5, 0, 0.5),
    ],
)
def test_a_level_chain_of_capsules_is_level_ground(radius, speed, link, thickness, heading, restitution):
    ball, way, distance = Ball(1, radius), toward(heading).round(15), speed**2 / (2 * 0.3 * G)
    joints = np.outer(np.arange(-link, 4 * distance, link), way) - UP * thickness
    chain = [Capsule(a, b, thickness, surface=surface(restitution, 0.6, 0.3)) for a, b in pairwise(joints)]
    shot = simulate(ball, rolls(ball, UP * radius, way * speed), space(*chain, gravity=G))
    assert (shot.status, of_kind(shot.events, "bounce")) == ("rest", [])
    assert shot.end.position == pytest.approx(way * distance + UP * radius, abs=5e-5 * distance)


@pytest.mark.parametrize("heading", [0, 20, 45])
def test_level_joints_between_different_shapes_make_no_bounce(heading):
    lawn = surface(0.9, 0.6, 0.05)
    boxes = [Box((0.5 + x, y, -0.1), (1, 1, 0.2), surface=lawn) for x in (-1, 0) for y in (-0.5, 0.5, 1.5)]
    level = sheet(Hills.waves(0, 1, 1).points(np.linspace(1, 5, 41), np.linspace(-1, 4, 51)), surface=lawn)
    shot = simulate(GOLF, rolls(GOLF, UP * GOLF.radius, 2 * toward(heading)), space(*boxes, level, gravity=G))
    assert of_kind(shot.events, "bounce") == []
    assert shot.distance == pytest.approx(4 / (2 * 0.05 * G), rel=1e-6)


@pytest.mark.parametrize("facet", [0.05, 0.005])
@pytest.mark.parametrize("restitution", [0, 0.5, 0.85, 1])
def test_ripples(facet, restitution):
    ball, ripples = Ball(0.05, 0.02), Hills.waves(0.005, 1, math.inf, base=-0.005)
    mesh = sheet(ripples.points(np.arange(-0.5, 7, facet), [-0.1, 0.13]), surface=surface(restitution, 0.6, 0.055))
    shot = simulate(ball, rolls(ball, UP * 0.02, (2, 0, 0)), space(mesh, gravity=G))
    assert shot.status == "rest"
    assert shot.end.position[:2] == pytest.approx((3.76, 0), abs=0.02 * 3.76)


@pytest.mark.parametrize(("heading", "speed"), [(0, 5), (30, 5), (90, 5), (0, 2), (0, 9)])
def test_rough_grass_is_no_faster_than_smooth(heading, speed):
    ball, way = Ball.preset("soccer"), toward(heading)
    smooth = simulate(ball, rolls(ball, None, way * speed), Scene(ground="grass")).distance
    rows = Hills.waves(0.0005, 0.2, math.inf, base=-0.0005).points(np.arange(-10, 600) / 10, np.arange(-1, 60, 6.0))
    shot = simulate(
        ball, rolls(ball, UP * ball.radius, way * speed), Scene(ground=None, solids=[sheet(rows, surface="grass")])
    )
    assert shot.status == "rest"
    assert 0.5 * smooth < shot.distance < 1.001 * smooth


def green_mesh(cell, restitution):
    points = GREEN.points(np.arange(-1, 8, cell), np.arange(-2, 3, cell))
    return space(sheet(points, surface=surface(restitution, 0.4, 0.055)), gravity=G)


@cache
def true_stop(vx, vy):
    launch = GREEN.launch(GOLF, 0, 0, vx, vy)
    return true_roll(GOLF, launch, GREEN.normal(GOLF), rolling=0.055, twists=False).y[:2, -1]


def test_the_reference_roll_gives_the_known_putt():
    assert true_stop(2.4, 0.3) == pytest.approx((5.999, 0.683), abs=1e-3)


@pytest.mark.parametrize("velocity", [(2.4, 0.3), (1.5, -0.6)])
@pytest.mark.parametrize(("cell", "restitution", "within"), [(0.1, 0.25, 0.03), (0.1, 0.8, 0.03), (0.025, 0.8, 0.01)])
def test_a_green(velocity, cell, restitution, within):
    shot = simulate(GOLF, GREEN.launch(GOLF, 0, 0, *velocity), green_mesh(cell, restitution))
    assert shot.status == "rest"
    assert math.dist(shot.end.position[:2], true_stop(*velocity)) < within
    assert len(shot.events) < 50


def round_a_funnel(heading=0.0, r=0.3, speed=1.05):
    normal = cone_normal(0.5)(toward(heading))
    return rolls(MARBLE, toward(heading) * r + UP * r / 2 + normal * 0.01, toward(heading + 90) * speed, normal)


def funnel(facets, restitution, **options):
    cone = turned_mesh([(0, 0), (0.6, 0.3)], facets, surface=surface(restitution, 0.6, 0.01, spin_friction=0))
    return space(cone, gravity=G, **options)


def test_the_reference_roll_gives_the_known_time_down_a_funnel():
    roll = true_roll(MARBLE, round_a_funnel(), cone_normal(0.5), rolling=0.01, floor=0.05)
    assert roll.t[-1] == pytest.approx(14.7, abs=0.05)


@pytest.mark.parametrize("restitution", [0.2, 0.8])
@pytest.mark.parametrize(("facets", "soonest"), [(64, 4), (1024, 13)])
def test_a_funnel(facets, soonest, restitution):
    scene = funnel(facets, restitution, sensors=[Plane((0, 0, 0.05), UP, captures=True)])
    shot = simulate(MARBLE, round_a_funnel(), scene, until=17)
    assert shot.status == "captured"
    assert soonest < shot.end.time < 16


def test_thirty_marbles_in_a_funnel_make_no_flood_of_bounces():
    world = World(funnel(64, 0.8, sensors=[Plane((0, 0, 0.05), UP, captures=True)]))
    for index in range(30):
        r = 0.2 + 0.01 * index
        world.add(MARBLE, round_a_funnel(360 / 64 * 23 * index, r, 1.05 * math.sqrt(r / 0.3)))
    assert len(of_kind(in_frames(world, 22, 1), "bounce")) < 3000


@pytest.mark.parametrize(("facets", "scale"), [(5000, 1), (1000, 1), (20_000, 1), (5000, 25)])
def test_a_fine_loop_keeps_its_energy(facets, scale):
    ball, radius = Ball(0.01, 0.01 * scale), 0.25 * scale
    tube = turned_mesh([(radius, -radius / 5), (radius, radius / 4)], facets)
    loop = type(tube)(tube.vertices[:, [1, 2, 0]] * (1, 1, -1), tube.faces, surface=surface(0))
    bottom = ball.radius - radius
    shot = simulate(
        ball, at(0, 0, bottom, velocity=(4 * scale**0.5, 0, 0)), space(loop, gravity=G), until=0.2 * scale**0.5
    )
    assert shot.status == "time"
    assert 1 - 20 / facets < energy(ball, shot.end, bottom) / energy(ball, shot.at(0), bottom) <= 1 + 1e-9


@pytest.mark.parametrize("drop", [(2e-4, 1e-4, 0.1), (0, 0, 0.5), (0.02, 0.01, 0.3)])
@pytest.mark.parametrize(
    ("profile", "facets"), [(arc(0.1105, 0, 90, 17), 64), ([(0, -0.1105), (0.1105, -0.1105), (0.1105, 0.1)], 512)]
)
def test_a_snug_cup_holds_its_ball_and_the_world_goes_on(profile, facets, drop):
    lawn = Box((0, 5, -0.5), (100, 1, 1), surface=surface(0.5, 0.5))
    world = world_of(Scene(air=None, ground=None, solids=[turned_mesh(profile, facets), lawn]), "soccer", at(*drop))
    world.add(GOLF, rolls(GOLF, (0, 5, GOLF.radius), (1, 0, 0)), name="other")
    in_frames(world, 20, 0.25)
    assert world.state("other").position[0] == pytest.approx(20)
    assert world.state("a").speed < 1e-3 or world.state("a").position[2] < -1  # a high drop may bounce out
    if drop[2] < 0.11:
        assert world.state("a").position == pytest.approx((0, 0, 0), abs=0.005)


@pytest.mark.parametrize("restitution", [0.3, 1])
def test_bounces_on_a_mesh_without_rolling_resistance_follow_the_impact_law(restitution):
    mesh = sheet(GREEN.points(np.arange(-1, 8, 0.1), np.arange(-2, 3, 0.1)), surface=surface(restitution))
    shot = simulate(GOLF, at(0, 0, 0.2, velocity=(2, 0.3, 0)), space(mesh, gravity=G), until=2)
    bounces = of_kind(shot.events, "bounce")[:3]
    assert len(bounces) == 3
    for bounce in bounces:
        before, normal = bounce.before.velocity, bounce.normal
        assert bounce.after.velocity == pytest.approx(before - (1 + restitution) * (before @ normal) * normal)
