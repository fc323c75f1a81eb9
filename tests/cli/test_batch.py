import csv
import math
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import openpyxl
import polars as pl
import pytest
from command_line import as_json, printed, refusal, run

import carom
from carom.files.batches import runner

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def results(content, flags=""):
    Path("in.csv").write_text(content, encoding="utf-8")
    printed(f"batch in.csv -o out.csv {flags}")
    with open("out.csv", newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def random_launches(rows):
    random = np.random.default_rng(1)
    velocity, spin = random.uniform(3, 20, (rows, 3)), random.normal(0, 20, (rows, 3))
    return pl.DataFrame(np.hstack([velocity, spin]), schema=["vx", "vy", "vz", "wx", "wy", "wz"])


def test_shots_in_a_vacuum_are_parabolas():
    rows = results("speed (km/h),angle\n72,30\n36,45\n", "--vacuum")
    for row, speed, angle in zip(rows, (20, 10), np.radians([30, 45]), strict=True):
        assert row["status"] == "landed"
        assert float(row["carry"]) == pytest.approx(speed**2 * math.sin(2 * angle) / 9.81)
        assert float(row["apex"]) == pytest.approx((speed * math.sin(angle)) ** 2 / (2 * 9.81))
        assert float(row["end_velocity_z"]) == pytest.approx(-speed * math.sin(angle))


@pytest.mark.parametrize(
    ("content", "flags"),
    [("speed,angle\n0,0", "--height 2m"), ("speed,angle,height (cm)\n0,0,200", ""), ("speed,angle,z\n0,0,2.1", "")],
)
def test_a_height_is_of_the_underside_and_z_of_the_centre(content, flags):
    (row,) = results(content, f"--vacuum --radius 0.1 {flags}")
    assert float(row["flight_time"]) == pytest.approx(math.sqrt(2 * 2 / 9.81))


def test_until_a_time_and_until_rest():
    (row,) = results("vx,vy,vz\n3,0,20", "--vacuum --until 500ms")
    assert (row["status"], float(row["end_time"]), float(row["end_position_x"])) == ("time", 0.5, pytest.approx(1.5))
    (row,) = results("vx,vy,vz\n3,0,2", "--until rest")
    assert (row["status"], float(row["end_velocity_x"])) == ("rest", 0)
    assert float(row["end_position_x"]) > float(row["landing_position_x"]) > 0


def test_own_columns_are_kept_and_never_become_formulas():
    (row,) = results("id;Carry;status;note;speed;angle;heading\n007;12,50;ok;=1+1;20,0;30;-5\n")
    assert list(row.values())[:7] == ["007", "12,50", "ok", "'=1+1", "20,0", "30", "-5"]
    assert row["carom_status"] == "landed"
    assert float(row["carom_carry"]) > 0


def test_bad_rows_are_marked_and_the_rest_go_on():
    rows = results("speed,angle,z\n20,30,0\n\nfast,30,1\n20,30,-1\n20,30,1\n")
    assert [(row["line"], row["status"], bool(row["carry"])) for row in rows] == [
        ("2", "landed", True),
        ("4", "invalid", False),
        ("5", "invalid", False),
        ("6", "landed", True),
    ]
    assert "inside the ground" in rows[2]["problem"]
    assert "Line 4: speed is 'fast'" in run("batch in.csv").err
    summary = as_json("batch in.csv")
    assert (summary["rows"], summary["status"]) == (4, {"landed": 2, "invalid": 2})
    assert [problem["line"] for problem in summary["problems"]] == [4, 5]
    assert summary["carry"]["mean"] == pytest.approx((float(rows[0]["carry"]) + float(rows[3]["carry"])) / 2)


@pytest.mark.parametrize("source", ["in.csv", "in.parquet"])
@pytest.mark.parametrize("target", ["out.csv", "out.parquet"])
def test_results_are_those_of_simulate_many_in_any_format_and_chunk(monkeypatch, source, target):
    monkeypatch.setattr(runner, "_FLIGHTS_AT_ONCE", 64)
    launches = random_launches(200)
    launches.write_csv("in.csv")
    launches.write_parquet("in.parquet")
    printed(f"batch {source} -o {target} --ball tennis --threads 2")
    written = pl.read_csv(target) if target.endswith("csv") else pl.read_parquet(target)
    shots = carom.simulate_many("tennis", launches[:, :3].to_numpy(), spin=launches[:, 3:].to_numpy())
    assert written[:, :6].equals(launches)
    np.testing.assert_array_equal(written["carry"], shots.carry)
    np.testing.assert_array_equal(written["end_position_y"], shots.end_position[:, 1])


def test_a_workbook():
    book = openpyxl.Workbook()
    for row in [["Lesson 3"], [], ["Speed", "Angle"], ["mph", "deg"], [50, 45]]:
        book.active.append(row)
    book.save("in.xlsx")
    printed("batch in.xlsx --vacuum -o out.csv")
    (row,) = pl.read_csv("out.csv").to_dicts()
    assert (row["Speed [mph]"], row["line"]) == (50, 5)
    assert row["carry"] == pytest.approx((50 * 0.44704) ** 2 / 9.81)


def test_a_workbook_out_has_numbers_as_numbers_and_text_as_text():
    texts = ["=1+1", "{=1+1}", "https://a.example", "007", "1234567890123456789"]
    Path("in.csv").write_text("=id,speed,angle\n" + "".join(f"{text},20,45\n" for text in texts) + "bad,,45")
    printed("batch in.csv --vacuum --units imperial -o out.xlsx")
    header, *rows, bad = openpyxl.load_workbook("out.xlsx").active.rows
    assert [cell.value for cell in header[:6]] == ["=id", "speed", "angle", "line", "status", "carry (ft)"]
    assert [(row[0].value, row[0].data_type, row[0].hyperlink) for row in rows] == [(t, "s", None) for t in texts]
    assert (rows[0][1].value, rows[0][5].value) == (20, pytest.approx(400 / 9.81 / 0.3048))
    assert (bad[4].value, bad[5].value) == ("invalid", None)
    assert sorted(os.listdir()) == ["in.csv", "out.xlsx"]


def test_a_wide_table_is_written_whole():
    others = [f"c{index}" for index in range(1986)]
    cells = [str(index) for index in range(1988)]
    (row,) = results(",".join(["speed", "angle", *others]) + "\n" + ",".join(cells))
    assert (list(row.values())[:1988], row["status"]) == (cells, "landed")


def test_groups_have_the_mean_and_spread_of_their_rows_over_all_chunks(monkeypatch):
    monkeypatch.setattr(runner, "_FLIGHTS_AT_ONCE", 7)
    launches = random_launches(40).with_columns(Club=pl.Series(["7i", "$PW$", "7i", None] * 10))
    launches.write_csv("in.csv")
    groups = as_json("batch in.csv --vacuum --group club --plot out.svg")["groups"]
    assert {label: group["shots"] for label, group in groups.items()} == {"7i": 20, "$PW$": 10, "": 10}
    _, sideways, up = launches.filter(Club="7i")[:, :3].to_numpy().T
    left = sideways * 2 * up / 9.81
    expected = {"min": left.min(), "mean": left.mean(), "max": left.max(), "sd": left.std(ddof=1)}
    assert groups["7i"]["left"] == pytest.approx(expected)
    assert "$PW$: " in Path("out.svg").read_text().replace("\\", "")
    assert f"{left.mean():.1f}" in printed("batch in.csv --vacuum --group club")


def test_the_flags_overrule_a_rows_air_and_fill_in_the_rest():
    content = "speed,angle,air_density,temperature\n30,30,0.5,35"
    for flags, same in [
        ("--altitude 2000", "--altitude 2000 --temperature 35"),
        ("--temperature 5", "--temperature 5"),
    ]:
        (own,), (plain,) = results(content, flags), results("speed,angle\n30,30", same)
        assert float(own["carry"]) == pytest.approx(float(plain["carry"]), abs=0.01)
    assert results(content, "--no-row-air")[0]["carry"] == results("speed,angle\n30,30")[0]["carry"]


def test_a_table_without_spin_is_doubted_until_it_is_given_one():
    (given,) = results("speed,angle,heading,backspin\n60,12,20,2500", "--ball golf")
    assert "--backspin" in refusal("batch in.csv --ball golf --backspin typical")
    (shared,) = results("speed,angle,heading\n60,12,20", "--ball golf --backspin 2500")
    assert float(shared["end_position_y"]) == pytest.approx(float(given["end_position_y"]))
    bare, typical = as_json("batch in.csv --ball golf"), as_json("batch in.csv --ball golf --backspin typical")
    assert "no spin" in bare["notes"][-1]
    assert "no spin" not in " ".join(typical["notes"])
    assert typical["carry"]["mean"] > 1.2 * bare["carry"]["mean"]


def test_the_examples_read():
    assert as_json("batch", EXAMPLES / "free-kicks.csv")["status"] == {"landed": 6}
    assert carom.read_track(EXAMPLES / "throw.csv").planar


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("-o in.csv", "would replace in.csv"),
        ("-o out.docx", "must end in .csv"),
        ("-o absent/out.csv", "folder does not exist"),
        ("-o out.csv --until reset", "Did you mean 'rest'"),
        ("-o out.csv --threads 0", "threads must be"),
        ("-o out.csv --tolerance 0", "must be positive"),
        ("-o out.csv --column speed", "--column must be like"),
        ("-o out.csv --column speed=note", "See line 2: note is 'fine'"),
        ("-o out.csv --statcast pitches", "which Statcast's pitches need"),
        ("-o out.csv --group notes", "Did you mean 'note'"),
        ("-o out.csv --plot out.doc", "must end in .png"),
        ("-o out.xlsx --backspin typical", "Give it in rpm"),
        ("-o out.csv --height 1", "Leave out --height"),
    ],
)
def test_a_refusal_leaves_no_file(flags, message):
    Path("in.csv").write_text("speed,angle,z,note\n20,30,1,fine\n")
    assert message in refusal(f"batch in.csv {flags}")
    assert os.listdir() == ["in.csv"]


@pytest.mark.skipif(os.name != "posix", reason="needs SIGINT")
def test_ctrl_c_leaves_no_file():
    random_launches(500_000).write_parquet("in.parquet")
    command = [sys.executable, "-m", "carom", "batch", "in.parquet", "--until", "rest", "-o", "out.csv"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        while process.poll() is None and not any(path.stat().st_size for path in Path().glob(".carom-*")):
            time.sleep(0.02)
        process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.communicate()[1]
    assert process.returncode == 130
    assert os.listdir() == ["in.parquet"]


def test_a_cluster_gives_the_local_results_even_if_it_loses_a_worker(monkeypatch):
    distributed = pytest.importorskip("distributed")
    random_launches(6000).write_csv("in.csv")
    printed("batch in.csv --until 0.5 -o local.csv")
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(**options) as cluster:
        submit, lost = distributed.cfexecutor.ClientExecutor.submit, []

        def submit_and_lose_a_worker(executor, *task):
            future = submit(executor, *task)
            if not lost:
                lost.append(cluster.workers[0].pid)
                os.kill(lost[0], signal.SIGTERM)
            return future

        monkeypatch.setattr(distributed.cfexecutor.ClientExecutor, "submit", submit_and_lose_a_worker)
        printed("batch in.csv --until 0.5 -o remote.csv --scheduler", cluster.scheduler_address)
    assert lost
    assert Path("remote.csv").read_bytes() == Path("local.csv").read_bytes()


def test_a_cluster_without_workers_is_refused(monkeypatch):
    distributed = pytest.importorskip("distributed")
    monkeypatch.setattr("carom.cli.batch._CONNECT_SECONDS", 2)
    random_launches(1).write_csv("in.csv")
    with distributed.LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address=None) as cluster:
        assert "has no workers" in refusal("batch in.csv --scheduler", cluster.scheduler_address)
