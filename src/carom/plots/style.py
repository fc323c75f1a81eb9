"""One look for every plot. It is set on our own artists, never in Matplotlib's global settings.

A plot function starts with `ax = axes_or_new(ax)` and `dress(ax, ...)`, and may end with `legend(ax)`.
A command draws on `new_figure()`, which needs no display, and hands it to `save`.
"""

from typing import Any

from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.legend import Legend

from carom.files.display import printable
from carom.model.checks import instance

# Okabe and Ito's colours, which stay apart under the common kinds of colour blindness.
BLUE, RED, GREEN, ORANGE, PURPLE, SKY = "#0072b2", "#d55e00", "#009e73", "#e69f00", "#cc79a7", "#56b4e9"
INK, MUTED, GRID, PAPER = "#22282e", "#66707a", "#e6e9ec", "#ffffff"
GROUND, SOLID = "#e3e8dc", "#aab2ba"
SERIES = (BLUE, RED, GREEN, ORANGE, PURPLE, SKY, INK, "#8c6d31")

LINE_WIDTH = 2.0
TITLE_SIZE, LABEL_SIZE, SMALL_SIZE = 12, 10, 9
FIGURE_SIZE = (9.0, 5.0)
"""Inches."""


def colour(index: int) -> str:
    """The colour of the index-th thing compared."""
    return SERIES[index % len(SERIES)]


def new_figure(size: tuple[float, float] = FIGURE_SIZE) -> Figure:
    """A figure that pyplot knows nothing of: it opens no window, and needs no closing."""
    figure = Figure(figsize=size, layout="constrained", facecolor=PAPER)
    FigureCanvasAgg(figure)
    return figure


def axes_or_new(ax: Axes | None, size: tuple[float, float] = FIGURE_SIZE) -> Axes:
    """The caller's axes, or new ones that `pyplot.show()` and notebooks will show."""
    if ax is not None:
        return instance("ax", ax, Axes)
    from matplotlib import pyplot

    return pyplot.figure(figsize=size, layout="constrained", facecolor=PAPER).add_subplot()


def dress(ax: Axes, xlabel: str, ylabel: str, title: str | None = None) -> None:
    """Give axes their labels, a light grid and an open frame."""
    ax.set_facecolor(PAPER)
    ax.set_xlabel(xlabel, color=INK, fontsize=LABEL_SIZE)
    ax.set_ylabel(ylabel, color=INK, fontsize=LABEL_SIZE)
    if title is not None:
        ax.set_title(literal(title), loc="left", color=INK, fontsize=LABEL_SIZE, fontweight="bold")
    ax.grid(color=GRID, linewidth=0.8)
    ax.set_axisbelow(True)
    ax.tick_params(colors=MUTED, labelsize=SMALL_SIZE, length=3)
    ax.spines[["top", "right"]].set_visible(False)
    ax.spines[["left", "bottom"]].set_color(SOLID)


def legend(ax: Axes | Figure, **options: Any) -> Legend:
    """A legend of the labelled artists. Options go to Matplotlib."""
    look = {"fontsize": SMALL_SIZE, "labelcolor": INK, "facecolor": PAPER, "edgecolor": GRID}
    return ax.legend(**look | options)


def literal(text: str) -> str:
    """A user's text, kept from being read as mathematics or from breaking an SVG."""
    return printable(text).replace("\t", " ").replace("$", r"\$")
