"""`carom play`: the games."""

import os
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from carom.games.registry import GAMES, MENU, game_named


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class WindowOptions:
    """What every window takes."""

    seed: Annotated[int | None, Parameter(metavar="N")] = None
    """The same seed gives the same game."""
    demo: bool = False
    """Let it play itself. No score or setting is kept."""
    frames: Annotated[int | None, Parameter(metavar="N")] = None
    """Run this many frames of 1/60 s without waiting, then quit. No score or setting is kept."""
    screenshot: Annotated[Path | None, Parameter(metavar="FILE")] = None
    """Save the last frame as a .png, .jpg or .bmp."""

    def open(self, name: str) -> None:
        """Show a game, or the menu, until the player leaves."""
        os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
        from carom.games import window

        window.play(name, **asdict(self))


def play(
    game: Annotated[str | None, Parameter(help=f"One of {', '.join(GAMES)}.")] = None,
    /,
    *,
    window: WindowOptions = WindowOptions(),
) -> None:
    """Play a game. Without a name, choose one from the menu."""
    window.open(MENU if game is None else game_named(game))
