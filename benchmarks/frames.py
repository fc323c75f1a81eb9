"""The games' frames."""

import gc
import os
import time

import numpy as np

from benchmarks.timing import show
from carom.games.registry import GAMES, MENU

SECONDS = 45
"""Enough for the menu to show every game, and for Free kick to visit several spots."""


def _frame_times(name):
    """Input, two steps of play and the drawing."""
    import pygame

    from carom.games.shell.screen import Context
    from carom.games.window import FRAME, Window

    pygame.display.init()
    window, times = Window(Context(seed=1, demo=True), name), []
    window.frame(0)
    gc.freeze()  # as in real play
    for _ in range(round(SECONDS / FRAME)):
        start = time.process_time()
        window.frame(FRAME)
        times.append(time.process_time() - start)
    window.close()
    return times


def frames():
    """A frame's work in each game's demo, at 1280x720 under SDL's dummy driver (the target is 8 ms)"""
    os.environ.update(SDL_VIDEODRIVER="dummy", PYGAME_HIDE_SUPPORT_PROMPT="1")
    for name in (*GAMES, MENU):
        median, high, worst = 1e3 * np.percentile(_frame_times(name), (50, 99, 100))
        show(name, f"median {median:.1f} ms", f"99th percentile {high:.1f} ms", f"worst {worst:.1f} ms")
