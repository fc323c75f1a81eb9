"""The game playing itself: take aim, kick, and watch every other goal again."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from carom.games.shell.screen import TICK

if TYPE_CHECKING:
    from carom.games.freekick.screen import FreeKick


def _pause(seconds: float) -> Iterator[None]:
    yield from (None for _ in range(round(seconds / TICK)))


def perform(game: "FreeKick") -> Iterator[None]:
    """Yields once a tick."""
    while True:
        game.hint()
        while game.coaching:
            yield
        yield from _pause(0.6)
        game.kick()
        while game.film and not game.film.finished:
            yield
        if len(game.round.outcomes) % 2:
            game.toggle_replay()
            while game.replay and game.replay.time < game.replay.end:
                yield
            yield from _pause(1.0)
        game.go_on()
        if game.shows_card:
            yield from _pause(3.0)
            game.go_on()
        yield
