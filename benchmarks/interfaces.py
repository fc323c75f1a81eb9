"""Every job of jobs.py through each interface, over a sweep of sizes, and beside an earlier release."""

import math
import os
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import ExitStack, contextmanager
from itertools import pairwise
from pathlib import Path

import carom
from benchmarks.jobs import FRAME, FRAMES, JOBS, SAVE, SCENE, TABLE, TRACK
from benchmarks.timing import show
from carom.engine.snapshot import kernel_snapshot
from carom.native.folders import export_c

_HERE = Path(__file__).parent
_WAYS = PYTHON, COMMAND, JAVASCRIPT, C = "Python", "Command line", "JavaScript", "C"
_SWEEP = sorted({round(1.618**power) for power in range(29)})
_KEEPING = os.environ | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(_HERE.parent / "build/bytecode")}
"""An installed package has its bytecode ready."""
_BY_STAGE = sorted(JOBS, key=lambda name: JOBS[name].stage.__name__)
"""Laying out a large stage takes longer than most jobs."""


def _arguments(name, n):
    """Of the command that does a job, if there is one."""
    kick = ["--angle", 30, "--sidespin", 400, "--speed"]
    return {
        **{name: ["run", SAVE, "--until", (1 + FRAMES) * FRAME] for name in ("frames", "swing", "hinges")},
        "scene_file": ["run", SCENE, "--until", FRAME],
        "export": ["export", SAVE, "-o", "game"],
        "simulate": n == 1 and ["shot", *kick, 25],
        "simulate_many": ["batch", TABLE, "--ball", "soccer", "-o", "out.csv"],
        "aim": n == 1 and ["aim", "--target", 20, 0, 1, "--speed", 25],
        "fit": ["fit", TRACK, "--ball", "soccer"],
        "odds": ["odds", *kick, 25, "--speed-sd", 1, "--within", 3, "--shots", n],
    }.get(name)


@contextmanager
def _timer(python=sys.executable):
    """Gives the seconds of a job by one way. Python must be asked first, as it lays out the stage."""
    with tempfile.TemporaryDirectory() as folder, ExitStack() as processes:
        earlier, servers, lacked, snapped = ["--earlier"] * (python != sys.executable), {}, set(), None

        def start(way):
            if way == C:
                export_c(folder)
                build = [_HERE / "jobs.c", "-O2", "-I.", "-L.", "-lcarom", "-Wl,-rpath,.", "-o", "jobs"]
                subprocess.run([python, "-m", "ziglang", "cc", *build], check=True, cwd=folder)
            program = {
                PYTHON: [python, "-P", _HERE / "jobs.py"],
                JAVASCRIPT: ["node", _HERE / "jobs.mjs"],
                C: ["./jobs"],
            }
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
            return processes.enter_context(subprocess.Popen([*program[way], *earlier], cwd=folder, **pipes))

        def seconds(way, name, n, patience):
            nonlocal snapped
            if name in lacked:
                return math.nan
            if way == COMMAND:
                if not (arguments := _arguments(name, n)):
                    return math.nan
                command, began = [python, "-m", "carom", *map(str, arguments)], time.perf_counter()
                failed = subprocess.run(
                    command, check=not earlier, capture_output=True, cwd=folder, env=_KEEPING
                ).returncode
                return math.nan if failed else time.perf_counter() - began
            if way == C and snapped != (snapped := (JOBS[name].stage, n)):
                world = carom.World.load(folder / SAVE)
                Path(folder, "stage.bin").write_bytes(kernel_snapshot(world._live.core))
            server = servers[way] = servers.get(way) or start(way)
            print(name, n, patience * (5 if way == JAVASCRIPT else 1), file=server.stdin, flush=True)  # for its JIT
            if math.isnan(took := float(server.stdout.readline())) and way == PYTHON:
                lacked.add(name)
            return took

        yield seconds


def _print_table(headings, rows):
    """In Markdown. A cell that is a list has a figure for each size."""
    for cells in (headings, ["---"] * len(headings), *rows):
        print("|", " | ".join(it if isinstance(it, str) else "; ".join(filter(None, it)) for it in cells), "|")


def _print_small_and_large(ways, text_of):
    cells = defaultdict(list)
    for size in ("small", "large"):
        for name in _BY_STAGE:
            for way in ways:
                cells[name, way].append(text_of(way, name, getattr(JOBS[name], size)))
    rows = [
        [f"`{name}`", f"{job.small:,}; {job.large:,}", *(cells[name, it] for it in ways)] for name, job in JOBS.items()
    ]
    _print_table(["Job", "Sizes", *ways], [row for row in rows if any(map(any, row[2:]))])


def _time(seconds):
    unit, scale = ("s", 1) if seconds >= 0.995 else ("ms", 1e3) if seconds >= 995e-6 else ("µs", 1e6)
    return "" if math.isnan(seconds) else f"{float(f'{seconds * scale:.2g}'):g} {unit}"


def interfaces():
    """Each job, small and large, through each interface"""
    with _timer() as seconds:
        _print_small_and_large(_WAYS, lambda *job: _time(seconds(*job, 0.03)))


def _worst_jump(costs):
    jumps = [(more / less, small, large) for (large, more), (small, less) in pairwise(costs)]
    return "" if math.isnan(costs[0][1]) else "{:.1f}x from {:,} to {:,}".format(*max(jumps))


def sizes():
    """The worst rise in a job's cost for each item, from one size to the next"""
    costs, ways = defaultdict(list), (PYTHON, JAVASCRIPT, C)
    with _timer() as seconds:
        for n in reversed(_SWEEP):  # the large ones warm up Node
            for name in (name for name in _BY_STAGE if n <= JOBS[name].large):
                for way in ways:
                    costs[name, way].append((n, seconds(way, name, n, 0.003) / n))
    _print_table(["Job", *ways], [[f"`{name}`", *(_worst_jump(costs[name, way]) for way in ways)] for name in JOBS])


def release():
    """Each job's time as a multiple of an earlier release's"""
    if "RELEASE_PYTHON" not in os.environ:
        show("The release", "set RELEASE_PYTHON to its environment's python")
        return
    with _timer() as now, _timer(os.environ["RELEASE_PYTHON"]) as then:

        def ratio(*job):
            if math.isnan(theirs := then(*job, 0.01)):
                return ""
            return f"{min(now(*job, 0.01), now(*job, 0.01)) / min(theirs, then(*job, 0.01)):.2f}"

        _print_small_and_large((PYTHON, COMMAND, JAVASCRIPT), ratio)
