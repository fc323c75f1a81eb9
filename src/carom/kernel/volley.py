"""Flies many balls to their landing, side by side in vector lanes. A lane is refilled when its ball is done.

Every lane is always stepped, busy or not, so a ball's result can't depend on its neighbours.
"""

import math

from carom.kernel.compiler import Entry, inlined, kernel
from carom.kernel.journal import refuse
from carom.kernel.layout import ENDLESS, LANDED, LANES, NONE, OVER_BUDGET, Counts, Row, VecRow
from carom.kernel.motion import next_launch, place
from carom.kernel.open_ground import Solo, is_above_ground, time_to_ground
from carom.kernel.pieces import along, position_at, spin_at, velocity_at
from carom.kernel.roots import Poly, derivative, negated, peak, starting_from, value_at
from carom.kernel.stepper import attempt_step, fit_along, fit_piece
from carom.kernel.structs import Struct
from carom.kernel.tolerances import LONGEST_STEP, ROOT_PRECISION, SLACK, WORK_SLICE
from carom.kernel.vectors import INF, UP, ZERO, Vec, across, norm

_GOES_ON, _LANDS, _UNSURE = range(3)
_SUMMIT_PRECISION = 1e-4
"""Newton squares this error in time, and the flat summit squares it again."""


class Volley(Struct):
    row: Counts  # the launch in each lane, or NONE
    steps: Counts
    verdict: Counts
    listed: Counts  # the lanes that need a closer look
    origin: VecRow
    time: Row
    apex: Row
    touchdown: Row
    solo: Solo
    busy: int


@inlined
def _refill(volley: Volley, i: int) -> None:
    bench, launches, radius = volley.solo.bench, volley.solo.launches, volley.solo.body.radius
    lanes = bench.lanes
    while volley.row[i] == NONE and launches.done < launches.velocity.size:
        position, velocity, spin, usable = next_launch(launches)
        if usable and is_above_ground(bench, position, radius):
            lanes.position[i], lanes.start.velocity[i], lanes.start.spin[i] = position, velocity, spin
            lanes.step[i], volley.origin[i], volley.apex[i] = -LONGEST_STEP, position, position.z - radius
            volley.row[i], volley.steps[i], volley.time[i] = launches.done, 0, 0.0
            volley.busy += 1
        else:
            refuse(launches)
        launches.done += 1


@inlined
def _newton(curve: Poly, t: float) -> tuple[float, float]:
    """Three steps toward a root. Returns where they end, and the size of the last."""
    slope = derivative(curve)
    t -= value_at(curve, t) / value_at(slope, t)
    t -= value_at(curve, t) / value_at(slope, t)
    last = value_at(curve, t) / value_at(slope, t)
    return t - last, abs(last)


@inlined
def _lowest_bound(curve: Poly, window: float) -> float:
    """A polynomial stays above its Bezier points."""
    c1, c2 = curve.c1 * window * 0.2, curve.c2 * window**2 * 0.1
    c3, c4 = curve.c3 * window**3 * 0.1, curve.c4 * window**4 * 0.2
    inner = min(min(c1, 2.0 * c1 + c2), min(3.0 * (c1 + c2) + c3, 4.0 * (c1 + c3) + 6.0 * c2 + c4))
    return min(curve.c0 + min(inner, 0.0), value_at(curve, window))


@kernel
def _survey(volley: Volley) -> None:
    """Find summits and landings in all lanes at once where a step bends downward, so has one of each at most."""
    bench, radius = volley.solo.bench, volley.solo.body.radius
    lanes, until, budget = bench.lanes, bench.until, bench.budget
    for i in range(LANES):
        step, height = lanes.step[i], starting_from(fit_along(lanes, i, 2), lanes.position[i].z - radius)
        climb, end, end_climb = derivative(height), height.c0 + lanes.travel[i].z, lanes.end.velocity[i].z
        bend = derivative(climb)
        arched = _lowest_bound(negated(bend), step) > 0.0
        summit, summit_error = _newton(climb, step * climb.c0 / (climb.c0 - end_climb))
        has_summit = (climb.c0 >= 0.0) & (end_climb <= 0.0)
        fall = math.sqrt(end_climb * end_climb - 2.0 * end * value_at(bend, step))
        touchdown, error = _newton(height, step + 2.0 * end / (fall - end_climb))
        rises = (height.c0 > 0.0) | (climb.c0 > 0.0)
        lands = (
            arched
            & rises
            & (end < -SLACK * radius)
            & (error <= ROOT_PRECISION * step)
            & (value_at(climb, touchdown) < 0.0)
            & (touchdown >= 0.0)
            & (touchdown <= step)
        )
        clear = (arched & rises & (end > 0.0)) | (_lowest_bound(height, step) > 0.0)
        plain = (lands | clear) & ((not has_summit) | (arched & (summit_error <= _SUMMIT_PRECISION * step)))
        plain &= (volley.time[i] + step < until) & (volley.steps[i] < budget)
        held = lanes.error[i] <= 1.0
        volley.steps[i] += 1
        volley.touchdown[i] = touchdown
        volley.apex[i] = max(volley.apex[i], value_at(height, summit) if held & plain & has_summit else -INF)
        volley.verdict[i] = (_LANDS if lands else _GOES_ON) * held if plain else _UNSURE * held


@inlined
def _finish(volley: Volley, i: int, status: int, t: float) -> None:
    launches, body, row = volley.solo.launches, volley.solo.body, volley.row[i]
    ending, position = launches.endings[row], position_at(body.piece, t)
    if status == LANDED:
        position = Vec(position.x, position.y, body.radius)
    ending.status, ending.time, ending.apex = status, volley.time[i] + t, volley.apex[i]
    ending.state.position, ending.state.velocity = position, velocity_at(body.piece, t)
    ending.state.spin = spin_at(body.piece, t)
    ending.carry = norm(across(position - volley.origin[i], UP))
    volley.row[i] = NONE
    volley.busy -= 1


@kernel
def _examine(volley: Volley, i: int) -> None:
    """Finish a lane that has landed. Search the step of an unsure one as a single shot would."""
    bench, body = volley.solo.bench, volley.solo.body
    piece, step = body.piece, bench.lanes.step[i]
    piece.position = bench.lanes.position[i]
    fit_piece(piece, bench.lanes, i)
    if volley.verdict[i] == _LANDS and bench.ground != NONE:
        _finish(volley, i, LANDED, volley.touchdown[i])
        return
    touchdown, left = time_to_ground(bench, body, step), bench.until - volley.time[i]
    t = min(touchdown, step, left)
    volley.apex[i] = max(volley.apex[i], peak(along(piece, UP, piece.position.z - body.radius), t))
    if touchdown <= left:
        _finish(volley, i, LANDED, t)
    elif left <= step or volley.steps[i] >= bench.budget:
        _finish(volley, i, ENDLESS if left <= step else OVER_BUDGET, t)


@kernel
def _commit(volley: Volley) -> None:
    lanes = volley.solo.bench.lanes
    for i in range(LANES):
        if lanes.error[i] <= 1.0:
            lanes.position[i] += lanes.travel[i]
            lanes.start.velocity[i], lanes.start.spin[i] = lanes.end.velocity[i], lanes.end.spin[i]
            volley.time[i] += lanes.step[i]
        lanes.step[i] = lanes.next_step[i]


@Entry
def run_volley(volley: Volley, resume: bool) -> bool:
    """Fly the launches for a slice of work, and return whether all are done."""
    bench, body = volley.solo.bench, volley.solo.body
    if not resume:
        place(body, 0.0, ZERO, ZERO, ZERO)
        volley.busy = 0
        for i in range(LANES):
            volley.row[i] = NONE
            _refill(volley, i)
    for _ in range(WORK_SLICE):
        if volley.busy == 0:
            return True
        attempt_step(bench.lanes, body, LANES, bench.tolerance)
        _survey(volley)
        count = 0
        for i in range(LANES):  # a branch here would be guessed wrong once a shot
            volley.listed[count] = i
            count += (volley.verdict[i] != _GOES_ON) & (volley.row[i] != NONE)
        for entry in range(count):
            _examine(volley, volley.listed[entry])
        _commit(volley)
        for entry in range(count):
            _refill(volley, volley.listed[entry])
    return False
