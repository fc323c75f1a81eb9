"""Anti-aliased drawing in page units, at whatever resolution the window has.

A colour with a fourth part is blended. Text, boxes, glows and layers are cached until the size changes.
"""

import math
from collections import OrderedDict
from collections.abc import Callable, Generator, Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple, TypeVar

import numpy as np
import pygame
from numpy.typing import NDArray

from carom.games.shell import raster, theme
from carom.games.shell.jobs import Job
from carom.games.shell.theme import HEIGHT, WIDTH, Color

T = TypeVar("T")
Point = Sequence[float] | NDArray[Any]
Points = Sequence[Point] | NDArray[Any]
Area = tuple[float, float, float, float]
"""Left, top, width and height."""

PAGE: Area = (0, 0, WIDTH, HEIGHT)
_MOST_SPRITES, _MOST_LAYERS = 800, 16
_BAND_PIXELS = 40_000
"""How much of a layer is cleared or shrunk in one piece of work."""
_FINE_PIXELS = 2_600
"""A layer is painted at twice its size and shrunk, unless the page is wider than this already."""
_FARTHEST = 20_000
"""Pixels. Points are kept this near, as pygame's cost grows with a shape's size even off screen."""


def inside(area: Area, point: Point) -> bool:
    return pygame.FRect(area).collidepoint(point[0], point[1])


class Layer(NamedTuple):
    """Still art, which is painted once for each key. A `clear` layer lets what is behind it show.

    If `paint` is a generator, `Canvas.prepare` can spread its work over frames.
    """

    key: Hashable
    paint: Callable[["Canvas"], Iterator[None] | None]
    area: Area = PAGE
    clear: bool = False


class Canvas:
    """A surface on which `scale` pixels stand for one page unit, and whose corner is `origin` on the page."""

    def __init__(self, surface: pygame.Surface, scale: float, origin: Point = (0, 0)) -> None:
        self.surface, self.scale = surface, scale
        self._left, self._top = round(origin[0] * scale), round(origin[1] * scale)
        self._sprites: OrderedDict[Hashable, pygame.Surface] = OrderedDict()
        self._layers: OrderedDict[Hashable, Job[pygame.Surface]] = OrderedDict()
        self._spare_sheets: dict[tuple[int, int], pygame.Surface] = {}
        self._stills: dict[Area, tuple[object, pygame.Surface]] = {}

    def pixel(self, point: Point) -> tuple[float, float]:
        return float(point[0] * self.scale - self._left), float(point[1] * self.scale - self._top)

    def pixel_rect(self, area: Area) -> pygame.Rect:
        left, top = map(round, self.pixel(area[:2]))
        return pygame.Rect(left, top, max(round(area[2] * self.scale), 1), max(round(area[3] * self.scale), 1))

    def sprite(self, key: Hashable, make: Callable[[], pygame.Surface]) -> pygame.Surface:
        """What `make` returned when this key was last asked for."""
        return _cached(self._sprites, _MOST_SPRITES, key, make)

    def blit(self, sprite: pygame.Surface, at: Point, anchor: str = "center") -> None:
        """`anchor` names the point of the sprite that goes at `at`, as pygame.Rect does: "midleft"."""
        x, y = self.pixel(at)
        if max(abs(x), abs(y)) < _FARTHEST:
            self.surface.blit(sprite, sprite.get_rect(**{anchor: (round(x), round(y))}))

    def layer(self, layer: Layer) -> None:
        self.surface.blit(self._job_of(layer).finish(), self.pixel_rect(layer.area))

    def prepare(self, layers: Iterable[Layer]) -> bool:
        """Paint a little of the first layer that is unfinished, and say whether there was one."""
        return any(self._job_of(layer).step() for layer in layers)

    def _job_of(self, layer: Layer) -> Job[pygame.Surface]:
        size = self.pixel_rect(layer.area).size
        return _cached(self._layers, _MOST_LAYERS, (layer.key, size), lambda: Job(self._painting(layer, size)))

    def _painting(self, layer: Layer, size: tuple[int, int]) -> Generator[None, None, pygame.Surface]:
        fine, (width, height) = 1 if self.scale * WIDTH > _FINE_PIXELS else 2, size
        flags, rows = pygame.SRCALPHA if layer.clear else 0, max(_BAND_PIXELS // width, 1)
        bands = [pygame.Rect(0, top, width, min(rows, height - top)) for top in range(0, height, rows)]
        spares = {} if layer.clear else self._spare_sheets  # a new sheet of a page's size takes most of a frame
        sheet = spares.pop(size, None) or pygame.Surface((width * fine, height * fine), flags, 32)
        sheet_bands = [sheet.subsurface([side * fine for side in band]) for band in bands]
        for band in sheet_bands:
            yield
            band.fill((128, 128, 128, 0) if layer.clear else theme.NIGHT)
        yield from layer.paint(Canvas(sheet, self.scale * fine, layer.area[:2])) or ()
        picture = pygame.Surface(size, flags, 32)
        for band, place in zip(sheet_bands, bands, strict=True):
            yield
            pygame.transform.smoothscale(band, place.size, picture.subsurface(place))
        spares[size] = sheet
        return picture

    def still(self, key: object, draw: Callable[[], None], area: Area = PAGE) -> None:
        """Call `draw`, which must cover the area, only if the key has changed. Else repeat what it drew."""
        rect = self.pixel_rect(area).clip(self.surface.get_rect())
        if area in self._stills and self._stills[area][0] == key:
            self.surface.blit(self._stills[area][1], rect)
        else:
            draw()
            kept = self._stills[area][1] if area in self._stills else pygame.Surface(rect.size, 0, 32)
            kept.blit(self.surface, (0, 0), rect)
            self._stills[area] = key, kept

    @contextmanager
    def clipped(self, area: Area) -> Iterator[None]:
        before = self.surface.get_clip()
        self.surface.set_clip(self.pixel_rect(area).clip(before))
        try:
            yield
        finally:
            self.surface.set_clip(before)

    def text(
        self,
        words: str,
        at: Point,
        size: float = 16,
        color: Color = theme.TEXT,
        *,
        anchor: str = "midleft",
        bold: bool = False,
        wrap: float = 0,
    ) -> float:
        """Write, in lines no longer than `wrap` if that is given, and return the width."""
        sprite = self._lettering(words, size, color, bold, wrap)
        sprite.set_alpha(color[3] if len(color) > 3 else 255)
        self.blit(sprite, at, anchor)
        return sprite.get_width() / self.scale

    def _lettering(self, words: str, size: float, color: Color, bold: bool, wrap: float) -> pygame.Surface:
        font, longest = theme.font(round(size * self.scale), bold), round(wrap * self.scale)
        return self.sprite(
            (words, font, color[:3], longest), lambda: font.render(words, True, color[:3], None, longest)
        )

    def text_size(self, words: str, size: float, *, wrap: float) -> tuple[float, float]:
        width, height = self._lettering(words, size, theme.TEXT, False, wrap).get_size()
        return width / self.scale, height / self.scale

    def text_width(self, words: str, size: float = 16, *, bold: bool = False) -> float:
        return theme.font(round(size * self.scale), bold).size(words)[0] / self.scale

    def box(self, area: Area, color: Color, radius: float = 0, *, outline: float = 0) -> None:
        """A rectangle with rounded corners; with `outline`, only a border of that width."""
        rect = self.pixel_rect(area)
        if radius == 0 and outline == 0 and len(color) == 3:
            self.surface.fill(color, rect.clip(self.surface.get_clip()))
            return
        shape = (rect.size, color, radius * self.scale, outline * self.scale)
        self.surface.blit(self.sprite(shape, lambda: raster.rounded_box(*shape)), rect)

    def ring(self, center: Point, radius: float, color: Color, width: float = 1.5) -> None:
        """For a size that recurs: unlike `circle`, it is cached."""
        self.box((center[0] - radius, center[1] - radius, 2 * radius, 2 * radius), color, radius, outline=width)

    def gradient(self, area: Area, *colors: Color) -> None:
        """Evenly spaced colours from top to bottom. It is not cached, so it belongs in a layer."""
        rect = self.pixel_rect(area)
        seen = rect.clip(self.surface.get_clip())
        if seen:
            stops = np.array([(*color, 255)[:4] for color in colors])
            rows = np.linspace(0, len(colors) - 1, rect.height)[seen.top - rect.top :][: seen.height]
            column = np.stack([np.interp(rows, np.arange(len(colors)), part) for part in stops.T], axis=-1)
            self.surface.blit(pygame.transform.scale(raster.surface_of(column[:, None]), seen.size), seen)

    def glow(self, center: Point, radius: float, color: Color, *, squash: float = 1) -> None:
        """A soft spot of light, or of shadow. `squash` is its height over its width."""
        width = max(round(2 * radius * self.scale), 2)
        size = (width, max(round(width * squash), 2))
        sprite = self.sprite(("glow", size, color[:3]), lambda: raster.soft_spot(size, color))
        sprite.set_alpha(color[3] if len(color) > 3 else 255)
        self.blit(sprite, center)

    def circle(self, center: Point, radius: float, color: Color, *, outline: float = 0) -> None:
        reach, width = radius * self.scale, max(round(outline * self.scale), 1) if outline else 0
        x, y = self.pixel(center)
        if len(color) == 3 and max(abs(x), abs(y)) < _FARTHEST:  # the usual case, without a pen's cost
            pygame.draw.aacircle(self.surface, color, (x, y), max(reach, 1), width)
            return
        with self._pen([center], reach, color) as (surface, points):
            pygame.draw.aacircle(surface, color, points[0], max(reach, 1), width)

    def polygon(self, corners: Points, color: Color) -> None:
        with self._pen(corners, 0, color) as (surface, points):
            raster.smooth_polygon(surface, color, points)

    def line(self, path: Points, color: Color, width: float = 1, *, round_ends: bool = False) -> None:
        """A line through two or more points."""
        if len(path) < 2:
            return
        pixels = width * self.scale
        with self._pen(path, pixels, color) as (surface, points):
            raster.stroke(surface, color, points, np.full(len(points), pixels))
            for end in points if round_ends else ():
                pygame.draw.aacircle(surface, color, end, max(pixels / 2, 1))

    def limb(self, start: Point, end: Point, color: Color, width: float) -> None:
        """A short, thick, opaque line with round ends. It is much cheaper than `line`."""
        first, second = pygame.Vector2(self.pixel(start)), pygame.Vector2(self.pixel(end))
        radius = max(width * self.scale / 2, 1)
        for center in (first, second):
            pygame.draw.aacircle(self.surface, color, center, radius)
        if first != second:
            side = (second - first).normalize().rotate(90) * (radius - 0.5)
            corners = (first + side, second + side, second - side, first - side)
            raster.smooth_polygon(self.surface, color, [tuple(corner) for corner in corners])

    def trail(self, path: Points, color: Color, width: float) -> None:
        """A streak that widens from nothing, at its first point, to `width`."""
        if len(path) >= 2:
            with self._pen(path, width * self.scale, color) as (surface, points):
                raster.stroke(surface, color, points, np.linspace(0, width * self.scale, len(points)))

    def dots(self, path: Points, color: Color, radius: float = 2, *, gap: float = 12) -> None:
        """Evenly spaced dots along a path."""
        if len(path) < 2:
            return
        points = np.clip(np.asarray(path, dtype=float), -WIDTH, 2 * WIDTH)
        along = np.concatenate([[0], np.cumsum(np.hypot(*np.diff(points, axis=0).T))])
        marks = np.arange(0, along[-1], gap)
        spots = np.stack([np.interp(marks, along, part) for part in points.T], axis=-1)
        shape = ((max(round(2 * radius * self.scale), 2),) * 2, color, math.inf, 0)
        dot = self.sprite(shape, lambda: raster.rounded_box(*shape))
        corners = np.rint((spots - radius) * self.scale - (self._left, self._top))
        self.surface.fblits([(dot, corner) for corner in corners.tolist()])

    def arrow(self, start: Point, end: Point, color: Color, width: float = 3) -> None:
        tail, tip = pygame.Vector2(*start), pygame.Vector2(*end)
        length = tail.distance_to(tip)
        if length < 2:
            return
        ahead = (tip - tail) / length
        head = min(3 * width + 3, length)
        neck, side = tip - ahead * head, ahead.rotate(90)
        shaft, barb = side * max(width - 1 / self.scale, 0) / 2, side * head / 2
        outline = [tail + shaft, neck + shaft, neck + barb, tip, neck - barb, neck - shaft, tail - shaft]
        self.polygon([tuple(corner) for corner in outline], color)

    @contextmanager
    def _pen(self, path: Points, margin: float, color: Color) -> Iterator[tuple[pygame.Surface, list[Any]]]:
        """Where to draw, and the path in its pixels. A sheer colour gets a sheet, to be blended."""
        points = np.asarray(path, dtype=float) * self.scale - (self._left, self._top)
        points = points.clip(-_FARTHEST, _FARTHEST)
        if len(color) == 3:
            yield self.surface, points.tolist()
            return
        low, high = points.min(axis=0) - margin - 2, points.max(axis=0) + margin + 3
        rect = pygame.Rect(*low.tolist(), *(high - low).tolist()).clip(self.surface.get_clip())
        sheet = pygame.Surface(rect.size, pygame.SRCALPHA)
        sheet.fill((*color[:3], 0))
        yield sheet, (points - rect.topleft).tolist()
        self.surface.blit(sheet, rect)


def _cached(cache: OrderedDict[Hashable, T], most: int, key: Hashable, make: Callable[[], T]) -> T:
    if key not in cache:
        cache[key] = make()
        if len(cache) > most:
            cache.popitem(last=False)
    cache.move_to_end(key)
    return cache[key]
