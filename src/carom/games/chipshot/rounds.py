"""Random layouts, each with a kick that is known to score."""

import random
from collections.abc import Generator
from typing import NamedTuple

import carom
from carom.games.chipshot.rules import BALL, BAR_HEIGHT, TOP_SPEED, Attempt, Kick, Layout, Outcome

SPEED_STEP, ANGLE_STEP = 0.1, 0.5
"""The sliders' steps. A solution lies on them."""
_GOAL_SPAN = (16.0, 25.0)
_HARDEST_STREAK = 8
_STRONGEST_WIND = 5.0
_ANGLES = (42, 36, 48, 30, 55)
_LEEWAY = 2 * SPEED_STEP
"""m/s either way that must score too, so that no round needs a perfect kick."""
_MOST_LAYOUTS = 100


class Round(NamedTuple):
    layout: Layout
    solution: Kick


Search = Generator[None, None, Round]
"""It pauses after each trial, so that a game can spread the work over frames."""


def search(rng: random.Random, *, real: bool, streak: int) -> Search:
    for _ in range(_MOST_LAYOUTS):
        layout = _random_layout(rng, real, streak)
        if solution := (yield from _solve(layout)):
            return Round(layout, solution)
    raise carom.CaromError(f"None of {_MOST_LAYOUTS} Chipshot layouts could be scored.")


def _random_layout(rng: random.Random, real: bool, streak: int) -> Layout:
    """As the streak grows, the keeper stays nearer his line and the wind gets up."""
    hard = min(streak / _HARDEST_STREAK, 1)
    goal = rng.uniform(*_GOAL_SPAN)
    off_line = rng.uniform(5.5, 8.5) - 3 * hard + 2 * real
    wind = rng.uniform(-1, 1) * _STRONGEST_WIND * (1 + hard) / 2 * real
    return Layout(round(goal - off_line, 1), round(goal, 1), real, round(wind, 1))


def _solve(layout: Layout) -> Generator[None, None, Kick | None]:
    targets = ((layout.goal, 0, 0.35 * BAR_HEIGHT), (layout.goal - 1, 0, BALL.radius))
    for target in targets:
        for angle in _ANGLES:
            yield
            try:
                launch = carom.aim(BALL, target, elevation_deg=angle, scene=layout.open_field)[0]
            except carom.OutOfReach:
                continue
            kick = Kick(round(launch.speed, 1), angle)
            if kick.speed <= TOP_SPEED and (yield from _scores_with_leeway(layout, kick)):
                return kick
    return None


def _scores_with_leeway(layout: Layout, kick: Kick) -> Generator[None, None, bool]:
    for error in (0, -_LEEWAY, _LEEWAY):
        yield from (None, None)  # a frame is two ticks, and has room for one trial
        if Attempt(layout, kick._replace(speed=kick.speed + error)).finish() is not Outcome.GOAL:
            return False
    yield
    return True
