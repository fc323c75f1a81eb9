"""Sums up solids and sensors as a few boxes, by which a lane can tell that a step meets none of them."""

from collections.abc import Sequence

import numpy as np

from carom.engine.memory import Records
from carom.engine.packed_fixture import PackedFixture
from carom.kernel.move.flights import Obstacle
from carom.kernel.state.ball import NONE
from carom.kernel.state.solids import BOX, PLANE

_MOST_OBSTACLES = 32


def _shape_by_shape(fixture: PackedFixture, surveyed: Records) -> Records:
    shapes = fixture.rows
    leaves = surveyed if fixture.tree is None else fixture.tree[len(fixture.tree) // 2 :][: len(shapes)]
    upright = np.count_nonzero(np.hstack([shapes["u"], shapes["v"], shapes["w"]]), axis=1) == 3
    level = np.count_nonzero(shapes["w"], axis=1) == 1
    fills_box = ((shapes["form"] == BOX) & upright) | ((shapes["form"] == PLANE) & level)
    boxes = np.zeros(len(shapes), Obstacle.dtype)
    boxes["low"], boxes["high"], boxes["hollow"] = leaves["low"], leaves["high"], fills_box & (shapes["sensor"] != NONE)
    return boxes


def obstacles_of(fixtures: Sequence[PackedFixture], surveyed: Records) -> Records:
    """From fixtures and their records in a world. Each shape has a box if they are few, and else they share."""
    if not fixtures:
        return np.zeros(0, Obstacle.dtype)
    if sum(len(fixture.rows) for fixture in fixtures) <= _MOST_OBSTACLES:
        return np.concatenate([_shape_by_shape(it, surveyed[place : place + 1]) for place, it in enumerate(fixtures)])
    boxes = np.zeros(min(len(fixtures), _MOST_OBSTACLES), Obstacle.dtype)
    starts = np.arange(len(boxes)) * len(fixtures) // len(boxes)
    boxes["low"] = np.minimum.reduceat(surveyed["low"], starts)
    boxes["high"] = np.maximum.reduceat(surveyed["high"], starts)
    return boxes
