"""Joints, which leave a solid one way to move when it is pushed."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from carom.model.checks import LARGEST, Vector, direction, finite_floats, floats, number, positive, store
from carom.model.errors import InputError


def _limits(name: str, given: ArrayLike | None) -> tuple[float, float] | None:
    if given is None:
        return None
    pair = floats(name, given)
    if pair.shape == (2,):
        ends = zip(np.asarray(given, object), pair, (-1, 1), strict=True)
        pair = np.array([side * LARGEST if end is None or it == side * np.inf else it for end, it, side in ends])
    pair = finite_floats(name, pair)
    if pair.shape != (2,) or not pair[0] <= 0 <= pair[1]:
        raise InputError(
            f"{name} must be (least, most), but is {given!r}. They count from the pose that is given, so 0 lies "
            "between them."
        )
    return number(name, pair[0]), number(name, pair[1])


@dataclass(frozen=True, init=False)
class Hinge:
    """Lets a solid turn about an axis through its `pivot`. Angles follow the right-hand rule about the axis.

    Attributes:
        inertia: About that axis, in kg m^2.
        mass: In kg. Its weight acts at the shape's centre, or at the mean of a group's centres.
        spring: In N m for each radian from the pose that is given.
        damping: In N m for each rad/s.
        limits_deg: The least and the greatest angle. It stops dead at each. None or infinity leaves one side open.
    """

    axis: Vector
    inertia: float
    mass: float
    spring: float
    damping: float
    limits_deg: tuple[float, float] | None

    def __init__(
        self,
        axis: ArrayLike,
        inertia: float,
        *,
        mass: float = 0,
        spring: float = 0,
        damping: float = 0,
        limits_deg: ArrayLike | None = None,
    ) -> None:
        store(
            self,
            axis=direction("axis", axis),
            inertia=number("inertia", inertia, low=1e-15),
            mass=number("mass", mass, low=0),
            spring=number("spring", spring, low=0),
            damping=number("damping", damping, low=0),
            limits_deg=_limits("limits_deg", limits_deg),
        )


@dataclass(frozen=True, init=False)
class Slider:
    """Lets a solid travel along an axis.

    Attributes:
        mass: In kg. Its weight pulls it along an axis that is not level.
        spring: In N for each metre from where it is given.
        damping: In N for each m/s.
        limits: The least and the greatest travel, in m. It stops dead at each. None or infinity leaves one side open.
    """

    axis: Vector
    mass: float
    spring: float
    damping: float
    limits: tuple[float, float] | None

    def __init__(
        self, axis: ArrayLike, mass: float, *, spring: float = 0, damping: float = 0, limits: ArrayLike | None = None
    ) -> None:
        store(
            self,
            axis=direction("axis", axis),
            mass=positive("mass", mass),
            spring=number("spring", spring, low=0),
            damping=number("damping", damping, low=0),
            limits=_limits("limits", limits),
        )


def checked_joint(joint: object) -> Hinge | Slider | None:
    if joint is None or isinstance(joint, Hinge | Slider):
        return joint
    raise InputError(f"joint must be a Hinge or a Slider, but is {joint!r}.")
