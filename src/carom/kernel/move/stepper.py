"""The stages of one Runge-Kutta step, for a row of balls in flight or for one on its support.

Each loop over lanes is free of branches, so that it compiles to vector instructions, and short, so that the
processor can overlap its rounds. A step holds if its error is at most 1, so not if it is NaN.
"""

from carom.kernel.dialect import inlined, kernel
from carom.kernel.move.footing import footing_at, support_rates
from carom.kernel.move.forces import flight_rates, free_acceleration
from carom.kernel.move.step_control import guess_first_steps, judge
from carom.kernel.move.tableau import LAST, MIDDLE, TIMES, TRAVEL, TRAVEL_WEIGHTS, WEIGHTS
from carom.kernel.state.ball import Body
from carom.kernel.state.kinds import Kind
from carom.kernel.state.scratch import STAGES, Lanes, Row, VecRow
from carom.kernel.state.solids import TERRAIN
from carom.kernel.state.world import World, shape_of
from carom.kernel.tolerances import ROLL_TOLERANCE, TERRAIN_LEEWAY
from carom.kernel.vectors import ZERO, Vec, plus_scaled


@inlined
def _add_rates(total: VecRow, base: VecRow, a: VecRow, b: VecRow, step: Row, first: int, count: int) -> None:
    """Add two stages' rates at once, by the weights from `first` on. That halves the passes over memory."""
    a_weight, b_weight = WEIGHTS[first], WEIGHTS[first + 1]
    for i in range(count):
        total[i] = plus_scaled(base[i], plus_scaled(a[i] * a_weight, b[i], b_weight), step[i])


@inlined
def _move_to_middle(lanes: Lanes, spin_varies: bool, count: int) -> None:
    """Keep the step's end and its travel, and put the stage at the middle of the piece that fits them."""
    rates, start, stage = lanes.rates, lanes.start, lanes.stage
    for i in range(count):
        step = lanes.step[i]
        first, last = rates[0].velocity[i], rates[LAST].velocity[i]
        velocity, end = start.velocity[i], stage.velocity[i]
        bend = plus_scaled(first * TRAVEL[0], rates[2].velocity[i], TRAVEL[2])
        bend = plus_scaled(plus_scaled(bend, rates[3].velocity[i], TRAVEL[3]), rates[4].velocity[i], TRAVEL[4])
        mean = plus_scaled(velocity, bend, step)
        lanes.travel[i] = mean * step
        lanes.end.velocity[i], lanes.end.spin[i] = end, stage.spin[i]
        stage.velocity[i] = plus_scaled(plus_scaled(mean * (15 / 8), velocity + end, -7 / 16), last - first, step / 32)
    if spin_varies:
        for i in range(count):
            bulge = rates[0].spin[i] - rates[LAST].spin[i]
            stage.spin[i] = plus_scaled((start.spin[i] + stage.spin[i]) * 0.5, bulge, lanes.step[i] / 8)


@inlined
def _move_to_stage(lanes: Lanes, number: int, spin_varies: bool, count: int) -> None:
    start, stage, step = lanes.start, lanes.stage, lanes.step
    if number == 0:
        for i in range(count):
            stage.velocity[i], stage.spin[i] = start.velocity[i], start.spin[i]
        return
    if number == MIDDLE:
        _move_to_middle(lanes, spin_varies, count)
        return
    row = number * STAGES
    a, b = lanes.rates[0], lanes.rates[min(1, number - 1)]  # a stage that is yet to come has no weight
    _add_rates(stage.velocity, start.velocity, a.velocity, b.velocity, step, row, count)
    if spin_varies:
        _add_rates(stage.spin, start.spin, a.spin, b.spin, step, row, count)
    for earlier in range(2, number, 2):
        a, b = lanes.rates[earlier], lanes.rates[min(earlier + 1, number - 1)]
        _add_rates(stage.velocity, stage.velocity, a.velocity, b.velocity, step, row + earlier, count)
        if spin_varies:
            _add_rates(stage.spin, stage.spin, a.spin, b.spin, step, row + earlier, count)


@inlined
def attempt_flights(lanes: Lanes, kind: Kind, count: int, tolerance: float) -> None:
    """Step the first lanes, which hold balls of one kind. No force in flight depends on the position."""
    for number in range(STAGES + 1):
        _move_to_stage(lanes, number, kind.loses_spin, count)
        flight_rates(kind, lanes, lanes.rates[number], count, True)
        if number == 0 and (count > 1 or lanes.step[0] <= 0.0):
            guess_first_steps(lanes, kind.gravity, kind.wind, count, tolerance)
    judge(lanes, kind, kind.loses_spin, not kind.smooth, count, tolerance)


@inlined
def _stage_travel(lanes: Lanes, number: int) -> tuple[float, Vec]:
    """The time and the travel from the start of the first lane's step."""
    step, velocity = lanes.step[0], lanes.start.velocity[0]
    if number == MIDDLE:
        bulge = (velocity - lanes.end.velocity[0]) * (5 / 32)
        bulge += (lanes.rates[0].velocity[0] + lanes.rates[LAST].velocity[0]) * (step / 64)
        return 0.5 * step, lanes.travel[0] * 0.5 + bulge * step
    bend = ZERO
    for earlier in range(number - 1):
        bend += lanes.rates[earlier].velocity[0] * TRAVEL_WEIGHTS[number * STAGES + earlier]
    return TIMES[number] * step, (velocity * TIMES[number] + bend * step) * step


@kernel
def attempt_on_support(world: World, body: Body) -> None:
    """Step the first lane, which holds the start of the body's piece."""
    lanes, piece = world.scratch.lanes, body.piece
    lanes.rates[0].velocity[0], lanes.rates[0].spin[0] = piece.p2 * 2.0, piece.w1
    if lanes.step[0] <= 0.0:
        guess_first_steps(lanes, ZERO, body.kind.wind, 1, world.tolerance)
    for number in range(1, STAGES + 1):
        _move_to_stage(lanes, number, True, 1)
        t, travel = _stage_travel(lanes, number)
        velocity, spin = lanes.stage.velocity[0], lanes.stage.spin[0]
        free = free_acceleration(body.kind, lanes, velocity, spin, False)
        footing = footing_at(world, body, piece.start + t, piece.position + travel, velocity, spin, free)
        lanes.rates[number].velocity[0], lanes.rates[number].spin[0] = support_rates(body, footing)
    tolerance = world.tolerance if body.support.flat else min(world.tolerance, ROLL_TOLERANCE * body.radius)
    if not body.support.flat and shape_of(world, body.support.shape).form == TERRAIN:
        tolerance *= TERRAIN_LEEWAY
    judge(lanes, body.kind, True, True, 1, tolerance)
