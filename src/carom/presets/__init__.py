"""Ready-made balls and surfaces, each with the source of its figures."""

from carom.presets.balls import BALLS, ball
from carom.presets.surfaces import SURFACES, surface

__all__ = ["BALLS", "SURFACES", "ball", "surface"]
