"""`carom run`, and the examples that ship with it."""

import signal
import subprocess
import sys
from pathlib import Path

import pytest
from command_line import as_json, printed, refusal
from PIL import Image

EXAMPLES = Path(__file__).parents[2] / "examples"
BREAK = EXAMPLES / "pool-break.toml"
ENDLESS = """format = 1
air = false
ground = { restitution = 1 }
balls = [{ mass = 1, radius = 0.1, position = [0, 0, 1.1] }]
"""


def meetings(example):
    return [(event["ball"], event["other"]) for event in as_json("run", EXAMPLES / example)["events"]]


def test_the_examples_do_what_their_titles_say():
    assert meetings("free-kick.toml")[0] == ("ball", "goal")
    assert meetings("free-throw.toml")[:2] == [("ball", "backboard"), ("ball", "basket")]
    assert meetings("pool-break.toml")[0] == ("cue", "1")
    assert meetings("moving-bat.toml")[:3] == [("A", "bat"), ("A", "B"), ("B", "C")]
    assert [other for _, other in meetings("table-tennis-serve.toml")][:4] == ["table"] * 4
    assert next(ball for ball, other in meetings("ramp-race.toml") if other == "finish") == "solid"


def test_the_table_names_events_and_fates():
    lines = [line.split() for line in printed("run", EXAMPLES / "ramp-race.toml", "--until", "rest").splitlines()]
    assert ["hollow", "enter", "finish", "3.00"] in [line[1:5] for line in lines]
    assert ["solid", "in", "finish"] in [line[:1] + line[-2:] for line in lines]


def test_a_saved_run_goes_on_as_an_unbroken_one(tmp_path):
    whole = as_json("run", BREAK)
    first = as_json("run", BREAK, "--until", "500ms", "--save", tmp_path / "half.json")
    second = as_json("run", tmp_path / "half.json")
    assert (first["status"], first["time"]) == ("time", 0.5)
    assert first["events"] + second["events"] == whole["events"]
    assert (second["time"], second["names"]) == (whole["time"], whole["names"])


def test_an_endless_scene_says_so(tmp_path):
    (tmp_path / "endless.toml").write_text(ENDLESS)
    text = printed("run", tmp_path / "endless.toml")
    assert "add --until" in text
    assert len(text.splitlines()) < 30


@pytest.mark.parametrize(("name", "start"), [("a.png", b"\x89PNG"), ("a.svg", b"<?xml")])
def test_pictures(name, start, tmp_path):
    printed("run", EXAMPLES / "free-kick.toml", "--plot", tmp_path / name, "--units", "imperial")
    assert (tmp_path / name).read_bytes().startswith(start)


def test_an_animation_plays_in_real_time(tmp_path):
    printed("run", EXAMPLES / "moving-bat.toml", "--until", "2", "--plot", tmp_path / "a.gif")
    with Image.open(tmp_path / "a.gif") as film:
        assert film.n_frames == 2 * 25 + 1


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--until soon", "--until"),
        ("--until=-1", "at least 0"),
        ("--plot a.bmp", ".png"),
        ("--save scene.toml", ".json"),
        ("--views top", "--plot"),
    ],
)
def test_bad_flags_are_refused(flags, message):
    assert message in refusal("run", BREAK, *flags.split())


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_ctrl_c_stops_a_long_run_and_leaves_no_file(tmp_path):
    scene = tmp_path / "long.toml"
    scene.write_text(ENDLESS)
    announce_then_run = """
import signal, sys, carom.cli.app
signal.signal(signal.SIGINT, signal.default_int_handler)
run = carom.World.run
carom.World.run = lambda world, until: (run(world, 1), print(flush=True), run(world, until))[-1]
sys.exit(carom.cli.app.main())
"""
    flags = ["--until", "1e9", "--save", tmp_path / "a.json", "--plot", tmp_path / "a.gif"]
    command = [sys.executable, "-c", announce_then_run, "run", scene, *flags]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        out, err = process.communicate()
    assert (process.returncode, out) == (130, "")
    assert "Traceback" not in err
    assert list(tmp_path.iterdir()) == [scene]
