"""Reads scenes that people write in TOML."""

import os
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from msgspec import UNSET, structs
from numpy.typing import ArrayLike

from carom import billiards, presets, venues
from carom.engine.set_down import set_down
from carom.engine.world import World
from carom.files.units import quantity, read_until
from carom.files.worlds import scene_format as sections
from carom.files.worlds.documents import Document, read_toml
from carom.files.worlds.folder import Folder
from carom.files.worlds.parts import Builder
from carom.model.aero import Curve
from carom.model.air import Air
from carom.model.ball import Ball
from carom.model.errors import InputError, unknown
from carom.model.fields import Attractor, Zone
from carom.model.joints import Hinge, Slider
from carom.model.launch import Launch
from carom.model.scene import USUAL, Scene
from carom.model.surface import Surface
from carom.model.terrain import Terrain

MOST_BYTES = 20_000_000
_CONSTANTS = ("mass", "radius", "inertia", "restitution", "friction", "rolling")
_NO_LIFT = {"lift": 0.0, "lift_slope": 0.0}
_VECTORS = ("velocity", "spin")
_AIMS = ("speed", "elevation_deg", "heading_deg", "backspin_rpm", "sidespin_rpm")


def _air(**given: Any) -> Air:
    weather = sorted(given.keys() - {"wind", "wind_height", "roughness", "density"})
    if weather and "density" in given:
        raise InputError(f"Give density or {weather[0]}, not both.")
    return Air.at(**given) if weather else Air(**given)


def _in_units(typed: Any, unit: str) -> Any:
    """For a key that takes one amount or three, which msgspec can't leave to `read_amount`."""
    return quantity(typed, unit, name="the value") if isinstance(typed, str) else typed


def _baseball(**given: Any) -> Scene:
    return venues.baseball(**given | ({"fence": _in_units(given["fence"], "m")} if "fence" in given else {}))


def _zone(gravity: Any = None, **others: Any) -> Zone:
    return Zone(**others, gravity=_in_units(gravity, "m/s^2"))


def _region(surface: Surface | str, **area: Any) -> tuple[Any, Surface | str]:
    if len(area) != 1:
        raise InputError("A region needs either circle = [x, y, radius] or corners = [[x, y], ...].")
    return area.popitem()[1], surface


_MAKERS: dict[type, Callable[..., Any]] = {
    sections.SurfaceSection: Surface,
    sections.AirSection: _air,
    sections.CurveSection: Curve,
    sections.RegionSection: _region,
    sections.AttractorSection: Attractor,
    sections.ZoneSection: _zone,
    sections.HingeSection: Hinge,
    sections.SliderSection: Slider,
    sections.Football: venues.football,
    sections.TableTennis: venues.table_tennis,
    sections.Tennis: venues.tennis,
    sections.Baseball: _baseball,
    sections.Basketball: venues.basketball,
    sections.Pool: lambda: billiards.POOL.scene,
    sections.Snooker: lambda: billiards.SNOOKER.scene,
}
_BUILDER = Builder(_MAKERS)
_TABLES: dict[type, billiards.Table] = {sections.Pool: billiards.POOL, sections.Snooker: billiards.SNOOKER}


class SceneFile(NamedTuple):
    """A world, and how its file asks for it to be run and shown."""

    world: World
    until: str | float = "rest"
    title: str | None = None


def read_scene(path: str | os.PathLike[str]) -> World:
    """The world that a TOML scene file describes, at time 0."""
    return read_scene_file(path).world


def read_scene_file(path: str | os.PathLike[str]) -> SceneFile:
    document = read_toml(path, MOST_BYTES)
    document.check_format(sections.FORMAT, f"Start a scene file with the line: format = {sections.FORMAT}")
    given = document.typed(sections.SceneSections, partial(sections.read_amount, document.data["format"]))
    with document.at("until"):
        until = read_until(given.until, "until")
    folder = Folder(path, document.data["format"])
    scene = _scene(document, given, folder)
    with document.at():
        world = World(scene)
    if given.rack is not None:
        with document.at("rack"):
            _add_rack(world, given.rack, _TABLES.get(type(given.venue)))
    terrains = [solid for solid in scene.solids if isinstance(solid, Terrain)]
    land = Scene(ground=scene.ground, solids=terrains) if terrains else None
    for index, section in enumerate(given.balls):
        with document.at("balls", index):
            ball = _ball(section, folder)
            launch = _launch(section, _position(section, ball, world, land))
            world.add(ball, launch, name=section.name, layer=section.layer, ignores=section.ignores)
    for index, tether in enumerate(given.tethers):
        with document.at("tethers", index):
            world.tether(**_BUILDER.arguments(tether))
    if given.strike is not None:
        with document.at("strike"):
            billiards.strike(world, **_BUILDER.arguments(given.strike))
    return SceneFile(world, until, given.title)


def _scene(document: Document, given: sections.SceneSections, folder: Folder) -> Scene:
    builder, venue = Builder(_MAKERS | folder.makers), given.venue
    with document.at("venue"):
        if venue and isinstance(ball := getattr(venue, "ball", None), str):
            venue = structs.replace(venue, ball=folder.ball(ball))
        base: Scene = builder.build(venue) or Scene()
    if (pull := given.gravity) is not UNSET:
        with document.at("gravity"):
            base = replace(base, gravity=_in_units(pull, "m/s^2"))
    for key, usual in (("air", Air()), ("ground", USUAL)):
        if (value := getattr(given, key)) is not UNSET:
            with document.at(key):
                chosen: Any = (usual if value else None) if isinstance(value, bool) else _BUILDER.build(value)
                base = replace(base, **{key: chosen})
                _check_name(base.ground)
    solids = builder.build_each(document, "solids", given.solids)
    sensors = builder.build_each(document, "sensors", given.sensors)
    fields = builder.build_each(document, "fields", given.fields)
    for index, solid in enumerate(solids):
        with document.at("solids", index, "surface"):
            _check_name(solid.surface)
        with document.at("solids", index, "regions"):
            for _, surface in getattr(solid, "regions", ()):
                _check_name(surface)
    with document.at():
        # The file's own shapes come first, so that an error counts them as the file does.
        return replace(base, solids=(*solids, *base.solids), sensors=(*sensors, *base.sensors), fields=(*fields,))


def _check_name(surface: Surface | str | None) -> None:
    """Left to the first ball that is added, a misspelt surface would be blamed on that ball."""
    if isinstance(surface, str) and surface != USUAL and surface not in presets.SURFACES:
        raise unknown("surface", surface, presets.SURFACES)


def _add_rack(world: World, section: sections.RackSection, table: billiards.Table | None) -> None:
    if table is None:
        raise InputError('A rack needs a table. Add [venue] with name = "pool" or "snooker".')
    rack = billiards.rack(table=table, **_BUILDER.arguments(section))
    for name, position in zip(rack.names, rack.positions, strict=True):
        world.add(rack.ball(name), Launch((0, 0, 0), position=position), name=name)
    world.advance(0)  # settles them on the cloth, as in `rack`, so that both breaks agree bit for bit


def _ball(section: sections.BallSection, folder: Folder) -> Ball:
    constants = _BUILDER.arguments(section, _CONSTANTS)
    if section.ball is not None:
        ball = replace(folder.ball(section.ball), **constants) if constants else folder.ball(section.ball)
    elif {"mass", "radius"} <= constants.keys():
        ball = Ball(**constants)
    else:
        raise InputError('Name a preset, as in ball = "soccer", or give both mass and radius.')
    if "friction" in constants:  # a preset's fade would override the friction that was asked for
        ball = replace(ball, friction_fade=None)
    if section.aero is UNSET:
        return ball
    forces = _BUILDER.arguments(section.aero)
    if forces.keys() & _NO_LIFT:  # either term replaces the whole of a preset's lift
        forces = _NO_LIFT | forces
    if folder.format == 1 and forces.get("drag"):  # such a drag was chosen without buoyancy
        forces = {"buoyancy": False} | forces
    return replace(ball, aero=replace(ball.aero, **forces))


def _position(section: sections.BallSection, ball: Ball, world: World, land: Scene | None) -> ArrayLike | None:
    """`land` is the ground with the terrains, if there are any. Under a roof, [x, y] is not on the roof."""
    if section.set_down is not None:
        if section.position is not None:
            raise InputError("Give position or set_down, not both.")
        return set_down(ball, *section.set_down, world)
    if section.position is None or len(section.position) != 2:
        return section.position
    x, y = section.position
    return (x, y, ball.radius) if land is None else set_down(ball, x, y, land)


def _launch(section: sections.BallSection, position: ArrayLike | None) -> Launch:
    vectors, aims = _BUILDER.arguments(section, _VECTORS), _BUILDER.arguments(section, _AIMS)
    if vectors and aims:
        raise InputError(
            f"{next(iter(vectors))} can't go with {next(iter(aims))}. Give either {' and '.join(_VECTORS)}, "
            f"or {', '.join(_AIMS)}."
        )
    if aims:
        return Launch.aimed(
            **{"speed": 0, "elevation_deg": 0} | aims, position=position, orientation=section.orientation
        )
    return Launch(**{"velocity": (0, 0, 0)} | vectors, position=position, orientation=section.orientation)
