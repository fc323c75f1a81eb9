"""Large piles that tests and benchmarks share."""

import itertools

import numpy as np
from scipy.spatial import KDTree

from carom import Ball, Launch, Plane, Scene, Surface, World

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
