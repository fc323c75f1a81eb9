"""A fit that is kept up to date as a tracker adds points."""

import time

import numpy as np

import carom
from benchmarks.timing import show

FIRST = 10
FLIGHTS = {
    "football": ("soccer", carom.Launch.aimed(22, 25, sidespin_rpm=300), 3.0, 0.01),
    "table tennis": ("table-tennis", carom.Launch.aimed(7, 8, backspin_rpm=-2000, position=(0, 0, 0.3)), 0.55, 0.002),
}


def _milliseconds(ball, times, track, *, resume, errors=False):
    result, spent = carom.fit(ball, times[:FIRST], track[:FIRST]), []
    for count in range(FIRST + 1, len(times) + 1):
        start = time.process_time()
        result = carom.fit(ball, times[:count], track[:count], start=result if resume else None)
        _ = errors and result.errors
        spent.append(1e3 * (time.process_time() - start))
    return spent


def tracking():
    """A fit for each new point, from the 11th to the 100th and through a bounce (the target is 2 ms with start=)"""
    for name, (ball, launch, duration, noise) in FLIGHTS.items():
        times = np.linspace(0, duration, 100)
        track = carom.simulate(ball, launch).sample(times).position + np.random.default_rng(0).normal(
            0, noise, (100, 3)
        )
        for label, resume, errors in (("start=", True, False), ("with errors", True, True), ("afresh", False, True)):
            spent = _milliseconds(ball, times, track, resume=resume, errors=errors)
            show(
                f"{name}, {label}",
                f"median {np.median(spent):.1f} ms",
                f"mean {np.mean(spent):.1f} ms",
                f"worst {max(spent):.0f} ms",
            )
