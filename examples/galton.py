"""A Galton board, whose balls pile up into a bell curve. Run it with: python galton.py [BALLS]"""

import sys
from contextlib import suppress

import numpy as np
import pygame

import carom

WIDTH, HEIGHT, MARGIN = 760, 760, 44  # pixels
RADIUS, ROWS, BINS = 0.01, 12, 21
BEAD = carom.Ball(mass=0.01, radius=RADIUS, restitution=0.3, friction=0.3)
WOOD = carom.Surface(restitution=0.45, friction=0.3, rolling=0.02)
HELP = "Space: pause     N: again     Esc: quit"


class Board:
    """Everything is in the plane y = 0, so the balls stay in it. A board for more balls is larger."""

    def __init__(self, count=2000, seed=None):
        self.count, self.random, self.poured = count, np.random.default_rng(seed), 0
        size = max(count / 2000, 1) ** 0.5
        self.pitch, self.rim = 0.1 * size, 1.35 * size  # a bin's width and height, in metres
        self.side, self.spout = BINS * self.pitch / 2, self.rim + (0.8 * ROWS + 1.3) * self.pitch
        self.pegs = [
            ((column - (BINS - 1 - row % 2) / 2) * self.pitch, self.rim + (0.8 * row + 0.6) * self.pitch)
            for row in range(ROWS)
            for column in range(BINS - row % 2)
        ]
        self.peg_radius = 0.22 * self.pitch
        self.dividers = np.linspace(-self.side, self.side, BINS + 1)
        solids = [carom.Capsule((x, 0, z), (x, 0, z), self.peg_radius, surface=WOOD) for x, z in self.pegs]
        solids += [carom.Capsule((x, 0, 0), (x, 0, self.rim), 0.004, surface=WOOD) for x in self.dividers[1:-1]]
        solids += [carom.Plane((sign * self.side, 0, 0), (-sign, 0, 0), surface=WOOD) for sign in (-1, 1)]
        self.world = carom.World(carom.Scene(air=None, ground=WOOD, solids=solids))
        self.nozzles = (np.arange(round(2 * size)) - (round(2 * size) - 1) / 2) * 3.5 * RADIUS

    def update(self):
        """Pour a few balls, and move on by a frame."""
        for x in self.nozzles[: self.count - self.poured]:
            place = (x + self.random.uniform(-0.7, 0.7) * RADIUS, 0, self.spout)
            with suppress(carom.InputError):  # another ball is in the way
                self.world.add(BEAD, carom.Launch((0, 0, -1.5), position=place))
                self.poured += 1
        self.world.advance(1 / 60)

    def landed(self):
        """How far from the middle each ball in a bin is."""
        places = self.world.positions
        return places[(places[:, 2] < self.rim) & (np.abs(self.world.velocities[:, 2]) < 0.2), 0]

    def bell_curve(self, landed):
        """The normal distribution with their mean and spread, as the height of balls that cover 3/4 of a bin."""
        xs, spread = np.linspace(-self.side, self.side, 120), landed.std()
        area = len(landed) * np.pi * RADIUS**2 / 0.75
        return xs, area / (spread * np.sqrt(2 * np.pi)) * np.exp(-0.5 * ((xs - landed.mean()) / spread) ** 2)


class View:
    def __init__(self, board):
        self.board, self.scale = board, (HEIGHT - 2 * MARGIN) / board.spout
        self.font, self.backdrop = pygame.Font(None, 26), pygame.Surface((WIDTH, HEIGHT))
        self.backdrop.fill("#10172a")
        for centre in self.pixels(*np.transpose(board.pegs)):
            pygame.draw.aacircle(self.backdrop, "#8792a8", centre, board.peg_radius * self.scale)
        for x in board.dividers:
            top = board.spout if abs(x) == board.side else board.rim
            pygame.draw.line(self.backdrop, "#56617a", *self.pixels([x, x], [0, top]), 2)
        pygame.draw.line(self.backdrop, "#56617a", *self.pixels([-board.side, board.side], [0, 0]), 2)
        self.beads = [pygame.Surface((8, 8), pygame.SRCALPHA) for _ in range(6)]
        for shade, bead in enumerate(self.beads):  # in layers, by when they were poured
            pygame.draw.aacircle(bead, pygame.Color("#ffd27a").lerp("#ff6b5e", shade / 5), (4, 4), RADIUS * self.scale)

    def pixels(self, xs, zs, inset=0):
        across, down = WIDTH / 2 + np.multiply(xs, self.scale), HEIGHT - MARGIN - np.multiply(zs, self.scale)
        return (np.column_stack([across, down]) - inset).round().tolist()

    def draw(self, screen):
        board, landed = self.board, self.board.landed()
        screen.blit(self.backdrop, (0, 0))
        corners = self.pixels(*board.world.positions[:, ::2].T, inset=4)
        screen.fblits([(self.beads[6 * order // board.count], corner) for order, corner in enumerate(corners)])
        caption = f"{len(landed):,} of {board.count:,} balls have landed."
        if len(landed) >= 100:
            pygame.draw.aalines(screen, "#5ec8ff", False, self.pixels(*board.bell_curve(landed)))
            caption += " The blue line is a bell curve."
        for words, y in (caption, MARGIN / 2), (HELP, HEIGHT - MARGIN / 2):
            text = self.font.render(words, True, "#e9edf5")
            screen.blit(text, text.get_rect(center=(WIDTH / 2, y)))


def main(count=2000):
    pygame.font.init()
    pygame.display.set_caption("Galton board")
    screen, clock = pygame.display.set_mode((WIDTH, HEIGHT)), pygame.Clock()
    view, paused = View(Board(count)), False
    while True:
        for event in pygame.event.get():
            key = event.key if event.type == pygame.KEYDOWN else None
            if event.type == pygame.QUIT or key == pygame.K_ESCAPE:
                return view.board
            paused ^= key == pygame.K_SPACE
            if key == pygame.K_n:
                view = View(Board(count))
        if not paused:
            view.board.update()
        view.draw(screen)
        pygame.display.flip()
        clock.tick(60)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:2]))
