"""Runs launches one after another, each alone in a world of one slot."""

from carom.kernel.broad.index import reindex
from carom.kernel.dialect import Entry, apart, kernel
from carom.kernel.move.journal import end_trace, refuse, start_trace
from carom.kernel.move.plan import bring_to, launch, next_launch, set_radius
from carom.kernel.schedule.ball_edits import admit
from carom.kernel.schedule.loop import run_events
from carom.kernel.state.ball import CAPTURED, NONE, Body
from carom.kernel.state.results import AT_REST, LANDED, PAUSED, STOPPED, TAKEN, TIME_UP
from carom.kernel.state.scratch import Scratch
from carom.kernel.state.world import World
from carom.kernel.tolerances import START_OVERLAP, WORK_SLICE
from carom.kernel.vectors import norm

_MOST_PUSHES = 64
"""In a sharp corner, a push out of one face is a push into the other."""


@kernel
def _restore_fixtures(world: World) -> None:
    world.altered = False
    for index in range(world.fixtures.size):
        fixture, first = world.fixtures[index], world.trace.first_fixtures[index]
        if fixture.bounces_left != first.bounces_left or fixture.placement.moved:
            fixture.present, fixture.bounces_left = True, first.bounces_left
            fixture.placement = first.placement
            if fixture.joint != 0:
                world.joints[index] = world.trace.first_joints[index]
            reindex(world, index)


@apart
def start_shot(world: World) -> bool:
    """Put the launch that is next in play, if it can be used."""
    body, launches = world.bodies[0], world.trace.launches
    world.now = world.run.last_event = 0.0
    if world.altered or world.trace.first_joints.size > 0:
        _restore_fixtures(world)
    if launches.until.size > 0:
        world.run.until.time = launches.until[launches.done]
    given, velocity, spin, usable = next_launch(launches)
    position, contact = given, world.scratch.contact
    body.island.leader = NONE
    set_radius(body, body.kind.radius)
    body.piece.orientation = world.trace.first_orientation
    for _ in range(_MOST_PUSHES if usable else 0):
        launch(body, 0.0, position, velocity, spin)
        world.in_play = 1
        if admit(world, body, START_OVERLAP):
            start_trace(world, body)
            return True
        position -= contact.normal * contact.gap
        if not (launches.max_overlap > 0.0 and norm(position - given) <= launches.max_overlap):
            break
    return False


@kernel
def _end_shot(world: World, body: Body, status: int) -> None:
    if status == AT_REST and body.state == CAPTURED:
        status = TAKEN
    elif status == AT_REST:
        bring_to(world, body, world.run.last_event)
    elif status != LANDED:
        bring_to(world, body, world.run.until.time if status == TIME_UP else world.now)
    end_trace(world, body, status)


@apart
def run_shot(world: World) -> int:
    """Go on with the shot in play. Unless it has PAUSED or STOPPED, its results are written."""
    status = run_events(world)
    if status != PAUSED and status != STOPPED:
        _end_shot(world, world.bodies[0], status)
    return status


@Entry.native
def run_shots(world: World, scratch: Scratch, midway: bool) -> int:
    """Run launches from `done` on, for a slice of work. After PAUSED, empty the log and call again as `midway`."""
    world.scratch = scratch
    launches = world.trace.launches
    work = 0
    while work < WORK_SLICE and launches.done < launches.velocity.size:
        if midway or start_shot(world):
            midway = False
            if run_shot(world) == PAUSED:
                return PAUSED
            work += world.run.work
        else:
            refuse(launches)
        launches.done += 1
    return TIME_UP
