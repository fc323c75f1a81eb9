"""How long a piece may last among fields: until its ball enters or leaves the layer about one's outline.

The distance to a convex shape is a convex function. So it is never under its tangent plane, and along a parabola never
over its values at the three Bezier points.
"""

from carom.kernel.dialect import apart, kernel
from carom.kernel.move.fields import THIN_LAYER, field_of, fields_near, from_centre, is_sharp, outline_from
from carom.kernel.move.pieces import along, bounds, is_still, position_at, velocity_at
from carom.kernel.polynomials import first_root, quadratic_root, shifted, starting_from
from carom.kernel.state.ball import Body, Piece
from carom.kernel.state.solids import Fixture
from carom.kernel.state.world import World
from carom.kernel.tolerances import LOOK_AHEAD, ROUNDING, TINY
from carom.kernel.vectors import INF, Vec, norm

_OVERSHOOT = 1e-3
"""Of a layer. A piece ends between one and two times this far past its border."""
_MOST_STRIDES = 200
_ORBIT_STEP = 0.5
"""Of its distance from an attractor. A ball goes no further in a step, so it can't skip one."""


@kernel
def _time_to_sink(fixture: Fixture, piece: Piece, level: float, near: float, window: float) -> float:
    """When the distance has come down to within `near` of a level, or else a time before that, or the window."""
    t = 0.0
    for _ in range(_MOST_STRIDES):
        distance, normal = outline_from(fixture, position_at(piece, t))
        if distance <= level + near:
            break
        t += first_root(starting_from(shifted(along(piece, normal, 0.0), t), distance - level), window - t)
        if t >= window:
            return window
    return t


@kernel
def _time_to_rise(fixture: Fixture, piece: Piece, level: float, near: float, window: float) -> float:
    """The same on the way up."""
    t, stride = 0.0, window
    for _ in range(_MOST_STRIDES):
        stride = min(stride, window - t)
        start, end, late = position_at(piece, t), position_at(piece, t + stride), t + stride
        jerk = norm(piece.p3) + (4.0 * norm(piece.p4) + 10.0 * norm(piece.p5) * late) * late
        middle = outline_from(fixture, start + velocity_at(piece, t) * (0.5 * stride))[0]
        last = outline_from(fixture, end)[0]
        if max(middle, last) + 0.5 * jerk * stride**3 >= level:
            stride *= 0.3
        elif last >= level - near or late >= window:
            return late
        else:
            t, stride = late, 2.0 * stride
    return t


@kernel
def _time_in_band(fixture: Fixture, piece: Piece, distance: float, layer: float, window: float) -> float:
    """The bands are outside the layer, in it, and inside it."""
    near = _OVERSHOOT * layer + ROUNDING * norm(piece.position)
    if distance >= -layer:
        window = _time_to_sink(fixture, piece, (layer if distance > layer else -layer) - 2.0 * near, near, window)
    if distance <= layer:
        window = _time_to_rise(fixture, piece, (-layer if distance < -layer else layer) + 2.0 * near, near, window)
    return window


@apart
def time_in_fields(world: World, body: Body, duration: float) -> float:
    """Cut the duration of a piece that has its shape."""
    piece, window = body.piece, min(duration, LOOK_AHEAD)
    if is_still(piece):
        return duration
    low, high = bounds(piece, window, 2.0 * body.radius)
    for place in range(fields_near(world, low, high)):
        fixture = world.fixtures[world.scratch.fields[place]]
        field, distance = field_of(fixture), outline_from(fixture, piece.position)[0]
        if field.density > 0.0:
            window = _time_in_band(fixture, piece, distance, body.radius, window)
        if is_sharp(field):
            window = _time_in_band(fixture, piece, distance, THIN_LAYER * body.radius, window)
    return min(max(window, 0.01 * ROUNDING * piece.start), duration)


@apart
def longest_in_fields(world: World, body: Body, acceleration: Vec) -> float:
    """A step that can't skip a layer or an attractor, and in which a liquid's braking stays stable."""
    scratch, piece = world.scratch, body.piece
    longest = 1.0 / (scratch.quickest + TINY)
    for place in range(scratch.felt_count):
        felt = scratch.felt[place]
        fixture = world.fixtures[felt.fixture]
        field, layer = field_of(fixture), felt.layer
        distance, normal = outline_from(fixture, piece.position)
        if layer == 0.0 and field.density > 0.0 and abs(distance) <= body.radius:
            layer = body.radius
        if layer > 0.0:
            crossing = quadratic_root(layer, -abs(piece.velocity @ normal), -0.5 * abs(acceleration @ normal))
            longest = min(longest, crossing, 1.0 / felt.hold if felt.hold > 0.0 else INF)
        if field.strength != 0.0 and field.power != 1.0:
            room = _ORBIT_STEP * max(norm(from_centre(fixture, piece.position)), body.radius)
            longest = min(longest, quadratic_root(room, -norm(piece.velocity), -0.5 * norm(acceleration)))
    return longest
