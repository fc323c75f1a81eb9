"""A shape near a point: how far it is, which way, and how it curves.

A shape is made of features: faces, edges and corners, each numbered in its form's own way. A feature has one side,
and goes on smoothly past its borders, so that the stepper never meets a kink on it.
"""

import math
from typing import NamedTuple

from carom.kernel.dialect import inlined, kernel
from carom.kernel.state.ball import NONE
from carom.kernel.tolerances import FOCUS, TINY
from carom.kernel.vectors import INF, UP, ZERO, Vec, across, cross, direction_of, norm

FLAT_FACE, CURVED_FACE, EDGE, CORNER = range(4)
"""The sorts of part, from the one that a ball most prefers to roll on."""


class Patch(NamedTuple):
    distance: float
    normal: Vec
    part: int
    feature: int  # NONE if the distance is only a lower bound
    along: Vec  # a unit tangent, or zero if it curves alike in all directions
    bend: Vec  # the curvature at this distance: along, mixed and across. Convex is positive
    hint: Vec  # where to start looking for the same feature from a point nearby
    grain: float  # the travel within which its curvature can't change unseen


@inlined
def flat_patch(distance: float, normal: Vec, feature: int) -> Patch:
    return Patch(distance, normal, FLAT_FACE, feature, ZERO, ZERO, ZERO, INF)


@inlined
def no_nearer_than(distance: float) -> Patch:
    return Patch(distance, UP, CORNER, NONE, ZERO, ZERO, ZERO, INF)


@inlined
def nearer(first: Patch, second: Patch) -> Patch:
    return second if second.distance < first.distance else first


@kernel
def corner_patch(offset: Vec, thickness: float, feature: int) -> Patch:
    distance = norm(offset)
    bend = 1.0 / (distance + TINY)
    normal = direction_of(offset, 0.0, UP)
    return Patch(distance - thickness, normal, CORNER, feature, ZERO, Vec(bend, 0.0, bend), ZERO, INF)


@inlined
def bend_at(distance: float, bend: float) -> float:
    """The curvature of the path that stays a distance from a curve. It grows without bound toward a focus."""
    return bend / max(1.0 + distance * bend, FOCUS)


@kernel
def edge_patch(offset: Vec, slope: Vec, curve: Vec, thickness: float, feature: int, hint: Vec, grain: float) -> Patch:
    """At an offset from the nearest point of a line, which has the given first and second derivatives there."""
    tangent = direction_of(slope, 0.0, ZERO)
    offset = across(offset, tangent)
    distance = norm(offset)
    normal = direction_of(offset, 0.0, UP)
    bend = Vec(bend_at(distance, -(curve @ normal) / (slope @ slope + TINY)), 0.0, 1.0 / (distance + TINY))
    return Patch(distance - thickness, normal, EDGE, feature, tangent, bend, hint, grain)


@kernel
def swing_of(patch: Patch, velocity: Vec) -> Vec:
    """The rate at which the normal turns under a point that moves over the patch."""
    along, aside, bend = patch.along, cross(patch.normal, patch.along), patch.bend
    onward = velocity @ along
    swing = across(velocity, patch.normal) * bend.z + along * (onward * (bend.x - bend.z))
    return swing + (aside * onward + along * (velocity @ aside)) * bend.y


@kernel
def bend_range(patch: Patch) -> tuple[float, float]:
    """The least and the greatest curvature."""
    bend = patch.bend
    mean = 0.5 * (bend.x + bend.z)
    spread = math.sqrt(0.25 * (bend.x - bend.z) ** 2 + bend.y * bend.y)
    return mean - spread, mean + spread
