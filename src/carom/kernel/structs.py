"""C-like structs that Python and kernels share.

A subclass of `Struct` declares its fields as annotations. Python sees the memory as a NumPy record of
`dtype`; a kernel gets a bare pointer with typed attributes, which mypy checks too. Unlike a tuple of
record arrays, this costs nothing to pass and little to compile. Kernels allocate nothing: whoever puts
an address in a `Span` or `Pointer` field keeps that memory alive.

Every slot is 8 bytes. With NUMBA_BOUNDSCHECK=1, each index into a span is checked.
"""

import operator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Generic, NamedTuple, TypeVar, get_args, get_origin

import numpy as np
from llvmlite import ir
from numba import config, types
from numba.core import cgutils
from numba.core.typing.templates import AbstractTemplate, AttributeTemplate, infer_getattr, infer_global, signature
from numba.extending import (
    NativeValue,
    intrinsic,
    lower_builtin,
    lower_getattr_generic,
    lower_setattr_generic,
    models,
    register_model,
    unbox,
)

from carom.kernel.vectors import VEC, Vec

T = TypeVar("T")
_SLOT, CACHE_LINE = 8, 64
_WORD = ir.IntType(64)
_ADDRESS = cgutils.voidptr_t


class Span(Generic[T]):
    """A field that holds the address and length of items stored elsewhere."""

    if TYPE_CHECKING:
        size: int

        def __getitem__(self, index: int) -> T: ...
        def __setitem__(self, index: int, value: T) -> None: ...


@dataclass(frozen=True)
class Inline:
    """Marks a span whose items are stored in the struct. Vectors go as all x, all y, all z, for SIMD."""

    count: int


class Pointer:
    """Marks a struct field that holds the address of a struct stored elsewhere."""


class _Field(NamedTuple):
    type: Any
    dtype: np.dtype[Any]
    count: int = 0  # type: ignore[assignment]
    pointer: bool = False


class Struct:
    """Base of every shared struct."""

    dtype: ClassVar[np.dtype[np.void]]
    layout: ClassVar[dict[str, _Field]]

    def __init_subclass__(cls) -> None:
        cls.layout = {name: _field(hint) for name, hint in cls.__annotations__.items()}
        cls.dtype = np.dtype([(name, field.dtype) for name, field in cls.layout.items()])


class _StructType(types.Type):  # type: ignore[misc]
    def __init__(self, struct: type[Struct]) -> None:
        self.struct = struct
        super().__init__(f"carom.{struct.__name__}")


class _SpanType(types.Type):  # type: ignore[misc]
    def __init__(self, item: Any, stride: int, part_stride: int) -> None:
        self.item, self.stride, self.part_stride = item, stride, part_stride
        super().__init__(f"carom.Span[{item}, {stride}, {part_stride}]")


def _field(hint: Any) -> _Field:
    if get_origin(hint) is Annotated:
        inner, mark = get_args(hint)
        if mark is Pointer:
            return _Field(_StructType(inner), np.dtype(np.uint64), pointer=True)
        item = _field(get_args(inner)[0])
        if item.type == VEC:
            planes = np.dtype((np.float64, (3, mark.count)))
            return _Field(_SpanType(VEC, _SLOT, _SLOT * mark.count), planes, mark.count)
        return _Field(_SpanType(item.type, item.dtype.itemsize, _SLOT), np.dtype((item.dtype, mark.count)), mark.count)
    if get_origin(hint) is Span:
        item = _field(get_args(hint)[0])
        return _Field(_SpanType(item.type, item.dtype.itemsize, _SLOT), np.dtype((np.uint64, 2)))
    if issubclass(hint, Struct):
        return _Field(_StructType(hint), hint.dtype)
    return {
        float: _Field(types.float64, np.dtype(np.float64)),
        int: _Field(types.int64, np.dtype(np.int64)),
        bool: _Field(types.boolean, np.dtype(np.int64)),
        Vec: _Field(VEC, np.dtype((np.float64, 3))),
    }[hint]


def numba_type(hint: Any) -> Any:
    """The compiler's type for an argument annotated so."""
    if get_origin(hint) is None and issubclass(hint, tuple) and hint is not Vec:
        return types.NamedUniTuple(types.float64, len(hint._fields), hint)
    return _field(hint).type


register_model(_StructType)(models.OpaqueModel)


@register_model(_SpanType)
class _SpanModel(models.StructModel):  # type: ignore[misc]
    def __init__(self, manager: Any, span: _SpanType) -> None:
        super().__init__(manager, span, [("data", types.voidptr), ("size", types.int64)])


@unbox(_StructType)
def _struct_from_address(struct: _StructType, address: Any, call: Any) -> Any:
    return NativeValue(call.pyapi.long_as_voidptr(address), is_error=call.pyapi.c_api_error())


@infer_getattr
class _StructAttributes(AttributeTemplate):  # type: ignore[misc]
    key = _StructType

    def generic_resolve(self, owner: _StructType, name: str) -> Any:
        return owner.struct.layout[name].type if name in owner.struct.layout else None


@infer_getattr
class _SpanAttributes(AttributeTemplate):  # type: ignore[misc]
    key = _SpanType

    def resolve_size(self, span: _SpanType) -> Any:
        return types.int64


@infer_global(operator.getitem)
@infer_global(operator.setitem)
class _SpanItems(AbstractTemplate):  # type: ignore[misc]
    def generic(self, arguments: Any, keywords: Any) -> Any:
        span = arguments[0]
        if not isinstance(span, _SpanType):
            return None
        if len(arguments) == 2:
            return signature(span.item, span, types.int64)
        return signature(types.none, span, types.int64, span.item)


def _slot(builder: Any, address: Any, offset: int, kind: Any) -> Any:
    return builder.bitcast(builder.gep(address, [_WORD(offset)], inbounds=True), kind.as_pointer())


def _read(context: Any, builder: Any, kind: Any, address: Any, part_stride: int = _SLOT) -> Any:
    if isinstance(kind, _StructType):
        return address
    if kind == VEC:
        slots = [_slot(builder, address, axis * part_stride, ir.DoubleType()) for axis in range(3)]
        return cgutils.pack_array(builder, [builder.load(slot) for slot in slots])
    if kind == types.boolean:
        return cgutils.is_not_null(builder, builder.load(_slot(builder, address, 0, _WORD)))
    return builder.load(_slot(builder, address, 0, context.get_value_type(kind)))


def _write(builder: Any, kind: Any, address: Any, value: Any, part_stride: int = _SLOT) -> None:
    if isinstance(kind, _StructType):
        cgutils.raw_memmove(builder, address, value, _WORD(1), kind.struct.dtype.itemsize, align=_SLOT)
    elif kind == VEC:
        for axis, part in enumerate(cgutils.unpack_tuple(builder, value)):
            builder.store(part, _slot(builder, address, axis * part_stride, part.type))
    else:
        word = builder.zext(value, _WORD) if kind == types.boolean else value
        builder.store(word, _slot(builder, address, 0, word.type))


def _locate(builder: Any, owner: Any, address: Any, name: str) -> tuple[_Field, Any]:
    offset = owner.struct.dtype.fields[name][1]
    return owner.struct.layout[name], builder.gep(address, [_WORD(offset)], inbounds=True)


@lower_getattr_generic(_StructType)
def _get_field(context: Any, builder: Any, owner: _StructType, struct: Any, name: str) -> Any:
    field, address = _locate(builder, owner, struct, name)
    if field.pointer:
        return builder.load(_slot(builder, address, 0, _ADDRESS))
    if field.count:
        return cgutils.make_anonymous_struct(builder, [address, _WORD(field.count)])
    return _read(context, builder, field.type, address)


@lower_setattr_generic(_StructType)
def _set_field(context: Any, builder: Any, call: Any, values: Any, name: str) -> None:
    field, address = _locate(builder, call.args[0], values[0], name)
    _write(builder, field.type, address, context.cast(builder, values[1], call.args[1], field.type))


@lower_getattr_generic(_SpanType)
def _get_size(context: Any, builder: Any, kind: _SpanType, span: Any, name: str) -> Any:
    return builder.extract_value(span, 1)


@intrinsic(prefer_literal=True)
def prefetch(context: Any, span: _SpanType, index: Any, lines: Any) -> Any:
    """Start loading a number of cache lines from an item on. Any index is safe."""

    def emit(context: Any, builder: Any, call: Any, values: Any) -> Any:
        flag = ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [_ADDRESS, flag, flag, flag])
        function = builder.module.declare_intrinsic("llvm.prefetch", [_ADDRESS], kind)
        item = builder.gep(builder.extract_value(values[0], 0), [builder.mul(values[1], _WORD(span.stride))])
        for line in range(lines.literal_value):
            builder.call(function, [builder.gep(item, [_WORD(line * CACHE_LINE)]), flag(0), flag(3), flag(1)])
        return context.get_dummy_value()

    return types.none(span, types.int64, lines), emit


@intrinsic
def four_cubics(context: Any, span: _SpanType, first: Any, x: Any) -> Any:
    """The values of four cubics at once. From `first` on, a span has their four constants, then the next power's."""

    def emit(context: Any, builder: Any, call: Any, values: Any) -> Any:
        items, first, x = values
        quad, lane = ir.VectorType(ir.DoubleType(), 4), ir.IntType(32)
        fused = cgutils.get_or_insert_function(builder.module, ir.FunctionType(quad, [quad] * 3), "llvm.fmuladd.v4f64")
        _item_address(context, builder, span, items, builder.add(first, _WORD(15)))  # for the bounds check
        start = _item_address(context, builder, span, items, first)
        xs = quad(ir.Undefined)
        for place in range(4):
            xs = builder.insert_element(xs, x, lane(place))
        *lower, total = (
            builder.load(_slot(builder, start, 4 * _SLOT * power, quad), align=_SLOT) for power in range(4)
        )
        for term in reversed(lower):
            total = builder.call(fused, [total, xs, term])
        return cgutils.pack_array(builder, [builder.extract_element(total, lane(place)) for place in range(4)])

    return types.UniTuple(types.float64, 4)(span, types.int64, types.float64), emit


def _item_address(context: Any, builder: Any, kind: _SpanType, span: Any, index: Any) -> Any:
    if config.BOUNDSCHECK:
        with cgutils.if_unlikely(builder, builder.icmp_unsigned(">=", index, builder.extract_value(span, 1))):
            context.call_conv.return_user_exc(builder, IndexError, (f"index out of range in {kind}",))
    offset = builder.mul(index, _WORD(kind.stride), flags=["nsw"])
    return builder.gep(builder.extract_value(span, 0), [offset], inbounds=True)


@lower_builtin(operator.getitem, _SpanType, types.Integer)
def _get_item(context: Any, builder: Any, call: Any, values: Any) -> Any:
    span = call.args[0]
    return _read(context, builder, span.item, _item_address(context, builder, span, *values), span.part_stride)


@lower_builtin(operator.setitem, _SpanType, types.Integer, types.Any)
def _set_item(context: Any, builder: Any, call: Any, values: Any) -> None:
    span = call.args[0]
    _write(builder, span.item, _item_address(context, builder, span, *values[:2]), values[2], span.part_stride)
