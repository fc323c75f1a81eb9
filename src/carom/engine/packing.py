"""Packs a ball in a scene for the kernel, and keeps recent packs, as solvers ask for the same one often."""

import math
from functools import lru_cache

import numpy as np

from carom import presets
from carom.engine.curves import pack_curve
from carom.engine.memory import Block
from carom.engine.scenery import Scenery
from carom.kernel.layout import Kind, Material
from carom.kernel.tolerances import LIFT_FADE
from carom.model.aero import Aero, Curve
from carom.model.air import Air
from carom.model.ball import Ball
from carom.model.checks import instance
from carom.model.scene import Scene

DEFAULT_SCENE = Scene()
_NO_AERO = Aero()
_MOST_KEPT = 32


class PackedBall(Block):
    """A ball as it is in one scene: its air forces and its surfaces, resolved."""

    def __init__(self, ball: Ball, scenery: Scenery) -> None:
        super().__init__(Kind)
        self.ball, self.scenery = ball, scenery
        self.surfaces = [presets.surface(surface, ball) for surface in scenery.surfaces]
        self.home = np.array([0.0, 0.0, 0.0 if scenery.scene.ground is None else ball.radius])
        kind, air = self.fields, scenery.scene.air
        for name in ("mass", "radius", "inertia", "restitution", "friction"):
            kind[name] = getattr(ball, name)
        kind["friction_floor"], kind["friction_speed"] = ball.friction_fade or (ball.friction, 1.0)
        kind["gravity"] = (0.0, 0.0, -scenery.scene.gravity)
        materials = [
            (
                surface.restitution,
                surface.friction,
                surface.rolling,
                surface.tangential_restitution,
                surface.rolling if surface.spin_friction is None else surface.spin_friction,
            )
            for surface in self.surfaces
        ]
        self.link(np.array(materials, Material.dtype), "materials")
        if air is not None and air.density > 0 and ball.aero != _NO_AERO:
            self._pack_air(air)

    def _pack_air(self, air: Air) -> None:
        ball, aero, kind = self.ball, self.ball.aero, self.fields
        air_factor = 0.5 * air.density * math.pi * ball.radius**2 / ball.mass
        kind["feels_air"], kind["wind"], kind["air_factor"] = True, air.wind, air_factor
        kind["linear_drag"], kind["spin_damping"] = aero.linear_drag, aero.spin_damping
        kind["smooth"] = aero.lift == 0 and not isinstance(aero.drag, Curve)
        kind["lift_fade"] = 0 if _starts_from_zero(aero.lift) else LIFT_FADE
        kind["spin_decay"] = aero.spin_decay / ball.radius
        kind["loses_spin"] = aero.spin_decay > 0 or aero.spin_damping > 0
        kind["magnus"] = air_factor * aero.lift_slope * ball.radius + aero.magnus / ball.mass
        for name, law in (("drag", aero.drag), ("lift", aero.lift)):
            if not isinstance(law, Curve):
                kind[name] = law
                continue
            packed, table = pack_curve(law), f"{name}_table"
            self.link(packed.patches, table, "patches")
            kind[table]["speed_scale"] = 2 * ball.radius * air.density / air.viscosity if law.reynolds else 1.0
            for axis_name, axis in packed.axes.items():
                self.link(axis.knots, table, axis_name, "knots")
                self.link(axis.buckets, table, axis_name, "buckets")
                kind[table][axis_name]["bucket_scale"] = axis.bucket_scale


def _starts_from_zero(lift: float | Curve) -> bool:
    return isinstance(lift, Curve) and lift.spin_ratio is not None and not np.asarray(lift.values)[..., 0].any()


class _Same:
    """A cache key that goes by identity, since hashing a large scene takes longer than a shot."""

    __slots__ = ("scene",)

    def __init__(self, scene: Scene) -> None:
        self.scene = scene

    def __hash__(self) -> int:
        return id(self.scene)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Same) and other.scene is self.scene


@lru_cache(maxsize=_MOST_KEPT)
def _scenery(key: _Same) -> Scenery:
    return Scenery(key.scene)


def scenery_of(scene: Scene | None) -> Scenery:
    return _scenery(_Same(DEFAULT_SCENE if scene is None else instance("scene", scene, Scene)))


_recent: dict[tuple[int, int], PackedBall] = {}


def pack(ball: Ball | str, scene: Scene | None) -> PackedBall:
    ball = presets.ball(ball)
    key = id(ball), id(DEFAULT_SCENE if scene is None else scene)
    packed = _recent.get(key)  # it holds both objects, so their ids can't have been reused
    if packed is None:
        if len(_recent) >= _MOST_KEPT:
            _recent.clear()
        packed = _recent[key] = PackedBall(ball, scenery_of(scene))
    return packed
