"""What the kernel holds, and keys that change whenever a part of it would compile differently."""

import ast
import hashlib
from collections.abc import Callable, Container, Iterable, Iterator
from importlib import import_module
from types import CodeType, FunctionType, ModuleType
from typing import Any, get_args, get_origin

import numpy as np

from carom.compiler import CompileError
from carom.kernel.dialect import ENTRIES, KERNELS, Entry
from carom.kernel.loader import PACKAGE, Hashes
from carom.kernel.structs import Form, Struct, form_of
from carom.kernel.vectors import Vec

Function = Callable[..., Any]
_SOURCES = sorted((PACKAGE / "kernel").rglob("*.py"), key=lambda path: path.parts)


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:24]


def symbol(function: Function) -> str:
    return f"{function.__module__.removeprefix('carom.kernel.')}.{function.__qualname__}"


def hints_of(function: Function) -> tuple[list[Any], Any]:
    """The annotations of the arguments, and of the result."""
    *arguments, result = function.__annotations__.values() or [None]
    if "return" not in function.__annotations__ or len(arguments) != function.__code__.co_argcount:
        place = f"{function.__code__.co_filename}:{function.__code__.co_firstlineno}"
        raise CompileError(f"{place}: {function.__name__} must annotate its result and every argument.")
    return arguments, result


def is_struct(hint: Any) -> bool:
    return isinstance(hint, type) and issubclass(hint, Struct)


def is_named_tuple(hint: Any) -> bool:
    return isinstance(hint, type) and issubclass(hint, tuple) and hasattr(hint, "_fields")


def entries() -> list[Entry[Any]]:
    """Import all of the kernel, and check that each entry can be called from outside."""
    for path in _SOURCES:
        import_module(".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__"))
    names = [entry.function.__name__ for entry in ENTRIES]
    for entry, name in zip(ENTRIES, names, strict=True):
        arguments, result = hints_of(entry.function)
        if names.count(name) > 1:
            raise CompileError(f"Two entries are named {name}.")
        if not all(hint in (int, float, bool, Vec) or is_struct(hint) for hint in arguments):
            raise CompileError(f"The entry {name} may take only structs, ints, floats, bools and vectors.")
        if result not in (None, int, float, bool):
            raise CompileError(f"The entry {name} may return only None, an int, a float or a bool.")
    return sorted(ENTRIES, key=lambda entry: entry.function.__name__)


def _codes(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _codes(constant)


def _names(function: Function) -> list[str]:
    """Every global and attribute that a function's code mentions."""
    return sorted({name for code in _codes(function.__code__) for name in code.co_names})


def globals_of(function: Function) -> dict[str, Any]:
    return {name: function.__globals__[name] for name in _names(function) if name in function.__globals__}


def reached_from(roots: Iterable[Function], avoiding: Container[Function] = ()) -> list[Function]:
    """The functions, and all the kernels that they may call without going through one to avoid."""
    found = list(dict.fromkeys(roots))
    for function in found:
        values = list(globals_of(function).values())
        modules = [vars(value) for value in values if isinstance(value, ModuleType)]
        for value in values + [module.get(name) for module in modules for name in _names(function)]:
            if isinstance(value, FunctionType) and value in KERNELS and value not in found and value not in avoiding:
                found.append(value)
    return sorted(found, key=symbol)


def function_key(function: Function) -> str:
    """Covers the function's code, the constants and fields that it names, and the signatures of what it calls."""
    names = _names(function)

    def stored(form: Form) -> Any:
        return described(form.kind), form.dtype.itemsize, form.inline, form.pointer, form.item and stored(form.item)

    def described(value: Any) -> Any:
        if is_struct(value):
            fields = [(name, value.offsets[name], stored(value.layout[name])) for name in names if name in value.layout]
            return value.__name__, fields
        if get_origin(value) is tuple:
            return described(get_args(value))
        if get_origin(value):
            return stored(form_of(value))
        if is_named_tuple(value):
            return value.__name__, value._fields, described((*value.__annotations__.values(), value._field_defaults))
        if isinstance(value, FunctionType):
            hints = value.__annotations__ if value in KERNELS else {}
            return symbol(value), value in KERNELS, list(hints), described((*hints.values(), value.__defaults__))
        if isinstance(value, ModuleType | type):
            members = {name: vars(value)[name] for name in names if name in vars(value)}
            members = {name: member for name, member in members.items() if not isinstance(member, ModuleType)}
            return value.__name__, list(members), described(tuple(members.values()))
        if isinstance(value, tuple):
            return type(value).__name__, getattr(value, "_fields", ()), [described(item) for item in value]
        if isinstance(value, np.ndarray):
            return value.dtype.str, value.shape, value.tobytes()
        return value.co_name if isinstance(value, CodeType) else repr(value)

    codes = [(code.co_code, code.co_names, described(code.co_consts)) for code in _codes(function.__code__)]
    used = {name: described(value) for name, value in globals_of(function).items()}
    return digest(described(function), KERNELS[function], codes, used)


def structs() -> list[type[Struct]]:
    return sorted(Struct.__subclasses__(), key=lambda struct: struct.__name__)


def _form_text(form: Form) -> str:
    return f"{form.kind.__name__} {form.inline} {form.pointer} [{_form_text(form.item) if form.item else ''}]"


def bare_code(source: str) -> str:
    """Source without its comments, docstrings and formatting."""
    tree = ast.parse(source)
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
            node.body = [
                line for line in node.body if not (isinstance(line, ast.Expr) and isinstance(line.value, ast.Constant))
            ]
    return ast.unparse(tree)


def hashes() -> Hashes:
    fields = [(struct.__name__, name, _form_text(form)) for struct in structs() for name, form in struct.layout.items()]
    code = [bare_code(path.read_text("utf-8")) for path in _SOURCES if path.name != "loader.py"]
    return Hashes(digest(fields)[:16], digest(code)[:16])
