"""Shots and worlds as web pages, each one file with the engine in it."""

import html
import os
import sys
import tempfile
import webbrowser
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from carom import Shot, World
from carom.files.display import System, Units
from carom.model.errors import InputError
from carom.plots.pages.document import write_page
from carom.plots.pages.shots import shot_page
from carom.plots.pages.worlds import world_page
from carom.plots.views import View

Subject = Shot | Iterable[Shot] | World
_NOTEBOOK_HEIGHT = 660


def save_page(
    subject: Subject,
    path: str | os.PathLike[str],
    *,
    until: str | float | None = None,
    views: Sequence[View] | None = None,
    labels: str | Sequence[str] | None = None,
    title: str | None = None,
    units: System = "metric",
) -> None:
    """Write a shot, several shots or a world as one .html file that runs offline. A world is left as it is.

    Args:
        subject: What to show.
        path: The file.
        until: How far it runs, as for `simulate` or `World.run`. By default a world runs to rest, and each shot as
            it did.
        views: The page opens on the first of these.
        labels: One for each shot.
        title: The page's heading.
        units: "metric", "imperial" or "yards".
    """
    write_page(path, _page(subject, until=until, views=views, labels=labels, title=title, units=units))


def show(subject: Subject, **options: Any) -> None:
    """Put the page of `save_page` in the notebook, or else open it in the browser."""
    page = _page(subject, **options)
    if _is_notebook():
        size = f"width: 100%; height: {_NOTEBOOK_HEIGHT}px; border: 0; border-radius: 12px"
        frame = f'<iframe title="Carom" style="{size}" srcdoc="{html.escape(page)}"></iframe>'
        sys.modules["IPython.display"].display({"text/html": frame, "text/plain": repr(subject)}, raw=True)
        return
    # The browser reads it after this process may have gone, so it is left for the system to clear away.
    path = Path(tempfile.mkdtemp(prefix="carom-")) / "page.html"
    write_page(path, page)
    if not webbrowser.open(path.as_uri()):
        print(f"No browser could be started. The page is {path}", file=sys.stderr)


def _is_notebook() -> bool:
    """IPython in a terminal has no kernel, and can't show a page."""
    return "IPython.display" in sys.modules and hasattr(sys.modules["IPython"].get_ipython(), "kernel")


def _page(
    subject: Subject,
    *,
    until: str | float | None = None,
    views: Sequence[str] | None = None,
    labels: str | Sequence[str] | None = None,
    title: str | None = None,
    units: System = "metric",
) -> str:
    views = [views] if isinstance(views, str) else list(views or ())
    if not isinstance(subject, World):
        return shot_page(subject, until, views, labels, title, Units(units))
    if labels is not None:
        raise InputError("labels are for shots. A world's balls go by their names.")
    return world_page(subject, "rest" if until is None else until, views, title, Units(units))
