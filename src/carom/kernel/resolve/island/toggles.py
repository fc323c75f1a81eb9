"""Stops a moving solid that is about to pull a ball's tethers straight.

Rigid contacts and tethers would still hold there, but as a toggle lever does: the balls go ever faster for the same
speed of the solid, whose force has no bound. It shows in their energy, which it doubles over an ever shorter way.
Tethers that are straight already leave the balls no such way, and there the force itself shows it.
"""

import math

from carom.kernel.dialect import kernel
from carom.kernel.resolve.island.pairs import body_at
from carom.kernel.resolve.jams import SQUEEZE_ZONE
from carom.kernel.resolve.linkage import is_geared
from carom.kernel.state.ball import NONE
from carom.kernel.state.world import World
from carom.kernel.vectors import ZERO, norm

_LEVERAGE = 8.0
"""Balls that go less than so many times as fast as the solid, or as a fall through the squeeze zone, never stop it."""
_FED_SHARE = 0.5
"""Of their energy. It stops if it has given them this much on its way through that zone."""
_MOST_FORCE = 1e4
"""Times the balls' weight and the force that would stop them within a radius."""
_BORNE = 0.1
"""Of a squeeze's impulse. A tether that bears this much is one of its jaws."""


@kernel
def is_tethered(world: World) -> bool:
    tethered = False
    for place in range(world.scratch.solver.ball_count):
        tethered |= body_at(world, place).tether != NONE
    return tethered


@kernel
def overdriven_pair(world: World, before: float, duration: float) -> int:
    """That of a solid which must stop, or NONE. `before` is the kinetic energy that the balls began the step with."""
    solver, island = world.scratch.solver, world.scratch.island
    energy = mass = lift = 0.0
    for place in range(solver.ball_count):
        mover, member, share = solver.movers[place], island.members[place], duration / island.step
        velocity = member.first_velocity + (mover.velocity - member.first_velocity) * share
        spin = member.first_spin + (mover.spin - member.first_spin) * share
        energy += 0.5 * (velocity @ velocity * member.mass + spin @ spin * member.inertia)
        lift -= member.pull @ (member.first_velocity + velocity) * (0.5 * duration * member.mass)
        mass += member.mass
    for index in range(island.first_wall, island.pair_count):
        pair = island.pairs[index]
        speed, zone = solver.movers[pair.second].velocity @ pair.normal, SQUEEZE_ZONE * pair.size
        if pair.struck and speed > 0.0 and not (solver.linkage.gear_count > 0 and is_geared(solver, pair.second)):
            cache = world.caches[solver.movers[pair.first].owner]
            cache.fed = cache.fed * math.exp(speed * (cache.fed_at - world.now) / zone) + energy + lift - before
            cache.fed_at = world.now
            least = _LEVERAGE**2 * mass * (0.5 * speed * speed + island.gravity * zone)
            most = _MOST_FORCE * (mass * island.gravity + (2.0 * energy + mass * speed * speed) / pair.size)
            whipped = energy > least and cache.fed > _FED_SHARE * energy
            return index if whipped or pair.link.force @ pair.normal > most else NONE
    return NONE


@kernel
def seize_taut(world: World, impulse: float) -> None:
    """Stop the balls whose tethers bear a squeeze. They have no room left to swing in."""
    linkage, members = world.scratch.solver.linkage, world.scratch.island.members
    for index in range(linkage.tie_count):
        tie = linkage.ties[index]
        if norm(tie.impulse) >= _BORNE * impulse:
            members[tie.first].first_velocity = members[tie.second].first_velocity = ZERO


@kernel
def seize(world: World) -> None:
    """The balls stop with the solid, as they do between two solids."""
    solver = world.scratch.solver
    for place in range(solver.ball_count):
        member = world.scratch.island.members[place]
        member.first_velocity = member.first_spin = ZERO
        world.caches[solver.movers[place].owner].fed = 0.0
