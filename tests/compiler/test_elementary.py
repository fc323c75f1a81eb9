"""The kernel's own exp, log, sin, cos, atan2 and power, against mpmath, and against the C library at the edges."""

import itertools
import math

import mpmath
import numpy as np
import pytest

from carom.kernel import elementary

RANDOM, COUNT = np.random.default_rng(0), 1500
EDGES = [0.0, -0.0, 1.0, -1.0, 2.0, -3.0, 0.5, -0.5, math.inf, -math.inf, math.nan, 5e-324, 1.7e308]


def even(low, high):
    return RANDOM.uniform(low, high, COUNT)


def decades(low, high):
    return 10 ** even(low, high)


def signed(values):
    return values * RANDOM.choice([-1, 1], COUNT)


CASES = {
    "exp near zero": ("exp", 2, signed(decades(-20, 0))),
    "exp of anything": ("exp", 2, even(-745, 709.7)),
    "log near one": ("log", 2, 1 + signed(decades(-15, -0.1))),
    "log of anything": ("log", 2, decades(-323, 308)),
    "sin": ("sin", 2, signed(decades(-10, 14))),
    "cos": ("cos", 2, signed(decades(-10, 14))),
    "sin at its zeros": ("sin", 2, math.pi * np.arange(1, COUNT)),
    "cos at its zeros": ("cos", 2, math.pi * (np.arange(COUNT) + 0.5)),
    "atan2 around the circle": ("atan2", 2, even(-1, 1), even(-1, 1)),
    "atan2 near the axes": ("atan2", 2, signed(decades(-100, 100)), signed(decades(-100, 100))),
    "roots": ("power", 2, decades(-300, 300), even(-1, 1)),
    "powers": ("power", 2, decades(-3, 3), even(-10, 10)),
    "high powers": ("power", 20, even(0.5, 2), even(-1000, 1000)),
}


@pytest.mark.parametrize("case", CASES)
def test_the_error_in_units_of_the_last_place(case):
    name, limit, *arguments = CASES[case]
    with mpmath.workprec(200):
        for values in np.transpose(arguments).tolist():
            exact = getattr(mpmath, name)(*values)
            assert abs(getattr(elementary, name)(*values) - exact) <= limit * mpmath.mpf(math.ulp(exact)), values


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (elementary.exp, np.exp),
        (elementary.log, np.log),
        (elementary.floor, np.floor),
        (elementary.atan2, np.arctan2),
        (elementary.power, np.float_power),  # np.power takes a square root for 0.5, which differs at -inf
    ],
)
def test_zeros_infinities_and_nan_are_as_in_c(ours, theirs):
    with np.errstate(all="ignore"):
        for values in itertools.product(EDGES, repeat=theirs.nin):
            got, expected = ours(*map(np.float64, values)), theirs(*map(np.float64, values))
            assert got == pytest.approx(expected, rel=1e-15, abs=0, nan_ok=True), values


def test_sines_stay_within_one_however_large_the_angle():
    for angle in signed(decades(14, 308)).tolist():
        assert abs(elementary.sin(angle)) <= 1 >= abs(elementary.cos(angle))
    assert all(math.isnan(elementary.sin(angle)) for angle in (math.inf, math.nan))


def test_floor_and_whole_powers_are_exact():
    for x in [*signed(decades(-3, 18)).tolist(), 2.0**52 - 0.5, 0.5 - 2.0**52]:
        assert elementary.floor(x) == math.floor(x)
    assert [elementary.whole_power(-2.0, n) for n in (-3, 0, 1, 10)] == [-0.125, 1, -2, 1024]
    assert elementary.power_of_int(3, 20) == 3**20
