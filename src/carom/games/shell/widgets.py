"""Buttons, sliders and choices, for mouse and keyboard alike.

Tab gives a widget the keyboard: left and right then change it, up and down move on, and Enter presses it.
A click does not take the keyboard, so the arrows stay with the game.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Generic, TypeVar

import pygame

from carom.games.shell import theme
from carom.games.shell.canvas import Area, Canvas, Point, inside
from carom.games.shell.keys import ENTER_KEYS

T = TypeVar("T")
_LONG_STRIDE = 10
"""Steps that a slider takes for Page Up and Page Down."""
_NOTCH_PULL = 3
"""Page units within which a dragged knob drops into a notch."""


class Widget:
    """A control. One that is not `enabled` is drawn dim; one that is not `visible` is not drawn."""

    def __init__(self, label: str, area: Area) -> None:
        self.label, self.area = label, area
        self.enabled = self.visible = True

    def holds(self, point: Point) -> bool:
        return inside(self.area, point)

    def look(self) -> object:
        """All that changes how it is drawn."""
        return self.label, self.enabled, self.visible

    def press(self, point: Point) -> None:
        """The mouse went down on it."""
        self.activate()

    def drag(self, point: Point) -> None:
        """The mouse moved, having gone down on it."""

    def activate(self) -> None:
        """Enter was pressed."""

    def nudge(self, steps: int) -> None:
        """An arrow was pressed, or the wheel turned."""

    def draw(self, canvas: Canvas, hovered: bool) -> None:
        raise NotImplementedError

    def _ink(self, color: theme.Color) -> theme.Color:
        return color if self.enabled else theme.mixed(color, theme.PANEL, 0.65)


class Button(Widget):
    def __init__(self, label: str, area: Area, action: Callable[[], object], *, primary: bool = False) -> None:
        super().__init__(label, area)
        self.action, self.primary = action, primary

    def activate(self) -> None:
        self.action()

    def draw(self, canvas: Canvas, hovered: bool) -> None:
        face = theme.mixed(theme.GOLD if self.primary else theme.RAISED, theme.WHITE, 0.15 * hovered)
        canvas.box(self.area, self._ink(face), 9)
        ink, size = (theme.NIGHT, 19) if self.primary else (self._ink(theme.TEXT), 15)
        canvas.text(self.label, pygame.FRect(self.area).center, size, ink, anchor="center", bold=self.primary)


class Setting(Widget, Generic[T]):
    """A widget with a value. `set` tells the listeners of a change; assigning to `value` does not.

    A `guard` is handed each change, to make now, later or never.
    """

    def __init__(self, label: str, area: Area, value: T, on_change: Callable[[], object] | None) -> None:
        super().__init__(label, area)
        self.value = value
        self.listeners = [on_change] if on_change else []
        self.guard: Callable[[Callable[[], None]], None] = lambda change: change()

    def look(self) -> object:
        return super().look(), self.value

    def allowed(self, value: object) -> T:
        """The nearest value that it can take."""
        raise NotImplementedError

    def set(self, value: T) -> None:
        value = self.allowed(value)
        if value != self.value:
            self.guard(partial(self._change, value))

    def _change(self, value: T) -> None:
        self.value = value
        for listener in self.listeners:
            listener()


class Slider(Setting[float]):
    """`shown` formats the value: "{:.1f} m/s". An area about 44 high suits it.

    `notches` are values that the mouse finds easily and Enter steps through, each with its name or "".
    """

    def __init__(
        self,
        label: str,
        area: Area,
        value: float,
        span: tuple[float, float],
        *,
        step: float = 1,
        shown: str = "{:g}",
        notches: Mapping[float, str] | None = None,
        on_change: Callable[[], object] | None = None,
    ) -> None:
        super().__init__(label, area, value, on_change)
        self.span, self.step, self.shown = span, step, shown
        self.notches = notches or {}

    def allowed(self, value: object) -> float:
        if not isinstance(value, int | float) or (isinstance(value, float) and math.isnan(value)):
            return self.value
        low, high = self.span
        if low < value < high:
            value = round(round(value / self.step) * self.step, 9)
        return float(min(max(value, low), high))

    def point_of(self, value: float) -> tuple[float, float]:
        """Where the knob is at a value."""
        (left, top, width, height), (low, high) = self.area, self.span
        return left + 8 + (width - 16) * (value - low) / (high - low), top + height - 11

    def press(self, point: Point) -> None:
        self.drag(point)

    def drag(self, point: Point) -> None:
        (left, _, width, _), (low, high) = self.area, self.span
        near = (notch for notch in self.notches if abs(self.point_of(notch)[0] - point[0]) <= _NOTCH_PULL)
        self.set(next(near, low + (high - low) * (point[0] - left - 8) / (width - 16)))

    def activate(self) -> None:
        if self.notches:
            self.set(min((notch for notch in self.notches if notch > self.value), default=min(self.notches)))

    def nudge(self, steps: int) -> None:
        self.set(self.value + steps * self.step)

    def draw(self, canvas: Canvas, hovered: bool) -> None:
        left, top, width, _ = self.area
        label = f"{self.label}: {name}" if (name := self.notches.get(self.value)) else self.label
        canvas.text(label, (left + 2, top + 11), 14, self._ink(theme.MUTED))
        figure = self.shown.format(self.value).replace("-", "−")
        canvas.text(figure, (left + width - 2, top + 11), 15, self._ink(theme.TEXT), anchor="midright", bold=True)
        x, y = self.point_of(self.value)
        zero = self.point_of(max(self.span[0], 0))[0]
        canvas.box((left + 2, y - 3, width - 4, 6), self._ink(theme.EDGE), 3)
        for notch in self.notches:
            canvas.box((self.point_of(notch)[0] - 1, y - 7, 2, 14), self._ink(theme.EDGE))
        start = left + 2 if self.span[0] >= 0 else min(x, zero)
        canvas.box((start, y - 3, max(x, zero) - start, 6), self._ink(theme.GOLD), 3)
        knob = 9 if hovered else 8
        canvas.box((x - knob, y - knob, 2 * knob, 2 * knob), self._ink(theme.TEXT), knob)


class Choice(Setting[str]):
    """One of a few words: side by side, or between two arrows if `compact`.

    An area about 54 high suits it, or 32 without a label.
    """

    def __init__(
        self,
        label: str,
        area: Area,
        options: Sequence[str],
        *,
        value: str | None = None,
        compact: bool = False,
        on_change: Callable[[], object] | None = None,
    ) -> None:
        super().__init__(label, area, value or options[0], on_change)
        self.options, self.compact = list(options), compact

    def allowed(self, value: object) -> str:
        return value if isinstance(value, str) and value in self.options else self.value

    def cell_of(self, option: str) -> Area:
        left, top, width, height = self._strip
        each = width / len(self.options)
        return left + each * self.options.index(option), top, each, height

    @property
    def _strip(self) -> Area:
        left, top, width, height = self.area
        return (left, top + 23, width, height - 23) if self.label else self.area

    def press(self, point: Point) -> None:
        share = (point[0] - self.area[0]) / self.area[2]
        if self.compact:
            self.nudge(-1 if share < 0.3 else 1)
        else:
            self.set(self.options[min(int(share * len(self.options)), len(self.options) - 1)])

    def activate(self) -> None:
        self.nudge(1)

    def nudge(self, steps: int) -> None:
        index = self.options.index(self.value) + (1 if steps > 0 else -1)
        self.set(self.options[index % len(self.options)])

    def draw(self, canvas: Canvas, hovered: bool) -> None:
        strip = pygame.FRect(self._strip)
        canvas.text(self.label, (strip.left + 2, self.area[1] + 10), 14, self._ink(theme.MUTED))
        canvas.box(self._strip, self._ink(theme.mixed(theme.RAISED, theme.WHITE, 0.08 * hovered)), 8)
        if self.compact:
            canvas.text(self.value, strip.center, 14, self._ink(theme.TEXT), anchor="center", bold=True)
            for arrow, x in (("◂", strip.left + 13), ("▸", strip.right - 13)):
                canvas.text(arrow, (x, strip.centery - 1), 17, self._ink(theme.GOLD), anchor="center")
            return
        canvas.box(self.cell_of(self.value), self._ink(theme.TEXT), 8)
        for option in self.options:
            chosen, middle = option == self.value, pygame.FRect(self.cell_of(option)).center
            ink = theme.NIGHT if chosen else self._ink(theme.MUTED)
            canvas.text(option, middle, 14, ink, anchor="center", bold=chosen)


class Controls:
    """A screen's widgets, in the order that Tab visits them."""

    def __init__(self, *widgets: Widget) -> None:
        self.widgets = list(widgets)
        self.focus: Widget | None = None
        self.hovered: Widget | None = None
        self._dragged: Widget | None = None

    @property
    def _usable(self) -> list[Widget]:
        return [widget for widget in self.widgets if widget.visible and widget.enabled]

    def handle(self, event: pygame.Event) -> bool:
        """Act on an event, and say whether it was meant for a widget."""
        if event.type == pygame.KEYDOWN:
            return self._key(event)
        if event.type == pygame.MOUSEWHEEL and self.hovered in self._usable and event.y:
            self.hovered.nudge(event.y)
            return True
        if event.type not in (pygame.MOUSEMOTION, pygame.MOUSEBUTTONDOWN, pygame.MOUSEBUTTONUP):
            return False
        self.hovered = next((widget for widget in self._usable if widget.holds(event.pos)), None)
        dragged = self._dragged
        if event.type == pygame.MOUSEBUTTONDOWN and event.button == pygame.BUTTON_LEFT:
            dragged = self._dragged = self.hovered
            self.focus = dragged if self.focus else None
            if dragged:
                dragged.press(event.pos)
        elif event.type == pygame.MOUSEBUTTONUP:
            self._dragged = None
        elif dragged in self._usable:
            dragged.drag(event.pos)
        return dragged is not None

    def _key(self, event: pygame.Event) -> bool:
        strides = {
            pygame.K_LEFT: -1,
            pygame.K_RIGHT: 1,
            pygame.K_PAGEDOWN: -_LONG_STRIDE,
            pygame.K_PAGEUP: _LONG_STRIDE,
        }
        if event.key == pygame.K_TAB:
            self._move_focus(-1 if event.mod & pygame.KMOD_SHIFT else 1)
        elif self.focus not in self._usable:
            return False
        elif event.key in (pygame.K_UP, pygame.K_DOWN):
            self._move_focus(-1 if event.key == pygame.K_UP else 1)
        elif event.key in strides:
            self.focus.nudge(strides[event.key])
        elif event.key in ENTER_KEYS:
            if not event.repeat:
                self.focus.activate()
        else:
            return False
        return True

    def _move_focus(self, step: int) -> None:
        if usable := self._usable:
            start = usable.index(self.focus) if self.focus in usable else min(-step, 0)
            self.focus = usable[(start + step) % len(usable)]

    def let_go(self) -> bool:
        had, self._dragged = self._dragged is not None, None
        return had

    def release(self) -> bool:
        """Give the keyboard back to the game, and say whether a widget had it."""
        had, self.focus = self.focus in self._usable, None
        return had

    def look(self, *, but: Widget | None = None) -> object:
        """Equal for as long as `draw` would draw the same."""
        return self.focus, self.hovered, [(widget, widget.look()) for widget in self.widgets if widget is not but]

    def draw(self, canvas: Canvas, *, but: Widget | None = None) -> None:
        for widget in self.widgets:
            if widget.visible and widget is not but:
                widget.draw(canvas, widget is self.hovered and widget.enabled)
        if self.focus in self._usable:
            left, top, width, height = self.focus.area
            canvas.box((left - 5, top - 4, width + 10, height + 8), theme.BLUE, 12, outline=2)
