"""A world as plain values, for files and for pickle.

The plain values are enough to resume from, in any release. Beside them goes the kernel's own snapshot, with which the
same engine resumes bit for bit, in any language.
"""

import ctypes
import warnings
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from carom import presets
from carom.engine.cuts import Cut, with_tables, without_tables
from carom.engine.definitions import Definition, Meanings
from carom.engine.kernel_world import IN_SLICES, KernelWorld
from carom.engine.live_world import STATUS, LiveWorld
from carom.engine.memory import slot_of
from carom.engine.names import Group, Names, Tether
from carom.engine.results import Label, State, kinetic_energy
from carom.engine.scenery import empty_world, groups_of
from carom.kernel import loader
from carom.kernel.api import balls, forces, snapshots, solids
from carom.kernel.api.definitions import UNSET, BallState, SolidState
from carom.kernel.api.poses import world_pose, world_restore_clock, world_restore_pose
from carom.kernel.state.books import PLACE_MASK
from carom.kernel.state.results import STATUS_NAMES
from carom.kernel.state.world import World
from carom.kernel.structs import SLOT
from carom.model.angles import Axes
from carom.model.ball import Ball
from carom.model.checks import Vector
from carom.model.scene import GROUND, Scene
from carom.model.surface import Surface

Gap = tuple[float, float, float, float, float]
"""The least x and y, the greatest, and the z of its floor."""
_MOST_IMAGE_BYTES = 2**32
_TOLERANCE, _TIME = slot_of(World, "tolerance"), slot_of(World, "clock", "time")
_GAP_COUNT, _MOTION = slot_of(World, "books", "gap_count"), slot_of(BallState, "position")


class NamedBall(NamedTuple):
    """The time of its state is the world's, unless it was captured."""

    name: str
    ball: Ball
    state: State
    captured: bool
    layer: str | None = None
    ignores: tuple[str, ...] = ()
    radius: float | None = None  # if it is not the ball's yet
    grows_for: float = 0.0

    @property
    def label(self) -> Label:
        return Label(self.name, self.ball, self.layer, self.ignores, self.radius is not None)


class Moved(NamedTuple):
    """A solid or sensor that has moved, at the world's time. None stands for what its shapes say."""

    name: str
    offset: Vector
    velocity: Vector
    rotation: Axes | None = None  # the rows of its matrix
    spin: Vector | None = None
    pivot: Vector | None = None
    turn_left: float | None = None  # rad
    position: float | None = None  # along its joint
    speed: float | None = None
    drive: float | None = None
    push: Vector = (0.0, 0.0, 0.0)


class Pushed(NamedTuple):
    name: str
    force: Vector
    torque: Vector


class Image(NamedTuple):
    """The kernel's snapshot, compressed by zlib, with the handle of each ball, named solid and tether.

    `cuts` are the large tables that it leaves out.
    """

    fingerprint: str
    balls: list[int]
    solids: list[tuple[str, int]]
    snapshot: bytes
    tethers: list[int] | None = None
    cuts: list[Cut] | None = None


class Snapshot(NamedTuple):
    """All that there is to know of a world."""

    scene: Scene
    tolerance: float
    time: float
    status: str
    names_made: int
    solid_names_made: int
    kinds: Mapping[Ball, Meanings]
    balls: list[NamedBall]
    moved: list[Moved]
    bounces_left: dict[str, int]
    ground_gaps: tuple[Gap, ...]
    gone: list[str]
    tethers: dict[str, Tether]
    image: Image | None
    pushes: Sequence[Pushed] = ()


@cache
def fingerprint() -> str:
    """Only an engine with the same one gives a snapshot the same future."""
    return "-".join(loader.hashes())


def surface_names(scene: Scene) -> list[str | None]:
    """Those of its surfaces that a ball gives a meaning to."""
    given = [] if scene.ground is None else [scene.ground]
    for solid in scene.solids:
        given += [solid.surface, *(surface for _, surface in getattr(solid, "regions", ()))]  # type: ignore[list-item]
    return list(dict.fromkeys(it for it in given if not isinstance(it, Surface)))


def kernel_snapshot(core: KernelWorld) -> bytes:
    buffer = ctypes.create_string_buffer(core.checked(snapshots.world_snapshot_size.call(core.address)))
    core.checked(snapshots.world_snapshot.call(core.address, buffer, len(buffer)))
    return buffer.raw


def take(live: LiveWorld) -> Snapshot:
    core, names, named = live.core, live.names, _named_balls(live)
    handles = [(name, group.handle) for name, group in names.groups.items()]
    content, cuts = without_tables(kernel_snapshot(core), live)
    packed, tied = zlib.compress(content, 1), [handle for handle, _ in names.tethers.values()]
    image = Image(fingerprint(), list(names.balls.values()), handles, packed, tied, cuts)
    fixtures = core.array_at("fixtures")
    stirred = (fixtures["placement"]["moved"] | fixtures["bounces_left"]).tolist()
    poses = {name: core.read(world_pose, SolidState, it) for name, it in handles if stirred[it & PLACE_MASK]}
    kinds, used = {}, surface_names(live.scene)
    for ball in {id(it.ball): it.ball for it in named}.values():
        kept = live.kept.get(ball, {})
        kinds[ball] = {name: kept.get(name) or presets.surface(name, ball) for name in used}
    return Snapshot(
        live.scene,
        core.floats[_TOLERANCE],
        core.floats[_TIME],
        STATUS_NAMES[core.ints[STATUS]],
        names.balls_made,
        names.solids_made,
        kinds,
        named,
        [_moved(name, pose) for name, pose in poses.items() if pose["moved"]],
        {name: int(pose["bounces_left"]) for name, pose in poses.items() if pose["bounces_left"]},
        tuple(core.array_at("books", "gaps")[: core.ints[_GAP_COUNT]].tolist()),
        [*sorted(names.first - names.groups.keys() - names.gone.keys()), *names.gone],
        {name: tether for name, (_, tether) in names.tethers.items()},
        image,
        _pushes(live, named),
    )


def _pushes(live: LiveWorld, named: list[NamedBall]) -> list[Pushed]:
    drives = live.core.array_at("caches")["drive"]
    if not len(drives):
        return []
    slots = np.flatnonzero(drives["force"].any(axis=1) | drives["torque"].any(axis=1)).tolist()
    found = {slot: (tuple(drives["force"][slot].tolist()), tuple(drives["torque"][slot].tolist())) for slot in slots}
    playing = ((it.name, live.names.balls[it.name] & PLACE_MASK) for it in named if found and not it.captured)
    return [Pushed(name, *found[slot]) for name, slot in playing if slot in found]


def _named_balls(live: LiveWorld) -> list[NamedBall]:
    """Their states are views of one array, which is several times quicker to make than each alone."""
    handles, named = live.names.balls.values(), []
    states, read, address = np.zeros(len(handles), BallState.dtype), balls.world_state.call, live.core.address
    first = states.ctypes.data
    for handle, out in zip(handles, range(first, first + states.nbytes, states.itemsize), strict=True):
        read(address, handle, out)
    motion = states.view(np.float64).reshape(-1, states.itemsize // SLOT)[:, _MOTION : _MOTION + 13] + 0.0
    numbers = (states[key].tolist() for key in ("time", "captured", "radius", "grows_for"))
    vectors = motion[:, :3], motion[:, 3:6], motion[:, 6:9], motion[:, 9:]
    for handle, time, captured, radius, left, position, velocity, spin, orientation in zip(
        handles, *numbers, *vectors, strict=True
    ):
        name, ball, layer, ignores, resized = live.names.label(handle)
        present = ball if radius == ball.radius else replace(ball, radius=radius)
        energy = kinetic_energy(present, velocity.tolist(), spin.tolist())
        state = State(time, position, velocity, spin, energy, orientation)
        growth = (radius, left) if resized and present is not ball else (None, 0.0)
        named.append(NamedBall(name, ball, state, captured != 0, layer, ignores, *growth))
    return named


def _moved(name: str, pose: np.void) -> Moved:
    offset, velocity, spin, pivot = (tuple((pose[it] + 0.0).tolist()) for it in ("offset", "velocity", "spin", "pivot"))
    x, y, z = zip(*((pose[axis] + 0.0).tolist() for axis in "xyz"), strict=True)
    optional = ("turn_left", "position", "speed", "drive")
    left, position, speed, drive = (None if pose[it] == UNSET else float(pose[it]) for it in optional)
    push = tuple((pose["push"] + 0.0).tolist())
    return Moved(name, offset, velocity, (x, y, z), spin, pivot, left, position, speed, drive, push)


def restore(snapshot: Snapshot) -> LiveWorld:
    live = _from_image(snapshot)
    if live is None:
        live = _from_plain_values(snapshot)
        if live.in_play:
            warnings.warn(
                "This world was saved by another version of the engine, or edited since. It resumes from its "
                "positions and velocities, but not bit for bit.",
                RuntimeWarning,
                stacklevel=5,  # the caller of World.load
            )
    names, live.kept = live.own_names(), snapshot.kinds
    names.balls_made, names.solids_made = snapshot.names_made, snapshot.solid_names_made
    names.first = frozenset([*names.groups, *snapshot.gone])
    return live


def _from_image(snapshot: Snapshot) -> LiveWorld | None:
    image, scene, core, names = snapshot.image, snapshot.scene, KernelWorld(), Names()
    groups: dict[str, Any] = groups_of(scene) | {str(field.name): ((), (), field) for field in scene.fields}
    if scene.ground is not None:
        groups[GROUND] = [], []
    if image is None or image.fingerprint != fingerprint() or len(image.balls) != len(snapshot.balls):
        return None
    try:
        content = zlib.decompressobj().decompress(image.snapshot, _MOST_IMAGE_BYTES)
    except zlib.error:
        return None
    content, core.ints[IN_SLICES] = with_tables(content, image.cuts or [], scene), True
    if snapshots.world_restore.call(core.address, content, len(content)) < 0:
        return None
    held = [core.array_at("books", "tags")["handle"], core.array_at("books", "solid_handles")]
    claimed = [image.balls, [handle for _, handle in image.solids]]
    if [sorted(it[it != 0].tolist()) for it in held] != list(map(sorted, claimed)):
        return None
    if sorted(name for name, _ in image.solids) != sorted(groups):
        return None
    tied, handles = image.tethers or [], core.array_at("tethers")["handle"]
    if sorted(handles[handles > 0].tolist()) != sorted(tied) or len(tied) != len(snapshot.tethers):
        return None
    for (name, tether), handle in zip(snapshot.tethers.items(), tied, strict=True):
        names.add_tether(name, tether, handle)
    for name, handle in image.solids:
        names.add_group(name, Group(handle, *groups[name]))
    for named, handle in zip(snapshot.balls, image.balls, strict=True):
        names.add_ball(named.label, handle)
    live = LiveWorld(core, names, scene)
    return live if _named_balls(live) == snapshot.balls else None


def _from_plain_values(snapshot: Snapshot) -> LiveWorld:
    live = LiveWorld(*empty_world(snapshot.scene), snapshot.scene)
    live.core.record["tolerance"], live.kept = snapshot.tolerance, snapshot.kinds
    for gap in snapshot.ground_gaps if snapshot.scene.ground is not None else ():
        live.call(solids.world_restore_gap, *gap)
    live.call(world_restore_clock, snapshot.time, STATUS_NAMES.index(snapshot.status))
    for moved in snapshot.moved:
        axes = dict(zip("xyz", zip(*moved.rotation, strict=True), strict=True)) if moved.rotation else {}
        pose = Definition(SolidState, moved._asdict() | axes | {"moved": True})
        live.call(world_restore_pose, live.solid(moved.name), pose.data)
    for name, bounces in snapshot.bounces_left.items():
        live.call(world_restore_pose, live.solid(name), Definition(SolidState, {"bounces_left": bounces}).data)
    definitions: dict[object, Definition] = {}
    for named in snapshot.balls:
        if (sort := (id(named.ball), named.layer, named.ignores)) not in definitions:
            definitions[sort] = live.definition_of(named.ball, named.layer, named.ignores)
        saved = Definition(BallState, named._asdict() | vars(named.state))
        handle = live.call(balls.world_restore_ball, definitions[sort].data, saved.data, name=named.name)
        live.own_names().add_ball(named.label, handle)
    for name, force, torque in snapshot.pushes:
        live.call(forces.world_push, live.ball(name), force, torque)
    for name, tether in snapshot.tethers.items():
        live.tether(name, tether)
    return live
