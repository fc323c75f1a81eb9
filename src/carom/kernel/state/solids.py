"""Solids and sensors. A shape never changes; its fixture says where it is and how it moves."""

from typing import Annotated

from carom.kernel.state.kinds import Layers
from carom.kernel.structs import Pointer, Span, Struct
from carom.kernel.vectors import Vec

POINT, PLANE, BOX, CYLINDER, CAPSULE, TRIANGLE, REVOLVED, TERRAIN = range(8)
"""Forms. Those before REVOLVED are convex."""

SHAPE_BITS = 24
"""A shape's key is its fixture's index, followed by this many bits of its place in the fixture."""
TILE_CELLS = 8
FAR = 1e300
"""The bounds of a plane."""


class Node(Struct):
    """A box in a complete binary tree. Node 1 is the root, and the second half are the items, in order."""

    low: Vec
    high: Vec


class Cubic(Struct):
    """A span of a profile, for t from 0 to 1. x is the distance from the axis, and y is zero."""

    c0: Vec
    c1: Vec
    c2: Vec
    c3: Vec


class Profile(Struct):
    spans: Span[Cubic]
    tree: Span[Node]
    smooth: bool
    closed: bool
    whole: bool  # it goes all the way round
    arc_cos: float  # of half the arc, which is centred on the shape's u
    arc_sin: float


class Hole(Struct):
    centre: Vec  # of its floor
    radius: float


class Region(Struct):
    """A polygon of a terrain's corners, or without any, the circle that fills its bounds."""

    low: Vec
    high: Vec
    first: int
    count: int
    material: int


class Roughness(Struct):
    """Bounds on a terrain's slope and on its second derivative in any direction."""

    slope: float
    bend: float


class Sheet(Struct):
    """A terrain: a uniform bicubic B-spline, over cells that start at `corner`."""

    coefficients: Span[float]
    corner: Vec
    cell: Vec
    columns: int  # cells along x
    rows: int
    lowest: float
    highest: float
    whole: Roughness
    grain: float  # as a patch's
    tiles: Span[Roughness]  # of squares of TILE_CELLS
    holes: Span[Hole]
    regions: Span[Region]
    corners: Span[Vec]


class Field(Struct):
    """What acts within a shape: an attractor at its origin, or a zone's gravity, wind and liquid."""

    strength: float
    power: float
    endless: bool  # it acts outside the shape too
    has_gravity: bool
    has_wind: bool
    gravity: Vec
    wind: Vec
    density: float


class Shape(Struct):
    """A solid or sensor where the scene puts it.

    form      origin    u, v, w                    half           radius
    PLANE     a point   w: the normal
    BOX       centre    axes                       half sides
    CYLINDER  centre    w: up                      z: half height radius
    CAPSULE   one end   u: to the other end                       radius
    TRIANGLE  a corner  u, v: sides; w: the normal, or zero if it has no area
    REVOLVED  centre    axes                                      thickness
    TERRAIN
    """

    form: int
    material: int
    sensor: int  # which of its fixture's sensors it is, or NONE for a solid
    captures: bool
    touch: bool  # the sensor feels a ball's skin, and not its centre
    origin: Vec
    u: Vec
    v: Vec
    w: Vec
    half: Vec
    radius: float
    profile: Annotated[Profile, Pointer]
    sheet: Annotated[Sheet, Pointer]
    layers: Layers
    field: Annotated[Field, Pointer]


class Placement(Struct):
    """Where a fixture is at the time `since`, and how it goes on from there."""

    moved: bool  # if not, all else but the anchor is as the scene gave it
    rotated: bool
    since: float
    anchor: Vec  # the point that it turns about, among the shapes as given
    offset: Vec  # of the anchor
    x: Vec  # where the axes have turned to
    y: Vec
    z: Vec
    velocity: Vec
    spin: Vec
    stops_at: float  # when it will have turned by `turn_left`, or infinity
    turn_left: float


class Fixture(Struct):
    """The shapes of one name, which act as one."""

    low: Vec  # of the shapes as given
    high: Vec
    shapes: Span[Shape]
    tree: Span[Node]  # empty for one shape
    present: bool
    watched: bool  # its events stop the run
    one_way: Vec  # zero if it blocks both ways
    bounces_left: int  # zero if it never breaks
    next_broken: int
    sensed_way: Vec  # its sensors report only crossings in this direction; zero for all
    first_sensor: int  # its first bit among each ball's
    leaf: int  # its branch in the index, or NONE
    loose: int  # its place in the index's list, or NONE
    placement: Placement
    belt: Vec  # the velocity of its surface, among the shapes as given
    is_field: bool  # then it is in the index's tree of fields
    joint: int  # one more than its own index if it has a joint, or 0


class Branch(Struct):
    """A box in the balanced tree of fixtures. A leaf has no `second`, and `first` is its fixture."""

    low: Vec
    high: Vec
    first: int
    second: int
    parent: int  # for a spare branch, the next spare one
    height: int


class Index(Struct):
    """Finds fixtures by place. Those that travel, are endless or jointed, or will stop turning, are only listed."""

    branches: Span[Branch]
    root: int
    field_root: int  # of a second tree among the same branches
    used: int
    spare: int
    loose: Span[int]
    loose_count: int
