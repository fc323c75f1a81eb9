"""Pinball, on the table in pinball.toml. Run it with: python pinball.py"""

from functools import cache
from pathlib import Path

import numpy as np
import pygame

import carom
from carom.plots import outlines

WIDTH, HEIGHT, SCALE = 440, 780, 660  # pixels, and pixels to the metre
FLIPPERS = {"left": 1, "right": -1}  # the sense in which each rises
STROKE, RISE, FALL = 58, 24, 12  # in degrees, and rad/s each way
POINTS = {"bumper": 100, "sling": 10, "target": 500}
BONUS = 3000  # for all the targets
COLOURS = {"bumper": "#ff6b9d", "sling": "#6ee7a8", "target": "#ffd24d", "gate": "#5ec8ff", "plunger": "#ff6b5e"}
COLOURS |= dict.fromkeys(FLIPPERS, "#f4f6fb")
HELP = "Left, Right: flippers    Space: launch    N: new game"


def kind_of(name):
    return name.partition("-")[0]


class Pinball:
    """The rules. Carom moves everything, and nothing here draws."""

    def __init__(self):
        self.world = carom.read_scene(Path(__file__).with_name("pinball.toml"))
        self.ball, self.start = self.world.ball("ball"), self.world.state("ball").position
        self.targets = [solid for solid in self.world.scene.solids if kind_of(solid.name) == "target"]
        self.raised, self.lit = dict.fromkeys(FLIPPERS, False), {}
        self.score, self.balls, self.standing, self.pull, self.in_lane = 0, 3, len(self.targets), 0.0, True
        self.world.kick("ball", (0, 0, 0))

    def flip(self, name, raised):
        """Swing a flipper from wherever it is to one of its stops."""
        sense, self.raised[name] = FLIPPERS[name], raised
        to_go = (STROKE if raised else 0) - sense * self.world.pose(name).rotation_deg[2]
        self.world.turn(name, (0, 0, sense * (RISE if raised else -FALL)), by_deg=abs(to_go))

    def update(self, dt, left=False, right=False, pulling=False):
        for name, pressed in ("left", left), ("right", right):
            if pressed != self.raised[name]:
                self.flip(name, pressed)
        if self.pull and not pulling and self.in_lane:
            self.world.kick("ball", (0, 2 + 1.2 * self.pull, 0))
        self.pull = min(self.pull + dt, 1) if pulling else 0
        for event in self.world.advance(dt):
            self.follow(event)

    def follow(self, event):
        if event.other == "lane":
            self.in_lane = event.kind == "enter"
        elif event.other == "drain":
            self.balls -= 1
            if self.balls:
                self.world.add(self.ball, carom.Launch((0, 0, 0), position=self.start), name="ball")
                self.in_lane = True
        elif event.kind == "bounce":
            self.score += POINTS.get(kind_of(event.other), 0)
            self.lit[event.other] = event.time + 0.12
        elif event.kind == "break":
            self.standing -= 1
            if not self.standing:
                self.score, self.standing = self.score + BONUS, len(self.targets)
                for target in self.targets:
                    self.world.add_solid(target)

    def headline(self):
        return f"{self.score:,}      Ball {4 - self.balls} of 3" if self.balls else f"Game over: {self.score:,}"


def pixel(point):
    return pygame.Vector2(WIDTH / 2 + (point[0] - 0.02) * SCALE, HEIGHT - 30 - point[1] * SCALE)


def polygons(solid, pose=None):
    return [[pixel(point) for point in path] for outline in outlines(solid, "top", pose) for path in outline.paths]


still_polygons = cache(polygons)


def draw(screen, fonts, game):
    screen.fill("#141a2b")
    for solid in game.world.scene.solids:
        kind = kind_of(solid.name)
        is_lit = kind in POINTS and game.lit.get(solid.name, 0) > game.world.time
        colour = "white" if is_lit else COLOURS.get(kind, "#66739a")
        for corners in polygons(solid, game.world.pose(kind)) if kind in FLIPPERS else still_polygons(solid):
            pygame.draw.polygon(screen, colour, corners)
            pygame.draw.aalines(screen, colour, True, corners)
    for centre in game.world.positions:
        pygame.draw.aacircle(screen, "#aeb8c8", pixel(centre), game.ball.radius * SCALE)
        pygame.draw.aacircle(screen, "white", pixel(centre + np.array([-0.004, 0.004, 0])), 3)
    pygame.draw.line(screen, COLOURS["plunger"], pixel((0.26, 0.04)), pixel((0.26, 0.025 - 0.04 * game.pull)), 8)
    for words, font, y in (game.headline(), fonts[0], 30), (HELP, fonts[1], HEIGHT - 12):
        text = font.render(words, True, "#e9edf5")
        screen.blit(text, text.get_rect(center=(WIDTH / 2, y)))


def main():
    pygame.font.init()
    pygame.display.set_caption("Pinball")
    screen, fonts = pygame.display.set_mode((WIDTH, HEIGHT)), (pygame.Font(None, 36), pygame.Font(None, 22))
    game, clock = Pinball(), pygame.Clock()
    while True:
        for event in pygame.event.get():
            key = event.key if event.type == pygame.KEYDOWN else None
            if event.type == pygame.QUIT or key == pygame.K_ESCAPE:
                return game
            if key == pygame.K_n:
                game = Pinball()
        held, tapped = pygame.key.get_pressed(), pygame.key.get_just_pressed()
        controls = [held[key] or tapped[key] for key in (pygame.K_LEFT, pygame.K_RIGHT, pygame.K_SPACE)]
        game.update(min(clock.tick(60) / 1000, 0.1), *controls)
        draw(screen, fonts, game)
        pygame.display.flip()


if __name__ == "__main__":
    main()
