"""Tethers that something pulls straight neither stretch nor speed their balls up, and no run goes on without end."""

import math

import numpy as np
import pytest
from soak.chains import check_random_chain

from carom import Ball, Box, Launch, Scene, Surface, World

R = 0.02
both_kinds = pytest.mark.parametrize("rigid", [False, True])


@both_kinds
@pytest.mark.parametrize("balls", [1, 3])
def test_a_line_that_is_tied_a_little_short_stays_still(balls, rigid):
    world, before = World(Scene(air=None, ground=None)), (0, 0, 0)
    for place in range(1, balls + 1):
        ball = world.add(Ball(1, R), Launch((0, 0, 0), position=(0.2 * place, 0, 0)))
        world.tether(ball, before, 0.1999, rigid=rigid)
        before = ball
    world.tether(before, (0.2 * (balls + 1), 0, 0), 0.1999, rigid=rigid)
    world.advance(0.05)
    assert (world.status, world.time) == ("time", 0.05)
    assert np.abs(world.positions[:, 2]).max() < 0.01 * R
    assert np.abs(world.velocities).max() < 9.81 * 0.05


@both_kinds
@pytest.mark.parametrize("restitution", [0, 0.7, 1])
@pytest.mark.parametrize("speed", [0.2, 3])
@pytest.mark.parametrize("sideways", [0, 1])
def test_a_press_stops_at_the_end_of_a_pendulums_reach(sideways, speed, restitution, rigid):
    angle, surface = 0.5, Surface(restitution=restitution, friction=0)
    start = 0.3 * np.array([math.sin(angle), 0, -math.cos(angle)])
    press = Box((0, 0, start[2] + R + 0.051), (3, 3, 0.1), velocity=(0, 0, -speed), surface=surface, name="press")
    world = World(Scene(gravity=0, air=None, ground=None, solids=[press]))
    world.tether(world.add(Ball(1, R), Launch((0, sideways, 0), position=start)), (0, 0, 0), 0.3, rigid=rigid)
    events = world.advance(0.05 / speed)
    assert world.status in ("time", "rest")
    assert [event.other for event in events if event.kind == "squeeze"] == ["press"]
    assert start[2] + 0.001 + world.offset("press")[2] == pytest.approx(-0.3, abs=0.1 * R)
    assert np.linalg.norm(world.positions) < 0.3 + 1e-3 * R
    assert np.linalg.norm(world.velocities) < 30 * (speed + sideways)


@both_kinds
@pytest.mark.parametrize("speed", [0.05, 0.4, 3])
@pytest.mark.parametrize("spare", [0, 0.01])
def test_a_bat_stops_where_a_line_between_two_anchors_has_no_more_slack(spare, speed, rigid):
    surface, link = Surface(restitution=0.7, friction=0), 0.2
    bat = Box((-R - 0.011, 0, -2 * link), (0.02, 1, 0.1), velocity=(speed, 0, 0), surface=surface, name="bat")
    world, above = World(Scene(air=None, ground=None, solids=[bat])), (0, 0, 0)
    for place in (1, 2):
        ball = world.add(Ball(0.1, R, restitution=1), Launch((0, 0, 0), position=(0, 0, -link * place)))
        world.tether(ball, above, link, rigid=rigid)
        above = ball
    world.tether(above, (0, 0, -3 * link), link + spare)
    events = world.advance(0.08 / speed)
    assert world.status in ("time", "rest")
    assert [event.other for event in events if event.kind == "squeeze"] == ["bat"]
    depth = ((2 * link) ** 2 - (link + spare) ** 2 + (3 * link) ** 2) / (6 * link)
    reach = math.sqrt(max((2 * link) ** 2 - depth**2, 0))
    travel = world.offset("bat")[0] - 0.001
    stretch = math.hypot(travel, depth) + math.hypot(travel, 3 * link - depth) - 3 * link - spare
    assert travel > reach - 0.1 * R
    assert stretch < 0.02 * R


@pytest.mark.parametrize("speed", [0.01, 1])
def test_a_fast_tetherball_does_not_stop_a_slow_bat(speed):
    surface = Surface(restitution=0.8)
    bat = Box((0.1, 0, -0.5), (0.02, 1, 1), velocity=(-speed, 0, 0), surface=surface, name="bat")
    world, above = World(Scene(air=None, ground=None, solids=[bat])), (0, 0, 0)
    for link in (1, 2):
        ball = world.add(Ball(1, R), Launch((15 * link, 0, 0), position=(0, 0, -0.4 * link)))
        world.tether(ball, above, 0.4)
        above = ball
    kinds = [event.kind for event in world.advance(0.3)]
    assert "bounce" in kinds
    assert "squeeze" not in kinds


@pytest.mark.parametrize("seed", [1, 28, 45, 59, 70, 71])
def test_chains_whose_speeds_ran_away(seed):
    check_random_chain(seed)


@pytest.mark.parametrize(("seconds", "status"), [(0.01, "time"), (1000, "budget")])
def test_a_run_that_crawls_goes_on_only_if_its_end_is_in_reach(seconds, status):
    world = World(Scene(gravity=0, air=None, ground=None))
    world.tether(world.add(Ball(1, R), Launch((1e5, 0, 0), position=(0, 0, 0.1))), (0, 0, 0), 0.1, rigid=True)
    world.advance(seconds)
    assert world.status == status
    assert np.linalg.norm(world.positions) == pytest.approx(0.1)
