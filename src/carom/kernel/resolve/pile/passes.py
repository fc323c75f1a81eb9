"""A pile's contact forces, by a few Gauss-Seidel passes from those of the last step.

Neighbours in the list of touches share balls, so each would wait for the last. The passes take turns among four
stretches of it, which the processor then works on at once.
"""

import math

from carom.kernel.dialect import inlined, kernel
from carom.kernel.state.pile import Grain, Touch
from carom.kernel.state.scratch import Scratch
from carom.kernel.tolerances import TINY
from carom.kernel.vectors import Vec, across, cross


@inlined
def _apply(grain: Grain, other: Grain, impulse: Vec, twist: Vec, torque: Vec) -> None:
    grain.velocity += impulse * grain.inverse_mass
    grain.spin += (twist * grain.radius + torque) * grain.inverse_inertia
    other.velocity -= impulse * other.inverse_mass
    other.spin += (twist * other.radius - torque) * other.inverse_inertia


@kernel
def apply_old_forces(scratch: Scratch) -> None:
    grains, touches = scratch.grains, scratch.touches
    for index in range(scratch.touch_count):
        touch = touches[index]
        if touch.load > 0.0:
            impulse, twist = touch.normal * touch.push + touch.grip, cross(touch.grip, touch.normal)
            _apply(grains[touch.first], grains[touch.second], impulse, twist, touch.torque)


@inlined
def _push_for(touch: Touch, relative: Vec) -> float:
    return max(touch.push + (touch.least_speed - relative @ touch.normal) * touch.mass, 0.0)


@inlined
def _press(grain: Grain, other: Grain, touch: Touch) -> bool:
    """Update the push alone. Returns whether the touch has any friction to update."""
    velocity, others, inverse_mass, other_inverse = (
        grain.velocity,
        other.velocity,
        grain.inverse_mass,
        other.inverse_mass,
    )
    push = _push_for(touch, velocity - others)
    impulse = touch.normal * (push - touch.push)
    touch.push = push
    grain.velocity, other.velocity = velocity + impulse * inverse_mass, others - impulse * other_inverse
    return push + touch.load > 0.0


@kernel
def _press_all(scratch: Scratch) -> int:
    """Returns the number of touches that it lists as `rubbing`."""
    grains, touches, rubbing = scratch.grains, scratch.touches, scratch.rubbing
    stretch, count = scratch.first_wall >> 2, 0
    for turn in range(scratch.touch_count):
        index = (turn & 3) * stretch + (turn >> 2) if turn < 4 * stretch else turn
        touch = touches[index]
        rubbing[count] = index
        count += _press(grains[touch.first], grains[touch.second], touch)
    return count


@inlined
def _within(vector: Vec, most: float) -> Vec:
    """As `limited`, without a branch that can't be foreseen."""
    return vector * min(most / math.sqrt(vector @ vector + TINY), 1.0)


@kernel
def _rub_all(scratch: Scratch, count: int) -> None:
    """Update push, friction and rolling resistance."""
    grains, touches, rubbing = scratch.grains, scratch.touches, scratch.rubbing
    for place in range(count):
        touch = touches[rubbing[place]]
        grain, other, normal = grains[touch.first], grains[touch.second], touch.normal
        relative = grain.velocity - other.velocity
        push = _push_for(touch, relative)
        slip = across(relative, normal) - cross(grain.spin * grain.radius + other.spin * other.radius, normal)
        grip = _within(touch.grip - slip * touch.grip_mass, touch.friction * push)
        torque = _within(touch.torque - (grain.spin - other.spin) * touch.turn_mass, touch.lever * push)
        added = grip - touch.grip
        _apply(grain, other, normal * (push - touch.push) + added, cross(added, normal), torque - touch.torque)
        touch.push = touch.load = push
        touch.grip, touch.torque = grip, torque


@kernel
def run_pile_passes(scratch: Scratch, passes: int) -> None:
    """Friction takes most of the time, and only every other pass sees to it."""
    for _ in range(passes // 2):
        _rub_all(scratch, _press_all(scratch))
