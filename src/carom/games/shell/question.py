"""The card that asks before a game is thrown away."""

from collections.abc import Sequence

import pygame

from carom.games.shell import parts, theme
from carom.games.shell.canvas import PAGE, Canvas
from carom.games.shell.footer import Hint
from carom.games.shell.keys import GO_KEYS
from carom.games.shell.screen import Context, Doubt, Screen
from carom.games.shell.theme import WIDTH
from carom.games.shell.widgets import Button, Controls

_CARD = (370, 250, 540, 190)


class Question(Screen):
    """It stands over a game, which waits. No key that plays a game says yes, so a hurried press loses nothing."""

    def __init__(self, context: Context, doubt: Doubt) -> None:
        super().__init__(context)
        self._doubt = doubt
        self.no = Button("Keep playing", (400, 364, 230, 48), self.escape, primary=True)
        self.yes = Button("Yes, start again", (650, 364, 230, 48), self._agree)
        self.controls = Controls(self.no, self.yes)

    def _agree(self) -> None:
        self.context.doubt = None
        self._doubt.action()

    def escape(self) -> bool:
        self.context.doubt = None
        return True

    def hints(self) -> Sequence[Hint]:
        return [("Space", "keep playing"), ("Y", "start again")]

    def key_down(self, key: int) -> None:
        if key == pygame.K_y:
            self._agree()
        elif key in (pygame.K_n, *GO_KEYS):
            self.escape()

    def draw(self, canvas: Canvas) -> None:
        canvas.box(PAGE, theme.faded(theme.NIGHT, 0.6))
        parts.panel(canvas, _CARD, 1)
        canvas.text(self._doubt.question, (WIDTH / 2, 292), 26, anchor="center", bold=True)
        canvas.text(self._doubt.loss, (WIDTH / 2, 330), 16, theme.MUTED, anchor="center")
        self.controls.draw(canvas)
