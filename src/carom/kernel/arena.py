"""The structs of a world: its shapes, its balls, and the indices over them."""

from typing import Annotated

from carom.kernel.layout import Bench, Body, Contact, Launches, Piece
from carom.kernel.structs import Inline, Span, Struct
from carom.kernel.vectors import Vec

POINT, PLANE, BOX, CAPSULE, CYLINDER, TRIANGLE = range(6)
# A ball's next event.
PIECE_ENDS, LOOK_AGAIN, MEETS_SHAPE, MEETS_BALL, LEAVES_FACE, CROSSES_SENSOR = range(6)

REMEMBERED_CONTACTS = 12


class Shape(Struct):
    """A convex solid or sensor where it stands at time 0.

    form      origin    u, v, w                    half           radius
    PLANE     a point   w: the normal
    BOX       centre    axes                       half sides
    CAPSULE   one end   u: to the other end                       radius
    CYLINDER  centre    w: up                      z: half height radius
    TRIANGLE  a corner  u, v: sides; w: the normal, or zero if it has no area
    """

    low: Vec
    high: Vec
    form: int
    fixture: int
    material: int
    captures: bool
    origin: Vec
    u: Vec
    v: Vec
    w: Vec
    half: Vec
    radius: float


class Fixture(Struct):
    """The shapes of one name, which move as one."""

    offset: Vec  # at the time `since`
    since: float
    velocity: Vec
    loose: bool  # it has moved, so the tree no longer holds it


class Node(Struct):
    """A box in a complete binary tree. Node 1 is the root, and the leaves are the second half."""

    low: Vec
    high: Vec
    shape: int


class Slot(Struct):
    """A node of the event queue: the earliest event under it."""

    time: float
    ball: int


class Member(Struct):
    """A ball of the crowd being solved, with its motion before the solver's present stage."""

    ball: int
    velocity: Vec
    spin: Vec
    pull: Vec  # what gravity and the air add to its velocity in the step


class Memory(Struct):
    """A ball's contact forces in its last crowd step, from which the next one starts."""

    count: int
    trembled: float  # for how long the solver's error may have been all its motion
    partner: Annotated[Span[int], Inline(REMEMBERED_CONTACTS)]
    force: Annotated[Span[Vec], Inline(REMEMBERED_CONTACTS)]
    torque: Annotated[Span[Vec], Inline(REMEMBERED_CONTACTS)]


class Arena(Struct):
    bench: Bench
    launches: Launches  # if there are any, each is run alone as ball 0
    now: float
    last_event: float
    shapes: Span[Shape]
    sensors: Span[Shape]
    fixtures: Span[Fixture]
    first_fixtures: Span[Fixture]
    tree: Span[Node]
    loose: Span[int]  # the shapes that are not in the tree
    reach: float  # how far a ball looks ahead in a large tree, or 0 for no limit
    bodies: Span[Body]
    memories: Span[Memory]
    inside: Span[int]  # a bit for each ball and sensor
    queue: Span[Slot]
    cells: Span[int]  # hash table of the grid; empty while there are few balls
    cell_size: float
    layered: bool  # whether a ball may be in a cell above or below those at z = 0
    # Scratch.
    point: Shape
    relative: Piece
    found: Span[int]
    upcoming: int  # a guess at the ball of the next event
    members: Span[Member]
    member_count: int
    contacts: Span[Contact]
    contact_count: int
    unconverged: bool  # whether the crowd's passes settled for less than full precision
