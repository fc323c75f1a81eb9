"""What is known of each device's or program's export: how to tell it, its own headings, its units and its signs."""

from dataclasses import dataclass, replace

from carom.files.tables.headings import Role
from carom.files.tables.table import Table

PITCHES, HITS = "pitches", "hits"


@dataclass(frozen=True)
class Device:
    """An export.

    Attributes:
        marks: Patterns that each start one of its headings, as `Table.has` takes them.
        title: A word above its header.
        rightward: The roles whose positive values go right.
        event: What a row of a baseball table launches.
        roles: Its columns in its own units, where they take the place of the usual ones.
        optional: Those roles that it may lack, or leave blank in a sound row.
    """

    name: str
    marks: tuple[str, ...] = ()
    title: str = ""
    rightward: tuple[str, ...] = ()
    event: str = ""
    roles: tuple[Role, ...] = ()
    optional: tuple[str, ...] = ()

    def saved(self, table: Table) -> bool:
        """Whether the table is one of its exports."""
        return self.title in table.remarks and all(map(table.has, self.marks))


KINOVEA = Device("Kinovea", title="Kinovea")
"""Its old clock ends in a decimal fraction, and a blank line starts the next track."""
TRACKNET = Device("TrackNet", ("visibility$", "frame$|filename$"))
"""Its y grows down the picture."""

MONITOR_DIRECTIONS = (
    "launchdirection launchdir hla horizontallaunchangle horizontallaunch horzlaunchangle horizlaunchangle launchh "
    "launchangleh horzangle sideangle sprayangle pushpull side"
)
GARMIN = Device("Garmin", ("spinratetype|carrydeviation|totaldeviation",), rightward=("heading", "spin_axis"))
MONITOR = Device(
    "A launch monitor",
    ("clubspeed|clubheadspeed|smash|carrydistance|attackangle|clubpath|offline",),
    rightward=("heading", "sidespin", "spin_axis"),
)
OWN = Device("Carom", rightward=("spin_axis",))

_STATCAST = "releasespeed|releasepos|pitchtype|hitdistancesc|hcx|bbtype|gamepk|pthrows"
_TRACKMAN = "relspeed|pitchno|batterside|tagged(pitch|hit)type|hitspin|contactposition"
PITCH_MARKS = "relspeed|pitchtype|pitcher|taggedpitchtype"
"""Beside any of these, a plain Spin Rate and Spin Axis are the pitch's, on a clock face."""
PITCHFX = Device(
    "PITCHf/x",
    ("vx0$", "vy0$", "vz0$"),
    event=PITCHES,
    roles=(
        *(Role(f"v{axis}", "ft/s", f"v{axis}0") for axis in "xyz"),
        *(Role(f"a{axis}", "ft/s^2", f"a{axis} a{axis}0") for axis in "xyz"),
        *(Role(axis, "ft", f"releasepos{axis} {axis}0") for axis in "xyz"),
        Role("spin_rate", "rpm", "releasespinrate spinrate"),
        Role("spin_axis", "deg", "spinaxis"),
    ),
    optional=("spin_rate", "spin_axis"),
)
_STATCAST_HITS = Device(
    "Statcast",
    (_STATCAST, "launchspeed$", "launchangle$"),
    event=HITS,
    roles=(
        Role("speed", "mph", "launchspeed"),
        Role("elevation", "deg", "launchangle"),
        *(Role(f"hc_{axis}", "", f"hc{axis}") for axis in "xy"),
    ),
    optional=("hc_x", "hc_y"),
)
BASEBALL = (
    replace(PITCHFX, name="Statcast", marks=(_STATCAST, *PITCHFX.marks)),
    replace(PITCHFX, name="TrackMan", marks=(_TRACKMAN, *PITCHFX.marks)),
    _STATCAST_HITS,
    # These headings prove little, and count only beside a `launch_speed` that is spelled just so.
    replace(_STATCAST_HITS, marks=("(game_date|player_name|batter|events)$", "launch_speed$", "launchangle$")),
    Device(
        "TrackMan",
        (_TRACKMAN, "exitspeed$", "angle$"),
        rightward=("heading", "spin_axis", "y"),
        event=HITS,
        roles=(
            Role("speed", "mph", "exitspeed"),
            Role("elevation", "deg", "angle"),
            Role("heading", "deg", "direction"),
            Role("spin_rate", "rpm", "hitspinrate"),
            Role("spin_axis", "deg", "hitspinaxis"),
            *(Role(ours, "ft", f"contactposition{theirs}") for ours, theirs in zip("xyz", "xzy", strict=True)),
        ),
        optional=("heading", "spin_rate", "spin_axis", "x", "y", "z"),
    ),
)
