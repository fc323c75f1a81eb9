"""`carom odds`: the chance of each outcome of a shot."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import numpy as np
from cyclopts import Group, Parameter

import carom
from carom.cli.options import OUTPUT, BallOptions, LaunchOptions, OutputOptions, SceneOptions, Typed, typed_values
from carom.cli.output import note, print_json, print_table, say, write_frames
from carom.cli.setting import Setting, setting_of
from carom.files.display import Units
from carom.files.units import quantity, read_until
from carom.model.checks import Array, positive
from carom.model.errors import InputError
from carom.presets.trust import doubts

if TYPE_CHECKING:
    from carom import Launch, Odds, OddsMap, Scatter, Shots

_PANEL = (9.0, 5.0)
"""Inches."""


@Parameter(name="*", group=Group("Scatter, as standard deviations", sort_key=0.3))
@dataclass(frozen=True, kw_only=True)
class _Scatter:
    speed_sd: Typed = None
    """In m/s, or as 5% of the speed."""
    angle_sd: Typed = None
    """In degrees."""
    heading_sd: Typed = None
    """In degrees."""
    backspin_sd: Typed = None
    """In rpm."""
    sidespin_sd: Typed = None
    """In rpm."""
    wind_sd: Typed = None
    """In m/s, forward and sideways: how the wind differs from shot to shot."""

    def build(self) -> "Scatter":
        if self == _Scatter():
            raise InputError("Say how much the player errs, such as --speed-sd 5% --angle-sd 2 --heading-sd 2.")
        is_share = self.speed_sd is not None and self.speed_sd.strip().endswith("%")
        speed = typed_values(self, speed_sd="1" if is_share else "m/s").get("speed_sd", 0.0)
        given = typed_values(
            self, angle_sd="deg", heading_sd="deg", backspin_sd="rpm", sidespin_sd="rpm", wind_sd="m/s"
        )
        return carom.Scatter(
            speed=0.0 if is_share else speed,
            speed_share=speed if is_share else 0.0,
            elevation_deg=given.get("angle_sd", 0.0),
            heading_deg=given.get("heading_sd", 0.0),
            backspin_rpm=given.get("backspin_sd", 0.0),
            sidespin_rpm=given.get("sidespin_sd", 0.0),
            wind=given.get("wind_sd", 0.0),
        )


@Parameter(name="*", group=Group("Counting", sort_key=0.6))
@dataclass(frozen=True, kw_only=True)
class _Counting:
    target: Annotated[tuple[str, str] | None, Parameter(metavar="X Y")] = None
    """The centre of a circle to land in, in m. By default, where the launch lands without scatter."""
    within: Typed = None
    """That circle's radius, in m. A shot is then a hit or a miss, whatever the scene holds."""
    map: Annotated[str | None, Parameter(metavar="OUTCOME")] = None
    """Also chart this outcome's chance over speed and angle, and find the most forgiving launch."""
    until: Annotated[str | None, Parameter(metavar="END")] = None
    """When a shot ends: rest, landing, or a number of seconds. `--within` judges where it is then."""
    shots: Annotated[int, Parameter(metavar="N")] = 10_000
    """How many to simulate."""
    seed: Annotated[int, Parameter(metavar="N")] = 0
    """The same seed gives the same result."""


@Parameter(name="*", group=OUTPUT)
@dataclass(frozen=True, kw_only=True)
class _Output(OutputOptions):
    csv: Annotated[Path | None, Parameter(metavar="FILE")] = None
    """Save the chances as a table."""


def odds(
    file: Path | None = None,
    /,
    *,
    launch: LaunchOptions | None = None,
    scatter: _Scatter | None = None,
    counting: _Counting | None = None,
    ball: BallOptions | None = None,
    scene: SceneOptions | None = None,
    output: _Output | None = None,
) -> None:
    """Simulate a shot many times with a player's errors, and print the chance of each outcome.

    An outcome is the first sensor of the scene file that the ball enters, or else the first solid that it
    touches, or else "miss". Without a file, give a circle to land in.

    ```
    carom odds examples/lob.toml --speed-sd 5% --angle-sd 3 --heading-sd 3 --map goal --plot lob.png
    carom odds --speed 25 --angle 30 --speed-sd 1 --heading-sd 2 --within 3
    ```

    Args:
        file: A scene written in TOML. Its ball, if it has one, gives the launch, and flags change that.
    """
    counting, output = counting or _Counting(), output or _Output()
    errors = (scatter or _Scatter()).build()
    setting = setting_of(file, ball or BallOptions(), scene or SceneOptions())
    launch = launch or LaunchOptions()
    meant = _launch(setting, launch)
    for line in doubts(setting.ball, meant, setting.scene, spin_given=launch.backspin is not None):
        note(line)
    options = _options(setting, meant, counting)
    result = carom.odds(setting.ball, meant, errors, shots=counting.shots, **options)
    chart = None if counting.map is None else carom.odds_map(setting.ball, meant, errors, counting.map, **options)
    if output.plot is not None:
        _draw(output, result, chart, at_end=counting.within is not None and options["until"] != "landing")
    if output.csv is not None:
        write_frames(output.csv, [result.to_polars()])
    if output.json:
        summary = {"launch": meant, "scatter": errors, "shots": counting.shots, "seed": counting.seed}
        print_json(summary | {"odds": result} | ({} if chart is None else {"map": chart}))
    else:
        _report(setting.ball_title, result, chart, output.shown)


def _launch(setting: Setting, flags: LaunchOptions) -> "Launch":
    own = setting.launch
    if own is None or flags == LaunchOptions():
        return own or flags.build(setting.ball)
    given = flags.typed(setting.ball, own.speed, own.elevation_deg)
    return carom.Launch.aimed(
        given.get("speed", own.speed),
        given.get("angle", own.elevation_deg),
        heading_deg=given.get("heading", own.heading_deg),
        backspin_rpm=given.get("backspin", own.backspin_rpm),
        sidespin_rpm=given.get("sidespin", own.sidespin_rpm),
        position=flags.start(setting.ball) or own.position,
    )


def _options(setting: Setting, meant: "Launch", counting: _Counting) -> dict[str, Any]:
    """The arguments that the count and the map share."""
    scene, typed = setting.scene, counting.until
    until = setting.until if typed is None else typed if typed == "landing" else read_until(typed, "--until")
    options = {"scene": scene, "until": until, "seed": counting.seed}
    if counting.within is None:
        if counting.target is not None or not (scene.solids or scene.sensors):
            raise InputError("Say what counts as a hit: a radius such as --within 3, or a scene file with a goal.")
        return options
    radius = positive("--within", quantity(counting.within, "m", name="--within"))
    until = "landing" if typed is None or until is None else until
    centre = carom.simulate(setting.ball, meant, scene, until=until).end.position[:2]
    if counting.target is not None:
        centre = np.array([quantity(text, "m", name="--target") for text in counting.target])

    def is_inside(shots: "Shots") -> Array:
        return np.linalg.norm(shots.end_position[:, :2] - centre, axis=1) <= radius  # type: ignore[no-any-return]

    return options | {"until": until, "rule": is_inside}


def _report(ball_title: str, result: "Odds", chart: "OddsMap | None", units: Units) -> None:
    rpm = round(result.launch.backspin_rpm)
    spin = f", {abs(rpm)} rpm {'backspin' if rpm > 0 else 'topspin'}" if rpm else ""
    say(f"{ball_title}: {_in_words(result.launch, units)}{spin}; {len(result.outcomes):,} shots, seed {result.seed}")
    say()
    rows = (
        [name, f"{chance.probability:.1%}", f"{chance.low:.1%}", f"{chance.high:.1%}", f"{chance.count:,}"]
        for name, chance in result.items()
    )
    print_table(["Outcome", "Chance", "95% sure:\nat least", "at most", "Shots"], rows)
    for name, meaning in result._meanings.items():
        if name in result:
            say(f'"{name}" counts the shots that {meaning}.')
    if chart is not None:
        say(f"\nMost forgiving for {chart.outcome}: {_in_words(chart.best, units)}, {chart.best_chance}")
        if len(chart.speeds) > 1 and not chart.speeds[0] * 1.001 < chart.best.speed < chart.speeds[-1] / 1.001:
            say("That speed is at the edge of those tried. To look further, start from it with --speed.")


def _in_words(launch: "Launch", units: Units) -> str:
    return f"{units.text(launch.speed, 'speed')} at {units.text(launch.elevation_deg, 'angle')}"


def _draw(output: OutputOptions, result: "Odds", chart: "OddsMap | None", *, at_end: bool) -> None:
    from carom import plots
    from carom.plots.style import new_figure

    assert output.plot is not None
    rows = 1 if chart is None else 2
    figure = new_figure((_PANEL[0], _PANEL[1] * rows))
    panels = figure.subfigures(rows, squeeze=False)[:, 0]
    plots.plot_odds(result, panels[0].add_subplot(), at="end" if at_end else "landing", units=output.units)
    if chart is not None:
        plots.plot_odds_map(chart, panels[1].add_subplot(), units=output.units)
    plots.save(figure, output.plot)
    note(f"Wrote {output.plot}")
