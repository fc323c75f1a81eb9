"""`carom deflect`: the way out for a ball that meets an edge."""

import re
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Group, Parameter

import carom
from carom.cli.options import OutputOptions, Typed, typed_values
from carom.cli.output import note, plain, print_json, print_table
from carom.files.display import Units
from carom.files.units import quantity
from carom.model.errors import InputError

if TYPE_CHECKING:
    from carom import Deflection

_ANGLE_DECIMALS = 3


@Parameter(name="*", group=Group("Edge and ball", sort_key=0))
@dataclass(frozen=True, kw_only=True)
class _Impact:
    edge: Annotated[str, Parameter(metavar="ANGLE")]
    """The edge's direction, in degrees anticlockwise from x: 0 is a floor, 90 a wall."""
    edge_point: Annotated[str | None, Parameter(metavar="X,Y")] = None
    """A point of the edge, to which the path is carried on. By default, the last sample is the contact."""
    times: Annotated[list[str] | None, Parameter(metavar="TIME", consume_multiple=1)] = None
    """One for each sample, in s. By default they are judged from the samples' spacing."""
    restitution: Typed = None
    """The edge's bounce, from 0 to 1. 1 by default."""
    friction: Typed = None
    """The edge's coefficient of friction. 0 by default."""
    ball: Annotated[str | None, Parameter(metavar="NAME")] = None
    """A preset, for its radius and inertia."""
    speed: Typed = None
    """At the contact, in m/s."""
    spin: Typed = None
    """Anticlockwise, in rpm. It needs `--ball`, and `--speed` or `--times`."""

    def keywords(self) -> dict[str, Any]:
        given = typed_values(self, restitution="", friction="", speed="m/s")
        if self.spin is not None:
            given["spin"] = quantity(self.spin, "rad/s", default="rpm", name="--spin")
        if self.times is not None:
            given["times"] = [quantity(text, "s", name="--times") for text in self.times]
        if self.edge_point is not None:
            points = _points([self.edge_point], "--edge-point")
            given["edge_point"] = points[0] if len(points) == 1 else points
        return given | {"ball": self.ball}


def deflect(
    samples: Annotated[list[str], Parameter(metavar="X,Y")],
    /,
    *,
    impact: _Impact,
    output: OutputOptions = OutputOptions(),
) -> None:
    """Find the directions in and out for a ball that meets a straight edge.

    Directions are anticlockwise from x. For example: `carom deflect 0,0 2,1 --edge 90`

    Args:
        samples: Two or more positions of the ball, oldest first. Three or more may lie on a curve.
    """
    positions, edge = _points(samples, "each sample"), quantity(impact.edge, "deg", name="--edge")
    keywords = impact.keywords()
    result = carom.deflect(positions, edge, **keywords)
    if output.plot is not None:
        from carom.plots import save, style
        from carom.plots.deflection import DIAGRAM_SIZE, plot_deflection

        ax = style.new_figure(DIAGRAM_SIZE).add_subplot()
        save(plot_deflection(result, ax, units=output.units), output.plot)
        note(f"Wrote {output.plot}")
    if output.json:
        print_json({name: value for name, value in plain(result).items() if name not in ("samples", "path")})
    else:
        print_table(None, _rows(result, output.shown))


def _points(texts: list[str], name: str) -> list[list[float]]:
    """Takes "0,0 2,1", "(0, 0) (2, 1)" and "0 0 2 1" alike."""
    groups = [re.findall(r"[^\s,;()\[\]]+", text) for text in texts]
    numbers = [quantity(part, "m", name=name) for group in groups for part in group]
    if len(numbers) % 2 or any(len(group) > 2 and len(group) % 2 for group in groups):
        raise InputError(f"Give {name} as two numbers, such as 2,1, not as {' '.join(texts)!r}.")
    return [numbers[start : start + 2] for start in range(0, len(numbers), 2)]


def _rows(result: "Deflection", units: Units) -> list[list[str]]:
    angles = {
        "Incoming direction": result.incoming_deg,
        "Angle of incidence": result.incidence_deg,
        "Outgoing direction": result.outgoing_deg,
        "Angle of rebound": result.rebound_deg,
        "Turned by": result.turn_deg,
    }
    rows = [
        [name, "none: it stops" if value is None else units.text(value, "angle", _ANGLE_DECIMALS)]
        for name, value in angles.items()
    ]
    rows.append(["Speed kept", f"{result.speed_ratio:.1%}"])
    if result.incoming_speed is not None:
        rows.append(["Speed in", units.text(result.incoming_speed, "speed")])
        rows.append(["Speed out", units.text(result.outgoing_speed, "speed")])
    if result.outgoing_spin is not None:
        rows.append(["Spin out", units.text(result.outgoing_spin, "spin")])
    x, y = (units.number(part, "length", 3) for part in result.point)
    return [*rows, ["Contact", f"({x}, {y}) {units.unit('length')}"]]
