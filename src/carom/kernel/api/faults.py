"""Why a call fails. A fault is a negative result, and nothing has changed. Hosts fill in the braces of its message."""

from carom.kernel.api import definitions as limits
from carom.kernel.dialect import kernel
from carom.kernel.state.books import Fault
from carom.kernel.state.joints import MOST_TIES
from carom.kernel.state.scratch import MOST_SENSORS

MESSAGES: dict[int, tuple[str, str]] = {}
"""The name and the message of each fault."""


def _fault(name: str, message: str) -> int:
    code = -1 - len(MESSAGES)
    MESSAGES[code] = name, message
    return code


NO_MEMORY = _fault("no_memory", "There is not enough memory for this.")
NULL = _fault("null", "A pointer is null, or a count is out of range.")
NOT_FINITE = _fault("not_finite", "{field} must be a finite number, but is {value}.")
TOO_LOW = _fault("too_low", "{field} must be at least {low}, but is {value}.")
TOO_HIGH = _fault("too_high", "{field} must be at most {high}, but is {value}.")
NOT_WHOLE = _fault("not_whole", "{field} must be a whole number, but is {value}.")
BAD_COUNT = _fault(
    "bad_count", "{field} can't have {value} items. It needs whole rows, and neither too few nor too many."
)
NO_DIRECTION = _fault("no_direction", "{field} must have a direction, such as (0, 0, 1).")
BAD_CURVE = _fault(
    "bad_curve",
    "The curve of {field} needs a value for each of two or more rising speeds, Reynolds numbers or spin ratios. "
    "A step has one point and two values on each axis, and a step of lift rises from 0 over spin ratio alone. "
    "A restitution is a table over speed alone.",
)
LOW_WIND = _fault("low_wind", "{field} must be at least twice the roughness, but is {value} m.")
UNKNOWN_SURFACE = _fault("unknown_surface", "Unknown surface {other}.")
STALE = _fault("stale", "This handle is not that of such a ball, solid or sensor in this world. It may have gone.")
CAPTURED_BALL = _fault("captured", "{other} was captured by a sensor. Add it again to put it back in play.")
OVERLAP = _fault(
    "overlap",
    "{name} starts {value} m inside {other}. A position is the ball's centre, so keep it at least one radius clear.",
)
NO_ROOM = _fault(
    "no_room",
    "{name} would be on top of the ball {other}, and there is no room to push that clear. Nothing has changed. "
    "Move or remove the ball first.",
)
FIXED_GROUND = _fault(
    "fixed_ground", "The ground can't move or be removed. Use a plane among the solids, and no ground."
)
TOO_MANY = _fault(
    "too_many",
    f"A world may have {limits.MOST_BALLS:,} balls, {limits.MOST_SOLIDS:,} solids, "
    f"{MOST_SENSORS:,} sensors and fields, {limits.MOST_TRIANGLES:,} triangles and {limits.MOST_HEIGHTS:,} heights.",
)
UNLIKE = _fault("unlike", "The shapes named {name} move as one, so give them the same {field}.")
CAPTURING_SOLID = _fault("capturing_solid", "{name} captures balls, so it belongs in sensors, not in solids.")
BAD_SENSOR = _fault(
    "bad_sensor",
    "A sensor must be a plane, cylinder, capsule or box, with some volume unless it has touch, and can't break.",
)
BAD_FACE = _fault("bad_face", "faces holds {value}, which is not the number of a vertex, counted from 0.")
BAD_HOLE = _fault(
    "bad_hole", "holes[{value}] must lie wholly inside the terrain, clear of the others, with its floor below its lip."
)
BAD_REGION = _fault(
    "bad_region", "regions[{value}] must be a circle or three or more corners, with some area on the terrain."
)
NEGATIVE_R = _fault(
    "negative_r",
    "profile[{place}] has r = {value}, but r is a distance from the axis, so at least 0. "
    "Give only one half of the outline.",
)
SWINGS = _fault("swings", "The smooth profile swings across the axis after its point {value}. Add points there.")
SHORT_LOOP = _fault("short_loop", "A smooth profile that ends where it starts needs three or more different points.")
BAD_ARC = _fault("bad_arc", "{field} must be two rising angles at most 360 apart, such as (-90, 90).")
BAD_ROTATION = _fault("bad_rotation", "rotation must only turn, but this matrix also stretches or mirrors.")
PAST = _fault("past", "until (a time on the world's clock) must be at least {value}.")
NOTHING_BELOW = _fault("nothing_below", "Nothing lies there to set a ball down on.")
NOT_NEW = _fault("not_new", "A lone shot needs a world that has had no ball and has not run.")
DAMAGED = _fault("damaged", "This snapshot is damaged, cut short or from another version of Carom.")
TOO_SMALL = _fault("too_small", "The buffer is too small: this needs {value}.")
TOUCHING_SOLID = _fault("touching_solid", "{name} has touch, which is for sensors, not for solids.")
CRAMPED = _fault("cramped", "There is no room for {name}, even with its neighbours pushed aside. Nothing has moved.")
TURNED_BALL = _fault("turned_ball", "A ball is placed by its position alone, with no rotation.")
TOO_HARD = _fault("too_hard", "{field} is too great for so light or small a ball: it may be {value} at most.")
BAD_ZONE = _fault(
    "bad_zone",
    "A zone needs gravity, wind or density, and a plain plane, box, capsule or cylinder with room inside. "
    "Its shape can't move, capture, break, be one-way or have a belt or joint.",
)
FIXED_FIELD = _fault("fixed_field", "A field has no velocity or spin of its own. Use place to put it somewhere else.")
SENSOR_BELT = _fault("sensor_belt", "The sensor {name} has a belt, which is for solids: no ball touches a sensor.")
BAD_JOINT = _fault(
    "bad_joint", "A hinge has an inertia and may have limits_deg. A slider has a mass and may have limits."
)
BAD_LIMITS = _fault(
    "bad_limits",
    "A joint's limits count from the pose that is given, so 0 must lie between them.",
)
LIGHT_HINGE = _fault(
    "light_hinge",
    "A hinge's inertia is about its axis, so it is at least its mass times the square of the distance from there to "
    "the solid's centre. That is {value} kg m^2 here.",
)
OFF_JOINT = _fault(
    "off_joint",
    "A jointed solid moves only along its joint. A hinge turns about its own axis and pivot, with no offset, "
    "velocity or by_deg, and a slider travels along its axis without turning.",
)
NO_JOINT = _fault(
    "no_joint", "Only a ball, or a solid with a joint, can be pushed. Use move or turn for any other solid."
)
HARD_DRIVE = _fault(
    "hard_drive", "This push is too great for the joint's inertia or mass: it would give over 1e6 m/s^2."
)
PAST_LIMIT = _fault("past_limit", "That pose is at {value} along the joint (in degrees or metres), beyond its limits.")
OUT_OF_REACH = _fault(
    "out_of_reach",
    "The ball's centre is {value} m from the anchor. A string's length must be at least that, and a rod's just that.",
)
SHORT_TETHER = _fault(
    "short_tether", "A tether joins two different balls, and its length is at least the sum of their radii."
)
MANY_TETHERS = _fault(
    "many_tethers", f"A world may have {limits.MOST_TETHERS:,} tethers, and {MOST_TIES} may be tied from one ball."
)


@kernel
def fail(fault: Fault, code: int, rule: int = 0, value: float = 0.0, other: int = 0) -> int:
    fault.code, fault.rule, fault.value, fault.other = code, rule, value, other
    return code
