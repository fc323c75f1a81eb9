"""Runs each seed through each kind of check, and prints the failures."""

import sys

from carom import CaromError

from . import CHECKS

first, count = map(int, sys.argv[1:3])
failed = False
for kind in sys.argv[3:] or CHECKS:
    failures = 0
    for seed in range(first, first + count):
        try:
            CHECKS[kind](seed)
        except (AssertionError, IndexError, CaromError) as error:
            failures, failed = failures + 1, True
            print(f"{kind} {seed}: {error!r}", flush=True)
    print(f"{kind}: {count - failures} passed, {failures} failed", flush=True)
sys.exit(failed)
