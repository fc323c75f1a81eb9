"""Checks, hashes and copies any definition, by a table that is made from the classes of `definitions`."""

import math
from typing import NamedTuple

import numpy as np

from carom.kernel.addresses import address_of, copy_words, struct_at
from carom.kernel.api import faults
from carom.kernel.api.definitions import (
    DEFINITIONS,
    REQUIRED,
    SHAPES,
    UNSET,
    AeroDef,
    CurveDef,
    Numbers,
    ShapeDef,
    keys_of,
)
from carom.kernel.api.faults import fail
from carom.kernel.api.heap import asset_at, clear_words, floats_at, mixed, new_asset, release, size_of, take, words_at
from carom.kernel.dialect import inlined, kernel
from carom.kernel.state.books import Fault
from carom.kernel.structs import SLOT, Form, Span, Struct
from carom.kernel.vectors import Vec

REAL, WHOLE, NESTED, LIST, NUMBERS = range(5)
ROWS = [(struct, name) for struct in DEFINITIONS for name in ("", *struct.layout)]
"""A row for each struct, and after it one for each of its fields."""
_KEYS = {struct: keys_of(struct) for struct in DEFINITIONS}


class Rule(NamedTuple):
    sort: int
    offset: int  # in bytes
    words: int
    inner: int  # the row of the struct that it holds; of a struct's row, the number of its fields
    optional: bool
    columns: int
    most: int
    variant: int  # the shape that it counts for, or -1


def row_of(struct: type[Struct], name: str = "") -> int:
    return ROWS.index((struct, name))


def sort_of(form: Form) -> int:
    if form.kind is Numbers:
        return NUMBERS
    if form.kind is Span and not form.inline:
        return LIST
    return NESTED if issubclass(form.kind, Struct) else WHOLE if form.kind in (int, bool) else REAL


def _row(struct: type[Struct], name: str) -> tuple[int, ...]:
    if not name:
        return Rule(NESTED, 0, size_of(struct), len(struct.layout), False, 0, 0, -1)
    form, key = struct.layout[name], _KEYS[struct][name]
    sort = sort_of(form)
    inner = row_of((form.item or form).kind) if sort in (NESTED, LIST) else 0
    optional = key.default is not REQUIRED if sort == NUMBERS else key.default is None
    variant = SHAPES.index(name) if struct is ShapeDef and name in SHAPES else -1
    words = form.dtype.itemsize // SLOT
    return Rule(sort, struct.offsets[name], words, inner, optional, key.columns, key.most, variant)


_RULES = np.array([_row(*row) for row in ROWS], np.int32)
RANGES = np.array([_KEYS[struct][name][1:3] if name else (0, 0) for struct, name in ROWS], np.float64)
_CURVE, _LIFT = row_of(CurveDef), row_of(AeroDef, "lift")


@kernel
def rule_at(row: int) -> Rule:
    sort, offset, words, inner = _RULES[row, 0], _RULES[row, 1], _RULES[row, 2], _RULES[row, 3]
    return Rule(sort, offset, words, inner, _RULES[row, 4] != 0, _RULES[row, 5], _RULES[row, 6], _RULES[row, 7])


@inlined
def _counts(rule: Rule, owner: int) -> bool:
    return rule.variant < 0 or rule.variant == words_at(owner, 1)[0]


@inlined
def _item_words(rule: Rule) -> int:
    return 1 if rule.sort == NUMBERS else rule_at(rule.inner).words


@kernel
def check_number(fault: Fault, row: int, value: float) -> int:
    """Returns a fault or 0, as every check does."""
    if RANGES[row, 0] <= value <= RANGES[row, 1] or (value == UNSET and rule_at(row).optional):
        return 0
    code = faults.TOO_LOW if value < RANGES[row, 0] else faults.TOO_HIGH
    return fail(fault, code if math.isfinite(value) else faults.NOT_FINITE, row, value)


@kernel
def check_vector(fault: Fault, row: int, value: Vec) -> int:
    if value.x == UNSET and rule_at(row).optional:
        return 0
    for part in (value.x, value.y, value.z):
        if _check_set(fault, row, part) < 0:
            return fault.code
    return 0


@kernel
def _check_set(fault: Fault, row: int, value: float) -> int:
    return fail(fault, faults.TOO_LOW, row, value) if value == UNSET else check_number(fault, row, value)


@kernel
def _check_all(fault: Fault, row: int, values: Span[float]) -> int:
    low, high = RANGES[row, 0], RANGES[row, 1]
    for place in range(values.size):
        if not low <= values[place] <= high:
            return _check_set(fault, row, values[place])
    return 0


@kernel
def _check_curve(fault: Fault, row: int, curve: CurveDef) -> int:
    is_step = max(curve.speed.values.size, curve.reynolds.values.size, curve.spin_ratio.values.size) == 1
    sound, points = curve.speed.values.size == 0 or curve.reynolds.values.size == 0, 1
    for knots in (curve.speed.values, curve.reynolds.values, curve.spin_ratio.values):
        points *= 2 if knots.size == 1 else max(knots.size, 1)
        sound &= knots.size == 0 or ((knots.size == 1 and knots[0] >= 1e-3) if is_step else knots.size > 1)
        for place in range(1, knots.size):
            sound &= knots[place] - knots[place - 1] >= 1e-9
    if RANGES[row, 1] == 1.0:  # a restitution
        sound &= curve.reynolds.values.size + curve.spin_ratio.values.size == 0 and not is_step
    if row == _LIFT and is_step:
        sound &= curve.spin_ratio.values.size == 1 and curve.values.values.size == 2 and curve.values.values[0] == 0.0
    if not sound or curve.values.values.size != (points if points > 1 else 0):
        return fail(fault, faults.BAD_CURVE, row)
    return min(_check_set(fault, row, curve.constant), _check_all(fault, row, curve.values.values))


@kernel
def _check_field(fault: Fault, row: int, rule: Rule, at: int) -> int:
    words = words_at(at, rule.words)
    if rule.sort == WHOLE:
        return check_number(fault, row, float(words[0]))
    if rule.sort == REAL:
        values = floats_at(at, rule.words)
        return 0 if rule.optional and values[0] == UNSET else _check_all(fault, row, values)
    if rule.sort == NESTED:
        code = check(fault, rule.inner, at, 1)
        return _check_curve(fault, row, struct_at(at)) if code == 0 and rule.inner == _CURVE else code
    if words[1] == 0 and (rule.optional or rule.sort == LIST):
        return 0
    if not 0 < words[1] <= rule.most:
        return fail(fault, faults.BAD_COUNT, row, float(words[1]))
    if rule.sort == LIST:
        return check(fault, rule.inner, words[0], words[1])
    if words[0] == 0:
        return fail(fault, faults.NULL)
    if words[2] < 1 or words[1] % words[2] != 0 or (rule.columns != 0 and words[2] != rule.columns):
        return fail(fault, faults.BAD_COUNT, row, float(words[1]))
    return _check_all(fault, row, floats_at(words[0], words[1]))


@kernel
def check(fault: Fault, struct: int, address: int, count: int) -> int:
    """So many structs of the sort in a row."""
    if address == 0:
        return fail(fault, faults.NULL)
    head = rule_at(struct)
    for item in range(count):
        owner = address + SLOT * head.words * item
        for row in range(struct + 1, struct + 1 + head.inner):
            rule = rule_at(row)
            if _counts(rule, owner) and _check_field(fault, row, rule, owner + rule.offset) < 0:
                return fault.code
    return 0


@kernel
def survey_definition(struct: int, address: int, count: int, digest: int) -> tuple[int, int]:
    """Of checked structs: a hash of their values, and the words that their lists take."""
    head, extra = rule_at(struct), 0
    for item in range(count):
        owner = address + SLOT * head.words * item
        for row in range(struct + 1, struct + 1 + head.inner):
            rule = rule_at(row)
            if not _counts(rule, owner):
                continue
            at, size, more = owner + rule.offset, rule.words, 0
            if rule.sort >= LIST:
                words = words_at(at, rule.words)
                at, size = words[0], words[1]
                digest = mixed(mixed(digest, size), words[rule.words - 1] if size > 0 else 0)
                extra += size * _item_words(rule)
            if rule.sort == NESTED or rule.sort == LIST:
                digest, more = survey_definition(rule.inner, at, size if rule.sort == LIST else 1, digest)
            else:
                for place in range(size):
                    digest = mixed(digest, words_at(at, size)[place])
            extra += more
    return digest, extra


@kernel
def _gather(struct: int, address: int, count: int, end: int, origin: int) -> int:
    """Copy the lists of copied structs to `end` on, and point at them from `origin`. Returns the new end."""
    head = rule_at(struct)
    for item in range(count):
        owner = address + SLOT * head.words * item
        for row in range(struct + 1, struct + 1 + head.inner):
            rule = rule_at(row)
            words = words_at(owner + rule.offset, rule.words)
            if not _counts(rule, owner):
                clear_words(address_of(words), rule.words)
            elif rule.sort == NESTED:
                end = _gather(rule.inner, address_of(words), 1, end, origin)
            elif rule.sort >= LIST:
                start, size = end, words[1] * _item_words(rule)
                copy_words(start, words[0], size)
                words[0], end = start - origin, start + SLOT * size
                if rule.sort == LIST:
                    end = _gather(rule.inner, start, words[1], end, origin)
    return end


@kernel
def copy_definition(struct: int, source: int, count: int, to: int, origin: int) -> int:
    """Into one run of memory. With an origin of 0 its lists have addresses, and else offsets. Returns its end."""
    words = count * rule_at(struct).words
    copy_words(to, source, words)
    return _gather(struct, to, count, to + SLOT * words, origin)


@kernel
def anchor(struct: int, address: int, count: int, end: int, limit: int) -> int:
    """Give addresses to the lists of a copy that has offsets. Returns its end, or 0 if that would pass the limit."""
    head = rule_at(struct)
    for item in range(count):
        owner = address + SLOT * head.words * item
        for row in range(struct + 1, struct + 1 + head.inner):
            rule = rule_at(row)
            words = words_at(owner + rule.offset, rule.words)
            if end == 0 or not _counts(rule, owner):
                continue
            if rule.sort == NESTED:
                end = anchor(rule.inner, address_of(words), 1, end, limit)
            elif rule.sort >= LIST:
                if not 0 <= words[1] <= (limit - end) // (SLOT * _item_words(rule)):
                    return 0
                words[0], end = end, end + SLOT * words[1] * _item_words(rule)
                if rule.sort == LIST:
                    end = anchor(rule.inner, words[0], words[1], end, limit)
    return end


@kernel
def asset_of(struct: int, address: int, count: int) -> int:
    """A new asset with a copy of checked structs, or 0."""
    made = new_asset()
    if made == 0:
        return 0
    asset = asset_at(made)
    asset.digest, extra = survey_definition(struct, address, count, 0)
    asset.definition, asset.count = take(asset, count * rule_at(struct).words + extra), count
    if asset.starved:
        release(made)
        return 0
    copy_definition(struct, address, count, asset.definition, 0)
    return made
