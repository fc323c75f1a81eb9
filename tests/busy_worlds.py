"""Worlds caught in every kind of state, for tests of saving."""

import numpy as np

from carom import Air, Ball, Box, Capsule, Cylinder, Launch, Mesh, Plane, Scene, Surface, World, billiards

RUBBER = Surface(restitution=0.5, friction=0.4, rolling=0.02)
MARBLE = Ball(0.02, 0.05, restitution=0.6, friction=0.2)


def pen(half_side):
    normals = ((1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0))
    return [Plane(np.multiply(normal, -half_side), normal, surface=RUBBER) for normal in normals]


def a_break():
    world = billiards.rack(seed=1, gap=0)
    world.kick("cue", (12, 0.05, 0))
    world.advance(0.5)
    return world


def flights():
    world = World(Scene(air=Air(wind=(-3, 2, 0))))
    for row, ball in enumerate(("soccer", "golf", "tennis")):
        world.add(ball, Launch.aimed(20, 10 + 9 * row, sidespin_rpm=500, position=(0, 5 * row, 0.2)))
    for _ in range(47):
        world.advance(1 / 61)
    return world


def a_pile():
    world, chance = World(Scene(air=None, ground=RUBBER, solids=pen(0.11))), np.random.default_rng(0)
    for level in range(10):
        world.add(MARBLE, Launch((0, 0, 0), position=(*chance.uniform(-0.05, 0.05, 2), 0.06 + 0.11 * level)))
    world.advance(0.9)
    return world


def a_workshop():
    """Every shape, with a moved bat, a moving sensor, and captured and removed balls."""
    solids = [
        Box((-1, 0, 0.1), (0.1, 2, 0.4), rotation_deg=(0, 0, 10), name="bat"),
        Capsule((2, -1, 0.1), (2, 1, 0.1), 0.05, surface="steel"),
        Cylinder((1, 1, 0.5), 0.2, 1, surface=RUBBER),
        Mesh([(0, -1, 0), (1, -1, 0.3), (0, -2, 0)], [(0, 1, 2)], name="ramp"),
    ]
    sensors = [
        Cylinder((0, 3, 0), 0.3, 1, name="hole", captures=True),
        Box((0, 0, 0), (1, 1, 1), name="zone", velocity=(0.3, 0, 0)),
    ]
    world = World(Scene(solids=solids, sensors=sensors))
    world.add(MARBLE, Launch((0, 4, 0), position=(0, 2, 0.05)), name="sunk")
    for row in range(5):
        world.add(MARBLE, Launch((1, -0.3, 0), position=(0, 0.2 * row - 0.6, 0.05)))
    world.move("bat", (1.5, 0, 0))
    world.advance(0.3)
    world.remove("ball-2")
    world.add("tennis", Launch((2, 0, 1), position=(0, 0, 1)), name="späť")
    world.move("bat", (1, 0, 0))
    world.advance(0.2)
    world.kick("ball-4", (2, 0, 1))
    return world


def a_gas():
    """Enough balls for a grid, and for more than one word of anything."""
    world = World(Scene(gravity=0, air=None, ground=None, solids=pen(2)))
    chance = np.random.default_rng(0)
    for index in range(100):
        place = (0.3 * (index % 10) - 1.4, 0.3 * (index // 10) - 1.4, 0)
        world.add(Ball(1, 0.05), Launch((*chance.normal(0, 1, 2), 0), position=place))
    world.advance(0.4)
    for name in world.names[::7]:
        world.remove(name)
    return world


BUSY = {make.__name__: make for make in (World, a_break, flights, a_pile, a_workshop, a_gas)}


def future(world):
    """Every bit of what comes next, with a ball added on the way."""
    events = world.advance(1 / 60) + world.advance(0.2)
    world.add(MARBLE, Launch((0, 0, -1), position=(0, 0, 30)))
    events += world.advance(0.8)
    states = [(event.time, event.kind, event.ball, event.other, event.after.velocity.tolist()) for event in events]
    return repr((states, world.time, world.names, world.positions.tolist(), world.spins.tolist()))
