"""When not to trust a preset: launches beyond those that it was checked on, and shots that lack their spin."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from carom.model.ball import Ball
from carom.model.checks import Array
from carom.model.launch import RPM, Launch
from carom.model.scene import Scene
from carom.presets.balls import BALLS

_MARGIN = 1.1
"""A law doesn't fail at the very edge of its measurements."""
_SLIGHT_DRAG = 2.5
"""m/s^2. Below this drag, an error in its law hardly shows, as in a drop, a putt or a toss."""
_SPHERE_DRAG = 0.5
_NEEDS_SPIN = {"golf": ("golf shot", 0.0), "baseball": ("batted ball", 10.0)}
"""What never flies without spin, and the elevation in degrees above which a launch is taken for one."""


@dataclass
class Doubts:
    """Counts the launches of one ball in one scene that deserve a note, a chunk at a time."""

    ball: Ball
    scene: Scene
    launches: int = 0
    unchecked: int = 0
    spinless: int = 0

    def add(self, velocity: ArrayLike, spin: ArrayLike, *, spin_given: bool = False) -> None:
        """Rows of m/s and rad/s. NaN is passed over. With `spin_given`, a spin of zero is meant."""
        velocity, spin = np.broadcast_arrays(np.atleast_2d(velocity), np.atleast_2d(spin))
        self.launches += len(velocity)
        ball, air, preset = self.ball, self.scene.air, BALLS.get(self.ball.sport or "")
        if preset is None or air is None:
            return
        with np.errstate(all="ignore"):
            speed, rpm = _sizes(velocity), _sizes(spin) / RPM
            drag = air.density * _SPHERE_DRAG * np.pi * ball.radius**2 * speed**2 / 2
            flies = drag > _SLIGHT_DRAG * ball.mass
            if preset.checked is not None and ball.aero == preset.ball.aero:
                slowest, fastest, most_rpm = preset.checked
                beyond = (speed * _MARGIN < slowest) | (speed > fastest * _MARGIN) | (rpm > most_rpm * _MARGIN)
                self.unchecked += int((flies & beyond).sum())
            if ball.sport in _NEEDS_SPIN and not spin_given:
                lofted = velocity[:, 2] > speed * np.sin(np.radians(_NEEDS_SPIN[ball.sport][1]))
                self.spinless += int((flies & lofted & (rpm == 0)).sum())

    def notes(self, remedy: str = "Give the spin, or --backspin typical.") -> list[str]:
        """What to tell the user."""
        said, sport = [], str(self.ball.sport)
        if self.unchecked and (checked := BALLS[sport].checked):
            said.append(
                f"The {sport} preset was checked at {checked}. {self._some(self.unchecked, 'is', 'are')} outside "
                "that, so trust the flight less."
            )
        if self.spinless:
            said.append(
                f"{self._some(self.spinless, 'has', 'have')} no spin, but a real {_NEEDS_SPIN[sport][0]} has, and "
                f"flies very differently. {remedy}"
            )
        return said

    def _some(self, count: int, singular: str, plural: str) -> str:
        subject = "This launch" if self.launches == 1 else f"{count:,} of the {self.launches:,} launches"
        return f"{subject} {singular if count == 1 else plural}"


def doubts(ball: Ball, launch: Launch, scene: Scene, *, spin_given: bool = False) -> list[str]:
    """The notes on one launch."""
    found = Doubts(ball, scene)
    found.add(launch.velocity, launch.spin, spin_given=spin_given)
    return found.notes()


def _sizes(vectors: Array) -> Array:
    sizes: Array = np.sqrt(np.einsum("ij,ij->i", vectors, vectors, dtype=float))
    return sizes
