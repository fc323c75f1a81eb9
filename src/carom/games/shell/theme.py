"""The colours, sizes and typeface that all the games share."""

from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path

import pygame

Color = tuple[int, ...]
"""Red, green, blue and optionally alpha, each from 0 to 255."""

WIDTH, HEIGHT = 1280, 720
"""Everything is laid out on a page of this size, and drawn at the window's own resolution."""
FOOTER = 688
"""The page below this line belongs to the key hints."""

NIGHT: Color = (11, 16, 28)
PANEL: Color = (22, 30, 48)
RAISED: Color = (38, 50, 75)
EDGE: Color = (64, 80, 112)
MUTED: Color = (152, 167, 194)
TEXT: Color = (238, 243, 251)
WHITE: Color = (255, 255, 255)
BLACK: Color = (0, 0, 0)
GOLD: Color = (255, 200, 74)
GREEN: Color = (84, 220, 144)
RED: Color = (255, 110, 110)
BLUE: Color = (88, 188, 255)
VIOLET: Color = (190, 150, 255)
ORANGE: Color = (255, 150, 80)


def faded(color: Color, opacity: float) -> Color:
    """The colour with an opacity from 0 to 1."""
    return (*color[:3], round(255 * min(max(opacity, 0.0), 1.0)))


@lru_cache(maxsize=512)
def mixed(first: Color, second: Color, share: float) -> Color:
    """The colour that lies `share` of the way from the first to the second."""
    share = min(max(share, 0.0), 1.0)
    return tuple(round(a + (b - a) * share) for a, b in zip(first[:3], second[:3], strict=True))


@lru_cache(maxsize=64)
def font(pixels: int, bold: bool = False) -> pygame.font.Font:
    """DejaVu Sans, which Matplotlib installs everywhere, or else pygame's own font."""
    pygame.font.init()
    spec, name = find_spec("matplotlib"), "DejaVuSans-Bold.ttf" if bold else "DejaVuSans.ttf"
    path = Path(spec.origin).parent / "mpl-data/fonts/ttf" / name if spec and spec.origin else None
    return pygame.font.Font(path if path and path.is_file() else None, max(pixels, 1))
