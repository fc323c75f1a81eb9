"""A heap gets no more energy from a moving solid than the solid's work, and a stack at rest reports its weight."""

import numpy as np
import pytest
from lab import at, of_kind, surface

from carom import Ball, Box, Capsule, Plane, Scene, World

G, RADIUS = 9.81, 0.05


def jar(count, friction, solid, seed, *, restitution=0.3, ground=True):
    rough, random = surface(restitution, friction, 0.02), np.random.default_rng(seed)
    inward = [(1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0)]
    walls = [Plane(-0.25 * np.array(normal), normal, surface=rough) for normal in inward]
    world = World(Scene(air=None, ground=rough if ground else None, solids=[*walls, solid(rough)]))
    for index in range(count):
        place = np.array([index % 4 - 1.5, index // 4 % 4 - 1.5, index // 16 + 0.55]) * 2.3 + random.uniform(
            -0.1, 0.1, 3
        )
        world.add(Ball(0.1, RADIUS, restitution=restitution, friction=friction), at(*place * RADIUS))
    world.advance(6)
    return world


def top_speed(world, duration):
    fastest = 0.0
    for _ in range(round(duration / 0.02)):
        world.advance(0.02)
        fastest = max(fastest, np.linalg.norm(world.velocities, axis=1).max())
    return fastest


def floor(rough):
    return Box((0, 0, -0.05), (9, 9, 0.1), name="floor", surface=rough)


@pytest.mark.parametrize(("friction", "seed"), [(0, 0), (0, 1), (0.3, 2), (0.3, 3)])
def test_a_slow_rod_fires_no_ball_out_of_a_jar(friction, seed):
    """The fastest that a ball could honestly go is that of a fall from the top of the heap to the floor."""
    world = jar(100, friction, lambda rough: Capsule((0, 0, 2), (0, 0, 3), 0.06, name="rod", surface=rough), seed)
    height = world.positions[:, 2].max()
    world.place("rod", (0, 0, height + 0.13 - 2))
    world.move("rod", (0, 0, -0.1))
    assert top_speed(world, (height - RADIUS) / 0.1) < np.sqrt(2 * G * (height + RADIUS))
    world.advance(1.1)  # near the floor it may truly pinch a ball, which shoots out or stops it
    assert world.status != "budget"


def test_a_floor_that_slides_slowly_throws_no_ball():
    world = jar(100, 1, floor, 0, restitution=0, ground=False)
    height = world.positions[:, 2].max()
    world.move("floor", (0.05, 0, 0))
    assert top_speed(world, 2) < np.sqrt(2 * G * height)


def test_a_heap_lies_quiet_on_a_floor_that_barely_rises():
    world = jar(150, 0, floor, 0, ground=False)
    world.move("floor", (0, 0, 1e-6))
    world.advance(3)
    assert top_speed(world, 2) < 0.005 * np.sqrt(G * RADIUS)  # the speed below which a ball is calm


def column(count, restitution):
    world = World(Scene(air=None, ground=surface(restitution, 0.5)))
    for level in range(count):
        world.add(Ball(1, RADIUS, restitution=restitution, friction=0.5), at(0, 0, 0.05 + 0.1 * level))
    return world


def ground_load(world):
    return sum(contact.force for contact in world.contacts() if contact.other == "ground")


@pytest.mark.parametrize("count", [15, 40, 150])
@pytest.mark.parametrize("restitution", [0.3, 1])
def test_a_column_that_is_built_at_rest_stays_so_and_weighs_what_it_should(count, restitution):
    world = column(count, restitution)
    places = world.positions
    assert count > 40 or ground_load(world) == pytest.approx(count * G, rel=0.005)
    assert not of_kind(world.advance(5), "squeeze")
    assert world.status == "rest"
    np.testing.assert_allclose(world.positions, places, atol=1e-3 * RADIUS * count)
    assert ground_load(world) == pytest.approx(count * G, rel=0.005)


@pytest.mark.parametrize("count", [2, 5, 25])
@pytest.mark.parametrize("mass", [1e2, 1e3, 1e4])
def test_a_column_bears_the_weight_of_a_heavy_ball_on_top(count, mass):
    world = column(count - 1, 0.3)
    world.add(Ball(mass, RADIUS, restitution=0.3), at(0, 0, (2 * count - 1) * RADIUS))
    weight = (count - 1 + mass) * G
    assert ground_load(world) == pytest.approx(weight, rel=0.002)
    world.advance(3)
    assert (world.status, ground_load(world)) == ("rest", pytest.approx(weight, rel=0.002))
