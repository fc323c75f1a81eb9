"""The Galton board, run without a screen."""

import runpy
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pygame
from soak.piles import deepest_pair

galton = SimpleNamespace(**runpy.run_path(str(Path(__file__).parents[2] / "examples" / "galton.py")))


def test_the_loop_pours_until_it_is_paused(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    idle, space = pygame.Event(pygame.USEREVENT), pygame.Event(pygame.KEYDOWN, key=pygame.K_SPACE)
    script = iter([*[idle] * 29, space, *[idle] * 10, pygame.Event(pygame.QUIT)])
    monkeypatch.setattr(pygame.display, "flip", lambda: pygame.event.post(next(script)))
    monkeypatch.setattr(pygame, "Clock", lambda: SimpleNamespace(tick=lambda rate: 16))
    board = galton.main(40)
    pygame.display.quit()
    assert (board.world.time, board.poured) == (0.5, 40)


def test_the_balls_come_to_rest_in_a_bell():
    board = galton.Board(600, seed=1)
    for _ in range(30 * 60):
        board.update()
    landed = board.landed()
    assert board.world.status == "rest"
    assert len(landed) >= 597  # one may balance on a peg
    assert deepest_pair(board.world.positions, galton.RADIUS) < 0.05
    assert abs(landed.mean()) < 4 * landed.std() / np.sqrt(len(landed))
    assert 0.58 < np.mean(np.abs(landed) < landed.std()) < 0.78  # 0.68 in a normal distribution
