"""Units, the fits of a preset's law, and the Markdown that every study prints."""

from collections.abc import Callable, Iterable, Mapping, Sequence

import numpy as np
import polars as pl

from carom import Ball, Scene, Track
from carom.solvers.calibrate.joint import Evidence, Joint, Law
from carom.solvers.calibrate.outcomes import Outcomes
from carom.solvers.calibrate.tracks import TrackSearch
from carom.solvers.fit.points import usable_points

Model = Callable[..., tuple[Ball, Scene]]
"""Takes the coefficients as keywords."""

CLOSE = 1e-6
"""m. The tolerance of a flight that is differentiated."""
YARD, FOOT, MPH = 0.9144, 0.3048, 0.44704


def table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [f"| {' | '.join(map(str, row))} |" for row in (headings, *rows)]
    return "\n".join([lines[0], "|---" * len(headings) + "|", *lines[1:], ""])


def error_table(checks: Mapping[str, np.ndarray], digits: Sequence[int] | int = 1) -> str:
    """A row for each named array of misses."""
    rows = [
        (
            name,
            len(miss),
            f"{np.median(np.abs(miss)):.{n}f}",
            f"{np.abs(miss).mean():.{n}f}",
            f"{np.median(miss):+z.{n}f}",
        )
        for (name, miss), n in zip(checks.items(), np.broadcast_to(digits, len(checks)), strict=True)
    ]
    return table(("Check", "Rows", "Median size of error", "Mean size", "Median error"), rows)


def shipped(law: Callable[..., object]) -> dict[str, float]:
    """The coefficients that a preset uses, which are its law's defaults."""
    return dict(law.__kwdefaults__ or {})


def _fitted(model: Model, start: Mapping[str, float], evidence: Evidence) -> Joint:
    given = np.array(list(start.values()))
    high = np.full(len(given), np.inf)
    law = Law(lambda values: model(**dict(zip(start, values.tolist(), strict=True))), given, given / 2, high)
    return Joint.starting(law, evidence).descended()


def fit_misses(
    model: Model, start: Mapping[str, float], misses: Callable[[Ball, Scene], Sequence[np.ndarray]]
) -> dict[str, float]:
    """The coefficients of a law, by `calibrate`'s method. Each miss comes over its usual size."""

    def compare(setting, _rows=None):
        return np.concatenate([part.ravel() for part in misses(*setting)])[:, None]

    setting = model(**start)
    evidence = Outcomes(compare, np.arange(len(compare(setting))), setting, noise=np.ones(1))
    return dict(zip(start, _fitted(model, start, evidence).values.tolist(), strict=True))


def fit_tracks(model: Model, start: Mapping[str, float], tracks: Sequence[Track]) -> dict[str, float]:
    """The same for tracks, each with its own launch."""
    search = TrackSearch([usable_points(track.times, track.positions) for track in tracks])
    joint = _fitted(model, start, search.first_fits(model(**start), start)[0])
    joint = Joint.starting(joint.law, search.sifted(joint)[0], joint.values).descended()
    return dict(zip(start, joint.values.tolist(), strict=True))


def coefficients(fitted: Mapping[str, float], in_preset: Mapping[str, float]) -> str:
    rows = [(name, f"{value:.4g}", f"{in_preset[name]:.4g}") for name, value in fitted.items()]
    return table(("Coefficient", "Fitted now", "In the preset"), rows)


def track_of(rows: pl.DataFrame) -> Track:
    return Track(rows["t_s"].to_numpy(), rows.select("x_m", "y_m", "z_m").to_numpy())
