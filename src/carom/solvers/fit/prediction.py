"""What a fit predicts, and how surely, from the shots that lie one standard error to each side of it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from carom.engine.results import State
from carom.engine.shot import Shot
from carom.model.checks import Array
from carom.model.errors import InputError
from carom.solvers.fit.unknowns import GROUND_HEIGHT, HEIGHT, Unknowns

Moment = Callable[[Shot], State | None]
"""Picks a state from a shot."""

_NEGLIGIBLE = 1e-14


@dataclass(frozen=True, eq=False)
class Prediction:
    """A state of the fitted shot, with standard errors.

    Attributes:
        covariance: Of the position, with shape (3, 3).
        time_error: 0 if the time was given.
    """

    time: float
    position: Array
    velocity: Array
    time_error: float
    position_error: Array
    velocity_error: Array
    covariance: Array


class Ending(NamedTuple):
    """A fit with the ground that the rest of its flight meets, and the time to which an endless one is followed."""

    unknowns: Unknowns
    values: Array
    horizon: float


@dataclass(frozen=True, eq=False)
class Neighbours:
    """The shots about a fit. `covariance` has z in the track's frame, and is for a true scale."""

    ending: Ending
    covariance: Array
    scale_error: float

    @cached_property
    def _pairs(self) -> list[list[Shot]]:
        """One to each side, along each principal axis of the errors. A start inside a solid gives no shot."""
        (unknowns, middle, horizon), sizes = self.ending, np.sqrt(np.abs(np.diag(self.covariance)))
        sizes[sizes == 0] = 1
        variances, axes = np.linalg.eigh(self.covariance / np.outer(sizes, sizes))
        steps = (axes * np.sqrt(np.abs(variances))).T[variances > _NEGLIGIBLE] * sizes
        steps[:, HEIGHT] -= steps[:, GROUND_HEIGHT]
        pairs: list[list[Shot]] = [[] for _ in steps]
        for pair, step in zip(pairs, steps, strict=True):
            for values in np.clip([middle + step, middle - step], unknowns.low, unknowns.high):
                try:
                    pair.append(unknowns.shot(values, horizon))
                except InputError:
                    continue
        return pairs

    def predict(self, shot: Shot, moment: Moment) -> Prediction | None:
        if (state := moment(shot)) is None:
            return None
        middle, covariance = _row(state), np.zeros((7, 7))
        for pair in self._pairs:
            # Half the difference cancels the curvature. A side that never gets there leaves the other to tell.
            rows = [_row(found) for found in map(moment, pair) if found is not None] or [middle]
            change = (rows[0] - rows[1]) / 2 if len(rows) == 2 else rows[0] - middle
            covariance += np.outer(change, change)
        stretch = self.scale_error * np.append(0, middle[1:])
        covariance += np.outer(stretch, stretch)
        errors = np.sqrt(np.diag(covariance))
        return Prediction(
            state.time, state.position, state.velocity, float(errors[0]), errors[1:4], errors[4:], covariance[1:4, 1:4]
        )


def _row(state: State) -> Array:
    return np.concatenate([[state.time], state.position, state.velocity])
