"""Quantities and names as people read them, in metric or imperial units."""

import math
import re
from dataclasses import dataclass
from typing import Literal, get_args

from carom.files.units import Amount, convert
from carom.model.errors import unknown

System = Literal["metric", "imperial", "yards"]
"""The last is imperial with lengths in yards, as golfers have them."""
Kind = Literal["length", "size", "speed", "spin", "time", "angle", "mass", "energy"]

MOST_UNFINISHED_EVENTS = 1000
"""That are written of motion that would not stop."""

# For each kind: its unit in the API, in metric output and in imperial output. A size is a short length.
_UNITS: dict[Kind, tuple[str, str, str]] = {
    "length": ("m", "m", "ft"),
    "size": ("m", "mm", "in"),
    "speed": ("m/s", "m/s", "mph"),
    "spin": ("rad/s", "rpm", "rpm"),
    "time": ("s", "s", "s"),
    "angle": ("°", "°", "°"),
    "mass": ("kg", "g", "oz"),
    "energy": ("J", "J", "J"),
}
_DECIMALS: dict[Kind, int] = {"spin": 0, "angle": 1, "mass": 1, "size": 1, "time": 3}
_USUAL_DECIMALS = 2
_LONGEST_PLAIN = 1e9
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """Names come from files. This spells out the characters that would drive a terminal, or that XML forbids."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)


@dataclass(frozen=True)
class Units:
    """Converts from the API's units, and formats."""

    system: System = "metric"

    def __post_init__(self) -> None:
        if self.system not in get_args(System):
            raise unknown("units", self.system, get_args(System))

    def unit(self, kind: Kind) -> str:
        """Such as "ft"."""
        if self.system == "yards" and kind == "length":
            return "yd"
        return _UNITS[kind][1 if self.system == "metric" else 2]

    def value(self, amount: Amount, kind: Kind) -> Amount:
        """A number or an array, in this system's unit."""
        return convert(amount, _UNITS[kind][0], self.unit(kind))

    def number(self, amount: float | None, kind: Kind, decimals: int | None = None) -> str:
        """Such as "12.50", for a cell under a heading that names the unit. "-" stands for no value."""
        if amount is None or not math.isfinite(amount):
            return "-"
        value = self.value(float(amount), kind)
        if abs(value) >= _LONGEST_PLAIN:
            return f"{value:.3g}"
        return f"{value:z.{_DECIMALS.get(kind, _USUAL_DECIMALS) if decimals is None else decimals}f}"

    def text(self, amount: float | None, kind: Kind, decimals: int | None = None) -> str:
        """Such as "12.50 m"."""
        number = self.number(amount, kind, decimals)
        return number if number == "-" else self._with_unit(number, kind)

    def brief(self, amount: float, kind: Kind) -> str:
        """Such as "12.5 m": four digits at most, for labels."""
        return self._with_unit(f"{float(f'{self.value(float(amount), kind):.4g}'):zg}", kind)

    def heading(self, name: str, kind: Kind) -> str:
        """Such as "Carry (m)"."""
        return f"{name} ({self.unit(kind)})"

    def _with_unit(self, number: str, kind: Kind) -> str:
        return f"{number}{'' if kind == 'angle' else ' '}{self.unit(kind)}"
