"""A world: its balls, its solids, the indices over them, and the run in progress."""

from typing import Annotated

from carom.kernel.dialect import inlined
from carom.kernel.state.ball import Body, Extent, Orientation, Piece
from carom.kernel.state.books import Books
from carom.kernel.state.islands import ContactCache, Drive, Growth
from carom.kernel.state.joints import Joint, Tether
from carom.kernel.state.results import Encounters, Ending, Kinematics, Launches
from carom.kernel.state.scratch import Scratch
from carom.kernel.state.solids import SHAPE_BITS, Fixture, Index, Shape
from carom.kernel.structs import Pointer, Span, Struct
from carom.kernel.vectors import Vec


class Slot(Struct):
    """A node of the event queue: the earliest event under it."""

    time: float
    ball: int


class Clock(Struct):
    """A time, and the part of the frames' exact sum that it is too coarse to hold."""

    time: float
    remainder: float


class Run(Struct):
    """One call's goal, and how far it has got."""

    until: Clock
    open_ended: bool  # whether reaching `until` means that the motion is endless
    to_landing: bool
    budget: int
    work: int
    renewed_at: int  # the work done when its budget was last renewed
    renewed_time: float
    travel: float  # radii, by a sample of its events since then
    sampled_at: float
    all_events: int
    all_pieces: int  # of a shot
    pause_at: int
    last_event: float
    stopping: bool  # an event has involved something watched
    keeps_events: bool
    unoriented: bool  # nobody will ask how the balls have turned
    in_lanes: bool  # it stops when its lone ball flies, as a lane steps that
    event_count: int


class Trace(Struct):
    """A lone shot, summed up as it goes."""

    active: bool
    ground: int  # the ground's fixture, or NONE
    pieces: Span[Piece]
    piece_count: int
    origin: Vec
    first_orientation: Orientation
    landing: Kinematics
    last: Kinematics
    ending: Ending
    encounters: Encounters
    launches: Launches
    first_fixtures: Span[Fixture]  # as each shot must find them
    first_joints: Span[Joint]


class World(Struct):
    scratch: Annotated[Scratch, Pointer]
    tolerance: float
    clock: Clock
    now: float  # the time of the event being handled
    run: Run
    # Balls. The slots are a power of two.
    bodies: Span[Body]
    extents: Span[Extent]
    caches: Span[ContactCache]
    inside: Span[int]  # whole words for each ball, with a bit for each sensor
    in_play: int
    first_vacant: int  # no slot before it is
    largest_radius: float
    growing: bool  # whether a ball may be changing its size
    ignoring: bool  # whether anything has ever ignored a layer
    queue: Span[Slot]
    cells: Span[int]  # the grid's hash table, or none if the slots are too few for a grid
    cell_size: float  # zero while there are too few balls for a grid
    oversize: int  # the first of the balls that are too large for a cell, or NONE
    layered: bool  # whether a ball may be in a cell above or below those at z = 0
    # Solids and sensors.
    fixtures: Span[Fixture]
    index: Index
    next_stop: float  # when a turn or a joint's piece next ends, or a ball next grows
    joints: Span[Joint]  # one for each fixture, once any has had one
    joint_count: int
    tethers: Span[Tether]
    tether_count: int
    first_untied: int  # no place before it is vacant
    broken: int  # a chain of the fixtures that have just broken
    altered: bool  # a run has stopped or broken a fixture
    trace: Trace
    books: Books


@inlined
def begin(world: World, scratch: Scratch) -> None:
    """Every entry that looks at or changes a world starts with this."""
    world.scratch = scratch
    world.now = world.clock.time


@inlined
def fixture_of(key: int) -> int:
    return key >> SHAPE_BITS


@inlined
def joint_of(world: World, fixture: Fixture) -> Joint:
    return world.joints[fixture.joint - 1]


@inlined
def shape_of(world: World, key: int) -> Shape:
    return world.fixtures[key >> SHAPE_BITS].shapes[key & ((1 << SHAPE_BITS) - 1)]


@inlined
def swing_of(world: World, body: Body) -> Tether:
    return world.tethers[body.swings - 1]


@inlined
def drive_of(world: World, body: Body) -> Drive:
    return world.caches[body.index].drive


@inlined
def growth_of(world: World, body: Body) -> Growth:
    return world.caches[body.index].growth


@inlined
def pull_of(world: World, body: Body) -> Vec:
    return drive_of(world, body).pull if body.forced else body.kind.pull


@inlined
def gravity_of(world: World, body: Body) -> Vec:
    return drive_of(world, body).gravity if body.forced else body.kind.gravity
