"""Each part of the dialect does in machine code what it says in Python."""

import ctypes
import math

import numpy as np
import pytest
import sample_kernel as sample

from carom.kernel import elementary, loader


@pytest.fixture(params=loader.supported_cpus())
def call(built, request):
    library = ctypes.CDLL(str(built.root / "engine" / loader.file_name(request.param)))
    return lambda entry, *arguments: loader.bind(entry.function, library)(*arguments)


class Filled:
    def __init__(self):
        self.beads, self.materials = np.zeros(3, sample.Bead.dtype), np.zeros(2, sample.Material.dtype)
        self.chosen, self.numbers, self.table = np.zeros(1, np.uint64), np.zeros(4), np.array([1.0, 2.0, 3.0])
        self.record = np.zeros(1, sample.Tray.dtype)
        self.address = self.record.ctypes.data
        self.materials[1] = 7.5, (self.table.ctypes.data, 3)
        for name in ("beads", "materials", "chosen", "numbers"):
            self.record[name] = getattr(self, name).ctypes.data, len(getattr(self, name))


@pytest.fixture
def tray():
    return Filled()


def test_assigning_to_a_pointer_or_a_span_copies_the_address(call, tray):
    assert call(sample.point, tray.address, 2, 1) == 7.5
    assert tray.beads["material"].tolist() == [0, 0, tray.materials[1:].ctypes.data]
    assert tray.record["favourite"][0] == tray.chosen[0] == tray.beads[2:].ctypes.data
    assert tray.record["alias"].tolist() == [[tray.table.ctypes.data, 3]]
    assert tray.table.tolist() == [1, 5, 3]
    assert [call(sample.is_favourite, tray.address, bead) for bead in range(3)] == [False, False, True]


def test_assigning_a_nested_struct_copies_its_fields(call, tray):
    tray.beads["motion"]["position"][1] = 1, 2, 3
    call(sample.duplicate, tray.address, 1, 0)
    first = tray.beads[0]
    assert first == tray.beads[1]
    assert (first["motion"]["position"].tolist(), first["motion"]["moving"]) == ([1, 2, 4], 1)
    assert (first["past"][1]["position"].tolist(), first["past"][1]["moving"]) == ([1, 2, 3], 0)
    assert first["trail"].tolist() == [[0, 0, -1], [0, 0, -2], [0, 0, -4]]
    assert not any(tray.beads[2:].tobytes())


def test_named_tuples_carry_any_mix_of_types(call, tray):
    assert call(sample.first_hit, tray.address) == -1
    assert tray.numbers[0] == math.inf
    tray.beads["motion"][1:] = (0, 6, 8), True
    assert call(sample.first_hit, tray.address) == 1
    assert tray.numbers.tolist() == [1, 5, 0, 0]
    assert tray.beads["trail"][1, :, 0].tolist() == [0, 3, 4]


def test_calls_take_keywords_defaults_vectors_and_recursion(call):
    assert call(sample.keywords, 3) == 6 + 106 + 3000
    assert call(sample.factorial, 20) == math.factorial(20)
    assert [call(sample.is_longer, (2, 3, 6), 7, equal) for equal in (False, True)] == [False, True]


def test_what_processors_disagree_on_is_fixed(call):
    assert [call(sample.truncated, x) for x in (-2.7, math.nan, 1e300, -math.inf)] == [-2, 0, 2**63 - 1, -(2**63)]
    assert call(sample.unfused, 1 + 2**-30, 1 - 2**-30, -1) == 0


def test_elementary_functions_have_the_bits_that_they_have_in_python(call):
    for x, y in np.random.default_rng(0).normal(0, 8, (200, 2)).tolist():
        for which, expected, first in (
            (sample.EXP, elementary.exp(x), x),
            (sample.LOG, elementary.log(abs(x)), abs(x)),
            (sample.SIN, elementary.sin(x), x),
            (sample.COS, elementary.cos(x), x),
            (sample.FLOOR, math.floor(x), x),
            (sample.ATAN2, elementary.atan2(x, y), x),
            (sample.POWER, elementary.power(abs(x), y), abs(x)),
        ):
            assert call(sample.elementary, which, first, y) == expected
