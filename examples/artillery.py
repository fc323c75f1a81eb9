"""An artillery duel for two players. Run it with: python artillery.py"""

from dataclasses import dataclass, field

import numpy as np
import pygame

import carom

WIDTH, HEIGHT, SCALE = 1120, 630, 14  # pixels, and pixels to the metre
XS = np.linspace(0, WIDTH / SCALE, 161)  # where the hills' height is known, in metres
SHELL = carom.Ball(mass=12, radius=0.35, aero=carom.Aero(drag=0.47))
EARTH = carom.Surface(restitution=0.5, friction=0.6, rolling=0.3)
BOUNCES, BLAST, BARREL = 3, 5.0, 2.6  # it goes off on its third bounce; its reach and the gun's length in m
HELP = "Left, Right: aim     Up, Down: power     Space: fire     N: new game     Esc: quit"


@dataclass
class Tank:
    name: str
    colour: str
    x: float
    angle: float
    speed: float = 24
    health: float = 100
    trail: list = field(default_factory=list)


class Duel:
    """The rules. Carom moves the shell, and nothing here draws."""

    def __init__(self, seed=None):
        self.random = np.random.default_rng(seed)
        waves = sum(np.sin(XS / length + self.random.uniform(0, 7)) * length / 4 for length in (7, 4, 2.3))
        self.hills = 8 + waves + 8 * np.exp(-(((XS - 40) / 10) ** 2))
        self.tanks = [Tank("Red", "#ff6b5e", 10, 55), Tank("Blue", "#5ec8ff", 70, 125)]  # the first fires
        self.bounces, self.blast, self.flash = 0, None, 0.0
        hulls = [carom.Capsule((0, 0, 0), (0, 0, 0), 1.3, name=tank.name) for tank in self.tanks]
        abyss = carom.Plane((0, 0, -5), (0, 0, 1), name="abyss")
        self.world = carom.World(carom.Scene(ground=None, solids=hulls, sensors=[abyss]))
        self.begin_turn()

    def begin_turn(self):
        heights = np.column_stack([self.hills, self.hills])
        self.land = carom.Terrain(heights, (XS[-1], 4), center=(XS[-1] / 2, 0, 0), name="hills", surface=EARTH)
        self.world.add_solid(self.land)
        for tank in self.tanks:
            self.world.place(tank.name, offset=self.turret(tank))
        self.world.set(air=carom.Air(wind=(self.random.uniform(-8, 8), 0, 0)))

    def turret(self, tank, along_barrel=0.0):
        turn = np.radians(tank.angle)
        centre = np.array([tank.x, 0, self.land.height(tank.x, 0) + 1])
        return centre + along_barrel * np.array([np.cos(turn), 0, np.sin(turn)])

    def fire(self):
        if self.world.names or min(tank.health for tank in self.tanks) == 0:
            return
        tank = self.tanks[0]
        muzzle, barrel = self.turret(tank, BARREL), self.turret(tank, 1) - self.turret(tank)
        self.bounces, tank.trail = 0, [muzzle]
        if muzzle[2] < carom.set_down(SHELL, muzzle[0], 0, self.world)[2]:  # it is in the hillside
            self.explode(muzzle)
        else:
            self.world.add(SHELL, carom.Launch(tank.speed * barrel, position=muzzle), name="shell")

    def update(self, dt, turn=0, push=0):
        tank, self.flash = self.tanks[0], max(self.flash - 2 * dt, 0)
        if not self.world.names:
            tank.angle = np.clip(tank.angle + 30 * turn * dt, 20, 160)
            tank.speed = np.clip(tank.speed + 6 * push * dt, 8, 40)
            return
        for event in self.world.advance(dt):
            tank.trail.append(event.position)
            self.bounces += event.kind == "bounce"
            if event.other in ("Red", "Blue", "abyss") or event.kind == "rest" or self.bounces == BOUNCES:
                self.world.remove("shell")
                self.explode(event.position)
                return
        tank.trail.append(self.world.state("shell").position)

    def explode(self, where):
        for tank in self.tanks:
            damage = 70 * max(1 - np.linalg.norm(self.turret(tank) - where) / BLAST, 0)
            tank.health = max(tank.health - damage, 0)
        distance = np.hypot(XS - where[0], self.hills - where[2])
        self.hills = np.maximum(self.hills - 1.5 * np.exp(-((distance / 2.2) ** 2)), 1)
        self.blast, self.flash = where, 1.0
        self.tanks.reverse()
        self.world.remove("hills")
        self.begin_turn()

    def headline(self):
        tank, standing = self.tanks[0], [tank.name for tank in self.tanks if tank.health > 0]
        if len(standing) < 2:
            return f"{standing[0]} wins!" if standing else "A draw!"
        return f"{tank.name}:  {min(tank.angle, 180 - tank.angle):.0f}°  at  {tank.speed:.1f} m/s"


def pixel(point):
    return pygame.Vector2(point[0] * SCALE, HEIGHT - point[2] * SCALE)


def draw(screen, font, duel):
    for y in range(0, HEIGHT, 3):
        screen.fill(pygame.Color("#141c3a").lerp("#e8906a", (y / HEIGHT) ** 1.6), (0, y, WIDTH, 3))
    for colour, heights in ("#6d5273", 16 + 3 * np.sin(XS / 6) + np.sin(XS / 2.5)), ("#1d3338", duel.hills):
        ridge = [pixel((x, 0, z)) for x, z in zip(XS, heights, strict=True)]
        pygame.draw.polygon(screen, colour, [*ridge, (WIDTH, HEIGHT), (0, HEIGHT)])
        pygame.draw.aalines(screen, colour, False, ridge)
    for tank in duel.tanks:
        x, y = pixel(duel.turret(tank))
        for point in tank.trail[::4]:
            pygame.draw.aacircle(screen, tank.colour, pixel(point), 2)
        pygame.draw.aaline(screen, "#e9edf5", (x, y), pixel(duel.turret(tank, BARREL)), 5)
        pygame.draw.rect(screen, tank.colour, (x - 11, y - 9, 22, 14), border_radius=5)
        pygame.draw.rect(screen, tank.colour, (x - 21, y, 42, 10), border_radius=3)
        pygame.draw.rect(screen, "#8792a8", (x - 24, y + 8, 48, 11), border_radius=6)
        pygame.draw.rect(screen, "#0d1520", (x - 25, y + 32, 50, 6))
        pygame.draw.rect(screen, "#8be08b", (x - 25, y + 32, tank.health / 2, 6))
    if duel.world.names:
        pygame.draw.aacircle(screen, "white", pixel(duel.tanks[0].trail[-1]), SHELL.radius * SCALE)
    if duel.flash:
        radius = BLAST * SCALE * (1 - duel.flash**3)
        pygame.draw.aacircle(screen, "#ffd27a", pixel(duel.blast), radius, 1 + int(12 * duel.flash))
    gust = duel.world.scene.air.wind[0]
    wind = f"Wind {abs(gust):.0f} m/s  {('>' if gust > 0 else '<') * round(abs(gust))}"
    for words, y in (duel.headline(), 32), (wind, 64), (HELP, HEIGHT - 20):
        text = font.render(words, True, "#e9edf5")
        screen.blit(text, text.get_rect(center=(WIDTH / 2, y)))


def main(seed=None):
    pygame.font.init()
    pygame.display.set_caption("Artillery")
    screen, font = pygame.display.set_mode((WIDTH, HEIGHT)), pygame.Font(None, 28)
    duel, clock = Duel(seed), pygame.Clock()
    while True:
        for event in pygame.event.get():
            if event.type == pygame.QUIT or (event.type == pygame.KEYDOWN and event.key == pygame.K_ESCAPE):
                return duel
            if event.type == pygame.KEYDOWN and event.key == pygame.K_SPACE:
                duel.fire()
            if event.type == pygame.KEYDOWN and event.key == pygame.K_n:
                duel = Duel()
        keys = pygame.key.get_pressed()
        turn, push = keys[pygame.K_LEFT] - keys[pygame.K_RIGHT], keys[pygame.K_UP] - keys[pygame.K_DOWN]
        duel.update(clock.tick(60) / 1000, turn, push)
        draw(screen, font, duel)
        pygame.display.flip()


if __name__ == "__main__":
    main()
