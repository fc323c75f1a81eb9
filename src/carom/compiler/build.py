"""Runs the compiler's steps on every core. Each step's result is cached under a key of all that it depends on."""

import json
import multiprocessing
import os
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from importlib.metadata import version
from itertools import product
from pathlib import Path
from typing import Any

from carom.compiler import CompileError, catalogue, linking, machine_code, streams
from carom.compiler.catalogue import Function, digest, symbol
from carom.compiler.machine_code import API, EVENTS, ISLANDS, LANES, PARTS
from carom.compiler.targets import BROWSER, Target
from carom.kernel import elementary
from carom.kernel.dialect import APART, KERNELS
from carom.kernel.loader import PACKAGE, WEB, file_name, source_hash

_MOST_WORKERS = 8
_LOWERING = ("catalogue", "lowering", "memory", "operations", "../kernel/structs")
_CODE_GENERATION = ("browsers", "machine_code", "targets")


def _tools_key(modules: tuple[str, ...]) -> str:
    sources = [(PACKAGE / "compiler" / f"{module}.py").read_bytes() for module in modules]
    return digest(sources, sys.version, version("numba"), version("llvmlite"))


@cache
def _functions() -> dict[str, Function]:
    """Workers are told functions by name, as an entry's can't be pickled."""
    catalogue.entries()
    return {symbol(function): function for function in KERNELS}


def _lower(name: str, checked: bool) -> bytes:
    from carom.compiler import lowering

    return lowering.lower(_functions()[name], checked)


def _unit(part: str, names: list[str], lowered: list[Path], target: Target, variant: str) -> bytes:
    entries = [_functions()[name] for name in names]
    return machine_code.unit(part, entries, (path.read_bytes() for path in lowered), target, variant)


def _part_of(function: Function, variant: str) -> str:
    """Parts repeat the small kernels that they share, and on the web size matters more than the time to build."""
    name = symbol(function)
    if variant == WEB:
        return EVENTS
    return API if name.startswith("api.") else ISLANDS if name.startswith("resolve.island") else EVENTS


def _write(path: Path, content: bytes) -> None:
    """Whole or not at all, as other processes may look at any time."""
    draft = path.with_name(f"{path.name}.{os.getpid()}")
    draft.write_bytes(content)
    draft.replace(path)


def _make(path: Path, step: Callable[..., bytes], *arguments: Any) -> str:
    """Returns what is wrong with the source, if anything."""
    try:
        if not path.exists():  # another build may have got there first
            _write(path, step(*arguments))
    except CompileError as error:
        return str(error)
    return ""


def _make_all(step: Callable[..., bytes], jobs: dict[Path, tuple[Any, ...]]) -> None:
    missing: list[Any] = [(path, step, *arguments) for path, arguments in jobs.items() if not path.exists()]
    if len(missing) < 2:
        faults = [_make(*job) for job in missing]
    else:
        context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
        with ProcessPoolExecutor(min(len(missing), os.cpu_count() or 1, _MOST_WORKERS), context) as pool:
            faults = [future.result() for future in [pool.submit(_make, *job) for job in missing]]
    if any(faults):
        raise CompileError("\n\n".join(dict.fromkeys(filter(None, faults))))


def _lower_all(functions: list[Function], checked: bool, store: Path) -> dict[Function, Path]:
    tools = _tools_key(_LOWERING)
    paths = {each: store / f"{digest(tools, checked, catalogue.function_key(each))}.bc" for each in functions}
    if not all(path.exists() for path in paths.values()):
        from carom.compiler import lowering  # Numba takes longer to start than a cached build takes

        lowering.prepare()
        _make_all(_lower, {path: (symbol(function), checked) for function, path in paths.items()})
    return paths


def build(folder: Path, target: Target, variants: list[str], store: Path, checked: bool, sources: str) -> None:
    """Put a library for each variant in the folder, with the hashes. The store keeps the steps' results."""
    for made in (folder, store):
        made.mkdir(parents=True, exist_ok=True)
    entries, hashes = catalogue.entries(), catalogue.hashes()
    if source_hash() != sources:
        raise CompileError("The kernel's source has changed since this process imported it. Start it again.")
    implied = [function for function in KERNELS if function.__module__ == elementary.__name__]
    roots = [*(entry.function for entry in entries), *APART, *implied]
    lowered = _lower_all(catalogue.reached_from(roots), checked, store)
    tools = _tools_key(_CODE_GENERATION)
    targets = {variant: BROWSER if variant == WEB else target for variant in variants}
    wanted = {variant: [it for it in entries if it.on_web or variant != WEB] for variant in variants}
    jobs: dict[Path, tuple[Any, ...]] = {}
    objects: dict[str, list[Path]] = {variant: [] for variant in variants}
    for variant, part in product(variants, PARTS):
        group = [
            it.function for it in wanted[variant] if (LANES if it.fuses else _part_of(it.function, variant)) == part
        ]
        shared = [function for function in APART if _part_of(function, variant) == part]
        if not (group or shared):
            continue
        reached = catalogue.reached_from(group + shared + implied, APART)
        names, pieces = list(map(symbol, group)), [lowered[each] for each in reached]
        tuned = "avx2" if variant == "avx512" and part != LANES else variant  # only lanes gain from wider vectors
        key = digest(tools, part, names, list(map(symbol, shared)), [it.name for it in pieces], targets[variant], tuned)
        jobs[store / f"{key}.o"] = part, names, pieces, targets[variant], tuned
        objects[variant].append(store / f"{key}.o")
    _make_all(_unit, jobs)

    _write(folder / "hashes.json", json.dumps(hashes._asdict()).encode())
    for variant, paths in objects.items():
        exports = [machine_code.exported(entry.function) for entry in wanted[variant]]
        contents = [*(path.read_bytes() for path in paths), machine_code.runtime(targets[variant], variant)]
        with tempfile.TemporaryDirectory() as scratch:
            library = Path(scratch, file_name(variant, target.system))
            linking.link(contents, exports, targets[variant], library)
            content = library.read_bytes()
            _write(folder / library.name, streams.packed(content) if variant == WEB else content)
