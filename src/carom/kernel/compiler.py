"""The two decorators that compile kernels, with the project's flags and cache.

Signatures come from annotations, so each function compiles once. There is no fastmath and no fused
multiply-add: a result has the same bits in any vector lane and on any thread.
"""

import hashlib
import logging
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any, Generic, ParamSpec, TypeVar

import numba
from numba.core import event

from carom.kernel.structs import numba_type

P = ParamSpec("P")
R = TypeVar("R")

_FLAGS = {"error_model": "numpy", "fastmath": False, "no_cfunc_wrapper": True, "_nrt": False}
SOURCE_HASH = hashlib.sha256(
    b"".join(path.read_text("utf-8").encode() for path in sorted(Path(__file__).parent.glob("*.py")))
).hexdigest()[:12]
"""Changes with any kernel source. Numba alone would miss a change to a callee in another file."""


def _signature(function: Callable[..., Any]) -> tuple[Any, ...]:
    return tuple(numba_type(hint) for name, hint in function.__annotations__.items() if name != "return")


def kernel(function: Callable[P, R]) -> Callable[P, R]:
    """Compile a function that only other kernels call, when the first of them needs it."""
    dispatcher = numba.njit(no_cpython_wrapper=True, **_FLAGS)(function)
    compile_for = dispatcher.compile
    # Left alone, Numba compiles a copy for each literal argument.
    dispatcher.compile = lambda _: compile_for(_signature(function))
    return dispatcher  # type: ignore[no-any-return]


class _Announcer(event.Listener):  # type: ignore[misc]
    """Logs once, and only if the cache misses."""

    announced = False

    def on_start(self, _: object) -> None:
        if not self.announced:
            self.announced = True
            logging.getLogger("carom").info("Compiling the engine for this machine. This happens once.")

    def on_end(self, _: object) -> None:
        pass


class Entry(Generic[R]):
    """A kernel that Python calls, passing each struct as its address. It runs without the GIL."""

    def __init__(self, function: Callable[..., R]) -> None:
        self._function = function

    @cached_property
    def call(self) -> Callable[..., R]:
        """The machine code, from the cache if it is there."""
        function = self._function
        function.__qualname__ = (
            f"{function.__name__}_{SOURCE_HASH}{'_checked' if numba.config.BOUNDSCHECK else ''}"
        )
        dispatcher = numba.njit(nogil=True, **_FLAGS)(function)
        with suppress(RuntimeError):  # no folder is writable, so each process compiles
            dispatcher.enable_caching()
        self._dispatcher = dispatcher
        with event.install_listener("numba:compile", _Announcer()):
            return dispatcher.compile(_signature(function))  # type: ignore[no-any-return]
