"""Simulates each row of a launch table and writes the results beside it, in memory that stays flat."""

import warnings
from collections import Counter, deque
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import polars as pl

from carom.engine.batch import Shots, simulate_many
from carom.files.launches.reader import Launches, LaunchTable
from carom.files.tables.writer import write_table
from carom.model.ball import Ball
from carom.model.checks import Array, Vector
from carom.model.errors import InputError
from carom.model.scene import Scene

INVALID = "invalid"
FIGURES = ("carry", "apex", "flight_time")

# Rows at a time: few enough for the progress bar to move, and enough to keep a cluster busy.
_FLIGHTS_AT_ONCE = 65_536
_SHOTS_AT_ONCE = 8_192
_ROWS_FOR_A_CLUSTER = 400_000
_MOST_PROBLEMS_KEPT = 10
_REFUSED = "the ball starts inside the ground or a solid (a position is its centre), or spins too fast"
_PREFIX = "carom_"


@dataclass
class Summary:
    """What became of a table's rows.

    Attributes:
        statuses: How many rows ended in each way.
        problems: The first few invalid rows, by line.
        renamed: Result columns that gave way to one of the user's, and their new names.
    """

    statuses: Counter[str] = field(default_factory=Counter)
    problems: dict[int, str] = field(default_factory=dict)
    renamed: dict[str, str] = field(default_factory=dict)
    _parts: dict[str, tuple[float, float, float]] = field(default_factory=dict)

    @property
    def simulated(self) -> int:
        """How many rows were not invalid."""
        return self.statuses.total() - self.statuses[INVALID]

    def figures(self) -> dict[str, dict[str, float]]:
        """The least, mean and greatest carry, apex and flight time."""
        return {
            name: {"min": least, "mean": total / self.simulated, "max": most}
            for name, (least, total, most) in self._parts.items()
        }

    def add(self, results: pl.DataFrame) -> None:
        """Count a chunk of results."""
        self.statuses.update(dict(results["status"].value_counts(sort=True).iter_rows()))
        bad = results.select("line", "problem").drop_nulls()
        self.problems.update(bad.head(_MOST_PROBLEMS_KEPT - len(self.problems)).iter_rows())
        for name in FIGURES if bad.height < results.height else ():
            values = results[name].drop_nulls().to_numpy()
            least, total, most = self._parts.get(name, (np.inf, 0.0, -np.inf))
            least, most = float(min(least, values.min())), float(max(most, values.max()))
            self._parts[name] = least, total + float(values.sum()), most


@dataclass(frozen=True, kw_only=True)
class Batch:
    """The arguments of `simulate_many` that all rows share. `start` serves a table without positions."""

    ball: Ball
    scene: Scene
    until: str | float
    tolerance: float
    start: Vector | None = None
    threads: int | None = None
    executor: Executor | None = None

    def run(self, launches: LaunchTable, output: Path | None, progress: Callable[[float], object]) -> Summary:
        """Write each row with its results to `output`, if there is one. `progress` gets the share done."""
        table, summary = launches.table, Summary()
        if output and output.exists() and output.samefile(table.path):
            raise InputError(f"The results would replace {output}, which holds the launches. Name another file.")
        frames = self._frames(launches, summary, progress)
        if output:
            write_table(output, frames, untyped=table.untyped)
        else:
            deque(frames, maxlen=0)
        return summary

    def _frames(
        self, launches: LaunchTable, summary: Summary, progress: Callable[[float], object]
    ) -> Iterator[pl.DataFrame]:
        rows = _FLIGHTS_AT_ONCE if self.until == "landing" else _SHOTS_AT_ONCE
        for chunk in launches.chunks(_ROWS_FOR_A_CLUSTER if self.executor else rows):
            results = self._results(chunk, self._simulate(chunk, launches))
            summary.add(results)
            summary.renamed = _new_names(results.columns, chunk.cells.columns)
            yield chunk.cells.hstack(results.rename(summary.renamed))
            progress(chunk.share)
        if not summary.simulated:
            reasons = (f" See line {line}: {problem}." for line, problem in summary.problems.items())
            raise InputError(f"No row of {launches.table.path} can be launched.{next(reasons, '')}")

    def _simulate(self, chunk: Launches, launches: LaunchTable) -> Shots:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", RuntimeWarning)  # Invalid rows are reported by their lines.
            return simulate_many(
                self.ball,
                chunk.velocity,
                position=self._centres(chunk, launches),
                spin=chunk.spin,
                scene=self.scene,
                until=self.until,
                tolerance=self.tolerance,
                threads=self.threads,
                executor=self.executor,
            )

    def _centres(self, chunk: Launches, launches: LaunchTable) -> Array | Vector | None:
        if chunk.position is None:
            return self.start
        if self.start is not None:
            raise InputError(f"{launches.table.path} says where each ball starts. Leave out --height.")
        centres = chunk.position.copy()
        # Nobody who writes z = 0 means a ball that is half buried.
        grounded = (centres[:, 2] == 0) & (self.scene.ground is not None)
        centres[grounded | launches.z_is_of_underside, 2] += self.ball.radius
        return centres

    def _results(self, chunk: Launches, shots: Shots) -> pl.DataFrame:
        """The result columns, named as in `Shots`. Those of an invalid row are null."""
        names = [*FIGURES, *(() if self.until == "landing" else ("landing_position", "end_time"))]
        names += ["end_position", "end_velocity"]
        names += ["first_solid"] * bool(self.scene.solids) + ["first_sensor"] * bool(self.scene.sensors)
        columns: dict[str, Array] = {}
        for name in names:
            values = getattr(shots, name)
            parts = {name: values} if values.ndim == 1 else zip(_axes(name), values.T, strict=True)
            columns.update(parts)
        sound = pl.col("status") != INVALID
        return pl.DataFrame({"status": shots.status, **columns}).select(
            chunk.lines.alias("line"),
            "status",
            *(pl.when(sound).then(name) for name in columns),
            problem=pl.when(~sound).then(chunk.problems.fill_null(_REFUSED)),
        )


def _axes(name: str) -> list[str]:
    return [f"{name}_{axis}" for axis in "xyz"]


def _new_names(ours: list[str], theirs: list[str]) -> dict[str, str]:
    """Free names for those of our columns that the user's table has already, in any letter case."""
    taken = {name.casefold() for name in theirs}
    renamed = {}
    for name in ours:
        free = name
        while free in taken:
            renamed[name] = free = _PREFIX + free
    return renamed
