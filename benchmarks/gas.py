"""Many elastic balls in a flat box."""

import gc
import math

import numpy as np
from scipy.spatial import KDTree

import carom
from benchmarks.timing import FRAME, installed, seconds, show
from tests.lab import POOL_RADIUS, at, pool_ball, space, surface, walls


def _gas_start(count):
    """Pool balls on a square lattice that they cover a tenth of, at 2.5 m/s on average."""
    across, spacing = math.ceil(count**0.5), POOL_RADIUS * math.sqrt(10 * math.pi)
    places = (np.array(list(np.ndindex(across, across)))[:count] + 0.5) * spacing
    return across * spacing, places.tolist(), np.random.default_rng(0).normal(0, 2, (count, 2)).tolist()


def _carom_gas(count, huge=0):
    side, places, velocities = _gas_start(count)
    world, ball = carom.World(space(*walls(side, side, surface()))), pool_ball()
    if huge:
        world.add(carom.Ball(1000, huge), at(side / 2, side / 2, 0, velocity=(1, 0, 0)))
    for place, velocity in zip(places, velocities, strict=True):
        if not huge or math.dist(place, (side / 2, side / 2)) > huge + POOL_RADIUS:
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


def _box2d_gas(count):
    import pyb2d3 as b2

    side, places, velocities = _gas_start(count)
    scale = 0.25 / POOL_RADIUS  # its tolerances suit sizes near 1
    world, side = b2.World(gravity=(0, 0), restitution_threshold=0), side * scale
    shape = b2.shape_def(material=b2.surface_material(friction=0, restitution=1))
    for middle in ((-1, side / 2), (side + 1, side / 2), (side / 2, -1), (side / 2, side + 1)):
        half = [side / 2 + 2 if x == side / 2 else 1 for x in middle]
        world.create_static_body(position=middle).create_shape(shape, b2.box(*half))
    bodies = b2.Bodies()
    for place, velocity in zip(
        np.multiply(places, scale).tolist(), np.multiply(velocities, scale).tolist(), strict=True
    ):
        body = world.create_dynamic_body(position=tuple(place), linear_velocity=tuple(velocity))
        body.create_shape(shape, b2.circle(radius=0.25))
        bodies.append(body)

    def state():
        return bodies.get_positions() / scale, bodies.get_linear_velocities() / scale

    return lambda: (world.step(FRAME, 1), bodies.get_positions()), state


def _energy(state):
    _, velocities = state()
    return (velocities**2).sum()


def gas():
    """Elastic balls in a flat box, a tenth covered: a step and all positions, at 60 frames a second"""
    runs = {f"Carom, {count:,} balls": _carom_gas(count) for count in (1000, 10_000, 100_000)}
    if installed("pymunk"):
        runs["Pymunk, 10,000 balls"] = _pymunk_gas(10_000)
    if installed("pyb2d3"):
        runs["Box2D 3, 10,000 balls"] = _box2d_gas(10_000)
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
    for name, taken in list(zip(runs, times, strict=True))[3:]:
        show(f"  Carom's lead over {name.partition(',')[0]}", f"{taken / times[1]:.2f}x")


def huge_ball():
    """One ball of 30 times the radius among 4,000 of those"""
    frames = [_carom_gas(4000, huge)[0] for huge in (0, 30 * POOL_RADIUS)]
    alike, mixed = np.median([[seconds(frame, repeats=15) for frame in frames] for _ in range(5)], axis=0)
    show("Carom", f"{mixed * 1e3:.2f} ms a frame", f"{alike * 1e3:.2f} ms without it", f"{mixed / alike:.2f}x")
