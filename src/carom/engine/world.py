"""Many balls in one scene, advanced frame by frame."""

import math
import os
import threading
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Self

from numpy.typing import ArrayLike

from carom import presets
from carom.engine import snapshot
from carom.engine.live_world import LiveWorld
from carom.engine.pose import Pose, checked_axes
from carom.engine.results import Events, State
from carom.engine.runner import checked_tolerance
from carom.engine.scenery import scene_or_default
from carom.engine.simulate import SHOT_TOLERANCE
from carom.kernel.schedule import ball_edits, frames, solid_edits
from carom.kernel.schedule.readout import POSITIONS, SPINS, VELOCITIES
from carom.model.air import Air
from carom.model.ball import Ball
from carom.model.checks import FASTEST, LARGEST, Array, instance, number, vector
from carom.model.errors import InputError, unknown
from carom.model.launch import Launch
from carom.model.scene import Scene, checked_gravity, checked_sensors, checked_solids
from carom.model.shapes import Shape

_ZERO = (0.0, 0.0, 0.0)
_NO_NAMES = ()
_KEPT: Any = type("Kept", (), {"__repr__": lambda _: "<as it is>"})()


class World:
    """Balls that meet each other and the scene's solids and sensors.

    Nothing in it depends on frames: `advance` only handles the events that are due, and reading a state
    evaluates a polynomial. Threads take turns at a world; give each a `copy` to run them side by side.
    """

    def __init__(self, scene: Scene | None = None, *, tolerance: float = SHOT_TOLERANCE) -> None:
        self._live = LiveWorld(scene_or_default(scene), checked_tolerance(tolerance))
        self._lock = threading.RLock()

    @property
    def scene(self) -> Scene:
        """The present gravity and air, and the solids and sensors as they were given. `pose` says where each is."""
        with self._lock:
            return self._live.scene

    @property
    def time(self) -> float:
        """In s."""
        return self._live.time

    @property
    def status(self) -> str:
        """How the last `advance` or `run` ended: "time", "rest" (nothing moves), "stopped", "endless" or "budget"."""
        return self._live.status

    @property
    def names(self) -> list[str]:
        """The balls in play, in the order that they were added. A captured ball is not among them."""
        with self._lock:
            return list(self._live.balls.in_play)

    @property
    def positions(self) -> Array:
        """The centres of the balls in `names`, with shape (N, 3)."""
        with self._lock:
            return self._live.balls.read(POSITIONS)

    @property
    def velocities(self) -> Array:
        """As `positions`, in m/s."""
        with self._lock:
            return self._live.balls.read(VELOCITIES)

    @property
    def spins(self) -> Array:
        """As `positions`, in rad/s."""
        with self._lock:
            return self._live.balls.read(SPINS)

    def ball(self, name: str) -> Ball:
        """The Ball that goes by a name."""
        with self._lock:
            balls = self._live.balls
            ball: Ball = balls.labels[balls.slot_of(name)].ball
            return ball

    def state(self, name: str) -> State:
        """A ball's present state. For a captured ball, its state when it was captured."""
        with self._lock:
            return self._live.balls.state(self._live.balls.slot_of(name))

    def pose(self, name: str) -> Pose:
        """How a solid or sensor has moved and turned from where the scene puts it."""
        with self._lock:
            return self._live.pose(self._live.solids.index_of(name))

    def offset(self, solid_name: str) -> Array:
        """The `offset` of its pose."""
        return self.pose(solid_name).offset

    def add(self, ball: Ball | str, launch: Launch, *, name: str | None = None) -> str:
        """Put a ball in play now, and return its name. One that would overlap anything is refused."""
        instance("launch", launch, Launch)
        with self._lock:
            name = self._live.balls.free_name() if name is None else instance("name", name, str)
            self._live.add_ball(name, presets.ball(ball), launch)
        return name

    def add_solid(self, shape: Shape | Iterable[Shape]) -> str:
        """Add a solid now, or a list of shapes that act as one, and return its name.

        A ball in its way is pushed clear, and keeps its velocity. If there is no room for that, it is refused.
        """
        solids = checked_solids([shape] if isinstance(shape, Shape) else shape)
        with self._lock:
            return self._live.add_fixture(solids, ())

    def add_sensor(self, shape: Shape | Iterable[Shape]) -> str:
        """Add a sensor now, and return its name. A ball that is inside it already has not entered it."""
        sensors = checked_sensors([shape] if isinstance(shape, Shape) else shape)
        with self._lock:
            return self._live.add_fixture((), sensors)

    def remove(self, name: str) -> None:
        """Take a ball, a solid or a sensor out of the world. If a ball shares its name, the ball goes."""
        with self._lock:
            self._live.remove(name)

    def kick(self, name: str, velocity: ArrayLike, *, spin: ArrayLike | None = None) -> None:
        """Set a ball's velocity, and its spin unless that is None."""
        with self._lock:
            slot = self._live.balls.slot_of(name)
            if name not in self._live.balls.in_play:
                raise InputError(f"{name!r} was captured by a sensor. Add it again to put it back in play.")
            turning = _ZERO if spin is None else vector("spin", spin, limit=FASTEST)
            self._live.edit(
                ball_edits.kick_ball, slot, vector("velocity", velocity, limit=FASTEST), turning, spin is None
            )

    def move(self, solid_name: str, velocity: ArrayLike) -> None:
        """Set the velocity of a solid or sensor. It keeps it until the next `move`, or until it squeezes a ball."""
        with self._lock:
            index = self._live.solids.movable(solid_name)
            self._live.edit(solid_edits.move_fixture, index, vector("velocity", velocity, limit=FASTEST))

    def turn(self, name: str, spin: ArrayLike, *, pivot: ArrayLike | None = None, by_deg: float | None = None) -> None:
        """Set the spin of a solid or sensor, in rad/s. It turns until the next `turn`, or until it squeezes a ball.

        Args:
            pivot: The place in the world that it turns about from now on. None keeps the one that it has.
            by_deg: It stops after exactly this angle.
        """
        rate = vector("spin", spin, limit=FASTEST)
        point = _ZERO if pivot is None else vector("pivot", pivot)
        angle = (
            math.inf if by_deg is None else number("by_deg (spin gives the direction)", by_deg, low=0) * (math.pi / 180)
        )
        with self._lock:
            self._live.edit(
                solid_edits.turn_fixture, self._live.solids.movable(name), rate, point, pivot is not None, angle
            )

    def place(
        self,
        name: str,
        offset: ArrayLike = (0, 0, 0),
        rotation: ArrayLike | None = None,
        *,
        rotation_deg: ArrayLike | None = None,
    ) -> None:
        """Make a solid or sensor jump to a pose, given as `pose` gives it. It keeps its velocity and spin.

        A ball in its way is pushed clear, and keeps its velocity. If there is no room for that, it is refused.
        """
        travel, axes = vector("offset", offset), checked_axes(rotation, rotation_deg)
        with self._lock:
            live = self._live
            live.check_room(name, live.edit(solid_edits.place_fixture, live.solids.movable(name), travel, *axes))

    def set(self, *, gravity: ArrayLike = _KEPT, air: Air | None = _KEPT) -> None:
        """Change gravity, the air or both from now on, each given as to a Scene."""
        with self._lock:
            live = self._live
            air = live.balls.setting.air if air is _KEPT else air
            pull = live.gravity if gravity is _KEPT else checked_gravity(gravity)
            live.set(pull, None if air is None else instance("air", air, Air))

    def advance(self, dt: float, *, stop_at: str | Iterable[str] = ()) -> Events:
        """Go on for `dt` seconds, and return what happened, in time order.

        `stop_at` names balls, solids or sensors. The call returns just after the first event that involves one,
        with the status "stopped".
        """
        if type(dt) is not float or not 0 <= dt <= LARGEST:
            dt = number("dt", dt, low=0)
        with self._lock:
            if stop_at is _NO_NAMES:
                return self._live.run(frames.advance, dt)
            return self._live.run_watching(frames.advance, dt, stop_at)

    def run(self, until: str | float = "rest", *, stop_at: str | Iterable[str] = ()) -> Events:
        """Go on until every ball is at rest, or until the world's time is `until`, and return what happened."""
        with self._lock:
            if not isinstance(until, str):
                end = number("until (a time on the world's clock)", until, low=self.time)
                return self._live.run_watching(frames.run_until, end, stop_at)
            if until != "rest":
                raise unknown("until (a word, or a number of seconds)", until, ["rest"])
            return self._live.run_watching(frames.run_to_rest, None, stop_at)

    def copy(self) -> Self:
        """An independent world with the same future, bit for bit."""
        twin = object.__new__(type(self))
        with self._lock:
            vars(twin).update(vars(self), _live=self._live.copy(), _lock=threading.RLock())
        return twin

    __copy__ = copy

    def __getstate__(self) -> snapshot.Snapshot:
        with self._lock:
            return snapshot.take(self._live)

    def __setstate__(self, state: snapshot.Snapshot) -> None:
        self._live, self._lock = snapshot.restore(state), threading.RLock()

    def show(self, **options: Any) -> None:
        """Put a live page in the notebook, or else open it in the browser. See `carom.plots.save_page`."""
        from carom.plots import pages

        pages.show(self, **options)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the world to a JSON file, whole or not at all."""
        from carom.files.worlds import saves

        saves.save_world(self, path)

    @staticmethod
    def load(path: str | os.PathLike[str]) -> "World":
        """Read a saved world. It goes on exactly as the unbroken one would, or else a warning says so."""
        from carom.files.worlds import saves

        return saves.load_world(path)

    def export(self, folder: str | os.PathLike[str]) -> list[Path]:
        """Write carom.mjs, its types and world.bin, for a browser or Node. Returns their paths."""
        from carom import web

        return web.export(self, folder)

    def __repr__(self) -> str:
        return f"World(time={self.time:.6g}, balls={len(self._live.balls.in_play)})"
