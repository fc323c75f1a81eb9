"""The preset balls."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import NamedTuple

from carom.model.aero import Aero, Curve
from carom.model.ball import Ball
from carom.model.errors import unknown


class BallPreset(NamedTuple):
    """A ball, the name of its usual ground, and where its figures come from."""

    ball: Ball
    ground: str
    source: str


_SHELL = 2 / 3
_QUOTED = "Published figures, second-hand."
_SOCCER = Aero(
    drag=Curve([0.5, 0.49, 0.33, 0.2, 0.18], speed=[0, 8, 12.2, 16, 25]),
    lift=Curve([0, 0.17, 0.26, 0.29, 0.31], spin_ratio=[0, 0.1, 0.2, 0.3, 0.71]),
    spin_decay=3e-4,
)
_GOLF = Aero(
    drag=Curve([0.24, 0.42], spin_ratio=[0, 1]),
    lift=Curve([0, 0.17, 0.25, 0.315, 0.45], spin_ratio=[0, 0.105, 0.185, 0.32, 1]),
    spin_decay=2e-5,
)
_BILLIARD = {"restitution": 0.95, "friction": 0.118, "friction_fade": (0.009951, 0.919)}

BALLS: Mapping[str, BallPreset] = MappingProxyType(
    {
        name: BallPreset(Ball(mass, radius, sport=name, **options), ground, _QUOTED)
        for name, mass, radius, ground, options in (
            ("soccer", 0.43, 0.11, "grass", {"inertia": _SHELL, "aero": _SOCCER}),
            (
                "tennis",
                0.0577,
                0.0335,
                "concrete",
                {"inertia": 0.55, "aero": Aero(drag=0.507, lift_slope=0.6)},
            ),
            (
                "table-tennis",
                0.0027,
                0.02,
                "table",
                {"inertia": _SHELL, "aero": Aero(drag=0.55, lift_slope=0.6)},
            ),
            ("golf", 0.04593, 0.021335, "grass", {"aero": _GOLF}),
            ("baseball", 0.1453, 0.0368, "grass", {"aero": Aero(drag=0.33, lift_slope=1.0)}),
            ("basketball", 0.61, 0.12, "wood", {"inertia": _SHELL, "aero": Aero(drag=0.54)}),
            ("pool", 0.17, 0.028575, "cloth", _BILLIARD),
            ("snooker", 0.14, 0.02619, "cloth", _BILLIARD),
        )
    }
)


def ball(name: Ball | str) -> Ball:
    """The preset of that name. A Ball is returned as it is."""
    if isinstance(name, Ball):
        return name
    if not isinstance(name, str) or name not in BALLS:
        raise unknown("ball", name, BALLS)
    return BALLS[name].ball
