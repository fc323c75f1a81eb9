"""Curved, turning and edited worlds repeat: in any frames, in copies and saves, and in batches."""

import json
import math
import pickle

import numpy as np
import pytest
from cases.grounds import UP, Hills, arc, in_frames, sheet, world_of
from lab import G, at, space, surface

from carom import Air, Ball, Box, Capsule, Cylinder, Launch, Revolved, Scene, World, Zone, simulate, simulate_many

R = 0.02
BALL = Ball(0.05, R, restitution=0.8, friction=0.1)
LAWN, RUBBER = surface(0.4, 0.5, 0.05), surface(0.7, 0.3)
HILLS = Hills.waves(0.05, 2, 3)
SCENES = {
    "terrain": lambda: Scene(
        solids=[HILLS.terrain((9, 9), (46, 46), surface=LAWN, holes=[(1, 0, 0.2)], regions=[((0, 1, 0.5), "sand")])]
    ),
    "mesh": lambda: space(sheet(HILLS.points(*[np.linspace(-4, 4, 81)] * 2), surface=LAWN), gravity=G),
    "roulette": lambda: space(
        Revolved(arc(1, 0, 80, 9), center=UP * 0.9, smooth=True, spin=UP, surface=LAWN), gravity=G
    ),
    "windmill": lambda: Scene(
        ground=LAWN,
        solids=[Box((0.6, 0, 0.1), (0.02, 1, 0.2), spin=UP * 3, surface=RUBBER)],
        sensors=[Box((0, 0.5, 0), (1, 0.1, 1), spin=UP * -2)],
    ),
    "arcade": lambda: Scene(
        gravity=(-0.5, 0.1, -G),
        air=None,
        ground=LAWN,
        solids=[
            Box((0.4, 0, 0), (0, 3, 1), one_way=(1, 0, 0), surface=RUBBER),
            Box((0.8, 0, 0), (0.1, 3, 1), breaks_after=3, surface=surface(0.6, kick=0.5)),
        ],
    ),
}
LAUNCHES = [at(0, 0.1 * row - 0.1, 0.15, velocity=(1.5 - 0.2 * row, 0.4 * row - 0.2, 0)) for row in range(3)]


def under_way(name):
    world = world_of(SCENES[name](), BALL, *LAUNCHES)
    world.advance(0.7)
    return world


def edited():
    """Caught in mid-turn, with a cracked brick, a ball within a gate, and every kind of edit behind it."""
    world = world_of(SCENES["arcade"](), BALL, *LAUNCHES)
    world.advance(0.1)
    world.add_solid(Capsule((1.2, -1, R), (1.2, 0, R), 0.01, name="flipper", surface="wood"))
    world.add_solid(Box((5, 5, 0), (1, 1, 1), name="gone"))
    world.add_sensor(Cylinder((0.6, 0, 0), 0.15, 1, name="zone", velocity=(0, 0.1, 0)))
    world.set(gravity=(0.3, 0, -5), air=Air(wind=(1, 2, 0)))
    world.place("flipper", (0.1, 0, 0), rotation_deg=(0, 0, -10))
    world.turn("flipper", UP * 0.9, pivot=(1.3, -1, 0), by_deg=70)
    world.run(stop_at=["box-2"])
    world.remove("gone")
    world.add(BALL, at(0.4 - 1.5 * R, -1, R, velocity=(1, 0, 0)), name="late")
    world.advance(0.035)
    return world


WORLDS = {name: lambda name=name: under_way(name) for name in SCENES} | {"edited": edited}


def future(world, frame=math.inf):
    events = in_frames(world, 2, frame)
    return events, [world.state(name) for name in world.names]


def saved(world, path):
    world.save(path)
    return World.load(path)


@pytest.mark.parametrize("name", WORLDS)
def test_frames_copies_and_saves_change_no_bit(name, tmp_path):
    world = WORLDS[name]()
    twins = {
        "copy": world.copy(),
        "pickle": pickle.loads(pickle.dumps(world)),
        "save": saved(world, tmp_path / "a.json"),
    }
    expected = future(world)
    assert expected != future(world, 0.5)
    for kind, twin in twins.items():
        assert future(twin) == expected, kind
    for frame in (1 / 60, 0.0031):
        assert future(WORLDS[name](), frame) == expected, frame


@pytest.mark.parametrize("name", WORLDS)
def test_a_save_without_the_engines_part_goes_on_nearly_the_same(name, tmp_path):
    world, path = WORLDS[name](), tmp_path / "world.json"
    world.save(path)
    document = json.loads(path.read_text("utf-8"))
    del document["engine"]
    path.write_text(json.dumps(document))
    with pytest.warns(RuntimeWarning, match="bit for bit"):
        resumed = World.load(path)
    for each in (world, resumed):
        each.advance(1.5)
    assert resumed.positions == pytest.approx(world.positions, abs=2e-3)
    if name == "edited":
        ends = [(1.2, -1, R), (1.2, 0, R)]
        assert resumed.pose("flipper").apply(ends) == pytest.approx(world.pose("flipper").apply(ends))
        assert resumed.offset("zone") == pytest.approx(world.offset("zone"))


def test_an_edit_to_a_copy_leaves_the_original_and_its_scene_alone():
    scene = SCENES["arcade"]()
    world, untouched = (world_of(scene, BALL, *LAUNCHES) for _ in range(2))
    expected, twin = future(untouched), world.copy()
    twin.remove("box-1")
    twin.turn("box-2", UP)
    twin.add_solid(Box((0.2, 0, 0), (0, 3, 1)))
    twin.set(gravity=1)
    twin.advance(1)
    assert future(world) == expected
    assert future(world_of(scene, BALL, *LAUNCHES)) == expected


@pytest.mark.parametrize("name", SCENES)
def test_a_shot_a_batch_and_a_world_agree(name):
    scene, launches = SCENES[name](), LAUNCHES * 4
    columns = {part: [getattr(launch, part) for launch in launches] for part in ("velocity", "position")}
    batch = simulate_many(BALL, **columns, scene=scene, until=1.5, tolerance=1e-6)
    assert np.array_equal(batch.end_position[:3], batch.end_position[-3:])
    for launch, end in zip(LAUNCHES, batch.end_position, strict=False):
        shot, world = simulate(BALL, launch, scene, until=1.5), world_of(scene, BALL, launch)
        world.advance(1.5)
        assert end == pytest.approx(shot.end.position, abs=1e-4)
        assert world.state("a").position == pytest.approx(shot.end.position, abs=1e-4)


def test_a_batch_on_open_ground_feels_tilted_gravity():
    scene = Scene(gravity=(1, 2, -10), air=None)
    assert simulate_many(BALL, [(3, 0, 5)] * 20, scene=scene).landing_position == pytest.approx(
        np.tile((3.5, 1, R), (20, 1))
    )
    assert simulate(BALL, Launch((3, 0, 5)), scene, until="landing").end.position == pytest.approx((3.5, 1, R))


def test_a_shot_through_a_zone_does_not_depend_on_where_the_last_one_rolled():
    scene = Scene(solids=[Box((6, 0, 1), (0.1, 9, 4))], fields=[Zone(Box((3, 0, 1), (4, 9, 9)), wind=(0, 9, 0))])
    first, second = (simulate("soccer", Launch((12, 0, 3), spin=(0, 9, 30)), scene) for _ in range(2))
    assert first.status == "rest"
    assert first.end == second.end
