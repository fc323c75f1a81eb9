"""Whether a supported ball slides, rolls or is held, and for how long that lasts."""

import math

from carom.kernel.dialect import inlined, kernel
from carom.kernel.geometry.patch import FLAT_FACE, Patch, bend_range, swing_of
from carom.kernel.move.fields import acceleration_of
from carom.kernel.move.footing import (
    Footing,
    belt_under,
    footing_at,
    patch_under,
    placement_under,
    roll_pull,
    slip_pull,
    support_rates,
)
from carom.kernel.move.pieces import make_parabola, position_at, spin_at, velocity_at
from carom.kernel.polynomials import quadratic_root
from carom.kernel.state.ball import (
    HELD,
    RESTING,
    ROLLING,
    SLIDING,
    STOPS_NOTHING,
    STOPS_ROLL,
    STOPS_SLIP,
    STOPS_TWIST,
    Body,
)
from carom.kernel.state.scratch import Contact
from carom.kernel.state.solids import REVOLVED
from carom.kernel.state.world import World, pull_of, shape_of
from carom.kernel.tolerances import ROUNDING, SKIN, STILL, TINY
from carom.kernel.vectors import INF, ZERO, Vec, across, cross, direction_of, is_zero, norm

STOP_APPROACH = 0.8
"""A step covers this share of the time until slip or roll stops, where friction is not smooth."""
STOP_TIME = 1e-5
"""s. The last stretch before that stop is one parabola."""
STOP_SHARE = 1e-3
"""Of the tolerance. So is the end of a straight roll in still air, once drag would change it by less."""
STOP_SPEED = 0.01
"""m/s. Above this, a stop that seems near is only strong drag."""
CREEP_SPEED, CREEP_ASIDE = 1e-3, 1e-5
"""m/s. Where a pull about matches friction, a slower slip or roll that strays less from the pull is taken to
follow it. Its own direction would answer too quickly for any step."""
CREEP_STEP = 0.01
"""s. The longest step of such a slip in air, so that its end is seen."""
STEP_TURN = 0.4
"""rad. How far the normal may turn in a step, or a swing or a toppling advance in phase."""
CHANGE_HALVINGS = 26
"""Of a step, to find where a ball lifts off or loses its grip."""
HELD_TWIST = 1e-7
"""m/s at the equator. On a curve, a slower twist is the stepper's error."""
LIFT_CHECK = 2e-3
"""s. How soon a ball that only lift holds on its support looks whether it still does."""


@inlined
def is_tight(patch: Patch, radius: float) -> bool:
    """Whether it curves so closely round the ball as to touch it in several places."""
    return bend_range(patch)[0] * SKIN * radius < -1.0


@kernel
def take_support(body: Body, contact: Contact, now: float) -> None:
    """Note a contact with a solid as the ball's support. Its state is left to the caller."""
    support = body.support
    support.shape, support.feature, support.hint = contact.shape, contact.feature, contact.hint
    support.material = contact.material_index
    support.flat = contact.part == FLAT_FACE and is_zero(contact.turning)
    support.gap = contact.gap
    support.normal = contact.normal
    support.carrier = contact.carrier + cross(contact.turning, contact.normal) * body.radius
    support.since = now
    support.gripping = False
    support.stops = STOPS_NOTHING
    body.step = 0.0


@kernel
def keep_on_support(world: World, body: Body) -> Patch:
    """Take out the stepper's drift from a support that is not flat, at the start of the piece."""
    piece, support = body.piece, body.support
    patch, carrier = patch_under(world, support.shape, support.feature, support.hint, piece.start, piece.position)
    support.normal, support.hint, support.carrier = patch.normal, patch.hint, carrier
    piece.position -= patch.normal * (patch.distance - body.radius - support.gap)
    piece.velocity -= patch.normal * ((piece.velocity - carrier) @ patch.normal)
    support.carrier += across(belt_under(world, support, piece.start), patch.normal)
    return patch


@kernel
def first_footing(world: World, body: Body, free: Vec) -> Footing:
    piece = body.piece
    return footing_at(world, body, piece.start, piece.position, piece.velocity, piece.spin, free)


@kernel
def _creeps(motion: Vec, pull: Vec, drive: float, limit: float) -> bool:
    """Whether a slip or roll is slow, along the pull, and driven about as hard as friction holds it back."""
    if not (0.5 * limit < drive < 2.0 * limit and motion @ pull > 0.0 and norm(motion) <= CREEP_SPEED):
        return False
    return norm(across(motion, direction_of(pull, 0.0, ZERO))) <= CREEP_ASIDE


@inlined
def _needed_grip(footing: Footing, inertia: float) -> float:
    return inertia * norm(slip_pull(footing)) / (1.0 + inertia)


@kernel
def _loses_grip(body: Body, footing: Footing, still: bool) -> bool:
    """A roll that resistance is slowing keeps its grip. Else, where resistance exceeds friction, a wind would switch
    the ball between roll and slide without end.
    """
    material, inertia, load = body.kind.materials[body.support.material], body.kind.inertia, max(footing.load, 0.0)
    driven = still or norm(roll_pull(footing, inertia)) > material.rolling * load
    return driven and _needed_grip(footing, inertia) > material.friction * load


@inlined
def _is_driven(body: Body, footing: Footing) -> bool:
    limit = body.kind.materials[body.support.material].rolling * max(footing.load, 0.0)
    return norm(roll_pull(footing, body.kind.inertia)) > limit


@inlined
def _is_twisted(body: Body, footing: Footing) -> bool:
    limit = body.kind.materials[body.support.material].spin_friction * max(footing.load, 0.0)
    return abs(footing.drive @ footing.normal) * body.kind.inertia * body.radius > limit


@kernel
def _settle_twist(body: Body, turning: Vec, steady: bool) -> float:
    """Make a twist that has stopped exactly zero, and return what there is."""
    piece, support = body.piece, body.support
    twist = (piece.spin - turning) @ support.normal
    least = STILL if steady or body.kind.materials[support.material].spin_friction == 0.0 else HELD_TWIST
    if support.stops == STOPS_TWIST or abs(twist) * body.radius <= least:
        piece.spin = turning + across(piece.spin - turning, support.normal)
        twist = 0.0
    support.twist_sign = math.copysign(1.0, twist) if twist != 0.0 else 0.0
    return twist


@kernel
def _start_slide(body: Body, footing: Footing) -> float:
    """Returns the speed of the slip."""
    piece, support, inertia = body.piece, body.support, body.kind.inertia
    piece.mode = SLIDING
    piece.velocity = support.carrier + footing.roll
    limit = body.kind.materials[support.material].friction * max(footing.load, 0.0)
    if not _creeps(footing.slip, slip_pull(footing), _needed_grip(footing, inertia), limit):
        support.heading = footing.slip / norm(footing.slip)
        return norm(footing.slip)
    downhill = direction_of(slip_pull(footing), 0.0, ZERO)
    aside = across(footing.slip, downhill)
    piece.velocity -= aside * (inertia / (1.0 + inertia))
    piece.spin += cross(footing.normal, aside) / ((1.0 + inertia) * body.radius)
    support.heading = ZERO
    return footing.slip @ downhill


@kernel
def _grip(body: Body, footing: Footing, turning: Vec, twist: float) -> float:
    """End the slip, which keeps the angular momentum about the contact point. Returns the speed of the roll."""
    piece, support, inertia = body.piece, body.support, body.kind.inertia
    roll = footing.roll - footing.slip * (inertia / (1.0 + inertia))
    if support.stops == STOPS_ROLL or norm(roll) <= STILL:
        roll = ZERO
    drive = roll_pull(footing, inertia)
    support.heading = direction_of(roll, 0.0, ZERO)
    if _creeps(roll, drive, norm(drive), body.kind.materials[support.material].rolling * max(footing.load, 0.0)):
        roll = drive * (roll @ drive / (drive @ drive))
        support.heading = ZERO
    piece.velocity = support.carrier + roll
    piece.spin = turning + cross(footing.normal, roll) / body.radius + footing.normal * twist
    return norm(roll)


@kernel
def _choose_mode(world: World, body: Body, footing: Footing, free: Vec) -> tuple[Footing, float]:
    """Make what has stopped exactly zero, and set the mode. Returns the speed that friction acts against too."""
    piece, support = body.piece, body.support
    turning = ZERO if support.flat else placement_under(world, support).spin
    twist = _settle_twist(body, turning, support.flat and not world.scratch.varies)
    slips = norm(footing.slip) > STILL * (1.0 + norm(footing.roll))
    if slips and support.stops != STOPS_SLIP and not support.gripping:
        speed = _start_slide(body, footing)
        return first_footing(world, body, free), speed
    speed = _grip(body, footing, turning, twist)
    footing = first_footing(world, body, free)
    if _loses_grip(body, footing, speed == 0.0):
        piece.mode = SLIDING
        support.heading = ZERO
        return footing, 0.0
    if speed > 0.0 or _is_driven(body, footing):
        piece.mode = ROLLING
    else:
        still = is_zero(piece.velocity) and is_zero(piece.spin) and is_zero(turning)
        piece.mode = RESTING if still and not (body.forced and _is_twisted(body, footing)) else HELD
    return footing, speed


@kernel
def longest_on_curve(world: World, body: Body, patch: Patch) -> float:
    """A step in which the normal turns little, and no bump can pass between two stages."""
    piece, support = body.piece, body.support
    least, most = bend_range(patch)
    sharpness = max(-least, most)
    roll = piece.velocity - support.carrier + across(belt_under(world, support, piece.start), patch.normal)
    push = norm(piece.p2) + 0.5 * norm(pull_of(world, body))
    longest = STEP_TURN / max(norm(placement_under(world, support).spin), math.sqrt(2.0 * push * sharpness))
    # In a snug pipe the sharp bend is across the roll, where it only sets the pace of a swing.
    swing = swing_of(patch, roll)
    inward = abs(swing @ roll)
    longest = min(longest, STEP_TURN / max(norm(swing), math.sqrt(sharpness * inward), TINY))
    if patch.grain < INF:
        pace = abs(roll @ patch.along) if shape_of(world, support.shape).form == REVOLVED else norm(roll)
        longest = min(longest, quadratic_root(patch.grain, -pace, -norm(piece.p2) - inward))
    return longest


@inlined
def _coasts(body: Body, footing: Footing, free: Vec, slowing: float) -> bool:
    """Whether it rolls straight to a stop on a level face in still air, held back mostly by the face."""
    support, kind = body.support, body.kind
    if not (body.piece.mode == ROLLING and support.flat and is_zero(kind.wind) and is_zero(support.carrier)):
        return False
    level = norm(across(kind.pull, footing.normal)) <= ROUNDING * footing.load
    return level and not body.forced and norm(free - kind.pull) < 0.5 * slowing


@kernel
def start_on_support(world: World, body: Body, footing: Footing, free: Vec) -> tuple[float, bool]:
    """Start a parabola on the support. Returns how long the piece may last, and whether it must be curved."""
    piece, support, kind = body.piece, body.support, body.kind
    footing, speed = _choose_mode(world, body, footing, free)
    normal, material = footing.normal, kind.materials[support.material]
    acceleration, spin_rate = support_rates(body, footing)
    if body.forced and piece.mode == RESTING:  # the terms cancel, but for rounding
        acceleration = spin_rate = ZERO
    make_parabola(piece, acceleration, spin_rate)
    sliding, creeping = piece.mode == SLIDING, is_zero(support.heading)
    support.gripping = not sliding
    if sliding:
        pull = slip_pull(footing)
        change = acceleration - footing.lag - cross(spin_rate - footing.drive, normal) * body.radius
        braking = material.friction * (1.0 + 1.0 / kind.inertia)
    else:
        pull = roll_pull(footing, kind.inertia)
        change = acceleration - footing.carry
        braking = material.rolling
    slowing = -(change @ (direction_of(pull, 0.0, ZERO) if creeping else support.heading))
    duration = speed / slowing if slowing > 0.0 and speed > 0.0 else INF
    support.stops = STOPS_SLIP if sliding else STOPS_ROLL
    # Friction is steady unless the air acts, the support bends or turns, or a pull from the side turns the ball.
    moving = sliding or piece.mode == ROLLING
    bent = not support.flat and (
        moving or not (is_zero(placement_under(world, support).spin) and is_zero(belt_under(world, support, world.now)))
    )
    bent |= world.scratch.varies and piece.mode != RESTING
    curved = bent or (moving and (kind.feels_air or norm(cross(pull, support.heading)) > ROUNDING * abs(footing.load)))
    if bent and braking == 0.0:
        duration, support.stops = INF, STOPS_NOTHING
    elif curved and duration <= STOP_TIME and speed <= STOP_SPEED:
        curved = False
    elif curved and _coasts(body, footing, free, slowing):  # drag fades, so the roll outlasts this duration
        curved = norm(free - kind.pull) * duration**2 > STOP_SHARE * world.tolerance
        support.stops = STOPS_NOTHING if curved else STOPS_ROLL
    elif curved:
        duration *= STOP_APPROACH
        support.stops = STOPS_NOTHING
        if moving and creeping:
            duration = min(duration, 2.0 * CREEP_SPEED / abs(slowing), CREEP_STEP if sliding else INF)
        elif moving and speed <= STOP_SPEED:  # a longer step could swing friction round, with too small an error
            duration = min(duration, STOP_APPROACH * speed / (braking * abs(footing.load)))
    twist_slowing = -support.twist_sign * (spin_rate @ normal)
    if not bent and twist_slowing > 0.0 and abs(piece.spin @ normal) < duration * twist_slowing:
        duration = abs(piece.spin @ normal) / twist_slowing
        support.stops = STOPS_TWIST
    if footing.load < 0.0 and duration > LIFT_CHECK:  # only lift holds it here, so look again soon
        duration = LIFT_CHECK
        support.stops = STOPS_NOTHING
    return duration, curved


@kernel
def _footing_after(world: World, body: Body, t: float) -> Footing:
    piece = body.piece
    position, velocity, spin = position_at(piece, t), velocity_at(piece, t), spin_at(piece, t)
    free = acceleration_of(world, body, position, velocity, spin, False)
    return footing_at(world, body, piece.start + t, position, velocity, spin, free)


@inlined
def _twist_has_ended(world: World, body: Body, t: float, normal: Vec) -> bool:
    twist = (spin_at(body.piece, t) - placement_under(world, body.support).spin) @ normal
    return twist * body.support.twist_sign < 0.0 and body.kind.materials[body.support.material].spin_friction > 0.0


@kernel
def _mode_holds(world: World, body: Body, t: float, pressed: bool) -> bool:
    piece, footing = body.piece, _footing_after(world, body, t)
    if (pressed and footing.load < 0.0) or _twist_has_ended(world, body, t, footing.normal):
        return False
    if piece.mode == SLIDING:
        return True
    return not _loses_grip(body, footing, piece.mode == HELD) and not (piece.mode == HELD and _is_driven(body, footing))


@kernel
def time_in_mode(world: World, body: Body, step: float, pressed: bool) -> float:
    """Cut a step on a curve just after the ball lifts off, loses its grip or stops twisting."""
    early = late = 0.5 * step
    if not _mode_holds(world, body, late, pressed):
        early = 0.0
    elif _mode_holds(world, body, step, pressed):
        return step
    else:
        late = step
    for _ in range(CHANGE_HALVINGS):
        middle = 0.5 * (early + late)
        if _mode_holds(world, body, middle, pressed):
            early = middle
        else:
            late = middle
    # What the cut overshoots by must not be braked the other way, and so on without end.
    ended = _twist_has_ended(world, body, late, _footing_after(world, body, late).normal)
    body.support.stops = STOPS_TWIST if ended else STOPS_NOTHING
    return late
