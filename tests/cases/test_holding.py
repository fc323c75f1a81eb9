"""The engine is safe to hold: across threads, over a long life, and between releases."""

import gc
import json
import subprocess
import sys
import tracemalloc
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
from cases.grounds import Hills, sheet, world_of
from lab import at, space, surface

from carom import Ball, Box, Scene, World, simulate, simulate_many

BALL = Ball(1, 0.1)
TWO_THREADS = """
import sys, threading
from carom import Ball, Box, CaromError, Launch, Plane, Scene, Surface, World

sys.setswitchinterval(1e-5)
walls = [Plane((x, 0, 0), (-x, 0, 0), surface=Surface(restitution=1)) for x in (-1, 1)]
world, failures = World(Scene(gravity=0, air=None, ground=None, solids=walls)), []
world.add(Ball(1, 0.1), Launch((500, 0, 0), position=(0, -1, 0)), name="first")

def keep_on(act):
    for count in range(300):
        try:
            act(count)
        except CaromError:
            pass
        except Exception as error:
            failures.append(error)

acts = (
    lambda count: world.advance(0.01),
    lambda count: world.add(Ball(1, 0.1), Launch((100, 0, 0), position=(0, count, 0))),
    lambda count: world.remove(world.add_solid(Box((0, count, 5), (1, 1, 1)))),
    lambda count: world.copy().positions,
)
threads = [threading.Thread(target=keep_on, args=(act,)) for act in acts]
[thread.start() for thread in threads]
[thread.join() for thread in threads]
world.advance(0.01)
assert not failures, failures
assert abs(world.positions[:, 0]).max() <= 0.9 + 1e-9 and world.state("first").speed == 500
"""


@contextmanager
def keeps_under(most_bytes):
    tracemalloc.start()
    try:
        yield
        gc.collect()
        assert tracemalloc.get_traced_memory()[0] < most_bytes
    finally:
        tracemalloc.stop()


def rewritten(path, change):
    document = json.loads(path.read_text("utf-8"))
    change(document)
    path.write_text(json.dumps(document))
    return path


def test_threads_that_share_a_world_work_or_get_an_error():
    result = subprocess.run([sys.executable, "-c", TWO_THREADS], capture_output=True, text=True, timeout=120)
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize(
    "use",
    [
        lambda scene: world_of(scene, BALL, at(0, 0, 1)).advance(0.5),
        lambda scene: simulate(BALL, at(0, 0, 1), scene, until=0.5),
        lambda scene: simulate_many(BALL, [(0, 0, 0)] * 9, position=(0, 0, 1), scene=scene),
    ],
)
def test_a_scene_that_is_dropped_frees_its_memory(use):
    lines = np.linspace(-1, 1, 70)
    use(Scene(solids=[sheet(Hills.waves(0.1, 1, 1).points(lines, lines))]))
    with keeps_under(500_000):  # less than one of these scenes needs
        for count in range(4):
            use(Scene(solids=[sheet(Hills.waves(0.1, 2 + count, 1).points(lines, lines))]))


def test_balls_and_solids_that_are_removed_leave_nothing_behind(tmp_path):
    def churn(world, counts):
        for count in counts:
            world.remove(world.add(Ball(1 + count, 0.1), at(0, 0, 1)))
            world.remove(world.add_solid(Box((count, 0, 1), (1, 1, 1))))

    world = World()
    churn(world, range(300))
    with keeps_under(300_000):
        churn(world, range(300, 2300))
    world.save(tmp_path / "world.json")
    assert (tmp_path / "world.json").stat().st_size < 20_000


def test_a_save_of_another_kernel_says_that_it_is_not_exact(tmp_path, recwarn, caplog):
    world_of(space(), BALL, at(0, 0, 0)).save(tmp_path / "world.json")
    World.load(tmp_path / "world.json")
    assert (list(recwarn), caplog.text) == ([], "")
    World.load(Path(__file__).parents[1] / "scenes" / "world-format-1.json")
    assert "bit for bit" in caplog.text + "".join(str(warning.message) for warning in recwarn)


@pytest.mark.parametrize(("gravity", "speed"), [(0, 1e6), (1e3, 0)])
def test_a_ball_that_has_flown_past_the_limits_on_input_is_saved_and_opens(gravity, speed, tmp_path):
    world = world_of(space(gravity=gravity), BALL, at(0, 0, 0, velocity=(speed, 0, 0)))
    world.advance(3000)
    world.save(tmp_path / "world.json")
    with pytest.warns(RuntimeWarning, match="bit for bit"):
        resumed = World.load(rewritten(tmp_path / "world.json", lambda document: document.pop("engine")))
    assert abs(world.positions).max() > 1e9
    assert resumed.state("a") == world.state("a")


def test_a_copy_keeps_a_surface_that_the_original_has_lost():
    floors = [Box((x, 0, -1), (1, 1, 2), name=f"floor {x}", surface=surface(x / 10)) for x in (2, 5)]
    world = World(space(*floors))
    world.remove("floor 2")
    twin = world.copy()
    world.remove("floor 5")
    twin.add(Ball(1, 0.1), at(5, 0, 1, velocity=(0, 0, -2)))
    assert twin.advance(1)[0].after.velocity[2] == pytest.approx(1)
