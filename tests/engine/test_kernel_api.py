"""What the kernel keeps for every host: handles, snapshots, shared assets, and triangles to draw."""

import gc
import math
import pickle
import signal
import tracemalloc
from dataclasses import fields

import numpy as np
import pytest
from busy_worlds import BUSY, MARBLE, a_course, a_pile, a_workshop, future

import carom
from carom import Aero, Air, Ball, Box, Capsule, Cylinder, Launch, Mesh, Plane, Revolved, Scene, Surface, Terrain, World
from carom.engine.snapshot import kernel_snapshot
from carom.kernel.api import definitions, edits, faults, snapshots
from carom.model.scene import SOLID_KINDS

STILL = Launch((0, 0, 0))


def restored(world, snapshot):
    return snapshots.world_restore.call(world._live.core.address, snapshot, len(snapshot))


@pytest.mark.parametrize("kind", [Aero, Air, Ball, Surface, carom.Curve, *SOLID_KINDS])
def test_every_field_of_the_model_reaches_the_kernel(kind):
    described = getattr(definitions, f"{kind.__name__}Def").layout.keys()
    shared = {*definitions.ShapeDef.layout, "name"} if kind in SOLID_KINDS else set()
    assert {field.name for field in fields(kind)} <= described | shared


@pytest.mark.parametrize("name", BUSY)
def test_a_rollback_gives_the_same_future(name):
    world = BUSY[name]()
    for _ in range(8):
        snapshot, twin = kernel_snapshot(world._live.core), world.copy()
        ahead = world.copy()
        ahead.advance(1)
        assert restored(ahead, snapshot) == 0
        ahead._live.names = twin._live.names.copy()
        assert future(ahead) == future(twin)
        world.advance(0.23)


def test_a_handle_from_an_abandoned_future_stays_stale():
    world = World()
    snapshot, address = kernel_snapshot(world._live.core), world._live.core.address
    handle = world._live.ball(world.add(MARBLE, STILL))
    assert restored(world, snapshot) == 0
    world.add(MARBLE, STILL)
    assert edits.world_remove.call(address, handle) == faults.STALE


def test_a_damaged_snapshot_changes_nothing():
    world, random = a_workshop(), np.random.default_rng(0)
    snapshot = kernel_snapshot(a_course()._live.core)
    for place in random.integers(len(snapshot), size=200):
        assert restored(world, snapshot[:place]) == faults.DAMAGED
        assert restored(world, snapshot[:place] + bytes([snapshot[place] ^ 1]) + snapshot[place + 1 :]) < 0
    assert future(world) == future(a_workshop())


@pytest.mark.parametrize("wild", [-7, 10**6])
@pytest.mark.parametrize("path", ["index", "state", "piece.mode", "support.shape", "due.kind", "radius"])
def test_a_wild_index_is_refused_though_the_checksum_is_right(path, wild):
    forged = a_pile()
    outer, _, field = path.rpartition(".")
    bodies = forged._live.core.array_at("bodies")
    (bodies[outer] if outer else bodies)[field] = wild
    assert restored(World(), kernel_snapshot(forged._live.core)) == faults.DAMAGED


def test_copies_share_their_assets_and_edits_leave_nothing_behind():
    def churn():
        for step in range(60):
            twin = world.copy()
            for each in (twin, world):
                each.remove(each.add_solid(Box((0, 0, 50), (1, 1, 1), surface=Surface(restitution=step / 60))))
                each.remove(each.add(Ball(1 + step, 0.1), Launch((0, 0, 0), position=(0, 0, 9)), name="ball"))
        world.remove(world.add_solid(Box((0, 0, 50), (1, 1, 1))))

    world = World(Scene(solids=[Terrain(np.ones((300, 300)), (9, 9))]))
    tracemalloc.start()
    try:
        twin = world.copy()
        assert tracemalloc.get_traced_memory()[0] < 25_000
        churn()
        del twin
        gc.collect()
        assert tracemalloc.get_traced_memory()[0] < 400_000
    finally:
        tracemalloc.stop()


def test_a_ball_with_no_position_lies_on_the_terrain_as_it_is_now():
    world = World()
    hill = world.add_solid(Terrain(np.zeros((2, 2)), (4, 4), center=(0, 0, 2)))
    for offset, height in (((0, 0, 0), 2), ((0, 0, 1), 3), ((9, 0, 0), 0)):
        world.place(hill, offset)
        for each in (world.copy(), pickle.loads(pickle.dumps(world))):
            assert each.state(each.add(MARBLE, STILL)).position == pytest.approx((0, 0, height + MARBLE.radius))


def test_stop_at_takes_the_same_names_after_a_load(tmp_path):
    world = World(Scene(solids=[Box((3, 0, 0), (1, 1, 1), name="first")]))
    world.remove("first")
    for _ in range(1001):
        world.remove(last := world.add(MARBLE, STILL))
    world.save(tmp_path / "world.json")
    loaded = World.load(tmp_path / "world.json")
    assert loaded.advance(1, stop_at=["first", last]) == []
    with pytest.raises(carom.InputError, match="stop_at"):
        loaded.advance(1, stop_at="never")


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs a timer")
def test_events_that_ctrl_c_kept_back_come_with_the_next_call():
    def interrupt(_, frame):
        while frame and frame.f_code.co_name != "run":  # not once the events are on their way to the caller
            frame = frame.f_back
        if frame and frame.f_locals.get("status") == carom.kernel.state.results.PAUSED:
            raise KeyboardInterrupt

    world, events, stops = World(Scene(air=None, ground=Surface(restitution=1))), [], 0
    for place in range(20):
        world.add(MARBLE, Launch((0, 0, 0), position=(place, 0, 0.06)))
    unbroken, before = world.copy().run(400), signal.signal(signal.SIGVTALRM, interrupt)
    signal.setitimer(signal.ITIMER_VIRTUAL, 0.002, 0.002)
    try:
        while world.time < 400 or not events:
            try:
                events += world.run(400)
            except KeyboardInterrupt:
                stops += 1
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, before)
    assert stops > 0
    assert [event.time for event in events] == [event.time for event in unbroken]


def mesh_of(shape):
    world = World(Scene(ground=None))
    return world.mesh(world.add_solid(shape))


@pytest.mark.parametrize(
    ("shape", "volume"),
    [
        (Box((1, 2, 3), (1, 2, 3), rotation_deg=(10, 20, 30)), 6),
        (Cylinder((1, 2, 3), 0.5, 2), math.pi / 2),
        (Capsule((0, 0, 0), (1, 2, 2), 0.5), math.pi * (0.75 + 1 / 6)),
        (Capsule((1, 1, 1), (1, 1, 1), 1), 4 / 3 * math.pi),
        (Revolved([(2, 0)], radius=0.5, rotation_deg=(40, 0, 0)), math.pi**2),
        (Revolved([(2, 0), (2, 1)], radius=0.5), math.pi**2 + 4 * math.pi),
    ],
)
def test_triangles_face_outward_and_enclose_the_shape(shape, volume):
    vertices, faces = mesh_of(shape)
    assert np.linalg.det(vertices[faces]).sum() / 6 == pytest.approx(volume, rel=0.025)


def test_a_terrains_triangles_follow_it_and_leave_its_cup_open():
    terrain = Terrain(np.random.default_rng(0).normal(0, 0.05, (5, 7)), (8, 6), holes=[(1, 1, 0.054, 0.2)])
    vertices, faces = mesh_of(terrain)
    depths = terrain.height(*vertices.T[:2]) - vertices[:, 2]
    assert np.all((np.abs(depths) < 1e-12) | np.isclose(vertices[:, 2], terrain.height(1, 1) - 0.2))
    a, b, c = vertices[faces[(np.abs(depths[faces]) < 1e-12).all(axis=1)]].swapaxes(0, 1)
    assert 48 - np.cross(b - a, c - a)[:, 2].sum() / 2 == pytest.approx(math.pi * 0.054**2, rel=0.03)


def test_a_mesh_comes_back_as_given_and_a_plane_as_a_square():
    given = Mesh([(0, 0, 0), (1, 0, 0), (0, 1, 0), (1, 1, 1)], [(0, 1, 2), (1, 3, 2)])
    assert all(map(np.array_equal, mesh_of(given), (given.vertices, given.faces)))
    assert (mesh_of(Plane((0, 0, 1), (0, 3, 4))).vertices - (0, 0, 1)) @ (0, 3, 4) == pytest.approx(0, abs=1e-12)


def test_a_pool_table_stays_small_through_a_break():
    rack = carom.billiards.rack(seed=0)
    rack.copy().run()
    tracemalloc.start()
    try:
        table = rack.copy()
        table.kick("cue", (9, 0.1, 0))
        table.run()
        assert tracemalloc.get_traced_memory()[0] < 25_000
    finally:
        tracemalloc.stop()


def test_racks_are_as_small_as_copies_and_as_independent():
    first = carom.billiards.rack()
    tracemalloc.start()
    try:
        racks = [carom.billiards.rack(seed=seed) for seed in range(50)]
        assert tracemalloc.get_traced_memory()[0] < 25_000 * len(racks)
    finally:
        tracemalloc.stop()
    for world in (first, racks[1]):
        world.remove("8")
        world.remove("jaw")
        world.add(MARBLE, Launch((0, 0, 0), position=(0, 0, 1)), name="marble")
    for world in (racks[2], carom.billiards.rack()):
        assert world.names == ["cue", *map(str, range(1, 16))]
        assert not world.offset("jaw").any()


@pytest.mark.parametrize(
    ("path", "wild"),
    [
        ("due.horizon", 0),
        ("due.horizon", -0.2),
        ("due.time", -1e300),
        ("piece.start", -1e300),
        ("piece.end", -1e300),
        *((f"piece.{name}", 1e300) for name in ("position", "velocity", "p5", "spin", "w3")),
        ("inverse_mass", -1),
        ("inverse_inertia", 1e300),
    ],
)
def test_a_forged_motion_that_would_stall_a_run_is_refused(path, wild):
    forged = World()
    forged.add("golf", Launch((9, 0, 9)))
    forged.advance(0.1)
    assert restored(World(), kernel_snapshot(forged._live.core)) == 0
    outer, _, field = path.rpartition(".")
    bodies = forged._live.core.array_at("bodies")
    (bodies[outer] if outer else bodies)[field][0] = wild
    assert restored(World(), kernel_snapshot(forged._live.core)) == faults.DAMAGED


def test_a_snapshot_does_not_depend_on_how_many_calls_a_world_has_had():
    """A busy world stops borrowing its caches."""
    snapshots = set()
    for kicks in (1, 99, 100, 101, 102, 300):
        world = carom.billiards.rack(3, seed=0)
        for _ in range(kicks):
            world.kick("cue", (1, 0, 0))
        snapshots.add(len(kernel_snapshot(world._live.core)))
        world.run()
        snapshots.add(world.positions.tobytes())
    assert len(snapshots) == 2
