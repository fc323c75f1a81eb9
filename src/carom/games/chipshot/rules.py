"""One kick at Chipshot's goal, and how it ends. The ball starts at the origin, and y stays 0."""

from dataclasses import dataclass
from enum import Enum
from functools import cached_property
from typing import NamedTuple

import numpy as np

import carom

BALL = carom.Ball.preset("soccer")
TOP_SPEED, TOP_SPIN_RPM = 30.0, 600.0
BAR_RADIUS, BAR_HEIGHT, NET_DEPTH = 0.06, 2.5, 1.8
"""m. The height is that of the bar's axis."""
KEEPER_REACH, KEEPER_WIDTH = 2.7, 0.8
"""m. He takes any ball whose centre comes within this box."""

_REACTION = 0.45
_BACKPEDAL, _SPRINT = 1.9, 6.0
"""m/s."""
_NEAREST_TO_LINE = 2.5
"""m. He runs back no further."""
_GATHER_DELAY = 0.3
"""s after its landing that he meets a ball at the soonest."""
_NEAREST_TO_KICKER = 1.5
"""m. He leaves a ball that ends up nearer the spot than this."""
_BEHIND = -3.0
"""m. A ball that wind or spin takes back past here is out of play."""
_SKY = 200.0
_LONGEST_KICK = 60.0
# Long grass: it ends a roll soon, and holds a ball still in any wind that the game has.
_CLASSIC_GRASS = carom.Surface(restitution=0.3, friction=0.6, rolling=0.18)
_REAL_GRASS = carom.Surface(restitution=0.55, friction=0.6, rolling=0.14)
_BAR = carom.Surface(restitution=0.7, friction=0.3)
_NET = carom.Surface(restitution=0.08, friction=0.8, rolling=0.4)


class Outcome(Enum):
    GOAL = "goal"
    CAUGHT = "caught"
    SHORT = "stopped short"
    OVER = "over the bar"
    BAR = "off the bar"


_ENDINGS = {"goal": Outcome.GOAL, "keeper": Outcome.CAUGHT, "over": Outcome.OVER, "behind": Outcome.SHORT}


class Kick(NamedTuple):
    speed: float
    angle_deg: float
    backspin_rpm: float = 0.0

    @property
    def launch(self) -> carom.Launch:
        return carom.Launch.aimed(self.speed, self.angle_deg, backspin_rpm=self.backspin_rpm)


@dataclass(frozen=True)
class Layout:
    """The keeper's and the goal line's distances in m. In `real` mode there is air, and a wind in m/s."""

    keeper: float
    goal: float
    real: bool = False
    wind: float = 0.0

    def _with(self, solids: list[carom.Box | carom.Capsule], sensors: list[carom.Box | carom.Plane]) -> carom.Scene:
        air = carom.Air(wind=(self.wind, 0, 0)) if self.real else None
        ground = _REAL_GRASS if self.real else _CLASSIC_GRASS
        return carom.Scene(air=air, ground=ground, solids=solids, sensors=sensors)

    @cached_property
    def open_field(self) -> carom.Scene:
        """The air and the grass alone."""
        return self._with([], [])

    @cached_property
    def scene(self) -> carom.Scene:
        line, back, top = self.goal, self.goal + NET_DEPTH, BAR_HEIGHT
        crossed = line + BAR_RADIUS + BALL.radius
        half = KEEPER_WIDTH / 2
        return self._with(
            [
                carom.Capsule((line, -2, top), (line, 2, top), BAR_RADIUS, name="bar", surface=_BAR),
                _slab((line, back), (top, top), name="net", surface=_NET),
                _slab((back, back), (0, top), name="net", surface=_NET),
            ],
            [
                _slab((crossed, back), (0, top), name="goal"),
                _slab((crossed, back), (top, _SKY), name="over"),
                _slab((self.keeper - half, self.keeper + half), (0, KEEPER_REACH), name="keeper", captures=True),
                carom.Plane((_BEHIND, 0, 0), (1, 0, 0), name="behind"),
            ],
        )


def _slab(
    x: tuple[float, float],
    z: tuple[float, float],
    *,
    name: str,
    surface: carom.Surface | None = None,
    captures: bool = False,
) -> carom.Box:
    center, size = (sum(x) / 2, 0, sum(z) / 2), (x[1] - x[0], 4, z[1] - z[0])
    return carom.Box(center, size, name=name, surface=surface, captures=captures)


class Attempt:
    """A kick in progress. `outcome` is None until an event decides it; the ball plays on after that.

    `ending` is that event. Only a ball that never moved has none.
    """

    def __init__(self, layout: Layout, kick: Kick) -> None:
        self.layout, self.kick = layout, kick
        self.world = carom.World(layout.scene)
        self.world.add(BALL, kick.launch, name="ball")
        self.outcome: Outcome | None = None
        self.ending: carom.Event | None = None
        self.hit_bar = self.bounced = self.rolling = False
        self.keeper_speed = 0.0
        self._moves, self.fell_in_front = _keeper_plan(layout, kick)

    @property
    def ball(self) -> carom.State:
        return self.world.state("ball")

    @property
    def keeper(self) -> float:
        return self.layout.keeper + float(self.world.offset("keeper")[0])

    @property
    def held(self) -> bool:
        return not self.world.names

    def advance(self, dt: float) -> list[carom.Event]:
        end, events = self.world.time + dt, []
        while self._moves and self._moves[0][0] <= end:
            time, speed = self._moves.pop(0)
            events += self._run(time)
            if self.outcome is None:
                self._move_keeper(speed)
        return events + self._run(end)

    def finish(self) -> Outcome | None:
        self.advance(_LONGEST_KICK)
        return self.outcome

    def _move_keeper(self, speed: float) -> None:
        self.keeper_speed = speed
        self.world.move("keeper", (speed, 0, 0))

    def _run(self, until: float) -> list[carom.Event]:
        events = self.world.run(max(until, self.world.time))
        for event in events:
            if self.outcome is None:
                self._judge(event)
        if self.outcome is None and self.world.status == "rest":  # a ball that never moved has no event
            self.outcome = Outcome.SHORT
        if self.outcome and self.keeper_speed:
            self._move_keeper(0)
        return events

    def _judge(self, event: carom.Event) -> None:
        self.hit_bar |= event.other == "bar"
        self.bounced |= event.other == "ground"
        self.rolling |= event.kind == "roll"
        if event.kind in ("enter", "rest"):
            self.ending, outcome = event, _ENDINGS.get(event.other or "", Outcome.SHORT)
            self.outcome = Outcome.BAR if self.hit_bar and outcome is not Outcome.GOAL else outcome


def _keeper_plan(layout: Layout, kick: Kick) -> tuple[list[tuple[float, float]], bool]:
    """When he changes to what speed, and whether the ball will land in front of him.

    If it will, he goes to meet it. If not, he runs back in real mode, and stands in classic mode.
    """
    shot = carom.simulate(BALL, kick.launch, layout.open_field)
    retreat = max(layout.goal - _NEAREST_TO_LINE - layout.keeper, 0) * layout.real
    retreated = min(max(shot.flight_time - _REACTION, 0) * _BACKPEDAL, retreat)
    if shot.landing is not None and shot.landing.position[0] >= layout.keeper + retreated:
        return [(_REACTION, _BACKPEDAL), (_REACTION + retreat / _BACKPEDAL, 0.0)] if retreat else [], False
    soonest = max(0 if shot.landing is None else shot.flight_time, _REACTION) + _GATHER_DELAY
    path = shot.sample(np.linspace(soonest, max(shot.end.time, soonest), 100))
    speeds = (path.position[:, 0] - layout.keeper) / (path.time - _REACTION)
    within = (np.abs(speeds) <= _SPRINT) & (path.position[:, 2] < KEEPER_REACH - BALL.radius)
    within &= (path.position[:, 0] > _NEAREST_TO_KICKER) & (path.position[:, 0] < layout.goal - KEEPER_WIDTH)
    if not within.any():
        return [], True
    first = int(within.argmax())
    return [(_REACTION, float(speeds[first])), (float(path.time[first]), 0.0)], True
