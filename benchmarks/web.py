"""The engine in JavaScript."""

import json
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np

import carom
from benchmarks.timing import show

_ROUNDS = 5


def _native(rack, kicks):
    times, events = [], 0
    for velocity in kicks:
        world = rack.copy()
        world.kick("cue", velocity)
        start = time.perf_counter()
        events += len(world.run())
        times.append(time.perf_counter() - start)
    return np.median(times), events


def node_break():
    """The same 200 breaks to rest, from Python and from Node"""
    if not shutil.which("node"):
        show("Node", "not installed")
        return
    rack, kicks = carom.billiards.rack(seed=0), [(12, y, 0) for y in np.linspace(-0.2, 0.2, 200)]
    rounds = []
    with tempfile.TemporaryDirectory() as folder:
        rack.export(folder)
        command = ["node", Path(__file__).with_name("node_break.mjs"), folder, json.dumps(kicks)]
        for _ in range(_ROUNDS):  # taking turns spreads a busy spell of the machine over both
            native, events = _native(rack, kicks)
            first, warm, their_events = json.loads(subprocess.check_output(command))
            assert their_events == events
            rounds.append((native, warm, first))
    native, warm, first = np.median(rounds, axis=0)
    show("Python", f"{native * 1e3:.2f} ms")
    show("Node", f"{warm * 1e3:.2f} ms", f"{warm / native:.2f}x")
    show("Node, in its first 200", f"{first * 1e3:.2f} ms", f"{first / native:.2f}x")
