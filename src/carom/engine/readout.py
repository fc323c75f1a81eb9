"""Asks the kernel for states along a path, so that results show exactly what it computed."""

import threading

import numpy as np

from carom.engine.memory import Block, Records, span
from carom.kernel.schedule.readout import CentreReadout, PathReadout, read_centres, read_path
from carom.model.checks import Array


class _Request(threading.local):
    def __init__(self) -> None:
        self.block, self.centres = Block(PathReadout), Block(CentreReadout)


_request = _Request()


def along_pieces(pieces: Records, times: Array) -> Array:
    """Position, velocity, spin and orientation at each time, with shape (N, 13)."""
    block, states = _request.block, np.empty((len(times), 13))
    block.fields["pieces"], block.fields["times"], block.fields["states"] = span(pieces), span(times), span(states)
    read_path.call(block.address)
    return states


def centres_along(pieces: Records, times: Array) -> Array:
    """The positions alone, with shape (N, 3)."""
    block, positions = _request.centres, np.empty((len(times), 3))
    block.fields["pieces"], block.fields["times"] = span(pieces), span(times)
    block.fields["positions"] = span(positions)
    read_centres.call(block.address)
    return positions
