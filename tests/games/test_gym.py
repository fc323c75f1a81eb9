"""The Gymnasium environments: the checker, and that each plays as its game does."""

import copy
import runpy
import subprocess
import sys
from pathlib import Path
from random import Random

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import carom
import carom.gym
from carom.games.freekick.attempt import Attempt
from carom.games.freekick.situations import Kick
from carom.games.pong import rules as pong
from carom.games.pool import rules as pool
from carom.games.pool.match import Stroke

NAMES = ["carom/Pool-v0", "carom/Pong-v0", "carom/FreeKick-v0"]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", NAMES)
def test_gymnasiums_checker_passes(name):
    check_env(gymnasium.make(name, render_mode="rgb_array").unwrapped)


@pytest.mark.parametrize("name", NAMES)
def test_each_game_of_a_list_of_seeds_plays_as_a_lone_one(name):
    envs, lone = gymnasium.make_vec(name, 3), gymnasium.make(name)
    first = envs.reset(seed=[5, None, np.int64(9)])[0]
    second = envs.step(np.full(envs.action_space.shape, 0.3))[0]
    for index, seed in ((0, 5), (2, 9)):
        assert np.array_equal(lone.reset(seed=seed)[0], first[index])
        assert np.array_equal(lone.step(np.full(lone.action_space.shape, 0.3))[0], second[index])
    with pytest.raises(carom.InputError, match="each of the 3 games"):
        envs.reset(seed=[1, 2])


@pytest.mark.parametrize("name", NAMES)
def test_a_vector_is_native_and_gives_the_same_on_any_threads(name):
    runs = []
    for threads in (1, 2):
        envs = gymnasium.make_vec(name, 6, threads=threads, max_episode_steps=3)
        assert isinstance(envs.unwrapped.worlds, carom.Worlds)
        envs.action_space.seed(1)
        steps, ended = [envs.reset(seed=1)[0]], np.zeros(6, bool)
        for _ in range(5):
            seen, rewards, over, cut, _ = envs.step(envs.action_space.sample())
            assert seen in envs.observation_space
            assert not np.any(ended & (over | cut | (rewards != 0)))
            ended = over | cut
            steps += [seen, rewards, over, cut]
        assert any(step.any() for step in steps[3::4] + steps[4::4])
        runs.append(steps)
    assert all(map(np.array_equal, *runs))


@pytest.mark.parametrize("name", NAMES)
def test_a_bad_action_is_named_and_changes_nothing(name):
    env, twin = gymnasium.make(name).unwrapped, gymnasium.make(name)
    env.reset(seed=0)
    twin.reset(seed=0)
    action = np.zeros(env.action_space.shape)
    with pytest.raises(carom.InputError, match="NaN"):
        env.step(action * np.nan)
    with pytest.raises(carom.InputError, match="shape"):
        env.step(np.zeros(9))
    assert np.array_equal(env.step(action + 7)[0], twin.step(action + 1)[0])


def test_pool_is_judged_as_the_game_judges_it():
    envs, rng = gymnasium.make_vec("carom/Pool-v0", 150).unwrapped, np.random.default_rng(0)
    envs.reset(seed=0)
    tables, actions = list(envs.worlds), rng.uniform(-0.7, 0.7, (150, 4))
    seen, rewards, over, _, info = envs.step(actions)
    for row, (heading, power, *tip) in enumerate(actions.tolist()):
        played = Stroke(180 * heading, (power + 1) / 2 * 100, tip).played_on(tables[row])
        after = pool.after_eight_ball(pool.Standing(breaking=False), tables[row].names, pool.report_of(played.run()))
        assert (info["foul"][row], over[row]) == (after.fault, not {"cue", "8"} <= set(played.names))
        assert rewards[row] == (-1 if over[row] else -0.1 if after.fault else after.run)
        marked = np.array(envs.worlds.names)[seen[row, :, 3] == 1].tolist()
        assert over[row] or marked == pool.Standing(solids=after.solids).targets(played.names)
    assert {-1, -0.1, 0, 1} <= set(rewards)


@pytest.mark.parametrize("spin", [False, True])
def test_pong_follows_a_match_that_has_the_same_bats(spin):
    env = gymnasium.make("carom/Pong-v0", level=20, spin=spin).unwrapped
    seen, _ = env.reset(seed=3)
    games, over = env.games, False
    match = pong.Match(games.settings, Random(0))
    match.toward = games.toward[0]
    while not over and match.rally < 6:
        match.world = games.worlds[0]
        action = np.clip([8 * (seen[1] - seen[4])], -1, 1)
        seen, _, over, _, info = env.step(action)
        right = (games.worlds.offset("right")[0, 1] - match.bat(pong.RIGHT)) * 30
        match.advance(1 / 30, {pong.LEFT: 4.2 * action[0], pong.RIGHT: right})
        assert match.rally == info["rally"]
        np.testing.assert_allclose(match.world.state("ball").position, games.worlds.positions[0, 0], atol=1e-6)
    assert match.rally >= 3


def test_a_still_bat_loses_at_pong_and_higher_levels_give_fewer_points():
    def won_and_lost(level, follows):
        envs, points = gymnasium.make_vec("carom/Pong-v0", 64, level=level), []
        seen, _ = envs.reset(seed=0)
        for _ in range(240):
            seen, rewards, over, _, _ = envs.step(8 * (seen[:, 1:2] - seen[:, 4:5]) * follows)
            points += rewards[over].tolist()
        assert set(points) <= {-1, 1}
        return points.count(1), points.count(-1)

    won, lost = won_and_lost(10, follows=False)
    assert lost > 5 * won
    assert won_and_lost(1, follows=True)[0] > 3 * won_and_lost(20, follows=True)[0]


def test_a_free_kick_ends_as_it_does_in_the_game():
    envs, rng = gymnasium.make_vec("carom/FreeKick-v0", 60).unwrapped, np.random.default_rng(0)
    envs.reset(seed=0)
    actions = rng.uniform((-0.4, -0.8, 0.2, -0.6, -0.6), (0.4, 0, 1, 0.6, 0.6), (60, 5))
    _, rewards, over, _, info = envs.step(actions)
    for row, (aim, lift, power, *boot) in enumerate(actions.tolist()):
        attempt = Attempt(envs.situations[row], Kick(25 * aim, 22.5 * (lift + 1), 24 + 14 * power, boot))
        while not attempt.outcome:
            attempt.advance(0.1)
        assert info["outcome"][row] == attempt.outcome.name.lower()
    assert over.all()
    assert np.array_equal(rewards, info["outcome"] == "goal")
    assert {"goal", "saved", "blocked", "over", "wide"} <= set(info["outcome"])


def test_a_ball_that_the_wall_lands_on_still_gets_a_verdict():
    envs, rng = gymnasium.make_vec("carom/FreeKick-v0", 100).unwrapped, np.random.default_rng(0)
    side = np.sign(envs.reset(seed=0)[0][:, 1])
    actions = np.zeros((100, 5))
    actions[:, :3] = rng.uniform((0.1, -1, -0.7), (0.4, -0.9, -0.2), (100, 3))
    actions[:, 0] *= -side
    assert np.sum(envs.step(actions)[4]["outcome"] == "blocked") > 50


def test_the_example_learns_to_score():
    example = runpy.run_path(str(Path(__file__).parents[2] / "examples" / "learn_free_kick.py"))
    shares = example["learn"]()
    assert next(shares) < 0.1
    assert any(share > 0.3 for share in shares)


def test_without_gymnasium_the_error_names_the_extra():
    code = "import sys; sys.modules['gymnasium'] = None; import carom.gym"
    assert "carom[gym]" in subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stderr


@pytest.mark.parametrize("name", NAMES)
def test_a_copy_is_refused_in_plain_words(name):
    for env in (gymnasium.make(name), gymnasium.make_vec(name, 2)):
        with pytest.raises(TypeError, match="environment can't be copied"):
            copy.deepcopy(env)
