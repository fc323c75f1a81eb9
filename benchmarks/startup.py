"""Whole processes: time to the first result, and memory."""

import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.timing import seconds, show

CAROM = [sys.executable, "-m", "carom"]
_SHOT = "import carom; carom.simulate('soccer', carom.Launch.aimed(25, 30)).carry"
_WORLD = "import carom; world = carom.billiards.rack(); world.kick('cue', (12, 0, 0)); world.run()"


def first_results():
    """A new process, to its first result"""
    with tempfile.TemporaryDirectory() as folder:
        shot = [*CAROM, "shot", "--speed", "90km/h", "--angle", "30", "--sidespin", "400"]
        commands = {
            "a shot": [sys.executable, "-c", _SHOT],
            "a pool break": [sys.executable, "-c", _WORLD],
            "carom shot": shot,
            "carom shot --plot": [*shot, "--plot", f"{folder}/kick.png"],
        }
        for name, command in commands.items():
            run = partial(subprocess.run, command, check=True, capture_output=True)
            run()  # a checkout may have to compile
            show(name, f"{seconds(run, 5):.2f} s")


def batch_memory():
    """carom batch on 10 million rows, CSV to CSV"""
    # A child's peak counts its parent's size at the fork, so a small go-between starts it.
    measure = "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True, capture_output=True);"
    measure += "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    random = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as folder:
        launches = Path(folder, "launches.csv")
        columns = {"speed": random.uniform(10, 35, 10**7), "elevation_deg": random.uniform(5, 60, 10**7)}
        pl.DataFrame(columns).write_csv(launches, float_precision=4)
        start = time.perf_counter()
        command = [*CAROM, "batch", launches, "--ball", "soccer", "-o", Path(folder, "out.csv")]
        peak = int(subprocess.check_output([sys.executable, "-c", measure, *command]))
        megabytes = peak / (1e6 if sys.platform == "darwin" else 1e3)
        show("Carom", f"{megabytes:.0f} MB at most", f"{time.perf_counter() - start:.0f} s")
