import math

import numpy as np
import pytest

import carom
from carom import Ball, Box, Capsule, Launch, Mesh, OutOfReach, Plane, Scene, Surface, aim, simulate

G, R = 9.81, 0.1
BALL = Ball(1, R)
LAWN = Surface(restitution=0.5, friction=0.4, rolling=0.05)
ELASTIC = Surface(restitution=1)


def flat_game(*solids):
    return Scene(gravity=0, air=None, ground=None, solids=solids)


def test_a_pass_slides_then_rolls_to_its_spot():
    (launch,) = aim(BALL, (12, 5, 0), to_rest=True, scene=Scene(air=None, ground=LAWN))
    per_speed_squared = 12 / (49 * 0.4 * G) + (5 / 7) ** 2 / (2 * 0.05 * G)
    assert launch.velocity == pytest.approx(np.array([12, 5, 0]) / 13 * math.sqrt(13 / per_speed_squared), rel=1e-6)


@pytest.mark.parametrize("given", [{"elevation_deg": 35}, {"speed": 14}])
def test_a_chip_in_the_wind_bounces_and_stops_on_its_spot(given):
    scene = Scene(air=carom.Air(wind=(1, 2, 0)), ground=LAWN)
    ball = Ball(0.43, 0.11, aero=carom.Aero(drag=0.25, lift_slope=0.5))
    launch = Launch.aimed(14, 35, heading_deg=20, backspin_rpm=200)
    spot = simulate(ball, launch, scene).end.position
    found = aim(ball, spot, to_rest=True, scene=scene, backspin_rpm=200, **given)
    assert min(math.dist(each.velocity, launch.velocity) for each in found) < 1e-3
    for each in found:
        assert simulate(ball, each, scene).end.position == pytest.approx(spot, abs=1e-3)


def test_a_putt_across_a_slope_starts_uphill_of_the_hole():
    normal = np.array([0, -0.03, 1]) / math.hypot(0.03, 1)
    scene = Scene(air=None, ground=None, solids=[Plane((0, 0, 0), normal, surface=LAWN)])
    (putt,) = aim(BALL, (6, 0, 0), to_rest=True, position=normal * R, scene=scene)
    assert putt.heading_deg > 5
    assert simulate(BALL, putt, scene).end.position[:2] == pytest.approx((6, 0), abs=1e-3)


def test_a_spot_beyond_any_roll_is_out_of_reach():
    scene = Scene(air=None, ground=LAWN)
    with pytest.raises(OutOfReach, match="stops after") as caught:
        aim(BALL, (100, 0, 0), to_rest=True, speed=5, scene=scene)
    best = max(simulate(BALL, Launch.aimed(5, angle), scene).distance for angle in np.arange(0, 90, 0.5))
    assert caught.value.reach == pytest.approx(best, rel=1e-3)


@pytest.mark.parametrize(
    "wall",
    [
        lambda **options: Plane((0, 2 + R, 0), (0, -1, 0), **options),
        lambda **options: Box((3, 3 + R, 0), (10, 2, 1), **options),
        lambda **options: Capsule((-2, 2.5 + R, 0), (9, 2.5 + R, 0), 0.5, **options),
        lambda **options: Mesh([(-5, 2 + R, -1), (15, 2 + R, -1), (5, 2 + R, 4)], [(0, 1, 2)], **options),
    ],
)
@pytest.mark.parametrize("restitution", [1, 0.5])
def test_a_flat_bank_shot_aims_at_the_image_of_its_target(wall, restitution):
    scene = flat_game(wall(name="wall", surface=Surface(restitution=restitution)))
    (launch,) = aim(BALL, (6, 1, 0), off="wall", speed=3, scene=scene)
    assert launch.heading_deg == pytest.approx(math.degrees(math.atan2(2 + 1 / restitution, 6)), abs=1e-4)


def test_a_bank_shot_in_flight_has_the_arcs_of_its_image():
    scene = Scene(air=None, solids=[Plane((0, 4 + R, 0), (0, -1, 0), name="wall", surface=ELASTIC)])
    banked = aim(BALL, (10, 0, 2), off="wall", speed=15, scene=scene)
    direct = aim(BALL, (10, 8, 2), speed=15, scene=Scene(air=None))
    assert np.array([each.velocity for each in banked]) == pytest.approx(
        np.array([each.velocity for each in direct]), abs=1e-4
    )
    (lobbed,) = aim(BALL, (10, 0, 2), off="wall", elevation_deg=direct[1].elevation_deg, scene=scene)
    assert lobbed.speed == pytest.approx(15, abs=1e-4)


def test_a_bounce_pass():
    scene, launch = (Scene(ground=Surface(restitution=0.8, friction=0.5)), Launch.aimed(9, -25, position=(0, 0, 1.3)))
    shot = simulate(BALL, launch, scene)
    target = shot.at(shot.flight_time + 0.3).position
    found = aim(BALL, target, off="ground", speed=9, position=launch.position, scene=scene)
    assert min(math.dist(each.velocity, launch.velocity) for each in found) < 1e-3


def test_off_the_backboard_and_in():
    scene = carom.venues.basketball(hoop_y=2)
    found = aim("basketball", (4.225, 2, 3.05), off="backboard", elevation_deg=55, position=(0, 0, 2), scene=scene)
    met = [event.other for event in simulate("basketball", found[0], scene, until=3).events]
    assert met[:2] == ["backboard", "basket"]


def test_off_a_cushion_to_rest():
    scene, start = carom.billiards.POOL.scene, (-0.8, 0.2, 0.028575)
    found = aim("pool", (0.1, -0.1, 0), off="cushion", to_rest=True, position=start, scene=scene)
    assert len(found) >= 4
    for launch in found:
        shot = simulate("pool", launch, scene)
        assert shot.end.position[:2] == pytest.approx((0.1, -0.1), abs=1e-3)
        assert {event.other for event in shot.events if event.kind == "bounce"} - {"ground"} == {"cushion"}


def test_a_search_that_finds_nothing_says_so():
    scene = flat_game(Box((3, 2, 0), (20, 1, 1), name="wall", surface=ELASTIC))
    with pytest.raises(carom.SolverError, match="off 'wall'"):
        aim(BALL, (3, 5, 0), off="wall", speed=3, scene=scene)


@pytest.mark.parametrize(
    ("wall", "target", "message"),
    [
        (Plane((0, 4, 0), (0, -1, 0), name="wall", surface=ELASTIC), (1, 6, 1), "behind 'wall'"),
        (Plane((0, 4, 0), (0, -1, 0), name="wall", surface=ELASTIC), (1, 0, 6), "z = 5.19"),
        (Plane((0, 6, 0), (0, -1, 0), name="wall", surface=ELASTIC), (1, 0, 1), "the nearest passes"),
        (Box((0, 15, 1), (4, 1, 2), name="wall", surface=ELASTIC), (1, 0, 1), "from the start"),
    ],
)
def test_an_impossible_bank_shot_is_out_of_reach(wall, target, message):
    # At 10 m/s a ball rises 5.097 m, and carries 10.19 m.
    with pytest.raises(OutOfReach, match=message):
        aim(BALL, target, off="wall", speed=10, scene=Scene(air=None, ground=LAWN, solids=[wall]))


@pytest.mark.parametrize(
    ("ball", "launch", "share"),
    [
        ("golf", Launch.aimed(19.4, 49.4, position=(0, 0, 1)), 0.5),
        ("basketball", Launch.aimed(8.6, 56, backspin_rpm=-105, sidespin_rpm=-63, position=(0, 0, 1)), 0.5),
        ("soccer", Launch.aimed(15.2, 38.9, backspin_rpm=197, sidespin_rpm=-203, position=(0, 0, 1)), 0.2),
    ],
)
def test_a_bounce_pass_near_the_top_of_its_rebound_or_with_a_curl(ball, launch, share):
    shot = simulate(ball, launch)
    first, second = [event.time for event in shot.events if event.kind == "bounce"][:2]
    spin = {"backspin_rpm": launch.backspin_rpm, "sidespin_rpm": launch.sidespin_rpm}
    target = shot.at(first + share * (second - first)).position
    found = aim(ball, target, off="ground", speed=launch.speed, position=launch.position, **spin)
    assert min(math.dist(each.velocity, launch.velocity) for each in found) < 1e-2
