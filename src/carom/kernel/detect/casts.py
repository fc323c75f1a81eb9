"""The first thing that a ray, or a ball sent in a straight line, would meet in the world as it stands."""

import math
from typing import NamedTuple

from carom.kernel.broad.grid import filed_near
from carom.kernel.detect.convex import Leeway
from carom.kernel.detect.strides import Approach, stride_to_contact
from carom.kernel.dialect import apart, inlined, kernel
from carom.kernel.geometry.boxes import next_node
from carom.kernel.geometry.convex import distance_to
from carom.kernel.geometry.poses import local_point, pose_at, turned_back, turned_out
from carom.kernel.geometry.shapes import nearest_patch
from carom.kernel.move.pieces import centre_now, make_parabola
from carom.kernel.state.ball import CAPTURED, NONE
from carom.kernel.state.kinds import is_among
from carom.kernel.state.scratch import Scratch
from carom.kernel.state.solids import REVOLVED, TRIANGLE, Shape
from carom.kernel.state.world import World, begin
from carom.kernel.structs import Span, Struct
from carom.kernel.tolerances import HUGE, LEAST_STRIDE, MOST_ROOT_STEPS, ROUNDING, SLACK
from carom.kernel.vectors import INF, ZERO, Vec, across, cube, direction_of, higher, is_zero, lower, magnitudes, norm

_FINE = 1e-4
"""Of a concave shape's size. A ray's shortest stride toward it, so a graze that is shorter may be missed."""
_MOST_STRIDES, _POLISHES = 1_000_000, 8
_STRIDE = 2.0
"""Cells of the balls' grid."""
_PARALLEL = 1e-12
"""rad. A cast that closes at less than this runs along a surface."""


class Hit(Struct):
    """What a cast met. `distance` is how far it went, and `point` is where they touch."""

    thing: int  # a ball or a solid, or 0 if there was none
    distance: float
    point: Vec
    normal: Vec


class Ray(NamedTuple):
    origin: Vec
    direction: Vec  # of unit length
    radius: float
    per_way: Vec  # the reciprocals of the direction
    reach: float  # the radius, and a margin for rounding


@kernel
def _ray_from(origin: Vec, way: Vec, radius: float) -> Ray:
    per_way = lower(higher(Vec(1.0 / way.x, 1.0 / way.y, 1.0 / way.z), cube(-HUGE)), cube(HUGE))
    return Ray(origin, way, radius, per_way, radius + 1e4 * ROUNDING * (1.0 + magnitudes(origin) @ cube(1.0)))


@inlined
def _clip(start: float, per_way: float, low: float, high: float, near: float, far: float) -> tuple[float, float]:
    """`per_way` is huge, and never infinite, along an axis that the ray doesn't move on."""
    one, other = (low - start) * per_way, (high - start) * per_way
    return max(near, min(one, other)), min(far, max(one, other))


@inlined
def _stretch_in(ray: Ray, low: Vec, high: Vec, most: float) -> tuple[float, float]:
    """From how far to how far it is in a box. If it misses, the first is the greater."""
    start, way, reach = ray.origin, ray.per_way, ray.reach
    near, far = _clip(start.x, way.x, low.x - reach, high.x + reach, 0.0, most)
    near, far = _clip(start.y, way.y, low.y - reach, high.y + reach, near, far)
    return _clip(start.z, way.z, low.z - reach, high.z + reach, near, far) if low.x <= high.x else (INF, -INF)


@kernel
def _to_convex(shape: Shape, ray: Ray, most: float) -> tuple[float, Vec]:
    """Newton's method from outside, which never passes a convex shape."""
    t, size = 0.0, norm(ray.origin) + norm(shape.origin) + ray.radius
    for _ in range(MOST_ROOT_STEPS):
        distance, normal, _feature = distance_to(shape, ray.origin + ray.direction * t)
        gap, closing, noise = distance - ray.radius, -(ray.direction @ normal), 0.1 * ROUNDING * (size + t)
        if t == 0.0 and (distance < -noise or closing <= _PARALLEL or (shape.form == TRIANGLE and distance <= noise)):
            break
        if gap <= noise:
            return t, shape.w if shape.form == TRIANGLE and ray.radius == 0.0 and not is_zero(shape.w) else normal
        if closing <= _PARALLEL or t + gap / closing > most + noise:
            break
        t += gap / closing
    return INF, ZERO


@kernel
def _ray_to_concave(shape: Shape, ray: Ray, t: float, most: float, fine: float) -> tuple[float, Vec]:
    """It strides by the distance. Where the tangent plane is within a stride, Newton's method looks for a root."""
    noise = 1e-6 * fine + ROUNDING * (norm(ray.origin) + most)
    for _ in range(_MOST_STRIDES):
        patch, root = nearest_patch(shape, ray.origin + ray.direction * t, 4.0 * fine + ray.radius), t
        gap, closing = patch.distance - ray.radius, -(ray.direction @ patch.normal)
        if patch.feature != NONE and 0.0 < gap <= 2.0 * fine * closing and (t > 0.0 or gap > noise):
            left = gap
            for _polish in range(_POLISHES):
                root += left / closing
                patch = nearest_patch(shape, ray.origin + ray.direction * root, 4.0 * fine + ray.radius)
                left, before, closing = patch.distance - ray.radius, closing, -(ray.direction @ patch.normal)
                if abs(left) <= noise and root >= 0.0 and before != 0.0:
                    # On a sheet, the normal is sure only a little way off.
                    off = root - min(0.01 * fine, 0.5 * (root - t))
                    return root, nearest_patch(shape, ray.origin + ray.direction * off, 4.0 * fine + ray.radius).normal
                if abs(left) > 4.0 * fine * abs(closing):
                    break
        t += max(gap, fine)
        if t > most + fine:
            break
    return INF, ZERO


@kernel
def _to_concave(world: World, shape: Shape, ray: Ray, near: float, far: float, fine: float) -> tuple[float, Vec]:
    if ray.radius < fine:
        return _ray_to_concave(shape, ray, max(near - fine, 0.0), far, fine)
    path, near = world.scratch.path, max(near - ray.radius, 0.0)
    path.position, path.velocity = ray.origin + ray.direction * near, ray.direction
    make_parabola(path, ZERO, ZERO)
    start = nearest_patch(shape, path.position, ray.radius)
    if start.distance < 0.0:
        return INF, ZERO
    leeway = Leeway(SLACK * ray.radius + 0.1 * ROUNDING * norm(path.position), _PARALLEL, 0.0)
    approach, least = Approach(path, ZERO, ZERO, INF), LEAST_STRIDE * ray.radius
    t, found = stride_to_contact(approach, shape, 1.0, ray.radius, least, leeway, far - near + least, _MOST_STRIDES)
    if t == INF or not found:
        return INF, ZERO
    return near + t, nearest_patch(shape, path.position + ray.direction * t, ray.radius).normal


@kernel
def _try_fixture(world: World, index: int, cast: Ray, ignored: Span[float], hit: Hit) -> None:
    fixture = world.fixtures[index]
    pose, tree, handle = pose_at(fixture.placement, world.now), fixture.tree, world.books.solid_handles[index]
    ray = cast
    if fixture.placement.moved:
        ray = _ray_from(local_point(pose, cast.origin), turned_back(pose, cast.direction), cast.radius)
    node, leaves = int(fixture.present), max(tree.size // 2, 1)
    while node > 0:
        low, high = (tree[node].low, tree[node].high) if tree.size > 0 else (fixture.low, fixture.high)
        near, far = _stretch_in(ray, low, high, hit.distance)
        if near <= far and node < leaves:
            node *= 2
            continue
        shape, node = fixture.shapes[node - leaves if near <= far else 0], next_node(node)
        if near > far or shape.sensor != NONE or is_among(shape.layers.own, ignored):
            continue
        if shape.form < REVOLVED:
            t, normal = _to_convex(shape, ray, hit.distance)
        else:
            t, normal = _to_concave(world, shape, ray, near, far, _FINE * norm(high - low))
        normal = -normal if normal @ ray.direction > 0.0 else normal
        blocks = is_zero(fixture.one_way) or normal @ fixture.one_way > 0.0
        # Of two at the same distance the older counts, however the index was built.
        if blocks and t < INF and (t < hit.distance or (t == hit.distance and (hit.thing == 0 or handle < hit.thing))):
            hit.thing, hit.distance, hit.normal = handle, t, turned_out(pose, normal)


@kernel
def _try_solids(world: World, ray: Ray, ignored: Span[float], hit: Hit) -> None:
    index, stack = world.index, world.scratch.stack
    for place in range(index.loose_count):
        _try_fixture(world, index.loose[place], ray, ignored, hit)
    stack[0], waiting = index.root, int(index.root != NONE)
    while waiting > 0:
        waiting -= 1
        branch = index.branches[stack[waiting]]
        near, far = _stretch_in(ray, branch.low, branch.high, hit.distance)
        if near <= far and branch.second == NONE:
            _try_fixture(world, branch.first, ray, ignored, hit)
        elif near <= far:
            one, other = index.branches[branch.first], index.branches[branch.second]
            in_order = (one.low + one.high - other.low - other.high) @ ray.direction <= 0.0
            stack[waiting] = branch.second if in_order else branch.first
            stack[waiting + 1] = branch.first if in_order else branch.second
            waiting += 2


@kernel
def _try_ball(world: World, slot: int, ray: Ray, ignored: Span[float], hit: Hit, best: int) -> int:
    """`best` is the slot of the hit so far, or NONE, and it returns the new one. Of equals, the lowest counts."""
    body = world.bodies[slot]
    offset, reach = centre_now(world, body) - ray.origin, body.radius + ray.radius
    ahead, aside = offset @ ray.direction, across(offset, ray.direction)
    if ahead <= 0.0 or aside @ aside > reach * reach or norm(offset) < body.radius * (1.0 - SLACK):
        return best
    t = max(ahead - math.sqrt(reach * reach - aside @ aside), 0.0)
    nearer = t < hit.distance or (t == hit.distance and (hit.thing == 0 or slot < best))
    if not nearer or is_among(body.kind.layers.own, ignored):
        return best
    hit.thing, hit.distance = world.books.tags[slot].handle, t
    hit.normal = direction_of(ray.direction * t - offset, 0.0, -ray.direction)
    return slot


@kernel
def _try_balls(world: World, ray: Ray, ignored: Span[float], hit: Hit) -> None:
    """It goes through the grid a few cells at a time, until that has cost a good share of trying every ball."""
    best, near, budget = NONE, 0.0, world.bodies.size // 2 if world.cell_size > 0.0 else 0
    while budget > 0:
        far = min(near + _STRIDE * world.cell_size, hit.distance)
        start, end = ray.origin + ray.direction * near, ray.origin + ray.direction * far
        low, high = lower(start, end) - cube(ray.radius), higher(start, end) + cube(ray.radius)
        count, budget = filed_near(world, low, high, budget)
        for place in range(count):
            best = _try_ball(world, world.scratch.found[place], ray, ignored, hit, best)
        if budget > 0 and far >= hit.distance:
            return
        near = far
    for slot in range(world.bodies.size if world.in_play > 0 else 0):
        if world.bodies[slot].state < CAPTURED:
            best = _try_ball(world, slot, ray, ignored, hit, best)


@apart
def first_hit(
    world: World, scratch: Scratch, origin: Vec, direction: Vec, radius: float, ignored: Span[float], hit: Hit
) -> None:
    """The hit's distance says how far to look. Sensors don't count, and nor does what the origin is inside."""
    begin(world, scratch)
    hit.thing, hit.normal = 0, ZERO
    ray = _ray_from(origin, direction, radius)
    _try_solids(world, ray, ignored, hit)
    _try_balls(world, ray, ignored, hit)
    hit.point = origin + direction * hit.distance - hit.normal * radius
