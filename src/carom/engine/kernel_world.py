"""Owns one of the kernel's worlds, and turns its faults into errors."""

import ctypes
from collections.abc import Callable
from functools import cache, partial
from typing import Any, Self

import numpy as np

from carom.engine.definitions import NAMES
from carom.engine.memory import Records, slot_of, view_at
from carom.kernel.api import faults, worlds
from carom.kernel.api.arena import WORLD_WORDS, span_in
from carom.kernel.api.rules import RANGES, ROWS
from carom.kernel.dialect import Entry
from carom.kernel.state.books import Fault
from carom.kernel.state.world import World
from carom.kernel.structs import SLOT, Struct
from carom.model.errors import InputError, unknown
from carom.presets.surfaces import SURFACES

_INTS, _FLOATS = ctypes.c_int64 * WORLD_WORDS, ctypes.c_double * WORLD_WORDS
IN_SLICES = slot_of(World, "books", "loans", "in_slices")


@cache
def _unconverting(entry: Entry[int]) -> Callable[..., int]:
    code: Any = entry.call
    bare: Any = ctypes.CFUNCTYPE(ctypes.c_int)(ctypes.cast(code, ctypes.c_void_p).value or 0)
    bare.argtypes = None
    if code.errcheck:
        bare.errcheck = code.errcheck
    return bare  # type: ignore[no-any-return]


@cache
def _room_for(size: int) -> Any:
    return ctypes.c_char * size


@cache
def _span_at(path: tuple[str, ...]) -> tuple[int, Any]:
    return span_in(World, ".".join(path))


def prepared(entry: Entry[int], *arguments: int) -> Callable[[], int]:
    """A call with a small result, and its words converted once, as that takes longer than a short call itself."""
    return partial(_unconverting(entry), *map(ctypes.c_void_p.from_param, arguments))


class KernelWorld:
    __slots__ = ("_free", "address", "floats", "ints")

    def __init__(self, address: int | None = None) -> None:
        self.address = worlds.world_new.call() if address is None else address
        self._free = worlds.free_for_reuse.call
        if not self.address:
            raise MemoryError("There is not enough memory for another world.")
        self.ints, self.floats = _INTS.from_address(self.address), _FLOATS.from_address(self.address)
        """Its struct, as `slot_of` counts."""

    def __del__(self) -> None:
        if getattr(self, "address", 0):
            self._free(self.address)

    def __reduce__(self) -> Any:
        raise TypeError("A kernel's world has one owner. Copy or pickle the World.")

    def copy(self) -> Self:
        return type(self)(worlds.world_copy.call(self.address))

    @property
    def record(self) -> Records:
        """A live view of its struct. Like those of `array_at`, it must not outlive the world."""
        return view_at(self.address, 1, World.dtype)

    def array_at(self, *path: str) -> Records:
        """A live view of the span at the end of a path of names."""
        offset, item = _span_at(path)
        return view_at(self.ints[offset // SLOT], self.ints[offset // SLOT + 1], item.dtype)

    def read(self, entry: Entry[int], struct: type[Struct], *arguments: Any) -> Any:
        """The record that a call writes to its last argument."""
        out = _room_for(struct.dtype.itemsize)()
        self.checked(entry.call(self.address, *arguments, out))
        return np.frombuffer(out.raw, struct.dtype)[0]

    def checked(self, result: int, name: object = None, name_of: Callable[[int], object] = str) -> int:
        """`name` is what the call was about, and `name_of` gives that of a handle."""
        if result >= 0:
            return result
        _, rule, value, other = self.read(worlds.world_fault, Fault).tolist()
        message = faults.MESSAGES[result][1]
        if result == faults.NO_MEMORY:
            raise MemoryError(message)
        if result == faults.UNKNOWN_SURFACE:
            raise unknown("surface", NAMES.get(other), SURFACES)
        low, high = RANGES[rule]
        number = f"{value:.3g}" if result == faults.OVERLAP else f"{value:g}"
        parts = {"field": ROWS[rule][1], "value": number, "low": f"{low:g}", "high": f"{high:g}", "name": repr(name)}
        raise InputError(
            message.format(**parts, place=other, other=repr(name_of(other)) if "{other}" in message else "")
        )
