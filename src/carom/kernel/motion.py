"""Chooses how one ball moves next, in the air or on one flat face, and makes that piece."""

import math

from carom.kernel.dialect import inlined, kernel
from carom.kernel.forces import direction_of, free_acceleration, slip_of, support_rates
from carom.kernel.journal import report, trace_piece
from carom.kernel.layout import (
    FLYING,
    HELD,
    NONE,
    REST,
    RESTING,
    ROLL,
    ROLLING,
    SLIDING,
    STOPS_NOTHING,
    STOPS_ROLL,
    STOPS_SLIP,
    STOPS_TWIST,
    Bench,
    Body,
    Launches,
)
from carom.kernel.pieces import make_parabola, position_at, spin_at, velocity_at
from carom.kernel.stepper import attempt_step, fit_piece
from carom.kernel.tolerances import (
    CREEP_ASIDE,
    CREEP_SPEED,
    CREEP_STEP,
    CROWD_STEP,
    LONGEST_STEP,
    MOST_ATTEMPTS,
    ROUNDING,
    STILL,
    STOP_APPROACH,
    STOP_SPEED,
    STOP_TIME,
)
from carom.kernel.vectors import INF, ZERO, Vec, across, cross, norm


@kernel
def place(body: Body, now: float, position: Vec, velocity: Vec, spin: Vec) -> None:
    """Set a ball free with a new state. It needs a plan next."""
    piece, kind = body.piece, body.kind
    piece.start = piece.end = now
    piece.position, piece.velocity, piece.spin, piece.mode = position, velocity, spin, FLYING
    make_parabola(piece, ZERO, ZERO)
    body.radius, body.inverse_mass = kind.radius, 1.0 / kind.mass
    body.inverse_inertia = 1.0 / (kind.inertia * kind.mass * kind.radius * kind.radius)
    body.support = body.crowd = body.last_partner = NONE
    body.step, body.stops, body.impacts = 0.0, STOPS_NOTHING, 0
    body.announced = RESTING if velocity @ velocity + spin @ spin == 0.0 else FLYING


@inlined
def next_launch(launches: Launches) -> tuple[Vec, Vec, Vec, bool]:
    """Its position, velocity and spin, and whether they can be used."""
    row = launches.done
    position = launches.position[min(row, launches.position.size - 1)]
    velocity, spin = launches.velocity[row], launches.spin[min(row, launches.spin.size - 1)]
    near, slow = (position @ position <= launches.farthest**2, velocity @ velocity + spin @ spin <= launches.fastest**2)
    return position, velocity, spin, near & slow


@kernel
def load_launch(launches: Launches, body: Body) -> bool:
    """Place the body as the next launch says, and return whether its numbers can be used."""
    position, velocity, spin, usable = next_launch(launches)
    place(body, 0.0, position, velocity, spin)
    return usable


@kernel
def bring_to(bench: Bench, body: Body, now: float) -> None:
    """End the ball's piece now. What is left has no length, and holds its state and acceleration."""
    piece = body.piece
    t = now - piece.start
    if t > 0.0:
        if bench.tracing:
            trace_piece(bench, body, now)
        piece.position, piece.velocity, piece.spin = (position_at(piece, t), velocity_at(piece, t), spin_at(piece, t))
        if piece.curved:
            piece.p2 += (piece.p3 * 3.0 + (piece.p4 * 6.0 + piece.p5 * (10.0 * t)) * t) * t
        body.just_settled = False
    make_parabola(piece, piece.p2 * 2.0, ZERO)
    if now < piece.end:
        body.stops = STOPS_NOTHING
    piece.start = piece.end = now
    body.version += 1


@kernel
def _creeps(motion: Vec, pull: Vec, drive: float, limit: float) -> bool:
    """Whether a slip or roll is slow, along the pull, and driven about as hard as friction holds it back."""
    aside = norm(across(motion, direction_of(pull, 0.0, ZERO)))
    return (
        0.5 * limit < drive < 2.0 * limit
        and motion @ pull > 0.0
        and aside <= CREEP_ASIDE
        and norm(motion) <= CREEP_SPEED
    )


@kernel
def _choose_contact_mode(body: Body, pull: Vec, load: float) -> float:
    """Make what has stopped exactly zero, and set the mode. Returns the speed that friction acts against."""
    piece, normal, inertia = body.piece, body.normal, body.kind.inertia
    material = body.kind.materials[body.material]
    velocity, twist = across(piece.velocity - body.carrier, normal), piece.spin @ normal
    slip = slip_of(body, piece.velocity, piece.spin)
    if body.stops == STOPS_TWIST or abs(twist) * body.radius <= STILL:
        piece.spin, twist = across(piece.spin, normal), 0.0
    body.twist_sign = math.copysign(1.0, twist) if twist != 0.0 else 0.0
    speed, drive, downhill = norm(slip), norm(pull) / (1.0 + inertia), direction_of(pull, 0.0, ZERO)
    if body.stops != STOPS_SLIP and speed > STILL * (1.0 + norm(velocity)):
        piece.mode, piece.velocity, body.heading = SLIDING, body.carrier + velocity, slip / speed
        if _creeps(slip, pull, inertia * drive, material.friction * load):
            aside = across(slip, downhill)
            piece.velocity -= aside * (inertia / (1.0 + inertia))
            piece.spin += cross(normal, aside) / ((1.0 + inertia) * body.radius)
            body.heading = ZERO
            return slip @ downhill
        return speed
    # Gripping keeps the angular momentum about the contact point.
    velocity -= slip * (inertia / (1.0 + inertia))
    speed = norm(velocity)
    if body.stops == STOPS_ROLL or speed <= STILL:
        velocity, speed = ZERO, 0.0
    creeping = _creeps(velocity, pull, drive, material.rolling * load)
    if creeping:
        speed = velocity @ downhill
        velocity = downhill * speed
    piece.velocity, piece.spin = (body.carrier + velocity, cross(normal, velocity) / body.radius + normal * twist)
    # A roll that resistance is slowing keeps its grip. Else, where resistance exceeds friction, a wind
    # would switch the ball between roll and slide without end.
    if inertia * drive > material.friction * load and (speed == 0.0 or drive > material.rolling * load):
        piece.mode, body.heading = SLIDING, ZERO
        return 0.0
    if speed > 0.0 or drive > material.rolling * load:
        piece.mode, body.heading = ROLLING, ZERO if creeping else direction_of(velocity, 0.0, ZERO)
    else:
        moving = twist != 0.0 or body.carrier @ body.carrier > 0.0
        piece.mode, body.heading = HELD if moving else RESTING, ZERO
    return speed


@kernel
def _plan_contact(body: Body, free: Vec) -> tuple[float, bool]:
    """Start a parabola on the support. Returns how long the piece may last, and whether it must be curved."""
    piece, normal = body.piece, body.normal
    load, pull = -(free @ normal), across(free, normal)
    if norm(pull) <= ROUNDING * load:
        pull = ZERO
    speed = _choose_contact_mode(body, pull, max(load, 0.0))
    acceleration, spin_rate = support_rates(body, piece.velocity, piece.spin, pull - normal * load)
    make_parabola(piece, acceleration, spin_rate)
    sliding = piece.mode == SLIDING
    change = acceleration - cross(spin_rate, normal) * body.radius if sliding else acceleration
    creeping = body.heading @ body.heading == 0.0
    slowing = -(change @ (direction_of(pull, 0.0, ZERO) if creeping else body.heading))
    duration = speed / slowing if slowing > 0.0 and speed > 0.0 else INF
    body.stops = STOPS_SLIP if sliding else STOPS_ROLL
    # Friction is steady unless the air acts, or a pull from the side turns the ball.
    curved = (sliding or piece.mode == ROLLING) and (
        body.kind.feels_air or norm(cross(pull, body.heading)) > ROUNDING * abs(load)
    )
    if curved and duration <= STOP_TIME and speed <= STOP_SPEED:
        curved = False
    elif curved:
        duration, body.stops = STOP_APPROACH * duration, STOPS_NOTHING
        if creeping:
            duration = min(duration, 2.0 * CREEP_SPEED / abs(slowing), CREEP_STEP if sliding else INF)
        elif speed <= STOP_SPEED:  # a longer step could swing friction round, with an error too small to notice
            material, inertia = body.kind.materials[body.material], body.kind.inertia
            braking = material.friction * (1.0 + 1.0 / inertia) if sliding else material.rolling
            duration = min(duration, STOP_APPROACH * speed / (braking * abs(load)))
    twist_slowing = -body.twist_sign * (spin_rate @ normal)
    if twist_slowing > 0.0 and abs(piece.spin @ normal) < duration * twist_slowing:
        duration, body.stops = abs(piece.spin @ normal) / twist_slowing, STOPS_TWIST
    if load < 0.0 and duration > CROWD_STEP:  # only lift holds it here, so look again soon
        duration, body.stops = CROWD_STEP, STOPS_NOTHING
    return duration, curved


@kernel
def _plan_flight(body: Body) -> bool:
    """Start a parabola in the air. Returns whether the piece must be curved."""
    piece, kind = body.piece, body.kind
    body.support, body.stops, piece.mode = NONE, STOPS_NOTHING, FLYING
    make_parabola(piece, kind.gravity, ZERO)
    if kind.gravity.z == 0.0 and norm(piece.velocity) + norm(piece.spin) * body.radius + norm(kind.wind) <= STILL:
        piece.velocity, piece.spin, piece.mode = ZERO, ZERO, RESTING
        return False
    return kind.feels_air


@kernel
def _take_step(bench: Bench, body: Body, longest: float) -> float:
    """Curve the piece by a Runge-Kutta step, and return its length."""
    lanes = bench.lanes
    lanes.start.velocity[0], lanes.start.spin[0] = body.piece.velocity, body.piece.spin
    lanes.step[0] = min(body.step, longest) if body.step > 0.0 else -min(longest, LONGEST_STEP)
    for _ in range(MOST_ATTEMPTS):
        attempt_step(lanes, body, 1, bench.tolerance)
        body.step = lanes.next_step[0]
        if lanes.error[0] <= 1.0:
            fit_piece(body.piece, lanes, 0)
            return lanes.step[0]
        lanes.step[0] = body.step
    bench.work += bench.budget
    return 0.0


@kernel
def announce(bench: Bench, body: Body) -> None:
    """Report that the ball has begun to roll or come to rest. Crossing a seam is neither."""
    mode = body.piece.mode
    if mode != body.announced and (mode == ROLLING or mode == RESTING):
        report(bench, ROLL if mode == ROLLING else REST, body, NONE, ZERO if body.support == NONE else body.normal)
    if mode != FLYING or (body.announced == RESTING and body.piece.velocity @ body.piece.velocity > 0.0):
        body.announced = mode


@kernel
def plan(bench: Bench, body: Body) -> None:
    """Make the ball's next piece from the state at the start of its present one."""
    piece = body.piece
    duration, curved, supported = INF, False, False
    if body.support != NONE:
        free = free_acceleration(body, bench.lanes, False)
        # A ball that has just settled stays for one piece, or lift could send it back without end.
        supported = free @ body.normal <= 0.0 or body.just_settled
        if supported:
            duration, curved = _plan_contact(body, free)
    if not supported:
        curved = _plan_flight(body)
    if curved:
        taken = _take_step(bench, body, duration)
        if taken < duration:
            duration, body.stops = taken, STOPS_NOTHING
    piece.end = piece.start + duration
    body.version += 1
    bench.work += 1
    announce(bench, body)
