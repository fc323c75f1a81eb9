"""Finds what is near a ball, and describes a contact with it."""

import math

from carom.kernel.arena import Arena, Fixture, Shape
from carom.kernel.dialect import kernel
from carom.kernel.geometry import distance_to
from carom.kernel.impact import contact_velocity
from carom.kernel.layout import NONE, Body, Contact, Kind
from carom.kernel.pieces import boxes_meet, higher, lower, position_at
from carom.kernel.tolerances import SKIN
from carom.kernel.vectors import ZERO, Vec, across, norm


@kernel
def offset_at(fixture: Fixture, time: float) -> Vec:
    return fixture.offset + fixture.velocity * (time - fixture.since)


@kernel
def sweep_meets(fixture: Fixture, shape: Shape, low: Vec, high: Vec, start: float, end: float) -> bool:
    """Whether a box meets the bounds of a shape as it moves between two times."""
    if fixture.loose:
        first, last = offset_at(fixture, start), offset_at(fixture, end)
        low, high = low - higher(first, last), high - lower(first, last)
    return boxes_meet(low, high, shape.low, shape.high)


@kernel
def shapes_near(arena: Arena, low: Vec, high: Vec, until: float) -> int:
    """List in `found` the solid shapes whose bounds meet a box by the given time, and return their number."""
    count = 0
    for place in range(arena.loose.size):
        shape = arena.shapes[arena.loose[place]]
        if sweep_meets(arena.fixtures[shape.fixture], shape, low, high, arena.now, until):
            arena.found[count] = arena.loose[place]
            count += 1
    index = 1 if arena.tree.size > 0 else 0
    while index > 0:
        node = arena.tree[index]
        if boxes_meet(low, high, node.low, node.high):
            if node.shape == NONE:
                index *= 2
                continue
            if not arena.fixtures[arena.shapes[node.shape].fixture].loose:
                arena.found[count] = node.shape
                count += 1
        while index & 1:  # up to the nearest ancestor with a sibling still to visit
            index >>= 1
        index += index > 0
    return count


@kernel
def touch_shape(arena: Arena, body: Body, index: int, contact: Contact) -> bool:
    """Describe the contact at the start of the ball's piece, and return whether it is within the skin."""
    shape = arena.shapes[index]
    fixture = arena.fixtures[shape.fixture]
    distance, normal, flat = distance_to(shape, body.piece.position - offset_at(fixture, body.piece.start))
    contact.ball, contact.other, contact.shape, contact.fixture = body.index, NONE, index, shape.fixture
    contact.gap, contact.normal, contact.flat, contact.shadowed = distance - body.radius, normal, flat, False
    contact.carrier, contact.material_index = fixture.velocity, shape.material
    contact.material = body.kind.materials[shape.material]
    return contact.gap <= SKIN * body.radius


@kernel
def within_skin(body: Body, other: Body) -> bool:
    """Whether two balls touch at the start of the first one's piece."""
    between = body.piece.position - position_at(other.piece, body.piece.start - other.piece.start)
    return norm(between) - (body.radius + other.radius) <= SKIN * min(body.radius, other.radius)


@kernel
def _friction_at(kind: Kind, slip: float) -> float:
    if kind.friction == kind.friction_floor:
        return kind.friction
    return kind.friction_floor + (kind.friction - kind.friction_floor) * math.exp(-slip / kind.friction_speed)


@kernel
def touch_ball(body: Body, other: Body, contact: Contact) -> None:
    between = body.piece.position - other.piece.position
    distance = norm(between)
    normal = between / distance
    contact.ball, contact.other, contact.shape, contact.fixture = body.index, other.index, NONE, NONE
    contact.gap, contact.normal = distance - (body.radius + other.radius), normal
    contact.flat, contact.shadowed, contact.carrier = False, False, ZERO
    slip = norm(across(contact_velocity(body, other, contact), normal))
    material = contact.material
    material.restitution = 0.5 * (body.kind.restitution + other.kind.restitution)
    material.friction = 0.5 * (_friction_at(body.kind, slip) + _friction_at(other.kind, slip))
    material.rolling = material.tangential_restitution = material.spin_friction = 0.0
