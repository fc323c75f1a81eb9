"""A finished kick in words: its outcome, and why, so that the player knows what to change."""

import carom
from carom.games.chipshot.rules import BALL, BAR_HEIGHT, BAR_RADIUS, KEEPER_WIDTH, Attempt, Outcome


def verdict(attempt: Attempt) -> tuple[str, str]:
    if attempt.ending is None:
        return "Stopped short", "It needs some speed"
    ball = attempt.ending.before
    match attempt.outcome:
        case Outcome.GOAL:
            return "Goal!", _how_it_went_in(attempt)
        case Outcome.CAUGHT:
            return "Caught", _why_caught(attempt, ball)
        case Outcome.OVER if attempt.bounced:
            return "Over the bar", "It bounced over"
        case Outcome.OVER:
            return "Over the bar", f"It crossed the line {max(ball.position[2], BAR_HEIGHT):.1f} m up"
        case Outcome.BAR:
            return "Off the bar", "So close"
        case _:
            return "Stopped short", _how_short(attempt, ball)


def _how_it_went_in(attempt: Attempt) -> str:
    if attempt.hit_bar:
        return "In off the bar"
    return "It rolled in" if attempt.rolling else "In on the bounce" if attempt.bounced else "Straight in"


def _why_caught(attempt: Attempt, ball: carom.State) -> str:
    ahead, _, up = ball.velocity
    if attempt.bounced and attempt.fell_in_front:
        return "It landed in front of the keeper"
    if attempt.bounced or attempt.keeper > attempt.layout.keeper + KEEPER_WIDTH:
        return "The keeper got back to it"
    return "It dropped into the keeper's hands" if -up > abs(ahead) else "Too low to clear the keeper"


def _how_short(attempt: Attempt, ball: carom.State) -> str:
    gap = attempt.layout.goal - ball.position[0]
    if ball.position[0] < 0:
        return "Wind or spin brought it back"
    if gap < BAR_RADIUS + BALL.radius:
        return "On the line. The whole ball must cross it"
    return f"{gap:.1f} m from the line"
