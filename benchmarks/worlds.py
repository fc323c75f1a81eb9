"""Balls against balls and walls."""

import gc
import math
import os
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
from scipy.spatial import KDTree

import carom
from benchmarks.timing import installed, seconds, show
from tests.lab import POOL_RADIUS, at, pool_ball, space, surface, walls

FRAME = 1 / 60


def pool_break():
    """A 15-ball break to rest, with the white at 12 m/s"""
    times = []
    for seed in range(200):
        world = carom.billiards.rack(seed=seed)
        world.kick("cue", (12, 0, 0))
        start = time.perf_counter()
        world.run()
        times.append(time.perf_counter() - start)
    ours = np.median(times)
    show("Carom", f"{ours * 1e3:.2f} ms", f"worst of 200: {max(times) * 1e3:.2f} ms")
    if "POOLTOOL_PYTHON" not in os.environ:
        show("pooltool", "set POOLTOOL_PYTHON to its environment's python")
        return
    with tempfile.TemporaryDirectory() as home:  # it writes there on import
        command = [os.environ["POOLTOOL_PYTHON"], "-P", Path(__file__).with_name("pooltool_break.py")]
        output = subprocess.check_output(command, env={"HOME": home, "PATH": os.defpath}, text=True)
    theirs = float(output.split()[-1])
    show("pooltool", f"{theirs * 1e3:.0f} ms", "", f"{theirs / ours:.0f}x")


def _gas_start(count):
    """Pool balls on a square lattice that they cover a tenth of, at 2.5 m/s on average."""
    across, spacing = math.ceil(count**0.5), POOL_RADIUS * math.sqrt(10 * math.pi)
    places = (np.array(list(np.ndindex(across, across)))[:count] + 0.5) * spacing
    return across * spacing, places.tolist(), np.random.default_rng(0).normal(0, 2, (count, 2)).tolist()


def _carom_gas(count):
    side, places, velocities = _gas_start(count)
    world, ball = carom.World(space(*walls(side, side, surface()))), pool_ball()
    for place, velocity in zip(places, velocities, strict=True):
        world.add(ball, at(*place, 0, velocity=(*velocity, 0)))
    return lambda: (world.advance(FRAME), world.positions), lambda: (world.positions[:, :2], world.velocities)


def _pymunk_gas(count):
    import pymunk
    import pymunk.batch

    side, places, velocities = _gas_start(count)
    scale = 1 / POOL_RADIUS  # its defaults suit sizes near 1
    world, corners = (
        pymunk.Space(),
        scale * np.array([(-1, -1), (side + 1, -1), (side + 1, side + 1), (-1, side + 1)]),
    )
    shapes = [pymunk.Segment(world.static_body, tuple(corners[i - 1]), tuple(corners[i]), scale) for i in range(4)]
    bodies = [pymunk.Body(1, 0.5) for _ in places]
    for body, place, velocity in zip(bodies, places, velocities, strict=True):
        body.position, body.velocity = [scale * x for x in place], [scale * v for v in velocity]
        shapes.append(pymunk.Circle(body, 1))
    for shape in shapes:
        shape.elasticity = 1
    world.add(*bodies, *shapes)
    world.use_spatial_hash(4, 10 * count)

    def state():
        return (np.array([getattr(body, name) for body in bodies]) / scale for name in ("position", "velocity"))

    def frame():
        world.step(FRAME)
        positions.clear()
        pymunk.batch.get_space_bodies(world, pymunk.batch.BodyFields.POSITION, positions)

    positions = pymunk.batch.Buffer()
    return frame, state


def _energy(state):
    _, velocities = state()
    return (velocities**2).sum()


def gas():
    """Elastic balls in a flat box, a tenth covered: a step and all positions, at 60 frames a second"""
    runs = {f"Carom, {count:,} balls": _carom_gas(count) for count in (1000, 10_000, 100_000)}
    if installed("pymunk"):
        runs["Pymunk, 10,000 balls"] = _pymunk_gas(10_000)
    energies = [_energy(state) for _, state in runs.values()]
    gc.collect()
    gc.freeze()  # as a game would after loading, so that Python's full sweeps have little to visit
    # Taking turns spreads a busy spell of the machine over all of them.
    times = np.median([[seconds(frame, repeats=15) for frame, _ in runs.values()] for _ in range(9)], axis=0)
    gc.unfreeze()
    for (name, (_, state)), taken, energy in zip(runs.items(), times, energies, strict=True):
        overlaps = len(KDTree(next(iter(state()))).query_pairs(2 * POOL_RADIUS * (1 - 1e-3)))
        show(
            name, f"{taken * 1e3:.2f} ms a frame", f"{overlaps} overlaps", f"energy {_energy(state) / energy - 1:+.1e}"
        )
    show("  ten times the balls cost", f"{times[1] / times[0]:.1f}x", f"then {times[2] / times[1]:.1f}x")
    if len(times) > 3:
        show("  Carom's lead", f"{times[3] / times[1]:.2f}x")


def _carom_passes(speed, gap):
    world = carom.World(space(carom.Box((0, 0, 0), (0.01, 10, 10))))
    world.add(pool_ball(), at(-gap, 0, 0, velocity=(speed, 0, 0)))
    for _ in range(120):
        world.advance(FRAME)
    return world.positions[0, 0] > 0


def _pymunk_passes(speed, gap):
    import pymunk

    world, body = pymunk.Space(), pymunk.Body(1, 1)
    world.collision_slop, body.position, body.velocity = 1e-4, (-gap, 0), (speed, 0)
    world.add(body, pymunk.Circle(body, POOL_RADIUS), pymunk.Poly.create_box(world.static_body, (0.01, 10)))
    for _ in range(120):
        world.step(FRAME)
    return body.position.x > 0


def _box2d_passes(speed, gap):
    import Box2D

    world = Box2D.b2World(gravity=(0, 0))
    world.CreateStaticBody(shapes=Box2D.b2PolygonShape(box=(0.005, 5)))
    body = world.CreateDynamicBody(position=(-gap, 0), linearVelocity=(speed, 0), bullet=True)
    body.CreateCircleFixture(radius=POOL_RADIUS, density=1)
    for _ in range(120):
        world.Step(FRAME, 8, 3)
    return body.position.x > 0


def thin_wall():
    """Shots at 1 to 1,000 m/s that pass through a 10 mm wall, at 60 frames a second"""
    random = np.random.default_rng(0)
    shots = np.column_stack([10 ** random.uniform(0, 3, 500), random.uniform(0.5, 1.5, 500)]).tolist()
    for name, passes in {"Carom": _carom_passes, "pymunk": _pymunk_passes, "Box2D": _box2d_passes}.items():
        if name == "Carom" or installed(name):
            show(name, f"{np.mean([passes(*shot) for shot in shots]):.0%}")
