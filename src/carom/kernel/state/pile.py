"""What the balls of large piles keep between steps, and what a step works on."""

from typing import Annotated

from carom.kernel.structs import Inline, Span, Struct
from carom.kernel.vectors import Vec

MOST_WALLS = 6

LOOSE, PINNED, BURIED = range(3)
"""How a ball of a heap that is awake is held. A buried one is pinned, and has no link with a loose one."""


class Pile(Struct):
    """The piled balls that are awake. They all step together, whether they lie in one heap or many."""

    count: int  # of the world's roster
    steps: int
    due: float  # when the next step starts. Any change from outside brings that forward to now
    start: float  # of the present step
    end: float
    solved_for: float  # the length that it was meant to have
    longest: float  # that the next may have
    strain: int  # the extra rounds of the last steps, since one that needed few
    starved: bool  # the last step lacked the energy for its travels
    has_pins: bool
    lightest: float  # the mass and radius of any ball that has been in it
    smallest: float
    solids_changed: bool
    first_mover: int  # the range of fixtures that holds all those that move
    beyond_movers: int


class Wall(Struct):
    """The tangent plane of a solid near a ball."""

    normal: Vec
    level: float  # along the normal, of the ball's centre when they touch
    friction: float
    lever: float  # m. The most resisting torque for each unit of load
    force: Vec
    torque: Vec


class Seat(Struct):
    """A ball's place in a pile. It stays within `leash` of `anchor`, and is linked to each ball that it could reach."""

    listed: bool  # it is on the roster, though it may have left since the last step
    hold: int
    place: int  # of its grain, during a step
    anchor: Vec
    leash: float  # zero until its first step
    crammed: bool  # it lacked room for a link
    easing: bool  # its heap would go back to exact motion, but for overlaps
    leaving: bool
    near_sensor: bool
    calm_since: float
    drift: Vec  # its travel since then
    freed_at: float
    velocity: Vec  # as the solver left it. The piece has it too, but for what keeps gaps open and energy down
    spin: Vec
    last_velocity: Vec  # as the solver found it
    last_spin: Vec
    surveyed_at: Vec
    surveyed_for: float  # how far from there its walls hold
    wall_count: int
    walls: Annotated[Span[Wall], Inline(MOST_WALLS)]


class Grain(Struct):
    """A piled ball during a step. One with no inverse mass and no radius stands in for a solid's surface."""

    velocity: Vec
    spin: Vec
    inverse_mass: float
    inverse_inertia: float
    radius: float
    position: Vec
    travel: Vec
    friction: float
    anchor: Vec
    give: float  # radii
    pull: Vec  # the acceleration of gravity and the air
    ball: int  # or the fixture of a surface
    # Of its heap, if it is the root.
    root: int
    size: int
    pressing: int
    sunk: bool
    calm_since: float


class Touch(Struct):
    """Two grains that may meet in a step. The normal points at the first, which is a ball."""

    first: int
    second: int
    normal: Vec
    gap: float
    size: float  # the smaller radius
    give: float  # the overlap that is left alone
    least_speed: float
    mass: float  # impulse over the change that it makes in normal speed
    push: float
    load: float  # the push that its friction was found for
    grip_mass: float  # as `mass`, for slip and for spin
    turn_mass: float
    friction: float
    lever: float
    grip: Vec
    torque: Vec
    place: int  # among the first ball's links or walls
