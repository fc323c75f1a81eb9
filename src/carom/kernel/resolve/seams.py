"""Passes a rolling ball from one part of the ground to the next, so that facets act as the curve that they stand for.

Meeting the next facet is an impact without rebound and without an event. Its push brings the friction and the
resistance that the curve's extra load would.
"""

import math

from carom.kernel.broad.layers import felt_shapes
from carom.kernel.broad.nearby import shapes_at
from carom.kernel.detect.touch import approach_speed, blocks, is_solid, touch_shape
from carom.kernel.dialect import inlined, kernel
from carom.kernel.geometry.patch import EDGE, FLAT_FACE
from carom.kernel.geometry.poses import belt_of, pose_at, turned_out
from carom.kernel.geometry.shapes import is_facet
from carom.kernel.move.journal import trace_contact
from carom.kernel.move.plan import leave_support
from carom.kernel.move.support import take_support
from carom.kernel.resolve.impact import lossiness, strike, too_low
from carom.kernel.state.ball import FREE, HOPPING, NONE, PRESSED, SUPPORTED, Body
from carom.kernel.state.scratch import Contact
from carom.kernel.state.solids import CAPSULE
from carom.kernel.state.world import World, gravity_of, pull_of, shape_of
from carom.kernel.tolerances import LEVEL_SEAM, NOISE_SPEED, SEAM_ANGLE, SKIN, SLACK, START_OVERLAP
from carom.kernel.vectors import Vec, across, cross, is_zero, norm

SEAM_HOP = 0.25
"""Radii. A ball that comes down on a facet from no higher is still following it."""
SKIM_HOP = 0.01
"""Radii. The same for one that comes in at under LEVEL_SEAM, as a roll does that was aimed along the true curve."""
ALONG_CHAIN = 0.9
"""Cosine. A ball that skips along capsules runs this near to their line, unlike one among pegs."""
ROCKING_TIME = 4e-3
"""s. A ball that comes back to a facet so soon is in the valley between two, and rolls on both."""
HANDOVER = 1e-5
"""rad and radii. A ball that leaves its part goes on without a kink on any other that is within this."""


@inlined
def _roll_over(body: Body, contact: Contact) -> Vec:
    frame = contact.carrier + cross(contact.turning, contact.normal) * body.radius
    return across(body.piece.velocity - frame, contact.normal)


@inlined
def is_underfoot(body: Body, contact: Contact) -> bool:
    """Whether a contact faces about the way that the ball's support does."""
    return body.support.shape != NONE and norm(contact.normal - body.support.normal) <= SEAM_ANGLE


@kernel
def _skips_along(world: World, contact: Contact, roll: Vec) -> bool:
    """A ball that skips along facets has no end of bounces, where on the curve they would die away."""
    shape = shape_of(world, contact.shape)
    if not (is_facet(shape) and contact.material.rolling > 0.0):
        return False
    axis = turned_out(pose_at(world.fixtures[contact.fixture].placement, world.now), shape.u)
    return shape.form != CAPSULE or abs(axis @ roll) > ALONG_CHAIN * norm(axis) * norm(roll)


@kernel
def is_seam(world: World, body: Body, contact: Contact, approach: float) -> bool:
    """Whether the ball is following a surface that goes on in this solid."""
    touched, underfoot = body.touched, is_underfoot(body, contact)
    shape = shape_of(world, contact.shape)
    if not (underfoot or body.state == HOPPING or is_facet(shape)):
        return False
    roll, fixture = _roll_over(body, contact), world.fixtures[contact.fixture]
    if not is_zero(fixture.belt):  # the seams stay put
        roll += across(belt_of(fixture, world.now), contact.normal)
    skims = body.state <= HOPPING and approach <= LEVEL_SEAM * norm(roll)
    skims &= too_low(approach, -(pull_of(world, body) @ contact.normal), SKIM_HOP * body.radius)
    if skims and _skips_along(world, contact, roll):
        return True
    if not underfoot and touched.shape == NONE:
        return False
    form = shape_of(world, body.support.shape).form if underfoot else touched.form
    turn = contact.normal - (body.support.normal if underfoot else touched.normal)
    faceted = is_facet(shape) and form == shape.form
    limit = SEAM_ANGLE if faceted else LEVEL_SEAM
    if norm(turn) > limit or approach > 1.1 * limit * norm(roll) + NOISE_SPEED:
        return False
    if underfoot:
        return True
    low = too_low(approach, norm(gravity_of(world, body)), SEAM_HOP * body.radius)
    if body.state == HOPPING:
        return (faceted or contact.part == FLAT_FACE) and (low or approach <= -1.5 * (turn @ roll))
    return faceted and low and approach <= 2.0 * norm(turn) * norm(roll) and _skips_along(world, contact, roll)


@kernel
def note_touch(world: World, body: Body, contact: Contact) -> None:
    touched = body.touched
    touched.shape, touched.feature, touched.normal = contact.shape, contact.feature, contact.normal
    touched.form = shape_of(world, contact.shape).form


@kernel
def settle(world: World, body: Body, contact: Contact) -> None:
    """Put a ball on a part of a solid, to slide or roll there."""
    trace_contact(world.trace, body, contact)
    if contact.feature == NONE:
        body.state = PRESSED
        return
    # Lifting it adds energy, again and again in a valley, so only a start is lifted out of more than rounding error.
    if contact.gap >= -2.0 * (START_OVERLAP if body.touched.shape == NONE else SLACK) * body.radius:
        body.piece.position -= contact.normal * contact.gap
        contact.gap = 0.0
    take_support(body, contact, world.now)
    body.state = SUPPORTED


@kernel
def turn_at_seam(world: World, body: Body, contact: Contact) -> None:
    """Without resistance, what a rebound would have kept goes into the roll, so an elastic ball loses nothing."""
    piece, wall = body.piece, world.scratch.wall
    rebound = contact.material.restitution * max(approach_speed(body, wall, contact), 0.0)
    if is_zero(contact.normal - body.touched.normal):  # on one plane, that would change its momentum
        rebound *= 1.0 - lossiness(contact.material.restitution)
    strike(world, body, wall, contact, False, 0.0, False)
    roll, spin = _roll_over(body, contact), across(piece.spin - contact.turning, contact.normal)
    if contact.material.rolling == 0.0 and 0.0 < rebound < norm(roll):
        gain = math.sqrt(1.0 + rebound**2 / (roll @ roll + body.kind.inertia * body.radius**2 * (spin @ spin))) - 1.0
        piece.velocity += roll * gain
        piece.spin += spin * gain


@kernel
def cross_seam(world: World, body: Body, contact: Contact) -> None:
    returns = contact.shape == body.touched.shape and contact.feature == body.touched.feature
    if body.state == PRESSED or (body.state == SUPPORTED and not is_underfoot(body, contact)):
        turn_at_seam(world, body, contact)
        note_touch(world, body, contact)
        if returns:  # it runs along this wall
            body.state = PRESSED
        return
    rocks = body.state == SUPPORTED and returns and world.now - body.support.since < ROCKING_TIME
    leave_support(world, body, FREE)
    turn_at_seam(world, body, contact)
    if rocks:
        body.state = PRESSED
    else:
        settle(world, body, contact)


@kernel
def _goes_on_in(world: World, body: Body, key: int, gap: float, normal: Vec, contact: Contact) -> bool:
    if not (is_solid(world, key) and touch_shape(world, body, key, contact) and blocks(world, body, contact)):
        return False
    roll = body.piece.velocity - contact.carrier
    level = abs(contact.gap - gap) <= HANDOVER * body.radius and norm(contact.normal - normal) <= HANDOVER
    return level and abs(roll @ contact.normal) <= 2.0 * HANDOVER * norm(roll) + NOISE_SPEED


@kernel
def _best_way_on(world: World, body: Body, gap: float, normal: Vec, contact: Contact) -> int:
    """The shape that carries a ball on at this gap and normal without a kink: with a face if any does. Or NONE."""
    best, best_part = NONE, 0
    for place in range(felt_shapes(world, body, shapes_at(world, body.piece.position, body.radius * (1.0 + SKIN)))):
        key = world.scratch.found[place]
        if _goes_on_in(world, body, key, gap, normal, contact) and (best == NONE or contact.part < best_part):
            best, best_part = key, contact.part
            if best_part == FLAT_FACE:
                break
    return best


@kernel
def land(world: World, body: Body, contact: Contact) -> None:
    """Settle a ball that has come down. On a seam, it takes the face and not the edge beside it."""
    if contact.part >= EDGE:
        own = contact.shape
        best = _best_way_on(world, body, contact.gap, contact.normal, contact)
        touch_shape(world, body, own if best == NONE else best, contact)
        body.piece.velocity += contact.normal * approach_speed(body, world.scratch.wall, contact)
    settle(world, body, contact)


@kernel
def leave_part(world: World, body: Body) -> bool:
    """At the end of its part, give a ball what goes on from there.

    If it has run into another part of the same shape, this returns False, and the scratch's contact tells of that.
    """
    contact, support = world.scratch.contact, body.support
    best = _best_way_on(world, body, support.gap, support.normal, contact)
    own = support.shape
    touch_shape(world, body, own, contact)
    if contact.gap - support.gap <= HANDOVER * body.radius and norm(contact.normal - support.normal) > HANDOVER:
        if blocks(world, body, contact):
            return False
        leave_support(world, body, FREE)  # it is passing through a one-way solid, so through all of it
        return True
    leave_support(world, body, HOPPING)
    if best != NONE:
        touch_shape(world, body, best, contact)
        body.piece.velocity += contact.normal * approach_speed(body, world.scratch.wall, contact)
        settle(world, body, contact)
    return True
