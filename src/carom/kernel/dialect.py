"""The decorators that compile kernels, with the project's flags and cache.

Signatures come from annotations, so each function compiles once. There is no fastmath, so
a result has the same bits in any vector lane and on any thread.
"""

import hashlib
import logging
from collections.abc import Callable
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from typing import Any, Generic, ParamSpec, TypeVar

import numba
from numba.core import caching, codegen, compiler, registry
from numba.core.compiler_lock import global_compiler_lock
from numba.core.typing import templates
from numba.extending import lower_builtin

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


class _Unfinished(codegen.JITCodeLibrary):  # type: ignore[misc]
    """Code that is only ever linked into an entry, which optimises it and makes machine code once.

    `numba.njit` would do both for every function with all of its callees, which triples the first run.
    """

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


def kernel(function: Callable[P, R], *, inline: bool = False) -> Callable[P, R]:
    """Make a function callable from kernels, and only from them. It compiles when the first one needs it."""

    @cache
    def compiled() -> Any:
        flags, target = compiler.Flags(), registry.cpu_target
        flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = flags.no_rewrites = True
        flags.error_model, flags.nrt, flags.forceinline = _FLAGS["error_model"], False, inline
        library = _Unfinished(target.target_context.codegen(), function.__name__)
        contexts = target.typing_context, target.target_context
        return compiler.compile_extra(*contexts, function, _signature(function), None, flags, {}, library)

    class _Call(templates.AbstractTemplate):  # type: ignore[misc]
        key = function

        def generic(self, arguments: Any, keywords: Any) -> Any:
            return compiled().signature

    templates.infer_global(function, numba.types.Function(_Call))

    @lower_builtin(function, numba.types.VarArg(numba.types.Any))  # type: ignore[untyped-decorator]
    def _call(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        context.add_linking_libs([compiled().library])
        return context.call_internal(builder, compiled().fndesc, signature, arguments)

    return function


def inlined(function: Callable[P, R]) -> Callable[P, R]:
    """A kernel that is always copied into its callers, as a loop with a call in it can't be vectorised."""
    return kernel(function, inline=True)


class Entry(Generic[R]):
    """A kernel that Python calls, passing each struct as its address. It runs without the GIL."""

    def __init__(self, function: Callable[..., R]) -> None:
        self._function = function

    @cached_property
    def call(self) -> Callable[..., R]:
        """The machine code, from the cache if it is there."""
        function = self._function
        function.__qualname__ = f"{function.__name__}_{SOURCE_HASH}{'_checked' if numba.config.BOUNDSCHECK else ''}"
        dispatcher = numba.njit(nogil=True, **_FLAGS)(function)
        # Either no folder is writable or the cached file is damaged. Compiling mends what can be mended.
        with suppress(Exception), global_compiler_lock:
            dispatcher.enable_caching()
            # The dispatcher would first load all of Numba's library code, and with it SciPy, at every start.
            if cached := dispatcher._cache._load_overload(_signature(function), dispatcher.targetctx):
                self._owner = cached
                return cached.entry_point  # type: ignore[no-any-return]
        logging.getLogger("carom").info("Compiling the engine for this machine. This happens once.")
        store, dispatcher._cache = dispatcher._cache, caching.NullCache()
        code = dispatcher.compile(_signature(function))
        self._owner = dispatcher.overloads[_signature(function)]
        with suppress(OSError):
            store.flush()
            store.save_overload(_signature(function), self._owner)
        return code  # type: ignore[no-any-return]
