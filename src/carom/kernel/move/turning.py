"""How a ball has turned along a piece.

A step turns about its mean spin, and adds the effect of the spin's change to second order, in spherical Bessel
functions: a modified Magnus method. So it is exact about a fixed axis, and may span many turns.
"""

import math

from carom.kernel.dialect import apart, inlined, kernel
from carom.kernel.state.ball import Orientation, Piece
from carom.kernel.vectors import ZERO, Vec, cross, is_zero

_SWERVE, _BOW = 0.17, 3.0
"""Weights of a spin's steady and unsteady change of axis, which keep a piece's error under about a milliradian."""
_NO_SWERVE = 1e-11
"""rad. A smaller effect of a change of axis is rounding error."""
_MOST_STEPS = 256.0
_SMALL = 0.25
"""The square of a half angle, below which it needs no reduction."""
_ROUNDER = 1.5 * 2.0**52
_S0, _S1, _S2, _S3, _S4, _S5, _S6, _S7 = ((-1.0) ** n / math.factorial(2 * n + 1) for n in range(8))
_C0, _C1, _C2, _C3, _C4, _C5, _C6, _C7 = ((-1.0) ** n / math.factorial(2 * n) for n in range(8))


@inlined
def _series(x: float) -> tuple[float, float]:
    """sin a / a and cos a from the square of a, up to an eighth of a turn. Estrin's scheme halves the wait."""
    x2 = x * x
    sinc = (_S0 + _S1 * x) + (_S2 + _S3 * x) * x2 + ((_S4 + _S5 * x) + (_S6 + _S7 * x) * x2) * (x2 * x2)
    return sinc, (_C0 + _C1 * x) + (_C2 + _C3 * x) * x2 + ((_C4 + _C5 * x) + (_C6 + _C7 * x) * x2) * (x2 * x2)


@inlined
def _ratios(square: float) -> tuple[float, float, float, float, float]:
    """From the square of a: cos a, and the spherical Bessel functions j_n(a) / a^n for n from 0 to 3.

    The angle is rounded already, so the careful reduction of `elementary.sin` would only cost time.
    """
    if square < _SMALL:
        sinc, cos = _series(square)
        return cos, sinc, 1 / 3 - square * (1 / 30), 1 / 15 - square * (1 / 210), 1 / 105
    angle, inverse = math.sqrt(square), 1.0 / square
    turns = min(angle * (1.0 / math.tau), 1e15)
    quarter = (turns - ((turns + _ROUNDER) - _ROUNDER)) * (0.25 * math.tau)
    sinc, cos = _series(quarter * quarter)
    sin, cos = 2.0 * sinc * quarter * cos, 2.0 * cos * cos - 1.0
    sinc, cos = 2.0 * sin * cos * (angle * inverse), 1.0 - 2.0 * sin * sin
    first = (sinc - cos) * inverse
    second = (3.0 * first - sinc) * inverse
    return cos, sinc, first, second, (5.0 * second - first) * inverse


@inlined
def _spin_over(piece: Piece, middle: float, length: float) -> tuple[Vec, Vec]:
    """The mean spin over a stretch, and its change."""
    if not piece.curved:
        return piece.spin + piece.w1 * middle, piece.w1 * length
    bend = piece.w2 + piece.w3 * (3.0 * middle)
    spin = piece.spin + (piece.w1 + (piece.w2 + piece.w3 * middle) * middle) * middle
    rate = piece.w1 + (piece.w2 + bend) * middle
    return spin + bend * (length * length * (1.0 / 12.0)), (rate + piece.w3 * (0.25 * length * length)) * length


@inlined
def _step_count(piece: Piece, t: float, spin: Vec, change: Vec) -> int:
    swerve, bow = cross(change, spin), cross(piece.w2 + piece.w3 * (1.5 * t), spin) * (t * t)
    excess = (change @ change * (swerve @ swerve) * _SWERVE**2 + spin @ spin * (bow @ bow) * _BOW**2) * (t * t * t) ** 2
    if not excess > 1.0:
        return 1
    return int(min(math.sqrt(math.sqrt(math.sqrt(excess))) + 1.0, _MOST_STEPS))


@inlined
def _store(out: Orientation, axis: Vec, w: float) -> None:
    square = axis @ axis + w * w
    scale = 1.5 - 0.5 * square if abs(square - 1.0) < 1e-8 else 1.0 / math.sqrt(square)
    out.x, out.y, out.z, out.w = axis.x * scale, axis.y * scale, axis.z * scale, w * scale


@apart
def orient(piece: Piece, t: float, out: Orientation) -> None:
    """`out` may be the piece's own."""
    start = piece.orientation
    axis, w = Vec(start.x, start.y, start.z), start.w
    if t == 0.0 or (is_zero(piece.spin) and is_zero(piece.w1) and is_zero(piece.w2)):
        out.x, out.y, out.z, out.w = axis.x, axis.y, axis.z, w
        return
    spin, change, count, on_one_axis = piece.spin, ZERO, 1, is_zero(piece.w1) and is_zero(piece.w2)
    if not on_one_axis:
        spin, change = _spin_over(piece, 0.5 * t, t)
        count, swerve = _step_count(piece, t, spin, change), cross(change, spin) * (t * t)
        on_one_axis = count == 1 and swerve @ swerve < _NO_SWERVE**2
    if on_one_axis:  # as in any free flight
        half = spin * (0.5 * t)
        cos, sinc, first, second, third = _ratios(half @ half)
        _store(out, axis * cos + (half * w + cross(half, axis)) * sinc, w * cos - (half @ axis) * sinc)
        return
    length = t if count == 1 else t / count
    for step in range(count):
        if count > 1:
            spin, change = _spin_over(piece, (step + 0.5) * length, length)
        half = spin * (0.5 * length)
        cos, sinc, first, second, third = _ratios(half @ half)
        drift = change * (0.25 * length)
        swerve = cross(drift, half)
        sixth = swerve @ swerve * (1 / 6)
        turn = half * (sinc + sixth * third) + swerve * first + cross(drift, swerve) * second
        cos += sixth * second
        axis, w = axis * cos + turn * w + cross(turn, axis), w * cos - turn @ axis
        if step & 3 == 3:  # a wild spin's steps are far from unit length
            _store(out, axis, w)
            axis, w = Vec(out.x, out.y, out.z), out.w
    _store(out, axis, w)


@kernel
def set_orientation(out: Orientation, given: Orientation) -> None:
    """One of unit length is kept bit for bit, so that a saved ball loads as it was."""
    axis = Vec(given.x, given.y, given.z)
    square = axis @ axis + given.w * given.w
    if abs(square - 1.0) < 1e-14:
        out.x, out.y, out.z, out.w = axis.x, axis.y, axis.z, given.w
    elif square > 1e-200:
        scale = 1.0 / math.sqrt(square)
        out.x, out.y, out.z, out.w = axis.x * scale, axis.y * scale, axis.z * scale, given.w * scale
    else:
        _store(out, ZERO, 1.0)
