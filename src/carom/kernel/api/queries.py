"""Asks what lies along a line, and which balls touch a shape. Neither changes the world."""

from carom.kernel.addresses import address_of
from carom.kernel.api import faults
from carom.kernel.api.arena import close_world, scratch_at
from carom.kernel.api.balls import is_in_play
from carom.kernel.api.definitions import LARGEST, UNSET, Bytes, CastDef, ShapeDef
from carom.kernel.api.faults import fail
from carom.kernel.api.heap import asset_at, release, words_at
from carom.kernel.api.packing import pack_solid, packed_of, shapes_at
from carom.kernel.api.rules import asset_of, check, row_of
from carom.kernel.api.solids import SHAPE
from carom.kernel.api.worlds import open_world
from carom.kernel.detect.casts import Hit, first_hit
from carom.kernel.dialect import Entry, kernel
from carom.kernel.geometry.boxes import next_node, squared_gap
from carom.kernel.geometry.shapes import nearest_patch
from carom.kernel.move.pieces import position_at
from carom.kernel.state.ball import Body
from carom.kernel.state.books import PLACE_MASK
from carom.kernel.state.kinds import pass_through
from carom.kernel.state.solids import Fixture
from carom.kernel.state.world import World
from carom.kernel.structs import SLOT
from carom.kernel.tolerances import START_OVERLAP
from carom.kernel.vectors import Vec, norm

_CAST, _DIRECTION = row_of(CastDef), row_of(CastDef, "direction")
_FARTHEST = 1e3 * LARGEST


@Entry
def world_cast(world: World, definition: CastDef, out: Hit) -> int:
    """The first ball or solid that a cast meets. Returns its handle, or 0 if there is none."""
    fault, length = world.books.loans.fault, norm(definition.direction)
    if check(fault, _CAST, address_of(definition), 1) < 0:
        return fault.code
    scratch = open_world(world) if length > 1e-100 else fail(fault, faults.NO_DIRECTION, _DIRECTION)
    if scratch < 0:
        return scratch
    out.distance = _FARTHEST if definition.distance == UNSET else definition.distance
    direction, ignored = definition.direction / length, definition.ignores.values
    first_hit(world, scratch_at(scratch), definition.origin, direction, definition.radius, ignored, out)
    close_world(world, scratch, False)
    return out.thing


@kernel
def _touches(fixture: Fixture, body: Body, centre: Vec) -> bool:
    tree, reach = fixture.tree, body.radius * (1.0 + START_OVERLAP)
    node, leaves = 1, max(tree.size // 2, 1)
    while node > 0:
        low, high = (tree[node].low, tree[node].high) if tree.size > 0 else (fixture.low, fixture.high)
        if squared_gap(centre, centre, low, high) <= reach * reach:
            if node < leaves:
                node *= 2
                continue
            shape = fixture.shapes[node - leaves]
            if nearest_patch(shape, centre, reach).distance <= reach:
                return not pass_through(shape.layers, body.kind.layers)
        node = next_node(node)
    return False


@Entry
def world_within(world: World, shape: ShapeDef, buffer: Bytes, size: int) -> int:
    """Write the handles of the balls that touch a shape, given room for all in play. Returns their number."""
    fault, order, count = world.books.loans.fault, world.books.order, 0
    if check(fault, SHAPE, address_of(shape), 1) < 0:
        return fault.code
    if size < SLOT * world.in_play:
        return fail(fault, faults.TOO_SMALL, 0, float(SLOT * world.in_play))
    made = asset_of(SHAPE, address_of(shape), 1)
    if made == 0:
        return fail(fault, faults.NO_MEMORY)
    own = shapes_at(asset_at(made).definition, 1)[0]
    own.sensor = own.captures = own.touch = False
    code = pack_solid(fault, made, world.books.library.surfaces, False)
    for place in range(world.books.listed if code == 0 else 0):
        body = world.bodies[order[place] & PLACE_MASK]
        centre = position_at(body.piece, world.clock.time - body.piece.start)
        if is_in_play(world, order[place]) and _touches(packed_of(made).fixture, body, centre):
            words_at(address_of(buffer), world.in_play)[count] = order[place]
            count += 1
    release(made)
    return count if code == 0 else code
