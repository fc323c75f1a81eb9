"""A solid of no thickness that jumps by under a diameter never passes a ball."""

import contextlib
import itertools

import numpy as np
import pytest
from lab import at, surface
from scipy.spatial.transform import Rotation

from carom import Ball, Box, Capsule, InputError, Mesh, Plane, Revolved, Scene, Terrain, World

R, HALF = 0.03, 0.1
SLACK = 0.05
"""Radii, as in a heap."""
DULL = surface(0.1, 0.3, 0.02)
CORNERS = [(-0.5, -0.5, 0), (0.5, -0.5, 0), (0.5, 0.5, 0), (-0.5, 0.5, 0)]
SHEETS = {
    "box": lambda **named: Box((0, 0, 0), (1, 1, 0), **named),
    "mesh": lambda **named: Mesh(CORNERS, [(0, 1, 2), (0, 2, 3)], **named),
    "terrain": lambda **named: Terrain(np.zeros((4, 4)), (1, 1), **named),
    "disc": lambda **named: Revolved([(0, 0), (0.5, 0)], **named),
}


def world_with(*solids):
    return World(Scene(air=None, ground=None, solids=solids))


@pytest.mark.parametrize("sheet", SHEETS)
@pytest.mark.parametrize("rise", [0.3, 0.4, 0.97, 1, 1.03, 1.5, 1.95])
def test_a_floor_lifts_a_ball_only_as_far_as_a_lid_allows(sheet, rise):
    world = world_with(SHEETS[sheet](name="floor"), Box((0, 0, 2.35 * R), (1, 1, 0)))
    world.add(Ball(0.1, R), at(0.01, 0.02, R))
    if rise < 0.35:
        world.place("floor", (0, 0, rise * R))
    else:
        with pytest.raises(InputError, match="no room"):
            world.place("floor", (0, 0, rise * R))
    assert world.positions[0] == pytest.approx((0.01, 0.02, R + rise * R * (rise < 0.35)), abs=1e-9)


@pytest.mark.parametrize("slope_deg", [5, 20, 40])
@pytest.mark.parametrize("rise", [0.5, 1.4, 1.95])
def test_a_sloping_floor_lifts_a_ball_along_a_wall(slope_deg, rise):
    floor = Box((0, 0, 0), (1, 1, 0), rotation_deg=(0, slope_deg, 0), name="floor")
    world, height = world_with(floor, Plane((R, 0, 0), (-1, 0, 0))), R / np.cos(np.radians(slope_deg))
    world.add(Ball(0.1, R), at(0, 0, height))
    world.place("floor", (0, 0, rise * R))
    assert world.positions[0] == pytest.approx((0, 0, height + rise * R), abs=1e-4 * R)


@pytest.mark.parametrize("seed", range(40))
def test_a_jar_of_sheets_keeps_its_balls_as_each_sheet_jumps(seed):
    random = np.random.default_rng(seed)
    floor = Terrain(random.uniform(-0.02, 0.02, (9, 9)), (1, 1), name="floor", surface=DULL)
    tube, top = Revolved([(HALF, -0.4), (HALF, 0.5)], name="tube", surface=DULL), random.choice([0.12, 0.25])
    world = world_with(floor, tube, Box((0, 0, top), (1, 1, 0), name="lid", surface=DULL))
    for x, y in [(0.04, 0), (-0.04, 0), (0, 0.055), (0, -0.055)][: random.integers(1, 5)]:
        world.add(Ball(0.1, R * random.choice([1, 0.4]), restitution=0.1), at(x, y, 0.07))
    radii, made = world.radii, 0
    for name in random.choice(["floor", "tube", "lid"], 15):
        world.advance(random.choice([0, 0.2]))
        angle, length = random.uniform(0, 2 * np.pi), random.uniform(-0.5, 1.85) * radii.min()
        way = {"floor": (0, 0, 1), "lid": (0, 0, -1), "tube": (np.cos(angle), np.sin(angle), 0)}[name]
        try:
            world.place(name, world.pose(name).offset + np.multiply(way, length))
            made += 1
        except InputError:
            headroom = top + world.pose("lid").offset[2] - world.pose("floor").offset[2] - 0.03
            assert headroom < 2 * radii.max() + abs(length)
        on_floor, in_tube, under_lid = (world.positions - world.pose(it).offset for it in ("floor", "tube", "lid"))
        clearances = [
            on_floor[:, 2] - floor.height(*on_floor.T[:2]),
            HALF - np.hypot(*in_tube.T[:2]),
            top - under_lid[:, 2],
        ]
        assert (np.array(clearances) / radii).min() > 1 - SLACK
    assert made > 0


@pytest.mark.parametrize("seed", range(60))
def test_a_closed_box_that_is_shaken_and_tilted_round_a_fixed_rod_keeps_its_balls(seed):
    random = np.random.default_rng(seed)
    faces = [Box(side * axis * HALF, (1 - axis) * 2 * HALF, name="box") for axis in np.eye(3) for side in (1, -1)]
    world = world_with(*faces, Capsule((0, -1, -0.045), (0, 1, -0.045), 0.003))
    for place in itertools.product((-0.062, 0, 0.062), (-0.062, 0, 0.062), (0, 0.062)):
        world.add(Ball(0.1, R, restitution=0.1), at(*place + random.uniform(-5e-4, 5e-4, 3)))
    rotation, offset, made = Rotation.identity(), np.zeros(3), 0
    for share in random.uniform(size=10):
        world.advance(random.choice([0, 0.1]))
        axis, way = (it / np.linalg.norm(it) for it in random.normal(size=(2, 3)))
        turned = Rotation.from_rotvec(axis * share * 1.8 * R / (1.5 * HALF)) * rotation
        moved = offset + way * (1 - share) * 1.8 * R
        with contextlib.suppress(InputError):
            world.place("box", moved, turned.as_matrix())
            rotation, offset, made = turned, moved, made + 1
        assert np.abs(rotation.inv().apply(world.positions - offset)).max() < HALF - (1 - SLACK) * R
    assert made > 0
