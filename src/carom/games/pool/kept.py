"""An unfinished frame, as the store keeps it."""

from typing import Annotated

import msgspec

import carom
from carom.games.pool.match import TABLE, Match, Spot, Stroke, Turn, put, spots_of
from carom.games.pool.rules import BLACK, GROUPS, WHITE, Standing

_TURNS_KEPT = 10
_BALLS = {WHITE, BLACK, *GROUPS["solids"], *GROUPS["stripes"]}


class _Turn(msgspec.Struct):
    spots: dict[str, Spot]
    standing: Standing
    stroke: Stroke

    def __post_init__(self) -> None:
        standing, (heading, power, tip) = self.standing, self.stroke
        on_cloth = all(abs(x) < TABLE.length and abs(y) < TABLE.width for x, y in self.spots.values())
        players = {standing.player, standing.solids or 0, standing.winner or 0} <= {0, 1}
        playable = abs(heading) < 1e6 and 0 <= power <= 100 and abs(complex(*tip)) <= 1 + 1e-9
        if not ({WHITE} < self.spots.keys() <= _BALLS and on_cloth and players and playable):
            raise ValueError("No frame stands like this.")

    def restored(self) -> Turn:
        world = carom.World(TABLE.scene)
        for name, spot in self.spots.items():
            put(world, name, spot)
        return Turn(world, self.standing, self.stroke)


class KeptFrame(msgspec.Struct):
    """The last of the `turns` is the present one. If it was `struck`, its shot is played again from the start."""

    turns: Annotated[list[_Turn], msgspec.Meta(min_length=1, max_length=_TURNS_KEPT + 1)]
    struck: bool
    shots: int
    levels: list[str]

    @classmethod
    def of(cls, match: Match, stroke: Stroke) -> "KeptFrame":
        struck = match.rolling and not match.replaying
        turns = match.history[-_TURNS_KEPT:] + [Turn(match.last_at_rest, match.standing, stroke)] * (not struck)
        plain = [_Turn(spots_of(turn.world), turn.standing, turn.stroke) for turn in turns]
        return cls(plain, struck, match.shots - struck, sorted(match.levels))

    def restored(self, *, practice: bool) -> tuple[Match, Stroke]:
        *history, now = (turn.restored() for turn in self.turns)
        if not (practice or all(BLACK in turn.spots for turn in self.turns)):
            raise carom.InputError("Eight-ball can't go on without the black.")
        match = Match(now.world, practice=practice, standing=now.standing)
        match.history, match.shots, match.levels = history, self.shots, set(self.levels)
        match.arranged = practice
        if self.struck:
            match.shoot(now.stroke)
        return match, now.stroke
