"""Finds the impulses that keep contacts from closing, by projected Gauss-Seidel passes.

Plain passes need about as many rounds as the ratio of the masses that press on each other. Nesterov's
momentum, dropped whenever it leads uphill (O'Donoghue and Candes), needs about the root of that.
"""

import math

from carom.kernel.detect.touch import approach_speed, contact_velocity, other_of
from carom.kernel.dialect import inlined, kernel
from carom.kernel.move.resistance import resisting_torque
from carom.kernel.resolve.impact import apply_impulse, apply_torque, turning_give
from carom.kernel.state.ball import Body
from carom.kernel.state.scratch import Contact, Scratch
from carom.kernel.state.world import World
from carom.kernel.tolerances import (
    CONTACTS_PER_WORK,
    FRICTION_DAMPING,
    LEAST_FRICTION_SHARE,
    MOST_RESTARTS,
    MOST_RISE,
    MOST_SOLVER_PASSES,
    PLAIN_PASSES,
    SOLVER_PRECISION,
    SOLVER_VISITS,
)
from carom.kernel.vectors import ZERO, Vec, across, is_zero, limited


@kernel
def clear_impulses(scratch: Scratch) -> None:
    for index in range(scratch.contact_count):
        contact = scratch.contacts[index]
        contact.push = contact.last_push = 0.0
        contact.grip = contact.torque = contact.last_grip = contact.last_torque = ZERO


@inlined
def _relax_friction(body: Body, other: Body, contact: Contact, share: float) -> float:
    """Update sliding, rolling and twisting friction by a share of what each lacks. Returns the squared change."""
    normal, material = contact.normal, contact.material
    give = body.inverse_mass + other.inverse_mass + turning_give(body, other)
    slip = across(contact_velocity(body, other, contact), normal)
    change = (limited(contact.grip - slip / give, material.friction * contact.push) - contact.grip) * share
    apply_impulse(body, other, normal, change)
    contact.grip += change
    square = change @ change * (give * give)
    if material.rolling == 0.0 and material.spin_friction == 0.0:
        return square
    turning = body.piece.spin - other.piece.spin - contact.turning
    wanted = contact.torque - turning / (body.inverse_inertia + other.inverse_inertia)
    lever = contact.push * body.radius
    roll, twist = resisting_torque(material, body.kind.inertia, lever, across(wanted, normal), wanted @ normal)
    torque = (roll + normal * twist - contact.torque) * share
    turned = torque * body.inverse_inertia
    apply_torque(body, other, torque)
    contact.torque += torque
    return square + turned @ turned * body.radius**2


@kernel
def _overshoot(world: World, share: float) -> None:
    """Carry each impulse on by a share of its last change."""
    for index in range(world.scratch.contact_count):
        contact = world.scratch.contacts[index]
        push, grip = (contact.push - contact.last_push) * share, (contact.grip - contact.last_grip) * share
        torque = (contact.torque - contact.last_torque) * share
        contact.last_push, contact.last_grip, contact.last_torque = contact.push, contact.grip, contact.torque
        if share > 0.0 and contact.push > 0.0:
            body = world.bodies[contact.ball]
            apply_impulse(body, other_of(world, contact), contact.normal, contact.normal * push + grip)
            apply_torque(body, other_of(world, contact), torque)
            contact.push += push
            contact.grip += grip
            contact.torque += torque


@kernel
def _closing_left(world: World) -> float:
    """A pass can miss this, as a contact that it has seen to may be undone by a later one."""
    closing = 0.0
    for index in range(world.scratch.contact_count):
        contact = world.scratch.contacts[index]
        speed = approach_speed(world.bodies[contact.ball], other_of(world, contact), contact)
        closing = max(closing, contact.least_speed + speed)
    return closing


@kernel
def run_passes(world: World, with_friction: bool, drift: float, fewest_passes: int) -> float:
    """Returns zero if they converge, or else the greatest closing speed in the last.

    `drift` is the closing speed that may be left when they converge slowly.
    """
    scratch = world.scratch
    passes = run = restarts = 0
    closing = least = 0.0
    share = 1.0
    while passes < MOST_SOLVER_PASSES:
        passes += 1
        closing = change = onward = residual = 0.0
        for index in range(scratch.contact_count):
            contact = scratch.contacts[index]
            body, other = world.bodies[contact.ball], other_of(world, contact)
            give = body.inverse_mass + other.inverse_mass
            shortfall = contact.least_speed + approach_speed(body, other, contact)
            added = max(shortfall / give, -contact.push)
            contact.push += added
            onward += added * give * (contact.push - contact.last_push)
            residual += added * added * give
            body.piece.velocity += contact.normal * (added * body.inverse_mass)
            other.piece.velocity -= contact.normal * (added * other.inverse_mass)
            closing = max(closing, shortfall)
            change = max(change, (added * give) ** 2)
            if with_friction and (contact.push > 0.0 or added != 0.0 or share < 1.0):
                grip = contact.grip
                change = max(change, _relax_friction(body, other, contact, share))
                grip = contact.grip - grip
                onward += grip @ (contact.grip - contact.last_grip) * give
                residual += grip @ grip * give
        tired = passes >= fewest_passes and passes * scratch.contact_count >= SOLVER_VISITS
        scratch.unconverged |= tired
        if change <= SOLVER_PRECISION**2 or (tired and closing <= drift and _closing_left(world) <= drift):
            break
        if restarts == MOST_RESTARTS:
            share = max(share * FRICTION_DAMPING, LEAST_FRICTION_SHARE)
        elif passes < MOST_SOLVER_PASSES:
            helps = passes > PLAIN_PASSES and onward > 0.0 and residual < MOST_RISE * least
            restarts += run > 0 and not helps
            run = run + 1 if helps else 0
            least = min(least, residual) if helps else residual
            _overshoot(world, run / (run + 3.0))
    world.run.work += 1 + passes * scratch.contact_count // CONTACTS_PER_WORK
    return max(closing, _closing_left(world)) if passes == MOST_SOLVER_PASSES else 0.0


@inlined
def _twice_energy(body: Body, velocity: Vec, spin: Vec) -> float:
    return velocity @ velocity / body.inverse_mass + spin @ spin / body.inverse_inertia


@kernel
def shed_gain(world: World) -> None:
    """Scale the velocities so that what the passes left unconverged adds no energy to what the members had.

    A scaled step ends between the middle and the end of the solved one, so its gaps stay open.
    """
    scratch = world.scratch
    had = end = work = 0.0
    for index in range(scratch.contact_count):
        contact = scratch.contacts[index]
        if not (is_zero(contact.carrier) and is_zero(contact.turning)):
            return
        had += 2.0 * contact.push * max(contact.least_speed, 0.0)  # pushing an overlap out takes work
    for place in range(scratch.member_count):
        member = scratch.members[place]
        body = world.bodies[member.ball]
        had += _twice_energy(body, member.velocity, member.spin) + member.pull @ member.velocity / body.inverse_mass
        end += _twice_energy(body, body.piece.velocity, body.piece.spin)
        work += member.pull @ body.piece.velocity / body.inverse_mass
    if end > had + work and end > 0.0:
        scale = min(max((work + math.sqrt(max(work * work + 4.0 * end * had, 0.0))) / (2.0 * end), 0.0), 1.0)
        for place in range(scratch.member_count):
            piece = world.bodies[scratch.members[place].ball].piece
            piece.velocity *= scale
            piece.spin *= scale
