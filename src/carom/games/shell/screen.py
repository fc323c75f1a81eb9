"""What a game gives the window, and what it gets from it."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import pygame

from carom.games.shell.canvas import Canvas, Point
from carom.games.shell.footer import Hint
from carom.games.shell.sound import Speaker
from carom.games.shell.store import Store
from carom.games.shell.widgets import Controls, Setting

TICK = 1 / 120
"""s. Games always advance by this much, so that play is the same at any frame rate."""


class Doubt(NamedTuple):
    """An action that would throw a game away, and waits for the player's yes."""

    question: str
    loss: str
    action: Callable[[], object]


@dataclass
class Context:
    """What a screen may use. The defaults are silent and keep nothing.

    Attributes:
        seed: Gives the same game each time. None gives a new one.
        demo: Whether the game plays itself.
        held: The keys that are down.
        notice: Set it to show the player a line for a few seconds.
        wanted: Set it to a game's name to go there.
        doubt: What the player is being asked.
    """

    seed: int | None = None
    demo: bool = False
    store: Store = field(default_factory=Store)
    speaker: Speaker = field(default_factory=Speaker)
    held: set[int] = field(default_factory=set)
    notice: str = ""
    wanted: str | None = None
    doubt: Doubt | None = None

    def confirm(self, question: str, loss: str, action: Callable[[], object]) -> None:
        """Ask before an action, unless `loss`, which says what it would cost, is empty."""
        if loss:
            self.doubt = Doubt(question, loss, action)
        else:
            action()

    def remember(self, game: str, **settings: Setting[Any]) -> None:
        """Start widgets at their stored values, and store their changes."""
        for name, widget in settings.items():
            self._bind(f"{game}.{name}", widget)

    def _bind(self, key: str, widget: Setting[Any]) -> None:
        widget.value = widget.allowed(self.store.setting(key))
        widget.listeners.append(lambda: self.store.change(key, widget.value))


class Screen:
    """One game, or the menu. Widgets in `controls` see events first. Points are in page units.

    The window keeps Esc, M and F11 for itself, and draws the footer. `draw` must change nothing, and must
    call `self.controls.draw`.
    """

    def __init__(self, context: Context) -> None:
        self.context, self.controls = context, Controls()
        self.rng = random.Random(context.seed)

    @staticmethod
    def records(store: Store) -> str:
        """The player's own, for the menu."""
        return ""

    def keep(self) -> None:
        """Put an unfinished game in the store. The window calls it on leaving, and a game after each turn."""

    def let_go(self) -> bool:
        """Give up a drag that is under way, and say whether there was one."""
        return self.controls.let_go()

    def hints(self) -> Sequence[Hint]:
        """The keys to show in the footer."""
        return ()

    def update(self, dt: float) -> None:
        """Advance by `dt`, which is always TICK."""

    def draw(self, canvas: Canvas) -> None:
        raise NotImplementedError

    def prepare(self, canvas: Canvas) -> bool:
        """In a frame's spare time, paint a little of what will be needed soon. Say whether there is more."""
        return False

    def key_down(self, key: int) -> None:
        """A key was pressed."""

    def key_repeat(self, key: int) -> None:
        """A key was pressed, or is held and repeating."""

    def mouse_down(self, point: Point) -> None:
        """The left button went down."""

    def mouse_move(self, point: Point) -> None:
        """The mouse moved."""

    def mouse_up(self, point: Point) -> None:
        """The left button came up."""

    def wheel(self, steps: int) -> None:
        """The wheel turned, away from any widget."""

    def escape(self) -> bool:
        """Step back within the screen. False means that there is nothing left but to leave it."""
        return self.let_go() or self.controls.release()

    def handle(self, event: pygame.Event) -> None:
        if self.controls.handle(event):
            return
        if event.type == pygame.KEYDOWN:
            if not event.repeat:
                self.key_down(event.key)
            self.key_repeat(event.key)
        elif event.type == pygame.MOUSEWHEEL:
            self.wheel(event.y)
        elif event.type == pygame.MOUSEMOTION:
            self.mouse_move(event.pos)
        elif event.type == pygame.MOUSEBUTTONDOWN and event.button == pygame.BUTTON_LEFT:
            self.mouse_down(event.pos)
        elif event.type == pygame.MOUSEBUTTONUP and event.button == pygame.BUTTON_LEFT:
            self.mouse_up(event.pos)
