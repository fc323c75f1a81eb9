"""The words on a picture of a shot."""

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
    if rests and view in PLANES:
        which = "the longest " if len(traces) > 1 else ""
        notes.append(f"{which}goes on to {units.text(max(rests), 'length', 1)}")
    if notes:
        _caption(ax, "; ".join(notes))
