"""Starts, ends and makes the pieces of a ball that is not in an island."""

import math

from carom.kernel.dialect import inlined, kernel
from carom.kernel.geometry.patch import no_nearer_than
from carom.kernel.move.dense_output import fit_piece
from carom.kernel.move.fields import THIN_LAYER, acceleration_of, feel
from carom.kernel.move.joints import is_jointed
from carom.kernel.move.journal import report, trace_piece
from carom.kernel.move.knots import enter_cell, time_to_knot
from carom.kernel.move.outlines import longest_in_fields, time_in_fields
from carom.kernel.move.pieces import make_parabola, position_at, spin_at, velocity_at
from carom.kernel.move.stepper import attempt_alone, attempt_flights, forced_rates
from carom.kernel.move.support import (
    first_footing,
    is_tight,
    keep_on_support,
    longest_on_curve,
    start_on_support,
    time_in_mode,
)
from carom.kernel.move.turning import orient
from carom.kernel.state.ball import (
    FLYING,
    FREE,
    HOPPING,
    NONE,
    PRESSED,
    RESTING,
    ROLLING,
    SLIDING,
    STOPS_NOTHING,
    SUPPORTED,
    Body,
)
from carom.kernel.state.joints import UNTIED
from carom.kernel.state.results import REST, ROLL, Launches
from carom.kernel.state.world import World, drive_of, fixture_of, shape_of
from carom.kernel.tolerances import LONGEST_STEP, LOOK_AHEAD, ROUNDING, STILL
from carom.kernel.vectors import INF, ZERO, Vec, cross, is_zero, norm

MOST_ATTEMPTS = 60
"""Each failed attempt shortens the step, by up to ten times, so this covers any valid input."""
LIFT_OFF = 1e-6
"""A ball that has just settled is not pulled off again by less than this share of the forces on it."""
SKID = 0.1
"""A slip of this share of the speed ends a roll, so that another is reported."""
_LONGEST_SWERVE = 0.1
"""s. Of a flight in which a torque turns the spin's axis, as its orientation is then found in steps."""
_CALM = 1e-5
"""Of its accelerations, and of the speed that they give in a radius. Under it, a ball that a field brakes is still."""


@inlined
def set_radius(body: Body, radius: float) -> None:
    """It differs from the kind's while the ball changes size."""
    body.radius, body.inverse_mass = radius, 1.0 / body.kind.mass
    body.inverse_inertia = 1.0 / (body.kind.own_inertia * body.kind.own_mass * radius * radius)


@kernel
def launch(body: Body, now: float, position: Vec, velocity: Vec, spin: Vec) -> None:
    """Set a ball free with a new state. It needs a plan next."""
    piece = body.piece
    piece.start = piece.end = now
    piece.position, piece.velocity, piece.spin = position, velocity, spin
    piece.mode = FLYING
    make_parabola(piece, ZERO, ZERO)
    body.state, body.swings = FREE, UNTIED
    body.support.shape = body.touched.shape = body.jam.partner = body.due.passing = body.last_hit = NONE
    body.step = body.jam.count = 0.0
    body.due.horizon = LOOK_AHEAD
    body.announced = RESTING if is_zero(velocity) and is_zero(spin) else FLYING


@inlined
def next_launch(launches: Launches) -> tuple[Vec, Vec, Vec, bool]:
    """Its position, velocity and spin, and whether they can be used."""
    row = launches.done
    position = launches.position[min(row, launches.position.size - 1)]
    velocity = launches.velocity[row]
    spin = launches.spin[min(row, launches.spin.size - 1)]
    near = position @ position <= launches.farthest**2
    return position, velocity, spin, near & (velocity @ velocity + spin @ spin <= launches.fastest**2)


@kernel
def bring_to(world: World, body: Body, now: float) -> None:
    """End the ball's piece now. What is left has no length, and holds its state and acceleration."""
    piece = body.piece
    t = now - piece.start
    if t > 0.0:
        if world.trace.active:
            trace_piece(world.trace, body, now)
            world.run.all_pieces += 1
        if world.trace.pieces.size > 0 if world.trace.active else not world.run.unoriented:  # a batch tells none
            orient(piece, t, piece.orientation)
        piece.position, piece.velocity, piece.spin = position_at(piece, t), velocity_at(piece, t), spin_at(piece, t)
        if piece.curved:
            piece.p2 += (piece.p3 * 3.0 + (piece.p4 * 6.0 + piece.p5 * (10.0 * t)) * t) * t
    make_parabola(piece, piece.p2 * 2.0, ZERO)
    supported = body.state == SUPPORTED
    if supported and now < piece.end:
        body.support.stops = STOPS_NOTHING
    piece.start = piece.end = now
    body.version += 1
    if supported and t > 0.0 and not body.support.flat and piece.mode != RESTING:
        keep_on_support(world, body)


@kernel
def leave_support(world: World, body: Body, state: int) -> None:
    support, touched = body.support, body.touched
    if support.shape != NONE:
        touched.shape, touched.feature, touched.normal = support.shape, support.feature, support.normal
        touched.form = shape_of(world, support.shape).form
        support.shape = NONE
    if body.state == SUPPORTED:
        body.state = state


@kernel
def _take_step(world: World, body: Body, longest: float) -> float:
    """Curve the piece by a Runge-Kutta step, and return its length."""
    lanes = world.scratch.lanes
    lanes.position[0] = body.piece.position
    lanes.start.velocity[0], lanes.start.spin[0] = body.piece.velocity, body.piece.spin
    lanes.step[0] = min(body.step, longest) if body.step > 0.0 else -min(longest, LONGEST_STEP)
    for _ in range(MOST_ATTEMPTS):
        if body.state == SUPPORTED or body.forced:
            attempt_alone(world, body)
        else:
            attempt_flights(lanes, body.kind, 1, world.tolerance)
        body.step = lanes.next_step[0]
        if lanes.error[0] <= 1.0:
            fit_piece(body.piece, lanes, 0)
            return lanes.step[0]
        lanes.step[0] = body.step
    world.run.work += world.run.budget
    return 0.0


@kernel
def _is_calm(world: World, body: Body) -> bool:
    speed = norm(body.piece.velocity) + 0.1 * norm(body.piece.spin) * body.radius
    return speed <= max(_CALM * math.sqrt(world.scratch.calming * body.radius), STILL)


@kernel
def _plan_forced_flight(world: World, body: Body) -> float:
    piece = body.piece
    acceleration, spin_rate = forced_rates(world, body, piece.position, piece.velocity, piece.spin)
    if _is_calm(world, body) and is_zero(drive_of(world, body).torque):
        left = acceleration_of(world, body, piece.position, ZERO, ZERO, True)
        if norm(left) <= _CALM * world.scratch.calming + ROUNDING * norm(body.kind.gravity):
            piece.velocity = piece.spin = ZERO
            make_parabola(piece, ZERO, ZERO)
            piece.mode = RESTING
            return INF
    make_parabola(piece, acceleration, spin_rate)
    if not (world.scratch.varies or body.kind.feels_air):
        return INF if is_zero(cross(piece.spin, spin_rate)) else _LONGEST_SWERVE
    return _take_step(world, body, longest_in_fields(world, body, acceleration))


@kernel
def _plan_flight(world: World, body: Body) -> float:
    """Returns the length of the piece."""
    piece, kind = body.piece, body.kind
    piece.mode = FLYING
    if body.forced:
        return _plan_forced_flight(world, body)
    make_parabola(piece, kind.pull, ZERO)
    if is_zero(kind.pull) and norm(piece.velocity) + norm(piece.spin) * body.radius + norm(kind.wind) <= STILL:
        piece.velocity = piece.spin = ZERO
        piece.mode = RESTING
        return INF
    return _take_step(world, body, INF) if kind.feels_air else INF


@kernel
def _is_pinned_by_lift(world: World, body: Body, inward: float) -> bool:
    """A ball that has just settled stays for one piece if flight would only bring it straight back."""
    piece = body.piece
    if body.support.since != piece.start:
        return False
    free = acceleration_of(world, body, piece.position, piece.velocity, piece.spin, True)
    return inward - free @ body.support.normal >= -LIFT_OFF * (abs(inward) + norm(free))


@kernel
def _plan_support(world: World, body: Body) -> float:
    """Returns the length of the piece, unless the ball is no longer SUPPORTED."""
    piece, support = body.piece, body.support
    patch, cell_step = no_nearer_than(0.0), INF
    if is_jointed(world, fixture_of(support.shape)):  # only an island can load it
        body.state = PRESSED
        return 0.0
    if not support.flat:
        patch = keep_on_support(world, body)
        if is_tight(patch, body.radius):
            body.state = PRESSED
            return 0.0
        cell_step = enter_cell(world, body, patch)
    braked = world.scratch.varies and world.scratch.calming > 0.0
    if braked and _is_calm(world, body) and piece.velocity @ piece.p2 <= 0.0:
        piece.velocity = piece.spin = ZERO  # a liquid alone would slow it without end
    free = acceleration_of(world, body, piece.position, piece.velocity, piece.spin, False)
    footing = first_footing(world, body, free)
    if footing.load < 0.0 and not _is_pinned_by_lift(world, body, footing.inward):
        leave_support(world, body, HOPPING)
        body.step = 0.0
        return 0.0
    duration, curved = start_on_support(world, body, footing, free)
    if not curved:
        return duration
    longest = duration if support.flat else min(duration, cell_step, longest_on_curve(world, body, patch))
    if world.scratch.varies:
        longest = min(longest, longest_in_fields(world, body, piece.p2 * 2.0))
    hoped = body.step
    taken = _take_step(world, body, longest)
    if world.scratch.in_cell:
        if taken == cell_step:  # a cell's corner says nothing of the step that the next needs
            body.step = max(body.step, hoped)
        taken = time_to_knot(world, body, taken)
    if taken < duration:
        support.stops = STOPS_NOTHING
    if world.scratch.varies or not support.flat:
        taken = time_in_mode(world, body, taken, footing.load >= 0.0)
    return taken


@kernel
def announce(world: World, body: Body) -> None:
    """Report that the ball has begun to roll or come to rest. A seam is neither, and nor is the slip at a seam."""
    piece, support = body.piece, body.support
    if piece.mode != body.announced and (piece.mode == ROLLING or piece.mode == RESTING):
        report(
            world,
            ROLL if piece.mode == ROLLING else REST,
            body,
            NONE,
            ZERO if support.shape == NONE else support.normal,
        )
    if piece.mode == FLYING:
        if body.announced == RESTING and not is_zero(piece.velocity):
            body.announced = FLYING
    elif piece.mode == SLIDING and body.announced == ROLLING:
        roll = piece.velocity - support.carrier
        if support.flat and norm(roll - cross(piece.spin, support.normal) * body.radius) > SKID * norm(roll):
            body.announced = SLIDING
    else:
        body.announced = piece.mode


@kernel
def plan(world: World, body: Body) -> None:
    """Make the ball's next piece from the state at the start of its present one, or find that it is PRESSED."""
    feel(world, body, THIN_LAYER)
    duration = _plan_support(world, body) if body.state == SUPPORTED else 0.0
    world.scratch.in_cell = False
    if body.state == PRESSED:
        return
    if body.state != SUPPORTED:
        duration = _plan_flight(world, body)
    if world.index.field_root != NONE:
        whole, duration = duration, time_in_fields(world, body, duration)
        body.support.stops = STOPS_NOTHING if duration < whole else body.support.stops
    body.piece.end = body.piece.start + duration
    body.version += 1
    world.run.work += 1
    announce(world, body)
