"""Worlds caught in every kind of state, for tests of saving."""

import numpy as np

from carom import (
    Air,
    Ball,
    Box,
    Capsule,
    Cylinder,
    Hinge,
    Launch,
    Mesh,
    Plane,
    Revolved,
    Scene,
    Slider,
    Surface,
    Terrain,
    World,
    billiards,
    set_down,
)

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


def a_course():
    """Curved ground and every sort of edit, caught in the middle of a turn."""
    x, y = np.mgrid[-2:2:21j, -2:2:21j]
    bumper = Surface(restitution=0.5, friction=0.1, kick=1)
    solids = [
        Terrain(
            0.02 * x * x * (1 + 0.2 * y), (4, 4), holes=[(1, 0, 0.1)], regions=[((0, 1, 0.4), "sand")], surface=RUBBER
        ),
        Revolved(
            [(0, 0), (0.3, 0.03), (0.6, 0.15), (0.8, 0.4)],
            center=(4, 0, 0.1),
            smooth=True,
            spin=(0, 0, 2),
            surface=RUBBER,
        ),
        Box((0.5, -1, 0), (0.1, 0.5, 1), breaks_after=2, surface=bumper, name="brick"),
        Box((-0.5, 0, 0), (0, 4, 1), one_way=(1, 0, 0), surface=RUBBER, name="gate"),
    ]
    world = World(Scene(ground=RUBBER, solids=solids))
    for place, velocity in (((-1, 0), 1.6), ((-1, 1), 1), ((0, -1), 2), ((4.2, 0.2), 0.5)):
        world.add(MARBLE, Launch((velocity, 0, 0), position=set_down(MARBLE, *place, world)))
    world.advance(0.3)
    world.remove(world.add_solid(Box((9, 9, 0), (1, 1, 1), surface="steel")))
    world.add_solid(Capsule((0, -0.5, 0.05), (0.8, -0.5, 0.05), 0.01, name="flipper", surface="wood"))
    world.add_sensor(Cylinder((1, 0, -0.1), 0.1, 0.1, name="cup", captures=True))
    world.place("gate", (0.1, 0, 0), rotation_deg=(0, 0, 5))
    world.turn("flipper", (0, 0, 2), pivot=(0, -0.5, 0), by_deg=80)
    world.set(gravity=(0.2, 0, -9), air=Air(wind=(0, 1, 0)))
    world.advance(0.2)
    return world


def a_large_pile():
    """In mid-step, with balls that are pinned, loose, just removed and about to land."""
    world, chance = World(Scene(air=None, ground=RUBBER, solids=pen(0.16))), np.random.default_rng(0)
    bead = Ball(0.02, 0.05, restitution=0.2, friction=0.4)
    for level in range(36):
        for x in (-0.053, 0.053):
            height = 0.06 + 0.105 * level + 0.6 * max(level - 31, 0) ** 2
            world.add(
                bead, Launch((0, 0, 0), position=(x + chance.uniform(-0.002, 0.002) + level % 2 * 0.04, 0, height))
            )
    world.advance(1.2345)
    world.remove("ball-60")
    return world


def a_yard():
    """Every shape, as the programs in .ci/hosts build it in C, C# and JavaScript."""
    solids = [
        Terrain(
            [(0.3, 0.1, 0.3), (0.1, -0.1, 0.1), (0.3, 0.1, 0.4)], (4, 4), holes=[(0.5, 0.5, 0.1, 0.2)], surface="green"
        ),
        Revolved([(0, 0), (0.3, 0.03), (0.6, 0.15), (0.8, 0.4)], center=(1, -1, 0.6), smooth=True),
        Mesh([(-1, -1, 0.6), (0, -1, 0.5), (-1, 0, 0.5)], [(0, 1, 2)]),
        Box((0, 1, 0.6), (1, 1, 0.1), rotation_deg=(10, 0, 30), breaks_after=3),
        Capsule((0, 0, 0.2), (1, 0, 0.2), 0.05, surface=Surface(restitution=0.5), name="arm"),
    ]
    world = World(Scene(solids=solids, sensors=[Cylinder((-1, 1, 0.5), 0.3, 0.3, captures=True)]))
    for n in range(25):
        launch = Launch((0, 0, 0), position=(n % 5 * 0.5 - 1, n // 5 * 0.5 - 1, 1.5), spin=(n, 0, 5))
        world.add(("golf", "table-tennis", Ball(0.1, 0.05, restitution=0.5))[n % 3], launch)
    world.turn("arm", (0, 0, 1), by_deg=90)
    world.advance(0.25)
    return world


def a_fair():
    """Joints, a pendulum, a chain that a press is about to pull straight, and a ball that is growing among others."""
    solids = [
        Box((0, 0, 0.2), (1, 0.3, 0.02), joint=Hinge((0, 1, 0), 0.01, limits_deg=(-15, 15)), name="see-saw"),
        Box((0, 1, 0.3), (0.3, 0.3, 0.02), joint=Slider((0, 0, 1), 0.1, spring=30, damping=0.5), name="pan"),
        Box((0, 3, 1.7), (0.02, 1, 2), velocity=(0.9, 0, 0), surface=RUBBER, name="press"),
    ]
    world, still = World(Scene(ground=RUBBER, solids=solids)), (0, 0, 0)
    for place in ((0.3, 0, 0.27), (-0.4, 0, 0.6), (0, 1, 0.5), (2, 0, 0.05), (2.11, 0, 0.05), (2, 0.12, 0.05)):
        world.add(MARBLE, Launch(still, position=place))
    world.tether(world.add("tennis", Launch((0, 1, 3), position=(-2, 0, 2), spin=(0, 90, 0))), (-2.5, 0, 2), 0.5)
    above = (0.1, 3, 2)
    for link in (1, 2, 3):
        ball = world.add(MARBLE, Launch(still, position=(0.1, 3, 2 - 0.2 * link)))
        world.tether(ball, above, 0.2, rigid=link == 2)
        above = ball
    world.resize("ball-4", 0.12, over=0.8)
    world.advance(0.35)
    return world


def a_landscape():
    """Tables large enough to be left out of the engine's section, in places that are not in the scene's order."""
    chance, steps = np.random.default_rng(0), np.arange(150)
    strip = np.column_stack([steps * 0.02, steps % 2, 1 + 0.01 * np.sin(steps)]), steps[:-2, None] + np.arange(3)
    heights = chance.uniform(0.1, 0.11, (2, 20, 30))
    heights[1, 0, 0] = -0.0
    world = World(Scene(solids=[Box((9, 9, 0), (1, 1, 1), name="first"), Mesh(*strip)]))
    world.remove("first")
    for place, grid in enumerate(heights):
        world.add_solid(Terrain(grid, (4, 4), center=(5 * place, 0, 0.2)))
    for x in (-1, 1, 5):
        world.add(MARBLE, Launch((0.3, 0, 0), position=(x, 0.5, 1.2)))
    world.advance(0.3)
    return world


_MAKERS = World, a_break, flights, a_pile, a_large_pile, a_workshop, a_gas, a_course, a_yard, a_fair, a_landscape
BUSY = {make.__name__: make for make in _MAKERS}


def future(world):
    """Every bit of what comes next, with a ball added on the way."""
    events = world.advance(1 / 60) + world.advance(0.2)
    world.add(MARBLE, Launch((0, 0, -1), position=(0, 0, 30)))
    events += world.advance(0.8)
    states = [(event.time, event.kind, event.ball, event.other, event.after.velocity.tolist()) for event in events]
    return repr((states, world.time, world.names, world.positions.tolist(), world.spins.tolist()))
