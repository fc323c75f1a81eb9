"""Where a ball lies."""

import math

import numpy as np

from carom import presets
from carom.engine.scenery import scene_or_default, scenery_of
from carom.engine.world import World
from carom.kernel.detect.set_down import resting_height
from carom.model.ball import Ball
from carom.model.checks import Array, number
from carom.model.errors import InputError
from carom.model.scene import Scene


def set_down(ball: Ball | str, x: float, y: float, scene: Scene | World | None = None) -> Array:
    """The centre of a ball that is lowered at (x, y) until it touches the ground or a solid.

    In a world, solids count where they are now. Other balls don't count.
    """
    x, y, radius = number("x", x), number("y", y), presets.ball(ball).radius
    if isinstance(scene, World):
        with scene._lock:
            memory = scene._live.memory
            height = resting_height.call(memory.address, memory.scratch.address, x, y, radius)
    else:
        height = scenery_of(scene_or_default(scene)).geometry.height_at(x, y, radius)
    if height == -math.inf:
        raise InputError(f"Nothing lies at x = {x:g}, y = {y:g} to set a ball down on.")
    return np.array([x, y, height])
