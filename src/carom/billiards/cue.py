"""What a cue gives a ball. Draw, follow, swerve and jumps then come from the cloth."""

import math
from typing import TypedDict, Unpack

from carom import presets
from carom.engine.world import World
from carom.model.ball import Ball
from carom.model.checks import FASTEST, instance, number, positive
from carom.model.errors import InputError, unknown
from carom.model.launch import RPM, Launch

WHITE = "cue"
MISCUE_LIMIT = 0.5
"""Ball radii. A chalked tip slips off when it lands farther than this from the centre."""
_LIMIT_ROUNDING = 1e-9


class Stroke(TypedDict, total=False):
    """The keywords of `cue_launch`."""

    heading_deg: float
    side: float
    top: float
    elevation_deg: float
    cue_mass: float
    tip_restitution: float


def cue_launch(
    ball: Ball | str,
    speed: float,
    *,
    heading_deg: float = 0,
    side: float = 0,
    top: float = 0,
    elevation_deg: float = 0,
    cue_mass: float = 0.54,
    tip_restitution: float = 0.75,
) -> Launch:
    """The velocity and spin of a still ball as it leaves the tip, which grips and pushes along the cue.

    Args:
        speed: The cue's, in m/s. A centre hit sends a pool ball off about a third faster.
        heading_deg: Positive aims left.
        side: The tip's offset to the left of centre as the player sees it, in ball radii.
        top: Its offset above centre: positive for follow, negative for draw. 0.4 rolls at once.
        elevation_deg: How far the butt is raised. With side, the ball swerves; struck hard, it jumps.
        cue_mass: In kg.
    """
    ball = presets.ball(ball)
    side, top = number("side", side), number("top", top)
    offset = math.hypot(side, top)
    if offset > MISCUE_LIMIT + _LIMIT_ROUNDING:
        raise InputError(
            f"side {side:g} and top {top:g} put the tip {offset:.3g} radii off centre, which is a miscue. "
            f"Keep it within {MISCUE_LIMIT}."
        )
    dip, heading = number("elevation_deg", elevation_deg, low=0, high=90), number("heading_deg", heading_deg)
    # Newton's restitution along the cue, where the tip meets the masses of cue, ball and spin in series.
    give = 1 + ball.mass / positive("cue_mass", cue_mass) + offset**2 / ball.inertia
    rebound = 1 + number("tip_restitution", tip_restitution, low=0, high=1)
    leaving = number("speed", speed, low=0, high=FASTEST) * rebound / give
    rpm_per_offset = leaving / (ball.inertia * ball.radius * RPM)
    return Launch.aimed(
        leaving, -dip, heading_deg=heading, backspin_rpm=-top * rpm_per_offset, sidespin_rpm=-side * rpm_per_offset
    )


def strike(world: World, speed: float, *, name: str = WHITE, **stroke: Unpack[Stroke]) -> None:
    """Strike a world's ball with the cue. The other arguments are those of `cue_launch`."""
    for keyword in sorted(stroke.keys() - Stroke.__optional_keys__):
        raise unknown("strike argument", keyword, sorted(Stroke.__optional_keys__))
    launch = cue_launch(instance("world", world, World).ball(name), speed, **stroke)
    world.kick(name, launch.velocity, spin=launch.spin)
