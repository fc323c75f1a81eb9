"""Curved scenes: a roll that must lose energy at the right rate, and rooms of terrains and revolved shapes."""

import numpy as np

from carom import Ball, InputError, Launch, Mesh, Revolved, Scene, Surface, Terrain, World, set_down, simulate

from .laws import MOST_GAIN, check_clear, outline, watch
from .rooms import add_random_ball, random_room, random_surface

G = 9.81
_SAMPLES = 400
_CHORD_DIP = 0.01**2 / 4
"""Of the energy. Within a step that turns 0.01 rad, a crowd follows a chord, so its speed dips and recovers."""
_LOSS_ERROR = {"terrain": 0.003, "revolved": 0.003, "mesh": 0.05}
"""Of the energy lost. A mesh has the smooth answer only as its facets shrink."""


def _grid(height, size, count):
    x, y = np.meshgrid(*[np.linspace(-size / 2, size / 2, count)] * 2, indexing="ij")
    return np.stack([x, y, height(x, y)], -1)


def _mesh(points, **options):
    rows, columns, _ = points.shape
    first = np.arange(rows * columns).reshape(rows, columns)[:-1, :-1].reshape(-1, 1, 1)
    faces = first + np.array([(0, columns, columns + 1), (0, columns + 1, 1)])
    return Mesh(points.reshape(-1, 3), faces.reshape(-1, 3), **options)


def _gentle_ground(random, form, size, **options):
    """A hollow about the origin, with waves on it unless it is revolved: (its height at x and y, its shape)."""
    depth, flare = random.uniform(0.05, 0.2) / size, random.uniform(0, 0.3) / size**3
    rises = random.uniform(0, 0.003, 2) * size * (form != "revolved")
    waves, phases = random.uniform(-6, 6, (2, 2)) / size, random.uniform(0, 7, 2)

    def height(x, y):
        square, ripples = x * x + y * y, zip(rises, waves, phases, strict=True)
        return depth * square + flare * square**2 + sum(a * np.cos(p * x + q * y + c) for a, (p, q), c in ripples)

    if form == "revolved":
        radii = np.linspace(0, size, random.integers(20, 60))
        return height, Revolved(np.stack([radii, height(radii, 0)], 1), smooth=True, **options)
    if form == "mesh":
        return height, _mesh(_grid(height, 2 * size, random.integers(70, 100)), **options)
    return height, Terrain(_grid(height, 2 * size, random.integers(40, 80))[..., 2], (2 * size, 2 * size), **options)


def _normals(height, points):
    """By a complex step, which is exact."""
    x, y = points[:, 0], points[:, 1]
    slopes = np.stack([-height(x + 1e-30j, y).imag, -height(x, y + 1e-30j).imag, np.full(len(x), 1e-30)], 1)
    return slopes / np.linalg.norm(slopes, axis=1, keepdims=True)


def random_roll(seed):
    """(form, ball, launch, scene, the true height)"""
    random = np.random.default_rng(seed)
    form, size = random.choice(list(_LOSS_ERROR), p=[0.45, 0.45, 0.1]), 10 ** random.uniform(-1, 1.5)
    ball = Ball(1, size * 10 ** random.uniform(-2.5, -1.3), inertia=random.choice([2 / 5, 2 / 3]))
    restitution, rolling = random.choice([0, 1, random.uniform()]), random.uniform(0.01, 0.1)
    contact = Surface(restitution=restitution, friction=random.uniform(0.5, 1.2), rolling=rolling, spin_friction=0)
    height, ground = _gentle_ground(random, form, size, surface=contact)
    x, y = random.uniform(-0.3, 0.3, 2) * size
    (normal,) = _normals(height, np.array([(x, y)]))
    velocity = np.cross(normal, random.normal(size=3))
    velocity *= random.uniform(0.1, 0.3) * np.sqrt(G * size) / np.linalg.norm(velocity)
    scene = Scene(air=None, ground=None, solids=[ground])
    centre = set_down(ball, *((x, y) + ball.radius * normal[:2]), scene)
    launch = Launch(velocity, position=centre, spin=np.cross(normal, velocity) / ball.radius)
    return form, ball, launch, scene, height


def check_random_roll(seed):
    """Rolling takes (1 + k) `rolling` of the load, and the load is what bends the path against gravity."""
    form, ball, launch, scene, height = random_roll(seed)
    (ground,), shot = scene.solids, simulate(ball, launch, scene, until=400 * launch.speed / G)
    assert shot.status in ("rest", "time"), f"ended as {shot.status}"
    assert len(shot.events) < 60, f"{len(shot.events)} events on a {form}"
    path = shot.sample(np.linspace(0, min(shot.end.time, 40 * launch.speed / G), _SAMPLES))
    energies = path.kinetic_energy + G * path.position[:, 2]
    assert np.diff(energies).max() <= MOST_GAIN * 10 * path.kinetic_energy[0], f"a gain on a {form}"
    middles, normals = (path.position[1:] + path.position[:-1]) / 2, 0
    for _ in range(3):
        normals = _normals(height, middles - ball.radius * normals)
    loads = ((np.diff(path.velocity, axis=0) + np.outer(np.diff(path.time), (0, 0, G))) * normals).sum(axis=1)
    due = (1 + ball.inertia) * ground.surface.rolling * loads @ (path.speed[1:] + path.speed[:-1]) / 2
    share = (energies[0] - energies[-1]) / due
    assert abs(share - 1) < _LOSS_ERROR[form], f"{share:.4f} of the right loss on a {form}"
    every = _SAMPLES // (4 if form == "mesh" else 20)
    check_clear(path.position[::every], ball.radius, path.time[::every], ground)


def _terrain(random, size, **options):
    """From gentle to so jagged that a ball bridges its hollows."""
    counts, span = random.integers(2, 14, 2), size * random.choice([0.6, 1, 1.2])
    heights = random.normal(0, size * 10 ** random.uniform(-3, -1.3), counts)
    middle = np.array([0.5, 0.5, random.uniform(0.2, 0.4)]) * size
    spots = middle[:2] + span * np.array([(-0.2, random.uniform(-0.2, 0.2)), (0.2, random.uniform(-0.2, 0.2))])
    holes = [(*spot, span * random.uniform(0.03, 0.19), size * random.uniform(0.05, 0.2)) for spot in spots]
    areas = [(*spots[0], span / 4), middle[:2] + span * random.uniform(-0.5, 0.5, (4, 2))]
    regions = [(area, random_surface(random)) for area in areas[: random.integers(3)]]
    try:
        return Terrain(
            heights, (span, span), center=middle, holes=holes[: random.integers(3)], regions=regions, **options
        )
    except InputError:  # a cup is too shallow for its slope
        return Terrain(heights, (span, span), center=middle, regions=regions, **options)


def _revolved(random, size, **options):
    count = random.choice([1, 2, 3, 6])
    profile = np.stack([random.uniform(0.1, 0.5, count), np.sort(random.uniform(-0.3, 0.3, count))], 1) * size
    if count > 1 and random.uniform() < 0.5:
        profile[:, 0] = np.sort(profile[:, 0]) * (np.arange(count) > 0)
    start = random.uniform(-360, 360)
    options |= {
        "center": size * random.uniform(0.35, 0.65, 3),
        "rotation_deg": random.choice([0, 1]) * random.uniform(0, 180, 3),
        "radius": random.choice([0, size / 40]),
        "arc_deg": (0, 360) if random.uniform() < 0.6 else (start, start + random.uniform(20, 350)),
    }
    try:
        return Revolved(profile, smooth=bool(random.integers(2)), **options)
    except InputError:  # the spline crosses the axis
        return Revolved(profile, **options)


def _fine_mesh(random, size, **options):
    depth, ripple = random.uniform(-1, 1.5) / size, random.uniform(0, 0.02) * size
    points = _grid(lambda x, y: depth * (x * x + y * y) + ripple * np.cos(20 * x / size), size, random.integers(6, 14))
    return _mesh(points + np.array([0.5, 0.5, 0.3]) * size, **options)


def random_curve(random, size, **options):
    return (_terrain, _terrain, _revolved, _revolved, _revolved, _fine_mesh)[random.integers(6)](
        random, size, **options
    )


def random_curved_world(seed):
    """A closed room with curved obstacles, and balls at 0.01 to 1,000 m/s: (world, size, duration)."""
    random = np.random.default_rng(seed)
    size, speed = 10 ** random.uniform(-1, 1), 10 ** random.uniform(-2, 3)
    curves = [random_curve(random, size, surface=random_surface(random)) for _ in range(random.choice([1, 1, 2]))]
    gravity = random.choice([0, G, G, G])
    world = World(Scene(gravity=gravity, air=None, ground=None, solids=random_room(random, size) + curves))
    for _ in range(random.choice([1, 2, 4, 10], p=[0.4, 0.3, 0.25, 0.05])):
        add_random_ball(world, random, size, speed)
    return world, size, min(3 * np.sqrt(size), 10 * size / speed)


def check_random_curves(seed):
    world, size, duration = random_curved_world(seed)
    twin = world.copy()
    if world.names:
        _check_first_ball_alone(world, duration)
    events = watch(world, duration, frames=8, wobble=_CHORD_DIP)
    assert ((world.positions > 0) & (world.positions < size)).all(), "a ball escaped"
    assert outline(twin.run(world.time)) == outline(events), "frames changed the events"
    assert np.array_equal(twin.positions, world.positions), "frames changed the end"


def _check_first_ball_alone(world, duration):
    """Its whole path is seen, less than a radius at a time, so it can't pass through a sheet unnoticed."""
    ball, state = world.ball(world.names[0]), world.state(world.names[0])
    shot = simulate(ball, Launch(state.velocity, position=state.position, spin=state.spin), world.scene, until=duration)
    assert shot.status != "budget", "a lone ball is out of budget"
    path = shot.sample(np.linspace(0, shot.end.time, 2000))
    travel = np.cumsum(path.speed) * path.time[1]
    seen = np.unique(travel // ball.radius, return_index=True)[1][:150]
    for solid in world.scene.solids:
        check_clear(path.position[seen], ball.radius, path.time[seen], solid)
