"""The distance from a point to each convex shape."""

import math

from carom.kernel.arena import BOX, CAPSULE, CYLINDER, PLANE, POINT, Shape
from carom.kernel.dialect import kernel
from carom.kernel.vectors import UP, ZERO, Vec, cross, norm


@kernel
def _away(offset: Vec) -> tuple[float, Vec, bool]:
    distance = norm(offset)
    return distance, offset / distance if distance > 0.0 else UP, False


@kernel
def _from_segment(point: Vec, side: Vec) -> Vec:
    """From the nearest point of a segment that starts at the origin."""
    along = point @ side
    return point if along <= 0.0 else point - side * min(along / (side @ side), 1.0)


@kernel
def _to_box(shape: Shape, point: Vec) -> tuple[float, Vec, bool]:
    x, y, z = point @ shape.u, point @ shape.v, point @ shape.w
    out = Vec(abs(x), abs(y), abs(z)) - shape.half
    u, v, w = (shape.u * math.copysign(1.0, x), shape.v * math.copysign(1.0, y), shape.w * math.copysign(1.0, z))
    if int(out.x > 0.0) + int(out.y > 0.0) + int(out.z > 0.0) > 1:
        return _away(u * max(out.x, 0.0) + v * max(out.y, 0.0) + w * max(out.z, 0.0))
    if out.z >= out.x and out.z >= out.y:
        return out.z, w, True
    return (out.x, u, True) if out.x >= out.y else (out.y, v, True)


@kernel
def _to_cylinder(shape: Shape, point: Vec) -> tuple[float, Vec, bool]:
    level = Vec(point.x, point.y, 0.0)
    radial = norm(level)
    outward = level / radial if radial > 0.0 else Vec(1.0, 0.0, 0.0)
    side, cap, end = radial - shape.radius, abs(point.z) - shape.half.z, UP * math.copysign(1.0, point.z)
    if side > 0.0 and cap > 0.0:
        return _away(outward * side + end * cap)
    return (cap, end, True) if cap >= side else (side, outward, False)


@kernel
def _to_triangle(shape: Shape, point: Vec) -> tuple[float, Vec, bool]:
    u, v, normal = shape.u, shape.v, shape.w
    within = min(cross(u, point) @ normal, cross(point, v) @ normal, cross(v - u, point - u) @ normal)
    if within >= 0.0 and normal @ normal > 0.0:
        height = point @ normal
        return abs(height), normal * math.copysign(1.0, height), True
    nearest = _from_segment(point, u)
    for start, side in ((ZERO, v), (u, v - u)):
        offset = _from_segment(point - start, side)
        if offset @ offset < nearest @ nearest:
            nearest = offset
    return _away(nearest)


@kernel
def distance_to(shape: Shape, position: Vec) -> tuple[float, Vec, bool]:
    """The distance (negative inside), the outward normal, and whether the nearest part is a flat face."""
    point = position - shape.origin
    if shape.form == POINT:
        return _away(point)
    if shape.form == PLANE:
        return point @ shape.w, shape.w, True
    if shape.form == BOX:
        return _to_box(shape, point)
    if shape.form == CAPSULE:
        distance, normal, _ = _away(_from_segment(point, shape.u))
        return distance - shape.radius, normal, False
    if shape.form == CYLINDER:
        return _to_cylinder(shape, point)
    return _to_triangle(shape, point)
