"""Asks the kernel for states, so that results show exactly what it computed."""

import threading

import numpy as np
from numpy.typing import NDArray

from carom.engine.memory import Block, Records, span
from carom.kernel.readout import Readout, read_states
from carom.model.checks import Array


class _Request(threading.local):
    def __init__(self) -> None:
        self.block = Block(Readout)


_request = _Request()


def _read(count: int) -> Array:
    snapshots = np.empty((count, 3, 3))
    _request.block.fields["snapshots"] = span(snapshots)
    read_states.call(_request.block.address)
    return snapshots


def along_pieces(pieces: Records, times: Array) -> Array:
    """Position, velocity and spin at each time, with shape (N, 3, 3)."""
    fields = _request.block.fields
    fields["pieces"], fields["times"] = span(pieces), span(times)
    return _read(len(times))


def of_bodies(bodies: Records, balls: NDArray[np.int64], time: float) -> Array:
    """Position, velocity and spin of each listed ball, with shape (N, 3, 3)."""
    fields = _request.block.fields
    fields["bodies"], fields["balls"], fields["time"], fields["times"] = (span(bodies), span(balls), time, (0, 0))
    return _read(len(balls))
