"""The words on a picture of a shot."""

from collections.abc import Iterator
from itertools import count
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from carom.files.display import Units
from carom.plots import style
from carom.plots.traces import Trace
from carom.plots.views import PLANES, has_flight, is_unfinished

_NOTE = "carom-note"
_NOTE_LOOK: dict[str, Any] = {
    "fontsize": style.SMALL_SIZE,
    "color": style.INK,
    "textcoords": "offset points",
    "in_layout": False,
    "gid": _NOTE,
}
_LEAST_NOTED_CURVE = 0.01
"""Of the carry."""
_MOST_LANDINGS, _LONGEST_NAME = 12, 12
_LETTER, _LINE, _VIEW_WIDTH = 5.6, 12.0, 540.0
"""Points. The last is that of the narrowest view that Carom lays out."""


def clear(ax: Axes) -> None:
    """Remove what an earlier call wrote."""
    for note in [text for text in ax.texts if text.get_gid() == _NOTE]:
        note.remove()
    if ax.get_title("right").startswith("lands "):
        _caption(ax, "")


def flight(ax: Axes, trace: Trace, view: str, units: Units) -> None:
    """Write the first flight's figures above its top."""
    shot = trace.shot
    if not has_flight(shot):
        return
    text = f"apex {units.text(shot.apex, 'length')}"
    if shot.carry > shot.ball.radius:
        text += f", carry {units.text(shot.carry, 'length')}"
    text += f", {units.text(shot.flight_time, 'time', 2)} in the air"
    top = trace.points(view, units)[np.argmax(trace.heights(trace.samples)[trace.samples.time <= shot.flight_time])]
    across = trace.points(view, units)[: trace.framed, 0]
    # Aligning by the apex's share of the width keeps the text inside the axes.
    radius = units.value(shot.ball.radius, "length")
    share = (top[0] - across.min() + radius) / (np.ptp(across) + 2 * radius)
    align = "left" if share < 0.2 else "right" if share > 0.8 else "center"
    ax.annotate(text, tuple(top), (0, 6), ha=align, va="bottom", **_NOTE_LOOK)


def landings(ax: Axes, traces: list[Trace], view: str, units: Units, width: float) -> None:
    """Write each carry under its landing, in a view that is `width` across."""
    for trace, text, row in _landing_labels(traces, view, units, width):
        place = tuple(trace.points(view, units, trace.bounces)[0])
        look: dict[str, Any] = _NOTE_LOOK | {"color": trace.colour, "fontweight": "bold"}
        pointer = {"arrowstyle": "-", "color": trace.colour, "linewidth": 0.6, "shrinkA": 0, "relpos": (0.5, 1)}
        ground = {"facecolor": style.GROUND, "linewidth": 0, "pad": 0.5}
        spot: dict[str, Any] = {
            "xytext": (0, -_LINE * (row + 0.7)),
            "ha": "center",
            "va": "top",
            "zorder": 3.9 - row / 100,
        }
        ax.annotate(text, place, arrowprops=pointer, bbox=ground, **spot, **look)


def landing_corners(traces: list[Trace], view: str, units: Units, width: float) -> Iterator[tuple[float, float]]:
    """The lower corners of those labels, which the view must take in."""
    point = width / _VIEW_WIDTH
    for trace, text, row in _landing_labels(traces, view, units, width):
        middle = trace.points(view, units, trace.bounces)[0, 0]
        for side in (-0.5, 0.5):
            yield middle + side * _LETTER * len(text) * point, -(row + 1.2) * _LINE * point


def _landing_labels(traces: list[Trace], view: str, units: Units, width: float) -> Iterator[tuple[Trace, str, int]]:
    """Each label takes the first row in which it clears the others."""
    if view != "side" or not traces[0].flight_leads or len(traces) > _MOST_LANDINGS:
        return
    is_named = all(0 < len(trace.label) <= _LONGEST_NAME for trace in traces)
    taken: dict[int, float] = {}
    for trace in sorted(traces, key=lambda trace: trace.bounces.position[0, 0]):
        text = f"{trace.label}: " * is_named + units.text(trace.shot.carry, "length")
        middle, half = trace.points(view, units, trace.bounces)[0, 0] / width * _VIEW_WIDTH, _LETTER * len(text) / 2
        row = next(row for row in count() if taken.get(row, -np.inf) < middle - half)
        taken[row] = middle + half
        yield trace, text, row


def curve(ax: Axes, trace: Trace, units: Units) -> None:
    """Show the starting line, and how far off it the ball landed."""
    shot = trace.shot
    if shot.landing is None or not has_flight(shot) or abs(shot.curve) < _LEAST_NOTED_CURVE * shot.carry:
        return
    heading = np.radians(shot.launch.heading_deg)
    start, landing = trace.samples.position[0, :2], shot.landing.position[:2]
    foot = landing - shot.curve * np.array([-np.sin(heading), np.cos(heading)])
    corners = units.value(np.array([start, foot, landing]), "length")
    ax.add_artist(Line2D(*corners.T, color=style.MUTED, linewidth=1, linestyle=":"))
    side = "left" if shot.curve > 0 else "right"
    _caption(ax, f"lands {units.text(abs(shot.curve), 'length')} {side} of its starting line")


def _caption(ax: Axes, text: str) -> None:
    ax.set_title(text, loc="right", fontsize=style.SMALL_SIZE, color=style.MUTED)


def running_on(ax: Axes, traces: list[Trace], view: str, units: Units) -> None:
    """Say what the picture leaves out."""
    notes = []
    if any(is_unfinished(trace.shot) for trace in traces):
        notes.append("never stops; the start is shown")
    rests = [trace.shot.distance for trace in traces if trace.runs_on and trace.shot.status == "rest"]
    if traces[0].flight_leads:
        if view in PLANES and any(trace.shot.end.time > trace.shot.flight_time for trace in traces):
            notes.append("faint: the bounces and roll after landing")
    elif rests and view in PLANES:
        notes.append(f"goes on to {units.text(max(rests), 'length', 1)}")
    if notes:
        _caption(ax, "; ".join(notes))
