"""Curved ground, chains of bounces, and worlds that change."""

import itertools
import time

import numpy as np

import carom
from benchmarks.timing import FRAME, seconds, show

_CUP = 6, 0.5


def _green(*solids):
    x, y = np.mgrid[-10:10:1000j, -10:10:1000j]
    heights = 0.03 * np.cos(np.pi * x / 2) * np.cos(2 * np.pi * y / 5)
    green = carom.Terrain(heights, (20, 20), holes=[(*_CUP, 0.054)], surface="green")
    cup = carom.Cylinder((*_CUP, green.height(*_CUP) - 0.07), 0.054, 0.06, name="cup", captures=True)
    return carom.Scene(solids=[green, *solids], sensors=[cup])


def putt():
    """A 6 m putt on a terrain of 1,000 x 1,000 heights"""
    scene = _green()
    start = carom.set_down("golf", 0, 0, scene)
    aiming = seconds(lambda: carom.aim("golf", into="cup", position=start, scene=scene), repeats=3)
    launch = carom.aim("golf", into="cup", position=start, scene=scene)[0]
    show("The putt", f"{seconds(lambda: carom.simulate('golf', launch, scene), repeats=51) * 1e3:.2f} ms")
    show("Aiming it", f"{aiming:.2f} s")


def _rolls(count, noise):
    random, (x, y) = np.random.default_rng(0), np.mgrid[-10 : 10 : count * 1j, -10 : 10 : count * 1j]
    heights = 0.03 * np.cos(np.pi * x / 2) * np.cos(2 * np.pi * y / 5) + noise * random.uniform(-0.5, 0.5, x.shape)
    world = carom.World(carom.Scene(solids=[carom.Terrain(heights, (20, 20), surface="green")]))
    for column, row in np.ndindex(6, 5):
        heading, place = random.uniform(0, 2 * np.pi), carom.set_down("golf", 2 * column - 5, 2 * row - 4, world)
        world.add("golf", carom.Launch((2.5 * np.cos(heading), 2.5 * np.sin(heading), 0), position=place))

    def roll():
        twin = world.copy()
        for _ in range(180):
            twin.advance(FRAME)

    return seconds(roll) / 180


def rough():
    """A frame of 30 golf balls putted at 2.5 m/s, on a smooth terrain and on one with 4 mm of noise in its heights"""
    for count in (101, 201, 401):
        smooth, noisy = _rolls(count, 0), _rolls(count, 0.004)
        cells = f"Cells of {2000 / (count - 1):.0f} cm"
        show(cells, f"smooth {smooth * 1e6:.0f} us", f"noisy {noisy * 1e6:.0f} us", f"{noisy / smooth:.1f}x")


def chain():
    """Each bounce of a spinning ball that bounces to rest in a vacuum"""
    scene = carom.Scene(air=None, ground=carom.Surface(restitution=0.95, friction=0.3, rolling=0.05))
    ball, launch = carom.Ball(0.1, 0.03), carom.Launch((1, 0, 5), position=(0, 0, 1), spin=(3, 20, 1))
    bounces, rows = len(carom.simulate(ball, launch, scene).events), np.tile(launch.velocity, (256, 1))
    start = {"position": launch.position, "spin": launch.spin, "scene": scene}

    def in_world():
        world = carom.World(scene)
        world.add(ball, launch)
        world.run()

    for name, shots, run in (
        ("simulate", 1, lambda: carom.simulate(ball, launch, scene)),
        ("simulate_many", len(rows), lambda: carom.simulate_many(ball, rows, **start, until="rest", threads=1)),
        ("World", 1, in_world),
    ):
        show(name, f"{seconds(run, repeats=51) / shots / bounces * 1e9:.0f} ns")


def edits():
    """Edits among 10,000 solids and 10 balls, and a frame of a mesh windmill on that terrain"""
    bricks = [carom.Box((x, y, 0.1), (0.5, 0.5, 0.2), name=f"{x} {y}") for x, y in np.ndindex(100, 100)]
    world = carom.World(carom.Scene(solids=bricks))
    for row in range(10):
        world.add("golf", carom.Launch((2, 0, 0), position=(0.5, 10 * row + 0.5, 0.03)))
    calls = {
        "move": lambda brick: world.move(brick.name, (0, 0, 1e-3)),
        "turn": lambda brick: world.turn(brick.name, (0, 0, 1), by_deg=10),
        "place": lambda brick: world.place(brick.name, (0.01, 0, 0), rotation_deg=(0, 0, 5)),
        "remove": lambda brick: world.remove(brick.name),
        "add_solid": world.add_solid,
    }
    for name, call in calls.items():
        times = []
        for brick in bricks[::50]:
            start = time.perf_counter()
            call(brick)
            times.append(time.perf_counter() - start)
        show(name, f"{np.median(times) * 1e6:.0f} us")
    _windmill()


def _windmill():
    along, across = np.linspace(-0.6, 0.6, 101), np.linspace(-0.06, 0.06, 6)
    sail = np.array([(0, y, z) for y, z in itertools.product(along, across)])
    faces = (np.arange(600).reshape(100, 6)[:, :-1].reshape(-1, 1, 1) + np.array([(0, 6, 7), (0, 7, 1)])).reshape(-1, 3)
    hub = np.array([3, 0, 0.61])
    sails = [carom.Mesh(points + hub, faces, name="mill", spin=(2, 0, 0)) for points in (sail, sail[:, [0, 2, 1]])]
    world, times = carom.World(_green(*sails)), []
    for frame in range(1200):
        if frame % 120 == 0:
            world.add("golf", carom.Launch((3, 0, 0), position=carom.set_down("golf", 0, frame / 4000, world)))
        start = time.perf_counter()
        world.advance(FRAME)
        times.append(time.perf_counter() - start)
    show("Windmill of 2,000 triangles", f"mean {np.mean(times) * 1e6:.0f} us", f"worst {max(times) * 1e6:.0f} us")
