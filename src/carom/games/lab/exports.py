"""An experiment as a table or a picture. Both hold every setting, and the results with and without air."""

import csv
import re
from pathlib import Path

import pygame

from carom.files.atomic import written_whole
from carom.games.lab.answers import Findings
from carom.games.lab.experiments import LAB, LETTERS, Control, Figure
from carom.games.lab.stage import CARD, COLORS, TABLE, Arrows, Stage, draw_card
from carom.games.shell import parts, theme
from carom.games.shell.canvas import Canvas

_CSV_STEP = 0.01
_PICTURE_SCALE, _PICTURE_SIZE = 2, (964, 850)
_SUMMARY = (16, 688, 932, 146)
_THROW_RESULTS = ("carry", "apex", "flight_time", "vacuum.carry", "vacuum.apex", "vacuum.flight_time")


def _results(findings: Findings) -> list[str]:
    usual = _THROW_RESULTS if findings.experiment.apparatus == "throw" else ()
    paths = dict.fromkeys([*usual, *findings.experiment.columns])
    return [path for path in paths if path not in LAB.settings]


def _quantity(path: str) -> Control | Figure:
    name = path.rpartition(".")[2]
    return LAB.figures.get(name) or LAB.settings[name]


def _heading(path: str, apparatus: str) -> str:
    """Such as launch_speed_m_s, or vacuum_carry_m."""
    unit = _quantity(path).unit.replace("°", "deg").replace("²", "2").replace("%", " percent")
    launch = "launch " * (path in LAB.apparatus[apparatus].ball and bool(unit))
    return re.sub(r"\W+", "_", f"{launch}{re.sub('_(deg|rpm)$', '', path)} {unit}".strip())


def write_csv(stage: Stage, path: Path) -> None:
    """A row for each ball, and each dotted one, every hundredth of a second and at its end."""
    findings, motions = stage.findings, list(stage.motions(_CSV_STEP))
    facts = [*findings.balls[0], *_results(findings)]
    first, rest = facts[:1], facts[1:]  # what the ball is comes before its motion
    with written_whole(path) as draft, draft.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        before, after = ([_heading(fact, findings.experiment.apparatus) for fact in part] for part in (first, rest))
        writer.writerow(["throw", *before, *motions[0].columns, *after])
        for ball, variant, columns in motions:
            name = f"{LETTERS[ball]} {LAB.variants[variant].words}" if variant else LETTERS[ball]
            steps = f"{variant}." * bool(variant)
            own = [findings.value(fact if "." in fact else steps + fact, ball) for fact in facts]
            for now in zip(*columns.values(), strict=True):
                cells = (own[0], *now, *own[1:])
                writer.writerow([name, *(cell if isinstance(cell, str) else f"{cell + 0.0:.7g}" for cell in cells)])


def write_picture(stage: Stage, time: float, arrows: Arrows, path: Path) -> None:
    """The chart at a time, over the answer and a summary of the whole test."""
    canvas = Canvas(pygame.Surface([side * _PICTURE_SCALE for side in _PICTURE_SIZE], 0, 32), _PICTURE_SCALE)
    canvas.surface.fill(theme.NIGHT)
    stage.draw_backdrop(canvas, arrows)
    stage.draw(canvas, time, -1, arrows)
    draw_card(canvas, "", stage.findings.answer(), "")
    canvas.text(f"At {time:.2f} s", (32, (CARD[1] + CARD[3] + TABLE[1]) / 2 + 8), 16, bold=True)
    _draw_summary(canvas, stage.findings)
    with written_whole(path) as draft:
        pygame.image.save(canvas.surface, draft)


def _draw_summary(canvas: Canvas, findings: Findings) -> None:
    left, top, width, _ = _SUMMARY
    parts.panel(canvas, _SUMMARY, 1)
    settings = LAB.apparatus[findings.experiment.apparatus].ball
    paths = [*settings, *_results(findings)]
    for column, path in enumerate(paths, 1):
        right, variant = left + 44 + (width - 60) * column / len(paths), path.rpartition(".")[0]
        over = LAB.variants[variant].label if variant else "Launch" if path in settings[1:] else ""
        for words, y in ((over, top + 14), (_quantity(path).label.removesuffix(" above level"), top + 29)):
            canvas.text(words, (right, y), 10, theme.MUTED, anchor="midright", bold=True)
        for ball in range(len(findings.balls)):
            canvas.text(findings.written(path, ball), (right, top + 53 + 24 * ball), 12, anchor="midright")
    for ball in range(len(findings.balls)):
        canvas.text(LETTERS[ball], (left + 16, top + 53 + 24 * ball), 14, COLORS[ball], bold=True)
