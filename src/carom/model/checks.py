"""Turns what users pass into plain floats and arrays, or says what is wrong with it."""

import math
import reprlib
from collections.abc import Iterable
from itertools import islice
from numbers import Integral
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from carom.kernel.api import definitions
from carom.model.errors import InputError

Array = NDArray[np.float64]
Vector = tuple[float, float, float]
T = TypeVar("T")
_PLAIN = {int, float}

LARGEST = definitions.LARGEST
"""Bound on any number, so that products of several stay far from overflow."""
SMALLEST = definitions.SMALLEST
"""Bound on a number that must be positive."""
FASTEST = definitions.FASTEST
"""Bound on a speed in m/s, and on a spin in rad/s."""
MOST_TRIANGLES = definitions.MOST_TRIANGLES
"""In a mesh, and in all of a scene's."""


def number(name: str, value: Any, *, low: float = -LARGEST, high: float = LARGEST) -> float:
    """A finite float from `low` to `high`."""
    try:
        if isinstance(value, str | bytes | bool):
            raise TypeError
        result = float(value)
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"{name} must be a number, but is {reprlib.repr(value)}.") from None
    if low <= result <= high:
        return result
    if not math.isfinite(result):
        raise InputError(f"{name} must be a finite number, but is {result}.")
    bound = f"at least {low:g}" if result < low else f"at most {high:g}"
    raise InputError(f"{name} must be {bound}, but is {result:g}.")


def positive(name: str, value: Any, *, low: float = SMALLEST, high: float = LARGEST) -> float:
    """A finite float above zero."""
    result = number(name, value, low=-math.inf, high=high)
    if -math.inf < result <= 0:
        raise InputError(f"{name} must be positive, but is {result:g}.")
    return number(name, result, low=low, high=high)


def whole(name: str, value: object, low: int, high: float = math.inf) -> int:
    if not isinstance(value, Integral) or isinstance(value, bool) or not low <= int(value) <= high:
        bounds = f"from {low} up" if high == math.inf else f"from {low} to {high:,}"
        raise InputError(f"{name} must be a whole number {bounds}, but is {reprlib.repr(value)}.")
    return int(value)


def vector(name: str, value: Any, *, limit: float = LARGEST) -> Vector:
    """Three finite floats, none larger than `limit`."""
    try:
        if isinstance(value, str | bytes | dict | set):
            raise TypeError
        x, y, z = value.tolist() if isinstance(value, np.ndarray) else value
    except (TypeError, ValueError):
        raise InputError(f"{name} must be three numbers (x, y, z), but is {reprlib.repr(value)}.") from None
    if type(x) is type(y) is type(z) is float and abs(x) + abs(y) + abs(z) <= limit:
        return x, y, z
    if {type(x), type(y), type(z)} <= _PLAIN and abs(x) <= limit and abs(y) <= limit and abs(z) <= limit:
        return float(x), float(y), float(z)
    return (
        number(f"{name} x", x, low=-limit, high=limit),
        number(f"{name} y", y, low=-limit, high=limit),
        number(f"{name} z", z, low=-limit, high=limit),
    )


def direction(name: str, value: Any) -> Vector:
    """A unit vector. One that is so already is kept bit for bit, so that a saved shape loads as the same shape."""
    x, y, z = given = vector(name, value)
    length = math.sqrt(x * x + y * y + z * z)  # as the kernel does for other languages, whose bits must match
    if length < 1e-100:
        raise InputError(f"{name} must have a direction, such as (0, 0, 1), but is {given}.")
    return given if abs(length - 1) < 2e-15 else (x / length, y / length, z / length)


def quaternion(name: str, value: Any) -> tuple[float, ...]:
    """Four floats of unit length. Ones that are so already are kept bit for bit."""
    if (parts := floats(name, value)).shape != (4,):
        raise InputError(f"{name} must be a quaternion of four numbers (x, y, z, w), but is {reprlib.repr(value)}.")
    x, y, z, w = given = [number(f"{name} {axis}", part) for axis, part in zip("xyzw", parts.tolist(), strict=True)]
    if (square := x * x + y * y + z * z + w * w) <= 1e-200:
        raise InputError(f"{name} must be a quaternion such as (0, 0, 0, 1), but is all zeros.")
    scale = 1.0 if abs(square - 1) < 1e-14 else 1 / math.sqrt(square)  # as the kernel does for other languages
    return tuple(part * scale for part in given)


def layer_name(layer: object) -> str | None:
    return None if layer is None else instance("layer (a name)", layer, str)


def layer_names(ignores: Any) -> tuple[str, ...]:
    """Those of a list, or one name alone."""
    if isinstance(ignores, str):
        return (ignores,)
    names = sorted(ignores, key=str) if isinstance(ignores, set | frozenset) else ignores
    return tuple(
        instance("Each layer in ignores", it, str) for it in listed("ignores", names, definitions.MOST_IGNORED)
    )


def listed(name: str, items: Iterable[T], most: int) -> tuple[T, ...]:
    """The items of a list, or of any other iterable."""
    try:
        each = iter(items)
    except TypeError:
        raise InputError(f"{name} must be a list, but is {reprlib.repr(items)}. Put it in brackets.") from None
    result = tuple(islice(each, most + 1))
    if len(result) > most:
        raise InputError(f"There may be {most:,} {name}, but there are more.")
    return result


def floats(name: str, value: Any) -> Array:
    """A contiguous float array of any shape. It may hold NaN, and may share the caller's memory."""
    try:
        if np.iscomplexobj(value):
            raise TypeError
        return np.asarray(value, dtype=np.float64, order="C")
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"{name} must be an array of numbers, but is {reprlib.repr(value)}.") from None


def finite_floats(name: str, value: Any) -> Array:
    """A read-only copy of an array of finite numbers."""
    result = floats(name, value).copy()
    bad = np.argwhere(~(np.abs(result) <= LARGEST))
    if len(bad):
        place = tuple(bad[0].tolist())
        raise InputError(f"{name}{list(place)} must be finite and within {LARGEST:g}, but is {result[place]}.")
    result.flags.writeable = False
    return result


def instance(name: str, value: object, kind: type[T]) -> T:
    """The value, if it is of the given class."""
    if not isinstance(value, kind):
        raise InputError(f"{name} must be of type {kind.__name__}, but is {reprlib.repr(value)}.")
    return value


def store(frozen: object, **fields: object) -> None:
    """Put checked values on a frozen dataclass while it is being built."""
    vars(frozen).update(fields)


def altered(frozen: T, **fields: object) -> T:
    """A copy with other values, which must be checked already. Unlike `replace`, it checks nothing again."""
    vars(twin := object.__new__(type(frozen))).update(vars(frozen), **fields)
    return twin
