"""Whole figures of shots, still or moving: several views under one title and legend."""

import math
import os
import textwrap
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, cast

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from carom import Shot
from carom.files.display import System, Units
from carom.model.checks import Array
from carom.plots import style
from carom.plots.footage import replay
from carom.plots.saving import film_clock, save_animation
from carom.plots.scenery import animate_fixtures
from carom.plots.shots import FLATTEST, TALLEST, bounds, check_view, draw_view, grown, line_look, mark_keys
from carom.plots.traces import Trace, traces_of
from carom.plots.views import PLANES, SpaceView, View

# The layout, in inches. It is worked out here so that views of space share one scale.
_WIDTH, _LEFT, _RIGHT, _GAP = 10.0, 0.85, 0.3, 0.85
_ABOVE_PANEL, _BELOW_PANEL, _GRAPH_HEIGHT = 0.35, 0.55, 2.3
_TOP, _TITLE_LINE, _LEGEND_LINE = 0.15, 0.26, 0.21
_INNER = _WIDTH - _LEFT - _RIGHT
_TITLE_LETTERS, _LEGEND_LETTERS, _KEY_LETTERS = 88, 135, 8
"""How many letters fit on a line, and how many the key of a legend's entry is worth."""
_SMALLEST_BALL = 9.0
"""Points across."""


class _Panel(NamedTuple):
    view: str
    height: float
    corners: Array | None = None


def shot_figure(
    shots: Shot | Iterable[Shot],
    *,
    views: Sequence[View] | None = None,
    labels: str | Sequence[str] | None = None,
    title: str | None = None,
    units: System = "metric",
) -> Figure:
    """A finished figure of one shot or several, to hand to `save`.

    `views` are those of `plot_shot`. By default they are the side view, with the top view if a ball
    moves sideways. A ball that only falls or only rolls gets graphs over time.
    """
    shown = Units(units)
    return _sheet(traces_of(shots, labels, shown), views, title, shown)[0]


def animate_shot(
    shots: Shot | Iterable[Shot],
    path: str | os.PathLike[str],
    *,
    views: Sequence[View] | None = None,
    labels: str | Sequence[str] | None = None,
    title: str | None = None,
    units: System = "metric",
) -> None:
    """Write `shot_figure` as a looping GIF. It plays in real time, unless that is under 2 s or over 10."""
    shown = Units(units)
    traces = traces_of(shots, labels, shown)
    figure, panels = _sheet(traces, views, title, shown)
    times, captions = film_clock(0, max(trace.samples.time[trace.framed - 1] for trace in traces))
    clock = figure.text(1 - _RIGHT / _WIDTH, 0.08 / figure.get_figheight(), "", ha="right", animated=True)
    clock.set(fontsize=style.SMALL_SIZE, color=style.INK)
    for ax in figure.axes:
        for line in ax.lines:
            line.set_alpha(0.25 if line.get_gid() else None)
    movers = [_mover(ax, trace, view, shown, times) for view, ax in panels for trace in traces]
    if footage := replay(traces[0].shot, times):
        stages = [(ax, cast(SpaceView, view)) for view, ax in panels if view in PLANES]
        movers += [animate_fixtures(ax, footage, view, shown, times) for ax, view in stages]

    def show(frame: int) -> None:
        clock.set_text(captions[frame])
        for move in movers:
            move(frame)

    save_animation(figure, path, len(times), show)


def _mover(ax: Axes, trace: Trace, view: str, units: Units, times: Array) -> Callable[[int], None]:
    """Add a ball and its trail, and return what moves them to a frame."""
    path = trace.points(view, units)
    places = trace.points(view, units, trace.shot.sample(np.minimum(times, trace.samples.time[-1])))
    size, fades = _SMALLEST_BALL, trace.fades_at(view)
    if view in PLANES:
        points_per_unit = 72 * ax.get_position().width * _WIDTH / np.ptp(ax.get_xlim())
        size = max(size, 2 * units.value(trace.shot.ball.radius, "length") * points_per_unit)
    trail = Line2D([], [], animated=True, **line_look(trace))
    ball = Line2D([], [], animated=True, marker="o", ms=size, color=trace.colour, mec=style.PAPER, zorder=5)
    ax.add_artist(trail)
    ax.add_artist(ball)

    def move(frame: int) -> None:
        here = places[frame : frame + 1]
        flown = path[trace.samples.time <= min(times[frame], fades)]
        trail.set_data((np.concatenate([flown, here]) if times[frame] < fades else flown).T)
        ball.set_data(here.T)

    return move


def _sheet(
    traces: list[Trace], views: Sequence[str] | None, title: str | None, units: Units
) -> tuple[Figure, list[tuple[str, Axes]]]:
    chosen = list(dict.fromkeys([views] if isinstance(views, str) else views or _usual_views(traces)))
    for view in chosen:
        check_view(view)
    rows = _rows(traces, chosen, units)
    keys = [Line2D([], [], label=trace.label or "the ball", **line_look(trace)) for trace in traces] + mark_keys(
        traces, chosen
    )
    lines = textwrap.wrap(style.literal(title or ""), _TITLE_LETTERS)
    columns = _legend_columns(keys)
    below_title = _TOP + _TITLE_LINE * len(lines)
    depth = below_title + _LEGEND_LINE * math.ceil(len(keys) / columns)
    height = depth + sum(_ABOVE_PANEL + row[0].height + _BELOW_PANEL for row in rows)
    figure = style.new_figure((_WIDTH, height))
    figure.set_layout_engine("none")
    left = _LEFT / _WIDTH
    heading = figure.suptitle("\n".join(lines), x=left, y=1 - _TOP / height, ha="left", va="top")
    heading.set(fontsize=style.TITLE_SIZE, fontweight="bold", color=style.INK)
    place = {"loc": "upper left", "bbox_to_anchor": (left, 1 - below_title / height), "ncols": columns}
    style.legend(figure, handles=keys, frameon=False, borderpad=0, borderaxespad=0.2, **place)
    panels = []
    for row in rows:
        depth += _ABOVE_PANEL + row[0].height
        width = (_INNER - _GAP * (len(row) - 1)) / len(row)
        for index, panel in enumerate(row):
            box = np.array([_LEFT + index * (width + _GAP), height - depth, width, panel.height])
            ax = figure.add_axes(tuple(box / (_WIDTH, height, _WIDTH, height)))
            _fill(ax, panel, traces, units)
            panels.append((panel.view, ax))
        depth += _BELOW_PANEL
    return figure, panels


def _legend_columns(keys: list[Line2D]) -> int:
    longest = max((len(str(key.get_label())) for key in keys), default=0)
    most = max(_LEGEND_LETTERS // (longest + _KEY_LETTERS), 1)
    lines = max(math.ceil(len(keys) / most), 1)
    return max(math.ceil(len(keys) / lines), 1)


def _fill(ax: Axes, panel: _Panel, traces: list[Trace], units: Units) -> None:
    draw_view(ax, traces, panel.view, units)
    if panel.corners is not None:
        ax.set(xlim=panel.corners[:, 0], ylim=panel.corners[:, 1])
    elif panel.view == "energy" and len(traces) == 1:
        style.legend(ax, loc="upper right")


def _usual_views(traces: list[Trace]) -> list[str]:
    places = np.concatenate([trace.samples.position[: trace.framed] for trace in traces])
    forward, sideways, upward = np.ptp(places, axis=0)
    shot = traces[0].shot
    if max(forward, sideways) < shot.ball.radius:
        return ["height", "speed"]
    if upward < shot.ball.radius:
        return ["top" if sideways >= shot.ball.radius or shot.scene.solids else "side", "speed"]
    upright = "side" if forward >= sideways else "end"
    return [upright, "top"] if sideways >= shot.ball.radius or shot.scene.solids else [upright]


def _rows(traces: list[Trace], views: list[str], units: Units) -> list[list[_Panel]]:
    """A row for each view of space, all at one scale, then one row of graphs."""
    boxes = {view: bounds(traces, view, units) for view in views if view in PLANES}
    sizes = [high - low for low, high in boxes.values()]
    width = max((max(across, up / TALLEST) for across, up in sizes), default=0)
    rows = []
    for view, (low, high) in boxes.items():
        height = max(high[1] - low[1], FLATTEST * width)
        rows.append([_Panel(view, _INNER * height / width, grown(low, high, view, width, height))])
    graph_height = _GRAPH_HEIGHT if rows else _INNER * TALLEST * 0.75
    graphs = [_Panel(view, graph_height) for view in views if view not in PLANES]
    return [*rows, graphs] if graphs else rows
