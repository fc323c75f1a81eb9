"""What a ball keeps between the steps of its island, and what the contact solver works on."""

from typing import Annotated

from carom.kernel.state.joints import Linkage
from carom.kernel.structs import Inline, Pointer, Span, Struct
from carom.kernel.vectors import Vec

MOST_LINKS, MOST_WALLS = 12, 6
"""For one ball. No more than twelve of its size or larger can touch it."""


class Link(Struct):
    """A pair that may touch, with the force that warm starts its next step."""

    partner: int  # a ball, or a shape's key
    touching: bool
    force: Vec
    torque: Vec


class Wall(Struct):
    """A part of a solid near a ball, as its tangent plane."""

    link: Link
    normal: Vec
    level: float  # along the normal, of the ball's centre when they touch
    material: int
    part: int
    feature: int
    hint: Vec
    steady: bool  # the plane holds until the next survey


class Drive(Struct):
    """A ball's push, and its surroundings at the start of its piece."""

    force: Vec
    torque: Vec
    pull: Vec  # its acceleration without contacts, drag and lift
    gravity: Vec  # that without buoyancy, which tells the way down


class Growth(Struct):
    """A change of radius toward the kind's, in small steps at times of their own."""

    active: bool
    start: float
    finish: float
    first_radius: float
    next_step: float


class ContactCache(Struct):
    """The ball keeps within a leash of its anchor, and is linked with each ball of its island that it could touch."""

    anchor: Vec
    anchored: bool
    wedged: bool  # a belt has jammed it, and now slides by without grip
    told_wedged: bool  # that has been reported, and it has struck nothing since
    exposed: bool  # a ball that it has no link with may be in reach
    # Of its island.
    longest: float  # that the next step may be
    credit: float  # how many more steps may be cut short to time an impact exactly
    earning: float  # credit for each second
    push_out: float
    leeway: float  # how deep the ball may sink
    calm_since: float
    stirred_at: float  # when any of its island's balls last moved
    deep_at: float  # when its forces were last sought with many passes
    owed: float
    fed: float  # the energy that a moving solid has lately given through this ball, if tethers hold its island
    fed_at: float
    stirs: bool  # it wakes the sleepers around it
    # Its walls hold while it stays so near to where they were surveyed.
    surveyed_at: Vec
    surveyed_for: float
    surveyed_until: float
    near_sensor: bool
    wall_count: int
    link_count: int
    links: Annotated[Span[Link], Inline(MOST_LINKS)]
    walls: Annotated[Span[Wall], Inline(MOST_WALLS)]
    # These are here, as a world needs no room for its caches until it writes in them.
    drive: Drive
    growth: Growth


class Mover(Struct):
    """One side of a constraint. With no inverse mass and no radius, it is a solid's surface."""

    velocity: Vec
    spin: Vec
    inverse_mass: float
    inverse_inertia: float
    radius: float
    owner: int  # a ball, or a surface's fixture


class Constraint(Struct):
    """A row of the solver: two movers' normal speed must reach `least_speed`, under friction and rolling resistance.

    Its Jacobian is the normal, which points at `first`, with each mover's radius as the arm. Each mass is the impulse
    that changes the speed in question by one.
    """

    first: int
    second: int
    normal: Vec
    least_speed: float
    normal_mass: float
    normal_impulse: float
    load: float  # the normal impulse that the friction was found for
    bound: float  # the normal speed that even an unconverged solve must reach
    friction: float
    friction_mass: float
    friction_impulse: Vec
    roll_lever: float  # m. The most torque for each unit of load
    twist_lever: float
    turn_mass: float
    torque: Vec
    pair: int


class Trend(Struct):
    """A row's impulses after the last pass, and the way that they have been going."""

    impulse: Vec
    torque: Vec
    impulse_way: Vec
    torque_way: Vec


class Solver(Struct):
    movers: Span[Mover]
    places: Span[int]  # of each ball among the movers, if it is one
    rows: Span[Constraint]
    trends: Span[Trend]
    loaded: Span[int]
    ball_count: int  # the balls are the first movers
    mover_count: int
    row_count: int
    converged: bool
    holds: bool  # no row misses its bound
    passes: int
    linkage: Linkage


class Member(Struct):
    """What an island's step knows of the mover in the same place."""

    position: Vec
    anchor: Vec
    restitution: float
    first_pair: int
    friction: float  # negative if it fades with slip
    rolling: float
    free_velocity: Vec
    trembles: bool
    pays: bool  # it has had an impulse from the solver in this step
    first_velocity: Vec  # before the solver's present stage
    first_spin: Vec
    pull: Vec  # the acceleration that it would have if it were free
    mass: float
    inertia: float
    load: float  # the normal impulses on it in that stage
    # For a cascade of impacts.
    impacts: int
    queued: bool
    strength: float  # the approach speed that set it off
    # For parting the island. A root speaks for all that are joined to it.
    root: int
    pressed: bool
    carried: bool
    beside_sleeper: bool
    calm: bool
    drifts: bool  # slowly and steadily
    drowsy: bool  # it may sleep, though its part may not
    still: bool


class Pair(Struct):
    """Two movers that are linked, or a ball and one of its walls. Those that may press get a constraint too."""

    first: int
    second: int
    normal: Vec
    gap: float
    size: float  # the smaller radius
    restitution: float
    link: Annotated[Link, Pointer]
    wall: int  # its place among the ball's, or NONE
    next_of_first: int
    next_of_second: int
    pressed: bool  # in the last step
    struck: bool  # it has had an impulse in this one
    row: int  # or NONE
    floor: float  # the least that the gap may get to in the step
    first_speed: float  # along the normal
    veer: float  # what the normal's turn in half a step adds to its speed


class Island(Struct):
    """The step in progress."""

    members: Span[Member]
    pairs: Span[Pair]
    sleepers: Span[int]  # its balls that stay asleep
    sleeper_count: int
    wakes_all: bool
    interrupted: bool  # an impact has reached a sleeper
    stirred_at: float
    deep_at: float
    calm_count: int
    owed: float  # twice the energy that its last step's forces had taken when that ended
    pair_count: int
    first_wall: int  # among the pairs
    first_wall_row: int
    step: float
    usual: float  # the step that its balls would take if their overlaps were easy to hold
    longest: float
    strain: float  # the deepest that a pair sinks in the step, over what is allowed in all
    push_out: float  # from 0, while it lacks the energy to push overlaps out, to 1
    credit: float
    coarseness: float  # from near 0 for a few balls to 1 for a heap
    overlap: float  # radii. What is allowed
    gravity: float  # the greatest pull
    smallest: float
    fresh: bool  # a ball has just joined or woken
    driven: bool  # a solid near it moves
    drifting: bool
    scaled: bool  # this step has damped or scaled its velocities
    first_lost: Vec  # the momentum that halting balls has taken, at the start of the step
    last_lost: Vec
    jammed: bool
    forced: bool  # a push or a field acts on some ball
    twisted: bool  # a torque does, and so adds energy
    unreported: bool  # the log had no room for a hit
