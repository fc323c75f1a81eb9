"""One ball, split by who reads it. docs/architecture.md has the diagram of its states."""

from typing import Annotated

from carom.kernel.state.kinds import Kind
from carom.kernel.structs import Inline, Pointer, Span, Struct
from carom.kernel.vectors import Vec

NONE = -1
"""An index that points at nothing."""

FREE, HOPPING, SUPPORTED, PRESSED, STEPPING, ASLEEP, CAPTURED, VACANT = range(8)
"""What a ball touches.

FREE       Nothing.
HOPPING    Nothing, since it ran off a support without an impact.
SUPPORTED  One part of one shape.
PRESSED    Several things. It has no piece until its island steps, which is before time moves on.
STEPPING   Several things, for the length of its island's step.
ASLEEP     Several things, which hold its island still.
CAPTURED   A sensor took it out of play.
VACANT     There is no ball in the slot.
"""

FLYING, SLIDING, ROLLING, HELD, JOSTLED, RESTING = range(6)
"""How a piece moves. HELD is still on its support, but spinning on the spot or carried; JOSTLED is in an island."""

STOPS_NOTHING, STOPS_SLIP, STOPS_ROLL, STOPS_TWIST = range(4)
"""What comes to an exact stop at the end of a piece."""

PIECE_ENDS, LOOK_AGAIN, MEETS_BALL, MEETS_SHAPE, LEAVES_PART, CROSSES_SENSOR = range(6)
"""A ball's next event. From MEETS_SHAPE on, it concerns a shape."""


class Orientation(Struct):
    """A unit quaternion: how a ball has turned. Where one is given, any length will do, and zeros are no turn."""

    x: float
    y: float
    z: float
    w: float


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
    orientation: Orientation


class Extent(Struct):
    """Where a ball is until its next event. It is one cache line, and all that a search for neighbours reads."""

    cell: int
    next_in_cell: int
    low: Vec
    high: Vec


class Due(Struct):
    """A ball's next event."""

    time: float
    kind: int
    other: int  # a ball, or a shape's key
    version: int  # of the other ball's piece, when the event was found
    shared: bool  # another hit may come at the same instant
    horizon: float  # how far ahead it looks among many shapes
    passing: int  # the one-way fixture that it is partly through, or NONE


class Support(Struct):
    """The part of a shape that carries a ball. If several do, it is the most level."""

    shape: int  # its key, or NONE
    feature: int
    hint: Vec
    material: int
    flat: bool
    gap: float  # an island may leave the ball a little way in
    normal: Vec
    carrier: Vec  # the velocity of the support's frame, at the ball's centre
    since: float
    gripping: bool  # nothing has disturbed its roll, so any slip is the stepper's error
    heading: Vec  # of the slip or roll when the piece starts; zero if that follows the pull
    twist_sign: float
    stops: int


class Touched(Struct):
    """The part of a shape that a ball last left or bounced off."""

    shape: int
    feature: int
    form: int
    normal: Vec


class Jam(Struct):
    """Counts the impacts that pass a ball back and forth in one place."""

    anchor: Vec
    zone: float
    count: float
    partner: int
    time: float


class Membership(Struct):
    """A ball's place in an island, whose balls form a ring."""

    leader: int  # or NONE if it is in no island
    next: int
    previous: int
    held: bool  # its island lies on rough solids, so it may sleep while others of it move
    loose: bool  # its island breaks up when the step ends


class Body(Struct):
    """One ball. An all-zero body has no inverse mass, and stands in for a solid."""

    # It fills whole cache lines. A neighbour reads the first three, and a hit in flight none past `support.shape`.
    due: Due
    radius: float
    state: int
    version: int  # rises with each new piece, which voids events that others planned with the old one
    piece: Piece
    kind: Annotated[Kind, Pointer]
    index: int
    tether: int  # the first of its chain, or NONE
    swings: int  # one more than the index of the tether that its piece swings on, or UNTIED
    forced: bool  # a push or a field acts on it, so its `Drive` counts
    inverse_mass: float
    inverse_inertia: float
    step: float  # the next Runge-Kutta step to try, or 0
    announced: int  # the mode that events last told of
    watched: bool  # its events stop the run
    last_hit: int  # the ball of its last reported hit
    island: Membership
    jam: Jam
    support: Support
    touched: Touched
    padding: Annotated[Span[int], Inline(6)]
