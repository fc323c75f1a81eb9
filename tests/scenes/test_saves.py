"""Saved and pickled worlds."""

import copy
import json
import math
import os
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from busy_worlds import BUSY, MARBLE, a_break, a_pile, a_workshop, future

from carom import InputError, Launch, Surface, Terrain, World, presets
from carom.files.worlds import saves

FORMAT_1 = Path(__file__).with_name("world-format-1.json")
"""Written by the first release. Never write it again: it stands for the files that users have."""
pytestmark = pytest.mark.filterwarnings("ignore:.*not bit for bit")


def edited(source, target, change):
    document = json.loads(source.read_text("utf-8"))
    change(document)
    target.write_text(json.dumps(document))
    return target


def from_plain_part(world, path):
    world.save(path)
    return World.load(edited(path, path, lambda document: document.pop("engine")))


def test_a_new_process_resumes_bit_for_bit(tmp_path):
    expected = []
    for name, make in BUSY.items():
        world = make()
        world.save(tmp_path / name)
        expected.append(future(world))
    script = """import sys, carom, busy_worlds
for path in sys.argv[1:]:
    print(ascii(busy_worlds.future(carom.World.load(path))))"""
    command = [sys.executable, "-c", script, *(str(tmp_path / name) for name in BUSY)]
    result = subprocess.run(command, capture_output=True, text=True, check=True, cwd=FORMAT_1.parents[1])
    assert result.stdout.splitlines() == [ascii(text) for text in expected]


@pytest.mark.parametrize("name", BUSY)
def test_a_world_pickled_in_every_frame_equals_an_unbroken_one(name):
    unbroken, broken = BUSY[name](), BUSY[name]()
    for _ in range(25):
        broken = pickle.loads(pickle.dumps(broken))
        assert broken.advance(0.0123) == unbroken.advance(0.0123)
    assert future(copy.deepcopy(broken)) == future(unbroken)


def test_new_indents_and_line_ends_keep_a_save_exact(tmp_path):
    world, path = a_pile(), tmp_path / "world.json"
    world.save(path)
    text = json.dumps(json.loads(path.read_text(), parse_constant=pytest.fail), indent=4, sort_keys=True)
    path.write_text(text, encoding="utf-16", newline="\r\n")
    assert future(World.load(path)) == future(world)


@pytest.mark.parametrize("name", BUSY)
def test_the_plain_part_is_enough(name, tmp_path):
    world = BUSY[name]()
    resumed = from_plain_part(world, tmp_path / "world.json")
    assert (resumed.scene, resumed.time, resumed.status) == (world.scene, world.time, world.status)
    assert resumed.names == world.names
    for ball in world.names:
        assert (resumed.ball(ball), resumed.state(ball)) == (world.ball(ball), world.state(ball))
    world.advance(0.1), resumed.advance(0.1)
    assert resumed.positions == pytest.approx(
        world.positions, abs={"a_pile": 1e-3, "a_large_pile": 0.025}.get(name, 1e-5)
    )


def test_the_plain_part_gives_the_same_events(tmp_path):
    world = a_break()
    resumed = from_plain_part(world, tmp_path / "world.json")
    events, expected = ([(e.kind, e.ball, e.other) for e in each.advance(1)] for each in (resumed, world))
    assert events == expected


def test_the_plain_part_keeps_captures_moves_and_the_next_name(tmp_path):
    world = a_workshop()
    resumed = from_plain_part(world, tmp_path / "world.json")
    assert "sunk" not in resumed.names
    assert resumed.state("sunk") == world.state("sunk")
    resumed.advance(0.1)
    assert resumed.offset("bat") == pytest.approx([1.5 * 0.3 + 0.3, 0, 0])
    assert resumed.offset("zone") == pytest.approx([0.3 * 0.6, 0, 0])
    assert resumed.add(MARBLE, Launch((0, 0, 0), position=(0, 0, 9))) == "ball-6"


def test_an_edit_by_hand_takes_effect(tmp_path):
    path = tmp_path / "world.json"
    a_break().save(path)
    edited(path, path, lambda document: document["balls"][0].update(velocity=[0, 0, 1]))
    assert World.load(path).state("cue").velocity.tolist() == [0, 0, 1]


def test_new_presets_do_not_change_a_saved_world(tmp_path, monkeypatch):
    world, path = a_workshop(), tmp_path / "world.json"
    world.save(path)
    expected = future(world)
    monkeypatch.setattr(presets, "surface", lambda name, ball: name if isinstance(name, Surface) else 1 / 0)
    World.load(path).save(path)
    assert future(World.load(path)) == expected


def test_format_1_opens_for_good():
    world = World.load(FORMAT_1)
    assert (world.time, world.names) == (1, ["roller", "flier", "ball-1", "faller"])
    assert [solid.name for solid in world.scene.solids] == ["bat", "wall", "post", "pillar", "ramp"]
    assert world.state("sunk").position == pytest.approx([0.5, 20, 0.125])
    bounce = next(event for event in world.run(1.9) if event.other == "bat")
    assert (bounce.time, bounce.after.speed) == pytest.approx((1.5, 2 * 1.75))
    assert world.state("flier").position == pytest.approx([3 * 1.9, 5, 0.125 + 10 * 1.9 - 5 * 1.9**2])
    terminal = math.sqrt(0.5 * 10 / (0.5 * 1.25 * math.pi * 0.1**2 * 0.5))
    assert world.state("faller").speed == pytest.approx(terminal * math.tanh(10 * 1.9 / terminal), rel=1e-4)
    world.run(5)
    assert world.state("roller").position == pytest.approx([2**2 / (2 * 0.05 * 10), 0, 0.125])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda it: it.update(format=99, novelty=1), "format: .*newer format"),
        (lambda it: it.pop("format"), "not a world that Carom saved"),
        (lambda it: it.update(gravty=1), "Unknown key 'gravty'. Did you mean 'gravity'"),
        (lambda it: it["solids"][2].update(raduis=1), r"solids\[2\]: Unknown key 'raduis'. Did you mean 'radius'"),
        (lambda it: it["balls"][1].pop("spin"), r"balls\[1\]: The key 'spin' is missing"),
        (lambda it: it["balls"][1].update(kind=9), r"balls\[1\].kind: There are 2 kinds"),
        (lambda it: it["balls"][1].update(name="roller"), r"balls\[1\].name: .* already"),
        (lambda it: it["balls"][1].update(position=[50, 0, 1]), "'flier' starts .* inside 'post'"),
        (lambda it: it["kinds"][0]["ball"].update(mass=-1), r"kinds\[0\]: mass must be positive"),
        (lambda it: it["kinds"][0].update(surfaces=[]), r"kinds\[0\]: .* lack 'felt'"),
        (lambda it: it["moved"][0].update(name="bta"), "Did you mean 'bat'"),
        (lambda it: it.update(time=np.nan), "NaN"),
    ],
)
def test_a_fault_is_named_with_its_place(change, message, tmp_path):
    with pytest.raises(InputError, match=rf"bad\.json.*{message}"):
        World.load(edited(FORMAT_1, tmp_path / "bad.json", change))


def test_a_file_cut_anywhere_says_so(tmp_path):
    content, path = FORMAT_1.read_bytes().rstrip(), tmp_path / "cut.json"
    for length in [*range(1, len(content), 17), len(content) - 1]:
        path.write_bytes(content[:length])
        with pytest.raises(InputError, match=r"cut\.json, line \d+.*cut short"):
            World.load(path)


def test_a_file_past_the_limit_is_neither_read_nor_written(tmp_path, monkeypatch):
    monkeypatch.setattr(saves, "MOST_BYTES", 1000)
    with pytest.raises(InputError, match="larger than"):
        World.load(FORMAT_1)
    with pytest.raises(InputError, match="needs more than"):
        a_break().save(tmp_path / "world.json")
    assert not list(tmp_path.iterdir())


def test_an_interrupted_save_keeps_the_old_file(tmp_path, monkeypatch):
    def interrupt(_):
        raise KeyboardInterrupt

    path = tmp_path / "world.json"
    path.write_text("old")
    monkeypatch.setattr(os, "fsync", interrupt)
    with pytest.raises(KeyboardInterrupt):
        a_break().save(path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_large_tables_are_saved_once(tmp_path):
    heights, world = np.random.default_rng(0).uniform(1, 1.1, (200, 200)), World()
    world.add_solid(Terrain(heights, (50, 50)))
    world.save(tmp_path / "hills.json")
    assert (tmp_path / "hills.json").stat().st_size < 1.4 * heights.nbytes  # base 64 adds a third
