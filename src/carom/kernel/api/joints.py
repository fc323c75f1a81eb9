"""Packs hinges and sliders, and sets their position, speed and drive."""

import math

from carom.kernel.api import faults
from carom.kernel.api.definitions import RADIANS, UNSET, JointDef, ShapeDef
from carom.kernel.api.faults import fail
from carom.kernel.api.rules import row_of
from carom.kernel.dialect import inlined, kernel
from carom.kernel.elementary import floor
from carom.kernel.geometry.poses import turn_by, turned
from carom.kernel.move.joints import seat
from carom.kernel.state.books import Fault
from carom.kernel.state.joints import FIXED, HINGE, SLIDER, Joint
from carom.kernel.state.solids import Fixture
from carom.kernel.structs import Span
from carom.kernel.vectors import INF, UP, X_AXIS, Y_AXIS, ZERO, Vec, across, cross, is_zero, magnitudes, norm

_AXIS, _JOINT = row_of(JointDef, "axis"), row_of(ShapeDef, "joint")
_ROUGHEST = 2e-3
"""How far a typed direction may be from a joint's axis."""
_ROUNDED = 0.95
"""The share of a point mass's inertia that may be left of it once it is typed with two digits."""


@inlined
def is_along(joint: Joint, vector: Vec) -> bool:
    return norm(across(vector, joint.axis)) <= _ROUGHEST * norm(vector)


@kernel
def _are_alike(a: JointDef, b: JointDef) -> bool:
    same = is_zero(a.axis - b.axis) and a.inertia == b.inertia and a.mass == b.mass and a.spring == b.spring
    same &= a.limits[0] == b.limits[0] and a.limits[1] == b.limits[1] and a.damping == b.damping
    return same and a.limits_deg[0] == b.limits_deg[0] and a.limits_deg[1] == b.limits_deg[1]


@kernel
def _read(fault: Fault, given: JointDef, joint: Joint, arm: Vec) -> int:
    size, hinged = magnitudes(given.axis), given.inertia != UNSET
    if is_zero(given.axis):
        return fail(fault, faults.NO_DIRECTION, _AXIS)
    if (given.limits[0] if hinged else given.limits_deg[0]) != UNSET or not (hinged or given.mass >= 1e-9):
        return fail(fault, faults.BAD_JOINT)
    axis = given.axis / max(size.x, size.y, size.z)
    joint.sort, joint.axis = HINGE if hinged else SLIDER, axis / norm(axis)
    joint.inertia, joint.centre = (given.inertia, arm) if hinged else (given.mass, ZERO)
    joint.mass, reach = given.mass, across(joint.centre, joint.axis)
    if joint.inertia < _ROUNDED * joint.mass * (reach @ reach):
        return fail(fault, faults.LIGHT_HINGE, 0, joint.mass * (reach @ reach))
    joint.spring, joint.damping, joint.low, joint.high = given.spring, given.damping, -INF, INF
    if given.limits_deg[0] != UNSET:
        joint.low, joint.high = given.limits_deg[0] * RADIANS, given.limits_deg[1] * RADIANS
    if given.limits[0] != UNSET:
        joint.low, joint.high = given.limits[0], given.limits[1]
    return 0 if joint.low <= 0.0 <= joint.high else fail(fault, faults.BAD_LIMITS)


@kernel
def pack_joint(fault: Fault, shapes: Span[ShapeDef], fixture: Fixture, joint: Joint, centre: Vec) -> int:
    """One shape's joint serves all of its name."""
    placement, first = fixture.placement, 0
    joint.sort = FIXED
    for place in range(shapes.size):
        if shapes[place].joint.axis.x == UNSET:
            continue
        if joint.sort == FIXED:
            first = place
            if _read(fault, shapes[place].joint, joint, centre - placement.anchor) < 0:
                return fault.code
        if not _are_alike(shapes[place].joint, shapes[first].joint):
            return fail(fault, faults.UNLIKE, _JOINT)
    if joint.sort == FIXED:
        return 0
    along, aside = (placement.spin, placement.velocity) if joint.sort == HINGE else (placement.velocity, placement.spin)
    if not (is_zero(aside) and is_along(joint, along)):
        return fail(fault, faults.OFF_JOINT)
    joint.rate = along @ joint.axis
    seat(joint, placement, 0.0)
    return 0


@kernel
def position_for(joint: Joint, now: float, offset: Vec, x: Vec, y: Vec, z: Vec) -> float:
    """That of a pose, or UNSET if the joint has none. Of a hinge's, it is the one in its limits nearest to `now`."""
    if joint.sort == SLIDER:
        straight = norm(x - X_AXIS) + norm(y - Y_AXIS) + norm(z - UP) <= _ROUGHEST
        return offset @ joint.axis if straight and is_along(joint, offset) else UNSET
    sine = (cross(X_AXIS, x) + cross(Y_AXIS, y) + cross(UP, z)) @ joint.axis
    angle = math.atan2(sine, x.x + y.y + z.z - 1.0)
    turn = turn_by(joint.axis, angle)
    if norm(turned(X_AXIS, turn) - x) + norm(turned(Y_AXIS, turn) - y) > 2.0 * _ROUGHEST or not is_zero(offset):
        return UNSET
    angle += math.tau * floor((now - angle) / math.tau + 0.5)
    return angle + math.tau * (int(angle < joint.low - 1e-9) - int(angle > joint.high + 1e-9))
