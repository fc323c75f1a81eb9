"""What a column's heading says: `Ball Speed (mph)`, `ball_speed_mph` and `BallSpeed / mph` agree."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

from carom.files.units import kinds_of

PIXELS = "px"
_PIXEL_WORDS = ("px", "pix", "pixel", "pixels")
# Spellings that only make sense once the kind of column is known.
_RUN_TOGETHER = {("speed", "ms"): "m/s", ("speed", "fts"): "ft/s", ("spin", "rads"): "rad/s"}
_BRACKETS = re.compile(r"[(\[]([^()\[\]]*)[)\]]")
_WORD = re.compile(r"[^\W\d_]+|\d+|°")
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_NO_UNIT = ("", "-", "—", "t")
"""The last is that of `x(t)`."""
# The object or run that closes a heading: Tracker's `x_{mass A}`, and PASCO's `Time (s) Run 1`.
_CLOSING_GROUP = re.compile(r"_\{([^{}]{3,})\}\s*$|[, ]\s*((?:run|object|trial) ?#?\d+)\s*$", re.IGNORECASE)


@dataclass(frozen=True)
class Role:
    """Something that a column may hold.

    Attributes:
        name: What `--column` calls it.
        unit: The unit of a column that names none. Empty for counts and labels.
        aliases: Its usual headings, without spaces or capitals. An earlier one is preferred.
    """

    name: str
    unit: str
    aliases: tuple[str, ...]

    @classmethod
    def called(cls, name: str, unit: str, aliases: str) -> "Role":
        """A role whose aliases are given with spaces between them."""
        return cls(name, unit, tuple(aliases.split()))

    @property
    def kind(self) -> str:
        """Such as "length". Empty for counts and labels."""
        return kinds_of(self.unit)[0] if self.unit else ""


@dataclass(frozen=True)
class Heading:
    """A heading taken apart. `group` is the data set or object that the column belongs to, if any."""

    words: tuple[str, ...]
    unit: str | None
    group: str

    @property
    def key(self) -> str:
        """The words run together, as aliases are."""
        return "".join(self.words)


@dataclass(frozen=True)
class Match:
    """A heading that fits a role. `number` is the 2 of `x2`."""

    alias: str
    unit: str | None
    number: str = ""


@lru_cache(maxsize=4096)
def parse_heading(text: str) -> Heading:
    """Split off the group of `Run 1: x`, and a unit in brackets."""
    text = unicodedata.normalize("NFKC", text.replace("º", "°"))
    units = [unit.strip() for unit in _BRACKETS.findall(text) if unit.strip() not in _NO_UNIT]
    group, _, name = _BRACKETS.sub(" ", text).strip(" :").rpartition(":")
    unit = next(filter(is_unit, units), units[0] if units else None)
    if closing := _CLOSING_GROUP.search(name):
        group, name = closing[1] or closing[2], name[: closing.start()]
    return Heading(tuple(_WORD.findall(_CAMEL_HUMP.sub(" ", name).casefold())), unit, group.strip())


def match_role(heading: Heading, role: Role) -> Match | None:
    """How a heading fits a role: by an alias, then perhaps a number and a unit."""
    if heading.unit and kinds_of(heading.unit) and not unit_of_kind(heading.unit, role.kind):
        return None
    for count in range(len(heading.words), 0, -1):
        alias, rest = "".join(heading.words[:count]), heading.words[count:]
        if alias not in role.aliases:
            continue
        number, rest = (rest[0], rest[1:]) if rest and rest[0].isdigit() else ("", rest)
        if not rest or unit_in_words(rest, role.kind):
            return Match(alias, stated_unit(heading, role.kind, rest), number)
    return None


def stated_unit(heading: Heading, kind: str, ending: tuple[str, ...]) -> str | None:
    """The unit in a heading's brackets, or else the longest one that closes its `ending`."""
    if heading.unit:
        return unit_of_kind(heading.unit, kind) or heading.unit
    return next(filter(None, (unit_in_words(ending[start:], kind) for start in range(len(ending)))), None)


def unit_in_words(words: tuple[str, ...], kind: str) -> str | None:
    """The unit that words such as ("km", "h") or ("in", "cm") spell."""
    if len(words) > 1 and words[0] == "in" and (unit := unit_in_words(words[1:], kind)):
        return unit
    named = [word for word in words if word != "per"]
    return unit_of_kind("/".join(named), kind) or unit_of_kind("".join(named), kind)


def unit_of_kind(text: str, kind: str) -> str | None:
    """A spelling of the unit that `convert` takes, if the text is a common unit of this kind."""
    text = text.strip().removeprefix("in ")
    if text.lower() in _PIXEL_WORDS:
        return PIXELS if kind == "length" else None
    return text if text and kind in kinds_of(text) else _RUN_TOGETHER.get((kind, text.lower()))


def is_unit(text: str) -> bool:
    """Whether the text is a common unit of any kind."""
    return any(map(str.isalpha, text.replace("°", "d"))) and (bool(kinds_of(text)) or text.lower() in _PIXEL_WORDS)


def unit_in_cell(text: str) -> str:
    """What a cell in a row of units says, without its brackets. Empty if it says nothing."""
    unit = unicodedata.normalize("NFKC", text.replace("º", "°")).strip("# ").strip("()[]").strip()
    unit = unit.removeprefix("in ")
    return "" if unit in _NO_UNIT else unit
