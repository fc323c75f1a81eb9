"""One adaptive Dormand-Prince 5(4) step for a row of balls, and its dense output.

Forces don't depend on position, so the stages carry velocity and spin only. Each loop over lanes is
free of branches, so that it compiles to vector instructions, and short, so that the processor can
overlap its rounds.
"""

import math

import numpy as np

from carom.kernel.dialect import inlined, kernel
from carom.kernel.forces import flight_rates, support_rates
from carom.kernel.layout import NONE, STAGES, Body, Lanes, Piece, Row, VecRow
from carom.kernel.roots import Poly
from carom.kernel.tolerances import AXIS_CAUTION, ERROR_HORIZON, KINKED_CAUTION, LONGEST_STEP, ROUNDING, SMOOTH_CAUTION
from carom.kernel.vectors import ZERO, Vec, cross, fused, plus_scaled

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
_LAST, _MIDDLE = STAGES - 1, STAGES
_SAFETY, _MOST_GROWTH, _MOST_SHRINK = 0.8, 4.0, 0.1
_USUAL_TOLERANCE = 1e-3
_FIRST_STEP, _SLOWEST_RATE = 1.3, 0.3


@inlined
def _add_rates(total: VecRow, base: VecRow, a: VecRow, b: VecRow, step: Row, first: int, count: int) -> None:
    """Add two stages' rates at once, by the weights from `first` on. That halves the passes over memory."""
    a_weight, b_weight = _WEIGHTS[first], _WEIGHTS[first + 1]
    for i in range(count):
        total[i] = plus_scaled(base[i], plus_scaled(a[i] * a_weight, b[i], b_weight), step[i])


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
def _move_to_middle(lanes: Lanes, spin_varies: bool, count: int) -> None:
    """Keep the step's end and its travel, and put the trial motion at the middle of the piece that fits them."""
    rates, start, trial = lanes.rates, lanes.start, lanes.trial
    for i in range(count):
        step, first, last = lanes.step[i], rates[0].velocity[i], rates[_LAST].velocity[i]
        velocity, end = start.velocity[i], trial.velocity[i]
        bend = plus_scaled(first * _TRAVEL[0], rates[2].velocity[i], _TRAVEL[2])
        bend = plus_scaled(plus_scaled(bend, rates[3].velocity[i], _TRAVEL[3]), rates[4].velocity[i], _TRAVEL[4])
        mean = plus_scaled(velocity, bend, step)
        lanes.travel[i], lanes.end.velocity[i], lanes.end.spin[i] = mean * step, end, trial.spin[i]
        trial.velocity[i] = plus_scaled(plus_scaled(mean * (15 / 8), velocity + end, -7 / 16), last - first, step / 32)
    for i in range(count if spin_varies else 0):
        bulge = rates[0].spin[i] - rates[_LAST].spin[i]
        trial.spin[i] = plus_scaled((start.spin[i] + trial.spin[i]) * 0.5, bulge, lanes.step[i] / 8)


@inlined
def _size(vector: Vec) -> float:
    return abs(vector.x) + abs(vector.y) + abs(vector.z)


@inlined
def _defect(start: Vec, end: Vec, first: Vec, middle: Vec, last: Vec, step: float) -> Vec:
    """How far the fitted curve's rate at its middle is from the true one, times the step."""
    return plus_scaled((start - end) * 1.5, plus_scaled(middle, first + last, 0.25), step)


@kernel
def _judge(lanes: Lanes, body: Body, spin_varies: bool, count: int, tolerance: float) -> None:
    """Find each lane's error, and the step to try next.

    The embedded estimate alone can vanish by chance where a force has a kink, and says nothing of
    the curve between the step's ends. The defect covers both.
    """
    rates, start, end, radius = lanes.rates, lanes.start, lanes.end, body.radius
    kinked, wind = not body.kind.smooth or body.support != NONE, body.kind.wind
    share, weight = KINKED_CAUTION if kinked else SMOOTH_CAUTION
    if kinked:  # the errors of kinks add up over the many steps of a tight tolerance
        share *= min(math.sqrt(math.sqrt(math.sqrt(tolerance / _USUAL_TOLERANCE))), 1.0)
    first, middle, last = rates[0], rates[_MIDDLE], rates[_LAST]
    for i in range(count):
        step, velocity = lanes.step[i], start.velocity[i]
        drift = plus_scaled(first.velocity[i] * _ERROR[0], rates[2].velocity[i], _ERROR[2])
        drift = plus_scaled(plus_scaled(drift, rates[3].velocity[i], _ERROR[3]), rates[4].velocity[i], _ERROR[4])
        drift = plus_scaled(plus_scaled(drift, rates[5].velocity[i], _ERROR[5]), last.velocity[i], _ERROR[6])
        miss = _defect(velocity, end.velocity[i], first.velocity[i], middle.velocity[i], last.velocity[i], step)
        lanes.error[i] = drift @ drift * (step * step) + miss @ miss * (weight * weight)
    for i in range(count if spin_varies else 0):
        turn = _defect(start.spin[i], end.spin[i], first.spin[i], middle.spin[i], last.spin[i], lanes.step[i])
        lanes.error[i] += turn @ turn * (radius * weight) ** 2
    # The spin ratio has a sharp dip where the flow passes near the spin axis, which samples can miss.
    for i in range(count if kinked else 0):
        before, after = cross(start.spin[i], start.velocity[i] - wind), cross(start.spin[i], end.velocity[i] - wind)
        swings = (before @ after) * abs(before @ after) < 0.25 * (before @ before) * (after @ after)
        lanes.error[i] *= AXIS_CAUTION**2 if swings else 1.0
    for i in range(count):
        horizon = lanes.step[i] + ERROR_HORIZON
        rounding = ROUNDING * (_size(start.velocity[i]) + radius * _size(start.spin[i]))
        lanes.error[i] = math.sqrt(lanes.error[i]) * (horizon / (share * tolerance + rounding * horizon))
    for i in range(count):
        # error^(-1/5) would be ideal, but square roots vectorise.
        growth = _SAFETY / math.sqrt(math.sqrt(lanes.error[i]))
        growth = min(growth, _MOST_GROWTH) if growth > _MOST_SHRINK else _MOST_SHRINK
        lanes.next_step[i] = min(lanes.step[i] * growth, LONGEST_STEP)


@kernel
def _move_to_stage(lanes: Lanes, stage: int, spin_varies: bool, count: int) -> None:
    start, trial, step, row = lanes.start, lanes.trial, lanes.step, stage * STAGES
    a, b = lanes.rates[0], lanes.rates[min(1, stage - 1)]  # a stage that is yet to come has no weight
    _add_rates(trial.velocity, start.velocity, a.velocity, b.velocity, step, row, count)
    if spin_varies:
        _add_rates(trial.spin, start.spin, a.spin, b.spin, step, row, count)
    for earlier in range(2, stage, 2):
        a, b = lanes.rates[earlier], lanes.rates[min(earlier + 1, stage - 1)]
        _add_rates(trial.velocity, trial.velocity, a.velocity, b.velocity, step, row + earlier, count)
        if spin_varies:
            _add_rates(trial.spin, trial.spin, a.spin, b.spin, step, row + earlier, count)


@kernel
def attempt_step(lanes: Lanes, body: Body, count: int, tolerance: float) -> None:
    """Step the first lanes, which hold balls like `body`. A step holds if its error is at most 1, so not NaN."""
    trial, supported = lanes.trial, body.support != NONE
    spin_varies = supported or body.kind.loses_spin
    for i in range(count):
        trial.velocity[i], trial.spin[i] = lanes.start.velocity[i], lanes.start.spin[i]
    for stage in range(STAGES + 1):
        if stage == _MIDDLE:
            _move_to_middle(lanes, spin_varies, count)
        elif stage > 0:
            _move_to_stage(lanes, stage, spin_varies, count)
        rates = lanes.rates[stage]
        flight_rates(body.kind, lanes, rates, count, not supported)
        if supported:
            free = rates.velocity[0]
            rates.velocity[0], rates.spin[0] = support_rates(body, trial.velocity[0], trial.spin[0], free)
        if stage == 0 and (count > 1 or lanes.step[0] <= 0.0):
            _guess_first_steps(lanes, body, count, tolerance)
    _judge(lanes, body, spin_varies, count, tolerance)


@kernel
def _part(vector: Vec, axis: int) -> float:
    return vector.x if axis == 0 else vector.y if axis == 1 else vector.z


@inlined
def fit_along(lanes: Lanes, i: int, axis: int) -> Poly:
    """One coordinate of a lane's step: the quintic with its position, velocity and acceleration at both ends."""
    rate, velocity = 1.0 / lanes.step[i], _part(lanes.start.velocity[i], axis)
    first, last = _part(lanes.rates[0].velocity[i], axis), _part(lanes.rates[_LAST].velocity[i], axis)
    # What the starting parabola misses at the end, each as an acceleration.
    place = (_part(lanes.travel[i], axis) * rate - velocity) * rate - first * 0.5
    pace = (_part(lanes.end.velocity[i], axis) - velocity) * rate - first
    force = last - first
    return Poly(
        0.0,
        velocity,
        first * 0.5,
        fused(place, 10.0, fused(pace, -4.0, force * 0.5)) * rate,
        fused(place, -15.0, fused(pace, 7.0, -force)) * (rate * rate),
        fused(place, 6.0, fused(pace, -3.0, force * 0.5)) * (rate * rate * rate),
    )


@inlined
def fit_spin(lanes: Lanes, i: int) -> tuple[Vec, Vec, Vec]:
    """The terms in t, t^2 and t^3 of the cubic that matches a lane's spin at both ends of its step."""
    rate, first, last = 1.0 / lanes.step[i], lanes.rates[0].spin[i], lanes.rates[_LAST].spin[i]
    mean = (lanes.end.spin[i] - lanes.start.spin[i]) * rate
    return first, (mean * 3.0 - first * 2.0 - last) * rate, (first + last - mean * 2.0) * (rate * rate)


@inlined
def fit_piece(piece: Piece, lanes: Lanes, i: int) -> None:
    """Shape a piece to a lane's step."""
    x, y, z = fit_along(lanes, i, 0), fit_along(lanes, i, 1), fit_along(lanes, i, 2)
    piece.curved, piece.velocity, piece.p2 = True, Vec(x.c1, y.c1, z.c1), Vec(x.c2, y.c2, z.c2)
    piece.p3, piece.p4, piece.p5 = Vec(x.c3, y.c3, z.c3), Vec(x.c4, y.c4, z.c4), Vec(x.c5, y.c5, z.c5)
    piece.spin = lanes.start.spin[i]
    piece.w1, piece.w2, piece.w3 = fit_spin(lanes, i)
