"""A world as plain values, for files and for pickle.

The plain values are enough to resume from, in any release. Beside them goes an image of the kernel's
memory, with which the same release resumes bit for bit.
"""

import copy
import logging
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from carom.engine.clock import Clock
from carom.engine.image import Image, image_of, load_image
from carom.engine.packing import PackedBall, scenery_of
from carom.engine.results import State
from carom.engine.roster import Roster
from carom.engine.scenery import Scenery
from carom.kernel.layout import ROLLING
from carom.kernel.tolerances import SKIN
from carom.model.ball import Ball
from carom.model.checks import Vector
from carom.model.errors import InputError, unknown
from carom.model.launch import Launch
from carom.model.scene import Scene
from carom.model.surface import Surface

Surfaces = Mapping[str | None, Surface]
"""What each surface that the scene gives by name, or leaves out, is like under one ball."""


class Entrant(NamedTuple):
    """A ball by name. The time of its state is the world's, unless it was captured."""

    name: str
    ball: Ball
    state: State
    captured: bool


class Moved(NamedTuple):
    """A solid or sensor that has moved, at the world's time."""

    name: str
    offset: Vector
    velocity: Vector


class Snapshot(NamedTuple):
    """All that there is to know of a world."""

    scene: Scene
    tolerance: float
    time: float
    status: str
    names_made: int
    kinds: Mapping[Ball, Surfaces]
    balls: list[Entrant]
    moved: list[Moved]
    image: Image | None


def take(roster: Roster, clock: Clock, status: str) -> Snapshot:
    scenery, time = roster.hall.scenery, clock.time
    kinds = {
        ball: {
            given: resolved
            for given, resolved in zip(scenery.surfaces, packed.surfaces, strict=True)
            if not isinstance(given, Surface)
        }
        for ball, packed in roster.kinds.items()
    }
    moved = [
        Moved(
            name,
            tuple((fixture["offset"] + fixture["velocity"] * (time - fixture["since"])).tolist()),
            tuple(fixture["velocity"].tolist()),
        )
        for name, fixture in zip(scenery.names, roster.hall.fixtures, strict=True)
        if fixture["loose"]
    ]
    tolerance, balls = float(roster.hall.bench["tolerance"]), _entrants(roster, time)
    image = image_of(roster, clock)
    return Snapshot(scenery.scene, tolerance, time, status, roster.names_made, kinds, balls, moved, image)


def _entrants(roster: Roster, time: float) -> list[Entrant]:
    return [
        Entrant(name, roster.packed[slot].ball, roster.state(slot, time), name not in roster.in_play)
        for name, slot in roster.slots.items()
    ]


def restore(snapshot: Snapshot) -> tuple[Roster, Clock]:
    if (image := snapshot.image) is not None:
        roster, cast = _empty_roster(snapshot), [(entrant.name, entrant.ball) for entrant in snapshot.balls]
        if load_image(roster, image, cast, snapshot.time) and _entrants(roster, snapshot.time) == snapshot.balls:
            return roster, Clock(snapshot.time, image.remainder)
        logging.getLogger("carom").info("The engine's exact state doesn't fit, so the plain values are used.")
    roster = _empty_roster(snapshot)
    _place_fixtures(roster, snapshot)
    _place_balls(roster, snapshot)
    return roster, Clock(snapshot.time)


def _empty_roster(snapshot: Snapshot) -> Roster:
    scenery = scenery_of(snapshot.scene)
    roster = Roster(scenery, snapshot.tolerance)
    roster.names_made = snapshot.names_made
    roster.kinds = {ball: _pinned(ball, scenery, surfaces) for ball, surfaces in snapshot.kinds.items()}
    return roster


def _pinned(ball: Ball, scenery: Scenery, surfaces: Surfaces) -> PackedBall:
    """Pack a ball with the surfaces that it had, whatever their names mean today."""
    then = copy.copy(scenery)
    then.surfaces = [given if isinstance(given, Surface) else surfaces[given] for given in scenery.surfaces]
    return PackedBall(ball, then)


def _place_fixtures(roster: Roster, snapshot: Snapshot) -> None:
    hall = roster.hall
    for name, offset, velocity in snapshot.moved:
        if name not in hall.scenery.fixture_of:
            raise unknown("moved solid", name, hall.scenery.fixture_of)
        fixture = hall.fixtures[hall.scenery.fixture_of[name]]
        fixture["offset"], fixture["since"] = offset, snapshot.time
        fixture["velocity"], fixture["loose"] = velocity, True
    hall.note_loose_shapes()


def _place_balls(roster: Roster, snapshot: Snapshot) -> None:
    """Balls in a pile overlap more than a new one may, so each enters a little small and then fills out."""
    now, kinds = snapshot.time, roster.kinds
    shrunk = {ball: _shrunk(ball) for ball in kinds}
    scenery = roster.hall.scenery
    roster.kinds = {small: _pinned(small, scenery, snapshot.kinds[ball]) for ball, small in shrunk.items()} | kinds
    for name, ball, state, captured in snapshot.balls:
        if captured:
            roster.add_captured(name, ball, state, now)
            continue
        try:
            launch = Launch((0, 0, 0), position=state.position)
        except InputError as error:
            raise InputError(f"The ball {name!r} can't be placed: {error}") from None
        roster.add(name, shrunk[ball], launch, now)
    for name, ball, state, captured in snapshot.balls:
        if not captured:
            roster.seat(name, ball, roster.slots[name])
            roster.kick(roster.slots[name], tuple(state.velocity.tolist()), tuple(state.spin.tolist()), now)
            if state.kinetic_energy > 0:  # one that rolls already must not be reported as starting to
                roster.hall.bodies[roster.slots[name]]["announced"] = ROLLING
    roster.kinds = kinds


def _shrunk(ball: Ball) -> Ball:
    try:
        return replace(ball, radius=ball.radius * (1 - SKIN))
    except InputError:  # it is as small as a ball may be
        return ball
