"""Terrains: rolling, flying off, cups, regions, and setting a ball down."""

import math

import numpy as np
import pytest
from cases.grounds import UP, Hills, energy, flown, rolls, toward, true_roll, unit, world_of
from lab import G, at, of_kind, space, surface
from scipy.interpolate import RectBivariateSpline

import carom
from carom import Ball, Box, Cylinder, InputError, Launch, Revolved, Scene, Terrain, World, simulate

R, CUP = 0.021335, 0.054
GOLF = Ball(0.046, R)
LAWN, SAND = surface(0.25, 0.4, 0.055), surface(0.1, 0.9, 0.5)
GREEN = Hills.waves(0.03, 4, 5)


def level(contact=LAWN, **options):
    return space(Terrain(np.zeros((9, 7)), (20, 16), name="green", surface=contact, **options), gravity=G)


def slope(along_x, along_y):
    return Hills(lambda x, y: along_x * x + along_y * y, lambda x, y: (along_x, along_y))


@pytest.mark.parametrize("restitution", [0, 0.25, 0.8])
@pytest.mark.parametrize("counts", [(101, 61), (1000, 1000)])
def test_a_putt_on_a_green(counts, restitution):
    green = GREEN.terrain((10, 6), counts, (3, 0, 0), surface=surface(restitution, 0.4, 0.055))
    shot = simulate(GOLF, GREEN.launch(GOLF, 0, 0, 2.4, 0.3), Scene(air=None, solids=[green]))
    assert math.dist(shot.end.position[:2], (5.999, 0.683)) < 0.005
    assert [event.kind for event in shot.events if event.kind != "roll"] == ["rest"]


@pytest.mark.parametrize(
    ("ball", "hills", "start", "rolling"),
    [
        (GOLF, GREEN, (0.7, -1, -1.2, 1.5), 0.055),
        (Ball(0.43, 0.11, inertia=2 / 3), Hills.waves(0.2, 5, 7, base=3), (1, 1, 1.5, -1), 0.02),
        (Ball(5, 0.3), Hills.waves(0.3, 6, 6, base=-2), (2, 0.5, 0, 1.5), 0),
    ],
)
def test_a_roll_follows_scipy(ball, hills, start, rolling):
    contact = surface(0.5, 1, rolling, spin_friction=0)
    launch = hills.launch(ball, *start)
    shot = simulate(
        ball, launch, space(hills.terrain((20, 18), (401, 301), (1, -1, 2), surface=contact), gravity=G), until=3
    )
    roll = true_roll(ball, launch, hills.normal(ball), rolling=rolling, until=3)
    times = np.linspace(0, roll.t[-1], 20)
    assert shot.sample(times).position == pytest.approx(roll.sol(times)[:3].T, abs=2e-4)
    assert of_kind(shot.events, "bounce") == []


@pytest.mark.parametrize(("friction", "share"), [(1, 1 / 1.4), (0, 1), (0.05, 1 - 0.05 / 0.5)])
@pytest.mark.parametrize("counts", [(2, 2), (3, 40)])
def test_a_flat_slope_is_a_plane(friction, share, counts):
    hill = slope(-0.3, 0.4)
    scene = space(hill.terrain((10, 10), counts, surface=surface(0.5, friction)), gravity=G)
    launch, normal = hill.launch(GOLF, 0, 0, 0, 0), hill.normal_at(0, 0)
    moved = simulate(GOLF, launch, scene, until=1).end.position - launch.position
    assert moved == pytest.approx(share * G * (normal[2] * normal - UP) / 2, abs=1e-5)


@pytest.mark.parametrize(("steepness", "moves"), [(0.07, False), (0.085, True)])
def test_a_ball_stays_on_a_slope_that_its_rolling_resistance_holds(steepness, moves):
    hill = slope(steepness, 0)
    scene = space(hill.terrain((10, 10), (5, 5), surface=LAWN), gravity=G)
    shot = simulate(GOLF, hill.launch(GOLF, 0, 0, 0, 0), scene, until=3)
    assert (shot.distance > 1e-6) == moves


@pytest.mark.parametrize(("friction", "heading"), [(0, 0), (0, 35), (100, 0), (100, 200)])
def test_a_ball_leaves_a_hill_where_its_load_ends(friction, heading):
    dome = Hills(lambda x, y: np.sqrt(4 - x * x - y * y), None)
    reach, way, k = 2 + R, toward(heading), 0.4 * bool(friction)
    scene = space(dome.terrain((2.6, 2.6), (131, 131), surface=surface(0.5, friction)), gravity=G)
    launch = rolls(GOLF, UP * reach, way * 4)
    roll = true_roll(GOLF, launch, unit, slides=not friction)
    assert roll.y[2, -1] / reach == pytest.approx((2 + (1 + k) * 16 / (G * reach)) / (3 + k))
    shot = simulate(GOLF, launch, scene, until=roll.t[-1] + 0.5)
    slipped = (
        0.02 / friction if friction else 0
    )  # m; the reference never slips, as a real ball does just before it leaves
    assert shot.end.position == pytest.approx(flown(roll.y[:3, -1], roll.y[3:6, -1], 0.5), abs=1e-4 + slipped)
    assert of_kind(shot.events, "bounce") == []


def test_a_ball_without_resistance_keeps_its_energy_in_a_hollow():
    hills = Hills.waves(0.3, 4, 5)
    scene = space(hills.terrain((4, 5), (41, 51), (2, 0, 0), surface=surface(0.5, 1)), gravity=G)
    shot = simulate(GOLF, Launch((0, 0, 0), position=carom.set_down(GOLF, 1.4, 0.5, scene)), scene, until=60)
    energies = energy(GOLF, shot.sample(np.linspace(0, 60, 200)), R - 0.3)
    assert energies == pytest.approx(energies[0], rel=1e-3)
    assert len(shot.events) <= 2


@pytest.mark.parametrize("side", [1, -1])
@pytest.mark.parametrize("speed", [0.1, 30, 1e5])
def test_a_bounce_from_either_side_has_the_true_normal(side, speed):
    hills = Hills.waves(0.3, 4, 5)
    normal, point = side * hills.normal_at(0.7, 0.4), np.array([0.7, 0.4, hills.height(0.7, 0.4)])
    way = unit(-normal + np.array([0.2, 0.1, 0]))
    scene = space(hills.terrain((8, 8), (321, 321), surface=surface(1)))
    shot = simulate(GOLF, at(*point + normal * R - way, velocity=way * speed), scene, until=1.1 / speed)
    (bounce,) = shot.events
    assert bounce.time == pytest.approx(1 / speed, rel=1e-6)
    assert bounce.normal == pytest.approx(normal, abs=1e-5)


@pytest.mark.parametrize("seed", range(6))
def test_no_ball_passes_through_jagged_ground(seed):
    random = np.random.default_rng(seed)
    ground = Terrain(random.normal(0, 0.05, (60, 60)), (6, 6), surface=surface(random.uniform(), 0.3, 0.05))
    ball = Ball(1, 10 ** random.uniform(-3, -0.5))
    for speed in (3, 100, 1e4):
        velocity = speed * unit([*random.normal(0, 1, 2), -random.uniform(0.3, 1)])
        shot = simulate(ball, at(0, 0, 0.6, velocity=velocity), space(ground, gravity=G), until=min(2, 10 / speed))
        x, y, z = shot.sample(np.linspace(0, shot.end.time, 2000)).position.T
        over = np.logical_and.accumulate(np.maximum(abs(x), abs(y)) < 3)
        assert shot.status != "budget"
        assert (z[over] - ground.height(x[over], y[over]) > 0.999 * ball.radius).all()


def test_a_thin_spike_is_not_stepped_over():
    heights = np.zeros((1001, 11))
    heights[700, 5] = 0.5
    scene = space(Terrain(heights, (10, 1), surface=surface(1)))
    shot = simulate(Ball(1, 0.001), at(-4, 0, 0.3, velocity=(1e4, 0, 0)), scene, until=1e-3)
    assert shot.events[0].position[0] == pytest.approx(1.995, abs=0.005)


@pytest.mark.parametrize("heading", [0, 100, 180, 270])
def test_a_fast_ball_flies_off_the_edge(heading):
    scene = space(Terrain(np.zeros((4, 4)), (2, 2), center=(0, 0, 1), surface=surface(0.5, 0.5)), gravity=G)
    way = toward(heading)
    shot = simulate(GOLF, rolls(GOLF, UP * (1 + R), 2 * way), scene, until=1)
    leaves = 0.5 / abs(way).max()
    assert shot.end.position == pytest.approx(flown(2 * way * leaves + UP * (1 + R), 2 * way, 1 - leaves), abs=1e-5)


def test_a_hollow_below_the_ground_is_open_and_the_ground_goes_on_beside_it():
    hollow = Hills.waves(-0.2, 4, 4, base=-0.2).terrain((2, 2), (41, 41), surface=SAND)
    scene = Scene(air=None, ground=LAWN, solids=[hollow])
    assert simulate(GOLF, at(0, 0, 1), scene).end.position == pytest.approx((0, 0, R - 0.4), abs=1e-5)
    assert simulate(GOLF, at(3, 0, 1), scene).end.position == pytest.approx((3, 0, R))


@pytest.mark.parametrize(("hole", "depth"), [((1, 2, CUP), 0.1), ((1, 2, 0.3, 0.7), 0.7)])
def test_a_cup_has_a_floor(hole, depth):
    shot = simulate(GOLF, at(1.01, 2, 1), level(holes=[hole]))
    assert shot.status == "rest"
    assert shot.end.position == pytest.approx((1.01, 2, R - depth))


@pytest.mark.parametrize("heading", [0, 77, 180, 300])
@pytest.mark.parametrize("inset", [0.1, 0.5, 0.95])
def test_a_cup_has_a_sharp_lip(heading, inset):
    way = toward(heading)
    bounce = simulate(GOLF, at(*way * (CUP - inset * R) + UP), level(holes=[(0, 0, CUP)]), until=0.5).events[0]
    assert bounce.normal == pytest.approx(-way * inset + UP * math.sqrt(1 - inset**2), abs=1e-6)


@pytest.mark.parametrize("speed", [3, 1e4])
def test_a_cup_has_a_round_wall(speed):
    launch = at(0, (CUP - R) / 2, -0.05, velocity=(speed, 0, 0))
    scene = space(*level(surface(1), holes=[(0, 0, CUP)]).solids)
    bounces = simulate(GOLF, launch, scene, until=0.3 / speed).events
    expected = [-toward(30 - 120 * count) for count in range(5)]
    assert np.array([bounce.normal for bounce in bounces]) == pytest.approx(np.array(expected), abs=1e-6)


@pytest.mark.parametrize("heading", [0, 130])
@pytest.mark.parametrize(
    ("speed", "aside", "drops"),
    [(0.1, 0, True), (1.2, 0, True), (2.5, 0, False), (0.3, 0.04, True), (1.2, 0.05, False), (0.3, 0.0545, False)],
)
def test_a_putt_drops_if_it_is_slow_and_straight_enough(speed, aside, drops, heading):
    """`speed` is at the near lip. A ball that falls half its height across the cup, at 1.31 m/s, is always caught."""
    start = -toward(heading) * (0.3 + CUP * (not aside)) + toward(heading + 90) * aside + UP * R
    launch = rolls(GOLF, start, toward(heading) * math.sqrt(speed**2 + 2 * 0.055 * G * 0.3))
    shot = simulate(GOLF, launch, level(holes=[(0, 0, CUP)]))
    assert shot.status == "rest"
    assert shot.end.position[2] == pytest.approx(R - 0.1 * drops, abs=1e-5)
    if aside > CUP:
        assert shot.distance == pytest.approx(launch.speed**2 / (2 * 0.055 * G), rel=1e-6)


def test_a_cup_on_a_slope_has_a_level_floor_below_its_centre():
    hill = slope(0.04, -0.03)
    scene = Scene(air=None, solids=[hill.terrain((6, 6), (7, 7), holes=[(1, 2, CUP)], surface=LAWN)])
    shot = simulate(GOLF, at(1.02, 2, 0.3), scene)
    assert shot.end.position == pytest.approx((1.02, 2, hill.height(1, 2) - 0.1 + R))


@pytest.mark.parametrize("heading", [0, 45, 200])
@pytest.mark.parametrize("form", ["circle", "polygon"])
@pytest.mark.parametrize("speed", [2, 3.5])
def test_a_region_has_its_own_rolling_resistance(form, heading, speed):
    way, side = toward(heading), toward(heading + 90)
    corners = [(way * along + side * across)[:2] for along, across in ((1, -1), (2, -1), (2, 1), (1, 1))]
    area = (*1.5 * way[:2], 0.5) if form == "circle" else corners
    shot = simulate(GOLF, rolls(GOLF, UP * R, way * speed), level(regions=[(area, SAND)]))
    left = speed**2 / (2 * G) - 0.055
    assert shot.distance == pytest.approx(1 + left / 0.5 if left < 0.5 else 2 + (left - 0.5) / 0.055, abs=1e-4)
    assert of_kind(shot.events, "bounce") == []


@pytest.mark.parametrize(("x", "restitution"), [(0, 0.9), (0.7, 0.1), (1.1, 0.25)])
def test_a_bounce_takes_the_topmost_region(x, restitution):
    scene = level(regions=[((0, 0, 1), SAND), ((0, 0, 0.5), surface(0.9))])
    bounce = simulate(GOLF, at(x, 0, 1), scene, until=0.5).events[0]
    assert (bounce.other, bounce.after.speed / bounce.before.speed) == ("green", pytest.approx(restitution))


def test_a_region_by_name_is_that_surface_under_each_ball():
    launch = at(0, 0, 0.5, velocity=(3, 0, 0))
    bunker = Terrain(np.zeros((3, 3)), (40, 40), surface="green", regions=[((0, 0, 15), "sand")])
    for ball in ("golf", "soccer"):
        expected = simulate(ball, launch, Scene(ground="sand")).end.position
        assert simulate(ball, launch, Scene(solids=[bunker])).end.position == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("spot", [(0.7, 0.4), (-1.3, 2), (2, 0)])
@pytest.mark.parametrize("radius", [R, 0.3])
def test_a_ball_is_set_down_touching_a_hill(spot, radius):
    ball, hills = Ball(1, radius), Hills.waves(0.3, 4, 5)
    scene = Scene(air=None, solids=[hills.terrain((8, 8), (321, 321), surface=SAND)])
    centre = hills.launch(ball, *spot, 0, 0).position
    found = carom.set_down(ball, *centre[:2], scene)
    assert found == pytest.approx(centre, abs=1e-6)
    shot = simulate(ball, at(*found), scene)
    assert (shot.status, of_kind(shot.events, "bounce")) == ("rest", [])


@pytest.mark.parametrize(
    ("x", "z"), [(9, R), (0, 0.5 + R), (0.5 + 0.6 * R, 0.5 + 0.8 * R), (3, R - 0.1), (3.5, R), (6.5, 1.1 + R), (6, R)]
)
def test_a_ball_is_set_down_on_the_highest_thing_there(x, z):
    solids = [
        Box((0, 0, 0.25), (1, 1, 0.5)),
        Terrain(np.zeros((2, 2)), (2, 2), center=(3, 0, 0), holes=[(3, 0, CUP)]),
        Revolved([(0.5, 1)], center=(6, 0, 0), radius=0.1),
    ]
    scene = Scene(solids=solids, sensors=[Cylinder((9, 0, 0), 1, 1)])
    for place in (scene, World(scene)):
        assert carom.set_down(GOLF, x, 0, place) == pytest.approx((x, 0, z), abs=1e-7)


def test_a_ball_is_set_down_on_a_world_as_it_is_now():
    world = world_of(space(Box((0, 0, 0), (1, 1, 1), name="lift", velocity=(0, 0, 1)), gravity=G), GOLF)
    world.advance(2)
    assert carom.set_down("soccer", 0, 0, world) == pytest.approx((0, 0, 2.5 + Ball.preset("soccer").radius))
    with pytest.raises(InputError):
        carom.set_down(GOLF, 5, 0, world)


def test_a_ball_that_rolls_against_a_raised_rim_stays_on_the_ground():
    bowl = Terrain([[1, 1, 1], [1, -0.5, 1], [1, 1, 1]], (8, 8))
    shot = simulate("golf", at(-5, 3, 0.03, velocity=(3, 0, 0)), Scene(solids=[bowl]))
    assert (shot.status, shot.end.position[0] < -4, shot.end.position[2] > 0) == ("rest", True, True)


def noisy_hills(seed, noise, counts, size):
    """SciPy's spline through noisy heights, whose slopes take complex numbers to first order."""
    lines = [np.linspace(-side / 2, side / 2, count) for side, count in zip(size, counts, strict=True)]
    spline = RectBivariateSpline(*lines, np.random.default_rng(seed).uniform(-noise / 2, noise / 2, counts))

    def slope_of(x, y, dx, dy):
        first = spline.ev(x.real, y.real, dx, dy)
        if not np.iscomplexobj(x):
            return first
        return first + 1j * (
            x.imag * spline.ev(x.real, y.real, dx + 1, dy) + y.imag * spline.ev(x.real, y.real, dx, dy + 1)
        )

    return Hills(spline.ev, lambda x, y: (slope_of(x, y, 1, 0), slope_of(x, y, 0, 1)))


@pytest.mark.parametrize("start", [(-0.5, 0.3, 1, -0.4), (0.4, 0.4, -0.7, -0.7), (0, 0.6, 0, -1)])
def test_a_roll_over_noisy_heights_follows_scipy(start):
    """The second runs through the corners of cells, and the third starts along a line of knots."""
    hills, contact = noisy_hills(0, 0.004, (21, 25), (2, 2.4)), surface(0.5, 1, 0.055, spin_friction=0)
    launch, scene = hills.launch(GOLF, *start), space(hills.terrain((2, 2.4), (21, 25), surface=contact), gravity=G)
    roll = true_roll(GOLF, launch, hills.normal(GOLF), rolling=0.055, until=0.6)
    assert roll.t[-1] == 0.6
    times = np.linspace(0, 0.6, 20)
    shot = simulate(GOLF, launch, scene, until=0.6, tolerance=1e-3)
    assert shot.sample(times).position == pytest.approx(roll.sol(times)[:3].T, abs=1e-5)


@pytest.mark.parametrize("noise", [0.002, 0.004, 0.008, 0.016])
def test_a_ball_never_sinks_into_ground_that_is_about_as_sharp_as_itself(noise):
    random = np.random.default_rng(1)
    ground = Terrain(random.uniform(0, noise, (81, 81)), (4, 4), surface=LAWN)
    scene, around = space(ground, gravity=G), np.mgrid[-R:R:31j, -R:R:31j].reshape(2, 1, -1)
    for heading in range(0, 360, 75):
        launch = Launch(0.8 * toward(heading), position=carom.set_down(GOLF, 0, 0, scene))
        x, y, z = simulate(GOLF, launch, scene, until=1).sample(np.linspace(0, 1, 40)).position.T[..., None]
        rise = z - ground.height(x + around[0], y + around[1])
        assert np.sqrt(rise**2 + (around**2).sum(0)).min() > R - 2e-6
