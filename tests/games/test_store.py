import json
import shutil
from pathlib import Path

import pygame
import pytest
from player import Player

from carom.games.shell.store import Store

FORMAT_1 = Path(__file__).parent / "fixtures/games-format-1.json"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "games.json"


def test_format_1_still_loads(path):
    """The fixture was written by Carom 0.1.0."""
    shutil.copy(FORMAT_1, path)
    with Player("pong", store=path) as player:
        assert (player.screen.setup.level.value, player.screen.match.settings.court) == (13, (5, 2))
        assert player.context.speaker.muted
    with Player("menu", store=path) as player:
        assert {
            "Best streak: Classic 4  ·  Real 9",
            "Beat level 12  ·  Longest rally 31",
            "Best round 7 of 10: corner",
            "Best run 6",
        } <= set(player.read().splitlines())
    assert path.read_bytes() == FORMAT_1.read_bytes()
    with Player("pool", store=path) as player:
        player.press(pygame.K_SPACE)
    assert json.loads(path.read_text()).items() > json.loads(FORMAT_1.read_text()).items()


def test_only_a_better_score_is_kept(tmp_path):
    path = tmp_path / "new folder/games.json"
    store = Store(path)
    assert [store.record("a", score) for score in (3, 2, 3, 5)] == [True, False, False, True]
    assert Store(path).best("a") == 5
    assert list(path.parent.iterdir()) == [path]


def test_two_windows_keep_each_others_changes(path):
    first, second = Store(path), Store(path)
    first.change("one", 1)
    first.record("a", 9)
    second.change("two", 2)
    second.record("a", 4)
    assert json.loads(path.read_text()) == {"format": 1, "best": {"a": 9}, "settings": {"one": 1, "two": 2}}


@pytest.mark.parametrize(
    ("data", "fault"),
    [
        (b"", "damaged"),
        (FORMAT_1.read_bytes()[:50], "damaged"),
        (b'{"format": 1, "settings": {"a": "\xff"}}', "damaged"),
        (b"[]", "damaged"),
        (b'{"format": 1, "x": ' + b"[" * 100_000, "damaged"),
        (b'{"format": 1, "best": {"a": "many"}}', "damaged"),
        (b'{"format": 2, "best": []}', "newer"),
    ],
    ids=["empty", "cut short", "not text", "no object", "deep", "wrong type", "newer"],
)
def test_a_file_that_cannot_be_used_is_set_aside(path, data, fault):
    for count in (1, 2):
        path.write_bytes(data)
        store = Store(path)
        store.record("a", 1)
        assert f"games.{fault}-{count}.json" in store.notice
    assert [aside.read_bytes() for aside in path.parent.glob("games.*-*.json")] == [data, data]
    assert Store(path).best("a") == 1


@pytest.mark.parametrize("name", ["folder", "file/games.json"])
def test_a_place_that_cannot_be_written_is_only_a_notice(tmp_path, name):
    (tmp_path / "folder").mkdir()
    (tmp_path / "file").touch()
    store = Store(tmp_path / name)
    store.record("a", 2)
    assert store.best("a") == 2
    assert "not being saved" in store.notice


def test_stored_settings_out_of_range_are_mended(path):
    settings = {"pong.level": 1e300, "pong.court": "Moon", "pong.bat": "wide", "pong.speed": -4}
    path.write_text(json.dumps({"format": 1, "settings": settings}))
    with Player("pong", store=path) as player:
        setup = player.screen.setup
        assert [each.value for each in (setup.level, setup.court, setup.bat, setup.speed)] == [20, "Usual", 36, 1]
