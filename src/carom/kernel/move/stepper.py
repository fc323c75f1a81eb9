"""The stages of one Runge-Kutta step, for a row of balls in flight or for one that is supported or forced.

Each loop over lanes is free of branches, so that it compiles to vector instructions, and short, so that the
processor can overlap its rounds. A step holds if its error is at most 1, so not if it is NaN.
"""

from carom.kernel.dialect import inlined, kernel
from carom.kernel.move.fields import acceleration_of, spin_drive
from carom.kernel.move.footing import footing_at, support_rates
from carom.kernel.move.forces import extra_wind, flight_rates
from carom.kernel.move.step_control import beware_of_corners, guess_first_steps, judge, kinked_share
from carom.kernel.move.tableau import FIRST_ERROR, LAST, ROUGHNESS, SECOND_ERROR, TIMES, TRAVELS, VELOCITIES, Weights
from carom.kernel.state.ball import ROLLING, SUPPORTED, Body
from carom.kernel.state.kinds import Kind
from carom.kernel.state.scratch import Lanes
from carom.kernel.state.solids import TERRAIN
from carom.kernel.state.world import World, shape_of
from carom.kernel.vectors import ZERO, Vec, fused, plus_scaled

SMOOTH_SHARE = 0.15
"""The share of the tolerance that one step may use. Chosen so that the worst of many random flights is within
about half the tolerance."""
KINKED_GROWTH = 1.6
"""The most that a step may grow from the last where forces have kinks, off a flat support."""
SLIDING_SHARE, CURVED_SHARE = 0.4, 0.2
"""What is left of a step's share in a slide on the flat, and on a curved support."""
MOST_GROWTH = 4.0
"""The greatest ratio of a step to the last."""
FLAT_FIRST_STEP = 4.0
"""How much longer a first step is on a flat support, where most of the force is steady friction."""
ROLL_TOLERANCE = 1e-4
"""Radii. The tolerance on a curved support, where the world's is coarser."""
TERRAIN_LEEWAY = 40.0
"""Times the tolerance, on a terrain. A step's estimate there is mostly the kinks between cells, which cancel out."""
FORMULA_SHARE, FORMULA_FIRST_STEP = 0.1, 0.65
"""Under drag and lift that are formulas: the share of the tolerance for a step, and of the usual first step. They
bend more sharply than constants do, and their only corner is where the flow runs along the spin axis."""
_FORCED_SHARE = 2e-3
"""The same in a flight under a push or field, which may be an orbit that goes on for very many steps."""
_SPIN = 1
"""For one ball, the spin's rates go in the second lane."""


@inlined
def _add_stage(sums: tuple[Vec, float], lanes: Lanes, i: int, number: int, weight: float) -> tuple[Vec, float]:
    if weight == 0.0:
        return sums
    rates = lanes.rates[number]
    return plus_scaled(sums[0], rates.velocity[i], weight), fused(rates.spin_left[i], weight, sums[1])


@inlined
def _blend(lanes: Lanes, i: int, weights: Weights) -> tuple[Vec, float]:
    """A lane's weighted rates. Given constant weights, this compiles to just the terms that are used."""
    sums = lanes.rates[0].velocity[i] * weights.w0, lanes.rates[0].spin_left[i] * weights.w0
    sums = _add_stage(_add_stage(sums, lanes, i, 1, weights.w1), lanes, i, 2, weights.w2)
    sums = _add_stage(_add_stage(sums, lanes, i, 3, weights.w3), lanes, i, 4, weights.w4)
    sums = _add_stage(_add_stage(sums, lanes, i, 5, weights.w5), lanes, i, 6, weights.w6)
    return _add_stage(sums, lanes, i, 7, weights.w7)


@inlined
def _squared_errors(lanes: Lanes, i: int) -> tuple[float, float]:
    """Of the two rates that `_blend` sums."""
    first, first_spin = _blend(lanes, i, FIRST_ERROR)
    second, second_spin = _blend(lanes, i, SECOND_ERROR)
    return first @ first + second @ second, first_spin * first_spin + second_spin * second_spin


@inlined
def _travel(lanes: Lanes, i: int, number: int) -> Vec:
    step = lanes.step[i]
    return plus_scaled(lanes.start.velocity[i] * TIMES[number], _blend(lanes, i, TRAVELS[number])[0], step) * step


@kernel
def _allow_for_shear(lanes: Lanes, kind: Kind, count: int) -> None:
    for i in range(count):
        lanes.stage.velocity[i] -= extra_wind(kind, lanes.position[i].z + lanes.travel[i].z)


@inlined
def _fly_to(lanes: Lanes, kind: Kind, number: int, count: int) -> None:
    """The air only slows a spin, so one number steps it: the share that is left."""
    start, stage, weights = lanes.start, lanes.stage, VELOCITIES[number]
    for i in range(count):
        stage.velocity[i] = plus_scaled(start.velocity[i], _blend(lanes, i, weights)[0], lanes.step[i])
    if number == LAST:
        for i in range(count):
            lanes.end.velocity[i] = stage.velocity[i]
    if kind.shear > 0.0 or number == LAST:
        for i in range(count):
            lanes.travel[i] = _travel(lanes, i, number)
    if kind.shear > 0.0:
        _allow_for_shear(lanes, kind, count)
    if kind.loses_spin:
        for i in range(count):
            left = lanes.spin_left[i] = fused(_blend(lanes, i, weights)[1], lanes.step[i], 1.0)
            stage.spin[i] = start.spin[i] * left
    flight_rates(kind, lanes, number, count)


@inlined
def attempt_flights(lanes: Lanes, kind: Kind, count: int, tolerance: float) -> None:
    """Step the first lane or all of them, with balls of one kind."""
    start, stage, end = lanes.start, lanes.stage, lanes.end
    for i in range(count):
        stage.velocity[i], stage.spin[i], lanes.spin_left[i] = start.velocity[i], start.spin[i], 1.0
        lanes.on_speed.beyond[i] = lanes.on_spin.beyond[i] = 0
    if kind.shear > 0.0:
        for i in range(count):
            lanes.travel[i] = ZERO
        _allow_for_shear(lanes, kind, count)
    flight_rates(kind, lanes, 0, count)
    if count > 1 or lanes.step[0] <= 0.0:
        guess_first_steps(
            lanes, kind.pull, kind.wind, count, tolerance, FORMULA_FIRST_STEP if kind.formulas.act else 1.0
        )
    _fly_to(lanes, kind, 1, count)
    _fly_to(lanes, kind, 2, count)
    _fly_to(lanes, kind, 3, count)
    _fly_to(lanes, kind, 4, count)
    _fly_to(lanes, kind, 5, count)
    _fly_to(lanes, kind, 6, count)
    _fly_to(lanes, kind, LAST, count)
    for i in range(count):
        end.spin[i] = stage.spin[i]
        lanes.error[i] = _squared_errors(lanes, i)[0]
        lanes.first_spin_rate[i] = lanes.last_spin_rate[i] = ZERO
    if kind.loses_spin:
        square = kind.radius**2
        for i in range(count):
            spin = start.spin[i]
            lanes.first_spin_rate[i] = spin * lanes.rates[0].spin_left[i]
            lanes.last_spin_rate[i] = spin * lanes.rates[LAST].spin_left[i]
            lanes.error[i] += _squared_errors(lanes, i)[1] * (spin @ spin * square)
    smooth = kind.smooth and kind.shear == 0.0
    if not smooth:
        for i in range(count):
            rough = _blend(lanes, i, ROUGHNESS)[0]
            lanes.error[i] += rough @ rough
    share, growth = SMOOTH_SHARE, MOST_GROWTH
    if kind.formulas.act or not smooth:
        beware_of_corners(lanes, kind.wind, count)
        share, growth = FORMULA_SHARE if smooth else kinked_share(tolerance), KINKED_GROWTH
    judge(lanes, kind.radius, count, share * tolerance, growth)


@kernel
def forced_rates(world: World, body: Body, position: Vec, velocity: Vec, spin: Vec) -> tuple[Vec, Vec]:
    """dv/dt and dw/dt in a flight under a push or field."""
    kind, spin_rate = body.kind, spin_drive(world, body, spin)
    acceleration = acceleration_of(world, body, position, velocity, spin, True)
    if kind.loses_spin:  # the first lane has just been given the speed through the air
        spin_rate -= spin * (kind.spin_decay * world.scratch.lanes.speed[0] + kind.spin_damping)
    return acceleration, spin_rate


@kernel
def _find_rates(world: World, body: Body, number: int, travel: Vec, change: Vec, spin_change: Vec) -> None:
    lanes, piece = world.scratch.lanes, body.piece
    step, rates = lanes.step[0], lanes.rates[number]
    velocity, spin = piece.velocity + change * step, piece.spin + spin_change * step
    lanes.end.velocity[0], lanes.end.spin[0], lanes.travel[0] = velocity, spin, travel
    if body.state != SUPPORTED:
        rates.velocity[0], rates.velocity[_SPIN] = forced_rates(world, body, piece.position + travel, velocity, spin)
        return
    free = acceleration_of(world, body, piece.position + travel, velocity, spin, False)
    footing = footing_at(world, body, piece.start + TIMES[number] * step, piece.position + travel, velocity, spin, free)
    rates.velocity[0], rates.velocity[_SPIN] = support_rates(body, footing)


@inlined
def _slide_to(world: World, body: Body, number: int) -> None:
    lanes, weights = world.scratch.lanes, VELOCITIES[number]
    change, spin_change = _blend(lanes, 0, weights)[0], _blend(lanes, _SPIN, weights)[0]
    _find_rates(world, body, number, _travel(lanes, 0, number), change, spin_change)


@kernel
def attempt_alone(world: World, body: Body) -> None:
    """Step the first lane, which holds the start of the body's piece."""
    lanes, piece = world.scratch.lanes, body.piece
    flat = body.state == SUPPORTED and body.support.flat  # in flight, the support is an old one
    lanes.rates[0].velocity[0], lanes.rates[0].velocity[_SPIN] = piece.p2 * 2.0, piece.w1
    if lanes.step[0] <= 0.0:
        guess_first_steps(lanes, ZERO, body.kind.wind, 1, world.tolerance, FLAT_FIRST_STEP if flat else 1.0)
    _slide_to(world, body, 1)
    _slide_to(world, body, 2)
    _slide_to(world, body, 3)
    _slide_to(world, body, 4)
    _slide_to(world, body, 5)
    _slide_to(world, body, 6)
    _slide_to(world, body, LAST)
    lanes.first_spin_rate[0], lanes.last_spin_rate[0] = piece.w1, lanes.rates[LAST].velocity[_SPIN]
    lanes.error[0] = _squared_errors(lanes, 0)[0] + _squared_errors(lanes, _SPIN)[0] * body.radius**2
    if body.state != SUPPORTED:
        judge(lanes, body.radius, 1, world.tolerance * _FORCED_SHARE, KINKED_GROWTH)
        return
    tolerance = world.tolerance if flat else min(world.tolerance, ROLL_TOLERANCE * body.radius)
    if not flat and shape_of(world, body.support.shape).form == TERRAIN:
        tolerance *= TERRAIN_LEEWAY
    share = kinked_share(tolerance) * (SLIDING_SHARE if flat else CURVED_SHARE)
    if world.scratch.varies:
        share = min(share, _FORCED_SHARE)
    elif flat and piece.mode == ROLLING:
        share = SMOOTH_SHARE
    judge(lanes, body.radius, 1, tolerance * share, MOST_GROWTH if flat else KINKED_GROWTH)
