"""Hinges, sliders and tethers against closed forms, and the laws that they keep."""

import math
import pickle

import numpy as np
import pytest
from soak.mechanisms import joint_energy, water_wheel

import carom
from carom import Ball, Box, Hinge, InputError, Launch, Scene, Slider, Surface, World

G = 9.81
ELASTIC, DEAD, ROUGH = Surface(restitution=1), Surface(restitution=0), Surface(restitution=0.2, friction=0.6)
BOB = Ball(mass=0.1, radius=0.02, restitution=1, friction=0)
TOP = np.array([0.0, 0.0, 2.0])


def empty(*solids, gravity=G, ground=None):
    return World(Scene(gravity=gravity, air=None, ground=ground, solids=solids))


def put(world, ball, position, velocity=(0, 0, 0), name=None):
    return world.add(ball, Launch(velocity, position=position), name=name)


def hang(world, degrees, speed=0.0, rigid=False, top=TOP, name="bob"):
    sin, cos = math.sin(math.radians(degrees)), math.cos(math.radians(degrees))
    put(world, BOB, top + np.array([sin, 0, -cos]), (speed * cos, 0, speed * sin), name)
    world.tether(name, top, 1, rigid=rigid, name=f"{name}'s string")
    return world


def energy(world):
    return sum(
        world.state(it).kinetic_energy + world.ball(it).mass * G * world.state(it).position[2] for it in world.names
    )


def spinner(speed=3.0, **options):
    joint = Hinge((0, 0, 1), 0.004, **options)
    world = empty(
        Box((0, 0.15, 0), (0, 0.3, 0.1), pivot=(0, 0, 0), joint=joint, surface=ELASTIC, name="blade"), gravity=0
    )
    put(world, BOB, (0.5, 0.2, 0), (-speed, 0, 0), "ball")
    return world


def plunger():
    world = empty(
        Box((-0.01, 0, 0.02), (0.02, 0.1, 0.03), joint=Slider((1, 0, 0), 0.2, spring=400), surface=DEAD, name="rod"),
        ground=DEAD,
    )
    world.place("rod", (-0.05, 0, 0))
    put(world, Ball(mass=0.08, radius=0.02), (-0.03, 0, 0.02), name="ball")
    return world


def see_saw():
    joint = Hinge((0, 1, 0), 0.1, limits_deg=(-10, 10))
    world = empty(Box((0, 0, 0.5), (1.6, 0.3, 0.02), joint=joint, surface=ROUGH, name="plank"), ground=ROUGH)
    put(world, Ball(mass=2, radius=0.05), (0.3, 0, 0.56), name="heavy")
    put(world, Ball(mass=1, radius=0.05), (-0.6, 0, 0.56), name="light")
    return world


def cradle(raised=1):
    world = empty()
    for index in range(5):
        hang(world, -30 if index < raised else 0, top=TOP + np.array([0.04 * index, 0, 0]), name=str(index))
    return world


def double_pendulum(rigid=True):
    world = hang(empty(), 100, rigid=rigid)
    put(world, BOB, world.positions[0] + (0.3, 0.4, 0), name="lower")
    world.tether("lower", "bob", 0.5, rigid=rigid)
    return world


@pytest.mark.parametrize("speed", [0.03, 3, 3000])
def test_a_ball_gives_a_spinner_all_its_speed_at_the_exact_time(speed):
    world = spinner(speed)
    (bounce,) = [it for it in world.advance(0.5 / speed) if it.kind == "bounce"]
    assert bounce.time == pytest.approx(0.48 / speed, rel=1e-12)
    assert world.state("ball").speed < 1e-12 * speed
    assert world.pose("blade").speed == pytest.approx(5 * speed, rel=1e-12)
    assert world.pose("blade").position == pytest.approx(0.1, rel=1e-9)


@pytest.mark.parametrize("seed", range(12))
def test_rough_impacts_keep_angular_momentum_about_the_hinge_and_add_no_energy(seed):
    random = np.random.default_rng(seed)
    inertia, surface = 10 ** random.uniform(-4, -1), Surface(restitution=random.uniform(), friction=random.uniform())
    world = empty(
        Box((0, 0, 0), (0.02, 0.6, 0.4), joint=Hinge((0, 0, 1), inertia), surface=surface, name="blade"), gravity=0
    )
    world.add(
        BOB, Launch((-3, *random.normal(0, 0.3, 2)), position=(0.2, 0.2, 0), spin=random.normal(0, 50, 3)), name="ball"
    )

    def totals():
        state, rate = world.state("ball"), world.pose("blade").speed
        own = BOB.mass * (np.cross(state.position, state.velocity)[2] + 0.4 * BOB.radius**2 * state.spin[2])
        return own + inertia * rate, state.kinetic_energy + 0.5 * inertia * rate**2

    before = totals()
    assert "bounce" in [it.kind for it in world.advance(1)]
    assert totals()[0] == pytest.approx(before[0], rel=1e-6)
    assert totals()[1] <= before[1]


def test_a_plunger_shares_its_springs_energy_with_the_ball():
    world = plunger()
    world.advance(0.2)
    assert world.state("ball").velocity[0] == pytest.approx(0.05 * math.sqrt(400 / 0.28), rel=2e-5)


def test_a_slider_on_a_spring_keeps_its_period_and_its_energy():
    world = empty(Box((0, 0, 0), (1, 1, 1), joint=Slider((0, 0, 1), 2, spring=50), name="weight"))
    world.advance(10.25 * math.tau / 5)
    pose, sag = world.pose("weight"), 2 * G / 50
    assert pose.position == pytest.approx(-sag, abs=1e-3 * sag)
    assert pose.speed == pytest.approx(-5 * sag, rel=1e-5)
    assert world.status == "time"


def test_a_damped_flap_comes_to_hang_and_sleeps():
    joint = Hinge((0, 1, 0), 0.02, mass=0.5, damping=0.05)
    world = empty(Box((0.1, 0, 1), (0.2, 0.2, 0.01), pivot=(0, 0, 1), joint=joint, name="flap"))
    world.run()
    assert world.status == "rest"
    assert world.pose("flap").position == pytest.approx(math.pi / 2, abs=1e-6)
    assert world.pose("flap").speed == 0


def test_reaching_a_limit_is_one_event_at_its_time():
    world = spinner(limits_deg=(0, 45))
    (limit,) = [it for it in world.advance(1) if it.kind == "limit"]
    assert (limit.ball, limit.other) == ("", "blade")
    assert limit.time == pytest.approx(0.16 + math.pi / 4 / 15, rel=1e-12)
    assert (world.pose("blade").position, world.status) == (math.radians(45), "rest")


def test_against_its_limit_a_solid_is_a_wall():
    world = spinner(limits_deg=(-45, 0))
    world.advance(0.3)
    assert world.state("ball").velocity == pytest.approx((3, 0, 0))
    assert world.pose("blade").position == 0


def test_a_see_saw_balances_and_tips_without_the_light_ball():
    world = see_saw()
    world.advance(5)
    assert abs(world.pose("plank").position) < 1e-8
    assert world.status == "rest"
    assert [it.force for it in world.contacts("heavy")] == pytest.approx([2 * G], rel=1e-5)  # with its landing
    world.remove("light")
    events = world.advance(2, stop_at="plank")
    assert (events[0].kind, world.status) == ("limit", "stopped")
    assert world.pose("plank").position == math.radians(10)


def test_a_ball_settles_on_a_sprung_platform_and_it_rises_again_without():
    world = empty(
        Box((0, 0, 0), (1, 1, 0.1), joint=Slider((0, 0, 1), 1, spring=500, damping=30), surface=ROUGH, name="pan")
    )
    put(world, Ball(mass=2, radius=0.05), (0, 0, 0.3), name="load")
    world.run()
    assert (world.status, world.pose("pan").position) == ("rest", pytest.approx(-3 * G / 500, rel=2e-3))
    world.remove("load")
    world.run()
    assert world.pose("pan").position == pytest.approx(-G / 500, rel=1e-5)


@pytest.mark.parametrize("rigid", [False, True])
def test_a_pendulum_keeps_its_period_and_height_for_a_hundred_swings(rigid):
    world = hang(empty(), 60, rigid=rigid)
    period = 2.152875
    assert world.advance(100 * period) == []
    assert world.positions[0] == pytest.approx((math.sqrt(0.75), 0, 1.5), abs=1e-6)
    assert world.state("bob").speed < G * 1e-4
    world.advance(period / 4)
    (pull,) = world.contacts("bob")
    assert (pull.other, pull.force) == ("bob's string", pytest.approx(2 * BOB.mass * G, rel=1e-6))


def test_a_string_goes_slack_and_snaps_taut_where_it_should():
    world = hang(empty(), 0, math.sqrt(3.5 * G))
    slack, taut = world.advance(1.6)[:2]
    assert (slack.kind, taut.kind, taut.other) == ("slack", "taut", "bob's string")
    assert slack.position == pytest.approx((math.sqrt(0.75), 0, 2.5), abs=1e-6)
    assert taut.position == pytest.approx(TOP - (0, 0, 1), abs=1e-6)  # the parabola meets the circle at the bottom
    assert taut.after.velocity == pytest.approx((-0.5 * math.sqrt(G / 2), 0, 0), abs=1e-5)


def test_a_rod_goes_over_the_top():
    world = hang(empty(), 0, math.sqrt(4.1 * G), rigid=True)
    start = energy(world)
    assert world.advance(20) == []
    assert energy(world) == pytest.approx(start, rel=1e-7)


@pytest.mark.parametrize("raised", [1, 2])
def test_as_many_leave_a_cradle_as_hit_it(raised):
    world, half = cradle(raised), 2.040989 / 2
    for swing in range(20):
        world.advance(half)
        away = np.abs(world.positions[:, 0] - 0.04 * np.arange(5))
        expected = [0.5] * raised + [0] * (5 - raised)
        assert away == pytest.approx(expected if swing % 2 else expected[::-1], abs=1e-4)


def test_a_double_pendulum_keeps_its_energy_and_its_lengths():
    world = double_pendulum()
    start = energy(world)
    for _ in range(20):
        world.advance(0.5)
        upper, lower = world.positions
        assert (np.linalg.norm(upper - TOP), np.linalg.norm(lower - upper)) == pytest.approx((1, 0.5), abs=1e-5)
    assert energy(world) == pytest.approx(start, rel=1e-4)


def test_a_hanging_chain_sleeps_and_falls_when_it_is_cut():
    world = hang(empty(), 0)
    put(world, BOB, TOP - (0, 0, 1.5), name="lower")
    world.tether("lower", "bob", 0.5, name="link")
    world.run()
    assert world.status == "rest"
    assert {it.other: it.force for it in world.contacts()} == pytest.approx({"bob's string": 0.2 * G, "link": 0.1 * G})
    world.remove("link")
    world.advance(1)
    assert world.positions[:, 2] == pytest.approx([1, 0.5 - G / 2], abs=1e-6)


def test_a_string_between_two_balls_shares_their_momentum_as_it_snaps():
    world = empty(gravity=0)
    put(world, BOB, (0.1, 0, 0), (4, 0, 0), "light")
    put(world, Ball(mass=0.3, radius=0.02), (0, 0, 0), name="heavy")
    world.tether("light", "heavy", 0.5)
    snap = world.advance(1)
    assert [it.time for it in snap if it.kind == "taut"] == pytest.approx([0.1], rel=1e-9)
    assert world.velocities[:, 0] == pytest.approx([1, 1])
    world.remove("heavy")
    assert world.tethers == {}


SCENES = [spinner, plunger, see_saw, cradle, double_pendulum, lambda: double_pendulum(rigid=False)]


@pytest.mark.parametrize("make", SCENES)
def test_frames_copies_and_saves_change_no_bit(make, tmp_path):
    whole, framed = make(), make()
    events = whole.advance(1.5)
    seen = [it for _ in range(45) for it in framed.advance(1 / 60)]
    framed.save(tmp_path / "world.json")
    framed = pickle.loads(pickle.dumps(World.load(tmp_path / "world.json").copy()))
    seen += [it for _ in range(750) for it in framed.advance(0.001)]
    assert seen == events
    assert np.array_equal(framed.positions, whole.positions)
    assert framed.tethers == whole.tethers
    assert all(framed.pose(it.name) == whole.pose(it.name) for it in whole.scene.solids)


@pytest.mark.parametrize("make", SCENES)
def test_a_save_resumes_from_its_plain_values(make):
    world, twin = make(), World.__new__(World)
    world.advance(0.3)
    with pytest.warns(RuntimeWarning):
        twin.__setstate__(world.__getstate__()._replace(image=None))
    world.advance(0.5)
    twin.advance(0.5)
    assert twin.positions == pytest.approx(world.positions, abs=1e-4)


def test_place_and_turn_set_a_hinges_position_and_speed():
    world = spinner(spring=0.1)
    world.place("blade", rotation_deg=(0, 0, 200))
    world.turn("blade", (0, 0, -2))
    assert (world.pose("blade").position, world.pose("blade").speed) == pytest.approx((math.radians(200), -2))
    assert world.pose("blade").rotation_deg == pytest.approx((0, 0, -160))


@pytest.mark.parametrize(
    ("act", "words"),
    [
        (lambda: Hinge((0, 0, 0), 1), "axis"),
        (lambda: Hinge((0, 0, 1), 0), "inertia"),
        (lambda: Hinge((0, 0, 1), 1, limits_deg=(10, 20)), "limits_deg"),
        (lambda: Hinge((0, 0, 1), 1, limits_deg=(0, math.nan)), "limits_deg"),
        (lambda: Hinge((0, 0, 1), 1, limits_deg=(math.inf, None)), "limits_deg"),
        (lambda: flap(0.17), "That is 0.18 kg"),
        (lambda: Slider((0, 0, 1), -1), "mass"),
        (lambda: Slider((0, 0, 1), 1, spring=math.nan), "spring"),
        (lambda: Box((0, 0, 0), (1, 1, 1), joint="hinge"), "Hinge or a Slider"),
        (lambda: spinner().turn("blade", (1, 0, 0)), "along its joint"),
        (lambda: spinner().move("blade", (1, 0, 0)), "along its joint"),
        (lambda: plunger().place("rod", (0, 1, 0)), "along its joint"),
        (lambda: see_saw().place("plank", rotation_deg=(0, 11, 0)), "beyond its limits"),
        (lambda: spinner().tether("ball", (0, 0, 0), 0), "length"),
        (lambda: spinner().tether("ball", (0, 0, 0), 0.1), "from the anchor"),
        (lambda: spinner().tether("ball", (0, 0, 0), 2, rigid=True), "from the anchor"),
        (lambda: spinner().tether("ball", "ball", 2), "two different balls"),
        (lambda: spinner().tether("ball", (0, 0, 0), 2, name="blade"), "taken"),
    ],
)
def test_bad_input_names_its_cause(act, words):
    with pytest.raises(InputError, match=words):
        act()


def flap(inertia):
    return empty(Box((0.3, 5, 0), (0.1, 0.1, 0.1), pivot=(0, 0, 0), joint=Hinge((0, 1, 0), inertia, mass=2), name="it"))


def test_a_hinge_may_have_the_inertia_of_a_point_mass():
    world = flap(0.18)
    world.advance(0.01)
    assert world.pose("it").speed == pytest.approx(G / 0.3 * 0.01, rel=1e-5)


@pytest.mark.parametrize("way", [1, -1])
@pytest.mark.parametrize("limits", [(-0.5, None), (-0.5, math.inf), np.array([-0.5, np.inf])])
def test_a_joint_may_have_one_stop(limits, way, tmp_path):
    sled = Box((0, 0, 0), (1, 1, 1), velocity=(way, 0, 0), joint=Slider((1, 0, 0), 1, limits=limits), name="sled")
    empty(sled).save(tmp_path / "sled.json")
    world = World.load(tmp_path / "sled.json")
    world.advance(100)
    assert world.pose("sled").position == pytest.approx(100 if way > 0 else -0.5)


def test_a_scene_file_may_give_a_joint_one_stop(tmp_path):
    joints = 'kind = "hinge", inertia = 1, limits_deg = [-inf, 10]', 'kind = "slider", mass = 1, limits = [-1, inf]'
    solid = '[[solids]]\nshape = "box"\ncenter = [0, 0, 2]\nsize = [1, 1, 1]\njoint = {{ axis = [0, 0, 1], {} }}\n'
    (tmp_path / "stops.toml").write_text("format = 2\n" + "".join(map(solid.format, joints)))
    assert [solid.joint for solid in carom.read_scene(tmp_path / "stops.toml").scene.solids] == [
        Hinge((0, 0, 1), 1, limits_deg=(None, 10)),
        Slider((0, 0, 1), 1, limits=(-1, None)),
    ]


def test_a_lone_shot_pushes_a_jointed_solid_too():
    shot = carom.simulate(BOB, Launch((-3, 0, 0), position=(0.5, 0.2, 0)), spinner().scene, until=0.2)
    assert shot.at(0.2).speed < 1e-12


def test_a_push_drives_a_joint_and_the_same_again_changes_nothing():
    once, often = (empty(Box((1, 0, 0), (1, 1, 1), joint=Slider((1, 0, 0), 2), name="sled")) for _ in range(2))
    once.push("sled", (3, 5, 0))
    once.advance(1)
    for _ in range(60):
        often.push("sled", (3, 5, 0))
        often.advance(1 / 60)
    assert once.pose("sled") == often.pose("sled")
    assert (once.pose("sled").position, once.pose("sled").speed) == pytest.approx((0.75, 1.5), abs=1e-6)


def test_a_torque_holds_a_flipper_at_its_stop_until_a_hard_shot_bends_it_back():
    world = spinner(limits_deg=(0, 90))
    world.push("blade", (0, 0, 0), torque=(0, 0, -2))
    world.advance(0.16 + 0.03)  # 15 rad/s, slowed at 500 rad/s^2
    assert world.pose("blade").position == pytest.approx(0.225, abs=1e-5)


def test_a_pushed_ball_hangs_aslant():
    world = hang(empty(), 45)
    world.push("bob", (BOB.mass * G, 0, 0))
    world.run()
    assert world.status == "rest"
    assert world.contacts("bob")[0].force == pytest.approx(math.sqrt(2) * BOB.mass * G)


def test_marbles_turn_a_water_wheel_and_all_comes_to_rest():
    world = water_wheel(150)
    least = energy(world)
    for _ in range(30):
        world.advance(0.1)
        total = energy(world) + joint_energy(world)
        assert total < least + 1e-3
        least = min(least, total)
    assert world.pose("wheel").position > math.pi
    world.run()
    assert (world.status, world.pose("wheel").speed) == ("rest", 0)


def test_each_shot_of_a_batch_finds_a_jointed_solid_as_it_was_given():
    shots = carom.simulate_many(BOB, [(-3, 0, 0)] * 3, scene=spinner().scene, position=(0.5, 0.2, 0), until=0.2)
    assert shots.end_position == pytest.approx(np.tile((0.02, 0.2, 0), (3, 1)))


def test_many_worlds_tell_of_limits_and_tethers():
    world = spinner(limits_deg=(0, 45))
    put(world, BOB, (5, 0, 0), (1, 0, 0), "far")
    world.tether("far", (5, 0, 0), 0.5, name="lead")
    table = carom.Worlds(world, 2).advance(1)
    events = world.advance(1)
    assert table.of(1) == events
    assert {("limit", "", "blade"), ("taut", "far", "lead")} <= set(
        zip(table.kind, table.ball, table.other, strict=True)
    )


@pytest.mark.parametrize("damping", [20, 60, 500])
def test_a_heavy_ball_settles_on_a_very_light_pan(damping):
    joint = Slider((0, 0, 1), 0.001, spring=500, damping=damping)
    world = empty(Box((0, 0, 0), (1, 1, 0.1), joint=joint, surface=ROUGH, name="pan"))
    put(world, Ball(mass=10, radius=0.05), (0, 0, 0.2))
    world.run()
    assert (world.status, world.pose("pan").position) == ("rest", pytest.approx(-10.001 * G / 500, rel=2e-3))


def test_a_cradle_with_two_strings_to_each_ball():
    world = empty()
    for index, x in enumerate((-0.5, 0.04, 0.08)):
        name = put(world, BOB, (x, 0, 2 - math.sqrt(0.75) if index == 0 else 1))
        for y in (-0.3, 0.3):
            world.tether(name, (0.04 * index, y, 2), math.hypot(1, 0.3))
    world.advance(3 * 2.040989)
    assert world.positions[:, 0] == pytest.approx([-0.5, 0.04, 0.08], abs=1e-4)


def test_a_double_pendulum_keeps_its_energy_as_it_bounces_off_an_elastic_floor():
    world = hang(empty(carom.Plane((0, 0, 0.8), (0, 0, 1), surface=ELASTIC)), 80, rigid=True)
    put(world, BOB, np.add(world.positions[0], (0.3, 0.4, 0)), name="lower")
    world.tether("lower", "bob", 0.5, rigid=True)
    start = energy(world)
    assert sum(it.kind == "bounce" for it in world.advance(10)) > 3
    assert energy(world) == pytest.approx(start, rel=1e-4)


@pytest.mark.parametrize("push", [0, 1])
def test_balls_on_a_rod_curve_and_lose_spin_as_free_ones_do(push):
    ends = []
    for tied in (False, True):
        world = World(Scene(ground=None))
        for name, y in (("left", 0.5), ("right", -0.5)):
            world.add("soccer", Launch((20, 0, 0), spin=(0, 0, 50), position=(0, y, 0)), name=name)
            world.push(name, (push, 0, 0))
        if tied:
            world.tether("left", "right", 1, rigid=True)
        world.advance(1)
        ends.append(world.state("left"))
    free, tied = ends
    assert free.position[1] > 2
    assert free.spin[2] < 49
    assert tied.position == pytest.approx(free.position, abs=0.01)
    assert tied.spin == pytest.approx(free.spin, abs=0.01)


@pytest.mark.parametrize("speed", [0, 3])
def test_the_air_slows_the_spin_of_a_pendulum(speed):
    world = World(Scene(gravity=0, ground=None))
    ball = Ball(0.1, 0.02, aero=carom.Aero(spin_decay=0.002, spin_damping=0.5))
    bob = world.add(ball, Launch((0, speed, 0), spin=(0, 0, 40), position=(1, 0, 0)))
    world.tether(bob, (0, 0, 0), 1, rigid=True)
    world.advance(2)
    assert world.state(bob).spin[2] == pytest.approx(40 * math.exp(-2 * (0.5 + 0.002 * speed / 0.02)), rel=1e-3)
