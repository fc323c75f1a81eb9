"""Loading ahead of need."""

from importlib import import_module

from carom.kernel import loader


def warm_up(*, worlds: bool = True) -> None:
    """Load the engine now, so that no later call stalls a frame. Without `worlds`, only what shots need.

    In a checkout whose kernel has changed this compiles it, and the logger "carom" gets an INFO record first.
    """
    loader.library()
    for module in ("simulate", "batch", *["world"] * worlds):  # the package loads these on first use
        import_module(f"carom.engine.{module}")
