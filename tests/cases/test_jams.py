"""Pinches, shared hits, and balls on the brink."""

import math
from itertools import permutations

import numpy as np
import pytest
from cases.grounds import UP, in_frames, toward, world_of
from lab import G, at, of_kind, space, surface
from scipy.integrate import solve_ivp

from carom import Ball, Capsule, Plane, World, simulate

R = 0.1
BALL = Ball(1, R)


def pinch(angle_deg, friction, restitution=0.0, heading=0.0):
    """A ball on a wall, under a jaw that comes down at 1 m/s and opens toward the heading."""
    contact, angle = surface(restitution, friction), math.radians(angle_deg)
    normal = toward(heading) * math.sin(angle) - UP * math.cos(angle)
    jaw = Plane(UP * (R + 0.01) - normal * R, normal, name="jaw", velocity=-UP, surface=contact)
    return world_of(space(Plane((0, 0, 0), UP, surface=contact), jaw), BALL, at(0, 0, R))


@pytest.mark.parametrize(
    ("angle_deg", "friction", "restitution", "heading"),
    [(1, 0.6, 0, 0), (1, 0.6, 0.5, 40), (1, 0.02, 0, 0), (10, 0.1, 0, 130), (50, 0.6, 0, 0)],
)
def test_a_pinch_with_friction_locks(angle_deg, friction, restitution, heading):
    world = pinch(angle_deg, friction, restitution, heading)
    events = in_frames(world, 0.1, 1 / 60)
    assert [event.other for event in of_kind(events, "squeeze")] == ["jaw"]
    assert world.state("a").position == pytest.approx((0, 0, R), abs=0.01 * R)
    assert world.offset("jaw") == pytest.approx((0, 0, -0.01), abs=0.01 * R)


@pytest.mark.parametrize(("angle_deg", "friction"), [(1, 0), (0.2, 0), (30, 0), (30, 0.1), (70, 0.6)])
def test_a_wedge_wider_than_its_friction_shoots_the_ball_out(angle_deg, friction):
    world = pinch(angle_deg, friction)
    assert of_kind(world.advance(0.1), "squeeze") == []
    assert world.state("a").velocity == pytest.approx((1 / math.tan(math.radians(angle_deg)), 0, 0), rel=1e-3, abs=1e-3)


@pytest.mark.parametrize(("mass", "impacts"), [(1, 3), (1e2, 31), (1e4, 314), (1e6, 3141), (1e8, 31415)])
@pytest.mark.parametrize(("heading", "frame"), [(0, 100), (90, 1 / 60)])
def test_impacts_count_the_digits_of_pi(mass, impacts, heading, frame):
    way = toward(heading).round(15)
    world = world_of(space(Plane((0, 0, 0), way, surface=surface(1))), BALL, at(*way * (R + 0.05)))
    world.add(Ball(mass, R), at(*way * 0.5, velocity=-way), name="heavy")
    assert len(of_kind(in_frames(world, 5, frame), "hit", "bounce")) == impacts
    assert sum(world.state(name).kinetic_energy for name in world.names) == pytest.approx(mass / 2, rel=1e-9)


@pytest.mark.parametrize("order", list(permutations(range(3))))
@pytest.mark.parametrize(("heading", "restitution"), [(0, 1), (73, 1), (200, 0.6)])
def test_a_split_hit_is_symmetric(order, heading, restitution):
    sides = [toward(heading + 30), toward(heading - 30)]
    launches = [at(*-toward(heading), velocity=10 * toward(heading)), *(at(*2 * R * side) for side in sides)]
    world = World(space())
    for index in order:
        world.add(Ball(1, R, restitution=restitution), launches[index], name=str(index))
    world.advance(0.2)
    impulse = (1 + restitution) * 10 * math.cos(math.radians(30)) / 2.5
    expected = [10 * toward(heading) - impulse * sum(sides), *(impulse * side for side in sides)]
    assert np.array([world.state(name).velocity for name in "012"]) == pytest.approx(np.array(expected), abs=1e-6)


@pytest.mark.parametrize("heading", [0, 25])
def test_a_ball_that_meets_two_pegs_at_once_comes_straight_back(heading):
    pegs = [Capsule(spot, spot, R, surface=surface(1)) for spot in (2 * R * toward(heading + by) for by in (30, -30))]
    shot = simulate(BALL, at(*-toward(heading), velocity=10 * toward(heading)), space(*pegs), until=0.2)
    assert shot.end.velocity == pytest.approx(-10 * toward(heading), abs=1e-6)


def test_a_ball_that_is_hit_from_both_sides_stays():
    world = world_of(space(), BALL, at(0, 0, 0), at(-1, 0, 0, velocity=(3, 0, 0)), at(1, 0, 0, velocity=(-3, 0, 0)))
    world.advance(1)
    assert world.velocities[:, 0] == pytest.approx((0, -3, 3), abs=1e-9)


def test_a_dead_centre_break_is_its_own_mirror_image():
    world = world_of(space(), BALL, at(-1, 0, 0, velocity=(10, 0, 0)))
    for row in range(5):
        for place in range(-row, row + 1, 2):
            world.add(BALL, at(row * R * math.sqrt(3), place * R, 0), name=f"{row} {place}")
    world.advance(0.3)
    for row, place in (map(int, name.split()) for name in world.names[1:]):
        mirrored = world.state(f"{row} {-place}").velocity * (1, -1, 1)
        assert world.state(f"{row} {place}").velocity == pytest.approx(mirrored, abs=1e-6)
    assert (world.velocities**2).sum() == pytest.approx(100)


@pytest.mark.parametrize(("arriving", "heading"), [(1, 0), (2, 0), (3, 0), (1, 50)])
def test_a_cradle_passes_on_as_many_balls_as_arrive(arriving, heading):
    way = toward(heading)
    coming = [at(*way * (-1 - 2 * R * place), velocity=2 * way) for place in reversed(range(arriving))]
    world = world_of(space(), BALL, *coming, *(at(*way * 2 * R * place) for place in range(5)))
    world.advance(0.6)
    assert world.velocities @ way == pytest.approx([0] * 5 + [2] * arriving, abs=1e-6)


@pytest.mark.parametrize(("offset", "scale", "half_length"), [(1e-6, 1, 1), (1e-6, 1, 0), (-1e-8, 1, 1), (1e-4, 30, 0)])
def test_a_ball_just_off_the_top_of_a_peg_rolls_off(offset, scale, half_length):
    reach = 0.015 * scale

    def rolled(_, state):
        return abs(state[0]) - 0.3

    rolled.terminal, start = True, math.asin(offset / reach)
    fall = solve_ivp(
        lambda _, s: (s[1], G * math.sin(s[0]) / (1.4 * reach)),
        (0, 9),
        (start, 0),
        rtol=1e-9,
        atol=1e-16,
        events=rolled,
    )
    peg = Capsule((0, -half_length, 0), (0, half_length, 0), 0.005 * scale, surface=surface(0.5, 1))
    world = world_of(space(peg, gravity=G), Ball(0.01, 0.01 * scale), at(offset, 0, reach * math.cos(start)))
    world.run(fall.t[-1])
    x, _, z = world.state("a").position
    assert math.atan2(x, z) == pytest.approx(math.copysign(0.3, offset), rel=0.01)


@pytest.mark.parametrize("radius", [1e-5, 1e-4, 1e-2, 1, 100])
@pytest.mark.parametrize(("friction", "k"), [(100, 0.4), (0, 0)])
def test_a_ball_of_any_size_leaves_a_dome_at_the_same_angle(radius, friction, k):
    reach, start = 6 * radius, 0.1
    dome = Capsule((0, 0, 0), (0, 0, 0), 5 * radius, surface=surface(0.5, friction))
    launch = at(reach * math.sin(start), 0, reach * math.cos(start))
    shot = simulate(Ball(1, radius), launch, space(dome, gravity=G), until=8 * math.sqrt(reach / G))
    cosine = 2 * math.cos(start) / (3 + k)
    assert shot.end.velocity[0] == pytest.approx(math.sqrt(G * reach * cosine) * cosine, rel=1e-3)
