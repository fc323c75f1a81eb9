"""Worlds against closed forms."""

import math

import numpy as np
import pytest
from lab import POOL_RADIUS, THICK_AIR, G, at, football, of_kind, pool_ball, rolling, space, surface, vacuum, walls

from carom import Ball, Box, Capsule, Cylinder, Mesh, Plane, Scene, World, simulate

R = POOL_RADIUS
BALL = Ball(1, 0.1)


def exactly(expected):
    return pytest.approx(expected, abs=1e-6)


def world_with(scene, ball, *launches):
    world = World(scene)
    for launch in launches:
        world.add(ball, launch)
    return world


def sheet(corners, **options):
    return Mesh(corners, [(0, 1, 2), (0, 2, 3)], **options)


@pytest.mark.parametrize("speed", [35, 3500])
@pytest.mark.parametrize("frame", [1 / 240, 1 / 7, 1])
@pytest.mark.parametrize(
    "wall",
    [
        Box((11, 0, 0), (0, 5, 5), surface=surface(0.5)),
        sheet([(11, -1, -1), (11, 1, -1), (11, 1, 1), (11, -1, 1)], surface=surface(0.5)),
        Capsule((11, -1, 0), (11, 1, 0), 0, surface=surface(0.5)),
    ],
    ids=["box", "mesh", "wire"],
)
def test_a_wall_of_no_thickness_holds(wall, frame, speed):
    world = world_with(space(wall), Ball(1, 0.11), at(0, 0, 0, velocity=(speed, 0, 0)))
    (bounce,) = [event for _ in range(round(1 / frame)) for event in world.advance(frame)]
    assert bounce.time == pytest.approx(10.89 / speed, rel=1e-12)
    assert world.velocities[0] == exactly((-speed / 2, 0, 0))


@pytest.mark.parametrize(("bat_y", "times", "end"), [(0.2, [0.001, 0.009], 0.133333), (0.7, [0.001], 1.666667)])
def test_two_hits_in_a_frame(bat_y, times, end):
    scene = space(Plane((0, 1.01, 0), (0, -1, 0)), Box((0.96, bat_y, 0), (0.1, 0.2, 1)))
    world = world_with(scene, Ball(1, 0.01), at(0, 0.9, 0, velocity=(100, 100, 0)))
    assert [event.time for event in world.advance(1 / 60)] == exactly(times)
    assert world.positions[0] == exactly((end, -0.566667, 0))


@pytest.mark.parametrize("shift", [0, 1e-15, 1e-9])
def test_a_corner_sends_the_ball_home(shift):
    world = world_with(space(*walls(1, 1, surface())), pool_ball(), at(0.5 + shift, 0.5, 0, velocity=(1, 1, 0)))
    assert [event.time for event in world.advance(0.94285)] == exactly([0.471425] * 2)
    assert world.positions[0] == exactly((0.5, 0.5, 0))


@pytest.mark.parametrize("gap", [0, 1e-15, -1e-15])
@pytest.mark.parametrize("wall", [Plane((0, 0, 0), (1, 0, 0)), Box((-1, 0, 0), (2, 2, 2))], ids=["plane", "box"])
def test_touching_at_the_start(wall, gap):
    def times(vx):
        return [e.time for e in world_with(space(wall), BALL, at(0.1 + gap, 0, 0, velocity=(vx, 0.1, 0))).advance(1)]

    assert times(-1) == pytest.approx([0], abs=1e-14)
    assert times(1) == times(0) == []


def test_an_edge_gives_its_true_normal():
    world = world_with(space(Box((1, -1, 0), (2, 2, 2))), BALL, at(-1, 0.06, 0, velocity=(1, 0, 0)))
    (bounce,) = world.advance(2)
    assert (bounce.time, *bounce.normal, *bounce.after.velocity) == exactly((0.92, -0.8, 0.6, 0, -0.28, 0.96, 0))


@pytest.mark.parametrize(
    ("solid", "point"),
    [
        (Box((0, 0, 0), (2, 2, 2)), (1, 1, 1)),
        (Box((0, 0, 0), (2, 2, 2), rotation_deg=(0, 0, 45)), (2**0.5, 0, 0)),
        (Capsule((0, 0, -1), (0, 0, 0), 1), (0.6, 0, 0.8)),
        (Cylinder((0, 0, 0), 1, 2), (1, 0, 1)),
        (Mesh([(1, 1, 1), (0, 0, 1), (0, 1, 0)], [(0, 1, 2)]), (1, 1, 1)),
    ],
)
def test_a_corner_hit_head_on_sends_the_ball_back(solid, point):
    outward = np.array(point) / np.linalg.norm(point)
    (bounce,) = world_with(space(solid), BALL, at(*(point + 1.1 * outward), velocity=-outward)).advance(2)
    assert (bounce.time, *bounce.point, *bounce.after.velocity) == exactly((1, *point, *outward))


def test_a_moving_bat():
    bat = Box((-0.5, 0, 0), (1, 1, 1), name="bat", surface=surface(0.9))
    world = world_with(space(bat), BALL, at(1.1, 0, 0, velocity=(-2, 0, 0)))
    world.move("bat", (3, 0, 0))
    (bounce,) = world.advance(1)
    assert (bounce.time, bounce.after.velocity[0], world.offset("bat")[0]) == exactly((0.2, 7.5, 3))


@pytest.mark.parametrize("scale", [1, 1e-3])
def test_a_slow_ball_still_bounces(scale):
    wall = Plane((0.11, 0, 0), (-1, 0, 0), surface=surface(0.9))
    world = world_with(vacuum(solids=[wall]), BALL, at(0, 0, 0.1, velocity=(0.01 * scale, 0.5 * scale, 0)))
    assert len(of_kind(world.advance(2 / scale), "bounce")) == 1
    assert world.velocities[0] / scale == exactly((-0.009, 0.5, 0))


def test_in_and_out_of_a_sensor_in_one_piece():
    scene = space(gravity=G, sensors=[Plane((0, 0, 5.09), (0, 0, -1), name="ceiling")])
    events = world_with(scene, BALL, at(0, 0, 0, velocity=(0, 0, 10))).advance(2)
    assert [(event.kind, event.other) for event in events] == [("enter", "ceiling"), ("exit", "ceiling")]
    assert [event.time for event in events] == exactly([0.982025, 1.056711])


@pytest.mark.parametrize(
    ("sensor", "half_chord"),
    [
        (Box((5, 0, 0), (2, 2, 2)), 1),
        (Box((5, 0, 0), (2, 2, 2), rotation_deg=(0, 0, 45)), 2**0.5 - 0.6),
        (Cylinder((5, 0, 0), 1, 2), 0.8),
    ],
)
def test_sensor_crossings_are_exact(sensor, half_chord):
    events = world_with(space(sensors=[sensor]), BALL, at(0, 0.6, 0, velocity=(1, 0, 0))).advance(10)
    assert [(event.kind, event.time) for event in events] == [
        ("enter", exactly(5 - half_chord)),
        ("exit", exactly(5 + half_chord)),
    ]


@pytest.mark.parametrize("order", [1, -1])
def test_events_come_by_time_not_by_order_of_solids(order):
    solids = [Plane((4.6, 0, 0), (-1, 0, 0), name="wall"), Plane((0, 0, 0), (0, 0, 1), name="floor")][::order]
    events = world_with(space(*solids, gravity=G), BALL, at(0, 0, 1.1, velocity=(10, 0, 0))).advance(0.5)
    assert [(event.other, event.time) for event in events] == [("wall", exactly(0.45)), ("floor", exactly(0.451524))]


@pytest.mark.parametrize("heading", [0, 1, 45, 89, 90])
@pytest.mark.parametrize("speed", [3, 0.1])
@pytest.mark.parametrize("tiling", ["boxes", "triangles"])
def test_seams_are_not_felt(tiling, speed, heading):
    cloth, ball = surface(0.8, 0.3), Ball(1, 0.02)
    places = [(x, y) for x in range(-1, 11) for y in range(-1, 11)]
    if tiling == "boxes":
        tiles = [Box((x + 0.5, y + 0.5, -0.5), (1, 1, 1), surface=cloth) for x, y in places]
    else:
        corners = np.array([(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)])
        tiles = [sheet(corners + np.array([x, y, 0]), surface=cloth) for x, y in places]
    direction = np.array([math.cos(math.radians(heading)), math.sin(math.radians(heading))])
    launch = rolling(ball, *(speed * direction), position=(0, -0.05 * (heading == 1), 0.02))
    shot = simulate(ball, launch, space(*tiles, gravity=G), until=9.5 / speed)
    assert [event.kind for event in shot.events] == ["roll"]
    assert shot.sample().position[:, 2] == pytest.approx(0.02, abs=1e-12)
    assert shot.distance == exactly(9.5)


@pytest.mark.parametrize("form", ["plane", "box"])
@pytest.mark.parametrize(
    ("inertia", "friction", "distance"),
    [
        (2 / 5, 0.5, 15.209720),
        (2 / 3, 0.5, 12.776165),
        (2 / 5, 0.050380, 15.209720),
        (2 / 5, 0.04, 12.5 * G * (math.sin(math.radians(10)) - 0.04 * math.cos(math.radians(10)))),
    ],
)
def test_a_slope(form, inertia, friction, distance):
    normal, contact = (np.array([math.sin(math.radians(10)), 0, math.cos(math.radians(10))]), surface(0.5, friction))
    slope = Plane((0, 0, 0), normal, surface=contact)
    if form == "box":
        slope = Box(-normal, (100, 2, 2), rotation_deg=(0, 10, 0), surface=contact)
    world = world_with(space(slope, gravity=G), Ball(1, 0.1, inertia=inertia), at(*(0.1 * normal)))
    assert not of_kind(world.advance(5), "bounce")
    assert np.linalg.norm(world.positions[0] - 0.1 * normal) == exactly(distance)


@pytest.mark.parametrize(("offset", "hits"), [(0.05709285, 1), (1.001 * 2 * R, 0)])
def test_a_thin_cut(offset, hits):
    world = world_with(space(), pool_ball(), at(0, 0, 0, velocity=(2, 0, 0)), at(1, offset, 0))
    events = of_kind(world.advance(1), "hit")
    assert len(events) == hits
    for hit in events:
        assert (hit.time, hit.other_after.speed) == exactly((0.4987224, 0.0894204))
        assert (hit.ball, hit.other) == ("ball-1", "ball-2")


@pytest.mark.parametrize("scene", [space(), vacuum()], ids=["space", "ground"])
@pytest.mark.parametrize("gap", [1e-6, 0])
@pytest.mark.parametrize("arriving", [1, 2])
def test_a_cradle(scene, gap, arriving):
    launches = [
        at(i * (2 * R + gap) - 0.01 * (i < arriving), 0, R, velocity=(0.1 * (i < arriving), 0, 0)) for i in range(5)
    ]
    world = world_with(scene, pool_ball(), *launches)
    world.advance(1)
    assert world.velocities[:, 0] == exactly([0] * (5 - arriving) + [0.1] * arriving)


@pytest.mark.parametrize("scene", [space(), vacuum()], ids=["space", "ground"])
def test_inelastic_collapse_finishes(scene):
    launches = [at(i * (2 * R + 0.01), 0, R, velocity=(float(i == 0), 0, 0)) for i in range(3)]
    world = world_with(scene, pool_ball(restitution=0.05), *launches)
    world.run(10)
    assert (world.status, world.time) == ("time", 10)
    assert world.velocities[:, 0] == pytest.approx([1 / 3] * 3, abs=1e-3)


def test_the_90_and_30_degree_rules():
    def headings(scene, launch):
        world = world_with(scene, pool_ball(), launch, at(0.1, R, R))
        world.advance(2)
        return np.degrees(np.arctan2(world.velocities[:, 1], world.velocities[:, 0]))

    assert headings(vacuum(), at(0, 0, R, velocity=(1, 0, 0))) == exactly([-60, 30])
    assert headings(vacuum(0.5, 0.2), rolling(pool_ball(), 1))[0] == pytest.approx(-33.67, abs=0.005)


def test_unequal_balls_with_friction_grip_and_pass_on_spin():
    big, small = (Ball(3, 0.2, restitution=0.9, friction=1), Ball(1, 0.1, inertia=2 / 3, restitution=0.5, friction=1))
    world = world_with(space(), big, at(0, 0, 0, velocity=(2, 0, 0), spin=(0, 0, 5)))
    world.add(small, at(1, 0, 0))
    world.advance(1)
    push, grip = 1.7 * 2 / (1 / 3 + 1), 1 / (3.5 / 3 + 2.5)
    assert world.velocities.ravel() == exactly([2 - push / 3, -grip / 3, 0, push, grip, 0])
    assert world.spins[:, 2] == exactly([5 - grip / (0.4 * 3 * 0.2), -grip / (2 / 3 * 0.1)])


def test_frames_do_not_change_a_bit():
    def end(frames):
        scene = Scene(gravity=0, air=THICK_AIR, ground=None)
        world = world_with(scene, football(), at(0, 0, 0, velocity=(30, 0, 0)))
        for frame in frames:
            world.advance(frame)
        return world.state("ball-1")

    uneven = np.diff([0, *np.sort(np.random.default_rng(0).uniform(0, 2, 200)), 2])
    whole = end([2])
    assert (whole.position[0], whole.speed) == pytest.approx((44.142871, 16.707260), abs=1e-5)
    assert [end([1 / rate] * 2 * rate) for rate in (30, 49, 60, 144)] + [end(uneven)] == [whole] * 5


def test_the_end_is_smooth_across_a_bounce():
    for gap in (0.5, 2, 4.999):
        end = simulate(BALL, at(0, 0, gap + 0.1, velocity=(0, 0, -5)), vacuum(0.8, gravity=0), until=1).end
        assert end.position[2] - 0.1 == exactly(0.8 * (5 - gap))
