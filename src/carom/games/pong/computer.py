"""A Pong player with human limits: it reacts late, moves only so fast, misjudges, and can't read spin."""

import math
import random

import carom
from carom.games.pong.rules import Match

LEVELS = (1, 20)
# Each pair runs from the lowest level to the highest.
_REACTION = (0.4, 0.13)
"""s."""
_TOP_SPEED = (1.3, 4.2)
"""m/s."""
_ERROR = (0.7, 0.2)
"""The standard deviation of its judgement of a serve, in half-bats. It grows as the rally speeds up."""
_CUNNING = (0.0, 0.55)
"""How far from the bat's middle it tries to meet the ball, in half-bats, so as to angle the return."""
_EAGERNESS = 14.0
"""1/s: its speed over its distance from where it wants to be."""


class Computer:
    def __init__(self, match: Match, side: int, level: float, rng: random.Random) -> None:
        self._match, self._side, self._rng = match, side, rng
        skill = (level - LEVELS[0]) / (LEVELS[1] - LEVELS[0])
        self.reaction, self.top_speed, self._error, self._cunning = (
            low + (high - low) * skill for low, high in (_REACTION, _TOP_SPEED, _ERROR, _CUNNING)
        )
        settings = match.settings
        self._ball = settings.build_ball()
        self._court = settings.build_scene(settings.face - self._ball.radius, bats=False)
        self._coming, self._next_look, self._goal = False, 0.0, 0.0
        self._misjudgement = self._placement = 0.0

    def bat_speed(self) -> float:
        match, ball = self._match, self._match.ball
        coming = ball is not None and match.toward == self._side
        if coming != self._coming:
            self._coming, self._next_look = coming, match.world.time + self.reaction
            self._misjudgement = self._rng.gauss(0, self._error)
            self._placement = self._rng.uniform(-1, 1) * self._cunning * match.settings.steered
        if match.world.time >= self._next_look:
            self._next_look += self.reaction
            self._goal = self._judge(ball) if ball and coming else 0.0
        wanted = (self._goal - match.bat(self._side)) * _EAGERNESS
        return math.copysign(min(abs(wanted), self.top_speed), wanted)

    def _judge(self, ball: carom.State) -> float:
        """Where to be. Its error shrinks as the ball comes nearer, but never to nothing."""
        settings = self._match.settings
        left = settings.face - self._ball.radius - ball.position[0] * self._side
        if left <= 0:
            return self._goal
        arrival = carom.simulate(self._ball, carom.Launch(ball.velocity, position=ball.position), self._court).end
        doubt = (ball.speed / settings.speed) ** 0.7 * (1 + left / settings.court[0])
        half_bat = settings.reach + self._ball.radius
        return float(arrival.position[1] + half_bat * (self._misjudgement * doubt + self._placement))
