"""What is written over the pitch: the score, the wind and the verdict."""

import math

import pygame

from carom.games.freekick.attempt import Outcome
from carom.games.freekick.film import Film
from carom.games.freekick.rounds import BALLS, Round
from carom.games.freekick.situations import CORNER, FREE_KICK, LOB, POWER_SHOT, Situation
from carom.games.shell import parts, theme
from carom.games.shell.canvas import Canvas
from carom.games.shell.sidebar import STAGE

_ADVICE = {
    FREE_KICK: "Strike the side of the ball to curl it",
    CORNER: "Aim out, and curl it back in",
    POWER_SHOT: "Hit it hard, with topspin to dip",
    LOB: "Over him, before he gets back",
}
_SCORE, _WIND = (14, 14, 286, 104), (14, 612, 150, 62)


def draw_score(canvas: Canvas, played: Round, situation: Situation, best: int) -> None:
    left, top, width, _ = _SCORE
    parts.panel(canvas, _SCORE)
    canvas.text(f"{situation.kind}, {situation.distance:.0f} m", (left + 16, top + 23), 19, bold=True)
    canvas.text(_ADVICE[situation.kind], (left + 16, top + 48), 13, theme.MUTED)
    for ball in range(BALLS):
        area = (left + 16 + 19 * ball, top + 73, 14, 14)
        if ball < len(played.outcomes):
            canvas.box(area, theme.GREEN if played.outcomes[ball] is Outcome.GOAL else theme.EDGE, 7)
        else:
            canvas.box(area, theme.GOLD if ball == len(played.outcomes) else theme.MUTED, 7, outline=1.5)
    canvas.text(f"Best {best}", (left + width - 14, top + 80), 14, theme.GOLD, anchor="midright", bold=True)
    if played.helped:
        parts.no_record(canvas, (left, top + 110))


def draw_wind(canvas: Canvas, situation: Situation) -> None:
    """Up the page is toward the goal."""
    if not situation.wind_speed:
        return
    left, top, _, height = _WIND
    parts.panel(canvas, _WIND)
    middle = pygame.Vector2(left + 32, top + height / 2)
    way = pygame.Vector2(0, -18).rotate(situation.heading_deg - situation.wind_deg)
    canvas.arrow(tuple(middle - way), tuple(middle + way), theme.BLUE, 4)
    canvas.text("WIND", (left + 64, top + 20), 12, theme.MUTED, bold=True)
    canvas.text(f"{situation.wind_speed:g} m/s", (left + 64, top + 41), 17, bold=True)


def draw_verdict(canvas: Canvas, film: Film, played: Round, age: float) -> None:
    outcome, kick = film.attempt.outcome, film.attempt.kick
    if outcome is None:
        return
    scored = outcome is Outcome.GOAL
    facts = f"{kick.speed:.0f} m/s, {math.hypot(*kick.spins_rpm):.0f} rpm"
    onward = "the next spot" if scored else "another try"
    if played.over:
        facts, onward = f"You scored {played.goals} of {BALLS}", "a new round"
    detail = f"{facts}.  R for the replay, Space for {onward}"
    parts.banner(canvas, outcome.value, detail, theme.GREEN if scored else theme.RED, age, x=STAGE[2] / 2, y=530)
