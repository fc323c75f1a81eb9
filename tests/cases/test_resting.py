"""Balls that rest on each other obey the same laws as any others, however many they are."""

import math
from dataclasses import replace

import numpy as np
import pytest
from cases.test_facets import MARBLE, funnel, round_a_funnel
from lab import G, at, of_kind, space, surface
from soak import energy
from soak.invariance import unbalanced
from soak.piles import BEAD, MOST_OVERLAP, RADIUS, deepest_pair, filled, lattice, sides

from carom import Ball, Box, Capsule, InputError, Plane, Revolved, Scene, Terrain, World, simulate

UP = (0, 0, 1)


def tilted(degrees, gravity=G):
    return gravity * np.array([math.sin(math.radians(degrees)), 0, -math.cos(math.radians(degrees))])


def row_of(count, ball, degrees, ground, wall=None, idlers=0):
    """They lean on a gate at x = 0, downhill of them. The first is next to it."""
    gate = Plane((0, 0, 0), (-1, 0, 0), name="gate", surface=wall or ground)
    world = World(Scene(gravity=tilted(degrees), air=None, ground=ground, solids=[gate]))
    for place in range(count):
        world.add(ball, at(-(2 * place + 1) * ball.radius, 0, ball.radius), name=str(place))
    for place in range(idlers):
        world.add(ball, at(-ball.radius, 100 + 3 * ball.radius * place, ball.radius))
    world.run()
    assert world.status == "rest"
    return world


@pytest.mark.parametrize("idlers", [0, 200])
@pytest.mark.parametrize(("count", "radius", "degrees"), [(3, 0.5, 1), (5, 0.5, 1), (48, 0.11, 5), (150, 0.01, 0.5)])
def test_a_queue_rolls_off_when_its_gate_goes(count, radius, degrees, idlers):
    world = row_of(count, Ball(1, radius, restitution=0.5), degrees, surface(0.5, 0.5), idlers=idlers)
    world.remove("gate")
    world.advance(3)
    travel = world.positions[:count, 0] + (2 * np.arange(count) + 1) * radius
    assert travel == pytest.approx(4.5 * G * math.sin(math.radians(degrees)) / 1.4, rel=2e-3)


@pytest.mark.parametrize(("radius", "gravity"), [(0.5, 1.62), (0.005, 1.62), (5, G)])
def test_a_heap_falls_freely_when_its_bin_goes(radius, gravity):
    scale, rough = radius / RADIUS, surface(0.3, 0.3)
    walls = [
        replace(wall, name="bin") for wall in [*sides(0.14 * scale, 0.14 * scale), Plane((0, 0, 0), UP, surface=rough)]
    ]
    world = filled(lattice(100, 5, 5) * scale, walls, [replace(BEAD, radius=radius)], ground=None, gravity=gravity)
    world.run()
    before = world.positions[:, 2]
    assert world.status == "rest"
    world.remove("bin")
    world.advance(10)
    assert before - world.positions[:, 2] == pytest.approx(50 * gravity, abs=0.01 * 50 * gravity)
    assert (before - world.positions[:, 2]).mean() == pytest.approx(50 * gravity, rel=1e-9)


@pytest.mark.parametrize("idlers", [0, 200])
@pytest.mark.parametrize("count", [8, 9, 20, 60, 200])
def test_an_elastic_row_keeps_a_hit(count, idlers):
    ball = Ball(0.01, 0.01)
    world = row_of(count, ball, 0.5, surface(), idlers=idlers)
    world.add(ball, at(-(2 * count + 3) * 0.01, 0, 0.01, velocity=(2, 0, 0)), name="striker")
    before = energy(world, tilted(0.5))
    world.advance(0.5)
    assert energy(world, tilted(0.5)) - before == pytest.approx(0, abs=1e-6 * 0.02)
    assert world.state("striker").velocity[0] == pytest.approx(-2, rel=0.03)


@pytest.mark.parametrize("count", [5, 40, 150])
def test_an_elastic_stack_keeps_its_energy(count):
    ball, hard = Ball(0.01, RADIUS), surface()
    places = [
        ((2 * (n % 10) + n // 10 % 2 - 9.5) * RADIUS, 0, (1 + n // 10 * math.sqrt(3)) * RADIUS) for n in range(count)
    ]
    world = filled(places, sides(21 * RADIUS, surface=hard), [ball], ground=hard)
    world.advance(0.1)
    world.add(ball, at(-0.053, 0, 0.4, velocity=(0, 0, -3)))
    before = energy(world)
    world.advance(1)
    assert energy(world) == pytest.approx(before, rel=0.02 if count > 100 else 2e-3)


def test_a_bounce_on_a_row_is_the_same_for_any_length():
    def rebound(count, idlers=0):
        ball = Ball.preset("basketball")
        world = row_of(count, ball, 2, "concrete", idlers=idlers)
        world.add(ball, at(-9 * ball.radius, 0, 3.001 * ball.radius, velocity=(0, 0, -4)), name="dropped")
        world.advance(0.002)
        return world.state("dropped").velocity[2]

    assert 2.2 < rebound(10) < 2.6
    assert [rebound(48), rebound(10, 200), rebound(120)] == pytest.approx([rebound(10)] * 3, rel=1e-3)


@pytest.mark.parametrize("seed", range(4))
def test_a_heap_of_very_unlike_masses_keeps_its_momentum_on_ice(seed):
    masses = 10 ** np.random.default_rng(seed).uniform(-4, 0, 80)
    walls = [replace(wall, name="jar") for wall in sides(0.1, 0.1)]
    balls = [replace(BEAD, mass=mass) for mass in masses]
    world = filled(lattice(80, 4, 4, seed=seed), walls, balls, ground=surface(0.3, 0))
    world.advance(3)
    world.remove("jar")
    world.kick("ball-6", (2, 1, 0))
    before = masses @ world.velocities[:, :2]
    world.advance(0.3)
    assert masses @ world.velocities[:, :2] == pytest.approx(before, abs=1e-9)


@pytest.mark.parametrize("seed", range(4))
def test_a_stack_that_collapses_on_ice_keeps_its_momentum(seed):
    world = World(Scene(air=None, ground=surface(0.3, 0)))
    for place in lattice(100, 4, 4, pitch=2.3 * RADIUS, height=0.012, seed=seed):
        world.add(BEAD, at(*place, velocity=(0.05, 0, 0)))
    for _ in range(100):
        world.advance(0.0173)
        assert world.velocities.mean(axis=0)[:2] == pytest.approx((0.05, 0), abs=1e-12)


@pytest.mark.parametrize("layers", [3, 5, 6, 8])
def test_a_rough_pyramid_stands(layers):
    radius, world = 0.03, World(Scene(air=None, ground=surface(0.3, 0.9)))
    for level in range(layers):
        for row in range(layers - level):
            for place in range(layers - level - row):
                x, y = 2 * place + row + level, math.sqrt(3) * (row + level / 3)
                world.add(
                    Ball(0.1, radius, restitution=0.3, friction=0.9),
                    at(*radius * np.array([x, y, 1 + level * math.sqrt(8 / 3)])),
                )
    before = world.positions
    world.run()
    assert world.status == "rest"
    assert world.positions == pytest.approx(before, abs=0.02 * radius)


@pytest.mark.parametrize(("rolling", "rests"), [(0, False), (0.02, True)])
def test_rolling_resistance_between_balls_is_theirs(rolling, rests):
    """A twist slows by the torque over the moment of inertia, while a rough floor holds the lower ball."""
    ball, world = Ball(1, 0.1, restitution=0, rolling=rolling), World(Scene(air=None, ground=surface(0, 1, 0.5)))
    world.add(ball, at(0, 0, 0.1))
    world.add(ball, at(0, 0, 0.3, spin=(0, 0, 10)))
    world.advance(1)
    assert world.spins[:, 2] == pytest.approx((0, 10 - rolling * G / 0.04), abs=1e-6)
    world.advance(2)
    assert (world.status == "rest") == rests


def test_one_ball_slides_off_another_where_the_closed_form_says():
    """On ice both are free. The upper leaves where cos^3 - 6 cos + 4 cos(start) = 0 (for equal masses)."""
    ball, start, world = Ball(1, 0.1, restitution=0), 0.05, World(Scene(air=None, ground=surface(0)))
    world.add(ball, at(0, 0, 0.1))
    world.add(ball, at(0.2 * math.sin(start), 0, 0.1 + 0.2 * math.cos(start)))
    world.advance(1)
    cosine = min(np.roots([1, 0, -6, 4 * math.cos(start)]), key=lambda root: abs(root - 0.7))
    assert world.velocities[1, 0] == pytest.approx(0.5 * cosine * math.sqrt(G * 0.2 * cosine), rel=2e-4)


@pytest.mark.parametrize("facets", [512, 2000])
def test_a_fine_funnel_takes_its_marble(facets):
    shot = simulate(MARBLE, round_a_funnel(), funnel(facets, 0.5, sensors=[Plane((0, 0, 0.05), UP, captures=True)]))
    assert shot.status == "captured"
    assert 13 < shot.end.time < 16


@pytest.mark.parametrize("bore", [1.005, 1.05])
def test_a_snug_pipe_is_a_pendulum(bore):
    angles = np.linspace(0, math.tau, 33)
    profile = np.stack([0.2 + 0.01 * bore * np.cos(angles), 0.01 * bore * np.sin(angles)], 1)
    profile[-1] = profile[0]
    pipe = Revolved(profile, smooth=True, rotation_deg=(90, 0, 0), surface=surface(0))
    reach = 0.2 + 0.01 * (bore - 1) * 0.99
    shot = simulate(MARBLE, at(0, 0, -reach, velocity=(4, 0, 0)), space(pipe, gravity=G), until=5)
    assert shot.status == "time"
    assert shot.end.speed**2 / 2 + G * (shot.end.position[2] + reach) == pytest.approx(8, rel=2e-3)


def test_loads():
    world = World(space(Box((0, 0, -1), (2, 2, 2), name="box"), gravity=G))
    world.add(Ball(10, 0.1, restitution=0), at(0, 0, 0.1), name="low")
    (contact,) = world.contacts()
    assert (contact.ball, contact.other, contact.force) == ("low", "box", pytest.approx(98.1))
    assert (*contact.point, *contact.normal) == pytest.approx((0, 0, 0, 0, 0, 1))
    world.add(Ball(5, 0.1, restitution=0), at(0, 0, 0.3), name="high")
    world.add(Ball(5, 0.1), at(0.5, 0, 9), name="falling")
    for _ in range(2):
        assert {c.other: c.force for c in world.contacts("low")} == pytest.approx({"box": 15 * G, "high": 5 * G})
        assert [(c.other, c.normal[2]) for c in world.contacts("high")] == [("low", 1)]
        assert (len(world.contacts()), world.contacts("falling")) == (2, [])
        world.advance(0.5)
    with pytest.raises(InputError, match="nobody"):
        world.contacts("nobody")


def test_the_load_in_a_bowl_has_its_share_for_the_curve():
    ring = Revolved([(1, -1), (1, 1)], surface=surface(0))
    world = World(space(ring))
    world.add(Ball(2, 0.1), at(0.9, 0, 0, velocity=(0, 3, 0)))
    world.advance(0.37)
    assert [contact.force for contact in world.contacts()] == pytest.approx([2 * 9 / 0.9], rel=1e-5)


def test_asking_for_contacts_changes_nothing():
    def played(asks):
        world, events = filled([], sides(0.1)), []
        for place in lattice(30, 3):
            world.add(BEAD, at(*place + np.array([0, 0, 0.3])))
            if asks:
                world.contacts()
            events += world.advance(0.1)
        return events, world.positions.tobytes()

    assert played(True) == played(False)


@pytest.mark.parametrize(("count", "columns"), [(6, 2), (60, 6), (400, 12)])
def test_the_forces_on_every_sleeper_balance(count, columns):
    ice = surface(0.3)
    world = filled(
        lattice(count, columns), sides(0.0275 * columns, surface=ice), [replace(BEAD, friction=0)], ground=ice
    )
    world.advance(30)
    assert world.status == "rest"
    assert unbalanced(world) < 0.01


@pytest.mark.parametrize("seed", range(3))
def test_balls_that_come_to_touch_in_a_jar_have_had_a_hit(seed):
    random, rough, met = np.random.default_rng(seed), surface(0.1, 0.4), set()
    world = World(Scene(air=None, ground=rough, solids=sides(0.6, surface=rough)))
    for frame in range(900):
        if frame % 15 == 0:
            radius = random.uniform(0.017, 0.05)
            world.add(Ball(radius**2, radius, restitution=0.1, friction=0.4), at(random.uniform(-0.24, 0.24), 0, 1.2))
        met |= {frozenset((event.ball, event.other)) for event in of_kind(world.advance(1 / 60), "hit")}
        if frame % 10 == 0:
            pressed = {
                frozenset(contact[:2])
                for contact in world.contacts()
                if contact.other in world.names and contact.force > 0
            }
            assert pressed <= met


def test_placing_a_bin_where_it_is_changes_nothing():
    bin_ = Revolved([(0, 0), (0.07, 0), (0.07, 0.4)], name="bin", surface=surface(0.3, 0.3, 0.02))
    world = filled(lattice(100, 4, 4), [bin_], ground=None)
    world.run()
    before = world.positions
    world.place("bin", (0, 0, 0))
    assert world.advance(1) == []
    assert np.array_equal(world.positions, before)
    world.place("bin", (1e-5, 0, 0))
    world.advance(1)
    assert world.positions == pytest.approx(before, abs=0.5 * RADIUS)


@pytest.mark.parametrize(("seed", "stride"), [(0, 1e-5), (1, 1e-4), (2, 1e-3), (3, 3e-3)])
def test_a_full_bin_that_is_placed_in_every_frame_carries_its_balls(seed, stride):
    bin_ = Revolved([(0, 0), (0.07, 0), (0.07, 0.4)], name="bin", surface=surface(0.3, 0.3, 0.02))
    world = filled(lattice(100, 4, 4, seed=seed), [bin_], ground=None)
    world.run()
    for frame in range(1, 21):
        before, offset = world.positions, (stride * frame, 0, 0)
        world.place("bin", offset)
        assert np.linalg.norm(world.positions - before, axis=1).max() < 2.5 * stride + MOST_OVERLAP * RADIUS
        assert np.linalg.norm((world.positions - offset)[:, :2], axis=1).max() < 0.07 - (1 - MOST_OVERLAP) * RADIUS
        assert deepest_pair(world.positions, RADIUS) < MOST_OVERLAP
        world.advance(1 / 60)


@pytest.mark.parametrize("jump", [(-1, 0, 0.8), (-0.2, 0, 1.2), (-1.4, 0, 1.4), (-3, 0, 3), (0, 0, 1.2)])
def test_a_jar_that_jumps_keeps_a_ball_in_its_corner(jump):
    floor, wall = (Box(*each, name="jar") for each in [((0, 0, -0.02), (1, 1, 0.04)), ((0.03, 0, 0.2), (0.04, 1, 0.4))])
    world = World(Scene(air=None, ground=None, solids=[floor, wall]))
    world.add(BEAD, at(0, 0, RADIUS))
    world.place("jar", np.multiply(jump, RADIUS))
    assert world.positions[0] / RADIUS == pytest.approx(np.add(jump, (0, 0, 1)), abs=1e-9)


@pytest.mark.parametrize("seed", range(3))
def test_a_thin_cup_that_jumps_by_under_a_diameter_keeps_its_balls(seed):
    cup = Revolved([(0, 0), (0.07, 0), (0.07, 0.6)], name="cup", surface=surface(0.3, 0.3, 0.02))
    world, offset = filled(lattice(100, 4, 4, seed=seed), [cup], ground=None), np.zeros(3)
    world.run()
    for way in np.random.default_rng(seed).normal(size=(12, 3)):
        offset += 1.9 * RADIUS * way / np.linalg.norm(way)
        world.place("cup", offset)
        places = world.positions - offset
        assert min(0.07 - np.hypot(*places.T[:2]).max(), places[:, 2].min()) > (1 - MOST_OVERLAP) * RADIUS
        world.advance(0.05)


@pytest.mark.parametrize("time", [0.15, 3])
@pytest.mark.parametrize(
    "edit",
    [
        lambda world: world.resize("ball-1", 0.2),
        lambda world: world.add_solid(Box((0, 0, 0), (1, 1, 0.55))),
        lambda world: world.place("lid", (0, 0, -0.27)),
    ],
)
def test_an_edit_that_finds_no_room_changes_no_bit(edit, time):
    lid = Plane((0, 0, 0.3), (0, 0, -1), name="lid")
    world = filled(lattice(60, 3, 3), [*sides(0.08, 0.08), lid])
    world.advance(time)
    twin = world.copy()
    with pytest.raises(InputError, match="no room"):
        edit(world)
    assert world.status == twin.status
    assert len(world.advance(0.5)) == len(twin.advance(0.5))
    assert world.positions.tobytes() == twin.positions.tobytes()


def test_a_paddle_that_is_placed_pushes_a_row_along():
    world = World(Scene(air=None, solids=[Box((-0.06, 0, 0), (0.1, 0.3, 0.3), name="paddle")]))
    for place in range(4):
        world.add(BEAD, at(2 * RADIUS * place, 0, RADIUS))
    before = world.positions
    world.place("paddle", (0.005, 0, 0))
    assert world.positions - before == pytest.approx(np.tile((0.005, 0, 0), (4, 1)), abs=0.2 * RADIUS)
    assert not world.velocities.any()


@pytest.mark.parametrize("gravity", [0, G])
def test_a_paddle_that_is_placed_against_a_pinned_ball_is_refused(gravity):
    solids = [Box((0.06, 0, 0), (0.1, 0.3, 0.3), name="paddle"), Plane((-0.05, 0, 0), (1, 0, 0))]
    world = World(Scene(gravity=gravity, air=None, solids=solids))
    world.add(BEAD, at(0, 0, RADIUS))
    for frame in range(1, 21):
        world.place("paddle", (-0.002 * frame, 0, 0))
        world.advance(1 / 60)
    with pytest.raises(InputError, match="no room"):
        world.place("paddle", (-0.042, 0, 0))
    assert world.positions[0] == pytest.approx((-0.04, 0, RADIUS))


@pytest.mark.parametrize("x", [0.0, 0.02, 0.05])
def test_a_flat_game_stays_flat(x):
    world = World(Scene(air=None, solids=[Plane((-0.03, 0, 0), (1, 0, 0)), Plane((0, 0, 0.07), (0, 0, -1))]))
    world.add(Ball(1, 0.03), at(0, 0, 0.03))
    world.add(Ball(1, 0.03), at(1, 0, 0.03, velocity=(1, 0, 0)))
    try:
        world.add_solid(Capsule((x, 0, 0.03), (x, 0, 0.03), 0.04))
    except InputError as error:
        assert "no room" in str(error)  # noqa: PT017
    assert not world.positions[:, 1].any()


@pytest.mark.parametrize("y", np.linspace(-1.9, 1.9, 9))
def test_a_ball_never_rolls_in_under_a_terrain(y):
    xs, ys = np.meshgrid(*[np.linspace(-2, 2, 41)] * 2, indexing="ij")
    hills = Terrain(0.1 * np.cos(math.pi * xs) * np.cos(math.pi * ys), (4, 4))
    shot = simulate("golf", at(-2.5, y, 0.021335, velocity=(3, 0, 0)), Scene(solids=[hills]))
    assert shot.status == "rest"
    assert shot.end.position[2] > -0.1
