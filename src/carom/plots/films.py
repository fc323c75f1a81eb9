"""What was followed in a film, drawn on one of its frames."""

from matplotlib.collections import PatchCollection
from matplotlib.figure import Figure
from matplotlib.patches import Circle
from matplotlib.patheffects import withStroke

from carom.files.films.reader import Film
from carom.plots import style

_LONGER_SIDE, _LEAST_WIDTH, _LABEL_ROOM = 9.0, 6.0, 1.1
"""Inches."""
_MOST_CIRCLES = 60


def film_figure(film: Film, title: str) -> Figure:
    """The axes are in the film's pixels, as `--ball-at` takes them."""
    (width, height), inches = film.size, _LONGER_SIDE / max(film.size)
    figure = style.new_figure((max(width * inches + _LABEL_ROOM / 2, _LEAST_WIDTH), height * inches + _LABEL_ROOM))
    ax, halo = figure.add_subplot(), [withStroke(linewidth=2.2, foreground=style.INK)]
    ax.imshow(film.picture, extent=(0, width, height, 0))
    style.dress(ax, "x (pixels)", "y (pixels)", f"{title}: the ball in {len(film.times)} frames")
    ax.grid(visible=False)
    circles = [Circle((x, y), radius) for x, y, radius in film.circles[:: len(film.times) // _MOST_CIRCLES + 1]]
    ax.add_collection(PatchCollection(circles, facecolor="none", edgecolor=style.PAPER, linewidth=0.7, alpha=0.8))
    ax.plot(*film.circles[:, :2].T, "o", color=style.ORANGE, markeredgecolor=style.INK, markersize=4, label="Followed")
    for index, places in enumerate(film.rivals):
        ax.plot(
            *places.T, "x", color=style.SKY, markersize=4, path_effects=halo, label=None if index else "Passed over"
        )
    for index, word in ((0, "from"), (-1, "to")):
        x, y, radius = film.circles[index]
        side = 1 if x < width / 2 else -1
        look = {"color": style.PAPER, "fontsize": style.LABEL_SIZE, "path_effects": halo, "va": "center"}
        ax.text(x + 2 * side * radius, y, f"{word} {film.times[index]:.2f} s", look, ha="left" if side > 0 else "right")
    ax.set(xlim=(0, width), ylim=(height, 0))
    style.legend(figure, loc="outside lower right", ncols=2, frameon=False)
    return figure
