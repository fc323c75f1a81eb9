import math
import random

import pygame
import pytest
from player import Player

import carom
from carom.games.pong.computer import Computer
from carom.games.pong.rules import LEFT, RIGHT, SPEED_UP, Kind, Match, Settings
from carom.games.pong.screen import TONES

STEP = 1 / 30
STILL = {LEFT: 0, RIGHT: 0}


def arrival(match):
    """Where a straight ball will reach the left bat, by unfolding the walls."""
    ball, settings = match.ball, match.settings
    if ball is None or match.toward != LEFT:
        return 0.0
    (x, y, _), (vx, vy, _), half = ball.position, ball.velocity, (settings.court[1] - settings.ball) / 2
    y += vy / vx * min(settings.ball / 2 - settings.face - x, 0)
    return abs((y - half) % (4 * half) - 2 * half) - half


def sent_at_left_bat(y, velocity=(-2.4, 0), bat_speed=0.0, **settings):
    """The match just after a ball, aimed to reach the left bat's face at `y`, is returned or missed."""
    match = Match(Settings(**settings), random.Random(0))
    while match.ball is None:
        match.advance(STEP, STILL)
    ball, time, (vx, vy) = match.world.ball("ball"), 0.02, velocity
    match.world.remove("ball")
    start = (ball.radius - match.settings.face - vx * time, y - vy * time, 0)
    match.world.add(ball, carom.Launch((vx, vy, 0), position=start), name="ball")
    match.toward = LEFT
    while not (plays := match.advance(STEP, {LEFT: bat_speed})):
        pass
    return match, plays[0]


@pytest.mark.parametrize(("hit_zone", "kind"), [(0.1, Kind.BAT), (0, Kind.MISS)])
def test_the_hit_zone_is_longer_than_the_bat(hit_zone, kind):
    assert sent_at_left_bat(0.18 + 0.04 + 0.01, hit_zone=hit_zone)[1].kind is kind


def test_a_mirror_return_keeps_the_angle_and_speeds_up():
    match, _ = sent_at_left_bat(0.1, (-1.92, 1.44), steered=False)
    assert match.ball.velocity == pytest.approx((1.92 * SPEED_UP, 1.44 * SPEED_UP, 0))


def test_a_steered_return_follows_the_place_on_the_bat():
    low, middle, high, higher = (sent_at_left_bat(y)[0].ball.velocity[1] for y in (-0.1, 0, 0.1, 0.15))
    assert (low, middle) == pytest.approx((-high, 0))
    assert 0 < high < higher


@pytest.mark.parametrize(("spin", "bat_speed", "bend"), [(True, 3, -1), (True, -3, 1), (True, 0, 0), (False, 3, 0)])
def test_a_moving_bat_curves_the_ball_in_spin_mode(spin, bat_speed, bend):
    match, _ = sent_at_left_bat(0, bat_speed=bat_speed, spin=spin)
    before = match.ball.velocity[1]
    match.advance(0.5, STILL)
    change = match.ball.velocity[1] - before
    assert change * bend > 0.3 if bend else change == pytest.approx(0)


@pytest.mark.parametrize("level", range(1, 21))
def test_a_player_with_human_limits_beats_every_level(level):
    rng = random.Random(level)
    match = Match(Settings(target=2), rng)
    computer, turned, toward, aim = Computer(match, RIGHT, level, rng), 0, 0, 0
    while not match.winner:
        if match.toward != toward:
            toward, turned, aim = match.toward, match.world.time, rng.choice((-0.12, 0.12))
        wanted = 20 * (arrival(match) + aim - match.bat(LEFT)) * (match.world.time > turned + 0.18)
        match.advance(STEP, {LEFT: max(min(wanted, 6), -6), RIGHT: computer.bat_speed()})
        assert match.world.time < 600
    assert match.winner == LEFT


def test_a_high_level_beats_a_low_one():
    rng = random.Random(0)
    match = Match(Settings(target=5), rng)
    players = {LEFT: Computer(match, LEFT, 2, rng), RIGHT: Computer(match, RIGHT, 19, rng)}
    while not match.winner:
        match.advance(STEP, {side: player.bat_speed() for side, player in players.items()})
    assert match.score[LEFT] <= 1


@pytest.mark.parametrize("speed", [1, 30, 1000, 10_000])
@pytest.mark.parametrize("spin", [False, True])
def test_the_ball_never_passes_through_a_bat_that_fills_the_end(speed, spin):
    match = Match(Settings(bat=2, speed=speed, spin=spin, steered=False), random.Random(speed))
    while match.rally < 12:
        plays = match.advance(min(0.2, 20 / speed), STILL)
        assert all(play.kind is not Kind.MISS for play in plays)
        assert match.world.time < 2 + 12 * 12 / speed


@pytest.mark.parametrize("speed", [2, 8, 300])
@pytest.mark.parametrize("spin", [False, True])
def test_bats_that_chop_at_the_ball_never_trap_it(speed, spin):
    rng = random.Random(speed)
    match = Match(Settings(speed=speed, spin=spin, ball=0.2, bat=0.7, target=10_000), rng)
    last = knocks = 0
    for _ in range(2500):
        x, y, _ = match.ball.position if match.ball else (0, 0, 0)
        dodging = abs(x) < match.settings.face + rng.uniform(-0.3, 0.1)
        chop = math.copysign(rng.uniform(5, 60), -y if dodging else y)
        rally, points = match.rally, sum(match.score.values())
        plays = match.advance(1 / 60, {LEFT: chop, RIGHT: chop})
        knocks += sum(play.kind is Kind.BAT and abs(play.event.normal[1]) > 0.9 for play in plays)
        if match.rally != rally or sum(match.score.values()) != points:
            last = match.world.time
        assert match.world.time - last < 1.1 + 4 / speed / math.cos(math.radians(66))
        if match.ball:
            assert abs(match.ball.position[1]) <= 0.9 + 1e-6
            assert match.ball.speed == pytest.approx(match.speed, rel=0.011)
    assert knocks or speed > 100  # the ends of the bats did hit it


def test_a_win_by_mouse_is_recorded():
    with Player("pong") as player:
        game = player.screen
        player.slide(game.setup.level, 2)
        player.slide(game.setup.target, 2)
        player.click(game.setup.play)
        player.press(pygame.K_e)
        while not game.match.winner:
            player.move(game.court.on_page((0, arrival(game.match) + 0.1)).tolist())
            player.wait(0.1)
        assert (game.match.winner, game.paused) == (LEFT, True)
        assert player.context.store.best("pong.level") == 2
        heard = {tone for tone, _ in player.heard}
        assert {tone for meaning, tone in TONES.items() if meaning != (Kind.MISS, LEFT)} <= heard
        assert len(set(TONES.values())) == len(TONES)
        player.look()
        player.press(pygame.K_RETURN)
        assert (game.match.score, game.paused) == ({LEFT: 0, RIGHT: 0}, False)


def test_a_player_who_hides_in_the_corner_loses():
    with Player("pong") as player:
        game = player.screen
        player.slide(game.setup.level, 20)
        player.slide(game.setup.target, 1)
        player.press(pygame.K_SPACE, pygame.K_e)
        player.hold(pygame.K_UP)
        player.wait_until(lambda: game.court.recent)
        player.look()
        player.wait_until(lambda: game.match.winner)
        assert (game.match.winner, game.court.recent[0][:2]) == (RIGHT, (Kind.MISS, LEFT))
        assert game.match.bat(LEFT) == pytest.approx(1 - 0.18)
        assert player.context.store.best("pong.level") == 0


def test_two_players_have_their_own_keys_and_can_pause():
    with Player("pong") as player:
        game = player.screen
        player.choose(game.setup.opponent, "Two players")
        player.press(pygame.K_SPACE)
        player.hold(pygame.K_w)
        player.hold(pygame.K_DOWN)
        player.wait(1.2)
        assert game.match.bat(LEFT) > 0.5 > -0.5 > game.match.bat(RIGHT)
        player.press(pygame.K_p)
        ball = game.match.ball
        player.wait(1)
        assert game.match.ball == ball


def test_a_pause_leaves_the_event_table_in_sight_until_the_settings_are_asked_for():
    with Player("pong") as player:
        game = player.screen
        player.press(pygame.K_SPACE, pygame.K_e)
        player.wait_until(lambda: game.court.recent)
        table = player.look()[370:910, 455:500]
        player.press(pygame.K_SPACE)
        assert game.paused
        assert (player.look()[370:910, 455:500] == table).all()
        player.click(game.setup.restart)  # hidden, so it must not act
        assert game.court.recent
        player.press(pygame.K_e)
        player.click(game.setup.restart)
        player.press(pygame.K_y)
        assert not game.court.recent


def win(player):
    game = player.screen
    game.match.score[LEFT] = game.match.settings.target - 1
    player.press(pygame.K_SPACE)
    player.wait_until(lambda: game.match.ball)
    game.match.world.remove("ball")
    game.match.world.add(game.match.settings.build_ball(), carom.Launch((2, 0, 0), position=(1.95, 0, 0)), name="ball")
    game.match.toward = RIGHT
    player.wait_until(lambda: game.match.winner == LEFT, seconds=1)


def test_a_win_offers_the_next_level_and_keeps_the_warning_and_the_table():
    with Player("pong") as player:
        win(player)
        assert {"Play level 6", "Changing a setting starts a new match"} <= set(player.read().splitlines())
        player.press(pygame.K_e)
        assert {"You win!", "right bat miss"} <= set(player.read().splitlines())
        player.press(pygame.K_e, pygame.K_SPACE)
        assert (player.screen.setup.level.value, player.screen.paused, player.screen.match.winner) == (6, False, None)
        player.press(pygame.K_SPACE)
        assert {"Highest level beaten: 5", "Changing a setting starts a new match"} <= set(player.read().splitlines())


def test_the_top_level_has_no_next():
    with Player("pong") as player:
        player.slide(player.screen.setup.level, 20)
        win(player)
        assert player.screen.setup.play.label == "Play again"


def test_a_setting_that_would_end_a_match_asks_first():
    with Player("pong") as player:
        game = player.screen
        game.match.score[LEFT] = 3
        player.slide(game.setup.level, 9)
        assert "This one, at 3 to 0, will be lost." in player.read()
        player.press(pygame.K_ESCAPE)
        player.move((600, 330))
        assert (game.setup.level.value, game.match.score[LEFT], player.window.question) == (5, 3, None)
        player.click(game.setup.level.point_of(9))
        player.click(player.window.question.yes)
        assert (game.setup.level.value, game.match.score[LEFT]) == (9, 0)
