"""The window and its loop."""

import gc
import os
import time
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from pathlib import Path

import pygame

from carom import InputError, warm_up
from carom.files.atomic import written_whole
from carom.games.menu import Menu
from carom.games.registry import GAMES, MENU
from carom.games.shell import footer, parts, theme
from carom.games.shell.balls import draw_ball, football
from carom.games.shell.canvas import PAGE, Canvas, Point
from carom.games.shell.question import Question
from carom.games.shell.screen import TICK, Context, Screen
from carom.games.shell.sound import drivers_hushed
from carom.games.shell.store import Store, user_file
from carom.games.shell.theme import HEIGHT, WIDTH

FRAME = 1 / 60
_LONGEST_FRAME = 0.25
"""s. After a longer stall, such as a drag of the window, the game goes on from where it was."""
_PREPARE_UNTIL, _PREPARE_AT_LEAST = 0.005, 0.001
"""s. A screen may paint ahead up to this far into a frame, and even in a late frame for a moment."""
_NOTICE_TIME = 5.0
_SMALLEST = (640, 360)
_REPEAT_DELAY_MS, _REPEAT_GAP_MS = 260, 25
_UNSEEN_DRIVERS = ("dummy", "offscreen", "evdev")
_PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".bmp")


class Window:
    """Shows one screen at a time, on a page that is scaled to fit."""

    def __init__(self, context: Context, first: str, size: tuple[int, int] = (WIDTH, HEIGHT)) -> None:
        self.context, self.running = context, True
        self.native = pygame.Window("Carom", size, resizable=True, allow_high_dpi=True)
        self.native.minimum_size = _SMALLEST
        icon = Canvas(pygame.Surface((64, 64), pygame.SRCALPHA), 1)
        draw_ball(icon, (32, 32), 30, football)
        self.native.set_icon(icon.surface)
        pygame.key.set_repeat(_REPEAT_DELAY_MS, _REPEAT_GAP_MS)
        context.speaker.muted = context.store.setting("muted") is True
        self._owed, self._notice, self._notice_left, self._fullscreen = 0.0, "", 0.0, False
        self._pointer: Point = (0, 0)
        self._menu: Menu | None = None
        self._last_game = ""
        self._fit()
        self.screen = Screen(context)
        self.question: Question | None = None
        self._open(first)

    @property
    def _front(self) -> Screen:
        """The screen that gets the input and the time."""
        return self.question or self.screen

    def _fit(self) -> None:
        self._size = width, height = self.native.get_surface().get_size()
        scale = min(width / WIDTH, height / HEIGHT)
        self._page = pygame.Rect(0, 0, max(round(WIDTH * scale), 1), max(round(HEIGHT * scale), 1))
        self._page.center = (width // 2, height // 2)
        corner = (-self._page.left / scale, -self._page.top / scale)
        self.canvas = Canvas(self.native.get_surface(), scale, corner)

    def run(self) -> None:
        """Play in real time until the player leaves."""
        last = time.perf_counter()
        while self.running:
            time.sleep(max(last + FRAME - time.perf_counter(), 0))
            # A frame that is nearly on time counts as exactly one, which keeps motion even.
            late = time.perf_counter() - last
            elapsed = FRAME if late < 1.5 * FRAME else late
            last += elapsed
            self.frame(min(elapsed, _LONGEST_FRAME))

    def frame(self, elapsed: float, *, draw: bool = True) -> None:
        """Take input, let `elapsed` seconds pass, and show the result."""
        start, events = time.perf_counter(), pygame.event.get()
        if self.native.get_surface().get_size() != self._size:
            self._fit()
        for event in self._meant(events):
            self._handle(event)
            self._ask()
        self._owed += elapsed
        while self._owed > TICK * (1 - 1e-6) and not self.context.wanted:
            self._owed -= TICK
            self._front.update(TICK)
        if self.context.wanted:
            self._open(self.context.wanted)
        self._notice_left -= elapsed
        if notice := self.context.notice or self.context.store.notice:
            self._notice, self._notice_left = notice, _NOTICE_TIME
            self.context.notice = self.context.store.notice = ""
        if draw:
            self.draw()
            deadline = max(start + _PREPARE_UNTIL, time.perf_counter() + _PREPARE_AT_LEAST)
            while self.screen.prepare(self.canvas) and time.perf_counter() < deadline:
                pass

    def _meant(self, events: list[pygame.Event]) -> Iterator[pygame.Event]:
        released = {event.key for event in events if event.type == pygame.KEYUP}
        for event, following in zip_longest(events, events[1:]):
            # A fast mouse reports many moves in a frame. Only the last of a run matters.
            passing = following and event.type == following.type == pygame.MOUSEMOTION
            # Repeats come from a timer, which runs on through a long frame although the key is already up.
            phantom = event.type == pygame.KEYDOWN and event.key in released & self.context.held
            if not (passing or phantom):
                yield event

    def _ask(self) -> None:
        if self.context.doubt is None:
            self.question = None
        elif self.question is None:
            self.screen.let_go()
            self.question = Question(self.context, self.context.doubt)

    def _open(self, name: str) -> None:
        self.screen.keep()
        self.context.store.save()
        self.context.wanted, self._owed = None, 0.0
        if name == MENU:
            self.screen = self._menu = self._menu or Menu(self.context)  # kept, as its previews are slow to paint
            self._menu.choose(self._last_game or self._menu.chosen)
        else:
            self._last_game = name
            self.screen = GAMES[name].start(self.context)
        self.native.title = "Carom" if name == MENU else f"{GAMES[name].title} - Carom"

    def _handle(self, event: pygame.Event) -> None:
        if event.type in (pygame.QUIT, pygame.WINDOWCLOSE):
            self.running = False
        elif event.type == pygame.KEYUP:
            self.context.held.discard(event.key)
        elif event.type == pygame.KEYDOWN:
            event = pygame.Event(event.type, event.dict, repeat=event.key in self.context.held)
            self.context.held.add(event.key)
            if not event.repeat:
                self._own_key(event.key)
        elif hasattr(event, "pos"):
            density = self._size[0] / self.native.size[0]
            point = (pygame.Vector2(event.pos) * density - self._page.topleft) / self.canvas.scale
            event = pygame.Event(event.type, {**event.dict, "pos": tuple(point)})
            self._pointer = event.pos
            clicked = event.type == pygame.MOUSEBUTTONDOWN and event.button == pygame.BUTTON_LEFT
            if clicked and (key := footer.key_at(self.canvas, self.hints(), event.pos)):
                for kind in (pygame.KEYDOWN, pygame.KEYUP):
                    self._handle(pygame.Event(kind, key=key, mod=0))
                return
        self._front.handle(event)

    def _own_key(self, key: int) -> None:
        if key == pygame.K_ESCAPE and not self._front.escape():
            if isinstance(self.screen, Menu):
                self.running = False
            else:
                self.context.wanted = MENU
        elif key == pygame.K_m:
            self.context.speaker.muted = not self.context.speaker.muted
            self.context.store.change("muted", self.context.speaker.muted)
        elif key == pygame.K_F11:
            self._fullscreen = not self._fullscreen
            if self._fullscreen:
                self.native.set_fullscreen(desktop=True)
            else:
                self.native.set_windowed()

    def hints(self) -> Sequence[footer.Hint]:
        sound = ("M", "unmute" if self.context.speaker.muted else "mute")
        leave = ("Esc", "quit" if isinstance(self.screen, Menu) else "back")
        return [*self._front.hints(), sound, ("F11", "window" if self._fullscreen else "full screen"), leave]

    def draw(self) -> None:
        canvas = self.canvas
        canvas.surface = self.native.get_surface()
        if self._page.size != self._size:
            canvas.surface.fill(theme.NIGHT)
        with canvas.clipped(PAGE):
            self.screen.draw(canvas)
            if self.question:
                self.question.draw(canvas)
            footer.draw(canvas, self.hints(), self._pointer)
            if self._notice_left > 0:
                parts.notice(canvas, self._notice)
        self.native.flip()

    def close(self) -> None:
        self.screen.keep()
        self.context.store.save()
        self.native.destroy()


def play(name: str, *, seed: int | None, demo: bool, frames: int | None, screenshot: Path | None) -> None:
    """Open a game or the menu, as the command line describes. Demos and counted runs keep no scores."""
    if frames is not None and frames < 0:
        raise InputError(f"--frames must be 0 or more, but is {frames}.")
    if screenshot is not None and screenshot.suffix.lower() not in _PICTURE_SUFFIXES:
        raise InputError(f"--screenshot must end in {', '.join(_PICTURE_SUFFIXES)}, but is {screenshot}.")
    if not _start_display(needed=frames is None and screenshot is None) and screenshot:
        frames = frames or 0
    warm_up()
    context = Context(seed, demo, Store(None if demo or frames is not None else user_file()))
    if frames is None:
        context.speaker.connect()
    window = Window(context, name, _first_size() if frames is None else (WIDTH, HEIGHT))
    try:
        if frames is None:
            gc.freeze()  # or a collection would now and then walk through every imported library, and drop frames
            window.run()
        else:
            window.frame(0)
            for _ in range(frames):
                if window.running:
                    window.frame(FRAME)
        if screenshot is not None:
            with written_whole(screenshot) as draft:
                pygame.image.save(window.canvas.surface, draft)
    finally:
        window.close()
        pygame.mixer.quit()
        pygame.display.quit()


def _start_display(*, needed: bool) -> bool:
    """Say whether anyone can see it. SDL falls back on an unseen driver, where a game would wait for ever."""
    try:
        with drivers_hushed():
            pygame.display.init()
        seen = pygame.display.get_driver() not in _UNSEEN_DRIVERS
        if seen or not needed or os.environ.get("SDL_VIDEODRIVER"):
            return seen
    except pygame.error:
        pass
    raise InputError(
        "There is no display to open a window on. Run this on a desktop, or get a picture without one: "
        "set SDL_VIDEODRIVER=dummy and add --demo --frames 300 --screenshot game.png."
    )


def _first_size() -> tuple[int, int]:
    """The page's own size, or less on a small desktop."""
    width, height = pygame.display.get_desktop_sizes()[0]
    scale = min(1, 0.95 * width / WIDTH, 0.88 * height / HEIGHT)
    return round(WIDTH * scale), round(HEIGHT * scale)
