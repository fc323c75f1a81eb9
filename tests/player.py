"""Plays the games through the real loop, with events posted to SDL's queue. Points are in page units."""

import os
from unittest import mock

os.environ["SDL_VIDEODRIVER"] = os.environ["SDL_AUDIODRIVER"] = "dummy"

import pygame

from carom.games.shell.canvas import Canvas
from carom.games.shell.screen import Context
from carom.games.shell.sound import Speaker
from carom.games.shell.store import Store
from carom.games.window import FRAME, Window


class Listener(Speaker):
    """Keeps each (tone, strength) that was played."""

    def __init__(self):
        super().__init__()
        self.heard = []

    def play(self, tone, strength=1.0):
        if not self.muted:
            self.heard.append((tone, strength))


class Player:
    """Use it in a `with`. It keeps scores only in `store`, a path. Frames are drawn only by `look`."""

    def __init__(self, game, *, seed=1, demo=False, store=None, size=(1280, 720)):
        pygame.display.init()
        self.context = Context(seed, demo, Store(store), Listener())
        self.heard = self.context.speaker.heard
        self.window = Window(self.context, game, size)
        pygame.event.clear()
        self.window.frame(0)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.window.close()

    @property
    def screen(self):
        return self.window.screen

    def post(self, kind, **fields):
        pygame.event.post(pygame.Event(kind, fields))
        self.window.frame(0, draw=False)

    def hold(self, key, mod=0):
        self.post(pygame.KEYDOWN, key=key, mod=mod)

    def release(self, key):
        self.post(pygame.KEYUP, key=key, mod=0)

    def press(self, *keys, mod=0):
        for key in keys:
            self.hold(key, mod)
            self.release(key)

    def _pixel(self, point):
        scale, (width, height) = self.window.canvas.scale, self.window.native.size
        return (point[0] - 640) * scale + width / 2, (point[1] - 360) * scale + height / 2

    def move(self, point):
        self.post(pygame.MOUSEMOTION, pos=self._pixel(point), rel=(0, 0), buttons=(0, 0, 0))

    def drag(self, start, *path):
        self.move(start)
        self.post(pygame.MOUSEBUTTONDOWN, pos=self._pixel(start), button=1)
        for point in path:
            self.move(point)
        self.post(pygame.MOUSEBUTTONUP, pos=self._pixel((start, *path)[-1]), button=1)

    def click(self, target):
        """Click a point, or the middle of a widget."""
        self.drag(pygame.FRect(target.area).center if hasattr(target, "area") else target)

    def slide(self, slider, value):
        self.drag(slider.point_of(slider.value), slider.point_of(value))

    def choose(self, choice, option):
        for _ in choice.options:
            if choice.value != option:
                self.click(choice if choice.compact else pygame.FRect(choice.cell_of(option)).center)
        assert choice.value == option

    def wait(self, seconds, *, fps=60):
        for _ in range(round(seconds * fps)):
            self.window.frame(1 / fps, draw=False)

    def wait_until(self, condition, *, seconds=60):
        for _ in range(round(seconds / FRAME)):
            if condition():
                return
            self.window.frame(FRAME, draw=False)
        raise AssertionError(f"Still waiting after {seconds} s of play.")

    def resize(self, size):
        self.window.native.size = size
        self.window.frame(0, draw=False)

    def read(self):
        """Draw a frame afresh, and return its words, with a line for each piece."""
        self.window.canvas._stills.clear()
        with mock.patch.object(Canvas, "text", autospec=True, side_effect=Canvas.text) as text:
            self.window.draw()
        return "\n".join(call.args[1] for call in text.call_args_list)

    def look(self, path=None):
        """Draw a frame, and return its pixels by column and row. With a path, save it too."""
        self.window.draw()
        if path:
            pygame.image.save(self.window.native.get_surface(), path)
        return pygame.surfarray.array3d(self.window.native.get_surface())
