"""Joins lowered functions under their entries, and optimises them into an object file for one processor."""

import re
from collections.abc import Iterable
from functools import cache
from typing import Any

import llvmlite.binding as llvm

from carom.compiler import browsers
from carom.compiler.catalogue import Function, hints_of, symbol
from carom.compiler.targets import BROWSER, Processor, Target
from carom.kernel.addresses import SHARED_WORDS
from carom.kernel.dialect import APART
from carom.kernel.vectors import Vec

LANES, API, ISLANDS, EVENTS = PARTS = "lanes", "api", "islands", "events"
"""What is compiled apart, so that an edit costs only its own part. The API is not hot, so it is optimised lightly."""

_INNER = {float: "double", int: "i64", bool: "i1", Vec: "[3 x double]"}
_FUSED = {"fused": ("double", "f64"), "fused_four": ("<4 x double>", "v4f64")}

# What LLVM's code calls on, in place of a C library.
_COPY = """
define hidden ptr @NAME(ptr %to, ptr %from, i64 %size) "no-builtins" nounwind {
start:
  %backward = icmp ugt ptr %to, %from
  br label %test
test:
  %done = phi i64 [0, %start], [%next, %copy]
  %more = icmp ult i64 %done, %size
  br i1 %more, label %copy, label %end
copy:
  %next = add i64 %done, 1
  %mirrored = sub i64 %size, %next
  %at = select i1 %backward, i64 %mirrored, i64 %done
  %source = getelementptr i8, ptr %from, i64 %at
  %target = getelementptr i8, ptr %to, i64 %at
  %byte = load i8, ptr %source
  store i8 %byte, ptr %target
  br label %test
end:
  ret ptr %to
}
"""
_FILL = """
define hidden ptr @memset(ptr %to, i32 %value, i64 %size) "no-builtins" nounwind {
start:
  %byte = trunc i32 %value to i8
  br label %test
test:
  %done = phi i64 [0, %start], [%next, %fill]
  %more = icmp ult i64 %done, %size
  br i1 %more, label %fill, label %end
fill:
  %target = getelementptr i8, ptr %to, i64 %done
  store i8 %byte, ptr %target
  %next = add i64 %done, 1
  br label %test
end:
  ret ptr %to
}
"""
_NATIVE_MEMORY = """
define hidden i64 @runtime.host_allocate(i64 %size) nounwind {
  %calloc = load ptr, ptr @shared
  %block = call ptr %calloc(i64 %size, i64 1)
  %address = ptrtoint ptr %block to i64
  ret i64 %address
}
define hidden i64 @runtime.host_free(i64 %address) nounwind {
  %place = getelementptr i64, ptr @shared, i64 1
  %free = load ptr, ptr %place
  %block = inttoptr i64 %address to ptr
  call void %free(ptr %block)
  ret i64 0
}
define hidden i64 @runtime.copy_words(i64 %to, i64 %from, i64 %words) "no-builtins" nounwind {
start:
  %targets = inttoptr i64 %to to ptr
  %sources = inttoptr i64 %from to ptr
  br label %test
test:
  %done = phi i64 [0, %start], [%next, %copy]
  %more = icmp slt i64 %done, %words
  br i1 %more, label %copy, label %end
copy:
  %source = getelementptr i64, ptr %sources, i64 %done
  %target = getelementptr i64, ptr %targets, i64 %done
  %word = load i64, ptr %source, align 1
  store i64 %word, ptr %target, align 1
  %next = add i64 %done, 1
  br label %test
end:
  ret i64 0
}
"""
_WEB_MEMORY = """
declare i32 @allocate(double) "wasm-import-module"="host" "wasm-import-name"="allocate"
declare void @release(i32) "wasm-import-module"="host" "wasm-import-name"="free"
define hidden i64 @runtime.host_allocate(i64 %size) nounwind {
  %wanted = sitofp i64 %size to double
  %block = call i32 @allocate(double %wanted)
  %address = zext i32 %block to i64
  ret i64 %address
}
define hidden i64 @runtime.host_free(i64 %address) nounwind {
  %block = trunc i64 %address to i32
  call void @release(i32 %block)
  ret i64 0
}
define hidden i64 @runtime.copy_words(i64 %to, i64 %from, i64 %words) nounwind {
  %target = inttoptr i64 %to to ptr
  %source = inttoptr i64 %from to ptr
  %size = mul i64 %words, 8
  call void @llvm.memcpy.p0.p0.i64(ptr %target, ptr %source, i64 %size, i1 false)
  ret i64 0
}
"""
_SHARED = f"""
@shared = internal global [{SHARED_WORDS} x i64] zeroinitializer, align 8
define hidden i64 @runtime.shared_words() nounwind {{
  %address = ptrtoint ptr @shared to i64
  ret i64 %address
}}
"""
# Windows grows a stack only when its pages are touched in order. A large frame asks for that, with its size in rax.
_STACK_PROBE = """
.text; .globl __chkstk; __chkstk:
push %rcx; push %rax; lea 24(%rsp), %rcx
1: sub $4096, %rcx; test %rcx, (%rcx); sub $4096, %rax; jg 1b
pop %rax; pop %rcx; ret
"""


@cache
def _keep_branchless() -> None:
    """The kernel writes `&` and `|` where a branch can't be foreseen, and LLVM would make branches of them again."""
    llvm.set_option("", "--jump-is-expensive")
    llvm.set_option("", "--x86-cmov-converter=false")


@cache
def _machine(target: Target, processor: Processor) -> Any:
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    llvm.initialize_native_asmparser()
    _keep_branchless()
    return llvm.Target.from_triple(target.triple).create_target_machine(
        *processor, opt=3, reloc="static" if target == BROWSER else "pic", codemodel="small"
    )


def exported(entry: Function) -> str:
    return f"carom_{entry.__name__}"


def _door(entry: Function, target: Target) -> str:
    """An entry as a C function. In WebAssembly an int comes and goes as a double, which spares JavaScript a BigInt."""
    hints, result = hints_of(entry)
    outer = {float: "double", int: "double" if target == BROWSER else "i64", bool: "i8", None: "void"}
    parameters, body = [], []
    for place, hint in enumerate(hints):
        given, value = f"%given{place}", f"%value{place}"
        if hint is Vec:
            parameters += [f"double {given}{axis}" for axis in "xyz"]
            body.append(f"{value}x = insertvalue [3 x double] poison, double {given}x, 0")
            body.append(f"{value}y = insertvalue [3 x double] {value}x, double {given}y, 1")
            body.append(f"{value} = insertvalue [3 x double] {value}y, double {given}z, 2")
            continue
        kind = outer.get(hint, "ptr")
        parameters.append(f"{kind} {given}")
        if hint is bool:
            body.append(f"{value} = icmp ne i8 {given}, 0")
        else:
            inner = _INNER.get(hint, "ptr")
            body.append(f"{value} = {'bitcast' if inner == kind else 'fptosi'} {kind} {given} to {inner}")
    kinds, returned = [_INNER.get(hint, "ptr") for hint in hints], _INNER.get(result, "ptr")
    callee = f'{returned} @"{symbol(entry)}"'
    body.append(f"%result = call {callee}({', '.join(f'{kind} %value{place}' for place, kind in enumerate(kinds))})")
    kind = "i32" if result is bool else outer[result]
    if result is not None:
        conversion = "bitcast" if returned == kind else "zext" if result is bool else "sitofp"
        body.append(f"%returned = {conversion} {returned} %result to {kind}")
    body.append("ret void" if result is None else f"ret {kind} %returned")
    lines = [f"declare {callee}({', '.join(kinds)})", f"define {kind} @{exported(entry)}({', '.join(parameters)}) {{"]
    return "\n".join([*lines, *body, "}"])


def _fused(name: str, fuses: bool) -> str:
    kind, suffix = _FUSED[name]
    parameters = f"{kind} %a, {kind} %b, {kind} %c"
    body = (
        f"%sum = call {kind} @llvm.fmuladd.{suffix}({parameters})"
        if fuses
        else f"%product = fmul {kind} %a, %b\n%sum = fadd {kind} %product, %c"
    )
    return f"define {kind} @{name}({parameters}) alwaysinline {{\n{body}\nret {kind} %sum\n}}"


def _parsed(code: str | bytes, machine: Any) -> Any:
    module = llvm.parse_assembly(code) if isinstance(code, str) else llvm.parse_bitcode(code)
    module.triple, module.data_layout = machine.triple, str(machine.target_data)
    return module


def _joined(modules: list[Any]) -> Any:
    """By halves, as each link takes time for all that its target already holds."""
    if len(modules) == 1:
        return modules[0]
    first, second = _joined(modules[: len(modules) // 2]), _joined(modules[len(modules) // 2 :])
    first.link_in(second)
    return first


def _emit(module: Any, machine: Any, *, in_lanes: bool = False, light: bool = False, on_web: bool = False) -> bytes:
    module.verify()
    tuning = llvm.create_pipeline_tuning_options(speed_level=1 if light else 3)
    tuning.loop_vectorization = tuning.loop_unrolling = not light
    # Natively, outside lanes, loading as a vector what was just stored in parts stalls.
    tuning.slp_vectorization = in_lanes or on_web
    builder = llvm.create_pass_builder(machine, tuning)
    builder.getModulePassManager().run(module, builder)
    if on_web:
        module = _parsed(browsers.tuned(str(module)), machine)
    return bytes(machine.emit_object(module))


def unit(part: str, entries: list[Function], lowered: Iterable[bytes], target: Target, variant: str) -> bytes:
    """An object that exports some entries. What they share is optimised once."""
    machine = _machine(target, target.processor(variant))
    fuses = part == LANES
    doors = [_door(entry, target) for entry in entries]
    sources: list[str | bytes] = ["\n".join(doors + [_fused(name, fuses) for name in _FUSED]), *lowered]
    module = _joined([_parsed(code, machine) for code in sources])
    small = {function.name for function in module.functions if b"alwaysinline" in b" ".join(function.attributes)}
    if target == BROWSER:
        module = _parsed(browsers.inlined_where_hot(str(module), small), machine)
    public = {*map(exported, entries), *map(symbol, APART)}
    hot_code = (
        "".join(str(it) for it in module.functions if it.name.startswith(browsers.HOT)) if target == BROWSER else ""
    )
    kept_apart = set(re.findall(r"@\"?([\w.]+)", hot_code)) - small  # a caller would make them hot too
    for function in module.functions:
        if not function.is_declaration and function.name not in public:
            function.linkage = "internal"
        if target == BROWSER and not function.is_declaration and not function.name.startswith(browsers.HOT):
            function.add_function_attribute("optsize")
            function.add_function_attribute("minsize")
            if function.name in kept_apart:
                function.add_function_attribute("noinline")
    return _emit(module, machine, in_lanes=fuses, light=part == API, on_web=target == BROWSER)


def runtime(target: Target, variant: str) -> bytes:
    """An object with all that the units need from outside."""
    parts = ["@carom_fault = global ptr null", _SHARED, _WEB_MEMORY if target == BROWSER else _NATIVE_MEMORY]
    if target.system in (
        "linux",
        "android",
        "win32",
    ):  # WebAssembly has instructions for these, and macOS insists on its library
        parts += [_COPY.replace("NAME", "memcpy"), _COPY.replace("NAME", "memmove"), _FILL]
    if target.system == "win32" and target.is_x86:
        parts += ["@_fltused = global i32 0", *(f'module asm "{line}"' for line in _STACK_PROBE.splitlines())]
    machine = _machine(target, target.processor(variant))
    return _emit(_parsed("\n".join(parts), machine), machine)
