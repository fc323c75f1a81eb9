"""One shot."""

import threading

import numpy as np

from carom.engine.packing import PackedBall, pack
from carom.engine.runner import Runner, checked_tolerance, goal_of
from carom.engine.scenery import Scenery
from carom.engine.shot import Shot, Trace
from carom.kernel.layout import INVALID, PAUSED, Course, Ending, Piece, Record
from carom.model.ball import Ball
from carom.model.checks import instance
from carom.model.launch import Launch
from carom.model.scene import Scene

SHOT_TOLERANCE = 1e-6
"""m. A lone shot is cheap, so it is run closer than a batch."""
_PIECE_ROOM = 256


class _Recorder(Runner):
    """A runner that keeps one shot's events and pieces. It is reused, as setting it up costs more than a shot."""

    def __init__(self, scenery: Scenery) -> None:
        super().__init__(scenery)
        self._start, pieces = np.zeros((3, 3)), np.empty(_PIECE_ROOM, Piece.dtype)
        self._ending, self._course = np.zeros(1, Ending.dtype), np.zeros(1, Course.dtype)
        self.load(self._start[0:1], self._start[1:2], self._start[2:3], self._ending, self._course)
        self.block.link(pieces, "bench", "pieces")
        self.bench["keeps_events"] = True
        self._pieces, self._events = pieces.view(np.uint8).data, self.events.view(np.uint8).data
        self._status, self._landing = self._ending["status"], self.bench["landing"]

    def record(self, packed: PackedBall, launch: Launch) -> Trace:
        start, bench = self._start, self.bench
        start[0] = packed.home if launch.position is None else launch.position
        start[1], start[2] = launch.velocity, launch.spin
        pieces, events, paused = [], [], False
        while True:
            paused = self.run(paused) == PAUSED
            pieces.append(self._pieces[: int(bench["piece_count"]) * Piece.dtype.itemsize].tobytes())
            events.append(self._events[: int(bench["event_count"]) * Record.dtype.itemsize].tobytes())
            if not paused:
                break
            bench["piece_count"] = bench["event_count"] = 0
        if self._status[0] == INVALID:
            raise self.overlap(packed, start[0, 2])
        return Trace(
            self._ending.tobytes(), self._course.tobytes(), self._landing.tobytes(), b"".join(pieces), b"".join(events)
        )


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
