"""Worlds that change while they run."""

import math
import pickle

import numpy as np
import pytest
from cases.grounds import UP, flown, rolls, turned_mesh, world_of
from lab import G, at, football, of_kind, space, surface
from scipy.spatial.transform import Rotation

from carom import (
    Air,
    Ball,
    Box,
    Capsule,
    Curve,
    Cylinder,
    InputError,
    Launch,
    Plane,
    Revolved,
    Scene,
    Surface,
    Terrain,
    World,
    simulate,
)

R = 0.1
BALL = Ball(1, R, restitution=0.3, friction=0.3)
ELASTIC, DULL = surface(1), surface(0.3, 1, 0.1)
WALLS = {
    "plane": lambda z, **it: Plane(UP * z, -UP, **it),
    "box": lambda z, **it: Box(UP * (z + 0.5), (1, 1, 1), **it),
    "capsule": lambda z, **it: Capsule((-1, 0, z + 0.2), (1, 0, z + 0.2), 0.2, **it),
    "cylinder": lambda z, **it: Cylinder(UP * (z + 0.5), 1, 1, **it),
    "mesh": lambda z, **it: turned_mesh([(0, z), (1, z)], 12, **it),
    "terrain": lambda z, **it: Terrain(np.zeros((3, 3)), (2, 2), center=UP * z, **it),
    "revolved": lambda z, **it: Revolved([(0, 0), (1, 0)], center=UP * z, **it),
}
"""Each has its underside at a height."""


def rising(*solids):
    world = world_of(space(*solids), BALL, at(0, 0, 0, velocity=UP))
    world.advance(0.5)
    return world


def sleeping_stack():
    scene = space(Box((0, 0, -0.5), (2, 2, 1), name="floor", surface=DULL), gravity=G)
    world = world_of(scene, BALL, *(at(0, 0, R * level) for level in (1, 3, 5)))
    world.run()
    assert world.status == "rest"
    world.advance(1)
    return world


@pytest.mark.parametrize(("gravity", "acceleration"), [((1.4, 0, -9.7), (1, 0, 0)), ((-0.7, 2.8, -5), (-0.5, 2, 0))])
def test_a_tilt_rolls_a_sleeping_ball_off(gravity, acceleration):
    world = world_of(Scene(air=None, ground=surface(0.5, 1)), BALL, at(0, 0, R))
    world.advance(3)
    world.set(gravity=gravity)
    world.advance(2)
    assert world.state("a").position == pytest.approx(2 * np.array(acceleration) + UP * R)
    tilted = Scene(gravity=gravity, air=None, ground=surface(0.5, 1))
    assert simulate(BALL, at(0, 0, R), tilted, until=2).end.position == pytest.approx(world.state("a").position)


def test_gravity_may_point_any_way():
    shot = simulate(BALL, at(0, 0, 0, velocity=(1, 2, 3)), space(gravity=(3, -4, 5)), until=2)
    assert shot.end.position == pytest.approx((8, -4, 16))


def test_a_ball_rests_on_a_wall_that_gravity_presses_it_to():
    scene = space(Plane((2, 0, 0), (-1, 0, 0), surface=DULL), gravity=(5, 0, 0))
    shot = simulate(BALL, rolls(BALL, (2 - R, 0, 0), UP, normal=(-1, 0, 0)), scene)
    assert (shot.status, *shot.end.position) == pytest.approx(("rest", 2 - R, 0, 1))


@pytest.mark.parametrize("air", [Air(wind=(-5, 8, 0)), Air(density=0.4), None])
def test_a_change_of_air_acts_from_that_instant(air):
    world = world_of(Scene(), football(lift_slope=0.5), Launch.aimed(25, 50, sidespin_rpm=300))
    world.advance(0.777)
    state = world.state("a")
    world.set(air=air)
    assert world.state("a").position == pytest.approx(state.position, abs=1e-12)
    world.advance(1)
    rest = simulate(
        world.ball("a"), at(*state.position, velocity=state.velocity, spin=state.spin), Scene(air=air), until=1
    )
    assert world.state("a").position == pytest.approx(rest.end.position, abs=1e-5)


def test_a_setting_that_is_not_given_stays():
    world = world_of(Scene(gravity=2, air=Air(density=1.2), ground=None), football(), at(0, 0, 0))
    world.set(gravity=5)
    world.set()
    world.advance(100)
    assert world.state("a").speed == pytest.approx(math.sqrt(0.43 * 5 / (0.6 * math.pi * 0.11**2 * 0.25)))


def test_a_gale_wakes_a_ball():
    world = world_of(Scene(ground=surface(0.5, 0.8, 0.05)), football(), Launch((0, 0, 0)))
    world.run()
    world.set(air=Air(wind=(0, 20, 0)))
    world.advance(1)
    assert world.state("a").velocity[1] > 1


@pytest.mark.parametrize(
    "edit",
    [
        lambda world: world.remove("floor"),
        lambda world: world.place("floor", (5, 0, 0)),
        lambda world: world.move("floor", (0, 0, -100)),
    ],
)
def test_a_stack_falls_when_its_floor_goes(edit):
    world = sleeping_stack()
    start = world.positions
    edit(world)
    world.advance(1)
    assert world.positions == pytest.approx(flown(start, (0, 0, 0), 1), abs=1e-5)


def test_a_stack_rises_when_gravity_turns_over():
    world = sleeping_stack()
    start = world.positions
    world.set(gravity=(0, 0, 2))
    world.advance(1)
    assert world.positions == pytest.approx(start + UP, abs=1e-5)


@pytest.mark.parametrize("form", WALLS)
def test_a_solid_that_is_added_placed_and_removed_acts_at_once(form):
    world = rising()
    assert world.add_solid(WALLS[form](2 + R, name="lid", surface=ELASTIC)) == "lid"
    placed, removed = world.copy(), world.copy()
    placed.place("lid", (0.1, 0, -1))
    removed.remove("lid")
    times = [[event.time for event in each.advance(5)] for each in (world, placed, removed)]
    assert times == [pytest.approx([2]), pytest.approx([1]), []]


def test_an_added_solid_moves_from_when_it_was_added():
    world = rising()
    world.add_solid(WALLS["box"](2.5 + R, name="lid", velocity=-UP, surface=ELASTIC))
    (bounce,) = world.advance(2)
    assert (bounce.time, bounce.after.velocity[2]) == pytest.approx((1.5, -3))
    assert world.offset("lid") == pytest.approx((0, 0, -2))


def test_an_added_solid_may_name_its_surface():
    world = world_of(Scene(air=None, ground=None), "golf", at(0, 0, 1))
    world.add_solid(Plane((0, 0, 0), UP, surface="sand"))
    expected = simulate("golf", at(0, 0, 1), Scene(air=None, ground="sand")).events[0]
    assert world.advance(1)[0].after.velocity == pytest.approx(expected.after.velocity)


def test_added_shapes_get_names_and_a_list_is_one_thing():
    world = rising(Box((9, 0, 0), (1, 1, 1)))
    lone = world.add_solid(Box((5, 0, 0), (1, 1, 1)))
    cage = world.add_solid([Box(UP * z, (1, 1, 0), surface=ELASTIC) for z in (1, -1)])
    assert len({"box-1", lone, cage}) == 3
    assert [event.other for event in world.advance(3)] == [cage, cage]
    world.remove(cage)
    assert world.advance(10) == []


def test_a_name_can_be_used_again_and_old_events_keep_theirs():
    world = rising(WALLS["box"](1, name="first", surface=ELASTIC))
    (bounce,) = world.advance(1)
    world.remove("first")
    world.add_solid(WALLS["box"](-2, name="second", surface=ELASTIC))
    world.add_solid(WALLS["box"](1, name="first", surface=ELASTIC))
    assert [event.other for event in [bounce, *world.advance(4)]] == ["first", "second", "first"]


def test_a_sensor_that_is_added_and_removed():
    world = rising()
    assert world.add_sensor(Box(UP * 2, (1, 1, 1), name="zone")) == "zone"
    world.add_sensor(Cylinder(UP * 0.5, 1, 1, name="around"))
    world.add_sensor(Plane(UP * 5, -UP, name="top", captures=True))
    events = world.advance(1.5)
    world.remove("zone")
    events += world.advance(5)
    assert [(event.kind, event.other) for event in events] == [("exit", "around"), ("enter", "zone"), ("enter", "top")]
    assert [event.time for event in events] == pytest.approx([1, 1.5, 5])
    assert world.names == []


def test_a_pose_that_is_placed_is_read_back_and_felt():
    world = rising(Box(UP * 9, (2, 2, 0), name="mirror", surface=ELASTIC))
    turn = Rotation.from_euler("y", 45, degrees=True).as_matrix()
    for rotation in ({"rotation": turn}, {"rotation_deg": (0, 45, 0)}):
        world.place("mirror", (0, 0, -7), **rotation)
        assert world.pose("mirror").offset == pytest.approx((0, 0, -7))
        assert world.pose("mirror").rotation == pytest.approx(turn)
    (bounce,) = world.advance(3)
    assert (bounce.time, *bounce.after.velocity) == pytest.approx((2 - R * math.sqrt(2), -1, 0, 0))
    world.place("mirror")
    assert world.pose("mirror").apply([(1, 2, 3)])[0] == pytest.approx((1, 2, 3))


@pytest.mark.parametrize("form", WALLS)
@pytest.mark.parametrize("depth", [0.01 * R, 1.5 * R])
def test_a_solid_is_never_put_around_a_ball(form, depth):
    world = rising(WALLS[form](3, name="lid", surface=ELASTIC))
    z = 0.5 + R - depth
    for edit in (lambda it: it.add_solid(WALLS[form](z, name="new")), lambda it: it.place("lid", (0, 0, z - 3))):
        twin = world.copy()
        edit(twin)
        assert twin.state("a").velocity == pytest.approx(UP)
        assert not z - R + 1e-6 < twin.state("a").position[2] < z + R - 1e-6


def test_a_solid_that_leaves_a_ball_no_room_is_refused():
    cell = [Plane(-way * 2 * R, way) for way in (*np.eye(3), *-np.eye(3))]
    world = rising(*cell, Box((9, 0, 0), (1, 1, 1)))
    twin = pickle.loads(pickle.dumps(world))
    with pytest.raises(InputError, match="'a'"):
        world.add_solid(Box((0, 0, 0), (1, 1, 1), name="new", surface="steel"))
    with pytest.raises(InputError, match="'a'"):
        world.place("box-1", (-9, 0, 0))
    with pytest.raises(InputError, match="new"):
        world.pose("new")
    assert world.advance(5) == twin.advance(5)
    assert world.state("a") == twin.state("a")


def test_a_solid_may_be_put_right_under_a_ball():
    world = sleeping_stack()
    start = world.positions
    world.add_solid(Plane((0, 0, 0), UP, surface=DULL))
    world.remove("floor")
    world.advance(1)
    assert world.positions == pytest.approx(start, abs=1e-4)


def test_edits_far_away_change_no_bit():
    def end(edits):
        world = world_of(Scene(), "soccer", Launch.aimed(20, 30, sidespin_rpm=200))
        for _ in range(30):
            world.advance(0.1)
            if edits:
                name = world.add_solid(Box((0, 500, 1), (1, 1, 1)))
                world.turn(name, UP)
                world.remove(name)
        return world.state("a")

    assert end(edits=True) == end(edits=False)


def test_one_of_thousands_of_solids_is_removed_and_placed():
    bricks = [Box((x, y, 0), (0.5, 0.5, 0.5), name=f"{x} {y}", surface=ELASTIC) for x in range(50) for y in range(40)]
    world = world_of(space(*bricks), BALL, at(-1, 7, 0, velocity=(10, 0, 0)))
    for x in range(30):
        world.remove(f"{x} 7")
    world.place("49 39", (-52, -32, 0))
    assert [event.other for event in of_kind(world.advance(7), "bounce")] == ["30 7", "49 39"]


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        (lambda world: world.turn("flor", UP), "Did you mean 'floor'"),
        (lambda world: world.remove("flor"), "Did you mean 'floor'"),
        (lambda world: world.turn("floor", (0, 0, math.nan)), "spin"),
        (lambda world: world.turn("floor", UP, by_deg=math.inf), "by_deg"),
        (lambda world: world.place("floor", rotation=2 * np.eye(3)), "rotation"),
        (lambda world: world.place("floor", rotation=np.diag([1, 1, -1])), "rotation"),
        (lambda world: world.place("floor", rotation=np.eye(3), rotation_deg=(0, 0, 1)), "rotation"),
        (lambda world: world.add_solid(Box((9, 9, 9), (1, 1, 1), captures=True)), "sensor"),
        (lambda world: world.add_solid("box"), "box|str"),
        (lambda world: world.add_sensor(Capsule((9, 9, 9), (9, 9, 9), 0)), "radius of 0"),
        (lambda world: world.set(gravity=(0, 0)), "gravity"),
        (lambda world: world.set(air=1.2), "air"),
    ],
)
def test_a_bad_edit_is_named_and_changes_nothing(edit, words):
    world = sleeping_stack()
    start = world.positions
    with pytest.raises(InputError, match=words):
        edit(world)
    assert world.advance(1) == []
    assert np.array_equal(world.positions, start)


def test_the_ground_can_not_be_turned_or_placed():
    with pytest.raises(InputError, match="ground"):
        World().turn("ground", UP)
    with pytest.raises(InputError, match="ground"):
        World().place("ground", UP)


def test_surfaces_that_come_and_go_keep_their_own_bounce_in_a_world_and_its_copies():
    chance, world, tiles = np.random.default_rng(0), World(Scene(gravity=0, air=None, ground=None)), {}
    ball, kept = world.add(Ball(1, 0.1), Launch((0, 0, 0), position=(0, 0, 1))), []
    for x in range(120):
        bounce = chance.uniform(0.2, 0.9)
        law = Curve([bounce + 0.1, bounce - 0.1], speed=[1, 3]) if x % 7 == 6 else bounce
        tiles[world.add_solid(Box((x, 0, 0), (0.5, 0.5, 0.2), surface=Surface(restitution=law)))] = x, bounce
        if chance.random() < 0.5:
            world.remove(name := str(chance.choice(list(tiles))))
            del tiles[name]
        if x % 17 == 16:
            kept.append((world.copy(), list(tiles.values())))
    for each, places in [*kept, (world, tiles.values())]:
        for x, bounce in places:
            each.place(ball, (x, 0, 0.5))
            each.kick(ball, (0, 0, -2))
            each.advance(0.2)
            assert each.state(ball).velocity[2] == pytest.approx(2 * bounce)
