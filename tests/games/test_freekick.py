"""Free kick, played through the real loop with the mouse and the keys."""

from dataclasses import replace

import numpy as np
import pygame
import pytest
from player import Player

import carom
from carom.games.freekick import stadium, view
from carom.games.freekick.attempt import Outcome
from carom.games.freekick.rounds import BALLS
from carom.games.freekick.situations import BALL, FREE_KICK, KINDS, Kick, Situation
from carom.games.shell import sound

CLOSE = Situation(FREE_KICK, (-16, 0), (-0.6, 0))


@pytest.fixture
def player():
    with Player("freekick") as player:
        yield player


def kick_at(player, situation, target, power):
    """Drag the sight to where a plain kick would reach the target, and click Kick."""
    screen = player.screen
    screen.round.situation = situation
    launch = carom.aim(BALL, target, speed=power, position=situation.start)[0]
    player.drag((500, 300), view.sight_of(situation, Kick(-launch.heading_deg, launch.elevation_deg, power)))
    player.slide(screen.power, power)
    player.click(screen.kick_button)
    player.wait_until(lambda: screen.film.finished)
    player.look()
    return screen.round.outcomes[-1]


@pytest.mark.parametrize(
    ("outcome", "situation", "target", "power"),
    [
        (Outcome.GOAL, CLOSE, (0, 3.1, 2), 34),
        (Outcome.SAVED, CLOSE, (0, 1, 1.2), 22),
        (Outcome.SAVED, CLOSE, (0, 0, 1.2), 15),
        (Outcome.BLOCKED, replace(CLOSE, wall=((-6.6, 0),)), (-6.6, 0, 1.2), 25),
        (Outcome.POST, CLOSE, (-0.1, 3.76, 1.5), 36),
        (Outcome.BAR, CLOSE, (-0.1, 3, 2.56), 36),
        (Outcome.OVER, CLOSE, (0, 1, 3.5), 30),
        (Outcome.WIDE, CLOSE, (0, -4.6, 1), 30),
        (Outcome.SHORT, replace(CLOSE, spot=(-52, 0)), (-47, 0, 0.2), 10),
    ],
)
def test_every_outcome(player, outcome, situation, target, power):
    assert kick_at(player, situation, target, power) is outcome
    assert (sound.CLANG in dict(player.heard)) == (outcome in (Outcome.POST, Outcome.BAR))


def test_the_keys_set_a_whole_kick(player):
    player.press(pygame.K_RIGHT, pygame.K_UP, pygame.K_UP, pygame.K_q, pygame.K_a, pygame.K_w, pygame.K_SPACE)
    assert player.screen.film.attempt.kick == (0.2, 16.4, 26.5, (-0.1, 0.1))


@pytest.mark.parametrize("kind", KINDS)
def test_the_hint_scores_in_any_weather_but_sets_no_record(player, kind):
    screen = player.screen
    for choice, option in ((screen.kind, kind), (screen.ground, "Wet grass"), (screen.wind, "Strong wind")):
        player.choose(choice, option)
    player.press(pygame.K_h)
    player.wait_until(lambda: not screen.coaching)
    player.look()
    player.press(pygame.K_SPACE)
    player.wait_until(lambda: screen.round.outcomes)
    assert screen.round.outcomes == [Outcome.GOAL]
    assert (screen.film.attempt.situation.kind, screen.film.attempt.situation.ground) == (kind, "wet-grass")
    assert player.context.store.best(f"freekick.{kind.lower()}") == 0


def test_the_replay_is_slow_has_two_views_and_can_be_stepped(player):
    screen = player.screen
    kick_at(player, CLOSE, (0, 1, 3.5), 30)
    player.press(pygame.K_r)
    player.wait(1)
    assert screen.replay.time == pytest.approx(0.3)
    above = player.look()
    player.press(pygame.K_v)
    assert np.mean(above != player.look()) > 0.5
    player.press(pygame.K_LEFT)
    player.wait(1)
    assert screen.replay.time == pytest.approx(0.28)
    player.press(pygame.K_ESCAPE, pygame.K_SPACE)
    assert screen.aiming
    assert (screen.round.situation, screen.round.outcomes) == (CLOSE, [Outcome.OVER])


def test_a_round_is_ten_balls_and_its_best_is_kept(tmp_path):
    with Player("freekick", store=tmp_path / "games.json") as player:
        screen = player.screen
        kick_at(player, CLOSE, (0, 3.1, 2), 34)
        for _ in range(BALLS - 1):
            player.press(pygame.K_SPACE)
            player.slide(screen.aim, 25)
            player.press(pygame.K_SPACE)
            player.wait_until(lambda: screen.film.attempt.outcome)
        assert (screen.round.over, screen.round.goals) == (True, 1)
        player.wait(3)
        assert {"You scored 1 of 10", "A new record!"} <= set(player.read().splitlines())
        player.press(pygame.K_r, pygame.K_SPACE)
        assert "You scored 1 of 10" in player.read()
        player.press(pygame.K_SPACE)
        assert screen.round.outcomes == []
    with Player("freekick", store=tmp_path / "games.json") as player:
        assert player.context.store.best("freekick.all in turn") == 1


def test_the_demo_scores_and_is_the_same_at_any_frame_rate():
    games = []
    for fps in (20, 120):
        with Player("freekick", seed=5, demo=True) as player:
            player.wait(30, fps=fps)
            games.append((player.screen.round.outcomes, player.screen.chosen))
    assert games[0][0][:4] == [Outcome.GOAL] * 4
    assert games[0] == games[1]


def test_the_replay_and_the_next_spot_are_painted_before_they_are_needed(player, monkeypatch):
    screen, canvas = player.screen, player.window.canvas
    player.look()
    while screen.prepare(canvas):
        pass
    painted = []
    monkeypatch.setattr(stadium, "_fill", lambda *shape: painted.append(shape))
    player.press(pygame.K_h)
    player.wait_until(lambda: not screen.coaching)
    player.press(pygame.K_SPACE)
    player.wait_until(lambda: screen.round.goals)
    for key in (pygame.K_r, pygame.K_v, pygame.K_SPACE):
        player.press(key)
        player.look()
    assert (screen.round.situation.kind, painted) == ("Power shot", [])


def test_the_replay_shows_its_own_settings_and_follows_a_goal_into_the_net(player):
    screen = player.screen
    player.press(pygame.K_h)
    player.wait_until(lambda: not screen.coaching)
    scoring = screen.chosen
    player.press(pygame.K_SPACE)
    player.wait_until(lambda: screen.round.goals)
    player.press(pygame.K_SPACE, pygame.K_UP)
    player.choose(screen.wind, "Breeze")
    coming = screen.chosen
    player.press(pygame.K_r)
    assert (screen.chosen, screen.wind.value) == (scoring, "No wind")
    player.wait_until(lambda: screen.replay.time == screen.replay.end)
    player.look()
    assert screen.last_film.path(0, screen.replay.end)[:, 0].max() > 1
    assert screen.last_film.ball_at(screen.replay.end)[0].speed < 5
    player.press(pygame.K_SPACE)
    assert (screen.chosen, screen.wind.value) == (coming, "Breeze")
