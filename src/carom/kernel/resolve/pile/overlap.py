"""Holds a pile's overlaps within their bound, whatever its passes have left undone.

Balls travel straight in a step, and each is further off than its tangent plane. So a gap that is in bounds at both
ends of the step is so in between.
"""

from carom.kernel.dialect import inlined, kernel
from carom.kernel.state.ball import NONE
from carom.kernel.state.pile import Touch
from carom.kernel.state.scratch import Scratch
from carom.kernel.tolerances import DEEP_GIVE, PARTING_PASSES, PILE_OVERLAP, PILE_PUSH_OUT, ROOM_SHARE, SAME_GAP
from carom.kernel.vectors import ZERO, is_zero


@inlined
def _end_gap(scratch: Scratch, touch: Touch) -> float:
    return touch.gap + (scratch.grains[touch.first].travel - scratch.grains[touch.second].travel) @ touch.normal


@inlined
def _least_gap(touch: Touch) -> float:
    """A step may use only a share of the depth that is left."""
    start = min(touch.gap, 0.0)
    return start - max(ROOM_SHARE * (PILE_OVERLAP * touch.size + start), SAME_GAP * touch.size)


@kernel
def _part(scratch: Scratch, least_give: float, push_out: float) -> bool:
    """One pass. Returns whether it changed anything."""
    grains, touches, changed = scratch.grains, scratch.touches, False
    for index in range(scratch.touch_count):
        touch = touches[index]
        give = max(touch.give, least_give * touch.size)
        short = (1.0 - push_out) * min(touch.gap + give, 0.0) - give - _end_gap(scratch, touch)
        if short > 0.0:
            grain, other, shift = grains[touch.first], grains[touch.second], touch.normal * (short * touch.mass)
            grain.travel += shift * grain.inverse_mass
            other.travel -= shift * other.inverse_mass
            changed = True
    return changed


@kernel
def _in_bounds(scratch: Scratch) -> bool:
    for index in range(scratch.touch_count):
        if _end_gap(scratch, scratch.touches[index]) < _least_gap(scratch.touches[index]):
            return False
    return True


@kernel
def _try_travels(scratch: Scratch, step: float, least_give: float, push_out: float, most_passes: int) -> bool:
    for place in range(1, scratch.beyond_loose):
        scratch.grains[place].travel = scratch.grains[place].velocity * step
    for _ in range(most_passes):  # noqa: SIM110
        if not _part(scratch, least_give, push_out) or _in_bounds(scratch):
            return True
    return False


@kernel
def find_travels(scratch: Scratch, step: float, rounds: int, starved: bool) -> bool:
    """From the velocities, with their ends moved apart where they sink too far. Returns whether all are in bounds.

    Pushing overlaps out takes energy and room. Without those, it asks for less.
    """
    passes = PARTING_PASSES * rounds
    if rounds == 1 and _try_travels(scratch, step, DEEP_GIVE * starved, PILE_PUSH_OUT * (not starved), passes):
        return True
    if _try_travels(scratch, step, DEEP_GIVE, PILE_PUSH_OUT, passes):
        return True
    return rounds > 1 and _try_travels(scratch, step, DEEP_GIVE, 0.0, passes)


@kernel
def hardest_press(scratch: Scratch) -> int:
    """The touch at which a moving solid does the most work, or NONE."""
    hardest, most = NONE, 0.0
    for index in range(scratch.first_wall, scratch.touch_count):
        touch = scratch.touches[index]
        work = touch.push * (scratch.grains[touch.second].velocity @ touch.normal)
        if work > most:
            hardest, most = index, work
    return hardest


@kernel
def stop_sinking(scratch: Scratch) -> int:
    """The last resort: stop the balls that would sink too far. Returns a touch whose solid must stop too, or NONE."""
    stopping = True
    while stopping:
        stopping = False
        for index in range(scratch.touch_count):
            touch = scratch.touches[index]
            if not _end_gap(scratch, touch) < _least_gap(touch):
                continue
            grain, other = scratch.grains[touch.first], scratch.grains[touch.second]
            if index < scratch.first_wall:
                other.travel = other.velocity = ZERO
            elif is_zero(grain.travel):
                return index
            grain.travel = grain.velocity = ZERO
            stopping = True
    return NONE
