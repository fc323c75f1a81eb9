"""What a world keeps beside its physics: who owns which memory, handles, and the last fault."""

from typing import Annotated

from carom.kernel.state.results import Record
from carom.kernel.structs import Inline, Pointer, Span, Struct

MEDIUM_WORDS = 16
PLACE_MASK = 2**21 - 1
"""The bits of a handle that give its place."""


class Asset(Struct):
    """A definition and what was packed from it. It never changes while worlds or threads share it."""

    users: int
    blocks: int  # a chain of what it has allocated
    starved: bool  # an allocation failed, so it must not be used
    parent: int  # an asset that it uses, or 0
    digest: int
    definition: int
    count: int  # of the definition's structs
    packed: int


class Shelf(Struct):
    """Numbered assets. A vacant place holds 0."""

    assets: Span[int]
    buckets: Span[int]  # an open hash table of numbers plus 1, by digest
    vacant: int  # no place before it is


class Library(Struct):
    """All of a world's assets. Copies share it until one of them has to change it."""

    users: int
    surfaces: Shelf
    kinds: Shelf
    solids: Shelf


class Tag(Struct):
    handle: int  # 0 if the slot is vacant
    kind: int


class Gap(Struct):
    """A pit that a terrain has left in the ground."""

    left: float
    near: float
    right: float
    far: float
    floor: float


class Fault(Struct):
    """Why the last call failed."""

    code: int
    rule: int  # of the field or argument
    value: float
    other: int  # a handle, or the number of a name


class Room(Struct):
    """The sizes that a world's arena follows from."""

    slots: int
    fixtures: int
    sensor_words: int
    gaps: int
    tethers: int
    jointed: bool
    lasting: bool  # whether it has caches of its own


class Bulk(Struct):
    fixtures: int
    solids: int
    sensors: int
    triangles: int
    heights: int
    shapes: int


class Loans(Struct):
    """What a world owns for its host's sake. It is no part of its state, so copies and snapshots leave it out."""

    in_slices: bool  # a run returns PAUSED now and then, and keeps its events until they are cleared
    scratch: int  # its own, if it is too large for a shared one
    scratch_slots: int  # what that was made for
    scratch_shapes: int
    held: int  # a scratch that the caller holds for it, through a call on many worlds
    unsettled: int  # a scratch that holds its caches, as memory ran out
    searches: int  # how often the caches that it borrowed have been searched for writes
    events: Span[Record]
    event_count: int
    output: int  # the block that the last result points into
    frame: float  # the seconds of `advance_frame`
    mirror: int  # the host's memory, where that leaves the positions if it fits them
    mirror_size: int  # in balls
    mirrored: bool  # nothing can have moved since
    fault: Fault


class Books(Struct):
    library: Annotated[Library, Pointer]
    arena: int
    room: Room
    status: int
    serial: int  # of the last handle
    tags: Span[Tag]
    order: Span[int]  # balls' handles as they were added, stale ones among them
    listed: int
    solid_handles: Span[int]
    bulk: Bulk
    has_ground: bool
    gaps: Span[Gap]
    gap_count: int
    uncut: bool  # the ground lacks the latest gaps
    medium: Annotated[Span[float], Inline(MEDIUM_WORDS)]  # a MediumDef
    loans: Loans
