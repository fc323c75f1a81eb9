"""Which of a table's columns give a launch, and which way they count."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from carom.files.tables.fields import Field, check_parts, check_remarks, no_column, only, settle
from carom.files.tables.headings import Role, stated_unit
from carom.files.tables.table import Table
from carom.files.units import kinds_of
from carom.model.errors import InputError

VELOCITY = ("vx", "vy", "vz")
POSITION = ("x", "y", "z")
SPIN = ("wx", "wy", "wz")
AIM = ("speed", "elevation", "heading")
PLAYERS_SPIN = ("backspin", "sidespin", "spin_rate", "spin_axis")
SIDED = ("heading", "sidespin", "spin_axis")

_VELOCITY = (
    "v{0} vel{0} velocity{0} {0}vel {0}velocity v0{0} v{0}0 ballv{0} ballvel{0} ballvelocity{0} "
    "launchvelocity{0} initialvelocity{0} speed{0}"
)
_POSITION = "{0}0 start{0} launch{0} initial{0} pos{0} position{0} {0}pos {0}position ball{0} ballpos{0} {0} p{0}"
_SPIN = "w{0} spin{0} {0}spin omega{0} ω{0} wvel{0} angvel{0} angularvel{0} angularvelocity{0} w{0}0 w0{0} ballspin{0}"
HEIGHTS = "launchheight releaseheight startheight initialheight h0 height h"
_RIGHTWARD = (
    "launchdirection launchdir hla horizontallaunchangle horizontallaunch horzlaunchangle horizlaunchangle launchh "
    "launchangleh horzangle sideangle sprayangle pushpull side"
)
ROLES = (
    Role.called(
        "speed",
        "m/s",
        "ballspeed launchspeed exitspeed exitvelocity exitvelo initialspeed initialvelocity launchvelocity "
        "ballvelocity releasespeed speed v0 velocity vel v ball",
    ),
    Role.called(
        "elevation",
        "deg",
        "launchangle elevationangle launchelevation verticallaunchangle verticallaunch vla launchv "
        "launchang launchanglev vertlaunchangle vertangle "
        "elevation elev releaseangle verticalangle launch angle theta θ",
    ),
    Role.called("heading", "deg", f"heading headingangle {_RIGHTWARD} azimuth direction horizontalangle yaw"),
    Role.called("backspin", "rpm", "backspin backspinrate topspin back"),
    Role.called("sidespin", "rpm", "sidespin sidespinrate side"),
    Role.called("spin_rate", "rpm", "totalspin spinrate ballspin spin rpm"),
    Role.called("spin_axis", "deg", "spinaxis spinaxistilt spintilt axistilt"),
    *(Role.called(f"v{axis}", "m/s", _VELOCITY.format(axis)) for axis in POSITION),
    *(Role.called(axis, "m", _POSITION.format(axis)) for axis in "xy"),
    Role.called("z", "m", f"{_POSITION.format('z')} {HEIGHTS}"),
    *(Role.called(f"w{axis}", "rad/s", _SPIN.format(axis)) for axis in POSITION),
)

# Rate and axis come first, since monitors differ on the sign of sidespin.
_SPIN_SETS = (
    ("spin_rate", "spin_axis"),
    ("backspin", "sidespin"),
    ("backspin", "spin_axis"),
    ("spin_rate", "sidespin"),
    ("backspin",),
    ("spin_rate",),
    ("sidespin",),
)
_MONITOR_HEADINGS = ("clubspeed", "clubheadspeed", "smash", "carrydistance", "attackangle", "clubpath", "offline")
_GARMIN_HEADINGS = ("spinratetype", "carrydeviation", "totaldeviation")
_PITCH_HEADINGS = ("relspeed", "pitchtype", "pitcher", "taggedpitchtype")
_MONITOR_SPEEDS = ("ballspeed", "launchspeed", "exitspeed", "exitvelocity", "exitvelo", "releasespeed")
_ONLY_WITH_A_UNIT = ("launch", "ball", "back", "side")
"""`launch_deg` is an angle and `Ball (mph)` a speed, but without a unit they label the rows."""
_RESULT_HEADINGS = ("range", "distance", "totaldistance", "flighttime", "timeofflight", "hangtime")
_FEWEST_ANGLES = 3
_FASTEST_USUAL_SPEED = 60.0
"""In m/s. A sports table without units whose median is greater is more likely in mph or km/h."""


def choose_fields(
    table: Table, candidates: dict[str, list[Field]], *, positive: str | None, decimal: str | None
) -> tuple[dict[str, Field], list[str]]:
    """One consistent set of columns, with units and signs, and notes on what was decided."""
    monitor = _is_launch_monitor(table, _without_lookalikes(table, candidates, monitor=False))
    candidates = _without_lookalikes(table, candidates, monitor=monitor)
    names = [*_one_form(table, candidates, VELOCITY, AIM, least=2), *POSITION]
    names += _players_spin(table, candidates, _one_form(table, candidates, SPIN, PLAYERS_SPIN, least=1))
    fields = {name: only(table, candidates[name]) for name in names if name in candidates}
    _check_complete(table, fields)
    fields = settle(table, fields, decimal)
    for vector in (VELOCITY, POSITION, SPIN, ("backspin", "sidespin")):
        check_parts(table, fields, vector)
    for field in fields.values():
        check_remarks(table, field)
    if "speed" in fields:
        _check_speed_unit(table, fields["speed"], monitor=monitor)
        _check_angle_unit(table, fields["elevation"])
    if "z" in fields:
        _check_height(table, fields["z"])
    return _with_signs(table, fields, positive, monitor=monitor)


def _is_launch_monitor(table: Table, candidates: dict[str, list[Field]]) -> bool:
    heading = candidates["heading"][0].alias if "heading" in candidates else None
    marked = table.has(*_MONITOR_HEADINGS, *_GARMIN_HEADINGS) or "spin_axis" in candidates
    return heading in _RIGHTWARD.split() or (marked and heading != "heading")


def _without_lookalikes(table: Table, candidates: dict[str, list[Field]], *, monitor: bool) -> dict[str, list[Field]]:
    """Drops usual headings that mean something else in this kind of file."""
    others: set[str] = set()
    if monitor or table.has("carry"):
        others |= {"height", "h"}  # Among results, this is the apex.
    if table.has(*_PITCH_HEADINGS):
        others |= {"spinrate", "spinaxis"}  # These are the pitch's, on a clock face.

    def lookalike(field: Field) -> bool:
        return field.alias in others or (field.alias in _ONLY_WITH_A_UNIT and not field.unit)

    kept = {
        name: [field for field in fields if field.chosen or not lookalike(field)] for name, fields in candidates.items()
    }
    return {name: fields for name, fields in kept.items() if fields}


def _one_form(
    table: Table, candidates: dict[str, list[Field]], first: tuple[str, ...], second: tuple[str, ...], *, least: int
) -> tuple[str, ...]:
    """Of two ways to give one thing: the one that the user chose, or else the first if it is there."""
    for form in (first, second):
        if any(candidates[name][0].chosen for name in form if name in candidates):
            return form
    filled = sum(bool(table.texts(candidates[name][0].column)) for name in first if name in candidates)
    return first if filled >= least else second


def _players_spin(table: Table, candidates: dict[str, list[Field]], form: tuple[str, ...]) -> tuple[str, ...]:
    """At most two of the four columns: those that the user chose, and then those that are filled in."""
    if form == SPIN:
        return form
    present = {name: candidates[name][0] for name in form if name in candidates}
    chosen = {name for name, field in present.items() if field.chosen}
    filled = {name for name, field in present.items() if table.texts(field.column)}
    possible = [names for names in _SPIN_SETS if present.keys() >= set(names)]
    return max(possible, key=lambda names: (len(chosen & set(names)), len(filled & set(names))), default=())


def _check_complete(table: Table, fields: dict[str, Field]) -> None:
    if len(fields.keys() & set(VELOCITY)) > 1:
        return
    if fields.keys() & set(VELOCITY):
        raise no_column(table, "the rest of the velocity", "--column vx=NAME --column vz=NAME")
    if "speed" not in fields:
        raise no_column(table, "a speed, nor vx, vy and vz", "--column speed=NAME:mph --column elevation=NAME")
    if "elevation" not in fields:
        raise no_column(table, "the launch angle", "--column elevation=NAME")


def _check_speed_unit(table: Table, speed: Field, *, monitor: bool) -> None:
    if speed.unit or speed.alias not in _MONITOR_SPEEDS:
        return
    values = speed.values(table.sample)
    if monitor or 2 * np.sum(values > _FASTEST_USUAL_SPEED) > np.isfinite(values).sum():
        raise InputError(
            f"In {table.path}, {speed.column.name!r} has no unit, and such files come in mph, km/h and m/s. "
            f"Give it as in {speed.flag('mph')}."
        )


def _check_angle_unit(table: Table, elevation: Field) -> None:
    sizes = np.unique(np.abs(elevation.values(table.sample)))
    sizes = sizes[sizes > 0]
    if not elevation.unit and len(sizes) >= _FEWEST_ANGLES and sizes[-1] <= np.pi / 2:
        raise InputError(
            f"In {table.path}, {elevation.column.name!r} has no unit, and is small enough to be in radians. "
            f"Give {elevation.flag('rad')} or {elevation.flag('deg')}."
        )


def _check_height(table: Table, height: Field) -> None:
    if height.alias in ("height", "h") and not height.chosen and table.has(*_RESULT_HEADINGS):
        raise InputError(
            f"In {table.path}, {height.column.name!r} could be where the ball starts or how high it went. "
            f"For the start, use --column {'z=' + height.column.name!r}, and otherwise --column z=none."
        )


def check_no_spin_is_overlooked(table: Table, fields: dict[str, Field], settled: Collection[str]) -> None:
    """Refuse to launch without spin while an unknown column is in rpm. The user has ruled on those `settled`."""
    if {*fields, *settled} & {*SPIN, *PLAYERS_SPIN}:
        return
    for column in table.columns:
        heading = column.heading
        unit = stated_unit(heading, "spin", heading.words[1:]) or ""
        if kinds_of(unit) == ["spin"] and not table.recognise(column.name) and table.texts(column):
            raise InputError(
                f"In {table.path}, {column.name!r} may be the ball's spin. If so, say which, as in "
                f"--column {'backspin=' + column.name!r}, and if not, give --column backspin=none."
            )


def _with_signs(
    table: Table, fields: dict[str, Field], positive: str | None, *, monitor: bool
) -> tuple[dict[str, Field], list[str]]:
    """Turns each column to count as Carom does: to the left, and backspin rather than topspin."""
    notes = []
    for name, field in fields.items():
        if field.alias == "topspin" and not field.chosen:
            fields[name] = replace(field, sign=-1.0)
            notes.append(f"{field.column.name!r} counts as negative backspin.")
        if name in SIDED:
            side = positive or _usual_side(table, fields, name, monitor=monitor)
            fields[name] = replace(field, sign=field.sign if side == "left" else -field.sign)
            way, other = ("left", "right") if fields[name].sign > 0 else ("right", "left")
            hint = "" if positive or field.sign < 0 else f" If not, use --positive {other}."
            notes.append(f"Positive {field.column.name!r} goes {way}.{hint}")
    return fields, notes


def _usual_side(table: Table, fields: dict[str, Field], name: str, *, monitor: bool) -> str:
    field = fields[name]
    if field.sign < 0:
        return "left"  # The user's minus is the whole of the turn.
    if name == "spin_axis":
        return "right"
    if name == "sidespin" and table.has(*_GARMIN_HEADINGS):
        return "left"  # Unlike its direction and its spin axis.
    carom_style = any(
        other.alias == "heading" or other.column.name.startswith("sidespin_") for other in fields.values()
    )
    sporting = "speed" in fields and fields["speed"].alias == "ballspeed"
    return "right" if monitor or (sporting and not carom_style) else "left"
