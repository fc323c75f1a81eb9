"""Gymnasium's two interfaces. A game is written once, for many worlds, and a lone environment is a vector of one."""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, ClassVar

import gymnasium
import numpy as np
from gymnasium.spaces import Box
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.random import Generator
from numpy.typing import NDArray

from carom.model.checks import Array, floats, whole
from carom.model.errors import InputError, unknown

if TYPE_CHECKING:
    from carom.games.shell.canvas import Area, Canvas

Mask = NDArray[np.bool_]
Floats = NDArray[np.float32]
Info = dict[str, Any]
_RENDER_MODES, _RENDER_SCALE = ["rgb_array"], 0.5


def unit_box(*shape: int) -> Box:
    return Box(-1, 1, shape, np.float32)


def spread(shares: Array, limits: tuple[float, float]) -> Array:
    """From the range -1 to 1, to another."""
    return limits[0] + (shares + 1) / 2 * (limits[1] - limits[0])


def within_circle(offsets: Array) -> Array:
    """Rows of two numbers. Those outside the unit circle move to its edge."""
    return np.asarray(offsets / np.maximum(np.hypot(*offsets.T), 1)[:, None])


def metadata_for(steps_a_second: int) -> Info:
    return {"render_modes": _RENDER_MODES, "render_fps": steps_a_second, "autoreset_mode": AutoresetMode.NEXT_STEP}


class Games(VectorEnv[Floats, Floats, NDArray[Any]], ABC):
    """Many games of one kind. One that has ended starts again at the next step, which ignores its action."""

    def __init__(
        self, num_envs: int, observation: Box, action: Box, render_mode: str | None, max_episode_steps: int | None
    ) -> None:
        if render_mode is not None and render_mode not in _RENDER_MODES:
            raise unknown("render_mode", render_mode, _RENDER_MODES)
        self.num_envs, self.render_mode = whole("num_envs", num_envs, 1), render_mode
        self.metadata = dict(self.metadata)
        self.single_observation_space, self.observation_space = observation, batch_space(observation, num_envs)
        self.single_action_space, self.action_space = action, batch_space(action, num_envs)
        self._most_steps = (
            np.inf if max_episode_steps in (None, -1) else whole("max_episode_steps", max_episode_steps, 1)
        )
        self._steps, self._ended = np.zeros(num_envs, int), np.zeros(num_envs, bool)
        self._has_started = False
        self._generators: list[Generator] = []
        self._canvas: Canvas | None = None

    def __reduce__(self) -> Any:
        raise TypeError("A Carom environment can't be copied or pickled. Make another with gymnasium.make.")

    @abstractmethod
    def start(self, mask: Mask) -> None:
        """Begin new episodes."""

    @abstractmethod
    def play(self, actions: Array, mask: Mask) -> tuple[Array, Mask, Info]:
        """The rewards, which games are over, and an array for each item of information."""

    @abstractmethod
    def observe(self) -> Array:
        """Figures that are scaled to lie from -1 to 1."""

    @abstractmethod
    def draw(self, canvas: "Canvas", index: int) -> "Area":
        """Draw one game on a page, and return the part to show."""

    def random(self, mask: Mask, draw: Callable[[Generator, int], NDArray[Any]]) -> NDArray[Any]:
        """A number for each game of the mask. `draw` takes a generator, and how many it is to give."""
        if not (self._generators and mask.any()):
            return draw(self.np_random, int(mask.sum()))
        return np.concatenate([draw(self._generators[index], 1) for index in np.flatnonzero(mask)])

    def reset(
        self, *, seed: int | Iterable[int | None] | None = None, options: Info | None = None
    ) -> tuple[Floats, Info]:
        """`seed` is one for all the games, or a list with one for each. `options["reset_mask"]` chooses some."""
        chosen = (options or {}).get("reset_mask") if self._has_started else None
        mask = np.ones(self.num_envs, bool) if chosen is None else np.asarray(chosen)
        if isinstance(seed, Iterable):
            self._seed_each(list(seed), mask)
        elif seed is not None:
            super().reset(seed=whole("seed", seed, 0))
            self._generators = []
        self._start(mask)
        self._has_started = True
        return self._observations(), {}

    def step(self, actions: Floats) -> tuple[Floats, Array, Mask, Mask, Info]:
        """Actions beyond the range from -1 to 1 are clipped."""
        playing = ~self._ended
        rewards, over, info = self.play_checked(actions, playing)
        self._steps += playing
        if self._ended.any():
            self._start(~playing)
        over, cut = over & playing, self._steps >= self._most_steps
        self._ended = over | cut
        info |= {f"_{name}": playing for name in info}
        return self._observations(), np.where(playing, rewards, 0.0), over, cut, info

    def render(self) -> tuple[NDArray[np.uint8], ...] | None:
        if self.render_mode is None:
            return None
        os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
        import pygame

        from carom.games.shell import theme
        from carom.games.shell.canvas import Canvas

        size = theme.WIDTH * _RENDER_SCALE, theme.HEIGHT * _RENDER_SCALE
        canvas = self._canvas = self._canvas or Canvas(pygame.Surface(size, 0, 32), _RENDER_SCALE)
        frames = []
        for index in range(self.num_envs):
            shown = canvas.surface.subsurface(canvas.pixel_rect(self.draw(canvas, index)))
            frames.append(np.ascontiguousarray(pygame.surfarray.array3d(shown).swapaxes(0, 1)))
        return tuple(frames)

    def play_checked(self, actions: Any, mask: Mask) -> tuple[Array, Mask, Info]:
        if not self._has_started:
            raise gymnasium.error.ResetNeeded("Call reset before step.")
        values = floats("actions", actions)
        if values.shape != self.action_space.shape:
            shape = self.single_action_space.shape
            raise InputError(f"Each action must have shape {shape}, but all {self.num_envs} have {values.shape}.")
        if np.isnan(values).any():
            raise InputError(f"Action {np.isnan(values).any(axis=1).argmax()} holds NaN. Nothing has changed.")
        return self.play(values.clip(-1, 1), mask)

    def _seed_each(self, given: list[int | None], mask: Mask) -> None:
        if len(given) != self.num_envs:
            raise InputError(f"A list of seeds needs one for each of the {self.num_envs} games, but has {len(given)}.")
        seeds = {index: whole("seed", seed, 0) for index, seed in enumerate(given) if seed is not None}
        self._generators = self._generators or self.np_random.spawn(self.num_envs)
        for index, seed in seeds.items():
            if mask[index]:
                self._generators[index] = np.random.default_rng(seed)

    def _start(self, mask: Mask) -> None:
        self.start(mask)
        self._steps[mask], self._ended[mask] = 0, False

    def _observations(self) -> Floats:
        return self.observe().clip(-1, 1).astype(np.float32)


class OneGame(gymnasium.Env[Floats, Floats]):
    many: ClassVar[Any]
    """Its kind of Games."""

    def __init__(self, render_mode: str | None = None, **options: Any) -> None:
        self.games: Games = self.many(1, render_mode=render_mode, threads=1, **options)
        self.render_mode = render_mode
        self.observation_space, self.action_space = self.games.single_observation_space, self.games.single_action_space

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Floats, Info]:
        super().reset(seed=seed)
        self.games.np_random = self.np_random
        return self.games.reset()[0][0], {}

    def step(self, action: Floats) -> tuple[Floats, float, bool, bool, Info]:
        self.games.np_random = self.np_random
        rewards, over, info = self.games.play_checked(floats("action", action)[None], np.ones(1, bool))
        own = {name: values.tolist()[0] for name, values in info.items()}
        return self.games._observations()[0], float(rewards[0]), bool(over[0]), False, own

    def render(self) -> Any:
        frames = self.games.render()
        return frames and frames[0]
