"""Racks, tables and the cue, against the closed forms of Coriolis and Alciatore."""

import math
from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.distance import pdist

from carom import Ball, InputError, Launch, Scene, Surface, World, billiards, simulate

R, G, SLIDING = 0.028575, 9.81, 0.2
BALL = Ball(0.17, R)
CLOTH = Surface(restitution=0, friction=SLIDING)
OPEN_CLOTH = Scene(air=None, ground=CLOTH)


def rolling_state(launch):
    shot = simulate(BALL, launch, OPEN_CLOTH, until=3)
    return next(event.after for event in shot.events if event.kind == "roll")


@pytest.mark.parametrize("table", ["pool", "snooker"])
@pytest.mark.parametrize("count", range(16))
def test_a_rack_is_at_rest_and_apart(table, count):
    world = billiards.rack(count, table=table)
    assert len(world.names) == count + (1 if table == "pool" else 7)
    assert (world.names[0], world.time, world.status) == ("cue", 0, "rest")
    assert world.advance(1) == []
    assert np.all(pdist(world.positions) >= 2 * world.ball("cue").radius)


def test_a_seed_repeats_a_rack():
    first, again, other = (billiards.rack(seed=seed).positions for seed in (4, np.int64(4), 5))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


@pytest.mark.parametrize(("count", "middle", "contacts"), [(15, "8", 30), (10, "10", 18), (9, "9", 16)])
def test_a_tight_rack_follows_the_rules(count, middle, contacts):
    world = billiards.rack(count, seed=count, gap=0)
    assert np.count_nonzero(np.abs(pdist(world.positions) - 2 * R) < 1e-12) == contacts
    assert world.state("1").position == pytest.approx([0.635, 0, R])
    assert world.state(middle).position == pytest.approx([0.635 + 2 * math.sqrt(3) * R, 0, R])


def test_the_back_corners_are_a_solid_and_a_stripe():
    for seed in range(10):
        world = billiards.rack(seed=seed)
        corners = sorted(world.names, key=lambda name: abs(world.state(name).position[1]))[-2:]
        assert sorted(int(name) > 8 for name in corners) == [False, True]


@pytest.mark.parametrize(
    "arguments", [{"balls": 16}, {"balls": 2.5}, {"balls": True}, {"seed": -1}, {"gap": -1}, {"table": "pol"}]
)
def test_a_bad_rack_is_refused(arguments):
    with pytest.raises(InputError, match=next(iter(arguments))):
        billiards.rack(**arguments)


def test_a_cushion_is_met_at_the_height_that_the_rules_give():
    shot = simulate("pool", Launch((2, 0, 0)), billiards.POOL.scene)
    bounce = next(event for event in shot.events if event.other == "cushion")
    assert bounce.point[:2] == pytest.approx([1.27, 0])
    assert 0.625 < bounce.point[2] / (2 * R) < 0.645


def test_the_usual_cloth_lets_a_raised_cue_break_and_a_steep_one_jump():
    for seed in range(5):
        world = billiards.rack(seed=seed)
        billiards.strike(world, 8, elevation_deg=10)
        assert billiards.OFF_TABLE not in {event.other for event in world.run()}
    jump = simulate("pool", billiards.cue_launch("pool", 4, elevation_deg=45), billiards.POOL.scene, until=0.3)
    assert jump.sample(step=0.01).position[:, 2].max() > 3 * R


@pytest.mark.parametrize("table", [billiards.POOL, billiards.SNOOKER])
def test_every_pocket_takes_a_straight_shot(table):
    for pocket in table.pockets:
        x, y, _ = pocket.center
        inward = np.array([-np.sign(x), -np.sign(y), 0])
        start = (x, y, table.ball_radius) + 0.3 * inward
        shot = simulate(table.ball, Launch(-inward, position=start), table.scene)
        assert (shot.status, shot.events[-1].other) == ("captured", pocket.name)


@pytest.mark.parametrize("table", [billiards.POOL, billiards.SNOOKER])
def test_a_ball_on_the_cloth_is_never_called_off_the_table(table):
    chance, world = np.random.default_rng(1), World(table.scene)
    fates = set()
    for pocket in table.pockets * 60:
        start = np.array([*chance.uniform(-0.5, 0.5, 2), table.ball_radius])
        aim = (pocket.center + chance.normal(0, 0.04, 3) - start) * (1, 1, 0)
        world.add(table.ball, Launch(aim, position=start), name="ball")
        fates |= {event.other for event in world.run()}
        world.remove("ball")
    assert {"jaw", *(pocket.name for pocket in table.pockets)} <= fates
    assert billiards.OFF_TABLE not in fates


@pytest.mark.parametrize("table", [billiards.POOL, billiards.SNOOKER])
def test_every_break_ends_with_each_ball_on_the_cloth_or_captured(table):
    chance, radius = np.random.default_rng(2), table.ball_radius
    for seed in range(200):
        world = billiards.rack(seed=seed, table=table, gap=chance.choice([0, 1e-5, 1e-4, 1e-3]))
        names, to_rack = world.names, world.positions[1] - world.positions[0]
        side, top = chance.uniform(-0.35, 0.35, 2)
        heading = math.degrees(math.atan2(to_rack[1], to_rack[0])) + chance.normal()
        stroke = billiards.cue_launch(
            table.ball, 1, heading_deg=heading, side=side, top=top, elevation_deg=chance.choice([0, 3, 10])
        )
        scale = chance.uniform(1, 15) / stroke.speed
        world.kick("cue", stroke.velocity * scale, spin=stroke.spin * scale)
        captured = {event.ball for event in world.run() if event.kind == "enter"}
        assert world.status == "rest", seed
        assert captured == set(names) - set(world.names)
        assert np.all(np.abs(world.positions[:, :2]) < np.array([table.length, table.width]) / 2 + radius)
        assert world.positions[:, 2] == pytest.approx(radius, rel=1e-3)
        assert pdist(world.positions).min() > 2 * radius - 1e-3 * radius


def test_a_jump_shot_clears_a_ball_or_leaves_the_table():
    table = replace(billiards.POOL, cloth=Surface(restitution=0.6, friction=0.2, rolling=0.01))
    for speed, jumps_off in ((3.5, False), (7.5, True)):
        world = billiards.rack(0, table=table)
        world.add("pool", Launch((0, 0, 0), position=(-0.335, 0, R)), name="blocker")
        billiards.strike(world, speed, elevation_deg=40)
        met = [event.other for event in world.advance(0.8)]
        assert "blocker" not in met
        assert (billiards.OFF_TABLE in met) == jumps_off


@pytest.mark.parametrize(("side", "top"), [(0, 0), (0.3, 0), (-0.2, 0.4)])
def test_an_elastic_tip_keeps_momentum_and_energy(side, top):
    launch = billiards.cue_launch(BALL, 3, side=side, top=top, cue_mass=0.5, tip_restitution=1)
    cue_after = 3 - BALL.mass * launch.speed / 0.5
    ball_energy = BALL.mass * (launch.speed**2 + 0.4 * R**2 * launch.spin @ launch.spin) / 2
    assert ball_energy + 0.25 * cue_after**2 == pytest.approx(0.25 * 3**2)


@pytest.mark.parametrize("top", [-0.5, -0.2, 0, 0.25, 0.4, 0.5])
def test_the_speed_and_time_at_which_a_struck_ball_rolls(top):
    launch = billiards.cue_launch(BALL, 2, top=top)
    rolling = rolling_state(launch)
    assert rolling.velocity == pytest.approx([5 / 7 * launch.speed * (1 + top), 0, 0], abs=1e-9)
    assert rolling.time == pytest.approx(2 / 7 * launch.speed * abs(1 - 2.5 * top) / (SLIDING * G), abs=1e-9)


@pytest.mark.parametrize("top", [-0.45, 0, 0.3])
def test_draw_stun_and_follow_after_a_full_hit(top):
    launch, world, distance = billiards.cue_launch(BALL, 3, top=top), World(OPEN_CLOTH), 0.05
    world.add(BALL, Launch((0, 0, 0)), name="cue")
    world.add(BALL, Launch((0, 0, 0), position=(2 * R + distance, 0, R)))
    billiards.strike(world, 3, top=top)
    world.advance(3)
    lost = launch.speed - math.sqrt(launch.speed**2 - 2 * SLIDING * G * distance)
    spin_at_the_hit = 2.5 * (top * launch.speed + lost)
    assert world.state("cue").velocity[0] == pytest.approx(2 / 7 * spin_at_the_hit)


@pytest.mark.parametrize(("side", "top", "dip"), [(0.4, 0, 20), (-0.3, -0.2, 45), (0.3, -0.3, 80), (0.5, 0, 0)])
def test_a_swerve_ends_on_the_line_that_coriolis_gives(side, top, dip):
    launch = billiards.cue_launch(BALL, 1.5, heading_deg=30, side=side, top=top, elevation_deg=dip)
    vx, vy, _ = rolling_state(launch).velocity
    turn = math.atan2(side * math.sin(math.radians(dip)), math.cos(math.radians(dip)) + top)
    assert math.atan2(vy, vx) == pytest.approx(math.radians(30) + turn, abs=1e-7)


def test_left_side_takes_the_ball_left_off_a_cushion():
    world = billiards.rack(0)
    billiards.strike(world, 3, side=0.4)
    bounce = next(event for event in world.run() if event.other == "cushion")
    assert bounce.before.velocity[1] == pytest.approx(0, abs=1e-12)
    assert bounce.after.velocity[1] > 0.1


@pytest.mark.parametrize(
    ("stroke", "message"),
    [({"side": 0.4, "top": 0.4}, "miscue"), ({"elevation_deg": -1}, "elevation"), ({"sid": 0.1}, "mean 'side'")],
)
def test_a_bad_stroke_is_refused(stroke, message):
    with pytest.raises(InputError, match=message):
        billiards.strike(billiards.rack(0), 2, **stroke)
