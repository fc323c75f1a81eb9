"""A world as plain values, for files and for pickle.

The plain values are enough to resume from, in any release. Beside them goes an image of the kernel's
memory, with which the same engine resumes bit for bit.
"""

import math
import warnings
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from carom.engine.ground import Gap
from carom.engine.image import Image, image_of, load_image
from carom.engine.live_world import LiveWorld
from carom.engine.packed_ball import Meanings
from carom.engine.pose import checked_axes
from carom.engine.results import State
from carom.model.angles import Axes
from carom.model.ball import Ball
from carom.model.checks import Vector
from carom.model.scene import Scene

_IN_PLAY = -1.0


class NamedBall(NamedTuple):
    """The time of its state is the world's, unless it was captured."""

    name: str
    ball: Ball
    state: State
    captured: bool


class Moved(NamedTuple):
    """A solid or sensor that has moved, at the world's time. None stands for what its shapes say."""

    name: str
    offset: Vector
    velocity: Vector
    rotation: Axes | None = None  # the rows of its matrix
    spin: Vector | None = None
    pivot: Vector | None = None
    turn_left: float | None = None  # rad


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
    image: Image | None


def take(live: LiveWorld) -> Snapshot:
    balls, solids, fixtures = live.balls, live.solids, live.memory.fixtures
    present = np.array(list(solids.indices.values()), np.int64)
    breakable = present[fixtures["bounces_left"][present] > 0]
    return Snapshot(
        live.scene,
        float(live.memory.fields["tolerance"]),
        live.time,
        live.status,
        balls.names_made,
        solids.names_made,
        {ball: kind.meanings for ball, kind in balls.kinds.items()},
        _named_balls(live),
        [_moved(live, index) for index in present[fixtures["placement"]["moved"][present] != 0].tolist()],
        dict(zip(solids.names[breakable], fixtures["bounces_left"][breakable].tolist(), strict=True)),
        solids.gaps,
        [name for name, was_fixture in live.gone.items() if was_fixture],
        image_of(live),
    )


def _named_balls(live: LiveWorld) -> list[NamedBall]:
    balls = live.balls
    return [
        NamedBall(name, balls.labels[slot].ball, balls.state(slot), name not in balls.in_play)
        for name, slot in balls.slots.items()
    ]


def _moved(live: LiveWorld, index: int) -> Moved:
    pose, placement = live.pose(index), live.memory.fixtures[index]["placement"]
    offset, velocity, spin, pivot, *rows = (
        tuple(vector.tolist())
        for vector in (pose.offset, placement["velocity"], placement["spin"], pose.pivot, *pose.rotation)
    )
    time_left = float(placement["stops_at"]) - live.time
    turn_left = time_left * math.hypot(*spin) if time_left < math.inf else None
    return Moved(live.solids.names[index], offset, velocity, (rows[0], rows[1], rows[2]), spin, pivot, turn_left)


def restore(snapshot: Snapshot) -> LiveWorld:
    if snapshot.image is not None:
        live = _without_balls(snapshot)
        named = [(it.name, it.ball) for it in snapshot.balls]
        if load_image(live, snapshot.image, named) and _named_balls(live) == snapshot.balls:
            return live
    live = _without_balls(snapshot)
    _place_fixtures(live, snapshot)
    for name, ball, state, captured in snapshot.balls:
        motion = tuple(state.position.tolist()), tuple(state.velocity.tolist()), tuple(state.spin.tolist())
        if not live.balls.add(name, ball, motion, state.time if captured else _IN_PLAY):
            raise live.overlap(name)
    if live.balls.in_play:
        warnings.warn(
            "This world was saved by another version of the engine, or edited since. It resumes from its positions "
            "and velocities, but not bit for bit.",
            RuntimeWarning,
            stacklevel=5,  # the caller of World.load
        )
    return live


def _without_balls(snapshot: Snapshot) -> LiveWorld:
    live = LiveWorld(snapshot.scene, snapshot.tolerance)
    live.memory.fields["clock"]["time"], live.status = snapshot.time, snapshot.status
    live.balls.names_made, live.solids.names_made = snapshot.names_made, snapshot.solid_names_made
    live.balls.pinned, live.gone = snapshot.kinds, dict.fromkeys(snapshot.gone, True)
    live.solids.cut_ground(snapshot.ground_gaps or live.solids.gaps)
    return live


def _place_fixtures(live: LiveWorld, snapshot: Snapshot) -> None:
    fixtures = live.memory.fixtures
    for moved in snapshot.moved:
        placement = fixtures[live.solids.movable(moved.name)]["placement"]
        placement["moved"], placement["since"] = True, snapshot.time
        placement["offset"], placement["velocity"] = moved.offset, moved.velocity
        if moved.rotation is not None:
            axes = placement["x"], placement["y"], placement["z"] = checked_axes(moved.rotation, None)
            placement["rotated"] = not np.array_equal(axes, np.eye(3))
        if moved.spin is not None:
            placement["spin"] = moved.spin
        if moved.pivot is not None:
            placement["anchor"] = moved.pivot
        if moved.turn_left is not None and (rate := math.hypot(*placement["spin"])):
            placement["turn_left"], placement["stops_at"] = moved.turn_left, snapshot.time + moved.turn_left / rate
    for name, bounces in snapshot.bounces_left.items():
        fixtures[live.solids.movable(name)]["bounces_left"] = bounces
    live.solids.reindex()
