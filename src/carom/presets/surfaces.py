"""The named surfaces, and what each is like under each ball."""

from collections.abc import Mapping
from types import MappingProxyType

from carom.model.ball import Ball
from carom.model.errors import unknown
from carom.model.scene import USUAL
from carom.model.surface import Surface
from carom.presets import balls

SURFACES: Mapping[str, Surface] = MappingProxyType(
    {
        "grass": Surface(restitution=0.6, friction=0.6, rolling=0.08),
        "wet-grass": Surface(restitution=0.55, friction=0.3, rolling=0.07),
        "turf": Surface(restitution=0.65, friction=0.6, rolling=0.06),
        "concrete": Surface(restitution=0.8, friction=0.65, rolling=0.015),
        "wood": Surface(restitution=0.78, friction=0.5, rolling=0.012),
        "clay": Surface(restitution=0.75, friction=0.8, rolling=0.04),
        "sand": Surface(restitution=0.1, friction=0.6, rolling=0.4),
        "steel": Surface(restitution=0.8, friction=0.3, rolling=0.01),
        "glass": Surface(restitution=0.75, friction=0.3, rolling=0.01),
        "net": Surface(restitution=0.05, friction=0.8, rolling=0.3),
        "table": Surface(restitution=0.92, friction=0.25, rolling=0.01),
        "cloth": Surface(restitution=0.5, friction=0.2, rolling=0.01, spin_friction=0.01165),
        "cushion": Surface(restitution=0.85, friction=0.2),
    }
)


def surface(name: Surface | str | None, ball: Ball | str) -> Surface:
    """A named surface under a ball, as `Scene.ground` and a shape's `surface` resolve it."""
    if isinstance(name, Surface):
        return name
    ball = balls.ball(ball)
    if name is None:
        if ball.sport is None:
            return Surface(restitution=ball.restitution, friction=ball.friction)
        name = "concrete"
    if name == USUAL:
        name = "grass" if ball.sport is None else balls.BALLS[ball.sport].ground
    if name not in SURFACES:
        raise unknown("surface", name, SURFACES)
    return SURFACES[name]
