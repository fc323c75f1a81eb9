"""Makes one of the API's calls on each of many worlds, so each has the bits that it would have alone.

Threads take chunks of rows as they come free. Each holds one scratch and one list of events for all its worlds.
"""

from carom.kernel.addresses import add_atomically, address_of, span_at
from carom.kernel.api import faults
from carom.kernel.api.arena import borrow, give_back, world_at
from carom.kernel.api.balls import world_kick
from carom.kernel.api.drives import world_move, world_turn
from carom.kernel.api.edits import world_place
from carom.kernel.api.forces import world_push
from carom.kernel.api.runs import resume_run, world_advance, world_run, world_watch
from carom.kernel.api.shelves import index_of
from carom.kernel.api.worlds import destroy, duplicate, overwrite
from carom.kernel.dialect import Entry, inlined, kernel
from carom.kernel.geometry.poses import pose_at
from carom.kernel.move.joints import is_jointed, joint_state
from carom.kernel.schedule.sheets import fill_row
from carom.kernel.state.books import PLACE_MASK
from carom.kernel.state.many import Order, Worker
from carom.kernel.state.results import BOUNCE, ENTER, HIT, INVALID, LIMIT, PAUSED
from carom.kernel.state.world import World
from carom.kernel.structs import Span
from carom.kernel.tolerances import WORK_SLICE
from carom.kernel.vectors import Vec

TRY, ADVANCE, RUN, COPY, RESET, READ, OFFSET, KICK, PUSH, MOVE, TURN, PLACE = range(12)
"""What an order does. From KICK on, they are edits."""

_kick, _push, _place = (it.function for it in (world_kick, world_push, world_place))
_move, _turn = world_move.function, world_turn.function
_advance, _run, _resume, _watch = (it.function for it in (world_advance, world_run, resume_run, world_watch))
_TAKEN = Order.offsets["taken"]


@inlined
def _vector(rows: Span[Vec], row: int) -> Vec:
    return rows[min(row, rows.size - 1)]


@inlined
def _number(order: Order, row: int) -> float:
    return order.number[min(row, order.number.size - 1)]


@kernel
def _edit(order: Order, row: int, world: World) -> int:
    action, thing, first, second = order.action, order.thing, _vector(order.first, row), _vector(order.second, row)
    if action == PUSH:
        return _push(world, thing, first, second)
    if action == MOVE:
        return _move(world, thing, first)
    if action == TURN:
        return _turn(world, thing, first, second, _number(order, row))
    if action == PLACE:
        return _place(world, thing, first, second)
    return _kick(world, thing, first, second)


@kernel
def _run_slice(order: Order, worker: Worker, world: World) -> int:
    for place in range(order.watched.size):
        _watch(world, order.watched[place], True)
    if worker.paused:
        status = _resume(world)
    else:
        goal = _number(order, worker.row)
        status = _advance(world, goal) if order.action == ADVANCE else _run(world, goal)
    for place in range(order.watched.size):
        _watch(world, order.watched[place], False)
    worker.paused = status == PAUSED
    return status


@kernel
def _sum_up(order: Order, row: int, world: World) -> None:
    """A try keeps only this of its events."""
    loans, opening, kicked = world.books.loans, order.openings[row], order.thing
    for place in range(loans.event_count):
        event = loans.events[place]
        if event.kind == LIMIT:
            continue
        other = (event.other & PLACE_MASK) + 1
        fate = order.fates[row * order.sheet.balls.size + order.columns[event.ball & PLACE_MASK]]
        if event.kind == HIT and opening.ball == 0 and (event.ball == kicked or event.other == kicked):
            opening.ball = other if event.ball == kicked else (event.ball & PLACE_MASK) + 1
        elif event.kind == BOUNCE and not (other == 1 and world.books.has_ground):
            fate.bounces += opening.ball != 0
            if opening.solid == 0 and event.ball == kicked:
                opening.solid = other
        elif event.kind == ENTER:
            fate.sensor, fate.entered_at = other, event.time
    loans.event_count = 0


@kernel
def _try(order: Order, worker: Worker) -> int:
    world, row, status = worker.spare, worker.row, 0
    if not worker.paused:
        overwrite(world, order.origin)
        world.run.unoriented = True
        status = _edit(order, row, world)
    if status >= 0:
        status = _run_slice(order, worker, world)
        _sum_up(order, row, world)
    if not worker.paused:
        order.sheet.status[row] = INVALID if status < 0 else status
        fill_row(order.sheet, row, world, True)
    return status


@kernel
def _run_row(order: Order, worker: Worker, world: World) -> int:
    """An event's `ball` becomes the number of its cell in the sheet, which also tells its world.

    A sheet without balls counts one cell to a row, for the limits of joints.
    """
    own, kept, row = world.books.loans, worker.spare.books.loans, worker.row
    own.events, own.event_count = kept.events, kept.event_count
    status = _run_slice(order, worker, world)
    for place in range(kept.event_count, own.event_count):
        event = own.events[place]
        column = 0 if event.kind == LIMIT else order.columns[event.ball & PLACE_MASK]
        event.ball = row * max(order.sheet.balls.size, 1) + column
    fill_row(order.sheet, row, world, world.run.work > 0 or own.event_count > kept.event_count)
    kept.events, kept.event_count = own.events, own.event_count
    own.events, own.event_count = span_at(0, 0), 0
    if not worker.paused:
        order.sheet.status[row] = INVALID if status < 0 or order.refused[row] != 0 else status
        order.refused[row] = 0
    return status


@kernel
def _change(order: Order, row: int, world: World) -> int:
    status = 0
    if order.action == RESET:
        overwrite(world, order.origin)
        order.refused[row] = 0
    elif order.action >= KICK:
        status = _edit(order, row, world)
        order.refused[row] |= status < 0
    order.sheet.status[row] = INVALID if order.refused[row] != 0 else world.books.status
    fill_row(order.sheet, row, world, True)
    return status


@kernel
def _do(order: Order, worker: Worker, world: World) -> int:
    action, row = order.action, worker.row
    if action == TRY:
        return _try(order, worker)
    if action <= RUN:
        return _run_row(order, worker, world)
    if action == READ:
        fill_row(order.sheet, row, world, True)
    elif action == OFFSET:
        if index_of(world, order.thing) >= 0:
            answer, index, now = order.answers[row], order.thing & PLACE_MASK, world.clock.time
            answer.offset = pose_at(world.fixtures[index].placement, now).offset
            if is_jointed(world, index):
                answer.position, answer.speed = joint_state(world, world.fixtures[index], now)
    else:
        return _change(order, row, world)
    return 0


@inlined
def _has_row(order: Order, worker: Worker) -> bool:
    if worker.row == worker.end:
        rows = order.sheet.status.size
        worker.row = min(add_atomically(address_of(order) + _TAKEN, order.chunk), rows)
        worker.end = min(worker.row + order.chunk, rows)
    return worker.row < worker.end


@Entry.native
def work_on(order: Order, worker: Worker) -> int:
    """Returns 0 when no row is left, PAUSED after a slice of work, or NO_MEMORY."""
    spare, work = worker.spare, 0
    scratch = borrow(spare)
    status = 0 if scratch != 0 else faults.NO_MEMORY
    while status != faults.NO_MEMORY and work < WORK_SLICE and _has_row(order, worker):
        row = worker.row
        if order.mask.size > 0 and order.mask[row] == 0:
            worker.row += 1
            continue
        if order.action == COPY:
            order.worlds[row] = duplicate(order.origin)
        address = address_of(spare) if order.action == TRY else order.worlds[row]
        if address == 0:
            status = faults.NO_MEMORY
            break
        world = world_at(address)
        loans = world.books.loans
        loans.held = scratch
        status = _do(order, worker, world)
        loans.held = 0
        if loans.unsettled == scratch:  # the world keeps it
            if address != address_of(spare) and spare.books.loans.scratch == scratch:
                spare.books.loans.scratch = spare.books.loans.scratch_slots = 0
            return faults.NO_MEMORY
        work += 1 + (world.run.work if order.action <= RUN else world.bodies.size >> 4)
        worker.row += not worker.paused
    if scratch != 0:
        give_back(spare, scratch)
    return status if status == faults.NO_MEMORY else PAUSED if work >= WORK_SLICE else 0


@Entry.native
def free_worlds(order: Order) -> None:
    for row in range(order.worlds.size):
        if order.worlds[row] != 0:
            destroy(world_at(order.worlds[row]))
