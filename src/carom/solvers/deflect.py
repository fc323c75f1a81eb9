"""Where a ball seen in a plane goes after it meets a straight edge."""

import math
from dataclasses import dataclass, field

import numpy as np
from numpy.polynomial import polynomial
from numpy.typing import ArrayLike

from carom import presets
from carom.engine.simulate import simulate
from carom.model.ball import Ball
from carom.model.checks import FASTEST, Array, finite_floats, number, positive
from carom.model.errors import InputError
from carom.model.launch import Launch
from carom.model.scene import Scene
from carom.model.surface import Surface
from carom.solvers.tangent import last_arc, likely_clock

_ROUNDING = 1e-12
"""A share of a quantity below which it is taken for zero."""
_ARC_POINTS = 60


@dataclass(frozen=True, eq=False)
class Deflection:
    """One impact in a plane. Directions are anticlockwise from x, above -180 degrees and up to 180.

    Attributes:
        incoming_deg: The direction of travel at the contact.
        incidence_deg: Between the incoming path and the normal: 0 is head-on, and 90 is along the edge.
        outgoing_deg: The direction of travel afterwards. None if the ball stops dead.
        rebound_deg: Between the outgoing path and the normal. Negative if spin sends the ball back.
        turn_deg: From the incoming direction to the outgoing one, anticlockwise.
        speed_ratio: Outgoing speed over incoming speed.
        incoming_speed: In m/s. None without `times` or `speed`.
        outgoing_speed: Likewise.
        outgoing_spin: Anticlockwise, in rad/s. None without a ball and a speed.
        position: The ball's centre at the contact.
        point: Where it touches the edge.
        normal: The edge's unit normal on the ball's side.
        samples: The positions that were given.
        path: Points along the fitted path, up to the contact.
    """

    incoming_deg: float
    incidence_deg: float
    outgoing_deg: float | None
    rebound_deg: float | None
    turn_deg: float | None
    speed_ratio: float
    incoming_speed: float | None
    outgoing_speed: float | None
    outgoing_spin: float | None
    position: Array
    point: Array
    normal: Array
    samples: Array = field(repr=False)
    path: Array = field(repr=False)


def deflect(
    positions: ArrayLike,
    edge_deg: float,
    *,
    times: ArrayLike | None = None,
    edge_point: ArrayLike | None = None,
    restitution: float = 1.0,
    friction: float = 0.0,
    ball: Ball | str | None = None,
    speed: float | None = None,
    spin: float = 0.0,
) -> Deflection:
    """The directions in and out for a ball that meets a straight edge. By default it is a mirror.

    Args:
        positions: Two or more (x, y) of the ball's centre, oldest first. Three or more may curve.
        edge_deg: The edge's direction, anticlockwise from x.
        times: One for each position. Without them, they are even, unless the samples' spacing belies that.
        edge_point: A point of the edge, to which the path is carried on. None is contact at the last sample.
        restitution: Of the edge.
        friction: Of the edge.
        ball: For its radius and inertia. None is a solid ball of no size.
        speed: At the contact, in m/s, in place of what `times` give.
        spin: Anticlockwise, in rad/s. It needs `ball`, and `times` or `speed`.
    """
    samples = _checked_positions(positions)
    # Without times, a sample that repeats the one before says nothing.
    moves_on = np.append(True, np.diff(samples, axis=0).any(axis=1))
    seen = samples[moves_on] if times is None else samples
    clock, duration = (likely_clock(seen), None) if times is None else _clock(times, len(samples))
    surface, body = (Surface(restitution=restitution, friction=friction), None if ball is None else presets.ball(ball))
    radius = body.radius if body else 0.0
    angle = math.radians(number("edge_deg", edge_deg) % 180)
    normal = np.array([-math.sin(angle), math.cos(angle)])

    # The path is measured from the last sample, so that far-off coordinates lose no digits.
    arc, used = last_arc(clock, seen - samples[-1])
    moment = 0.0
    if edge_point is not None:
        moment = _meeting(arc @ normal, (_pair(edge_point) - samples[-1]) @ normal, radius, clock[-2])
    path = samples[-1] + polynomial.polyval(np.linspace(clock[-used], moment, _ARC_POINTS), arc).T
    velocity = np.asarray(polynomial.polyval(moment, polynomial.polyder(arc)))
    pace = math.hypot(*velocity)
    if pace <= _ROUNDING * np.ptp(samples, axis=0).max():
        raise InputError("The path comes to a stop at the contact, so it has no direction. Check the samples.")
    if speed is not None:
        speed = positive("speed", speed, high=FASTEST)
    elif duration is not None:
        speed = pace / duration

    incoming = velocity / pace
    normal = (-normal if incoming @ normal > 0 else normal) + 0.0
    outgoing, rim = _rebound(incoming, normal, _rim_ratio(spin, radius, speed), body, surface)
    ratio = math.hypot(*outgoing)
    moves = ratio > _ROUNDING
    incidence, rebound = _angle(normal, -incoming), _angle(normal, outgoing)
    return Deflection(
        incoming_deg=_angle((1, 0), incoming),
        incidence_deg=abs(incidence),
        outgoing_deg=_angle((1, 0), outgoing) if moves else None,
        rebound_deg=(-rebound if incidence > 0 else rebound if incidence else abs(rebound)) if moves else None,
        turn_deg=_angle(incoming, outgoing) if moves else None,
        speed_ratio=ratio if moves else 0.0,
        incoming_speed=speed,
        outgoing_speed=speed and speed * ratio * moves,
        outgoing_spin=rim * speed / radius + 0.0 if speed and radius else None,
        position=path[-1],
        point=path[-1] - radius * normal,
        normal=normal,
        samples=samples,
        path=path,
    )


def _checked_positions(positions: ArrayLike) -> Array:
    samples = finite_floats("positions", positions)
    if samples.ndim != 2 or samples.shape[1] != 2 or len(samples) < 2:
        raise InputError(
            f"positions must be two or more pairs, such as [(0, 0), (2, 1)], but has shape {samples.shape}."
        )
    if np.array_equal(samples[-1], samples[-2]):
        x, y = samples[-1]
        raise InputError(f"The last two positions are both ({x:g}, {y:g}), so show no direction. Give two that differ.")
    return samples


def _pair(edge_point: ArrayLike) -> Array:
    point = finite_floats("edge_point", edge_point)
    if point.shape != (2,):
        raise InputError(f"edge_point must be a pair (x, y), but has shape {point.shape}.")
    return point


def _clock(times: ArrayLike, count: int) -> tuple[Array, float]:
    """The samples' times scaled to run from -1 to 0, and the seconds that this takes."""
    given = finite_floats("times", times)
    if given.shape != (count,):
        raise InputError(f"times must have one for each of the {count} positions, but has shape {given.shape}.")
    for index in np.flatnonzero(np.diff(given) <= _ROUNDING * np.ptp(given)):
        raise InputError(f"times must rise, but {given[index]:g} is followed by {given[index + 1]:g}.")
    duration = positive("The span of times", np.ptp(given))
    return (given - given[-1]) / duration, duration


def _meeting(rise: Array, edge: float, radius: float, earliest: float) -> float:
    """When a centre, whose offset along the normal is the polynomial `rise`, comes a radius from the edge."""
    gap = polynomial.polysub(rise, [edge])
    gap[0] -= math.copysign(radius, polynomial.polyval(earliest, gap))
    roots = polynomial.polyroots(polynomial.polytrim(gap, _ROUNDING * np.abs(gap).max()))
    ahead = [root.real for root in roots if not root.imag and root.real > earliest + _ROUNDING]
    if not ahead:
        raise InputError(
            "The path never meets that edge: it runs along it, turns away or has passed it. "
            "Check the edge's angle and point, and give only samples from before the contact."
        )
    return float(min(ahead))


def _rim_ratio(spin: float, radius: float, speed: float | None) -> float:
    """The speed of the ball's rim over that of its centre."""
    spin = number("spin", spin, low=-FASTEST, high=FASTEST)
    if spin and not (radius and speed):
        raise InputError("spin needs a ball, for its radius, and either times or a speed.")
    return number("spin × radius / speed", spin and spin * radius / (speed or 1), low=-FASTEST, high=FASTEST)


def _rebound(incoming: Array, normal: Array, rim: float, ball: Ball | None, surface: Surface) -> tuple[Array, float]:
    """Velocity and rim speed after the engine's impact, with the edge as its ground and all scaled to 1."""
    along = np.array([normal[1], -normal[0]])
    unit_ball = Ball(1, 1) if ball is None else Ball(1, 1, inertia=ball.inertia)
    # Seen with x to the right and z up, anticlockwise is about -y.
    launch = Launch((float(incoming @ along), 0, float(incoming @ normal)), spin=(0, -rim, 0))
    end = simulate(unit_ball, launch, Scene(gravity=0, air=None, ground=surface), until=1.0).end
    return end.velocity[0] * along + end.velocity[2] * normal, -float(end.spin[1])


def _angle(start: ArrayLike, end: Array) -> float:
    """Degrees anticlockwise from one direction to another. Rounding never turns 180 into -180."""
    x, y = np.asarray(start)
    sine = x * end[1] - y * end[0]
    return math.degrees(math.atan2(sine if abs(sine) > _ROUNDING * math.hypot(*end) else 0.0, x * end[0] + y * end[1]))
