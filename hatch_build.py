"""Compiles the engine into the wheel. CAROM_TARGET names another system to build for, such as windows-x64."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class EngineHook(BuildHookInterface):
    def initialize(self, version, build_data):
        self._scratch = tempfile.TemporaryDirectory()
        if version == "editable":  # a checkout compiles after each edit, so it keeps the compiler
            build_data["dependencies"] += self.metadata.core.optional_dependencies["compiler"]
            return
        source, scratch = str(Path(self.root, "src")), Path(self._scratch.name)
        paths = os.pathsep.join(filter(None, [source, os.environ.get("PYTHONPATH")]))
        store = Path(os.environ.get("CAROM_BUILD_DIR") or scratch, "steps")
        command = [sys.executable, "-B", "-m", "carom.compiler", scratch / "engine", "--store", store]
        if target := os.environ.get("CAROM_TARGET"):
            command += ["--target", target]
        tag = subprocess.check_output(command, env=os.environ | {"PYTHONPATH": paths}, text=True).strip()
        build_data.update(pure_python=False, tag=f"py3-none-{tag}")
        for path in (scratch / "engine").glob("*.*"):
            build_data["force_include"][str(path)] = f"carom/compiled/{path.name}"

    def finalize(self, version, build_data, artifact_path):
        self._scratch.cleanup()
