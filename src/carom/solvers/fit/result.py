"""What `fit` returns."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from carom.engine.results import State
from carom.engine.shot import Shot
from carom.kernel.move.forces import ADDED_MASS
from carom.model.camera import Camera
from carom.model.checks import Array, number
from carom.model.errors import InputError
from carom.model.launch import Launch
from carom.model.tabular import Columns, Tabular, by_axis
from carom.solvers.fit import report
from carom.solvers.fit.bounces import Rebound, SeparateArcs
from carom.solvers.fit.descent import Candidate
from carom.solvers.fit.early import spread_of_rivals
from carom.solvers.fit.pairs import paired_rebounds
from carom.solvers.fit.points import Indices, Mask
from carom.solvers.fit.prediction import Ending, Neighbours, Prediction
from carom.solvers.fit.unknowns import GRAVITY

_LAUNCH_FIGURES = {
    "speed": "",
    "elevation_deg": "",
    "heading_deg": "",
    "backspin_rpm": "backspin",
    "sidespin_rpm": "sidespin",
}
"""With their names in `Fit.undetermined`."""


@dataclass(frozen=True, eq=False, repr=False)
class Fit(Tabular):
    """What `fit` found. Times count from `start_time`, and positions are in the track's own frame.

    Attributes:
        launch: The ball at the first time.
        shot: The whole motion, past the end of the track. Its `ball` and `scene` hold the estimates.
        rms: The root mean square distance from the points to the path, outliers aside, in m.
        estimates: What was fitted beside the launch, by name.
        warnings: Why the result should not be trusted. Empty for a sound fit.
        ground_height: The z of the ground that `shot` meets, or None if there is none.
        start_time: The first of the given times.
        times: Of the usable points, in order.
        positions: Those points, with shape (N, 3).
        residuals: Measured less fitted, with shape (N, 3).
        outliers: True for each point that was left out of the fit.
        rows: Each point's index in the given arrays.
        camera: The one that was given, or None. With it, `positions` are the points of its rays nearest to the path.
        pixels: The usable points as that camera saw them, with shape (N, 2).
    """

    launch: Launch
    shot: Shot
    rms: float
    estimates: Mapping[str, float | Array]
    warnings: tuple[str, ...]
    ground_height: float | None
    start_time: float
    times: Array
    positions: Array
    residuals: Array
    outliers: Mask
    rows: Indices
    camera: Camera | None
    pixels: Array | None
    _candidate: Candidate
    _ending: Ending
    _remarks: tuple[str, ...]
    _scale_error: float
    _usual_gravity: float
    _weight_error: float = 0.0

    # The errors are worked out when they are first asked for, as a live tracker may want only the path.
    @cached_property
    def _near_scatter(self) -> Array:
        """The covariance of all entries about this minimum, if the scale is true."""
        return report.covariance(self._candidate)

    @cached_property
    def _scatter(self) -> Array:
        """With the launches that an early bounce turns into the same flight. They change no prediction."""
        return self._near_scatter + spread_of_rivals(self._candidate, self._near_scatter)

    @cached_property
    def _whole_covariance(self) -> Array:
        stretch = self._scale_error * report.stretch(self._candidate.values)
        whole = np.asarray(self._scatter + np.outer(stretch, stretch))
        whole[GRAVITY, GRAVITY] += (self._weight_error * self.estimates.get("gravity", 0.0)) ** 2
        return whole

    def _of_a_guessed_ball(self) -> "Fit":
        """No track tells buoyancy from gravity, so all that the guess puts down to the air counts as error."""
        ball, air = self.shot.ball, self.shot.scene.air
        displaced = air.density * 4 / 3 * np.pi * ball.radius**3 if air else 0.0
        return replace(self, _weight_error=(1 + ADDED_MASS) * displaced / ball.mass)

    @cached_property
    def _neighbours(self) -> Neighbours:
        return Neighbours(self._ending, self._near_scatter, self._scale_error)

    @property
    def parameters(self) -> tuple[str, ...]:
        """The names of the rows of `covariance`."""
        return tuple(report.parameters(self._candidate))

    @cached_property
    def covariance(self) -> Array:
        """Of the launch's position, velocity and spin, and then of the estimates, in SI units."""
        entries = list(report.parameters(self._candidate).values())
        return self._whole_covariance[np.ix_(entries, entries)]

    @cached_property
    def errors(self) -> Mapping[str, float | Array]:
        """Standard errors of the estimates and of the launch's attributes, by name."""
        return report.standard_errors(self._candidate, self.launch, self._whole_covariance)

    @cached_property
    def undetermined(self) -> tuple[str, ...]:
        """What the track leaves open, of "backspin", "sidespin", "rifle spin" and the estimates."""
        return tuple(report.undetermined(self._candidate, self.launch, self._scatter))

    @cached_property
    def notes(self) -> tuple[str, ...]:
        """What was assumed, left out or left open."""
        said = [*self._remarks, *report.notes(self._candidate, list(self.undetermined))]
        if self.camera is not None:
            said += report.depth_notes(self._candidate, self.camera, self._scatter)
        if "gravity" in self.estimates:
            said += report.gravity_notes(
                float(self.estimates["gravity"]), self._usual_gravity, float(self.errors["gravity"])
            )
        return tuple(said)

    @cached_property
    def bounces(self) -> tuple[Rebound, ...]:
        """Each bounce that has a clear arc on both sides, with a restitution of its own."""
        return SeparateArcs(self._candidate).rebounds if self.camera is None else paired_rebounds(self._candidate)

    def predict(
        self, t: float | None = None, *, x: float | None = None, y: float | None = None, z: float | None = None
    ) -> Prediction | None:
        """Where the ball is at a time, or when it first gets to an x, y or z, with standard errors.

        With no argument, it is the first bounce after the last point. None means that the ball never gets there.
        """
        marks = {name: value for name, value in {"x": x, "y": y, "z": z}.items() if value is not None}
        if len(marks) + (t is not None) > 1:
            raise InputError("Give one of t, x, y and z, as in predict(2.0) or predict(x=18.44).")
        if t is not None:
            time = self.shot.at(number("t", t, low=0)).time
            return self._neighbours.predict(self.shot, lambda shot: _state_at(shot, time))
        if marks:
            return self._neighbours.predict(self.shot, lambda shot: shot.crossing(**marks))
        # By count, as the same bounce of a neighbouring shot may come before the last point.
        past = sum(state.time <= self.times[-1] for state in _impacts(self.shot))
        return self._neighbours.predict(self.shot, lambda shot: next(iter(_impacts(shot)[past:]), None))

    @property
    def _spin_is_open(self) -> bool:
        """Whether a spin that would steer the next bounce, along an axis that was measured, is undetermined."""
        steering = {"backspin", "rifle spin"} if self._candidate.points.seen[:2].all() else {"backspin"}
        return not steering.isdisjoint(self.undetermined)

    def _columns(self) -> Columns:
        return {
            "time": self.times,
            **by_axis("{}", self.positions),
            **by_axis("fitted_{}", self.positions - self.residuals),
            **by_axis("residual_{}", self.residuals),
            "outlier": self.outliers,
            **({} if self.pixels is None else {"pixel_x": self.pixels[:, 0], "pixel_y": self.pixels[:, 1]}),
        }

    def _shown(self) -> Columns:
        rows: list[tuple[str, float | Array, float | Array, str]] = []
        for name, value in self.estimates.items():
            names = [f"{name}_{axis}" for axis in "xy"] if np.ndim(value) else [name]
            rows += zip(names, np.ravel(value), np.ravel(self.errors[name]), [name] * 2, strict=False)
        rows += [(name, getattr(self.launch, name), self.errors[name], key) for name, key in _LAUNCH_FIGURES.items()]
        quantities, values, errors, keys = zip(*rows, ("rms", self.rms, np.nan, ""), strict=True)
        remarks = ["undetermined" * (key in self.undetermined) for key in keys[:-1]] + [" ".join(self.warnings)]
        return {
            "quantity": np.array(quantities),
            "value": np.array(values),
            "error": np.array(errors),
            "remark": np.array(remarks),
        }

    def __repr__(self) -> str:
        return (
            f"Fit(speed={self.launch.speed:.4g}, elevation_deg={self.launch.elevation_deg:.4g}, "
            f"rms={self.rms:.3g}, points={len(self.times)}, warnings={len(self.warnings)})"
        )


def _state_at(shot: Shot, time: float) -> State | None:
    return shot.at(time) if time <= shot.end.time or shot.status in ("rest", "captured") else None


def _impacts(shot: Shot) -> list[State]:
    return [event.before for event in shot.events if event.kind == "bounce"]
