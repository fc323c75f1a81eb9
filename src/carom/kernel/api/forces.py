"""Pushes balls, and adds fields. A field is a fixture, so it is named, placed and removed as a solid is."""

from carom.kernel.addresses import address_of, struct_at
from carom.kernel.api import faults
from carom.kernel.api.arena import scratch_at
from carom.kernel.api.definitions import A_CAPSULE, UNSET, Arguments, AttractorDef, ShapeDef, ZoneDef
from carom.kernel.api.drives import push_solid
from carom.kernel.api.faults import fail
from carom.kernel.api.heap import allocate, free, size_of
from carom.kernel.api.packing import shapes_at
from carom.kernel.api.rules import check, check_vector, row_of
from carom.kernel.api.shelves import SOLID_BIT, index_of, slot_of
from carom.kernel.api.solids import add_shapes
from carom.kernel.api.worlds import close_edit, open_world
from carom.kernel.dialect import Entry, inlined, kernel
from carom.kernel.move.fields import STRONGEST
from carom.kernel.schedule.ball_edits import push_ball
from carom.kernel.state.ball import CAPTURED
from carom.kernel.state.world import World
from carom.kernel.structs import Struct
from carom.kernel.vectors import ZERO, Vec, is_zero, norm

_FORCE, _TORQUE = row_of(Arguments, "force"), row_of(Arguments, "torque")
_ATTRACTOR, _ZONE, _SHAPE_WORDS = row_of(AttractorDef), row_of(ZoneDef), size_of(ShapeDef)


class Wrench(Struct):
    force: Vec
    torque: Vec


@kernel
def _push_on(world: World, slot: int) -> tuple[Vec, Vec]:
    """A world that has no caches has no push."""
    if slot >= world.caches.size:
        return ZERO, ZERO
    return world.caches[slot].drive.force, world.caches[slot].drive.torque


@Entry
def world_push(world: World, thing: int, force: Vec, torque: Vec) -> int:
    """Act on a ball or jointed solid with a force and a torque until the next push. The same again changes nothing."""
    fault, slot = world.books.loans.fault, index_of(world, thing) if thing & SOLID_BIT else slot_of(world, thing)
    if slot < 0 or check_vector(fault, _FORCE, force) < 0 or check_vector(fault, _TORQUE, torque) < 0:
        return fault.code
    if thing & SOLID_BIT:
        return push_solid(world, slot, force, torque)
    body = world.bodies[slot]
    old_force, old_torque = _push_on(world, slot)
    if is_zero(force - old_force) and is_zero(torque - old_torque):
        return 0
    if body.state == CAPTURED:
        return fail(fault, faults.CAPTURED_BALL, 0, 0.0, thing)
    most = STRONGEST * body.kind.mass
    if norm(force) > most:
        return fail(fault, faults.TOO_HARD, _FORCE, most)
    if norm(torque) > most * body.radius:
        return fail(fault, faults.TOO_HARD, _TORQUE, most * body.radius)
    scratch = open_world(world)
    if scratch < 0:
        return scratch
    push_ball(world, scratch_at(scratch), slot, force, torque)
    return close_edit(world, scratch)


@Entry
def world_push_on(world: World, ball: int, out: Wrench) -> int:
    """The push that acts on a ball now."""
    slot = slot_of(world, ball)
    if slot >= 0:
        out.force, out.torque = _push_on(world, slot)
    return min(slot, 0)


@inlined
def _shape_at(address: int) -> ShapeDef:
    return struct_at(address)


@kernel
def _add_field(world: World, shape: ShapeDef) -> int:
    """It frees the shape."""
    shape.sensor = shape.effect.acts = True
    handle = add_shapes(world, shape, 1)
    free(address_of(shape))
    return handle


@Entry
def world_add_attractor(world: World, definition: AttractorDef) -> int:
    """Add an attractor, and return its handle."""
    fault = world.books.loans.fault
    if check(fault, _ATTRACTOR, address_of(definition), 1) < 0:
        return fault.code
    shape = _shape_at(allocate(_SHAPE_WORDS))
    if address_of(shape) == 0:
        return fail(fault, faults.NO_MEMORY)
    effect, sphere = shape.effect, shape.capsule
    shape.pivot = shape.one_way = shape.joint.axis = effect.gravity = effect.wind = Vec(UNSET, 0.0, 0.0)
    shape.shape, shape.breaks_after, shape.joint.inertia = A_CAPSULE, UNSET, UNSET
    effect.strength, effect.power, effect.endless = definition.strength, definition.power, definition.reach == UNSET
    shape.layer, shape.ignores = definition.layer, definition.ignores
    sphere.a = sphere.b = definition.center
    sphere.radius = 1.0 if effect.endless else definition.reach
    return _add_field(world, shape)


@Entry
def world_add_zone(world: World, definition: ZoneDef) -> int:
    """Add a zone, and return its handle. Where zones overlap, the later one holds."""
    fault = world.books.loans.fault
    if check(fault, _ZONE, address_of(definition), 1) < 0:
        return fault.code
    if definition.gravity.x == UNSET and definition.wind.x == UNSET and definition.density == UNSET:
        return fail(fault, faults.BAD_ZONE)
    shapes = shapes_at(allocate(_SHAPE_WORDS), 1)
    if address_of(shapes) == 0:
        return fail(fault, faults.NO_MEMORY)
    shapes[0] = definition.shape
    effect = shapes[0].effect
    effect.strength, effect.endless, effect.density = 0.0, False, max(definition.density, 0.0)
    effect.gravity, effect.wind = definition.gravity, definition.wind
    return _add_field(world, shapes[0])
