"""Curved grounds as meshes and as smooth shapes, and SciPy's roll on the true surface.

A ground's `height(x, y)` and `normal(centre)` take complex numbers, which gives their slopes exactly.
"""

import math

import numpy as np
from lab import G
from scipy.integrate import solve_ivp

from carom import Launch, Mesh, Terrain, World

UP = np.array([0.0, 0.0, 1.0])
_TINY = 1e-30


def unit(vector):
    return np.asarray(vector) / np.sqrt(np.sum(np.square(vector)))


def toward(heading_deg):
    return np.array([math.cos(math.radians(heading_deg)), math.sin(math.radians(heading_deg)), 0.0])


def rolls(ball, position, velocity, normal=UP):
    return Launch(velocity, position=position, spin=np.cross(normal, velocity) / ball.radius)


def world_of(scene, ball, *launches):
    """Its balls are "a", "b" and so on."""
    world = World(scene)
    for name, launch in zip("abcdefgh", launches, strict=False):
        world.add(ball, launch, name=name)
    return world


def in_frames(world, duration, frame):
    events, end = [], world.time + duration
    while world.time + frame < end:
        events += world.advance(frame)
        assert world.status != "budget"
    return events + world.run(end)


def sheet(points, **options):
    """A mesh through a grid of points, with two triangles to a cell."""
    index = np.arange(points[..., 0].size).reshape(points.shape[:2])
    a, b, c, d = (part.ravel() for part in (index[:-1, :-1], index[1:, :-1], index[1:, 1:], index[:-1, 1:]))
    return Mesh(points.reshape(-1, 3), np.concatenate([np.stack([a, b, c], 1), np.stack([a, c, d], 1)]), **options)


def turned_mesh(profile, facets, **options):
    """Like `Revolved`. The middle of each facet lies on the true surface, and the first faces along x."""
    angles = (np.arange(facets + 1) % facets - 0.5) * math.tau / facets
    r, z = np.array(profile, float).T[..., None]
    r = r / math.cos(math.pi / facets)
    return sheet(np.stack(np.broadcast_arrays(r * np.cos(angles), r * np.sin(angles), z), -1), **options)


def arc(radius, from_deg, to_deg, points=65):
    """A profile on a circle about the origin, by angles from straight down."""
    angles = np.radians(np.linspace(from_deg, to_deg, points))
    return radius * np.stack([np.sin(angles), -np.cos(angles)], 1)


class Hills:
    """z = height(x, y), whose slopes are `slopes(x, y)`."""

    def __init__(self, height, slopes):
        self.height, self.slopes = height, slopes

    @classmethod
    def waves(cls, rise, length, width, base=0.0):
        p, q = math.tau / length, math.tau / width
        return cls(
            lambda x, y: base + rise * np.cos(p * x) * np.cos(q * y),
            lambda x, y: (-rise * p * np.sin(p * x) * np.cos(q * y), -rise * q * np.cos(p * x) * np.sin(q * y)),
        )

    def points(self, xs, ys):
        x, y = np.meshgrid(xs, ys, indexing="ij")
        return np.stack([x, y, self.height(x, y)], -1)

    def terrain(self, size, counts, center=(0, 0, 0), **options):
        lines = (mid + side * np.linspace(-0.5, 0.5, n) for mid, side, n in zip(center, size, counts, strict=False))
        return Terrain(self.points(*lines)[..., 2] - center[2], size, center=center, **options)

    def normal_at(self, x, y):
        along_x, along_y = self.slopes(x, y)
        return unit([-along_x, -along_y, 1])

    def normal(self, ball):
        """As a function of the centre."""

        def normal(centre):
            found = UP
            for _ in range(12):
                found = self.normal_at(*(centre - ball.radius * found)[:2])
            return found

        return normal

    def launch(self, ball, x, y, vx, vy):
        """A roll that touches at (x, y)."""
        normal = self.normal_at(x, y)
        centre = np.array([x, y, self.height(x, y)]) + ball.radius * normal
        return rolls(ball, centre, (vx, vy, np.dot(self.slopes(x, y), (vx, vy))), normal)


def true_roll(
    ball, launch, normal, *, rolling=0.0, twists=True, slides=False, until=60.0, floor=-math.inf, step=math.inf
):
    """Solves for the centre, the velocity and the spin about the normal, until it stops, lifts off or is at `floor`.

    Unless it `twists`, friction holds that spin at zero. If it `slides`, there is no friction at all.
    """
    k, radius = 0.0 if slides else ball.inertia, ball.radius

    def contact(state):
        moved = normal(state[:3] + 1j * _TINY * state[3:6])
        n, turning = moved.real, moved.imag / _TINY
        return n, turning, G * n[2] - state[3:6] @ turning

    def rates(_, state):
        (n, turning, load), v = contact(state), state[3:6]
        downhill = G * (n[2] * n - UP)
        along = (downhill - k * radius * state[6] * np.cross(turning, n)) / (1 + k)
        along -= rolling * load * v / (np.linalg.norm(v) or 1)
        return [*v, *(along - (v @ turning) * n), -twists * np.cross(turning, v) @ n / radius]

    ends = [lambda _, s: np.linalg.norm(s[3:6]) - 1e-4 * bool(rolling), lambda _, s: contact(s)[2]]
    ends.append(lambda _, s: min(s[2] - floor, 1))
    for end in ends:
        end.terminal, end.direction = True, -1
    start = [*launch.position, *launch.velocity, np.dot(launch.spin, normal(np.array(launch.position)))]
    return solve_ivp(
        rates,
        (0, until),
        np.array(start),
        "DOP853",
        rtol=1e-9,
        atol=1e-11,
        events=ends,
        dense_output=True,
        max_step=step,
    )


def cone_normal(slope):
    return lambda centre: unit([*(-slope * unit(centre[:2])), 1])


def flown(position, velocity, time):
    return np.asarray(position) + np.asarray(velocity) * time - UP * G * time**2 / 2


def energy(ball, state, height=0.0):
    """Of a `State` or of `Samples`, above a height."""
    return state.kinetic_energy + ball.mass * G * (state.position[..., 2] - height)
