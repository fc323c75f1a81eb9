"""Shapes as flat figures, against closed forms and against points of the shapes themselves."""

from types import SimpleNamespace

import numpy as np
import pytest
from matplotlib.path import Path
from scipy.spatial import KDTree

from carom import Box, InputError, Plane, Scene, World, plots
from carom.model.revolved import Revolved
from carom.model.terrain import Terrain
from carom.plots.style import new_figure
from carom.plots.views import PLANES

X, Y = np.meshgrid(np.linspace(-2, 2, 9), np.linspace(-2, 2, 9), indexing="ij")
MARKS = {"holes": [(1, 0.5, 0.1, 0.4)], "regions": [([(-3, -1), (-1, -1), (-1, 1)], "sand")]}
BOWL = Terrain((X**2 + Y**2) / 8, (4, 4), name="green", **MARKS)
QUARTER_TURN = SimpleNamespace(apply=lambda points: points[:, [1, 0, 2]] * (-1, 1, 1) + (10, 0, 1))


def parts(figures, part):
    return [figure for figure in figures if figure.part == part]


def area(polygon):
    x, y = polygon.T
    return abs(x @ np.roll(y, 1) - y @ np.roll(x, 1)) / 2


@pytest.mark.parametrize("view", PLANES)
@pytest.mark.parametrize("arc", [(0, 360), (-30, 200)])
@pytest.mark.parametrize("rotation", [(0, 0, 0), (180, 0, 40), (35, 20, 0)])
@pytest.mark.parametrize("profile", [[(0.8, 0)], [(0.3, -0.4), (0.8, 0.3)]])
def test_a_revolved_shape_covers_its_shadow_and_no_more(profile, rotation, arc, view):
    shape = Revolved(profile, center=(0.1, 0, 0), rotation_deg=rotation, arc_deg=arc, radius=0.08)
    (r, z), turns = np.linspace(profile[0], profile[-1], 60).T[:, :, None], np.radians(np.linspace(*arc, 300))
    own = np.stack(np.broadcast_arrays(r * np.cos(turns), r * np.sin(turns), z), axis=2).reshape(-1, 3)
    probes = np.random.default_rng(0).uniform(-1.1, 1.1, (1500, 2))
    distances = KDTree((shape.center + own @ shape.axes)[:, PLANES[view]]).query(probes)[0]
    filled = [path for figure in plots.outlines(shape, view) if figure.part != "line" for path in figure.paths]
    covered = np.any([Path(path).contains_points(probes) for path in filled], axis=0)
    assert covered[distances < 0.07].mean() > 0.95
    assert not covered[distances > 0.09].any()


def test_the_contours_of_a_bowl_are_circles():
    figures = plots.outlines(BOWL, "top")
    contours = parts(figures, "contour")
    assert [figure.height for figure in contours] == [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9]
    for figure in contours[:4]:
        assert np.hypot(*figure.paths[1].T) == pytest.approx(np.sqrt(8 * figure.height), abs=1e-3)
    ((cup,),), (sand,) = (figure.paths for figure in parts(figures, "cup")), parts(figures, "region")
    assert np.hypot(*(cup - (1, 0.5)).T) == pytest.approx(0.1)
    assert (area(sand.paths[0]), sand.surface) == (pytest.approx(1.5), "sand")


def test_a_plain_at_a_round_height_has_no_contours_of_ripples():
    heights = np.zeros((41, 41))
    heights[5, 5], heights[35, 35] = 1, -1
    (level,) = (it for it in parts(plots.outlines(Terrain(heights, (4, 4))), "contour") if it.height == 0)
    assert np.abs(np.concatenate(level.paths)).min() > 1


def test_contours_are_level_on_a_tilted_terrain():
    board = Terrain(np.zeros((2, 2)), (4, 4), name="board")
    world = World(Scene(ground=None, solids=[board]))
    world.place("board", rotation_deg=(0, -45, 0))
    contours = parts(plots.outlines(board, "top", world.pose("board")), "contour")
    assert [it.paths[0][:, 0].min() for it in contours] == pytest.approx([-1, -0.5, 0, 0.5, 1])


def test_a_section_goes_through_the_cup_or_along_the_path():
    figures = plots.outlines(BOWL, "side")
    x, z = parts(figures, "line")[0].paths[0].T
    assert z == pytest.approx(np.where(abs(x - 1) < 0.1, 1.25 / 8 - 0.4, (x**2 + 0.25) / 8))
    assert parts(figures, "region")[0].paths[0][[0, -1], 0] == pytest.approx([-1.5, -1], abs=0.01)
    there_and_back = [(-2, 2, 0), (2, -2, 0), (0, 1, 0)]
    x, z = parts(plots.outlines(BOWL, "side", path=there_and_back), "line")[0].paths[0].T
    assert z == pytest.approx(x**2 / 4)


def test_a_pose_moves_the_figures():
    ((body,),) = (figure.paths for figure in plots.outlines(Box((2, 0, 0), (2, 1, 1)), "top", QUARTER_TURN))
    assert [*body.min(axis=0), *body.max(axis=0)] == [9.5, 1, 10.5, 3]
    assert plots.outlines(Plane((1, 0, 0), (1, 0, 0)), "top", QUARTER_TURN)[0].paths[0].tolist() == [[0, 1], [1, 1]]
    y, z = parts(plots.outlines(BOWL, "end", QUARTER_TURN), "line")[0].paths[0].T
    assert y[z.argmin()] == pytest.approx(0.9)
    assert z.min() == pytest.approx(1 + 1.25 / 8 - 0.4)


@pytest.mark.parametrize("view", PLANES)
@pytest.mark.parametrize("path", [None, [(0, 0, 0)], [(50, 50, 0), (60, 50, 0)]])
def test_odd_shapes_and_paths_are_drawn(view, path):
    odd = [Revolved([(0, 0)]), Revolved([(0, 0), (0, 1)], radius=1, arc_deg=(0, 1)), Terrain(0 * X, (1, 1)), BOWL]
    figure = new_figure((2, 2))
    drawn = plots.draw_scene(figure.add_subplot(), Scene(solids=odd), view, path=path)
    figure.canvas.draw()
    assert len(drawn) == len(odd)
    assert all(np.isfinite(p).all() for it in odd for each in plots.outlines(it, view, path=path) for p in each.paths)


def test_a_map_names_its_heights_and_regions():
    artists = plots.draw_scene(new_figure().add_subplot(), Scene(solids=[BOWL]), "top")["green"]
    assert {"sand", "0.1 m", "0.3 m"} <= {artist.get_text() for artist in artists if hasattr(artist, "get_text")}


def test_a_bad_path_is_refused():
    with pytest.raises(InputError, match=r"shape \(N, 3\)"):
        plots.outlines(BOWL, "side", path=[(0, 0)])
