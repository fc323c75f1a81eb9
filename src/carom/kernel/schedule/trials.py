"""Tries out new places for balls, so that an edit which finds no room changes no later result.

A ball on trial keeps its piece. Only its extent moves, as that is what a search for neighbours reads.
"""

from carom.kernel.broad.grid import file_under, refile, unfile
from carom.kernel.dialect import inlined, kernel
from carom.kernel.move.pieces import centre_now
from carom.kernel.move.plan import leave_support
from carom.kernel.resolve.waking import wake
from carom.kernel.schedule.ball_edits import note_sensors, put_at
from carom.kernel.state.ball import FREE, Body
from carom.kernel.state.scratch import Scratch, Shove
from carom.kernel.state.world import World
from carom.kernel.tolerances import SKIN
from carom.kernel.vectors import Vec, cube


@inlined
def _is_listed(scratch: Scratch, ball: int) -> bool:
    place = scratch.shoves[ball].place
    return place < scratch.shove_count and scratch.shoves[place].ball == ball


@kernel
def spot_of(world: World, body: Body) -> Vec:
    """Where the ball is in the trial."""
    shoves = world.scratch.shoves
    return (
        shoves[shoves[body.index].place].position if _is_listed(world.scratch, body.index) else centre_now(world, body)
    )


@kernel
def enlist(world: World, body: Body) -> Shove:
    """Put the ball on trial, and have it looked at."""
    scratch = world.scratch
    if not _is_listed(scratch, body.index):
        scratch.shoves[body.index].place, shove = scratch.shove_count, scratch.shoves[scratch.shove_count]
        scratch.shove_count += 1
        shove.ball, shove.extent = body.index, world.extents[body.index]
        shove.origin = shove.position = shove.seen_at = centre_now(world, body)
        shove.room = 0.5 * body.radius
    shove = scratch.shoves[scratch.shoves[body.index].place]
    shove.restless = True
    return shove


@kernel
def try_at(world: World, shove: Shove, position: Vec) -> None:
    body, extent = world.bodies[shove.ball], world.extents[shove.ball]
    reach = cube(body.radius * (1.0 + 2.0 * SKIN))
    shove.position, extent.low, extent.high = position, position - reach, position + reach
    if world.cell_size > 0.0:
        refile(world, body, position)


@kernel
def start_at(world: World, body: Body, position: Vec) -> None:
    """Put a ball on trial in another place, where it must look at the solids before it moves."""
    shove = enlist(world, body)
    shove.seen_at, shove.room = position, 0.0
    try_at(world, shove, position)


@kernel
def end_trial(world: World) -> None:
    """The list stays, for `carry_out`."""
    for place in range(world.scratch.shove_count):
        shove = world.scratch.shoves[place]
        extent = world.extents[shove.ball]
        extent.low, extent.high = shove.extent.low, shove.extent.high
        if extent.cell != shove.extent.cell:
            unfile(world, shove.ball)
            file_under(world, shove.ball, shove.extent.cell, 0.0)


@kernel
def carry_out(world: World) -> None:
    """Move the balls of the trial that has ended. They keep their velocity."""
    for place in range(world.scratch.shove_count):
        shove = world.scratch.shoves[place]
        body = world.bodies[shove.ball]
        wake(world, body)
        leave_support(world, body, FREE)
        body.step = 0.0
        put_at(world, body, shove.position)


@kernel
def note_shoved(world: World) -> None:
    for place in range(world.scratch.shove_count):
        note_sensors(world, world.bodies[world.scratch.shoves[place].ball])
