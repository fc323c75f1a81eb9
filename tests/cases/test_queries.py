"""Casts, `within`, layers, and sensors that feel a ball's skin."""

import math

import numpy as np
import pytest

from carom import (
    Ball,
    Box,
    Capsule,
    Cylinder,
    InputError,
    Launch,
    Mesh,
    Plane,
    Revolved,
    Scene,
    Surface,
    Terrain,
    World,
    read_scene,
    simulate,
    simulate_many,
)

BALL = Ball(mass=1, radius=0.1, restitution=0.2, friction=0.3)
STILL = (0, 0, 0)
SHEET = [(2, -1, -1), (2, 1, -1), (2, 1, 1), (2, -1, 1)], [(0, 1, 2), (0, 2, 3)]


def space(*solids, sensors=()):
    return Scene(gravity=0, air=None, ground=None, solids=solids, sensors=sensors)


@pytest.mark.parametrize("radius", [0, 1e-7, 0.25])
@pytest.mark.parametrize(
    "solid",
    [
        Plane((2, 0, 0), (-1, 0, 0)),
        Box((3, 0, 0), (2, 2, 2)),
        Box((2, 0, 0), (0, 2, 2)),
        Capsule((3, 0, -1), (3, 0, 1), 1),
        Cylinder((3, 0, 0), 1, 1),
        Mesh(*SHEET),
        Revolved([(1, -1), (1, 1)], center=(3, 0, 0)),
    ],
    ids=lambda solid: type(solid).__name__,
)
def test_a_cast_meets_each_shape(solid, radius):
    world = World(space(solid))
    hit = world.cast(STILL, (5, 0, 0), radius=radius)
    assert hit.name == world.scene.solids[0].name
    assert [hit.distance, *hit.point, *hit.normal] == pytest.approx([2 - radius, 2, 0, 0, -1, 0, 0], abs=1e-8)
    assert world.cast(STILL, (1, 0, 0), radius=radius, distance=2.001 - radius)
    assert world.cast(STILL, (1, 0, 0), radius=radius, distance=1.999 - radius) is None
    assert world.cast(STILL, (-1, 0, 0), radius=radius) is None


def test_rays_land_on_a_terrain_from_either_side():
    x, y = np.meshgrid(*[np.linspace(-5, 5, 41)] * 2, indexing="ij")
    land = Terrain(0.4 * np.sin(x) * np.cos(y), (10, 10))
    world, random = World(space(land)), np.random.default_rng(1)
    for side in [1, -1] * 40:
        origin, aim = np.append(random.uniform(-4, 4, 2), side), np.append(random.uniform(-4, 4, 2), -side / 2)
        hit = world.cast(origin, aim - origin)
        path = origin + np.linspace(0, 1, 200)[:, None] * (hit.point - origin)
        clear = side * (path[:, 2] - 0.4 * np.sin(path[:, 0]) * np.cos(path[:, 1]))
        assert abs(clear[-1]) < 1e-4
        assert clear.min() > -1e-4
        assert side * hit.normal[2] > 0.9


def test_a_cast_goes_as_far_as_a_ball_does():
    random, solids = np.random.default_rng(2), [Revolved([(9, -9), (9, 9)], name="wall")]
    for at in random.uniform(-6, 6, (120, 3)):
        if np.linalg.norm(at) > 3:
            solids += [Box(at, random.uniform(0, 2, 3), rotation_deg=at * 50), Capsule(at, at * 1.2, 0.3)]
    world = World(space(*solids))
    for solid in world.scene.solids[1::7]:
        world.place(solid.name, (0.1, 0.2, 0), rotation_deg=(10, 20, 30))
    world.add(Ball(mass=1, radius=0.6), Launch(STILL, position=(1, 0, 0)), name="other")
    for way in random.normal(size=(150, 3)):
        hit, trial = world.cast(STILL, way, radius=0.1), world.copy()
        trial.add(BALL, Launch(way / np.linalg.norm(way), position=STILL), name="probe")
        events = [it for it in trial.advance(30, stop_at="probe") if it.kind != "rest"]
        assert (hit is None) == (not events)
        if hit:
            assert hit.name == events[0].other
            assert [hit.distance, *hit.point] == pytest.approx([events[0].time, *events[0].point], abs=1e-7)


def test_a_cast_passes_sensors_gates_ignored_layers_and_what_it_starts_in():
    gate, glass = (
        Box((2, 0, 0), (0.1, 1, 1), one_way=(1, 0, 0), name="gate"),
        Box((3, 0, 0), (0.1, 1, 1), layer="glass"),
    )
    world = World(Scene(solids=[gate, glass], sensors=[Box((1, 0, 0), (1, 1, 1))]))
    for name, x in ("cue", 0), ("far", 4):
        world.add(BALL, Launch(STILL, position=(x, 0, 0.1)), name=name)
    assert world.cast((0, 0, 0.1), (1, 0, 0), radius=0.1).name == "box-1"
    assert world.cast((0, 0, 0.1), (1, 0, 0), radius=0.1, ignores=["glass"]).distance == pytest.approx(3.8)
    assert world.cast((2.5, 0, 0.1), (-1, 0, 0)).name == "gate"
    assert world.cast((0, 0, 0.1), (0, 0, -1), radius=0.1).distance == 0
    assert world.cast((0, 0, 0.1), (0, 0, -1), ignores="ground") is None


@pytest.mark.parametrize(
    "bad", [{"direction": STILL}, {"radius": -1}, {"distance": math.nan}, {"ignores": [1]}, {"origin": (0, 0)}]
)
def test_a_bad_cast_is_refused(bad):
    with pytest.raises(InputError, match=next(iter(bad))):
        World().cast(**{"origin": (0, 0, 1), "direction": (1, 0, 0)} | bad)


def test_within_lists_the_balls_that_touch_a_shape():
    world = World(space())
    for name, x, y in ("clear", 1.899, 0.5), ("touching", 1.901, 0), ("inside", 3, 0):
        world.add(BALL, Launch(STILL, position=(x, y, 0)), name=name, layer=name)
    for shape in Box((3, 0, 0), (2, 2, 2)), Plane((2, 0, 0), (-1, 0, 0)), Capsule((3, 0, 0), (3, 0, 0), 1):
        assert world.within(shape) == ["touching", "inside"]
    assert world.within(Mesh(*SHEET, surface="grass")) == ["touching"]
    assert world.within(Cylinder((3, 0, 0), 1, 1, ignores=["inside"], captures=True)) == ["touching"]


@pytest.mark.parametrize("count", [2, 80])
def test_layers_that_ignore_each_other_heap_up_as_if_alone(count):
    walls = [Plane(np.multiply(way, -0.35), way) for way in [(1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0)]]
    world = World(Scene(air=None, ground=Surface(restitution=0.2, friction=0.5, rolling=0.1), solids=walls))
    for number in range(count // 2):
        at = (0.21 * (number % 3 - 1) + 1e-3 * (number % 7), 0.21 * (number // 3 % 3 - 1), 0.2 + 0.21 * (number // 9))
        world.add(BALL, Launch(STILL, position=at), name=f"red-{number}", layer="red")
        world.add(BALL, Launch(STILL, position=at), name=f"blue-{number}", ignores=["red"])
    assert all(event.ball[0] == event.other[0] for event in world.advance(1.5) if event.kind == "hit")
    red, blue = world.positions[::2], world.positions[1::2]
    assert np.linalg.norm(red[:, None] - blue, axis=2).min() < 0.1
    for heap in red, blue:
        assert (np.linalg.norm(heap[:, None] - heap, axis=2) + np.eye(len(heap))).min() > 0.195


@pytest.mark.parametrize(
    ("of_shape", "of_ball", "passes"),
    [
        ({"layer": "a"}, {"ignores": ["a"]}, True),
        ({"ignores": ["b", "a"]}, {"layer": "a"}, True),
        ({"ignores": "default"}, {}, True),
        ({}, {"ignores": ["default"]}, True),
        ({"layer": "a", "ignores": ["b"]}, {"layer": "a", "ignores": ["b"]}, False),
    ],
)
def test_either_side_may_ignore_the_other(of_shape, of_ball, passes, tmp_path):
    world = World(space(Mesh(*SHEET, **of_shape), sensors=[Box((1, 0, 0), (1, 1, 1), **of_shape)]))
    world.add(BALL, Launch((1, 0, 0)), **of_ball)
    world.save(tmp_path / "save.json")
    for each in world, World.load(tmp_path / "save.json"):
        assert [event.kind for event in each.advance(2.1)] == ([] if passes else ["enter", "exit", "bounce"])


def test_a_ball_may_ignore_the_ground_and_a_solid_a_shot():
    world = World(Scene(air=None))
    world.add(BALL, Launch(STILL), ignores=["ground"])
    world.advance(1)
    assert world.positions[0, 2] == pytest.approx(0.1 - 9.81 / 2)
    scene = Scene(solids=[Box((2, 0, 0), (1, 9, 9), ignores=["default"])])
    assert simulate(BALL, Launch((5, 0, 5)), scene, until="landing").carry == pytest.approx(50 / 9.81)
    assert simulate_many(BALL, [(5, 0, 5)] * 3, scene=scene, until="landing").carry == pytest.approx(50 / 9.81)


@pytest.mark.parametrize("spin", [STILL, (3, 0, 0)])
@pytest.mark.parametrize("touch", [False, True])
@pytest.mark.parametrize(
    ("kind", "sizes"),
    [(Box, [(3, 0, 0), (2, 2, 2)]), (Cylinder, [(3, 0, 0), 1, 2]), (Capsule, [(2.5, 0, 0), (3.5, 0, 0), 0.5])],
)
def test_a_sensor_feels_the_centre_or_the_skin(kind, sizes, touch, spin):
    scene = space(sensors=[kind(*sizes, touch=touch, spin=spin)])
    events = simulate(BALL, Launch((1, 0, 0)), scene, until=9).events
    assert [event.kind for event in events] == ["enter", "exit"]
    assert [event.time for event in events] == pytest.approx([2 - 0.1 * touch, 4 + 0.1 * touch], abs=1e-8)


def test_a_pickup_takes_a_ball_that_only_brushes_it():
    coin = Capsule((2, 0.25, 0.1), (2, 0.25, 0.1), 0.2, touch=True, captures=True)
    scene = Scene(air=None, ground=Surface(restitution=0), sensors=[coin])
    assert simulate(BALL, Launch((1, 0, 0)), scene, until=9).end.time == pytest.approx(2 - math.sqrt(0.3**2 - 0.25**2))
    assert list(simulate_many(BALL, [(1, 0, 0), (1, -0.1, 0)], scene=scene, until=9).status) == ["captured", "time"]
    with pytest.raises(InputError, match="for sensors"):
        Scene(solids=[Box(STILL, (1, 1, 1), touch=True)])


def test_a_scene_file_has_layers_touch_and_orientation(tmp_path):
    (path := tmp_path / "scene.toml").write_text("""format = 2
        balls = [{ball = "pool", velocity = [2, 0, 0], orientation = [0, 0, 2, 0], layer = "ghost", ignores = ["wall"]}]
        solids = [{shape = "plane", point = [0.1, 0, 0], normal = [-1, 0, 0], layer = "wall"}]
        sensors = [{shape = "capsule", a = [0.3, 0, 0], b = [0.3, 0, 1], radius = 0, touch = true, ignores = ["x"]}]
    """)
    world = read_scene(path)
    assert world.orientations.tolist() == [[0, 0, 1, 0]]
    assert [event.kind for event in world.advance(1) if event.other] == ["enter", "exit"]


@pytest.mark.parametrize("layers", [1, 8])
@pytest.mark.parametrize("radius", [0, 0.3, 6])
def test_a_cast_through_a_crowd_meets_the_first_ball(layers, radius):
    random, world, side = np.random.default_rng(layers), World(space()), round((2000 / layers) ** 0.5)
    for place in np.ndindex(side, side, layers):
        world.add(BALL, Launch(random.normal(0, 1, 3) * (1, 1, layers > 1), position=place))
    world.add(Ball(1, 3), Launch(STILL, position=(-5, 3, 0)))
    world.advance(0.7)
    centres, reaches = world.positions, world.radii + radius
    for _ in range(150):
        origin = random.uniform(-8, side + 8, 3) * (1, 1, random.choice([0, 0.3]))
        way = centres[random.integers(len(centres))] + random.normal(0, 0.3, 3) - origin
        way /= np.linalg.norm(way)
        ahead, squares = (centres - origin) @ way, ((centres - origin) ** 2).sum(1)
        met = (ahead > 0) & (squares - ahead**2 <= reaches**2) & (squares >= world.radii**2)
        distances = np.maximum(ahead - np.sqrt(np.maximum(reaches**2 - squares + ahead**2, 0)), 0)[met]
        hit = world.cast(origin, way, radius=radius)
        assert (hit.distance if hit else math.inf) == pytest.approx(distances.min(initial=math.inf), abs=1e-9)
