"""The drivers for a scene with nothing but ground, which need no queue, index or crowd solver."""

from carom.kernel.dialect import Entry, kernel
from carom.kernel.impact import meet, settle
from carom.kernel.journal import end_trace, refuse, start_trace
from carom.kernel.layout import AT_REST, LANDED, NONE, OVER_BUDGET, PAUSED, RESTING, TIME_UP, Bench, Body, Launches
from carom.kernel.motion import bring_to, load_launch, plan
from carom.kernel.pieces import along
from carom.kernel.roots import crossing
from carom.kernel.structs import Struct
from carom.kernel.tolerances import SETTLE_HEIGHT, SLACK, START_OVERLAP, WORK_SLICE
from carom.kernel.vectors import INF, UP, ZERO, Vec

_EVENTS_PER_PIECE = 2


class Solo(Struct):
    bench: Bench
    body: Body
    launches: Launches


@kernel
def is_above_ground(bench: Bench, position: Vec, radius: float) -> bool:
    return bench.ground == NONE or position.z >= radius * (1.0 - START_OVERLAP)


@kernel
def time_to_ground(bench: Bench, body: Body, window: float) -> float:
    if bench.ground == NONE:
        return INF
    height = along(body.piece, UP, body.piece.position.z - body.radius)
    return crossing(height, SLACK * body.radius, window)


@kernel
def _meet_ground(bench: Bench, body: Body) -> None:
    contact, position = bench.contact, body.piece.position
    body.piece.position = Vec(position.x, position.y, body.radius)
    contact.other, contact.shape, contact.fixture, contact.material_index = NONE, 0, bench.ground, 0
    contact.flat, contact.gap, contact.normal, contact.carrier = True, 0.0, UP, ZERO
    contact.material = body.kind.materials[0]
    if meet(bench, body, bench.wall, contact, SETTLE_HEIGHT):
        settle(bench, body, contact)


@kernel
def _follow(bench: Bench, body: Body) -> int:
    """Run a ball to its end, or until the log is full."""
    piece = body.piece
    while bench.work < bench.budget:
        pieces_full = 0 < bench.pieces.size <= bench.piece_count
        if pieces_full or bench.event_count + _EVENTS_PER_PIECE >= bench.events.size:
            return PAUSED
        plan(bench, body)
        if piece.mode == RESTING:
            return AT_REST
        flying = body.support == NONE
        touchdown = piece.start + time_to_ground(bench, body, piece.end - piece.start) if flying else INF
        if min(touchdown, piece.end) > bench.until:
            bring_to(bench, body, bench.until)
            return TIME_UP
        bring_to(bench, body, min(touchdown, piece.end))
        if touchdown < INF:
            _meet_ground(bench, body)
            if bench.to_landing:
                return LANDED
    return OVER_BUDGET


@Entry
def run_open_ground(solo: Solo, resume: bool) -> int:
    """Run launches from `done` on. On PAUSED, empty the log and call again: resume if it was full."""
    bench, body, launches = solo.bench, solo.body, solo.launches
    work = 0
    while launches.done < launches.velocity.size and work < WORK_SLICE:
        if resume or (load_launch(launches, body) and is_above_ground(bench, body.piece.position, body.radius)):
            if not resume:
                start_trace(bench, body)
            resume = False
            status = _follow(bench, body)
            if status == PAUSED:
                return PAUSED
            end_trace(bench, body, status, launches)
            work += bench.work
        else:
            refuse(launches)
        launches.done += 1
    return TIME_UP
