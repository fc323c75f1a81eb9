"""A scene's solids and sensors, seen along one axis."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import product
from typing import Any, Literal

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_rgba
from matplotlib.lines import AxLine

from carom import Box, Capsule, Cylinder, Mesh, Plane, Scene
from carom.files.display import System, Units
from carom.model.checks import Array, instance
from carom.model.errors import unknown
from carom.model.shapes import Shape
from carom.plots import style
from carom.plots.views import PLANES

SpaceView = Literal["side", "top", "end"]

_TURNS = np.radians(np.arange(0.5, 360, 2))
_COMPASS = np.column_stack([np.cos(_TURNS), np.sin(_TURNS)])
_CORNERS = np.array(list(product((-0.5, 0.5), repeat=3)))
_FACE_ON = 1e-9
"""A plane whose normal has less than this within the view has no edge to draw."""
_SOLID: dict[str, Any] = {"fc": to_rgba(style.SOLID, 0.45), "ec": style.MUTED, "lw": 1.2, "zorder": 1.6}
_SHEET = _SOLID | {"lw": 0.7}
_SENSOR: dict[str, Any] = {"fc": "none", "ec": style.ORANGE, "lw": 0.9, "ls": (0, (4, 3)), "zorder": 1.5}
_TRAP = _SENSOR | {"fc": to_rgba(style.ORANGE, 0.18)}


def draw_scene(
    ax: Axes, scene: Scene, view: SpaceView = "side", *, units: System = "metric"
) -> dict[str, list[Artist]]:
    """Draw solids in grey and sensors dashed, where they are at time 0, and return the artists by name.

    The ground is not drawn, and the axes' limits are left alone. A plane is drawn as the line where it
    cuts the view through the origin.
    """
    instance("ax", ax, Axes)
    axes, scale = axes_of(view), Units(units).value(1.0, "length")
    artists: dict[str, list[Artist]] = defaultdict(list)
    for is_sensor, shapes in ((False, instance("scene", scene, Scene).solids), (True, scene.sensors)):
        alike: dict[tuple[str, type, bool], list[Shape]] = defaultdict(list)
        for shape in shapes:
            alike[str(shape.name), type(shape), shape.captures].append(shape)
        for (name, kind, captures), group in alike.items():
            look = (_TRAP if captures else _SENSOR) if is_sensor else _SHEET if kind is Mesh else _SOLID
            artists[name] += [ax.add_artist(artist) for artist in _artists(group, axes, scale, look)]
    return dict(artists)


def axes_of(view: str) -> list[int]:
    """The coordinates that a view of space has across and up."""
    if not isinstance(view, str) or view not in PLANES:
        raise unknown("view", view, PLANES)
    return list(PLANES[view])


def _artists(shapes: list[Shape], axes: list[int], scale: float, look: dict[str, Any]) -> Iterable[Artist]:
    if polygons := [polygon * scale for shape in shapes for polygon in outlines(shape, axes)]:
        yield PolyCollection(polygons, joinstyle="round", **look)
    for plane in shapes:
        if isinstance(plane, Plane) and np.hypot(*(normal := np.take(plane.normal, axes))) > _FACE_ON:
            point = normal * np.dot(plane.normal, plane.point) / (normal @ normal) * scale
            slope = -normal[0] / normal[1] if normal[1] else np.inf
            line = {"color": look["ec"], "ls": look.get("ls", "-"), "lw": look["lw"], "zorder": look["zorder"]}
            yield AxLine(tuple(point), None, slope, **line)


def outlines(shape: Shape, axes: list[int]) -> list[Array]:
    """The polygons that a shape covers in a view. A plane has none."""
    if isinstance(shape, Mesh):
        return list(shape.vertices[:, axes][shape.faces])
    if isinstance(shape, Box):
        return [_hull((shape.center + _CORNERS * shape.size @ shape.axes)[:, axes])]
    if isinstance(shape, Capsule):
        return [_hull(np.array([shape.a, shape.b])[:, axes], shape.radius)]
    if isinstance(shape, Cylinder):
        rims = [(*point, end * shape.height) for point in _COMPASS * shape.radius for end in (-0.5, 0.5)]
        return [_hull((shape.center + np.array(rims))[:, axes])]
    return []


def _hull(points: Array, margin: float = 0.0) -> Array:
    """The farthest point in each direction. Unlike a true hull, this copes with points in a line."""
    hull: Array = points[np.argmax(_COMPASS @ points.T, axis=1)] + margin * _COMPASS
    moves_on = (hull != np.roll(hull, 1, axis=0)).any(axis=1)
    return hull[moves_on] if moves_on.any() else hull[:1]
