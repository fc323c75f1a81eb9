"""When a path first meets a convex shape that doesn't turn, or leaves one.

A convex shape lies wholly behind the tangent plane at its nearest point, so a ball can safely go on
until it meets that plane, which is a root of a polynomial. Repeating this is exact in one step for
a face and converges like Newton's method otherwise. It can't pass through anything at any speed.
"""

import math
from typing import NamedTuple

from carom.kernel.dialect import inlined, kernel
from carom.kernel.geometry.convex import distance_to
from carom.kernel.move.pieces import along, position_at, velocity_at
from carom.kernel.polynomials import Poly, crossing, first_root, is_closing, shifted, starting_from, without_noise
from carom.kernel.state.ball import Piece
from carom.kernel.state.solids import BOX, CYLINDER, PLANE, TRIANGLE, Shape
from carom.kernel.tolerances import MOST_ROOT_STEPS, ROOT_PRECISION
from carom.kernel.vectors import INF, UP, ZERO, Vec, across, cross, norm


class Leeway(NamedTuple):
    """What a search ignores: a depth, a closing speed and half a closing acceleration."""

    slack: float
    speed: float
    force: float


@kernel
def _back_to_touch(path: Piece, shape: Shape, radius: float, t: float) -> float:
    """From just inside, Newton's method back to where the gap is zero."""
    for _ in range(MOST_ROOT_STEPS):
        distance, normal, _feature = distance_to(shape, position_at(path, t))
        rate = velocity_at(path, t) @ normal
        if distance >= radius or rate >= 0.0:
            break
        step = min((distance - radius) / rate, t)
        t -= step
        if step <= ROOT_PRECISION * t:
            break
    return t


@inlined
def _meets_plane(path: Piece, shape: Shape, radius: float, leeway: Leeway, window: float) -> float:
    """A plane is its own tangent plane, so one root will do."""
    gap = along(path, shape.w, (path.position - shape.origin) @ shape.w - radius)
    if gap.c0 < -leeway.slack and gap.c1 < -leeway.speed:
        return 0.0
    return crossing(without_noise(gap, leeway.speed, leeway.force), leeway.slack, window)


@kernel
def first_contact(path: Piece, shape: Shape, radius: float, leeway: Leeway, window: float) -> tuple[float, bool]:
    """The time of the first contact, or infinity. If the flag is false, it is only a time that is safe to reach."""
    if shape.form == PLANE:
        return _meets_plane(path, shape, radius, leeway, window), True
    t = 0.0
    closing_now = False
    for attempt in range(MOST_ROOT_STEPS):
        distance, normal, _feature = distance_to(shape, position_at(path, t))
        if attempt == 0:
            if distance < radius - leeway.slack and path.velocity @ normal < -leeway.speed:
                return 0.0, True  # else short pieces could each sink by the slack
            radius = min(radius, distance)  # a start that overlaps by rounding error is touching
        elif distance - radius < -0.5 * leeway.slack:
            return 0.0 if closing_now and attempt == 1 else _back_to_touch(path, shape, radius, t), True
        plane = starting_from(shifted(along(path, normal, 0.0), t), distance - radius + leeway.slack)
        plane = without_noise(plane, leeway.speed, leeway.force)
        if attempt == 0:
            closing_now = distance == radius and is_closing(plane)
        t += first_root(plane, window - t)
        if t == INF:
            return INF, True
    return t, False


@inlined
def straight_contact(position: Vec, velocity: Vec, radius: float, leeway: Leeway, window: float) -> float:
    """`first_contact` of a straight path with the origin, in closed form. A miss costs one branch and no root."""
    closing, pace = -(position @ velocity), velocity @ velocity
    aside, end = cross(position, velocity), position + velocity * window
    missing = aside @ aside
    in_time = (closing <= pace * window) | (end @ end <= radius * radius)
    if not (closing > 0.0) & (missing < radius * radius * pace) & in_time & (window > 0.0):
        return INF
    distance = norm(position)
    touching = min(radius, distance)
    grazes = missing >= (touching - leeway.slack) ** 2 * pace and distance >= radius - leeway.slack
    if grazes or closing <= leeway.speed * distance:
        return INF
    return (distance - touching) * (distance + touching) / (closing + math.sqrt(max(touching**2 * pace - missing, 0.0)))


@kernel
def _leaves_plane(path: Piece, point: Vec, inward: Vec, margin: float, leeway: Leeway, window: float) -> float:
    gap = without_noise(along(path, inward, (path.position - point) @ inward + margin), leeway.speed, leeway.force)
    return crossing(gap, leeway.slack, window)


@kernel
def _level_speed_bound(path: Piece, window: float) -> float:
    bound = 0.0
    for power, term in ((5.0, path.p5), (4.0, path.p4), (3.0, path.p3), (2.0, path.p2), (1.0, path.velocity)):
        bound = bound * window + power * norm(across(term, UP))
    return bound


@kernel
def _leaves_circle(path: Piece, centre: Vec, radius: float, leeway: Leeway, window: float) -> float:
    """Steps under (radius^2 - r^2) / 2 radius, which is its tangent less the level travel squared over 2 radius."""
    bend = _level_speed_bound(path, window) ** 2 / (2.0 * radius)
    radius = max(radius, norm(across(path.position - centre, UP)))
    t = 0.0
    for _ in range(MOST_ROOT_STEPS):
        level = across(position_at(path, t) - centre, UP)
        depth = (radius * radius - level @ level) / (2.0 * radius) + leeway.slack
        if depth < 0.5 * leeway.slack:
            break
        gap = shifted(along(path, level / -radius, 0.0), t)
        t += first_root(Poly(depth, gap.c1, gap.c2 - bend, gap.c3, gap.c4, gap.c5), window - t)
        if t == INF:
            break
    return t


@kernel
def first_exit(path: Piece, shape: Shape, face: Vec, margin: float, leeway: Leeway, window: float) -> float:
    """When the centre leaves the shape widened by a margin; with a face's normal, that face's outline.

    For a cylinder, keep the window to about a radius of travel, or the search converges slowly.
    """
    origin = shape.origin
    t = INF
    if shape.form == PLANE and face @ face == 0.0:
        return _leaves_plane(path, origin, -shape.w, margin, leeway, window)
    if shape.form == TRIANGLE:
        for start, side in ((ZERO, shape.u), (shape.u, shape.v - shape.u), (shape.v, -shape.v)):
            inward = cross(shape.w, side) / norm(side)
            t = min(t, _leaves_plane(path, origin + start, inward, margin, leeway, window))
    if shape.form == BOX or shape.form == CYLINDER:
        for axis, half in ((shape.u, shape.half.x), (shape.v, shape.half.y), (shape.w, shape.half.z)):
            if axis @ axis > 0.0 and abs(axis @ face) < 0.5:
                for inward in (axis, -axis):
                    t = min(t, _leaves_plane(path, origin, inward, half + margin, leeway, window))
    if shape.form == CYLINDER:
        t = min(t, _leaves_circle(path, origin, shape.radius + margin, leeway, window))
    return t
