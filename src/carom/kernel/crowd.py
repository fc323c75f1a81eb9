"""Lasting contact that one flat face can't describe: corners, gutters, edges, and balls pressed together.

Balls that touch form a crowd, which takes short parabolic steps together. Over a step h, a gap g with
normal speeds u and u' has the Bezier points g, g + u h / 2 and g + (u + u') h / 2. An inelastic impulse
keeps the second from going negative and a steady force the third, so the gap is never negative in
between. A convex shape is further off than its tangent plane, so that holds for curved contacts too.
A contact pushes only when its gap ends the step closed, so it does no positive work.
"""

from carom.kernel.arena import PLANE, Arena
from carom.kernel.dialect import kernel
from carom.kernel.forces import free_acceleration
from carom.kernel.geometry import distance_to
from carom.kernel.impact import approach_speed, strike, too_low
from carom.kernel.journal import report, trace_contact
from carom.kernel.layout import CROWDED, NONE, RESTING, SQUEEZED, STOPS_NOTHING, Body, Contact
from carom.kernel.motion import announce, bring_to
from carom.kernel.pieces import make_parabola
from carom.kernel.schedule import neighbours, park, skin_box
from carom.kernel.solver import other_of, recall, relax, remember, shed_gain
from carom.kernel.tolerances import (
    CALM_PASSES,
    CALM_SPEED,
    CASCADE_SWEEPS,
    CROWD_MOST_TURN,
    CROWD_SETTLE_HEIGHT,
    CROWD_STEP,
    CROWD_TRAVEL,
    CROWD_TURN,
    DEEPEST,
    JAM_IMPACTS,
    LIVELY_DRIFT,
    LIVELY_SHARE,
    MOST_CASCADE_EVENTS,
    PILE_FROM,
    PILE_REST_SPEED,
    PUSH_OUT,
    REST_SPEED,
    SHADOW,
    SOLVER_DRIFT,
    TREMOR_SPEED,
    TREMOR_TIME,
)
from carom.kernel.touch import offset_at, shapes_near, touch_ball, touch_shape, within_skin
from carom.kernel.vectors import INF, ZERO, across, norm

UNSOLVED = 2
"""A number of loads that keeps a ball in its crowd for another step."""
_GATHERED = -2


@kernel
def wake(arena: Arena, body: Body) -> None:
    """End the ball's piece now and park it, and with it any crowd whose forces counted on that piece."""
    member = body
    while True:
        crowded = member.crowd != NONE
        if crowded and arena.now < member.piece.end:
            member.piece.mode, member.loads = CROWDED, UNSOLVED
        bring_to(arena.bench, member, arena.now)
        member.crowd = NONE
        park(arena, member)
        if not crowded or member.next_in_crowd == body.index:
            return
        member = arena.bodies[member.next_in_crowd]


@kernel
def stays_in_crowd(body: Body) -> bool:
    """A ball that nothing pressed, or only one flat face, goes back to exact pieces."""
    return body.piece.mode == CROWDED and body.loads > (0 if body.support == NONE else 1)


@kernel
def _enlist(arena: Arena, body: Body) -> None:
    wake(arena, body)
    body.crowd = _GATHERED
    arena.members[arena.member_count].ball = body.index
    arena.member_count += 1


@kernel
def _shade(arena: Arena, first: int, radius: float) -> None:
    """Mark a ball's contacts that lie on a face that it touches anyway, such as the next tile's edge."""
    for index in range(first, arena.contact_count):
        face = arena.contacts[index]
        if not face.flat or face.shadowed:
            continue
        for other in range(first, arena.contact_count):
            contact = arena.contacts[other]
            height = radius + face.gap - (radius + contact.gap) * (contact.normal @ face.normal)
            if other != index and height <= SHADOW * radius and norm(contact.carrier - face.carrier) == 0.0:
                contact.shadowed = True


@kernel
def _gather(arena: Arena, seed: Body) -> bool:
    """Collect the balls that the seed touches, directly or not, and their contacts. False if they don't fit."""
    arena.member_count = arena.contact_count = 0
    _enlist(arena, seed)
    done = 0
    while done < arena.member_count:
        body, first = arena.bodies[arena.members[done].ball], arena.contact_count
        done += 1
        low, high = skin_box(body)
        for place in range(shapes_near(arena, low, high, arena.now)):
            if arena.contact_count == arena.contacts.size:
                return False
            arena.contact_count += touch_shape(arena, body, arena.found[place], arena.contacts[arena.contact_count])
        _shade(arena, first, body.radius)
        for place in range(neighbours(arena, body, low, high)):
            other = arena.bodies[arena.found[place]]
            if within_skin(body, other):
                if arena.contact_count == arena.contacts.size:
                    return False
                if other.crowd != _GATHERED:
                    _enlist(arena, other)
                if body.index < other.index:
                    touch_ball(body, other, arena.contacts[arena.contact_count])
                    arena.contact_count += 1
    return True


@kernel
def _cascade(arena: Arena) -> None:
    """Pass real impacts from ball to ball, so that a crowd that is hit scatters."""
    impacts = 0
    for _ in range(CASCADE_SWEEPS):
        before = impacts
        for index in range(arena.contact_count):
            contact = arena.contacts[index]
            body, other = arena.bodies[contact.ball], other_of(arena, contact)
            speed, height = approach_speed(body, other, contact), CROWD_SETTLE_HEIGHT * body.radius
            gravity = -body.kind.gravity.z
            if not contact.shadowed and not too_low(speed, gravity, height) and impacts < MOST_CASCADE_EVENTS:
                strike(arena.bench, body, other, contact, contact.material.restitution, True)
                impacts += 1
        if impacts == before:
            return


@kernel
def _choose_step(arena: Arena) -> float:
    """Short enough that no normal turns far."""
    step, most_turn = CROWD_STEP, min(CROWD_TURN * arena.member_count**2, CROWD_MOST_TURN)
    for index in range(arena.contact_count):
        contact = arena.contacts[index]
        body, other = arena.bodies[contact.ball], other_of(arena, contact)
        velocity = across(body.piece.velocity - other.piece.velocity - contact.carrier, contact.normal)
        if contact.other != NONE:
            step = min(step, most_turn * min(body.radius, other.radius) / norm(velocity))
        elif arena.shapes[contact.shape].form != PLANE:
            step = min(step, CROWD_TRAVEL * body.radius / norm(velocity))
            ahead = body.piece.position + velocity * step - offset_at(arena.fixtures[contact.fixture], arena.now)
            turn = norm(distance_to(arena.shapes[contact.shape], ahead)[1] - contact.normal)
            step *= min(most_turn / turn, 1.0)
    return step


@kernel
def _note_motion(arena: Arena) -> None:
    for place in range(arena.member_count):
        member = arena.members[place]
        piece = arena.bodies[member.ball].piece
        member.velocity, member.spin = piece.velocity, piece.spin


@kernel
def _solve(arena: Arena, step: float) -> int:
    """Leave the step's start in the members and its end in the bodies. Returns a squeezing contact, or NONE."""
    smallest, fastest, arena.unconverged = INF, 0.0, False
    for index in range(arena.contact_count):
        contact = arena.contacts[index]
        contact.push, contact.grip, contact.torque = 0.0, ZERO, ZERO
        contact.least_speed = -2.0 * max(contact.gap, 0.0) / step
        body = arena.bodies[contact.ball]
        smallest, fastest = min(smallest, body.radius), max(fastest, norm(body.piece.velocity))
    drift = min(max(LIVELY_SHARE * fastest, SOLVER_DRIFT * smallest / step), LIVELY_DRIFT * smallest / step)
    passes = CALM_PASSES if fastest < CALM_SPEED * smallest else 1
    _note_motion(arena)
    squeezing = relax(arena, False, drift, passes)
    if squeezing != NONE:
        return squeezing
    _note_motion(arena)
    for index in range(arena.contact_count):
        contact = arena.contacts[index]
        body = arena.bodies[contact.ball]
        least = min(contact.least_speed + approach_speed(body, other_of(arena, contact), contact), 0.0)
        contact.least_speed = least + PUSH_OUT * max(-contact.gap - DEEPEST * body.radius, 0.0) / step
    for place in range(arena.member_count):
        member = arena.members[place]
        member.pull = free_acceleration(arena.bodies[member.ball], arena.bench.lanes, False) * step
        arena.bodies[member.ball].piece.velocity += member.pull
    for index in range(arena.contact_count):
        recall(arena, arena.contacts[index], step)
    return relax(arena, True, drift, passes)


@kernel
def _count_load(arena: Arena, contact: Contact, step: float) -> None:
    """Note a contact that pressed. The most level face among them becomes the ball's support."""
    body = arena.bodies[contact.ball]
    remember(arena, contact, step)
    body.loads += 1
    other_of(arena, contact).loads += 1
    if contact.other == NONE:
        trace_contact(arena.bench, body, contact)
    if contact.flat and (body.support == NONE or contact.normal.z > body.normal.z):
        body.support, body.material = contact.shape, contact.material_index
        body.normal, body.carrier = contact.normal, contact.carrier


@kernel
def _is_still(arena: Arena, step: float) -> bool:
    """Whether the crowd is held at rest: pressed, not carried, and slow through this step or only trembling."""
    pressed, carried, slow, trembled = False, False, True, INF
    for index in range(arena.contact_count):
        contact = arena.contacts[index]
        pressed |= contact.push > 0.0
        carried |= contact.carrier @ contact.carrier > 0.0
    for place in range(arena.member_count):
        member = arena.members[place]
        body, memory = arena.bodies[member.ball], arena.memories[member.ball]
        turning = max(norm(member.spin), norm(body.piece.spin)) * body.radius
        speed = max(norm(member.velocity), norm(body.piece.velocity), turning)
        slow &= speed <= (PILE_REST_SPEED * body.radius if arena.member_count >= PILE_FROM else REST_SPEED)
        memory.trembled = memory.trembled + step * arena.unconverged if speed <= TREMOR_SPEED else 0.0
        trembled = min(trembled, memory.trembled)
    return pressed and not carried and (slow or trembled >= TREMOR_TIME)


@kernel
def _make_pieces(arena: Arena, step: float) -> None:
    still, propped = _is_still(arena, step), False
    for place in range(arena.member_count):
        member = arena.members[place]
        body = arena.bodies[member.ball]
        piece = body.piece
        if still:
            member.velocity = member.spin = piece.velocity = piece.spin = ZERO
            arena.memories[member.ball].trembled = 0.0
        elif body.announced == RESTING and norm(piece.velocity) > REST_SPEED:
            body.announced = CROWDED
        make_parabola(piece, (piece.velocity - member.velocity) / step, (piece.spin - member.spin) / step)
        piece.velocity, piece.spin, piece.mode, piece.end = (member.velocity, member.spin, CROWDED, arena.now + step)
        body.support, body.loads, body.impacts, body.step, body.stops = NONE, 0, 0, 0.0, STOPS_NOTHING
        body.crowd, body.next_in_crowd = (arena.members[0].ball, arena.members[(place + 1) % arena.member_count].ball)
        body.version += 1
        arena.memories[member.ball].count = 0
    for index in range(arena.contact_count):
        if arena.contacts[index].push > 0.0:
            _count_load(arena, arena.contacts[index], step)
    for place in range(arena.member_count):
        propped |= stays_in_crowd(arena.bodies[arena.members[place].ball])
    if still and propped:
        for place in range(arena.member_count):
            body = arena.bodies[arena.members[place].ball]
            body.piece.mode, body.piece.end = RESTING, INF
            announce(arena.bench, body)


@kernel
def _disband(arena: Arena) -> None:
    for place in range(arena.member_count):
        body = arena.bodies[arena.members[place].ball]
        body.crowd, body.piece.mode, body.loads = NONE, CROWDED, UNSOLVED
    arena.member_count = 0


@kernel
def step_crowd(arena: Arena, seed: Body) -> int:
    """Give new pieces to the seed's crowd, listed in `members`. Returns a fixture that must stop first, or NONE."""
    if not _gather(arena, seed):
        _disband(arena)
        arena.bench.work += arena.bench.budget
        return NONE
    jammed = False
    for place in range(arena.member_count):
        jammed |= arena.bodies[arena.members[place].ball].impacts >= JAM_IMPACTS
    if not jammed:
        _cascade(arena)
    step = _choose_step(arena)
    squeezing = _solve(arena, step)
    if squeezing == NONE:
        shed_gain(arena)
        _make_pieces(arena, step)
        return NONE
    for place in range(arena.member_count):
        member = arena.members[place]
        piece = arena.bodies[member.ball].piece
        piece.velocity, piece.spin = member.velocity, member.spin
    _disband(arena)
    contact = arena.contacts[squeezing]
    report(arena.bench, SQUEEZED, arena.bodies[contact.ball], contact.fixture, contact.normal)
    return contact.fixture
