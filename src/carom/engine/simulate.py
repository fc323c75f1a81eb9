"""One shot."""

import threading

import numpy as np

from carom.engine.memory import bytes_of, slot_of
from carom.engine.packing import PackedBall, pack
from carom.engine.runner import Runner, checked_tolerance, goal_of
from carom.engine.scenery import Scenery
from carom.engine.shot import Shot, Trace
from carom.kernel.layout import INVALID, PAUSED, Bench, Course, Ending, Piece, Record
from carom.model.ball import Ball
from carom.model.checks import instance
from carom.model.launch import Launch
from carom.model.scene import Scene

SHOT_TOLERANCE = 1e-6
"""m. A lone shot is cheap, so it is run closer than a batch."""
_PIECE_ROOM = 256
_PIECE_COUNT, _EVENT_COUNT = slot_of(Bench, "piece_count"), slot_of(Bench, "event_count")
_PIECE_SIZE, _EVENT_SIZE = Piece.dtype.itemsize, Record.dtype.itemsize


class _Recorder(Runner):
    """A runner that keeps one shot's events and pieces. It is reused, as setting it up costs more than a shot."""

    def __init__(self, scenery: Scenery) -> None:
        super().__init__(scenery)
        start, pieces = np.zeros((3, 3)), np.empty(_PIECE_ROOM, Piece.dtype)
        ending, course = np.zeros(1, Ending.dtype), np.zeros(1, Course.dtype)
        self.load(start[0:1], start[1:2], start[2:3], ending, course)
        self.block.link(pieces, "bench", "pieces")
        self.bench["keeps_events"] = True
        self._position, self._velocity, self._spin = start
        self._pieces, self._events, self._counts = (
            bytes_of(pieces),
            bytes_of(self.events),
            bytes_of(self._bench_record).cast("q"),
        )
        self._ending, self._course, self._landing = (
            bytes_of(ending),
            bytes_of(course),
            bytes_of(self._bench_record["landing"]),
        )
        self._status = ending["status"].data

    def record(self, packed: PackedBall, launch: Launch) -> Trace:
        self._position[...] = packed.home if launch.position is None else launch.position
        self._velocity[...], self._spin[...] = launch.velocity, launch.spin
        counts, pieces, events, paused = self._counts, bytearray(), bytearray(), False
        while True:
            paused = self.run(paused) == PAUSED
            pieces += self._pieces[: counts[_PIECE_COUNT] * _PIECE_SIZE]
            events += self._events[: counts[_EVENT_COUNT] * _EVENT_SIZE]
            if not paused:
                break
            counts[_PIECE_COUNT] = counts[_EVENT_COUNT] = 0
        if self._status[0] == INVALID:
            raise self.overlap(packed, self._position[2])
        return Trace(self._ending.tobytes(), self._course.tobytes(), self._landing.tobytes(), pieces, events)


class _Recorders(threading.local):
    open_ground: _Recorder | None = None
    last_scene: _Recorder | None = None

    def suited_to(self, scenery: Scenery) -> _Recorder:
        if scenery.is_open:
            self.open_ground = self.open_ground or _Recorder(scenery)
            return self.open_ground
        if self.last_scene is None or self.last_scene.scenery is not scenery:
            self.last_scene = _Recorder(scenery)
        return self.last_scene


_recorders = _Recorders()


def simulate(
    ball: Ball | str,
    launch: Launch,
    scene: Scene | None = None,
    *,
    until: str | float = "rest",
    tolerance: float = SHOT_TOLERANCE,
) -> Shot:
    """Follow one ball from its launch.

    Args:
        ball: A Ball, or a preset's name.
        launch: How it starts.
        scene: None is level ground of the ball's usual kind, in still air.
        until: "rest", "landing", or a number of seconds.
        tolerance: The error allowed in a flight, in metres.
    """
    packed = pack(ball, scene)
    instance("launch", launch, Launch)
    recorder = _recorders.suited_to(packed.scenery)
    recorder.prepare(packed, goal_of(until), tolerance if tolerance is SHOT_TOLERANCE else checked_tolerance(tolerance))
    return Shot(packed.ball, launch, packed.scenery.scene, recorder.record(packed, launch))
