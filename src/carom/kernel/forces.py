"""The forces on a ball, per unit mass: gravity, the air, and a flat support."""

from carom.kernel.compiler import kernel
from carom.kernel.layout import ROLLING, SLIDING, Body, Kind, Lanes, Motion
from carom.kernel.tables import look_up
from carom.kernel.tolerances import ROUNDING, TINY
from carom.kernel.vectors import ZERO, Vec, across, cross, norm


@kernel
def _coefficients(kind: Kind, lanes: Lanes, count: int) -> None:
    """Fill in Cd, and Cl v^2 / |w x v|, for the trial motion."""
    wind, radius, drag, lift = kind.wind, kind.radius, kind.drag, kind.lift
    fade = kind.lift_fade * radius
    has_drag_table, has_lift_table = kind.drag_table.patches.size > 0, kind.lift_table.patches.size > 0
    for i in range(count):
        lanes.speed[i] = norm(lanes.trial.velocity[i] - wind)
        lanes.drag[i], lanes.lift[i] = drag, lift
    if not (has_drag_table or has_lift_table or lift != 0.0):
        return
    for i in range(count):
        flow = lanes.trial.velocity[i] - wind
        lanes.spin_ratio[i] = radius * norm(cross(lanes.trial.spin[i], flow)) / (flow @ flow + TINY)
    if has_drag_table:
        look_up(kind.drag_table, lanes, lanes.drag, count)
    if has_lift_table:
        look_up(kind.lift_table, lanes, lanes.lift, count)
    for i in range(count):
        least = fade * norm(lanes.trial.spin[i]) / (lanes.speed[i] + TINY)
        lanes.lift[i] *= radius / (max(lanes.spin_ratio[i], least) + TINY)


@kernel
def flight_rates(kind: Kind, lanes: Lanes, rates: Motion, count: int, lifting: bool) -> None:
    """dv/dt and dw/dt in the air at the trial motion. A ball in contact gets drag but no lift."""
    _coefficients(kind, lanes, count)
    gravity, wind, factor, linear_drag = kind.gravity, kind.wind, kind.air_factor, kind.linear_drag
    lift_factor, magnus = (factor, kind.magnus) if lifting else (0.0, 0.0)
    decay, damping = kind.spin_decay, kind.spin_damping
    for i in range(count):
        flow, spin, speed = lanes.trial.velocity[i] - wind, lanes.trial.spin[i], lanes.speed[i]
        drag = flow * (factor * lanes.drag[i] * speed + linear_drag)
        rates.velocity[i] = gravity - drag + cross(spin, flow) * (lift_factor * lanes.lift[i] + magnus)
        rates.spin[i] = spin * -(decay * speed + damping)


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
