"""Has the kernel carry out an order on many worlds, on threads. `World.try_many` and `Worlds` stand on it."""

import threading
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from carom.engine.kernel_world import KernelWorld
from carom.engine.live_world import NOT_GIVEN, LiveWorld
from carom.engine.memory import Block, slot_of
from carom.kernel.api.many import work_on
from carom.kernel.state.books import PLACE_MASK
from carom.kernel.state.many import Order, Worker
from carom.kernel.state.results import PAUSED
from carom.model.checks import LARGEST, Array, floats, vector
from carom.model.errors import InputError

NO_VECTOR = np.array([NOT_GIVEN])
_ROW = slot_of(Worker, "row")


def vector_rows(name: str, given: ArrayLike | None, count: int, limit: float = LARGEST) -> Array:
    """One row for all is checked here. The kernel checks any other, so that a bad one spoils no more than itself."""
    if given is None:
        return NO_VECTOR
    if hasattr(given, "columns"):
        raise InputError(f"{name} must be an array. A frame's to_numpy() takes three columns as x, y and z.")
    rows = floats(name, given)
    if rows.shape == (3,):
        return np.array([vector(name, rows, limit=limit)])
    if rows.shape not in ((count, 3), (1, 3)):
        raise InputError(f"{name} must have shape ({count}, 3), or (3,) for all, but has {rows.shape}.")
    return rows


class _Thread:
    def __init__(self, origin: KernelWorld) -> None:
        self.spare, self.worker = origin.copy(), Block(Worker)
        self.worker.fields["spare"] = self.spare.address
        self.place = self.worker.record.view(np.int64)[_ROW:]


class Team:
    """Its order has a column for each ball that is in play in the origin, which must never change."""

    def __init__(self, origin: LiveWorld, threads: int) -> None:
        self.origin, self.order, self.threads = origin, Block(Order), threads
        self.order.fields["origin"] = origin.core.address
        self.names = list(origin.in_play)
        self.slots = np.array([origin.ball(name) & PLACE_MASK for name in self.names], np.int64)
        self.columns = np.zeros(len(origin.names.labels), np.int64)
        self.columns[self.slots] = range(len(self.slots))
        self.order.link(self.slots, "sheet", "balls")
        self.order.link(self.columns, "columns")
        self._threads: list[_Thread] = []
        self._pool: ThreadPoolExecutor | None = None
        self._stop = threading.Event()

    @property
    def spares(self) -> list[KernelWorld]:
        return [thread.spare for thread in self._threads]

    def ball(self, name: str) -> int:
        handle = self.origin.ball(name)
        if self.origin.state(handle)[1]:
            raise InputError(f"{name!r} was captured by a sensor. Add it again to put it back in play.")
        return handle

    def link(self, array: NDArray[Any], *path: str) -> None:
        """An array with a row for each world, and perhaps a column for each ball."""
        self.order.link(array.reshape(-1, array.shape[2]) if array.ndim == 3 else array.reshape(-1), *path)

    def carry_out(self, action: int, rows: int, chunk: int) -> None:
        """The calling thread works too, and sees Ctrl-C. It never waits for a thread to start, so a fork is safe."""
        fields, count = self.order.fields, max(min(self.threads, -(-rows // chunk)), 1)
        fields["action"], fields["chunk"], fields["taken"] = action, chunk, 0
        while len(self._threads) < count:
            self._threads.append(_Thread(self.origin.core))
        if count == 1:
            self._work(self._threads[0])
            return
        self._pool = self._pool or ThreadPoolExecutor(self.threads - 1)
        others: list[Future[None]] = []
        try:
            others.extend(self._pool.submit(self._work, thread) for thread in self._threads[1:count])
            self._work(self._threads[0])
            for other in others:
                if not other.cancel():
                    other.result()
        except BaseException:
            self._stop.set()
            self.disband()
            self._stop.clear()
            raise

    def disband(self) -> None:
        """End the threads, and wait for that, as they write in the order's arrays."""
        while self._pool is not None:
            with suppress(KeyboardInterrupt):
                self._pool.shutdown(cancel_futures=True)
                self._pool = None

    def _work(self, thread: _Thread) -> None:
        thread.place[:] = 0
        order, worker, status = self.order.address, thread.worker.address, PAUSED
        while status == PAUSED and not self._stop.is_set():
            status = work_on.call(order, worker)
        if status < 0:
            raise MemoryError("There is not enough memory for so many worlds.")
