"""The 5(4) method of Dormand and Prince (1980), worked out in exact fractions."""

from fractions import Fraction

from carom.kernel.state.scratch import STAGES

_ROWS = (
    "",
    "1/5",
    "3/40 9/40",
    "44/45 -56/15 32/9",
    "19372/6561 -25360/2187 64448/6561 -212/729",
    "9017/3168 -355/33 46732/5247 49/176 -5103/18656",
    "35/384 0 500/1113 125/192 -2187/6784 11/84",  # the fifth-order result
)
_FOURTH_ORDER = "5179/57600 0 7571/16695 393/640 -92097/339200 187/2100 1/40"


def _fractions(row: str) -> list[Fraction]:
    return [*map(Fraction, row.split()), *[Fraction(0)] * STAGES][:STAGES]


_A = [_fractions(row) for row in _ROWS]

WEIGHTS = tuple(float(weight) for row in _A for weight in row)
"""Of each earlier rate in each stage's velocity, STAGES to a row."""
TRAVEL_WEIGHTS = tuple(float(sum(row[k] * _A[k][j] for k in range(STAGES))) for row in _A for j in range(STAGES))
"""The same for its position."""
TIMES = tuple(float(sum(row)) for row in _A)
"""Each stage's share of the step."""
TRAVEL = TRAVEL_WEIGHTS[-STAGES:]
ERROR = tuple(float(fifth - fourth) for fifth, fourth in zip(_A[-1], _fractions(_FOURTH_ORDER), strict=True))
LAST, MIDDLE = STAGES - 1, STAGES
"""The rates at a step's end, and those at the middle of the piece that fits it."""
