"""Teaches Numba the kernel's structs and spans, and the type that each annotation stands for."""

import operator
from contextvars import ContextVar
from typing import Any, get_args, get_origin

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typeconv import Conversion
from numba.core.typing.templates import AbstractTemplate, AttributeTemplate, infer_getattr, infer_global, signature
from numba.extending import (
    lower_builtin,
    lower_cast,
    lower_getattr_generic,
    lower_setattr_generic,
    models,
    register_model,
)

from carom.compiler.catalogue import is_named_tuple, is_struct
from carom.kernel.structs import SLOT, Form, Span, Struct, form_of
from carom.kernel.vectors import Vec

WORD = ir.IntType(64)
ADDRESS = cgutils.voidptr_t
VEC = types.NamedUniTuple(types.float64, 3, Vec)
_SCALARS = {float: types.float64, int: types.int64, bool: types.boolean, None: types.none}

checking: ContextVar[str] = ContextVar("checking", default="")
"""In a bounds-checked build, the name of the function being lowered."""
typed: ContextVar[bool] = ContextVar("typed", default=False)
"""Whether the function being lowered sees each field only under its own name. The API also sees memory as words."""


class StructType(types.Type):
    def __init__(self, struct: type[Struct]) -> None:
        self.struct = struct
        super().__init__(f"{struct.__module__}.{struct.__name__}")


class SpanType(types.Type):
    def __init__(self, form: Form) -> None:
        assert form.item
        planar = form.inline and form.item.kind is Vec
        self.item = form.item
        self.stride = SLOT if planar else form.item.dtype.itemsize
        self.part_stride = SLOT * form.inline if planar else SLOT
        # A span of vectors may lie over a struct's fields.
        self.alias = "" if form.item.kind is Vec and not planar else str(form.item.kind)
        marks = ", Pointer" * self.item.pointer + f", Inline({form.inline})" * bool(planar)
        super().__init__(f"Span[{_type_of(self.item)}{marks}]")


class UntypedType(types.Type):
    """What `struct_at` or `span_at` returns. It converts to any struct, or to any span."""

    def __init__(self, family: type[types.Type]) -> None:
        self.family = family
        super().__init__(f"Any{family.__name__}")

    def can_convert_to(self, context: Any, other: Any) -> Any:
        return Conversion.safe if isinstance(other, self.family) else None


ANY_STRUCT, ANY_SPAN = UntypedType(StructType), UntypedType(SpanType)


def _type_of(form: Form) -> Any:
    return SpanType(form) if form.kind is Span else numba_type(form.kind)


def numba_type(hint: Any) -> Any:
    if get_origin(hint) is tuple:
        return types.BaseTuple.from_types([numba_type(part) for part in get_args(hint)])
    if get_origin(hint):
        return _type_of(form_of(hint))
    if is_named_tuple(hint):
        return types.BaseTuple.from_types([numba_type(part) for part in hint.__annotations__.values()], hint)
    if not is_struct(hint) and hint not in _SCALARS:
        raise TypeError(f"Kernels have no type for the annotation {hint!r}.")
    return StructType(hint) if is_struct(hint) else _SCALARS[hint]


register_model(StructType)(models.OpaqueModel)


@register_model(SpanType)
class _SpanModel(models.StructModel):
    def __init__(self, manager: Any, span: SpanType) -> None:
        super().__init__(manager, span, [("data", types.voidptr), ("size", types.int64)])


@register_model(UntypedType)
def _untyped_model(manager: Any, kind: UntypedType) -> Any:
    return (models.OpaqueModel if kind.family is StructType else _SpanModel)(manager, kind)


@lower_cast(UntypedType, StructType)
@lower_cast(UntypedType, SpanType)
def _give_type(context: Any, builder: Any, source: Any, target: Any, value: Any) -> Any:
    return value


@infer_getattr
class _StructAttributes(AttributeTemplate):
    key = StructType

    def generic_resolve(self, owner: StructType, name: str) -> Any:
        return _type_of(owner.struct.layout[name]) if name in owner.struct.layout else None


@infer_getattr
class _SpanAttributes(AttributeTemplate):
    key = SpanType

    def resolve_size(self, span: SpanType) -> Any:
        return types.int64


@infer_global(operator.getitem)
@infer_global(operator.setitem)
class _SpanItems(AbstractTemplate):
    def generic(self, arguments: Any, keywords: Any) -> Any:
        span = arguments[0]
        if not isinstance(span, SpanType):
            return None
        if len(arguments) == 2:
            return signature(_type_of(span.item), span, types.int64)
        return signature(types.none, span, types.int64, _type_of(span.item))


def slot(builder: Any, address: Any, offset: int, kind: Any) -> Any:
    return builder.bitcast(builder.gep(address, [WORD(offset)], inbounds=True), kind.as_pointer())


def _named(access: Any, name: str) -> Any:
    """Tell LLVM that memory with another name is elsewhere, so that a loop needn't load again what it never stores."""
    if name and typed.get():
        add = access.module.add_metadata
        kind = add([name, add(["carom"]), WORD(0)])
        access.set_metadata("tbaa", add([kind, kind, WORD(0)]))
    return access


def _read(builder: Any, form: Form, address: Any, name: str, part_stride: int = SLOT) -> Any:
    def load(kind: Any, offset: int = 0) -> Any:
        return _named(builder.load(slot(builder, address, offset, kind)), name)

    if form.kind is Span:
        parts = [address, WORD(form.inline)] if form.inline else [load(ADDRESS), load(WORD, SLOT)]
        return cgutils.make_anonymous_struct(builder, parts)
    if is_struct(form.kind):
        return load(ADDRESS) if form.pointer else address
    if form.kind is Vec:
        return cgutils.pack_array(builder, [load(ir.DoubleType(), axis * part_stride) for axis in range(3)])
    if form.kind is bool:
        return cgutils.is_not_null(builder, load(WORD))
    return load(WORD if form.kind is int else ir.DoubleType())


def _write(builder: Any, form: Form, address: Any, name: str, value: Any, part_stride: int = SLOT) -> None:
    if form.inline:
        raise TypeError("An inline span is assigned item by item.")
    if is_struct(form.kind) and not form.pointer:
        cgutils.raw_memcpy(builder, address, value, WORD(1), form.dtype.itemsize, align=SLOT)
        return
    parts = cgutils.unpack_tuple(builder, value) if form.kind in (Vec, Span) else [value]
    for place, part in enumerate(parts):
        if part.type == ADDRESS:  # it fills its slot even where addresses are shorter
            part = builder.ptrtoint(part, WORD)
        elif form.kind is bool:
            part = builder.zext(part, WORD)
        _named(builder.store(part, slot(builder, address, place * part_stride, part.type)), name)


def _field(builder: Any, owner: StructType, address: Any, name: str) -> tuple[Form, Any, str]:
    field = builder.gep(address, [WORD(owner.struct.offsets[name])], inbounds=True)
    return owner.struct.layout[name], field, f"{owner.name}.{name}"


@lower_getattr_generic(StructType)
def _get_field(context: Any, builder: Any, owner: StructType, struct: Any, name: str) -> Any:
    return _read(builder, *_field(builder, owner, struct, name))


@lower_setattr_generic(StructType)
def _set_field(context: Any, builder: Any, call: Any, values: Any, name: str) -> None:
    form, address, name = _field(builder, call.args[0], values[0], name)
    _write(builder, form, address, name, context.cast(builder, values[1], call.args[1], _type_of(form)))


@lower_builtin(operator.is_, StructType, StructType)
def _is_same(context: Any, builder: Any, call: Any, values: Any) -> Any:
    return builder.icmp_unsigned("==", *values)


@lower_getattr_generic(SpanType)
def _get_size(context: Any, builder: Any, kind: SpanType, span: Any, name: str) -> Any:
    return builder.extract_value(span, 1)


def fault(module: Any) -> Any:
    """Where a bounds-checked build leaves its message. Once that is set, every function returns."""
    return module.globals.get("carom_fault") or ir.GlobalVariable(module, ADDRESS, "carom_fault")


def item_address(context: Any, builder: Any, kind: SpanType, span: Any, index: Any) -> Any:
    if checking.get():
        with cgutils.if_unlikely(builder, builder.icmp_unsigned(">=", index, builder.extract_value(span, 1))):
            message = f"An index into a {kind} is out of range in {checking.get()}."
            builder.store(context.insert_const_string(builder.module, message), fault(builder.module))
            context.call_conv.return_exc(builder)
    offset = builder.mul(index, WORD(kind.stride), flags=["nsw"])
    return builder.gep(builder.extract_value(span, 0), [offset], inbounds=True)


@lower_builtin(operator.getitem, SpanType, types.Integer)
def _get_item(context: Any, builder: Any, call: Any, values: Any) -> Any:
    span = call.args[0]
    return _read(builder, span.item, item_address(context, builder, span, *values), span.alias, span.part_stride)


@lower_builtin(operator.setitem, SpanType, types.Integer, types.Any)
def _set_item(context: Any, builder: Any, call: Any, values: Any) -> None:
    span = call.args[0]
    _write(
        builder, span.item, item_address(context, builder, span, *values[:2]), span.alias, values[2], span.part_stride
    )
