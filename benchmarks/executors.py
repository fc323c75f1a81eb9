"""What it costs to send a batch to other processes."""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from functools import partial

import carom
from benchmarks.flights import BALL
from benchmarks.timing import installed, seconds, show
from tests.lab import random_launches


def executors():
    """The same batches on two threads and on two worker processes: time, and the cost beside threads"""
    velocity, spin = random_launches(1_000_000)
    jobs = (
        partial(carom.simulate_many, BALL, velocity, spin=spin),
        partial(carom.simulate_many, "soccer", velocity[:50_000], spin=spin[:50_000], until="rest"),
    )
    show("", "1,000,000 to landing", "50,000 to rest")
    local = [seconds(partial(job, threads=2), 5) for job in jobs]
    show("threads", *(f"{time:.2f} s" for time in local))
    fresh = multiprocessing.get_context("spawn")  # a peer may have started threads, which a fork would lose
    with ExitStack() as stack:
        pools = {"process pool": stack.enter_context(ProcessPoolExecutor(2, fresh))}
        if installed("distributed"):
            from distributed import Client

            client = Client(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)
            pools["Dask, on loopback"] = stack.enter_context(client).get_executor(pure=False)
        for name, pool in pools.items():
            times = [seconds(partial(job, executor=pool), 5) for job in jobs]
            show(name, *(f"{time:.2f} s, {time / ours:.1f}x" for time, ours in zip(times, local, strict=True)))
