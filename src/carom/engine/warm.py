"""Compiling ahead of need."""

from importlib import import_module
from typing import Any

from carom.kernel import edits, loop, open_ground, readout, volley
from carom.kernel.dialect import Entry


def warm_up(*, worlds: bool = True) -> None:
    """Compile the engine, or load it from the cache, so that no later call has to.

    Without `worlds`, only what shots on open ground need. A game can call this on a thread behind a
    loading screen. The logger "carom" gets an INFO record whenever compiling begins.
    """
    entries: list[Entry[Any]] = [
        open_ground.run_open_ground,
        volley.run_volley,
        readout.read_states,
        readout.air_accelerations,
    ]
    for entry in entries + ([loop.run_arena, edits.edit] if worlds else []):
        _ = entry.call
    for module in ("simulate", "batch", "world"):  # the package loads these on first use, which would stall a frame
        import_module(f"carom.engine.{module}")
