"""The games, in the menu's order."""

from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

from carom.model.errors import unknown

if TYPE_CHECKING:
    from carom.games.shell.screen import Context, Screen

MENU = "menu"


class Game(NamedTuple):
    """`screen` is "module:Class" within this package. It is imported when the game is first shown."""

    title: str
    blurb: str
    screen: str

    def start(self, context: "Context") -> "Screen":
        module, name = self.screen.split(":")
        screen: Screen = getattr(import_module(f"carom.games.{module}"), name)(context)
        return screen


GAMES: dict[str, Game] = {
    "chipshot": Game(
        "Chipshot",
        "The keeper is off his line. Lob him, keep it under the bar, and build a streak.",
        "chipshot.screen:Chipshot",
    ),
    "pong": Game(
        "Pong",
        "Twenty levels of computer, or a friend. Steer the return, or switch on spin and bend it.",
        "pong.screen:Pong",
    ),
    "freekick": Game(
        "Free kick",
        "Curl it round the wall or straight in from a corner, then watch the replay.",
        "freekick.screen:FreeKick",
    ),
    "pool": Game(
        "Pool",
        "Eight-ball against the computer or a friend, with spin and a guide to the true paths.",
        "pool.screen:Pool",
    ),
    "lab": Game(
        "Lab",
        "Do 15° and 75° go equally far? Guess, watch, and find out why. Then change the air, the spin or gravity.",
        "lab.screen:Lab",
    ),
}


def game_named(name: str) -> str:
    """The key in GAMES for a name as it might be typed: "Free-Kick" is "freekick"."""
    key = "".join(filter(str.isalnum, name.lower()))
    if key not in GAMES:
        raise unknown("game", name, GAMES)
    return key
