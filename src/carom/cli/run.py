"""`carom run`: a scene file or a saved world."""

from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from cyclopts import Parameter

import carom
from carom.cli.options import OUTPUT, PrintOptions
from carom.cli.output import IN_SI, note, print_long_json, write_frames
from carom.cli.run_report import changed_poses, print_report, totals
from carom.files.display import MOST_UNFINISHED_EVENTS
from carom.files.units import read_until
from carom.files.worlds.journal import Journal
from carom.model.errors import InputError
from carom.presets.trust import Doubts

if TYPE_CHECKING:
    from carom import World
    from carom.files.worlds.scenes import SceneFile


@Parameter(name="*", group=OUTPUT)
@dataclass(frozen=True, kw_only=True)
class _Output(PrintOptions):
    until: Annotated[str | None, Parameter(metavar="END")] = None
    """When to stop: rest, or a time on the world's clock. By default, as the scene says, or else rest."""
    save: Annotated[Path | None, Parameter(metavar="FILE")] = None
    """Save the world as it ends, as .json. `carom run` resumes it."""
    plot: Annotated[Path | None, Parameter(metavar="FILE")] = None
    """Save a picture (.png, .svg or .pdf), an animation (.gif) or a live page (.html)."""
    views: Annotated[list[Literal["side", "top", "end"]] | None, Parameter(metavar="VIEW", consume_multiple=1)] = None
    """The picture's panels."""
    csv: Annotated[Path | None, Parameter(metavar="FILE")] = None
    """Save the events as a table, with velocities, momentum and energy before and after, in SI units."""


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
    output = output or _Output()
    _check(output)
    world, until, title = read_world(file)
    until = until if output.until is None else read_until(output.until, "--until")
    if not _is_save(file):
        _note_doubts(world)
    journal = Journal(world, until)
    if output.csv is not None:
        write_frames(output.csv, (carom.Events(part).to_polars() for part in journal.parts()), IN_SI)
        if journal.is_cut:
            note(f"The run has no end, so that holds its first {MOST_UNFINISHED_EVENTS:,} events. Set an --until.")
    if output.plot is not None:
        _draw(world, output.plot, until=until, views=output.views, title=title, units=output.units)
    if output.save is not None:
        journal.end.save(output.save)
        note(f"Wrote {output.save}")
    if output.json:
        _print_result(journal)
    else:
        print_report(title or file.name, journal, output.shown)


def _check(output: _Output) -> None:
    """Refuse what would otherwise fail only after a long run."""
    if output.views and output.plot is None:
        raise InputError("--views chooses the panels of a picture. Add --plot FILE.")
    if output.save is not None and not _is_save(output.save):
        raise InputError(f"Can't write {output.save}: a saved world's name must end in .json.")
    if output.plot is not None:
        from carom.plots.saving import plot_kind

        plot_kind(output.plot)


def _note_doubts(world: "World") -> None:
    rows: dict[carom.Ball, list[int]] = {}
    for row, name in enumerate(world.names):
        if (ball := world.ball(name)).sport is not None:
            rows.setdefault(ball, []).append(row)
    velocities, spins = world.velocities, world.spins
    for ball, own in rows.items():
        doubts = Doubts(ball, world.scene)
        doubts.add(velocities[own], spins[own])
        for line in doubts.notes(remedy="Give it a backspin_rpm."):
            note(line)


def _is_save(path: Path) -> bool:
    return path.suffix.lower() == ".json"


def read_world(file: Path) -> "SceneFile":
    from carom.files.worlds.scenes import SceneFile, read_scene_file

    return SceneFile(carom.World.load(file)) if _is_save(file) else read_scene_file(file)


def _draw(world: "World", path: Path, **options: Any) -> None:
    from carom import plots
    from carom.plots.saving import plot_kind

    kind = plot_kind(path)
    if kind == "page":
        plots.save_page(world, path, **options)
    elif kind == "animation":
        plots.animate_world(world, path, **options)
    else:
        plots.save(plots.world_figure(world, **options), path)
    note(f"Wrote {path}")


def _print_result(journal: Journal) -> None:
    start, end = journal.start, journal.end
    summary = {
        "status": journal.status,
        "time": end.time,
        "names": end.names,
        "states": {name: end.state(name) for name in start.names},
        "poses": changed_poses(start, end),
        "totals": {"start": totals(start), "end": totals(end)},
        "event_count": journal.count,
    }
    print_long_json(summary, "events", chain.from_iterable(journal.parts()))
