"""The forces on a ball, per unit mass: gravity, the air, and a flat support."""

from carom.kernel.dialect import inlined, kernel
from carom.kernel.layout import ROLLING, SLIDING, Body, Kind, Lanes, Motion
from carom.kernel.tables import look_up
from carom.kernel.tolerances import ROUNDING, TINY
from carom.kernel.vectors import ZERO, Vec, across, cross, fused, norm, plus_scaled


@kernel
def _coefficients(kind: Kind, lanes: Lanes, count: int) -> None:
    """Fill in the speed, Cd, and Cl v^2 / |w x v|, for the trial motion."""
    wind, radius, drag, lift = kind.wind, kind.radius, kind.drag, kind.lift
    fade = kind.lift_fade * radius
    for i in range(count):
        flow = lanes.trial.velocity[i] - wind
        lanes.speed[i], lanes.drag[i], lanes.lift[i] = norm(flow), drag, lift
        lanes.spin_ratio[i] = radius * norm(cross(lanes.trial.spin[i], flow)) / (flow @ flow + TINY)
    if kind.drag_table.patches.size > 0:
        look_up(kind.drag_table, lanes, lanes.drag, count)
    if kind.lift_table.patches.size > 0:
        look_up(kind.lift_table, lanes, lanes.lift, count)
    for i in range(count if fade > 0.0 else 0):
        least = fade * norm(lanes.trial.spin[i]) / (lanes.speed[i] + TINY)
        lanes.spin_ratio[i] = max(lanes.spin_ratio[i], least)
    for i in range(count):
        lanes.lift[i] *= radius / (lanes.spin_ratio[i] + TINY)


@inlined
def _acceleration(gravity: Vec, flow: Vec, spin: Vec, slowing: float, turning: float) -> Vec:
    return plus_scaled(plus_scaled(gravity, flow, -slowing), cross(spin, flow), turning)


@kernel
def flight_rates(kind: Kind, lanes: Lanes, rates: Motion, count: int, lifting: bool) -> None:
    """dv/dt and dw/dt in the air at the trial motion. A ball in contact gets drag but no lift.

    Many lanes of a kind that keeps its spin leave dw/dt alone, so it must be zero already.
    """
    gravity, wind, factor, linear_drag, trial = kind.gravity, kind.wind, kind.air_factor, kind.linear_drag, lanes.trial
    lift_factor, magnus = (factor, kind.magnus) if lifting else (0.0, 0.0)
    drag, decay, damping = factor * kind.drag, kind.spin_decay, kind.spin_damping
    if kind.smooth:
        for i in range(count):
            flow = trial.velocity[i] - wind
            speed = lanes.speed[i] = norm(flow)
            rates.velocity[i] = _acceleration(gravity, flow, trial.spin[i], fused(drag, speed, linear_drag), magnus)
    else:
        _coefficients(kind, lanes, count)
        for i in range(count):
            slowing = fused(factor * lanes.drag[i], lanes.speed[i], linear_drag)
            turning = fused(lift_factor, lanes.lift[i], magnus)
            rates.velocity[i] = _acceleration(gravity, trial.velocity[i] - wind, trial.spin[i], slowing, turning)
    for i in range(count if kind.loses_spin or count == 1 else 0):
        rates.spin[i] = trial.spin[i] * -fused(decay, lanes.speed[i], damping)


@kernel
def free_acceleration(body: Body, lanes: Lanes, lifting: bool) -> Vec:
    """What gravity and the air do to a ball at the start of its piece."""
    if not body.kind.feels_air:
        return body.kind.gravity
    lanes.trial.velocity[0], lanes.trial.spin[0] = body.piece.velocity, body.piece.spin
    flight_rates(body.kind, lanes, lanes.rates[0], 1, lifting)
    return lanes.rates[0].velocity[0]


@kernel
def direction_of(vector: Vec, noise: float, otherwise: Vec) -> Vec:
    length = norm(vector)
    return vector / length if length > noise else otherwise


@kernel
def slip_of(body: Body, velocity: Vec, spin: Vec) -> Vec:
    """The velocity of the ball's lowest point over its support."""
    return across(velocity - body.carrier, body.normal) - cross(spin, body.normal) * body.radius


@kernel
def support_rates(body: Body, velocity: Vec, spin: Vec, free: Vec) -> tuple[Vec, Vec]:
    """dv/dt and dw/dt of a ball that slides or rolls, given its acceleration were it free."""
    normal, material = body.normal, body.kind.materials[body.material]
    inertia, radius = body.kind.inertia, body.radius
    load, pull = max(-(free @ normal), 0.0), across(free, normal)
    twist_rate = normal * (-body.twist_sign * material.spin_friction * load / (inertia * radius))
    noise = ROUNDING * (1.0 + norm(velocity))
    creeping = body.heading @ body.heading == 0.0
    if body.piece.mode == SLIDING:
        slip = pull if creeping else slip_of(body, velocity, spin)
        friction = direction_of(slip, noise, body.heading) * (-material.friction * load)
        return pull + friction, twist_rate + cross(friction, normal) / (inertia * radius)
    if body.piece.mode != ROLLING:
        return ZERO, twist_rate
    roll = pull if creeping else across(velocity - body.carrier, normal)
    resistance = direction_of(roll, noise, body.heading) * (material.rolling * load)
    acceleration = pull / (1.0 + inertia) - resistance
    return acceleration, twist_rate + cross(normal, acceleration) / radius
