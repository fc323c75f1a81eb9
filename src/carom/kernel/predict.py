"""Finds a ball's next event.

A ball looks no further than its own next event, nor at a neighbour past the neighbour's, since each
looks again at that time. What it finds never depends on how far the caller wants to advance.
"""

from carom.kernel.arena import (
    CROSSES_SENSOR,
    CYLINDER,
    LEAVES_FACE,
    LOOK_AGAIN,
    MEETS_BALL,
    MEETS_SHAPE,
    PIECE_ENDS,
    PLANE,
    Arena,
    Shape,
)
from carom.kernel.detect import Leeway, first_contact, first_exit
from carom.kernel.dialect import kernel
from carom.kernel.foresight import expect_paths
from carom.kernel.layout import NONE, Body, Piece
from carom.kernel.pieces import add_motion, bounds, higher, may_come_within, start_path, time_to_travel
from carom.kernel.schedule import enqueue, neighbours, refile, time_in_cell
from carom.kernel.tolerances import FACE_MARGIN, LOOK_AHEAD, NOISE_SPEED, ROUNDING, SLACK
from carom.kernel.touch import offset_at, shapes_near, sweep_meets, touch_shape, within_skin
from carom.kernel.vectors import ZERO, Vec, norm

_WORD_BITS = 64


@kernel
def sensor_bit(arena: Arena, body: Body, sensor: int) -> tuple[int, int]:
    """The word of `inside` and the mask that tell whether a ball is in a sensor."""
    words = (arena.sensors.size + _WORD_BITS - 1) // _WORD_BITS
    return body.index * words + sensor // _WORD_BITS, 1 << sensor % _WORD_BITS


@kernel
def _offer(arena: Arena, body: Body, t: float, kind: int, other: int) -> None:
    if arena.now + t < body.due:
        body.due, body.due_kind, body.due_other = arena.now + t, kind, other


@kernel
def _leeway(body: Body, path: Piece) -> Leeway:
    """Rounding error grows with the ball's distance from the origin, its speed and its acceleration."""
    slack = SLACK * body.radius + 0.1 * ROUNDING * norm(path.position)
    return Leeway(slack, NOISE_SPEED + ROUNDING * norm(body.piece.velocity), ROUNDING * norm(path.p2))


@kernel
def _path_past(arena: Arena, shape: Shape) -> Piece:
    """The ball's path as a shape sees it."""
    fixture, path, relative = arena.fixtures[shape.fixture], arena.bench.path, arena.relative
    if not fixture.loose:
        return path
    start_path(relative, path, path.start)
    relative.position -= offset_at(fixture, arena.now)
    relative.velocity -= fixture.velocity
    return relative


@kernel
def _look_for_exit(arena: Arena, body: Body, shape: Shape, face: Vec, leeway: Leeway, sensor: int) -> None:
    path = _path_past(arena, shape)
    if shape.form == CYLINDER:
        _offer(arena, body, time_to_travel(path, 2.0 * shape.radius, body.due - arena.now), LOOK_AGAIN, NONE)
    margin = FACE_MARGIN * body.radius if sensor == NONE else 0.0
    t = first_exit(path, shape, face, margin, leeway, body.due - arena.now)
    _offer(arena, body, t, LEAVES_FACE if sensor == NONE else CROSSES_SENSOR, sensor)


@kernel
def _look_at_shapes(arena: Arena, body: Body, leeway: Leeway) -> None:
    path = arena.bench.path
    if arena.reach > 0.0:
        root = arena.tree[1]
        outside = norm(higher(higher(root.low - path.position, path.position - root.high), ZERO))
        reach = arena.reach + body.radius + outside
        _offer(arena, body, time_to_travel(path, reach, body.due - arena.now), LOOK_AGAIN, NONE)
    low, high = bounds(path, body.due - arena.now, body.radius)
    for place in range(shapes_near(arena, low, high, body.due)):
        index = arena.found[place]
        solved = body.crowd != NONE and touch_shape(arena, body, index, arena.bench.contact)
        if not solved and (index != body.support or body.crowd != NONE):
            shape = arena.shapes[index]
            t, found = first_contact(_path_past(arena, shape), shape, body.radius, leeway, body.due - arena.now)
            _offer(arena, body, t, MEETS_SHAPE if found else LOOK_AGAIN, index)


@kernel
def _look_at_sensors(arena: Arena, body: Body, leeway: Leeway) -> None:
    low, high = bounds(arena.bench.path, body.due - arena.now, body.radius)
    for index in range(arena.sensors.size):
        shape = arena.sensors[index]
        word, mask = sensor_bit(arena, body, index)
        if arena.inside[word] & mask:
            _look_for_exit(arena, body, shape, ZERO, leeway, index)
        elif sweep_meets(arena.fixtures[shape.fixture], shape, low, high, arena.now, body.due):
            t, found = first_contact(_path_past(arena, shape), shape, 0.0, leeway, body.due - arena.now)
            _offer(arena, body, t, CROSSES_SENSOR if found else LOOK_AGAIN, index)


@kernel
def _look_at_balls(arena: Arena, body: Body, leeway: Leeway) -> None:
    path, relative = arena.bench.path, arena.relative
    low, high = bounds(path, body.due - arena.now, body.radius)
    count = neighbours(arena, body, low, high)
    if arena.cells.size > 0:
        expect_paths(arena, count)
    for place in range(count):
        other = arena.bodies[arena.found[place]]
        window = min(body.due, other.due) - arena.now
        if window > 0.0 and not (body.crowd != NONE and body.crowd == other.crowd and within_skin(body, other)):
            start_path(relative, path, path.start)
            add_motion(relative, other.piece, arena.now - other.piece.start, -1.0)
            if may_come_within(relative, body.radius + other.radius, window):
                t, found = first_contact(relative, arena.point, body.radius + other.radius, leeway, window)
                _offer(arena, body, t, MEETS_BALL if found else LOOK_AGAIN, other.index)
    if body.due_kind == MEETS_BALL:
        body.due_version = arena.bodies[body.due_other].version


@kernel
def predict(arena: Arena, body: Body) -> None:
    """Find and queue the next event of a ball that has a piece."""
    path = arena.bench.path
    body.due, body.due_kind = body.piece.end, PIECE_ENDS
    _offer(arena, body, LOOK_AHEAD, LOOK_AGAIN, NONE)
    start_path(path, body.piece, arena.now)
    if arena.cells.size > 0:
        centre = refile(arena, body, path.position)
        _offer(arena, body, time_in_cell(arena, path, centre, body.due - arena.now), LOOK_AGAIN, NONE)
    if body.due > arena.now:
        leeway = _leeway(body, path)
        if body.support != NONE and body.crowd == NONE and arena.shapes[body.support].form != PLANE:
            _look_for_exit(arena, body, arena.shapes[body.support], body.normal, leeway, NONE)
        _look_at_shapes(arena, body, leeway)
        if arena.sensors.size > 0:
            _look_at_sensors(arena, body, leeway)
        _look_at_balls(arena, body, leeway)
    body.low, body.high = bounds(path, body.due - arena.now, body.radius)
    arena.bench.work += 1
    enqueue(arena, body)
