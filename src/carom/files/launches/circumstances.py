"""The columns beside a launch: the air that it flew through, and what was measured of its flight."""

from dataclasses import replace

import numpy as np

from carom.files.tables.fields import Field, only, same_unit, settle
from carom.files.tables.headings import Role
from carom.files.tables.table import Table

AIR = (
    Role("air_density", "kg/m^3", "airdensity density rho ρ", minor=True),
    Role("temperature", "C", "airtemperature airtemp temperature temp", minor=True),
    Role("altitude", "m", "altitude", minor=True),
    Role("pressure", "kPa", "airpressure stationpressure barometricpressure atmosphericpressure pressure", minor=True),
    Role("humidity", "%", "relativehumidity humidity rh", minor=True),
    Role("wind_x", "m/s", "windx tailwind headwind", minor=True),
    Role("wind_y", "m/s", "windy", minor=True),
)
AIR_RANGES = {"air_density": (0, 5), "temperature": (-80, 60), "altitude": (-1000, 12_000), "pressure": (20, 120)}
AIR_RANGES |= {"humidity": (0, 100), "wind_x": (-100, 100), "wind_y": (-100, 100)}
OUTCOMES = (
    Role("carry", "m", "carry carrydistance carryflat hitdistancesc distance range", minor=True),
    Role("flight_time", "s", "flighttime hangtime hang timeofflight airtime time", minor=True),
    Role("apex", "m", "apex apexheight maxheight peakheight", minor=True),
)


def air_fields(
    table: Table, found: dict[str, list[Field]], launch: dict[str, Field], decimal: str | None
) -> dict[str, Field]:
    """Those that the user chose, and those that have a unit or stand beside metric speeds, and could be of air."""
    fields = settle(table, {role.name: found[role.name][0] for role in AIR if role.name in found}, decimal)
    kept = {}
    for name, field in fields.items():
        values, (low, high) = field.values(table.sample), AIR_RANGES[name]
        if name == "humidity" and not field.unit:
            field = replace(field, unit="%" if (values > 1).any() else "fraction")
        likely = 2 * np.sum((low <= values) & (values <= high)) > np.isfinite(values).sum()
        the_balls = field.alias == "pressure" and not fields.keys() & {"temperature", "humidity"}
        if field.chosen or (likely and not the_balls and (field.unit or name == "air_density" or _is_metric(launch))):
            kept[name] = field
    return kept


def outcome_fields(
    table: Table, found: dict[str, list[Field]], launch: dict[str, Field], decimal: str | None
) -> dict[str, Field]:
    """A baseball tracker's lengths are in feet. In any other table that is not metric, they must have a unit."""
    fields = settle(
        table, {role.name: only(table, found[role.name]) for role in OUTCOMES if role.name in found}, decimal
    )
    for name, field in fields.items():
        if field.role.kind == "length" and not field.unit and not _is_metric(launch):
            if all(other.role.unit not in ("mph", "ft/s") for other in launch.values()):
                raise table.doubt(field.column, "has no unit", *map(field.given, ("yd", "ft", "m")))
            fields[name] = replace(field, unit="ft")
    return fields


def _is_metric(launch: dict[str, Field]) -> bool:
    speeds = (field.unit or field.role.unit for field in launch.values() if field.role.kind == "speed")
    return all(same_unit(unit, "m/s") or same_unit(unit, "km/h") for unit in speeds)
