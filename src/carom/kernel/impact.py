"""The one impulse law, for ground, wall, bat and ball, and the rule for when bouncing ends."""

import math

from carom.kernel.dialect import kernel
from carom.kernel.journal import close_record, open_record, take_snapshot, trace_contact
from carom.kernel.layout import BOUNCE, FLYING, HIT, NONE, STOPS_NOTHING, Bench, Body, Contact
from carom.kernel.tolerances import HELD_PASSES, HOP_HEIGHT, LEVEL, NOISE_SPEED, QUIET_SPEED, STEEP
from carom.kernel.vectors import ZERO, Vec, across, cross, norm


@kernel
def contact_velocity(body: Body, other: Body, contact: Contact) -> Vec:
    """How the ball's surface moves against the other's, where they touch."""
    turning = body.piece.spin * body.radius + other.piece.spin * other.radius
    return body.piece.velocity - other.piece.velocity - contact.carrier - cross(turning, contact.normal)


@kernel
def approach_speed(body: Body, other: Body, contact: Contact) -> float:
    return (other.piece.velocity + contact.carrier - body.piece.velocity) @ contact.normal


@kernel
def turning_give(body: Body, other: Body) -> float:
    """Slip per unit of tangential impulse, from spin alone."""
    return body.radius**2 * body.inverse_inertia + other.radius**2 * other.inverse_inertia


@kernel
def apply_impulse(body: Body, other: Body, normal: Vec, impulse: Vec) -> None:
    twist = cross(impulse, normal)
    body.piece.velocity += impulse * body.inverse_mass
    body.piece.spin += twist * (body.radius * body.inverse_inertia)
    other.piece.velocity -= impulse * other.inverse_mass
    other.piece.spin += twist * (other.radius * other.inverse_inertia)


@kernel
def limited(vector: Vec, most: float) -> Vec:
    square = vector @ vector
    return vector * (most / math.sqrt(square)) if square > most * most else vector


@kernel
def _response(body: Body, other: Body, normal: Vec, held: Vec, other_held: Vec, impulse: Vec) -> Vec:
    """The change in contact velocity. A held ball can't move along its support's normal."""
    moving = across(impulse, held) * body.inverse_mass + across(impulse, other_held) * other.inverse_mass
    return moving + across(impulse, normal) * turning_give(body, other)


@kernel
def _impulse(body: Body, other: Body, contact: Contact, restitution: float, held: Vec, other_held: Vec) -> Vec:
    """Newton's restitution along the normal, and Coulomb's friction up to what reverses the slip.

    One pass is exact for free balls. A support couples the two parts, and more passes settle them.
    """
    normal, material = contact.normal, contact.material
    velocity = contact_velocity(body, other, contact)
    wanted = normal * (-(1.0 + restitution) * (velocity @ normal))
    wanted -= across(velocity, normal) * (1.0 + material.tangential_restitution)
    normal_give = _response(body, other, normal, held, other_held, normal) @ normal
    tangent_give = body.inverse_mass + other.inverse_mass + turning_give(body, other)
    push = max(wanted @ normal, 0.0) / normal_give
    if held @ held + other_held @ other_held == 0.0:
        return normal * push + limited(across(wanted, normal) / tangent_give, material.friction * push)
    grip = ZERO
    for _ in range(HELD_PASSES):
        missing = wanted - _response(body, other, normal, held, other_held, normal * push + grip)
        grip = limited(grip + across(missing, normal) / tangent_give, material.friction * push)
        push = max((wanted - _response(body, other, normal, held, other_held, grip)) @ normal, 0.0) / normal_give
    impulse = normal * push + grip
    # Coupled, this law can add energy (Kane's paradox). The impulse is then cut to one that adds none.
    taken, given = (-(impulse @ velocity), 0.5 * (impulse @ _response(body, other, normal, held, other_held, impulse)))
    return impulse * (max(taken, 0.0) / given) if given > taken and given > 0.0 else impulse


@kernel
def _holding_normal(body: Body, push: Vec) -> Vec:
    """The support's normal if a push from this side presses the ball onto it at a slant, else zero."""
    if body.inverse_mass > 0.0 and body.support != NONE and -STEEP < push @ body.normal < -LEVEL:
        return body.normal
    return ZERO


@kernel
def _after_impact(body: Body, push: Vec) -> None:
    """Keep a ball on its support after a level or downward hit, unless friction has thrown it clear."""
    body.step, body.stops = 0.0, STOPS_NOTHING
    if body.support == NONE:
        return
    rise = (body.piece.velocity - body.carrier) @ body.normal
    weight = abs(body.kind.gravity @ body.normal)
    if -STEEP < push @ body.normal <= LEVEL and rise * abs(rise) <= 2.0 * weight * HOP_HEIGHT * body.radius:
        body.piece.velocity -= body.normal * rise
    else:
        body.support = NONE


@kernel
def strike(bench: Bench, body: Body, other: Body, contact: Contact, restitution: float, loud: bool) -> None:
    """Resolve one impact. `other` is the bench's wall for a solid."""
    normal, two_balls = contact.normal, contact.other != NONE
    record = open_record(
        bench, HIT if two_balls else BOUNCE, body, contact.other if two_balls else contact.fixture, normal
    )
    take_snapshot(record.other_before, other.piece)
    loud = loud and approach_speed(body, other, contact) > QUIET_SPEED
    trace_contact(bench, body, contact)
    held, other_held = _holding_normal(body, normal), _holding_normal(other, -normal)
    impulse = ZERO
    for _ in range(3):
        impulse = _impulse(body, other, contact, restitution, held, other_held)
        # A support can push but not pull.
        if impulse @ held > 0.0:
            held = ZERO
        elif impulse @ other_held < 0.0:
            other_held = ZERO
        else:
            break
    apply_impulse(body, other, normal, impulse)
    _after_impact(body, normal)
    if two_balls:
        _after_impact(other, -normal)
    if loud:
        body.announced = other.announced = FLYING
        record.impulse = norm(impulse)
        take_snapshot(record.other_after, other.piece)
        close_record(bench, record, body)


@kernel
def too_low(speed: float, press: float, height: float) -> bool:
    """Whether a ball parting at this speed would rise less than `height` against the pressing acceleration."""
    return speed <= NOISE_SPEED or speed * speed <= 2.0 * press * height


@kernel
def meet(bench: Bench, body: Body, other: Body, contact: Contact, height: float) -> bool:
    """Resolve a contact that has just closed, and return whether it lasts."""
    normal = contact.normal
    press = (other.piece.p2 - body.piece.p2) @ normal * 2.0
    if contact.other == NONE and body.support != NONE:  # it would leave its support, and fall back
        press = max(press, -(body.kind.gravity @ normal))
    approach, restitution = approach_speed(body, other, contact), contact.material.restitution
    faint = too_low(approach, press, height)
    lasts = faint or (press > 0.0 and too_low(restitution * approach, press, height))
    strike(bench, body, other, contact, 0.0 if lasts else restitution, not faint)
    return lasts


@kernel
def settle(bench: Bench, body: Body, contact: Contact) -> None:
    """Put a ball exactly on a flat face, to slide or roll there."""
    trace_contact(bench, body, contact)
    body.support, body.material, body.just_settled = contact.shape, contact.material_index, True
    body.normal, body.carrier = contact.normal, contact.carrier
    body.piece.position -= contact.normal * contact.gap
