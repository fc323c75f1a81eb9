"""Runs the benchmarks, and prints ratios from this one run."""

import argparse
import os
import platform

import carom
from benchmarks import (
    courses,
    executors,
    flights,
    frames,
    gas,
    interfaces,
    many,
    mechanisms,
    piles,
    queries,
    startup,
    tracking,
    web,
    worlds,
)

BENCHMARKS = {
    "batch": flights.batch,
    "presets": flights.presets,
    "shot": flights.single_shot,
    "solvers": flights.solvers,
    "tracking": tracking.tracking,
    "executors": executors.executors,
    "break": worlds.pool_break,
    "node": web.node_break,
    "peers": web.node_peers,
    "copy": worlds.copies,
    "tries": many.tries,
    "tables": many.tables,
    "gas": gas.gas,
    "huge": gas.huge_ball,
    "bin": piles.flat_bin,
    "pour": piles.poured_box,
    "galton": piles.galton,
    "pendulum": mechanisms.pendulum,
    "cradle": mechanisms.cradle,
    "wheel": mechanisms.wheel,
    "jar": piles.jar,
    "heaps": piles.hard_heaps,
    "small": worlds.small_worlds,
    "players": worlds.pushed_players,
    "putt": courses.putt,
    "rough": courses.rough,
    "chain": courses.chain,
    "edits": courses.edits,
    "queries": queries.queries,
    "wall": worlds.thin_wall,
    "frames": frames.frames,
    "interfaces": interfaces.interfaces,
    "sizes": interfaces.sizes,
    "release": interfaces.release,
    "start": startup.first_results,
    "memory": startup.batch_memory,
}

parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument("names", nargs="*", help=f"any of {', '.join(BENCHMARKS)}; all by default")
names = parser.parse_args().names or list(BENCHMARKS)
if unknown := [name for name in names if name not in BENCHMARKS]:
    parser.error(f"no benchmark is called {unknown[0]!r}")

print(f"Carom {carom.__version__}, Python {platform.python_version()}, {os.cpu_count()} {platform.machine()} cores")
carom.warm_up()
for name in names:
    print(f"\n{BENCHMARKS[name].__doc__}")
    BENCHMARKS[name]()
