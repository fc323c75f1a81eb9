"""Format 1 of a scene file. Keys are named as the API's arguments, and have the same defaults."""

import math
import re
from functools import reduce
from operator import or_
from typing import TYPE_CHECKING, Any, ClassVar

from msgspec import UNSET, Struct, UnsetType, field

from carom.files.units import quantity
from carom.files.worlds.described import shape_structs
from carom.kernel.api.definitions import REQUIRED
from carom.model.checks import number

FORMAT = 2


class Amount(float):
    """A number in `unit`, or text with a unit of its own."""

    unit: ClassVar[str]


def read_amount(version: int, kind: type, typed: Any) -> Any:
    assert issubclass(kind, Amount)
    if kind in (AngleLimit, LengthLimit) and typed in (math.inf, -math.inf):
        return kind(typed)
    if version == 1 and isinstance(typed, str):
        # In format 1 this is the grain. Elsewhere it is refused, as many write it for the gram.
        typed = re.sub(r"(?<![a-z])grs?\b", "grain", typed)
    return kind(quantity(typed, kind.unit, name="the value") if isinstance(typed, str) else number("The value", typed))


class Length(Amount):
    unit = "m"


class Speed(Amount):
    unit = "m/s"


class Acceleration(Amount):
    unit = "m/s^2"


class Angle(Amount):
    unit = "deg"


class AngleLimit(Angle):
    """It may be infinite."""


class LengthLimit(Length):
    """It may be infinite."""


class Spin(Amount):
    unit = "rad/s"


class Rpm(Amount):
    unit = "rpm"


class Mass(Amount):
    unit = "kg"


class Density(Amount):
    unit = "kg/m^3"


class Temperature(Amount):
    unit = "C"


class Fraction(Amount):
    unit = "1"


Place = tuple[Length, Length, Length]
Pair = tuple[Length, Length]
Velocity = tuple[Speed, Speed, Speed]


class Section(Struct, forbid_unknown_fields=True, kw_only=True):
    pass


class CurveSection(Section, kw_only=True):
    values: list[float | list[float]]
    speed: list[Speed] | UnsetType = UNSET
    reynolds: list[float] | UnsetType = UNSET
    spin_ratio: list[float] | UnsetType = UNSET


class SurfaceSection(Section, kw_only=True):
    restitution: float | CurveSection
    friction: float | UnsetType = UNSET
    rolling: float | UnsetType = UNSET
    tangential_restitution: float | UnsetType = UNSET
    spin_friction: float | UnsetType = UNSET
    kick: Speed | UnsetType = UNSET
    give: float | UnsetType = UNSET


class AirSection(Section, kw_only=True):
    wind: Velocity | UnsetType = UNSET
    wind_height: Length | UnsetType = UNSET
    roughness: Length | UnsetType = UNSET
    density: Density | UnsetType = UNSET
    altitude: Length | UnsetType = UNSET
    temperature_c: Temperature | UnsetType = UNSET
    humidity: Fraction | UnsetType = UNSET


class AeroSection(Section, kw_only=True):
    drag: float | CurveSection | UnsetType = UNSET
    lift: float | CurveSection | UnsetType = UNSET
    lift_slope: float | UnsetType = UNSET
    spin_decay: float | UnsetType = UNSET
    linear_drag: float | UnsetType = UNSET
    spin_damping: float | UnsetType = UNSET
    magnus: float | UnsetType = UNSET
    buoyancy: bool | UnsetType = UNSET


class BallSection(Section, kw_only=True):
    name: str | None = None
    ball: str | None = None
    mass: Mass | UnsetType = UNSET
    radius: Length | UnsetType = UNSET
    inertia: float | UnsetType = UNSET
    restitution: float | UnsetType = UNSET
    friction: float | UnsetType = UNSET
    rolling: float | UnsetType = UNSET
    aero: AeroSection | UnsetType = UNSET
    position: list[Length] | None = None
    set_down: Pair | None = None
    velocity: Velocity | UnsetType = UNSET
    spin: tuple[Spin, Spin, Spin] | UnsetType = UNSET
    speed: Speed | UnsetType = UNSET
    elevation_deg: Angle | UnsetType = UNSET
    heading_deg: Angle | UnsetType = UNSET
    backspin_rpm: Rpm | UnsetType = UNSET
    sidespin_rpm: Rpm | UnsetType = UNSET
    orientation: tuple[float, float, float, float] | None = None
    layer: str | None = None
    ignores: tuple[str, ...] = ()


class ShapeSection(Section, tag_field="shape", kw_only=True):
    name: str | UnsetType = UNSET


class RegionSection(Section, kw_only=True):
    circle: Place | UnsetType = UNSET
    corners: list[Pair] | UnsetType = UNSET
    surface: SurfaceSection | str


class JointSection(Section, tag_field="kind", kw_only=True):
    axis: tuple[float, float, float]
    spring: float | UnsetType = UNSET
    damping: float | UnsetType = UNSET


class HingeSection(JointSection, tag="hinge", kw_only=True):
    inertia: float
    mass: Mass | UnsetType = UNSET
    limits_deg: tuple[AngleLimit, AngleLimit] | UnsetType = UNSET


class SliderSection(JointSection, tag="slider", kw_only=True):
    mass: Mass
    limits: tuple[LengthLimit, LengthLimit] | UnsetType = UNSET


class TetherSection(Section, kw_only=True):
    ball: str
    anchor: Place | str
    length: Length
    rigid: bool | UnsetType = UNSET
    name: str | UnsetType = UNSET


_AMOUNTS = {kind.unit: kind for kind in Amount.__subclasses__()}
_SHAPES = shape_structs(
    ShapeSection,
    lambda key: _AMOUNTS.get(key.unit, float),
    lambda name, kind, key: (name, kind) if key.default is REQUIRED else (name, kind | UnsetType, UNSET),
    {
        "surface": SurfaceSection | str,
        "breaks_after": int,
        "joint": HingeSection | SliderSection,
        "terrain.heights": list[list[Length]] | str,
        "terrain.holes": list[list[Length]],
        "terrain.regions": list[RegionSection],
    },
)


_Mesh: Any = _SHAPES["mesh"]
_Terrain: Any = _SHAPES["terrain"]


class MeshSection(_Mesh, tag="mesh", kw_only=True):  # type: ignore[call-arg, misc]
    """It may come from a file."""

    vertices: list[Place] | UnsetType = UNSET
    faces: list[tuple[int, int, int]] | UnsetType = UNSET
    path: str | UnsetType = UNSET
    y_up: bool | UnsetType = UNSET
    scale: Length | UnsetType = UNSET
    offset: Place | UnsetType = UNSET


class TerrainSection(_Terrain, tag="terrain", kw_only=True):  # type: ignore[call-arg, misc]
    scale: Length | UnsetType = UNSET


if TYPE_CHECKING:
    AnyShape = ShapeSection
else:
    AnyShape = reduce(or_, (_SHAPES | {"mesh": MeshSection, "terrain": TerrainSection}).values())


class AttractorSection(Section, tag_field="field", tag="attractor", kw_only=True):
    name: str | UnsetType = UNSET
    center: Place
    strength: float
    power: float | UnsetType = UNSET
    reach: Length | UnsetType = UNSET
    layer: str | None = None
    ignores: tuple[str, ...] = ()


class ZoneSection(Section, tag_field="field", tag="zone", kw_only=True):
    name: str | UnsetType = UNSET
    shape: AnyShape
    gravity: float | str | tuple[Acceleration, Acceleration, Acceleration] | UnsetType = UNSET
    wind: Velocity | UnsetType = UNSET
    density: Density | UnsetType = UNSET
    layer: str | None = None
    ignores: tuple[str, ...] = ()


class VenueSection(Section, tag_field="name", kw_only=True):
    pass


class Football(VenueSection, tag="football", kw_only=True):
    goal_x: Length | UnsetType = UNSET
    goal_y: Length | UnsetType = UNSET
    ball: str | UnsetType = UNSET
    captures: bool | UnsetType = UNSET


class TableTennis(VenueSection, tag="table-tennis"):
    pass


class Tennis(VenueSection, tag="tennis", kw_only=True):
    calls: str | UnsetType = UNSET
    ball: str | UnsetType = UNSET
    captures: bool | UnsetType = UNSET


class Baseball(VenueSection, tag="baseball", kw_only=True):
    fence: float | str | Place | UnsetType = UNSET
    fence_height: Length | UnsetType = UNSET
    ball: str | UnsetType = UNSET
    captures: bool | UnsetType = UNSET


class Basketball(VenueSection, tag="basketball", kw_only=True):
    hoop_x: Length | UnsetType = UNSET
    hoop_y: Length | UnsetType = UNSET


class Pool(VenueSection, tag="pool"):
    pass


class Snooker(VenueSection, tag="snooker"):
    pass


class RackSection(Section, kw_only=True):
    balls: int | UnsetType = UNSET
    seed: int | UnsetType = UNSET
    gap: Length | UnsetType = UNSET


class StrikeSection(Section, kw_only=True):
    speed: Speed
    name: str | UnsetType = UNSET
    heading_deg: Angle | UnsetType = UNSET
    side: float | UnsetType = UNSET
    top: float | UnsetType = UNSET
    elevation_deg: Angle | UnsetType = UNSET
    cue_mass: Mass | UnsetType = UNSET
    tip_restitution: float | UnsetType = UNSET


class SceneSections(Section, kw_only=True):
    format: int
    title: str | None = None
    until: str | float = "rest"
    gravity: float | str | tuple[Acceleration, Acceleration, Acceleration] | UnsetType = UNSET
    air: AirSection | bool | UnsetType = UNSET
    ground: SurfaceSection | str | bool | UnsetType = UNSET
    venue: Football | TableTennis | Tennis | Baseball | Basketball | Pool | Snooker | None = None
    rack: RackSection | None = None
    strike: StrikeSection | None = None
    balls: list[BallSection] = field(default_factory=list)
    tethers: list[TetherSection] = field(default_factory=list)
    solids: list[AnyShape] = field(default_factory=list)
    sensors: list[AnyShape] = field(default_factory=list)
    fields: list[AttractorSection | ZoneSection] = field(default_factory=list)
