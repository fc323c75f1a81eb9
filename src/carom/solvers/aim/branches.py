"""First guesses at the steep arcs that backspin and sidespin make possible.

Those spins turn with the heading. So vertical launches at all headings end on a ring, and leaning one moves
its end along its heading. Two leans put it as far from the ring's centre as the target is, and each has
one heading that puts it there. The lesser lean starts away from the target, and the spin brings it back.
"""

import cmath
import math

import numpy as np

from carom.model.checks import Array
from carom.solvers.aim.tracing import System

_HAIR = 1e-9
"""A level part that only sets the heading."""
_HEIGHT_STEPS, _HEIGHT_PRECISION = 6, 0.05
_LEAST_LEAN = 0.01
_DOUBT = 0.15
"""Of the ring's radius: the error of this picture, which holds only near the vertical."""


def steep_guesses(system: System, climb: float, log_time: float, *, both: bool) -> list[Array] | None:
    """Guesses at a time of flight, given one at the upward unknown. Unless `both`, only the lesser lean's.

    None means that no vertical launch is at the target's height at that time.
    """
    for _ in range(_HEIGHT_STEPS):
        ahead, jacobian = system(np.array([_HAIR, 0.0, climb, log_time]), False)
        if not (jacobian[2, 2] > 0 and jacobian[0, 0]):
            return None
        step = ahead[2] / jacobian[2, 2]
        if abs(step) < _HEIGHT_PRECISION:
            break
        climb -= max(-1.0, min(step, 1.0))
    else:
        return None
    behind = system(np.array([-_HAIR, 0.0, climb, log_time]), False)[0]
    # Level vectors are complex numbers here, as turning is then multiplying.
    one, other = complex(*ahead[:2]), complex(*behind[:2])
    target, per_lean = -(one + other) / 2, complex(*jacobian[:2, 0])
    drift, distance = (one - other) / 2 / per_lean, abs(target / per_lean)
    doubt = _DOUBT * abs(drift)
    if distance < abs(drift.imag) - (2 * doubt if both else doubt):
        return []
    half_chord = math.sqrt(max(distance**2 - drift.imag**2, 0.0))
    guesses = []
    for sign in (-1, 1) if both else (-1,):
        if (lean := sign * half_chord - drift.real) > (-doubt if both else 0.0):
            lean = max(lean, _LEAST_LEAN)
            level = cmath.rect(math.asinh(lean), cmath.phase(target) - cmath.phase((drift + lean) * per_lean))
            guesses.append(np.array([level.real, level.imag, climb, log_time]))
    return guesses
