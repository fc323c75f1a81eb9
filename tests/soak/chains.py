"""Chains of strings and rods, which driven solids, motors and growing balls try to stretch."""

import numpy as np

from carom import Ball, Box, Capsule, Hinge, InputError, Launch, Scene, Slider, Surface, World

from .laws import Sightings, outline
from .mechanisms import check_tethers

_FRAMES, _DURATION = 20, 0.5
_MOST_STRETCH = 0.02
"""Radii, as docs/mechanisms.md gives it for a chain that is pulled nearly straight."""


def _hang_chain(world, random):
    """From the origin, and sometimes on to a second anchor."""
    place, above, rods = np.zeros(3), (0, 0, 0), random.choice([0, 0.5, 1])
    flat, radius = random.integers(2), random.uniform(0.02, 0.05)
    for _ in range(random.choice([1, 2, 3, 6])):
        link = random.normal((0, 0, -0.2), 0.04 * random.integers(2), 3) * (1, flat, 1)
        if np.linalg.norm(link) < 2.1 * radius:
            link = np.array([0, 0, -0.2])
        place = place + link
        ball = Ball(10 ** random.uniform(-1, 0), radius, restitution=random.choice([0, 0.6, 1]))
        name = world.add(ball, Launch((0, 0, 0), position=place))
        world.tether(name, above, np.linalg.norm(link), rigid=bool(random.uniform() < rods))
        above = name
    if random.uniform() < 0.4:
        world.tether(above, place - (0, 0, 0.2), 0.2 * random.choice([1, 1.1]))


def _pusher(random, target, radius):
    """A solid that starts just clear of a ball, and the way to that."""
    way = random.normal(size=3) * [(1, 1, 1), (1, 0, 1), (1, 0, 0), (0.05, 0, 1)][random.integers(4)]
    way /= np.linalg.norm(way)
    side, middle = np.cross(way, (0, 1, 0)), target - way * (radius + 0.06)
    options = {
        "name": "pusher",
        "surface": Surface(restitution=random.choice([0, 0.7]), friction=random.choice([0, 1])),
    }
    drive = random.choice(["move", "turn", "slider", "hinge"])
    if drive == "slider":
        options["joint"] = Slider(way, 10 ** random.uniform(-1, 1))
    elif drive != "move":
        options["pivot"] = middle + side / np.linalg.norm(side) * 0.4
        options["joint"] = Hinge(np.cross(way, side), 10 ** random.uniform(-2, 0)) if drive == "hinge" else None
    if random.integers(2):
        return Capsule(middle - np.eye(3)[1] / 2, middle + np.eye(3)[1] / 2, 0.02, **options), drive, way, side
    tilt = np.degrees(np.arctan2(way[0], way[2]))
    return Box(middle, (1, 1, 0.02), rotation_deg=(0, tilt, 0), **options), drive, way, side


def random_chain(seed):
    """The world, and what to do to it before each frame."""
    random = np.random.default_rng(seed)
    world = World(Scene(air=None, ground=None))
    _hang_chain(world, random)
    name = str(random.choice(world.names))
    radius = world.ball(name).radius
    solid, drive, way, side = _pusher(random, world.state(name).position, radius)
    speed, force, axis = 10 ** random.uniform(-0.5, 1), 10 ** random.uniform(1, 3), np.cross(way, side)
    try:
        world.add_solid(solid)
    except InputError:
        drive = None
    if drive == "move":
        world.move("pusher", way * speed)
    elif drive == "turn":
        world.turn("pusher", axis * speed / 0.4)
    if random.uniform() < 0.3:
        world.resize(name, radius * random.uniform(1.5, 8), over=random.uniform(0.1, 1))

    def drive_on(each):
        if drive in ("slider", "hinge"):
            each.push("pusher", way * force * (drive == "slider"), torque=axis * force * 0.4)

    return world, drive_on


def check_random_chain(seed):
    world, drive_on = random_chain(seed)
    whole, sightings, events = world.copy(), Sightings(), []
    for _ in range(_FRAMES):
        drive_on(world)
        events += world.advance(_DURATION / _FRAMES)
        assert world.status != "budget", f"out of budget at {world.time}"
        sightings.note(world, world.scene.solids)
        check_tethers(world, _MOST_STRETCH)
    sightings.check()
    drive_on(whole)
    assert outline(whole.advance(_DURATION)) == outline(events), "frames change the events"
    assert np.array_equal(whole.positions, world.positions), "frames change the end"
