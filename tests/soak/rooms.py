"""Closed rooms with flat and simply rounded obstacles, and pool breaks."""

import itertools
from contextlib import suppress
from dataclasses import replace

import numpy as np

from carom import (
    Aero,
    Air,
    Ball,
    Box,
    Capsule,
    Curve,
    Cylinder,
    InputError,
    Launch,
    Mesh,
    Scene,
    Surface,
    World,
    billiards,
)

from .laws import check_overlaps, outline, watch


def _plain_surface(random):
    restitution = random.choice([0, 1, random.uniform(), random.uniform()])
    friction, rolling = (random.choice([0, random.uniform(0, 1.2)], p=[0.3, 0.7]), random.choice([0, 0.02, 0.2]))
    rebound = random.choice([0, random.uniform()])
    return Surface(restitution=restitution, friction=friction, rolling=rolling, tangential_restitution=rebound)


def random_surface(random):
    surface = _plain_surface(random)
    (turf,) = random.spawn(1)  # so that a seed keeps its scene
    if turf.uniform() < 0.2:
        curve = Curve(turf.uniform(0, 1, 3), speed=[0, 3, 20])
        return replace(surface, restitution=curve, give=turf.choice([0, 1, 10]))
    return surface


def random_obstacle(random, size, **options):
    place, other = random.uniform(0, size, (2, 3))
    match random.integers(4):
        case 0:
            sides = random.uniform(0, size / 2, 3) * (random.uniform(size=3) > 0.2)
            return Box(place, sides, rotation_deg=random.choice([0, 1]) * random.uniform(0, 90, 3), **options)
        case 1:
            return Capsule(place, other, random.choice([0, size / 20]), **options)
        case 2:
            return Cylinder(place, size / 8, random.uniform(0.01, 0.5) * size, **options)
    return Mesh(random.uniform(0, size, (5, 3)), [(0, 1, 2), (0, 2, 3), (0, 3, 4)], **options)


def random_room(random, size):
    """Walls of no thickness, so that a ball could get out, and would then stay out."""
    contact = random_surface(random)
    if random.uniform() < 0.5:
        corners = size * np.array(list(itertools.product((0, 1), repeat=3)))
        quads = [(0, 1, 3, 2), (4, 5, 7, 6), (0, 1, 5, 4), (2, 3, 7, 6), (0, 2, 6, 4), (1, 3, 7, 5)]
        return [Mesh(corners, [face for a, b, c, d in quads for face in ((a, b, c), (a, c, d))], surface=contact)]
    return [
        Box(size * (0.5 + side * axis), size * (1 - axis), surface=contact)
        for axis in np.eye(3)
        for side in (-0.5, 0.5)
    ]


def add_random_ball(world, random, size, speed, smallest=0.02):
    """Unless its place is taken."""
    radius, contact = size * random.uniform(smallest, 0.15), _plain_surface(random)
    ball = Ball(
        4000 * radius**3 * 10 ** random.uniform(-1, 0),
        radius,
        inertia=random.choice([2 / 5, 2 / 3]),
        aero=Aero(drag=0.4, lift_slope=0.5),
        restitution=contact.restitution,
        friction=contact.friction,
    )
    motion = speed * random.normal(0, 0.5, (2, 3))
    spin = np.clip(motion[1] / radius, -1e5, 1e5)
    launch = Launch(motion[0], position=random.uniform(radius, size - radius, 3), spin=spin)
    with suppress(InputError):
        world.add(ball, launch)


def random_world(seed):
    """A closed room of random size with obstacles and balls at 0.01 to 10,000 m/s: (world, size, duration)."""
    random = np.random.default_rng(seed)
    size, speed = 10 ** random.uniform(-1, 1), 10 ** random.uniform(-2, 4)
    solids = random_room(random, size) + [
        random_obstacle(random, size, surface=random_surface(random)) for _ in range(random.integers(5))
    ]
    if random.uniform() < 0.15:
        solids.append(random_obstacle(random, size, name="bat", surface=random_surface(random)))
    sensors = [Cylinder(random.uniform(0, size, 3), size / 4, size / 2), Box([size / 2] * 3, [size / 3] * 3)]
    air = Air() if random.uniform() < 0.25 else None
    world = World(Scene(gravity=random.choice([0, 9.81, 9.81]), air=air, ground=None, solids=solids, sensors=sensors))
    for _ in range(random.choice([1, 2, 4, 8, 16, 45], p=[0.2, 0.2, 0.25, 0.25, 0.08, 0.02])):
        add_random_ball(world, random, size, speed)
    if solids[-1].name == "bat":
        world.move("bat", random.normal(0, min(speed, size), 3))
    return world, size, min(2.0, 30 * size / speed)


def check_random_world(seed):
    world, size, duration = random_world(seed)
    twin, driven = world.copy(), world.scene.solids[-1].name == "bat"
    events = watch(world, duration, frames=5, conservative=not driven)
    assert ((world.positions > 0) & (world.positions < size)).all(), "a ball escaped"
    assert outline(twin.run(world.time)) == outline(events), "frames changed the events"
    assert np.array_equal(twin.positions, world.positions), "frames changed the end"
    times = [event.time for event in events]
    assert times == sorted(times), "events are out of order"


def check_random_break(seed):
    random = np.random.default_rng(seed)
    world = billiards.rack(seed=seed, gap=random.choice([0, 1e-4]))
    heading = random.normal(0, 0.06)
    world.kick(
        "cue", random.uniform(1, 15) * np.array([np.cos(heading), np.sin(heading), 0]), spin=random.normal(0, 60, 3)
    )
    watch(world, 1, frames=3)
    world.run()
    assert world.status == "rest", f"ended as {world.status}"
    check_overlaps(world)
    assert np.allclose(world.positions[:, 2], world.positions[:, 2].min(initial=1), atol=1e-5), (
        "a ball is off the cloth"
    )
