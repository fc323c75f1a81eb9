"""Solids that turn."""

import math

import numpy as np
import pytest
from cases.grounds import UP, in_frames, toward, turned_mesh, world_of
from lab import G, at, of_kind, space, surface
from scipy.spatial.transform import Rotation

from carom import Ball, Box, Capsule, Cylinder, Launch, Mesh, Plane, Revolved, Terrain, World, simulate

R = 0.05
BALL = Ball(0.1, R)
ORIGIN = (0, 0, 0)
BLADES = {
    "capsule": lambda **it: Capsule(ORIGIN, (3, 0, 0), 0, **it),
    "box": lambda **it: Box((1.5, 0, 0), (3, 0, 1), **it),
    "mesh": lambda **it: Mesh([(0, 0, -1), (3, 0, 0), (0, 0, 1)], [(0, 1, 2)], **it),
    "disc": lambda **it: Revolved([(0, 0), (1.5, 0)], center=(1.5, 0, 0), rotation_deg=(90, 0, 0), **it),
}
"""Each lies along x from the origin, with no thickness in y."""
TABLES = {
    "cylinder": lambda **it: Cylinder((0, 0, -0.1), 3, 0.2, **it),
    "box": lambda **it: Box((0, 0, -0.1), (6, 6, 0.2), **it),
    "plane": lambda **it: Plane(ORIGIN, UP, **it),
    "revolved": lambda **it: Revolved([(0, 0), (3, 0)], **it),
    "terrain": lambda **it: Terrain(np.zeros((4, 4)), (6, 6), **it),
    "mesh": lambda **it: turned_mesh([(0, 0), (3, 0)], 8, **it),
}
"""Each has its top at z = 0."""
MEETS, ALONG = 0.5 - math.asin(R / 0.6), math.sqrt(0.6**2 - R**2)
"""The angle at which a blade meets a ball that is 0.6 out at 0.5 rad, and how far along it."""
WAITING = at(0.6 * math.cos(0.5), 0.6 * math.sin(0.5), 0)


def blade(form, rate, restitution, **options):
    return BLADES[form](name="blade", spin=UP * rate, pivot=ORIGIN, surface=surface(restitution), **options)


def about_z(degrees):
    return Rotation.from_euler("z", degrees, degrees=True).as_matrix()


@pytest.mark.parametrize("form", BLADES)
@pytest.mark.parametrize("rate", [10, 1e4, 1e-3])
def test_a_flipper(form, rate):
    (bounce,) = simulate(BALL, WAITING, space(blade(form, rate, 1)), until=1.5 / rate).events
    assert bounce.time * rate / 10 == pytest.approx(0.041657, abs=1e-6)
    assert bounce.after.velocity * 10 / rate == pytest.approx((-4.838624, 10.935617, 0), abs=1e-6)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("frame", [1, 1 / 60, 0.001])
def test_a_flipper_anywhere_about_any_axis(seed, frame):
    random = np.random.default_rng(seed)
    turn, pivot, restitution = Rotation.random(random_state=seed), random.normal(0, 5, 3), random.uniform(0.5, 1)
    bar = Capsule(pivot, pivot + turn.apply((1, 0, 0)), 0, name="bar", surface=surface(restitution))
    world = world_of(space(bar), BALL, at(*pivot + turn.apply(WAITING.position.copy())))
    world.advance(0.25)
    world.turn("bar", turn.apply(UP * 10), pivot=pivot, by_deg=30)
    (bounce,) = in_frames(world, 0.5, frame)
    assert bounce.time == pytest.approx(0.25 + MEETS / 10)
    expected = (1 + restitution) * 10 * ALONG * toward(math.degrees(MEETS) + 90)
    assert bounce.after.velocity == pytest.approx(turn.apply(expected))


@pytest.mark.parametrize("form", BLADES)
@pytest.mark.parametrize("rate", [10, 1000])
def test_a_blade_sweeps_a_ball_along(form, rate):
    shot = simulate(BALL, WAITING, space(blade(form, rate, 0)), until=(MEETS + 1) / rate)
    assert about_z(-math.degrees(MEETS + 1)) @ shot.end.position == pytest.approx((0.981388, R, 0), abs=2e-5)
    assert len(of_kind(shot.events, "bounce")) == 1


@pytest.mark.parametrize("form", TABLES)
@pytest.mark.parametrize(("rate", "inertia"), [(7, 2 / 5), (-5, 2 / 3)])
def test_a_ball_circles_on_a_turntable(form, rate, inertia):
    start, velocity, circling = np.array([0.3, 0.1, R]), np.array([0.1, 0.4, 0]), rate * inertia / (1 + inertia)
    launch = Launch(velocity, position=start, spin=np.cross(UP, velocity - np.cross(UP * rate, start)) / R)
    scene = space(TABLES[form](spin=UP * rate, surface=surface(0.5, 1)), gravity=G)
    shot, middle = (
        simulate(Ball(0.1, R, inertia=inertia), launch, scene, until=4),
        start + np.cross(UP, velocity) / circling,
    )
    for time in (0.5, 2, 4):
        expected = middle + about_z(math.degrees(circling * time)) @ (start - middle)
        assert shot.at(time).position == pytest.approx(expected, abs=1e-4)
    assert of_kind(shot.events, "bounce") == []


@pytest.mark.parametrize("form", TABLES)
def test_a_slow_turntable_carries_a_ball_that_lay_asleep(form):
    world = world_of(space(TABLES[form](name="table", surface=surface(0.5, 1, 0.5)), gravity=G), BALL, at(0.5, 0, R))
    world.advance(1)
    world.turn("table", UP * 0.1)
    world.advance(math.pi / 2 / 0.1)
    assert world.state("a").position == pytest.approx((0, 0.5, R), abs=2e-3)
    assert world.state("a").velocity == pytest.approx((-0.05, 0, 0), abs=2e-4)


@pytest.mark.parametrize("form", TABLES)
def test_a_ball_slides_down_a_table_that_tilts(form):
    rate, time = 0.5, 1.0
    scene = space(TABLES[form](spin=(0, rate, 0), pivot=ORIGIN, surface=surface(0.5)), gravity=G)
    shot = simulate(BALL, at(0.2, 0.1, R, velocity=(rate * R, 0, -rate * 0.2)), scene, until=time)
    angle = rate * time
    along = 0.2 * math.cosh(angle) + G * (math.sinh(angle) - math.sin(angle)) / (2 * rate**2)
    assert Rotation.from_euler("y", -angle).apply(shot.end.position) == pytest.approx((along, 0.1, R), abs=2e-5)


@pytest.mark.parametrize(("friction", "sideways"), [(1, 2 / 7 * 4), (0.1, 0.1 * 2 * 3)])
def test_a_spinning_post_throws_a_ball_sideways(friction, sideways):
    post = Cylinder(ORIGIN, 0.2, 1, spin=UP * 20, surface=surface(1, friction))
    shot = simulate(BALL, at(1, 0, 0, velocity=(-3, 0, 0)), space(post), until=1)
    assert shot.end.velocity == pytest.approx((3, sideways, 0))


def test_a_ball_is_cradled_on_a_raised_flipper_and_let_go():
    rubber = surface(0.3, 0.4, 0.02)  # with more friction, the corner of 60 degrees would lock
    flipper = Capsule(ORIGIN, (1, 0, 0), 0.02, name="flipper", pivot=ORIGIN, surface=rubber)
    world = world_of(
        space(flipper, Plane(ORIGIN, (1, 0, 0), surface=rubber), gravity=(0, -2, 0)), BALL, at(0.4, 0.07, 0)
    )
    world.turn("flipper", UP * 0.2, by_deg=30)
    world.run()
    assert world.status == "rest"
    cradled = (R, R * math.tan(math.pi / 6) + 0.07 / math.cos(math.pi / 6), 0)
    assert world.state("a").position == pytest.approx(cradled, abs=1e-4)
    world.turn("flipper", UP * -20, by_deg=60)
    world.advance(4)
    assert world.state("a").position[0] > 1


@pytest.mark.parametrize("frame", [10, 1 / 60, 0.0007])
@pytest.mark.parametrize(("rate", "by_deg"), [(30, 50), (-1e5, 90), (40, 725)])
def test_a_turn_stops_after_exactly_its_angle(rate, by_deg, frame):
    world = World(space(BLADES["capsule"](name="blade")))
    world.turn("blade", UP * rate, pivot=(1, 0, 0), by_deg=by_deg)
    in_frames(world, 0.5, frame)
    pose, turn = world.pose("blade"), about_z(math.copysign(by_deg, rate))
    assert pose.rotation == pytest.approx(turn, abs=1e-13)
    assert pose.apply([(3, 0, 0)])[0] == pytest.approx(turn @ (2, 0, 0) + (1, 0, 0), abs=1e-13)


@pytest.mark.parametrize(("short_by", "bounces"), [(1e-6, 0), (-1e-6, 1)])
def test_a_flipper_that_stops_short_misses(short_by, bounces):
    world = world_of(space(blade("capsule", 0, 1)), BALL, WAITING)
    world.turn("blade", UP * 1000, by_deg=math.degrees(MEETS - short_by))
    assert len(world.advance(1)) == bounces


def test_a_flipper_that_has_stopped_is_a_still_wall():
    world = world_of(space(blade("box", 0, 1)), BALL, at(-2, 1, 0, velocity=(1, 0, 0)))
    world.turn("blade", UP * 10, by_deg=90)
    (bounce,) = world.advance(3)
    assert (bounce.time, *bounce.after.velocity) == pytest.approx((2 - R, -1, 0, 0))


def test_a_swept_ball_flies_on_when_the_flipper_stops():
    world = world_of(space(blade("capsule", 0, 0)), BALL, WAITING)
    world.turn("blade", UP * 10, by_deg=math.degrees(MEETS + 1))
    world.advance(1)
    along, across = 10 * (ALONG * math.sinh(1) + R * math.cosh(1) - R), 10 * 0.981388
    assert world.state("a").velocity == pytest.approx(about_z(math.degrees(MEETS + 1)) @ (along, across, 0), abs=5e-4)


def test_a_shape_turns_about_its_centre_and_the_pivot_travels():
    world = World(space(Box((1, 2, 3), (1, 1, 1), name="box", spin=UP * math.pi / 2, velocity=(1, 0, 0))))
    world.advance(1)
    world.move("box", (0, 0, 2))
    world.advance(1)
    pose = world.pose("box")
    assert pose.offset == pytest.approx((1, 0, 2))
    assert world.offset("box") == pytest.approx(pose.offset)
    assert pose.rotation == pytest.approx(about_z(180))
    assert pose.apply([(1, 2, 3), (1.5, 2, 3)]) == pytest.approx(np.array([(2, 2, 5), (1.5, 2, 5)]))


def test_turns_about_different_axes_and_pivots_add_up():
    world, points = World(space(BLADES["box"](name="blade"))), np.array([(0.0, 0, 0), (3, 0, 0.5)])
    expected = points
    for spin, pivot in (((0, 0, 2), (0, 0, 0)), ((1, 0, 0), (0, 1, 0)), ((1, -2, 3), (4, 5, 6))):
        world.turn("blade", spin, pivot=pivot)
        world.advance(0.7)
        expected = pivot + Rotation.from_rotvec(np.multiply(spin, 0.7)).apply(expected - pivot)
    world.turn("blade", ORIGIN)
    world.advance(1)
    assert world.pose("blade").apply(points) == pytest.approx(expected)


def test_a_bat_that_moves_and_turns_gives_the_velocity_at_the_point_of_contact():
    scene = space(blade("box", 10, 1, velocity=(0, 2, 0)))
    drifting = at(*WAITING.position, velocity=(0, 2, 0))
    (bounce,) = simulate(BALL, drifting, scene, until=0.15).events
    assert bounce.after.velocity == pytest.approx((-4.838624, 12.935617, 0), abs=1e-6)


def test_shapes_that_share_a_name_turn_as_one():
    sails = [Capsule(ORIGIN, toward(angle), 0, name="mill", surface=surface(1)) for angle in (90, 0, 225)]
    world = world_of(space(*sails), BALL, WAITING)
    world.turn("mill", UP * 10, pivot=ORIGIN)
    assert world.advance(0.05)[0].time == pytest.approx(MEETS / 10)


@pytest.mark.parametrize("form", BLADES)
@pytest.mark.parametrize("rate", [1e2, 1e4, 1e6])
def test_no_ball_falls_through_a_fast_fan(form, rate):
    """The ball is in the blade's path for far longer than a turn takes."""
    shot = simulate(
        BALL, at(0.9, 1.2, 1.2, velocity=(0, 0, -rate / 1e3)), space(blade(form, rate, 1)), until=2.4e3 / rate
    )
    assert shot.events[0].kind == "bounce"
    assert shot.events[0].position[2] > 0


@pytest.mark.parametrize("rate", [3, 3000])
@pytest.mark.parametrize("restitution", [0, 0.6])
def test_no_ball_gets_out_of_a_turning_drum(rate, restitution):
    contact = surface(restitution, 0.3, 0.02)
    sides = [Box(side * axis / 2, 1 - axis, name="drum", surface=contact) for axis in np.eye(3) for side in (1, -1)]
    world = world_of(space(*sides, gravity=G), BALL, *(at(0.15 * place - 0.3, 0.1, 0.02 * place) for place in range(5)))
    world.turn("drum", rate * np.array([0.6, 0.8, 0]), pivot=ORIGIN)
    for _ in range(40):
        world.advance(0.3 / rate)
        assert world.status != "budget"
        assert abs(world.positions @ world.pose("drum").rotation).max() < 0.5 - 0.999 * R


@pytest.mark.parametrize("rate", [0.5, 200])
@pytest.mark.parametrize(("friction", "restitution", "hinge"), [(0, 0, 2 * R), (0.6, 0.5, 2 * R), (0.6, 0, 0.3)])
def test_a_squeeze_stops_a_turning_solid(friction, restitution, hinge, rate):
    contact = surface(restitution, friction)
    lid = Box((0.5, 0, hinge), (1, 1, 0), name="lid", pivot=(0, 0, hinge), surface=contact)
    world = World(space(Plane(ORIGIN, UP, surface=contact), lid, gravity=G))
    world.place("lid", rotation_deg=(0, -20, 0))
    world.add(BALL, at(0.8, 0, R), name="a")
    world.turn("lid", (0, rate, 0))
    assert [event.other for event in of_kind(world.advance(3), "squeeze")] == ["lid"]
    centre, pose = world.state("a").position, world.pose("lid")
    assert centre == pytest.approx((0.8, 0, R), abs=0.02 * R)
    assert (centre - (0, 0, hinge)) @ pose.rotation[:, 2] == pytest.approx(-R, rel=2e-3)


@pytest.mark.parametrize("rate", [1, 1e4])
def test_a_turning_sensor_sweeps_over_a_ball_at_rest(rate):
    beam = Box((0.5, 0, 0), (1, 2 * R, 1), name="beam", spin=UP * rate, pivot=ORIGIN)
    events = world_of(space(sensors=[beam]), BALL, WAITING).advance(7.5 / rate)
    assert [event.kind for event in events] == ["enter", "exit"] * 2
    angles = [MEETS, 1 - MEETS, math.tau + MEETS, math.tau + 1 - MEETS]
    assert [event.time * rate for event in events] == pytest.approx(angles)
