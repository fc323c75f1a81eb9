"""The 5(4) method of Bogacki and Shampine (1996), worked out in exact fractions.

Its stages are spread evenly over a step and weigh in with one sign, so a kink in a force costs it little.
"""

import math
from collections.abc import Iterable
from fractions import Fraction
from typing import NamedTuple

from carom.kernel.state.scratch import STAGES

_ROWS = (
    "",
    "1/6",
    "2/27 4/27",
    "183/1372 -162/343 1053/1372",
    "68/297 -4/11 42/143 1960/3861",
    "597/22528 81/352 63099/585728 58653/366080 4617/20480",
    "174197/959244 -30942/79937 8152137/19744439 666106/1039181 -29421/29068 482048/414219",
    "587/8064 0 4440339/15491840 24353/124800 387/44800 2152/5985 7267/94080",  # the fifth-order result
)
_FIRST_ERROR = "-3/1280 0 6561/632320 -343/20800 243/12800 -1/95"
_FOURTH_ORDER = "2479/34992 0 123/416 612941/3411720 43/1440 2272/6561 79937/1113912 3293/556956"
_SECOND_ERROR_WEIGHT, _ROUGHNESS_WEIGHT = 2, Fraction(1, 5000)


class Weights(NamedTuple):
    """Of the rates at each stage."""

    w0: float
    w1: float
    w2: float
    w3: float
    w4: float
    w5: float
    w6: float
    w7: float


def _fractions(row: str) -> list[Fraction]:
    return [*map(Fraction, row.split()), *[Fraction(0)] * STAGES][:STAGES]


def _dot(a: Iterable[Fraction], b: Iterable[Fraction]) -> Fraction:
    return sum((x * y for x, y in zip(a, b, strict=True)), Fraction(0))


def _second_error(first: list[Fraction]) -> Weights:
    """The method's other estimate is much like the first. What is left of it without that seldom vanishes with it."""
    other = [fifth - fourth for fifth, fourth in zip(_A[-1], _fractions(_FOURTH_ORDER), strict=True)]
    likeness = _dot(first, other) / _dot(first, first)
    rest = [y - x * likeness for x, y in zip(first, other, strict=True)]
    scale = _SECOND_ERROR_WEIGHT * math.sqrt(_dot(first, first) / _dot(rest, rest))
    return Weights(*(scale * float(weight) for weight in rest))


def _third_difference(stages: tuple[int, ...]) -> list[Fraction]:
    times = {stage: sum(_A[stage], Fraction(0)) for stage in stages}
    gaps = {
        stage: math.prod(time - other for other in times.values() if other != time) for stage, time in times.items()
    }
    return [1 / Fraction(gaps[stage]) if stage in gaps else Fraction(0) for stage in range(STAGES)]


def _travel(stage: int) -> Weights:
    """A row of the method's square. Its zeros are left out, as fractions are slow and this runs on import."""
    return Weights(*(float(sum(_A[stage][k] * _A[k][j] for k in range(j + 1, stage))) for j in range(STAGES)))


_A = [_fractions(row) for row in _ROWS]

VELOCITIES = tuple(Weights(*map(float, row)) for row in _A)
"""What gives each stage's velocity."""
TRAVELS = tuple(map(_travel, range(STAGES)))
"""The same for its position."""
TIMES = tuple(float(sum(row)) for row in _A)
"""Each stage's share of the step."""
FIRST_ERROR = Weights(*map(float, _fractions(_FIRST_ERROR)))
SECOND_ERROR = _second_error(_fractions(_FIRST_ERROR))
ROUGHNESS = Weights(*(float(_ROUGHNESS_WEIGHT * weight) for weight in _third_difference((0, 3, 5, 7))))
"""An estimate of one order less. It sees a kink where the two others happen not to."""
LAST = STAGES - 1
"""The stage at a step's end."""
