"""First roots of polynomials up to degree five. A search never steps past a root."""

import math
from typing import NamedTuple

from carom.kernel.dialect import inlined, kernel
from carom.kernel.tolerances import MOST_ROOT_STEPS, ROOT_PRECISION, TINY
from carom.kernel.vectors import INF, fused


class Poly(NamedTuple):
    """c0 + c1 t + ... + c5 t^5."""

    c0: float
    c1: float
    c2: float
    c3: float
    c4: float
    c5: float


@kernel
def value_at(p: Poly, t: float) -> float:
    return fused(fused(fused(fused(fused(p.c5, t, p.c4), t, p.c3), t, p.c2), t, p.c1), t, p.c0)


@kernel
def derivative(p: Poly) -> Poly:
    return Poly(p.c1, 2.0 * p.c2, 3.0 * p.c3, 4.0 * p.c4, 5.0 * p.c5, 0.0)


@kernel
def negated(p: Poly) -> Poly:
    return Poly(-p.c0, -p.c1, -p.c2, -p.c3, -p.c4, -p.c5)


@inlined
def above(p: Poly) -> Poly:
    """A curve that never falls, and from t = 0 on is never below this one."""
    return Poly(p.c0, max(p.c1, 0.0), max(p.c2, 0.0), max(p.c3, 0.0), max(p.c4, 0.0), max(p.c5, 0.0))


@inlined
def below(p: Poly) -> Poly:
    return negated(above(negated(p)))


@kernel
def starting_from(p: Poly, value: float) -> Poly:
    return Poly(value, p.c1, p.c2, p.c3, p.c4, p.c5)


@kernel
def shifted(p: Poly, t: float) -> Poly:
    """The same curve with its origin moved to t."""
    top = t * p.c5
    return Poly(
        value_at(p, t),
        p.c1 + t * (2.0 * p.c2 + t * (3.0 * p.c3 + t * (4.0 * p.c4 + 5.0 * top))),
        p.c2 + t * (3.0 * p.c3 + t * (6.0 * p.c4 + 10.0 * top)),
        p.c3 + t * (4.0 * p.c4 + 10.0 * top),
        p.c4 + 5.0 * top,
        p.c5,
    )


@kernel
def quadratic_root(c0: float, c1: float, c2: float) -> float:
    """The first positive root, or infinity, given c0 > 0. Each branch avoids cancellation."""
    discriminant = c1 * c1 - 4.0 * c2 * c0
    if c1 < 0.0 and discriminant >= 0.0:
        return 2.0 * c0 / (math.sqrt(discriminant) - c1)
    if c2 < -TINY:  # else the discriminant could underflow, and give a root at zero
        return (c1 + math.sqrt(discriminant)) / (-2.0 * c2)
    return INF


@kernel
def _first_curved_root(p: Poly, window: float) -> float:
    """Each step goes to the root of a parabola under the curve, so it converges like Newton's but can't miss a dip."""
    t, reach, here = 0.0, window, p
    for _ in range(MOST_ROOT_STEPS):
        sag = min(here.c3, 0.0) + reach * (min(here.c4, 0.0) + reach * min(here.c5, 0.0))
        step = quadratic_root(here.c0, here.c1, here.c2 + reach * sag)
        if step > reach:
            if t + reach >= window:
                return INF
            step = reach
        elif step <= ROOT_PRECISION * window:
            return t + step
        t += step
        reach = min(4.0 * step, (window - t) * (1.0 + ROOT_PRECISION))
        here = shifted(p, t)
        if here.c0 <= 0.0:
            break
    return t if t <= window else INF


@inlined
def _is_curved(p: Poly) -> bool:
    """Whether it is more than a parabola."""
    return (p.c3 != 0.0) | (p.c4 != 0.0) | (p.c5 != 0.0)


@inlined
def first_root(p: Poly, window: float) -> float:
    """The first root within the window, or infinity, given p(0) > 0."""
    if _is_curved(p):
        return INF if value_at(below(p), window) > 0.0 else _first_curved_root(p, window)
    root = quadratic_root(p.c0, p.c1, p.c2)
    return root if root <= window else INF


@kernel
def without_noise(gap: Poly, speed_noise: float, force_noise: float) -> Poly:
    """The gap with a speed or acceleration that is only rounding error set to zero."""
    c1 = gap.c1 if abs(gap.c1) > speed_noise else 0.0
    c2 = gap.c2 if abs(gap.c2) > force_noise else 0.0
    return Poly(gap.c0, c1, c2, gap.c3, gap.c4, gap.c5)


@kernel
def is_closing(gap: Poly) -> bool:
    return gap.c1 < 0.0 or (gap.c1 == 0.0 and gap.c2 < 0.0)


@kernel
def crossing(gap: Poly, slack: float, window: float) -> float:
    """When a gap first passes zero on its way to below -slack, or infinity.

    A gap that starts below zero counts as touching: closing is a hit now, and parting is none.
    """
    gap = starting_from(gap, max(gap.c0, 0.0))
    t = first_root(starting_from(gap, gap.c0 + slack), window)
    if t == INF:
        return INF
    if gap.c0 == 0.0 and is_closing(gap):
        return 0.0
    if not _is_curved(gap):
        return min(quadratic_root(gap.c0, gap.c1, gap.c2), t)
    slope = derivative(gap)
    for _ in range(MOST_ROOT_STEPS):
        depth, rate = value_at(gap, t), value_at(slope, t)
        if depth >= 0.0 or rate >= 0.0:
            break
        step = min(depth / rate, t)
        t -= step
        if step <= ROOT_PRECISION * t:
            break
    return t


@kernel
def peak(height: Poly, window: float) -> float:
    """The greatest value of a curve that has at most one summit in the window."""
    top = max(height.c0, value_at(height, window))
    if height.c1 > 0.0 or (height.c1 == 0.0 and height.c2 > 0.0):
        summit = crossing(derivative(height), 0.0, window)
        if summit < INF:
            top = max(top, value_at(height, summit))
    return top
