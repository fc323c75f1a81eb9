"""Snaps and slackens a ball's tethers, and makes the pieces of a ball that swings on one alone.

Those are quintics through Runge-Kutta steps on the tether's sphere. Any other taut tether is an island's to solve.
"""

import math

from carom.kernel.detect.tethers import span_of, stretch_of
from carom.kernel.dialect import apart, inlined, kernel
from carom.kernel.move.fields import THIN_LAYER, acceleration_of, feel, spin_drive
from carom.kernel.move.forces import spin_loss
from carom.kernel.move.journal import close_record, has_log_room, open_record
from carom.kernel.move.outlines import time_in_fields
from carom.kernel.move.pieces import make_parabola, position_at, velocity_at
from carom.kernel.move.plan import announce
from carom.kernel.resolve.impact import too_low
from carom.kernel.state.ball import FLYING, FREE, HELD, HOPPING, NONE, PRESSED, RESTING, Body
from carom.kernel.state.joints import UNTIED, Tether, next_tether
from carom.kernel.state.results import SLACKENS, TAUT
from carom.kernel.state.world import World, drive_of, swing_of
from carom.kernel.tolerances import LONGEST_STEP, NOISE_SPEED, SKIN, TINY
from carom.kernel.vectors import INF, UP, ZERO, Vec, across, direction_of, is_zero, norm

_TURN = 0.03
"""rad, at a tolerance of 1e-6 m. How far a swing turns, or advances in phase, in a piece."""
QUIET_HEIGHT = 1e-6
"""Of its length. A string that would give or take less neither goes slack nor is heard to snap."""
_CALM = 1e-8
"""rad. A smaller swing is rest."""
_SPENT = 1e-6
"""rad/s. The air has stopped a slower spin."""
_HALVINGS = 40


@inlined
def _free(world: World, body: Body, position: Vec, velocity: Vec) -> Vec:
    return acceleration_of(world, body, position, velocity, body.piece.spin, True)


@kernel
def _swing_rates(world: World, body: Body, position: Vec, velocity: Vec) -> tuple[Vec, float]:
    """Its acceleration on the sphere, and the tension for each kilogram."""
    arm, free = position - swing_of(world, body).anchor, _free(world, body, position, velocity)
    length = norm(arm)
    tension = (free @ arm + velocity @ velocity) / length
    return free - arm * (tension / length), tension


@apart
def tension_now(world: World, body: Body, tether: Tether) -> float:
    """Of a taut tether of the ball, which is left as it is."""
    if body.swings == UNTIED:
        return tether.tension
    drive = drive_of(world, body)
    kept, t = (drive.pull, drive.gravity, body.forced), world.now - body.piece.start
    feel(world, body, THIN_LAYER)
    tension = _swing_rates(world, body, position_at(body.piece, t), velocity_at(body.piece, t))[1]
    drive.pull, drive.gravity, body.forced = kept
    return tension / body.inverse_mass


@kernel
def report_tether(world: World, kind: int, index: int, before: Vec, impulse: float) -> None:
    """Its ball must be at the start of a piece."""
    tether = world.tethers[index]
    if has_log_room(world):
        body = world.bodies[tether.ball]
        record = open_record(world, kind, body, index, -direction_of(span_of(world, tether)[0], 0.0, UP))
        record.before.velocity, record.impulse = before, impulse
        close_record(world, record, body)


@kernel
def _curve(world: World, body: Body, step: float, first: Vec) -> None:
    piece, half = body.piece, 0.5 * step
    start, velocity = piece.position, piece.velocity
    second = _swing_rates(world, body, start + velocity * half, velocity + first * half)[0]
    third = _swing_rates(world, body, start + (velocity + first * half) * half, velocity + second * half)[0]
    fourth = _swing_rates(world, body, start + (velocity + second * half) * step, velocity + third * step)[0]
    bend, gain = (first + second + third) / 6.0, (first + (second + third) * 2.0 + fourth) / 6.0
    last = _swing_rates(world, body, start + (velocity + bend * step) * step, velocity + gain * step)[0]
    a, b, c = bend - first * 0.5, gain - first, last - first
    piece.curved = True
    piece.p3 = (a * 10.0 - b * 4.0 + c * 0.5) / step
    piece.p4 = (b * 7.0 - a * 15.0 - c) / step**2
    piece.p5 = (a * 6.0 - b * 3.0 + c * 0.5) / step**3


@kernel
def _time_taut(world: World, body: Body, step: float) -> float:
    """Cut a step just after the string stops pulling."""
    piece, early, late = body.piece, 0.0, step
    if _swing_rates(world, body, position_at(piece, step), velocity_at(piece, step))[1] >= 0.0:
        return step
    for _ in range(_HALVINGS):
        middle = 0.5 * (early + late)
        if _swing_rates(world, body, position_at(piece, middle), velocity_at(piece, middle))[1] >= 0.0:
            early = middle
        else:
            late = middle
    return min(late + 1e-8 * step, step)


@kernel
def _swing(world: World, body: Body, index: int) -> bool:
    """Returns whether the tether holds the ball, which then has its piece."""
    tether, piece = world.tethers[index], body.piece
    feel(world, body, THIN_LAYER)
    out, before = direction_of(piece.position - tether.anchor, 0.0, UP), piece.velocity
    speed, pull = before @ out, norm(_free(world, body, piece.position, before))
    press = pull + across(before, out) @ across(before, out) / tether.length
    quiet = too_low(abs(speed), press, QUIET_HEIGHT * tether.length)
    body.swings = index + 1
    if tether.rigid or speed > 0.0 or quiet:
        piece.position, piece.velocity = tether.anchor + out * tether.length, across(before, out)
        if not (tether.rigid or tether.taut or quiet):
            report_tether(world, TAUT, index, before, speed / body.inverse_mass)
            tether.taut = True
    acceleration, tension = _swing_rates(world, body, piece.position, piece.velocity)
    if not tether.rigid and (tension < -1e-12 * press or not (speed > 0.0 or quiet)):
        if tether.taut:
            report_tether(world, SLACKENS, index, piece.velocity, 0.0)
        tether.taut, tether.tension, body.swings = False, 0.0, UNTIED
        return False
    tether.taut, tether.tension = True, tension / body.inverse_mass
    body.state, piece.mode = FREE, FLYING
    twist = spin_drive(world, body, piece.spin) if body.forced else ZERO
    square, drift = piece.velocity @ piece.velocity, norm(across(acceleration, out))
    at_rest = _free(world, body, piece.position, ZERO)
    loss = spin_loss(body.kind, world.scratch.lanes)
    if loss > _SPENT and norm(piece.spin) < _SPENT and is_zero(twist):
        piece.spin = ZERO
    if (
        square <= _CALM**2 * pull * tether.length
        and drift <= (_CALM if tension > 0.0 else 1e-15) * pull
        and is_zero(twist)
        and (loss <= _SPENT or is_zero(piece.spin))
    ):
        piece.velocity, piece.mode, piece.end = ZERO, RESTING if is_zero(piece.spin) else HELD, INF
        make_parabola(piece, ZERO, ZERO)
        return True
    make_parabola(piece, acceleration, twist)
    drag = norm(_free(world, body, piece.position, piece.velocity) - at_rest)
    pace = max(math.sqrt((square / tether.length + pull) / tether.length), drag / math.sqrt(square + TINY))
    pace = pace if is_zero(piece.spin) else max(pace, spin_loss(body.kind, world.scratch.lanes))
    pace = max(pace, world.scratch.quickest) if body.forced else pace
    step = min(_TURN * min(math.sqrt(math.sqrt(world.tolerance * 1e6)), 3.0) / pace, LONGEST_STEP)
    if body.kind.loses_spin and not is_zero(piece.spin):
        _free(world, body, position_at(piece, 0.5 * step), velocity_at(piece, 0.5 * step))
        piece.w1 += piece.spin * ((math.exp(-spin_loss(body.kind, world.scratch.lanes) * step) - 1.0) / step)
    _curve(world, body, step, acceleration)
    step = step if tether.rigid else _time_taut(world, body, step)
    piece.end = piece.start + (step if world.index.field_root == NONE else time_in_fields(world, body, step))
    return True


@inlined
def may_pull(world: World, tether: Tether, distance: float) -> bool:
    """One that pulled may be left a little short by an island's step."""
    skin = SKIN * world.bodies[tether.ball].radius if tether.taut else 100.0 * stretch_of(world, tether)
    return tether.rigid or distance >= tether.length - skin


@apart
def plan_tethered(world: World, body: Body) -> bool:
    """Returns whether the ball has its piece. If not, it is PRESSED, or no tether bears on it."""
    index, count, last, pulls = body.tether, 0, NONE, False
    body.swings = UNTIED
    while index != NONE:
        tether = world.tethers[index]
        between, velocity = span_of(world, tether)
        if may_pull(world, tether, norm(between)):
            count, last = count + 1, index
            pulls |= tether.rigid or tether.taut or between @ velocity > NOISE_SPEED * tether.length
        else:
            tether.taut, tether.tension = False, 0.0
        index = next_tether(tether, body.index)
    if count == 1 and world.tethers[last].other == NONE and body.state <= HOPPING:
        if not _swing(world, body, last):
            return False
        body.version += 1
        world.run.work += 1
        announce(world, body)
        return True
    if pulls:
        body.state = PRESSED
    return False


@kernel
def is_tied_in_island(world: World, body: Body) -> bool:
    index = body.tether if body.island.leader != NONE else NONE
    while index != NONE and not world.tethers[index].taut:
        index = next_tether(world.tethers[index], body.index)
    return index != NONE
