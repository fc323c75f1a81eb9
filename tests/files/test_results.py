import csv

import polars as pl
import pytest

from carom import InputError
from carom.files.tables.writer import write_table


def test_text_never_becomes_a_formula_and_numbers_stay_numbers(tmp_path):
    risky = ["=1+1", "+cmd", "-2+3", "@SUM(A1)", " =1", "\t=1", "-inf"]
    harmless = ["-12.5", "-1,5", "+3", "-1e-05", "-", "a=b", "plain"]
    frame = pl.DataFrame({"=name": risky + harmless}).with_columns(kind=pl.nth(0).cast(pl.Categorical), n=-1.5)
    write_table(tmp_path / "out.csv", [frame.head(3), frame.slice(3)])
    with (tmp_path / "out.csv").open(newline="") as file:
        header, *rows = csv.reader(file)
    assert header == ["'=name", "kind", "n"]
    assert rows == [[text, text, "-1.5"] for text in [f"'{text}" for text in risky] + harmless]


def test_parquet_stores_text_as_numbers_only_if_nothing_is_lost(tmp_path):
    first = pl.DataFrame({"count": ["1"], "size": ["2"], "code": ["3"], "long": ["4"], "typed": ["5"]})
    second = pl.DataFrame([["-6", "0.5", "007", "9" * 20, "6"]], schema=first.schema, orient="row")
    write_table(tmp_path / "out.parquet", [first, second], untyped=first.columns[:-1])
    assert pl.read_parquet(tmp_path / "out.parquet").rows() == [
        (1, 2.0, "3", "4", "5"),
        (-6, 0.5, "007", "9" * 20, "6"),
    ]
    assert [path.name for path in tmp_path.iterdir()] == ["out.parquet"]


@pytest.mark.parametrize("name", ["out.csv", "out.parquet"])
def test_an_interruption_leaves_the_old_file_alone(tmp_path, name):
    def frames():
        yield pl.DataFrame({"a": [1]})
        raise KeyboardInterrupt

    (tmp_path / name).write_text("old")
    with pytest.raises(KeyboardInterrupt):
        write_table(tmp_path / name, frames())
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_what_cannot_be_written_is_refused(tmp_path):
    with pytest.raises(InputError, match="must end in"):
        write_table(tmp_path / "out.doc", [])
    with pytest.raises(InputError, match=r"Write a \.parquet"):
        write_table(tmp_path / "out.csv", [pl.DataFrame({"a": [[1, 2]]})])
