"""Pictures of results. Each `plot_` function takes Matplotlib axes, or makes them, and returns them.

Names load on first use, as Matplotlib is slow to import.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from carom.plots.deflection import plot_deflection as plot_deflection
    from carom.plots.saving import save as save
    from carom.plots.sheet import animate_shot as animate_shot
    from carom.plots.sheet import shot_figure as shot_figure
    from carom.plots.shots import plot_shot as plot_shot

_HOMES = {
    "animate_shot": "sheet",
    "plot_deflection": "deflection",
    "plot_shot": "shots",
    "save": "saving",
    "shot_figure": "sheet",
}

if not TYPE_CHECKING:
    __all__ = sorted(_HOMES)

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'carom.plots' has no attribute {name!r}")
        return getattr(import_module(f"carom.plots.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
