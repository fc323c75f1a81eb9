"""python -m carom.compiler [FOLDER] builds the engine's libraries, and prints the tag of a wheel for them."""

import argparse
import gc
import sys
from importlib.util import find_spec
from pathlib import Path

from carom.compiler import CompileError
from carom.compiler.targets import TARGETS, host
from carom.kernel.loader import CPU_FEATURES, WEB, build_folder, build_root, file_name, source_hash

_TOOLS = ("numba", "ziglang", "filelock")


def _build(options: argparse.Namespace) -> None:
    if missing := [tool for tool in _TOOLS if not find_spec(tool)]:
        raise CompileError(f"Compiling needs {', '.join(missing)}. In a checkout, run: pip install -e .")
    from filelock import FileLock

    from carom.compiler.build import build

    target = TARGETS[options.target or host()]
    variants = options.variant or [*target.variants, WEB]
    if not options.folder:
        if options.target:
            raise CompileError("Name a folder for another target's libraries.")
        options.sources = source_hash()
        options.folder = build_folder(options.sources, options.checked)
    options.folder.mkdir(parents=True, exist_ok=True)
    with FileLock(options.folder / "lock"):
        if options.sources:
            variants = [each for each in variants if not (options.folder / file_name(each)).exists()]
        if variants:
            build(options.folder, target, variants, options.store, options.checked, options.sources or source_hash())
    print(target.wheel_tag)


def main() -> None:
    parser = argparse.ArgumentParser("python -m carom.compiler", description="Build the engine's libraries.")
    parser.add_argument("folder", type=Path, nargs="?", help="by default, where this checkout looks for them")
    parser.add_argument("--target", choices=TARGETS, help="this machine's by default")
    parser.add_argument("--variant", choices=[*CPU_FEATURES, WEB], action="append", help="all by default")
    parser.add_argument("--checked", action="store_true", help="check each index into a span")
    parser.add_argument("--store", type=Path, default=build_root() / "steps", help="where the steps' results are kept")
    parser.add_argument("--sources", help="build only what is missing, and only if the sources have this hash")
    gc.disable()  # the process is short, and collecting would take a tenth of it
    try:
        _build(parser.parse_args())
    except (CompileError, OSError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
