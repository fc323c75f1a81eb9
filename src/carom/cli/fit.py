"""`carom fit`: the launch behind a tracked flight."""

import math
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Group, Parameter

import carom
from carom.cli.options import BallOptions, OutputOptions, SceneOptions, Triple, Typed, typed_values, typed_vector
from carom.cli.output import note, plain, print_json, print_table, say
from carom.cli.track_options import TrackOptions
from carom.files.display import Kind, Units
from carom.files.units import quantity
from carom.model.checks import number
from carom.model.errors import InputError
from carom.model.launch import RPM

if TYPE_CHECKING:
    from carom import Fit, State

_MOST_DECIMALS, _MOST_BOUNCES = 4, 8
_JSON_FIELDS = "launch rms estimates errors undetermined notes warnings ground_height start_time shot"
_ESTIMATES: dict[str, tuple[str, Kind | None]] = {
    "drag": ("Drag coefficient", None),
    "gravity": ("Gravity (m/s²)", None),
    "restitution": ("Restitution", None),
    "friction": ("Friction", None),
    "rolling": ("Rolling resistance", None),
    "ground_height": ("Ground height", "length"),
}


@Parameter(name="*", group=Group("Fit", sort_key=-1))
@dataclass(frozen=True, kw_only=True)
class _Wanted:
    estimate: Annotated[tuple[str, ...], Parameter(metavar="NAME")] = ()
    """What else to fit: drag, wind, gravity, restitution, friction, rolling or ground-height. Repeat it, or
    put commas between them."""
    ground_height: Typed = None
    """The height of the ground in the track's frame, in m. By default 0, unless the track shows otherwise."""
    spin: Triple = None
    """The spin that you expect about x, y and z, in rpm. The fit stays near it where the track can't tell."""
    spin_spread: Typed = None
    """How far off that may be, in rpm. 0 fixes the spin. By default it suits the ball."""
    start: Annotated[Typed, Parameter(name="--from")] = None
    """Use only the points from this time on, in s on the file's own clock."""
    end: Annotated[Typed, Parameter(name="--to")] = None
    """Use only the points up to this time."""
    at: Annotated[tuple[str, ...], Parameter(metavar="TIME")] = ()
    """Also say where the ball is, this many seconds after the first point. Repeat it for more."""

    def keywords(self) -> dict[str, Any]:
        given = typed_values(self, ground_height="m")
        if self.spin is not None:
            given["spin"] = typed_vector(self.spin, "rad/s", default="rpm", name="--spin")
        if self.spin_spread is not None:
            given["spin_spread"] = quantity(self.spin_spread, "rad/s", default="rpm", name="--spin-spread")
        names = [name.strip().lower().replace("-", "_") for text in self.estimate for name in text.split(",")]
        return given | {"estimate": ["gravity" if name == "g" else name for name in names]}

    def times(self) -> list[float]:
        return [number("--at", quantity(text, "s", name="--at"), low=0) for text in self.at]


def fit(
    file: Path,
    /,
    *,
    wanted: _Wanted = _Wanted(),
    reading: TrackOptions = TrackOptions(),
    ball: BallOptions = BallOptions(),
    scene: SceneOptions = SceneOptions(),
    output: OutputOptions = OutputOptions(),
) -> None:
    """Find the launch and spin behind a track, with standard errors, and predict the rest of the flight.

    For example: `carom fit throw.csv --ball basketball --estimate gravity --plot fit.png`

    Args:
        file: Times and positions: a text table, a workbook or a Parquet file.
    """
    chosen, keywords, moments = ball.build(), wanted.keywords(), wanted.times()
    setting, track = scene.build(chosen), reading.read(file)
    assumed = ["No --ball was given, so it is a soccer ball."] if ball.ball is None and ball.preset else []
    for line in (*track.notes, *assumed):
        note(line)
    kept = _between(track, wanted.start, wanted.end)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", RuntimeWarning)  # they are printed below
        result = carom.fit(chosen, track.times[kept], track.positions[kept], scene=setting, **keywords)
    states = [result.shot.at(moment) for moment in moments]
    if output.plot is not None:
        from carom import plots

        plots.save(plots.fit_figure(result, title=file.name, units=output.units), output.plot)
    if output.json:
        fields = {name: getattr(result, name) for name in _JSON_FIELDS.split()}
        columns = {name: getattr(result, name) for name in ("times", "residuals", "outliers")}
        print_json(plain(fields | columns | {"at": states}))
    else:
        _print(result, ball.title, states, output.shown)
    for line in result.warnings:
        note(f"Warning: {line}")
    if output.plot is not None:
        note(f"Wrote {output.plot}")


def _between(track: "carom.Track", start: str | None, end: str | None) -> Any:
    first = -math.inf if start is None else quantity(start, "s", name="--from")
    last = math.inf if end is None else quantity(end, "s", name="--to")
    kept = (track.times >= first) & (track.times <= last)
    if not kept.any():
        raise InputError(f"--from and --to leave none of the points, from {track.times[0]:g} to {track.times[-1]:g} s.")
    return kept


def _print(result: "Fit", title: str, states: list["State"], units: Units) -> None:
    size = units.brief(float(f"{result.rms:.2g}"), "size")
    duration = units.text(result.times[-1], "time")
    say(f"{title}: {len(result.times)} points over {duration}, RMS residual {size}")
    say()
    print_table(("At the first point", "Value", "Standard error"), _figures(result, units))
    if rows := _outlook(result, states, units):
        say()
        headings = [units.heading(axis, "length") for axis in "xyz"]
        print_table(("", "Time (s)", *headings, units.heading("Speed", "speed")), rows)
    if result.notes:
        say()
        say("\n".join(result.notes))


def _figures(result: "Fit", units: Units) -> list[tuple[str, str, str]]:
    launch, errors, estimates = result.launch, plain(result.errors), plain(result.estimates)

    def row(name: str, kind: Kind | None, value: float, error: float, key: str = "") -> tuple[str, str, str]:
        if kind is not None:
            name, value, error = units.heading(name, kind), units.value(value, kind), units.value(error, kind)
        decimals = min(max(1 - math.floor(math.log10(error)), 0), _MOST_DECIMALS) if error else 2
        remark = " (undetermined)" if key in result.undetermined else ""
        return name + remark, f"{value:z.{decimals}f}", f"{error:.{decimals}f}" if error else "-"

    def vector_rows(name: str, kind: Kind, values: Any) -> list[tuple[str, str, str]]:
        parts = zip("xyz", values, errors[name], strict=True)
        return [row(f"{name.capitalize()} {axis}", kind, value, error, name) for axis, value, error in parts if error]

    rows = [
        row("Speed", "speed", launch.speed, errors["speed"]),
        row("Elevation", "angle", launch.elevation_deg, errors["elevation_deg"]),
        row("Heading", "angle", launch.heading_deg, errors["heading_deg"]),
        row("Backspin", "spin", launch.backspin_rpm * RPM, errors["backspin_rpm"] * RPM, "backspin"),
        row("Sidespin", "spin", launch.sidespin_rpm * RPM, errors["sidespin_rpm"] * RPM, "sidespin"),
    ]
    rows += vector_rows("position", "length", launch.position) + vector_rows("velocity", "speed", launch.velocity)
    for name, value in estimates.items():
        if name == "wind":
            rows += vector_rows(name, "speed", value)
        else:
            rows.append(row(*_ESTIMATES[name], value, errors[name], name))
    return rows


def _outlook(result: "Fit", states: list["State"], units: Units) -> list[list[str]]:
    """The bounces within the track, the first after it, where the ball stops, and the times asked for."""
    shot, last = result.shot, result.times[-1]
    bounces = [event.before for event in shot.events if event.kind == "bounce"] if not result.warnings else []
    moments = [("Bounce", state) for state in bounces if state.time <= last][:_MOST_BOUNCES]
    moments += [("Next bounce, predicted", state) for state in bounces if state.time > last][:1]
    if shot.status == "rest" and not result.warnings:
        moments.append(("Rest, predicted" if shot.end.time > last else "Rest", shot.end))
    moments += [("As asked", state) for state in states]
    return [
        [
            name,
            units.number(state.time, "time"),
            *(units.number(part, "length", 3) for part in state.position),
            units.number(state.speed, "speed"),
        ]
        for name, state in moments
    ]
