"""Where the ball, the wall and the keeper stand, and what the player's boot does.

The middle of the goal line is the origin, and the pitch lies toward negative x.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from random import Random
from typing import NamedTuple

import numpy as np

import carom
from carom import venues
from carom.model.checks import Array

FREE_KICK, CORNER, POWER_SHOT, LOB = KINDS = ("Free kick", "Corner", "Power shot", "Halfway lob")
GROUNDS = {"Dry grass": "grass", "Wet grass": "wet-grass", "Turf": "turf"}
WINDS = {"No wind": 0.0, "Breeze": 2.5, "Strong wind": 5.0}
"""m/s."""

BALL = carom.Ball.preset("soccer")
WALL_DISTANCE = 9.15
END_ROOM = 7.0
"""m from the goal line to the crowd."""
MAN_WIDTH, MAN_HEIGHT = 0.52, 1.85
POWERS, LIFTS_DEG, AIMS_DEG = (10.0, 38.0), (0.0, 45.0), (-25.0, 25.0)
"""The ranges of a kick."""
_CROWD = carom.Surface(restitution=0.1, friction=1)
_MOST_RPM_PER_SPEED = 20.0
"""A boot at the ball's edge gives 600 rpm at a power of 30 m/s."""
_GLANCING_LOSS = 0.12
"""The share of its speed that such a kick loses."""


@dataclass(frozen=True)
class Situation:
    """Places are (x, y). `wind_deg` is where the wind blows to, left of x."""

    kind: str
    spot: tuple[float, float]
    keeper: tuple[float, float]
    wall: tuple[tuple[float, float], ...] = ()
    ground: str = "grass"
    wind_speed: float = 0.0
    wind_deg: float = 0.0

    @property
    def start(self) -> Array:
        return np.array([*self.spot, BALL.radius])

    @property
    def distance(self) -> float:
        return math.hypot(*self.spot)

    @property
    def heading_deg(self) -> float:
        """Toward the middle of the goal."""
        return math.degrees(math.atan2(-self.spot[1], -self.spot[0]))

    @cached_property
    def pitch(self) -> carom.Scene:
        """The scene without its players."""
        turn = math.radians(self.wind_deg)
        air = carom.Air(wind=(self.wind_speed * math.cos(turn), self.wind_speed * math.sin(turn), 0))
        field = venues.football(goal_x=0, ground=self.ground, air=air)
        crowd = carom.Plane((END_ROOM, 0, 0), (-1, 0, 0), name="crowd", surface=_CROWD)
        return replace(field, solids=(*field.solids, crowd))

    @cached_property
    def open_ground(self) -> carom.Scene:
        return replace(self.pitch, solids=(), sensors=())


def situation_of(kind: str, rng: Random) -> Situation:
    """A new one, on dry grass in still air."""
    side, wind_deg = rng.choice((-1, 1)), rng.uniform(0, 360)
    if kind == CORNER:
        spot, keeper, men = (-0.8, side * (venues.PITCH_WIDTH / 2 - 0.5)), (-1.8, side * 2.8), 0
        wind_deg = -side * rng.uniform(0, 110)  # no boot can curl a corner in against a strong wind
    elif kind == LOB:
        spot, keeper, men = ((-venues.PITCH_LENGTH / 2, side * rng.uniform(0, 14)), (-rng.uniform(13, 15), 0.0), 0)
    elif kind == POWER_SHOT:
        spot, keeper, men = (-rng.uniform(27, 30), side * rng.uniform(1, 6)), (-0.6, -side * 0.6), 2
    else:
        spot, keeper = (-rng.uniform(19, 24), side * rng.uniform(1, 13)), (-0.6, -side * 0.8)
        men = 4 if abs(spot[1]) < 9 else 3
    return Situation(kind, spot, keeper, _wall(spot, side, men), wind_deg=wind_deg)


def _wall(spot: tuple[float, float], side: int, men: int) -> tuple[tuple[float, float], ...]:
    """Shoulder to shoulder, inward from just outside the line to the near post."""
    post = math.atan2(side * venues.GOAL_WIDTH / 2 - spot[1], -spot[0])
    reach = WALL_DISTANCE + MAN_WIDTH / 2
    turns = (post - side * (man - 0.5) * MAN_WIDTH / reach for man in range(men))
    return tuple((spot[0] + reach * math.cos(turn), spot[1] + reach * math.sin(turn)) for turn in turns)


class Kick(NamedTuple):
    """What the player chooses.

    Attributes:
        aim_deg: To the right of the goal's middle.
        power: The speed of a ball that is struck through its centre, in m/s.
        boot: Where the boot meets the ball, right of and above its centre, from -1 to 1.
    """

    aim_deg: float
    lift_deg: float
    power: float
    boot: tuple[float, float] = (0.0, 0.0)

    @property
    def speed(self) -> float:
        return self.power * (1 - _GLANCING_LOSS * math.hypot(*self.boot) ** 2)

    @property
    def spins_rpm(self) -> tuple[float, float]:
        """Sidespin and backspin. A boot on the right curls the ball left, and one below lifts it."""
        most = _MOST_RPM_PER_SPEED * self.power
        return most * self.boot[0], -most * self.boot[1]

    def launch(self, situation: Situation) -> carom.Launch:
        side, back = self.spins_rpm
        return carom.Launch.aimed(
            self.speed,
            self.lift_deg,
            heading_deg=situation.heading_deg - self.aim_deg,
            sidespin_rpm=side,
            backspin_rpm=back,
            position=situation.start,
        )
