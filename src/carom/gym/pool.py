"""Eight-ball for one player, who stays at the table after a miss. A step is a stroke."""

from dataclasses import replace
from itertools import compress
from typing import TYPE_CHECKING

import numpy as np

import carom
from carom import billiards
from carom.games.pool import rules
from carom.games.pool.match import TABLE, launch_of
from carom.games.pool.rules import BLACK, WHITE, Hand, Sighting, Standing
from carom.gym.envs import Games, Info, Mask, OneGame, metadata_for, spread, unit_box, within_circle
from carom.model.checks import Array

if TYPE_CHECKING:
    from carom.games.shell.canvas import Area, Canvas

_WIN, _POT, _FOUL, _LOSS = 5.0, 1.0, -0.1, -1.0
_OPEN = Standing(breaking=False, hand=Hand.NOWHERE)
_BREAK_POWERS, _BREAK_SCATTER_DEG = (85, 100), 0.4


class PoolVectorEnv(Games):
    """An episode starts after a break, and ends when the black or the white leaves the table."""

    metadata = metadata_for(1)

    def __init__(
        self,
        num_envs: int = 1,
        *,
        render_mode: str | None = None,
        max_episode_steps: int | None = None,
        threads: int | None = None,
    ) -> None:
        rack = billiards.rack()
        super().__init__(num_envs, unit_box(len(rack.names), 4), unit_box(4), render_mode, max_episode_steps)
        self.worlds = carom.Worlds(rack, num_envs, threads=threads)
        self._names, self.standings = rack.names, [_OPEN] * num_envs
        self._needed = np.isin(rack.names, (WHITE, BLACK))
        self._targets = np.zeros((num_envs, len(rack.names)), bool)

    def start(self, mask: Mask) -> None:
        breaking, (headings, powers) = mask, np.zeros((2, self.num_envs))
        while breaking.any():
            self.worlds.reset(breaking)
            headings[breaking] = self.random(breaking, lambda rng, n: rng.normal(0, _BREAK_SCATTER_DEG, n))
            powers[breaking] = self.random(breaking, lambda rng, n: rng.uniform(*_BREAK_POWERS, n))
            kicks = launch_of(headings, powers, 0, 0)
            self.worlds.kick(WHITE, kicks.velocity, spin=kicks.spin, mask=breaking)
            self.worlds.run(mask=breaking)
            breaking = breaking & ~self.worlds.in_play[:, self._needed].all(axis=1)
        in_play = self.worlds.in_play
        for index in np.flatnonzero(mask).tolist():
            self._stand(index, _OPEN, in_play)

    def play(self, actions: Array, mask: Mask) -> tuple[Array, Mask, Info]:
        worlds, before = self.worlds, self.worlds.in_play
        kicks = launch_of(180 * actions[:, 0], spread(actions[:, 1], (0, 100)), *within_circle(actions[:, 2:]).T)
        worlds.kick(WHITE, kicks.velocity, spin=kicks.spin, mask=mask)
        events, in_play = worlds.run(mask=mask), worlds.in_play
        told = (events.kind != "roll") & (events.kind != "rest")
        sightings = list(map(Sighting, *(events[column][told].tolist() for column in Sighting._fields)))
        firsts = events.world[told].searchsorted(np.arange(self.num_envs + 1)).tolist()
        over, rewards = np.asarray(~in_play[:, self._needed].all(axis=1)), np.zeros(self.num_envs)
        fouls = np.full(self.num_envs, "", object)
        for index in np.flatnonzero(mask).tolist():
            report = rules.report_of(sightings[firsts[index] : firsts[index + 1]])
            after = rules.after_eight_ball(self.standings[index], self._on_table(before, index), report)
            ending = _WIN if after.winner == 0 else _LOSS
            rewards[index] = ending if over[index] else _FOUL if after.fault else _POT * after.run
            fouls[index] = after.fault
            self._stand(index, replace(_OPEN, solids=after.solids), in_play)
        return rewards, over, {"foul": fouls}

    def observe(self) -> Array:
        in_play = self.worlds.in_play
        places = self.worlds.positions[..., :2] / (TABLE.length / 2) * in_play[..., None]
        return np.dstack([places, in_play, self._targets])

    def draw(self, canvas: "Canvas", index: int) -> "Area":
        from carom.games.pool import art
        from carom.games.shell import theme
        from carom.games.shell.canvas import Layer

        world = self.worlds[index]
        canvas.box(art.ROOM, theme.NIGHT)
        canvas.layer(Layer("pool", art.paint_table, art.ROOM))
        places = art.on_page(world.positions).tolist()
        for at in places:
            art.draw_shadow(canvas, at)
        for name, at in zip(world.names, places, strict=True):
            art.draw_pool_ball(canvas, name, at, art.BALL)
        return art.ROOM

    def _on_table(self, in_play: Mask, index: int) -> list[str]:
        return list(compress(self._names, in_play[index].tolist()))

    def _stand(self, index: int, standing: Standing, in_play: Mask) -> None:
        on_table = self._on_table(in_play, index)
        self.standings[index], targets = standing, standing.targets(on_table)
        self._targets[index] = in_play[index] & [name in targets for name in self._names]


class PoolEnv(OneGame):
    many, metadata = PoolVectorEnv, PoolVectorEnv.metadata
