"""The pixel work behind Canvas. Everything here is in pixels."""

import math
from typing import Any

import numpy as np
import pygame
from numpy.typing import NDArray

from carom.games.shell.theme import Color


def surface_of(rgba: NDArray[Any]) -> pygame.Surface:
    """From an array of rows, columns and four parts from 0 to 255."""
    bgra = rgba.astype(np.uint8)[..., [2, 1, 0, 3]]  # the order that SDL blends fastest
    return pygame.image.frombytes(bgra.tobytes(), (rgba.shape[1], rgba.shape[0]), "BGRA")


def smooth_polygon(surface: pygame.Surface, color: Color, corners: list[Any]) -> None:
    pygame.draw.polygon(surface, color, [(round(x), round(y)) for x, y in corners])
    pygame.draw.aalines(surface, color, True, corners)


def _hairline(surface: pygame.Surface, color: Color, path: list[Any]) -> None:
    if len(path) == 2:  # given only two points, aalines varies its end pixel from run to run
        pygame.draw.aaline(surface, color, *path)
    else:
        pygame.draw.aalines(surface, color, False, path)


def stroke(surface: pygame.Surface, color: Color, path: list[Any], widths: NDArray[Any]) -> None:
    """Quads between the two edges of the stroke, which anti-aliased lines then soften."""
    if widths[-1] < 1.3:
        _hairline(surface, color, path)
        return
    points = np.array(path)
    steps = np.diff(points, axis=0)
    steps /= np.maximum(np.hypot(*steps.T), 1e-9)[:, None]
    ahead = np.concatenate([steps[:1], steps[:-1] + steps[1:], steps[-1:]])
    ahead /= np.maximum(np.hypot(*ahead.T), 1e-9)[:, None]
    sides = ahead[:, ::-1] * (1, -1) * np.array([1, -1])[:, None, None]
    edges = points + sides * (np.maximum(widths - 1, 0) / 2)[:, None]
    # The fill keeps half a pixel inside, or its rounded corners would poke through the soft edges.
    left, right = np.rint(points + sides * (np.maximum(widths - 2, 0) / 2)[:, None]).tolist()
    for i in range(len(path) - 1 if widths[-1] > 2.2 else 0):
        pygame.draw.polygon(surface, color, (left[i], left[i + 1], right[i + 1], right[i]))
    for edge in (*edges.tolist(), path):
        _hairline(surface, color, edge)


def rounded_box(size: tuple[int, int], color: Color, radius: float, outline: float) -> pygame.Surface:
    """Coverage comes from the distance to the edge. The corners are computed, and the rest stretched."""
    radius = min(radius, min(size) / 2)
    reach = math.ceil(max(radius, outline)) + 1
    small = [min(side, 2 * reach + 1) for side in size]
    x, y = (np.abs(np.arange(side) + 0.5 - side / 2) - side / 2 + radius for side in small)
    x, y = x[None, :], y[:, None]
    depth = radius - np.hypot(np.maximum(x, 0), np.maximum(y, 0)) - np.minimum(np.maximum(x, y), 0)
    cover = np.clip(depth + 0.5, 0, 1) - (np.clip(depth - max(outline, 1) + 0.5, 0, 1) if outline else 0)
    alpha = (cover * (*color, 255)[3]).astype(np.uint8)
    for axis, (side, kept) in enumerate(zip(size[::-1], small[::-1], strict=True)):
        repeats = np.ones(kept, int)
        repeats[kept // 2] += side - kept
        alpha = alpha.repeat(repeats, axis)
    return _tinted(alpha, color)


def soft_spot(size: tuple[int, int], color: Color) -> pygame.Surface:
    x, y = (np.linspace(-1, 1, side, dtype=np.float32) ** 2 for side in size)
    return _tinted(255 * np.maximum(1 - x[None, :] - y[:, None], 0) ** 3, color)


def _tinted(alpha: NDArray[Any], color: Color) -> pygame.Surface:
    surface = pygame.Surface(alpha.shape[::-1], pygame.SRCALPHA)
    surface.fill(color[:3])
    pygame.surfarray.pixels_alpha(surface)[:] = alpha.T
    return surface
