import multiprocessing
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import numpy as np
import pytest
from lab import random_launches, surface, vacuum

from carom import Aero, Air, Ball, Box, Capsule, InputError, Launch, Plane, Scene, simulate, simulate_many, venues

COLUMNS = ("status", "carry", "apex", "flight_time", "end_position", "end_velocity", "end_spin", "end_time")
YARD = Scene(solids=[Box((20, 0, 1), (0.1, 40, 2), name="fence")], sensors=[Plane((30, 0, 0), (-1, 0, 0), name="road")])


def same(shots, others, rows=slice(None)):
    return all(np.array_equal(getattr(shots, name)[rows], getattr(others, name)) for name in COLUMNS)


@pytest.mark.parametrize(("count", "options"), [(40_000, {}), (700, {"until": "rest"}), (700, {"scene": YARD})])
def test_results_do_not_depend_on_how_work_is_shared(count, options):
    velocity, spin = random_launches(count)
    alone = simulate_many("soccer", velocity, spin=spin, threads=1, **options)
    assert same(alone, simulate_many("soccer", velocity, spin=spin, threads=3, **options))
    assert same(alone, simulate_many("soccer", velocity[::-7], spin=spin[::-7], **options), slice(None, None, -7))
    with ThreadPoolExecutor(2) as pool:
        assert same(alone, simulate_many("soccer", velocity, spin=spin, executor=pool, **options))


@pytest.mark.parametrize("scene", [None, YARD])
@pytest.mark.parametrize("until", ["landing", "rest", 1.5])
def test_a_batch_agrees_with_single_shots(scene, until):
    velocity, spin = random_launches(60, seed=3)
    shots = simulate_many("soccer", velocity, spin=spin, position=(0, 1, 0.5), scene=scene, until=until)
    for row in range(len(shots)):
        shot = simulate("soccer", Launch(velocity[row], position=(0, 1, 0.5), spin=spin[row]), scene, until=until)
        assert shots.status[row] == shot.status
        assert shots.end_position[row] == pytest.approx(shot.end.position, abs=1e-3)
        assert (shots.carry[row], shots.apex[row]) == pytest.approx((shot.carry, shot.apex), abs=1e-3)
        assert shots.first_solid[row] == next((e.other for e in shot.events if e.other == "fence"), "")
        assert shots.first_sensor[row] == next((e.other for e in shot.events if e.kind == "enter"), "")


POSTS = [Capsule((6 + x % 9 * 3, x // 9 - 2, 0), (6 + x % 9 * 3, x // 9 - 2, 9), 0.1, name=f"p{x}") for x in range(45)]
BUSY_SCENES = {
    "goal": venues.football(goal_x=16),
    "captured": venues.football(goal_x=16, captures=True),
    "many posts": Scene(solids=POSTS),
    "tilted": Scene(solids=[Plane((18, 0, 0), (-1, 0, 0.4), name="bank")], sensors=[Plane((9, 0, 0), (-1, 1, 0))]),
    "no ground": Scene(ground=None, solids=[Box((20, 0, -3), (30, 30, 1), name="raft")]),
    "one way": Scene(solids=[Box((x, 0, 9), (0.4, 40, 18), name=f"g{x}", one_way=(22 - 2 * x, 0, 0)) for x in (8, 14)]),
    "breaking": Scene(solids=[Box((9, 0, 9), (0.1, 40, 18), name="pane", breaks_after=1)]),
}


@pytest.mark.parametrize("name", BUSY_SCENES)
def test_lanes_miss_nothing_that_a_single_shot_meets(name):
    scene, (velocity, spin) = BUSY_SCENES[name], random_launches(80, seed=5)
    shots = simulate_many("soccer", velocity, spin=spin, scene=scene, until=5, tolerance=1e-6)
    assert len(set(shots.first_solid) | set(shots.first_sensor)) > 1 or all(shots.first_solid)
    for row in range(len(shots)):
        shot = simulate("soccer", Launch(velocity[row], spin=spin[row]), scene, until=5, tolerance=1e-8)
        solids = (e.other for e in shot.events if e.kind == "bounce" and e.other != "ground")
        assert (shots.status[row], shots.first_solid[row]) == (shot.status, next(solids, ""))
        assert shots.first_sensor[row] == next((e.other for e in shot.events if e.kind == "enter"), "")
        assert shots.end_position[row] == pytest.approx(shot.end.position, abs=1e-3)
        assert shots.apex[row] == pytest.approx(shot.apex, abs=1e-4)


@pytest.mark.parametrize("options", [{}, {"until": 1.0}, {"scene": YARD}])
def test_a_batch_leaves_nothing_to_the_next(options):
    ball, (velocity, spin) = Ball(0.4, 0.1, aero=Aero(drag=0.3, lift=0.1)), random_launches(100)
    first = simulate_many(ball, velocity, spin=spin, **options)
    with pytest.warns(RuntimeWarning):
        simulate_many("table-tennis", [*velocity, (np.nan, 0, 0)], spin=(90, 200, 0), **options)
    assert same(first, simulate_many(ball, velocity, spin=spin, **options))


def test_a_vacuum_has_no_linear_drag_or_magnus_force():
    ball = Ball(1, 0.1, aero=Aero(linear_drag=0.5, magnus=0.01))
    shots = simulate_many(ball, [(3, 0, 9.81)], spin=(0, 0, 50), scene=vacuum())
    assert shots.end_position[0] == pytest.approx((6, 0, 0.1))


def test_endless_bounces_in_lanes_use_up_their_budget():
    shots = simulate_many(Ball(1, 0.1), [(0, 0, 0.01), (0, 0, 30)], scene=vacuum(), until="rest")
    assert shots.status.tolist() == ["budget", "endless"]


@pytest.mark.parametrize("options", [{}, {"until": "rest"}, {"scene": YARD}])
def test_a_bad_row_gets_a_status_and_the_rest_go_on(options):
    velocity, position = np.tile([5.0, 0, 5], (5, 1)), np.tile([0.0, 0, 1], (5, 1))
    velocity[1, 0], velocity[2, 2], position[3, 2] = np.nan, np.inf, 0
    with pytest.warns(RuntimeWarning, match="3 of the launches, first row 1"):
        shots = simulate_many("soccer", velocity, position=position, **options)
    assert (shots.status == "invalid").tolist() == [False, True, True, True, False]
    assert shots.carry[0] == shots.carry[4] > 0
    assert np.isfinite(shots.end_position).all()


def test_odd_launches_in_lanes():
    shots = simulate_many(Ball(1, 0.1), [(0, 0, 0), (3, 0, 0), (3, 0, -1), (3, 0, 1e-3)], scene=vacuum())
    assert shots.flight_time == pytest.approx([0, 0, 0, 2e-3 / 9.81])
    assert set(shots.status) == {"landed"}
    assert simulate_many("golf", [(3, 0, 1)], scene=Scene(gravity=0)).status[0] == "endless"
    assert len(simulate_many("golf", np.empty((0, 3)))) == 0


def test_a_table_top_is_a_landing_and_a_wall_is_not():
    table = Box((0, 0, 0.5), (4, 4, 1), surface=surface(0.9))
    scene = Scene(air=None, solids=[table, Plane((1, 0, 0), (-1, 0, 0), surface=surface())])
    shots = simulate_many(Ball(1, 0.1), [(3, 0, 0)], position=(0, 0, 2.1), scene=scene)
    assert shots.flight_time[0] == pytest.approx((2 / 9.81) ** 0.5)
    assert shots.end_velocity[0, 0] == -3


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"velocity": np.ones((4, 2))}, r"velocity must have shape \(N, 3\).*\(4, 2\)"),
        ({"spin": np.ones((3, 3))}, r"spin must have shape \(4, 3\) or \(3,\)"),
        ({"velocity": [["fast", 0, 0]]}, "array of numbers"),
        ({"threads": 0}, "threads"),
        ({"tolerance": -1}, "tolerance"),
        ({"until": "lnding"}, "Did you mean 'landing'"),
        ({"scene": "pitch"}, "scene must be of type Scene"),
    ],
)
def test_bad_arguments_are_named(options, message):
    with pytest.raises(InputError, match=message):
        simulate_many("soccer", **{"velocity": np.ones((4, 3)), **options})


def test_shots_from_several_threads_do_not_disturb_each_other():
    launches = [Launch(velocity, spin=spin) for velocity, spin in zip(*random_launches(200), strict=True)]

    def ends(scene):
        return [simulate("soccer", launch, scene).at(1.0) for launch in launches]

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(ends, [None, YARD] * 2)) == [ends(None), ends(YARD)] * 2


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork.*")
def test_a_forked_child_can_run_threads_too():
    velocity, _ = random_launches(40_000)
    before = simulate_many("soccer", velocity, threads=2)
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
        assert same(before, pool.submit(simulate_many, "soccer", velocity, threads=2).result(timeout=60))


@pytest.mark.parametrize("tolerance", [1e-5, 1e-3, 1e-1])
@pytest.mark.parametrize("share", [0.5, 0.9, 0.99])
def test_a_roll_stops_in_a_wind_that_almost_keeps_it_going(tolerance, share):
    ball, rolling, wind = Ball(1, 0.1, aero=Aero(linear_drag=0.2)), 0.02, 1.4 * 0.02 * 9.81 / 0.2
    scene = Scene(air=Air(wind=(share * wind, 0, 0)), ground=surface(0.5, 0.5, rolling))
    velocity = np.random.default_rng(0).normal(0, 1, (20, 3)) * (1, 1, 0)
    assert set(simulate_many(ball, velocity, scene=scene, until="rest", tolerance=tolerance).status) == {"rest"}
