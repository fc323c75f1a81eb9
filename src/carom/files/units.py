"""Units as people type them."""

import math
import re
import reprlib
from functools import cache, lru_cache
from typing import TypeVar

from carom.model.air import ZERO_CELSIUS
from carom.model.checks import Array, number
from carom.model.errors import InputError, unknown

Amount = TypeVar("Amount", float, Array)

_FOOT = 0.3048
_MILE = 5280 * _FOOT
_SURVEY_FOOT = 1200 / 3937
_POUND = 0.45359237
_STANDARD_GRAVITY = 9.80665

# For each kind of quantity: the size of a unit in SI, and its spellings, the usual one first.
# A spelling may serve several kinds: "g" is a mass or an acceleration, "fps" a speed or a frame rate.
_KINDS: dict[str, dict[float, str]] = {
    "length": {
        1.0: "m meter metre meters metres",
        1e-2: "cm centimeter centimetre centimeters centimetres",
        1e-3: "mm millimeter millimetre millimeters millimetres",
        1e3: "km kilometer kilometre kilometers kilometres",
        1e-1: "dm decimeter decimetre decimeters decimetres",
        1e-6: "um µm μm micron microns micrometer micrometre",
        _FOOT / 12: 'in inch inches "',
        _FOOT: "ft foot feet '",
        3 * _FOOT: "yd yds yard yards",
        _MILE: "mi mile miles",
    },
    "time": {
        1.0: "s sec secs second seconds",
        1e-3: "ms msec millis millisecond milliseconds",
        1e-6: "us µs μs usec micros microsecond microseconds",
        1e-9: "ns nanos nanosecond nanoseconds",
        60.0: "min minute minutes",
        3600.0: "h hr hour hours",
    },
    "speed": {
        1.0: "m/s mps m/sec meters/second metres/second",
        1 / 3.6: "km/h kmh kph kmph km/hr",
        _MILE / 3600: "mph mi/h mi/hr miles/hour",
        _FOOT: "ft/s fps ft/sec feet/second",
        1852 / 3600: "kn kt kts knot knots",
    },
    "angle": {
        math.pi / 180: "deg ° º degs degree degrees",
        1.0: "rad rads radian radians",
        math.tau: "rev revolution revolutions turn turns",
    },
    "spin": {
        math.tau / 60: "rpm rev/min r/min tr/min U/min 1/min /min",
        math.tau: "rps rev/s r/s Hz",
        1.0: "rad/s rad/sec radps",
        math.pi / 180: "deg/s °/s deg/sec dps",
    },
    "rate": {1.0: "1/s /s Hz fps", 1 / 60: "1/min /min"},
    "mass": {
        1.0: "kg kilogram kilograms",
        1e-3: "g gram grams",
        1e-6: "mg milligram milligrams",
        1e3: "tonne tonnes",
        _POUND: "lb lbs pound pounds",
        _POUND / 16: "oz ounce ounces",
    },
    "acceleration": {1.0: "m/s^2 m/s2 m/s/s", _FOOT: "ft/s^2 ft/s2 ft/s/s", 9.81: "g"},
    "density": {1.0: "kg/m^3 kg/m3 g/L", _POUND / _FOOT**3: "lb/ft^3 lb/ft3"},
    "pressure": {
        1.0: "Pa",
        1e2: "hPa mbar mb",
        1e3: "kPa",
        1e5: "bar",
        101_325.0: "atm",
        133.3224: "mmHg",
        3386.389: "inHg",
        6894.757: "psi",
    },
    "temperature": {1.0: "C °C degC celsius K kelvin", 5 / 9: "F °F degF fahrenheit"},
    "fraction": {1.0: "1 fraction", 1e-2: "% percent pct"},
}
# These count only where a unit is due. In a heading, "hand", "d" or "t" is likelier to mean something else.
_RARE: dict[str, dict[float, str]] = {
    "length": {
        _FOOT / 12_000: "thou",
        _FOOT / 3: "hand",
        6 * _SURVEY_FOOT: "fathom",
        16.5 * _SURVEY_FOOT: "rod",
        66 * _SURVEY_FOOT: "chain",
        660 * _SURVEY_FOOT: "furlong",
        1852.0: "nmi nauticalmile",
    },
    "time": {86_400.0: "d day", 604_800.0: "week"},
    "speed": {1e3: "kps"},
    "angle": {
        math.tau: "cycle",
        math.pi / 200: "gon grad gradian",
        math.pi / 10_800: "arcmin arcminute",
        math.pi / 648_000: "arcsec arcsecond",
    },
    "rate": {1.0: "hertz"},
    "mass": {
        1e3: "t metricton",
        2e-4: "ct carat",
        _POUND / 7000: "grain",
        _POUND / 256: "dr dram",
        _POUND * 480 / 7000: "ozt troyounce",
        14 * _POUND: "stone",
        100 * _POUND: "cwt hundredweight",
        2000 * _POUND: "ton shortton",
        2240 * _POUND: "longton",
        _POUND * _STANDARD_GRAVITY / _FOOT: "slug",
    },
    "acceleration": {1e-2: "Gal galileo", _STANDARD_GRAVITY: "gn gravity standardgravity"},
    "volume": {1e-3: "L liter litre", 1e-6: "cc", 231 * (_FOOT / 12) ** 3: "gal gallon"},
}
_PREFIXES = {
    1e-9: "n nano",
    1e-6: "u µ μ micro",
    1e-3: "m milli",
    1e-2: "c centi",
    1e-1: "d deci",
    1e1: "da deca deka",
    1e2: "h hecto",
    1e3: "k kilo",
    1e6: "mega",
}
_TAKE_PREFIXES = "m meter metre in inch ft s sec second g gram l liter litre rad radian deg degree rpm hz hertz gal"
_UNPREFIXED = {"hz": "spin", "g": "acceleration"}
"""Meanings that a unit loses with a prefix."""
# The powers of length, time, mass and angle in each kind that a product of units can make.
_POWERS = {
    "length": (1, 0, 0, 0),
    "time": (0, 1, 0, 0),
    "mass": (0, 0, 1, 0),
    "angle": (0, 0, 0, 1),
    "speed": (1, -1, 0, 0),
    "rate": (0, -1, 0, 0),
    "spin": (0, -1, 0, 1),
    "volume": (3, 0, 0, 0),
    "acceleration": (1, -2, 0, 0),
    "density": (-3, 0, 1, 0),
}
# Where each temperature scale starts, in kelvin.
_ZEROS = dict.fromkeys(("c", "°c", "degc", "celsius"), ZERO_CELSIUS)
_ZEROS |= dict.fromkeys(("f", "°f", "degf", "fahrenheit"), ZERO_CELSIUS - 32 * 5 / 9)

_AMOUNT = re.compile(r"\s*([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)\s*((?:(?<= )1/|[^-+\d.,\s]).*?)?\s*", re.ASCII)
_PER_TIME = re.compile(r"[ .·⋅*]?(s|h|min)\^?[-−]1$")
_MEGA = re.compile(r"\bM(?=g\b|Hz\b)")
"""Where letter case tells mega from milli."""
_SIGNS = str.maketrans("⁻−¹²³·⋅_", "--123** ")
# How words stand for signs, as in "pounds per cubic foot".
_WORDS = {
    r"\b(nautical|metric|short|long|troy|standard) ": r"\1",
    r"\bg ?[0n]\b": "gn",
    r"\bper\b": "/",
    r"\b(?:square|sq) ([^\W\d]+)": r"\1^2",
    r"\b(?:cubic|cu) ([^\W\d]+)": r"\1^3",
    r" squared\b": "^2",
    r" cubed\b": "^3",
    r"\*\*": "^",
}
_FACTOR = re.compile(r" *([/*]?) *([^\W\d]+|[°º'\"]|1(?= */))(?:\^?(-?\d))?")
_LONGEST_PRODUCT = 100


def quantity(text: str, unit: str, *, default: str | None = None, name: str = "value") -> float:
    """What a person typed, such as "90km/h", in `unit`. A bare number is in `default`, or else in `unit`.

    A plain ratio has the unit "" or "1". `name` is what an error calls the value.
    """
    match = _AMOUNT.fullmatch(" ".join(str(text).replace("−", "-").split()))
    if match is None:
        hint = " Write decimals with a point, and no commas." if "," in str(text) else ""
        raise InputError(f"{name} must be a finite number, with or without a unit, but is {reprlib.repr(text)}.{hint}")
    typed = match[2] or (unit if default is None else default)
    try:
        value = convert(float(match[1]), typed, unit)
    except InputError as error:
        raise InputError(f"Can't read {name} {reprlib.repr(text)}. {error}") from None
    return number(name, value)


def read_until(typed: str | float, name: str) -> str | float:
    """The word "rest", or a time in seconds."""
    if typed == "rest":
        return typed
    if isinstance(typed, str) and typed[:1].isalpha():
        raise unknown(f"{name} (a word, or a number of seconds)", typed, ["rest"])
    return number(name, quantity(typed, "s", name=name) if isinstance(typed, str) else typed, low=0)


def convert(value: Amount, from_unit: str, to_unit: str) -> Amount:
    """A number or an array in another unit. As a spin, rpm, rps and Hz count whole turns."""
    source, target = _spelling(from_unit), _spelling(to_unit)
    if source == target:
        return value
    sources, targets = _sizes(from_unit, rare=True), _sizes(to_unit, rare=True)
    kind = next((kind for kind in sources if kind in targets), None)
    if kind is None:
        raise _mismatch(from_unit, to_unit)
    if kind == "temperature":
        return (value * sources[kind] + (_ZEROS.get(source, 0) - _ZEROS.get(target, 0))) / targets[kind]
    return value * (sources[kind] / targets[kind])


def kinds_of(unit: str) -> list[str]:
    """What a common unit can measure ("length", "speed", ...). Empty for any other text."""
    return list(_sizes(unit, rare=False))


@lru_cache(maxsize=1024)
def _sizes(unit: str, *, rare: bool) -> dict[str, float]:
    """A unit's size in SI, for each kind that it can be: as it is listed, or else as a product of listed units."""
    names = _names(rare=rare)
    return names.get(_spelling(unit)) or _product(unit, names)


def _product(unit: str, names: dict[str, dict[str, float]]) -> dict[str, float]:
    if len(unit) > _LONGEST_PRODUCT:
        return {}
    text = " ".join(_lower(unit).translate(_SIGNS).split()).removesuffix(".")
    for words, signs in _WORDS.items():
        text = re.sub(words, signs, text)
    if _FACTOR.sub("", text):
        return {}
    above, below, powers = [1.0], [1.0], [0, 0, 0, 0]
    for sign, name, raised in _FACTOR.findall(text):
        power = int(raised or 1) * (-1 if sign == "/" else 1)
        # Within a product, "g" is a mass and "gal" a volume: the first kind in `_POWERS` that has the name.
        if kind := next((kind for kind in _POWERS if kind in names.get(name, ())), None):
            (above if power > 0 else below).extend([names[name][kind]] * abs(power))
            powers = [total + power * own for total, own in zip(powers, _POWERS[kind], strict=True)]
        elif name != "1":
            return {}
    size = math.prod(above) / math.prod(below) if math.prod(below) else 0.0
    return {kind: size for kind, own in _POWERS.items() if own == tuple(powers) and size and kind in _KINDS}


@cache
def _names(*, rare: bool) -> dict[str, dict[str, float]]:
    """The kinds and sizes of each spelling, in small letters. The rare ones include all prefixes and plurals."""
    names: dict[str, dict[str, float]] = {}
    for kind, units in (*_KINDS.items(), *(_RARE.items() if rare else ())):
        for size, spellings in units.items():
            for spelling in spellings.lower().split():
                names.setdefault(spelling, {})[kind] = size
    if not rare:
        return names
    prefixed = {
        prefix + name: {kind: factor * size for kind, size in names[name].items() if kind != _UNPREFIXED.get(name)}
        for factor, prefixes in _PREFIXES.items()
        for prefix in prefixes.split()
        for name in _TAKE_PREFIXES.split()
    }
    names = prefixed | names
    return {f"{name}s": sizes for name, sizes in names.items() if _has_plural(name, sizes)} | names


def _has_plural(name: str, sizes: dict[str, float]) -> bool:
    return len(name) > 1 and name.isalpha() and not name.endswith("s") and "temperature" not in sizes


def _lower(unit: str) -> str:
    return _MEGA.sub("mega", unit).lower()


def _spelling(unit: str) -> str:
    plain = _lower(unit).replace("**", "^").replace("²", "^2").replace("³", "^3").replace("⁻¹", "^-1").strip()
    plain = _PER_TIME.sub(r"/\1", re.sub(r"[ _]per[ _]", "/", plain)).removesuffix(".")
    return "".join(plain.split()) or "1"


def _mismatch(from_unit: str, to_unit: str) -> InputError:
    wanted, given = kinds_of(to_unit), list(_sizes(from_unit, rare=True))
    if not wanted:
        return InputError(f"Can't convert {from_unit!r} to {to_unit!r}.")
    usual = [spellings.split()[0] for spellings in _KINDS[wanted[0]].values()]
    if given:
        return InputError(
            f"{from_unit!r} is a unit of {given[0]}, not of {wanted[0]}. Choose from: {', '.join(usual)}."
        )
    return unknown(f"unit of {wanted[0]}", from_unit, usual)
