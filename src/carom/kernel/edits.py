"""Changes made to a world from outside: adding, kicking and removing balls, and steering solids."""

from carom.kernel.arena import LOOK_AGAIN, PIECE_ENDS, Arena
from carom.kernel.crowd import wake
from carom.kernel.dialect import Entry, kernel
from carom.kernel.geometry import distance_to
from carom.kernel.layout import CAPTURED, NONE, VACANT, Body
from carom.kernel.motion import place
from carom.kernel.pieces import position_at
from carom.kernel.predict import sensor_bit
from carom.kernel.schedule import UNFILED, enqueue, file_under, neighbours, park, refile, retire, skin_box, unfile
from carom.kernel.solver import forget
from carom.kernel.tolerances import START_OVERLAP
from carom.kernel.touch import offset_at, shapes_near, touch_shape
from carom.kernel.vectors import Vec, norm

ADD, KICK, REMOVE, STEER, RELINK, REGRID = range(6)


@kernel
def _overlap(arena: Arena, body: Body) -> bool:
    """Whether a new ball overlaps anything. The bench's contact then tells what, and by how much."""
    contact = arena.bench.contact
    low, high = skin_box(body)
    for place_found in range(shapes_near(arena, low, high, arena.now)):
        touch_shape(arena, body, arena.found[place_found], contact)
        if contact.gap < -START_OVERLAP * body.radius:
            return True
    for place_found in range(neighbours(arena, body, low, high)):
        other = arena.bodies[arena.found[place_found]]
        between = body.piece.position - position_at(other.piece, arena.now - other.piece.start)
        contact.other, contact.gap = other.index, norm(between) - body.radius - other.radius
        if contact.gap < -START_OVERLAP * min(body.radius, other.radius):
            return True
    return False


@kernel
def admit(arena: Arena, body: Body) -> bool:
    """Bring a placed ball into play, unless it overlaps something."""
    if arena.cells.size > 0:
        refile(arena, body, body.piece.position)
    if _overlap(arena, body):
        unfile(arena, body)
        return False
    for index in range(arena.sensors.size):
        sensor = arena.sensors[index]
        word, mask = sensor_bit(arena, body, index)
        inside = (
            distance_to(sensor, body.piece.position - offset_at(arena.fixtures[sensor.fixture], arena.now))[0] < 0.0
        )
        arena.inside[word] = arena.inside[word] | mask if inside else arena.inside[word] & ~mask
    forget(arena, body)
    park(arena, body)
    return True


@kernel
def _look_again(arena: Arena, body: Body) -> None:
    if body.due > arena.now or body.due_kind != PIECE_ENDS:
        body.due, body.due_kind = arena.now, LOOK_AGAIN
    enqueue(arena, body)


@kernel
def steer(arena: Arena, index: int, velocity: Vec) -> None:
    """Set a fixture's velocity. What rests on it gets a new plan, and all else looks again."""
    fixture = arena.fixtures[index]
    fixture.offset, fixture.since, fixture.velocity = offset_at(fixture, arena.now), arena.now, velocity
    for ball in range(arena.bodies.size):
        body = arena.bodies[ball]
        if body.piece.mode >= CAPTURED:
            continue
        carried = body.support != NONE and arena.shapes[body.support].fixture == index
        if carried or body.crowd != NONE:
            wake(arena, body)
        if carried:
            body.support = NONE
        _look_again(arena, body)


@kernel
def _rebuild_indices(arena: Arena, regrid: bool) -> None:
    """Fill an empty queue and grid. Unless the grid has changed, every ball keeps its cell and its event."""
    for ball in range(arena.bodies.size):
        body = arena.bodies[ball]
        cell, body.cell = body.cell, UNFILED
        if body.piece.mode >= CAPTURED:
            continue
        position = position_at(body.piece, arena.now - body.piece.start)
        if regrid:
            refile(arena, body, position)
            _look_again(arena, body)
        elif arena.cells.size > 0:
            file_under(arena, body, cell, position.z)
        enqueue(arena, body)


@Entry
def edit(arena: Arena, action: int, index: int, position: Vec, velocity: Vec, spin: Vec) -> bool:
    """Make one change at the arena's present time. False if a ball to be added overlaps something."""
    if action == STEER:
        steer(arena, index, velocity)
    elif action == RELINK or action == REGRID:
        _rebuild_indices(arena, action == REGRID)
    else:
        body = arena.bodies[index]
        if action != ADD and body.piece.mode < CAPTURED:
            wake(arena, body)
        if action != REMOVE:
            place(body, arena.now, position if action == ADD else body.piece.position, velocity, spin)
        if action == REMOVE or (action == ADD and not admit(arena, body)):
            retire(arena, body, VACANT)
            return action == REMOVE
    return True
