"""`carom lab`: experiments with thrown balls."""

from carom.cli.play import WindowOptions

_USUAL = WindowOptions()


def lab(*, window: WindowOptions = _USUAL) -> None:
    """Launch balls side by side, and see what speed, angle, spin, air and gravity do."""
    window.open("lab")
