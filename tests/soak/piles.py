"""Large piles: parts that tests and benchmarks share, and random ones that are kicked, thinned out and stirred."""

import itertools

import numpy as np
from scipy.spatial import KDTree

from carom import Ball, Box, Capsule, Cylinder, Launch, Plane, Scene, Surface, World

from .distances import distances
from .laws import energy

MOST_OVERLAP = 0.05
"""Radii."""
RADIUS = 0.01
BEAD = Ball(0.01, RADIUS, restitution=0.3, friction=0.3)
ROUGH = Surface(restitution=0.3, friction=0.3, rolling=0)


def lattice(count, columns, rows=1, pitch=2.4 * RADIUS, height=0.05, seed=0):
    """Layers of places around the z axis, each a little out of line. With one row, all have y = 0."""
    x, y, z = np.unravel_index(np.arange(count), (columns, rows, count), order="F")
    places = np.column_stack([x - (columns - 1) / 2, y - (rows - 1) / 2, z]) * pitch + (0, 0, height)
    return places + np.random.default_rng(seed).uniform(-0.06, 0.06, (count, 3)) * (pitch, pitch * (rows > 1), pitch)


def sides(width, depth=None, surface=ROUGH):
    """Planes around the z axis. Without a depth there are two."""
    spans = [((1, 0, 0), width)] + [((0, 1, 0), depth)] * (depth is not None)
    return [
        Plane(np.multiply(axis, -sign * span / 2), np.multiply(axis, sign), surface=surface)
        for axis, span in spans
        for sign in (1, -1)
    ]


def filled(places, solids, balls=(BEAD,), **options):
    world = World(Scene(**{"air": None, "ground": ROUGH, "solids": solids} | options))
    for place, ball in zip(places, itertools.cycle(balls)):
        world.add(ball, Launch((0, 0, 0), position=place))
    return world


def deepest_pair(places, radii):
    """The greatest overlap of two balls, in radii of the smaller."""
    radii = np.broadcast_to(radii, len(places))
    one, other = KDTree(places).query_pairs(2 * radii.max(), output_type="ndarray").T
    depths = radii[one] + radii[other] - np.linalg.norm(places[one] - places[other], axis=1)
    return (depths / np.minimum(radii[one], radii[other])).max(initial=0)


def random_pile(random):
    """Returns the world, half the room's width, and the time of a fall of one radius."""
    radius, flat = 10 ** random.uniform(-2.5, -0.5), random.uniform() < 0.5
    columns, count = random.integers(6, 14) if flat else random.integers(3, 6), random.integers(70, 260)
    half = 1.3 * radius * columns
    places = lattice(count, columns, 1 if flat else columns, 2.4 * radius, 8 * radius, random.integers(1000))
    top = places[:, 2].max() + 4 * radius

    def surface():
        return Surface(
            restitution=random.uniform(0, 0.7), friction=random.uniform(0, 1), rolling=random.choice([0, 0.1])
        )

    size, middle = np.array([2 * half, 2 * half, top]), np.array([0, 0, top / 2])
    solids = [
        Box(middle + side * axis * size, size * (1 - axis), surface=surface())
        for axis in np.eye(3)
        for side in (-0.5, 0.5)
    ]
    x = random.uniform(-0.5, 0.5, 2) * half
    solids.append(Capsule((x[0], 0, 4 * radius), (x[1], 0, 4 * radius), radius / 2, name="bar", surface=surface()))
    solids.append(Cylinder((x[1], 0, radius), radius, 2 * radius, name="post", surface=surface()))
    zone = Box((0, 0, 0), (half, half, 12 * radius), name="zone")
    world = World(Scene(air=None, ground=None, solids=solids, sensors=[zone]))
    kinds = [
        Ball(10 ** random.uniform(-1, 1), radius * share, restitution=random.uniform(0, 0.8), friction=random.uniform())
        for share in [1, *random.uniform(0.4, 1, random.integers(3))]
    ]
    for place in places:
        world.add(kinds[random.integers(len(kinds))], Launch((0, 0, 0), position=place))
    return world, half, np.sqrt(radius / 9.81)


def _meddle(world, random, half, beat):
    """Returns whether a solid has been set moving."""
    name, flat = random.choice(world.names), not world.positions[:, 1].any()
    match random.integers(5):
        case 0:
            world.kick(name, random.normal(0, 10 ** random.uniform(-1, 1) * half / beat, 3) * (1, not flat, 1))
        case 1:
            world.remove(name)
        case 2:
            world.turn("bar", (0, random.normal(0, 0.2 / beat), 0), by_deg=40)
            return True
    return False


def check_random_pile(seed):
    random = np.random.default_rng(seed)
    world, half, beat = random_pile(random)
    stirred = False
    for _ in range(8):
        radii = np.array([world.ball(name).radius for name in world.names])
        twin, last = world.copy(), energy(world)
        for _ in range(6):
            world.advance(beat * random.uniform(0.1, 2))
            places, now = world.positions, energy(world)
            assert world.status != "budget"
            assert stirred or now <= last * (1 + 1e-6), f"gain of {now / last - 1:.2g} at {world.time}"
            assert deepest_pair(places, radii) < MOST_OVERLAP, f"balls overlap at {world.time}"
            assert (np.abs(places[:, :2]) < half).all(), f"a ball is out at {world.time}"
            for solid in world.scene.solids:
                pose = world.pose(solid.name)
                apart = distances((places - pose.apply([(0, 0, 0)])) @ pose.rotation, solid, radii.max())
                assert (apart > (1 - MOST_OVERLAP) * radii).all(), f"overlap with {solid.name} at {world.time}"
            last = now
        twin.run(world.time)
        assert twin.positions.tobytes() == world.positions.tobytes(), f"frames changed the result at {world.time}"
        stirred |= _meddle(world, random, half, beat)
