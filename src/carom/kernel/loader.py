"""Finds the compiled engine that suits this processor, and calls into it.

An installed package holds its libraries. A checkout builds each when it is first needed, under a hash of the sources.
"""

import ctypes
import hashlib
import json
import os
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from numpy._core._multiarray_umath import __cpu_features__  # type: ignore[import-not-found, unused-ignore]

from carom.model.errors import CaromError

PACKAGE = Path(__file__).parent.parent
WEB = "wasm"
_SHIPPED = PACKAGE / "compiled"
_AVX2 = ("AVX2", "FMA3")
CPU_FEATURES = {
    "baseline": (),
    "avx2": _AVX2,
    "avx512": (*_AVX2, "AVX512F", "AVX512CD", "AVX512BW", "AVX512DQ", "AVX512VL"),
}
"""What each variant needs, from the slowest to the fastest."""
_C_TYPES = {float: ctypes.c_double, int: ctypes.c_int64, bool: ctypes.c_bool, None: None}
_CHECKED = os.environ.get("CAROM_BOUNDSCHECK", "0") not in ("", "0")
_PREBUILT = _SHIPPED.is_dir() and not _CHECKED


class EngineError(CaromError):
    """The compiled engine can't be built or loaded."""


class Hashes(NamedTuple):
    """Neither changes with a comment, a docstring or the machine."""

    layout: str  # of every struct's fields
    code: str  # of the kernel's source


def source_hash() -> str:
    """Changes with any byte that a build depends on."""
    digest = hashlib.sha256()
    for path in sorted([*(PACKAGE / "kernel").rglob("*.py"), *(PACKAGE / "compiler").rglob("*.py")]):
        digest.update(path.relative_to(PACKAGE).as_posix().encode() + b"\0" + path.read_bytes() + b"\0")
    return digest.hexdigest()[:16]


SOURCE_HASH = "" if _PREBUILT else source_hash()
"""Taken on import, so that a later edit can't pair new machine code with this process's structs."""


def supported_cpus() -> list[str]:
    """The variants that this processor runs, the best last."""
    return [name for name, needs in CPU_FEATURES.items() if all(__cpu_features__.get(feature) for feature in needs)]


@cache
def chosen_cpu() -> str:
    supported = supported_cpus()
    name = os.environ.get("CAROM_CPU") or supported[-1]
    if name not in supported:
        fault = "which this processor can't run" if name in CPU_FEATURES else "which is unknown"
        raise EngineError(f"CAROM_CPU is {name!r}, {fault}. Unset it, or choose from: {', '.join(supported)}.")
    return name


def file_name(variant: str, system: str = sys.platform) -> str:
    suffix = {"win32": "dll", "darwin": "dylib"}.get(system, "so")
    return "engine.wasm.packed" if variant == WEB else f"engine-{variant}.{suffix}"


def build_root() -> Path:
    return Path(os.environ.get("CAROM_BUILD_DIR") or PACKAGE.parent.parent / "build").absolute()


def build_folder(sources: str, checked: bool) -> Path:
    return build_root() / (sources + "-checked" * checked)


def compiled_file(variant: str) -> Path:
    """The library for a processor, or compressed for the web."""
    if _PREBUILT:
        return _SHIPPED / file_name(variant)
    checked = _CHECKED and variant != WEB
    path = build_folder(SOURCE_HASH, checked) / file_name(variant)
    if not path.exists():
        _build([str(path.parent), "--variant", variant, "--sources", SOURCE_HASH, *["--checked"] * checked])
    return path


def _build(arguments: list[str]) -> None:
    """Compile in another process, which keeps the compiler out of this one."""
    import logging
    import subprocess

    logging.getLogger("carom").info("Compiling the engine, as its source has changed.")
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(PACKAGE.parent), *filter(None, sys.path)])}
    command = [sys.executable, "-P", "-m", "carom.compiler", *arguments]
    result = subprocess.run(command, env=environment, capture_output=True, text=True, errors="replace")
    if result.returncode:
        raise EngineError(f"The engine could not be compiled.\n{result.stderr.strip()}")


@cache
def hashes() -> Hashes:
    """What a snapshot depends on for its meaning."""
    return Hashes(**json.loads(compiled_file(chosen_cpu()).with_name("hashes.json").read_bytes()))


@cache
def library() -> ctypes.CDLL:
    path = compiled_file(chosen_cpu())
    try:
        loaded = ctypes.CDLL(str(path))
    except OSError as error:
        remedy = "Install Carom again" if _PREBUILT else "Delete that file"
        raise EngineError(f"The engine in {path} can't be loaded ({error}). {remedy}.") from None
    if hasattr(loaded, "carom_use_allocator"):  # Python's raw allocator needs no GIL, and tracemalloc sees it
        loaded.carom_use_allocator(ctypes.pythonapi.PyMem_RawCalloc, ctypes.pythonapi.PyMem_RawFree)
    return loaded


def bind(function: Callable[..., Any], source: ctypes.CDLL) -> Callable[..., Any]:
    """The compiled form of an entry."""
    *hints, result = function.__annotations__.values()
    vectors = [issubclass(hint, tuple) for hint in hints]
    code = source[f"carom_{function.__name__}"]
    code.restype = _C_TYPES[result]
    code.argtypes = [
        part
        for hint, vector in zip(hints, vectors, strict=True)
        for part in ([ctypes.c_double] * 3 if vector else [_C_TYPES.get(hint) or ctypes.c_void_p])
    ]
    if _CHECKED:
        code.errcheck = _raise_fault
    if not any(vectors):
        return code
    # Written out, as a loop over the arguments would take longer than most calls.
    names = [f"a{place}" for place in range(len(vectors))]
    passed = ["*" * vector + name for name, vector in zip(names, vectors, strict=True)]
    spread: Callable[..., Any] = eval(f"lambda {', '.join(names)}: code({', '.join(passed)})", {"code": code})
    return spread


def _raise_fault(result: Any, *_: Any) -> Any:
    fault = ctypes.c_char_p.in_dll(library(), "carom_fault")
    if message := fault.value:
        fault.value = None
        raise IndexError(message.decode())
    return result
