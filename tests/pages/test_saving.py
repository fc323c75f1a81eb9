"""Writing and showing pages."""

import tempfile
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

import carom
from carom import InputError, Launch, plots

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture
def shot():
    return carom.simulate("soccer", Launch.aimed(20, 30))


@pytest.mark.parametrize("scene", sorted(EXAMPLES.glob("*.toml")), ids=lambda path: path.stem)
def test_a_page_is_one_small_file_and_leaves_its_world_alone(scene, tmp_path):
    world = carom.read_scene(scene)
    plots.save_page(world, tmp_path / "a.html", until=1)
    assert [path.stat().st_size < 1e6 for path in tmp_path.iterdir()] == [True]
    assert world.time == 0


@pytest.mark.parametrize(
    ("name", "options", "words"),
    [
        ("a.png", {}, "must end in .html"),
        ("missing/a.html", {}, "missing"),
        ("a.html", {"views": ["sid"]}, "side"),
        ("a.html", {"labels": ["a", "b"]}, "one for each"),
        ("a.html", {"title": 3}, "title"),
        ("a.html", {"units": "furlongs"}, "units"),
        ("a.html", {"until": "soon"}, "until"),
    ],
)
def test_bad_input_is_named_and_writes_nothing(shot, tmp_path, name, options, words):
    with pytest.raises(InputError, match=words):
        plots.save_page(shot, tmp_path / name, **options)
    assert list(tmp_path.iterdir()) == []


def test_too_many_shots_are_refused(shot, tmp_path):
    with pytest.raises(InputError, match="100 shots"):
        plots.save_page([shot] * 101, tmp_path / "a.html")


def test_show_opens_the_browser_or_says_where_the_page_is(shot, tmp_path, monkeypatch, capsys):
    opened = []
    monkeypatch.setattr("webbrowser.open", opened.append)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    shot.show(title="Mine")
    (path,) = tmp_path.glob("*/*.html")
    assert opened == [path.as_uri()]
    assert "<title>Mine</title>" in path.read_text("utf-8")
    assert str(path) in capsys.readouterr().err


def test_show_puts_a_working_page_in_a_notebook(visit, tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    code = f"import carom\ncarom.read_scene({str(EXAMPLES / 'collision.toml')!r}).show(until=2)"
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code)])
    NotebookClient(notebook, timeout=120).execute()
    (output,) = notebook.cells[0].outputs
    (tmp_path / "a.html").write_text(f"<meta charset=utf-8>{output.data['text/html']}", "utf-8")
    frame = visit(tmp_path / "a.html", ready="iframe").page.frame_locator("iframe")
    frame.get_by_role("button", name="Side").click()
    frame.get_by_role("button", name="light hits heavy").click()
    assert "Total momentum is kept" in frame.locator("main").inner_text()
