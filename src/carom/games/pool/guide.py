"""Where a stroke will send the white and the first ball that it hits, read from the events of a copy of the world."""

import math
from typing import NamedTuple

import numpy as np

import carom
from carom.games.pool.match import Stroke
from carom.games.pool.rules import RAILS, WHITE
from carom.model.checks import Array

_SHORT_LENGTH = 0.3
"""m of each path that a short guide shows after the first contact."""
_SHARES = np.linspace(0, 1, 5)[:-1, None]
"""Of the time between two events, at which a path has points."""


class Rebound(NamedTuple):
    """A ball's first bounce off a cushion. Directions are level, and angles are from the normal."""

    position: Array
    normal: Array
    arriving: Array
    leaving: Array

    @property
    def in_deg(self) -> float:
        return self._from_normal(-self.arriving)

    @property
    def out_deg(self) -> float:
        return self._from_normal(self.leaving)

    def _from_normal(self, direction: Array) -> float:
        (x, y), (across, along) = direction, self.normal
        return math.degrees(math.atan2(abs(x * along - y * across), x * across + y * along))


class Path(NamedTuple):
    ball: str
    points: Array
    rebound: Rebound | None
    potted: bool
    whole: bool


class Guide(NamedTuple):
    """The white's path comes first. `contact` is where the white is when it hits `target`."""

    paths: list[Path]
    target: str | None
    contact: Array | None


def guide_for(world: carom.World, stroke: Stroke, *, short: bool = False) -> Guide:
    struck = stroke.played_on(world)
    start, events = struck.state(WHITE), struck.run()
    hit = next((event for event in events if event.kind == "hit"), None)
    white = _path(WHITE, start, events, short)
    if hit is None:
        return Guide([white], None, None)
    target = hit.other if hit.ball == WHITE and hit.other else hit.ball
    ahead = _path(target, _after(target, hit), events[events.index(hit) :], short)
    return Guide([white, ahead], target, _after(WHITE, hit).position[:2])


def _after(name: str, event: carom.Event) -> carom.State:
    return (event.ball != name and event.other_after) or event.after


def _curve(states: list[carom.State]) -> tuple[Array, Array]:
    """Times and points that join the states. Each arc leaves along the velocity, so a sliding ball's bend shows."""
    times = np.array([state.time for state in states])
    places = np.array([state.position[:2] for state in states])
    lasts = np.diff(times)
    straight_on = np.array([state.velocity[:2] for state in states])[:-1] * lasts[:, None]
    bends = np.diff(places, axis=0) - straight_on
    points = places[:-1, None] + straight_on[:, None] * _SHARES + bends[:, None] * _SHARES**2
    return np.append(times[:-1, None] + lasts[:, None] * _SHARES.T, times[-1]), np.vstack([*points, places[-1]])


def _path(name: str, start: carom.State, events: list[carom.Event], short: bool) -> Path:
    events = [event for event in events if name in (event.ball, event.other)]
    times, points = _curve([start, *(_after(name, event) for event in events)])
    contacts = [event for event in events if event.kind == "hit" or event.other in RAILS]
    end = times[-1]
    if short and contacts:
        along = np.concatenate([[0], np.cumsum(np.hypot(*np.diff(points, axis=0).T))])
        cut = np.interp(contacts[0].time, times, along) + _SHORT_LENGTH
        if cut < along[-1]:
            end = np.interp(cut, along, times)
            points = np.vstack([points[along < cut], [np.interp(cut, along, part) for part in points.T]])
    bounce = next((event for event in contacts if event.other == "cushion" and event.time <= end), None)
    whole = bool(end == times[-1])
    potted = whole and any(event.kind == "enter" for event in events)
    return Path(name, points, None if bounce is None else _rebound(bounce), potted, whole)


def _rebound(bounce: carom.Event) -> Rebound:
    vectors = (bounce.position, bounce.normal, bounce.before.velocity, bounce.after.velocity)
    return Rebound(*(vector[:2] for vector in vectors))
