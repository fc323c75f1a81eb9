"""The computer's player. Geometry suggests strokes; copies of the world say what each would do.

It tries each idea once, then tries the best again with its own unsteady hand, and so prefers the pots
that it can really make. The number of trials is fixed, so a seed gives the same game on any machine.
"""

import itertools
import math
from collections.abc import Generator, Iterator
from random import Random
from typing import NamedTuple

import numpy as np

import carom
from carom.games.pool import rules
from carom.games.pool.match import RADIUS, TABLE, Spot, Stroke, is_free, nearest_allowed, put, spots_of
from carom.games.pool.rules import WHITE, Hand, Standing


class Level(NamedTuple):
    """Standard deviations of a stroke's heading, and of its power as a share."""

    heading_deg: float
    power: float


LEVELS = {"Beginner": Level(1.1, 0.08), "Club": Level(0.4, 0.04), "Pro": Level(0.08, 0.015)}

_POT_IDEAS, _OTHER_IDEAS, _FINALISTS, _RETRIES = 72, 48, 8, 8
_MOST_POTS = 6
_POWERS = (30, 62)
_SAFE_POWERS = (35, 75)
_BREAK_POWERS = (88, 100)
_TIPS = (-0.8, -0.4, 0.0, 0.5, 0.8)
_THROW_DEG = 0.35
"""Friction between the balls spoils the geometry by about this much."""
_MIRROR_DEG = 5.0
_THINNEST_CUT = math.cos(math.radians(78))
_LINED_UP = 0.28
"""m behind the contact, for ball in hand."""
_WIN, _POT, _FOUL, _POSITION = 400.0, 100.0, -120.0, 45.0
"""What outcomes are worth."""
_POCKETS = np.clip(
    [pocket.center[:2] for pocket in TABLE.pockets],
    (RADIUS / 2 - TABLE.length / 2, RADIUS / 2 - TABLE.width / 2),
    (TABLE.length / 2 - RADIUS / 2, TABLE.width / 2 - RADIUS / 2),
)
"""The points to aim at, which are in the pockets' mouths."""


class Plan(NamedTuple):
    """A stroke, and where to put the white first if it is in hand."""

    stroke: Stroke
    place: Spot | None = None


class _Pot(NamedTuple):
    ease: float
    start: Spot
    contact: Spot


def think(world: carom.World, standing: Standing, level: Level, rng: Random) -> Generator[None, None, Plan]:
    """Yields after each trial, and returns the stroke as the computer's hand will play it."""
    tried = []
    for plan in _ideas(world, standing, rng):
        tried.append((_worth(world, standing, plan), plan))
        yield
    finals = []
    for total, plan in sorted(tried, key=lambda trial: -trial[0])[:_FINALISTS]:
        for _ in range(_RETRIES):
            total += _worth(world, standing, _shaken(plan, level, rng))
            yield
        finals.append((total, plan))
    return _shaken(max(finals, key=lambda trial: trial[0])[1], level, rng)


def _shaken(plan: Plan, level: Level, rng: Random) -> Plan:
    heading, power, tip = plan.stroke
    power = min(power * rng.gauss(1, level.power), 100)
    return Plan(Stroke(rng.gauss(heading, level.heading_deg), power, tip), plan.place)


def _worth(world: carom.World, standing: Standing, plan: Plan) -> float:
    if plan.place:
        world = world.copy()
        put(world, WHITE, plan.place)
    trial = plan.stroke.played_on(world)
    after = rules.after_eight_ball(standing, world.names, rules.report_of(trial.run()))
    if after.winner is not None:
        return _WIN if after.winner == standing.player else -_WIN
    if after.fault:
        return _FOUL
    spots = spots_of(trial)
    next_pot = max((pot.ease for pot in _pots(spots, after.targets(spots))), default=0)
    return _POT + _POSITION * next_pot if after.player == standing.player else -_POSITION * next_pot


def _ideas(world: carom.World, standing: Standing, rng: Random) -> Iterator[Plan]:
    spots = spots_of(world)
    if standing.breaking:
        yield from _breaks(world, spots, rng)
        return
    targets, in_hand = standing.targets(spots), standing.hand is Hand.ANYWHERE
    pots = sorted(_pots(spots, targets, in_hand=in_hand), reverse=True)
    if in_hand:
        pots = [pot for pot in pots if is_free(world, WHITE, pot.start)]
    for _, start, contact in itertools.islice(itertools.cycle(pots[:_MOST_POTS]), _POT_IDEAS):
        heading = rng.gauss(heading_to(start, contact), _THROW_DEG)
        yield Plan(Stroke(heading, rng.uniform(*_POWERS), (0, rng.choice(_TIPS))), start if in_hand else None)
    for index in range(_OTHER_IDEAS + (0 if pots else _POT_IDEAS)):
        x, y = spots[rng.choice(targets)]
        if index % 2:  # by a cushion: at the ball's mirror image, roughly, as a cushion is no true mirror
            long, wide = TABLE.length - 2 * RADIUS, TABLE.width - 2 * RADIUS
            image = rng.choice([(long - x, y), (-long - x, y), (x, wide - y), (x, -wide - y)])
            heading = rng.gauss(heading_to(spots[WHITE], image), _MIRROR_DEG)
        else:
            heading = heading_to(spots[WHITE], (rng.gauss(x, RADIUS), rng.gauss(y, RADIUS)))
        yield Plan(Stroke(heading, rng.uniform(*_SAFE_POWERS)))


def _breaks(world: carom.World, spots: dict[str, Spot], rng: Random) -> Iterator[Plan]:
    for _ in range(_FINALISTS):
        place = (TABLE.head_spot[0], rng.uniform(-1, 1) * TABLE.width / 4)
        start = place if is_free(world, WHITE, place) else spots[WHITE]
        yield Plan(Stroke(heading_to(start, TABLE.foot_spot), rng.uniform(*_BREAK_POWERS)), start)


def heading_to(start: Spot, end: Spot) -> float:
    return math.degrees(math.atan2(end[1] - start[1], end[0] - start[0]))


def _pots(spots: dict[str, Spot], targets: list[str], *, in_hand: bool = False) -> list[_Pot]:
    """Every direct pot with nothing in the way, and its ease from 0 to 1. Points are complex numbers."""
    others = np.array([complex(*spot) for name, spot in spots.items() if name != WHITE])
    balls = np.array([complex(*spots[name]) for name in targets if name in spots]).reshape(-1, 1)
    to_pocket = _POCKETS @ (1, 1j) - balls
    line = np.exp(1j * np.angle(to_pocket))
    contact = balls - 2 * RADIUS * line
    start = contact - _LINED_UP * line if in_hand else np.full_like(contact, complex(*spots[WHITE]))
    cut = np.cos(np.angle((contact - start) / line))
    ease = cut**2 / (1 + abs(to_pocket) * (0.5 + abs(contact - start)))
    possible = cut > _THINNEST_CUT
    for origin, end in ((start, contact), (balls, balls + to_pocket)):
        # Each other ball's place along and across the way.
        seen = (others - origin[..., None]) * np.exp(-1j * np.angle(end - origin))[..., None]
        between = (seen.real > 0) & (seen.real < abs(end - origin)[..., None])
        possible &= ~(between & (abs(seen.imag) < 2 * RADIUS)).any(axis=-1)
    found = zip(ease[possible].tolist(), start[possible].tolist(), contact[possible].tolist(), strict=True)
    return [_Pot(e, nearest_allowed((a.real, a.imag), Hand.ANYWHERE), (b.real, b.imag)) for e, a, b in found]
