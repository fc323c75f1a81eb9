"""The web pinball example."""

import runpy
from pathlib import Path

import pytest
from visitor import PHONE

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture
def game(tmp_path, monkeypatch):
    monkeypatch.setattr("sys.argv", ["pinball_web.py", str(tmp_path / "play.html")])
    runpy.run_path(str(EXAMPLES / "pinball_web.py"))
    return tmp_path / "play.html"


def test_it_is_short():
    sources = [(EXAMPLES / name).read_text("utf-8") for name in ("pinball.html", "pinball_web.py")]
    assert sum(len(source.splitlines()) for source in sources) < 200


def test_a_flipper_swings_and_a_launch_scores(visit, game):
    page = visit(game, PHONE, ready="text=Ball 1 of 3")
    resting = page.picture()
    page.page.keyboard.down("ArrowLeft")
    page.page.wait_for_function("old => document.querySelector('canvas').toDataURL() !== old", arg=resting)
    page.page.keyboard.up("ArrowLeft")
    page.page.get_by_role("button", name="launch").tap()
    page.page.wait_for_function("!document.querySelector('output').value.startsWith('0 · Ball 1')")
    assert page.fits()
