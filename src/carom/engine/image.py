"""A copy of a world's kernel memory, with which the same engine resumes bit for bit."""

import sys
import zlib
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from carom.engine.balls import MOST_BALLS
from carom.engine.image_checks import is_sound
from carom.engine.live_world import LiveWorld
from carom.engine.memory import bytes_of, extended
from carom.engine.scenery import materials_of
from carom.kernel import loader
from carom.kernel.schedule.ball_edits import refit
from carom.kernel.state.ball import CAPTURED, NONE
from carom.kernel.state.solids import Placement
from carom.model.ball import Ball
from carom.model.checks import LARGEST
from carom.model.scene import GROUND, MOST_SENSORS, MOST_SOLIDS

PER_SLOT = ("bodies", "extents", "memories", "inside")
OF_PILES = ("seats", "roster")
"""Left out, with the pile's own fields, if no ball is in one."""
CHANGING = np.dtype([("placement", Placement.dtype), ("bounces_left", np.int64), ("first_sensor", np.int64)])
"""The fields of a fixture that its shapes don't settle."""
_FINEST_CELL = 1e-12
_MOST_FIXTURES = MOST_SOLIDS + MOST_SENSORS + 1
_MOST_SENSOR_WORDS = MOST_SENSORS**2 // 64


@cache
def fingerprint() -> str:
    """Only an engine with the same one gives an image's bytes the same meaning."""
    return "-".join([*loader.hashes(), sys.byteorder])


class Image(NamedTuple):
    """`arrays` are compressed. `slots` has the place of each ball in order, and `places` that of each fixture."""

    fingerprint: str
    capacity: int
    sensor_words: int
    cell_size: float
    largest_radius: float
    remainder: float
    slots: list[int]
    places: dict[str, int]
    arrays: Mapping[str, bytes]


def _pile_arrays(live: LiveWorld) -> dict[str, NDArray[Any]]:
    return {name: live.memory.held[name,] for name in OF_PILES} | {"pile": live.memory.record["pile"]}


def image_of(live: LiveWorld) -> Image:
    memory, solids = live.memory, live.solids
    bodies = extended(memory.bodies, len(memory.bodies))
    bodies["kind"] = 0  # an address in this process
    numbers, support = materials_of(live.scene), bodies["support"]
    renumbered = np.array([numbers.get(surface, 0) for surface in solids.surfaces] or [0])
    support["material"] = renumbered.take(support["material"], mode="clip")
    fixtures = np.zeros(len(solids.indices), CHANGING)
    for field in CHANGING.names or ():
        fixtures[field] = memory.fixtures[field][list(solids.indices.values())]
    state = {name: memory.held[name,] for name in PER_SLOT} | {"bodies": bodies, "fixtures": fixtures}
    if memory.fields["pile"]["count"] or bodies["piled"].any():
        state |= _pile_arrays(live)
    arrays = {name: zlib.compress(array.tobytes(), zlib.Z_BEST_SPEED) for name, array in state.items()}
    grid = float(memory.fields["cell_size"]), float(memory.fields["largest_radius"])
    remainder, slots = float(memory.fields["clock"]["remainder"]), list(live.balls.slots.values())
    return Image(fingerprint(), len(bodies), memory.sensor_words, *grid, remainder, slots, dict(solids.indices), arrays)


def load_image(live: LiveWorld, image: Image, named: Sequence[tuple[str, Ball]]) -> bool:
    """Fill a world that has no balls yet. If this returns False, the world must not be used."""
    memory = live.memory
    if not _fits(live, image, named):
        return False
    live.solids.rearrange(image.places)
    memory.fit_sensors(64 * image.sensor_words)
    live.balls.grow(image.capacity)
    fixtures = np.zeros(len(image.places), CHANGING)
    state = {name: memory.held[name,] for name in PER_SLOT} | {"fixtures": fixtures}
    for name, array in (state | (_pile_arrays(live) if "pile" in image.arrays else {})).items():
        if not _unpack(image, name, array):
            return False
    for field in CHANGING.names or ():
        memory.fixtures[field][list(image.places.values())] = fixtures[field]
    fields = memory.fields
    fields["cell_size"], fields["largest_radius"] = image.cell_size, image.largest_radius
    fields["clock"]["remainder"] = image.remainder
    memory.bodies["kind"] = memory.bodies["watched"] = 0
    if not is_sound(live, image.slots, [ball.radius for _, ball in named]):
        return False
    for (name, ball), slot in zip(named, image.slots, strict=True):
        kind, body = live.balls.kind_of(ball), memory.bodies[slot]
        body["kind"] = kind.address
        live.balls.enter(name, kind, slot, in_play=body["state"] < CAPTURED)
    memory.held["extents",]["next_in_cell"] = NONE
    live.solids.reindex()
    refit.call(memory.address, memory.scratch.address, image.capacity)
    return True


def _unpacked(image: Image, name: str, size: int) -> bytes | None:
    try:
        content = zlib.decompressobj().decompress(image.arrays[name], size + 1)
    except (KeyError, zlib.error):
        return None
    return content if len(content) == size else None


def _unpack(image: Image, name: str, array: NDArray[Any]) -> bool:
    content = _unpacked(image, name, array.nbytes)
    if content:
        bytes_of(array)[:] = content
    return content is not None


def _fits(live: LiveWorld, image: Image, named: Sequence[tuple[str, Ball]]) -> bool:
    """Whether the sizes are sane, before any memory is taken for them."""
    capacity, places, bodies = image.capacity, image.places, live.memory.bodies
    return (
        image.fingerprint == fingerprint()
        and len(bodies) <= capacity < 2 * MOST_BALLS
        and capacity.bit_count() == 1
        and live.memory.sensor_words <= image.sensor_words <= _MOST_SENSOR_WORDS
        and _unpacked(image, "bodies", capacity * bodies.itemsize) is not None
        and _unpacked(image, "inside", capacity * image.sensor_words * 8) is not None
        and len(set(image.slots)) == len(image.slots) == len(named)
        and all(0 <= slot < capacity for slot in image.slots)
        and places.keys() == live.solids.indices.keys()
        and len(set(places.values())) == len(places)
        and all(0 <= place < _MOST_FIXTURES for place in places.values())
        and (live.scene.ground is None or places[GROUND] == 0)
        and (image.cell_size == 0 or _FINEST_CELL <= image.cell_size <= LARGEST)
        and 0 <= image.largest_radius <= LARGEST
        and abs(image.remainder) <= 1
    )
