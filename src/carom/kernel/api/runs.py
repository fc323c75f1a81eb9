"""Runs a world, or one shot in it, and keeps the events for the host."""

from carom.kernel.addresses import address_of, copy_words, span_at
from carom.kernel.api import faults
from carom.kernel.api.arena import close_world, scratch_at, world_at
from carom.kernel.api.balls import LAUNCH, POSITIONS, home_of, overlap_fault, read_balls
from carom.kernel.api.definitions import FASTEST, LARGEST, UNSET, Arguments, BallDef, LaunchDef
from carom.kernel.api.faults import fail
from carom.kernel.api.heap import allocate, asset_at, free, release, size_of
from carom.kernel.api.kinds import BALL, kind_of, loose_kind
from carom.kernel.api.rules import check, check_number, row_of
from carom.kernel.api.shelves import SOLID_BIT, index_of, is_tether, own_library, slot_of, tether_of
from carom.kernel.api.solids import forget_solid
from carom.kernel.api.worlds import destroy, duplicate, open_world
from carom.kernel.dialect import Entry, kernel
from carom.kernel.move.turning import set_orientation
from carom.kernel.schedule.frames import advance, resume, run_to_rest, run_until
from carom.kernel.schedule.readout import Forces, forces_among_fields, forces_on
from carom.kernel.schedule.shots import run_shot, start_shot
from carom.kernel.state.ball import NONE, Piece
from carom.kernel.state.kinds import Kind
from carom.kernel.state.results import HIT, PAUSED, TAUT, Encounters, Ending, Kinematics, Record
from carom.kernel.state.scratch import Scratch
from carom.kernel.state.world import World
from carom.kernel.structs import SLOT, Span, Struct
from carom.kernel.tolerances import ENDLESS_AFTER, SHOT_BUDGET, TIMED_BUDGET
from carom.kernel.vectors import Vec

QUIET = PAUSED + 1
"""In place of the status of a frame that ended without events."""
_DT, _UNTIL = row_of(Arguments, "dt"), row_of(Arguments, "until")
_RECORD_WORDS, _PIECE_WORDS = size_of(Record), size_of(Piece)
_PIECE_ROOM, _MOST_IDLE_EVENTS = 256, 8


class EventList(Struct):
    """In time order. `ball` and `other` are handles, and each is 0 if there is none."""

    events: Span[Record]


class ShotResult(Struct):
    """What became of a shot. Its pieces last until the world's next call, and its events are the world's."""

    origin: Vec
    ending: Ending
    encounters: Encounters
    landing: Kinematics
    last: Kinematics
    pieces: Span[Piece]


@kernel
def _keep_events(world: World, scratch: Scratch, count: int) -> bool:
    """Move them from the scratch to the world, with handles for their indices."""
    books, loans = world.books, world.books.loans
    total = loans.event_count + count
    if total > loans.events.size:
        size = max(total, 2 * loans.events.size)
        block = allocate(size * _RECORD_WORDS)
        if block == 0:
            return False
        copy_words(block, address_of(loans.events), loans.event_count * _RECORD_WORDS)
        free(address_of(loans.events))
        loans.events = span_at(block, size)
    first = address_of(loans.events) + SLOT * _RECORD_WORDS * loans.event_count
    copy_words(first, address_of(scratch.events), count * _RECORD_WORDS)
    for place in range(loans.event_count, total):
        event = loans.events[place]
        event.ball = 0 if event.ball == NONE else books.tags[event.ball].handle
        if event.kind == HIT:
            event.other = books.tags[event.other].handle
        elif event.kind >= TAUT:
            event.other = abs(world.tethers[event.other].handle)
        else:
            event.other = 0 if event.other == NONE else books.solid_handles[event.other]
    loans.event_count = total
    return True


@kernel
def _finish(world: World, scratch: int, status: int, has_worked: bool = True) -> int:
    """Go on from a run's first slice."""
    books = world.books
    while True:
        if world.run.event_count > 0 and not _keep_events(world, scratch_at(scratch), world.run.event_count):
            status = fail(books.loans.fault, faults.NO_MEMORY)
        if status != PAUSED or books.loans.in_slices:
            break
        status = resume(world, scratch_at(scratch))
    close_world(world, scratch, has_worked)
    if world.altered:
        world.altered = False
        for index in range(world.fixtures.size):
            if books.solid_handles[index] != 0 and not world.fixtures[index].present:
                if own_library(world):
                    forget_solid(world, index)
                books.solid_handles[index] = 0
    if 0 <= status < PAUSED:
        books.status = status
    return status


@kernel
def _open_run(world: World, row: int, value: float) -> int:
    loans = world.books.loans
    if check_number(loans.fault, row, value) < 0:
        return loans.fault.code
    loans.event_count *= loans.in_slices
    return open_world(world)


@kernel
def _advance(world: World, dt: float) -> int:
    scratch = _open_run(world, _DT, dt)
    if scratch < 0:
        return scratch
    due = min(world.queue[1].time, world.next_stop)
    status = advance(world, scratch_at(scratch), dt)
    return _finish(world, scratch, status, due <= world.run.until.time)


@Entry
def world_advance(world: World, dt: float) -> int:
    """Go on for so many seconds. Returns how the run ended."""
    return _advance(world, dt)


@Entry.native
def advance_frame(world: World) -> int:
    """`world_advance` and a read of the positions, by way of the loans, for a host whose calls cost more than both."""
    loans = world.books.loans
    status = _advance(world, loans.frame)
    if loans.mirror != 0 and loans.mirror_size == world.in_play:
        read_balls(world, POSITIONS, loans.mirror)
        loans.mirrored = True
    return QUIET if 0 <= status < PAUSED and loans.event_count == 0 else status


@Entry
def world_run(world: World, until: float) -> int:
    """Go on until a time on the world's clock, or without one, until every ball is at rest."""
    if 0.0 <= until < world.clock.time:
        return fail(world.books.loans.fault, faults.PAST, 0, world.clock.time)
    scratch = _open_run(world, _UNTIL, until)
    if scratch < 0:
        return scratch
    if until == UNSET:
        return _finish(world, scratch, run_to_rest(world, scratch_at(scratch)))
    return _finish(world, scratch, run_until(world, scratch_at(scratch), until))


@Entry.native
def resume_run(world: World) -> int:
    """For a host that runs in slices, after PAUSED."""
    scratch = open_world(world)
    return scratch if scratch < 0 else _finish(world, scratch, resume(world, scratch_at(scratch)))


@Entry
def clear_events(world: World) -> None:
    loans = world.books.loans
    loans.event_count = 0
    if loans.events.size > _MOST_IDLE_EVENTS:
        free(address_of(loans.events))
        loans.events = span_at(0, 0)


@Entry.native
def take_events(world: World) -> int:
    """As `clear_events`, but the host now owns their block, and must give it to `free_events`."""
    loans = world.books.loans
    block, loans.events, loans.event_count = address_of(loans.events), span_at(0, 0), 0
    return block


@Entry.native
def free_events(block: int) -> None:
    free(block)


@Entry
def world_events(world: World, out: EventList) -> int:
    """The events of the last run or shot, which last until the next. Returns their number."""
    out.events = span_at(address_of(world.books.loans.events), world.books.loans.event_count)
    return world.books.loans.event_count


@Entry
def world_watch(world: World, thing: int, on: bool) -> int:
    """While a ball, solid, sensor or tether is watched, a run stops just after the first event that involves it."""
    if is_tether(thing):
        place = tether_of(world, thing)
        if place >= 0:
            world.tethers[place].watched = on
        return min(place, 0)
    place = index_of(world, thing) if thing & SOLID_BIT else slot_of(world, thing)
    if place >= 0 and thing & SOLID_BIT != 0:
        world.fixtures[place].watched = on
    elif place >= 0:
        world.bodies[place].watched = on
    return min(place, 0)


@kernel
def _fly(world: World, solo: World, scratch: Scratch, out: ShotResult) -> int:
    """The shot of a world of one slot. Its pieces go straight into the first world's output, which grows."""
    trace, loans, count, room = solo.trace, world.books.loans, 0, 0
    status = PAUSED if start_shot(solo) else overlap_fault(world, scratch)
    while status == PAUSED:
        if room - count < _PIECE_ROOM:
            room = 2 * room + _PIECE_ROOM
            block = allocate(room * _PIECE_WORDS)
            if block == 0:
                return fail(loans.fault, faults.NO_MEMORY)
            copy_words(block, loans.output, count * _PIECE_WORDS)
            free(loans.output)
            loans.output = block
        trace.pieces = span_at(loans.output + SLOT * _PIECE_WORDS * count, _PIECE_ROOM)
        trace.piece_count = solo.run.event_count = 0
        status = run_shot(solo)
        count += trace.piece_count
        if not _keep_events(world, scratch, solo.run.event_count):
            return fail(loans.fault, faults.NO_MEMORY)
    out.origin, out.landing, out.pieces = trace.origin, trace.landing, span_at(loans.output, count)
    out.last = trace.last
    return status if status < 0 else trace.ending.status


@kernel
def _kind_for_shot(world: World, ball: BallDef) -> int:
    fault = world.books.loans.fault
    return fault.code if check(fault, BALL, address_of(ball), 1) < 0 else loose_kind(world, ball)


@Entry
def world_simulate(
    world: World, definition: BallDef, launch: LaunchDef, until: float, to_landing: bool, out: ShotResult
) -> int:
    """Follow one ball to its landing, a time or rest, in a world that has had no ball and has not run."""
    fault = world.books.loans.fault
    if world.books.listed > 0 or world.bodies.size > 1 or world.clock.time > 0.0:
        return fail(fault, faults.NOT_NEW)
    if check(fault, LAUNCH, address_of(launch), 1) < 0 or check_number(fault, _UNTIL, until) < 0:
        return fault.code
    kind = _kind_for_shot(world, definition)
    if kind < 0:
        return kind
    made = duplicate(world)
    solo = world_at(made)
    scratch = max(open_world(solo), 0) if made != 0 else 0
    status = fail(fault, faults.NO_MEMORY)
    if scratch != 0:
        run, trace, launches = solo.run, solo.trace, solo.trace.launches
        solo.scratch, solo.bodies[0].kind, solo.altered = scratch_at(scratch), kind_of(kind), False
        solo.ignoring |= definition.ignores.values.size > 0
        set_orientation(trace.first_orientation, launch.orientation)
        homeless = launch.position.x == UNSET
        out.origin = home_of(solo, solo.scratch, kind_of(kind).radius) if homeless else launch.position
        out.landing.velocity, out.landing.spin = launch.velocity, launch.spin
        launches.position, launches.velocity = span_at(address_of(out), 1), span_at(address_of(out.landing) + 24, 1)
        launches.spin = span_at(address_of(out.landing) + 48, 1)
        launches.endings, launches.encounters = (
            span_at(address_of(out.ending), 1),
            span_at(address_of(out.encounters), 1),
        )
        launches.farthest, launches.fastest = 2.0 * LARGEST, 4.0 * FASTEST
        trace.active, trace.ground = True, 0 if world.books.has_ground else NONE
        run.open_ended, run.to_landing, run.stopping = until == UNSET, to_landing, False
        run.until.time, run.budget = (ENDLESS_AFTER, SHOT_BUDGET) if until == UNSET else (until, TIMED_BUDGET)
        for index in range(solo.fixtures.size):
            solo.fixtures[index].watched = False
        world.books.loans.event_count = 0
        status = _fly(world, solo, solo.scratch, out)
        met, handles = out.encounters, world.books.solid_handles
        if status >= 0:
            met.solid = 0 if met.solid == NONE else handles[met.solid]
            met.sensor = 0 if met.sensor == NONE else handles[met.sensor]
        close_world(solo, scratch)
    if made != 0:
        destroy(solo)
    release(kind)
    return status


@Entry
def read_forces(world: World, ball: BallDef, position: Vec, velocity: Vec, spin: Vec, flying: bool, out: Forces) -> int:
    kind = _kind_for_shot(world, ball)
    scratch = kind if kind < 0 else open_world(world)
    if scratch > 0:
        world.scratch = scratch_at(scratch)
        if world.index.field_root != NONE:
            forces_among_fields(world, kind_of(kind), position, velocity, spin, flying, out)
        else:
            forces_on(kind_of(kind), world.scratch, position, velocity, spin, flying, out)
        close_world(world, scratch)
    release(max(kind, 0))
    return min(scratch, 0)


@Entry.native
def read_kind_forces(
    kind: Kind, scratch: Scratch, position: Vec, velocity: Vec, spin: Vec, flying: bool, out: Forces
) -> None:
    forces_on(kind, scratch, position, velocity, spin, flying, out)


@Entry.native
def pack_kind(world: World, ball: BallDef) -> int:
    """For a host that runs batches: an asset to release, whose `packed` is a Kind; or a fault."""
    return _kind_for_shot(world, ball)


@Entry.native
def release_asset(asset: int) -> None:
    release(address_of(asset_at(asset)))
