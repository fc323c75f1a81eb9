"""Breakout. Run it with: python breakout.py"""

import numpy as np
import pygame

import carom

WIDTH, HEIGHT, SCALE = 840, 660, 60  # pixels, and pixels to the metre
RIGHT, TOP = 7.0, 10.2  # the walls, in m; x runs from -RIGHT to RIGHT
BALL = carom.Ball(mass=1, radius=0.13, restitution=1, friction=0)
HARD = carom.Surface(restitution=1)
BRICK, REACH, BAT_Y, BAT_SPEED = (1.06, 0.38, 1), 0.95, 0.9, 14  # REACH is half of the bat
ROWS = ["#5ec8ff", "#6ee7a8", "#ffe066", "#ffa94d", "#ff6b5e", "#c9d1dc"]  # from below; the last takes two hits
HELP = "Left, Right or mouse: move     Space: serve     N: new game     Esc: quit"


class Breakout:
    """The rules. Carom moves everything, and nothing here draws."""

    def __init__(self):
        sides = [((-RIGHT, 0, 0), (1, 0, 0)), ((RIGHT, 0, 0), (-1, 0, 0)), ((0, TOP, 0), (0, -1, 0))]
        walls = [carom.Plane(point, normal, name="wall", surface=HARD) for point, normal in sides]
        bat = carom.Capsule((-REACH, BAT_Y, 0), (REACH, BAT_Y, 0), 0.14, name="bat", surface=HARD)
        pit = carom.Plane((0, -0.3, 0), (0, 1, 0), name="pit", captures=True)
        self.world = carom.World(carom.Scene(gravity=0, air=None, ground=None, solids=[*walls, bat], sensors=[pit]))
        self.bricks, self.cracked = {}, set()
        self.score, self.lives, self.level = 0, 3, 0
        self.build_wall()

    @property
    def bat_x(self):
        return self.world.pose("bat").offset[0]

    @property
    def speed(self):
        return 5.5 + self.level + 0.04 * (12 * len(ROWS) - len(self.bricks))

    def build_wall(self):
        self.level += 1
        self.cracked.clear()
        for row, colour in enumerate(ROWS):
            for column in range(12):
                name, centre = f"brick-{row}-{column}", (1.14 * (column - 5.5), 5.9 + 0.46 * row, 0)
                hits = 2 if colour == ROWS[-1] else 1
                self.world.add_solid(carom.Box(centre, BRICK, name=name, surface=HARD, breaks_after=hits))
                self.bricks[name] = centre, row

    def serve(self):
        if self.lives and not self.world.names:
            launch = carom.Launch.aimed(self.speed, 0, heading_deg=70, position=(self.bat_x, BAT_Y + 0.3, 0))
            self.world.add(BALL, launch, name="ball")

    def update(self, dt, goal):
        """Play for `dt` seconds, while the bat heads for x = `goal`."""
        gap = np.clip(goal, REACH + 0.14 - RIGHT, RIGHT - REACH - 0.14) - self.bat_x
        self.world.move("bat", (np.clip(gap / max(dt, 0.03), -BAT_SPEED, BAT_SPEED), 0, 0))
        end = self.world.time + dt
        while self.world.time < end:
            for event in self.world.run(end, stop_at=["bat"]):  # so that a return is steered at that instant
                self.follow(event)
        if not self.bricks:
            for name in self.world.names:
                self.world.remove(name)
            self.build_wall()

    def follow(self, event):
        if event.kind == "break":
            self.score += 10 * (1 + self.bricks.pop(event.other)[1])
        elif event.other in self.bricks:
            self.cracked.add(event.other)
        elif event.other == "pit":
            self.lives -= 1
        elif event.other == "bat":  # the nearer to an end, the flatter the return
            slant = np.radians(55 * (event.position[0] - self.bat_x) / REACH)
            rising = 1 if event.position[1] > BAT_Y else -1
            self.world.kick("ball", self.speed * np.array([np.sin(slant), rising * np.cos(slant), 0]))
            self.world.move("bat", (0, 0, 0))  # for the rest of the frame, or its end could outrun the return

    def headline(self):
        if not self.lives:
            return f"Game over, with {self.score} points. Press N"
        return f"Score {self.score}        Level {self.level}        Balls {self.lives}"


def pixel(point):
    return pygame.Vector2(WIDTH / 2 + point[0] * SCALE, HEIGHT - point[1] * SCALE)


def block(screen, colour, centre, width, height, corner):
    shape = pygame.Rect(0, 0, width * SCALE, height * SCALE).move_to(center=pixel(centre))
    pygame.draw.rect(screen, colour, shape, border_radius=corner)
    return shape


def draw(screen, font, game):
    screen.fill("#141a2b")
    screen.fill("#2a3350", (0, 0, WIDTH, pixel((0, TOP)).y))
    for name, (centre, row) in game.bricks.items():
        shape = block(screen, ROWS[row], centre, *BRICK[:2], corner=4)
        if name in game.cracked:
            crack = [shape.midtop, shape.move(-7, 0).center, shape.move(6, 3).center, shape.midbottom]
            pygame.draw.lines(screen, "#141a2b", False, crack, 2)
    block(screen, "#e9edf5", (game.bat_x, BAT_Y), 2 * (REACH + 0.14), 0.28, corner=9)
    waiting = [(game.bat_x, BAT_Y + 0.3)] if game.lives and not game.world.names else []
    for centre in [*game.world.positions, *waiting]:
        pygame.draw.aacircle(screen, "white", pixel(centre), BALL.radius * SCALE)
    for words, colour, y in (game.headline(), "#e9edf5", 24), (HELP, "#8792a8", HEIGHT - 18):
        text = font.render(words, True, colour)
        screen.blit(text, text.get_rect(center=(WIDTH / 2, y)))


def main():
    pygame.font.init()
    pygame.display.set_caption("Breakout")
    screen, font = pygame.display.set_mode((WIDTH, HEIGHT)), pygame.Font(None, 28)
    game, clock, goal = Breakout(), pygame.Clock(), 0.0
    while True:
        for event in pygame.event.get():
            key = event.key if event.type == pygame.KEYDOWN else None
            if event.type == pygame.QUIT or key == pygame.K_ESCAPE:
                return game
            if event.type == pygame.MOUSEBUTTONDOWN or key == pygame.K_SPACE:
                game.serve()
            if event.type == pygame.MOUSEMOTION:
                goal = (event.pos[0] - WIDTH / 2) / SCALE
            if key == pygame.K_n:
                game = Breakout()
        keys, dt = pygame.key.get_pressed(), min(clock.tick(60) / 1000, 0.1)
        if push := keys[pygame.K_RIGHT] - keys[pygame.K_LEFT]:
            goal = game.bat_x + 0.35 * push
        game.update(dt, goal)
        draw(screen, font, game)
        pygame.display.flip()


if __name__ == "__main__":
    main()
