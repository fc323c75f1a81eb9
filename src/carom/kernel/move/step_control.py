"""How long a step may be: the first guess, the error of an attempt, and the length to try next."""

import math

from carom.kernel.dialect import inlined, kernel
from carom.kernel.move.tableau import ERROR, LAST, MIDDLE
from carom.kernel.state.kinds import Kind
from carom.kernel.state.scratch import Lanes
from carom.kernel.tolerances import (
    AXIS_CAUTION,
    ERROR_HORIZON,
    FIRST_STEP,
    KINKED_CAUTION,
    KINKED_FROM,
    LONGEST_STEP,
    MOST_GROWTH,
    MOST_SHRINK,
    ROUNDING,
    SLOWEST_RATE,
    SMOOTH_CAUTION,
    STEP_SAFETY,
)
from carom.kernel.vectors import Vec, cross, plus_scaled


@inlined
def _eighth_root(value: float) -> float:
    return math.sqrt(math.sqrt(math.sqrt(value)))


@kernel
def guess_first_steps(lanes: Lanes, gravity: Vec, wind: Vec, count: int, tolerance: float) -> None:
    """Where no step is set, take one from how fast the air changes the velocity. A negative one is a limit."""
    root = _eighth_root(tolerance)
    scale = FIRST_STEP * root * math.sqrt(root) * _eighth_root(root)  # near enough the fifth root, and far quicker
    for i in range(count):
        air, flow = lanes.rates[0].velocity[i] - gravity, lanes.start.velocity[i] - wind
        rate = math.sqrt(air @ air / (flow @ flow + 1.0) + SLOWEST_RATE**2)
        lanes.step[i] = lanes.step[i] if lanes.step[i] > 0.0 else min(scale / rate, -lanes.step[i])


@inlined
def _size(vector: Vec) -> float:
    return abs(vector.x) + abs(vector.y) + abs(vector.z)


@inlined
def _defect(start: Vec, end: Vec, first: Vec, middle: Vec, last: Vec, step: float) -> Vec:
    """How far the fitted curve's rate at its middle is from the true one, times the step."""
    return plus_scaled((start - end) * 1.5, plus_scaled(middle, first + last, 0.25), step)


@inlined
def judge(lanes: Lanes, kind: Kind, spin_varies: bool, kinked: bool, count: int, tolerance: float) -> None:
    """Find each lane's error, and the step to try next.

    The embedded estimate alone can vanish by chance where a force has a kink, and says nothing of
    the curve between the step's ends. The defect covers both.
    """
    rates, start, end = lanes.rates, lanes.start, lanes.end
    radius, wind = kind.radius, kind.wind
    share, weight = KINKED_CAUTION if kinked else SMOOTH_CAUTION
    if kinked:
        share *= min(_eighth_root(tolerance / KINKED_FROM), 1.0)
    first, middle, last = rates[0], rates[MIDDLE], rates[LAST]
    for i in range(count):
        step = lanes.step[i]
        drift = plus_scaled(first.velocity[i] * ERROR[0], rates[2].velocity[i], ERROR[2])
        drift = plus_scaled(plus_scaled(drift, rates[3].velocity[i], ERROR[3]), rates[4].velocity[i], ERROR[4])
        drift = plus_scaled(plus_scaled(drift, rates[5].velocity[i], ERROR[5]), last.velocity[i], ERROR[6])
        miss = _defect(
            start.velocity[i], end.velocity[i], first.velocity[i], middle.velocity[i], last.velocity[i], step
        )
        lanes.error[i] = drift @ drift * (step * step) + miss @ miss * (weight * weight)
    if spin_varies:
        for i in range(count):
            turn = _defect(start.spin[i], end.spin[i], first.spin[i], middle.spin[i], last.spin[i], lanes.step[i])
            lanes.error[i] += turn @ turn * (radius * weight) ** 2
    if kinked:
        # The spin ratio has a sharp dip where the flow passes near the spin axis, which samples can miss.
        for i in range(count):
            before, after = cross(start.spin[i], start.velocity[i] - wind), cross(start.spin[i], end.velocity[i] - wind)
            swings = (before @ after) * abs(before @ after) < 0.25 * (before @ before) * (after @ after)
            lanes.error[i] *= AXIS_CAUTION**2 if swings else 1.0
    for i in range(count):
        horizon = lanes.step[i] + ERROR_HORIZON
        rounding = ROUNDING * (_size(start.velocity[i]) + radius * _size(start.spin[i]))
        lanes.error[i] = math.sqrt(lanes.error[i]) * (horizon / (share * tolerance + rounding * horizon))
    for i in range(count):
        # error^(-1/5) would be ideal, but square roots vectorise.
        growth = STEP_SAFETY / math.sqrt(math.sqrt(lanes.error[i]))
        growth = min(growth, MOST_GROWTH) if growth > MOST_SHRINK else MOST_SHRINK
        lanes.next_step[i] = min(lanes.step[i] * growth, LONGEST_STEP)
