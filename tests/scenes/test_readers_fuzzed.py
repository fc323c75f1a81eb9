"""Whatever a scene file or a saved world holds, it gives a world that runs, or a CaromError."""

import copy
import json
import os
import tomllib
from contextlib import suppress
from pathlib import Path
from random import Random

import numpy as np
import pytest

from carom import CaromError, World, read_scene

pytestmark = pytest.mark.filterwarnings("ignore:.*not bit for bit")
ROUNDS = int(os.environ.get("CAROM_FUZZ_ROUNDS", "100"))
SAVE = Path(__file__).with_name("world-format-1.json")
SAMPLES = [SAVE, *sorted((Path(__file__).parents[2] / "examples").glob("*.toml"))]
ODD_VALUES = [
    *(0, -1, 1, 2, 0.5, -0.0, 1e-300, 1e-7, 1e5, 1e9, 1e18, 1e308, 2**63, 10**400, float("nan"), float("inf")),
    *(True, False, "", "ground", "usual", "cue", "box", "5 kg", "1e999 m", "\x00", "\ud800", "`$.a[0]`", "²"),
    *([], [[]], [0], [1, 2], [0, 0, 0], [[0, 0, 0]], [1e9, -1e9, 1e9], ["a", 1, []], {}, {"shape": []}, None),
]


def as_toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{json.dumps(key)} = {as_toml(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(as_toml, value)) + "]"
    return repr(value) if isinstance(value, float) else "1979-05-27" if value is None else json.dumps(value)


def slots(node):
    for key in list(node) if isinstance(node, dict) else range(len(node)):
        yield node, key
        if isinstance(node[key], dict | list):
            yield from slots(node[key])


def with_odd_values(sample, chance):
    document = (json if sample == SAVE else tomllib).loads(sample.read_text("utf-8"))
    for _ in range(chance.choice([1, 1, 2])):
        places = list(slots(document))
        (node, key), (other, other_key) = chance.choice(places), chance.choice(places)
        if (roll := chance.random()) < 0.1:
            del node[key]
        elif roll < 0.2 and isinstance(node, dict):
            node[str(other_key)] = copy.deepcopy(other[other_key])
        else:
            node[key] = copy.deepcopy(other[other_key] if roll < 0.4 else chance.choice(ODD_VALUES))
    if sample == SAVE:
        return json.dumps(document).encode()
    return "\n".join(f"{json.dumps(key)} = {as_toml(value)}" for key, value in document.items()).encode()


def with_odd_bytes(sample, chance):
    content = sample.read_bytes()
    start = chance.randrange(len(content))
    insert = chance.choice([b"", chance.randbytes(2), b"[" * 5000, b"9" * 5000, b"\n", b'"', b"\r", b"\x00"])
    return content[:start] + insert + content[start + chance.choice([0, 1, 9, len(content)]) :]


@pytest.mark.parametrize("mutate", [with_odd_values, with_odd_bytes])
@pytest.mark.parametrize("sample", SAMPLES, ids=lambda path: path.stem)
def test_only_carom_errors_come_out(sample, mutate, tmp_path):
    path, read = tmp_path / sample.name, World.load if sample == SAVE else read_scene
    assert read(sample).names
    opened = set()
    for seed in range(ROUNDS * (4 if sample == SAVE else 1)):
        path.write_bytes(content := mutate(sample, Random(seed)))
        with suppress(CaromError):
            world = read(path)
            world.advance(1e-3)
            assert np.isfinite([world.positions, world.velocities]).all(), seed
            opened.add(content)
    assert len(opened) > 1, "Some changes are harmless, so a reader that refuses them all is wrong."


@pytest.mark.parametrize("read", [World.load, read_scene])
@pytest.mark.parametrize("path", [".", "missing", "a\x00b", None, os.devnull])
def test_what_is_no_file_is_refused(read, path):
    with pytest.raises(CaromError):
        read(path)
