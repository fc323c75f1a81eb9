"""A match of Pong. The court is centred on the origin, with the bats at its ends in x.

The engine finds every contact. The rules then choose the return's speed and direction, at the very moment
of the hit, and keep the ball from crossing the court too steeply to arrive.
"""

import math
import random
from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

import carom

LEFT, RIGHT = -1, 1
"""A side is the sign of its x."""
SIDE_NAMES = {LEFT: "left", RIGHT: "right"}
BAT_THICKNESS, RUN_OFF = 0.06, 0.2
"""m. The run-off lies between a bat's face and the end of the court."""
SERVE_DELAY = 1.0
SPEED_UP, MOST_SPEED_UP = 1.05, 3.0
STEEPEST = math.radians(65)

_SERVE_ANGLES = (math.radians(8), math.radians(35))
_FULL_STEER = math.radians(52)
_MOST_SPIN = 70.0
"""rad/s. With the figures below, it bends a path by 40 degrees in all."""
_MASS, _CURVING = 0.01, carom.Aero(magnus=1e-4, spin_damping=1.0)
_SMOOTH, _GRIPPY = carom.Surface(restitution=1), carom.Surface(restitution=1, friction=0.6)
_MOST_HITS_PER_STEP = 50


@dataclass(frozen=True, kw_only=True)
class Settings:
    """In m and m/s. `hit_zone` is the share by which a bat is longer than it is drawn."""

    court: tuple[float, float] = (4.0, 2.0)
    bat: float = 0.36
    ball: float = 0.08
    speed: float = 2.4
    hit_zone: float = 0.1
    target: int = 7
    steered: bool = True
    spin: bool = False

    @property
    def reach(self) -> float:
        """From the middle of a bat to the end of its hit zone."""
        return self.bat * (1 + self.hit_zone) / 2

    @property
    def face(self) -> float:
        """From the centre line to a bat's face."""
        return self.court[0] / 2 - RUN_OFF

    @property
    def travel(self) -> float:
        """How far a bat can go from the middle."""
        return (self.court[1] - self.bat) / 2

    def build_ball(self) -> carom.Ball:
        return carom.Ball(_MASS, self.ball / 2, aero=_CURVING if self.spin else carom.Aero())

    def build_scene(self, ends: float, *, bats: bool) -> carom.Scene:
        """Sensors at `ends` from the centre line capture the ball."""
        solids: list[carom.Plane | carom.Box] = [
            carom.Plane((0, edge * self.court[1] / 2, 0), (0, -edge, 0), name="wall", surface=_SMOOTH)
            for edge in (-1, 1)
        ]
        sensors = []
        for side, name in SIDE_NAMES.items():
            sensors.append(carom.Plane((side * ends, 0, 0), (-side, 0, 0), name=f"{name} end", captures=True))
            if bats:
                center, size = ((side * (self.face + BAT_THICKNESS / 2), 0, 0), (BAT_THICKNESS, 2 * self.reach, 1))
                solids.append(carom.Box(center, size, name=name, surface=_GRIPPY if self.spin else _SMOOTH))
        air = carom.Air() if self.spin else None
        return carom.Scene(gravity=0, air=air, ground=None, solids=solids, sensors=sensors)


class Kind(Enum):
    WALL = "wall hit"
    BAT = "bat hit"
    MISS = "bat miss"


class Play(NamedTuple):
    """An engine event in the game's terms. `side` is 0 for a wall."""

    kind: Kind
    side: int
    event: carom.Event


_MEANINGS = {
    ("bounce", "wall"): (Kind.WALL, 0),
    **{("bounce", name): (Kind.BAT, side) for side, name in SIDE_NAMES.items()},
    **{("enter", f"{name} end"): (Kind.MISS, side) for side, name in SIDE_NAMES.items()},
}


def _plays(events: list[carom.Event]) -> list[Play]:
    meanings = (_MEANINGS.get((event.kind, event.other or "")) for event in events)
    return [Play(*meaning, event) for meaning, event in zip(meanings, events, strict=True) if meaning]


class Match:
    def __init__(self, settings: Settings, rng: random.Random) -> None:
        self.settings, self._rng, self._ball = settings, rng, settings.build_ball()
        self.world = carom.World(settings.build_scene(settings.court[0] / 2, bats=True))
        self.score = {LEFT: 0, RIGHT: 0}
        self.rally = 0
        self.toward = rng.choice((LEFT, RIGHT))
        """The side that must play the ball next."""
        self.serve_time = SERVE_DELAY

    @property
    def ball(self) -> carom.State | None:
        """None between points."""
        return self.world.state("ball") if self.world.names else None

    @property
    def winner(self) -> int | None:
        return next((side for side, points in self.score.items() if points >= self.settings.target), None)

    @property
    def speed(self) -> float:
        """The ball's, at this stage of the rally."""
        return self.settings.speed * math.exp(min(self.rally * math.log(SPEED_UP), math.log(MOST_SPEED_UP)))

    def bat(self, side: int) -> float:
        return float(self.world.offset(SIDE_NAMES[side])[1])

    def advance(self, dt: float, bat_speeds: dict[int, float]) -> list[Play]:
        end, travel = self.world.time + dt, self.settings.travel
        for side, speed in bat_speeds.items():
            y = self.bat(side)
            self.world.move(SIDE_NAMES[side], (0, min(max(speed, (-travel - y) / dt), (travel - y) / dt), 0))
        if not self.world.names and self.winner is None and self.world.time >= self.serve_time:
            self._serve()
        plays = []
        for _ in range(_MOST_HITS_PER_STEP):
            stop = self._next_hit(end)
            for play in _plays(self.world.run(stop)):
                self._judge(play)
                plays.append(play)
            if stop >= end:
                break
        self._keep_moving()
        return plays

    def _serve(self) -> None:
        self.rally, angle = 0, self._rng.uniform(*_SERVE_ANGLES) * self._rng.choice((-1, 1))
        self.world.add(self._ball, carom.Launch(self._velocity(angle)), name="ball")

    def _velocity(self, angle: float) -> tuple[float, float, float]:
        angle = min(max(angle, -STEEPEST), STEEPEST)
        return self.toward * self.speed * math.cos(angle), self.speed * math.sin(angle), 0

    def _next_hit(self, end: float) -> float:
        """When a bat next touches the ball, as a copy of the world foretells, or else `end`."""
        ball, near = self.ball, self.settings.face - self.settings.ball
        if ball is None or abs(ball.position[0]) + ball.speed * (end - self.world.time) < near:
            return end
        foretold = _plays(self.world.copy().run(end))
        return next((play.event.time for play in foretold if play.kind is Kind.BAT), end)

    def _judge(self, play: Play) -> None:
        if play.kind is Kind.MISS:
            self.score[-play.side] += 1
            self.toward, self.serve_time = play.side, play.event.time + SERVE_DELAY
        elif play.kind is Kind.BAT and play.side == self.toward and play.event.normal[0] * play.side < 0:
            self._return(play.side, play.event)

    def _return(self, side: int, hit: carom.Event) -> None:
        """Any touch on a bat's face or front corners sends the ball back."""
        self.rally, self.toward = self.rally + 1, -side
        if self.settings.steered:
            off_centre = (hit.position[1] - self.bat(side)) / (self.settings.reach + self._ball.radius)
            angle = off_centre * _FULL_STEER
        else:
            angle = _slant(hit.after if self.settings.spin else hit.before)
        spin = min(max(hit.after.spin[2], -_MOST_SPIN), _MOST_SPIN)
        self.world.kick("ball", self._velocity(angle), spin=(0, 0, spin))

    def _keep_moving(self) -> None:
        """A curve or a knock from a bat's end must not leave the ball too steep, too fast or reversed."""
        if (ball := self.ball) is None:
            return
        slant, turned_round = _slant(ball), ball.velocity[0] * self.toward <= 0
        if turned_round or abs(slant) > STEEPEST * 1.001 or not math.isclose(ball.speed, self.speed, rel_tol=0.01):
            self.world.kick("ball", self._velocity(slant), spin=(0, 0, 0))


def _slant(ball: carom.State) -> float:
    """The angle of its path from the court's length."""
    return math.atan2(ball.velocity[1], abs(ball.velocity[0]))
