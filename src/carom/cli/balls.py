"""`carom balls`: the presets, and where their figures come from."""

import textwrap
from typing import Annotated, Any

from cyclopts import Parameter

from carom import presets
from carom.cli.options import PrintOptions
from carom.cli.output import plain, print_json, print_table, say
from carom.files.display import Units
from carom.model.aero import Curve

_TEXT_WIDTH = 79
_COEFFICIENTS = ("restitution", "friction", "rolling")


def balls(
    name: Annotated[str | None, Parameter(metavar="NAME")] = None, /, *, output: PrintOptions = PrintOptions()
) -> None:
    """List the preset balls with their sources, and the surfaces.

    Args:
        name: One ball, to see its air forces and what each surface is like under it.
    """
    if name is not None:
        presets.ball(name)
    if output.json:
        print_json(_facts(name) if name else {each: _facts(each) for each in presets.BALLS})
    elif name is None:
        _print_balls(list(presets.BALLS), output.shown)
        _paragraph(f"Surfaces: {', '.join(presets.SURFACES)}.")
        _paragraph("`carom balls NAME` shows a ball's air forces, and each surface under it.")
    else:
        _print_balls([name], output.shown)
        _print_details(name)


def _facts(name: str) -> dict[str, Any]:
    preset = presets.BALLS[name]
    surfaces = {surface: presets.surface(surface, name) for surface in presets.SURFACES}
    return {**plain(preset.ball), "ground": preset.ground, "source": preset.source, "surfaces": surfaces}


def _print_balls(names: list[str], units: Units) -> None:
    rows = []
    for name in names:
        ball, ground = presets.ball(name), presets.BALLS[name].ground
        sizes = [units.number(ball.mass, "mass", 2), units.number(2 * ball.radius, "size", 2)]
        rows.append([name, *sizes, f"{ball.inertia:.3f}", ground])
    sizes = [units.heading("Mass", "mass"), units.heading("Diameter", "size")]
    print_table(["Ball", *sizes, "Inertia", "Usual ground"], rows)
    for name in names:
        _paragraph(f"{name}: {presets.BALLS[name].source}")


def _print_details(name: str) -> None:
    aero = vars(presets.ball(name).aero)
    terms = [[term, _described(value)] for term, value in aero.items() if value]
    say()
    if terms:
        print_table(["Air force", "Coefficient"], terms)
    else:
        say("No air forces act on it.")
    say()
    surfaces = {surface: vars(presets.surface(surface, name)) for surface in presets.SURFACES}
    rows = ([surface, *(f"{values[key]:.3f}" for key in _COEFFICIENTS)] for surface, values in surfaces.items())
    print_table(["Surface", *map(str.capitalize, _COEFFICIENTS)], rows)


def _described(value: float | Curve) -> str:
    if not isinstance(value, Curve):
        return f"{value:.4g}"
    axes = [axis.replace("_", " ") for axis in ("speed", "reynolds", "spin_ratio") if getattr(value, axis)]
    return f"a curve over {' and '.join(axes).replace('reynolds', 'Reynolds number')}"


def _paragraph(text: str) -> None:
    say()
    say(textwrap.fill(text, _TEXT_WIDTH, subsequent_indent="  ", break_on_hyphens=False))
