"""Working memory. Nothing in it outlasts a call, so the worlds of one thread can share it."""

from typing import Annotated

from carom.kernel.state.ball import Body, Extent, Piece
from carom.kernel.state.islands import MOST_WALLS, Island, Link, Solver
from carom.kernel.state.kinds import Material
from carom.kernel.state.results import Record
from carom.kernel.state.solids import Placement, Shape
from carom.kernel.structs import Inline, Span, Struct
from carom.kernel.vectors import Vec

LANES = 32
"""Balls that fly side by side. Their working set fits a first-level cache."""
STAGES = 8
MOST_SENSORS = 1_000
"""In a world, with its fields."""
_DEEPEST_INDEX = 64
"""Levels. A balanced tree of a million fixtures has under 30."""

Row = Annotated[Span[float], Inline(LANES)]
Counts = Annotated[Span[int], Inline(LANES)]
VecRow = Annotated[Span[Vec], Inline(LANES)]
Cubics = Annotated[Span[float], Inline(4 * LANES)]


class Motion(Struct):
    velocity: VecRow
    spin: VecRow


class Rates(Struct):
    """How fast these change at a stage of a step."""

    velocity: VecRow
    spin_left: Row


class Places(Struct):
    """Where each lane is on an axis of a table."""

    value: Row
    segment: Counts
    way: Row  # from the segment's start
    beyond: Counts  # readings in this step that were off its ends


class Lanes(Struct):
    """The stepper's working set. A lone ball uses the first lane."""

    position: VecRow
    start: Motion
    stage: Motion  # where forces are evaluated
    spin_left: Row  # the stage's share of the first spin, in flight
    end: Motion
    first_spin_rate: VecRow
    last_spin_rate: VecRow
    travel: VecRow
    step: Row
    next_step: Row
    error: Row  # 1 is the most that a step may have
    speed: Row
    spin_ratio: Row
    on_speed: Places
    on_spin: Places
    drag: Cubics
    lift: Cubics
    rates: Annotated[Span[Rates], Inline(STAGES)]
    # The latest rates. The compiler vectorises their loop only if they are in a fixed place, well clear of the cubics.
    found: Rates


class Contact(Struct):
    """Where a ball touches another ball or a solid. The normal points at `ball`."""

    ball: int
    other: int  # a ball, or NONE
    gap: float
    normal: Vec
    carrier: Vec  # the velocity of the solid's surface
    material: Material
    load: float  # N, for `loads` alone
    # Of a solid.
    turning: Vec  # its spin
    recoil: Vec  # in an impact, its joint's lever over the root of its inertia
    shape: int
    fixture: int
    material_index: int
    part: int
    feature: int  # NONE if the ball can't roll on it alone
    hint: Vec


class Shove(Struct):
    """A ball that has been pushed aside."""

    ball: int
    origin: Vec
    extent: Extent  # before the trial
    position: Vec
    seen_at: Vec  # where it last looked at the solids
    room: float  # how far it may go from there
    restless: bool  # it has moved since it was last looked at
    place: int  # where the ball that has this item's index is listed, if it is


class Felt(Struct):
    """A field that acts on the ball whose piece is being made."""

    fixture: int
    share: float  # 1 if the ball's centre is inside, else 0
    layer: float  # half the thickness of the layer about its outline, if the centre is in that
    hold: float  # the rate at which a trapped ball loses its speed across the outline
    overlaps: bool  # with an earlier liquid


class Upcoming(Struct):
    """The stages of `prefetch`: a ball whose event is near, and the cells of the two such events before."""

    ball: int
    cell: int
    older_cell: int


class Scratch(Struct):
    lanes: Lanes
    wall: Body  # stays zero
    probe: Body  # stands for a ball whose forces are read
    point: Shape  # stays zero
    contact: Contact
    path: Piece
    relative: Piece
    old_placement: Placement
    new_placement: Placement
    felt: Annotated[Span[Felt], Inline(MOST_SENSORS)]
    felt_count: int
    fields: Annotated[Span[int], Inline(MOST_SENSORS)]  # those near a ball
    varies: bool  # their force changes with its place or its speed
    swirl: float  # the rate at which a liquid takes its spin
    quickest: float  # the fastest rate at which a liquid changes that ball's motion
    calming: float  # the scale of its accelerations if a field brakes it, else 0
    in_cell: bool  # the piece that is being made keeps to one cell of a terrain
    column: int
    row: int
    events: Span[Record]
    found: Span[int]
    shoves: Span[Shove]
    shove_count: int
    stack: Annotated[Span[int], Inline(_DEEPEST_INDEX)]
    searched: float  # the size of the largest box in the last search for shapes
    upcoming: Upcoming
    contacts: Span[Contact]
    contact_count: int
    heirs: Annotated[Span[Link], Inline(MOST_WALLS)]
    solver: Solver
    island: Island
