"""The operations that lower straight to instructions: vectors' operators, and what Python's syntax can't say."""

import math
import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AbstractTemplate, infer_global, signature
from numba.extending import lower_builtin, lower_cast

from carom.compiler.catalogue import hints_of, symbol
from carom.compiler.memory import ADDRESS, ANY_SPAN, ANY_STRUCT, VEC, WORD, SpanType, item_address, numba_type, slot
from carom.kernel import addresses, elementary
from carom.kernel.structs import CACHE_LINE, SLOT, four_cubics, prefetch
from carom.kernel.vectors import fused, small_int

_DOUBLE, _HALF_WORD = ir.DoubleType(), ir.IntType(32)
_FLOAT, _INT = types.float64, types.int64
Emitter = Callable[..., Any]


def call(builder: Any, name: str, result: Any, *values: Any) -> Any:
    kind = ir.FunctionType(result, [value.type for value in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), values)


def teach(function: Any, typer: Callable[..., Any], emit: Emitter, *patterns: Any) -> None:
    """Give a function the signature that `typer` finds for the arguments' types, and code from `emit`."""

    class Template(AbstractTemplate):
        key = function
        prefer_literal = True

        def generic(self, arguments: Any, keywords: Any) -> Any:
            return typer(*arguments)

    infer_global(function, types.Function(Template))
    lower_builtin(function, *(patterns or [types.VarArg(types.Any)]))(emit)


def _teach_plain(function: Any, result: Any, arguments: tuple[Any, ...], emit: Emitter) -> None:
    """Vectors come to `emit`, and go from it, as lists of three values."""

    def typer(*given: Any) -> Any:
        fits = [kind == VEC for kind in given] == [kind == VEC for kind in arguments]
        return signature(result, *arguments) if fits else None

    def lower(context: Any, builder: Any, _: Any, values: Any) -> Any:
        parts = [cgutils.unpack_tuple(builder, v) if isinstance(v.type, ir.ArrayType) else v for v in values]
        made = emit(builder, *parts)
        return cgutils.pack_array(builder, made) if result == VEC else made

    teach(function, typer, lower, *arguments)


def _each(instruction: str) -> Emitter:
    def emit(builder: Any, a: Any, b: Any) -> list[Any]:
        others = b if isinstance(b, list) else [b] * 3
        return [getattr(builder, instruction)(*pair) for pair in zip(a, others, strict=True)]

    return emit


def _dot(builder: Any, a: Any, b: Any) -> Any:
    x, y, z = _each("fmul")(builder, a, b)
    return builder.fadd(builder.fadd(x, y), z)


for _function, _instruction, _second in (
    (operator.add, "fadd", VEC),
    (operator.iadd, "fadd", VEC),
    (operator.sub, "fsub", VEC),
    (operator.isub, "fsub", VEC),
    (operator.mul, "fmul", _FLOAT),
    (operator.imul, "fmul", _FLOAT),
    (operator.truediv, "fdiv", _FLOAT),
    (operator.itruediv, "fdiv", _FLOAT),
):
    _teach_plain(_function, VEC, (VEC, _second), _each(_instruction))
_teach_plain(operator.neg, VEC, (VEC,), lambda builder, a: [builder.fneg(part) for part in a])
_teach_plain(operator.matmul, _FLOAT, (VEC, VEC), _dot)
_teach_plain(fused, _FLOAT, (_FLOAT,) * 3, lambda builder, *values: call(builder, "fused", _DOUBLE, *values))
_teach_plain(small_int, _INT, (_FLOAT,), lambda builder, a: builder.sext(builder.fptosi(a, _HALF_WORD), WORD))
_teach_plain(elementary.bits_of, _INT, (_FLOAT,), lambda builder, a: builder.bitcast(a, WORD))
_teach_plain(elementary.from_bits, _FLOAT, (_INT,), lambda builder, a: builder.bitcast(a, _DOUBLE))


@lower_cast(_FLOAT, _INT)
def _to_int(context: Any, builder: Any, source: Any, target: Any, value: Any) -> Any:
    """Processors differ on NaN and on values that don't fit, unless the conversion saturates."""
    return call(builder, "llvm.fptosi.sat.i64.f64", WORD, value)


@lower_cast(types.boolean, _FLOAT)
def _to_float(context: Any, builder: Any, source: Any, target: Any, value: Any) -> Any:
    """From a table, as x86 would otherwise branch."""
    pair = ir.Constant(ir.ArrayType(_DOUBLE, 2), [0.0, 1.0])
    table = builder.module.globals.get("truths") or cgutils.global_constant(builder, "truths", pair)
    return builder.load(builder.gep(table, [WORD(0), builder.zext(value, WORD)], inbounds=True))


@lower_builtin(math.sqrt, _FLOAT)
@lower_builtin(math.sqrt, _INT)
def _sqrt(context: Any, builder: Any, given: Any, values: Any) -> Any:
    """Numba's is a call to the C library."""
    return call(builder, "llvm.sqrt.f64", _DOUBLE, context.cast(builder, values[0], given.args[0], _FLOAT))


def _replace(function: Any, ours: Callable[..., float], *arguments: Any) -> None:
    """Lower a function that Numba knows to one of the kernel's own. The exact types win over Numba's classes."""

    @lower_builtin(function, *arguments)
    def lower(context: Any, builder: Any, given: Any, values: Any) -> Any:
        hints, result = hints_of(ours)
        values = [context.cast(builder, *each) for each in zip(values, given.args, map(numba_type, hints), strict=True)]
        value = call(builder, symbol(ours), context.get_value_type(numba_type(result)), *values)
        return context.cast(builder, value, numba_type(result), given.return_type)


for _name in ("exp", "log", "sin", "cos", "floor"):
    _replace(getattr(math, _name), getattr(elementary, _name), _FLOAT)
_replace(math.atan2, elementary.atan2, _FLOAT, _FLOAT)
for _function in (operator.pow, operator.ipow, math.pow):
    _replace(_function, elementary.power, _FLOAT, _FLOAT)
    _replace(_function, elementary.whole_power, _FLOAT, _INT)
    _replace(_function, elementary.whole_power, _FLOAT, types.int32)
    _replace(_function, elementary.power_of_int, _INT, _INT)


def _prefetch(context: Any, builder: Any, given: Any, values: Any) -> Any:
    span, _, lines = given.args
    item = builder.gep(builder.extract_value(values[0], 0), [builder.mul(values[1], WORD(span.stride))])
    for line in range(lines.literal_value):
        address = builder.gep(item, [WORD(line * CACHE_LINE)])
        call(builder, "llvm.prefetch.p0", ir.VoidType(), address, *map(_HALF_WORD, (0, 3, 1)))
    return ADDRESS(None)


def _four_cubics(context: Any, builder: Any, given: Any, values: Any) -> Any:
    items, first, x = values
    quad = ir.VectorType(_DOUBLE, 4)
    item_address(context, builder, given.args[0], items, builder.add(first, WORD(15)))  # for the bounds check
    start = item_address(context, builder, given.args[0], items, first)
    xs = quad(ir.Undefined)
    for place in range(4):
        xs = builder.insert_element(xs, x, _HALF_WORD(place))
    *lower, total = (builder.load(slot(builder, start, 4 * SLOT * power, quad), align=SLOT) for power in range(4))
    for term in reversed(lower):
        total = call(builder, "fused_four", quad, total, xs, term)
    return cgutils.pack_array(builder, [builder.extract_element(total, _HALF_WORD(place)) for place in range(4)])


teach(prefetch, lambda span, _, lines: signature(types.none, span, _INT, lines), _prefetch, SpanType, _INT, types.Any)
teach(four_cubics, lambda span, *_: signature(types.UniTuple(_FLOAT, 4), span, _INT, _FLOAT), _four_cubics)


def _address_of(context: Any, builder: Any, given: Any, values: Any) -> Any:
    is_span = isinstance(given.args[0], SpanType)
    return builder.ptrtoint(builder.extract_value(values[0], 0) if is_span else values[0], WORD)


def _atomic(operation: str) -> Emitter:
    return lambda builder, at, value: builder.atomic_rmw(
        operation, builder.inttoptr(at, WORD.as_pointer()), value, "acq_rel"
    )


def _in_runtime(function: Any) -> Emitter:
    return lambda builder, *values: call(builder, f"runtime.{function.__name__}", WORD, *values)


def _span_at(builder: Any, at: Any, size: Any) -> Any:
    return cgutils.make_anonymous_struct(builder, [builder.inttoptr(at, ADDRESS), size])


teach(addresses.address_of, lambda owner: signature(_INT, owner), _address_of)
_teach_plain(addresses.struct_at, ANY_STRUCT, (_INT,), lambda builder, at: builder.inttoptr(at, ADDRESS))
_teach_plain(addresses.span_at, ANY_SPAN, (_INT, _INT), _span_at)
_teach_plain(addresses.exchange, _INT, (_INT, _INT), _atomic("xchg"))
_teach_plain(addresses.add_atomically, _INT, (_INT, _INT), _atomic("add"))
for _supplied in addresses.RUNTIME:
    _teach_plain(_supplied, _INT, (_INT,) * _supplied.__code__.co_argcount, _in_runtime(_supplied))
