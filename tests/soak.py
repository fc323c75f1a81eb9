"""Random closed scenes and pool breaks, and the laws that must hold in them.

The tests run a few hundred. For a long run with every index checked:

    CAROM_BOUNDSCHECK=1 python tests/soak.py FIRST_SEED COUNT
"""

import functools
import itertools
import sys

import numpy as np
from scipy.spatial.distance import pdist

from carom import (
    Aero,
    Air,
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
    billiards,
)

MOST_OVERLAP = 1e-3
"""Radii."""
MOST_GAIN = 1e-6
"""Of the starting energy."""


def energy(world):
    balls = [world.ball(name) for name in world.names]
    mass, turning = np.array([(ball.mass, ball.inertia * ball.radius**2) for ball in balls]).reshape(-1, 2).T
    kinetic = (world.velocities**2).sum(axis=1) + turning * (world.spins**2).sum(axis=1)
    return float(mass @ (kinetic / 2 + world.scene.gravity * world.positions[:, 2]))


def _from_segments(points, starts, ends):
    """A row for each point and a column for each segment."""
    offsets, sides = points[:, None] - starts, np.subtract(ends, starts)
    shares = np.clip((offsets * sides).sum(-1) / np.maximum((sides * sides).sum(-1), 1e-300), 0, 1)
    return np.sqrt(((offsets - shares[..., None] * sides) ** 2).sum(-1))


@functools.lru_cache(maxsize=16)
def _triangles(mesh):
    """Each triangle's corners, and the matrix that gives a point's two weights and its height over it."""
    corners = mesh.vertices[mesh.faces]
    u, v = (corners[:, 1:] - corners[:, :1]).swapaxes(0, 1)
    normals = np.cross(u, v)
    return corners, np.linalg.inv(np.stack([u, v, normals / np.linalg.norm(normals, axis=1, keepdims=True)], axis=-1))


def _from_mesh(points, mesh):
    corners, frames = _triangles(mesh)
    u, v, height = np.einsum("tij,ptj->ipt", frames, points[:, None] - corners[:, 0])
    faces = np.where((u >= 0) & (v >= 0) & (u + v <= 1), np.abs(height), np.inf)
    edges = _from_segments(points, corners.reshape(-1, 3), corners[:, [1, 2, 0]].reshape(-1, 3))
    return np.minimum(faces.min(axis=1), edges.min(axis=1))


def distances(points, solid):
    """Worked out apart from the kernel."""
    if isinstance(solid, Plane):
        return (points - solid.point) @ solid.normal
    if isinstance(solid, Box):
        outside = np.abs((points - solid.center) @ solid.axes.T) - np.divide(solid.size, 2)
        return np.linalg.norm(np.maximum(outside, 0), axis=1)
    if isinstance(solid, Capsule):
        return _from_segments(points, solid.a, solid.b)[:, 0] - solid.radius
    if isinstance(solid, Cylinder):
        x, y, z = (points - solid.center).T
        return np.hypot(np.maximum(np.hypot(x, y) - solid.radius, 0), np.maximum(np.abs(z) - solid.height / 2, 0))
    return _from_mesh(points, solid)


def deepest_overlap(world):
    """In radii of the smaller ball."""
    points, radii = world.positions, np.array([world.ball(name).radius for name in world.names])
    clearances = [distances(points - world.offset(solid.name), solid) for solid in world.scene.solids]
    clearances += [points[:, 2]] * (world.scene.ground is not None)
    first, second = np.triu_indices(len(radii), 1)
    pairs = (radii[first] + radii[second] - pdist(points)) / np.minimum(radii[first], radii[second])
    return max(np.max(1 - np.array(clearances) / radii, initial=0), pairs.max(initial=0))


def watch(world, duration, frames=100, conservative=True):
    """Advance, checking in every frame that nothing overlaps or gains energy. Returns the events."""
    start = last = energy(world)
    events = []
    for _ in range(frames):
        events += world.advance(duration / frames)
        assert world.status != "budget", f"out of budget at {world.time}"
        assert deepest_overlap(world) < MOST_OVERLAP, f"overlap of {deepest_overlap(world):.2g} at {world.time}"
        gain = energy(world) - last
        last += gain
        assert not conservative or gain <= MOST_GAIN * abs(start), f"gain of {gain / start:.2g} at {world.time}"
    return events


def _surface(random):
    restitution = random.choice([0, 1, random.uniform(), random.uniform()])
    friction, rolling = (random.choice([0, random.uniform(0, 1.2)], p=[0.3, 0.7]), random.choice([0, 0.02, 0.2]))
    rebound = random.choice([0, random.uniform()])
    return Surface(restitution=restitution, friction=friction, rolling=rolling, tangential_restitution=rebound)


def _obstacle(random, size, **options):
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


def _room(random, size):
    """Walls of no thickness, so that a ball could get out, and would then stay out."""
    contact = _surface(random)
    if random.uniform() < 0.5:
        corners = size * np.array(list(itertools.product((0, 1), repeat=3)))
        quads = [(0, 1, 3, 2), (4, 5, 7, 6), (0, 1, 5, 4), (2, 3, 7, 6), (0, 2, 6, 4), (1, 3, 7, 5)]
        return [Mesh(corners, [face for a, b, c, d in quads for face in ((a, b, c), (a, c, d))], surface=contact)]
    return [
        Box(size * (0.5 + side * axis), size * (1 - axis), surface=contact)
        for axis in np.eye(3)
        for side in (-0.5, 0.5)
    ]


def random_world(seed):
    """A closed room of random size with obstacles and balls at 0.01 to 10,000 m/s: (world, size, duration)."""
    random = np.random.default_rng(seed)
    size, speed = 10 ** random.uniform(-1, 1), 10 ** random.uniform(-2, 4)
    solids = _room(random, size) + [
        _obstacle(random, size, surface=_surface(random)) for _ in range(random.integers(5))
    ]
    if random.uniform() < 0.15:
        solids.append(_obstacle(random, size, name="bat", surface=_surface(random)))
    sensors = [Cylinder(random.uniform(0, size, 3), size / 4, size / 2), Box([size / 2] * 3, [size / 3] * 3)]
    air = Air() if random.uniform() < 0.25 else None
    world = World(Scene(gravity=random.choice([0, 9.81, 9.81]), air=air, ground=None, solids=solids, sensors=sensors))
    for _ in range(random.choice([1, 2, 4, 8, 16, 45], p=[0.2, 0.2, 0.25, 0.25, 0.08, 0.02])):
        radius, contact = size * random.uniform(0.02, 0.15), _surface(random)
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
        try:
            world.add(ball, launch)
        except InputError:
            continue
    if solids[-1].name == "bat":
        world.move("bat", random.normal(0, min(speed, size), 3))
    return world, size, min(2.0, 30 * size / speed)


def _outline(events):
    return len(events), events[:20], events[-20:]


def check_random_world(seed):
    world, size, duration = random_world(seed)
    twin, driven = world.copy(), world.scene.solids[-1].name == "bat"
    events = watch(world, duration, frames=5, conservative=not driven)
    assert ((world.positions > 0) & (world.positions < size)).all(), "a ball escaped"
    assert _outline(twin.run(world.time)) == _outline(events), "frames changed the events"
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
    assert deepest_overlap(world) < MOST_OVERLAP, "overlap at rest"
    assert np.allclose(world.positions[:, 2], world.positions[:, 2].min(initial=1), atol=1e-5), (
        "a ball is off the cloth"
    )


if __name__ == "__main__":
    first, count = map(int, sys.argv[1:3])
    failures = 0
    for seed in range(first, first + count):
        try:
            (check_random_world if seed % 5 else check_random_break)(seed)
        except (AssertionError, IndexError) as error:
            failures += 1
            print(f"seed {seed}: {error!r}", flush=True)
    print(f"{count - failures} passed, {failures} failed")
    sys.exit(failures > 0)
