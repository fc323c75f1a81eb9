"""Many balls that fly straight between hits, and what rounding must not leave behind in a chain of impacts."""

import numpy as np
import pytest
from lab import G, at, of_kind, space, surface
from scipy.spatial import KDTree

from carom import Ball, Plane, World, simulate


def gas(counts, spacing, radii, gravity):
    random, half = np.random.default_rng(len(radii)), np.multiply(counts, spacing) / 2
    ways = [sign * axis for axis in np.eye(3) for sign in (1, -1)]
    world = World(space(*(Plane(-way * half, way, surface=surface()) for way in ways), gravity=gravity))
    balls = [Ball(radius, radius) for radius in radii]
    for number, place in enumerate(np.ndindex(*counts)):
        velocity = random.normal(0, 3, 3) * np.greater(counts, 1)
        world.add(balls[number % len(balls)], at(*(np.add(place, 0.5) * spacing - half), velocity=velocity))
    return world, np.resize(radii, np.prod(counts))


@pytest.mark.parametrize(
    ("counts", "spacing", "radii", "gravity"),
    [((48, 48, 1), 0.3, [0.05], 0), ((11, 11, 11), 0.12, [0.05], 0), ((7, 7, 7), 0.2, [0.01, 0.03, 0.09], G)],
)
def test_no_hit_is_missed_and_frames_change_nothing(counts, spacing, radii, gravity):
    world, sizes = gas(counts, spacing, radii, gravity)
    twin, hits = world.copy(), 0
    for _ in range(50):
        hits += len(world.advance(0.004))
        places = world.positions
        one, other = KDTree(places).query_pairs(2 * sizes.max(), output_type="ndarray").T
        assert (np.linalg.norm(places[one] - places[other], axis=1) > (sizes[one] + sizes[other]) * (1 - 1e-9)).all()
    assert len(twin.run(world.time)) == hits > len(sizes)
    assert np.array_equal(twin.positions, world.positions)
    assert not world.spins.any()


@pytest.mark.parametrize("distance", [1, 1e3])
@pytest.mark.parametrize(("depth", "hits"), [(1e-7, 1), (0, 0), (-1e-7, 0)])
def test_a_graze_counts_only_if_the_paths_overlap(distance, depth, hits):
    world = World(space())
    world.add(Ball(1, 0.05), at(-distance, 0.1 - depth, 0, velocity=(distance, 0, 0)))
    world.add(Ball(1, 0.05), at(0, 0, 0))
    times = [event.time for event in of_kind(world.advance(2), "hit")]
    assert times == pytest.approx([1 - np.sqrt(0.2 * abs(depth) - depth**2) / distance] * hits, abs=1e-10)


def test_a_roll_that_bounces_have_stopped_is_exactly_zero():
    """Else it would shrink to subnormal numbers, on which a processor is many times slower."""
    scene = space(Plane((0, 0, 0), (0, 0, 1), surface=surface(0.95, 0.3, 0.05)), gravity=G)
    shot = simulate(Ball(0.1, 0.03), at(0, 0, 1, velocity=(1, 0, 5), spin=(3, 20, 1)), scene)
    after = of_kind(shot.events, "bounce")[20].after
    assert [*after.velocity[:2], *after.spin] == [0, 0, 0, 0, 1]


def test_long_results_outlast_their_world_and_later_shots():
    scene = space(Plane((0, 0, 0), (0, 0, 1), surface=surface(0.99)), gravity=G)
    ball, world = Ball(0.1, 0.03), World(scene)
    world.add(ball, at(0, 0, 1.03))
    results = [world.run(), simulate(ball, at(0, 0, 1.03), scene).events]
    del world
    for height in (0.5, 9):
        other = World(scene)
        other.add(ball, at(0, 0, height))
        assert len(other.run()) == len(simulate(ball, at(0, 0, height), scene).events)
    times = np.sqrt(2 / G) * (2 * np.cumsum(0.99 ** np.arange(600)) - 1)
    for events in results:
        assert [event.time for event in events[:600]] == pytest.approx(times, abs=1e-9)
