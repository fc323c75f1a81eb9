"""The one description of what hosts hand to a world, and of what they read back.

Range checks, C's and C#'s structs, JavaScript's keys and types, and the shapes of scene files and saves all follow
from these classes. A field has the name that it has in the model.
"""

import math
import zlib
from typing import Annotated, Any, NamedTuple

from carom.kernel.state.ball import Orientation
from carom.kernel.structs import Inline, Span, Struct
from carom.kernel.vectors import Vec

UNSET = -1.7e308
"""Stands for a number, or the first of a vector, that is left out."""
LARGEST, SMALLEST, FASTEST = 1e9, 1e-9, 1e6
MOST_BALLS, MOST_SOLIDS, MOST_TRIANGLES, MOST_SIDE = 1_000_000, 100_000, 1_000_000, 4096
MOST_HEIGHTS, MOST_POINTS, MOST_GAPS = 4 * MOST_SIDE**2, 10_000, 1_000
MOST_TETHERS = 10_000
USUAL_WIND_HEIGHT, GRASS_ROUGHNESS = 2.0, 0.03
REQUIRED: Any = ...


class Key(NamedTuple):
    """A field's default, range and unit. With a default of None it may be UNSET."""

    default: Any = REQUIRED
    low: float = -LARGEST
    high: float = LARGEST
    unit: str = ""
    columns: int = 0  # of Numbers; 0 is any
    most: int = 1_000  # items of a list, or numbers
    last: float | None = None  # of a row that is one short
    null: Any = None  # what null means
    names: bool = False  # it holds the number of a name
    layers: bool = False  # the same for layers, whose names users give
    hidden: bool = False  # hosts fill it in, and users don't


def name_number(name: str | None) -> int:
    """The same in every process and language. 0 is kept for a surface that has figures of its own."""
    return UNNAMED if name is None else zlib.crc32(name.encode("utf-8", "surrogatepass")) + 2


UNNAMED = 1
USUAL = name_number("usual")
DEFAULT_LAYER, GROUND_LAYER = name_number("default"), name_number("ground")
MOST_IGNORED = 1_000
_ORIGIN = (0.0, 0.0, 0.0)
Place = Annotated[Vec, Key(unit="m")]
Centre = Annotated[Vec, Key(_ORIGIN, unit="m")]
Rotation = Annotated[Vec, Key(_ORIGIN, unit="deg")]
Velocity = Annotated[Vec, Key(_ORIGIN, -FASTEST, FASTEST, "m/s")]
Spin = Annotated[Vec, Key(_ORIGIN, -FASTEST, FASTEST, "rad/s")]
Pair = Annotated[Span[float], Inline(2)]
Friction = Annotated[float, Key(0.0, 0, 100)]
Flag = Annotated[bool, Key(False, 0, 1)]
Turned = Annotated[Orientation, Key({"x": 0.0, "y": 0.0, "z": 0.0, "w": 1.0})]


class Numbers(Struct):
    """A table of numbers, row by row. A plain list has one column."""

    values: Span[float]
    columns: int


Layer = Annotated[int, Key(None, 0, 2**33, layers=True)]
Ignores = Annotated[Numbers, Key((), 0, 2**33, columns=1, most=MOST_IGNORED, layers=True)]
_Knots = Annotated[Numbers, Key(None, 0, columns=1, most=100_000)]


class CurveDef(Struct):
    """A constant, or a table over speed or Reynolds number, spin ratio, or both."""

    constant: Annotated[float, Key(0.0, -1e3, 1e3, hidden=True)]
    values: Annotated[Numbers, Key(None, -1e3, 1e3, most=10_000_000)]
    speed: _Knots
    reynolds: _Knots
    spin_ratio: _Knots


class SurfaceDef(Struct):
    """A named surface, or with a name of 0, a contact's own coefficients."""

    name: Annotated[int, Key(0, 0, 2**33, names=True, hidden=True)]
    restitution: Annotated[CurveDef, Key(REQUIRED, 0, 1)]
    friction: Friction
    rolling: Friction
    tangential_restitution: Annotated[float, Key(0.0, 0, 1)]
    spin_friction: Annotated[float, Key(None, 0, 100)]
    kick: Annotated[float, Key(0.0, 0, FASTEST, "m/s")]
    give: Annotated[float, Key(0.0, 0, 10)]


class AeroDef(Struct):
    """How the air acts on a ball."""

    drag: Annotated[CurveDef, Key(0.0, 0, 1e3)]
    lift: Annotated[CurveDef, Key(0.0, -1e3, 1e3)]
    lift_slope: Annotated[float, Key(0.0, -1e3, 1e3)]
    spin_decay: Annotated[float, Key(0.0, 0, 1e3)]
    linear_drag: Annotated[float, Key(0.0, 0, 1e4)]
    spin_damping: Annotated[float, Key(0.0, 0, 1e4)]
    magnus: Annotated[float, Key(0.0, -1e3, 1e3)]
    buoyancy: Annotated[bool, Key(True, 0, 1)]


class SportDef(Struct):
    """What each named surface is like under a sport's ball, and the names of its usual ground and of a bare solid."""

    ground: Annotated[int, Key(REQUIRED, 0, 2**33, names=True)]
    bare: Annotated[int, Key(REQUIRED, 0, 2**33, names=True)]
    surfaces: Annotated[Span[SurfaceDef], Key(())]


class BallDef(Struct):
    """A sort of ball. Its own `surfaces` go before its sport's."""

    mass: Annotated[float, Key(REQUIRED, SMALLEST, unit="kg")]
    radius: Annotated[float, Key(REQUIRED, 1e-6, 1e6, "m")]
    inertia: Annotated[float, Key(0.4, 1e-3, 1)]
    aero: Annotated[AeroDef, Key({})]
    restitution: Annotated[float, Key(1.0, 0, 1)]
    friction: Friction
    friction_fade: Annotated[Pair, Key(None, 0)]
    rolling: Annotated[float, Key(0.02, 0, 100)]
    sport: Annotated[SportDef, Key(None)]
    surfaces: Annotated[Span[SurfaceDef], Key((), most=MOST_SOLIDS)]
    kept: Annotated[Span[SurfaceDef], Key((), most=MOST_SOLIDS, hidden=True)]  # as a save had them; they go first
    layer: Annotated[int, Key(None, 0, 2**33, layers=True, hidden=True)]
    ignores: Annotated[Numbers, Key((), 0, 2**33, columns=1, most=MOST_IGNORED, layers=True, hidden=True)]


class AirDef(Struct):
    """A density of 0 is a vacuum. With a wind height or a roughness, the wind follows the log law."""

    density: Annotated[float, Key(1.204, 0, 1e5, "kg/m^3")]
    wind: Velocity
    viscosity: Annotated[float, Key(1.813e-5, SMALLEST, unit="Pa s")]
    wind_height: Annotated[float, Key(None, SMALLEST, unit="m")]
    roughness: Annotated[float, Key(None, SMALLEST, unit="m")]


class MediumDef(Struct):
    """Gravity and air."""

    gravity: Annotated[Vec, Key((0.0, 0.0, -9.81), -1e6, 1e6, "m/s^2")]
    air: Annotated[AirDef, Key({}, null={"density": 0.0})]


class WorldDef(Struct):
    """A ground that is unnamed is no ground."""

    medium: Annotated[MediumDef, Key({})]
    ground: Annotated[SurfaceDef, Key("usual")]
    tolerance: Annotated[float, Key(1e-6, 1e-12, 1, "m")]


class LaunchDef(Struct):
    """How a ball starts. Without a position, it is on the ground at the origin."""

    position: Annotated[Vec, Key(None, unit="m")]
    velocity: Velocity
    spin: Spin
    orientation: Turned


class CastDef(Struct):
    """A ray, or with a radius a ball, that goes in a straight line and passes through the layers that it ignores."""

    origin: Place
    direction: Annotated[Vec, Key()]
    radius: Annotated[float, Key(0.0, 0, 1e6, "m")]
    distance: Annotated[float, Key(None, 0, unit="m")]
    ignores: Ignores


class PlaneDef(Struct):
    """An endless plane, whose normal points to the free side."""

    point: Place
    normal: Annotated[Vec, Key()]


class BoxDef(Struct):
    """A box with full side lengths, turned about x, then y, then z."""

    center: Place
    size: Annotated[Vec, Key(REQUIRED, 0, unit="m")]
    rotation_deg: Rotation


class CapsuleDef(Struct):
    """All points within a radius of a segment."""

    a: Place
    b: Place
    radius: Annotated[float, Key(REQUIRED, 0, unit="m")]


class CylinderDef(Struct):
    """An upright cylinder."""

    center: Place
    radius: Annotated[float, Key(REQUIRED, SMALLEST, unit="m")]
    height: Annotated[float, Key(REQUIRED, SMALLEST, unit="m")]


class MeshDef(Struct):
    """A thin sheet of triangles."""

    vertices: Annotated[Numbers, Key(unit="m", columns=3, most=2**28)]
    faces: Annotated[Numbers, Key(REQUIRED, 0, columns=3, most=3 * MOST_TRIANGLES)]


class RegionDef(Struct):
    """A circle (x, y, radius) or a polygon of a terrain, with a surface of its own."""

    circle: Annotated[Vec, Key(None, unit="m")]
    corners: Annotated[Numbers, Key(None, unit="m", columns=2, most=2 * MOST_POINTS)]
    surface: Annotated[SurfaceDef, Key()]


class TerrainDef(Struct):
    """A smooth sheet through heights, with a row for each x. A hole is (x, y, radius, depth)."""

    heights: Annotated[Numbers, Key(unit="m", most=MOST_SIDE**2)]
    size: Annotated[Pair, Key(REQUIRED, 1e-6, unit="m")]
    center: Centre
    holes: Annotated[Numbers, Key((), unit="m", columns=4, most=4_000, last=0.1)]
    regions: Annotated[Span[RegionDef], Key(())]


class RevolvedDef(Struct):
    """A line of (r, z) points, turned about its own z."""

    profile: Annotated[Numbers, Key(unit="m", columns=2, most=2 * MOST_POINTS)]
    center: Centre
    rotation_deg: Rotation
    radius: Annotated[float, Key(0.0, 0, unit="m")]
    arc_deg: Annotated[Pair, Key((0.0, 360.0), unit="deg")]
    smooth: Flag


class JointDef(Struct):
    """A hinge if it has an inertia, and otherwise a slider. Without an axis, the solid has no joint."""

    axis: Annotated[Vec, Key(None)]
    inertia: Annotated[float, Key(None, 1e-15, unit="kg m^2")]
    mass: Annotated[float, Key(0.0, 0, unit="kg")]
    spring: Annotated[float, Key(0.0, 0)]
    damping: Annotated[float, Key(0.0, 0)]
    limits_deg: Annotated[Pair, Key(None, unit="deg")]
    limits: Annotated[Pair, Key(None, unit="m")]


SHAPES = ("plane", "box", "capsule", "cylinder", "mesh", "terrain", "revolved")
A_PLANE, A_BOX, A_CAPSULE, A_CYLINDER, A_MESH, A_TERRAIN, A_REVOLVED = range(len(SHAPES))


_Gravity = Annotated[Vec, Key(None, -1e6, 1e6, "m/s^2")]
_Wind = Annotated[Vec, Key(None, -FASTEST, FASTEST, "m/s")]
_Density = Annotated[float, Key(None, SMALLEST, 1e5, "kg/m^3")]
MOST_STRENGTH, MOST_POWER = 1e30, 8.0


class EffectDef(Struct):
    """What makes a shape a field. The calls that add fields fill it in."""

    acts: Flag
    endless: Flag
    strength: Annotated[float, Key(0.0, -MOST_STRENGTH, MOST_STRENGTH)]
    power: Annotated[float, Key(0.0, -MOST_POWER, MOST_POWER)]
    gravity: _Gravity
    wind: _Wind
    density: Annotated[float, Key(0.0, 0, 1e5)]


class ShapeDef(Struct):
    """A solid or sensor. `shape` says which of the last members counts."""

    shape: Annotated[int, Key(REQUIRED, 0, len(SHAPES) - 1, hidden=True)]
    sensor: Annotated[bool, Key(False, 0, 1, hidden=True)]
    surface: Annotated[SurfaceDef, Key(None)]
    velocity: Velocity
    captures: Flag
    spin: Spin
    pivot: Annotated[Vec, Key(None, unit="m")]
    one_way: Annotated[Vec, Key(None)]
    breaks_after: Annotated[float, Key(None, 1)]
    touch: Flag
    layer: Layer
    ignores: Ignores
    belt: Velocity
    effect: Annotated[EffectDef, Key({}, hidden=True)]
    joint: Annotated[JointDef, Key(None)]
    plane: Annotated[PlaneDef, Key()]
    box: Annotated[BoxDef, Key()]
    capsule: Annotated[CapsuleDef, Key()]
    cylinder: Annotated[CylinderDef, Key()]
    mesh: Annotated[MeshDef, Key()]
    terrain: Annotated[TerrainDef, Key()]
    revolved: Annotated[RevolvedDef, Key()]


class AttractorDef(Struct):
    """An acceleration of strength x distance^power toward a centre, as far as its reach. A negative one repels."""

    center: Place
    strength: Annotated[float, Key(REQUIRED, -MOST_STRENGTH, MOST_STRENGTH)]
    power: Annotated[float, Key(-2.0, -MOST_POWER, MOST_POWER)]
    reach: Annotated[float, Key(None, SMALLEST, unit="m")]
    layer: Layer
    ignores: Ignores


class ZoneDef(Struct):
    """A plane, box, capsule or cylinder with its own gravity or wind, or filled with a liquid of some density.

    Its layer, and those that it ignores, are its shape's.
    """

    shape: Annotated[ShapeDef, Key()]
    gravity: _Gravity
    wind: _Wind
    density: _Density


_Far = Annotated[Vec, Key(_ORIGIN, -1e100, 1e100, "m")]
_Rate = Annotated[Vec, Key(_ORIGIN, -1e12, 1e12)]


class BallState(Struct):
    """A ball now, or when it was captured."""

    time: Annotated[float, Key(0.0, 0, 1e15, "s")]
    position: _Far
    velocity: _Rate
    spin: _Rate
    orientation: Turned
    captured: Flag
    radius: Annotated[float, Key(None, 1e-6, 1e6, "m")]
    grows_for: Annotated[float, Key(0.0, 0, unit="s")]  # the time that its change of size has still to take


class SolidState(Struct):
    """A point p of the shapes as given is now at pivot + offset + (x, y, z) (p - pivot)."""

    pivot: Annotated[Vec, Key(None, -1e100, 1e100, "m")]
    offset: _Far
    x: Annotated[Vec, Key((1.0, 0.0, 0.0), -2, 2)]
    y: Annotated[Vec, Key((0.0, 1.0, 0.0), -2, 2)]
    z: Annotated[Vec, Key((0.0, 0.0, 1.0), -2, 2)]
    velocity: _Rate
    spin: Annotated[Vec, Key(None, -1e12, 1e12, "rad/s")]
    turn_left: Annotated[float, Key(None, 0, 1e12, "rad")]
    moved: Flag
    bounces_left: Annotated[int, Key(0, 0, 2**62)]
    # Along its joint, if it has one: in radians or metres, in those a second, and the push in N m or N.
    position: Annotated[float, Key(None, -1e100, 1e100)]
    speed: Annotated[float, Key(None, -1e12, 1e12)]
    drive: Annotated[float, Key(None, -1e30, 1e30)]
    push: Annotated[Vec, Key(_ORIGIN, unit="N")]  # on a hinge's centre


class Arguments(Struct):
    """The API's plain arguments, by name. One with a default is an option."""

    dt: Annotated[float, Key(REQUIRED, 0, unit="s")]
    until: Annotated[float, Key(None, 0, unit="s")]
    time: Annotated[float, Key(REQUIRED, 0, 1e15, "s")]
    velocity: Annotated[Vec, Key(REQUIRED, -FASTEST, FASTEST, "m/s")]
    spin_rate: Annotated[Vec, Key(REQUIRED, -FASTEST, FASTEST, "rad/s")]
    spin: Annotated[Vec, Key(None, -FASTEST, FASTEST, "rad/s")]
    pivot: Annotated[Vec, Key(None, unit="m")]
    force: Annotated[Vec, Key(unit="N")]
    torque: Annotated[Vec, Key(_ORIGIN, unit="N m")]
    by_deg: Annotated[float, Key(None, 0, unit="deg")]
    offset: Place
    rotation_deg: Annotated[Vec, Key(None, unit="deg")]
    anchor: Place
    length: Annotated[float, Key(REQUIRED, 1e-6, 1e6, "m")]
    x: Annotated[float, Key(unit="m")]
    y: Annotated[float, Key(unit="m")]
    radius: Annotated[float, Key(REQUIRED, 0, 1e6, "m")]
    mass: Annotated[float, Key(None, SMALLEST, unit="kg")]
    over: Annotated[float, Key(0.0, 0, unit="s")]


class Bytes(Struct):
    """Stands for the host's memory, of a size that is given beside it."""

    first: int


DEFINITIONS: tuple[type[Struct], ...] = (
    *(CurveDef, SurfaceDef, AeroDef, SportDef, BallDef, AirDef, MediumDef, WorldDef, Orientation, LaunchDef, CastDef),
    *(PlaneDef, BoxDef, CapsuleDef, CylinderDef, MeshDef, RegionDef, TerrainDef, RevolvedDef, EffectDef, JointDef),
    *(ShapeDef, AttractorDef, ZoneDef),
    *(BallState, SolidState, Arguments),
)
"""Each after those that it holds."""
RADIANS = math.pi / 180


def keys_of(struct: type[Struct]) -> dict[str, Key]:
    marks = {name: getattr(hint, "__metadata__", ()) for name, hint in struct.__annotations__.items()}
    return {name: next((it for it in each if isinstance(it, Key)), Key()) for name, each in marks.items()}
