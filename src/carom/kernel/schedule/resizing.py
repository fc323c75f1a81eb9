"""Grows and shrinks balls. A ball takes its new kind at once, and its radius follows in steps that shove others.

The steps' times follow from the change alone, so they are the same for any frames.
"""

from carom.kernel.broad.layers import felt_shapes
from carom.kernel.broad.nearby import shapes_at
from carom.kernel.broad.queue import instant
from carom.kernel.detect.solids import sensor_bit
from carom.kernel.detect.touch import is_sensed, is_solid
from carom.kernel.dialect import apart, kernel
from carom.kernel.move.journal import report
from carom.kernel.move.plan import set_radius
from carom.kernel.schedule.ball_edits import fit_grid_to, put_at
from carom.kernel.schedule.shoving import make_way
from carom.kernel.schedule.trials import carry_out, end_trial, enlist, note_shoved, try_at
from carom.kernel.state.ball import CAPTURED, NONE, Body
from carom.kernel.state.kinds import Kind
from carom.kernel.state.results import SQUEEZED
from carom.kernel.state.scratch import Scratch, Shove
from carom.kernel.state.world import World, begin, growth_of
from carom.kernel.vectors import ZERO, norm

_SHORTEST_STEP, _LEAST_CHANGE = 1.0 / 240.0, 1e-3
"""A step takes at least so many seconds, and changes the radius by at least this share."""
_LARGEST_RATIO = 1.05
"""A ball that grows by more makes way in several goes."""


@kernel
def _try_size(world: World, body: Body, radius: float) -> bool:
    """Returns whether there would be room. If not, the trial lists only the ball itself, where it is."""
    before, world.scratch.shove_count, fits = body.radius, 0, True
    shove = enlist(world, body)
    while fits and body.radius < radius:
        body.radius = min(radius, body.radius * _LARGEST_RATIO)
        try_at(world, enlist(world, body), shove.position)
        fits = make_way(world, NONE)
    body.radius = before
    end_trial(world)
    if not fits:
        world.scratch.shove_count, shove.position = 1, shove.origin
    return fits


@kernel
def _take_size(world: World, body: Body, kind: Kind, radius: float) -> None:
    """Once it has been tried."""
    carry_out(world)
    body.kind = kind
    set_radius(body, radius)
    put_at(world, body, body.piece.position)


@kernel
def _plan_step(world: World, body: Body, now: float) -> None:
    growth = growth_of(world, body)
    change = max(abs(body.kind.radius - growth.first_radius), _LEAST_CHANGE * body.radius)
    length = (growth.finish - growth.start) * _LEAST_CHANGE * body.radius / change
    growth.next_step = min(now + max(length, _SHORTEST_STEP, instant(now)), growth.finish)
    world.next_stop = min(world.next_stop, growth.next_step)


@kernel
def start_growth(world: World, body: Body, duration: float) -> None:
    growth, now = growth_of(world, body), world.clock.time
    growth.start, growth.finish, growth.first_radius = now, now + duration, body.radius
    growth.active = world.growing = True
    _plan_step(world, body, now)


@apart
def resize_ball(world: World, scratch: Scratch, slot: int, kind: Kind, duration: float) -> bool:
    """Returns False if it is to grow at once and has no room."""
    begin(world, scratch)
    body = world.bodies[slot]
    slowly = duration > 0.0 and kind.radius != body.radius
    radius = body.radius if slowly else kind.radius
    if not _try_size(world, body, radius):
        return False
    fit_grid_to(world, kind.radius)
    _take_size(world, body, kind, radius)
    if slowly:
        start_growth(world, body, duration)
    else:
        growth_of(world, body).active = False
        note_shoved(world)
    return True


@kernel
def grow_one(world: World) -> None:
    """Take the first step that is due, if any is, and leave the balls that it shoved on the list."""
    world.growing, world.scratch.shove_count = False, 0
    for slot in range(world.bodies.size):
        body, growth = world.bodies[slot], world.caches[slot].growth
        if not growth.active or body.state >= CAPTURED:
            continue
        if growth.next_step <= world.now and world.scratch.shove_count == 0:
            growth.active, radius = world.now < growth.finish, body.kind.radius
            if growth.active:
                radius += (growth.first_radius - radius) * (growth.finish - world.now) / (growth.finish - growth.start)
            fits = _try_size(world, body, radius)
            _take_size(world, body, body.kind, radius if fits else body.radius)
            if not fits:
                growth.active = False
                report(world, SQUEEZED, body, NONE, ZERO)
            world.run.work += world.scratch.shove_count
            world.run.last_event = world.now
            if not growth.active:
                continue
            _plan_step(world, body, world.now)
        world.growing, world.next_stop = True, min(world.next_stop, growth.next_step)


@kernel
def crossed_sensor(world: World, shove: Shove) -> int:
    """The key of a sensor that a step has taken a ball into or out of, or NONE."""
    body = world.bodies[shove.ball]
    if world.inside.size == 0 or body.state >= CAPTURED:
        return NONE
    position = body.piece.position
    reach = norm(position - shove.origin) + max(body.radius, growth_of(world, body).first_radius)
    for place in range(felt_shapes(world, body, shapes_at(world, position, reach))):
        key = world.scratch.found[place]
        if not is_solid(world, key):
            word, mask = sensor_bit(world, body, key)
            if is_sensed(world, body, key, position) != (world.inside[word] & mask != 0):
                return key
    return NONE
