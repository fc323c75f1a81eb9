"""The list of balls that are being solved together."""

from carom.kernel.dialect import inlined, kernel
from carom.kernel.state.ball import Body
from carom.kernel.state.scratch import Scratch
from carom.kernel.state.world import World
from carom.kernel.vectors import ZERO


@inlined
def enlist(scratch: Scratch, body: Body) -> None:
    if not body.crowd.listed:
        body.crowd.listed = True
        scratch.members[scratch.member_count].ball = body.index
        scratch.member_count += 1


@kernel
def unlist_all(world: World) -> None:
    """Clear the members' marks, once no more can join."""
    for place in range(world.scratch.member_count):
        world.bodies[world.scratch.members[place].ball].crowd.listed = False


@kernel
def note_motion(world: World) -> None:
    for place in range(world.scratch.member_count):
        member = world.scratch.members[place]
        piece = world.bodies[member.ball].piece
        member.velocity, member.spin = piece.velocity, piece.spin
        member.pull = ZERO


@kernel
def restore_motion(world: World) -> None:
    for place in range(world.scratch.member_count):
        member = world.scratch.members[place]
        piece = world.bodies[member.ball].piece
        piece.velocity, piece.spin = member.velocity, member.spin
