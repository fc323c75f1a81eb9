"""Aiming with the mouse: pull back as with a catapult, or drag the arrow's tip forward."""

import math

from carom.games.chipshot.rules import TOP_SPEED, Kick
from carom.games.chipshot.view import AIM_LENGTH, BALL_AT_REST
from carom.games.shell.canvas import Point

_SHORTEST, _FULL_PULL = 12, 170
"""Page units. A shorter drag than the first is a click. The second leaves room for a chip behind the ball."""


class Drag:
    """The way that it first moves makes it a pull or not. `before` is the kick that it would replace."""

    def __init__(self, start: Point, before: Kick) -> None:
        self.start = self.point = start
        self.before = before
        self.pulling: bool | None = None

    @property
    def shoots(self) -> bool:
        """One that is brought back to where it began does not."""
        return math.dist(self.start, self.point) >= _SHORTEST and self.kick is not self.before

    def move(self, point: Point) -> None:
        self.point = point
        if self.pulling is None and math.dist(self.start, point) >= _SHORTEST:
            self.pulling = sum(_ahead_and_up(self.start, point)) < 0

    @property
    def kick(self) -> Kick:
        if self.pulling:
            (ahead, up), per_speed = _ahead_and_up(self.point, self.start), _FULL_PULL / TOP_SPEED
        else:
            (ahead, up), per_speed = _ahead_and_up(BALL_AT_REST, self.point), AIM_LENGTH
        if ahead + up <= 0 or math.hypot(ahead, up) < 2 * _SHORTEST:
            return self.before
        return Kick(math.hypot(ahead, up) / per_speed, math.degrees(math.atan2(up, ahead)), self.before.backspin_rpm)


def _ahead_and_up(start: Point, end: Point) -> tuple[float, float]:
    return float(end[0] - start[0]), float(start[1] - end[1])
