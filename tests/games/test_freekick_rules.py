"""Free kick's situations, keeper and verdicts, without a window."""

import math
from dataclasses import replace
from itertools import pairwise
from random import Random

import numpy as np
import pytest

import carom
from carom import venues
from carom.games.freekick.attempt import Attempt, Outcome
from carom.games.freekick.coach import scoring_kick
from carom.games.freekick.film import Film
from carom.games.freekick.keeper import BEAT
from carom.games.freekick.rounds import BALLS, TOUR, Round
from carom.games.freekick.situations import (
    BALL,
    CORNER,
    FREE_KICK,
    GROUNDS,
    KINDS,
    LOB,
    MAN_WIDTH,
    WINDS,
    Kick,
    Situation,
    situation_of,
)
from carom.games.shell.jobs import Job

CENTRAL = Situation(FREE_KICK, (-22, 0), (-0.6, 0))


def coached(situation, seed=0):
    return Job(scoring_kick(situation, Random(seed))).finish()


def filmed(situation, kick, dt=0.05):
    film = Film(Attempt(situation, kick))
    while not film.finished:
        film.roll(dt)
        assert film.duration < 20
    return film


@pytest.mark.parametrize("wind", WINDS.values())
@pytest.mark.parametrize("kind", KINDS)
def test_every_situation_can_be_scored_and_the_net_stops_the_ball(kind, wind):
    for seed in range(6):
        situation = replace(situation_of(kind, Random(seed)), wind_speed=wind)
        attempt = filmed(situation, coached(situation, seed)).attempt
        assert (attempt.outcome, attempt.touched) == (Outcome.GOAL, None)
        assert attempt.ball().position[0] < venues.GOAL_DEPTH


def test_a_corner_goes_in_only_because_of_its_spin():
    situation = situation_of(CORNER, Random(1))
    film = filmed(situation, coached(situation))
    assert film.attempt.outcome is Outcome.GOAL
    assert film.ghost.end.position[0] < -5


def test_the_wall_stands_at_its_distance_and_covers_the_near_post():
    for seed in range(20):
        situation = situation_of(FREE_KICK, Random(seed))
        gaps = [math.dist(man, situation.spot) - MAN_WIDTH / 2 for man in situation.wall]
        assert gaps == pytest.approx([9.15] * len(gaps))
        x, y = situation.spot
        post_deg = math.degrees(math.atan2(math.copysign(3.5, y) - y, -x))
        attempt = Attempt(situation, Kick(situation.heading_deg - post_deg, 9, 25))
        attempt.advance(0.6)
        assert attempt.touched is Outcome.BLOCKED


def test_the_boot_gives_the_spin_that_a_player_expects():
    def after_a_second(boot):
        attempt = Attempt(replace(CENTRAL, spot=(-50, 0)), Kick(0, 25, 28, boot))
        attempt.advance(1)
        return attempt.ball().position

    assert after_a_second((0.8, 0))[1] > 1 > -1 > after_a_second((-0.8, 0))[1]
    assert after_a_second((0, -0.5))[2] > after_a_second((0, 0))[2] > after_a_second((0, 0.5))[2]


def test_the_grounds_play_differently_and_wind_carries_the_ball():
    def after_two_seconds(**weather):
        attempt = Attempt(replace(CENTRAL, spot=(-50, 0), **weather), Kick(0, 8, 18))
        attempt.advance(2)
        return attempt.ball().position

    ends = [after_two_seconds(ground=ground) for ground in GROUNDS.values()]
    assert all(math.dist(ends[index - 1], ends[index]) > 0.05 for index in range(3))
    assert after_two_seconds(wind_speed=5, wind_deg=90)[1] > 0.5


@pytest.mark.parametrize("kind", KINDS)
def test_wild_kicks_are_all_judged_and_the_keeper_stays_human(kind):
    rng = Random(3)
    for _ in range(25):
        situation = replace(situation_of(kind, rng), wind_speed=rng.choice((0, 5)))
        boot = (rng.uniform(-0.7, 0.7), rng.uniform(-0.7, 0.7))
        kick = Kick(rng.uniform(-12, 12), rng.uniform(0, 30), rng.uniform(10, 38), boot)
        poses = np.array(filmed(situation, kick, dt=0.25).attempt.poses)
        assert np.all(poses[: round(0.25 / BEAT) + 1] == poses[0]), "he moved before he could have reacted"
        assert max(math.dist(*pair) for pair in pairwise(poses.mean(axis=1))) / BEAT < 6.5
        assert 0.1 < poses[..., 2].min() < poses[..., 2].max() < 2.75


def test_the_keeper_saves_a_gentle_shot_that_beats_him_when_it_is_hard():
    near = replace(CENTRAL, spot=(-16, 0))
    assert filmed(near, Kick(9, 26, 15)).attempt.outcome is Outcome.SAVED
    assert filmed(near, Kick(10, 8, 36)).attempt.outcome is Outcome.GOAL


@pytest.mark.parametrize("curl", [-0.5, 0, 0.5])
@pytest.mark.parametrize("across", [-1, -0.4, 0, 0.4, 1])
def test_a_fair_shot_from_far_out_that_comes_near_the_keeper_is_saved(curl, across):
    kick = Kick(0, 0, 25, (curl, 0))
    for height in (0.4, 1.2, 2):
        target, spin = (-0.6, across, height), kick.spins_rpm[0]
        launch = carom.aim(BALL, target, speed=kick.speed, position=CENTRAL.start, sidespin_rpm=spin)[0]
        aimed = kick._replace(aim_deg=-launch.heading_deg, lift_deg=launch.elevation_deg)
        assert filmed(CENTRAL, aimed, dt=0.25).attempt.outcome is Outcome.SAVED


def test_the_keeper_runs_back_for_a_lob():
    situation = situation_of(LOB, Random(1))
    poses = filmed(situation, Kick(0, 35, 33)).attempt.poses
    assert poses[-1].feet[0] > poses[0].feet[0] + 3


def test_a_kick_is_the_same_at_any_frame_rate():
    ends = []
    for fps in (1, 30, 144):
        attempt = Attempt(situation_of(FREE_KICK, Random(2)), Kick(5, 14, 24, (0.2, 0)))
        events = [event for _ in range(3 * fps) for event in attempt.advance(1 / fps)]
        ends.append((attempt.outcome, events))
    assert ends[0][1]
    assert ends[0] == ends[1] == ends[2]


def test_the_replay_figures_at_the_boot_and_at_the_goal():
    film = filmed(CENTRAL, Kick(0, 15, 30, (1, 0)))
    speed, spin = 30 * 0.88, 600 * math.tau / 60
    energy = BALL.mass * (speed**2 + BALL.inertia * (BALL.radius * spin) ** 2) / 2
    assert film.figures(film.ball_at(0)[0]) == pytest.approx((speed, 600, 0, energy))
    assert film.figures(film.ghost.at(0)) == pytest.approx((speed, 0, 0, BALL.mass * speed**2 / 2))
    later = film.ball_at(0.5)[0]
    assert film.figures(later).curve == pytest.approx(later.position[1])
    assert film.figures(film.ghost.at(0.5)).curve == pytest.approx(0)


def test_a_round_moves_on_after_a_goal_and_visits_every_kind():
    played, kinds = Round(TOUR, "Turf", "Breeze", 0), set()
    for _ in range(BALLS // 2):
        before = played.situation
        played.record(Outcome.WIDE)
        assert played.situation == before
        assert (before.ground, before.wind_speed) == ("turf", 2.5)
        kinds.add(before.kind)
        played.record(Outcome.GOAL)
    assert (played.over, played.goals, kinds) == (True, 5, set(KINDS))
