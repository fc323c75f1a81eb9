"""The coefficients of a contact between a ball and the ground or a solid."""

from dataclasses import dataclass

from carom.model.checks import number, store
from carom.model.errors import InputError

MOST_FRICTION = 100.0


@dataclass(frozen=True, kw_only=True)
class Surface:
    """A contact's own coefficients. Nothing is combined with the ball's.

    Attributes:
        restitution: Rebound speed over approach speed, along the normal alone.
        friction: Coulomb's coefficient, in a bounce and in a slide.
        rolling: A rolling ball's deceleration over g, on level ground.
        tangential_restitution: The share of its slip that a gripping ball gets back, reversed.
        spin_friction: The torque against spin about the normal, over load times radius. None takes `rolling`.
    """

    restitution: float
    friction: float = 0.0
    rolling: float = 0.0
    tangential_restitution: float = 0.0
    spin_friction: float | None = None

    def __post_init__(self) -> None:
        store(
            self,
            restitution=number("restitution", self.restitution, low=0, high=1),
            friction=number("friction", self.friction, low=0, high=MOST_FRICTION),
            rolling=number("rolling", self.rolling, low=0, high=MOST_FRICTION),
            tangential_restitution=number("tangential_restitution", self.tangential_restitution, low=0, high=1),
        )
        if self.spin_friction is not None:
            store(self, spin_friction=number("spin_friction", self.spin_friction, low=0, high=MOST_FRICTION))


def check_surface(name: str, surface: object) -> None:
    """Refuse anything but a Surface, a surface's name or None."""
    if not isinstance(surface, Surface | str | None):
        raise InputError(f"{name} must be a Surface, a name such as 'grass', or None, but is {surface!r}.")
