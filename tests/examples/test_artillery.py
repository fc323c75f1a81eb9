"""The tutorial's game, played without a screen."""

import re
import runpy
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pygame
import pytest

from carom import Air, set_down

ROOT = Path(__file__).parents[2]
SOURCE = ROOT / "examples" / "artillery.py"
artillery = SimpleNamespace(**runpy.run_path(str(SOURCE)))


def play_shot(duel, dt=1 / 60):
    duel.fire()
    for _ in range(round(60 / dt)):
        if not duel.world.names:
            return
        duel.update(dt)
    pytest.fail("The shell never went off.")


@pytest.mark.parametrize("leave", [pygame.Event(pygame.QUIT), pygame.Event(pygame.KEYDOWN, key=pygame.K_ESCAPE)])
def test_the_loop_fires_on_space_and_passes_the_turn(leave, monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    script = iter([pygame.Event(pygame.KEYDOWN, key=pygame.K_SPACE), *[pygame.Event(pygame.USEREVENT)] * 40, leave])
    monkeypatch.setattr(pygame.display, "flip", lambda: pygame.event.post(next(script)))
    monkeypatch.setattr(pygame, "Clock", lambda: SimpleNamespace(tick=lambda rate: 250))
    duel = artillery.main(seed=3)
    colours = np.unique(pygame.surfarray.array2d(pygame.display.get_surface()))
    pygame.display.quit()
    assert duel.headline().startswith("Blue")
    assert duel.blast is not None
    assert len(colours) > 100


def test_a_shot_ends_in_the_same_place_at_any_frame_rate():
    duels = [artillery.Duel(seed=3) for _ in range(3)]
    for duel, dt in zip(duels, (1 / 144, 1 / 60, 0.5), strict=True):
        play_shot(duel, dt)
    assert duels[0].blast.tolist() == duels[1].blast.tolist() == duels[2].blast.tolist()


def test_the_wind_carries_the_shell():
    reach = []
    for wind in (-8, 8):
        duel = artillery.Duel(seed=3)
        duel.world.set(air=Air(wind=(wind, 0, 0)))
        duel.fire()
        duel.update(2.0)
        reach.append(duel.world.state("shell").position[0])
    assert reach[1] > reach[0] + 1


def test_shelling_yourself_digs_a_crater_and_loses_the_duel():
    duel = artillery.Duel(seed=1)
    red, blue = duel.tanks
    red.angle, red.speed, blue.angle, blue.speed = 90, 8, 30, 40
    world, before = duel.world, set_down(artillery.SHELL, red.x + 2, 0, duel.world)
    for _ in range(5):
        duel.world.set(air=Air())
        play_shot(duel)
    assert duel.headline() == "Blue wins!"
    assert blue.health == 100
    assert duel.world is world
    assert set_down(artillery.SHELL, red.x + 2, 0, world)[2] < before[2] - 0.1


@pytest.mark.parametrize("seed", range(5))
def test_wild_shots_all_go_off_and_stay_in_the_plane(seed):
    duel = artillery.Duel(seed)
    for _ in range(12):
        duel.tanks[0].angle, duel.tanks[0].speed = duel.random.uniform((20, 8), (160, 30))
        play_shot(duel, dt=0.25)
        assert duel.blast[1] == 0


def test_the_tutorial_quotes_the_file():
    page = (ROOT / "docs" / "tutorial.md").read_text(encoding="utf-8")
    lines = [line.strip() for line in SOURCE.read_text(encoding="utf-8").splitlines()]
    quotes = re.findall(r":\n\n```text\n(.*?)```", page, flags=re.DOTALL)
    assert len(quotes) == 2
    for quote in quotes:
        assert "\n".join(line.strip() for line in quote.splitlines()) in "\n".join(lines)
    assert len(lines) < 200
