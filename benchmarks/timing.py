"""Timing and printing."""

import time
from importlib.util import find_spec
from statistics import median

FRAME = 1 / 60


def seconds(work, repeats=7):
    """The median time of a call, after one that warms it up."""
    work()
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return median(times)


def show(name, *columns):
    print(f"  {name:<34}" + "".join(f"{column:<26}" for column in columns).rstrip(), flush=True)


def installed(module):
    if find_spec(module) is None:
        show(module, "not installed")
        return False
    return True
