"""Evaluating and bounding pieces of motion."""

from carom.kernel.dialect import inlined, kernel
from carom.kernel.geometry.poses import Pose, local_point, turned_back
from carom.kernel.polynomials import Poly, above, below, quadratic_root, value_at
from carom.kernel.state.ball import Body, Piece
from carom.kernel.state.world import World
from carom.kernel.vectors import INF, X_AXIS, ZERO, Vec, cube, direction_of, higher, is_zero, lower, norm


@kernel
def position_at(piece: Piece, t: float) -> Vec:
    """t counts from the start of the piece, here and below."""
    bend = piece.p2
    if piece.curved:
        bend += (piece.p3 + (piece.p4 + piece.p5 * t) * t) * t
    return piece.position + (piece.velocity + bend * t) * t


@kernel
def velocity_at(piece: Piece, t: float) -> Vec:
    bend = piece.p2 * 2.0
    if piece.curved:
        bend += (piece.p3 * 3.0 + (piece.p4 * 4.0 + piece.p5 * (5.0 * t)) * t) * t
    return piece.velocity + bend * t


@kernel
def spin_at(piece: Piece, t: float) -> Vec:
    return piece.spin + (piece.w1 + (piece.w2 + piece.w3 * t) * t) * t


@kernel
def make_parabola(piece: Piece, acceleration: Vec, spin_rate: Vec) -> None:
    piece.curved = False
    piece.p2 = acceleration * 0.5
    piece.w1 = spin_rate
    piece.p3 = piece.p4 = piece.p5 = piece.w2 = piece.w3 = ZERO


@inlined
def _add_curve(path: Piece, piece: Piece, t: float, sign: float) -> None:
    top = piece.p5 * t
    path.p2 += (piece.p3 * 3.0 + (piece.p4 * 6.0 + top * 10.0) * t) * (t * sign)
    path.p3 += (piece.p3 + (piece.p4 * 4.0 + top * 10.0) * t) * sign
    path.p4 += (piece.p4 + top * 5.0) * sign
    path.p5 += piece.p5 * sign


@inlined
def add_motion(path: Piece, piece: Piece, t: float, sign: float) -> None:
    """Add or subtract a piece, taken from t on, to build the path of one thing as seen from another."""
    path.position += position_at(piece, t) * sign
    path.velocity += velocity_at(piece, t) * sign
    path.p2 += piece.p2 * sign
    if piece.curved:
        path.curved = True
        _add_curve(path, piece, t, sign)


@inlined
def start_path(path: Piece, piece: Piece, now: float) -> None:
    """Make `path` the way of the piece's centre from now on."""
    t = now - piece.start
    path.position, path.velocity, path.p2 = position_at(piece, t), velocity_at(piece, t), piece.p2
    path.curved = piece.curved
    path.p3 = path.p4 = path.p5 = ZERO
    if piece.curved:
        _add_curve(path, piece, t, 1.0)


@kernel
def make_local(path: Piece, pose: Pose, velocity: Vec) -> None:
    """Restate a path among a fixture's shapes as given. The fixture travels, but any further turn is left out."""
    path.position = local_point(pose, path.position)
    path.velocity = turned_back(pose, path.velocity - velocity)
    if pose.rotated:
        path.p2, path.p3 = turned_back(pose, path.p2), turned_back(pose, path.p3)
        path.p4, path.p5 = turned_back(pose, path.p4), turned_back(pose, path.p5)


@inlined
def is_still(path: Piece) -> bool:
    return not path.curved and is_zero(path.velocity) and is_zero(path.p2)


@kernel
def most_acceleration(path: Piece, window: float) -> float:
    most = 2.0 * norm(path.p2)
    if path.curved:
        most += (6.0 * norm(path.p3) + (12.0 * norm(path.p4) + 20.0 * norm(path.p5) * window) * window) * window
    return most


@kernel
def along(path: Piece, direction: Vec, start: float) -> Poly:
    """`start` plus the distance travelled in a direction."""
    c1, c2 = path.velocity @ direction, path.p2 @ direction
    if path.curved:
        return Poly(start, c1, c2, path.p3 @ direction, path.p4 @ direction, path.p5 @ direction)
    return Poly(start, c1, c2, 0.0, 0.0, 0.0)


@inlined
def _most_bend(path: Piece, window: float) -> float:
    """Within the window, the path is no further from its tangent line than this times t squared."""
    bend = norm(path.p2)
    if path.curved:
        bend += (norm(path.p3) + (norm(path.p4) + norm(path.p5) * window) * window) * window
    return bend


@kernel
def time_to_travel(path: Piece, distance: float, window: float) -> float:
    """A time by which the path has gone no further than the distance, or infinity if all the window is so."""
    t = quadratic_root(distance, -norm(path.velocity), -_most_bend(path, window))
    return t if t < window else INF


@inlined
def may_come_within(path: Piece, distance: float, window: float) -> bool:
    """A quick test against the origin, which rules out most near misses."""
    closing, square = -(path.position @ path.velocity), path.velocity @ path.velocity
    nearest = path.position + path.velocity * (min(closing / square, window) if closing > 0.0 else 0.0)
    return nearest @ nearest <= (distance + _most_bend(path, window) * window * window) ** 2


@kernel
def bounds(path: Piece, window: float, radius: float) -> tuple[Vec, Vec]:
    """A box around a ball that follows the path: a parabola stays within its three Bezier points."""
    middle = path.position + path.velocity * (0.5 * window)
    end = path.position + (path.velocity + path.p2 * window) * window
    low, high = lower(path.position, lower(middle, end)), higher(path.position, higher(middle, end))
    if path.curved:
        cubed = window * window * window
        low += (lower(path.p3, ZERO) + (lower(path.p4, ZERO) + lower(path.p5, ZERO) * window) * window) * cubed
        high += (higher(path.p3, ZERO) + (higher(path.p4, ZERO) + higher(path.p5, ZERO) * window) * window) * cubed
    return low - cube(radius), high + cube(radius)


@inlined
def side_bounds(path: Piece, window: float, radius: float) -> tuple[Vec, float, float]:
    """The level direction across a path, and the range along it that a ball on the path stays within."""
    side = direction_of(Vec(-path.velocity.y, path.velocity.x, 0.0), 0.0, X_AXIS)
    sway = along(path, side, path.position @ side)
    return side, value_at(below(sway), window) - radius, value_at(above(sway), window) + radius


@inlined
def centre_now(world: World, body: Body) -> Vec:
    return position_at(body.piece, world.now - body.piece.start)
