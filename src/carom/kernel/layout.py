"""The structs that describe one ball, its motion and its record. All values are SI."""

from typing import Annotated

from carom.kernel.structs import Inline, Pointer, Span, Struct
from carom.kernel.vectors import Vec

NONE = -1
"""An index that points at nothing."""

# How a ball moves. HELD is still on its support, but spinning on the spot or carried along by it.
FLYING, SLIDING, ROLLING, HELD, CROWDED, RESTING, CAPTURED, VACANT = range(8)
# What comes to an exact stop at the end of a piece.
STOPS_NOTHING, STOPS_SLIP, STOPS_ROLL, STOPS_TWIST = range(4)

EVENT_NAMES = ("bounce", "hit", "enter", "exit", "roll", "rest", "squeeze")
BOUNCE, HIT, ENTER, EXIT, ROLL, REST, SQUEEZED = range(len(EVENT_NAMES))
STATUS_NAMES = ("landed", "rest", "time", "captured", "endless", "budget", "invalid")
LANDED, AT_REST, TIME_UP, TAKEN, ENDLESS, OVER_BUDGET, INVALID, PAUSED = range(len(STATUS_NAMES) + 1)

LANES = 48
"""Balls that fly side by side. Their working set fits a first-level cache."""
STAGES = 7

Row = Annotated[Span[float], Inline(LANES)]
Counts = Annotated[Span[int], Inline(LANES)]
VecRow = Annotated[Span[Vec], Inline(LANES)]


class Axis(Struct):
    """One axis of a table. Without knots, the table doesn't vary along it."""

    knots: Span[float]
    buckets: Span[int]  # the first segment in each of many equal stretches
    bucket_scale: float


class Table(Struct):
    """Cubic or bicubic patches over speed and spin ratio, lowest power first."""

    patches: Span[float]
    speed: Axis
    spin_ratio: Axis
    speed_scale: float  # from m/s to the speed axis, which may be a Reynolds number


class Material(Struct):
    restitution: float
    friction: float
    rolling: float
    tangential_restitution: float
    spin_friction: float


class Kind(Struct):
    """A sort of ball in a scene. It never changes, so threads and copies share it."""

    mass: float
    radius: float
    inertia: float
    restitution: float
    friction: float
    friction_floor: float
    friction_speed: float
    gravity: Vec
    wind: Vec
    feels_air: bool
    loses_spin: bool
    smooth: bool  # it has no table and no steady lift, which have kinks
    air_factor: float  # rho A / 2 m
    drag: float
    lift: float
    lift_fade: float  # LIFT_FADE, or 0 if lift goes to zero with the spin ratio anyway
    linear_drag: float
    magnus: float  # acceleration over w x v, from every term that is linear in spin
    spin_decay: float  # per metre
    spin_damping: float
    drag_table: Table
    lift_table: Table
    materials: Span[Material]


class Piece(Struct):
    """A stretch of motion: position and spin as polynomials in the time since `start`."""

    start: float
    end: float
    mode: int
    curved: bool  # whether any of p3 to p5 is in use
    position: Vec
    velocity: Vec
    p2: Vec
    p3: Vec
    p4: Vec
    p5: Vec
    spin: Vec
    w1: Vec
    w2: Vec
    w3: Vec


class Body(Struct):
    """One ball. An all-zero body has no inverse mass, and stands in for a solid."""

    # What a neighbour's search reads comes first, to share a cache line.
    cell: int
    next_in_cell: int
    low: Vec  # bounds of the ball until its next event
    high: Vec
    due: float  # the time of that event
    radius: float
    crowd: int
    version: int  # rises with each new piece, which voids events that others planned with the old one
    piece: Piece
    kind: Annotated[Kind, Pointer]
    index: int
    inverse_mass: float
    inverse_inertia: float
    step: float  # the next Runge-Kutta step to try, or 0
    stops: int
    announced: int  # the mode that events last told of
    # The flat face that carries it.
    support: int
    just_settled: bool
    material: int
    normal: Vec
    carrier: Vec  # the support's velocity
    heading: Vec  # of the slip or roll when the piece starts; zero if that follows the pull
    twist_sign: float
    # Its next event.
    due_kind: int
    due_other: int
    due_version: int
    # Counting toward a jam.
    anchor: Vec
    jam_zone: float
    impacts: int
    last_partner: int
    # In a crowd.
    next_in_crowd: int
    loads: int  # contacts that pressed on it in the last step
    padding: Vec  # to whole cache lines


class Contact(Struct):
    """Where a ball touches another ball or a solid. The normal points at `ball`."""

    ball: int
    other: int  # a ball, or NONE
    shape: int
    fixture: int
    flat: bool
    shadowed: bool  # it lies on a face that the ball touches anyway
    gap: float
    normal: Vec
    carrier: Vec  # the solid's velocity
    material_index: int
    material: Material
    # The crowd solver's unknowns, and the normal speed that it must reach.
    least_speed: float
    push: float
    grip: Vec
    torque: Vec
    # What the pass before found.
    last_push: float
    last_grip: Vec
    last_torque: Vec


class Snapshot(Struct):
    position: Vec
    velocity: Vec
    spin: Vec


class Record(Struct):
    """An event. `other` is a ball for a hit, and otherwise a fixture or NONE."""

    time: float
    kind: int
    ball: int
    other: int
    normal: Vec
    impulse: float
    before: Snapshot
    after: Snapshot
    other_before: Snapshot
    other_after: Snapshot


class Ending(Struct):
    """What became of one shot. It is kept small, as filling fresh memory is a large part of a batch's time."""

    status: int
    time: float
    state: Snapshot
    carry: float
    apex: float


class Course(Struct):
    """What a shot met before its end. Until it lands, the landing follows the end."""

    landed: bool
    flight_time: float
    landing_position: Vec
    solid: int  # the first fixture that it touched, apart from the ground
    sensor: int


class Launches(Struct):
    """Shots to run. A span of one position or spin serves them all."""

    position: Span[Vec]
    velocity: Span[Vec]
    spin: Span[Vec]
    endings: Span[Ending]
    courses: Span[Course]  # empty for flights in lanes, which end at their landing
    farthest: float
    fastest: float
    done: int
    refused: int


class Motion(Struct):
    velocity: VecRow
    spin: VecRow


class Places(Struct):
    """Where each lane is on an axis of a table."""

    value: Row
    bucket: Counts


class Lanes(Struct):
    """The stepper's working set. A lone ball uses the first lane."""

    position: VecRow
    start: Motion
    trial: Motion  # where forces are evaluated
    end: Motion
    travel: VecRow
    step: Row
    next_step: Row
    error: Row  # 1 is the most that a step may have
    speed: Row
    spin_ratio: Row
    on_speed: Places
    on_spin: Places
    drag: Row
    lift: Row
    # One for each stage, and one for the middle of the fitted piece. These come after the rows that
    # they are made from: in among them, the compiler's overlap check falls back to scalar loops.
    rates: Annotated[Span[Motion], Inline(STAGES + 1)]


class Bench(Struct):
    """What every driver works with: scratch space, settings and the log."""

    lanes: Lanes
    wall: Body
    contact: Contact
    path: Piece
    tolerance: float
    until: float
    open_ended: bool  # whether reaching `until` means that the motion is endless
    to_landing: bool
    work: int
    budget: int
    pause_at: int
    events: Span[Record]
    event_count: int
    keeps_events: bool
    pieces: Span[Piece]
    piece_count: int
    # A lone shot is summed up as it goes.
    tracing: bool
    ground: int  # the ground's fixture, or NONE
    origin: Vec
    landing: Snapshot
    ending: Ending
    course: Course
