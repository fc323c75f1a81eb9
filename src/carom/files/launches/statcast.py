"""Major League Baseball's Statcast tables, whose rows hold a pitch and sometimes the ball batted from it.

Pitches stay in Statcast's frame: the origin at home plate, y towards the pitcher, and x to the catcher's
right. Batted balls leave from above the origin, with x towards centre field.
"""

import math
from collections.abc import Collection, Mapping

import numpy as np

import carom
from carom.files.tables.cells import parse_cell
from carom.files.tables.headings import Role
from carom.files.tables.table import Table
from carom.files.units import convert
from carom.model.checks import Array
from carom.model.launch import RPM, aimed_vectors

PITCHES = "pitches"
HITS = "hits"

ROLES = {
    PITCHES: (
        *(Role.called(f"v{axis}", "m/s", f"v{axis}0") for axis in "xyz"),
        *(Role.called(f"a{axis}", "m/s^2", f"a{axis} a{axis}0") for axis in "xyz"),
        *(Role.called(axis, "m", f"releasepos{axis} {axis}0") for axis in "xyz"),
        Role.called("spin_rate", "rpm", "releasespinrate"),
        Role.called("spin_axis", "deg", "spinaxis"),
    ),
    HITS: (
        Role.called("speed", "m/s", "launchspeed"),
        Role.called("elevation", "deg", "launchangle"),
        Role.called("hc_x", "", "hcx"),
        Role.called("hc_y", "", "hcy"),
    ),
}
UNITS = {"speed": "mph", "elevation": "deg", "spin_rate": "rpm", "spin_axis": "deg"}
UNITS |= {f"{part}{axis}": unit for part, unit in (("v", "ft/s"), ("a", "ft/s^2"), ("", "ft")) for axis in "xyz"}
MAY_BE_BLANK = ("hc_x", "hc_y", "spin_rate", "spin_axis")
"""Statcast leaves these blank in rows that are otherwise sound."""

_HEADINGS = ("releasespeed", "releasepos", "pitchtype", "hitdistancesc", "hcx", "bbtype", "gamepk", "pthrows")
_PLAIN_HEADINGS = {"game_date", "player_name", "batter", "events"}
"""Statcast's too, but they prove it only beside a `launch_speed` that is spelled just so."""
_FIT_DISTANCE = convert(50.0, "ft", "m")
"""The y at which a pitch has the velocity vx0, vy0, vz0."""
_USUAL_RELEASE = convert(54.0, "ft", "m")
_PATH = ("vx", "vy", "vz", "x", "z")
_ACCELERATION = ("ax", "ay", "az")
_SLOWEST_PITCH = 60.0
"""In ft/s. A table whose vy0 is this fast, and negative, holds pitches."""
_PITCH_SECONDS = 0.4
_SPIN_ROUNDS = 4
_TRIAL_SPIN = 1500 * RPM
_FASTEST_SPIN = 3500 * RPM

_CONTACT_HEIGHT = convert(3.0, "ft", "m")
_HOME_PLATE = (125.42, 198.27)
"""Where hc_x and hc_y, which count rightward and towards the catcher, put home plate."""
_BACKSPIN_PER_DEGREE, _SPINLESS_ANGLE = 40.0, 10.0
"""In rpm and degrees. An effective backspin, chosen to match the distances that Statcast reports: it is
below the real one, since it also stands for sidespin and its drag."""


def events_in(table: Table) -> list[str]:
    """Which of pitches and batted balls the table holds. Neither, if it is not from Statcast."""
    names = {column.name.lower() for column in table.columns}
    spelled_alike = "launch_speed" in names and names & _PLAIN_HEADINGS
    if not (table.has(*_HEADINGS) or spelled_alike or _all_head_for_the_plate(table)):
        return []
    keys = {column.heading.key for column in table.columns}
    held = {PITCHES: {"vx0", "vy0", "vz0"}, HITS: {"launchspeed", "launchangle"}}
    return [event for event, needed in held.items() if needed <= keys]


def _all_head_for_the_plate(table: Table) -> bool:
    cells = [text for column in table.columns if column.name.lower() == "vy0" for text in table.texts(column)]
    speeds = [-min(cell.readings.values()) for cell in map(parse_cell, cells) if cell]
    return bool(speeds) and float(np.median(speeds)) > _SLOWEST_PITCH


def roles_to_read(event: str, present: Collection[str]) -> tuple[list[str], list[str]]:
    """The roles that the table must fill, and those that are read if it does."""
    if event == HITS:
        return ["speed", "elevation"], ["hc_x", "hc_y"]
    if any(name in present for name in _ACCELERATION):
        return [*_PATH, *_ACCELERATION], ["y", "spin_rate"]
    return [*_PATH], ["y", "spin_rate", "spin_axis"]


def note(event: str, read: Collection[str]) -> str:
    """What was taken, and what had to be assumed."""
    if event == HITS:
        return (
            "Statcast's batted balls, from 3 ft up, with x towards centre field. Their spin is not in the "
            "file, so backspin is assumed from the launch angle, and carries are rough."
        )
    spin = "They are given no spin, for lack of ax, ay and az, or a spin rate and axis."
    if "ax" in read:
        spin = "Their spin is inferred from their measured curve."
    elif "spin_rate" in read and "spin_axis" in read:
        spin = "All their spin counts as across the flight, which overstates the curve of a slider."
    return f"Statcast's pitches, from release, with y from home plate to the pitcher. {spin}"


def pitches(values: Mapping[str, Array]) -> tuple[Array, Array, Array]:
    """Velocity, position and spin at release."""
    velocity = np.column_stack([values["vx"], values["vy"], values["vz"]])
    position = np.column_stack(np.broadcast_arrays(values["x"], values.get("y", _USUAL_RELEASE), values["z"]))
    total = values.get("spin_rate", np.full(len(velocity), math.nan)) * RPM
    if "ax" not in values:
        # The axis is an angle in the catcher's view, with backspin at 180 degrees.
        angle = np.radians(values.get("spin_axis", total * math.nan))
        axis = np.column_stack([np.cos(angle), np.zeros_like(angle), np.sin(angle)])
        return velocity, position, np.nan_to_num(axis * total[:, None])
    acceleration = np.column_stack([values[name] for name in _ACCELERATION])
    # Back along the fitted parabola, from where its velocity is given to the pitcher's hand.
    beyond = position[:, 1] - _FIT_DISTANCE
    at_release = -np.sqrt(velocity[:, 1] ** 2 + 2 * acceleration[:, 1] * beyond)
    velocity = velocity + acceleration * (2 * beyond / (velocity[:, 1] + at_release))[:, None]
    return velocity, position, _pitch_spin(velocity, acceleration, total)


def _pitch_spin(velocity: Array, acceleration: Array, total: Array) -> Array:
    """The spin with which a baseball in standard air curves as each pitch did.

    The measured rate includes spin about the line of flight, which gives no lift, so it is only a bound.
    """
    scene = carom.Scene(ground=None)
    fall = np.array([0.0, 0.0, -scene.gravity])
    along = _unit(velocity + acceleration * _PITCH_SECONDS / 2)
    turn = np.cross(along, acceleration - fall)
    axis, wanted = _unit(turn), np.linalg.norm(turn, axis=1)
    most = np.where(total > 0, total, _FASTEST_SPIN)
    across = np.minimum(_TRIAL_SPIN, most)
    for _ in range(_SPIN_ROUNDS):
        trial = carom.simulate_many(
            "baseball", velocity, spin=axis * across[:, None], scene=scene, until=_PITCH_SECONDS
        )
        pull = (trial.end_velocity - velocity) / _PITCH_SECONDS - fall
        found = np.linalg.norm(np.cross(along, pull), axis=1)
        across = np.fmin(across * wanted / found, most)
    rifling = np.sqrt(np.where(total > 0, total**2 - across**2, 0))
    spin: Array = axis * across[:, None] + along * rifling[:, None]
    return spin


def _unit(vectors: Array) -> Array:
    directions: Array = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    return np.nan_to_num(directions)


def hits(values: Mapping[str, Array]) -> tuple[Array, Array, Array]:
    """Velocity, position and spin off the bat. A ball with no place on the field goes straight ahead."""
    elevation = values["elevation"]
    left, ahead = _HOME_PLATE[0] - values.get("hc_x", math.nan), _HOME_PLATE[1] - values.get("hc_y", math.nan)
    heading = np.nan_to_num(np.degrees(np.arctan2(left, ahead)))
    backspin = _BACKSPIN_PER_DEGREE * (elevation - _SPINLESS_ANGLE)
    velocity, spin = aimed_vectors(values["speed"], elevation, heading, backspin)
    return velocity, np.tile([0.0, 0.0, _CONTACT_HEIGHT], (len(velocity), 1)), spin
