"""Real impacts in a pile. Each is taken at the start of the step in which it would come, by the one impulse law."""

from carom.kernel.detect.touch import approach_speed, touch_ball
from carom.kernel.dialect import inlined, kernel
from carom.kernel.resolve.impact import kick_of, restitution_at, strike, too_low
from carom.kernel.resolve.pile.walls import list_solids
from carom.kernel.resolve.shared import is_striker
from carom.kernel.state.ball import Body
from carom.kernel.state.pile import Grain, Touch
from carom.kernel.state.world import World
from carom.kernel.tolerances import GHOST_ANGLE, MOST_CASCADE_EVENTS, PILE_SETTLE_HEIGHT, PILE_SWEEPS
from carom.kernel.vectors import norm


@inlined
def _body_of(world: World, grain: Grain) -> Body:
    body = world.bodies[grain.ball]
    body.piece.velocity, body.piece.spin = grain.velocity, grain.spin
    return body


@inlined
def _take_motion(world: World, grain: Grain) -> None:
    piece = world.bodies[grain.ball].piece
    grain.velocity, grain.spin = piece.velocity, piece.spin


@kernel
def _hit(world: World, grain: Grain, partner: Grain, loud: bool) -> None:
    body, other = _body_of(world, grain), _body_of(world, partner)
    if not is_striker(body, other):
        body, other = other, body
    touch_ball(body, other, world.scratch.contact)
    strike(world, body, other, world.scratch.contact, True, 0.0, loud)
    _take_motion(world, grain)
    _take_motion(world, partner)


@kernel
def _bounce(world: World, grain: Grain, touch: Touch, loud: bool) -> bool:
    """Returns whether the solid kicked."""
    scratch, body = world.scratch, _body_of(world, grain)
    list_solids(world, body, grain)
    for index in range(scratch.contact_count):
        contact = scratch.contacts[index]
        approach = approach_speed(body, scratch.wall, contact)
        if norm(contact.normal - touch.normal) <= GHOST_ANGLE and approach > 0.0:
            kick = kick_of(body, contact, restitution_at(world, body, contact, approach) * approach, norm(grain.pull))
            strike(world, body, scratch.wall, contact, True, kick, loud)
            _take_motion(world, grain)
            return kick > 0.0
    return False


@kernel
def take_impacts(world: World) -> bool:
    """Returns whether a solid has kicked a ball. Bounces have the first claim on the log, as they can break things."""
    scratch = world.scratch
    hits = bounces = 0
    kicked = False
    for _ in range(PILE_SWEEPS):
        before = hits + bounces
        for index in range(scratch.touch_count):
            touch = scratch.touches[index]
            grain, other = scratch.grains[touch.first], scratch.grains[touch.second]
            approach = (other.velocity - grain.velocity) @ touch.normal
            if (touch.push > 0.0) | (approach <= -touch.least_speed):
                continue
            if scratch.beyond_loose <= max(touch.first, touch.second) < scratch.beyond_balls:
                continue
            if too_low(approach, norm(grain.pull), PILE_SETTLE_HEIGHT * touch.size):
                continue
            if index < scratch.first_wall:
                _hit(world, grain, other, hits < MOST_CASCADE_EVENTS)
                hits += 1
            else:
                kicked |= _bounce(world, grain, touch, bounces < MOST_CASCADE_EVENTS)
                bounces += 1
        if hits + bounces == before:
            break
    world.run.work += hits + bounces
    return kicked
