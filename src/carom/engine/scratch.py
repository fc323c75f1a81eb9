"""Working memory for shots, whose events are read straight from it. Each thread has its own."""

import threading
from io import BytesIO
from typing import Any

from carom.engine.memory import bytes_of, items_of, view_at
from carom.kernel.api.arena import free_scratch, new_scratch
from carom.kernel.state.results import Record
from carom.kernel.state.scratch import Scratch


class ScratchMemory:
    def __init__(self, shapes: int) -> None:
        self.address, self._free = new_scratch.call(shapes), free_scratch.call
        if not self.address:
            raise MemoryError("There is not enough memory to run a shot.")
        self.fields: Any = view_at(self.address, 1, Scratch.dtype)[0]
        self.event_bytes = bytes_of(items_of(self.fields["events"], Record.dtype))
        self.spools = BytesIO(), BytesIO()
        """For the pieces and events of a shot that takes several slices."""

    def __del__(self) -> None:
        if getattr(self, "address", 0):
            self._free(self.address)


class _Shared(threading.local):
    def __getattr__(self, name: str) -> ScratchMemory:
        """Made on first use, as importing this must not load the engine."""
        self.scratch = ScratchMemory(0)
        return self.scratch


shared = _Shared()
