"""The jobs that `interfaces`, `sizes` and `release` time. jobs.mjs and jobs.c have those that they can do, by name.

A job of size n has a stage, which is not timed, and does n items of work on a fresh copy of it. Each of the three
programs answers a line of a job's name, its size and a patience with the job's seconds. This one leaves the stage in
the working folder for the others, and uses only public names, so that an earlier release can run it too.
"""

import copy
import gc
import math
import sys
import time
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

import carom
from carom import Box, Launch, Scene, World

FRAMES, FRAME, KICK = 30, 1 / 60, Launch.aimed(25, 30, sidespin_rpm=400)
SAVE, SCENE, TABLE, TRACK = map(Path, ("save.json", "scene.toml", "kicks.csv", "track.csv"))
JOBS = {}


class Job(NamedTuple):
    stage: object
    work: object
    small: int
    large: int


def job(stage, small=10, large=10_000):
    return lambda work: JOBS.setdefault(work.__name__, Job(stage, work, small, large)).work


def spot(index, z):
    """A sunflower's seeds, which lie about 1.7 m apart on no grid."""
    return math.sqrt(index + 1) * math.cos(2.399963 * index), math.sqrt(index + 1) * math.sin(2.399963 * index), z


def crate(index, **options):
    return Box(spot(index, 0.25), (0.5, 0.5, 0.5), name=f"crate-{index}", **options)


def wave(n):
    side = math.isqrt(n - 1) + 2
    return 0.1 * np.sin(np.arange(side * side) * 0.7).reshape(side, side)


def empty(_):
    return World()


def lawn(n):
    """Footballs that are lobbed in all directions."""
    world, random = World(), np.random.default_rng(n)
    for index in range(n):
        world.add("soccer", Launch(random.uniform(-2, 2, 3), position=spot(index, 1)), name=f"ball-{index}")
    world.advance(FRAME)
    return world


def resting(n):
    world, radius = World(), carom.presets.ball("soccer").radius
    for index in range(n):
        world.add("soccer", Launch((0, 0, 0), position=spot(index, radius)), name=f"ball-{index}")
    world.advance(1)
    return world


def yard(n, **options):
    """Crates, with a few balls above them."""
    world = World(Scene(solids=[crate(index, **options) for index in range(n)]))
    for index in range(5):
        world.add("soccer", Launch((1, 0, 0), position=spot(index, 1.5)), name=f"ball-{index}")
    world.advance(FRAME)
    return world


def flaps(n):
    return yard(n, joint=carom.Hinge((0, 0, 1), 0.1, spring=1))


def pendulums(n):
    world = lawn(n)
    tether(world, n)
    return world


def written(n):
    balls = (f'[[balls]]\nball = "soccer"\nposition = {list(spot(index, 1))}\n' for index in range(n))
    SCENE.write_text("format = 1\n" + "".join(balls))


def kicks(n):
    velocities = np.random.default_rng(n).uniform((5, -5, 2), (25, 5, 15), (n, 3))
    np.savetxt(TABLE, velocities, "%.4f", ",", header="vx,vy,vz", comments="")
    return velocities


def tracked(n):
    times = np.linspace(0, 2, n + 5)
    points = carom.simulate("soccer", KICK).sample(times).position + np.random.default_rng(n).normal(
        0, 0.01, (n + 5, 3)
    )
    np.savetxt(TRACK, np.column_stack([times, points]), "%.5f", ",", header="t,x,y,z", comments="")
    return times, points


def rack(_):
    return carom.billiards.rack(seed=0)


@job(empty)
def add_balls(world, n):
    for index in range(n):
        world.add("soccer", Launch((1, 0, 0), position=spot(index, 1)))


@job(lawn)
def remove_balls(world, n):
    for index in range(n):
        world.remove(f"ball-{index}")


@job(lawn)
def kick(world, n):
    for index in range(n):
        world.kick(f"ball-{index}", (1, 2, 3))


@job(lawn)
def push(world, n):
    for index in range(n):
        world.push(f"ball-{index}", (1, 2, 3))


@job(lawn)
def resize(world, n):
    for index in range(n):
        world.resize(f"ball-{index}", 0.15, mass=0.5)


@job(lawn)
def tether(world, n):
    for index in range(n):
        world.tether(f"ball-{index}", spot(index, 2), 1.1)


@job(lawn)
def states(world, n):
    for index in range(n):
        world.state(f"ball-{index}")


@job(resting)
def contacts(world, n):
    for index in range(n):
        world.contacts(f"ball-{index}")


@job(lawn)
def frames(world, _):
    for _ in range(FRAMES):
        [(event.kind, event.ball, event.other) for event in world.advance(FRAME)], world.positions


@job(pendulums, large=1000)
def swing(world, n):
    frames(world, n)


@job(flaps, large=1000)
def hinges(world, n):
    frames(world, n)


@job(empty)
def add_solids(world, n):
    for index in range(n):
        world.add_solid(crate(index))


@job(empty, large=1000)
def add_sensors(world, n):
    for index in range(n):
        world.add_sensor(crate(index))


@job(empty, large=1000)
def add_fields(world, n):
    for index in range(n):
        world.add_field(carom.Attractor(spot(index, 1), 1, reach=0.5))


@job(yard)
def move_solids(world, n):
    for index in range(n):
        world.move(f"crate-{index}", (0.1, 0, 0))


@job(yard)
def casts(world, n):
    for index in range(n):
        world.cast(spot(index, 3), (0.1, 0, -1))


@job(empty, 100, 100_000)
def mesh(world, n):
    turns = np.arange(n + 2)
    vertices = np.column_stack([turns * 0.01, turns % 2, 1 + 0.1 * np.sin(turns * 0.1)])
    world.add_solid(carom.Mesh(vertices, turns[:n, None] + np.arange(3)))


@job(empty, 100, 1_000_000)
def terrain(world, n):
    world.add_solid(carom.Terrain(wave(n), (100, 100), center=(0, 0, 1)))


@job(lawn)
def copy_world(world, _):
    world.copy()


@job(lawn)
def save(world, _):
    world.save(SAVE)


@job(lawn)
def load(*_):
    World.load(SAVE)


@job(written)
def scene_file(*_):
    carom.read_scene(SCENE).advance(FRAME)


@job(lawn)
def export(world, _):
    world.export(".")


@job(rack, 1, 100)
def breaks(world, n):
    for index in range(n):
        table = world.copy()
        table.kick("cue", (12, 0.002 * index, 0))
        table.run()


@job(empty, 1, 1000)
def simulate(_, n):
    for index in range(n):
        carom.simulate("soccer", Launch((20, 0.01 * index, 10)))


@job(kicks, 10, 100_000)
def simulate_many(velocities, _):
    carom.simulate_many("soccer", velocities, threads=1)


@job(rack, 1, 300)
def try_many(world, n):
    world.try_many("cue", np.linspace((3, -0.2, 0), (3, 0.2, 0), n), threads=1)


@job(rack, 1, 1000)
def many_worlds(world, n):
    tables = carom.Worlds(world, n, threads=1)
    tables.kick("cue", (5, 0.01, 0))
    for _ in range(FRAMES):
        tables.advance(FRAME), tables.positions


@job(empty, 1, 30)
def aim(_, n):
    for index in range(n):
        carom.aim("soccer", (20 + 0.1 * index, 0, 1), speed=25)


@job(tracked)
def fit(track, _):
    carom.fit("soccer", *track)


@job(empty, 10, 10_000)
def odds(_, n):
    carom.odds("soccer", KICK, carom.Scatter(speed=1), shots=n, seed=0, threads=1)


@lru_cache(1)
def laid_out(stage, n):
    """The stage, which the other interfaces find in files."""
    staged = stage(n)
    world = staged if isinstance(staged, World) else World()
    world.save(SAVE), world.export(".")
    return staged


def seconds(name, n, patience):
    """The least processor time of the tries that fit in so many seconds. Only a slow job gets just one."""
    stage, work, *_ = JOBS[name]
    staged, times, began = laid_out(stage, n), [], time.process_time()
    gc.freeze()
    while time.process_time() - began < (patience if len(times) > 1 else 0.1):
        fresh = copy.copy(staged)
        start = time.process_time()
        work(fresh, n)
        times.append(time.process_time() - start)
    gc.unfreeze()
    return min(times)


if __name__ == "__main__":
    for name, size, patience in map(str.split, sys.stdin):
        try:
            print(seconds(name, int(size), float(patience)), flush=True)
        except (AttributeError, TypeError):
            if "--earlier" not in sys.argv:  # a release that may lack the feature
                raise
            print("nan", flush=True)
