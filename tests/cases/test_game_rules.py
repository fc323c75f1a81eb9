"""Solids that break, kick or let balls through, and calls that stop at an event."""

import math

import numpy as np
import pytest
from cases.grounds import UP, in_frames, rolls, toward, world_of
from lab import G, at, of_kind, space, surface

from carom import Ball, Box, Capsule, InputError, Mesh, Plane, Revolved, Scene, Terrain, simulate

R = 0.1
BALL = Ball(1, R)
ELASTIC, DULL = surface(1), surface(0.5, 0.5, 0.1)
FLOORS = {
    "plane": lambda **it: Plane((0, 0, 0), UP, **it),
    "box": lambda **it: Box((0, 0, -0.1), (4, 4, 0.2), **it),
    "capsule": lambda **it: Capsule((-2, 0, 0), (2, 0, 0), 0, **it),
    "mesh": lambda **it: Mesh([(-2, -2, 0), (2, -2, 0), (2, 2, 0), (-2, 2, 0)], [(0, 1, 2), (0, 2, 3)], **it),
    "terrain": lambda **it: Terrain(np.zeros((5, 5)), (4, 4), **it),
    "revolved": lambda **it: Revolved([(0, 0), (2, 0)], **it),
}
"""Each has its top at z = 0."""


def wall(x, name, **options):
    return Box((x, 0, 0), (0, 2, 2), name=name, **{"surface": ELASTIC} | options)


def told(events):
    return [(event.kind, event.other) for event in events]


def rattle(speed=1.0, **options):
    """A ball from the origin toward a brick 1 m on, with a wall 1 m behind and a sensor halfway to the brick."""
    zone = Box((0.5, 0, 0), (0.2, 1, 1), name="zone")
    scene = space(wall(-1 - R, "wall"), wall(1 + R, "brick", **options), sensors=[zone])
    return world_of(scene, BALL, at(0, 0, 0, velocity=(speed, 0, 0)))


@pytest.mark.parametrize("frame", [1, 1 / 60, 0.0013])
@pytest.mark.parametrize("bounces", [1, 3])
def test_a_brick_gives_its_bounces_and_is_gone(bounces, frame):
    world = rattle(500, breaks_after=bounces)
    events = of_kind(in_frames(world, 0.1, frame), "bounce", "break")
    rally = [("bounce", "brick"), ("bounce", "wall")] * bounces
    assert told(events) == [*rally[:-1], ("break", "brick"), rally[-1]]
    assert (events[-2].time, events[-2].ball) == (events[-3].time, "a")
    assert world.state("a").position == pytest.approx((50 - 4 * bounces, 0, 0))


def test_a_ball_on_its_way_to_a_brick_that_breaks_passes_through():
    scene = space(wall(1, "brick", breaks_after=1))
    world = world_of(scene, BALL, at(0, 0.5, 0, velocity=(1, 0, 0)), at(-1e-6, -0.5, 0, velocity=(1, 0, 0)))
    world.advance(2)
    assert world.velocities[:, 0] == pytest.approx((-1, 1))


def test_shapes_that_share_a_name_break_as_one():
    scene = space(wall(-1, "cage", breaks_after=2), wall(1, "cage", breaks_after=2))
    shot = simulate(BALL, at(0, 0, 0, velocity=(1, 0, 0)), scene, until=10)
    assert [event.kind for event in shot.events] == ["bounce", "bounce", "break"]


@pytest.mark.parametrize("form", FLOORS)
def test_a_ball_asleep_on_a_floor_falls_when_another_breaks_it(form):
    scene = space(FLOORS[form](name="floor", breaks_after=1, surface=DULL), gravity=G)
    world = world_of(scene, BALL, at(1, 0, R), at(-1, 0, R + G / 2))
    assert [event.time for event in of_kind(world.advance(1.5), "break")] == pytest.approx([1])
    assert world.state("a").position == pytest.approx((1, 0, R - G / 8))


def test_each_shot_meets_a_whole_brick():
    scene = space(wall(1, "brick", breaks_after=1))
    for _ in range(2):
        assert simulate(BALL, at(0, 0, 0, velocity=(1, 0, 0)), scene, until=2).end.velocity[0] == -1


@pytest.mark.parametrize("form", FLOORS)
@pytest.mark.parametrize(("speed", "restitution", "kick"), [(4, 0.5, 2), (0.5, 0, 3), (100, 1, 0.1)])
def test_a_bumper_adds_its_kick(form, speed, restitution, kick):
    scene = space(FLOORS[form](surface=surface(restitution, kick=kick)))
    (bounce,) = simulate(BALL, at(0, 0, 1, velocity=(0.1, 0, -speed)), scene, until=2).events
    assert bounce.after.velocity == pytest.approx((0.1, 0, restitution * speed + kick))


def test_a_kick_is_along_the_normal_and_adds_to_a_moving_bumper():
    bumper = Capsule((0, 0, 0), (0, 0, 0), 0.4, velocity=(4, 0, 0), surface=surface(0.5, kick=2))
    shot = simulate(BALL, at(2, 0.25, 0), space(bumper), until=1)
    assert shot.end.velocity == pytest.approx(toward(30) * (1.5 * 4 * math.cos(math.pi / 6) + 2))


@pytest.mark.parametrize("form", FLOORS)
@pytest.mark.parametrize(("lift", "speed"), [(0, 0), (1e-9, 0), (0, 1)])
def test_a_bumper_leaves_a_resting_or_rolling_ball_alone(form, lift, speed):
    scene = space(FLOORS[form](surface=surface(0.5, 0.5, 0.1, kick=2)), gravity=G)
    shot = simulate(BALL, rolls(BALL, (0, 0, R + lift), (speed, 0, 0)), scene)
    assert shot.status == "rest"
    assert shot.end.position == pytest.approx((speed**2 / (0.2 * G), 0, R), abs=1e-5)


@pytest.mark.parametrize("kick", [1e-6, 1e-3])
def test_a_faint_kick_does_not_keep_a_ball_chattering(kick):
    assert simulate(BALL, at(0, 0, 1), Scene(air=None, ground=surface(0.5, kick=kick))).status == "rest"


def test_a_ball_may_lean_on_a_bumper():
    bumper = Plane((R, 0, 0), (-1, 0, 0), surface=surface(0.5, kick=2))
    shot = simulate(BALL, at(0, 0, R), Scene(gravity=(1, 0, -G), air=None, ground=surface(0.5, 0.5), solids=[bumper]))
    assert (shot.status, shot.distance) == ("rest", pytest.approx(0, abs=1e-4))


@pytest.mark.parametrize("form", FLOORS)
@pytest.mark.parametrize("speed", [5, 30])
def test_a_ball_jumps_up_through_a_one_way_floor_and_lands_on_it(form, speed):
    scene = space(FLOORS[form](one_way=UP, surface=DULL), gravity=G)
    shot = simulate(BALL, at(0.5, 0, -1, velocity=(0, 0, speed)), scene)
    assert shot.events[0].before.velocity[2] == pytest.approx(-math.sqrt(speed**2 - 2 * G * (1 + R)))
    assert (shot.status, *shot.end.position) == pytest.approx(("rest", 0.5, 0, R))


@pytest.mark.parametrize("form", FLOORS)
@pytest.mark.parametrize("top", [-0.5 * R, 0.5 * R])
def test_a_ball_that_does_not_clear_a_one_way_floor_falls_back(form, top):
    scene = space(FLOORS[form](one_way=UP, surface=DULL), gravity=G)
    speed = math.sqrt(2 * G * (1 + top))
    shot = simulate(BALL, at(0.5, 0, -1, velocity=(0, 0, speed)), scene, until=2 * speed / G)
    assert (shot.events, shot.end.position[2]) == ([], pytest.approx(-1))


@pytest.mark.parametrize("speed", [1, 1e5])
@pytest.mark.parametrize("frame", [10, 0.07])
def test_a_gate_shuts_behind_a_ball(speed, frame):
    scene = space(wall(0, "gate", one_way=(1, 0, 0)), wall(1, "end"))
    world = world_of(scene, BALL, at(-1, 0, 0, velocity=(speed, 0.1 * speed, 0)))
    assert [event.other for event in in_frames(world, 4 / speed, frame / speed)] == ["end", "gate", "end"]


def test_a_gate_turns_with_its_solid():
    world = world_of(space(wall(0, "gate", one_way=(1, 0, 0))), BALL, at(-2, 0, 0, velocity=(1, 0, 0)))
    world.place("gate", rotation_deg=(0, 0, 180))
    assert told(world.advance(3)) == [("bounce", "gate")]


@pytest.mark.parametrize(
    ("names", "time", "last"),
    [
        (["brick"], 1, ("bounce", "brick")),
        ("brick", 1, ("bounce", "brick")),
        (["wall"], 3, ("bounce", "wall")),
        (("wall", "zone"), 0.4, ("enter", "zone")),
        (["a"], 0.4, ("enter", "zone")),
    ],
)
def test_a_call_stops_just_after_the_first_event_of_a_name(names, time, last):
    for call in ("advance", "run"):
        world = rattle()
        events = getattr(world, call)(10, stop_at=names)
        assert (world.status, world.time, told(events)[-1]) == ("stopped", pytest.approx(time), last)
        assert world.time == events[-1].time
        assert world.state("a").velocity == pytest.approx(events[-1].after.velocity)


def test_a_call_that_meets_none_of_its_names_runs_its_time():
    world = rattle()
    world.advance(2, stop_at=["wall"])
    assert (world.status, world.time) == ("time", 2)


def test_a_call_stops_at_a_ball_that_is_hit_and_at_the_ground():
    world = world_of(Scene(air=None, ground=DULL), BALL, at(0, 0, 5, velocity=(4, 0, 0)), at(1, 0, 5))
    assert [event.kind for event in world.run(stop_at=["b"])] == ["hit"]
    assert world.time == pytest.approx(0.2)
    world.run(stop_at=["ground"])
    assert (world.status, world.time) == ("stopped", pytest.approx(math.sqrt(2 * (5 - R) / G)))


def test_stops_change_nothing():
    stopped, unbroken, events = rattle(37), rattle(37), []
    while stopped.time < 1:
        events += stopped.run(1, stop_at=["a"])
    assert events == unbroken.run(1)
    assert stopped.state("a") == unbroken.state("a")


def test_a_rule_acts_before_the_next_bounce():
    world = rattle(1e4)
    world.advance(1 / 60, stop_at=["brick"])
    world.remove("wall")
    assert of_kind(world.advance(1 / 60), "bounce") == []


def test_a_stop_at_an_unknown_name_is_refused():
    with pytest.raises(InputError, match="Did you mean 'brick'"):
        rattle().advance(1, stop_at=["brik"])
