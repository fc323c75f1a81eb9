"""Flies many balls to their landing, side by side in vector lanes. A lane is refilled when its ball is done.

Every lane is always stepped, busy or not, so a ball's result can't depend on its neighbours.
"""

import math
from typing import Annotated

from carom.kernel.dialect import Entry, inlined, kernel
from carom.kernel.move.dense_output import fit_along, fit_piece, fit_spin
from carom.kernel.move.pieces import along, position_at, spin_at, velocity_at
from carom.kernel.move.plan import next_launch
from carom.kernel.move.stepper import attempt_flights
from carom.kernel.polynomials import Poly, crossing, derivative, negated, peak, value_at
from carom.kernel.state.ball import NONE, Piece
from carom.kernel.state.journal import refuse
from carom.kernel.state.kinds import Kind
from carom.kernel.state.results import ENDLESS, LANDED, OVER_BUDGET, Launches
from carom.kernel.state.scratch import LANES, STAGES, Counts, Lanes, Motion, Row, VecRow
from carom.kernel.structs import Pointer, Struct
from carom.kernel.tolerances import LONGEST_STEP, ROOT_PRECISION, SLACK, START_OVERLAP, SUMMIT_PRECISION, WORK_SLICE
from carom.kernel.vectors import INF, UP, Vec, across, norm, plus_scaled

_GOES_ON, _LANDS, _UNSURE = range(3)


class Flights(Struct):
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
    lanes: Lanes
    piece: Piece
    kind: Annotated[Kind, Pointer]
    launches: Launches
    tolerance: float
    until: float
    budget: int
    has_ground: bool
    busy: int


@inlined
def _refill(flights: Flights, i: int) -> None:
    lanes, launches, radius = flights.lanes, flights.launches, flights.kind.radius
    while flights.row[i] == NONE and launches.done < launches.velocity.size:
        position, velocity, spin, usable = next_launch(launches)
        if usable and (not flights.has_ground or position.z >= radius * (1.0 - START_OVERLAP)):
            lanes.position[i], lanes.start.velocity[i], lanes.start.spin[i] = position, velocity, spin
            lanes.step[i] = -LONGEST_STEP
            flights.origin[i] = position
            flights.apex[i] = position.z - radius
            flights.row[i] = launches.done
            flights.steps[i] = 0
            flights.time[i] = 0.0
            flights.busy += 1
        else:
            refuse(launches)
        launches.done += 1


@inlined
def _height(flights: Flights, i: int) -> Poly:
    low, high = flights.low_terms[i], flights.high_terms[i]
    return Poly(low.x, low.y, low.z, high.x, high.y, high.z)


@kernel
def _find_roots(flights: Flights) -> None:
    """Newton's method for the summit and touchdown of every lane. Where a step has none, they mean nothing."""
    lanes, radius = flights.lanes, flights.kind.radius
    for i in range(LANES):
        rise = fit_along(lanes, i, 2)
        flights.low_terms[i] = Vec(lanes.position[i].z - radius, rise.c1, rise.c2)
        flights.high_terms[i] = Vec(rise.c3, rise.c4, rise.c5)
    for i in range(LANES):
        step, low = lanes.step[i], flights.low_terms[i]
        end, end_climb = low.x + lanes.travel[i].z, lanes.end.velocity[i].z
        fall = math.sqrt(end_climb * end_climb - 2.0 * end * lanes.rates[STAGES - 1].velocity[i].z)
        flights.summit[i] = step * low.y / (low.y - end_climb)
        flights.touchdown[i] = step + 2.0 * end / (fall - end_climb)
    for _ in range(2):
        for i in range(LANES):
            climb, t = derivative(_height(flights, i)), flights.summit[i]
            error = flights.summit_error[i] = value_at(climb, t) / value_at(derivative(climb), t)
            flights.summit[i] = t - error
    for _ in range(3):
        for i in range(LANES):
            height, t = _height(flights, i), flights.touchdown[i]
            error = flights.touchdown_error[i] = value_at(height, t) / value_at(derivative(height), t)
            flights.touchdown[i] = t - error


@kernel
def _sample_touchdowns(flights: Flights) -> None:
    lanes, radius = flights.lanes, flights.kind.radius
    for i in range(LANES):
        t, start = flights.touchdown[i], lanes.position[i]
        x, y = fit_along(lanes, i, 0), fit_along(lanes, i, 1)
        climb = value_at(derivative(_height(flights, i)), t)
        flights.stop[i] = Vec(start.x + value_at(x, t), start.y + value_at(y, t), radius)
        flights.at_stop.velocity[i] = Vec(value_at(derivative(x), t), value_at(derivative(y), t), climb)
        flights.at_stop.spin[i] = lanes.start.spin[i]
    if flights.kind.loses_spin:
        for i in range(LANES):
            t = flights.touchdown[i]
            w1, w2, w3 = fit_spin(lanes, i)
            flights.at_stop.spin[i] += plus_scaled(w1, plus_scaled(w2, w3, t), t) * t


@inlined
def _lowest_bound(curve: Poly, window: float) -> float:
    """A polynomial stays above its Bezier points."""
    c1, c2 = curve.c1 * window * 0.2, curve.c2 * window**2 * 0.1
    c3, c4 = curve.c3 * window**3 * 0.1, curve.c4 * window**4 * 0.2
    inner = min(min(c1, 2.0 * c1 + c2), min(3.0 * (c1 + c2) + c3, 4.0 * (c1 + c3) + 6.0 * c2 + c4))
    return min(curve.c0 + min(inner, 0.0), value_at(curve, window))


@kernel
def _survey(flights: Flights) -> None:
    """Accept the summits and landings of the lanes where a step bends downward, so has one of each at most."""
    lanes, radius = flights.lanes, flights.kind.radius
    until, budget = flights.until, flights.budget
    for i in range(LANES):
        step, summit, touchdown = lanes.step[i], flights.summit[i], flights.touchdown[i]
        height = _height(flights, i)
        climb = derivative(height)
        end = height.c0 + lanes.travel[i].z
        arched = _lowest_bound(negated(derivative(climb)), step) > 0.0
        has_summit = (climb.c0 >= 0.0) & (lanes.end.velocity[i].z <= 0.0)
        rises = (height.c0 > 0.0) | (climb.c0 > 0.0)
        lands = (
            arched
            & rises
            & (end < -SLACK * radius)
            & (abs(flights.touchdown_error[i]) <= ROOT_PRECISION * step)
            & (flights.at_stop.velocity[i].z < 0.0)
            & (touchdown >= 0.0)
            & (touchdown <= step)
        )
        clear = (arched & rises & (end > 0.0)) | (_lowest_bound(height, step) > 0.0)
        summit_found = arched & (abs(flights.summit_error[i]) <= SUMMIT_PRECISION * step)
        plain = (lands | clear) & ((not has_summit) | summit_found)
        plain &= (flights.time[i] + step < until) & (flights.steps[i] < budget)
        held = lanes.error[i] <= 1.0
        flights.steps[i] += 1
        flights.apex[i] = max(flights.apex[i], value_at(height, summit) if held & plain & has_summit else -INF)
        flights.verdict[i] = (_LANDS if lands else _GOES_ON) * held if plain else _UNSURE * held


@inlined
def _finish(flights: Flights, i: int, status: int, t: float) -> None:
    ending = flights.launches.endings[flights.row[i]]
    ending.status = status
    ending.time = flights.time[i] + t
    ending.apex = flights.apex[i]
    ending.state.position, ending.state.velocity = flights.stop[i], flights.at_stop.velocity[i]
    ending.state.spin = flights.at_stop.spin[i]
    ending.carry = norm(across(flights.stop[i] - flights.origin[i], UP))
    flights.row[i] = NONE
    flights.busy -= 1


@kernel
def _examine(flights: Flights, i: int) -> None:
    """Search the step of an unsure lane as a single shot would."""
    piece, radius = flights.piece, flights.kind.radius
    step = flights.lanes.step[i]
    piece.position = flights.lanes.position[i]
    fit_piece(piece, flights.lanes, i)
    height = along(piece, UP, piece.position.z - radius)
    touchdown = crossing(height, SLACK * radius, step) if flights.has_ground else INF
    left = flights.until - flights.time[i]
    t = min(touchdown, step, left)
    flights.apex[i] = max(flights.apex[i], peak(height, t))
    stop = position_at(piece, t)
    flights.stop[i] = Vec(stop.x, stop.y, radius) if touchdown <= left else stop
    flights.at_stop.velocity[i], flights.at_stop.spin[i] = velocity_at(piece, t), spin_at(piece, t)
    if touchdown <= left:
        _finish(flights, i, LANDED, t)
    elif left <= step or flights.steps[i] >= flights.budget:
        _finish(flights, i, ENDLESS if left <= step else OVER_BUDGET, t)


@kernel
def _commit(flights: Flights) -> None:
    lanes = flights.lanes
    for i in range(LANES):
        if lanes.error[i] <= 1.0:
            lanes.position[i] += lanes.travel[i]
            lanes.start.velocity[i], lanes.start.spin[i] = lanes.end.velocity[i], lanes.end.spin[i]
            flights.time[i] += lanes.step[i]
        lanes.step[i] = lanes.next_step[i]


@Entry.in_lanes
def run_flights(flights: Flights, resume: bool) -> bool:
    """Fly the launches for a slice of work, and return whether all are done."""
    if not resume:
        flights.busy = 0
        for i in range(LANES):
            flights.row[i] = NONE
            _refill(flights, i)
    for _ in range(WORK_SLICE):
        if flights.busy == 0:
            return True
        attempt_flights(flights.lanes, flights.kind, LANES, flights.tolerance)
        _find_roots(flights)
        _sample_touchdowns(flights)
        _survey(flights)
        count = 0
        for i in range(LANES):  # a branch here would be guessed wrong once a shot
            flights.listed[count] = i
            count += (flights.verdict[i] != _GOES_ON) & (flights.row[i] != NONE)
        for entry in range(count):
            i = flights.listed[entry]
            if flights.verdict[i] == _LANDS and flights.has_ground:
                _finish(flights, i, LANDED, flights.touchdown[i])
            else:
                _examine(flights, i)
        _commit(flights)
        for entry in range(count):
            _refill(flights, flights.listed[entry])
    return False
