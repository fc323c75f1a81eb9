"""The one impulse law, for ground, wall, bat and ball."""

import math

from carom.kernel.detect.touch import approach_speed, contact_velocity
from carom.kernel.dialect import inlined, kernel
from carom.kernel.geometry.patch import EDGE
from carom.kernel.move.joints import is_jointed
from carom.kernel.move.journal import close_record, note_state, open_record, report, trace_contact
from carom.kernel.move.plan import leave_support
from carom.kernel.move.resistance import resisting_torque
from carom.kernel.move.tables import value_at_speed
from carom.kernel.resolve.joints import recoil, yield_of
from carom.kernel.state.ball import FLYING, FREE, HOPPING, NONE, STOPS_NOTHING, Body
from carom.kernel.state.joints import UNTIED
from carom.kernel.state.results import BOUNCE, BROKE, HIT, Record
from carom.kernel.state.scratch import Contact
from carom.kernel.state.world import World, gravity_of, pull_of, swing_of
from carom.kernel.tolerances import LEVEL, NOISE_SPEED
from carom.kernel.vectors import UP, X_AXIS, Y_AXIS, ZERO, Vec, across, cross, direction_of, is_zero, limited, norm

KICK_HEIGHT = 0.05
"""Radii. A kick that would lift a ball less is left out, or it would chatter for ever."""
GIVE_SPEED = 3.0
"""m/s. A crater's tilt is at most the grazing angle times the closing speed over this, so turf throws no putt up."""
HOP_HEIGHT = 0.02
"""Radii. Friction in a level hit must throw a ball higher than this to lift it off its support."""
STEEP = 0.87
"""Sine of 60 degrees. A steeper hit on a supported ball passes on as a bounce from the support."""
QUIET_SPEED = 1e-9
"""m/s. A slower impact is resolved but not reported."""
PLOUGH_SPEED = 22.0
"""m/s. At this closing speed, turf gives back half of it at most."""
LIP_LEAN = 0.9
"""Cosine. An edge that is met from nearer to straight above has ground under it."""


_CORRECTIONS = 4
_STOPPED = 1e-28
"""(m/s)^2. Each bounce would shrink what rounding leaves of a roll, down to subnormal numbers, which are slow."""
_ALONG_TETHER = 0.999
"""Cosine. A hit that is nearer to straight along a tether passes on as a snap."""
_LOSSY_FROM = 0.1
"""A restitution this far below 1 counts as wholly inelastic."""


@inlined
def lossiness(restitution: float) -> float:
    return min((1.0 - restitution) * (1.0 / _LOSSY_FROM), 1.0)


@inlined
def too_low(speed: float, press: float, height: float) -> bool:
    """Whether a ball parting at this speed would rise less than `height` against the pressing acceleration."""
    return (speed <= NOISE_SPEED) | (speed * speed <= 2.0 * press * height)


@inlined
def _turning_compliance(body: Body, other: Body) -> float:
    """Slip per unit of tangential impulse, from spin alone."""
    return body.radius**2 * body.inverse_inertia + other.radius**2 * other.inverse_inertia


@inlined
def _apply_impulse(body: Body, other: Body, contact: Contact, impulse: Vec) -> None:
    twist = cross(impulse, contact.normal) if contact.material.friction > 0.0 else ZERO  # or rounding would spin it
    body.piece.velocity += impulse * body.inverse_mass
    body.piece.spin += twist * (body.radius * body.inverse_inertia)
    other.piece.velocity -= impulse * other.inverse_mass
    other.piece.spin += twist * (other.radius * other.inverse_inertia)


@inlined
def restitution_at(world: World, body: Body, contact: Contact, approach: float) -> float:
    if contact.material.curve == NONE:
        return contact.material.restitution
    return value_at_speed(body.kind.restitutions[contact.material.curve], world.scratch.lanes, approach)


@inlined
def kick_of(body: Body, contact: Contact, rebound: float, press: float) -> float:
    """A kick that would only keep a ball chattering is left out."""
    kick = contact.material.kick
    return 0.0 if too_low(rebound + kick, press, KICK_HEIGHT * body.radius) else kick


@inlined
def _response(body: Body, other: Body, contact: Contact, held: Vec, other_held: Vec, impulse: Vec) -> Vec:
    """The change in contact velocity. A held ball can't move along its support's normal."""
    moving = across(impulse, held) * body.inverse_mass + across(impulse, other_held) * other.inverse_mass
    if not is_zero(contact.recoil):
        moving += contact.recoil * (contact.recoil @ impulse)
    return moving + across(impulse, contact.normal) * _turning_compliance(body, other)


@kernel
def _held_impulse(body: Body, other: Body, contact: Contact, wanted: Vec, held: Vec, other_held: Vec) -> Vec:
    """A support couples the normal and tangential parts, so the impulse that grips solves three equations."""
    normal, velocity, friction = contact.normal, contact_velocity(body, other, contact), contact.material.friction
    x = _response(body, other, contact, held, other_held, X_AXIS)
    y = _response(body, other, contact, held, other_held, Y_AXIS)
    z = _response(body, other, contact, held, other_held, UP)
    impulse = Vec(wanted @ cross(y, z), wanted @ cross(z, x), wanted @ cross(x, y)) / (x @ cross(y, z))
    sideways = across(impulse, normal)
    if norm(sideways) > friction * (impulse @ normal):
        # It slides, against the slip that is left. That depends so little on the direction that a few corrections do.
        coupling = Vec(x @ normal, y @ normal, z @ normal)
        for _ in range(_CORRECTIONS):
            way = normal + direction_of(sideways, 0.0, ZERO) * friction
            impulse = way * (max(wanted @ normal, 0.0) / max(coupling @ way, 0.1 * (coupling @ normal)))
            missing = wanted - Vec(x @ impulse, y @ impulse, z @ impulse)
            sideways = across(missing + impulse * (x.x + y.y + z.z - coupling @ normal) * 0.5, normal)
    # Coupled, this law can add energy (Kane's paradox). The impulse is then cut to one that adds none.
    taken = -(impulse @ velocity)
    given = 0.5 * (impulse @ Vec(x @ impulse, y @ impulse, z @ impulse))
    return impulse * (max(taken, 0.0) / given) if given > taken and given > 0.0 else impulse


@inlined
def _on_rod(world: World, body: Body) -> bool:
    return body.swings != UNTIED and swing_of(world, body).rigid


@inlined
def holding_normal(world: World, body: Body, push: Vec) -> Vec:
    """The support's normal if a push from this side presses the ball onto it at a slant, else zero.

    A tether that it swings on holds it likewise.
    """
    if body.swings != UNTIED:
        inward = direction_of(swing_of(world, body).anchor - body.piece.position, 0.0, ZERO)
        inward = -inward if _on_rod(world, body) and push @ inward > 0.0 else inward
        return inward if -_ALONG_TETHER < push @ inward < -LEVEL else ZERO
    if body.inverse_mass > 0.0 and body.support.shape != NONE and -STEEP < push @ body.support.normal < -LEVEL:
        return body.support.normal
    return ZERO


@inlined
def _impulse(world: World, body: Body, other: Body, contact: Contact, restitution: float, kick: float) -> Vec:
    """Newton's restitution along the normal, and Coulomb's friction up to what reverses the slip."""
    normal, material = contact.normal, contact.material
    velocity = contact_velocity(body, other, contact)
    wanted = normal * (-(1.0 + restitution) * (velocity @ normal))
    wanted -= across(velocity, normal) * (1.0 + material.tangential_restitution)
    held, other_held = holding_normal(world, body, normal), holding_normal(world, other, -normal)
    while not (is_zero(held) and is_zero(other_held) and is_zero(contact.recoil)):
        impulse = _held_impulse(body, other, contact, wanted, held, other_held)
        # A support can push but not pull.
        if impulse @ held > 0.0 and not _on_rod(world, body):
            held = ZERO
        elif impulse @ other_held < 0.0 and not _on_rod(world, other):
            other_held = ZERO
        else:
            return impulse + normal * (kick / (_response(body, other, contact, held, other_held, normal) @ normal))
    linear = body.inverse_mass + other.inverse_mass
    load = max(wanted @ normal, 0.0) / linear
    friction = limited(
        across(wanted, normal) * (1.0 / (linear + _turning_compliance(body, other))), material.friction * load
    )
    return normal * (load + kick / linear) + friction


@kernel
def _resist(body: Body, contact: Contact, impulse: Vec, rebounds: bool) -> None:
    """Once a ball has gripped a solid, the rest of the push meets rolling resistance, as a load does.

    It meets twisting resistance only if it stands for a load, at a seam. A true bounce keeps its sidespin.
    """
    piece, normal, inertia = body.piece, contact.normal, body.kind.inertia
    spin = (piece.spin - contact.turning) * body.radius
    frame = contact.carrier + cross(contact.turning, normal) * body.radius
    onward, rolling = across(piece.velocity - frame, normal), across(spin, normal)
    if rebounds and onward @ onward + rolling @ rolling <= _STOPPED:
        if not (is_zero(onward) and is_zero(rolling)):
            piece.velocity -= onward
            piece.spin -= across(piece.spin - contact.turning, normal)
        return
    load = (impulse @ normal - norm(across(impulse, normal)) * (1.0 / contact.material.friction)) * body.inverse_mass
    if not load > 0.0:
        return
    momentum = cross(normal, onward) + rolling * inertia  # about the contact point
    against_twist = 0.0 if rebounds else -(spin @ normal) * inertia
    roll, twist = resisting_torque(contact.material, inertia, load, -momentum, against_twist)
    share = 1.0 / (1.0 + inertia)  # here and above, a reciprocal needn't wait for the impulse
    piece.velocity += cross(roll, normal) * share
    piece.spin += roll * (share / body.radius) + normal * (twist * (1.0 / (inertia * body.radius)))


@kernel
def _crater_normal(body: Body, contact: Contact) -> Vec:
    """Turf gives way, so the ball meets a slope that leans against it (Penner 2002)."""
    normal, velocity = contact.normal, body.piece.velocity - contact.carrier
    onward, closing = across(velocity, normal), -(velocity @ normal)
    angle = math.atan2(norm(onward), closing)
    steepest = min(angle, (0.5 * math.pi - angle) * closing / GIVE_SPEED)
    tilt = min(contact.material.give * norm(velocity) * angle / (0.25 * math.pi), steepest)
    return normal * math.cos(tilt) - direction_of(onward, 0.0, ZERO) * math.sin(tilt)


@inlined
def _is_lip(world: World, body: Body, contact: Contact, normal: Vec) -> bool:
    """Nothing backs a cut edge of turf, so it crumbles without a rebound. A mesh's seam in a green is no such edge."""
    gravity = gravity_of(world, body)
    return contact.part == EDGE and -(normal @ gravity) < LIP_LEAN * norm(gravity)


@inlined
def _plough(body: Body, contact: Contact, normal: Vec, impulse: Vec, restitution: float, kick: float) -> Vec:
    """A shallow ball shears off the crater's slope, which slows it but can't throw it up faster than it came down.

    Returns the impulse that this takes back.
    """
    rise = (body.piece.velocity - contact.carrier) @ normal
    closing = max(impulse @ normal * body.inverse_mass - rise, 0.0)
    most = closing * max(1.0 / (1.0 + (closing / PLOUGH_SPEED) ** 2), restitution) + kick
    excess = normal * max(rise - most, 0.0)
    body.piece.velocity -= excess
    return excess / body.inverse_mass


@kernel
def after_impact(world: World, body: Body, push: Vec) -> None:
    """Keep a ball on its support after a level or downward hit, unless friction has thrown it clear."""
    support = body.support
    body.step = 0.0
    if body.state == HOPPING:
        body.state = FREE
    if support.shape == NONE:
        return
    support.stops, support.gripping = STOPS_NOTHING, False
    rise = (body.piece.velocity - support.carrier) @ support.normal
    weight = abs(pull_of(world, body) @ support.normal)
    if -STEEP < push @ support.normal <= LEVEL and rise * abs(rise) <= 2.0 * weight * HOP_HEIGHT * body.radius:
        body.piece.velocity -= support.normal * rise
    else:
        leave_support(world, body, FREE)


@inlined
def open_impact(world: World, body: Body, other: Body, contact: Contact) -> Record:
    if contact.other == NONE:
        return open_record(world, BOUNCE, body, contact.fixture, contact.normal)
    record = open_record(world, HIT, body, contact.other, contact.normal)
    note_state(record.other_before, other.piece)
    return record


@kernel
def close_impact(world: World, record: Record, body: Body, other: Body, impulse: float) -> None:
    """Report an impact, and count it toward breaking a solid. The loop clears a broken one away."""
    body.announced = FLYING
    record.impulse = impulse
    if record.kind == HIT:
        other.announced = FLYING
        body.last_hit, other.last_hit = other.index, body.index
        note_state(record.other_after, other.piece)
    close_record(world, record, body)
    if record.kind == BOUNCE and world.fixtures[record.other].bounces_left > 0:
        index = record.other
        fixture = world.fixtures[index]
        fixture.bounces_left -= 1
        world.altered = True
        if fixture.bounces_left == 0:
            fixture.present = False
            fixture.next_broken, world.broken = world.broken, index
            report(world, BROKE, body, index, record.normal)


@kernel
def strike(world: World, body: Body, other: Body, contact: Contact, rebounds: bool, kick: float, loud: bool) -> None:
    """Resolve one impact. `other` is the scratch's wall for a solid."""
    normal, material = contact.normal, contact.material
    record = open_impact(world, body, other, contact)
    loud = loud and (contact.other != NONE or approach_speed(body, other, contact) > QUIET_SPEED)
    trace_contact(world.trace, body, contact)
    restitution = 0.0
    dents = rebounds and material.give > 0.0 and body.support.shape == NONE
    if rebounds:
        if dents:
            contact.normal = _crater_normal(body, contact)
        restitution = restitution_at(world, body, contact, approach_speed(body, other, contact))
        if dents and _is_lip(world, body, contact, normal):
            restitution = 0.0
    jointed = contact.other == NONE and is_jointed(world, contact.fixture)
    contact.recoil = yield_of(world, body, contact) if jointed else ZERO
    impulse = _impulse(world, body, other, contact, restitution, kick)
    _apply_impulse(body, other, contact, impulse)
    if dents:
        impulse -= _plough(body, contact, normal, impulse, restitution, kick)
    if jointed:
        recoil(world, contact, impulse)
    elif material.rolling > 0.0 and contact.other == NONE:
        after_impact(world, body, normal)  # first, or what a support takes up could be turned into spin
        _resist(body, contact, impulse, rebounds)
    contact.normal = normal
    after_impact(world, body, normal)
    if contact.other != NONE:
        after_impact(world, other, -normal)
    if loud:
        close_impact(world, record, body, other, norm(impulse))
