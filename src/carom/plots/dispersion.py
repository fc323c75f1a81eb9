"""Where a table's shots land, by club or by any other label."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from carom.files.display import Units
from carom.model.errors import InputError
from carom.plots.style import MUTED, PAPER, SERIES, SMALL_SIZE, colour, dress, legend, literal, new_figure

if TYPE_CHECKING:
    from carom.files.batches.summary import Group

_MARKERS = "os^D"
_MOST_GROUPS = len(SERIES) * len(_MARKERS)
_SHARE_INSIDE = 0.8
_FEWEST_FOR_A_RING = 5
_MANY_DOTS = 300
_LONGEST_LABEL = 24


def dispersion_figure(groups: Mapping[str, "Group"], title: str, units: Units) -> Figure:
    """The landings as the player sees them, with forward up the page, and a ring around most of each group's."""
    if len(groups) > _MOST_GROUPS:
        raise InputError(f"A picture can tell {_MOST_GROUPS} groups apart, but there are {len(groups)}.")
    figure = new_figure((8.0, 7.0))
    ax, scale, keys = figure.add_subplot(), units.value(1.0, "length"), []
    few = sum(len(group.spots) for group in groups.values()) < _MANY_DOTS
    # The longest first, so that the key runs down the page as the groups do.
    ranked = sorted(groups.items(), key=lambda item: -item[1].figures()["carry"]["mean"])
    for index, (label, group) in enumerate(ranked):
        figures, shade, marker = group.figures(), colour(index), _MARKERS[index // len(SERIES)]
        forward, left = group.spots.T * scale
        ax.scatter(left, forward, s=24 if few else 7, c=shade, marker=marker, alpha=0.8 if few else 0.4, linewidths=0)
        if group.count >= _FEWEST_FOR_A_RING:
            variances, directions = np.linalg.eigh(group.covariance[-2:, -2:])
            radii = np.sqrt(-2 * np.log(1 - _SHARE_INSIDE) * variances.clip(0))
            turn = np.linspace(0, 2 * np.pi, 100)
            ring = np.column_stack([np.cos(turn), np.sin(turn)]) * radii @ directions.T
            forward, left = (ring + np.array([figures["forward"]["mean"], figures["left"]["mean"]])).T * scale
            ax.plot(left, forward, color=shade, linewidth=1.5)
        name = label if len(label) <= _LONGEST_LABEL else f"{label[: _LONGEST_LABEL - 1]}…"
        text = f"{name or '(blank)'}: {units.text(figures['carry']['mean'], 'length', 1)} ({group.count:,})"
        keys.append((Line2D([], [], color=shade, marker=marker, linestyle=""), literal(text)))
    ax.axvline(0, color=MUTED, linewidth=0.8, linestyle="--", zorder=1)
    dress(
        ax, f"← left      {units.heading('Sideways', 'length')}      right →", units.heading("Forward", "length"), title
    )
    ax.invert_xaxis()
    ax.xaxis.set_major_formatter(lambda value, _: f"{abs(value):g}")
    ax.set_aspect("equal", adjustable="datalim")
    heading = "Mean carry (shots)"
    if any(group.count >= _FEWEST_FOR_A_RING for group in groups.values()):
        heading += f"\nA ring holds about {_SHARE_INSIDE:.0%}"
    handles, labels = zip(*keys, strict=True)
    look = {"title": heading, "title_fontsize": SMALL_SIZE, "alignment": "left", "edgecolor": PAPER}
    legend(figure, handles=handles, labels=labels, loc="outside right upper", **look)
    return figure
