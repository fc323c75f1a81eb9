"""Any shape as flat figures in a view, for plots, pages and games to draw. Nothing here needs Matplotlib."""

from itertools import product

import numpy as np
from numpy.typing import ArrayLike

from carom import Pose
from carom.model.checks import Array, finite_floats, instance
from carom.model.errors import InputError
from carom.model.revolved import Revolved
from carom.model.shapes import Box, Capsule, Cylinder, Mesh, Plane, Shape
from carom.model.terrain import Terrain
from carom.plots.projection.figures import COMPASS, EDGE_ON, Camera, hull
from carom.plots.projection.figures import Outline as Outline
from carom.plots.projection.revolved import revolved_outlines
from carom.plots.projection.terrain import terrain_outlines
from carom.plots.views import SpaceView, axes_of

_CORNERS = np.array(list(product((-0.5, 0.5), repeat=3)))


def outlines(
    shape: Shape, view: SpaceView = "top", pose: Pose | None = None, *, path: ArrayLike | None = None
) -> list[Outline]:
    """The figures that show a shape, in the order to draw them.

    Args:
        shape: Any solid or sensor.
        view: "top" has x across and y up, "side" x and z, and "end" y and z.
        pose: From `World.pose`, to show it where it is now.
        path: Points (x, y, z) along a ball's way. A terrain is cut along it for a side or end view, and has
            contours to suit it from the top. By default the cut is straight, through the first cup or the centre.
    """
    camera = Camera(axes_of(view), pose)
    if isinstance(instance("shape", shape, Shape), Terrain) and path is not None:
        path = finite_floats("path", path)
        if path.ndim != 2 or path.shape[1] != 3 or not len(path):
            raise InputError(f"path must have shape (N, 3) with N above 0, but has shape {path.shape}.")
    match shape:
        case Terrain():
            return terrain_outlines(shape, camera, None if path is None else np.asarray(path))
        case Revolved():
            return revolved_outlines(shape, camera)
        case Mesh():
            return [Outline("facets", list(camera.show(shape.vertices)[shape.faces]))]
        case Plane():
            return _horizon(shape, camera)
        case Box():
            body = hull(camera.show(shape.center + _CORNERS * shape.size @ shape.axes))
        case Capsule():
            body = hull(camera.show(np.array([shape.a, shape.b])), shape.radius)
        case Cylinder():
            rims = [np.insert(COMPASS * shape.radius, 2, end * shape.height, axis=1) for end in (-0.5, 0.5)]
            body = hull(camera.show(shape.center + np.concatenate(rims)))
        case _:
            raise InputError(f"A {type(shape).__name__} has no form to draw.")
    return [Outline("body", [body])]


def extent(shape: Shape, view: SpaceView, pose: Pose | None = None, *, path: Array | None = None) -> list[Array]:
    """Points that a view must take in to show all of a shape. A plane has none."""
    figures = outlines(shape, view, pose, path=path)
    return [points for figure in figures if figure.part != "plane" for points in figure.paths]


def _horizon(plane: Plane, camera: Camera) -> list[Outline]:
    """Where a plane cuts the view through the origin."""
    normal = camera.rotation @ plane.normal
    seen = normal[camera.axes]
    if np.hypot(*seen) <= EDGE_ON:
        return []
    point = seen * (normal @ camera.place(np.array(plane.point))) / (seen @ seen)
    return [Outline("plane", [np.array([point, point + np.array([seen[1], -seen[0]]) / np.hypot(*seen)])])]
