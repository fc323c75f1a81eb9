"""Lists what may touch in an island's step. The pairs with solids come after those between balls."""

from carom.kernel.broad.links import drop_link, has_strayed, in_reach
from carom.kernel.detect.touch import is_striker, touch_ball, touch_wall
from carom.kernel.dialect import inlined, kernel
from carom.kernel.geometry.patch import bend_range
from carom.kernel.geometry.poses import belt_of, is_still_belt
from carom.kernel.move.footing import patch_under, sway
from carom.kernel.resolve.island.sleepers import is_sleeper
from carom.kernel.resolve.island.walls import survey_walls
from carom.kernel.resolve.solver import add_surface, place_of
from carom.kernel.state.ball import NONE, Body
from carom.kernel.state.islands import ContactCache, Island, Link, Member, Pair, Solver, Wall
from carom.kernel.state.world import World, fixture_of
from carom.kernel.structs import prefetch
from carom.kernel.vectors import INF, ZERO, Vec, across, cross, is_zero, norm


@inlined
def body_at(world: World, place: int) -> Body:
    return world.bodies[world.scratch.solver.movers[place].owner]


@inlined
def wall_of(world: World, pair: Pair) -> Wall:
    return world.caches[world.scratch.solver.movers[pair.first].owner].walls[pair.wall]


@inlined
def relative_velocity(solver: Solver, pair: Pair) -> Vec:
    return solver.movers[pair.first].velocity - solver.movers[pair.second].velocity


@inlined
def next_pair(pair: Pair, place: int) -> int:
    """Of the member in that place, or NONE."""
    return pair.next_of_first if pair.first == place else pair.next_of_second


@inlined
def queue_member(world: World, place: int, count: int) -> int:
    """Returns how many have been queued. Each ball waits at most once, so the queue is a ring with a place for each."""
    solver, member = world.scratch.solver, world.scratch.island.members[place]
    if place >= solver.ball_count or member.queued:
        return count
    member.queued, solver.loaded[count % (solver.ball_count + 1)] = True, place
    return count + 1


@inlined
def take_member(world: World, taken: int) -> int:
    """The place of the next in the queue."""
    place = world.scratch.solver.loaded[taken % (world.scratch.solver.ball_count + 1)]
    world.scratch.island.members[place].queued = False
    return place


@inlined
def _add_pair(island: Island, first: int, second: int, link: Link) -> Pair:
    index, one, other = island.pair_count, island.members[first], island.members[second]
    pair = island.pairs[index]
    island.pair_count = index + 1
    pair.first, pair.second, pair.link, pair.wall = first, second, link, NONE
    pair.pressed, pair.struck = not is_zero(link.force), False
    pair.next_of_first, one.first_pair = one.first_pair, index
    pair.next_of_second, other.first_pair = other.first_pair, index
    return pair


@kernel
def _add_sleeper(world: World, body: Body) -> int:
    place = add_surface(world.scratch.solver, body.index, ZERO, ZERO)
    world.scratch.solver.movers[place].radius = body.radius
    describe_member(world.scratch.island.members[place], body, world.caches[body.index])
    return place


@kernel
def _list_links(world: World) -> None:
    """Those that have come apart are dropped on the way."""
    solver, island = world.scratch.solver, world.scratch.island
    for first in range(solver.ball_count):
        prefetch(world.caches, solver.movers[min(first + 3, solver.ball_count - 1)].owner, 8)
        one, radius, cache = (
            island.members[first],
            solver.movers[first].radius,
            world.caches[solver.movers[first].owner],
        )
        place = 0
        while place < cache.link_count:
            second = place_of(solver, cache.links[place].partner)
            if second == NONE and is_sleeper(world.scratch, cache.links[place].partner):
                second = _add_sleeper(world, world.bodies[cache.links[place].partner])
            other, other_radius = island.members[max(second, 0)], solver.movers[max(second, 0)].radius
            if second == NONE or not in_reach(one.anchor - other.anchor, radius + other_radius):
                drop_link(cache, place)
                continue
            between = one.position - other.position
            pair, distance = _add_pair(island, first, second, cache.links[place]), norm(between)
            pair.normal, pair.gap = between * (1.0 / distance), distance - radius - other_radius
            pair.size, pair.restitution = min(radius, other_radius), 0.5 * (one.restitution + other.restitution)
            place += 1


@kernel
def _list_walls(world: World, first: int, cache: ContactCache) -> None:
    scratch, contact, body = world.scratch, world.scratch.contact, body_at(world, first)
    for place in range(cache.wall_count):
        wall, velocity, spin = cache.walls[place], ZERO, ZERO
        if not wall.steady:
            touch_wall(world, body, wall, contact)
            wall.normal, wall.hint, velocity, spin = contact.normal, contact.hint, contact.carrier, contact.turning
            wall.level = body.piece.position @ contact.normal - contact.gap
            scratch.island.driven |= not is_zero(velocity)
            if cache.wedged and is_still_belt(world.fixtures[contact.fixture]):
                velocity = ZERO
        second = add_surface(scratch.solver, fixture_of(wall.link.partner), velocity, spin)
        pair = _add_pair(scratch.island, first, second, wall.link)
        pair.wall, pair.normal, pair.gap = place, wall.normal, body.piece.position @ wall.normal - wall.level
        pair.size, pair.restitution = body.radius, body.kind.materials[wall.material].restitution


@kernel
def list_pairs(world: World) -> None:
    solver, island = world.scratch.solver, world.scratch.island
    island.pair_count, island.driven = 0, False
    _list_links(world)
    island.first_wall = island.pair_count
    for place in range(solver.ball_count):
        cache = world.caches[solver.movers[place].owner]
        if world.now + island.step > cache.surveyed_until or has_strayed(cache, island.members[place].position, 0.5):
            survey_walls(world, body_at(world, place), cache)
        if cache.wall_count > 0:
            _list_walls(world, place, cache)


@kernel
def _swing_on_wall(world: World, pair: Pair) -> tuple[Vec, Vec, float]:
    wall, mover = wall_of(world, pair), world.scratch.solver.movers[pair.first]
    if wall.steady or wall.feature == NONE:
        return ZERO, ZERO, 0.0
    key, position = wall.link.partner, world.scratch.island.members[pair.first].position
    fixture = world.fixtures[fixture_of(key)]
    placement = fixture.placement
    patch, carrier = patch_under(world, key, wall.feature, wall.hint, world.now, position)
    swing, carry = sway(patch, placement, mover.velocity, carrier)
    if not (is_zero(fixture.belt) or is_zero(world.scratch.solver.movers[pair.second].velocity)):
        belt, normal = belt_of(fixture, world.now), patch.normal  # it runs along the surface, so turns with the normal
        carry += across(cross(placement.spin, belt), normal) - swing * (belt @ normal) - normal * (belt @ swing)
    least, most = bend_range(patch)
    return swing, carry - cross(placement.spin, swing) * mover.radius, max(-least, most)


@inlined
def swing_of_pair(world: World, pair: Pair) -> tuple[Vec, Vec, float]:
    """The rates at which its normal and its surface's velocity change, and its sharpest curvature."""
    if pair.wall != NONE:
        return _swing_on_wall(world, pair)
    solver = world.scratch.solver
    bend = 1.0 / (solver.movers[pair.first].radius + solver.movers[pair.second].radius + pair.gap)
    return across(relative_velocity(solver, pair), pair.normal) * bend, ZERO, bend


@kernel
def describe_hit(world: World, pair: Pair) -> tuple[Body, Body]:
    """Fill in the scratch's contact for two balls, and return them with the striker first."""
    body, other = body_at(world, pair.first), body_at(world, pair.second)
    if not is_striker(body, other):
        body, other = other, body
    touch_ball(body, other, world.scratch.contact)
    return body, other


@inlined
def describe_member(member: Member, body: Body, cache: ContactCache) -> None:
    kind = body.kind
    member.position, member.anchor, member.first_pair = body.piece.position, cache.anchor, NONE
    member.restitution, member.rolling = kind.restitution, kind.rolling
    member.friction = kind.friction if kind.friction == kind.friction_floor else -INF
