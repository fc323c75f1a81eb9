"""The motion of a hinge or a slider.

Its rate changes steadily through a piece, by the implicit midpoint rule, which keeps energy. Its solid moves along the
piece's chord, so every search sees a solid that travels or turns steadily. Pieces are so short that the two differ by
less than the tolerance.
"""

import math

from carom.kernel.dialect import inlined, kernel
from carom.kernel.geometry.poses import reach_of, turn_by, turned
from carom.kernel.state.joints import HINGE, Joint
from carom.kernel.state.solids import Fixture, Placement
from carom.kernel.state.world import World, joint_of
from carom.kernel.tolerances import ROUNDING, TINY
from carom.kernel.vectors import INF, UP, X_AXIS, Y_AXIS, ZERO, Vec, cross, norm

PHASE = 0.005
"""rad. How far an oscillation advances in a piece. Its period is then too long by 2 in a million."""
_CHANGE = 0.02
"""The most that damping changes a rate in a piece, and the most radians that a weighted hinge turns."""
_LONGEST_ARM = 100.0
"""m. Stands for that of an endless plane."""
AT_LIMIT = 1e-10
"""A joint this near to a limit is at it."""


@inlined
def is_jointed(world: World, fixture: int) -> bool:
    return world.joint_count > 0 and world.fixtures[fixture].joint != 0


@inlined
def _load(world: World, joint: Joint) -> Vec:
    """The force at its centre. The medium starts with gravity."""
    return Vec(world.books.medium[0], world.books.medium[1], world.books.medium[2]) * joint.mass + joint.push


@kernel
def arm_of(world: World, fixture: Fixture) -> float:
    """The most that a point of it travels for each unit of its position."""
    return min(max(reach_of(fixture), TINY), _LONGEST_ARM) if joint_of(world, fixture).sort == HINGE else 1.0


@kernel
def lever_at(world: World, fixture: Fixture, point: Vec) -> Vec:
    """The velocity of a point of it, for each unit of its rate."""
    joint = joint_of(world, fixture)
    return cross(joint.axis, point - fixture.placement.anchor) if joint.sort == HINGE else joint.axis


@kernel
def _weight(world: World, joint: Joint, position: float) -> float:
    if joint.sort == HINGE:
        return cross(turned(joint.centre, turn_by(joint.axis, position)), _load(world, joint)) @ joint.axis
    return _load(world, joint) @ joint.axis


@inlined
def _swing_stiffness(world: World, joint: Joint) -> float:
    return norm(cross(joint.centre, joint.axis)) * norm(cross(_load(world, joint), joint.axis))


@kernel
def free_acceleration_of(world: World, joint: Joint) -> float:
    force = joint.drive + _weight(world, joint, joint.position) - joint.spring * joint.position
    return (force - joint.damping * joint.rate) / joint.inertia


@kernel
def frequency_of(world: World, joint: Joint) -> float:
    """rad/s. The most at which it could oscillate."""
    return math.sqrt((joint.spring + _swing_stiffness(world, joint)) / joint.inertia)


@kernel
def longest_piece(
    world: World, fixture: Fixture, acceleration: float, tolerance: float, phase: float, load: float
) -> float:
    """`load` is the inertia of the balls that it carries, over its own."""
    joint = joint_of(world, fixture)
    pace = frequency_of(world, joint) / (phase * math.sqrt(1.0 + load))
    if _swing_stiffness(world, joint) > 0.0:
        pace = max(pace, abs(joint.rate) / _CHANGE)
    damped = min(joint.damping / (joint.inertia * (1.0 + load)), abs(acceleration) / (abs(joint.rate) + TINY))
    pace = max(pace, damped / _CHANGE, math.sqrt(abs(acceleration) * arm_of(world, fixture) / (8.0 * tolerance)))
    return 1.0 / pace if pace > 0.0 else INF


@kernel
def step_inertia(joint: Joint, step: float) -> float:
    """The impulse that changes the rate at the end of a step by one. Damping is exact at any length."""
    decay = joint.damping * step / joint.inertia
    damped = decay / (1.0 - math.exp(-decay)) if decay > 1e-4 else 1.0 + decay * (0.5 + decay / 12.0)
    return joint.inertia * damped + 0.25 * joint.spring * step * step


@kernel
def free_change(world: World, joint: Joint, step: float) -> float:
    """Of its rate in a step. The weight is its mean over the way, so it does just the work that the height gives."""
    change, inertia = 0.0, step_inertia(joint, step)
    force = joint.drive - joint.spring * (joint.position + 0.5 * step * joint.rate) - joint.damping * joint.rate
    for _ in range(3 if _swing_stiffness(world, joint) > 0.0 else 1):
        half = 0.5 * step * (joint.rate + 0.5 * change)
        mean = math.sin(half) / half if joint.sort == HINGE and half != 0.0 else 1.0
        change = (force + _weight(world, joint, joint.position + half) * mean) * step / inertia
    return change


@kernel
def set_pace(joint: Joint, placement: Placement, mean: float) -> None:
    joint.mean, motion = mean, joint.axis * mean
    placement.velocity, placement.spin = (ZERO, motion) if joint.sort == HINGE else (motion, ZERO)


@kernel
def seat(joint: Joint, placement: Placement, time: float) -> None:
    """Make the placement that of the joint's position and rate."""
    placement.moved, placement.since = True, time
    set_pace(joint, placement, joint.rate)
    if joint.sort == HINGE:
        turn, placement.rotated = turn_by(joint.axis, joint.position), joint.position != 0.0
        placement.x, placement.y, placement.z = turned(X_AXIS, turn), turned(Y_AXIS, turn), turned(UP, turn)
    else:
        placement.offset = joint.axis * joint.position


@kernel
def joint_state(world: World, fixture: Fixture, time: float) -> tuple[float, float]:
    """Its position and rate."""
    joint, t = joint_of(world, fixture), time - fixture.placement.since
    position = joint.position + joint.mean * t
    if t > 0.0 and joint.mean != 0.0:
        near = AT_LIMIT + abs(joint.mean) * 4e-16 * time  # the clock can't tell a shorter time
        position = joint.high if joint.mean > 0.0 and position > joint.high - near else position
        position = joint.low if joint.mean < 0.0 and position < joint.low + near else position
    return position, joint.rate + joint.acceleration * t


@kernel
def aim_chord(world: World, fixture: Fixture) -> None:
    """Make a piece that is about to be cut end on its true curve, unless it has brought the joint to a limit."""
    joint, t = joint_of(world, fixture), world.now - fixture.placement.since
    if joint.low < joint_state(world, fixture, world.now)[0] < joint.high:
        joint.mean = joint.rate + 0.5 * joint.acceleration * t


@inlined
def is_stopped(joint: Joint, way: float) -> bool:
    """Whether a limit keeps it from going one way."""
    return (way > 0.0 and joint.position >= joint.high) or (way < 0.0 and joint.position <= joint.low)


@kernel
def time_to_limit(world: World, joint: Joint, mean: float) -> float:
    """Long enough for the clock to tell, or a joint that is a rounding error away would never get there."""
    if mean == 0.0 or is_stopped(joint, mean):
        return INF
    return max(((joint.high if mean > 0.0 else joint.low) - joint.position) / mean, ROUNDING * world.now)
