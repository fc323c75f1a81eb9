"""One shot."""

from io import BytesIO

import numpy as np

from carom.engine.memory import bytes_of, slot_of
from carom.engine.runner import Runner, checked_tolerance, goal_of, overlap_error
from carom.engine.scenery import Geometry, scene_or_default, scenery_of
from carom.engine.scratch import ScratchMemory
from carom.engine.shot import Shot, Trace
from carom.kernel.schedule.shots import run_shots
from carom.kernel.state.ball import Piece
from carom.kernel.state.results import INVALID, PAUSED, Encounters, Ending, Record
from carom.kernel.state.world import World
from carom.model.ball import Ball
from carom.model.checks import Vector, instance
from carom.model.launch import Launch
from carom.model.scene import Scene, ending_at
from carom.model.shapes import Plane

SHOT_TOLERANCE = 1e-6
"""m. A lone shot is cheap, so it is run closer than a batch."""
_PIECE_ROOM = 256
_MOST_SPOOLED = 4_000_000
"""Bytes that a thread keeps for its next long shot."""
_PIECE_COUNT, _EVENT_COUNT = slot_of(World, "trace", "piece_count"), slot_of(World, "run", "event_count")
_PIECE_SIZE, _EVENT_SIZE = Piece.dtype.itemsize, Record.dtype.itemsize


class _Recorder(Runner):
    """A runner that keeps one shot's events and pieces."""

    def __init__(self, geometry: Geometry) -> None:
        super().__init__(geometry)
        start, pieces = np.zeros((3, 3)), np.empty(_PIECE_ROOM, Piece.dtype)
        ending, encounters = np.zeros(1, Ending.dtype), np.zeros(1, Encounters.dtype)
        self.load(start[0:1], start[1:2], start[2:3], ending, encounters)
        self.memory.link(pieces, "trace", "pieces")
        self.run_fields["keeps_events"] = True
        self._position, self._velocity, self._spin = start
        self._pieces, self._ending, self._encounters = bytes_of(pieces), bytes_of(ending), bytes_of(encounters)
        trace = self.memory.record["trace"]
        self._landing, self._last = bytes_of(trace["landing"]), bytes_of(trace["last"])
        self._orientation = np.frombuffer(bytes_of(trace["first_orientation"]))
        self._placed: object = None
        self._turned: object = None
        self._status = ending["status"].data

    def record(self, launch: Launch, home: Vector) -> Trace:
        if (position := home if launch.position is None else launch.position) is not self._placed:
            self._position[...] = self._placed = position
        self._velocity[...], self._spin[...] = launch.velocity, launch.spin
        if launch.orientation is not self._turned:
            self._orientation[...] = self._turned = launch.orientation
        scratch = self.scratch
        if run_shots.call(self.memory.address, scratch.address, False) == PAUSED:
            pieces, events = self._rest_of_long_shot(scratch)
        else:
            pieces = self._pieces[: self.ints[_PIECE_COUNT] * _PIECE_SIZE].tobytes()
            events = scratch.event_bytes[: self.ints[_EVENT_COUNT] * _EVENT_SIZE].tobytes()
        if self._status[0] == INVALID:
            contact = scratch.fields["contact"]
            raise overlap_error("The ball", self.names[contact["fixture"]], -contact["gap"])
        ending, encounters = self._ending.tobytes(), self._encounters.tobytes()
        return Trace(ending, encounters, self._landing.tobytes(), self._last.tobytes(), pieces, events)

    def _rest_of_long_shot(self, scratch: ScratchMemory) -> tuple[bytes, bytes]:
        """It gathers the slices in memory that the last long shot used, as fresh pages cost more than the physics."""
        (pieces, events), counts, status = scratch.spools, self.ints, PAUSED
        scratch.spools = BytesIO(), BytesIO()
        while True:
            pieces.write(self._pieces[: counts[_PIECE_COUNT] * _PIECE_SIZE])
            events.write(scratch.event_bytes[: counts[_EVENT_COUNT] * _EVENT_SIZE])
            if status != PAUSED:
                break
            counts[_PIECE_COUNT] = counts[_EVENT_COUNT] = 0
            status = run_shots.call(self.memory.address, scratch.address, True)
        is_small, written = pieces.tell() + events.tell() <= _MOST_SPOOLED, (_rewound(pieces), _rewound(events))
        if is_small:
            scratch.spools = pieces, events
        return written


def _rewound(spool: BytesIO) -> bytes:
    """What has been written in it."""
    size = spool.tell()
    spool.seek(0)
    return spool.getbuffer()[:size].tobytes()


def simulate(
    ball: Ball | str,
    launch: Launch,
    scene: Scene | None = None,
    *,
    until: str | float | Plane = "rest",
    tolerance: float = SHOT_TOLERANCE,
) -> Shot:
    """Follow one ball from its launch.

    Args:
        ball: A Ball, or a preset's name.
        launch: How it starts.
        scene: None is level ground of the ball's usual kind, in still air.
        until: "landing", "rest", a number of seconds, or a Plane that captures the ball as its centre crosses.
        tolerance: The error allowed in a flight, in metres.
    """
    scene = scene_or_default(scene)
    scenery = scenery_of(scene)
    packed, home = scenery.pack(ball)
    instance("launch", launch, Launch)
    if isinstance(until, Plane):
        start = home if launch.position is None else launch.position
        return simulate(ball, launch, ending_at(scene, until, start), tolerance=tolerance)
    goal, allowed = goal_of(until), tolerance if tolerance is SHOT_TOLERANCE else checked_tolerance(tolerance)
    recorder = scenery.geometry.borrow(_Recorder)
    recorder.prepare(packed, goal, allowed)
    trace = recorder.record(launch, home)
    scenery.geometry.idle[_Recorder].append(recorder)
    return Shot(packed.ball, launch, scene, trace)
