"""Jars of balls on two layers, which are placed, grown, shrunk and merged at random."""

import pickle
from contextlib import suppress

import numpy as np

from carom import Ball, Capsule, InputError, Launch, Revolved, Scene, Surface, World

from .distances import distances

_DEEPEST = 0.05
"""Radii, as in any heap."""


def _jar(random, size):
    glass = Surface(restitution=random.uniform(0, 0.5), friction=random.uniform(0, 0.8), rolling=0.03)
    wall = Revolved(np.multiply([(0, 0), (1, 0), (1, 60)], size), name="jar", surface=glass)
    probe = Capsule((0, 0, 0.5 * size), (0, 0, size), 0.2 * size, name="probe", touch=True)
    world = World(Scene(gravity=9.81 * size, air=None, ground=None, solids=[wall], sensors=[probe]))
    for number in range(random.choice([3, 12, 50])):
        ball = Ball(random.uniform(1, 3), random.uniform(0.15, 0.3) * size, restitution=0.2, friction=0.3)
        start = np.multiply([*random.uniform(-0.45, 0.45, 2), 0.4 + 0.3 * number], size)
        layers = {"layer": "b", "ignores": ["a"]} if number % 4 == 0 else {"layer": "a"}
        with suppress(InputError):
            world.add(ball, Launch((0, 0, 0), position=start), name=f"{layers['layer']}{number}", **layers)
    return world, probe


def _edit(worlds, random, size):
    first = worlds[0]
    name, other = map(str, random.choice(first.names, 2))
    kind, radius, over = random.integers(4), random.uniform(0.1, 0.45) * size, random.choice([0, 0.3])
    position = first.state(other).position
    for world in worlds:
        with suppress(InputError):
            if kind == 0 and name != other:
                world.remove(other)
            if kind <= 1:
                world.place(name, position)
            if kind != 1:
                world.resize(name, radius, over=over)


def _check_room(world, size):
    centres, radii, layers = world.positions, world.radii, np.array([name[0] for name in world.names])
    gaps = (np.linalg.norm(centres[:, None] - centres, axis=2) - radii[:, None] - radii) / np.minimum(
        radii[:, None], radii
    )
    meet = (layers[:, None] == layers) & ~np.eye(len(radii), dtype=bool)
    assert gaps[meet].min(initial=0) > -_DEEPEST, f"an overlap of {-gaps[meet].min():.2g} radii at {world.time}"
    clear = np.minimum(size - np.hypot(*centres.T[:2]), centres[:, 2]) / radii - 1
    assert clear.min() > -_DEEPEST, f"a ball is {-clear.min():.2g} radii into the jar at {world.time}"


def _touching(world, probe):
    """`within` would also count a ball that has just left, as it allows for rounding."""
    apart = distances(world.positions, probe, world.radii.max())
    return {name for name, touches in zip(world.names, apart < world.radii, strict=True) if touches}


def check_random_jar(seed):
    random = np.random.default_rng(seed)
    size = 10 ** random.uniform(-1.5, 1)
    world, probe = _jar(random, size)
    world.advance(2)
    twin = world.copy()
    for _ in range(8):
        _edit((world, twin), random, size)
        inside = _touching(world, probe)
        for _ in range(4):
            _check_room(world, size)
            for event in world.advance(0.05):
                if event.other == "probe":
                    assert (event.ball in inside) == (event.kind == "exit"), f"a second {event.kind} at {event.time}"
                    inside ^= {event.ball}
            assert world.status != "budget", f"out of budget at {world.time}"
        assert inside == _touching(world, probe), f"the sensor missed a ball by {world.time}"
        twin = pickle.loads(pickle.dumps(twin))
        twin.run(world.time)
        for part in ("positions", "orientations", "radii"):
            assert np.array_equal(getattr(twin, part), getattr(world, part)), f"frames or saves changed {world.time}"
