"""The forces on a ball that one part of one shape supports, however that curves, travels and turns.

docs/physics.md derives them. All are per unit mass.
"""

from typing import NamedTuple

from carom.kernel.dialect import inlined, kernel
from carom.kernel.geometry.heights import Cell
from carom.kernel.geometry.patch import Patch, swing_of
from carom.kernel.geometry.poses import belt_of, frame_velocity, local_point, pose_at, world_patch
from carom.kernel.geometry.shapes import feature_patch
from carom.kernel.geometry.terrain import cell_patch
from carom.kernel.move.fields import spin_drive
from carom.kernel.move.resistance import resisting_torque
from carom.kernel.state.ball import ROLLING, SLIDING, Body, Support
from carom.kernel.state.solids import Placement
from carom.kernel.state.world import World, fixture_of, shape_of
from carom.kernel.tolerances import HUGE, ROUNDING
from carom.kernel.vectors import ZERO, Vec, across, cross, direction_of, is_zero, norm


class Footing(NamedTuple):
    normal: Vec
    load: float  # negative if the support would have to pull
    inward: float  # the acceleration along the normal that keeps the ball on it
    pull: Vec  # of gravity and the air, along the surface
    carry: Vec  # the acceleration along the surface that keeps its velocity over the support as it is
    lag: Vec  # the one that keeps its slip as it is
    roll: Vec  # its velocity over the support
    slip: Vec
    twist_drift: float  # how fast its spin about the normal changes because the normal does
    noise: float  # a slip or roll that is only rounding error
    drive: Vec  # the rate at which a torque and a liquid change its spin


@kernel
def patch_under(world: World, key: int, feature: int, hint: Vec, time: float, position: Vec) -> tuple[Patch, Vec]:
    """A feature of a shape as it is at a time, and the velocity of the shape's frame at a position."""
    placement, shape = world.fixtures[fixture_of(key)].placement, shape_of(world, key)
    if not placement.moved:
        return feature_patch(shape, feature, hint, position), ZERO
    pose = pose_at(placement, time)
    patch = feature_patch(shape, feature, hint, local_point(pose, position))
    return world_patch(pose, patch), frame_velocity(placement, pose, position)


@inlined
def sway(patch: Patch, placement: Placement, velocity: Vec, carrier: Vec) -> tuple[Vec, Vec]:
    """For a ball that stays on a patch: the rate at which the normal turns, and its frame's acceleration."""
    swing = swing_of(patch, velocity - carrier) + cross(placement.spin, patch.normal)
    return swing, cross(placement.spin, velocity - placement.velocity)


@inlined
def placement_under(world: World, support: Support) -> Placement:
    return world.fixtures[fixture_of(support.shape)].placement


@inlined
def belt_under(world: World, support: Support, time: float) -> Vec:
    fixture = world.fixtures[fixture_of(support.shape)]
    return ZERO if is_zero(fixture.belt) else belt_of(fixture, time)


@inlined
def footing_at(world: World, body: Body, time: float, position: Vec, velocity: Vec, spin: Vec, free: Vec) -> Footing:
    """`free` is the acceleration that the ball would have without its support."""
    support = body.support
    normal, carrier = support.normal, support.carrier
    swing = carry = belt = ZERO
    drive = spin_drive(world, body, spin) if body.forced else ZERO
    if not support.flat:
        placement = placement_under(world, support)
        if world.scratch.in_cell:
            sheet, cell = shape_of(world, support.shape).sheet, Cell(world.scratch.column, world.scratch.row)
            patch, carrier = cell_patch(sheet, support.feature, support.hint, position, cell), ZERO
        else:
            patch, carrier = patch_under(world, support.shape, support.feature, support.hint, time, position)
        normal = patch.normal
        swing, carry = sway(patch, placement, velocity, carrier)
        spin -= placement.spin
        belt = belt_under(world, support, time)
    roll = across(velocity - carrier, normal)
    inward = carry @ normal - swing @ roll
    load = inward - free @ normal
    if not is_zero(belt):
        roll -= across(belt, normal)
        carry += cross(placement_under(world, support).spin, belt) - swing * (belt @ normal)
    pull = across(free, normal)
    if load >= 0.0 and pull @ pull <= (ROUNDING * load) ** 2:
        pull = ZERO
    lag = across(carry + cross(spin, swing) * body.radius, normal)
    slip = roll - cross(spin, normal) * body.radius
    twist_drift = spin @ swing
    if body.forced:
        lag += cross(drive, normal) * body.radius
        twist_drift += drive @ normal
    noise = ROUNDING * (1.0 + norm(velocity))
    return Footing(normal, load, inward, pull, across(carry, normal), lag, roll, slip, twist_drift, noise, drive)


@inlined
def slip_pull(footing: Footing) -> Vec:
    """The rate at which slip would grow without friction."""
    return footing.pull - footing.lag


@inlined
def roll_pull(footing: Footing, inertia: float) -> Vec:
    """The rate at which a roll would grow without resistance."""
    return (footing.pull + footing.lag * inertia) * (1.0 / (1.0 + inertia)) - footing.carry


@inlined
def support_rates(body: Body, footing: Footing) -> tuple[Vec, Vec]:
    """dv/dt and dw/dt, in the mode of the body's piece."""
    support, normal, mode = body.support, footing.normal, body.piece.mode
    material, inertia = body.kind.materials[support.material], body.kind.inertia
    load, lever = max(footing.load, 0.0), inertia * body.radius
    creeping = is_zero(support.heading)
    drive = roll_pull(footing, inertia)
    heading = direction_of(footing.roll, footing.noise, support.heading)
    if creeping:
        heading = direction_of(drive, footing.noise, ZERO)
    against_twist = -footing.twist_drift * lever if support.twist_sign == 0.0 else -support.twist_sign * HUGE
    roll_torque, twist_torque = resisting_torque(material, inertia, load, cross(heading, normal) * HUGE, against_twist)
    spin_rate = normal * (twist_torque / lever)
    if body.forced:
        spin_rate += footing.drive
    if mode == SLIDING:
        slip = slip_pull(footing) if creeping else footing.slip
        friction = direction_of(slip, footing.noise, support.heading) * (-material.friction * load)
        return footing.pull + friction + normal * footing.inward, spin_rate + cross(friction, normal) / lever
    acceleration = footing.carry
    if mode == ROLLING:
        acceleration += drive + cross(roll_torque, normal) * (1.0 / (1.0 + inertia))
    spin_rate += cross(normal, acceleration - footing.lag) * (1.0 / body.radius)
    return acceleration + normal * footing.inward, spin_rate
