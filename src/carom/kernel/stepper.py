"""One adaptive Dormand-Prince 5(4) step for a row of balls, and its dense output.

Forces don't depend on position, so the stages carry velocity and spin only. Each loop over lanes is
free of branches, so that it compiles to vector instructions.
"""

import math

import numpy as np

from carom.kernel.compiler import kernel
from carom.kernel.forces import flight_rates, support_rates
from carom.kernel.layout import NONE, STAGES, Body, Lanes, Piece, Row, VecRow
from carom.kernel.tolerances import ERROR_HORIZON, ERROR_SHARE, LONGEST_STEP, ROUNDING
from carom.kernel.vectors import ZERO, Vec

# Dormand and Prince 1980. The last row is the fifth-order result.
_STAGE_WEIGHTS = np.array(
    [
        [0, 0, 0, 0, 0, 0, 0],
        [1 / 5, 0, 0, 0, 0, 0, 0],
        [3 / 40, 9 / 40, 0, 0, 0, 0, 0],
        [44 / 45, -56 / 15, 32 / 9, 0, 0, 0, 0],
        [19372 / 6561, -25360 / 2187, 64448 / 6561, -212 / 729, 0, 0, 0],
        [9017 / 3168, -355 / 33, 46732 / 5247, 49 / 176, -5103 / 18656, 0, 0],
        [35 / 384, 0, 500 / 1113, 125 / 192, -2187 / 6784, 11 / 84, 0],
    ]
)
_FOURTH_ORDER = np.array([5179 / 57600, 0, 7571 / 16695, 393 / 640, -92097 / 339200, 187 / 2100, 1 / 40])
_ERROR = tuple((_STAGE_WEIGHTS[-1] - _FOURTH_ORDER).tolist())
_TRAVEL = tuple((_STAGE_WEIGHTS[-1] @ _STAGE_WEIGHTS).tolist())
_WEIGHTS = tuple(_STAGE_WEIGHTS.ravel().tolist())
_LAST = STAGES - 1
_SAFETY, _MOST_GROWTH, _MOST_SHRINK = 0.85, 4.0, 0.1
_FIRST_STEP, _SLOWEST_RATE = 1.3, 0.3


@kernel
def _add_scaled(total: VecRow, base: VecRow, rate: VecRow, step: Row, weight: float, count: int) -> None:
    for i in range(count):
        total[i] = base[i] + rate[i] * (weight * step[i])


@kernel
def _accumulate(total: VecRow, rate: VecRow, step: Row, weight: float, count: int) -> None:
    for i in range(count):
        total[i] += rate[i] * (weight * step[i])


@kernel
def _guess_first_steps(lanes: Lanes, body: Body, count: int, tolerance: float) -> None:
    """Where no step is set, take one from how fast the air changes the velocity. A negative one is a limit."""
    gravity, wind = body.kind.gravity if body.support == NONE else ZERO, body.kind.wind
    scale = _FIRST_STEP * tolerance**0.2
    for i in range(count):
        air, flow = lanes.rates[0].velocity[i] - gravity, lanes.start.velocity[i] - wind
        rate = math.sqrt(air @ air / (flow @ flow + 1.0) + _SLOWEST_RATE**2)
        lanes.step[i] = lanes.step[i] if lanes.step[i] > 0.0 else min(scale / rate, -lanes.step[i])


@kernel
def _judge(lanes: Lanes, radius: float, count: int, tolerance: float) -> None:
    """Find each lane's travel and error, and the step to try next."""
    rates, allowed = lanes.rates, ERROR_SHARE * tolerance
    for i in range(count):
        step = lanes.step[i]
        bend = rates[0].velocity[i] * _TRAVEL[0] + rates[1].velocity[i] * _TRAVEL[1]
        bend += rates[2].velocity[i] * _TRAVEL[2] + rates[3].velocity[i] * _TRAVEL[3]
        bend += rates[4].velocity[i] * _TRAVEL[4]
        lanes.travel[i] = (lanes.start.velocity[i] + bend * step) * step
    for i in range(count):
        step, velocity = lanes.step[i], lanes.start.velocity[i]
        drift = rates[0].velocity[i] * _ERROR[0] + rates[2].velocity[i] * _ERROR[2]
        drift += rates[3].velocity[i] * _ERROR[3] + rates[4].velocity[i] * _ERROR[4]
        drift += rates[5].velocity[i] * _ERROR[5] + rates[6].velocity[i] * _ERROR[6]
        twist = rates[0].spin[i] * _ERROR[0] + rates[2].spin[i] * _ERROR[2] + rates[3].spin[i] * _ERROR[3]
        twist += rates[4].spin[i] * _ERROR[4] + rates[5].spin[i] * _ERROR[5] + rates[6].spin[i] * _ERROR[6]
        distance = math.sqrt(drift @ drift + twist @ twist * radius * radius) * step * (step + ERROR_HORIZON)
        error = distance / (allowed + ROUNDING * step * (abs(velocity.x) + abs(velocity.y) + abs(velocity.z)))
        # error^(-1/5) would be ideal, but square roots vectorise.
        growth = _SAFETY / math.sqrt(math.sqrt(error))
        growth = min(growth, _MOST_GROWTH) if growth > _MOST_SHRINK else _MOST_SHRINK
        lanes.error[i] = error
        lanes.next_step[i] = min(step * growth, LONGEST_STEP)


@kernel
def attempt_step(lanes: Lanes, body: Body, count: int, tolerance: float) -> None:
    """Step the first lanes, which hold balls like `body`. A step holds if its error is at most 1, so not NaN."""
    start, trial, step = lanes.start, lanes.trial, lanes.step
    supported = body.support != NONE
    spin_varies = supported or body.kind.loses_spin
    for i in range(count):
        trial.velocity[i], trial.spin[i] = start.velocity[i], start.spin[i]
    for stage in range(STAGES):
        if stage > 0:
            weight = _WEIGHTS[stage * STAGES]
            _add_scaled(trial.velocity, start.velocity, lanes.rates[0].velocity, step, weight, count)
            if spin_varies:
                _add_scaled(trial.spin, start.spin, lanes.rates[0].spin, step, weight, count)
        for earlier in range(1, stage):
            weight = _WEIGHTS[stage * STAGES + earlier]
            _accumulate(trial.velocity, lanes.rates[earlier].velocity, step, weight, count)
            if spin_varies:
                _accumulate(trial.spin, lanes.rates[earlier].spin, step, weight, count)
        rates = lanes.rates[stage]
        flight_rates(body.kind, lanes, rates, count, not supported)
        if supported:
            rates.velocity[0], rates.spin[0] = support_rates(
                body, trial.velocity[0], trial.spin[0], rates.velocity[0]
            )
        if stage == 0:
            _guess_first_steps(lanes, body, count, tolerance)
    _judge(lanes, body.radius, count, tolerance)


@kernel
def fit_piece(piece: Piece, lanes: Lanes, i: int) -> None:
    """Shape a piece to a lane's step: the quintic with its position, velocity and acceleration at both ends."""
    rate, velocity, spin = 1.0 / lanes.step[i], lanes.start.velocity[i], lanes.start.spin[i]
    first, last = lanes.rates[0].velocity[i], lanes.rates[_LAST].velocity[i]
    # What the starting parabola misses at the end, each as an acceleration.
    place: Vec = (lanes.travel[i] * rate - velocity) * rate - first * 0.5
    pace: Vec = (lanes.trial.velocity[i] - velocity) * rate - first
    force: Vec = last - first
    piece.curved = True
    piece.velocity, piece.p2 = velocity, first * 0.5
    piece.p3 = (place * 10.0 - pace * 4.0 + force * 0.5) * rate
    piece.p4 = (pace * 7.0 - place * 15.0 - force) * (rate * rate)
    piece.p5 = (place * 6.0 - pace * 3.0 + force * 0.5) * (rate * rate * rate)
    first, last = lanes.rates[0].spin[i], lanes.rates[_LAST].spin[i]
    mean = (lanes.trial.spin[i] - spin) * rate
    piece.spin, piece.w1 = spin, first
    piece.w2 = (mean * 3.0 - first * 2.0 - last) * rate
    piece.w3 = (first + last - mean * 2.0) * (rate * rate)
