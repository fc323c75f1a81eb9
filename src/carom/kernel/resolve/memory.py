"""Starts each crowd step from the forces of the last."""

from carom.kernel.detect.touch import other_of
from carom.kernel.dialect import inlined, kernel
from carom.kernel.resolve.impact import apply_impulse, apply_torque
from carom.kernel.state.ball import NONE, REMEMBERED_CONTACTS
from carom.kernel.state.scratch import Contact
from carom.kernel.state.solids import REVOLVED
from carom.kernel.state.world import World, shape_of
from carom.kernel.vectors import across, cube


@inlined
def _partner_key(world: World, contact: Contact) -> int:
    """A ball may touch a concave shape several times, so those contacts go by their rough direction too."""
    if contact.other != NONE:
        return contact.other
    if shape_of(world, contact.shape).form < REVOLVED:
        return NONE - contact.shape
    way = contact.normal * 7.0 + cube(7.5)
    return NONE - contact.shape - ((int(way.x) + 16 * int(way.y) + 256 * int(way.z)) << 48)


@kernel
def recall(world: World, contact: Contact, step: float) -> None:
    """Give a contact that has no impulse yet the force that it had, and apply that."""
    memory, body, key = world.memories[contact.ball], world.bodies[contact.ball], _partner_key(world, contact)
    for place in range(memory.count):
        impulse = memory.links[place].force * step
        if memory.links[place].partner == key and impulse @ contact.normal > 0.0:
            contact.push, contact.grip = impulse @ contact.normal, across(impulse, contact.normal)
            contact.torque = memory.links[place].torque * step
            apply_impulse(body, other_of(world, contact), contact.normal, impulse)
            apply_torque(body, other_of(world, contact), contact.torque)
            return


@kernel
def remember(world: World, contact: Contact, step: float) -> None:
    memory = world.memories[contact.ball]
    if memory.count < REMEMBERED_CONTACTS:
        link = memory.links[memory.count]
        link.partner = _partner_key(world, contact)
        link.force = (contact.normal * contact.push + contact.grip) / step
        link.torque = contact.torque / step
        memory.count += 1
