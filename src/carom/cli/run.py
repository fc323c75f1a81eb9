"""`carom run`: a scene file or a saved world."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from cyclopts import Parameter

import carom
from carom.cli.options import OUTPUT, PrintOptions
from carom.cli.output import MOST_UNFINISHED_EVENTS, note, print_json, print_table, say
from carom.files.display import Units
from carom.model.errors import InputError

if TYPE_CHECKING:
    from carom import Event, World
    from carom.files.worlds.scenes import SceneFile

_MOST_ROWS, _MOST_BALL_ROWS, _BOUNCES_IN_A_ROW = 300, 40, 4
_ENDINGS = {
    "rest": "All at rest by {time}.",
    "time": "Stopped at {time}, with balls still moving.",
    "endless": "Still moving after {time}: this scene is endless. To follow its start, add --until 10.",
    "budget": "The engine's budget of events ran out at {time}. To go on, --save the world and run that.",
}


@Parameter(name="*", group=OUTPUT)
@dataclass(frozen=True, kw_only=True)
class _Output(PrintOptions):
    until: Annotated[str | None, Parameter(metavar="END")] = None
    """When to stop: rest, or a time on the world's clock. By default, as the scene says, or else rest."""
    save: Annotated[Path | None, Parameter(metavar="FILE")] = None
    """Save the world as it ends, as .json. `carom run` resumes it."""
    plot: Annotated[Path | None, Parameter(metavar="FILE")] = None
    """Save a picture (.png, .svg or .pdf) or an animation (.gif)."""
    views: Annotated[list[Literal["side", "top", "end"]] | None, Parameter(metavar="VIEW", consume_multiple=1)] = None
    """The picture's panels."""


def run(file: Path, /, *, output: _Output | None = None) -> None:
    """Run a scene of balls, solids and sensors, and print what happens.

    ```
    carom run examples/pool-break.toml --plot break.gif
    carom run examples/pool-break.toml --until 0.5 --save break.json
    carom run break.json --json
    ```

    Args:
        file: A scene written in TOML, or a saved world (.json).
    """
    from carom.files.worlds.scenes import read_until

    output = output or _Output()
    _check(output)
    world, until, title = _read(file)
    until = until if output.until is None else read_until(output.until, "--until")
    start = world.copy()
    events = world.run(until)
    if output.plot is not None:
        _draw(start, output.plot, until=until, views=output.views, title=title, units=output.units)
    if output.save is not None:
        world.save(output.save)
        note(f"Wrote {output.save}")
    if output.json:
        print_json(_result(start.names, world, events, until))
    else:
        _report(title or file.name, start.names, world, events, output.shown)


def _check(output: _Output) -> None:
    """Refuse what would otherwise fail only after a long run."""
    if output.views and output.plot is None:
        raise InputError("--views chooses the panels of a picture. Add --plot FILE.")
    if output.save is not None and not _is_save(output.save):
        raise InputError(f"Can't write {output.save}: a saved world's name must end in .json.")
    if output.plot is not None:
        from carom.plots.saving import is_animation

        is_animation(output.plot)


def _is_save(path: Path) -> bool:
    return path.suffix.lower() == ".json"


def _read(file: Path) -> "SceneFile":
    from carom.files.worlds.scenes import SceneFile, read_scene_file

    return SceneFile(carom.World.load(file)) if _is_save(file) else read_scene_file(file)


def _draw(world: "World", path: Path, **options: Any) -> None:
    from carom import plots
    from carom.plots.saving import is_animation

    if is_animation(path):
        plots.animate_world(world, path, **options)
    else:
        plots.save(plots.world_figure(world, **options), path)
    note(f"Wrote {path}")


def _result(names: list[str], world: "World", events: list["Event"], until: str | float) -> dict[str, Any]:
    unfinished = world.status == "budget" or (until == "rest" and world.status != "rest")
    return {
        "status": world.status,
        "time": world.time,
        "names": world.names,
        "states": {name: world.state(name) for name in names},
        "event_count": len(events),
        "events": events[:MOST_UNFINISHED_EVENTS] if unfinished else events,
    }


def _report(title: str, names: list[str], world: "World", events: list["Event"], units: Units) -> None:
    say(title)
    places = [f"{axis}\n({units.unit('length')})" for axis in "xyz"]
    speed = f"({units.unit('speed')})"
    if rows := [_event_row(event, units) for event in _worth_listing(events)]:
        say()
        print_table(["Time\n(s)", "Ball", "Event", "With", *places, f"Speed after\n{speed}"], rows)
    if len(rows) < len(events):
        say(f"{len(events) - len(rows):,} more events are left out here; see --json.")
    if 0 < len(names) <= _MOST_BALL_ROWS:
        say()
        print_table(["Ball", *places, f"Speed\n{speed}", "At the end"], _ball_rows(names, world, events, units))
    say()
    say(_ENDINGS[world.status].format(time=units.text(world.time, "time")))


def _worth_listing(events: list["Event"]) -> Iterator["Event"]:
    """The first rows of the table, less the long tail of each dying bounce."""
    last: dict[str, tuple[str, str | None]] = {}
    repeats: Counter[str] = Counter()
    listed = 0
    for event in events:
        what = event.kind, event.other
        repeats[event.ball] = repeats[event.ball] + 1 if last.get(event.ball) == what else 1
        last[event.ball] = what
        if event.kind != "bounce" or repeats[event.ball] <= _BOUNCES_IN_A_ROW:
            yield event
            if (listed := listed + 1) == _MOST_ROWS:
                return


def _event_row(event: "Event", units: Units) -> list[str]:
    place = [units.number(part, "length") for part in event.position]
    speed = units.number(event.after.speed, "speed")
    return [units.number(event.time, "time"), event.ball, event.kind, event.other or "", *place, speed]


def _ball_rows(names: list[str], world: "World", events: list["Event"], units: Units) -> Iterator[list[str]]:
    captured = set(names) - set(world.names)
    last_sensor = {event.ball: event.other for event in events if captured and event.kind == "enter"}
    for name in names:
        state = world.state(name)
        fate = f"in {last_sensor[name]}" if name in captured else "moving" if state.kinetic_energy else "at rest"
        place = [units.number(part, "length") for part in state.position]
        yield [name, *place, units.number(state.speed, "speed"), fate]
