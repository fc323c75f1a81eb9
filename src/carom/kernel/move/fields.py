"""What pushes and fields add to gravity and the air. docs/physics.md gives the laws.

`feel` lists the fields around a ball at the start of a piece, and the piece ends before that list is out of date. So
forces are smooth within a piece. Gravity, wind and an attractor's reach set in over a very thin layer about the
outline, and a liquid over the ball's own size.
"""

import math
from typing import NamedTuple

from carom.kernel.dialect import apart, inlined, kernel
from carom.kernel.geometry.boxes import boxes_meet
from carom.kernel.geometry.convex import distance_to
from carom.kernel.geometry.poses import local_point, pose_at, turned_out
from carom.kernel.move.forces import ADDED_MASS, extra_wind, free_acceleration
from carom.kernel.sorting import sort_found
from carom.kernel.state.ball import NONE, Body
from carom.kernel.state.books import PLACE_MASK
from carom.kernel.state.kinds import pass_through
from carom.kernel.state.solids import BOX, CYLINDER, Field, Fixture, Shape
from carom.kernel.state.world import World, drive_of
from carom.kernel.vectors import INF, ZERO, Vec, cube, direction_of, is_zero, magnitudes, norm

STRONGEST = 1e6
"""m/s^2. The most that a push or an attractor gives, as for gravity."""
THIN_LAYER = 1e-4
"""Radii. Half the thickness of the layer in which gravity, wind or an attractor sets in."""
_TRAPPED_HEIGHT = 1e-2
"""Radii. A ball that both sides press toward an outline stays on it, once its swings across are lower than this."""
_LIQUID_DRAG = 0.47
_CREEP, _WAVES, _SWIRL = 0.02, 0.9, 0.1
"""A liquid's braking that is linear in speed, that of making waves, and that of spin, in units of `_EARTH` and R."""
_EARTH = 9.81


class Effect(NamedTuple):
    """Accelerations."""

    total: Vec
    pull: Vec  # without drag and lift
    gravity: Vec  # and without buoyancy
    braking: float  # the rate at which a liquid takes the ball's speed
    swirl: float  # and its spin
    stiffness: float  # the square of the fastest rate at which it might bob
    eased: float  # what the liquid that it carries along has cut the others to


@inlined
def field_of(fixture: Fixture) -> Field:
    return fixture.shapes[0].field


@inlined
def is_sharp(field: Field) -> bool:
    """Whether anything sets in as a ball's centre crosses its outline."""
    return field.has_gravity or not (field.endless or field.density > 0.0)


@kernel
def _seen_by(fixture: Fixture, position: Vec) -> Vec:
    placement = fixture.placement
    return local_point(pose_at(placement, placement.since), position) if placement.moved else position


@kernel
def _in_world(fixture: Fixture, direction: Vec) -> Vec:
    placement = fixture.placement
    return turned_out(pose_at(placement, placement.since), direction) if placement.moved else direction


@kernel
def outline_from(fixture: Fixture, position: Vec) -> tuple[float, Vec]:
    """The distance to a field's outline, negative inside, and the outward normal there."""
    distance, normal, _feature = distance_to(fixture.shapes[0], _seen_by(fixture, position))
    return distance, _in_world(fixture, normal)


@kernel
def from_centre(fixture: Fixture, position: Vec) -> Vec:
    return _in_world(fixture, _seen_by(fixture, position) - fixture.shapes[0].origin)


@inlined
def _cap(height: float) -> float:
    """The share of a ball that is below a plane, when its centre is so many radii above that."""
    x = min(max(height, -1.0), 1.0)
    return 0.25 * (1.0 - x) * (1.0 - x) * (2.0 + x)


@inlined
def _slab(offset: float, half: float, radius: float) -> float:
    return _cap((offset - half) / radius) - _cap((offset + half) / radius)


@kernel
def _submerged(shape: Shape, point: Vec, radius: float) -> float:
    """It is exact where the ball meets one flat face or two opposite ones, and is smooth at edges."""
    offset = point - shape.origin
    if shape.form == BOX:
        at, half = magnitudes(Vec(offset @ shape.u, offset @ shape.v, offset @ shape.w)), shape.half
        return _slab(at.x, half.x, radius) * _slab(at.y, half.y, radius) * _slab(at.z, half.z, radius)
    if shape.form == CYLINDER:
        aside = norm(Vec(offset.x, offset.y, 0.0))
        return _slab(aside, shape.radius, radius) * _slab(abs(offset.z), shape.half.z, radius)
    return _cap(distance_to(shape, point)[0] / radius)


@inlined
def _attraction(field: Field, outward: Vec, radius: float) -> Vec:
    """Within the ball only the part nearer than the centre counts, as Newton showed, so there is no infinity."""
    distance = norm(outward)
    if field.power < 1.0:
        distance = max(distance, radius)
    if distance == 0.0:
        return ZERO
    size = field.strength / (distance * distance) if field.power == -2.0 else field.strength * distance**field.power
    return outward * (-min(max(size, -STRONGEST), STRONGEST) / distance)


@apart
def effect_on(world: World, body: Body, position: Vec, velocity: Vec, spin: Vec, flying: bool) -> Effect:
    """Of all that the ball has felt. Only in flight does it have lift, and carry some liquid along."""
    kind, scratch, radius = body.kind, world.scratch, body.radius
    gravity, attraction, gust, hold, current = kind.gravity, ZERO, ZERO, ZERO, ZERO
    wet = density = densest = 0.0
    for place in range(scratch.felt_count):
        felt = scratch.felt[place]
        fixture, share = world.fixtures[felt.fixture], felt.share
        field = field_of(fixture)
        if felt.layer > 0.0:
            distance, normal = outline_from(fixture, position)
            share = _cap(distance / felt.layer)
            hold -= normal * (felt.hold * (velocity @ normal))
        if field.strength != 0.0:
            attraction += _attraction(field, from_centre(fixture, position), radius) * share
        if field.has_gravity:
            gravity = gravity * (1.0 - share) + field.gravity * share
        if field.density > 0.0:
            part = _submerged(fixture.shapes[0], _seen_by(fixture, position), radius)
            earlier = max(wet - part, 0.0) if felt.overlaps else min(wet, 1.0 - part)
            kept = earlier / wet if wet > 0.0 else 0.0
            wet, density = earlier + part, density * kept + field.density * part
            current, densest = current * kept + field.wind * (field.density * part), max(densest, field.density)
        elif field.has_wind:
            usual = kind.wind + extra_wind(kind, position.z) if kind.shear > 0.0 else kind.wind
            gust = gust * (1.0 - share) + (field.wind - usual) * share
    air = free_acceleration(kind, scratch.lanes, position, velocity - gust, spin, flying) - kind.pull
    displaced_air = (kind.mass - kind.own_mass) / ADDED_MASS * (1.0 - wet)
    driven = attraction + drive_of(world, body).force * body.inverse_mass
    pull = gravity * ((kind.own_mass - displaced_air) / kind.mass) + driven
    if not density > 0.0:
        return Effect(pull + air + hold, pull, gravity + driven, 0.0, 0.0, 0.0, 1.0)
    bulk, pace = 4.0 / 3.0 * math.pi * radius**3 * body.inverse_mass, math.sqrt(_EARTH / radius)
    down, displaced = attraction if is_zero(gravity) else gravity, density * bulk
    flow, eased = velocity - current / density, 1.0 / (1.0 + ADDED_MASS * displaced) if flying else 1.0
    linear = pace * (_CREEP + _WAVES * math.sqrt(max(1.0 - wet, 0.0)))
    braking = displaced * (linear + 0.375 * _LIQUID_DRAG * norm(flow) / radius) * eased
    pull = (pull - down * displaced) * eased
    total = pull + air * ((1.0 - wet) * eased) + hold - flow * braking
    stiffness = 3.0 * math.sqrt(wet * max(1.0 - wet, 0.0) / 4.0) * densest * bulk * eased * norm(down) / radius
    return Effect(total, pull, gravity + driven, braking, _SWIRL * pace * displaced / kind.inertia, stiffness, eased)


@inlined
def acceleration_of(world: World, body: Body, position: Vec, velocity: Vec, spin: Vec, flying: bool) -> Vec:
    """What a ball would have if it touched nothing. It must be the last to `feel`."""
    if body.forced:
        return effect_on(world, body, position, velocity, spin, flying).total
    return free_acceleration(body.kind, world.scratch.lanes, position, velocity, spin, flying)


@inlined
def spin_drive(world: World, body: Body, spin: Vec) -> Vec:
    """The rate at which a torque and a liquid change a spin."""
    return drive_of(world, body).torque * body.inverse_inertia - spin * world.scratch.swirl


@apart
def fields_near(world: World, low: Vec, high: Vec) -> int:
    """List in `fields` those that may reach a box, in the order that they were added. Returns their number."""
    branches, stack, found = world.index.branches, world.scratch.stack, world.scratch.fields
    stack[0], waiting, count = world.index.field_root, int(world.index.field_root != NONE), 0
    while waiting > 0 and count < found.size:
        waiting -= 1
        branch = branches[stack[waiting]]
        if not boxes_meet(low, high, branch.low, branch.high):
            continue
        if branch.second == NONE:
            # Handles sort by age. One that is being added has none yet, so its place is put in too.
            found[count] = world.books.solid_handles[branch.first] | branch.first
            count += 1
        else:
            stack[waiting], stack[waiting + 1] = branch.second, branch.first
            waiting += 2
    sort_found(found, count)
    for place in range(count):
        found[place] &= PLACE_MASK
    return count


@kernel
def _list_fields(world: World, body: Body, layer: float) -> None:
    scratch, position, radius = world.scratch, body.piece.position, body.radius
    lowest, under = position + direction_of(body.kind.gravity, 0.0, ZERO) * (0.999 * radius), False
    reach = cube(2.0 * max(radius, layer))
    for place in range(fields_near(world, position - reach, position + reach)):
        index = scratch.fields[place]
        fixture = world.fixtures[index]
        field = field_of(fixture)
        distance = -INF if field.endless else outline_from(fixture, position)[0]
        near = distance <= (radius if field.density > 0.0 else layer)
        if near and not pass_through(body.kind.layers, fixture.shapes[0].layers):
            felt = scratch.felt[scratch.felt_count]
            scratch.felt_count += 1
            felt.fixture, felt.share, felt.hold = index, 1.0 if distance < 0.0 else 0.0, 0.0
            felt.layer = layer if abs(distance) <= layer and is_sharp(field) else 0.0
            # Liquids that both hold the ball's lowest point overlap. Others lie beside or on each other.
            holds_lowest = field.density > 0.0 and outline_from(fixture, lowest)[0] < 0.0
            felt.overlaps, under = under and holds_lowest, under or holds_lowest
            scratch.varies |= felt.layer > 0.0 or field.strength != 0.0 or field.density > 0.0


@kernel
def _hold_if_trapped(world: World, body: Body) -> float:
    """Without this its swings across an outline would get ever quicker. Returns the jump in acceleration there."""
    scratch, piece, most = world.scratch, body.piece, 0.0
    for place in range(scratch.felt_count):
        felt = scratch.felt[place]
        if felt.layer > 0.0:
            normal = outline_from(world.fixtures[felt.fixture], piece.position)[1]
            shift, speed = normal * (2.0 * felt.layer), piece.velocity @ normal
            along = piece.velocity - normal * speed
            inner = effect_on(world, body, piece.position - shift, along, piece.spin, False).total @ normal
            outer = effect_on(world, body, piece.position + shift, along, piece.spin, False).total @ normal
            if speed * speed < 2.0 * min(inner, -outer) * _TRAPPED_HEIGHT * body.radius:
                felt.hold, most = 1.5 * math.sqrt((inner - outer) / felt.layer), max(most, inner - outer)
    return most


@apart
def feel_all(world: World, body: Body, layer: float) -> None:
    piece, scratch, drive = body.piece, world.scratch, drive_of(world, body)
    scratch.felt_count = 0
    _list_fields(world, body, layer * body.radius)
    body.forced = scratch.felt_count > 0 or not (is_zero(drive.force) and is_zero(drive.torque))
    if not body.forced:
        return
    jump = _hold_if_trapped(world, body) if layer == THIN_LAYER else 0.0
    effect = effect_on(world, body, piece.position, piece.velocity, piece.spin, body.support.shape == NONE)
    drive.pull, drive.gravity, scratch.swirl = effect.pull, effect.gravity, effect.swirl
    scratch.calming = max(jump, max(norm(effect.gravity), _EARTH) if effect.braking > 0.0 else 0.0)
    scratch.quickest = math.sqrt(effect.stiffness) + effect.braking + effect.swirl


@inlined
def feel(world: World, body: Body, layer: float) -> None:
    """Take in a ball's surroundings at the start of its piece. `layer` is in radii."""
    world.scratch.varies = False
    if body.forced or world.index.field_root != NONE:
        feel_all(world, body, layer)
