"""One ball on open ground, against closed forms. Each case runs in both drivers."""

import math

import numpy as np
import pytest
from lab import THICK_AIR, G, at, football, pool_ball, rolling, surface, vacuum

import carom
from carom import Aero, Air, Ball, Box, Launch, Scene

BALL = Ball(0.43, 0.11)
FAR_SENSOR = Box((0, 1e5, 0), (1, 1, 1))


@pytest.fixture(params=["open ground", "world"])
def simulate(request):
    def run(ball, launch, scene, **options):
        if request.param == "world":
            scene = Scene(gravity=scene.gravity, air=scene.air, ground=scene.ground, sensors=[FAR_SENSOR])
        return carom.simulate(ball, launch, scene, **options)

    return run


def exactly(expected):
    return pytest.approx(expected, abs=1e-6)


def with_air(expected):
    return pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize(
    ("speed", "angle", "carry"), [(10, 45, 10.193680), (15, 45, 22.935780), (10, 60, 8.827986), (10, 30, 8.827986)]
)
def test_a_vacuum_gives_the_parabola(simulate, speed, angle, carry):
    shot = simulate("soccer", Launch.aimed(speed, angle), vacuum(), until="landing")
    rise = speed * math.sin(math.radians(angle))
    assert shot.status == "landed"
    assert (shot.carry, shot.apex, shot.flight_time) == exactly((carry, rise**2 / (2 * G), 2 * rise / G))
    assert shot.landing_angle_deg == exactly(angle)


def test_paired_angles_part_with_drag(simulate):
    def carries(air):
        scene = Scene(gravity=10, air=air)
        return [simulate(football(), Launch.aimed(100, angle), scene).carry for angle in (15, 45, 75)]

    assert carries(None) == exactly([500, 1000, 500])
    low, _, high = carries(Air(density=0.01))
    assert low > high


def test_an_elastic_ball_keeps_its_height(simulate):
    shot = simulate(BALL, at(0, 0, 1.11), vacuum(), until=90)
    assert shot.events[99].time == exactly(89.853205)
    assert [event.after.velocity[2] ** 2 / (2 * G) for event in shot.events] == pytest.approx([1] * 100, abs=1e-10)


@pytest.mark.parametrize(("restitution", "end"), [(0, 0.451524), (0.5, 1.354571), (0.8, 4.063713), (0.95, 17.609422)])
def test_bounces_die_out(simulate, restitution, end):
    shot = simulate(BALL, at(0, 0, 1.11), vacuum(restitution))
    assert (shot.status, shot.events[-1].kind) == ("rest", "rest")
    assert shot.end.time == pytest.approx(end, abs=5e-3)
    assert shot.at(100).position.tolist() == [0, 0, 0.11]


@pytest.mark.parametrize(
    ("incoming", "topspin", "contact", "outgoing", "topspin_after"),
    [
        ((4, -3), 0, surface(0.5), (4, 1.5), 0),
        ((30, -5), 0, surface(0.5, 0.4), (27, 2.5), 7.5),
        ((5, -15), -20, surface(0.3, 0.5), (-2.142857, 4.5), -2.142857),
        ((7, -15), 0, surface(1, 2, tangential_restitution=1), (3, 15), 10),
    ],
    ids=["normal only", "slides through", "grips and comes back", "superball"],
)
def test_the_impulse_law(simulate, incoming, topspin, contact, outgoing, topspin_after):
    launch = Launch((incoming[0], 0, incoming[1]), spin=(0, topspin / 0.11, 0))
    bounce = simulate(BALL, launch, Scene(air=None, ground=contact), until=0.1).events[0]
    assert (bounce.time, bounce.kind, bounce.other) == (0, "bounce", "ground")
    assert bounce.after.velocity[[0, 2]] == exactly(outgoing)
    assert bounce.after.spin[1] * 0.11 == exactly(topspin_after)
    assert bounce.impulse == exactly(0.43 * np.linalg.norm(bounce.after.velocity - launch.velocity))
    assert (*bounce.point, *bounce.normal) == exactly((0, 0, 0, 0, 0, 1))


@pytest.mark.parametrize(("inertia", "time", "speed"), [(2 / 5, 0.291248, 1.428571), (2 / 3, 0.407747, 1.2)])
def test_a_slide_turns_into_a_roll(simulate, inertia, time, speed):
    shot = simulate(pool_ball(inertia=inertia), Launch((2, 0, 0)), vacuum(0.5, 0.2, 0.01))
    assert [event.kind for event in shot.events] == ["roll", "rest"]
    roll = shot.events[0]
    assert (roll.time, roll.after.speed, roll.position[0]) == exactly((time, speed, time * (2 + speed) / 2))


@pytest.mark.parametrize("friction", [0, 0.3])
def test_rest_is_exact(simulate, friction):
    end = simulate(BALL, rolling(BALL, 2), vacuum(0.5, friction, 0.05)).end
    assert (end.time, end.position[0]) == exactly((4.077472, 4.077472))
    assert [*end.velocity, *end.spin, end.kinetic_energy] == [0] * 7


def test_no_axis_is_favoured(simulate):
    launch = rolling(BALL, math.cos(math.pi / 6), 0.5)
    assert simulate(BALL, launch, vacuum(0.5, 0.2, 0.01)).end.position[:2] == exactly((4.413993, 2.548420))


def test_spin_on_the_spot_dies_at_its_stated_rate(simulate):
    scene = Scene(air=None, ground=surface(0.5, 0.2, 0.01, spin_friction=0.02))
    shot = simulate(BALL, Launch((0, 0, 0), spin=(0, 0, 30)), scene)
    assert shot.end.time == exactly(30 * 0.4 * 0.11 / (0.02 * G))


def test_a_roll_through_air_follows_the_closed_form(simulate):
    ball = football()
    shot = simulate(ball, rolling(ball, 8), Scene(air=THICK_AIR, ground=surface(0.5, 0.8, 0.05)))
    drag, resistance = 0.5 * 1.2 * math.pi * 0.11**2 * 0.25 / 0.43 / 1.4, 0.05 * G
    assert shot.distance == with_air(math.log(1 + drag * 64 / resistance) / (2 * drag))
    assert shot.end.time == with_air(math.atan(8 * math.sqrt(drag / resistance)) / math.sqrt(drag * resistance))


@pytest.mark.parametrize("spin", [0, 50])
def test_zero_speed_at_the_top(simulate, spin):
    launch = Launch((0, 0, 20), spin=(0, 0, spin))
    shot = simulate(football(lift=0.2), launch, Scene(air=THICK_AIR), until="landing")
    assert (shot.apex, shot.flight_time, shot.at(1.757929).speed) == with_air((16.297756, 3.647063, 0))


def test_samples_end_on_the_landing(simulate):
    path = simulate(football(), at(0, 0, 4.912205), Scene(air=THICK_AIR), until="landing").sample(step=0.3)
    assert path.time == with_air([0, 0.3, 0.6, 0.9, 1])
    assert (path.position[-1, 2], path.speed[-1]) == with_air((0.11, 9.405649))


def test_magnus_turns_left_and_does_no_work(simulate):
    scene = Scene(gravity=0, air=THICK_AIR, ground=None)
    end = simulate(football(drag=0, lift=0.2), Launch((25, 0, 0), spin=(0, 0, 10)), scene, until=1).end
    assert (*end.position, end.speed) == with_air((24.707963, 3.295725, 0, 25))


@pytest.mark.parametrize(("wind", "acceleration"), [(-5, -8.287777), (5, -2.983600), (20, 0)])
def test_wind_is_the_velocity_of_the_air(simulate, wind, acceleration):
    scene = Scene(air=Air(density=1.2, wind=(wind, 0, 0)))
    shot = simulate(football(), at(0, 0, 5, velocity=(20, 0, 0)), scene)
    assert shot.forces(0).drag[0] / 0.43 == exactly(acceleration)
    assert (shot.at(1e-6).velocity[0] - 20) / 1e-6 == pytest.approx(acceleration, abs=1e-3)


def test_the_game_engine_model(simulate):
    rate = -math.log(0.99) / 0.1
    ball = Ball(2, 0.1, aero=Aero(linear_drag=rate, spin_damping=0.5, magnus=0.01))
    end = simulate(ball, Launch((10, 0, 0), spin=(0, 0, 40)), Scene(gravity=0, ground=None), until=1).end
    assert (end.speed, end.spin[2]) == with_air((10 * 0.99**10, 40 * math.exp(-0.5)))
    assert math.atan2(end.velocity[1], end.velocity[0]) == with_air(0.01 / 2 * 40 * (1 - math.exp(-0.5)) / 0.5)


def test_backspin_lifts_a_ball_off_the_ground(simulate):
    shot = simulate(football(lift=0.4), Launch.aimed(35, 0, backspin_rpm=600), Scene(), until="landing")
    assert shot.apex > 0.5


@pytest.mark.parametrize(
    ("ball", "launch", "scene"),
    [
        (BALL, at(0, 0, 1), vacuum()),
        (BALL, Launch((1, 0, 0)), vacuum(0.5)),
        (BALL, Launch((1, 0, 1)), vacuum(0.5, 1, 1, gravity=0)),
        (football(), Launch((1, 0, 1)), Scene(ground=None)),
        (football(), Launch((1, 0, 1)), Scene(air=Air(wind=(0, 25, 0)), ground=surface(0.5, 0.6, 0.05))),
    ],
    ids=["elastic", "no friction", "no gravity", "no ground", "strong wind"],
)
def test_a_shot_that_never_ends_says_so(simulate, ball, launch, scene):
    shot = simulate(ball, launch, scene)
    assert shot.status == "endless"
    assert np.isfinite([*shot.end.position, shot.carry, shot.apex, shot.flight_time]).all()


def test_endless_tiny_bounces_end_on_the_budget(simulate):
    assert simulate(BALL, at(0, 0, 0.11001), vacuum()).status == "budget"


def test_there_is_no_state_past_a_landing(simulate):
    with pytest.raises(carom.InputError, match="later `until`"):
        simulate(BALL, Launch.aimed(10, 45), vacuum(), until="landing").at(5)


def test_a_start_inside_the_ground_is_refused(simulate):
    with pytest.raises(carom.InputError, match=r"0\.11 m inside 'ground'.*centre"):
        simulate(BALL, at(0, 0, 0), vacuum())
