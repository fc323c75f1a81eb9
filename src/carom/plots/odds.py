"""Where scattered shots end up, and the map of their chance."""

from typing import TYPE_CHECKING, Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import PercentFormatter

import carom
from carom.files.display import System, Units
from carom.model.checks import Array, instance
from carom.model.errors import unknown
from carom.plots import style
from carom.plots.scenery import SpaceView, axes_of, draw_scene
from carom.plots.views import AXIS_NAMES

if TYPE_CHECKING:
    from carom import Odds, OddsMap

_MOST_DOTS, _MOST_NAMED = 4000, len(style.SERIES)
_STRAYS, _FENCE = 5.0, 0.4
"""The frame holds all but this percent of the dots at each edge, and this share of their span more."""
_MARGIN = 0.08
"""Room around the dots, as a share of their spread."""
_MOMENTS = {"landing": "land", "end": "end"}


def plot_odds(
    odds: "Odds",
    ax: Axes | None = None,
    *,
    at: Literal["landing", "end"] = "landing",
    view: SpaceView = "top",
    units: System = "metric",
) -> Axes:
    """Draw a dot for each shot, coloured by its outcome, over the scene. The first 4,000 are drawn.

    Args:
        odds: From `carom.odds`.
        ax: None makes a new pyplot figure.
        at: Whether a dot is where its shot first landed, or where it ended.
        view: "top", "side" or "end".
        units: "metric", "imperial" or "yards".
    """
    instance("odds", odds, carom.Odds)
    if at not in tuple(_MOMENTS):
        raise unknown("at", at, _MOMENTS)
    shown, axes = Units(units), axes_of(view)
    places = odds.shots.landing_position if at == "landing" else odds.shots.end_position
    dots, outcomes = shown.value(places[:_MOST_DOTS, axes], "length"), odds.outcomes[:_MOST_DOTS]
    ax = style.axes_or_new(ax)
    across, up = (shown.heading(AXIS_NAMES[axis], "length") for axis in axes)
    caught = " or are caught" if at == "landing" and "captured" in odds.shots.status[:_MOST_DOTS] else ""
    style.dress(ax, across, up, f"Where the shots {_MOMENTS[at]}{caught}")
    draw_scene(ax, odds.scene, view, units=units)
    names = list(odds)[:_MOST_NAMED]
    colours = np.full(len(dots), style.MUTED)
    for index, name in enumerate(names):
        colours[outcomes == name] = style.colour(index)
    ax.scatter(dots[:, 0], dots[:, 1], c=colours.tolist(), s=7, alpha=0.55, linewidths=0, zorder=3)
    lower, upper = np.percentile(dots, [_STRAYS, 100 - _STRAYS], axis=0)
    fence = (upper - lower).max() * _FENCE
    low, high = np.maximum(dots.min(axis=0), lower - fence), np.minimum(dots.max(axis=0), upper + fence)
    room = _MARGIN * ((high - low).max() or 1.0)
    ax.dataLim.set_points(np.array([low - room, high + room]))
    ax.margins(0)
    ax.set_aspect("equal", adjustable="datalim")
    ax.autoscale_view()
    keys = [
        Line2D(
            [],
            [],
            ls="",
            marker="o",
            color=style.colour(index),
            label=f"{odds[name].probability:.1%} {style.literal(name)}",
        )
        for index, name in enumerate(names)
    ]
    style.legend(ax, handles=keys, loc="upper left", bbox_to_anchor=(1.01, 1), borderaxespad=0)
    return ax


def plot_odds_map(chart: "OddsMap", ax: Axes | None = None, *, units: System = "metric") -> Axes:
    """Draw the chance from `carom.odds_map`, with the most forgiving launch marked."""
    instance("chart", chart, carom.OddsMap)
    shown, ax = Units(units), style.axes_or_new(ax)
    style.dress(ax, shown.heading("Speed", "speed"), "Elevation (°)", f"Chance of “{chart.outcome}”")
    ax.grid(visible=False)
    cells = ax.pcolormesh(
        _edges(shown.value(chart.speeds, "speed")),
        _edges(chart.elevations_deg),
        chart.probability,
        cmap="Blues",
        vmin=0,
    )
    scale = ax.figure.colorbar(
        cells, ax=ax, format=PercentFormatter(1, decimals=0 if chart.probability.max() > 0.1 else None), pad=0.02
    )
    scale.ax.tick_params(colors=style.MUTED, labelsize=style.SMALL_SIZE, length=0)
    scale.ax.spines[:].set_visible(False)
    best = chart.best
    launch = f"{shown.brief(best.speed, 'speed')} at {best.elevation_deg:z.1f}°"
    label = f"most forgiving: {launch}, {chart.best_chance}"
    place = shown.value(best.speed, "speed"), best.elevation_deg
    ax.plot(*place, ls="", marker="*", ms=16, color=style.ORANGE, mec=style.PAPER, label=label, clip_on=False)
    style.legend(ax, loc="lower right", bbox_to_anchor=(1, 1), borderaxespad=0, frameon=False)
    return ax


def _edges(centres: Array) -> Array:
    """Cell edges, which Matplotlib can't infer for a single row or column."""
    halves = np.diff(centres) / 2 if len(centres) > 1 else np.array([0.5])
    return np.concatenate([centres[:1] - halves[0], (centres[1:] + centres[:-1]) / 2, centres[-1:] + halves[-1]])
