"""One point of Pong, with the left bat, against the game's computer."""

from random import Random
from typing import TYPE_CHECKING, Any

import numpy as np

import carom
from carom.games.pong import rules
from carom.games.pong.computer import LEVELS, TOP_SPEED, USUAL_LEVEL, Skill
from carom.games.pong.rules import LEFT, RIGHT, SIDE_NAMES, Settings
from carom.gym.envs import Games, Info, Mask, OneGame, metadata_for, unit_box
from carom.model.checks import Array, number

if TYPE_CHECKING:
    from carom.games.shell.canvas import Area, Canvas

_STEPS_A_SECOND = 30
_BAT_SPEED = max(TOP_SPEED)
"""m/s, for an action of 1: that of the computer's highest level."""


class PongVectorEnv(Games):
    metadata = metadata_for(_STEPS_A_SECOND)

    def __init__(
        self,
        num_envs: int = 1,
        *,
        level: float = USUAL_LEVEL,
        spin: bool = False,
        render_mode: str | None = None,
        max_episode_steps: int | None = None,
        threads: int | None = None,
    ) -> None:
        super().__init__(num_envs, unit_box(6), unit_box(1), render_mode, max_episode_steps)
        self.settings = Settings(spin=bool(spin))
        self._skill = Skill(self.settings, number("level", level, low=LEVELS[0], high=LEVELS[1]))
        court = carom.World(self.settings.build_scene(self.settings.court[0] / 2, bats=True))
        court.add(self.settings.build_ball(), carom.Launch((0, 0, 0)), name="ball")
        self.worlds = carom.Worlds(court, num_envs, threads=threads)
        self.toward, self.rally = np.zeros((2, num_envs), int)
        self._next_look, self._goal, self._misjudgement, self._placement = np.zeros((4, num_envs))

    def start(self, mask: Mask) -> None:
        self.worlds.reset(mask)
        self.toward[mask], self.rally[mask] = self.random(mask, lambda rng, n: rng.choice((LEFT, RIGHT), n)), 0
        angles = np.zeros(self.num_envs)
        angles[mask] = self.random(mask, lambda rng, n: rng.uniform(*rules.SERVE_ANGLES, n))
        angles[mask] *= self.random(mask, lambda rng, n: rng.choice((-1, 1), n))
        self._goal[mask] = 0
        self._send(mask, angles, (0, 0, 0))
        self._notice(mask)

    def play(self, actions: Array, mask: Mask) -> tuple[Array, Mask, Info]:
        worlds, dt, right = self.worlds, 1 / _STEPS_A_SECOND, self._bat(RIGHT)
        self._look(mask)
        for side, y, speed in (
            (LEFT, self._bat(LEFT), actions[:, 0] * _BAT_SPEED),
            (RIGHT, right, self._skill.bat_speed(self._goal - right)),
        ):
            worlds.move(SIDE_NAMES[side], self.settings.bat_velocity(y, speed, dt), mask=mask)
        ends, running = worlds.time + dt, mask
        for _ in range(rules.MOST_HITS_PER_STEP):
            self._return(worlds.run(ends, stop_at=SIDE_NAMES.values(), mask=running))
            if not (running := running & (worlds.time < ends)).any():
                break
        velocities, in_play = worlds.velocities[:, 0], worlds.in_play[:, 0]
        if (astray := mask & in_play & self.settings.is_astray(velocities, self.toward, self.rally)).any():
            self._send(astray, rules.slant(velocities), (0, 0, 0))
        return np.sign(worlds.positions[:, 0, 0]) * ~in_play, ~in_play, {"rally": self.rally.copy()}

    def observe(self) -> Array:
        half, fastest = np.divide(self.settings.court, 2), self.settings.speed * rules.MOST_SPEED_UP
        ball = self.worlds.positions[:, 0, :2] / half, self.worlds.velocities[:, 0, :2] / fastest
        return np.column_stack([*ball, self._bat(LEFT) / half[1], self._bat(RIGHT) / half[1]])

    def draw(self, canvas: "Canvas", index: int) -> "Area":
        from carom.games.pong.view import Court
        from carom.games.shell.canvas import PAGE

        match = rules.Match(self.settings, Random(0))
        match.world, match.toward, match.rally = self.worlds[index], int(self.toward[index]), int(self.rally[index])
        court = Court(match)
        court.update([], 0)
        court.draw(canvas, table=False)
        return PAGE

    def _bat(self, side: int) -> Array:
        return self.worlds.offset(SIDE_NAMES[side])[:, 1]

    def _send(self, mask: Mask, angles: Array, spin: Any) -> None:
        self.worlds.kick("ball", self.settings.velocity(self.toward, self.rally, angles), spin=spin, mask=mask)

    def _return(self, events: carom.EventTable) -> None:
        """Each world has stopped at its touch of a bat, if it had one."""
        if not len(events):
            return
        sides = sum(side * (events.other == name) for side, name in SIDE_NAMES.items()) * (events.kind == "bounce")
        hits = np.flatnonzero(rules.is_return(sides, self.toward[events.world], events.normal))
        if not len(hits):
            return
        rows, angles, spins = events.world[hits], np.zeros(self.num_envs), np.zeros((self.num_envs, 3))
        off_bat = events.position[hits, 1] - np.where(self.toward == LEFT, self._bat(LEFT), self._bat(RIGHT))[rows]
        motion = events.velocity_before[hits], events.velocity_after[hits], events.spin_after[hits]
        angles[rows], spins[rows] = self.settings.returned(off_bat, *motion)
        self.rally[rows] += 1
        self.toward[rows] *= -1
        returned = np.bincount(rows, minlength=self.num_envs) > 0
        self._send(returned, angles, spins)
        self._notice(returned)

    def _notice(self, mask: Mask) -> None:
        """The ball has just turned, and the computer will see that late."""
        self._next_look[mask] = self.worlds.time[mask] + self._skill.reaction
        self._misjudgement[mask] = self.random(mask, lambda rng, n: rng.normal(0, self._skill.error, n))
        self._placement[mask] = self.random(mask, lambda rng, n: rng.uniform(-1, 1, n)) * self._skill.cunning

    def _look(self, mask: Mask) -> None:
        skill, looking = self._skill, mask & (self.worlds.time >= self._next_look)
        if not looking.any():
            return
        self._next_look[looking] += skill.reaction
        self._goal[looking & (self.toward == LEFT)] = 0
        position, velocity = self.worlds.positions[:, 0], self.worlds.velocities[:, 0]
        left = skill.line - position[:, 0]
        if len(rows := np.flatnonzero(looking & (self.toward == RIGHT) & (left > 0))):
            shots = carom.simulate_many(
                skill.ball, velocity[rows], position=position[rows], scene=skill.court, until="rest", threads=1
            )
            speed, errors = np.hypot(*velocity[rows, :2].T), (self._misjudgement[rows], self._placement[rows])
            self._goal[rows] = skill.goal(shots.end_position[:, 1], speed, left[rows], *errors)


class PongEnv(OneGame):
    many, metadata = PongVectorEnv, PongVectorEnv.metadata
