"""What gravity and the air do to a ball, per unit mass."""

import math

from carom.kernel.dialect import Entry, inlined, kernel
from carom.kernel.move.tables import look_up
from carom.kernel.state.kinds import Kind
from carom.kernel.state.scratch import STAGES, Lanes, Motion
from carom.kernel.tolerances import TINY
from carom.kernel.vectors import ZERO, Vec, cross, fused, norm, plus_scaled


@Entry
def immerse(kind: Kind, gravity: Vec, wind: Vec, density: float, viscosity: float) -> None:
    """Set what follows from a kind's surroundings. A vacuum has no density."""
    kind.gravity = gravity
    kind.feels_air = kind.aero.acts and density > 0.0
    kind.wind = wind if kind.feels_air else ZERO
    kind.loses_spin = kind.feels_air and (kind.spin_decay > 0.0 or kind.spin_damping > 0.0)
    kind.air_factor = 0.5 * density * math.pi * kind.radius**2 / kind.mass
    kind.magnus = kind.air_factor * kind.aero.lift_slope * kind.radius + kind.aero.magnus / kind.mass
    reynolds = 2.0 * kind.radius * density / viscosity
    kind.drag_table.speed_scale = reynolds if kind.drag_table.by_reynolds else 1.0
    kind.lift_table.speed_scale = reynolds if kind.lift_table.by_reynolds else 1.0


@kernel
def _coefficients(kind: Kind, lanes: Lanes, count: int) -> None:
    """Fill in the speed, Cd, and Cl v^2 / |w x v|, for the stage's motion."""
    wind, radius, drag, lift = kind.wind, kind.radius, kind.drag, kind.lift
    fade = kind.lift_fade * radius
    for i in range(count):
        flow = lanes.stage.velocity[i] - wind
        lanes.speed[i] = norm(flow)
        lanes.drag[i], lanes.lift[i] = drag, lift
        lanes.spin_ratio[i] = radius * norm(cross(lanes.stage.spin[i], flow)) / (flow @ flow + TINY)
    if kind.drag_table.patches.size > 0:
        look_up(kind.drag_table, lanes, lanes.drag, count)
    if kind.lift_table.patches.size > 0:
        look_up(kind.lift_table, lanes, lanes.lift, count)
    if fade > 0.0:
        for i in range(count):
            least = fade * norm(lanes.stage.spin[i]) / (lanes.speed[i] + TINY)
            lanes.spin_ratio[i] = max(lanes.spin_ratio[i], least)
    for i in range(count):
        lanes.lift[i] *= radius / (lanes.spin_ratio[i] + TINY)


@inlined
def _acceleration(gravity: Vec, flow: Vec, spin: Vec, slowing: float, turning: float) -> Vec:
    return plus_scaled(plus_scaled(gravity, flow, -slowing), cross(spin, flow), turning)


@kernel
def flight_rates(kind: Kind, lanes: Lanes, rates: Motion, count: int, lifting: bool) -> None:
    """dv/dt and dw/dt in the air at the stage's motion. A ball in contact gets drag but no lift.

    Many lanes of a kind that keeps its spin leave dw/dt alone, so it must be zero already.
    """
    stage = lanes.stage
    gravity, wind, factor, linear_drag = kind.gravity, kind.wind, kind.air_factor, kind.linear_drag
    lift_factor, magnus = (factor, kind.magnus) if lifting else (0.0, 0.0)
    drag, decay, damping = factor * kind.drag, kind.spin_decay, kind.spin_damping
    if kind.smooth:
        for i in range(count):
            flow = stage.velocity[i] - wind
            speed = lanes.speed[i] = norm(flow)
            rates.velocity[i] = _acceleration(gravity, flow, stage.spin[i], fused(drag, speed, linear_drag), magnus)
    else:
        _coefficients(kind, lanes, count)
        for i in range(count):
            slowing = fused(factor * lanes.drag[i], lanes.speed[i], linear_drag)
            turning = fused(lift_factor, lanes.lift[i], magnus)
            rates.velocity[i] = _acceleration(gravity, stage.velocity[i] - wind, stage.spin[i], slowing, turning)
    if kind.loses_spin or count == 1:
        for i in range(count):
            rates.spin[i] = stage.spin[i] * -fused(decay, lanes.speed[i], damping)


@kernel
def free_acceleration(kind: Kind, lanes: Lanes, velocity: Vec, spin: Vec, lifting: bool) -> Vec:
    """The same for one ball. It uses the first lane's stage, and the rates of a step's middle."""
    if not kind.feels_air:
        return kind.gravity
    rates = lanes.rates[STAGES]
    lanes.stage.velocity[0], lanes.stage.spin[0] = velocity, spin
    flight_rates(kind, lanes, rates, 1, lifting)
    return rates.velocity[0]
