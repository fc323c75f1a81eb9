"""A round of ten balls. A goal moves play to a new spot; a miss is taken again."""

from dataclasses import replace
from random import Random
from typing import Annotated

import msgspec

from carom.games.freekick.attempt import Outcome
from carom.games.freekick.situations import (
    CORNER,
    FREE_KICK,
    GROUNDS,
    LOB,
    POWER_SHOT,
    WINDS,
    Kick,
    Situation,
    situation_of,
)

BALLS = 10
TOUR = "All in turn"
_TOUR = (FREE_KICK, POWER_SHOT, FREE_KICK, CORNER, LOB)


class KeptRound(msgspec.Struct):
    """An unfinished round, as the store keeps it. A `kick` that was `struck` is played again from the start."""

    seed: int
    outcomes: Annotated[list[str], msgspec.Meta(max_length=BALLS - 1)]
    helped: bool
    best_before: int
    kick: Kick
    struck: bool

    def __post_init__(self) -> None:
        if not set(self.outcomes) <= Outcome.__members__.keys():
            raise ValueError("No kick ends like this.")


class Round:
    """`kind`, `ground` and `wind` are the words that the player chooses. A `helped` round sets no record.

    `upcoming` is where the next goal moves play to. The `seed` gives all the spots. `best_before` is the record
    that stood when it began.
    """

    def __init__(self, kind: str, ground: str, wind: str, seed: int) -> None:
        self.kind, self.seed, self._rng = kind, seed, Random(seed)
        self.outcomes: list[Outcome] = []
        self.helped, self.best_before = False, 0
        self.situation, self.upcoming = self._spot(0), self._spot(1)
        self.set_weather(ground, wind)

    @property
    def goals(self) -> int:
        return self.outcomes.count(Outcome.GOAL)

    @property
    def over(self) -> bool:
        return len(self.outcomes) >= BALLS

    def set_weather(self, ground: str, wind: str) -> None:
        self._weather = (ground, wind)
        self.situation, self.upcoming = (
            replace(each, ground=GROUNDS[ground], wind_speed=WINDS[wind]) for each in (self.situation, self.upcoming)
        )

    def record(self, outcome: Outcome) -> None:
        self.outcomes.append(outcome)
        if outcome is Outcome.GOAL and not self.over:
            self.situation, self.upcoming = self.upcoming, self._spot(self.goals + 1)
            self.set_weather(*self._weather)

    def _spot(self, goals: int) -> Situation:
        return situation_of(_TOUR[goals % len(_TOUR)] if self.kind == TOUR else self.kind, self._rng)
