"""What a snapshot's world must pass before the kernel runs it, as the kernel trusts its indices.

Floats, and integers with a range of their own, are checked by a table. Conditions between fields are written out.
"""

import math
from collections.abc import Iterator

import numpy as np

from carom.kernel.addresses import address_of
from carom.kernel.api.arena import ARRAYS, WORLD_WORDS, array_of, span_in
from carom.kernel.api.heap import clear_words, floats_at, words_at
from carom.kernel.api.packing import packed_of
from carom.kernel.api.shelves import SERIAL_STEP, SERIALS, SOLID_BIT, TETHER_BIT
from carom.kernel.broad.grid import OVERSIZE, UNFILED
from carom.kernel.broad.tethers import chain_all, tied_from
from carom.kernel.detect.solids import WORD_BITS
from carom.kernel.dialect import inlined, kernel
from carom.kernel.state import ball
from carom.kernel.state.ball import NONE, Body
from carom.kernel.state.books import PLACE_MASK
from carom.kernel.state.islands import MOST_LINKS, MOST_WALLS
from carom.kernel.state.joints import FIXED, MOST_TIES
from carom.kernel.state.results import STOPPED
from carom.kernel.state.solids import SHAPE_BITS
from carom.kernel.state.world import World, growth_of
from carom.kernel.structs import SLOT, Form, Span, Struct, form_of
from carom.kernel.tolerances import SMALLEST_CELL
from carom.kernel.vectors import INF, Vec, magnitudes

_MANY = 2.0**62
_STEEPEST = 1e100  # beyond any true motion, and its square is finite
LIMITS = {
    "Body.state": (0, ball.VACANT),
    "Body.announced": (0, ball.RESTING),
    "Body.version": (0, _MANY),
    "Piece.mode": (0, ball.RESTING),
    "Piece.start": (0, 1e15),
    **dict.fromkeys(("Piece.end", "Due.time"), (-1, math.inf)),
    **{f"Piece.{name}": (-_STEEPEST, _STEEPEST) for name, form in ball.Piece.layout.items() if form.kind is Vec},
    **dict.fromkeys(("Body.inverse_mass", "Body.inverse_inertia"), (0, _STEEPEST)),
    "Due.kind": (0, ball.CROSSES_SENSOR),
    "Support.stops": (0, ball.STOPS_TWIST),
    "ContactCache.link_count": (0, MOST_LINKS),
    "ContactCache.wall_count": (0, MOST_WALLS),
    "Fixture.bounces_left": (0, _MANY),
    "Books.status": (0, STOPPED),
    "Books.serial": (0, SERIALS),
    "World.tolerance": (1e-12, 1),
    "World.cell_size": (0, 1e9),
    "World.largest_radius": (0, 1e9),
    "Clock.time": (0, 1e15),
    "Clock.remainder": (-1, 1),
    **dict.fromkeys(("Gap.left", "Gap.near", "Gap.right", "Gap.far", "Gap.floor"), (-1e12, 1e12)),
}
"""Any other float must be finite, but for these, which need only be numbers."""
_UNBOUNDED = ("low", "high", "end", "stops_at", "step", "time", "due", "next_stop", "horizon", "longest")
_REBUILT = ("queue", "cells", "index.branches", "index.loose")
_LARGEST_HINT, _FINEST_CELL = 1e12, 1e-12


def _limits(form: Form, label: str = "", first: int = 0) -> Iterator[tuple[float, ...]]:
    """The word of each number that is checked, whether it is an integer, and its range."""
    if form.inline and form.item:
        for place in range(form.inline):
            yield from _limits(form.item, label, first + place * form.item.dtype.itemsize // SLOT)
    elif issubclass(form.kind, Struct) and not form.pointer:
        for name, field in form.kind.layout.items():
            yield from _limits(field, f"{form.kind.__name__}.{name}", first + form.kind.offsets[name] // SLOT)
    elif form.kind in (float, Vec):
        most = math.inf if label.partition(".")[2] in _UNBOUNDED else 1.79e308
        yield from ((first + at, 0, *LIMITS.get(label, (-most, most))) for at in range(form.dtype.itemsize // SLOT))
    elif label in LIMITS:
        yield first, 1, *LIMITS[label]


_FORMS = [*(form_of(int) if path in _REBUILT else span_in(World, path)[1] for path in ARRAYS), form_of(World)]
_TABLE = np.array([row for form in _FORMS for row in _limits(form)])
_STARTS = np.cumsum([0, *(len(list(_limits(form))) for form in _FORMS)], dtype=np.int32)
_WORLD = len(ARRAYS)


@kernel
def _within_limits(sort: int, address: int, count: int, words: int) -> bool:
    sound = True
    for row in range(_STARTS[sort], _STARTS[sort + 1]):
        first, low, high = int(_TABLE[row, 0]), _TABLE[row, 2], _TABLE[row, 3]
        for at in range(first, count * words, words):
            whole, real = words_at(address, count * words)[at], floats_at(address, count * words)[at]
            sound &= low <= (float(whole) if _TABLE[row, 1] else real) <= high
    return sound


@inlined
def _is_handle(handle: int, place: int) -> bool:
    return handle % SERIAL_STEP == place and 0 < handle // SERIAL_STEP <= SERIALS


@kernel
def _joint_is_sound(world: World, index: int) -> bool:
    given, number = packed_of(world.books.library.solids.assets[index]).joint, world.fixtures[index].joint
    if given.sort == FIXED or number != index + 1 or number > world.joints.size:
        return given.sort == FIXED and number == 0
    joint = world.joints[index]
    return joint.sort == given.sort and joint.inertia == given.inertia and joint.due >= world.clock.time


@kernel
def _books_are_sound(world: World, seen: Span[int]) -> bool:
    books = world.books
    if not (0 <= books.listed <= books.order.size and 0 <= books.gap_count <= books.gaps.size) or books.uncut:
        return False
    sound = world.cell_size == 0.0 or (world.cell_size >= _FINEST_CELL and world.cells.size > 0)
    for place in range(books.gap_count):
        sound &= books.gaps[place].left < books.gaps[place].right and books.gaps[place].near < books.gaps[place].far
    for place in range(books.listed):
        slot = books.order[place] & PLACE_MASK
        if slot >= books.tags.size or not _is_handle(books.order[place], slot):
            return False
        seen[slot] += books.tags[slot].handle == books.order[place]
    for slot in range(books.tags.size):
        sound &= seen[slot] == int(books.tags[slot].handle != 0) == int(world.bodies[slot].state != ball.VACANT)
    for place in range(books.listed):  # a handle that is still to come would be listed twice
        sound &= books.order[place] // SERIAL_STEP <= books.serial
    for index in range(world.fixtures.size):
        fixture, handle = world.fixtures[index], books.solid_handles[index]
        sound &= _is_handle(handle, SOLID_BIT + index) if fixture.present else handle == 0
        sound &= fixture.present or 0 <= fixture.joint <= world.joints.size
        if fixture.present:
            sound &= _joint_is_sound(world, index)
            bits = WORD_BITS * books.room.sensor_words - packed_of(books.library.solids.assets[index]).bulk.sensors
            sound &= 0 <= fixture.first_sensor <= bits and fixture.placement.stops_at >= world.clock.time
    return sound and (not books.has_ground or (world.fixtures.size > 0 and world.fixtures[0].present))


@kernel
def _is_shape(world: World, key: int, sensor: bool) -> bool:
    index, place = key >> SHAPE_BITS, key & ((1 << SHAPE_BITS) - 1)
    if not 0 <= index < world.fixtures.size or place >= world.fixtures[index].shapes.size:
        return False
    return (world.fixtures[index].shapes[place].sensor != NONE) == sensor


@kernel
def _next_event_is_sound(world: World, body: Body) -> bool:
    due = body.due
    if due.kind == ball.MEETS_SHAPE or due.kind == ball.CROSSES_SENSOR:
        return _is_shape(world, due.other, due.kind == ball.CROSSES_SENSOR)
    if due.kind != ball.MEETS_BALL:
        return due.kind != ball.LEAVES_PART or body.state == ball.SUPPORTED
    if not 0 <= due.other < world.bodies.size:
        return False
    # A meeting with a ball that has left must be void, and stay so as that ball's version rises.
    other = world.bodies[due.other]
    return due.other != body.index and due.version < other.version + (other.state < ball.CAPTURED)


@kernel
def _membership_is_sound(world: World, body: Body) -> bool:
    ring, slots = body.island, world.bodies.size
    if not (world.books.room.lasting and 0 <= ring.next < slots and 0 <= ring.previous < slots):
        return False
    cache, sound = world.caches[body.index], world.bodies[ring.next].island.previous == body.index
    for place in range(cache.link_count):
        sound &= 0 <= cache.links[place].partner < slots and cache.links[place].partner != body.index
    for place in range(cache.wall_count):
        wall, hint = cache.walls[place], magnitudes(cache.walls[place].hint)
        sound &= _is_shape(world, wall.link.partner, False) and 0 <= wall.material < body.kind.materials.size
        sound &= wall.feature >= NONE and max(hint.x, hint.y, hint.z) <= _LARGEST_HINT
    return sound and cache.longest > 0.0


@kernel
def _size_is_sound(world: World, body: Body) -> bool:
    sound = 1e-6 <= body.radius <= world.largest_radius
    sound &= min(body.inverse_mass, body.inverse_inertia) >= 1.0 / _STEEPEST  # an impulse divides by them
    if not (world.books.room.lasting and growth_of(world, body).active):
        return sound
    growth, now = growth_of(world, body), world.clock.time
    in_time = growth.start <= now <= growth.next_step <= growth.finish and 1e-6 <= growth.first_radius <= 1e6
    return sound and in_time and world.growing


@kernel
def _ball_is_sound(world: World, body: Body, pointed_at: Span[int]) -> bool:
    extent, support = world.extents[body.index], body.support
    if body.state >= ball.CAPTURED:  # no search may find it
        hidden = (
            min(extent.low.x, extent.low.y, extent.low.z) == INF == -max(extent.high.x, extent.high.y, extent.high.z)
        )
        return body.island.leader == NONE and hidden
    sound = _size_is_sound(world, body) and _next_event_is_sound(world, body) and body.due.horizon > 0.0
    if world.cell_size > 0.0:
        sound &= extent.cell != UNFILED and (extent.cell == OVERSIZE) == (SMALLEST_CELL * body.radius > world.cell_size)
    if support.shape != NONE:
        hint = magnitudes(support.hint)
        sound &= _is_shape(world, support.shape, False) and 0 <= support.material < body.kind.materials.size
        sound &= support.feature >= 0 and max(hint.x, hint.y, hint.z) <= _LARGEST_HINT
    if body.island.leader != NONE:
        if not _membership_is_sound(world, body):
            return False
        pointed_at[body.island.next] += 1
    sound &= body.state < ball.STEPPING or body.island.leader != NONE
    return sound and (support.shape != NONE or body.state != ball.SUPPORTED)


@kernel
def _tethers_are_sound(world: World) -> bool:
    """Their chains are made anew."""
    slots, sound = world.bodies.size, True
    for index in range(world.tethers.size):
        tether = world.tethers[index]
        if tether.handle > 0:
            if not (0 <= tether.ball < slots and NONE <= tether.other < slots and tether.other != tether.ball):
                return False
            sound &= _is_handle(tether.handle, SOLID_BIT + TETHER_BIT + index) and tether.length > 0.0
            for end in (tether.ball, tether.other):
                sound &= end == NONE or world.bodies[end].state < ball.CAPTURED
    chain_all(world)
    for slot in range(slots):
        sound &= tied_from(world, slot) <= MOST_TIES
    return sound


@kernel
def is_sound(world: World, work: Span[int]) -> bool:
    """Its balls and fixtures must point at their assets. Each check may count on the ones before it."""
    sound, slots = _within_limits(_WORLD, address_of(world), 1, WORLD_WORDS), world.bodies.size
    for array in range(_WORLD):
        address, count, words = array_of(world, array)
        sound &= _within_limits(array, address, count, words)
    clear_words(address_of(work), slots)
    if not (sound and _books_are_sound(world, work) and _tethers_are_sound(world)):
        return False
    clear_words(address_of(work), slots)
    for slot in range(slots):
        if world.bodies[slot].index != slot or not _ball_is_sound(world, world.bodies[slot], work):
            return False
    for slot in range(slots):  # islands are closed rings
        sound &= work[slot] == int(world.bodies[slot].island.leader != NONE)
    return sound
