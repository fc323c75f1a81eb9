"""The flights that end at a target.

For each time of flight, one launch velocity gets there. These launches form a curve, from fast and flat
through the gentlest to fast and high, and every kind of aim is a search along it: for a speed, for an
elevation, for the least speed, or for the edge of an obstacle. Nothing in that is special to a target
that is overhead, behind or moving.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from carom.model.checks import Array
from carom.solvers.aiming.flights import Flights, elevation_measure, length_at, speed_measure
from carom.solvers.aiming.obstacles import obstacle
from carom.solvers.aiming.question import TOP_SPEED, Answer, Shooter
from carom.solvers.aiming.tracing import Node, Trace, newton

_TIME_AXIS = np.array([0.0, 0.0, 0.0, 1.0])
_FIRST_TIMES = (1.0, 0.5, 2.0, 0.2, 5.0, 0.05, 20.0)
"""Times of flight at which to look for the curve, as shares of the gentlest one in a vacuum."""
_LONGEST_FLIGHT, _LONGEST_SHARE = 3600.0, 100.0
"""s; and as a share of that first time, if that is longer."""
_SPEED_MARGIN = 1.3
"""The curve is followed until the speed is this many times what is wanted, and rising."""
_USUAL_SPEEDS = 4.0
"""Times the gentlest speed. At a set elevation, faster launches are sought only if none of these will do."""
_SAME = 1e-6
"""Points of the curve that are nearer than this are one launch."""


@dataclass(frozen=True)
class Aim:
    """A question for `aim`, checked. At most one of the speed and the elevation is set."""

    shooter: Shooter
    target: Array
    target_velocity: Array
    speed: float | None
    elevation_deg: float | None
    over: Array | None

    @property
    def way(self) -> Array:
        return self.target - self.shooter.start

    def obstacle_to(self, answer: Answer) -> str | None:
        return obstacle(self.shooter, answer, self.target + self.target_velocity * answer.time, self.over)


class Arcs:
    """Searches the curve of an aim's launches. `blockers` names what stopped those that were no answer."""

    def __init__(self, aim: Aim) -> None:
        self._aim, self._way, self._moving = aim, aim.way, bool(aim.target_velocity.any())
        gravity, distance = aim.shooter.scene.gravity, math.hypot(*self._way)
        scale = aim.speed or math.sqrt(gravity * distance)
        self._first_time = math.sqrt(2 * distance / gravity) if gravity else distance / scale
        self._last_log_time = math.log(max(_LONGEST_FLIGHT, _LONGEST_SHARE * self._first_time))
        self._flights = Flights(aim.shooter, scale, distance)
        self._top_speed = max(TOP_SPEED, aim.speed or 0.0)
        self._elevation = None if aim.elevation_deg is None else math.radians(aim.elevation_deg)
        self._length = self._flights.length_of(aim.speed or 0.0)
        self._least = math.inf
        self.blockers: list[str] = []
        self.trace = self._traced()

    def at_speed(self) -> list[Answer]:
        return self._clear(self.trace.zeros() if self.trace else [])

    def at_elevation(self) -> list[Answer]:
        if self.trace is None:
            return []
        self.trace.extend(self._faster_than(_USUAL_SPEEDS * self._speed_of(self._least)))
        answers = self._clear(self.trace.zeros())
        while not answers and self.trace.whole:
            ends = self.trace.nodes[0], self.trace.nodes[-1]
            count, slowest = len(self.trace.nodes), min(length_at(end.point) for end in ends)
            self.trace.extend(self._faster_than(_USUAL_SPEEDS * self._speed_of(slowest)))
            if len(self.trace.nodes) == count:
                break
            answers = self._clear(self.trace.zeros())
        return answers

    def gentlest(self) -> list[Answer]:
        if self.trace is None:
            return []
        return self._clear([self.trace.lowest().point]) or self._least_of(self._clear_nodes(self.trace))

    def flattest_over(self) -> list[Answer]:
        """The quickest flight that is clear; or the gentlest, if nothing keeps a straight shot from the target."""
        if self.trace is None:
            return []
        nodes = self._clear_nodes(self.trace)
        quickest = min(nodes, key=lambda node: node.point[3], default=None)
        if quickest is None or length_at(quickest.point) >= self._flights.length_of(self._top_speed):
            return self.gentlest()
        return self._clear([quickest.point])

    def _least_of(self, nodes: list[Node]) -> list[Answer]:
        return self._clear([min(nodes, key=lambda node: node.value).point] if nodes else [])

    def _clear_nodes(self, trace: Trace) -> list[Node]:
        trace.extend(self._faster_than(self._top_speed))
        return trace.allowed(lambda point: self._aim.obstacle_to(self._flights.answer_at(point)) is None)

    def _clear(self, points: list[Array]) -> list[Answer]:
        answers = []
        for index, point in enumerate(points):
            if any(math.dist(point, other) < _SAME for other in points[:index]):
                continue
            answer = self._flights.answer_at(point)
            blocker = self._aim.obstacle_to(answer)
            if blocker is None:
                answers.append(answer)
            elif blocker not in self.blockers:
                self.blockers.append(blocker)
        return answers

    def _system(self, point: Array, exact: bool) -> tuple[Array, Array]:
        values, jacobian, time = self._flights.travel(point, exact)
        values[:3] -= self._way
        if self._moving:
            moved = self._aim.target_velocity * time
            values[:3] -= moved
            jacobian[:3, 3] -= moved
        if self._elevation is None:
            values[3], jacobian[3] = speed_measure(point, self._length)
        else:
            values[3], jacobian[3] = elevation_measure(point, self._elevation)
        return values, jacobian

    def _traced(self) -> Trace | None:
        aim = self._aim
        for share in _FIRST_TIMES:
            time = self._first_time * share
            in_vacuum = self._way / time + aim.target_velocity + (0, 0, aim.shooter.scene.gravity * time / 2)
            guess = self._flights.point_of(in_vacuum, time)
            if (start := newton(self._system, guess, _TIME_AXIS, exact=False, far=True)) is not None:
                wanted = _SPEED_MARGIN * (aim.speed or 0.0) + math.hypot(*aim.target_velocity)
                return Trace(self._system, start, self._faster_than(wanted))
        return None

    def _speed_of(self, length: float) -> float:
        return self._flights.velocity_of((length, 0.0, 0.0))[0]

    def _faster_than(self, speed: float) -> Callable[[Node], bool]:
        wanted = self._flights.length_of(min(speed, self._top_speed))

        def enough(node: Node) -> bool:
            length = length_at(node.point)
            self._least = min(self._least, length)
            if node.point[3] > self._last_log_time and node.tangent[3] > 0:
                return True
            past_the_gentlest = self._aim.speed is not None or length > self._least + 0.1
            return length > wanted and past_the_gentlest and bool(node.point[:3] @ node.tangent[:3] > 0)

        return enough
