"""When a path first meets a shape that is concave or turns.

Whatever the shape, the square of the distance to it bends upward no faster than the square of the distance to one of
its points. So if a stride is short enough and both of its ends are clear, the ball was at most a sliver deep in
between: a quarter of the square of `least` over its diameter. It can't pass through anything at any speed.
"""

import math
from typing import NamedTuple

from carom.kernel.detect.convex import Leeway
from carom.kernel.dialect import inlined, kernel
from carom.kernel.geometry.poses import turn_by, turned
from carom.kernel.geometry.shapes import nearest_patch
from carom.kernel.move.pieces import most_acceleration, position_at, velocity_at
from carom.kernel.polynomials import quadratic_root
from carom.kernel.state.ball import Piece
from carom.kernel.state.solids import Shape
from carom.kernel.tolerances import MOST_ROOT_STEPS, ROOT_PRECISION, TINY
from carom.kernel.vectors import INF, Vec, across, cross, is_zero, norm


class Approach(NamedTuple):
    """A path among shapes as given, while those turn about an anchor."""

    path: Piece
    anchor: Vec
    spin: Vec
    reach: float  # no point of the shapes is further from the anchor


class Gap(NamedTuple):
    time: float
    size: float
    rate: float


@kernel
def seen_at(approach: Approach, t: float) -> tuple[Vec, Vec]:
    """The position and velocity as the shapes see them."""
    position, velocity = position_at(approach.path, t), velocity_at(approach.path, t)
    if is_zero(approach.spin):
        return position, velocity
    back, arm = turn_by(approach.spin, -norm(approach.spin) * t), position - approach.anchor
    return approach.anchor + turned(arm, back), turned(velocity - cross(approach.spin, arm), back)


@kernel
def _gap_at(approach: Approach, shape: Shape, side: float, radius: float, t: float) -> Gap:
    position, velocity = seen_at(approach, t)
    patch = nearest_patch(shape, position, radius)
    return Gap(t, side * patch.distance - radius, side * (velocity @ patch.normal))


@kernel
def _stride(approach: Approach, t: float, distance: float, length: float, window: float) -> float:
    """A time in which neither the travel nor the bend of the ball or of the shape's points comes to the length."""
    path, rate = approach.path, norm(approach.spin)
    speed, arm = norm(velocity_at(path, t)), 0.0
    if rate > 0.0:
        arm = min(
            norm(across(position_at(path, t) - approach.anchor, approach.spin / rate)) + 2.0 * distance + length,
            approach.reach,
        )
    speed += rate * arm
    stride = min(length / (speed + TINY), window - t)
    push = most_acceleration(path, t + stride)
    stride = min(stride, quadratic_root(length, -speed, -0.5 * push))
    speed += push * stride
    return min(stride, length / math.sqrt(speed * speed + distance * (push + rate * rate * arm) + TINY))


@inlined
def _next_guess(newest: Gap, other: Gap) -> float:
    """The way to the root of the parabola that has the newest gap's size and rate, and the other's size."""
    way = other.time - newest.time
    sign = -1.0 if newest.size < 0.0 else 1.0
    slope = newest.rate * way
    return way * quadratic_root(sign * newest.size + TINY, sign * slope, sign * (other.size - newest.size - slope))


@kernel
def _root(approach: Approach, shape: Shape, side: float, radius: float, leeway: Leeway, clear: Gap, deep: Gap) -> float:
    """Between the two ends of a stride."""
    if clear.size <= 0.0:
        if clear.rate < -leeway.speed:
            return clear.time
        start, clear = clear, deep
        for _ in range(MOST_ROOT_STEPS):  # it may rise a little before it comes back
            if clear.size >= -leeway.slack:
                break
            deep = clear
            way = _next_guess(Gap(start.time, 0.0, start.rate), deep) if start.rate > leeway.speed else INF
            clear = _gap_at(approach, shape, side, radius, start.time + 0.5 * min(way, deep.time - start.time))
        if clear.size <= 0.0:
            return clear.time if start.rate > leeway.speed else start.time
    newest, other = clear, deep
    precision = ROOT_PRECISION * (deep.time - clear.time)
    for _ in range(MOST_ROOT_STEPS):
        way, width = _next_guess(newest, other), other.time - newest.time
        if abs(way) <= precision or abs(width) <= precision * ROOT_PRECISION:
            return newest.time + (way if abs(way) <= abs(width) else 0.0)
        gap = _gap_at(approach, shape, side, radius, newest.time + (way if abs(way) < abs(width) else 0.5 * width))
        if (gap.size < 0.0) != (newest.size < 0.0):
            other = newest
        newest = gap
    return newest.time


@kernel
def stride_to_contact(
    approach: Approach, shape: Shape, side: float, radius: float, least: float, leeway: Leeway, window: float, most: int
) -> tuple[float, bool]:
    """As `first_contact`, in at most so many strides. With a `side` of -1, it is a contact from within."""
    gap = _gap_at(approach, shape, side, radius, 0.0)
    if gap.size < -leeway.slack and gap.rate < -leeway.speed:
        return 0.0, True
    if gap.size < 0.0:  # a start that overlaps by rounding error is touching
        radius += gap.size
        gap = Gap(0.0, 0.0, gap.rate)
    for _ in range(most):
        size, distance = max(gap.size, 0.0), max(gap.size + radius, 0.0)
        length = math.sqrt(size * (size + 2.0 * max(radius, 0.0)) + least * least)
        stride = _stride(approach, gap.time, distance, length, window)
        last = stride >= window - gap.time
        ahead = _gap_at(approach, shape, side, radius, window if last else gap.time + stride)
        if gap.rate < 0.0 < ahead.rate and gap.size + gap.rate * stride < 0.0 <= ahead.size:
            closest = _gap_at(approach, shape, side, radius, gap.time + stride * gap.rate / (gap.rate - ahead.rate))
            if closest.size < -leeway.slack:
                ahead = closest
        if ahead.size < -leeway.slack:
            return _root(approach, shape, side, radius, leeway, gap, ahead), True
        if last:
            return INF, True
        gap = ahead
    return gap.time, False
