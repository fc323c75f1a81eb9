"""Lowers one kernel to LLVM's IR with Numba, for no target in particular.

A call needs only the callee's annotations, so functions are lowered apart: side by side, and again only after a change.
This uses Numba's internals, as its public interface would optimise every function with all of its callees.
"""

import inspect
import linecache
import re
import traceback
from collections.abc import Callable
from functools import cache
from types import CodeType, FunctionType
from typing import Any

import llvmlite.binding as llvm
from llvmlite import ir
from numba import types
from numba.core import cgutils, codegen, compiler, errors, registry, typed_passes, untyped_passes
from numba.core.compiler_machinery import PassManager
from numba.core.typing.templates import AbstractTemplate, infer_global, signature
from numba.extending import lower_builtin

from carom.compiler import CompileError
from carom.compiler.catalogue import Function, globals_of, hints_of, is_named_tuple, symbol
from carom.compiler.memory import ADDRESS, checking, fault, numba_type, typed
from carom.compiler.operations import call
from carom.kernel.dialect import KERNELS

_PASSES = (
    untyped_passes.TranslateByteCode,
    untyped_passes.FixupArgs,
    untyped_passes.IRProcessing,
    untyped_passes.ReconstructSSA,
    typed_passes.NopythonTypeInference,
    typed_passes.PreLowerStripPhis,
    typed_passes.IRLegalization,
    typed_passes.AnnotateTypes,
    typed_passes.NativeLowering,
    typed_passes.NoPythonBackend,
)
# What becomes plain instructions, with one meaning, on every target. Anything else would need a C library.
_PORTABLE = re.compile(
    r"fused(_four)?|runtime\.\w+"
    r"|llvm\.(sqrt|fabs|copysign|fptosi\.sat|is\.fpclass|mem(cpy|move|set)|prefetch|assume|lifetime|expect"
    r"|experimental\.noalias|abs|[su]m(in|ax)|ct(pop|lz|tz)|\w+\.with\.overflow)(\..*)?"
)


class _Pipeline(compiler.CompilerBase):
    """Numba's, without the passes for what kernels don't have."""

    def define_pipelines(self) -> list[Any]:
        passes = PassManager("nopython")
        for each in _PASSES:
            passes.add_pass(each)
        passes.finalize()
        return [passes]


class _Collector(codegen.JITCodeLibrary):
    """Takes the IR that Numba makes, and does nothing with it."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.modules: list[Any] = []

    def add_ir_module(self, module: Any) -> None:
        self.modules.append(module)

    def finalize(self) -> None:
        self._finalized = True


def _signature(function: Function) -> Any:
    arguments, result = hints_of(function)
    return signature(numba_type(result), *map(numba_type, arguments))


def _declare(key: Any, declared: Callable[[], Any], original: Any, emit: Callable[..., Any]) -> None:
    """Calls to `key` get one signature, to which arguments are converted. Keywords and defaults are the original's."""
    typed = cache(lambda: declared().replace(pysig=inspect.signature(original)))

    class Template(AbstractTemplate):
        def generic(self, arguments: Any, keywords: Any) -> Any:
            typed().pysig.bind(*arguments, **keywords)
            return typed()

    Template.key = key
    infer_global(key, types.Function(Template))
    lower_builtin(key, types.VarArg(types.Any))(emit)


def _declare_kernel(function: Function) -> None:
    def emit(context: Any, builder: Any, given: Any, values: Any) -> Any:
        result = call(builder, symbol(function), context.get_value_type(given.return_type), *values)
        if checking.get():
            with cgutils.if_unlikely(builder, cgutils.is_not_null(builder, builder.load(fault(builder.module)))):
                context.call_conv.return_exc(builder)
        return result

    _declare(function, lambda: _signature(function), function, emit)


@cache
def _constructor(named: Any) -> Function:
    """Stands in for a named tuple's class. Numba's own would take the fields' types from the arguments."""

    def construct() -> None: ...

    kind = numba_type(named)
    _declare(
        construct,
        lambda: signature(kind, *kind),
        named,
        lambda context, builder, _, values: context.make_tuple(builder, kind, values),
    )
    return construct


@cache
def prepare() -> None:
    """Do what every function needs, so that forked workers needn't each."""
    for function in KERNELS:
        _declare_kernel(function)
    typing = registry.cpu_target.typing_context
    typing.refresh()
    registry.cpu_target.target_context.refresh()
    # Numba tries each of its rules again for every operator in the source, which is a fifth of all its work.
    resolve = typing.resolve_function_type
    remembered = cache(lambda function, arguments, keywords: resolve(function, arguments, dict(keywords)))
    typing.resolve_function_type = lambda function, arguments, keywords: remembered(
        function, tuple(arguments), tuple(dict(keywords).items())
    )


def lower(function: Function, checked: bool) -> bytes:
    """Bitcode that defines `symbol(function)`, which takes and returns plain values."""
    prepare()
    try:
        return _lowered(function, checked)
    except (errors.NumbaError, TypeError, NotImplementedError) as error:
        raise CompileError(_explained(function, error)) from None


def _explained(function: Function, error: Exception) -> str:
    """The line at fault, and Numba's message without the rules that it tried and the passes that it was in."""
    path, line = function.__code__.co_filename, function.__code__.co_firstlineno
    # Only some of Numba's errors have a place. For the others, the instruction that it was at does.
    frames = [frame.f_locals for frame, _ in traceback.walk_tb(error.__traceback__)]
    for owner in [*(frame.get("inst") or frame.get("constraint") for frame in frames), error]:
        place: Any = getattr(owner, "loc", None)
        if getattr(place, "filename", None) == path:
            line = place.line
    text = re.sub(r"^Failed in nopython mode.*\n", "", str(error))
    cause = re.split(r"\n\s*(?:File \"|During:|There are \d+ candidate)|: \S* ?%", text)[0]
    source = linecache.getline(path, line).strip()
    return f"{path}:{line}: {function.__name__} can't be compiled.\n    {source}\n{' '.join(cause.split())}"


def _lowered(function: Function, checked: bool) -> bytes:
    if any(isinstance(constant, CodeType) for constant in function.__code__.co_consts):
        raise TypeError("Kernels have no inner functions, lambdas or comprehensions.")
    checking.set(symbol(function) if checked else "")
    typed.set(not symbol(function).startswith(("api.", "schedule.readout.are_zeros")))  # these see structs as words
    constructors = {name: _constructor(value) for name, value in globals_of(function).items() if is_named_tuple(value)}
    source = FunctionType(function.__code__, function.__globals__ | constructors)
    flags, context = compiler.Flags(), registry.cpu_target.target_context
    flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = flags.no_rewrites = flags.forceinline = True
    flags.error_model, flags.nrt = "numpy", False
    library, declared = _Collector(context.codegen(), function.__name__), _signature(function)
    typing = registry.cpu_target.typing_context
    result = compiler.compile_extra(
        typing, context, source, declared.args, declared.return_type, flags, {}, library, _Pipeline
    )
    (module,) = library.modules
    _wrap(context, module, function, result.fndesc, declared)
    return _tidied(module, library, symbol(function))


def _wrap(context: Any, module: Any, function: Function, description: Any, declared: Any) -> None:
    """Hide Numba's way of calling, which returns a status and passes results through memory."""
    kind = ir.FunctionType(context.get_value_type(declared.return_type), map(context.get_value_type, declared.args))
    wrapper = cgutils.get_or_insert_function(module, kind, symbol(function))
    wrapper.attributes.add("nounwind")
    if KERNELS[function]:
        wrapper.attributes.add("alwaysinline")
    builder = ir.IRBuilder(wrapper.append_basic_block())
    inner = module.get_global(description.mangled_name)
    status, result = context.call_conv.call_function(builder, inner, declared.return_type, declared.args, wrapper.args)
    if checking.get():
        unexplained = builder.and_(status.is_error, cgutils.is_null(builder, builder.load(fault(module))))
        with cgutils.if_unlikely(builder, unexplained):
            message = f"An index into a tuple is out of range, or an assertion fails, in {checking.get()}."
            builder.store(context.insert_const_string(module, message), fault(module))
    builder.ret(ADDRESS(None) if declared.return_type == types.none else result)


def _tidied(module: Any, library: Any, name: str) -> bytes:
    """Join the helpers that Numba compiled for a module, and run the passes that don't depend on a target."""
    parsed = llvm.parse_assembly(str(module))
    for helper in dict.fromkeys(library._linking_libraries):
        parsed.link_in(helper._get_module_for_linking(), preserve=True)
    for value in (*parsed.functions, *parsed.global_variables):
        if not value.is_declaration and value.name != name:
            value.linkage = "internal"
    passes = llvm.create_new_module_pass_manager()
    passes.add_always_inliner_pass()
    passes.add_sroa_pass()
    passes.add_simplify_cfg_pass()
    passes.add_global_dead_code_eliminate_pass()
    passes.run(parsed, llvm.create_pass_builder(library.codegen._tm, llvm.create_pipeline_tuning_options(0)))
    kernels = set(map(symbol, KERNELS))
    called = [each.name for each in parsed.functions if each.is_declaration and each.name not in kernels]
    called += re.findall(r"= (frem) ", str(parsed))
    if foreign := sorted({each for each in called if not _PORTABLE.fullmatch(each)}):
        raise TypeError(
            f"It needs {', '.join(foreign)}, which would differ between machines. Of `math`, kernels have only sqrt, "
            "copysign, isfinite, isnan, isinf and what is in kernel/elementary.py, and they have no % or // of floats."
        )
    return bytes(parsed.as_bitcode())
