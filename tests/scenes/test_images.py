"""A saved image of the kernel's memory may be forged, so no index in it may reach the kernel unchecked."""

import logging
import zlib

import numpy as np
import pytest
from busy_worlds import BUSY, a_break, a_gas, a_pile, a_workshop

from carom import World
from carom.engine.hall import STATE
from carom.kernel import arena, layout
from carom.kernel.schedule import UNFILED

CHECKED = {"index", "mode", "announced", "stops", "support", "material", "cell", "crowd", "next_in_crowd"}
CHECKED |= {"count", "due_kind", "due_other", "due_version", "version"}
HARMLESS = {"curved", "just_settled", "loose", "impacts", "loads", "last_partner", "partner"}
"""Flags, tallies, and keys that are only compared."""
REBUILT = {"kind", "next_in_cell"}
STRUCTS = {"bodies": layout.Body, "memories": arena.Memory, "fixtures": arena.Fixture}


def integer_fields(dtype):
    for name in dtype.names:
        if dtype[name].base.names:
            yield from integer_fields(dtype[name].base)
        elif dtype[name].base.kind != "f":
            yield name


def is_refused(snapshot, caplog):
    caplog.clear()
    with caplog.at_level(logging.INFO, "carom"):
        world = World.__new__(World)
        world.__setstate__(snapshot)
    world.advance(0.01)
    return "plain values" in caplog.text


def forged(world, array, **values):
    snapshot = world.__getstate__()
    image = snapshot.image
    records = np.frombuffer(bytearray(zlib.decompress(image.arrays[array])), STRUCTS[array].dtype)
    for field, value in values.items():
        (records if field in records.dtype.names else records["piece"])[field] = value
    return snapshot._replace(image=image._replace(arrays=image.arrays | {array: zlib.compress(records)}))


def test_every_integer_of_the_state_has_been_thought_about():
    """A new index needs a condition in engine/image.py. Then list it above."""
    assert set(STATE) == {*STRUCTS, "inside"}
    fields = {name for struct in STRUCTS.values() for name in integer_fields(struct.dtype)}
    assert fields == CHECKED | HARMLESS | REBUILT


@pytest.mark.parametrize("name", BUSY)
def test_a_true_image_passes(name, caplog):
    world = BUSY[name]()
    for _ in range(20):
        assert not is_refused(world.__getstate__(), caplog)
        world.advance(0.17)


@pytest.mark.parametrize("wild", [-7, 10**6])
@pytest.mark.parametrize(
    "field", ["index", "mode", "announced", "stops", "support", "material", "crowd", "next_in_crowd", "due_kind"]
)
def test_a_wild_index_is_refused(field, wild, caplog):
    assert is_refused(forged(a_pile(), "bodies", **{field: wild}), caplog)


@pytest.mark.parametrize(
    ("make", "array", "values"),
    [
        (a_pile, "memories", {"count": 13}),
        (a_pile, "bodies", {"next_in_crowd": 0}),
        (a_gas, "bodies", {"cell": UNFILED}),
        (a_gas, "bodies", {"low": -1.0, "high": 1.0}),
        (a_gas, "bodies", {"due_kind": arena.MEETS_BALL, "due_other": 127, "due_version": 0}),
        (a_break, "bodies", {"due_kind": arena.MEETS_BALL, "due_other": 16}),
        (a_break, "bodies", {"due_kind": arena.MEETS_SHAPE, "due_other": 19}),
        (a_break, "bodies", {"due_kind": arena.CROSSES_SENSOR, "due_other": -1}),
        (a_break, "bodies", {"due": np.nan}),
        (a_break, "bodies", {"radius": 1.0}),
        (a_break, "bodies", {"velocity": 1.0}),
        (a_workshop, "fixtures", {"offset": np.inf}),
    ],
)
def test_a_forged_state_is_refused(make, array, values, caplog):
    assert is_refused(forged(make(), array, **values), caplog)


@pytest.mark.parametrize(
    "change",
    [
        {"fingerprint": "older"},
        {"capacity": 2**20},
        {"capacity": 2**40},
        {"slots": [0] * 16},
        {"slots": list(range(1, 17))},
        {"cell_size": 1e-9},
        {"remainder": np.nan},
        {"arrays": {"bodies": b"not zlib"}},
    ],
)
def test_a_forged_layout_is_refused(change, caplog):
    snapshot = a_break().__getstate__()
    assert is_refused(snapshot._replace(image=snapshot.image._replace(**change)), caplog)
