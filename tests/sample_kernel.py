"""A small kernel that uses each part of the dialect, for the compiler's tests."""

import math
from typing import Annotated, NamedTuple

from carom.kernel.dialect import Entry, inlined, kernel
from carom.kernel.structs import Inline, Pointer, Span, Struct
from carom.kernel.vectors import UP, ZERO, Vec, fused, norm


class Material(Struct):
    density: float
    table: Span[float]


class Motion(Struct):
    position: Vec
    moving: bool


class Bead(Struct):
    motion: Motion
    material: Annotated[Material, Pointer]
    trail: Annotated[Span[Vec], Inline(3)]
    past: Annotated[Span[Motion], Inline(2)]


class Tray(Struct):
    beads: Span[Bead]
    materials: Span[Material]
    favourite: Annotated[Bead, Pointer]
    chosen: Span[Annotated[Bead, Pointer]]
    numbers: Span[float]
    alias: Span[float]


class Hit(NamedTuple):
    time: float
    other: int
    normal: Vec
    found: bool = True


class Meeting(NamedTuple):
    hit: Hit
    bead: Bead
    table: Span[float]


MISS = Hit(math.inf, -1, ZERO, False)


@Entry
def point(tray: Tray, bead: int, material: int) -> float:
    tray.beads[bead].material = tray.materials[material]
    tray.favourite = tray.chosen[0] = tray.beads[bead]
    tray.alias = tray.favourite.material.table
    tray.alias[1] += tray.alias.size
    return tray.chosen[0].material.density


@Entry
def is_favourite(tray: Tray, bead: int) -> bool:
    return tray.beads[bead] is tray.favourite


@Entry
def duplicate(tray: Tray, source: int, target: int) -> None:
    bead = tray.beads[source]
    bead.past[1] = bead.motion
    bead.motion.position += UP
    bead.motion.moving = not bead.motion.moving
    bead.trail[2] = -bead.motion.position
    tray.beads[target] = bead


@inlined
def _scaled(value: float, factor: float = 2.0, shift: float = 0.0) -> float:
    return value * factor + shift


@inlined
def _hit(bead: Bead, index: int) -> Hit:
    if not bead.motion.moving:
        return MISS
    return Hit(normal=bead.motion.position / 2, time=index, other=index)


@kernel
def _earlier(first: Hit, second: Hit) -> Hit:
    return second if second.time < first.time else first


@kernel
def _meet(tray: Tray) -> tuple[Meeting, bool]:
    best = MISS
    for index in range(tray.beads.size):
        best = _earlier(second=_hit(tray.beads[index], index), first=best)
    return Meeting(best, tray.beads[max(best.other, 0)], tray.numbers), best.found


@Entry
def first_hit(tray: Tray) -> int:
    meeting, found = _meet(tray)
    time, other, normal, _ = meeting.hit
    meeting.table[0] = time
    meeting.table[1] = norm(normal)
    meeting.bead.trail[0] = normal
    return other if found else -1


@Entry
def keywords(value: int) -> float:
    return _scaled(value) + _scaled(value, shift=100) + _scaled(factor=1000, value=value)


@kernel
def _factorial(n: int) -> int:
    return n * _factorial(n - 1) if n > 1 else 1


@Entry
def factorial(n: int) -> int:
    return _factorial(n)


@Entry
def truncated(value: float) -> int:
    return int(value)


@Entry
def is_longer(vector: Vec, length: float, or_equal: bool) -> bool:
    return norm(vector) >= length if or_equal else norm(vector) > length


@Entry
def unfused(a: float, b: float, c: float) -> float:
    return fused(a, b, c)


@kernel
def _number(tray: Tray, index: int) -> float:
    return tray.numbers[index]


@Entry
def double_number(tray: Tray, index: int) -> None:
    tray.numbers[0] = 2 * _number(tray, index)


EXP, LOG, SIN, COS, FLOOR, ATAN2, POWER = range(7)


@Entry
def elementary(which: int, x: float, y: float) -> float:
    if which == EXP:
        return math.exp(x)
    if which == LOG:
        return math.log(x)
    if which == SIN:
        return math.sin(x)
    if which == COS:
        return math.cos(x)
    if which == FLOOR:
        return math.floor(x)
    return math.atan2(x, y) if which == ATAN2 else x**y
