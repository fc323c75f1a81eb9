"""The marks that make a Python function part of the compiled engine.

Arguments and results are annotated, so each function compiles once and apart from the others. Arithmetic is
never reordered, so a result has the same bits in any vector lane and on any machine.
"""

from collections.abc import Callable
from functools import cached_property
from typing import Any, Generic, ParamSpec, TypeVar

from carom.kernel import loader

P = ParamSpec("P")
R = TypeVar("R")

KERNELS: dict[Callable[..., Any], bool] = {}
"""Every marked function, and whether it is inlined."""
ENTRIES: list["Entry[Any]"] = []
APART: list[Callable[..., Any]] = []


def kernel(function: Callable[P, R]) -> Callable[P, R]:
    """Make a function callable from kernels."""
    KERNELS[function] = False
    return function


def inlined(function: Callable[P, R]) -> Callable[P, R]:
    """A kernel that is always copied into its callers, as a loop with a call in it can't be vectorised."""
    KERNELS[function] = True
    return function


def apart(function: Callable[P, R]) -> Callable[P, R]:
    """A kernel that the parts of a build share, which spares each a copy of all that it calls."""
    APART.append(function)
    return kernel(function)


class Entry(Generic[R]):
    """A kernel that hosts call, under a name that no other entry has.

    The entries of `kernel/api` whose names start with `world_` are the API, for which every binding is generated.

    It takes structs by address, ints, floats, bools and vectors, and returns None, an int, a bool or a float.
    """

    def __init__(self, function: Callable[..., R], *, fuses: bool = False, on_web: bool = True) -> None:
        self.function, self.fuses, self.on_web = kernel(function), fuses, on_web
        ENTRIES.append(self)

    @staticmethod
    def native(function: Callable[..., R]) -> "Entry[R]":
        """An entry that JavaScript never calls, so that pages need not download it."""
        return Entry(function, on_web=False)

    @staticmethod
    def in_lanes(function: Callable[..., R]) -> "Entry[R]":
        """An entry under which `fused` rounds once if the processor can, so its last bits depend on the machine."""
        return Entry(function, fuses=True, on_web=False)

    @cached_property
    def call(self) -> Callable[..., R]:
        """The machine code. It runs without the GIL."""
        return loader.bind(self.function, loader.library())
