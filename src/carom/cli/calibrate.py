"""`carom calibrate`: a ball's constants from many of its flights."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Group, Parameter

from carom.cli.batch import LaunchTableOptions, given_weather, progress_bar
from carom.cli.options import (
    OUTPUT,
    BallOptions,
    LaunchOptions,
    PrintOptions,
    SceneOptions,
    Triple,
    Typed,
    typed_values,
    typed_vector,
)
from carom.cli.output import note, print_json, print_table, say
from carom.cli.track_options import READING, TrackOptions
from carom.files.display import Kind, Units
from carom.model.errors import InputError

if TYPE_CHECKING:
    from carom.solvers.calibrate import Calibration

_MOST_DECIMALS = 7


@Parameter(name="*", group=Group("Calibration", sort_key=-1))
@dataclass(frozen=True, kw_only=True)
class _Wanted:
    estimate: Annotated[tuple[str, ...], Parameter(metavar="NAME", show_default=False)] = ("drag",)
    """What to fit: drag, lift, spin-decay, or the ground's restitution, friction or rolling. Repeat it, or put
    commas between them. Drag by default."""
    spin: Triple = None
    """The spin with which every track starts, about x, y and z, in rpm. By default each track's is fitted."""
    ground_height: Typed = None
    """The height of the ground in the tracks' frame, in m. By default 0, unless a track shows otherwise."""

    @property
    def names(self) -> list[str]:
        return [name.strip().lower().replace("-", "_") for text in self.estimate for name in text.split(",")]

    def keywords(self) -> dict[str, Any]:
        spin = self.spin and typed_vector(self.spin, "rad/s", default="rpm", name="--spin")
        return typed_values(self, ground_height="m") | {"spin": spin}


@Parameter(name="*", group=READING, negative="")
@dataclass(frozen=True, kw_only=True)
class _Reading(TrackOptions, LaunchTableOptions):
    """How to read tracks, or launches with a column of carries."""


def calibrate(
    *files: Annotated[Path, Parameter(required=True)],
    output: Annotated[Path | None, Parameter(alias="-o", group=OUTPUT, metavar="FILE")] = None,
    wanted: _Wanted = _Wanted(),
    reading: _Reading = _Reading(),
    ball: BallOptions = BallOptions(),
    scene: SceneOptions = SceneOptions(),
    printing: PrintOptions = PrintOptions(),
) -> None:
    """Fit a ball's drag, lift or bounce to many flights, and save it for `--ball`.

    For example: `carom calibrate throws/*.csv --ball tennis --estimate drag,restitution -o mine.json`

    Args:
        files: Tracks, one or more to a file. Or tables of launches, as for `carom batch`, with a measured carry
            and perhaps a flight_time and an apex.
        output: A .json file for the ball.
    """
    from carom.files.balls import check_name
    from carom.files.batches.runner import TYPICAL, Batch
    from carom.files.launches.reader import LaunchTable
    from carom.files.tracks.reader import read_tracks
    from carom.solvers.calibrate.constants import Constants, checked_names
    from carom.solvers.calibrate.solve import calibrate_sources
    from carom.solvers.calibrate.sources import gather

    if output is not None:
        check_name(output)
        if output.exists() and any(file.exists() and output.samefile(file) for file in files):
            raise InputError(f"The ball would replace {output}, which holds the flights. Name another file.")
        if not output.parent.is_dir():
            raise InputError(f"Can't write {output}: there is no folder {output.parent}.")
    chosen, title = ball.build(), ball.title
    place = scene.build(chosen)
    constants = Constants(chosen, place, checked_names(wanted.names, place))
    options = {"positive": reading.positive, "event": reading.statcast, "air": reading.row_air, **reading.keywords()}
    sources = gather(
        files,
        lambda file: LaunchTable(file, outcomes=True, **options),
        lambda file: read_tracks(file, **reading.track_keywords()),
    )
    if sources.tracks and (reading.height is not None or reading.backspin is not None):
        raise InputError("--height and --backspin are for tables of launches. For tracks, see --spin.")
    backspin = TYPICAL if reading.backspin == TYPICAL else typed_values(reading, backspin="rpm").get("backspin")
    start = LaunchOptions(height=reading.height).start(chosen)
    batch = Batch(ball=chosen, scene=place, start=start, backspin=backspin, weather=given_weather(scene))
    if ball.ball is None and ball.preset:
        note("No --ball was given, so it starts as a soccer ball.")
    with progress_bar("Calibrating") as progress:
        result = calibrate_sources(constants, sources, batch=batch, progress=progress, **wanted.keywords())
    if printing.json:
        print_json({name: value for name, value in vars(result).items() if name != "scene"})
    else:
        _print(result, title, "track" if sources.tracks else "carry", printing.shown)
    if output is None:
        note("To keep this ball, add -o NAME.json.")
    else:
        result.save(output)
        note(f"Wrote {output}. Use it with --ball {output}")


def _print(result: "Calibration", title: str, kind: str, units: Units) -> None:
    say(f"{title}, calibrated on {result.flights:,} flight{'s' * (result.flights != 1)}")
    say()
    rows = []
    for name, value in result.estimates.items():
        error, remark = result.errors[name], " (undetermined)" * (name in result.undetermined)
        decimals = min(max(1 - math.floor(math.log10(error)), 1), _MOST_DECIMALS)
        rows.append((name.replace("_", " ").capitalize() + remark, f"{value:.{decimals}f}", f"{error:.{decimals}f}"))
    print_table(("Constant", "Value", "Standard error"), rows)
    if result.held_out_error is not None:
        length: Kind = "size" if kind == "track" else "length"
        scale, misses = units.value(1.0, length), (result.held_out_error, result.original_error)
        now, before = (units.brief(float(f"{miss * scale:.2g}") / scale, length) for miss in misses)
        say()
        say(f"A {kind} that is held out of the fit is missed by {now} (median). Before calibrating: {before}.")
    if result.notes:
        say()
        say("\n".join(result.notes))
