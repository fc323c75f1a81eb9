"""Contact that goes on: corners, gutters, edges, piles and squeezes."""

import math

import numpy as np
import pytest
from lab import POOL_RADIUS, G, at, of_kind, pool_ball, rolling, space, surface, vacuum, walls
from scipy.integrate import solve_ivp
from soak import energy, watch

from carom import Aero, Ball, Box, Capsule, Cylinder, Launch, Mesh, Plane, Scene, World, simulate

R = POOL_RADIUS
BALL = Ball(1, 0.1)
ROUGH = surface(0.5, 0.6, 0.02)


@pytest.mark.parametrize("restitution", [0, 0.5, 0.85])
@pytest.mark.parametrize("height", [R, 1.4 * R])
def test_topspin_into_a_cushion_ends(restitution, height):
    rail = Capsule((0.1, -1, height), (0.1, 1, height), 0, surface=surface(restitution, 0.2))
    world = World(vacuum(0.5, 0.2, 0.01, solids=[rail]))
    world.add(pool_ball(), at(0, 0, R, velocity=(0.2, 0, 0), spin=(0, 300, 0)))
    watch(world, 10)
    assert world.status == "rest"


def test_a_ball_frozen_on_a_rail_rolls_along_it_untouched():
    world = World(vacuum(0.5, 0.2, 0.01, solids=walls(5, 5, surface(0.85, 0.2))))
    world.add(pool_ball(), rolling(pool_ball(), 0.5, position=(1, R, R)))
    assert [event.kind for event in world.run()] == ["roll", "rest"]
    assert world.positions[0] == pytest.approx((1 + 0.25 / (0.02 * G), R, R))


def test_a_cushion_above_the_centre_scales_the_speed_and_keeps_the_ball_down():
    rail = Capsule((0.5, -1, 1.4 * R), (0.5, 1, 1.4 * R), 0, surface=surface(0.85))
    shot = simulate(pool_ball(), at(0, 0, R, velocity=(6, 0, 0)), vacuum(0.5, solids=[rail]), until=1)
    assert shot.end.velocity == pytest.approx((-5.1, 0, 0))
    assert shot.apex == pytest.approx(0, abs=1e-12)


@pytest.mark.parametrize(("friction", "steepness"), [(0, 1), (0, 6), (0.4, 0.05), (0.4, 1), (0.4, 6)])
def test_a_ball_settles_in_a_funnel(friction, steepness):
    normals = [(steepness * math.cos(a), steepness * math.sin(a), 1) for a in np.radians([0, 120, 240])]
    sides = [Plane((0, 0, 0), normal, surface=surface(0.6, friction, 0.002)) for normal in normals]
    world = World(space(*sides, gravity=G))
    world.add(BALL, at(0.03, 0.02, 1.5))
    world.run()
    assert world.status == "rest"
    assert world.positions[0] == pytest.approx((0, 0, 0.1 * math.hypot(1, steepness)), abs=1e-6)


@pytest.mark.parametrize("half_angle", [45, 70])
def test_a_gutter(half_angle):
    tilt, sine = math.radians(8), math.sin(math.radians(half_angle))
    down, up = np.array([math.cos(tilt), 0, -math.sin(tilt)]), np.array([math.sin(tilt), 0, math.cos(tilt)])
    side = np.array([0, math.cos(math.radians(half_angle)), 0])
    faces = [Plane((0, 0, 0), sine * up + sign * side, surface=surface(0.5, 0.8)) for sign in (1, -1)]
    end = simulate(BALL, at(*(0.1 / sine * up)), space(*faces, gravity=G), until=3).end
    assert end.position @ down == pytest.approx(4.5 * G * math.sin(tilt) / (1 + 0.4 / sine**2), abs=1e-6)


def test_two_rails():
    tilt, rise = math.radians(5), math.sqrt(0.1**2 - 0.06**2)
    down, up = np.array([math.cos(tilt), 0, -math.sin(tilt)]), np.array([math.sin(tilt), 0, math.cos(tilt)])
    rails = [Capsule((0, y, 0) - down, (0, y, 0) + 9 * down, 0, surface=surface(0.5, 0.8)) for y in (0.06, -0.06)]
    end = simulate(BALL, at(*(rise * up)), space(*rails, gravity=G), until=3).end
    assert end.position @ down == pytest.approx(4.5 * G * math.sin(tilt) / (1 + 0.4 * (0.1 / rise) ** 2), abs=1e-6)


def speed_off_an_edge(friction, speed, radius=0.1):
    """The level speed with which a solid ball leaves, from the equations in polar form: it pivots, then slips."""

    def load(_, state):
        return G * math.cos(state[0]) - state[1] ** 2 / radius

    def grip(_, state):
        return friction * load(_, state) - 2 / 7 * G * math.sin(state[0])

    def pivot(_, state):
        return state[1] / radius, G * math.sin(state[0]) / 1.4

    def slip(_, state):
        return state[1] / radius, G * math.sin(state[0]) - friction * load(_, state)

    load.terminal = grip.terminal = True
    state = [0, speed]
    for rates, end in [(pivot, grip), (slip, load)][friction == 0 :]:
        state = solve_ivp(rates, (0, 9), state, events=end, rtol=1e-10, atol=1e-10).y[:, -1]
    return state[1] * math.cos(state[0])


@pytest.mark.parametrize("friction", [0, 0.3, 1.5])
def test_a_slow_ball_goes_round_an_edge(friction):
    table = Box((-1, 0, -1), (2, 2, 2), surface=surface(0.5, friction))
    end = simulate(BALL, rolling(BALL, 0.05, position=(-0.01, 0, 0.1)), space(table, gravity=G), until=3).end
    assert end.velocity[0] == pytest.approx(speed_off_an_edge(friction, 0.05), rel=1e-3)


@pytest.mark.parametrize("table", [Box((0, 0, -1), (2, 2, 2)), Cylinder((0, 0, -1), 1, 2)], ids=["box", "round"])
def test_a_fast_ball_flies_straight_off_an_edge(table):
    end = simulate(BALL, rolling(BALL, 2, position=(0, 0, 0.1)), space(table, gravity=G), until=1).end
    assert end.position == pytest.approx((2, 0, 0.1 - G / 8), abs=1e-6)


def test_a_ball_rolls_up_a_ramp_and_back():
    ramp = Mesh([(1, -1, 0), (1, 1, 0), (11, 0, 0.2)], [(0, 1, 2)], surface=surface(0, 0.8))
    shot = simulate(BALL, rolling(BALL, 1), vacuum(0, 0.8, solids=[ramp]), until=20)
    assert shot.apex == pytest.approx(0.7 / G, rel=2e-3)
    assert shot.end.velocity[0] == pytest.approx(-1, rel=2e-3)


def test_a_lift_carries_a_ball_and_throws_it_when_it_stops():
    world = World(space(Box((0, 0, -1), (2, 2, 2), name="lift", surface=surface(0, 0.5)), gravity=G))
    world.add(BALL, at(0, 0, 0.1))
    world.advance(1)
    world.move("lift", (0, 0, 2))
    world.advance(1)
    world.move("lift", (0, 0, 0))
    world.advance(2 / G)
    assert world.positions[0] == pytest.approx((0, 0, 2.1 + 2 / G))


def test_a_stack_sleeps_and_falls_when_its_base_goes():
    world = World(vacuum(0.5, 0.5, 0.02))
    base, top = (world.add(Ball(1, 0.1, restitution=0.3), at(0, 0, z)) for z in (0.1, 0.5))
    world.run()
    assert (world.status, world.state(top).position[2]) == ("rest", pytest.approx(0.3))
    world.remove(base)
    world.run()
    assert world.state(top).position[2] == pytest.approx(0.1)


@pytest.mark.parametrize("mass", [10, 1000])
@pytest.mark.parametrize("across", [0.1, 0.105])
def test_a_heavy_ball_does_not_crush_a_light_one(mass, across):
    world = World(vacuum(0.5, 0.5, 0.02, solids=walls(0.21, 0.21, ROUGH)))
    world.add(Ball(0.01, 0.1, restitution=0.5, friction=0.3), at(0.1, 0.1, 0.1))
    world.add(Ball(mass, 0.1, restitution=0.5, friction=0.3), at(across, across, 0.6))
    watch(world, 4)
    assert world.status == "rest"


@pytest.mark.parametrize("seed", range(12))
def test_a_ball_comes_to_rest_in_a_shallow_dimple(seed):
    random = np.random.default_rng(seed)
    steepness, turns = random.uniform(0.05, 0.3), (np.arange(5) + random.uniform(-0.15, 0.15, 5)) * math.tau / 5
    contact = surface(0.4, random.uniform(0.2, 1.1), 0.02)
    sides = [Plane((0, 0, 0), (steepness * math.cos(a), steepness * math.sin(a), 1), surface=contact) for a in turns]
    world = World(space(*sides, gravity=G))
    world.add(BALL, at(0.03, 0.02, 0.5))
    world.run()
    assert world.status == "rest"
    assert world.positions[0] == pytest.approx((0, 0, 0.1 * math.hypot(1, steepness)), abs=1e-3)


@pytest.mark.parametrize("margin", [-1e-3, -1e-6, 1e-6, 1e-3])
def test_a_roll_in_air_at_the_limit_of_its_grip(margin):
    slope, drag, start = math.radians(40), 0.05, 3.0
    normal, down = np.array([[math.sin(slope), 0, math.cos(slope)], [math.cos(slope), 0, -math.sin(slope)]])
    # Drag adds to the pull on the way up, so friction that just holds at rest is too little until the top.
    grip = 2 / 7 * math.tan(slope) * (1 + margin)
    scene = Scene(ground=None, solids=[Plane((0, 0, 0), normal, surface=surface(0, grip))])
    launch = Launch(-start * down, position=0.1 * normal, spin=np.cross(normal, -start * down) / 0.1)
    shot = simulate(Ball(1, 0.1, aero=Aero(linear_drag=drag)), launch, scene, until=0.6)
    assert shot.status == "time"
    limit = G * (math.sin(slope) - grip * math.cos(slope)) / drag
    assert shot.at(0.5).velocity @ down == pytest.approx(limit - (limit + start) * math.exp(-drag * 0.5), abs=1e-4)
    assert simulate(shot.ball, launch, scene, until=5).status == "time"


@pytest.mark.parametrize("friction", [0.3, 0.9, 1, 1.1, 2, 3])
def test_topspin_in_a_corner_slows_as_statics_says(friction):
    wall = Plane((0.1, 0, 0), (-1, 0, 0), surface=surface(0, friction))
    shot = simulate(BALL, Launch((0, 0, 0), spin=(0, 40, 0)), vacuum(0, friction, solids=[wall]))
    floor_load = G / (1 + friction**2)
    slowing = friction * (1 + friction) * floor_load / (0.4 * 0.1)
    assert shot.status == "rest"
    assert shot.at(0.03).spin[1] - shot.at(0.1).spin[1] == pytest.approx(0.07 * slowing, rel=1e-4)


@pytest.mark.parametrize("friction", [0.9, 1.5, 3])
def test_a_ball_that_spins_in_a_rough_corner_stays_out_of_it(friction):
    for spin in np.random.default_rng(0).normal(0, 50, (40, 3)):
        world = World(vacuum(0, friction, solids=walls(1, 1, surface(0, friction))))
        world.add(Ball(0.01, 0.008), Launch((0, 0, 0), position=(0.008,) * 3, spin=spin))
        watch(world, 0.03, frames=15)


@pytest.mark.parametrize(("restitution", "friction"), [(0, 0), (0.5, 0.3), (0.9, 0.1), (0.3, 0.9)])
@pytest.mark.parametrize("width", [2.2, 4.7, 6.5])
def test_thirty_balls_poured_into_a_narrow_box(restitution, friction, width):
    contact, random = surface(restitution, friction, 0.01), np.random.default_rng(1)
    world = World(vacuum(restitution, friction, 0.01, solids=walls(width * R, width * R, contact)))
    for level in range(30):
        place = random.uniform(R, (width - 1) * R, 2)
        world.add(pool_ball(restitution=restitution, friction=friction), at(*place, R + 2.2 * R * level))
    watch(world, 10)
    assert world.time == 10
    assert np.linalg.norm(world.velocities, axis=1).max() < 0.05


@pytest.mark.parametrize("restitution", [0, 0.9, 1])
@pytest.mark.parametrize("sideways", [0, 3])
@pytest.mark.parametrize("gravity", [0, G])
def test_a_bat_that_squeezes_a_ball_stops(restitution, sideways, gravity):
    contact = surface(restitution)
    bat = Box((0, 0, 2), (1e3, 1e3, 2), name="bat", surface=contact)
    world = World(vacuum(restitution, solids=[bat], gravity=gravity))
    world.add(BALL, at(0, 0, 0.5, velocity=(sideways, 0, 0)))
    world.move("bat", (0, 0, -2))
    (squeeze,) = of_kind(world.advance(1), "squeeze")
    assert (squeeze.other, squeeze.time) == ("bat", pytest.approx(0.4, abs=1e-4))
    assert world.offset("bat")[2] == pytest.approx(-0.8, abs=1e-4)
    assert world.positions[0] == pytest.approx((sideways, 0, 0.1), abs=1e-4)
    assert energy(world) < 10
