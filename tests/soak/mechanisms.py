"""Random hinges, sliders and tethers among balls, and a water wheel."""

import math

import numpy as np

from carom import Ball, Box, Capsule, Cylinder, Hinge, InputError, Launch, Plane, Scene, Slider, Surface, World

from .laws import Sightings, energy, outline

G, FRAMES = 9.81, 40
MOST_GAIN = 5e-5
"""Of the energy that the scene could give up. Within a step of 0.01 rad, a reading dips by a quarter of its square."""
MARBLE = Ball(mass=0.01, radius=0.01, restitution=0.3, friction=0.3, rolling=0)
WHEEL_INERTIA, WHEEL_DAMPING, WIRE = 0.05, 0.05, 0.004


def joint_energy(world):
    total = 0.0
    for solid in {it.name: it for it in world.scene.solids if it.joint}.values():
        joint, pose = solid.joint, world.pose(solid.name)
        inertia = joint.inertia if isinstance(joint, Hinge) else joint.mass
        rise = pose.apply(solid.center)[2] - solid.center[2] if joint.mass else 0
        total += (inertia * pose.speed**2 + joint.spring * pose.position**2) / 2 + joint.mass * G * rise
    return total


def _surface(random):
    return Surface(restitution=random.choice([0, 0.5, 0.9, 1]), friction=random.choice([0, 0.2, 0.8]))


def _fill(world, random, count, low, high):
    for _ in range(count):
        ball = Ball(
            10 ** random.uniform(-1.5, 0),
            random.uniform(0.03, 0.06),
            restitution=random.choice([0.2, 0.8, 1]),
            friction=random.choice([0, 0.3]),
        )
        try:
            world.add(ball, Launch(random.normal(0, 1, 3), position=random.uniform(low, high)))
        except InputError:
            continue


def _tie(world, random, anchor_near):
    for index, (name, place) in enumerate(zip(world.names, world.positions, strict=True)):
        if random.uniform() < 0.4:
            other = random.integers(index) if index and random.integers(2) else None
            end = anchor_near(place) if other is None else world.positions[other]
            rigid = bool(random.integers(3) == 0)
            length = np.linalg.norm(place - end) * (1 if rigid else random.choice([1, 1.2]))
            world.tether(name, end if other is None else world.names[other], length, rigid=rigid)


def random_mechanism(seed):
    random = np.random.default_rng(seed)
    solids = [Plane(-0.6 * way, way, surface=_surface(random)) for way in (*np.eye(3)[:2], *-np.eye(3)[:2])]
    for _ in range(random.integers(1, 4)):
        centre, axis = random.uniform((-0.3, -0.3, 0.25), (0.3, 0.3, 0.6)), random.normal(size=3)
        axis = axis if random.integers(2) else np.eye(3)[random.integers(3)]
        mass, pace, damped = 10 ** random.uniform(-1, 0.5), random.choice([0, 5, 20]), random.choice([0, 2])
        if random.integers(2):
            inertia, limits = mass * 0.04, [None, (-30, 40), (0, 90)][random.integers(3)]
            joint = Hinge(
                axis, inertia, mass=mass, spring=inertia * pace**2, damping=inertia * damped, limits_deg=limits
            )
        else:
            joint = Slider(axis, mass, spring=mass * pace**2, damping=mass * damped, limits=(-0.15, 0.1))
        size, pivot = (*random.uniform(0.2, 0.6, 2), 0.02), centre + random.normal(0, 0.05, 3).clip(-0.115, 0.115)
        solids.append(Box(centre, size, pivot=pivot, joint=joint, surface=_surface(random)))
    world = World(Scene(air=None, ground=_surface(random), solids=solids))
    _fill(world, random, random.integers(1, 8), (-0.4, -0.4, 0.3), (0.4, 0.4, 1.2))
    _tie(world, random, lambda place: place + random.normal((0, 0, 0.3), 0.15))
    return world


def check_tethers(world, most=2e-3):
    for name, (ball, anchor, length, rigid) in world.tethers.items():
        end = world.state(anchor).position if isinstance(anchor, str) else anchor
        stretch = (np.linalg.norm(world.state(ball).position - end) - length) / world.ball(ball).radius
        assert (abs(stretch) if rigid else stretch) < most, f"{name} is stretched by {stretch:.2g} at {world.time}"


def _watch(world, duration, also=lambda: None):
    whole, sightings, events = world.copy(), Sightings(), []
    least = energy(world) + joint_energy(world)
    scale = abs(least) + sum(solid.joint.mass for solid in world.scene.solids if solid.joint)
    for _ in range(FRAMES):
        events += world.advance(duration / FRAMES)
        assert world.status != "budget", f"out of budget at {world.time}"
        sightings.note(world, world.scene.solids)
        check_tethers(world)
        also()
        gain = energy(world) + joint_energy(world) - least
        assert gain <= MOST_GAIN * scale, f"gain of {gain / scale:.2g} at {world.time}"
        least += min(gain, 0)
    sightings.check()
    assert outline(whole.advance(duration)) == outline(events), "frames change the events"
    assert np.array_equal(whole.positions, world.positions), "frames change the end"


def check_random_mechanism(seed):
    _watch(random_mechanism(seed), 2)


def check_random_carousel(seed):
    """Nothing outside has a moment about the upright axis, so the angular momentum about it is kept."""
    random = np.random.default_rng(seed)
    inertia = 10 ** random.uniform(-2, 0)
    part = {
        "name": "carousel",
        "joint": Hinge((0, 0, 1), inertia),
        "pivot": (0, 0, 0),
        "spin": (0, 0, random.normal(0, 2)),
    }
    solids = [
        Cylinder((0, 0, 0.05), 0.8, 0.1, surface=_surface(random), **part),
        Box((0, 0, 0.2), (1.4, 0.02, 0.2), surface=_surface(random), **part),
    ]
    world = World(Scene(air=None, ground=Surface(restitution=0.5), solids=solids))
    _fill(world, random, random.integers(1, 7), (-0.4, -0.4, 0.17), (0.4, 0.4, 0.5))
    _tie(world, random, lambda place: np.array([0, 0, 0.6]))

    def shares():
        balls = map(world.ball, world.names)
        own = zip(balls, np.cross(world.positions, world.velocities)[:, 2], world.spins[:, 2], strict=True)
        return np.array(
            [
                inertia * world.pose("carousel").speed,
                *(it.mass * (moment + it.inertia * it.radius**2 * spin) for it, moment, spin in own),
            ]
        )

    start = shares()

    def check_momentum():
        change = (shares().sum() - start.sum()) / (np.abs(start).sum() + np.abs(shares()).sum())
        assert abs(change) < 1e-3, f"angular momentum has changed by {change:.2g} at {world.time}"

    _watch(world, 1.5, check_momentum)


def wheel_wires():
    """The (x, z) ends of the wheel's twelve buckets, about its axle, and of the hopper and floor around it."""

    def at(radius, degrees):
        return radius * math.cos(math.radians(degrees)), radius * math.sin(math.radians(degrees))

    buckets = [
        wire
        for turn in range(0, 360, 30)
        for wire in (
            (at(0.18, turn), at(0.18, turn + 30)),
            (at(0.18, turn), at(0.25, turn)),
            (at(0.25, turn), at(0.3, turn + 12)),
        )
    ]
    hopper = [((0.15 + side * 0.055, 0.34), (0.15 + side * 0.3, 0.7)) for side in (1, -1)]
    hopper += [((0.15 + side * 0.3, 0.7), (0.15 + side * 0.3, 1.3)) for side in (1, -1)]
    basin = [((-0.8, 0.0), (-0.8, -0.7)), ((-0.8, -0.7), (0.8, -0.7)), ((0.8, -0.7), (0.8, 0.0))]
    return buckets, hopper + basin


def marble_places(count):
    return np.array(
        [(-0.125 + 0.0215 * (n % 26) + 0.005 * (n // 26 % 2), 0, 0.72 + 0.021 * (n // 26)) for n in range(count)]
    )


def water_wheel(count=500):
    surface, joint = Surface(restitution=0.3, friction=0.3), Hinge((0, 1, 0), WHEEL_INERTIA, damping=WHEEL_DAMPING)
    options = {"name": "wheel", "joint": joint, "pivot": (0, 0, 0)}, {"name": "frame"}
    solids = [
        Capsule((a[0], 0, a[1]), (b[0], 0, b[1]), WIRE, surface=surface, **given)
        for wires, given in zip(wheel_wires(), options, strict=True)
        for a, b in wires
    ]
    world = World(Scene(air=None, ground=None, solids=solids))
    for place in marble_places(count):
        world.add(MARBLE, Launch((0, 0, 0), position=place))
    return world
