"""The constants of a ball that best explain many of its flights."""

import math
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from carom import presets
from carom.engine.scenery import DEFAULT_SCENE
from carom.engine.shot import Shot
from carom.model.aero import Curve
from carom.model.ball import Ball
from carom.model.checks import FASTEST, Array, finite_floats, instance, number
from carom.model.errors import InputError
from carom.model.scene import Scene
from carom.solvers.calibrate.constants import OF_GROUND, Constants, checked_names
from carom.solvers.calibrate.joint import Evidence, Joint, Setting
from carom.solvers.calibrate.outcomes import Outcomes
from carom.solvers.calibrate.sources import Sources, gather
from carom.solvers.calibrate.tracks import Tracks, TrackSearch

if TYPE_CHECKING:
    from carom.files.batches.runner import Batch

E = TypeVar("E", bound=Evidence)

_CLEARLY_BETTER = 10
"""The fall in chi-squared, beyond one for each flight, for which a constant takes the place of a curve."""
_MAY_BE_FLAT = ("drag", "restitution")
_LONE_SHARE, _LONE_RESTITUTION_SHARE = 0.15, 0.05
"""How far one flight's figures are from its ball's, as a standard deviation: that of real table-tennis tracks."""
_MOST_SPHERE_DRAG = 1.0
_FEW = 5
_MANY_MISFITS = 0.25
"""The share of tracks left out, above which the ground is suspected."""
_MOST_NAMED = 8
_WHY_OPEN = {
    "drag": "longer or faster flights",
    "lift": "a known spin, or bounces that show it",
    "spin_decay": "long flights with a known spin",
    "restitution": "bounces",
    "friction": "bounces that slide throughout",
    "rolling": "stretches of rolling",
}


@dataclass(frozen=True, eq=False, repr=False)
class Calibration:
    """What `calibrate` found.

    Attributes:
        ball: With the estimates, those of its ground included.
        scene: The scene, with the ground's estimates.
        estimates: By name. For a Curve, which is scaled as a whole, its median value in these flights.
        errors: Their standard errors, which include how the flights disagree.
        undetermined: The estimates that the flights leave open. They keep their given values, if those fit.
        held_out_error: The median miss of flights that were kept out of the fit in turn, in m: a track's root
            mean square, or a carry's. None for a single flight.
        original_error: The same, for the ball as it was given.
        flights: How many were used.
        notes: What was assumed, left out or left open.
    """

    ball: Ball
    scene: Scene
    estimates: Mapping[str, float]
    errors: Mapping[str, float]
    undetermined: tuple[str, ...]
    held_out_error: float | None
    original_error: float
    flights: int
    notes: tuple[str, ...]

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a .json file that `Ball.preset`, `simulate` and `--ball` take in place of a preset's name."""
        from carom.files.balls import save_ball

        save_ball(self.ball, path, {name: value for name, value in vars(self).items() if name not in ("ball", "scene")})

    def __repr__(self) -> str:
        figures = (f"{name}={value:.4g} ± {self.errors[name]:.2g}" for name, value in self.estimates.items())
        return f"Calibration({', '.join(figures)}, flights={self.flights})"


def calibrate(
    ball: Ball | str,
    tracks: Any,
    *,
    estimate: str | Iterable[str],
    scene: Scene | None = None,
    spin: ArrayLike | None = None,
    ground_height: float | None = None,
    progress: Callable[[float], object] | None = None,
) -> Calibration:
    """Fit constants that many flights of one ball share. Each track has its own unknown launch.

    Args:
        ball: A Ball, or a preset's name, to start from.
        tracks: Each a Track or (times, positions), as for `fit`. Or a file or data frame, or several: of tracks,
            or of launches with measured carries and perhaps flight times and apexes.
        estimate: Any of "drag", "lift" and "spin_decay", and the ground's "restitution", "friction" and "rolling".
        scene: None is level ground of the ball's usual kind, in still air.
        spin: The tracks' measured spin at the start, in rad/s: shape (3,), or a row for each. None fits it.
        ground_height: The z of the ground under the tracks. None is 0, unless a track shows otherwise.
        progress: Called now and then with the share done, from 0 to 1.
    """
    ball, scene = presets.ball(ball), DEFAULT_SCENE if scene is None else instance("scene", scene, Scene)
    constants = Constants(ball, scene, checked_names(estimate, scene))
    return calibrate_sources(constants, gather(tracks), spin=spin, ground_height=ground_height, progress=progress)


def calibrate_sources(
    constants: Constants,
    sources: Sources,
    *,
    spin: ArrayLike | None = None,
    ground_height: float | None = None,
    batch: "Batch | None" = None,
    progress: Callable[[float], object] | None = None,
) -> Calibration:
    """`calibrate`, on what was read already. `batch` says how to fly a table's rows."""
    bar = _Progress(progress)
    if not sources.tables:
        height = None if ground_height is None else number("ground_height", ground_height)
        if height is not None and constants.scene.ground is None:
            raise InputError(f"ground_height is {height}, but the scene has no ground. Drop one of them.")
        labels, points = zip(*sources.tracks, strict=True)
        result = _from_tracks(constants, TrackSearch(points, _spins(spin, len(points)), height), labels, bar)
    elif spin is not None or ground_height is not None:
        raise InputError("A spin and a ground height are for tracks. A table of launches has its own.")
    else:
        result = _from_tables(constants, sources, batch, bar)
    bar.reach(1.0)
    return replace(result, notes=(*dict.fromkeys(sources.notes), *result.notes))


class _Progress:
    """A share that only grows, though the count of steps is not known."""

    def __init__(self, show: Callable[[float], object] | None) -> None:
        self._show, self._share = show, 0.0

    def reach(self, share: float) -> None:
        self._share = max(share, self._share)
        if self._show is not None:
            self._show(self._share)

    def step(self) -> None:
        self.reach(self._share + (1 - self._share) / 6)


def _spins(spin: ArrayLike | None, count: int) -> Array | None:
    if spin is None:
        return None
    spins = finite_floats("spin", spin)
    if spins.shape not in ((3,), (count, 3)):
        raise InputError(f"spin must have shape (3,), or ({count}, 3) for the tracks, but has shape {spins.shape}.")
    number("The largest spin", np.abs(spins).max(), high=FASTEST)
    return np.broadcast_to(spins, (count, 3))


class _Sifted(NamedTuple):
    """A first joint fit, with the tracks that it suits, and the places of the others."""

    constants: Constants
    joint: Joint[Tracks]
    misfits: list[int]


def _sifted(constants: Constants, search: TrackSearch, bar: _Progress) -> _Sifted:
    tracks, found = search.first_fits(constants.opening(), constants.names, lambda share: bar.reach(share / 3))
    constants, joint = _best_law(constants, tracks, found, bar)
    tracks, misfits = search.sifted(joint)
    return _Sifted(constants, replace(joint, evidence=tracks), misfits)


def _from_tracks(constants: Constants, search: TrackSearch, labels: Sequence[str], bar: _Progress) -> Calibration:
    given = constants.ball, constants.scene
    (constants, joint, misfits), notes = _sifted(constants, search, bar), []
    assumed = [name for name in OF_GROUND if name not in constants.names and constants.scene.ground is not None]
    if assumed and len(misfits) > _MANY_MISFITS * len(labels):
        wider = _sifted(Constants(*given, [*constants.names, *assumed]), search, bar)
        if len(wider.misfits) <= len(misfits) / 2:
            constants, joint, misfits = wider
            notes.append(f"The tracks don't fit the given ground, so these were fitted too: {', '.join(assumed)}.")
    if len(misfits) == len(labels):
        raise InputError(
            "No flight fits any of the tracks. Check the ball, the units and the frame rate, and cut each track to "
            "one flight and its bounces. `carom fit FILE --plot fit.png` shows what is wrong with one."
        )
    joint = Joint.starting(joint.law, joint.evidence, joint.values).descended(bar.step).determined(bar.step)
    if misfits:
        named = ", ".join(labels[index] for index in misfits[:_MOST_NAMED]) + ", ..." * (len(misfits) > _MOST_NAMED)
        notes.append(f"Left out, as they fit no flight of this ball: {len(misfits)} of {len(labels)} tracks ({named}).")
    return _result(constants, joint, given, joint.evidence.shots(), notes)


def _from_tables(constants: Constants, sources: Sources, batch: "Batch | None", bar: _Progress) -> Calibration:
    from carom.files.batches.runner import Batch
    from carom.solvers.calibrate.carries import Carries

    if name := next((name for name in constants.names if name in OF_GROUND), None):
        raise InputError(f"A carry ends at the first bounce, so it can't show the {name}. That takes tracks.")
    given = constants.ball, constants.scene
    carries = Carries(sources.tables, batch or Batch(ball=constants.ball, scene=constants.scene))
    constants, joint = _best_law(constants, Outcomes(carries.compare, carries.rows, given), {}, bar)
    joint, notes = joint.determined(bar.step), carries.notes
    if wild := len(joint.evidence.wild_rows):
        notes.append(f"Left out as misreadings: figures in {wild:,} of {len(carries.rows):,} rows.")
    return _result(constants, joint, given, carries.shots(joint.law.build(joint.values)), notes)


def _best_law(
    constants: Constants, evidence: E, found: Mapping[str, Sequence[float]], bar: _Progress
) -> tuple[Constants, Joint[E]]:
    """A ball may lack its preset's drag crisis, and a floor the softness of turf, so constants are tried too."""
    joint = Joint.starting(constants.law, evidence, constants.start(found)).descended(bar.step)
    for name in _MAY_BE_FLAT:
        if isinstance(constants.given.get(name), Curve):
            plain = constants.flattened(name)
            other = Joint.starting(plain.law, joint.evidence, joint.values).descended(bar.step)
            if -other.evidence.gain(joint.evidence) > _CLEARLY_BETTER + len(joint.evidence.misses()):
                constants, joint = plain, other
    return constants, joint


def _result(
    constants: Constants, joint: Joint[E], given: Setting, shots: Sequence[Shot], notes: list[str]
) -> Calibration:
    estimates, errors, count = {}, {}, len(joint.evidence.misses())
    before = Constants(*given, constants.names).given
    columns = constants.names, joint.values.tolist(), joint.errors().tolist(), joint.law.given, joint.free
    for name, value, error, level, free in zip(*columns, strict=True):
        estimates[name] = constants.figure(name, value, shots)
        doubt = error if free else max(error, abs(value - float(level)))
        errors[name] = doubt * abs(estimates[name] / value) if value else doubt
        if count == 1:
            share = _LONE_RESTITUTION_SHARE if name == "restitution" else _LONE_SHARE
            errors[name] = math.hypot(errors[name], share * estimates[name])
        called = name.replace("_", " ")
        if not free:
            fate = "so it was kept" if value == level else "but rule out its given value"
            notes.append(f"The flights don't determine the {called}, {fate}. That takes {_WHY_OPEN[name]}.")
        elif isinstance(constants.given[name], Curve):
            notes.append(f"The {called} is a curve, scaled by {value / level:.3f}. Its figure is the flights' median.")
        elif isinstance(before[name], Curve):
            notes.append(f"A constant {called} fits clearly better than the given curve, and takes its place.")
    if estimates.get("drag", 0) > _MOST_SPHERE_DRAG:
        notes.append("No sphere has so much drag. Check the ball's mass and size, the units and the frame rate.")
    held_out = float(np.nanmedian(joint.held_out())) if count > 1 else None
    original = float(np.nanmedian(joint.evidence.under(given).misses()))
    if held_out is not None and held_out > original:
        notes.append("The ball as it was given meets these flights at least as well, so you may as well keep it.")
    if count == 1:
        notes.append("One flight can't show how flights differ, so the errors assume as much as real tracks show.")
    elif count < _FEW:
        notes.append(f"With fewer than {_FEW} flights, the errors are themselves rough.")
    return Calibration(
        *constants.finished(joint.values),
        estimates=estimates,
        errors=errors,
        undetermined=tuple(name for name, free in zip(constants.names, joint.free, strict=True) if not free),
        held_out_error=held_out,
        original_error=original,
        flights=count,
        notes=tuple(notes),
    )
