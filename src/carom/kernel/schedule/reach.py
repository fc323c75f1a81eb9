"""Keeps a ball that an edit pushes aside within the reach of its tethers."""

from carom.kernel.dialect import kernel
from carom.kernel.schedule.trials import spot_of
from carom.kernel.state.ball import NONE, Body
from carom.kernel.state.joints import Tether, far_ball
from carom.kernel.state.world import World
from carom.kernel.vectors import UP, ZERO, Vec, direction_of, norm


@kernel
def far_end(world: World, body: Body, tether: Tether) -> Vec:
    return tether.anchor if tether.other == NONE else spot_of(world, world.bodies[far_ball(tether, body.index)])


@kernel
def way_to_reach(world: World, tether: Tether, arm: Vec, give: float) -> Vec:
    """The move that mends a tether whose far end sees the ball at `arm`, or zero if it is true to `give` radii."""
    excess, size = norm(arm) - tether.length, world.bodies[tether.ball].radius
    if tether.other != NONE:
        size = min(size, world.bodies[tether.other].radius)
    if (abs(excess) if tether.rigid else excess) <= give * size:
        return ZERO
    return direction_of(arm, 0.0, UP) * -excess
