"""Finds the impulses that keep a crowd's contacts from closing, by projected Gauss-Seidel passes.

Plain passes need about as many rounds as the ratio of the masses that press on each other. Nesterov's
momentum, dropped whenever it leads uphill (O'Donoghue and Candes), needs about the root of that.
"""

import math

from carom.kernel.arena import REMEMBERED_CONTACTS, Arena
from carom.kernel.dialect import kernel
from carom.kernel.impact import apply_impulse, approach_speed, contact_velocity, limited, turning_give
from carom.kernel.layout import NONE, Body, Contact
from carom.kernel.tolerances import MOST_SOLVER_PASSES, SOLVER_PRECISION, SOLVER_VISITS, SQUEEZE
from carom.kernel.vectors import ZERO, Vec, across, norm

_CONTACTS_PER_WORK = 200
_PLAIN_PASSES, _MOST_RISE = 2, 1.5
"""Momentum starts after these passes, and starts anew if the squared residual rises this far over its least."""
_MOST_RESTARTS = 12
"""After so many it is given up, as friction can keep it stirring for ever."""
_DAMPING, _LEAST_SHARE = 0.9, 0.15
"""Then friction takes ever smaller shares of its updates. Whole ones swing between floor and wall if it is strong."""


@kernel
def other_of(arena: Arena, contact: Contact) -> Body:
    return arena.bench.wall if contact.other == NONE else arena.bodies[contact.other]


@kernel
def _relax_friction(body: Body, other: Body, contact: Contact, share: float) -> float:
    """Update sliding, rolling and twisting friction by a share of what each lacks. Returns the squared change."""
    normal, material = contact.normal, contact.material
    give = body.inverse_mass + other.inverse_mass + turning_give(body, other)
    slip = across(contact_velocity(body, other, contact), normal)
    change = (limited(contact.grip - slip / give, material.friction * contact.push) - contact.grip) * share
    apply_impulse(body, other, normal, change)
    contact.grip, change = contact.grip + change, change * give
    if material.rolling == 0.0 and material.spin_friction == 0.0:
        return change @ change
    wanted, lever = contact.torque - body.piece.spin / body.inverse_inertia, contact.push * body.radius
    torque = limited(across(wanted, normal), material.rolling * (1.0 + body.kind.inertia) * lever)
    torque += limited(normal * (wanted @ normal), material.spin_friction * lever)
    torque = (torque - contact.torque) * share
    turned = torque * body.inverse_inertia
    body.piece.spin += turned
    contact.torque += torque
    return change @ change + turned @ turned * body.radius**2


@kernel
def _overshoot(arena: Arena, share: float) -> None:
    """Carry each impulse on by a share of its last change."""
    for index in range(arena.contact_count):
        contact = arena.contacts[index]
        push, grip = (contact.push - contact.last_push) * share, (contact.grip - contact.last_grip) * share
        torque = (contact.torque - contact.last_torque) * share
        contact.last_push, contact.last_grip, contact.last_torque = contact.push, contact.grip, contact.torque
        if share > 0.0 and contact.push > 0.0:
            body = arena.bodies[contact.ball]
            apply_impulse(body, other_of(arena, contact), contact.normal, contact.normal * push + grip)
            body.piece.spin += torque * body.inverse_inertia
            contact.push += push
            contact.grip += grip
            contact.torque += torque


@kernel
def _closing_left(arena: Arena) -> float:
    """A pass can miss this, as a contact that it has seen to may be undone by a later one."""
    closing = 0.0
    for index in range(arena.contact_count):
        contact = arena.contacts[index]
        if not contact.shadowed:
            speed = approach_speed(arena.bodies[contact.ball], other_of(arena, contact), contact)
            closing = max(closing, contact.least_speed + speed)
    return closing


@kernel
def _run_passes(arena: Arena, with_friction: bool, drift: float, fewest_passes: int) -> float:
    """Returns zero if they converge, or else the greatest closing speed in the last."""
    closing, passes, run, restarts, least, share = 0.0, 0, 0, 0, 0.0, 1.0
    while passes < MOST_SOLVER_PASSES:
        passes += 1
        closing, change, onward, residual = 0.0, 0.0, 0.0, 0.0
        for index in range(arena.contact_count):
            contact = arena.contacts[index]
            if contact.shadowed:
                continue
            body, other = arena.bodies[contact.ball], other_of(arena, contact)
            give = body.inverse_mass + other.inverse_mass
            shortfall = contact.least_speed + approach_speed(body, other, contact)
            added = max(shortfall / give, -contact.push)
            contact.push += added
            onward += added * give * (contact.push - contact.last_push)
            residual += added * added * give
            body.piece.velocity += contact.normal * (added * body.inverse_mass)
            other.piece.velocity -= contact.normal * (added * other.inverse_mass)
            closing, change = max(closing, shortfall), max(change, (added * give) ** 2)
            if with_friction and (contact.push > 0.0 or added != 0.0 or share < 1.0):
                grip = contact.grip
                change = max(change, _relax_friction(body, other, contact, share))
                grip = contact.grip - grip
                onward += grip @ (contact.grip - contact.last_grip) * give
                residual += grip @ grip * give
        tired = passes >= fewest_passes and passes * arena.contact_count >= SOLVER_VISITS
        arena.unconverged |= tired
        if change <= SOLVER_PRECISION**2 or (tired and closing <= drift and _closing_left(arena) <= drift):
            break
        if restarts == _MOST_RESTARTS:
            share = max(share * _DAMPING, _LEAST_SHARE)
        elif passes < MOST_SOLVER_PASSES:
            helps = passes > _PLAIN_PASSES and onward > 0.0 and residual < _MOST_RISE * least
            restarts += run > 0 and not helps
            run, least = (run + 1, min(least, residual)) if helps else (0, residual)
            _overshoot(arena, run / (run + 3.0))
    arena.bench.work += 1 + passes * arena.contact_count // _CONTACTS_PER_WORK
    return max(closing, _closing_left(arena)) if passes == MOST_SOLVER_PASSES else 0.0


@kernel
def relax(arena: Arena, with_friction: bool, drift: float, fewest_passes: int) -> int:
    """Solve the contacts. Returns one whose moving solid squeezes the crowd, or NONE.

    `drift` is the closing speed that may be left when the passes converge slowly.
    """
    closing = _run_passes(arena, with_friction, drift, fewest_passes)
    for index in range(arena.contact_count if closing > 0.0 else 0):
        contact = arena.contacts[index]
        speed = contact.carrier @ contact.normal
        if contact.push > 0.0 and speed > 0.0 and closing > min(SQUEEZE * norm(contact.carrier), 10.0 * drift):
            return index
    if with_friction and closing > drift:
        # With friction held as it is, the problem is convex, so the passes converge.
        _run_passes(arena, False, drift, fewest_passes)
    return NONE


@kernel
def _twice_energy(body: Body, velocity: Vec, spin: Vec) -> float:
    return velocity @ velocity / body.inverse_mass + spin @ spin / body.inverse_inertia


@kernel
def shed_gain(arena: Arena) -> None:
    """Scale the step's end velocities so that what the passes left unconverged adds no energy.

    The scaled step ends between the middle and the end of the solved one, so its gaps stay open.
    """
    had, end, work = 0.0, 0.0, 0.0
    for index in range(arena.contact_count):
        contact = arena.contacts[index]
        if contact.carrier @ contact.carrier > 0.0:
            return
        had += 2.0 * contact.push * max(contact.least_speed, 0.0)  # pushing an overlap out takes work
    for place in range(arena.member_count):
        member = arena.members[place]
        body = arena.bodies[member.ball]
        had += _twice_energy(body, member.velocity, member.spin) + member.pull @ member.velocity / body.inverse_mass
        end += _twice_energy(body, body.piece.velocity, body.piece.spin)
        work += member.pull @ body.piece.velocity / body.inverse_mass
    if end > had + work and end > 0.0:
        scale = min(max((work + math.sqrt(max(work * work + 4.0 * end * had, 0.0))) / (2.0 * end), 0.0), 1.0)
        for place in range(arena.member_count):
            piece = arena.bodies[arena.members[place].ball].piece
            piece.velocity, piece.spin = piece.velocity * scale, piece.spin * scale


@kernel
def _partner_key(contact: Contact) -> int:
    return contact.other if contact.other != NONE else NONE - contact.shape


@kernel
def recall(arena: Arena, contact: Contact, step: float) -> None:
    """Start a contact from the force that it had in the last step, and apply that."""
    memory, body = arena.memories[contact.ball], arena.bodies[contact.ball]
    contact.push, contact.grip, contact.torque = 0.0, ZERO, ZERO
    for place in range(memory.count):
        impulse = memory.force[place] * step
        if memory.partner[place] == _partner_key(contact) and not contact.shadowed and impulse @ contact.normal > 0.0:
            contact.push, contact.grip = impulse @ contact.normal, across(impulse, contact.normal)
            contact.torque = memory.torque[place] * step
            apply_impulse(body, other_of(arena, contact), contact.normal, impulse)
            body.piece.spin += contact.torque * body.inverse_inertia
            return


@kernel
def forget(arena: Arena, body: Body) -> None:
    memory = arena.memories[body.index]
    memory.count, memory.trembled = 0, 0.0


@kernel
def remember(arena: Arena, contact: Contact, step: float) -> None:
    memory = arena.memories[contact.ball]
    if memory.count < REMEMBERED_CONTACTS:
        memory.partner[memory.count] = _partner_key(contact)
        memory.force[memory.count] = (contact.normal * contact.push + contact.grip) / step
        memory.torque[memory.count] = contact.torque / step
        memory.count += 1
