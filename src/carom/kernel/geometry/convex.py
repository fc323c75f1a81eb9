"""The convex forms. Their features are numbered as follows.

BOX       A digit in base 3 for each axis: before it, within it or beyond it.
CYLINDER  The side; the bottom and top; their rims.
CAPSULE   The side; the two ends.
TRIANGLE  The two faces; the three sides; the three corners.
"""

import math

from carom.kernel.dialect import inlined, kernel
from carom.kernel.geometry.patch import CURVED_FACE, Patch, corner_patch, edge_patch, flat_patch
from carom.kernel.state.solids import BOX, CAPSULE, CYLINDER, PLANE, POINT, Shape
from carom.kernel.tolerances import TINY
from carom.kernel.vectors import INF, UP, X_AXIS, ZERO, Vec, across, cross, direction_of, magnitudes, norm

_SIDE, _BOTTOM, _TOP, _BOTTOM_RIM, _TOP_RIM = range(5)
_FIRST_END, _SECOND_END = 1, 2
_FRONT, _BACK, _FIRST_SIDE, _FIRST_CORNER = 0, 1, 2, 5
_WITHIN_BOX = 1 + 3 + 9


@inlined
def _away(offset: Vec, feature: int) -> tuple[float, Vec, int]:
    distance = norm(offset)
    return distance, offset / distance if distance > 0.0 else UP, feature


@inlined
def _from_segment(point: Vec, side: Vec) -> tuple[Vec, int]:
    """From the nearest point of a segment that starts at the origin, and which of a capsule's features that is."""
    along, square = point @ side, side @ side
    if along <= 0.0:
        return point, _FIRST_END
    if along >= square:
        return point - side, _SECOND_END
    return point - side * (along / square), _SIDE


@kernel
def _to_box(shape: Shape, point: Vec) -> tuple[float, Vec, int]:
    place = Vec(point @ shape.u, point @ shape.v, point @ shape.w)
    out = magnitudes(place) - shape.half
    x, y, z = math.copysign(1.0, place.x), math.copysign(1.0, place.y), math.copysign(1.0, place.z)
    if int(out.x > 0.0) + int(out.y > 0.0) + int(out.z > 0.0) > 1:
        feature = _WITHIN_BOX + int(x) * (out.x > 0.0) + 3 * int(y) * (out.y > 0.0) + 9 * int(z) * (out.z > 0.0)
        offset = shape.u * (x * max(out.x, 0.0)) + shape.v * (y * max(out.y, 0.0)) + shape.w * (z * max(out.z, 0.0))
        return _away(offset, feature)
    if out.z >= out.x and out.z >= out.y:
        return out.z, shape.w * z, _WITHIN_BOX + 9 * int(z)
    if out.x >= out.y:
        return out.x, shape.u * x, _WITHIN_BOX + int(x)
    return out.y, shape.v * y, _WITHIN_BOX + 3 * int(y)


@kernel
def _box_patch(shape: Shape, feature: int, point: Vec) -> Patch:
    x, y, z = float(feature % 3 - 1), float(feature // 3 % 3 - 1), float(feature // 9 - 1)
    beyond = abs(x) + abs(y) + abs(z)
    if beyond == 1.0:
        normal = shape.u * x + shape.v * y + shape.w * z
        return flat_patch(point @ normal - magnitudes(Vec(x, y, z)) @ shape.half, normal, feature)
    offset = point - (shape.u * (x * shape.half.x) + shape.v * (y * shape.half.y) + shape.w * (z * shape.half.z))
    if beyond == 3.0:
        return corner_patch(offset, 0.0, feature)
    return edge_patch(offset, shape.u if x == 0.0 else shape.v if y == 0.0 else shape.w, ZERO, 0.0, feature, ZERO, INF)


@kernel
def _to_cylinder(shape: Shape, point: Vec) -> tuple[float, Vec, int]:
    level = Vec(point.x, point.y, 0.0)
    outward, end = direction_of(level, 0.0, X_AXIS), UP * math.copysign(1.0, point.z)
    side, cap = norm(level) - shape.radius, abs(point.z) - shape.half.z
    if side > 0.0 and cap > 0.0:
        return _away(outward * side + end * cap, _TOP_RIM if end.z > 0.0 else _BOTTOM_RIM)
    if cap >= side:
        return cap, end, _TOP if end.z > 0.0 else _BOTTOM
    return side, outward, _SIDE


@kernel
def wall_patch(level: Vec, radius: float, side: float, feature: int) -> Patch:
    """An upright round wall, from a level offset from its axis. `side` is 1 outside it and -1 inside."""
    radial = norm(level)
    normal = direction_of(level, 0.0, X_AXIS) * side
    bend = Vec(0.0, 0.0, side / (radial + TINY))
    return Patch(side * (radial - radius), normal, CURVED_FACE, feature, UP, bend, ZERO, INF)


@kernel
def ring_patch(point: Vec, radius: float, feature: int) -> Patch:
    """A level circle about the origin."""
    outward = direction_of(Vec(point.x, point.y, 0.0), 0.0, X_AXIS)
    return edge_patch(point - outward * radius, cross(UP, outward), outward / -radius, 0.0, feature, ZERO, INF)


@kernel
def _cylinder_patch(shape: Shape, feature: int, point: Vec) -> Patch:
    if feature == _SIDE:
        return wall_patch(Vec(point.x, point.y, 0.0), shape.radius, 1.0, feature)
    end = UP if feature == _TOP or feature == _TOP_RIM else -UP
    if feature <= _TOP:
        return flat_patch(point @ end - shape.half.z, end, feature)
    return ring_patch(point - end * shape.half.z, shape.radius, feature)


@inlined
def _triangle_corner(shape: Shape, index: int) -> Vec:
    return shape.u if index == 1 else shape.v if index == 2 else ZERO


@kernel
def _to_triangle(shape: Shape, point: Vec) -> tuple[float, Vec, int]:
    u, v, normal = shape.u, shape.v, shape.w
    within = min(cross(u, point) @ normal, cross(point, v) @ normal, cross(v - u, point - u) @ normal)
    if within >= 0.0 and normal @ normal > 0.0:
        height = point @ normal
        return (height, normal, _FRONT) if height >= 0.0 else (-height, -normal, _BACK)
    nearest = point
    feature = _FIRST_CORNER
    for side in range(3):
        start = _triangle_corner(shape, side)
        offset, end = _from_segment(point - start, _triangle_corner(shape, side + 1) - start)
        if offset @ offset < nearest @ nearest:
            nearest = offset
            feature = _FIRST_SIDE + side if end == _SIDE else _FIRST_CORNER + (side + end - _FIRST_END) % 3
    return _away(nearest, feature)


@kernel
def _triangle_patch(shape: Shape, feature: int, point: Vec) -> Patch:
    if feature < _FIRST_SIDE:
        normal = shape.w if feature == _FRONT else -shape.w
        return flat_patch(point @ normal, normal, feature)
    if feature >= _FIRST_CORNER:
        return corner_patch(point - _triangle_corner(shape, feature - _FIRST_CORNER), 0.0, feature)
    start, end = _triangle_corner(shape, feature - _FIRST_SIDE), _triangle_corner(shape, feature - _FIRST_SIDE + 1)
    return edge_patch(point - start, end - start, ZERO, 0.0, feature, ZERO, INF)


@kernel
def distance_to(shape: Shape, position: Vec) -> tuple[float, Vec, int]:
    """The distance (negative inside), the outward normal, and the nearest feature."""
    point = position - shape.origin
    if shape.form == POINT:
        return _away(point, 0)
    if shape.form == PLANE:
        return point @ shape.w, shape.w, 0
    if shape.form == BOX:
        return _to_box(shape, point)
    if shape.form == CAPSULE:
        offset, feature = _from_segment(point, shape.u)
        distance, normal, feature = _away(offset, feature)
        return distance - shape.radius, normal, feature
    if shape.form == CYLINDER:
        return _to_cylinder(shape, point)
    return _to_triangle(shape, point)


@kernel
def convex_patch(shape: Shape, feature: int, position: Vec) -> Patch:
    point = position - shape.origin
    if shape.form == PLANE:
        return flat_patch(point @ shape.w, shape.w, feature)
    if shape.form == BOX:
        return _box_patch(shape, feature, point)
    if shape.form == CYLINDER:
        return _cylinder_patch(shape, feature, point)
    if shape.form != CAPSULE:
        return _triangle_patch(shape, feature, point)
    if feature == _SIDE:
        return edge_patch(point, shape.u, ZERO, shape.radius, feature, ZERO, INF)
    return corner_patch(point if feature == _FIRST_END else point - shape.u, shape.radius, feature)


@kernel
def is_round_about(shape: Shape, anchor: Vec, axis: Vec, noise: float) -> bool:
    """Whether a turn about a unit axis leaves a convex shape as it is, to within a share of its size."""
    offset = shape.origin - anchor
    centred = norm(across(offset, axis)) <= noise * norm(offset)
    if shape.form == CAPSULE:
        return centred and norm(across(shape.u, axis)) <= noise * norm(shape.u)
    upright = norm(across(shape.w, axis)) <= noise
    return upright and (shape.form == PLANE or (shape.form == CYLINDER and centred))
