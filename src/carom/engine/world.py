"""Many balls in one scene, advanced frame by frame."""

import ctypes
import math
import os
import struct
from _thread import RLock
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike

from carom import presets
from carom.engine import snapshot
from carom.engine.contact import Contact
from carom.engine.live_world import FRAME, MIRRORED, NOT_GIVEN, STATUS, LiveWorld, end_of_run
from carom.engine.memory import items_of, slot_of, view_at
from carom.engine.names import Tether
from carom.engine.pose import Pose, Triangles, checked_matrix
from carom.engine.results import Events, Hit, State
from carom.engine.runner import checked_tolerance
from carom.engine.scenery import scene_or_default, scenery_of
from carom.engine.simulate import SHOT_TOLERANCE
from carom.kernel.api import balls, drives, edits, forces, meshes, poses, runs
from carom.kernel.api.balls import ORIENTATIONS, POSITIONS, RADII, SPINS, VELOCITIES
from carom.kernel.api.contacts import ContactList, world_contacts
from carom.kernel.api.definitions import UNSET, SolidState
from carom.kernel.state import world as state
from carom.kernel.state.results import STATUS_NAMES, Touch
from carom.model.air import Air
from carom.model.ball import Ball
from carom.model.checks import FASTEST, LARGEST, Array, instance, layer_name, layer_names, number, vector
from carom.model.errors import InputError
from carom.model.fields import Field, checked_gravity
from carom.model.launch import Launch
from carom.model.scene import Scene, checked_sensors, checked_solids
from carom.model.shapes import Shape

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from carom.engine.tries import Tries

_TIME = slot_of(state.World, "clock", "time")
_ALONG = struct.Struct("2d")
_SolidState = ctypes.c_char * SolidState.dtype.itemsize
_NO_NAMES, _NO_TORQUE = (), (0, 0, 0)
_NO_OFFSET = tuple([0] * 3)
"""An object of its own, so that a ball's position can't be left out unnoticed."""
_KEPT: Any = type("Kept", (), {"__repr__": lambda _: "<as it is>"})()


class World:
    """Balls that meet each other and the scene's solids and sensors.

    Nothing in it depends on frames: `advance` only handles the events that are due, and reading a state
    evaluates a polynomial. Threads take turns at a world; give each a `copy` to run them side by side.
    """

    def __init__(self, scene: Scene | None = None, *, tolerance: float = SHOT_TOLERANCE) -> None:
        scenery = scenery_of(scene := scene_or_default(scene))
        self._live = LiveWorld(scenery.world.copy(), scenery.names, scene)
        if tolerance is not SHOT_TOLERANCE:
            self._live.core.record["tolerance"] = checked_tolerance(tolerance)
        self._lock = RLock()

    @property
    def scene(self) -> Scene:
        """The present gravity and air, and the solids and sensors as they were given. `pose` says where each is."""
        with self._lock:
            return self._live.scene

    @property
    def time(self) -> float:
        """In s."""
        return self._live.core.floats[_TIME]

    @property
    def status(self) -> str:
        """How the last `advance` or `run` ended: "time", "rest" (nothing moves), "stopped", "endless" or "budget"."""
        return STATUS_NAMES[self._live.core.ints[STATUS]]

    @property
    def names(self) -> list[str]:
        """The balls in play, in the order that they were added. A captured ball is not among them."""
        with self._lock:
            return list(self._live.in_play)

    @property
    def positions(self) -> Array:
        """The centres of the balls in `names`, with shape (N, 3)."""
        with self._lock:
            live = self._live
            return live.mirror.copy() if live.core.ints[MIRRORED] else live.read(POSITIONS)

    @property
    def velocities(self) -> Array:
        """As `positions`, in m/s."""
        with self._lock:
            return self._live.read(VELOCITIES)

    @property
    def spins(self) -> Array:
        """As `positions`, in rad/s."""
        with self._lock:
            return self._live.read(SPINS)

    @property
    def orientations(self) -> Array:
        """How the balls in `names` have turned, as unit quaternions (x, y, z, w), with shape (N, 4)."""
        with self._lock:
            return self._live.read_other(ORIENTATIONS, 4)

    @property
    def radii(self) -> Array:
        """The present radii of the balls in `names`, with shape (N,)."""
        with self._lock:
            return self._live.read_other(RADII)

    def ball(self, name: str) -> Ball:
        """The Ball that goes by a name, at its present size."""
        with self._lock:
            return self._live.present_ball(self._live.ball(name))

    def cast(
        self,
        origin: ArrayLike,
        direction: ArrayLike,
        *,
        radius: float = 0,
        distance: float = math.inf,
        ignores: Iterable[str] = (),
    ) -> Hit | None:
        """The first ball or solid that a ray would meet within a distance, or a ball of a radius on a straight line.

        It passes through sensors, the layers in `ignores`, and whatever its origin is inside.
        """
        if type(radius) not in (int, float) or not 0 <= radius <= LARGEST:
            radius = number("radius", radius, low=0)
        reach = UNSET if isinstance(distance, float) and distance == math.inf else number("distance", distance, low=0)
        layers = _NO_NAMES if ignores is _NO_NAMES else layer_names(ignores)
        with self._lock:
            return self._live.cast(vector("origin", origin), vector("direction", direction), radius, reach, layers)

    def within(self, shape: Shape) -> list[str]:
        """The balls that touch a shape or lie in it, in the order of `names`. Its `layer` and `ignores` count."""
        with self._lock:
            return self._live.within(instance("shape", shape, Shape))

    def state(self, name: str) -> State:
        """A ball's present state. For a captured ball, its state when it was captured."""
        with self._lock:
            return self._live.state(self._live.ball(name))[0]

    def pose(self, name: str) -> Pose:
        """How a solid or sensor has moved and turned from where the scene puts it."""
        with self._lock:
            poses.world_pose.call(self._live.core.address, self._live.solid(name), out := _SolidState())
        vectors = np.ndarray((5, 3), buffer=out.raw) + 0.0
        along = [None if it == UNSET else it + 0.0 for it in _ALONG.unpack_from(out, SolidState.offsets["position"])]
        return Pose(vectors[1], vectors[2:].T, vectors[0], *along)

    def contacts(self, name: str | None = None) -> list[Contact]:
        """What the named ball touches now, or without a name, each pair that touches."""
        with self._lock:
            live = self._live
            out = live.core.read(world_contacts, ContactList, 0 if name is None else live.ball(name))
            found, name_of = items_of(out["contacts"], Touch.dtype), live.names.of
            balls, others = (map(name_of, found[side].tolist()) for side in ("ball", "other"))
            vectors = found["point"] + 0.0, found["normal"] + 0.0
            return list(map(Contact, balls, others, *vectors, found["force"].tolist()))

    def mesh(self, name: str) -> Triangles:
        """Triangles to draw a solid or sensor with, where it was given. `pose` says how it has moved since."""
        with self._lock:
            out = self._live.core.read(meshes.world_mesh, meshes.Triangles, self._live.solid(name))
            vertices = view_at(int(out["vertices"][0]), 3 * int(out["vertex_count"]), np.dtype(np.float64))
            faces = items_of(out["faces"], np.dtype(np.int64))
            return Triangles(vertices.reshape(-1, 3) + 0.0, faces.reshape(-1, 3).copy())

    def offset(self, solid_name: str) -> Array:
        """The `offset` of its pose."""
        return self.pose(solid_name).offset

    def add(
        self,
        ball: Ball | str,
        launch: Launch,
        *,
        name: str | None = None,
        layer: str | None = None,
        ignores: Iterable[str] = (),
    ) -> str:
        """Put a ball in play now, and return its name. One that would overlap anything is refused.

        Two things pass through each other if either `ignores` the other's `layer`. None is the layer "default".
        """
        layers = layer_name(layer), _NO_NAMES if ignores is _NO_NAMES else layer_names(ignores)
        instance("launch", launch, Launch)
        with self._lock:
            return self._live.add_ball(
                None if name is None else instance("name", name, str), presets.ball(ball), launch, *layers
            )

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

    def add_field(self, field: Field) -> str:
        """Add an Attractor or a Zone now, and return its name. `place` moves it."""
        if not isinstance(field, Field):
            raise InputError(f"field must be an Attractor or a Zone, but is a {type(field).__name__}.")
        with self._lock:
            return self._live.add_field(field)

    def tether(
        self, ball: str, anchor: ArrayLike | str, length: float, *, rigid: bool = False, name: str | None = None
    ) -> str:
        """Hold a ball's centre to a point, or to the centre of a named ball, and return the tether's name.

        A string goes slack and snaps taut without a rebound. A `rigid` tether is a rod. Neither has mass or
        meets anything. It goes when `remove` cuts it, or when one of its balls leaves play.
        """
        end = anchor if isinstance(anchor, str) else vector("anchor", anchor)
        tied = Tether(ball, end, number("length", length, low=1e-6, high=1e6), instance("rigid", rigid, bool))
        with self._lock:
            return self._live.tether(None if name is None else instance("name", name, str), tied)

    @property
    def tethers(self) -> dict[str, Tether]:
        """Each by its name, with its `ball`, `anchor`, `length` and `rigid`."""
        with self._lock:
            return {name: tied for name, (_, tied) in self._live.names.tethers.items()}

    def remove(self, name: str) -> None:
        """Take a ball, solid, sensor, field or tether out of the world. If a ball shares its name, the ball goes."""
        with self._lock:
            self._live.remove(name)

    def kick(self, name: str, velocity: ArrayLike, *, spin: ArrayLike | None = None) -> None:
        """Set a ball's velocity, and its spin unless that is None."""
        with self._lock:
            ball, turning = self._live.ball(name), NOT_GIVEN if spin is None else vector("spin", spin, limit=FASTEST)
            self._live.call(balls.world_kick, ball, vector("velocity", velocity, limit=FASTEST), turning)

    def push(self, name: str, force: ArrayLike, *, torque: ArrayLike = _NO_TORQUE) -> None:
        """Act on a ball's centre with a force, in N, and turn it with a torque, in N m, until the next `push`.

        Saying the same again changes nothing, so it may be called in every frame. A jointed solid can be pushed too:
        the force acts at its centre, and what lies along its joint drives it.
        """
        twist = _NO_TORQUE if torque is _NO_TORQUE else vector("torque", torque)
        with self._lock:
            self._live.call(forces.world_push, self._live.pushed(name), vector("force", force), twist)

    def resize(self, name: str, radius: float, *, mass: float | None = None, over: float = 0) -> None:
        """Grow or shrink a ball over so many seconds. Its neighbours are pushed aside, and keep their velocities.

        It takes a new `mass` at once, and None keeps the one that it has. Without room, a change at once is refused,
        and a slow one stops with a "squeeze" event.
        """
        with self._lock:
            self._live.resize(name, radius, mass, number("over", over, low=0))

    def move(self, solid_name: str, velocity: ArrayLike) -> None:
        """Set the velocity of a solid or sensor. It keeps it until the next `move`, or until it squeezes a ball."""
        with self._lock:
            self._live.call(
                drives.world_move, self._live.solid(solid_name), vector("velocity", velocity, limit=FASTEST)
            )

    def turn(self, name: str, spin: ArrayLike, *, pivot: ArrayLike | None = None, by_deg: float | None = None) -> None:
        """Set the spin of a solid or sensor, in rad/s. It turns until the next `turn`, or until it squeezes a ball.

        Args:
            pivot: The place in the world that it turns about from now on. None keeps the one that it has.
            by_deg: It stops after exactly this angle.
        """
        rate = vector("spin", spin, limit=FASTEST)
        point = NOT_GIVEN if pivot is None else vector("pivot", pivot)
        angle = UNSET if by_deg is None else number("by_deg (spin gives the direction)", by_deg, low=0)
        with self._lock:
            self._live.call(drives.world_turn, self._live.solid(name), rate, point, angle)

    def place(
        self,
        name: str,
        offset: ArrayLike = _NO_OFFSET,
        rotation: ArrayLike | None = None,
        *,
        rotation_deg: ArrayLike | None = None,
        position: ArrayLike | None = None,
    ) -> None:
        """Make a ball jump to a position, or a solid or sensor to a pose as `pose` gives it. Its motion is kept.

        A ball in its way is pushed clear, and keeps its velocity. If there is no room for that, it is refused.
        """
        with self._lock:
            if not self._live.names.is_group(name) or position is not None:
                ball = self._live.ball(name)
                if rotation is not None or rotation_deg is not None or (position is None) == (offset is _NO_OFFSET):
                    raise InputError(f"Give one position and no rotation for a ball, as in place({name!r}, (0, 0, 1)).")
                centre = vector("position", offset if position is None else position)
                self._live.call(edits.world_place, ball, centre, NOT_GIVEN, name=name)
                return
        if rotation is None:
            entry, turn = (
                edits.world_place,
                [NOT_GIVEN if rotation_deg is None else vector("rotation_deg", rotation_deg)],
            )
        elif rotation_deg is None:
            entry, turn = edits.world_place_axes, checked_matrix(rotation).T.tolist()
        else:
            raise InputError("Give rotation or rotation_deg, not both.")
        with self._lock:
            self._live.call(entry, self._live.solid(name), vector("offset", offset), *turn, name=name)

    def set(self, *, gravity: ArrayLike = _KEPT, air: Air | None = _KEPT) -> None:
        """Change gravity, the air or both from now on, each given as to a Scene."""
        with self._lock:
            live = self._live
            air = live.medium[1] if air is _KEPT else air
            pull = live.medium[0] if gravity is _KEPT else checked_gravity(gravity)
            live.set(pull, None if air is None else instance("air", air, Air))

    def advance(self, dt: float, *, stop_at: str | Iterable[str] = ()) -> Events:
        """Go on for `dt` seconds, and return what happened, in time order.

        `stop_at` names balls, solids or sensors. The call returns just after the first event that involves one,
        with the status "stopped".
        """
        if type(dt) is not float or not 0.0 <= dt <= LARGEST:
            dt = number("dt", dt, low=0)
        with self._lock:
            live = self._live
            live.core.floats[FRAME] = dt
            return live.run(live.frame) if stop_at is _NO_NAMES else live.run_watching(live.frame, stop_at)

    def run(self, until: str | float = "rest", *, stop_at: str | Iterable[str] = ()) -> Events:
        """Go on until every ball is at rest, or until the world's time is `until`, and return what happened."""
        with self._lock:
            start = partial(runs.world_run.call, self._live.core.address, end_of_run(until, self.time))
            return self._live.run_watching(start, stop_at)

    def try_many(
        self,
        name: str,
        velocities: ArrayLike,
        *,
        spin: ArrayLike | None = None,
        until: str | float = "rest",
        stop_at: str | Iterable[str] = (),
        threads: int | None = None,
        executor: "Executor | None" = None,
    ) -> "Tries":
        """What each of many kicks would lead to. Each has the bits of `copy`, `kick` and `run`, and the world stays.

        A row that `kick` would refuse gets the status "invalid", and the world's present state.

        Args:
            velocities: Shape (N, 3), in m/s.
            spin: Shape (N, 3), or (3,) for all, in rad/s. None keeps the ball's.
            until: With `stop_at`, as for `run`.
            threads: None uses every core.
            executor: Runs the work in place of local threads: a process pool, or a Dask client's executor.
        """
        from carom.engine.tries import try_many

        return try_many(self.copy(), name, velocities, spin, until, stop_at, threads, executor)

    def copy(self) -> Self:
        """An independent world with the same future, bit for bit."""
        with self._lock:
            return self._around(self._live.copy())

    __copy__ = copy

    def _around(self, live: LiveWorld) -> Self:
        twin = object.__new__(type(self))
        twin.__dict__ = {**self.__dict__, "_live": live, "_lock": RLock()}
        return twin

    def __getstate__(self) -> snapshot.Snapshot:
        with self._lock:
            return snapshot.take(self._live)

    def __setstate__(self, state: snapshot.Snapshot) -> None:
        self._live, self._lock = snapshot.restore(state), RLock()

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
        return f"World(time={self.time:.6g}, balls={len(self._live.in_play)})"
