"""Flies many balls to their landing, side by side in vector lanes. A lane is refilled when its ball is done.

Every lane is always stepped, busy or not, so a ball's result can't depend on its neighbours.
"""

import math
from typing import Annotated

from carom.kernel.compiler import Entry, kernel
from carom.kernel.journal import refuse
from carom.kernel.layout import ENDLESS, LANDED, LANES, NONE, OVER_BUDGET, STAGES, Row
from carom.kernel.motion import load_launch
from carom.kernel.open_ground import Solo, is_above_ground, time_to_ground
from carom.kernel.pieces import along, position_at, spin_at, velocity_at
from carom.kernel.roots import peak
from carom.kernel.stepper import attempt_step, fit_piece
from carom.kernel.structs import Inline, Span, Struct
from carom.kernel.tolerances import LONGEST_STEP, WORK_SLICE
from carom.kernel.vectors import INF, UP, Vec

_LAST = STAGES - 1
Counts = Annotated[Span[int], Inline(LANES)]


class Volley(Struct):
    solo: Solo
    row: Counts  # the launch in each lane, or NONE
    steps: Counts
    eventful: Counts
    time: Row
    apex: Row
    busy: int


@kernel
def _refill(volley: Volley, i: int) -> None:
    launches, body, lanes = volley.solo.launches, volley.solo.body, volley.solo.bench.lanes
    volley.row[i] = NONE
    while launches.done < launches.velocity.size:
        row = launches.done
        launches.done += 1
        if load_launch(launches, row, body) and is_above_ground(volley.solo.bench, body):
            piece = body.piece
            lanes.position[i], lanes.start.velocity[i], lanes.start.spin[i] = (
                piece.position,
                piece.velocity,
                piece.spin,
            )
            lanes.step[i] = -LONGEST_STEP
            volley.row[i], volley.steps[i], volley.time[i] = row, 0, 0.0
            volley.apex[i] = piece.position.z - body.radius
            volley.busy += 1
            return
        refuse(launches.outcomes[row])


@kernel
def _mark_eventful(volley: Volley) -> None:
    """Flag lanes whose step may hold a summit, a landing or an end. A quintic stays above its Bezier points."""
    bench, radius = volley.solo.bench, volley.solo.body.radius
    lanes, until, budget = bench.lanes, bench.until, bench.budget
    for i in range(LANES):
        step, height = lanes.step[i], lanes.position[i].z - radius
        end, climb, end_climb = (
            height + lanes.travel[i].z,
            lanes.start.velocity[i].z,
            lanes.trial.velocity[i].z,
        )
        second = height + step * (0.4 * climb + 0.05 * step * lanes.rates[0].velocity[i].z)
        third = end - step * (0.4 * end_climb - 0.05 * step * lanes.rates[_LAST].velocity[i].z)
        lowest = min(
            min(height + 0.2 * step * climb, second), min(third, min(end - 0.2 * step * end_climb, end))
        )
        happens = (lowest <= 0.0) | ((climb >= 0.0) & (end_climb <= 0.0)) | (volley.time[i] + step >= until)
        volley.steps[i] += 1
        volley.eventful[i] = (happens & (lanes.error[i] <= 1.0)) | (volley.steps[i] >= budget)


@kernel
def _finish(volley: Volley, i: int, status: int, t: float) -> None:
    launches, body, row = volley.solo.launches, volley.solo.body, volley.row[i]
    outcome, position = launches.outcomes[row], position_at(body.piece, t)
    if status == LANDED:
        position = Vec(position.x, position.y, body.radius)
    flown = position - launches.position[min(row, launches.position.size - 1)]
    outcome.status, outcome.solid, outcome.sensor = status, NONE, NONE
    outcome.landed = status == LANDED
    outcome.time = outcome.flight_time = volley.time[i] + t
    outcome.end.position = outcome.landing_position = position
    outcome.end.velocity, outcome.end.spin = velocity_at(body.piece, t), spin_at(body.piece, t)
    outcome.carry, outcome.apex = math.sqrt(flown.x * flown.x + flown.y * flown.y), volley.apex[i]
    volley.row[i] = NONE
    volley.busy -= 1


@kernel
def _examine(volley: Volley, i: int) -> None:
    """Search a lane's step as a single shot would."""
    bench, body = volley.solo.bench, volley.solo.body
    lanes, piece, step = bench.lanes, body.piece, bench.lanes.step[i]
    if not lanes.error[i] <= 1.0:
        return
    piece.position = lanes.position[i]
    fit_piece(piece, lanes, i)
    touchdown, left = time_to_ground(bench, body, step), bench.until - volley.time[i]
    t = min(touchdown, step, left)
    volley.apex[i] = max(volley.apex[i], peak(along(piece, UP, piece.position.z - body.radius), t))
    if touchdown < INF and touchdown <= left:
        _finish(volley, i, LANDED, t)
    elif left <= step or volley.steps[i] >= bench.budget:
        _finish(volley, i, ENDLESS if left <= step else OVER_BUDGET, t)


@kernel
def _commit(volley: Volley) -> None:
    lanes = volley.solo.bench.lanes
    for i in range(LANES):
        if lanes.error[i] <= 1.0:
            lanes.position[i] += lanes.travel[i]
            lanes.start.velocity[i], lanes.start.spin[i] = lanes.trial.velocity[i], lanes.trial.spin[i]
            volley.time[i] += lanes.step[i]
        lanes.step[i] = lanes.next_step[i]


@Entry
def run_volley(volley: Volley, resume: bool) -> bool:
    """Fly the launches for a slice of work, and return whether all are done."""
    bench, body = volley.solo.bench, volley.solo.body
    if not resume:
        volley.busy = 0
        for i in range(LANES):
            volley.row[i] = NONE
    for _ in range(WORK_SLICE):
        for i in range(LANES):
            if volley.row[i] == NONE:
                _refill(volley, i)
        if volley.busy == 0:
            return True
        attempt_step(bench.lanes, body, LANES, bench.tolerance)
        _mark_eventful(volley)
        for i in range(LANES):
            if volley.eventful[i] and volley.row[i] != NONE:
                _examine(volley, i)
        _commit(volley)
    return False
