"""Describes a ball's contact with a shape or with another ball."""

import math

from carom.kernel.dialect import inlined, kernel
from carom.kernel.geometry.convex import distance_to
from carom.kernel.geometry.patch import CORNER, Patch
from carom.kernel.geometry.poses import belt_of, local_point, pose_at, turned_back, turned_out
from carom.kernel.geometry.shapes import feature_patch, material_at, nearest_patch
from carom.kernel.move.support import is_tight
from carom.kernel.state.ball import NONE, Body
from carom.kernel.state.islands import Wall
from carom.kernel.state.kinds import Kind
from carom.kernel.state.scratch import Contact
from carom.kernel.state.solids import REVOLVED, Shape
from carom.kernel.state.world import World, fixture_of, shape_of
from carom.kernel.tolerances import MOST_OVERLAP, PASSING_DEPTH, SKIN
from carom.kernel.vectors import INF, ZERO, Vec, across, cross, is_zero, norm


@inlined
def point_seen_by(world: World, key: int, time: float, position: Vec) -> Vec:
    """A position among a fixture's shapes as given."""
    placement = world.fixtures[fixture_of(key)].placement
    return local_point(pose_at(placement, time), position) if placement.moved else position


@inlined
def describe(world: World, body: Body, key: int, time: float, point: Vec, patch: Patch, contact: Contact) -> None:
    """From a patch of a shape as given, and the ball's centre there."""
    shape, placement = shape_of(world, key), world.fixtures[fixture_of(key)].placement
    contact.ball, contact.other = body.index, NONE
    contact.shape, contact.fixture = key, fixture_of(key)
    contact.gap = patch.distance - body.radius
    contact.normal = patch.normal
    contact.part, contact.hint = patch.part, patch.hint
    contact.feature = NONE if shape.form >= REVOLVED and is_tight(patch, body.radius) else patch.feature
    contact.carrier = ZERO
    contact.turning = placement.spin
    contact.material_index = material_at(shape, point - patch.normal * patch.distance)[0]
    contact.material = body.kind.materials[contact.material_index]
    if placement.moved:
        pose = pose_at(placement, time)
        contact.normal = turned_out(pose, patch.normal)
        arm = turned_out(pose, point - pose.anchor - patch.normal * body.radius)
        contact.carrier = placement.velocity + cross(placement.spin, arm)
    if not is_zero(world.fixtures[contact.fixture].belt):
        contact.carrier += across(belt_of(world.fixtures[contact.fixture], time), contact.normal)


@kernel
def touch_shape_at(world: World, body: Body, key: int, time: float, position: Vec, contact: Contact) -> bool:
    """Describe the contact with a solid's nearest part, and return whether it is within the skin."""
    point, shape = point_seen_by(world, key, time, position), shape_of(world, key)
    describe(world, body, key, time, point, nearest_patch(shape, point, body.radius), contact)
    return contact.gap <= SKIN * body.radius


@inlined
def touch_shape(world: World, body: Body, key: int, contact: Contact) -> bool:
    """The same at the start of the ball's piece."""
    return touch_shape_at(world, body, key, body.piece.start, body.piece.position, contact)


@kernel
def blocks(world: World, body: Body, contact: Contact) -> bool:
    """A one-way solid stops only a ball that is wholly on its far side."""
    fixture = world.fixtures[contact.fixture]
    if is_zero(fixture.one_way):
        return True
    way = turned_out(pose_at(fixture.placement, world.now), fixture.one_way)
    return (
        contact.normal @ way > 0.0
        and contact.gap >= -(MOST_OVERLAP if body.island.leader != NONE else PASSING_DEPTH) * body.radius
        and body.due.passing != contact.fixture
    )


@inlined
def is_solid(world: World, key: int) -> bool:
    return shape_of(world, key).sensor == NONE


@inlined
def sensed_radius(sensor: Shape, body: Body) -> float:
    return body.radius if sensor.touch else 0.0


@kernel
def is_sensed(world: World, body: Body, key: int, position: Vec) -> bool:
    sensor = shape_of(world, key)
    return distance_to(sensor, point_seen_by(world, key, world.now, position))[0] < sensed_radius(sensor, body)


@inlined
def contact_velocity(body: Body, other: Body, contact: Contact) -> Vec:
    """How the ball's surface moves against the other's, where they touch."""
    turning = body.piece.spin * body.radius + other.piece.spin * other.radius
    return body.piece.velocity - other.piece.velocity - contact.carrier - cross(turning, contact.normal)


@inlined
def approach_speed(body: Body, other: Body, contact: Contact) -> float:
    return (other.piece.velocity + contact.carrier - body.piece.velocity) @ contact.normal


@inlined
def other_of(world: World, contact: Contact) -> Body:
    return world.scratch.wall if contact.other == NONE else world.bodies[contact.other]


@inlined
def _friction_at(kind: Kind, slip: float) -> float:
    if kind.friction == kind.friction_floor:
        return kind.friction
    return kind.friction_floor + (kind.friction - kind.friction_floor) * math.exp(-slip / kind.friction_speed)


@kernel
def touch_ball(body: Body, other: Body, contact: Contact) -> None:
    between = body.piece.position - other.piece.position
    distance = norm(between)
    contact.ball, contact.other = body.index, other.index
    contact.shape = contact.fixture = contact.feature = NONE
    contact.gap = distance - (body.radius + other.radius)
    contact.normal = between / distance
    contact.part = CORNER
    contact.carrier = contact.turning = ZERO
    slip = norm(across(contact_velocity(body, other, contact), contact.normal))
    material = contact.material
    material.restitution = 0.5 * (body.kind.restitution + other.kind.restitution)
    material.friction = 0.5 * (_friction_at(body.kind, slip) + _friction_at(other.kind, slip))
    material.rolling = material.tangential_restitution = material.spin_friction = material.kick = material.give = 0.0
    material.curve = NONE


@kernel
def touch_wall(world: World, body: Body, wall: Wall, contact: Contact) -> None:
    """Describe the contact with one of the walls of a ball of an island, at the start of its piece."""
    key, piece = wall.link.partner, body.piece
    point, shape = point_seen_by(world, key, piece.start, piece.position), shape_of(world, key)
    if wall.feature != NONE:
        describe(world, body, key, piece.start, point, feature_patch(shape, wall.feature, wall.hint, point), contact)
        return
    normal = turned_back(pose_at(world.fixtures[fixture_of(key)].placement, piece.start), wall.normal)
    distance = piece.position @ wall.normal - wall.level + body.radius
    describe(
        world, body, key, piece.start, point, Patch(distance, normal, wall.part, NONE, ZERO, ZERO, ZERO, INF), contact
    )


@inlined
def is_striker(body: Body, other: Body) -> bool:
    """Events name the ball that brings more of the closing speed, which doesn't depend on who saw the hit coming."""
    return (body.piece.velocity + other.piece.velocity) @ (other.piece.position - body.piece.position) >= 0.0
