"""A free kick past the game's wall and keeper. An episode is one kick."""

from random import Random
from typing import TYPE_CHECKING

import numpy as np

import carom
from carom.games.freekick import keeper, situations
from carom.games.freekick.attempt import JUMP_BEATS, WALL, Outcome, Play, scene_of, wall_lift
from carom.games.freekick.keeper import BEAT
from carom.games.freekick.situations import BALL, Kick, Situation
from carom.gym.envs import Games, Info, Mask, OneGame, metadata_for, spread, unit_box, within_circle
from carom.model.checks import Array

if TYPE_CHECKING:
    from carom.games.shell.canvas import Area, Canvas

_MEN = 4
_SPOT_MIDDLE, _SPOT_RANGE = (-21.5, 0), (2.5, 9)
_LIMITS = situations.AIMS_DEG, situations.LIFTS_DEG, situations.POWERS


def _situation(rng: Random) -> Situation:
    """One with a wall of four, which is the same arc wherever it stands."""
    while len((situation := situations.situation_of(situations.FREE_KICK, rng)).wall) != _MEN:
        pass
    return situation


class FreeKickVectorEnv(Games):
    metadata = metadata_for(1)

    def __init__(
        self,
        num_envs: int = 1,
        *,
        render_mode: str | None = None,
        max_episode_steps: int | None = None,
        threads: int | None = None,
    ) -> None:
        super().__init__(num_envs, unit_box(2), unit_box(5), render_mode, max_episode_steps)
        self._first = _situation(Random(0))
        pitch = carom.World(scene_of(self._first))
        pitch.add(BALL, carom.Launch((0, 0, 0), position=self._first.start), name="ball")
        self.worlds, self._pivot = carom.Worlds(pitch, num_envs, threads=threads), complex(*pitch.pose(WALL).pivot[:2])
        self._homes = keeper.standing_at(*self._first.keeper).centres
        self.situations = [self._first] * num_envs
        self._paths: dict[int, list[Array]] = {}
        self._poses: dict[int, keeper.Pose] = {}

    def start(self, mask: Mask) -> None:
        seeds = self.random(mask, lambda rng, n: rng.integers(2**63, size=n))
        for index, seed in zip(np.flatnonzero(mask).tolist(), seeds.tolist(), strict=True):
            self.situations[index] = _situation(Random(seed))
            self._paths.pop(index, None)

    def play(self, actions: Array, mask: Mask) -> tuple[Array, Mask, Info]:
        worlds, outcomes = self.worlds, np.full(self.num_envs, "", object)
        plays = self._kick(actions, mask) if mask.any() else {}
        beat, centres = 0, np.zeros((self.num_envs, len(keeper.PARTS), 3))
        while plays:
            beat, live = beat + 1, np.bincount(list(plays), minlength=self.num_envs) > 0
            ends = np.array([play.next_pose() for play in plays.values()])
            centres[live] = keeper.Pose(ends[:, 0], ends[:, 1]).centres.swapaxes(0, 1)
            for part, name in enumerate(keeper.PARTS):
                worlds.move(name, (centres[:, part] - self._homes[part] - worlds.offset(name)) / BEAT, mask=live)
            if beat <= JUMP_BEATS:
                worlds.move(WALL, (wall_lift(beat * BEAT) - worlds.offset(WALL)) * (0, 0, 1 / BEAT), mask=live)
            events = worlds.run(beat * BEAT, mask=live)
            for index in np.unique(events.world).tolist():
                for event in events.of(index):
                    plays[index].judge(event)
            states = worlds.positions[:, 0], worlds.velocities[:, 0], worlds.spins[:, 0]
            for index, play in list(plays.items()):
                position, velocity, spin = (values[index] for values in states)
                play.end_beat(beat * BEAT, carom.State(beat * BEAT, position, velocity, spin, 0.0))
                if self.render_mode:
                    self._paths.setdefault(index, [play.situation.start]).append(position.copy())
                    self._poses[index] = play.poses[-1]
                if play.outcome:
                    outcomes[index] = plays.pop(index).outcome.name.lower()  # type: ignore[union-attr]
        return (outcomes == Outcome.GOAL.name.lower()).astype(float), mask.copy(), {"outcome": outcomes}

    def observe(self) -> Array:
        return np.asarray((np.array([it.spot for it in self.situations]) - _SPOT_MIDDLE) / _SPOT_RANGE)

    def draw(self, canvas: "Canvas", index: int) -> "Area":
        from carom.games.freekick import camera, view
        from carom.games.shell import theme

        lens, moment = camera.behind(self.situations[index]), view.before_kick(self.situations[index])
        if path := self._paths.get(index):
            moment = moment._replace(ball=path[-1], keeper=self._poses[index])
        view.draw_ground(canvas, lens, moment)
        view.draw_play(canvas, lens, moment)
        if path:
            view.draw_dotted(canvas, lens, np.array(path), theme.GOLD)
        return lens.area

    def _kick(self, actions: Array, mask: Mask) -> dict[int, Play]:
        """Put the ball and the players where each situation has them, and kick."""
        worlds, plays, rows = self.worlds, {}, np.zeros((3, self.num_envs, 3))
        terms = np.column_stack([spread(actions[:, place], limits) for place, limits in enumerate(_LIMITS)]).tolist()
        boots = within_circle(actions[:, 3:]).tolist()
        for index in np.flatnonzero(mask).tolist():
            situation, (aim, lift, power), (right, top) = self.situations[index], terms[index], boots[index]
            launch = Kick(aim, lift, power, (right, top)).launch(situation)
            rows[:, index] = start, velocity, spin = situation.start, launch.velocity, launch.spin
            plays[index] = Play(situation, carom.State(0.0, start, velocity, spin, 0.0))
        worlds.reset(mask)
        worlds.place("ball", rows[0], mask=mask)
        worlds.kick("ball", rows[1], spin=rows[2], mask=mask)
        steps = np.array([(*it.keeper, 0) for it in self.situations]) - (*self._first.keeper, 0)
        for name in keeper.PARTS:
            worlds.place(name, steps, mask=mask)
        self._place_walls(mask)
        return plays

    def _place_walls(self, mask: Mask) -> None:
        """Points are complex numbers."""
        everywhere = [self._first, *self.situations]
        middles = np.array([it.wall for it in everywhere]).mean(axis=1) @ (1, 1j)
        turns = np.angle(middles - np.array([it.spot for it in everywhere]) @ (1, 1j))
        turns = turns[1:] - turns[0]
        shifts, zeros = middles[1:] - self._pivot - (middles[0] - self._pivot) * np.exp(1j * turns), 0 * turns
        rotations = np.column_stack([zeros, zeros, np.degrees(turns)])
        self.worlds.place(WALL, np.column_stack([shifts.real, shifts.imag, zeros]), rotation_deg=rotations, mask=mask)


class FreeKickEnv(OneGame):
    many, metadata = FreeKickVectorEnv, FreeKickVectorEnv.metadata
