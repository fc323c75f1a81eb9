"""A set of throws in shared conditions, and what can be measured of each."""

import csv
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

import carom
from carom.files.atomic import written_whole
from carom.model.checks import Array

LETTERS = "ABCD"
LONGEST = 300.0
"""s. No throw is followed for longer."""
_ROLL_SHOWN = 1.0
"""s. A roll can be a hundred times longer than the flight, which would leave the flight too small to see."""
_PATH_POINTS, _MOST_CORNERS = 140, 40
_CSV_STEP = 0.01
_CSV_HEADINGS = "throw,ball,time_s,x_m,height_m,vx_m_s,vz_m_s,speed_m_s,backspin_rpm,kinetic_J,potential_J"


class Throw(NamedTuple):
    """`height` is that of the ball's underside, in m."""

    ball: str = "soccer"
    speed: float = 20
    angle_deg: float = 45
    backspin_rpm: float = 0
    height: float = 0


@dataclass(frozen=True)
class Experiment:
    """With `ghosts`, each throw is also shown as it would go in a vacuum. `wind` is a tailwind, in m/s."""

    question: str
    throws: tuple[Throw, ...]
    air: bool = True
    ghosts: bool = False
    wind: float = 0
    gravity: float = 9.81
    surface: str = "grass"
    bounces: bool = False


class Energy(NamedTuple):
    """In J. `lost` is what the air and the ground have taken since the launch."""

    travel: float
    spin: float
    height: float
    lost: float


class Flight:
    """One throw. It stands still once its `duration` is over."""

    def __init__(self, throw: Throw, experiment: Experiment) -> None:
        self.throw, self.ball, self._gravity = throw, carom.Ball.preset(throw.ball), experiment.gravity
        air = carom.Air(wind=(experiment.wind, 0, 0)) if experiment.air else None
        scene = carom.Scene(gravity=experiment.gravity, air=air, ground=experiment.surface)
        start = (0, 0, throw.height + self.ball.radius)
        launch = carom.Launch.aimed(throw.speed, throw.angle_deg, backspin_rpm=throw.backspin_rpm, position=start)
        self.shot = carom.simulate(self.ball, launch, scene, until=LONGEST)
        events = self.shot.events
        rolls = next((event.time for event in events if event.kind in ("roll", "rest")), LONGEST)
        self.duration = min(rolls + _ROLL_SHOWN, self.shot.end.time)
        self._last = self.shot.at(self.duration)
        if self.shot.landing and not experiment.bounces:
            self.duration, self._last = self.shot.flight_time, self.shot.landing
        self.bounces = [event for event in events[:_MOST_CORNERS] if event.time <= self.duration]
        corners = [event.time for event in self.bounces]
        self.times = np.union1d(np.linspace(0, self.duration, _PATH_POINTS * (1 + experiment.bounces)), corners)
        samples = self.shot.sample(self.times)
        self.spins = samples.spin[:, 1]
        self.path = samples.position[:, ::2] - (0, self.ball.radius)
        """The distance and the height of its underside, at `times`."""
        self.carry = math.copysign(self.shot.carry, (self.shot.landing or self.shot.end).position[0])
        """Negative for a ball that lands behind the thrower."""
        self.launch_forces, self.top_speed = self.forces(0), float(samples.speed.max())
        self._first_energy = sum(self._energies(self.state(0)))

    def state(self, time: float) -> carom.State:
        return self._last if time >= self.duration else self.shot.at(time)

    def forces(self, time: float) -> carom.Forces:
        return self.shot.forces(min(time, self.duration * (1 - 1e-9)))

    def height(self, state: carom.State) -> float:
        return max(float(state.position[2]) - self.ball.radius, 0.0)

    def energy(self, state: carom.State) -> Energy:
        kept = self._energies(state)
        return Energy(*kept, max(self._first_energy - sum(kept), 0.0))

    def table(self, step: float) -> Array:
        """The CSV's columns of figures, every `step` seconds and at the end."""
        samples = self.shot.sample(np.arange(0, self.duration, step))
        time, position, velocity, spin, kinetic = (
            np.concatenate([getattr(samples, name), [getattr(self._last, name)]])
            for name in ("time", "position", "velocity", "spin", "kinetic_energy")
        )
        height = np.maximum(position[:, 2] - self.ball.radius, 0)
        motion = (velocity[:, ::2], np.linalg.norm(velocity, axis=1), -spin[:, 1] * 60 / math.tau)
        return np.column_stack(
            [time, position[:, 0], height, *motion, kinetic, self.ball.mass * self._gravity * height]
        )

    def _energies(self, state: carom.State) -> tuple[float, float, float]:
        travel = self.ball.mass * state.speed**2 / 2
        return (travel, max(state.kinetic_energy - travel, 0.0), self.ball.mass * self._gravity * self.height(state))


def flights_of(experiment: Experiment) -> list[Flight]:
    """Those that an edit has left as they were are not simulated again."""
    conditions = replace(experiment, throws=())
    return [_recent_flight(throw, conditions) for throw in experiment.throws]


_recent_flight = lru_cache(maxsize=4 * len(LETTERS))(Flight)


def captions(throws: Sequence[Throw]) -> list[str]:
    """For each throw, its ball and the first of its figures in which the throws differ, or else its mass."""
    forms = {"angle_deg": "{:g}°", "backspin_rpm": "{:g} rpm", "speed": "{:g} m/s", "height": "from {:g} m"}
    for name, form in forms.items():
        if len({getattr(throw, name) for throw in throws}) > 1:
            return [f"{throw.ball}, {form.format(getattr(throw, name)).replace('-', '−')}" for throw in throws]
    return [f"{throw.ball}, {1000 * carom.Ball.preset(throw.ball).mass:.3g} g" for throw in throws]


def write_csv(flights: list[Flight], path: Path) -> None:
    """A row for each throw every hundredth of a second, and at its end."""
    with written_whole(path) as draft, draft.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(_CSV_HEADINGS.split(","))
        for letter, flight in zip(LETTERS, flights, strict=False):
            for figures in flight.table(_CSV_STEP).tolist():
                writer.writerow([letter, flight.throw.ball, *(f"{figure + 0.0:.7g}" for figure in figures)])
