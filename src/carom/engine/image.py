"""A copy of a world's kernel memory, and the checks that it passes before the kernel sees it again.

The kernel trusts its indices, and an image may come from anyone's file.
"""

import sys
import zlib
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

import carom
from carom.engine.clock import Clock
from carom.engine.hall import STATE, Hall
from carom.engine.memory import Records, copied
from carom.engine.roster import MOST_BALLS, Roster
from carom.kernel import arena, layout
from carom.kernel.dialect import SOURCE_HASH
from carom.kernel.schedule import UNFILED
from carom.kernel.tolerances import SMALLEST_CELL
from carom.model.ball import Ball
from carom.model.checks import LARGEST

FINGERPRINT = f"{carom.__version__}-{SOURCE_HASH}-{sys.byteorder}"
"""Only an engine with the same fingerprint gives an image's bytes the same meaning."""

_UNBOUNDED = ("low", "high", "due", "end")


class Image(NamedTuple):
    """`arrays` holds a hall's state, compressed, and `slots` the place of each ball in order."""

    fingerprint: str
    capacity: int
    cell_size: float
    largest_radius: float
    remainder: float
    slots: list[int]
    arrays: Mapping[str, bytes]


def image_of(roster: Roster, clock: Clock) -> Image:
    hall = roster.hall
    bodies = copied(hall.bodies)
    bodies["kind"] = 0  # an address in this process
    state = {name: getattr(hall, name) for name in STATE} | {"bodies": bodies}
    arrays = {name: zlib.compress(array.tobytes(), zlib.Z_BEST_SPEED) for name, array in state.items()}
    slots = list(roster.slots.values())
    return Image(FINGERPRINT, len(bodies), hall.cell_size, roster.largest_radius, clock.remainder, slots, arrays)


def load_image(roster: Roster, image: Image, cast: Sequence[tuple[str, Ball]], time: float) -> bool:
    """Fill an empty roster. If this returns False, the roster must not be used."""
    hall = roster.hall
    if not _fits(image, cast, len(hall.bodies)):
        return False
    hall.grow(image.capacity)
    for name in STATE:
        array = getattr(hall, name)
        if (content := _unpacked(image, name, array.nbytes)) is None:
            return False
        array.reshape(-1).view(np.uint8)[...] = np.frombuffer(content, np.uint8)
    hall.bodies["kind"] = 0
    hall.clear_indices(image.cell_size)
    if not all(np.all(holds) for holds in _conditions(hall, image.slots, [ball for _, ball in cast])):
        return False
    for (name, ball), slot in zip(cast, image.slots, strict=True):
        roster.seat(name, ball, slot)
    roster.largest_radius, hall.fields["now"] = image.largest_radius, time
    hall.note_loose_shapes()
    roster.relink()
    return True


def _unpacked(image: Image, name: str, size: int) -> bytes | None:
    try:
        content = zlib.decompressobj().decompress(image.arrays[name], size + 1)
    except (KeyError, zlib.error):
        return None
    return content if len(content) == size else None


def _fits(image: Image, cast: Sequence[tuple[str, Ball]], least_capacity: int) -> bool:
    capacity, radius = image.capacity, max((ball.radius for _, ball in cast), default=0.0)
    return (
        image.fingerprint == FINGERPRINT
        and least_capacity <= capacity < 2 * MOST_BALLS
        and capacity.bit_count() == 1
        and _unpacked(image, "bodies", capacity * layout.Body.dtype.itemsize) is not None
        and len(set(image.slots)) == len(image.slots) == len(cast)
        and all(0 <= slot < capacity for slot in image.slots)
        and (image.cell_size == 0 or SMALLEST_CELL * radius <= image.cell_size <= LARGEST)
        and 0 <= image.largest_radius <= LARGEST
        and abs(image.remainder) <= 1
    )


def _conditions(hall: Hall, slots: list[int], balls: list[Ball]) -> Iterator[Any]:
    """What must be true of a hall. Each may count on the ones before it."""
    bodies, scenery = hall.bodies, hall.scenery
    modes = bodies["piece"]["mode"]
    yield bodies["index"] == np.arange(len(bodies))
    yield _within(modes, 0, layout.VACANT + 1)
    yield np.array_equal(np.flatnonzero(modes != layout.VACANT), sorted(slots))
    yield _within(hall.memories["count"], 0, arena.REMEMBERED_CONTACTS + 1)
    yield np.isfinite(hall.memories["trembled"])
    yield from _real_numbers(hall.fixtures)
    in_play = modes < layout.CAPTURED
    live, gone = bodies[in_play], bodies[~in_play]
    yield (gone["low"] == np.inf) & (gone["high"] == -np.inf)  # so no search finds them
    yield (bodies["radius"][slots] == [ball.radius for ball in balls]) | ~in_play[slots]
    yield from _real_numbers(live)
    yield _within(live["announced"], 0, layout.VACANT + 1) & _within(live["stops"], 0, layout.STOPS_TWIST + 1)
    yield _within(live["support"], layout.NONE, len(scenery.shapes))
    yield _within(live["material"], 0, len(scenery.surfaces)) | (live["support"] == layout.NONE)
    yield (live["cell"] != UNFILED) | (hall.cell_size == 0)
    crowded = live[live["crowd"] != layout.NONE]
    yield _within(crowded["crowd"], 0, len(bodies))
    yield np.sort(crowded["next_in_crowd"]) == crowded["index"]  # closed rings of balls in play
    yield from _next_events(hall, live, in_play)


def _next_events(hall: Hall, live: Records, in_play: NDArray[np.bool_]) -> Iterator[Any]:
    kinds, others = live["due_kind"], live["due_other"]
    yield _within(kinds, 0, arena.CROSSES_SENSOR + 1)
    yield _within(others[kinds == arena.MEETS_SHAPE], 0, len(hall.scenery.shapes))
    yield _within(others[kinds == arena.CROSSES_SENSOR], 0, len(hall.scenery.sensors))
    meeting = live[kinds == arena.MEETS_BALL]
    partners = meeting["due_other"]
    yield _within(partners, 0, len(in_play)) & (partners != meeting["index"])
    # A meeting with a ball that has left must be void, and stay so as that ball's version rises.
    versions = hall.bodies["version"]
    yield _within(versions, 0, np.iinfo(np.int64).max // 2)
    yield meeting["due_version"] < versions[partners] + in_play[partners]


def _within(values: NDArray[Any], low: int, beyond: int) -> NDArray[np.bool_]:
    return (low <= values) & (values < beyond)


def _real_numbers(records: Records) -> Iterator[Any]:
    for name in records.dtype.names or ():
        values = records[name]
        if values.dtype.names:
            yield from _real_numbers(values)
        elif values.dtype.kind == "f":
            yield ~np.isnan(values) if name in _UNBOUNDED else np.isfinite(values)
