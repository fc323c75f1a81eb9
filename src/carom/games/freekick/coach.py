"""Finds a kick that scores, for the hint and the demo.

It practises as a player would: kick, see the miss, allow for it, and at last try it against the keeper.
Unlike `carom.aim`, that comes in steps small enough to spread over frames.
"""

import itertools
import math
from collections.abc import Generator
from dataclasses import replace
from random import Random

import numpy as np

import carom
from carom.games.freekick.attempt import Attempt, Outcome
from carom.games.freekick.keeper import BEAT
from carom.games.freekick.situations import (
    AIMS_DEG,
    BALL,
    CORNER,
    FREE_KICK,
    LIFTS_DEG,
    LOB,
    POWER_SHOT,
    Kick,
    Situation,
)

_POWERS = {FREE_KICK: (26, 28, 31), CORNER: (28, 31, 34, 37), POWER_SHOT: (35, 38), LOB: (29, 31, 34, 38)}
_CURLS = ((0.8, 0.2), (-0.8, 0.2), (0.6, 0.0), (-0.6, 0.0))
_BOOTS = {
    FREE_KICK: _CURLS,
    CORNER: ((1.0, 0.0), (-1.0, 0.0), (0.9, 0.4), (-0.9, 0.4)),
    POWER_SHOT: ((0.3, 0.2), (-0.3, 0.2), (0.0, 0.3), *_CURLS[:2]),
    LOB: ((0.0, -0.1), (0.3, -0.1), (-0.3, -0.1), (0.0, 0.0)),
}
_TARGETS = tuple((0.0, side * y, z) for side in (1, -1) for y, z in ((3.1, 2.05), (2.4, 2.15), (3.1, 1.2)))
_CORNER_TARGETS = tuple((0.0, y, z) for y in (-2.7, -2.0, 2.0, 2.7) for z in (0.9, 1.4, 1.8))
"""Farther from the frame, as a corner crosses the line at a shallow angle."""
_FIRST_LIFT_DEG = 18.0
_CORRECTIONS, _NEAR_ENOUGH = 12, 0.1
_TIMES = np.linspace(0, 5, 200)


def scoring_kick(situation: Situation, rng: Random) -> Generator[None, None, Kick | None]:
    """Yields after each small piece of work."""
    boots, targets = _BOOTS[situation.kind], _TARGETS
    if situation.kind == CORNER:
        boots = tuple(boot for boot in boots if boot[0] * situation.spot[1] > 0)  # those that swing in
        targets = _CORNER_TARGETS
    ideas = list(itertools.product(_POWERS[situation.kind], boots, targets))
    rng.shuffle(ideas)
    air = replace(situation.open_ground, ground=None)
    for power, boot, target in ideas:
        kick = yield from _on_target(situation, air, Kick(0, _FIRST_LIFT_DEG, power, boot), target)
        if kick is None:
            continue
        rehearsal = Attempt(situation, kick)
        while not (rehearsal.outcome or rehearsal.touched):
            yield
            rehearsal.advance(2 * BEAT)
        if rehearsal.outcome is Outcome.GOAL and not rehearsal.touched:
            return kick
    return None


def _on_target(
    situation: Situation, air: carom.Scene, kick: Kick, target: tuple[float, float, float]
) -> Generator[None, None, Kick | None]:
    way = complex(*(target - situation.start)[:2])
    for _ in range(_CORRECTIONS):
        yield
        path = carom.simulate(BALL, kick.launch(situation), air, until=_TIMES[-1]).sample(_TIMES).position
        # As a complex share of the way to the target: 1 is there, and the imaginary part is to the left.
        progress = (path - situation.start)[:, :2] @ (1, 1j) / way
        reached = np.maximum.accumulate(progress.real)
        left = np.interp(1, reached, progress.imag) * abs(way)
        high = np.interp(1, reached, path[:, 2]) - target[2]
        if math.hypot(left, high) < _NEAR_ENOUGH:
            return kick
        aim_deg = np.clip(kick.aim_deg + math.degrees(math.atan2(left, abs(way))), *AIMS_DEG)
        lift_deg = np.clip(kick.lift_deg - math.degrees(math.atan2(high, abs(way))), *LIFTS_DEG)
        kick = kick._replace(aim_deg=round(float(aim_deg), 1), lift_deg=round(float(lift_deg), 1))
    return None
