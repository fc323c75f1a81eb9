"""Pictures of scenes and worlds."""

import numpy as np
import pytest
from busy_worlds import BUSY, a_workshop, future

from carom import Ball, Box, Capsule, Cylinder, InputError, Launch, Mesh, Plane, Scene, World, plots, simulate
from carom.plots.style import new_figure


@pytest.fixture
def ax():
    return new_figure().add_subplot()


@pytest.mark.parametrize(
    ("shape", "view", "low", "high"),
    [
        (Box((1, 2, 3), (2, 4, 6)), "side", (0, 0), (2, 6)),
        (Box((0, 0, 0), (2, 2, 0), rotation_deg=(0, 0, 45)), "top", (-(2**0.5),) * 2, (2**0.5,) * 2),
        (Capsule((0, 0, 1), (3, 1, 1), 0.5), "top", (-0.5, -0.5), (3.5, 1.5)),
        (Cylinder((0, 1, 1), 0.5, 2), "end", (0.5, 0), (1.5, 2)),
        (Mesh([(0, 0, 0), (1, 5, 0), (0, 0, 2)], [(0, 1, 2)]), "side", (0, 0), (1, 2)),
    ],
)
def test_a_shape_covers_its_shadow(ax, shape, view, low, high):
    limits = ax.get_xlim(), ax.get_ylim()
    ((drawn,),) = plots.draw_scene(ax, Scene(solids=[shape]), view, units="imperial").values()
    corners = drawn.get_paths()[0].vertices * 0.3048
    assert [*corners.min(axis=0), *corners.max(axis=0)] == pytest.approx([*low, *high], abs=1e-3)
    assert (ax.get_xlim(), ax.get_ylim()) == limits


def test_a_plane_is_a_line_unless_it_is_seen_face_on(ax):
    scene = Scene(solids=[Plane((2, 0, 0), (-1, 0, 1), name="slope"), Plane((0, 1, 0), (0, 1, 0), name="wall")])
    drawn = plots.draw_scene(ax, scene, "side")
    assert drawn["wall"] == []
    assert [*drawn["slope"][0].get_xy1(), drawn["slope"][0].get_slope()] == pytest.approx([1, -1, 1])


def test_a_trail_follows_the_parabola_and_has_its_corner(ax):
    world = World(Scene(air=None, gravity=10))
    world.add(Ball(1, 0.1), Launch((3, 0, 5)))
    plots.plot_world(world, ax, until=1.0707)
    x, z = next(each for each in ax.collections if hasattr(each, "get_segments")).get_segments()[0].T
    flight = x <= 3 + 1e-9
    assert z[flight] == pytest.approx(0.1 + 5 * x[flight] / 3 - 5 * (x[flight] / 3) ** 2)
    assert np.abs(x - 3).min() < 1e-9


@pytest.mark.parametrize("name", BUSY)
def test_drawing_leaves_a_world_as_it_was(name):
    world = BUSY[name]()
    plots.world_figure(world, until=world.time + 0.2, title="$1 a go").canvas.draw()
    assert future(world) == future(BUSY[name]())


def test_a_moved_solid_is_drawn_where_it_ends(ax):
    plots.plot_world(a_workshop(), ax, until=1, view="top")
    drawn, given = ax.collections[0], plots.outlines(a_workshop().scene.solids[0])[0].paths[0]
    assert drawn.get_paths()[0].vertices.min(axis=0) - given.min(axis=0) == pytest.approx([1.5 * 0.3 + 0.7, 0])


def a_bar_and_a_brick():
    bar = Capsule((0, 0, 0), (1, 0, 0), 0.1, name="bar", spin=(0, 0, np.pi / 4), pivot=(0, 0, 0))
    brick = Box((2, 1, 0), (0.6, 0.3, 1), name="brick", breaks_after=1)
    return Scene(gravity=0, air=None, ground=None, solids=[bar, brick])


def test_a_turned_solid_is_drawn_where_it_ends_and_a_broken_one_hollow(ax):
    world = World(a_bar_and_a_brick())
    world.add(Ball(1, 0.1), Launch((0, 1, 0), position=(2, 0, 0)))
    plots.plot_world(world, ax, until=2, view="top")
    bar, at_first, brick = ax.collections[:3]
    assert at_first.get_paths()[0].vertices.max(axis=0) == pytest.approx([1.1, 0.1], abs=1e-3)
    assert bar.get_paths()[0].vertices.max(axis=0) == pytest.approx([0.1, 1.1], abs=1e-3)
    assert (len(bar.get_facecolor()), len(brick.get_facecolor())) == (1, 0)


def test_a_shot_shows_where_a_bar_was_when_it_struck(ax):
    shot = simulate(Ball(1, 0.1), Launch((0, 0, 0), position=(0, 0.6, 0)), a_bar_and_a_brick(), until=3)
    plots.plot_shot(shot, ax, view="top")
    angle = np.arccos(0.2 / 0.6)
    tip = ax.collections[2].get_paths()[0].vertices.max(axis=0)
    assert tip == pytest.approx([np.cos(angle) + 0.1, np.sin(angle) + 0.1], abs=1e-3)


@pytest.mark.parametrize("as_shot", [False, True])
def test_an_animation_turns_a_bar_and_breaks_a_brick(as_shot, monkeypatch):
    def film(figure, path, frames, show):
        for frame in (0, frames - 1):
            figure.canvas.draw()
            show(frame)
            for artist in figure.findobj(lambda artist: artist.get_animated()):
                figure.draw_artist(artist)
            x, y = figure.axes[0].transData.transform([(0.9, 0.05), (0.05, 0.9), (2.2, 1.05)]).astype(int).T
            covered.append((np.asarray(figure.canvas.buffer_rgba())[-y, x, 0] < 225).tolist())

    covered, ball, launch = [], Ball(1, 0.1), Launch((0, 1, 0), position=(2, -1, 0))
    monkeypatch.setattr(f"carom.plots.{'sheet' if as_shot else 'worlds'}.save_animation", film)
    if as_shot:
        plots.animate_shot(simulate(ball, launch, a_bar_and_a_brick(), until=2), "a.gif", views=["top"])
    else:
        world = World(a_bar_and_a_brick())
        world.add(ball, launch)
        plots.animate_world(world, "a.gif", until=2, views=["top"])
    assert covered == [[True, False, True], [False, True, False]]


def test_an_unknown_view_is_refused(ax):
    with pytest.raises(InputError, match="Did you mean 'top'"):
        plots.plot_world(World(), ax, view="tpo")
