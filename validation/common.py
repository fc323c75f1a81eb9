"""Units, and the Markdown that every study prints."""

from collections.abc import Callable, Iterable, Mapping, Sequence

import polars as pl

from carom import Track

YARD, FOOT, MPH = 0.9144, 0.3048, 0.44704


def table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [f"| {' | '.join(map(str, row))} |" for row in (headings, *rows)]
    return "\n".join([lines[0], "|---" * len(headings) + "|", *lines[1:], ""])


def shipped(law: Callable[..., object]) -> dict[str, float]:
    """The coefficients that a preset uses, which are its law's defaults."""
    return dict(law.__kwdefaults__ or {})


def coefficients(fitted: Mapping[str, float], in_preset: Mapping[str, float]) -> str:
    rows = [(name, f"{value:.4g}", f"{in_preset[name]:.4g}") for name, value in fitted.items()]
    return table(("Coefficient", "Fitted now", "In the preset"), rows)


def track_of(rows: pl.DataFrame) -> Track:
    return Track(rows["t_s"].to_numpy(), rows.select("x_m", "y_m", "z_m").to_numpy())
