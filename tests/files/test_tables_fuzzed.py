"""Whatever is in a file, the readers give finite numbers or an error of Carom's own."""

import csv
import io
from contextlib import suppress

import numpy as np
import openpyxl
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from carom import CaromError, read_track
from carom.files.launches.reader import LaunchTable
from carom.files.tables import delimited

fuzzed = settings(max_examples=150, derandomize=True, deadline=None, database=None)
FEWEST_READ = 5
"""Of the fuzzed files. A reader that refused them all would pass every other check."""

HEADERS = [
    ["t", "x", "y"],
    ["shot", "Time (ms)", "x (px)", "y (px)", "z (px)"],
    ["frame", "x", "y", "x", "y"],
    ["speed", "angle", "heading", "spin", "spin axis", "height"],
    ["vx", "vy", "wz", "x", "y"],
    ["launch_speed", "launch_angle", "hc_x", "hc_y"],
    ["release_pos_x", "release_pos_z", "vx0", "vy0", "vz0", "spin_axis"],
]
ODD_CELLS = ["", " ", "nan", "-inf", "1e308", "1e-320", "1,234", "1.234", "(2)", "3R", "5 cm", "7px", "ms", "x", "-"]
ODD_CELLS += ['"', '""', '"a,b"', '"a\nb"', "\0", "\ufeff", "0:01.5", "2020-01-01 00:00:01", "=1", "٣", "#", "```"]
numbers = st.integers(-3, 30).map(str) | st.floats(-50, 50).map(repr)
cells = st.one_of(numbers, numbers, numbers, st.sampled_from(ODD_CELLS), st.text(max_size=4))


@st.composite
def tables(draw):
    header = draw(st.sampled_from(HEADERS))
    regular = st.lists(draw(st.sampled_from([numbers, cells])), min_size=len(header), max_size=len(header))
    row = st.one_of(regular, regular, regular, st.lists(cells, max_size=7), st.sampled_from(HEADERS))
    rows = [*draw(st.lists(row, max_size=1)), header, *draw(st.lists(row, max_size=8))]
    delimiter, ending = draw(st.sampled_from([",", ";", "\t", " ", "  ", "|"])), draw(st.sampled_from("\n\r"))
    return ending.join(map(delimiter.join, rows)).encode(draw(st.sampled_from(["utf-8", "utf-16"])))


@st.composite
def sound_tables(draw, header):
    """Numbers, whose first column counts up, and a file that holds them in one of the usual ways."""
    quarters = st.lists(st.integers(-200, 200).map(lambda count: count / 4), min_size=3, max_size=3)
    values = [[index, *row] for index, row in enumerate(draw(st.lists(quarters, min_size=3, max_size=8)))]
    delimiter, ending = draw(st.sampled_from(",;\t")), draw(st.sampled_from(["\n", "\r\n"]))
    text = ending.join(delimiter.join(map(str, row)) for row in [header, *values]) + draw(st.sampled_from(["", ending]))
    return np.array(values), text.encode(draw(st.sampled_from(["utf-8", "utf-8-sig", "utf-16"])))


def saved_workbook():
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in [["t", "x", "speed", "angle"], [0, 1, 2, 3], [1, 2, 3, 4]]:
        book.active.append(row)
    book.save(file)
    return file.getvalue()


@st.composite
def damaged(draw, files):
    content = bytearray(draw(files))
    for _ in range(draw(st.integers(0, 3))):
        start = draw(st.integers(0, len(content)))
        content[start : start + draw(st.integers(0, 2))] = draw(st.binary(max_size=2))
    return bytes(content)


@st.composite
def parquet_files(draw):
    kinds = [st.floats(), st.integers(-9, 9), cells, st.booleans(), st.dates(), st.times(), st.none(), st.binary()]
    kinds += [st.lists(st.integers(0, 1), min_size=1), st.decimals(-9, 9, places=2)]
    height, file = draw(st.integers(0, 4)), io.BytesIO()
    columns = {
        name: draw(st.lists(draw(st.sampled_from(kinds)), min_size=height, max_size=height))
        for name in draw(st.sampled_from(HEADERS))
    }
    pl.DataFrame(columns).write_parquet(file)
    return file.getvalue()


nearly_sound = damaged(sound_tables(["t", "x", "vx", "vy"]).map(lambda table: table[1]))
files = st.one_of(
    tables(), damaged(tables()), nearly_sound, damaged(st.just(saved_workbook())), parquet_files(), st.binary()
)


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzzed") / "table"


@pytest.mark.filterwarnings("error")
def test_any_file_is_a_track_or_an_error(path):
    read = set()

    @fuzzed
    @given(files, st.sampled_from([{}, {"frame_rate": 30, "pixels_per_meter": 100}, {"track": 1, "length_unit": "m"}]))
    def check(content, options):
        path.write_bytes(content)
        with suppress(CaromError):
            track = read_track(path, **options)
            assert track.positions.shape == (len(track.times), 3)
            assert np.isfinite(track.positions).all()
            assert (np.diff(track.times) >= 0).all()
            read.add(content)

    check()
    assert len(read) >= FEWEST_READ


@pytest.mark.filterwarnings("error")
def test_any_file_is_launches_or_an_error(path):
    read = set()

    @fuzzed
    @given(files)
    def check(content):
        path.write_bytes(content)
        with suppress(CaromError):
            for rows in LaunchTable(path).chunks(5):
                sound = rows.problems.is_null().to_numpy()
                assert rows.cells.height == len(rows.lines) == len(rows.velocity) == len(rows.spin)
                np.testing.assert_array_equal(np.isfinite(rows.velocity).all(axis=1), sound)
                if sound.any():
                    read.add(content)

    check()
    assert len(read) >= FEWEST_READ


@settings(fuzzed, max_examples=40)
@given(sound_tables(["t", "x", "y", "z"]))
def test_a_sound_track_is_read_exactly(path, table):
    values, content = table
    path.write_bytes(content)
    track = read_track(path)
    np.testing.assert_array_equal(np.column_stack([track.times, track.positions]), values)


@settings(fuzzed, max_examples=40)
@given(sound_tables(["shot", "vx", "vy", "vz"]))
def test_sound_launches_are_read_exactly(path, table):
    values, content = table
    path.write_bytes(content)
    velocity = np.concatenate([rows.velocity for rows in LaunchTable(path).chunks(5)])
    np.testing.assert_array_equal(velocity, values[:, 1:])


@fuzzed
@given(st.lists(st.lists(st.text('ab ,;"\n', max_size=5), min_size=3, max_size=3), min_size=1))
def test_what_the_csv_module_writes_is_split_into_the_same_cells(rows):
    rows, file = [["key", *row] for row in rows], io.StringIO()
    csv.writer(file, lineterminator="\n").writerows(rows)
    assert delimited._split(file.getvalue(), 1, ",")["cells"].to_list() == rows
