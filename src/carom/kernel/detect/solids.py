"""A ball's next event among solids and sensors. The ball's path from now on is in the scratch."""

import math

from carom.kernel.broad.layers import felt_shapes
from carom.kernel.broad.nearby import Search, shapes_near
from carom.kernel.detect.convex import Leeway, first_contact, first_exit
from carom.kernel.detect.due import offer, window_of
from carom.kernel.detect.parts import first_departure
from carom.kernel.detect.strides import Approach, stride_to_contact
from carom.kernel.detect.touch import blocks, sensed_radius, touch_shape, touch_shape_at
from carom.kernel.dialect import inlined, kernel
from carom.kernel.geometry.poses import pose_at, reach_of, turned_back
from carom.kernel.geometry.shapes import sweeps
from carom.kernel.move.joints import is_jointed
from carom.kernel.move.pieces import bounds, is_still, make_local, most_acceleration, side_bounds, time_to_travel
from carom.kernel.polynomials import quadratic_root
from carom.kernel.state.ball import (
    CROSSES_SENSOR,
    LEAVES_PART,
    LOOK_AGAIN,
    MEETS_SHAPE,
    NONE,
    PIECE_ENDS,
    STEPPING,
    SUPPORTED,
    Body,
)
from carom.kernel.state.solids import CAPSULE, CYLINDER, PLANE, REVOLVED, Shape
from carom.kernel.state.world import World, fixture_of, joint_of, shape_of
from carom.kernel.tolerances import (
    FACE_MARGIN,
    LEAST_LOOK,
    LEAST_STRIDE,
    LOOK_AHEAD,
    MOST_OVERLAP,
    MOST_STILL_STRIDES,
    MOST_STRIDES,
    PASSING_DEPTH,
    SAME_GAP,
)
from carom.kernel.vectors import INF, ZERO, Vec, is_zero, norm

FEW_SHAPES = 32
"""A ball that finds more shapes ahead looks less far, down to LEAST_LOOK."""
WORD_BITS = 64


@inlined
def sensor_bit(world: World, body: Body, key: int) -> tuple[int, int]:
    """The word of `inside` and the mask that tell whether a ball is in a sensor."""
    bit = world.fixtures[fixture_of(key)].first_sensor + shape_of(world, key).sensor
    return body.index * (world.inside.size // world.bodies.size) + bit // WORD_BITS, 1 << bit % WORD_BITS


@kernel
def _approach_to(world: World, key: int) -> Approach:
    """The ball's path as a shape sees it. A spin that leaves the shape's outline as it is counts as none."""
    fixture, path, relative = world.fixtures[fixture_of(key)], world.scratch.path, world.scratch.relative
    placement = fixture.placement
    if not placement.moved:
        return Approach(path, ZERO, ZERO, INF)
    pose = pose_at(placement, world.now)
    world.scratch.relative = path
    make_local(relative, pose, placement.velocity)
    spin = turned_back(pose, placement.spin)
    if not sweeps(shape_of(world, key), pose.anchor, spin):
        return Approach(relative, ZERO, ZERO, INF)
    return Approach(relative, pose.anchor, spin, reach_of(fixture))


@kernel
def _stride(
    world: World, body: Body, approach: Approach, shape: Shape, side: float, radius: float, leeway: Leeway
) -> tuple[float, bool]:
    window, most, least = window_of(world, body), MOST_STRIDES, LEAST_STRIDE * body.radius
    if is_still(approach.path) and not is_zero(approach.spin):  # one turn shows all that there is to see
        window, most = min(window, math.tau / norm(approach.spin)), MOST_STILL_STRIDES
    if shape.sensor != NONE and shape.form != PLANE and not shape.touch:
        least = min(least, shape.radius if shape.form == CAPSULE else min(shape.half.x, shape.half.y, shape.half.z))
    return stride_to_contact(approach, shape, side, radius, least, leeway, window, most)


@inlined
def _look_for_contact(world: World, body: Body, key: int, radius: float, leeway: Leeway, kind: int) -> None:
    shape, approach = shape_of(world, key), _approach_to(world, key)
    if shape.form < REVOLVED and is_zero(approach.spin):
        t, found = first_contact(approach.path, shape, radius, leeway, window_of(world, body))
    else:
        t, found = _stride(world, body, approach, shape, 1.0, radius, leeway)
    offer(world, body, t, kind if found else LOOK_AGAIN, key)


@kernel
def _exit_of_convex(world: World, body: Body, approach: Approach, shape: Shape, face: Vec, leeway: Leeway) -> float:
    if shape.form == CYLINDER:
        offer(
            world, body, time_to_travel(approach.path, 2.0 * shape.radius, body.due.time - world.now), LOOK_AGAIN, NONE
        )
    margin = 0.0 if is_zero(face) else FACE_MARGIN * body.radius
    return first_exit(approach.path, shape, face, margin, leeway, body.due.time - world.now)


@kernel
def look_at_support(world: World, body: Body, leeway: Leeway) -> None:
    support = body.support
    shape = shape_of(world, support.shape)
    if shape.form == PLANE:
        return
    approach = _approach_to(world, support.shape)
    if support.flat and shape.form < REVOLVED:
        face = turned_back(pose_at(world.fixtures[fixture_of(support.shape)].placement, world.now), support.normal)
        offer(world, body, _exit_of_convex(world, body, approach, shape, face, leeway), LEAVES_PART, support.shape)
    elif not (is_still(approach.path) and is_zero(approach.spin)):
        t, found = first_departure(approach, body, shape, body.due.time - world.now)
        offer(world, body, t, LEAVES_PART if found else LOOK_AGAIN, support.shape)


@kernel
def look_at_sensor(world: World, body: Body, key: int, leeway: Leeway) -> None:
    word, mask = sensor_bit(world, body, key)
    radius = sensed_radius(shape_of(world, key), body)
    if not world.inside[word] & mask:
        _look_for_contact(world, body, key, radius, leeway, CROSSES_SENSOR)
        return
    shape, approach = shape_of(world, key), _approach_to(world, key)
    if is_zero(approach.spin) and shape.form == PLANE:
        t, found = first_exit(approach.path, shape, ZERO, radius, leeway, body.due.time - world.now), True
    elif is_zero(approach.spin) and not shape.touch and shape.form != CAPSULE:
        t, found = _exit_of_convex(world, body, approach, shape, ZERO, leeway), True
    else:
        t, found = _stride(world, body, approach, shape, -1.0, 0.0 - radius, leeway)
    offer(world, body, t, CROSSES_SENSOR if found else LOOK_AGAIN, key)


@kernel
def _look_from_island(world: World, body: Body, key: int, leeway: Leeway) -> None:
    """The island's forces keep the ball off its walls. Where they fail to, the step is cut short."""
    contact, cache = world.scratch.contact, world.caches[body.index]
    touches = touch_shape(world, body, key, contact)
    walled = False
    for place in range(cache.wall_count):
        wall = cache.walls[place]
        walled |= wall.link.partner == key
        if wall.link.partner == key and wall.steady and shape_of(world, key).form <= CYLINDER and wall.feature != NONE:
            return  # all of the shape is behind that plane
    if touches or walled or contact.gap <= cache.leeway:
        depth = max(cache.leeway, min(-contact.gap + 0.1 * cache.leeway, 1.2 * MOST_OVERLAP * body.radius))
        _look_for_contact(
            world, body, key, body.radius - max(depth, SAME_GAP * body.radius - contact.gap), leeway, PIECE_ENDS
        )
    else:
        _look_for_contact(world, body, key, body.radius, leeway, MEETS_SHAPE)


@kernel
def _passes(world: World, body: Body, first: int, count: int) -> bool:
    """Whether the ball is on its way through the one-way fixture that is found from a place on.

    If so, it looks again before it can have come out.
    """
    found, contact, path = world.scratch.found, world.scratch.contact, world.scratch.path
    index = fixture_of(found[first])
    was_passing = body.due.passing == index
    if was_passing:
        body.due.passing = NONE
    depth = -INF
    for place in range(first, count):
        key = found[place]
        if fixture_of(key) == index and shape_of(world, key).sensor == NONE:
            touch_shape_at(world, body, key, world.now, path.position, contact)
            entering = contact.gap <= PASSING_DEPTH * body.radius and not blocks(world, body, contact)
            if entering or (was_passing and contact.gap < 0.0):
                depth = max(depth, -contact.gap)
    if depth == -INF:
        return False
    body.due.passing = index
    placement, window = world.fixtures[index].placement, body.due.time - world.now
    arm = norm(path.position - pose_at(placement, world.now).offset - placement.anchor) + body.radius
    speed = norm(path.velocity - placement.velocity) + norm(placement.spin) * arm
    length = max(depth, LEAST_STRIDE * body.radius)
    offer(world, body, quadratic_root(length, -speed, -0.5 * most_acceleration(path, window)), LOOK_AGAIN, NONE)
    return True


@inlined
def _is_one_plane(world: World) -> bool:
    lone = world.fixtures.size == 1 and world.index.field_root == NONE
    return lone and world.fixtures[0].shapes.size == 1 and world.fixtures[0].shapes[0].form == PLANE


@kernel
def _list_ahead(world: World, body: Body, leeway: Leeway) -> int:
    """List the shapes that the ball may meet before its next event. Among many, it looks a shorter way."""
    path, due = world.scratch.path, body.due
    if _is_one_plane(world) and due.horizon == LOOK_AHEAD:  # a search would cost more than it saves
        world.scratch.found[0] = 0
        return 1
    most = world.scratch.found.size if is_still(path) else FEW_SHAPES
    while True:
        window = window_of(world, body)
        cut = due.horizon < window and most == FEW_SHAPES
        if cut:
            offer(world, body, due.horizon, LOOK_AGAIN, NONE)
            window = window_of(world, body)
        low, high = bounds(path, window, 0.0)
        side, nearest, farthest = side_bounds(path, window, body.radius + leeway.slack)
        search = Search(low, high, body.radius - 0.5 * leeway.slack, world.now + window, side, nearest, farthest)
        count = shapes_near(world, search, most)
        short = world.scratch.searched <= LEAST_LOOK * body.radius
        if count > most and not short and world.now + 0.25 * window > world.now and due.horizon > 0.25 * window:
            due.horizon = 0.25 * window
            continue
        if cut and (4 * count <= most or world.scratch.searched <= 0.25 * LEAST_LOOK * body.radius):
            due.horizon = min(2.0 * due.horizon, LOOK_AHEAD)
        return count if count <= most else shapes_near(world, search, world.scratch.found.size)


@kernel
def look_at_shapes(world: World, body: Body, leeway: Leeway, solids: bool) -> None:
    """Sensors, and solids if it is asked to."""
    found, count = world.scratch.found, felt_shapes(world, body, _list_ahead(world, body, leeway))
    checked, passing, still_passing = NONE, False, False
    for place in range(count):
        key = found[place]
        if fixture_of(key) != checked:
            checked = fixture_of(key)
            if is_jointed(world, checked):  # what it does after its piece is not known yet
                offer(world, body, max(joint_of(world, world.fixtures[checked]).due - world.now, 0.0), LOOK_AGAIN, NONE)
            passing = not is_zero(world.fixtures[checked].one_way) and _passes(world, body, place, count)
            still_passing |= passing
        if shape_of(world, key).sensor != NONE:
            look_at_sensor(world, body, key, leeway)
        elif passing or not solids:
            continue
        elif body.state == STEPPING:
            _look_from_island(world, body, key, leeway)
        elif body.state != SUPPORTED or key != body.support.shape:
            _look_for_contact(world, body, key, body.radius, leeway, MEETS_SHAPE)
    if not still_passing:
        body.due.passing = NONE
    world.run.work += count // FEW_SHAPES
