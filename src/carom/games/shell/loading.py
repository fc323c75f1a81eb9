"""The screen that shows while the engine compiles."""

import gc
import logging
import math
import threading
from functools import cache

import carom
from carom.games.shell import theme
from carom.games.shell.balls import UNTURNED, draw_ball, football, turned
from carom.games.shell.canvas import PAGE, Canvas
from carom.games.shell.screen import Context, Screen
from carom.games.shell.theme import WIDTH


@cache
def _settle() -> None:
    _ = carom.aim, carom.World  # their imports, with SciPy's, would stall a frame
    gc.freeze()  # or a collection would now and then walk through all of Numba and SciPy, and drop frames


class Loading(Screen):
    """Warms the engine on a thread, then asks for the screen named `then`."""

    def __init__(self, context: Context, then: str) -> None:
        super().__init__(context)
        self._then, self._time, self.compiling = then, 0.0, False
        self._error: Exception | None = None
        self.thread = threading.Thread(target=self._warm, daemon=True)
        self.thread.start()

    def _warm(self) -> None:
        logger, listener = logging.getLogger("carom"), logging.Handler()
        level = logger.level
        listener.addFilter(self._hear)
        logger.addHandler(listener)
        logger.setLevel(min(logger.getEffectiveLevel(), logging.INFO))
        try:
            carom.warm_up()
            _settle()
        except Exception as error:  # raised again on the window's thread
            self._error = error
        finally:
            logger.removeHandler(listener)
            logger.setLevel(level)

    def _hear(self, record: logging.LogRecord) -> bool:
        self.compiling = True
        return False

    def update(self, dt: float) -> None:
        self._time += dt
        if not self.thread.is_alive():
            if self._error:
                raise self._error
            self.context.wanted = self._then

    def draw(self, canvas: Canvas) -> None:
        middle, hop = WIDTH / 2, abs(math.sin(3 * self._time))
        canvas.box(PAGE, theme.PANEL)
        canvas.glow((middle, 342), 56, theme.faded(theme.BLACK, 0.8 - 0.5 * hop), squash=0.2)
        draw_ball(canvas, (middle, 310 - 110 * hop), 30, football, turned(UNTURNED, (0, 4, 0), self._time))
        title = "Compiling the physics for this computer" if self.compiling else "Warming up"
        canvas.text(title, (middle, 410), 26, anchor="center", bold=True)
        if self.compiling:
            detail = f"Only the first run has to wait for this.   {self._time:.0f} s"
            canvas.text(detail, (middle, 450), 17, theme.MUTED, anchor="center")
