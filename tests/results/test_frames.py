import pickle
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import polars as pl
import pytest

from carom import Ball, InputError, Launch, Scene, World, simulate, simulate_many
from carom.engine.results import Events

TERMS = {
    "speed": [20.0, 30.0, 25.0],
    "elevation_deg": [10.0, 40.0, 25.0],
    "heading_deg": [0.0, 5.0, -8.0],
    "backspin_rpm": [300.0, -200.0, 0.0],
    "sidespin_rpm": [0.0, 400.0, -100.0],
}
LAUNCHES = [Launch.aimed(**dict(zip(TERMS, row, strict=True))) for row in zip(*TERMS.values(), strict=True)]
VELOCITY, SPIN = np.array([each.velocity for each in LAUNCHES]), np.array([each.spin for each in LAUNCHES])
KINDS = pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame, dict])


def named(names, vectors):
    return dict(zip(names, vectors.T, strict=True))


def cells(result):
    return [[cell.text or "" for cell in row] for row in ElementTree.fromstring(result._repr_html_()).iter("tr")]


def test_a_players_terms_serve_many_shots():
    expected = simulate_many("soccer", VELOCITY, spin=SPIN).end_position
    assert simulate_many("soccer", **TERMS).end_position == pytest.approx(expected)
    fan = simulate_many(Ball(1, 0.1), speed=10, elevation_deg=[15, 45, 75])
    assert fan.carry == pytest.approx(np.array([50, 100, 50]) / 9.81)
    assert len(simulate_many("golf", speed=10, elevation_deg=45)) == 1


def test_terms_that_one_launch_would_refuse_make_invalid_rows_without_figures():
    with pytest.warns(RuntimeWarning, match="3 of the launches"):
        shots = simulate_many("golf", speed=[10, -10, 10, 10], elevation_deg=[45, 45, 120, np.inf])
    assert shots.to_polars()["carry"].is_null().to_list() == [False, True, True, True]
    assert shots.to_pandas()["carry"].mean() == shots.carry[0]


@KINDS
def test_a_frame_goes_by_its_names(frame):
    start = np.array([(1.0, 2, 3)] * 3)
    expected = pytest.approx(simulate_many("soccer", VELOCITY, spin=SPIN, position=start).end_position)
    whole = named(["spin_x", "spin_y", "spin_z"], SPIN) | named("xyz", start) | named(["vx", "vy", "vz"], VELOCITY)
    assert simulate_many("soccer", frame(whole)).end_position == expected
    assert simulate_many("soccer", frame(dict(reversed(TERMS.items()))), position=start).end_position == expected
    velocity, spin = frame(named(["VZ0", "VY0", "VX0"], VELOCITY[:, ::-1])), frame(named(["wx", "wy", "wz"], SPIN))
    assert simulate_many("soccer", velocity, spin=spin, position=frame(named("xyz", start))).end_position == expected


@pytest.mark.parametrize("frame", [pd.DataFrame, lambda rows: pl.DataFrame(rows, orient="row")])
def test_unnamed_columns_go_in_order(frame):
    assert np.array_equal(simulate_many("golf", frame(VELOCITY)).carry, simulate_many("golf", VELOCITY).carry)


@KINDS
@pytest.mark.parametrize(
    "names", [("speed", "angle", "spin"), ("speed", "elevation_deg", "spin"), ("vx_mph", "vy_mph", "vz_mph"), "abc"]
)
def test_other_names_are_refused(frame, names):
    with pytest.raises(InputError, match=r"Can't take velocity from the columns.*carom.batch"):
        simulate_many("golf", frame(named(names, VELOCITY)))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "Give velocity, or speed"),
        ({"speed": 3}, "needs elevation_deg"),
        ({"velocity": VELOCITY, "backspin_rpm": 3}, "two ways"),
        (TERMS | {"spin": SPIN}, "not both"),
        ({"speed": [1, 2], "elevation_deg": [1, 2, 3]}, "one for each shot"),
        ({"velocity": TERMS, "speed": 3}, "twice"),
        ({"velocity": pl.LazyFrame(TERMS)}, "collect"),
    ],
)
def test_launches_that_are_unclear_are_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        simulate_many("golf", **arguments)


def test_results_keep_a_pandas_index_so_that_they_join():
    frame = pd.DataFrame(TERMS, index=[7, 3, 5])
    for shots in simulate_many("soccer", frame), simulate_many("soccer", speed=frame["speed"], elevation_deg=30):
        assert frame.join(shots.to_pandas())["carry"].tolist() == shots.carry.tolist()


def test_a_shot_is_its_path_and_shows_its_figures():
    shot = simulate(Ball(2, 0.1), Launch((3, 0, 4)), until="landing")
    path = shot.to_pandas()
    assert path["time"].iloc[[7, -1]].tolist() == [0.07, shot.flight_time]
    assert path["vz"].to_numpy() == pytest.approx(4 - 9.81 * path["time"].to_numpy())
    assert np.array_equal(shot.to_polars().to_numpy(), path.to_numpy())
    assert dict(zip(*cells(shot), strict=True))["carry"] == f"{24 / 9.81:.6g}"
    assert len(cells(shot.sample(step=1e-4))) < 20


def test_events_are_a_list_and_a_table():
    world = World(Scene(gravity=0, air=None, ground=None))
    world.add(Ball(1, 0.1, restitution=1), Launch((4, 0, 0), position=(0, 0, 0)), name="<b>light</b>")
    world.add(Ball(3, 0.1, restitution=1), Launch((0, 0, 0), position=(1, 0, 0)), name="heavy")
    hits = Events(world.run(1))
    bounces = simulate("tennis", Launch((1, 0, 3))).events
    assert isinstance(bounces, list)
    assert pickle.loads(pickle.dumps(bounces)) == bounces == list(bounces)
    hit, *rest = Events([*hits, *bounces[::-1]]).to_polars().rows(named=True)
    wanted = ("vx_before", "vx_after", "other_vx_after", "momentum_x_after", "kinetic_energy_after")
    assert [hit[name] for name in wanted] == pytest.approx([4, -2, 2, 4, 8])
    for row, event in zip(rest, bounces[::-1], strict=True):
        assert (row["kind"], row["other"], row["other_vx_after"]) == (event.kind, event.other, None)
        assert row["kinetic_energy_before"] == pytest.approx(event.before.kinetic_energy)
    assert cells(hits)[1][2] == "<b>light</b>"
    assert Events().to_polars().schema == hits.to_polars().schema
    assert list(Events().to_pandas()) == cells(Events())[0][:4] + list(hits.to_pandas())[4:]
