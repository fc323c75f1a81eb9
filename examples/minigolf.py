"""Mini-golf, with a loop, a windmill and a hilly green. Run it with: python minigolf.py"""

from itertools import cycle, pairwise

import numpy as np
import pygame

import carom

WIDTH, HEIGHT, SCALE = 1200, 520, 180  # pixels, and pixels to the metre
LENGTH, BREADTH = 5.6, 2.0  # of the course, about the origin
TEE, CUP, SAND = (-2.5, -0.085), (2.3, 0.4, 0.065), (1.75, -0.55, 0.28)
LOOP_X, LOOP, GROOVE, LEAN = -1.6, 0.19, 0.05, 13  # its radius, its groove's, and each half's lean in degrees
HUB, SAIL, SAIL_SPIN = (-0.09, 0, 0.42), 0.385, (1.1, 0, 0)
BALL = carom.Ball.preset("golf")
FELT = carom.Surface(restitution=0.25, friction=0.5, rolling=0.07)
TIMBER = carom.Surface(restitution=0.7, friction=0.1, rolling=0.01)
STEEL = carom.Surface(restitution=0.2, friction=0.1, rolling=0.005)
HARDEST, PAR = 5.5, 4  # m/s, and strokes
COLOURS = {"rail": "#b9824f", "tower": "#d9584a", "sails": "#fff4dc"}
STRIPES = ["#ffd866", "#d9a232", "#c28a24", "#d9a232"]  # across the loop
HELP = "Point to aim, farther for harder     Click: putt     N: start again     Esc: quit"


def green():
    x, y = np.meshgrid(np.linspace(-LENGTH, LENGTH, 113) / 2, np.linspace(-BREADTH, BREADTH, 41) / 2, indexing="ij")
    hills = [(1.0, 0.35, 0.11), (1.65, 0.55, -0.04), (2.35, -0.4, 0.08), (0.75, -0.5, 0.05)]
    heights = sum(top * np.maximum(1 - ((x - a) ** 2 + (y - b) ** 2) / 0.3, 0) ** 3 for a, b, top in hills)
    return carom.Terrain(heights, (LENGTH, BREADTH), holes=[CUP], regions=[(SAND, "sand")], name="green", surface=FELT)


def loop():
    """Two halves of a grooved ring. They meet at the top and lean apart, so that the way out passes the way in."""
    around = np.radians(np.linspace(-75, 75, 9))
    groove = np.column_stack([LOOP + GROOVE * np.cos(around), GROOVE * np.sin(around)])
    for lean, arc in (LEAN, (-90, 90)), (-LEAN, (90, 270)):
        centre = (LOOP_X, LOOP * np.sin(np.radians(-lean)), LOOP * np.cos(np.radians(lean)) + GROOVE - 0.002)
        placing = {"center": centre, "rotation_deg": (90 - lean, 0, 0), "arc_deg": arc}
        yield carom.Revolved(groove, smooth=True, name="loop", surface=STEEL, **placing)


def windmill():
    for side in -1, 1:
        yield carom.Capsule((0, side * 0.2, 0), (0, 0, 0.5), 0.04, name="tower", surface=TIMBER)
    for reach in (0, SAIL, 0), (0, 0, SAIL):
        ends = np.add(HUB, reach), np.subtract(HUB, reach)
        yield carom.Capsule(*ends, 0.03, name="sails", surface=TIMBER, spin=SAIL_SPIN, pivot=HUB)


def rails():
    x, y = LENGTH / 2 - 0.03, BREADTH / 2 - 0.03
    border = [(-x, -y), (x, -y), (x, y), (-x, y), (-x, -y)]
    for a, b in [*pairwise(border), ((-0.5, y), (0, 0.2)), ((-0.5, -y), (0, -0.2))]:
        yield carom.Capsule((*a, 0.03), (*b, 0.03), 0.03, name="rail", surface=TIMBER)


class Minigolf:
    """The rules. Carom moves everything, and nothing here draws."""

    def __init__(self):
        self.green = green()
        floor = self.green.height(*CUP[:2]) - 0.1
        cup = carom.Cylinder((*CUP[:2], floor), CUP[2], 0.08, name="cup", captures=True)
        rough = carom.Plane((0, 0, -0.3), (0, 0, 1), name="rough", captures=True)
        solids = [self.green, *rails(), *loop(), *windmill()]
        self.world = carom.World(carom.Scene(air=None, ground=None, solids=solids, sensors=[cup, rough]))
        self.strokes, self.is_holed, self.spin = 0, False, np.array(SAIL_SPIN)
        self.drop(*TEE)

    def drop(self, x, y):
        self.world.add(BALL, carom.Launch((0, 0, 0), position=carom.set_down(BALL, x, y, self.world)), name="ball")

    @property
    def is_ready(self):
        return not self.is_holed and self.world.state("ball").speed == 0

    def stroke_toward(self, x, y):
        pace = 3 * (np.array([x, y]) - self.world.state("ball").position[:2])
        return (*pace * HARDEST / max(np.hypot(*pace), HARDEST), 0)

    def putt(self, velocity):
        if self.is_ready:
            self.strokes += 1
            self.world.kick("ball", velocity)

    def preview(self, velocity):
        """The first moments of a putt, played on a copy of the world."""
        twin = self.world.copy()
        twin.kick("ball", velocity)
        for _ in range(10):
            twin.advance(1 / 30)
            yield twin.state("ball").position

    def update(self, dt):
        for event in self.world.advance(dt):
            self.is_holed |= event.other == "cup"
            if event.other == "rough":  # over the rail, which costs a stroke
                self.strokes += 1
                self.drop(*TEE)
            elif event.kind == "squeeze":  # a sail has come down on the ball, so the mill turns back
                self.spin = -self.spin
                self.world.turn("sails", self.spin)

    def headline(self):
        if not self.is_holed:
            return f"Strokes: {self.strokes}      Par {PAR}"
        return "A hole in one!" if self.strokes == 1 else f"Holed in {self.strokes}. Par is {PAR}. Press N"


VIEW = SCALE * np.array([(1, 0), (0.35, -0.8), (0, -1)])  # where a metre of x, y and z goes on the screen
MIDDLE = np.array([WIDTH / 2, HEIGHT / 2 + 30])


def pixels(points):
    return (points @ VIEW + MIDDLE).tolist()


def paint_green(green):
    picture = pygame.Surface((WIDTH, HEIGHT))
    picture.fill("#16261f")
    x, y = np.meshgrid(np.linspace(-LENGTH, LENGTH, 1400) * 0.495, np.linspace(-BREADTH, BREADTH, 600) * 0.485)
    z = green.height(x, y)
    colours = np.where(np.hypot(x - SAND[0], y - SAND[1])[..., None] < SAND[2], (226, 204, 140), (62, 158, 88))
    colours[np.hypot(x - CUP[0], y - CUP[1]) < CUP[2]] = 12
    light = 1 + 200 * (np.gradient(z, axis=1) + np.gradient(z, axis=0)) + z + 0.04 * (x % 0.4 < 0.2)
    across, down = (np.dstack([x, y, z]) @ VIEW + MIDDLE).astype(int).transpose(2, 0, 1)
    pygame.surfarray.pixels3d(picture)[across, down] = np.clip(colours * light[..., None], 0, 255)
    return picture


def rods(world):
    """Each solid as lines in space: their two ends, thickness and colour."""
    for solid in world.scene.solids:
        if isinstance(solid, carom.Capsule):
            yield world.pose(solid.name).apply(np.array([solid.a, solid.b])), solid.radius, COLOURS[solid.name]
        elif isinstance(solid, carom.Revolved):
            turns = np.radians(np.linspace(*solid.arc_deg, 13))
            for (r, z), colour in zip(solid.profile, cycle(STRIPES)):
                arc = np.column_stack([r * np.cos(turns), r * np.sin(turns), z + 0 * turns]) @ solid.axes + solid.center
                yield from ((np.array(ends), 0.009, colour) for ends in pairwise(arc))


def draw(screen, font, backdrop, game, velocity):
    screen.blit(backdrop)
    for ends, radius, colour in rods(game.world):
        a, b = map(pygame.Vector2, pixels(ends))
        side = pygame.Vector2(0, radius * SCALE).rotate((b - a).as_polar()[1])
        pygame.draw.polygon(screen, colour, (a + side, b + side, b - side, a - side))
        for end in a, b:
            pygame.draw.aacircle(screen, colour, end, radius * SCALE)
    foot, top, tip, hem = pixels(np.add((*CUP[:2], 0), [(0, 0, 0), (0, 0, 0.5), (0.2, 0, 0.44), (0, 0, 0.38)]))
    pygame.draw.line(screen, "#e9edf5", foot, top, 2)
    pygame.draw.polygon(screen, COLOURS["tower"], (top, tip, hem))
    for point in game.preview(velocity) if game.is_ready else []:
        pygame.draw.aacircle(screen, "#d8f5df", pixels(point), 2)
    for centre in pixels(game.world.positions):
        pygame.draw.aacircle(screen, "#16261f", centre, BALL.radius * SCALE + 2)
        pygame.draw.aacircle(screen, "white", centre, BALL.radius * SCALE + 1)
    for words, y in (game.headline(), 40), (HELP, HEIGHT - 26):
        text = font.render(words, True, "#e9edf5")
        screen.blit(text, text.get_rect(center=(WIDTH / 2, y)))


def main():
    pygame.font.init()
    pygame.display.set_caption("Mini-golf")
    screen, font = pygame.display.set_mode((WIDTH, HEIGHT)), pygame.Font(None, 28)
    game, clock, pointer = Minigolf(), pygame.Clock(), MIDDLE
    backdrop = paint_green(game.green)
    while True:
        events = pygame.event.get()
        pointer = next((event.pos for event in reversed(events) if hasattr(event, "pos")), pointer)
        velocity = game.stroke_toward(*(pointer - MIDDLE) @ np.linalg.inv(VIEW[:2]))
        for event in events:
            key = event.key if event.type == pygame.KEYDOWN else None
            if event.type == pygame.QUIT or key == pygame.K_ESCAPE:
                return game
            if event.type == pygame.MOUSEBUTTONDOWN and event.button == pygame.BUTTON_LEFT:
                game.putt(velocity)
            if key == pygame.K_n:
                game = Minigolf()
        game.update(min(clock.tick(60) / 1000, 0.1))
        draw(screen, font, backdrop, game, velocity)
        pygame.display.flip()


if __name__ == "__main__":
    main()
