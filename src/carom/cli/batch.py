"""`carom batch`: a table of launches in, the same table with results out."""

import sys
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Executor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import Group, Parameter

from carom.cli.options import OUTPUT, BallOptions, LaunchOptions, PrintOptions, SceneOptions
from carom.cli.output import note, print_json, print_table, say
from carom.cli.track_options import READING, TableOptions
from carom.files.display import Kind, Units
from carom.files.units import quantity
from carom.model.errors import CaromError, InputError

if TYPE_CHECKING:
    from carom.files.launches.batch import Summary

_RUNNING = Group("Running")
_CONNECT_SECONDS = 10
_FIGURES: dict[str, tuple[str, Kind]] = {
    "carry": ("Carry", "length"),
    "apex": ("Apex", "length"),
    "flight_time": ("Flight time", "time"),
}


@Parameter(name="*", group=READING)
@dataclass(frozen=True, kw_only=True)
class LaunchTableOptions(TableOptions):
    """How to read a table of launches."""

    positive: Literal["left", "right"] | None = None
    """The way that directions and sidespin count. Left by default, but right in a launch monitor's file."""
    statcast: Literal["pitches", "hits"] | None = None
    """Which launches to take from a Statcast table."""
    height: str | None = None
    """Of the ball's underside at the start, in m, for a table without positions."""


@Parameter(name="*", group=_RUNNING)
@dataclass(frozen=True, kw_only=True)
class RunOptions:
    """How far, how exactly and where the shots are run."""

    until: str = "landing"
    """landing, rest, or a time in seconds."""
    tolerance: str = "1mm"
    """The error allowed in a flight."""
    threads: int | None = None
    """Every core by default."""
    scheduler: Annotated[str | None, Parameter(metavar="ADDRESS")] = None
    """Run on the Dask cluster whose scheduler is here."""

    @property
    def goal(self) -> str | float:
        """`until` as the engine takes it."""
        return self.until if self.until.isalpha() else quantity(self.until, "s", name="--until")


def batch(
    file: Path,
    /,
    *,
    output: Annotated[Path | None, Parameter(alias="-o", group=OUTPUT, metavar="FILE")] = None,
    ball: BallOptions = BallOptions(),
    scene: SceneOptions = SceneOptions(),
    reading: LaunchTableOptions = LaunchTableOptions(),
    running: RunOptions = RunOptions(),
    printing: PrintOptions = PrintOptions(),
) -> None:
    """Simulate every launch in a table, and write the results beside your own columns.

    A row is a speed and an elevation, with any of heading, backspin, sidespin, spin_rate and spin_axis; or
    the vectors vx, vy, vz and wx, wy, wz. Either may have a position x, y, z. These are also the roles that
    `--column` takes. A bad row gets the status "invalid" and a reason, and the rest go on.

    Args:
        file: A text table, a workbook or a Parquet file.
        output: A .csv, .tsv or .parquet file for the results, in SI units. Without it, only a summary.
    """
    from carom.files.launches.batch import Batch
    from carom.files.launches.reader import LaunchTable

    chosen, until = ball.build(), running.goal
    place, start = scene.build(chosen), LaunchOptions(height=reading.height).start(chosen)
    tolerance = quantity(running.tolerance, "m", name="--tolerance")
    launches = LaunchTable(file, positive=reading.positive, event=reading.statcast, **reading.keywords())
    for line in () if printing.json else launches.notes:
        note(line)
    with _cluster(running.scheduler) as executor, _progress() as progress:
        summary = Batch(
            ball=chosen,
            scene=place,
            start=start,
            until=until,
            tolerance=tolerance,
            threads=running.threads,
            executor=executor,
        ).run(launches, output, progress)
    if printing.json:
        _print_json(summary, output, launches.notes)
    else:
        _print_summary(summary, output, ball.title, printing.shown)


@contextmanager
def _cluster(address: str | None) -> Iterator[Executor | None]:
    if not address:
        yield None
        return
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise InputError("--scheduler needs Dask. Install Carom with its extra: carom[dask].") from None
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError, RuntimeError) as error:
        raise InputError(f"Can't reach a Dask scheduler at {address!r}: {error}.") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=_CONNECT_SECONDS)
        except TimeoutError:
            raise InputError(f"The Dask scheduler at {address!r} has no workers. Start some.") from None
        try:
            yield client.get_executor(pure=False)  # type: ignore[no-untyped-call]
        except (CancelledError, ImportError, KilledWorker, OSError) as error:
            raise CaromError(
                f"The cluster at {address!r} did not finish ({error!r}). Check that it is running, "
                "with this version of Carom on each worker."
            ) from error


@contextmanager
def _progress() -> Iterator[Callable[[float], object]]:
    """A bar on a terminal's stderr, which starts only if the first chunk is not the last."""
    from rich.console import Console
    from rich.progress import Progress

    bar = Progress(console=Console(stderr=True), transient=True)
    task = bar.add_task("Simulating", total=1.0)

    def show(share: float) -> None:
        bar.update(task, completed=share)
        if share < 1 and sys.stderr.isatty():
            bar.start()

    try:
        yield show
    finally:
        if bar.live.is_started:
            bar.stop()


def _print_json(summary: "Summary", output: Path | None, notes: tuple[str, ...]) -> None:
    print_json(
        {
            "rows": summary.statuses.total(),
            "status": summary.statuses,
            **summary.figures(),
            "problems": [{"line": line, "problem": problem} for line, problem in summary.problems.items()],
            "output": output,
            "renamed": summary.renamed,
            "notes": notes,
        }
    )


def _print_summary(summary: "Summary", output: Path | None, title: str, shown: Units) -> None:
    rows = summary.statuses.total()
    counts = ", ".join(f"{count:,} {status}" for status, count in summary.statuses.most_common())
    say(f"{title}, {rows:,} {'row' if rows == 1 else 'rows'}: {counts}")
    table = []
    for name, figures in summary.figures().items():
        label, kind = _FIGURES[name]
        table.append([shown.heading(label, kind), *(shown.number(value, kind) for value in figures.values())])
    print_table(["", "Least", "Mean", "Most"], table)
    for line, problem in summary.problems.items():
        note(f"Line {line}: {problem}.")
    if unlisted := rows - summary.simulated - len(summary.problems):
        note(f"Invalid rows not listed here: {unlisted:,}.")
    if output and summary.renamed:
        changes = ", ".join(f"{name} is {free}" for name, free in summary.renamed.items())
        note(f"To leave your own columns as they are, the result {changes}.")
    say(f"Wrote {output}, in SI units." if output else "To save each row's results, add -o results.csv.")
