"""The World's interface, and laws that hold in random scenes."""

import dataclasses
import itertools

import numpy as np
import pytest
from lab import at, of_kind, space, surface, vacuum, walls
from soak import check_random_break, check_random_world, energy, watch

import carom
from carom import Ball, Box, Cylinder, InputError, Launch, Mesh, Scene, World, simulate

BALL = Ball(1, 0.1)
# Each of these once failed.
ONCE_FAILED = {1028: "slips from rest", 14557: "spins in a corner", 23942: "barely slips", 40401: "underflows"}


@pytest.mark.parametrize("seeds", [list(ONCE_FAILED), *np.arange(300).reshape(6, -1).tolist()], ids=lambda s: s[0])
def test_random_closed_scenes(seeds):
    for seed in seeds:
        check_random_world(seed)


@pytest.mark.parametrize("first", [0, 150])
def test_random_breaks(first):
    for seed in range(first, first + 150):
        check_random_break(seed)


@pytest.mark.parametrize("seed", range(20))
def test_balls_alone_keep_their_momentum(seed):
    random, world = np.random.default_rng(seed), World(space())
    for place in np.ndindex(2, 2, 2):
        contact = {"restitution": random.choice([0, 0.5, 1]), "friction": random.uniform()}
        ball, position = (Ball(10 ** random.uniform(-1, 1), random.uniform(0.2, 0.5), **contact), np.array(place) - 0.5)
        velocity = (random.normal(0, 0.1, 3) - position) * 10 ** (seed % 7 - 2)
        world.add(ball, Launch(velocity, position=position, spin=random.normal(0, 9, 3)))

    def momenta():
        balls = [world.ball(name) for name in world.names]
        linear = np.array([[ball.mass] for ball in balls]) * world.velocities
        own = np.array([[ball.inertia * ball.mass * ball.radius**2] for ball in balls]) * world.spins
        return np.array([linear.sum(axis=0), (np.cross(world.positions, linear) + own).sum(axis=0)])

    before = momenta()
    assert of_kind(world.advance(10 ** (3 - seed % 7)), "hit")
    assert momenta() == pytest.approx(before, abs=1e-7 * np.abs(before).max())


def gas(count, radius=0.05):
    random, side = np.random.default_rng(1), int(count**0.5)
    world = World(space(*walls(side * 0.25, side * 0.25, surface())))
    for x, y in np.ndindex(side, side):
        velocity = (*random.normal(0, 2, 2), 0)
        world.add(Ball(1, radius), at(0.25 * x + 0.125, 0.25 * y + 0.125, 0, velocity=velocity))
    return world


def test_a_gas_on_the_grid_keeps_its_energy_and_its_plane():
    world = gas(400)
    start = energy(world)
    assert len(watch(world, 3, frames=60)) > 3000
    assert energy(world) == pytest.approx(start, rel=1e-12)
    assert not world.positions[:, 2].any()


def test_a_larger_ball_can_join_a_grid():
    world = gas(100, radius=0.01)
    world.add(Ball(50, 1.0), at(1.25, 1.25, 3, velocity=(0, 0, -3)))
    assert any(event.ball == "ball-101" for event in watch(world, 1.5))


def test_a_copy_has_the_same_future_and_leaves_the_original_alone():
    world = gas(100)
    world.advance(0.3)
    before, preview = world.positions, world.copy()
    future = preview.advance(1)
    assert np.array_equal(world.positions, before)
    assert world.advance(0.4) + world.advance(0.6) == future


def test_a_sensor_can_capture_a_ball():
    world = World(vacuum(sensors=[Cylinder((2, 0, 0), 0.5, 1, name="hole", captures=True)]))
    world.add(BALL, Launch((1, 0, 0)), name="putt")
    (enter,) = world.run()
    assert (enter.kind, enter.other, world.time, world.status) == ("enter", "hole", pytest.approx(1.5), "rest")
    assert (world.names, world.positions.shape) == ([], (0, 3))
    assert world.state("putt") == enter.after
    with pytest.raises(InputError, match="captured"):
        world.kick("putt", (1, 0, 0))
    assert world.add(BALL, Launch((0, 0, 0)), name="putt") == "putt"
    assert simulate(BALL, Launch((1, 0, 0)), world.scene).status == "captured"


def test_a_sensor_does_not_change_a_path():
    launch, hoop = Launch.aimed(7.5, 52, position=(0, 0, 2.1)), Cylinder((4, 0, 3), 0.5, 0.5)
    shot = simulate("basketball", launch, Scene(sensors=[hoop]))
    assert [event.kind for event in shot.events[:2]] == ["enter", "exit"]
    assert shot.end.position == pytest.approx(simulate("basketball", launch).end.position, abs=1e-9)


def test_more_sensors_than_bits_in_a_word():
    gates = [Box((x, 0, 0), (0.5, 1, 1), name=str(x)) for x in range(1, 131)]
    events = simulate(BALL, Launch((1, 0, 0)), space(sensors=gates), until=140).events
    assert [(e.other, e.kind) for e in events] == [(g.name, kind) for g in gates for kind in ("enter", "exit")]


def test_a_ball_rests_in_a_bowl_of_many_triangles():
    x, y = np.meshgrid(*[np.linspace(-2, 2, 41)] * 2)
    corner = np.arange(41 * 41).reshape(41, 41)[:-1, :-1].ravel()
    faces = np.concatenate([corner[:, None] + [0, 1, 42], corner[:, None] + [0, 42, 41]])
    bowl = Mesh(np.stack([x, y, (x**2 + y**2) / 4], axis=-1).reshape(-1, 3), faces, surface=surface(0.5, 0.5, 0.02))
    shot = simulate(BALL, at(1, 0.3, 1, velocity=(0, 1, 0)), space(bowl, gravity=9.81))
    path = shot.sample().position
    assert shot.status == "rest"
    assert np.hypot(*shot.end.position[:2]) < 0.1
    assert (path[:, 2] - (path[:, 0] ** 2 + path[:, 1] ** 2) / 4).min() >= 0.1


def test_a_kick_sets_the_velocity_and_keeps_the_spin():
    world = World(space())
    name = world.add(BALL, at(0, 0, 0, velocity=(1, 0, 0), spin=(0, 0, 3)))
    world.advance(1)
    world.kick(name, (0, 2, 0))
    world.advance(1)
    assert (*world.positions[0], *world.spins[0]) == (1, 2, 0, 0, 0, 3)


def test_events_keep_their_names_when_a_slot_is_used_again():
    world = World(vacuum(0.5))
    world.add(BALL, at(0, 0, 1), name="first")
    events = world.advance(1)
    world.remove("first")
    world.add(Ball(2, 0.3), at(0, 0, 1), name="second")
    assert {event.ball for event in events} == {"first"}
    assert {event.ball for event in world.advance(1)} == {"second"}


def test_an_overlap_is_refused_naming_both_and_changes_nothing():
    world = World(vacuum(solids=[Box((5, 0, 0), (1, 1, 1), name="crate")]))
    world.add(BALL, Launch((0, 0, 0)), name="red")
    for position, other in [((0.1, 0, 0.1), "red"), ((5, 0, 0.2), "crate"), ((2, 0, 0), "ground")]:
        with pytest.raises(InputError, match=f"'blue' starts .* inside '{other}'"):
            world.add(BALL, at(*position), name="blue")
    assert (world.names, world.run(), world.status) == (["red"], [], "rest")


def test_a_force_that_underflows_does_not_stall_the_search():
    world = World(space(Box((0, 0, -1), (2, 2, 2)), gravity=1e-320))
    world.add(Ball(1, 0.1), at(0, 0, 0.1, velocity=(0.1, 0, 0)))
    world.advance(1)
    assert (world.status, world.positions[0, 0]) == ("time", pytest.approx(0.1))


def test_motion_without_end_gets_a_status():
    def status(speed):
        world = World(space(*walls(1, 1, surface())))
        world.add(BALL, at(0.5, 0.5, 0, velocity=(speed, 0, 0)))
        world.run()
        assert 0.1 - 1e-6 <= world.positions[0, 0] <= 0.9 + 1e-6
        return world.status

    assert (status(1), status(1000)) == ("endless", "budget")


@pytest.mark.parametrize(
    ("act", "message"),
    [
        (lambda world: world.advance(-1), "dt must be at least 0"),
        (lambda world: world.advance(float("nan")), "dt must be a finite number"),
        (lambda world: world.state("rde"), "Did you mean 'red'"),
        (lambda world: world.move("bta", (0, 0, 0)), "Did you mean 'bat'"),
        (lambda world: world.move("ground", (0, 0, 1)), "ground can't move"),
        (lambda world: world.kick("red", (1, 0)), "three numbers"),
        (lambda world: world.add(BALL, at(3, 3, 3), name="red"), "named 'red' already"),
        (lambda world: world.add(BALL, (1, 0, 0)), "launch must be of type Launch"),
        (lambda world: world.run("landing"), "Choose from: rest"),
    ],
)
def test_bad_calls_are_named(act, message):
    world = World(vacuum(solids=[Box((5, 0, 0), (1, 1, 1), name="bat")]))
    world.add(BALL, Launch((0, 0, 0)), name="red")
    with pytest.raises(InputError, match=message):
        act(world)


def test_positions_that_a_frame_left_ready_are_never_stale():
    """Every sort of call comes between a frame and a read, on both sides of the most balls that are kept ready."""
    for count in (1, 31, 32, 33):
        world = World(Scene(sensors=[Box((0.6, 0, 1), (0.2, 1, 2), captures=True)]))
        names = [world.add("soccer", Launch((2, 0, 1), position=(0, index, 1))) for index in range(count + 1)]
        calls = [
            lambda world=world: world.velocities,
            lambda world=world, name=names[-1]: world.place(name, (5, -5, 3)),
            lambda world=world: world.add_solid(Box(world.positions[-1] - (0, 0, 0.15), (0.2, 0.2, 0.2))),
            lambda world=world: world.run(world.time + 0.01),
            lambda world=world: world.advance(0.3),
            lambda world=world: world.add("golf", Launch((0, 0, 0), position=(9, 9, 9))),
            lambda world=world, name=names[-1]: (world.remove(name), world.add("golf", Launch((-1, 0, 0)))),
            lambda world=world: world.positions.fill(0),
        ]
        for call in calls:
            world.positions, world.advance(1 / 60), call()
            assert world.positions.tolist() == [world.state(name).position.tolist() for name in world.names]


def test_a_scene_in_other_air_has_the_same_bits_whether_or_not_its_shapes_were_packed_before():
    def scene(air):
        flap = Box((3, 0, 1), (0.1, 2, 2), joint=carom.Hinge((0, 1, 0), 1.5, mass=1, spring=2), pivot=(3, 0, 2))
        pond = carom.Zone(Box((5, 0, 0), (2, 9, 2)), density=300)
        return Scene(air=air, solids=[flap], fields=[pond, carom.Zone(Box((1, 0, 1), (1, 9, 9)), gravity=3)])

    def results(given):
        world, launch = World(given), Launch((12, 0, 3), spin=(0, 9, 30))
        world.add("soccer", launch)
        many = carom.simulate_many("soccer", [launch.velocity] * 3, scene=given, until=2).end_position
        return world.run(2), simulate("soccer", launch, given, until=2).end, many.tolist()

    for before, after in itertools.permutations([None, carom.Air(), carom.Air(wind=(0, 5, 0), density=2)], 2):
        World(packed := scene(before))
        assert results(dataclasses.replace(packed, air=after)) == results(scene(after))


def test_a_clock_at_minus_zero_runs_as_one_at_zero():
    """The queue compares the bits of times."""
    results = []
    for zero in (0.0, -0.0):
        world = World(Scene(air=None))
        world.run(zero)
        for index in range(5):
            world.add(BALL, Launch((1 - index, 0, 0), position=(index, 0, 1)))
        results.append((len(world.advance(1)), world.status, world.positions.tolist()))
    assert results[0] == results[1]


def test_a_large_copy_inherits_nothing_from_one_that_was_freed():
    """It is given that one's memory."""
    world, ball = World(Scene(gravity=0, air=None, ground=None)), Ball(1, 0.1)
    names = [world.add(ball, Launch((0, 0, 0), position=(n % 100, n // 100, 0))) for n in range(8200)]
    for force in (2, 0):
        twin = world.copy()
        if force:
            twin.push(names[-1], (0, 0, force))
        twin.advance(1)
        assert twin.state(names[-1]).velocity == pytest.approx((0, 0, force))
        assert len(twin.__getstate__().pushes) == bool(force)
        del twin
