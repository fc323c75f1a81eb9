"""Pins the calm parts of a heap that is awake, so that a step costs only what moves.

To its neighbours a pinned ball is a solid. Whatever moves beside one frees those around, more of them the harder it
can push, and they pass that on if they move too.
"""

import math

from carom.kernel.dialect import inlined, kernel
from carom.kernel.move.pieces import make_parabola
from carom.kernel.state.ball import Body
from carom.kernel.state.pile import BURIED, LOOSE, PINNED, Grain, Seat
from carom.kernel.state.world import World
from carom.kernel.tolerances import FREED_RADII, LEASH, PIN_TIME, TINY
from carom.kernel.vectors import ZERO, norm


@inlined
def pin_if_calm(world: World, body: Body, seat: Seat) -> None:
    if world.now - max(seat.calm_since, seat.freed_at) < PIN_TIME or seat.crammed:
        return
    piece, t = body.piece, world.now - body.piece.start
    piece.position += (piece.velocity + piece.p2 * t) * t
    piece.start = world.now
    piece.velocity = piece.spin = seat.velocity = seat.spin = seat.last_velocity = seat.last_spin = ZERO
    make_parabola(piece, ZERO, ZERO)
    body.version += 1
    seat.hold = PINNED


@kernel
def free_all(world: World) -> None:
    for place in range(world.pile.count):
        seat = world.seats[world.roster[place]]
        seat.hold, seat.freed_at = LOOSE, world.now
    world.pile.has_pins = False


@kernel
def free_around(world: World, grain: Grain) -> None:
    """The reach grows with the ball's momentum, over that of each other ball after a fall of half its radius."""
    if not world.pile.has_pins:
        return
    centre, gravity = grain.position, norm(world.bodies[grain.ball].kind.gravity)
    lightest, size = world.pile.lightest, world.pile.smallest
    ratio = (1.0 + norm(grain.velocity) / math.sqrt(gravity * size + TINY)) / (grain.inverse_mass * lightest)
    reach = grain.radius + size * (FREED_RADII + math.sqrt(ratio))
    fringe = reach + 2.0 * (1.0 + LEASH) * world.largest_radius
    for place in range(world.pile.count):
        seat = world.seats[world.roster[place]]
        square = (seat.anchor - centre) @ (seat.anchor - centre)
        if square <= (reach + seat.leash / LEASH) ** 2:
            seat.hold, seat.freed_at = LOOSE, world.now
        elif seat.hold == BURIED and square <= (fringe + world.largest_radius) ** 2:
            seat.hold = PINNED


@kernel
def bury(world: World) -> None:
    """Leave out of later steps the pinned balls that no loose one is linked with."""
    scratch, seats = world.scratch, world.seats
    for place in range(scratch.beyond_loose, scratch.beyond_balls):
        seats[scratch.grains[place].ball].hold = BURIED
    for index in range(scratch.first_wall):
        touch = scratch.touches[index]
        if max(touch.first, touch.second) >= scratch.beyond_loose:
            seats[scratch.grains[max(touch.first, touch.second)].ball].hold = PINNED


@kernel
def free_beside_movers(world: World) -> None:
    scratch, seats = world.scratch, world.seats
    for index in range(scratch.first_wall):
        touch = scratch.touches[index]
        if max(touch.first, touch.second) >= scratch.beyond_loose:
            grain, pinned = (
                scratch.grains[min(touch.first, touch.second)],
                scratch.grains[max(touch.first, touch.second)],
            )
            if seats[grain.ball].calm_since > world.now and seats[pinned.ball].hold != LOOSE:
                free_around(world, grain)
