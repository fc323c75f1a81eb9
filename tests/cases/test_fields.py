"""Attractors and zones, against closed forms and an independent integrator."""

import json
import math

import numpy as np
import pytest
from scipy.integrate import solve_ivp
from scipy.optimize import brentq

from carom import (
    Air,
    Attractor,
    Ball,
    Box,
    Capsule,
    Cylinder,
    InputError,
    Launch,
    Mesh,
    Plane,
    Scene,
    Surface,
    World,
    Zone,
    simulate,
    simulate_many,
)

G, R, ORIGIN = 9.81, 0.1, (0, 0, 0)
BALL = Ball(mass=1.0, radius=R, restitution=0.3, friction=0.4)
TURF = Surface(restitution=0.4, friction=0.6, rolling=0.05)
POND = Box((0, 0, 1), (4, 4, 2))


def space(*fields, **more):
    return Scene(**{"gravity": 0, "air": None, "ground": None, "fields": fields} | more)


def of_density(density, radius=R):
    return Ball(mass=density * 4 / 3 * math.pi * radius**3, radius=radius, restitution=0.3, friction=0.4)


def draught(share):
    """In radii, by Archimedes."""
    return brentq(lambda depth: depth**2 * (3 - depth) / 4 - share, 0, 2)


def test_an_orbit_holds_for_a_hundred_laps():
    period = 2 * math.pi * math.sqrt(10)
    start = Launch((0, math.sqrt(10), 0), position=(10, 0, 0))
    shot = simulate(BALL, start, space(Attractor(ORIGIN, 100)), until=100 * period)
    radii = np.linalg.norm([shot.at(t).position for t in np.linspace(0, 100 * period, 999)], axis=1)
    assert np.abs(radii - 10).max() < 1e-5
    assert shot.at(period).position == pytest.approx((10, 0, 0), abs=1e-6)
    assert not shot.events


def test_a_real_satellite_keeps_keplers_period():
    gm, low, high = 3.986e14, 6.8e6, 4.2e7
    axis = (low + high) / 2
    start = Launch((0, math.sqrt(gm * (2 / low - 1 / axis)), 0), position=(low, 0, 0))
    shot = simulate(BALL, start, space(Attractor(ORIGIN, gm)), until=math.pi * math.sqrt(axis**3 / gm))
    assert shot.end.position == pytest.approx((-high, 0, 0), abs=0.1)


@pytest.mark.parametrize("amplitude", [1e-3, 0.05, 1, 500])
def test_a_spring_has_one_period(amplitude):
    shot = simulate(BALL, Launch(ORIGIN, position=(amplitude, 0, 0)), space(Attractor(ORIGIN, 4, power=1)), until=10)
    for t in (1, math.pi, 10):
        assert shot.at(t).position[0] == pytest.approx(amplitude * math.cos(2 * t), abs=1e-6)


@pytest.mark.parametrize("power", [-8, -2, -0.5, 0, 1, 8])
@pytest.mark.parametrize("strength", [5, -5, -1e30])
@pytest.mark.parametrize("start", [0, 2])
def test_no_attractor_gives_nan(power, strength, start):
    scene = space(Attractor(ORIGIN, strength, power=power))
    shot = simulate(BALL, Launch(ORIGIN, position=(start, 0, 0)), scene, until=2)
    assert np.isfinite([shot.end.position, shot.end.velocity]).all()
    assert start or shot.status == "rest"


def test_a_fall_through_the_centre_comes_out_as_far():
    shot = simulate(BALL, Launch(ORIGIN, position=(2, 0, 0)), space(Attractor(ORIGIN, 5)), until=4)
    assert min(shot.at(t).position[0] for t in np.linspace(2.7, 2.9, 2001)) == pytest.approx(-2, abs=1e-4)


def test_a_ball_bounces_rolls_and_rests_on_a_planet():
    scene = space(Attractor(ORIGIN, 40), solids=[Capsule(ORIGIN, ORIGIN, 2, surface=TURF)])
    shot = simulate(BALL, Launch((1.5, 0.3, 0), position=(0, 0, 3)), scene)
    kinds = [event.kind for event in shot.events]
    assert (shot.status, kinds[0], kinds[-2:]) == ("rest", "bounce", ["roll", "rest"])
    assert len(kinds) < 20
    assert np.linalg.norm(shot.end.position) == pytest.approx(2 + R, abs=1e-6)


def test_a_magnet_acts_only_within_its_reach():
    scene = space(Attractor(ORIGIN, 3, power=0, reach=2))
    shot = simulate(BALL, Launch((2, 0, 0), position=(-10, 1, 0)), scene, until=20)
    assert shot.at(4).position == pytest.approx((-2, 1, 0), abs=1e-12)
    assert np.linalg.norm(shot.end.velocity) == pytest.approx(2, abs=1e-6)
    assert np.cross(shot.end.position, shot.end.velocity)[2] == pytest.approx(-2, abs=1e-5)
    assert shot.end.velocity[1] < -0.5


def test_a_spring_rolls_a_ball_to_and_fro():
    scene = Scene(air=None, ground=Surface(restitution=0, friction=1), fields=[Attractor((0, 0, R), 1.4, power=1)])
    shot = simulate(BALL, Launch(ORIGIN, position=(1, 0, R)), scene, until=20)
    assert shot.end.position == pytest.approx((math.cos(20), 0, R), abs=1e-6)
    assert len(shot.events) == 1


@pytest.mark.parametrize("speed", [0.5, 5, 500])
@pytest.mark.parametrize("shape", [Box((1.5, 0, 0), (1, 2, 200)), Cylinder((1.5, 0, 0), 0.5, 200)])
def test_a_zones_gravity_holds_while_the_centre_is_inside(speed, shape):
    shot = simulate(BALL, Launch((speed, 0, 0), position=ORIGIN), space(Zone(shape, gravity=3)), until=3 / speed)
    assert shot.end.position == pytest.approx((3, 0, -4.5 / speed**2), abs=1e-6)
    assert not shot.events


def test_the_later_zone_holds():
    everywhere = Box(ORIGIN, (99, 99, 99))
    world = World(space(Zone(everywhere, gravity=1, name="first"), Zone(everywhere, gravity=2)))
    world.add(BALL, Launch(ORIGIN, position=ORIGIN), name="a")
    world.advance(1)
    world.remove("first")
    world.add_field(Zone(everywhere, gravity=4))
    world.advance(1)
    assert world.state("a").velocity[2] == pytest.approx(-6)


def test_a_zones_wind_and_gravity_are_those_of_a_scene():
    kick, wind = Launch((20, 0, 9), spin=(0, -20, 30)), (-5, 4, 0)
    zoned = Scene(
        air=Air(wind=(9, 0, 0), wind_height=2), fields=[Zone(Box(ORIGIN, (999, 999, 999)), wind=wind, gravity=5)]
    )
    shot, plain = (simulate("soccer", kick, it, until=8) for it in (zoned, Scene(air=Air(wind=wind), gravity=5)))
    assert shot.end.position == pytest.approx(plain.end.position, abs=1e-3)


def test_a_ball_that_is_pressed_to_an_outline_from_both_sides_rests_there():
    scene = Scene(air=None, ground=None, fields=[Zone(POND, gravity=(0, 0, 5))])
    shot = simulate(BALL, Launch(ORIGIN, position=(0, 0, 2.0001)), scene)
    assert (shot.status, shot.end.position[2]) == ("rest", pytest.approx(2, abs=2e-5))
    slopes = Scene(air=None, ground=TURF, gravity=(-2, 0, -G), fields=[Zone(POND, gravity=(2, 0, -G))])
    shot = simulate(BALL, Launch(ORIGIN, position=(3, 0, R)), slopes)
    assert (shot.status, shot.end.position[0]) == ("rest", pytest.approx(2, abs=2e-5))


@pytest.mark.parametrize("radius", [0.005, 0.1, 0.4])
@pytest.mark.parametrize("density", [5, 80, 300, 950])
def test_a_ball_floats_to_rest_as_archimedes_says(density, radius):
    scene = Scene(air=None, fields=[Zone(Box((0, 0, -3), (9, 9, 10)), density=1000)], ground=None)
    shot = simulate(of_density(density, radius), Launch((0.3, 0, 0), position=(0, 0, 3), spin=(1, 2, 3)), scene)
    assert (shot.status, [event.kind for event in shot.events]) == ("rest", ["rest"])
    assert (2 + radius - shot.end.position[2]) / radius == pytest.approx(draught(density / 1000), abs=1e-4)
    assert shot.end.time < 200 * math.sqrt(radius)


def test_a_splash_follows_the_documented_law():
    def rates(_, state):
        x = np.clip((state[0] - 2) / R, -1, 1)
        wet = (1 - x) ** 2 * (2 + x) / 4
        braking = math.sqrt(G / R) * (0.02 + 0.9 * math.sqrt(1 - wet)) + 3 / 8 * 0.47 * abs(state[1]) / R
        return state[1], (-G + wet / 0.3 * (G - braking * state[1])) / (1 + wet / 0.6)

    wanted = solve_ivp(rates, (0, 2), (4, 0), rtol=1e-10, atol=1e-12, max_step=0.005).y[0, -1]
    scene = Scene(air=None, fields=[Zone(POND, density=1000)])
    shot = simulate(of_density(300), Launch(ORIGIN, position=(0, 0, 4)), scene, until=2)
    assert shot.end.position[2] == pytest.approx(wanted, abs=2e-6)


@pytest.mark.parametrize(
    ("ball", "zones", "height"),
    [
        (2500, [Zone(POND, density=1000)], R),
        (300, [Zone(Box((0, 0, 0.025), (4, 4, 0.05)), density=1000)], R),
        (300, [Zone(POND, density=1000)] * 2, 2 + R - R * draught(0.3)),
        (300, [Zone(Box((x, 0, 1), (2, 4, 2)), density=1000) for x in (-1, 1)], 2 + R - R * draught(0.3)),
        (900, [Zone(POND, density=1000), Zone(Box((0, 0, 2.5), (4, 4, 1)), density=800)], 2),
        (300, [Zone(Plane((0, 0, 2), (0, 0, 1)), density=1000)], 2 + R - R * draught(0.3)),
    ],
)
def test_where_a_ball_ends_among_liquids(ball, zones, height):
    shot = simulate(of_density(ball), Launch((0.01, 0, 0), position=(0, 0, 4)), Scene(air=None, fields=zones))
    assert (shot.status, shot.end.position[2]) == ("rest", pytest.approx(height, abs=1e-4))


def test_a_current_carries_a_ball_and_an_ocean_floats_one():
    river = Scene(fields=[Zone(Plane((0, 0, 2), (0, 0, 1)), density=1000, wind=(1, 0, 0))], air=None)
    shot = simulate(of_density(300), Launch(ORIGIN, position=(0, 0, 2)), river, until=20)
    assert shot.end.velocity == pytest.approx((1, 0, 0), abs=1e-6)
    ocean = space(Attractor(ORIGIN, 90), Zone(Capsule(ORIGIN, ORIGIN, 3), density=1000))
    shot = simulate(of_density(500), Launch((1, 0, 0), position=(0, 0, 4)), ocean)
    assert (shot.status, np.linalg.norm(shot.end.position)) == ("rest", pytest.approx(3, abs=1e-4))


def test_fields_that_come_move_and_go_wake_a_ball():
    world = World(Scene(air=None))
    world.add(of_density(500), Launch(ORIGIN), name="a")
    world.run()
    for edit, height in (
        (lambda: world.add_field(Zone(POND, density=1000, name="pond")), 2),
        (lambda: world.place("pond", (0, 0, -1)), 1),
        (lambda: world.remove("pond"), R),
    ):
        edit()
        world.run()
        assert (world.status, world.state("a").position[2]) == ("rest", pytest.approx(height, abs=1e-4))


def busy_world():
    fields = [Zone(POND, density=1000, wind=(0.2, 0, 0)), Attractor((0, 0, 3), 2, reach=3), Attractor((9, 0, 1), -1)]
    world = World(Scene(fields=[*fields, Zone(Cylinder((1, 0, 3), 0.5, 2), gravity=1)]))
    for n in range(5):
        world.add(of_density(200 + 400 * n), Launch((1, 0, 0), position=(-1 + 0.3 * n, 0.02 * n, 3)))
    world.push("ball-1", (0.1, 0.2, 0), torque=(0, 0, 0.001))
    return world


def test_frames_copies_and_saves_change_no_bit(tmp_path):
    whole, framed, path = busy_world(), busy_world(), tmp_path / "world.json"
    whole.advance(4)
    for _ in range(120):
        framed.advance(1 / 60)
    framed.save(path)
    for twin in (framed.copy(), World.load(path)):
        twin.advance(2)
        assert (twin.positions == whole.positions).all()
        assert twin.scene == whole.scene
    path.write_text(json.dumps(json.loads(path.read_text()) | {"engine": None}))
    with pytest.warns(RuntimeWarning):
        plain = World.load(path)
    for world in (plain, framed):  # for a short while, as hits magnify any difference
        world.advance(0.2)
    assert plain.positions == pytest.approx(framed.positions, abs=2e-6)


@pytest.mark.parametrize("until", ["landing", 3.0])
def test_a_batch_feels_fields(until):
    scene = Scene(fields=[Attractor((9, 3, 2), 30), Zone(Box((5, 0, 0), (2, 9, 20)), wind=(0, 9, 0))])
    velocities = [(10 + n, 0, 6) for n in range(3)]
    shots = simulate_many("soccer", velocities, scene=scene, until=until, tolerance=1e-6)
    for velocity, end in zip(velocities, shots.end_position, strict=True):
        assert end == pytest.approx(simulate("soccer", Launch(velocity), scene, until=until).end.position)
        assert abs(end[1]) > 0.1


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: Attractor(ORIGIN, math.nan), "strength must be a finite"),
        (lambda: Attractor(ORIGIN, 1, reach=0), "reach must be positive"),
        (lambda: Attractor(ORIGIN, 1, power=9), "power must be at most 8"),
        (lambda: Zone(POND), "needs gravity, wind or density"),
        (lambda: Zone(POND, density=-1), "density must be positive"),
        (lambda: Zone(Mesh(np.eye(3), [(0, 1, 2)]), density=1), "is a Mesh"),
        (lambda: Zone(Box(ORIGIN, (1, 1, 0)), density=1), "no thickness"),
        (lambda: Zone(Box(ORIGIN, (1, 1, 1), velocity=(1, 0, 0)), density=1), "can't have velocity"),
        (lambda: Scene(fields=[POND]), "Attractor, Zone"),
        (lambda: Scene(fields=Attractor(ORIGIN, 1)), "brackets"),
        (lambda: Scene(fields=[Attractor(ORIGIN, 1, name="ground")]), "shares its name"),
        (lambda: busy_world().add_field(Attractor(ORIGIN, 1, name="zone-1")), "already"),
        (lambda: busy_world().add_field(POND), "an Attractor or a Zone"),
        (lambda: busy_world().move("zone-1", (1, 0, 0)), "Use place"),
    ],
)
def test_bad_fields_are_refused(make, words):
    with pytest.raises(InputError, match=words):
        make()


def test_a_field_leaves_alone_the_layers_that_either_ignores():
    magnet = Attractor((9, 0, 0), 1, power=0, ignores=["wood"])
    world = World(space(magnet, Zone(Box(ORIGIN, (99, 99, 99)), gravity=1, layer="well")))
    world.add(BALL, Launch(ORIGIN, position=ORIGIN), ignores=["well"])
    world.add(BALL, Launch(ORIGIN, position=(0, 1, 0)), layer="wood")
    world.advance(1)
    assert world.velocities == pytest.approx(np.array([(1, 0, 0), (0, 0, -1)]))


def test_a_shots_forces_count_its_fields():
    ball, scene = of_density(300), Scene(air=None, fields=[Zone(POND, density=1000), Attractor((9, 0, 1), 2, power=0)])
    forces = simulate(ball, Launch((0, 1, 0), position=(0, 0, 1)), scene, until=1).forces(0)
    assert forces.gravity == pytest.approx(ball.mass * np.array((2, 0, -G)))
    assert forces.buoyancy == pytest.approx((0, 0, ball.mass / 0.3 * G), abs=1e-12)
    assert forces.drag[1] < -0.47 * 500 * math.pi * R**2
    assert forces.lift == pytest.approx(ORIGIN, abs=1e-12)


def test_among_many_zones_a_ball_meets_each_on_its_way_and_the_latest_holds():
    chance, world = np.random.default_rng(0), World(Scene(gravity=0, air=None, ground=None))
    decoys = [world.add_field(Zone(Box((x, 0, 0), (1, 1, 1)), gravity=(0, 50, 0))) for x in range(1, 120, 2)]
    for name in decoys[::2]:  # later zones get their places
        world.remove(name)
    for x in chance.permutation(range(1, 120, 2)):
        world.add_field(Zone(Box((x, 0, 0), (1.5, 2, 2)), gravity=(2, 0, 0)))
        world.add_field(Attractor((x, chance.uniform(2, 9), 0), 50, reach=1))
    world.add(Ball(1, R), Launch((3, 0, 0), position=ORIGIN), name="ball")
    world.advance(20)
    assert world.state("ball").velocity == pytest.approx((math.sqrt(3**2 + 2 * 2 * 1.5 * 60), 0, 0), abs=1e-3)
