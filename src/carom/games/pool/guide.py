"""Where a stroke will send the white and the first ball that it hits, read from copies of the world."""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np

import carom
from carom.games.pool.match import Stroke
from carom.games.pool.rules import RAILS, WHITE
from carom.model.checks import Array

_SHORT_LENGTH = 0.3
"""m of each path that a short guide shows after the first contact."""
_POINTS_PER_SLIDE = 4
_MOST_SLIDES = 6
"""Later slides are too brief to bend a path visibly."""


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
    events = struck.copy().run()
    hit = next((event for event in events if event.kind == "hit"), None)
    target = None if hit is None else hit.other if hit.ball == WHITE else hit.ball
    own = {
        name: [event for event in events if event.ball == name or event.other == name]
        for name in filter(None, (WHITE, target))
    }
    marks = _marks(struck, own)
    paths = [_path(name, own[name], marks[name], short) for name in own]
    return Guide(paths, target, None if hit is None else marks[WHITE][hit.time])


def _marks(struck: carom.World, own: dict[str, list[carom.Event]]) -> dict[str, dict[float, Array]]:
    """Each ball's place by time: at its events, and within its slides, as only a sliding ball curves."""
    wanted = []
    for name, events in own.items():
        starts = [(struck.time, name == WHITE), *((event.time, event.kind != "roll") for event in events)]
        slides = [(start, end) for (start, sliding), (end, _) in pairwise(starts) if sliding]
        shares = [step / _POINTS_PER_SLIDE for step in range(1, _POINTS_PER_SLIDE)]
        within = [start + (end - start) * share for start, end in slides[:_MOST_SLIDES] for share in shares]
        wanted += [(time, name) for time in [*(time for time, _ in starts), *within]]
    marks: dict[str, dict[float, Array]] = {name: {} for name in own}
    for time, name in sorted(wanted):
        struck.run(time)
        marks[name][time] = struck.state(name).position[:2]
    return marks


def _path(name: str, events: list[carom.Event], marks: dict[float, Array], short: bool) -> Path:
    times, points = np.array(list(marks)), np.array(list(marks.values()))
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
