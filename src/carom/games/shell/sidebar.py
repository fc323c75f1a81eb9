"""The column of controls to the right of a game's stage."""

from carom.games.shell import parts, theme
from carom.games.shell.canvas import Area, Canvas
from carom.games.shell.theme import FOOTER, WIDTH
from carom.games.shell.widgets import Controls

STAGE: Area = (0, 0, 1060, FOOTER)
_COLUMN: Area = (STAGE[2], 0, WIDTH - STAGE[2], FOOTER)
_PANEL: Area = (1068, 14, 200, 660)


def row(top: float, height: float) -> Area:
    return 1082, top, 172, height


def draw(canvas: Canvas, controls: Controls) -> None:
    def draw_anew() -> None:
        canvas.box(_COLUMN, theme.NIGHT)
        parts.panel(canvas, _PANEL, 1)
        controls.draw(canvas)

    with canvas.clipped(_COLUMN):
        canvas.still(controls.look(), draw_anew, _COLUMN)
