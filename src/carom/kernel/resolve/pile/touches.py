"""Lists what may meet in a pile's step, with the forces of the last, and keeps the new forces for the next.

Touches with solids come after those between balls, so that each pass ends with the walls holding.
"""

from carom.kernel.dialect import inlined, kernel
from carom.kernel.resolve.pile.walls import survey
from carom.kernel.state.ball import NONE
from carom.kernel.state.pile import Grain, Touch
from carom.kernel.state.scratch import Scratch
from carom.kernel.state.world import World
from carom.kernel.structs import prefetch
from carom.kernel.tolerances import LEASH, PILE_ROLLING, TURN_SHARE
from carom.kernel.vectors import ZERO, Vec, across, is_zero, norm


@inlined
def _fill(touch: Touch, grain: Grain, other: Grain, normal: Vec, gap: float, step: float) -> None:
    give = grain.inverse_mass + other.inverse_mass
    touch.normal, touch.gap = normal, gap
    touch.least_speed = -max(gap, 0.0) / step
    touch.mass = 1.0 / give
    touch.grip_mass = 1.0 / (give + grain.radius**2 * grain.inverse_inertia + other.radius**2 * other.inverse_inertia)
    touch.turn_mass = TURN_SHARE / (grain.inverse_inertia + other.inverse_inertia)


@inlined
def _recall(touch: Touch, force: Vec, torque: Vec, step: float) -> None:
    step *= force @ touch.normal > 0.0
    touch.push = touch.load = force @ touch.normal * step
    touch.grip, touch.torque = across(force, touch.normal) * step, torque * step


@kernel
def _touch_balls(world: World, step: float) -> None:
    """Links that have come apart are dropped on the way."""
    grains, touches, seats = world.scratch.grains, world.scratch.touches, world.seats
    count, beyond_loose = 0, world.scratch.beyond_loose
    for first in range(1, world.scratch.beyond_balls):
        grain = grains[first]
        prefetch(world.memories, grains[min(first + 4, world.scratch.beyond_balls - 1)].ball, 4)
        memory, anchor = world.memories[grain.ball], grain.anchor
        kept = 0
        for place in range(memory.count):
            link = memory.links[place]
            seat = seats[link.partner]
            if not seat.listed:
                continue
            other, apart = grains[seat.place], anchor - seat.anchor
            held = first >= beyond_loose and not 0 < seat.place < beyond_loose
            if not held and apart @ apart > ((grain.radius + other.radius) * (1.0 + LEASH)) ** 2:
                continue
            if kept < place:
                memory.links[kept] = link
            kept += 1
            if held:
                continue
            touch, between = touches[count], grain.position - other.position
            distance = norm(between)
            touch.first, touch.second, touch.place = first, seat.place, kept - 1
            _fill(touch, grain, other, between * (1.0 / distance), distance - grain.radius - other.radius, step)
            _recall(touch, link.force, link.torque, step)
            touch.size = min(grain.radius, other.radius)
            touch.give = grain.give * touch.size
            touch.friction, touch.lever = 0.5 * (grain.friction + other.friction), PILE_ROLLING * touch.size
            count += 1
        memory.count = kept
    world.scratch.touch_count = world.scratch.first_wall = count


@inlined
def _make_surface(grain: Grain, fixture: int, velocity: Vec, spin: Vec, step: float) -> None:
    grain.velocity, grain.spin, grain.travel = velocity, spin, velocity * step
    grain.inverse_mass = grain.inverse_inertia = grain.radius = 0.0
    grain.ball = fixture


@kernel
def _touch_walls(world: World, step: float) -> None:
    scratch = world.scratch
    _make_surface(scratch.grains[0], NONE, ZERO, ZERO, step)
    scratch.grain_count = scratch.beyond_balls
    for first in range(1, scratch.beyond_loose):
        grain = scratch.grains[first]
        seat = world.seats[grain.ball]
        drift = grain.position - seat.surveyed_at
        surveys = seat.surveyed_for <= 0.0 or drift @ drift > seat.surveyed_for**2
        if surveys:
            survey(world, grain, step)
        for place in range(seat.wall_count):
            wall, touch, contact = seat.walls[place], scratch.touches[scratch.touch_count], scratch.contacts[place]
            touch.first, touch.second, touch.place = first, 0, place
            if surveys and not (is_zero(contact.carrier) and is_zero(contact.turning)):
                touch.second = scratch.grain_count
                _make_surface(scratch.grains[touch.second], contact.fixture, contact.carrier, contact.turning, step)
                scratch.grain_count += 1
            _fill(touch, grain, scratch.grains[0], wall.normal, grain.position @ wall.normal - wall.level, step)
            _recall(touch, wall.force, wall.torque, step)
            touch.size, touch.friction, touch.lever = grain.radius, wall.friction, wall.lever
            touch.give = grain.give * touch.size
            scratch.touch_count += 1


@kernel
def list_touches(world: World, step: float) -> None:
    _touch_balls(world, step)
    _touch_walls(world, step)


@inlined
def _force_of(touch: Touch, rate: float) -> Vec:
    return (touch.normal * touch.push + touch.grip) * rate


@kernel
def keep_forces(world: World, scratch: Scratch, rate: float) -> None:
    """`rate` turns impulses into forces."""
    for index in range(scratch.first_wall):
        touch = scratch.touches[index]
        link = world.memories[scratch.grains[touch.first].ball].links[touch.place]
        link.force, link.torque = _force_of(touch, rate), touch.torque * rate
    for index in range(scratch.first_wall, scratch.touch_count):
        touch = scratch.touches[index]
        wall = world.seats[scratch.grains[touch.first].ball].walls[touch.place]
        wall.force, wall.torque = _force_of(touch, rate), touch.torque * rate
