"""The Lab's chart of paths, and its table of readings."""

import math

import numpy as np
from numpy.typing import ArrayLike

import carom
from carom.games.lab.rules import LETTERS, Energy, Experiment, Flight, captions
from carom.games.shell import parts, theme
from carom.games.shell.balls import UNTURNED, Skin, banded, draw_ball, football, seamed, turned
from carom.games.shell.canvas import Canvas, Layer
from carom.games.shell.theme import Color, faded, mixed
from carom.model.checks import Array

COLORS = (theme.GOLD, theme.BLUE, theme.RED, theme.GREEN)
CHART, TABLE = (16, 16, 932, 468), (16, 540, 932, 140)
_LEFT, _RIGHT, _TOP, _FLOOR = 86, 880, 100, 450
"""The paths keep within these."""
_SKY: Color = (24, 38, 72)
_GROUNDS: dict[str, Color] = {
    "grass": (44, 118, 66),
    "wet-grass": (32, 96, 76),
    "turf": (52, 128, 58),
    "wood": (142, 100, 58),
    "clay": (156, 80, 52),
    "sand": (150, 128, 82),
}
_SKINS: dict[str, Skin] = {
    "soccer": football,
    "tennis": seamed((208, 232, 70), theme.WHITE),
    "baseball": seamed(theme.WHITE, (214, 50, 50)),
    "basketball": banded((236, 122, 44), (40, 24, 20)),
    "table-tennis": banded((255, 176, 70), theme.WHITE),
    "golf": banded(theme.WHITE, (70, 110, 190)),
}
_PLAIN = banded((206, 44, 56), theme.WHITE)
_RADIUS = 9
_ZOOM_STEP = 1.15
"""The scale changes in steps, so that the grid holds still while a slider moves a little."""
_VELOCITY_ARROW, _FORCE_ARROW = 76, 64
"""The length for the greatest speed, and for the greatest force on a kilogram at launch."""
_MOST_WEIGHTS = 2.5
"""A force of more than this many weights gets a longer arrow, so that gravity's stays in sight."""
_FASTEST_TURN = 25.0
"""rad/s. Markings are shown no faster, as they would seem to jump about."""
_FORCES = {"gravity": theme.VIOLET, "drag": theme.ORANGE, "lift": (110, 235, 225)}
_ENERGIES = dict(zip(Energy._fields, (theme.TEXT, theme.ORANGE, theme.VIOLET, theme.EDGE), strict=True))
_COLUMNS = {"Distance": 268, "Height": 342, "Speed": 428, "Carry": 520, "Apex": 594, "Flight": 660}
_CAPTION_WIDTH, _BAR_LEFT, _BAR_WIDTH = 150, 684, 248


class Chart:
    """Both axes have one scale, so angles look as they are."""

    def __init__(self, experiment: Experiment, flights: list[Flight], ghosts: list[Flight]) -> None:
        self._experiment, self._flights, self._ghosts = experiment, flights, ghosts
        self._captions = captions(experiment.throws)
        points = np.concatenate([flight.path for flight in flights + ghosts])
        (low, _), (high, top) = points.min(axis=0), points.max(axis=0)
        tightest = min((_RIGHT - _LEFT) / max(high - low, 1), (_FLOOR - _TOP) / max(top, 1))
        self._metre = _ZOOM_STEP ** math.floor(math.log(tightest, _ZOOM_STEP))
        self._origin = np.array([_LEFT - low * self._metre, _FLOOR])
        fastest = max(flight.top_speed for flight in flights)
        pulls = (
            np.linalg.norm(force) / each.ball.mass for each in flights for force in vars(each.launch_forces).values()
        )
        self._per_speed, self._per_pull = (
            _VELOCITY_ARROW / max(fastest, 1),
            _FORCE_ARROW / min(float(max(pulls)), _MOST_WEIGHTS * experiment.gravity),
        )

    def _on_page(self, points: ArrayLike) -> Array:
        return np.asarray(points) * (self._metre, -self._metre) + self._origin  # type: ignore[no-any-return]

    def draw_backdrop(self, canvas: Canvas, *, velocity: bool, forces: bool) -> None:
        """All that does not change with time."""
        canvas.layer(Layer("lab", _paint_sky))
        self._draw_ground(canvas)
        with canvas.clipped(CHART):
            self._draw_grid(canvas)
            for color, ghost in zip(COLORS, self._ghosts, strict=False):
                canvas.dots(self._on_page(ghost.path), faded(color, 0.6), 1.5, gap=9)
            for color, flight in zip(COLORS, self._flights, strict=False):
                canvas.line(self._on_page(flight.path), mixed(_SKY, color, 0.42), 0.6)
        self._draw_captions(canvas, velocity, forces)
        _draw_table_headings(canvas)

    def draw(self, canvas: Canvas, time: float, chosen: int, *, velocity: bool, forces: bool) -> None:
        centers: list[Array] = []
        states = [flight.state(time) for flight in self._flights]
        with canvas.clipped(CHART):
            for color, flight, state in zip(COLORS, self._flights, states, strict=False):
                here = self._on_page((state.position[0], flight.height(state)))
                flown = self._on_page(flight.path[: np.searchsorted(flight.times, time)])
                canvas.line(np.vstack([flown, here]), color, 2.2)
                centers.append(np.minimum(here, (math.inf, _FLOOR - _RADIUS)))
            for index, (flight, state) in enumerate(zip(self._flights, states, strict=True)):
                self._draw_ball(canvas, index, centers[index], time)
                if velocity and time < flight.duration:
                    _draw_arrow(canvas, centers[index], state.velocity * self._per_speed, theme.TEXT)
                if forces and time < flight.duration:
                    acting, scale = flight.forces(time), self._per_pull / flight.ball.mass
                    for name, color in _FORCES.items():
                        _draw_arrow(canvas, centers[index], getattr(acting, name) * scale, color)
            _draw_letters(canvas, centers)
        for index, (flight, state) in enumerate(zip(self._flights, states, strict=True)):
            _draw_row(canvas, index, self._captions[index], flight, state, chosen=index == chosen)

    def _draw_ground(self, canvas: Canvas) -> None:
        left, top, width, height = CHART
        ground = _GROUNDS.get(self._experiment.surface, (84, 92, 108))
        strip = (left, _FLOOR, width, top + height - _FLOOR)
        canvas.gradient(strip, ground, mixed(ground, theme.NIGHT, 0.5))
        with canvas.clipped(strip):
            _draw_frame(canvas)

    def _draw_grid(self, canvas: Canvas) -> None:
        decade = 10.0 ** math.floor(math.log10(60 / self._metre))
        step = next(decade * factor for factor in (1, 2, 5, 10) if decade * factor * self._metre >= 60)
        gap, color, (left, _, width, _) = step * self._metre, faded(theme.TEXT, 0.07), CHART
        first = math.ceil((left + 30 - self._origin[0]) / gap)
        for count, x in enumerate(np.arange(self._origin[0] + first * gap, left + width - 26, gap), first):
            canvas.box((x, _TOP - 20, 1, _FLOOR - _TOP + 20), color)
            canvas.text(f"{count * step:g} m".replace("-", "−"), (x, _FLOOR + 18), 12, anchor="center")
        for count, y in enumerate(np.arange(_FLOOR - gap, _TOP - 14, -gap), 1):
            canvas.box((left, y, width, 1), color)
            canvas.text(f"{count * step:g} m", (left + 8, y - 9), 12, theme.MUTED)

    def _draw_ball(self, canvas: Canvas, index: int, center: Array, time: float) -> None:
        flight = self._flights[index]
        orientation = turned(UNTURNED, (0, np.interp(time, flight.times, _turns(flight)), 0), 1)
        canvas.glow(center, 2.6 * _RADIUS, faded(COLORS[index], 0.7))
        draw_ball(canvas, center, _RADIUS, _SKINS.get(flight.throw.ball, _PLAIN), orientation)

    def _draw_captions(self, canvas: Canvas, velocity: bool, forces: bool) -> None:
        experiment = self._experiment
        canvas.text(experiment.question, (34, 42), 20, bold=True)
        wind = f"{'tail' if experiment.wind > 0 else 'head'}wind of {abs(experiment.wind):g} m/s"
        air = "Vacuum" if not experiment.air else f"Air, {wind}" if experiment.wind else "Still air"
        ghosts = ". Dotted: the same throw in a vacuum" * experiment.ghosts
        canvas.text(f"{air}, gravity {experiment.gravity:g} m/s²{ghosts}", (34, 67), 13, theme.MUTED)
        acting = _FORCES if experiment.air else {"gravity": _FORCES["gravity"]}
        key = ({"velocity": theme.TEXT} if velocity else {}) | (acting if forces else {})
        x = 930.0
        for name, color in reversed(key.items()):
            x -= canvas.text(f"→ {name}", (x, 67), 13, color, anchor="midright") + 14
        if experiment.air and experiment.wind:
            half = math.copysign(8 + 2 * abs(experiment.wind), experiment.wind)
            canvas.text("wind", (890, 100), 13, theme.MUTED, anchor="center")
            canvas.arrow((890 - half, 116), (890 + half, 116), theme.MUTED, 3)


def _paint_sky(canvas: Canvas) -> None:
    canvas.gradient(CHART, (15, 22, 46), _SKY, (36, 58, 100))
    _draw_frame(canvas)


def _draw_frame(canvas: Canvas) -> None:
    left, top, width, height = CHART
    canvas.box((left - 6, top - 6, width + 12, height + 12), theme.NIGHT, 18, outline=6)
    canvas.box(CHART, faded(theme.EDGE, 0.6), 12, outline=1)


def _draw_letters(canvas: Canvas, centers: list[Array]) -> None:
    """Over every ball and arrow, and moved aside where they would cover each other."""
    taken: list[Array] = []
    for letter, color, center in zip(LETTERS, COLORS, centers, strict=False):
        place = center + np.array([14, -18])
        while any(math.dist(place, other) < 13 for other in taken):
            place[0] += 2
        taken.append(place)
        canvas.text(letter, place, 14, color, anchor="center", bold=True)


def _turns(flight: Flight) -> Array:
    """The angle that its markings have turned through, at each of its times."""
    rates = np.clip(flight.spins, -_FASTEST_TURN, _FASTEST_TURN)
    return np.concatenate([[0], np.cumsum(rates[:-1] * np.diff(flight.times))])


def _draw_arrow(canvas: Canvas, center: Array, vector: Array, color: Color) -> None:
    reach = vector[::2] * (1, -1)
    if (length := math.hypot(*reach)) > 2:
        rim = center + reach * _RADIUS / length
        canvas.arrow(rim, rim + reach, color, 2.2)


def _draw_table_headings(canvas: Canvas) -> None:
    parts.panel(canvas, TABLE, 1)
    for heading, right in _COLUMNS.items():
        canvas.text(heading, (right, 557), 12, theme.MUTED, anchor="midright", bold=True)
    x = _BAR_LEFT + canvas.text("Energy", (_BAR_LEFT, 557), 12, theme.MUTED, bold=True)
    for name, color in _ENERGIES.items():
        x += 10 + canvas.text(name, (x + 10, 557), 12, theme.MUTED if name == "lost" else color)


def _draw_row(canvas: Canvas, index: int, caption: str, flight: Flight, state: carom.State, *, chosen: bool) -> None:
    y, shot = row_middle(index), flight.shot
    if chosen:
        canvas.box((22, y - 12, 920, 24), theme.RAISED, 7)
    canvas.text(LETTERS[index], (32, y), 14, COLORS[index], bold=True)
    size = min(14, math.floor(14 * _CAPTION_WIDTH / canvas.text_width(caption, 14)))
    canvas.text(caption, (52, y), size, COLORS[index])
    now = (f"{state.position[0]:z.1f} m", f"{flight.height(state):.1f} m", f"{state.speed:.1f} m/s")
    whole = (f"{flight.carry:z.2f} m", f"{shot.apex:.1f} m", f"{shot.flight_time:.2f} s")
    for cell, right in zip(now + whole, _COLUMNS.values(), strict=True):
        canvas.text(cell.replace("-", "−"), (right, y), 14, anchor="midright")
    _draw_energy(canvas, flight.energy(state), y)


def row_middle(index: int) -> float:
    return 583 + 26 * index


def _draw_energy(canvas: Canvas, energy: Energy, y: float) -> None:
    x, total, room = float(_BAR_LEFT), sum(energy), _BAR_WIDTH - 58
    for joules, color in zip(energy, _ENERGIES.values(), strict=True):
        if total and (width := room * joules / total) > 0.5:
            canvas.box((x, y - 6, width + 0.5, 12), color)
            x += width
    kept = total - energy.lost
    canvas.text(f"{kept:.{(kept < 100) + (kept < 10)}f} J", (_BAR_LEFT + _BAR_WIDTH, y), 14, anchor="midright")
