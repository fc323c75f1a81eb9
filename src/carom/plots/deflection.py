"""The diagram of a deflection."""

import math
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Circle, FancyArrowPatch, Polygon, Wedge

from carom import Deflection
from carom.files.display import System, Units
from carom.model.checks import Array, instance
from carom.plots import style

DIAGRAM_SIZE = (8.0, 5.4)
"""Inches."""
# Shares of the picture's reach: the distance from the contact to the farthest sample.
_ARROW, _NORMAL, _EDGE, _THICKNESS, _WEDGE, _MARGIN = 0.8, 0.6, 0.7, 0.05, 0.33, 0.05
_LEAST_LABEL_SWING_DEG = 16
"""Keeps the labels of two narrow angles apart."""


def plot_deflection(deflection: Deflection, ax: Axes | None = None, *, units: System = "metric") -> Axes:
    """Draw the samples, the edge, its normal and the ways in and out, at true scale."""
    instance("deflection", deflection, Deflection)
    shown = Units(units)
    ax = style.axes_or_new(ax, DIAGRAM_SIZE)
    style.dress(ax, shown.heading("x", "length"), shown.heading("y", "length"), "Deflection")
    samples, path, centre, point = (
        shown.value(part, "length")
        for part in (deflection.samples, deflection.path, deflection.position, deflection.point)
    )
    radius = math.dist(centre, point)
    reach = max(float(np.linalg.norm(samples - centre, axis=1).max()), 4 * radius)
    ax.plot(*samples.T, "o", color=style.BLUE, markerfacecolor=style.PAPER, mew=1.4, label="samples", zorder=4)
    label = f"in at {deflection.incoming_deg:z.1f}°"
    ax.plot(*path.T, color=style.BLUE, linewidth=style.LINE_WIDTH, label=label)
    _draw_angle(ax, centre, deflection.normal, deflection.incoming_deg + 180, _WEDGE * reach, "incidence")
    _draw_way_out(ax, deflection, centre, reach)
    _draw_edge(ax, point, deflection.normal, reach)
    if radius:
        ax.add_patch(Circle(tuple(centre), radius, fill=False, edgecolor=style.MUTED))
    middle, half = ax.dataLim.get_points().mean(axis=0), max(ax.dataLim.size) * (0.5 + _MARGIN)
    ax.update_datalim([middle - half, middle + half])
    ax.set_aspect("equal", adjustable="box")
    ax.margins(0)
    style.legend(ax, loc="upper left", bbox_to_anchor=(1.01, 1), borderaxespad=0)
    return ax


def _toward(degrees: float) -> Array:
    return np.array([math.cos(math.radians(degrees)), math.sin(math.radians(degrees))])


def _draw_edge(ax: Axes, point: Array, normal: Array, reach: float) -> None:
    ends = point + np.outer([-1, 1], [normal[1], -normal[0]]) * _EDGE * reach
    behind = ends[::-1] - normal * _THICKNESS * reach
    ax.add_patch(Polygon(np.concatenate([ends, behind]), facecolor=style.SOLID, alpha=0.5))
    ax.plot(*ends.T, color=style.INK, linewidth=1.5, label="edge")
    line = np.array([point, point + normal * _NORMAL * reach])
    ax.plot(*line.T, color=style.MUTED, linewidth=1, linestyle="--", label="normal")


def _draw_way_out(ax: Axes, deflection: Deflection, centre: Array, reach: float) -> None:
    if deflection.outgoing_deg is None:
        ax.plot(*centre[:, None], "s", color=style.RED, label="stops dead", zorder=5)
        return
    tip = centre + _toward(deflection.outgoing_deg) * _ARROW * reach
    look: dict[str, Any] = {"color": style.RED, "linewidth": style.LINE_WIDTH, "zorder": 3}
    label = f"out at {deflection.outgoing_deg:z.1f}°,\n{deflection.speed_ratio:.0%} of the speed"
    ax.plot(*np.array([centre, (centre + tip) / 2]).T, label=label, **look)
    ax.add_patch(FancyArrowPatch(tuple(centre), tuple(tip), arrowstyle="-|>", mutation_scale=18, **look))
    ax.update_datalim([tip])
    # When spin sends the ball back, both angles lie on one side, so this one is drawn larger.
    size = _WEDGE * reach * (1.6 if (deflection.rebound_deg or 0) < 0 else 1)
    _draw_angle(ax, centre, deflection.normal, deflection.outgoing_deg, size, "rebound")


def _draw_angle(ax: Axes, centre: Array, normal: Array, ray_deg: float, size: float, name: str) -> None:
    """Shade and label the angle from the normal to a ray."""
    start = math.degrees(math.atan2(normal[1], normal[0]))
    swing = (ray_deg - start + 180) % 360 - 180
    colour = style.BLUE if name == "incidence" else style.RED
    label = f"{name} {abs(swing):.1f}°"
    first, last = sorted([start, start + swing])
    ax.add_patch(Wedge(tuple(centre), size, first, last, color=colour, alpha=0.18, linewidth=0, label=label))
    if abs(swing) >= _LEAST_LABEL_SWING_DEG:
        x, y = centre + _toward(start + swing / 2) * size * 0.75
        ax.text(x, y, f"{abs(swing):.0f}°", color=colour, fontsize=style.SMALL_SIZE, ha="center", va="center")
