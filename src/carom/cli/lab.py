"""`carom lab`: experiments with thrown balls."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from carom.cli.output import note
from carom.cli.play import WindowOptions
from carom.model.errors import InputError

_USUAL = WindowOptions()


def lab(*, export: Annotated[Path | None, Parameter(metavar="FILE")] = None, window: WindowOptions = _USUAL) -> None:
    """Launch balls side by side, and see what speed, angle, spin, air and gravity do.

    Args:
        export: Open no window, but write all the experiments as one .html page, which runs offline.
    """
    if export is None:
        window.open("lab")
        return
    if window != _USUAL:
        raise InputError("--export opens no window, so it takes no other option.")
    from carom.games.lab import page

    page.export(export)
    note(f"Wrote {export}")
