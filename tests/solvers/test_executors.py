import multiprocessing
import os
from concurrent.futures import Executor, ProcessPoolExecutor

import numpy as np
import pytest

import carom

KICK = carom.Launch.aimed(24, 14, sidespin_rpm=100)
PLAYER = carom.Scatter(speed_share=0.05, elevation_deg=3, heading_deg=4)
PITCH = carom.venues.football(goal_x=20, captures=True)
COLUMNS = ("status", "carry", "apex", "flight_time", "end_position", "end_velocity", "first_sensor", "first_solid")


def free_kicks(executor):
    return carom.odds("soccer", KICK, PLAYER, scene=PITCH, until=1.5, shots=40_000, executor=executor).shots


def flights(executor):
    velocity = np.random.default_rng(1).uniform(1, 30, (270_000, 3))
    return carom.simulate_many("soccer", velocity, spin=(0, -20, 10), executor=executor)


def assert_same(shots, expected):
    for column in COLUMNS:
        assert np.array_equal(getattr(shots, column), getattr(expected, column)), column


@pytest.fixture(scope="module")
def local():
    return {work: work(None) for work in (free_kicks, flights)}


@pytest.fixture(scope="module")
def pool():
    with ProcessPoolExecutor(2, mp_context=multiprocessing.get_context("spawn")) as executor:
        yield executor


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    distributed = pytest.importorskip("distributed")
    options = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    folder = str(tmp_path_factory.mktemp("dask"))
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, local_directory=folder, **options) as cluster,
        distributed.Client(cluster) as connected,
    ):
        yield connected


class LosesAWorker(Executor):
    """Ends the process of the first worker that takes up the second task. A file records that it has."""

    def __init__(self, executor, record):
        self.executor, self.record, self.count = executor, record, 0

    def submit(self, function, /, *arguments):
        self.count += 1
        is_fatal, record = self.count == 2, self.record

        def task(*arguments):
            if is_fatal and not record.exists():
                record.touch()
                os._exit(1)
            return function(*arguments)

        return self.executor.submit(task, *arguments)


@pytest.mark.parametrize("work", [free_kicks, flights])
def test_a_process_pool_gives_the_local_results(work, pool, local):
    assert_same(work(pool), local[work])


def test_gusty_odds_run_on_the_workers(pool):
    class Counts(Executor):
        count = 0

        def submit(self, *task):
            self.count += 1
            return pool.submit(*task)

    counts, gusty = Counts(), carom.Scatter(elevation_deg=3, wind=3)
    here, there = (carom.odds("soccer", KICK, gusty, scene=PITCH, shots=60, executor=it) for it in (None, counts))
    assert counts.count > 1
    assert_same(there.shots, here.shots)


def test_a_map_and_its_rule_need_nothing_of_the_workers(pool):
    options = {"rule": lambda shots: abs(shots.carry - 25) < 2, "shots": 50}
    here, there = (carom.odds_map("soccer", KICK, PLAYER, executor=each, **options) for each in (None, pool))
    assert np.array_equal(here.probability, there.probability)
    assert (here.best, here.best_chance) == (there.best, there.best_chance)


@pytest.mark.parametrize("work", [free_kicks, flights])
def test_a_dask_cluster_gives_the_local_results(work, client, local):
    assert_same(work(client.get_executor()), local[work])


@pytest.mark.parametrize("work", [free_kicks, flights])
def test_losing_a_dask_worker_changes_nothing(work, client, local, tmp_path):
    client.wait_for_workers(2, timeout=120)
    assert_same(work(LosesAWorker(client.get_executor(), tmp_path / "lost")), local[work])
    assert (tmp_path / "lost").exists()
