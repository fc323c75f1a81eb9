import logging
import math

import numpy as np
import pandas as pd
import polars as pl
import pytest

import carom
from carom import Air, InputError, Launch, Scene
from carom.files.batches.frames import batch

VACUUM = Scene(air=None)


def test_a_pandas_frame_keeps_its_index_types_and_columns(caplog):
    frame = pd.DataFrame(
        {"Speed (km/h)": [72, None, 36], "angle": ["45", 45, 45.0], "carry": pd.Categorical(list("aba")), 7: True},
        index=["b", "a", "b"],
    )
    before = frame.copy()
    with caplog.at_level(logging.WARNING):
        out = batch(frame, "soccer", VACUUM)
    pd.testing.assert_frame_equal(frame, before)
    pd.testing.assert_frame_equal(out[list(frame.columns)], before, check_column_type=False)
    np.testing.assert_allclose(out["carom_carry"], [400 / 9.81, math.nan, 100 / 9.81])
    assert out["status"].tolist() == ["landed", "invalid", "landed"]
    assert out["problem"].isna().tolist() == [True, False, True]
    assert caplog.messages == out.attrs["notes"][-1:] == ["Line 2: Speed (km/h) is empty."]


def test_a_polars_frame_comes_back_as_one_in_the_units_asked_for():
    frame = pl.DataFrame({"pace": [20.0], "angle": [45], "tags": [[1, 2]]})
    out = batch(frame, "soccer", VACUUM, columns={"speed": "pace"}, units="yards")
    assert out[:, :3].equals(frame)
    assert out["carry (yd)"][0] == pytest.approx(400 / 9.81 / 0.9144)
    assert out["end_velocity_x (mph)"][0] == pytest.approx(20 / math.sqrt(2) / 0.44704)
    assert batch(frame.lazy(), "soccer", columns={"speed": "pace"}).collect().height == 1


def carry_in(air):
    return carom.simulate("baseball", Launch.aimed(45, 30), Scene(air=air)).carry


@pytest.mark.parametrize(
    ("columns", "airs"),
    [
        ({"Air Density (g/L)": [0.95, None, 0.95]}, [Air(density=0.95), Air(), Air(density=0.95)]),
        (
            {"Temp (F)": [95, 32], "Humidity": [80, 0]},
            [Air.at(temperature_c=35, humidity=0.8), Air.at(temperature_c=0)],
        ),
        ({"altitude_ft": [5000]}, [Air.at(altitude=1524)]),
        ({"Air Pressure (hPa)": [810.6]}, [Air(density=0.8 * 1.2048)]),
        ({"altitude": [2000], "Barometric Pressure (hPa)": [1013]}, [Air.at(altitude=2000)]),
        ({"headwind (m/s)": [5, -5]}, [Air(wind=(-5, 0, 0)), Air(wind=(5, 0, 0))]),
        ({"Pressure (psi)": [12]}, [Air()]),
        ({"Temp (of ball)": [12], "Temperature": ["n/a"]}, [Air()]),
    ],
)
def test_each_row_flies_in_its_own_air(columns, airs):
    frame = pl.DataFrame(columns).with_columns(speed=45, angle=30)
    np.testing.assert_allclose(batch(frame, "baseball")["carry"], list(map(carry_in, airs)), atol=0.01)
    np.testing.assert_allclose(batch(frame, "baseball", row_air=False)["carry"], carry_in(Air()), atol=0.01)


def test_air_that_cannot_be_read_makes_a_bad_row():
    out = batch(pl.DataFrame({"speed": 9, "angle": 5, "temp": ["2", "3", "-", "hot", "99"]}), "soccer")
    assert out["status"].to_list() == ["landed"] * 3 + ["invalid"] * 2


def test_what_a_row_does_not_say_of_its_air_is_the_scenes():
    scene = Scene(air=Air.at(altitude=1600, temperature_c=5, wind=(3, 0, 0)))
    out = batch(pl.DataFrame({"speed": 45, "angle": 30, "temperature": 30}), "baseball", scene)
    assert out["carry"][0] == pytest.approx(carry_in(Air.at(altitude=1600, temperature_c=30, wind=(3, 0, 0))), abs=0.01)


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        ([[20, 45]], "data frame, but is a list"),
        ("shots.csv", "takes a data frame"),
        (pd.DataFrame([[1, 2, 3]], columns=["speed", "angle", "angle"]), "two columns of one name"),
        (pl.DataFrame({"speed": [-1], "angle": [5]}), "No row of the frame"),
    ],
)
def test_what_is_no_frame_of_launches_is_refused(frame, message):
    with pytest.raises(InputError, match=message):
        batch(frame, "soccer")


@pytest.mark.parametrize(
    "index",
    [
        pd.Index([0, 500, 1000], name="t_ms"),
        pd.to_timedelta([0, 0.5, 1], unit="s").rename("time"),
        pd.date_range("2024-05-02", periods=3, freq="500ms", tz="Europe/Oslo", name="timestamp"),
    ],
)
def test_a_track_may_have_its_times_in_a_frames_index(index):
    track = carom.read_track(pd.DataFrame({"x (cm)": [0, 50, 100], "y (cm)": [10, 90, 10]}, index=index))
    np.testing.assert_allclose(track.times, [0, 0.5, 1])
    np.testing.assert_allclose(track.positions, [[0, 0, 0.1], [0.5, 0, 0.9], [1, 0, 0.1]])


def test_a_frame_with_numbered_columns_is_read_by_those_numbers_alone():
    frame = pd.DataFrame([[20, 45]])
    assert batch(frame, "soccer", VACUUM, columns={"speed": 0, "elevation": 1})["carry"][0] == pytest.approx(400 / 9.81)
    with pytest.raises(InputError, match="no column for elevation"):
        batch(frame, "soccer", columns={"speed": 1, "elevation": 2})


def test_a_fit_takes_a_frames_axes_by_name():
    times = np.linspace(0, 0.6, 20)
    frame = pd.DataFrame({"Z": 2 + 4 * times - 9.81 / 2 * times**2, "X": 3 * times})
    assert carom.fit("soccer", times, frame, scene=VACUUM).launch.velocity == pytest.approx([3, 0, 4], abs=1e-4)


def test_one_launch_from_many_terms_points_to_simulate_many():
    with pytest.raises(InputError, match="simulate_many"):
        Launch.aimed(pd.Series([20, 25]), 30)
