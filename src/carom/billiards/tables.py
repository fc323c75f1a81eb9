"""Billiard tables.

A cushion is its nose: a level line above the ball's centre, which bends away into a jaw at each end.
Whatever way a ball leaves the cloth, by a pocket or over a cushion, a sensor captures it.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from carom import presets
from carom.model.ball import Ball
from carom.model.checks import number, store
from carom.model.errors import unknown
from carom.model.scene import Scene
from carom.model.shapes import Capsule, Cylinder, Plane
from carom.model.surface import Surface

Point = tuple[float, float]

OFF_TABLE = "off-table"
"""The sensor that captures a ball which jumps a cushion."""
NOSE_HEIGHT = 1.27
"""Ball radii. The middle of the 62.5-64.5% of a diameter that the rules of pool allow."""
_OFF_TABLE_MARGIN = 0.9
"""Ball radii past the nose. A ball can't lie behind a cushion any nearer, so none is stranded there."""
_POCKET_HEIGHT = 3.0
"""Ball radii. A ball whose centre is higher flies over the pocket."""
_INCH = 0.0254
_CORNER_JAW_DEG, _SIDE_JAW_DEG = 142.0, 104.0
"""The angle inside a cushion between its nose and its jaw."""
_CORNER_SHELF, _SIDE_SHELF = 0.35, 0.04
"""Mouths. The cloth between a pocket's mouth and its drop."""
_POCKET_RADIUS = 0.55
"""Mouths."""
_SIDES = {"left": 1, "right": -1}
_ENDS = {"head": -1, "foot": 1}


@dataclass(frozen=True, kw_only=True)
class Table:
    """A six-pocket table, in metres. Vary `POOL` or `SNOOKER` with `dataclasses.replace`.

    Attributes:
        length: With `width`, the distance between the cushions' noses.
        ball: The ball that it is built for, or a preset's name.
        corner_mouth: With `side_mouth`, the distance between the tips of a pocket's jaws.
        cloth: With `cushion`, a Surface or its name.
    """

    length: float
    width: float
    ball: Ball | str
    corner_mouth: float
    side_mouth: float
    cloth: Surface | str = "cloth"
    cushion: Surface | str = "cushion"

    def __post_init__(self) -> None:
        diameter = 2 * self.ball_radius
        for name in ("corner_mouth", "side_mouth"):
            mouth = number(name, getattr(self, name), low=1.25 * diameter, high=2.75 * diameter)
            store(self, **{name: mouth})
        store(self, width=number("width", self.width, low=8 * diameter))
        store(self, length=number("length", self.length, low=self.width))
        for surface in (self.cloth, self.cushion):
            presets.surface(surface, self.ball)

    @property
    def ball_radius(self) -> float:
        """In m."""
        return presets.ball(self.ball).radius

    @property
    def cushion_width(self) -> float:
        """From a cushion's nose to its back."""
        return 1.8 * self.ball_radius

    @property
    def head_spot(self) -> Point:
        """Where pool's white starts."""
        return -self.length / 4, 0.0

    @property
    def foot_spot(self) -> Point:
        """Where the first ball of a pool rack lies, and snooker's pink."""
        return self.length / 4, 0.0

    @property
    def cushions(self) -> list[tuple[Point, Point, Point, Point]]:
        """The six cushions seen from above: a jaw's back, the nose's two ends, the other jaw's back."""
        x, y, depth = self.length / 2, self.width / 2, self.cushion_width
        corner, side = self.corner_mouth / math.sqrt(2), self.side_mouth / 2
        corner_run, side_run = (
            depth / math.tan(math.radians(180 - angle)) for angle in (_CORNER_JAW_DEG, _SIDE_JAW_DEG)
        )
        long = ((side - side_run, y + depth), (side, y), (x - corner, y), (x - corner + corner_run, y + depth))
        tip, back = y - corner, y - corner + corner_run
        short = ((x + depth, -back), (x, -tip), (x, tip), (x + depth, back))
        mirrored = [(long, end, hand) for end in _ENDS.values() for hand in _SIDES.values()]
        mirrored += [(short, end, 1) for end in _ENDS.values()]
        outlines = ([(end * px, hand * py) for px, py in points] for points, end, hand in mirrored)
        return [(a, b, c, d) for a, b, c, d in outlines]

    @property
    def pockets(self) -> list[Cylinder]:
        """The sensors from "pocket-head-left" to "pocket-foot-right". A centre that enters one drops."""
        height = _POCKET_HEIGHT * self.ball_radius
        return [
            Cylinder((x, y, height / 2), _POCKET_RADIUS * mouth, height, name=f"pocket-{name}", captures=True)
            for name, x, y, mouth in self._pocket_places()
        ]

    def _pocket_places(self) -> Iterator[tuple[str, float, float, float]]:
        # The middle of a corner's mouth is half a mouth short of where the noses would meet.
        past_corner = (_CORNER_SHELF + _POCKET_RADIUS - 0.5) * self.corner_mouth / math.sqrt(2)
        past_side = (_SIDE_SHELF + _POCKET_RADIUS) * self.side_mouth
        x, y = self.length / 2 + past_corner, self.width / 2 + past_corner
        for side, hand in _SIDES.items():
            yield f"head-{side}", -x, hand * y, self.corner_mouth
            yield f"middle-{side}", 0.0, hand * (self.width / 2 + past_side), self.side_mouth
            yield f"foot-{side}", x, hand * y, self.corner_mouth

    @cached_property
    def scene(self) -> Scene:
        """The empty table, without air. Its solids are "cushion" and "jaw", and the cloth is "ground"."""
        height, margin = NOSE_HEIGHT * self.ball_radius, _OFF_TABLE_MARGIN * self.ball_radius
        solids = [
            Capsule((*a, height), (*b, height), 0, name=name, surface=self.cushion)
            for outline in self.cushions
            for name, (a, b) in zip(("jaw", "cushion", "jaw"), pairwise(outline), strict=True)
        ]
        x, y = self.length / 2 + margin, self.width / 2 + margin
        edges = [
            Plane((across * x, along * y, 0), (-across, -along, 0), name=OFF_TABLE, captures=True)
            for across, along in ((1, 0), (-1, 0), (0, 1), (0, -1))
        ]
        return Scene(air=None, ground=self.cloth, solids=solids, sensors=self.pockets + edges)


POOL = Table(length=2.54, width=1.27, ball="pool", corner_mouth=4.5 * _INCH, side_mouth=5 * _INCH)
"""A nine-foot table, within the World Pool-Billiard Association's equipment rules."""
SNOOKER = Table(length=3.569, width=1.778, ball="snooker", corner_mouth=0.089, side_mouth=0.105)
"""A full-size table, as in the WPBSA's rules. Its jaws are straight, where a real one's are rounded."""
_NAMED = {"pool": POOL, "snooker": SNOOKER}


def table_of(table: Table | str) -> Table:
    """The table of that name. A Table is returned as it is."""
    if isinstance(table, Table):
        return table
    if not isinstance(table, str) or table not in _NAMED:
        raise unknown("table", table, _NAMED)
    return _NAMED[table]
