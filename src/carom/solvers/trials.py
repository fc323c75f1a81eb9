"""Simulates scattered launches and names the outcome of each."""

import math
from collections.abc import Callable
from concurrent.futures import Executor
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import chain
from statistics import NormalDist
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from carom.engine.batch import Shots, merged, simulate_many
from carom.engine.scenery import in_air
from carom.engine.sharing import in_parts
from carom.engine.simulate import simulate
from carom.model.air import Air
from carom.model.ball import Ball
from carom.model.checks import Array, instance, vector
from carom.model.errors import InputError
from carom.model.launch import Launch
from carom.model.scene import Scene
from carom.solvers.scatter import DRAWS_PER_SHOT, Scatter, gusts, scattered

Rule = Callable[[Shots], ArrayLike]
HIT, MISS = "hit", "miss"
# The outcomes of a shot that meets nothing: each one's name, its name if a shape has that, and its meaning.
_EMPTY_OUTCOMES = (
    (MISS, "no-contact", "met no solid and no sensor"),
    ("unfinished", "never-stops", "met nothing, and never stopped"),
    ("invalid", "not-launched", "had a speed or spin beyond the engine's range"),
)
MOST_SHOTS = 5_000_000
"""They and their outcomes take under 2 GB."""
_CONFIDENCE_SIGMAS = NormalDist().inv_cdf(0.975)
_NO_END = ("endless", "budget")
_WINDS_PER_TASK = 16


@dataclass(frozen=True)
class Chance:
    """An outcome's share of the shots, with Wilson's 95% interval for its true probability."""

    probability: float
    low: float
    high: float
    count: int

    def __str__(self) -> str:
        return f"{self.probability:.1%} ({self.low:.1%} to {self.high:.1%})"


def chance_of(count: int, total: int) -> Chance:
    pull = _CONFIDENCE_SIGMAS**2
    centre = (count + pull / 2) / (total + pull)
    half = _CONFIDENCE_SIGMAS * math.sqrt(count * (total - count) / total + pull / 4) / (total + pull)
    return Chance(count / total, centre - half if count else 0.0, centre + half if count < total else 1.0, count)


@dataclass(frozen=True)
class Trial:
    """A launch, its scatter and its scene, checked."""

    ball: Ball
    launch: Launch
    scatter: Scatter
    scene: Scene
    rule: Rule | None
    until: str | float
    threads: int | None
    executor: Executor | None

    @classmethod
    def checked(
        cls,
        ball: Ball | str,
        launch: Launch,
        scatter: Scatter,
        scene: Scene | None,
        rule: Rule | None,
        until: str | float | None,
        threads: int | None,
        executor: Executor | None,
    ) -> Self:
        instance("scatter", scatter, Scatter)
        if rule is not None and not callable(rule):
            raise InputError(f"rule must be a function from Shots to an outcome for each shot, but is {rule!r}.")
        if until is None:
            until = (
                "rest" if isinstance(scene, Scene) and (scene.solids or scene.sensors or scene.fields) else "landing"
            )
        meant = simulate(ball, launch, scene, until=until)
        if scatter.wind and meant.scene.air is None:
            raise InputError("A vacuum has no wind to scatter. Give the scene air, or drop the scatter in wind.")
        if meant.status in _NO_END:
            # Thousands of such shots would each use the engine's whole budget.
            raise InputError("This launch never ends in this scene. Set until to a number of seconds.")
        return cls(meant.ball, launch, scatter, meant.scene, rule, until, threads, executor)

    def run(self, draws: Array, speed: float | Array, elevation_deg: float | Array) -> tuple[Shots, NDArray[np.str_]]:
        velocity, spin = scattered(self.launch, self.scatter, draws, speed, elevation_deg)
        threads = self.threads if self.executor is None else 1
        fly = partial(simulate_many, self.ball, position=self.launch.position, until=self.until, threads=threads)
        if self.scatter.wind and (air := self.scene.air):
            winds, places = zip(*gusts(np.resize(draws, (len(velocity), DRAWS_PER_SHOT))), strict=True)
            airs = [replace(air, wind=vector("wind", air.wind + self.scatter.wind * gust)) for gust in winds]
            batches = [(each, velocity[rows], spin[rows]) for each, rows in zip(airs, places, strict=True)]
            work = partial(_fly_in_airs, fly, self.scene)
            if self.executor is None:
                parts = [work(batches)]
            else:
                with closing(in_parts(self.executor, work, batches.__getitem__, len(airs), _WINDS_PER_TASK)) as done:
                    parts = [part for _, part in done]
            shots = merged(parts, np.concatenate(places))
        else:
            shots = fly(velocity, spin=spin, scene=self.scene, executor=self.executor)
        return shots, _usual_outcomes(shots, *self.meanings) if self.rule is None else _ruled(self.rule, shots)

    @property
    def possible(self) -> list[str]:
        """The outcomes that are known to make sense before any shot has had them."""
        if self.rule is not None:
            return []
        return [*self._shape_names, *self.meanings]

    @cached_property
    def _shape_names(self) -> list[str]:
        return [str(shape.name) for shape in (*self.scene.sensors, *self.scene.solids)]

    @cached_property
    def meanings(self) -> dict[str, str]:
        """Of the outcomes that are not shapes, by names that no shape has."""
        meanings = {}
        for usual, spare, meaning in _EMPTY_OUTCOMES:
            names = chain((usual, spare), (f"{spare}-{number}" for number in range(2, len(self._shape_names) + 2)))
            meanings[next(name for name in names if name not in self._shape_names)] = meaning
        return meanings


def _fly_in_airs(fly: Callable[..., Shots], scene: Scene, batches: list[tuple[Air, Array, Array]]) -> Shots:
    parts = [fly(velocity, spin=spin, scene=in_air(scene, air)) for air, velocity, spin in batches]
    return merged(parts, np.arange(sum(map(len, parts))))


def _usual_outcomes(shots: Shots, miss: str, unfinished: str, invalid: str) -> NDArray[np.str_]:
    """A sensor outranks a solid, as a shot that goes in off the post is a goal."""
    met = np.where(shots.first_sensor != "", shots.first_sensor, shots.first_solid)
    causes = [met != "", np.isin(shots.status, _NO_END), shots.status == "invalid"]
    return np.select(causes, [met, unfinished, invalid], miss)


def _ruled(rule: Rule, shots: Shots) -> NDArray[np.str_]:
    verdicts = np.asarray(rule(shots))
    if verdicts.shape != (len(shots),) or verdicts.dtype.kind not in "bUTOiu":
        raise InputError(
            f"rule must return a name, or True or False, for each of the {len(shots):,} shots, "
            f"but returned an array of {verdicts.dtype} with shape {verdicts.shape}."
        )
    if verdicts.dtype.kind == "b":
        return np.where(verdicts, HIT, MISS)
    return verdicts if verdicts.dtype.kind == "U" else np.array([str(each) for each in verdicts.tolist()])


def draws_for(count: int, seed: int, stream: int = 0) -> Array:
    """Standard normal errors. More shots with the same seed begin with the same ones."""
    player, weather = np.random.default_rng([seed, stream]), np.random.default_rng([seed, stream, 1])
    return np.column_stack([player.standard_normal((count, DRAWS_PER_SHOT - 1)), weather.standard_normal(count)])
