"""Three-vectors for kernels. They live in registers, and their operators lower straight to machine code."""

import math
import operator
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, type_callable

if TYPE_CHECKING:

    class Vec:
        """What a kernel can do with one. `a @ b` is the dot product."""

        x: float
        y: float
        z: float

        def __init__(self, x: float, y: float, z: float) -> None: ...
        def __add__(self, other: "Vec") -> "Vec": ...
        def __sub__(self, other: "Vec") -> "Vec": ...
        def __neg__(self) -> "Vec": ...
        def __mul__(self, factor: float) -> "Vec": ...
        def __truediv__(self, divisor: float) -> "Vec": ...
        def __matmul__(self, other: "Vec") -> float: ...

else:

    class Vec(NamedTuple):
        x: float
        y: float
        z: float


VEC = types.NamedUniTuple(types.float64, 3, Vec)
ZERO = Vec(0.0, 0.0, 0.0)
UP = Vec(0.0, 0.0, 1.0)
INF = math.inf


def _lowers(function: Any, result: Any, *arguments: Any) -> Callable[[Any], None]:
    """Teach Numba `function` for these types. The decorated emitter gets vectors as lists of three values."""

    def matches(given: tuple[Any, ...]) -> bool:
        return len(given) == len(arguments) and all(
            wanted == types.unliteral(actual) for wanted, actual in zip(arguments, given, strict=True)
        )

    def typed(*given: Any) -> Any:
        return result if matches(given) else None

    def typer(context: Any) -> Any:  # Numba reads the number of arguments from the signature
        return (lambda a: typed(a), lambda a, b: typed(a, b), lambda a, b, c: typed(a, b, c))[len(arguments) - 1]

    def register(emit: Any) -> None:
        def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            parts = [
                cgutils.unpack_tuple(builder, value) if kind == VEC else value
                for kind, value in zip(arguments, values, strict=True)
            ]
            made = emit(builder, *parts)
            return cgutils.pack_array(builder, made) if result == VEC else made

        type_callable(function)(typer)
        lower_builtin(function, *(type(kind) for kind in arguments))(lower)

    return register


def cross(a: Vec, b: Vec) -> Vec:
    """The cross product, in kernels only."""
    raise NotImplementedError


def norm(a: Vec) -> float:
    """The length, in kernels only."""
    raise NotImplementedError


def across(a: Vec, unit: Vec) -> Vec:
    """The part of `a` at right angles to a unit vector, in kernels only."""
    raise NotImplementedError


def fused(a: float, b: float, c: float) -> float:
    """a b + c, in one rounding where the processor can. In kernels only."""
    raise NotImplementedError


def plus_scaled(a: Vec, b: Vec, factor: float) -> Vec:
    """a + b factor, with `fused`. In kernels only."""
    raise NotImplementedError


def small_int(a: float) -> int:
    """`int` for a value within 32 bits, which more processors can convert in vector lanes. In kernels only."""
    raise NotImplementedError


def _fused(builder: Any, *values: Any) -> Any:
    double = values[0].type
    kind = ir.FunctionType(double, [double] * 3)
    return builder.call(builder.module.declare_intrinsic("llvm.fmuladd", [double], kind), values)


def _each(instruction: str) -> Callable[[Any, Any, Any], list[Any]]:
    def emit(builder: Any, a: Any, b: Any) -> list[Any]:
        others = b if isinstance(b, list) else [b] * 3
        return [getattr(builder, instruction)(*pair) for pair in zip(a, others, strict=True)]

    return emit


def _dot(builder: Any, a: Any, b: Any) -> Any:
    x, y, z = _each("fmul")(builder, a, b)
    return builder.fadd(builder.fadd(x, y), z)


def _cross(builder: Any, a: Any, b: Any) -> list[Any]:
    pairs = ((1, 2), (2, 0), (0, 1))
    return [builder.fsub(builder.fmul(a[i], b[j]), builder.fmul(a[j], b[i])) for i, j in pairs]


def _norm(builder: Any, a: Any) -> Any:
    return builder.call(builder.module.declare_intrinsic("llvm.sqrt", [a[0].type]), [_dot(builder, a, a)])


def _across(builder: Any, a: Any, unit: Any) -> list[Any]:
    return _each("fsub")(builder, a, _each("fmul")(builder, unit, _dot(builder, a, unit)))


for _function, _instruction, _second in (
    (operator.add, "fadd", VEC),
    (operator.iadd, "fadd", VEC),
    (operator.sub, "fsub", VEC),
    (operator.isub, "fsub", VEC),
    (operator.mul, "fmul", types.float64),
    (operator.imul, "fmul", types.float64),
    (operator.truediv, "fdiv", types.float64),
):
    _lowers(_function, VEC, VEC, _second)(_each(_instruction))
_lowers(operator.neg, VEC, VEC)(lambda builder, a: [builder.fneg(part) for part in a])
_lowers(operator.matmul, types.float64, VEC, VEC)(_dot)
_lowers(cross, VEC, VEC, VEC)(_cross)
_lowers(norm, types.float64, VEC)(_norm)
_lowers(fused, types.float64, *[types.float64] * 3)(_fused)
_lowers(plus_scaled, VEC, VEC, VEC, types.float64)(
    lambda builder, a, b, factor: [_fused(builder, b[axis], factor, a[axis]) for axis in range(3)]
)
_lowers(small_int, types.int64, types.float64)(
    lambda builder, a: builder.sext(builder.fptosi(a, ir.IntType(32)), ir.IntType(64))
)
_lowers(across, VEC, VEC, VEC)(_across)
