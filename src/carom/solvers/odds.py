"""The chance of each outcome of a shot, for a player who is not exact."""

from collections.abc import Iterator, Mapping
from concurrent.futures import Executor
from dataclasses import dataclass, fields

import numpy as np
from numpy.typing import ArrayLike, NDArray

from carom.engine.batch import Shots
from carom.model.ball import Ball
from carom.model.checks import FASTEST, Array, finite_floats, instance, number, whole
from carom.model.errors import InputError, unknown
from carom.model.launch import Launch
from carom.model.scene import Scene
from carom.model.tabular import Columns, Tabular
from carom.solvers.forgiving import Search
from carom.solvers.scatter import Scatter, scattered
from carom.solvers.trials import HIT, MOST_SHOTS, Chance, Rule, Trial, chance_of, draws_for

_USUAL_SHOTS = 10_000
_SPEED_SHARES, _ELEVATION_STEPS = np.linspace(0.75, 1.25, 15), np.linspace(-14, 14, 15)
_MOST_CELLS, _SHOTS_AT_ONCE = 100_000, 250_000
_FAIRLY_SHOWN, _ZOOM = 0.75, 3
"""A map whose cell has less than this share of the best launch's chance steps over its ridge, and is redrawn closer."""


class Odds(Mapping[str, Chance], Tabular):
    """The `Chance` of each outcome by its name, likeliest first.

    A solid or sensor that no shot met is not listed, but can still be looked up.

    Attributes:
        shots: Every shot that was simulated.
        outcomes: The name of each one's outcome.
        launch: The launch that was meant.
        scene: Where they were simulated.
        seed: It gives these shots again.
    """

    def __init__(self, trial: Trial, shots: Shots, outcomes: NDArray[np.str_], seed: int) -> None:
        self.shots, self.outcomes, self.seed = shots, outcomes, seed
        self.launch, self.scene = trial.launch, trial.scene
        names, counts = np.unique(outcomes, return_counts=True)
        self._counts = {str(names[index]): int(counts[index]) for index in np.argsort(-counts, kind="stable")}
        self._possible = None if trial.rule else trial.possible
        self._meanings = {} if trial.rule else trial.meanings

    def __getitem__(self, name: str) -> Chance:
        # Only a rule knows which names it can give, so with one, any name is an outcome that didn't occur.
        if name not in self._counts and self._possible is not None and name not in self._possible:
            raise KeyError(str(unknown("outcome", name, dict.fromkeys(self._possible))))
        return chance_of(self._counts.get(name, 0), len(self.outcomes))

    def __contains__(self, name: object) -> bool:
        return name in self._counts

    def __iter__(self) -> Iterator[str]:
        return iter(self._counts)

    def __len__(self) -> int:
        return len(self._counts)

    def _columns(self) -> Columns:
        figures = {each.name: [getattr(chance, each.name) for chance in self.values()] for each in fields(Chance)}
        return {name: np.array(values) for name, values in {"outcome": list(self), **figures}.items()}

    def __repr__(self) -> str:
        return f"Odds({', '.join(f'{name}: {chance}' for name, chance in self.items())})"


@dataclass(frozen=True, eq=False)
class OddsMap(Tabular):
    """The chance of one outcome over launch speed and elevation.

    Attributes:
        outcome: Its name.
        speeds: In m/s.
        elevations_deg: Above level.
        probability: A row for each elevation and a column for each speed.
        best: The most forgiving launch. It keeps to speeds or elevations that were given, and is free otherwise.
        best_chance: Its chance, from fresh shots, since the best of many estimates is too high.
    """

    outcome: str
    speeds: Array
    elevations_deg: Array
    probability: Array
    best: Launch
    best_chance: Chance

    def _columns(self) -> Columns:
        speed, elevation = np.meshgrid(self.speeds, self.elevations_deg)
        return {"speed": speed.ravel(), "elevation_deg": elevation.ravel(), "probability": self.probability.ravel()}


def odds(
    ball: Ball | str,
    launch: Launch,
    scatter: Scatter,
    *,
    scene: Scene | None = None,
    rule: Rule | None = None,
    until: str | float | None = None,
    shots: int = _USUAL_SHOTS,
    seed: int = 0,
    threads: int | None = None,
    executor: Executor | None = None,
) -> Odds:
    """Simulate a launch many times with a player's errors, and count the outcomes.

    A shot's outcome is the name of the first sensor that it enters; with none, of the first solid that it
    touches; and with neither, "miss", or "no-contact" if the scene has a "miss" of its own.

    Args:
        ball: A Ball, or a preset's name.
        launch: What the player means to do.
        scatter: How much they err.
        scene: None is level ground of the ball's usual kind, in still air.
        rule: Names the outcomes instead. It takes `Shots` and returns a name for each, or True for "hit"
            and False for "miss".
        until: As for `simulate`. None is "rest" in a scene with solids or sensors, and otherwise "landing".
        shots: How many to simulate.
        seed: The same seed gives the same result, however the work is shared.
        threads: As for `simulate_many`, and so is `executor`.
    """
    count, seed = whole("shots", shots, 1, MOST_SHOTS), whole("seed", seed, 0)
    trial = Trial.checked(ball, launch, scatter, scene, rule, until, threads, executor)
    return Odds(trial, *trial.run(draws_for(count, seed), launch.speed, launch.elevation_deg), seed)


def odds_map(
    ball: Ball | str,
    launch: Launch,
    scatter: Scatter,
    outcome: str = HIT,
    *,
    speeds: ArrayLike | None = None,
    elevations_deg: ArrayLike | None = None,
    scene: Scene | None = None,
    rule: Rule | None = None,
    until: str | float | None = None,
    shots: int = 400,
    seed: int = 0,
    threads: int | None = None,
    executor: Executor | None = None,
) -> OddsMap:
    """The chance of one outcome at each speed and elevation. Heading, spin and position stay the launch's.

    Every cell meets the same random errors, so that differences between cells are not luck.

    Args:
        outcome: The name of the one that is wanted. The other arguments are those of `odds`, except:
        speeds: Rising, in m/s. None is 15 within a quarter of the launch's own, or closer about the best if
            its ridge is too thin to show.
        elevations_deg: Rising. None is every 2 degrees within 14 of the launch's own.
        shots: How many to simulate in each cell.
    """
    count, seed = whole("shots", shots, 1, MOST_SHOTS), whole("seed", seed, 0)
    trial = Trial.checked(ball, launch, scatter, scene, rule, until, threads, executor)
    if instance("outcome", outcome, str) not in trial.possible and rule is None:
        raise unknown("outcome", outcome, dict.fromkeys(trial.possible))
    across, up = _grid(trial, speeds, elevations_deg)
    seen: dict[str, None] = {}

    def chances(launches: Array, draws: Array) -> Array:
        step, shares = max(_SHOTS_AT_ONCE // len(draws), 1), []
        for first in range(0, len(launches), step):
            outcomes = trial.run(draws, *launches[first : first + step].T[..., None])[1]
            shares.append((outcomes == outcome).reshape(-1, len(draws)).mean(axis=1))
            if not shares[-1].any():
                seen.update(dict.fromkeys(np.unique(outcomes).tolist()))
        return np.concatenate(shares)

    def charted(across: Array) -> Array:
        cells = np.stack(np.meshgrid(across, up), axis=-1).reshape(-1, 2)
        return chances(cells, draws_for(count, seed)).reshape(len(up), -1)

    probability = charted(across)
    if not probability.any():
        raise InputError(
            f"No shot on the map ended as {outcome!r}, only as {', '.join(seen)}. "
            "Start from a launch that succeeds, such as one from aim, or widen the speeds and elevations."
        )
    speed_step = float(np.ptp(across[:2])) if speeds is None else 0.0
    limits = (_lowest_elevation(trial), 90.0) if elevations_deg is None else None
    speed, elevation_deg = Search(chances, across, up, speed_step, limits).best(probability)
    fresh = trial.run(draws_for(max(count, _USUAL_SHOTS), seed, stream=1), speed, elevation_deg)[1]
    velocity, spin = scattered(launch, Scatter(), draws_for(1, seed), speed, elevation_deg)
    best = Launch(velocity[0], position=launch.position, spin=spin[0])
    chance = chance_of(int((fresh == outcome).sum()), len(fresh))
    shown = probability[np.abs(up - elevation_deg).argmin(), np.abs(across - speed).argmin()]
    if speed_step and up[0] <= elevation_deg <= up[-1] and shown < _FAIRLY_SHOWN * chance.probability:
        span = np.ptp(across) / _ZOOM
        lowest = np.clip(speed - span / 2, across[0], across[-1] - span)
        across = np.linspace(lowest, lowest + span, len(across))
        probability = charted(across)
    return OddsMap(outcome, across, up, probability, best, chance)


def _grid(trial: Trial, speeds: ArrayLike | None, elevations_deg: ArrayLike | None) -> tuple[Array, Array]:
    launch = trial.launch
    if speeds is None:
        speeds = np.unique(launch.speed * _SPEED_SHARES)
    if elevations_deg is None:
        near = launch.elevation_deg + _ELEVATION_STEPS
        elevations_deg = near[(near <= 90) & (near >= _lowest_elevation(trial))]
    across, up = _axis("speeds", speeds, 0, FASTEST), _axis("elevations_deg", elevations_deg, -90, 90)
    if len(across) * len(up) > _MOST_CELLS:
        raise InputError(f"A map may have {_MOST_CELLS:,} cells, but this has {len(across) * len(up):,}.")
    return across, up


def _lowest_elevation(trial: Trial) -> float:
    start = trial.launch.position
    on_ground = trial.scene.ground is not None and (start is None or start[2] <= trial.ball.radius)
    return min(trial.launch.elevation_deg, 0.0) if on_ground else -90.0


def _axis(name: str, given: ArrayLike, low: float, high: float) -> Array:
    values = np.atleast_1d(finite_floats(name, given))
    if values.ndim != 1 or not len(values) or np.any(np.diff(values) <= 0):
        raise InputError(f"{name} must be a list of rising numbers, but is {values}.")
    number(f"The least of {name}", values[0], low=low)
    number(f"The greatest of {name}", values[-1], high=high)
    return values
