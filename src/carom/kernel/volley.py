"""Flies many balls to their landing, side by side in vector lanes. A lane is refilled when its ball is done.

Every lane is always stepped, busy or not, so a ball's result can't depend on its neighbours.
"""

import math

from carom.kernel.dialect import Entry, inlined, kernel
from carom.kernel.journal import refuse
from carom.kernel.layout import ENDLESS, LANDED, LANES, NONE, OVER_BUDGET, STAGES, Counts, Motion, Row, VecRow
from carom.kernel.motion import next_launch, place
from carom.kernel.open_ground import Solo, is_above_ground, time_to_ground
from carom.kernel.pieces import along, position_at, spin_at, velocity_at
from carom.kernel.roots import Poly, derivative, negated, peak, value_at
from carom.kernel.stepper import attempt_step, fit_along, fit_piece, fit_spin
from carom.kernel.structs import Struct
from carom.kernel.tolerances import LONGEST_STEP, ROOT_PRECISION, SLACK, WORK_SLICE
from carom.kernel.vectors import INF, UP, ZERO, Vec, across, norm, plus_scaled

_GOES_ON, _LANDS, _UNSURE = range(3)
_SUMMIT_PRECISION = 3e-3
"""Newton squares this error in time, and the flat summit squares it again."""


class Volley(Struct):
    row: Counts  # the launch in each lane, or NONE
    steps: Counts
    verdict: Counts
    listed: Counts  # the lanes that need a closer look
    origin: VecRow
    time: Row
    apex: Row
    low_terms: VecRow  # of the step's height over the ground
    high_terms: VecRow
    summit: Row
    summit_error: Row
    touchdown: Row
    touchdown_error: Row
    stop: VecRow  # where and how a lane's flight ends, if it ends in this step
    at_stop: Motion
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
def _height(volley: Volley, i: int) -> Poly:
    low, high = volley.low_terms[i], volley.high_terms[i]
    return Poly(low.x, low.y, low.z, high.x, high.y, high.z)


@kernel
def _find_roots(volley: Volley) -> None:
    """Newton's method for the summit and touchdown of every lane. Where a step has none, they mean nothing."""
    lanes, radius = volley.solo.bench.lanes, volley.solo.body.radius
    for i in range(LANES):
        rise = fit_along(lanes, i, 2)
        volley.low_terms[i] = Vec(lanes.position[i].z - radius, rise.c1, rise.c2)
        volley.high_terms[i] = Vec(rise.c3, rise.c4, rise.c5)
    for i in range(LANES):
        step, low = lanes.step[i], volley.low_terms[i]
        end, end_climb = low.x + lanes.travel[i].z, lanes.end.velocity[i].z
        fall = math.sqrt(end_climb * end_climb - 2.0 * end * lanes.rates[STAGES - 1].velocity[i].z)
        volley.summit[i], volley.touchdown[i] = (
            step * low.y / (low.y - end_climb),
            step + 2.0 * end / (fall - end_climb),
        )
    for _ in range(2):
        for i in range(LANES):
            climb, t = derivative(_height(volley, i)), volley.summit[i]
            error = volley.summit_error[i] = value_at(climb, t) / value_at(derivative(climb), t)
            volley.summit[i] = t - error
    for _ in range(3):
        for i in range(LANES):
            height, t = _height(volley, i), volley.touchdown[i]
            error = volley.touchdown_error[i] = value_at(height, t) / value_at(derivative(height), t)
            volley.touchdown[i] = t - error


@kernel
def _sample_touchdowns(volley: Volley) -> None:
    lanes, radius = volley.solo.bench.lanes, volley.solo.body.radius
    for i in range(LANES):
        t, x, y, start = volley.touchdown[i], fit_along(lanes, i, 0), fit_along(lanes, i, 1), lanes.position[i]
        climb = value_at(derivative(_height(volley, i)), t)
        volley.stop[i] = Vec(start.x + value_at(x, t), start.y + value_at(y, t), radius)
        volley.at_stop.velocity[i] = Vec(value_at(derivative(x), t), value_at(derivative(y), t), climb)
        volley.at_stop.spin[i] = lanes.start.spin[i]
    for i in range(LANES if volley.solo.body.kind.loses_spin else 0):
        t, (w1, w2, w3) = volley.touchdown[i], fit_spin(lanes, i)
        volley.at_stop.spin[i] += plus_scaled(w1, plus_scaled(w2, w3, t), t) * t


@inlined
def _lowest_bound(curve: Poly, window: float) -> float:
    """A polynomial stays above its Bezier points."""
    c1, c2 = curve.c1 * window * 0.2, curve.c2 * window**2 * 0.1
    c3, c4 = curve.c3 * window**3 * 0.1, curve.c4 * window**4 * 0.2
    inner = min(min(c1, 2.0 * c1 + c2), min(3.0 * (c1 + c2) + c3, 4.0 * (c1 + c3) + 6.0 * c2 + c4))
    return min(curve.c0 + min(inner, 0.0), value_at(curve, window))


@kernel
def _survey(volley: Volley) -> None:
    """Accept the summits and landings of the lanes where a step bends downward, so has one of each at most."""
    bench, radius = volley.solo.bench, volley.solo.body.radius
    lanes, until, budget = bench.lanes, bench.until, bench.budget
    for i in range(LANES):
        step, height, summit, touchdown = lanes.step[i], _height(volley, i), volley.summit[i], volley.touchdown[i]
        climb, end = derivative(height), height.c0 + lanes.travel[i].z
        arched = _lowest_bound(negated(derivative(climb)), step) > 0.0
        has_summit = (climb.c0 >= 0.0) & (lanes.end.velocity[i].z <= 0.0)
        rises = (height.c0 > 0.0) | (climb.c0 > 0.0)
        lands = (
            arched
            & rises
            & (end < -SLACK * radius)
            & (abs(volley.touchdown_error[i]) <= ROOT_PRECISION * step)
            & (volley.at_stop.velocity[i].z < 0.0)
            & (touchdown >= 0.0)
            & (touchdown <= step)
        )
        clear = (arched & rises & (end > 0.0)) | (_lowest_bound(height, step) > 0.0)
        summit_found = arched & (abs(volley.summit_error[i]) <= _SUMMIT_PRECISION * step)
        plain = (lands | clear) & ((not has_summit) | summit_found)
        plain &= (volley.time[i] + step < until) & (volley.steps[i] < budget)
        held = lanes.error[i] <= 1.0
        volley.steps[i] += 1
        volley.apex[i] = max(volley.apex[i], value_at(height, summit) if held & plain & has_summit else -INF)
        volley.verdict[i] = (_LANDS if lands else _GOES_ON) * held if plain else _UNSURE * held


@inlined
def _finish(volley: Volley, i: int, status: int, t: float) -> None:
    ending = volley.solo.launches.endings[volley.row[i]]
    ending.status, ending.time, ending.apex = status, volley.time[i] + t, volley.apex[i]
    ending.state.position, ending.state.velocity = volley.stop[i], volley.at_stop.velocity[i]
    ending.state.spin = volley.at_stop.spin[i]
    ending.carry = norm(across(volley.stop[i] - volley.origin[i], UP))
    volley.row[i] = NONE
    volley.busy -= 1


@kernel
def _examine(volley: Volley, i: int) -> None:
    """Search the step of an unsure lane as a single shot would."""
    bench, body = volley.solo.bench, volley.solo.body
    piece, step = body.piece, bench.lanes.step[i]
    piece.position = bench.lanes.position[i]
    fit_piece(piece, bench.lanes, i)
    touchdown, left = time_to_ground(bench, body, step), bench.until - volley.time[i]
    t = min(touchdown, step, left)
    volley.apex[i] = max(volley.apex[i], peak(along(piece, UP, piece.position.z - body.radius), t))
    stop = position_at(piece, t)
    volley.stop[i] = Vec(stop.x, stop.y, body.radius) if touchdown <= left else stop
    volley.at_stop.velocity[i], volley.at_stop.spin[i] = velocity_at(piece, t), spin_at(piece, t)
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


@Entry.in_lanes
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
        _find_roots(volley)
        _sample_touchdowns(volley)
        _survey(volley)
        count = 0
        for i in range(LANES):  # a branch here would be guessed wrong once a shot
            volley.listed[count] = i
            count += (volley.verdict[i] != _GOES_ON) & (volley.row[i] != NONE)
        for entry in range(count):
            i = volley.listed[entry]
            if volley.verdict[i] == _LANDS and bench.ground != NONE:
                _finish(volley, i, LANDED, volley.touchdown[i])
            else:
                _examine(volley, i)
        _commit(volley)
        for entry in range(count):
            _refill(volley, volley.listed[entry])
    return False
