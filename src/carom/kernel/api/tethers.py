"""Ties and cuts tethers."""

from carom.kernel.api import faults
from carom.kernel.api.arena import make_room, scratch_at, settle
from carom.kernel.api.definitions import MOST_TETHERS, UNSET, Arguments
from carom.kernel.api.faults import fail
from carom.kernel.api.rules import check_number, check_vector, row_of
from carom.kernel.api.shelves import SOLID_BIT, TETHER_BIT, new_handle, playing_slot, tether_of
from carom.kernel.api.worlds import close_edit, open_world
from carom.kernel.broad.tethers import chain, tied_from, unchain
from carom.kernel.dialect import Entry, kernel
from carom.kernel.move.pieces import position_at
from carom.kernel.schedule.joint_edits import wake_ends
from carom.kernel.state.ball import NONE
from carom.kernel.state.joints import MOST_TIES, far_ball, next_tether
from carom.kernel.state.world import World
from carom.kernel.vectors import ZERO, Vec, norm

_ANCHOR, _LENGTH = row_of(Arguments, "anchor"), row_of(Arguments, "length")
_ROUGHEST = 1e-3
"""Of its length. How far a tether may be from reaching, because people round the positions that they type."""


@kernel
def _centre(world: World, slot: int) -> Vec:
    return position_at(world.bodies[slot].piece, world.clock.time - world.bodies[slot].piece.start)


@kernel
def _check_reach(world: World, distance: float, length: float, rigid: bool) -> int:
    if distance > length * (1.0 + _ROUGHEST) or (rigid and distance < length * (1.0 - _ROUGHEST)):
        return fail(world.books.loans.fault, faults.OUT_OF_REACH, 0, distance)
    return 0


@kernel
def check_tethers(world: World, slot: int, position: Vec) -> int:
    """Whether a ball's tethers would reach a position."""
    index = world.bodies[slot].tether
    while index != NONE:
        tether = world.tethers[index]
        end = tether.anchor if tether.other == NONE else _centre(world, far_ball(tether, slot))
        if _check_reach(world, norm(position - end), tether.length, tether.rigid) < 0:
            return faults.OUT_OF_REACH
        index = next_tether(tether, slot)
    return 0


@kernel
def _tie(world: World, slot: int, other: int, anchor: Vec, length: float, rigid: bool) -> int:
    fault, index = world.books.loans.fault, world.first_untied
    distance = norm(_centre(world, slot) - (anchor if other == NONE else _centre(world, other)))
    touching = 0.0 if other == NONE else world.bodies[slot].radius + world.bodies[other].radius
    if check_number(fault, _LENGTH, length) < 0:
        return fault.code
    if slot == other or length < touching * (1.0 - 1e-9):
        return fail(fault, faults.SHORT_TETHER)
    if _check_reach(world, distance, length, rigid) < 0:
        return fault.code
    while index < world.tethers.size and world.tethers[index].handle > 0:
        index += 1
    if index >= MOST_TETHERS or tied_from(world, slot) >= MOST_TIES:
        return fail(fault, faults.MANY_TETHERS)
    spare = max(index, min(world.bodies.size // 8, MOST_TETHERS))  # growing moves every ball too
    if not (settle(world) and make_room(world, 0, 0, 0, 0, False, index + 1 + spare * (index == world.tethers.size))):
        return fail(fault, faults.NO_MEMORY)
    scratch = open_world(world)
    if scratch < 0:
        return scratch
    tether = world.tethers[index]
    tether.ball, tether.other, tether.anchor, tether.length, tether.rigid = slot, other, anchor, length, rigid
    tether.taut, tether.watched, tether.tension = False, False, 0.0
    wake_ends(world, scratch_at(scratch), index)
    handle = tether.handle = new_handle(world, SOLID_BIT + TETHER_BIT + index)
    world.first_untied = index + 1
    chain(world, index)
    close_edit(world, scratch)
    return handle


@Entry
def world_tether(world: World, ball: int, anchor: Vec, length: float, rigid: bool) -> int:
    """Hold a ball's centre to a point by a string, or by a rod if it is rigid. Returns the tether's handle."""
    fault, slot = world.books.loans.fault, playing_slot(world, ball)
    if slot < 0 or check_vector(fault, _ANCHOR, anchor) < 0:
        return fault.code
    return _tie(world, slot, NONE, anchor, length, rigid) if anchor.x != UNSET else fail(fault, faults.NULL)


@Entry
def world_tether_balls(world: World, ball: int, other: int, length: float, rigid: bool) -> int:
    """The same, between the centres of two balls. A tether goes when either of its balls is removed or captured."""
    slot = playing_slot(world, ball)
    partner = slot if slot < 0 else playing_slot(world, other)
    return partner if partner < 0 else _tie(world, slot, partner, ZERO, length, rigid)


@kernel
def cut_tether(world: World, handle: int) -> int:
    index = tether_of(world, handle)
    scratch = index if index < 0 else open_world(world)
    if scratch < 0:
        return scratch
    wake_ends(world, scratch_at(scratch), index)
    world.tethers[index].handle = 0
    unchain(world, index)
    return close_edit(world, scratch)
