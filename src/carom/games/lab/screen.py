"""The Lab's controls, clock and exports."""

import itertools
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import pygame

import carom
from carom.files.atomic import written_whole
from carom.games.lab import view
from carom.games.lab.experiments import EXPERIMENTS
from carom.games.lab.rules import LETTERS, Throw, flights_of, write_csv
from carom.games.shell import parts, sound, theme
from carom.games.shell.canvas import Area, Canvas, Point
from carom.games.shell.footer import Hint
from carom.games.shell.keys import ARROWS, GO_KEYS, NOWHERE
from carom.games.shell.screen import Context, Screen
from carom.games.shell.widgets import Button, Choice, Controls, Slider

_SIDEBAR = (960, 16, 304, 664)
_PACES = {"1×": 1.0, "¼×": 0.25, "⅒×": 0.1, "4×": 4.0}
_ARROW_SETS = ("Velocity", "Forces", "All arrows", "No arrows")
_SURFACES = ("grass", "wet-grass", "turf", "clay", "sand", "wood", "concrete")
_WORLDS = {1.62: "Moon", 3.71: "Mars", 9.81: "Earth", 24.79: "Jupiter"}
_PICTURE_SCALE = 2
_DEMO_PAUSE = 1.5
_NEW_ANGLE_STEP = 15
_LOUDEST_JOLT = 40.0
"""m/s: impulse over mass."""


def _row(top: float, height: float = 44) -> Area:
    return 976, top, 272, height


class Lab(Screen):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.preset = Choice("Experiment", _row(26, 54), list(EXPERIMENTS), compact=True, on_change=self._load)
        self._make_throw_controls()
        self._make_shared_controls()
        self._make_playback_controls()
        throw = (self.chosen, self.add, self.remove, self.ball, self.speed, self.angle, self.spin, self.height)
        shared = (self.air, self.wind, self.gravity, self.surface, self.landing)
        playback = (self.play, self.pace, self.clock, self.arrows, self.png, self.csv)
        self.controls = Controls(self.preset, *throw, *shared, *playback)
        context.remember("lab", experiment=self.preset, arrows=self.arrows)
        self._load()

    def _make_throw_controls(self) -> None:
        slider = partial(Slider, on_change=self._edit)
        self.chosen = Choice("", (976, 100, 184, 32), LETTERS, on_change=self._show_values)
        self.add = Button("+", (1168, 100, 36, 32), self._add)
        self.remove = Button("−", (1212, 100, 36, 32), self._remove)
        self.ball = Choice("", _row(140, 32), list(carom.presets.BALLS), compact=True, on_change=self._edit)
        self.speed = slider("Speed", _row(180), 0, (0, 70), step=0.5, shown="{:g} m/s")
        self.angle = slider("Angle", _row(228), 0, (0, 90), shown="{:g}°")
        self.spin = slider("Backspin", _row(276), 0, (-4000, 4000), step=50, shown="{:g} rpm", notches={0: ""})
        self.height = slider("Height", _row(324), 0, (0, 50), step=0.5, shown="{:g} m")

    def _make_shared_controls(self) -> None:
        slider, choice = partial(Slider, on_change=self._edit), partial(Choice, on_change=self._edit)
        self.air = choice("Air, for every ball", _row(388, 54), ["Off", "On", "Compare"])
        self.wind = slider("Tailwind", _row(452), 0, (-15, 15), step=0.5, shown="{:g} m/s")
        self.gravity = slider("Gravity", _row(500), 9.81, (1, 25), step=0.01, shown="{:.2f} m/s²", notches=_WORLDS)
        self.surface = Choice("Ground", _row(552, 54), _SURFACES, compact=True, on_change=self._change_ground)
        self.landing = choice("On landing", _row(614, 54), ["Stop", "Bounce"])

    def _make_playback_controls(self) -> None:
        self.play = Button("Pause", (16, 493, 104, 38), self._toggle, primary=True)
        self.pace = Choice("", (130, 496, 168, 32), list(_PACES))
        self.clock = Slider("Time", (312, 490, 344, 44), 0, (0, 1), shown="{:.2f} s", on_change=self._scrub)
        self.arrows = Choice("", (670, 496, 142, 32), _ARROW_SETS, value="All arrows", compact=True)
        self.png = Button("PNG", (822, 496, 59, 32), partial(self._export, ".png"))
        self.csv = Button("CSV", (889, 496, 59, 32), partial(self._export, ".csv"))

    @property
    def _index(self) -> int:
        return LETTERS.index(self.chosen.value)

    def _load(self) -> None:
        self.experiment, self.chosen.value = EXPERIMENTS[self.preset.value], LETTERS[0]
        self._rebuild()

    def _edit(self) -> None:
        throws = list(self.experiment.throws)
        throws[self._index] = Throw(
            self.ball.value, self.speed.value, self.angle.value, self.spin.value, self.height.value
        )
        self.experiment = replace(
            self.experiment,
            throws=tuple(throws),
            air=self.air.value != "Off",
            ghosts=self.air.value == "Compare",
            wind=self.wind.value,
            gravity=self.gravity.value,
            surface=self.surface.value,
            bounces=self.landing.value == "Bounce",
        )
        self._rebuild()

    def _change_ground(self) -> None:
        self.landing.value = "Bounce"  # or the ground would change nothing
        self._edit()

    def _add(self) -> None:
        throws = self.experiment.throws
        twin = throws[self._index]._replace(angle_deg=(throws[-1].angle_deg + _NEW_ANGLE_STEP) % 90)
        self.experiment, self.chosen.value = (replace(self.experiment, throws=(*throws, twin)), LETTERS[len(throws)])
        self._rebuild()

    def _remove(self) -> None:
        throws, index = self.experiment.throws, self._index
        self.experiment = replace(self.experiment, throws=throws[:index] + throws[index + 1 :])
        self.chosen.value = LETTERS[max(index - 1, 0)]
        self._rebuild()

    def _rebuild(self) -> None:
        experiment, vacuum = self.experiment, replace(self.experiment, air=False)
        self.flights = flights_of(experiment)
        ghosts = flights_of(vacuum) if experiment.ghosts else []
        self._chart = view.Chart(experiment, self.flights, ghosts)
        self.duration = max(flight.duration for flight in self.flights)
        self.clock.span = (0, max(self.duration, 0.01))
        self.clock.step = self.clock.span[1] / 200
        self._show_values()
        self._launch()

    def _show_values(self) -> None:
        experiment, count = self.experiment, len(self.experiment.throws)
        throw = experiment.throws[self._index]
        self.ball.value, self.speed.value, self.angle.value, self.spin.value, self.height.value = throw
        self.air.value = "Compare" if experiment.ghosts else "On" if experiment.air else "Off"
        self.wind.value, self.gravity.value = experiment.wind, experiment.gravity
        self.surface.value, self.landing.value = (experiment.surface, "Bounce" if experiment.bounces else "Stop")
        self.chosen.options = list(LETTERS[:count])
        self.add.enabled, self.remove.enabled = count < len(LETTERS), count > 1
        self.wind.enabled = experiment.air

    def _launch(self) -> None:
        self.clock.value, self._idle = 0.0, 0.0
        self._set_running(True)

    def _set_running(self, running: bool) -> None:
        self.running = running
        self.play.label = "Pause" if running else "Launch" if self._ended else "Play"

    @property
    def _ended(self) -> bool:
        return self.clock.value >= self.duration - self.clock.step / 2  # the slider rounds its last step

    def _toggle(self) -> None:
        if self._ended:
            self._launch()
        else:
            self._set_running(not self.running)

    def _scrub(self) -> None:
        self._set_running(False)

    def _export(self, suffix: str) -> None:
        """To the working folder, under a name that is free."""
        try:
            names = (Path(f"carom-lab-{count}{suffix}") for count in itertools.count(1))
            path = next(name for name in names if not name.exists())
            if suffix == ".csv":
                write_csv(self.flights, path)
            else:
                self._write_picture(path)
            self.context.notice = f"Saved {path.resolve()}"
        except (carom.InputError, OSError) as error:
            self.context.notice = str(error)

    def _write_picture(self, path: Path) -> None:
        size = (_SIDEBAR[0] * _PICTURE_SCALE, theme.FOOTER * _PICTURE_SCALE)
        canvas = Canvas(pygame.Surface(size, 0, 32), _PICTURE_SCALE)
        self._chart.draw_backdrop(canvas, **self._arrows_shown)
        self._chart.draw(canvas, self.clock.value, -1, **self._arrows_shown)
        canvas.text(f"At {self.clock.value:.2f} s", (32, 512), 16, bold=True)
        with written_whole(path) as draft:
            pygame.image.save(canvas.surface, draft)

    def hints(self) -> Sequence[Hint]:
        time = [("Space", self.play.label.lower()), ("← →", "scrub"), ("S", "slow")]
        edits = [("N", "next"), ("R", "reset"), ("1-4", "ball"), ("A", "air"), ("G", "gravity"), ("V", "arrows")]
        return [*time, *edits, ("Tab", "controls"), ("P", "PNG"), ("C", "CSV")]

    def key_down(self, key: int) -> None:
        widgets = {
            **dict.fromkeys(GO_KEYS, self.play),
            pygame.K_s: self.pace,
            pygame.K_n: self.preset,
            pygame.K_a: self.air,
            pygame.K_g: self.gravity,
            pygame.K_v: self.arrows,
            pygame.K_p: self.png,
            pygame.K_c: self.csv,
        }
        if key in widgets:
            widgets[key].activate()
        elif key == pygame.K_r:
            self._load()
        elif 0 <= key - pygame.K_1 < len(self.flights):
            self.chosen.set(LETTERS[key - pygame.K_1])

    def key_repeat(self, key: int) -> None:
        if right := ARROWS.get(key, NOWHERE)[0]:
            self.clock.nudge(right)
            self._scrub()

    def mouse_down(self, point: Point) -> None:
        for index in range(len(self.flights)):
            if point[0] < _SIDEBAR[0] and abs(point[1] - view.row_middle(index)) < 13:
                self.chosen.set(LETTERS[index])

    def update(self, dt: float) -> None:
        if not self.running:
            self._idle += dt
            if self.context.demo and self._idle > _DEMO_PAUSE:
                self.preset.activate()
            return
        before = self.clock.value
        now = self.clock.value = min(before + dt * _PACES[self.pace.value], self.duration)
        for flight in self.flights:
            for bounce in flight.bounces:
                if before < bounce.time <= now:
                    self.context.speaker.play(sound.BOUNCE, bounce.impulse / flight.ball.mass / _LOUDEST_JOLT)
        self._set_running(now < self.duration)

    @property
    def _arrows_shown(self) -> dict[str, bool]:
        return {kind: self.arrows.value.lower() in (kind, "all arrows") for kind in ("velocity", "forces")}

    def draw(self, canvas: Canvas) -> None:
        look = (self._chart, self.controls.look(but=self.clock))
        canvas.still(look, lambda: self._draw_backdrop(canvas))
        self._chart.draw(canvas, self.clock.value, self._index, **self._arrows_shown)
        self.clock.draw(canvas, self.controls.hovered is self.clock)

    def _draw_backdrop(self, canvas: Canvas) -> None:
        self._chart.draw_backdrop(canvas, **self._arrows_shown)
        parts.panel(canvas, _SIDEBAR, 1)
        canvas.box((976, 89, 272, 2), view.COLORS[self._index])
        canvas.box((976, 376, 272, 2), theme.EDGE)
        self.controls.draw(canvas, but=self.clock)
