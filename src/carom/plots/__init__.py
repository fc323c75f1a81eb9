"""Pictures of results. Each `plot_` function takes Matplotlib axes, or makes them, and returns them.

Names load on first use, as Matplotlib is slow to import.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from carom.plots.deflection import plot_deflection as plot_deflection
    from carom.plots.fits import fit_figure as fit_figure
    from carom.plots.fits import plot_fit as plot_fit
    from carom.plots.odds import plot_odds as plot_odds
    from carom.plots.odds import plot_odds_map as plot_odds_map
    from carom.plots.pages import save_page as save_page
    from carom.plots.projection import Outline as Outline
    from carom.plots.projection import outlines as outlines
    from carom.plots.saving import save as save
    from carom.plots.scenery import draw_scene as draw_scene
    from carom.plots.sheet import animate_shot as animate_shot
    from carom.plots.sheet import shot_figure as shot_figure
    from carom.plots.shots import plot_shot as plot_shot
    from carom.plots.worlds import animate_world as animate_world
    from carom.plots.worlds import plot_world as plot_world
    from carom.plots.worlds import world_figure as world_figure

_HOMES = {
    "Outline": "projection",
    "animate_shot": "sheet",
    "animate_world": "worlds",
    "draw_scene": "scenery",
    "fit_figure": "fits",
    "outlines": "projection",
    "plot_deflection": "deflection",
    "plot_fit": "fits",
    "plot_odds": "odds",
    "plot_odds_map": "odds",
    "plot_shot": "shots",
    "plot_world": "worlds",
    "save": "saving",
    "save_page": "pages",
    "shot_figure": "sheet",
    "world_figure": "worlds",
}

if not TYPE_CHECKING:
    __all__ = sorted(_HOMES)

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'carom.plots' has no attribute {name!r}")
        return getattr(import_module(f"carom.plots.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
