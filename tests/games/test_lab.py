import csv
import itertools
import math

import pygame
import pytest
from player import Player

from carom.games.lab.experiments import EXPERIMENTS
from carom.games.lab.rules import Experiment, Flight, Throw, captions, write_csv


@pytest.fixture
def player(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with Player("lab") as player:
        yield player


def test_15_and_75_degrees_go_equally_far_only_in_a_vacuum(player):
    def carries():
        return [flight.shot.carry for flight in player.screen.flights[:2]]

    assert carries() == pytest.approx([20**2 * 0.5 / 9.81] * 2)
    player.press(pygame.K_a)
    assert 20 > carries()[0] > carries()[1]


def test_sliders_change_the_chosen_ball_and_the_shared_conditions(player):
    lab = player.screen
    player.press(pygame.K_2)
    for slider, value in ((lab.speed, 10), (lab.angle, 45), (lab.gravity, 2)):
        player.slide(slider, value)
    assert [flight.shot.carry for flight in lab.flights] == pytest.approx([100, 50, 200])
    player.press(pygame.K_r)
    assert lab.experiment == EXPERIMENTS["15° against 75°"]


def test_balls_are_added_up_to_four_and_removed_down_to_one(player):
    for button, count in ((player.screen.add, 4), (player.screen.remove, 1)):
        for _ in range(5):
            player.click(button)
            player.look()
        assert len(player.screen.flights) == count


def test_pause_slow_motion_and_the_scrubber(player):
    lab = player.screen
    player.press(pygame.K_s)
    player.wait(2)
    player.press(pygame.K_SPACE)
    player.wait(1)
    assert lab.clock.value == pytest.approx(0.5)
    player.drag(lab.clock.point_of(0), (1000, 500))
    assert lab.clock.value == pytest.approx(2 * 20 * math.sin(math.radians(75)) / 9.81)
    player.press(pygame.K_SPACE)
    assert (lab.clock.value, lab.running) == (0, True)


def test_every_experiment_fits_the_controls_and_draws(player):
    lab = player.screen
    for experiment in EXPERIMENTS.values():
        assert lab.experiment == experiment
        for throw in experiment.throws:
            controls = (lab.ball, lab.speed, lab.angle, lab.spin, lab.height)
            assert [control.allowed(value) for control, value in zip(controls, throw, strict=True)] == [*throw]
        start = player.look()
        player.wait(0.5)
        assert (player.look() != start).any()
        player.press(pygame.K_n)


@pytest.mark.parametrize("ball", ["table-tennis", "pool"])
def test_the_ends_of_every_slider_can_be_shown(player, ball):
    lab = player.screen
    player.click(lab.remove)
    player.click(lab.remove)
    player.choose(lab.ball, ball)
    player.choose(lab.air, "Compare")
    player.choose(lab.landing, "Bounce" if ball == "pool" else "Stop")
    sliders = (lab.speed, lab.angle, lab.spin, lab.height, lab.wind, lab.gravity)
    for values in itertools.product(*(slider.span for slider in sliders)):
        for slider, value in zip(sliders, values, strict=True):
            if slider.value != value:
                player.click(slider.point_of(value))
        player.slide(lab.clock, lab.duration / 2)
        player.window.draw()
        assert math.isfinite(sum(lab.flights[0].energy(lab.flights[0].state(lab.clock.value))))


@pytest.mark.parametrize("air", [False, True])
def test_energy_is_lost_only_to_air(air):
    flight = Flight(Throw(speed=10, angle_deg=60), Experiment("", (), air=air))
    energy = flight.energy(flight.state(1))
    assert sum(energy) == pytest.approx(flight.ball.mass * 10**2 / 2)
    assert (energy.lost > 1e-6) == air


def test_exports_never_overwrite(player, tmp_path):
    (tmp_path / "carom-lab-1.csv").write_text("mine")
    player.press(pygame.K_c)
    player.click(player.screen.png)
    assert (tmp_path / "carom-lab-1.csv").read_text() == "mine"
    assert pygame.image.load(tmp_path / "carom-lab-1.png").get_size() == (1920, 1376)
    rows = list(csv.DictReader((tmp_path / "carom-lab-2.csv").read_text().splitlines()))
    row = next(row for row in rows if (row["throw"], row["time_s"]) == ("C", "1"))
    across = 20 / math.sqrt(2)
    assert [float(row["x_m"]), float(row["height_m"])] == pytest.approx([across, across - 9.81 / 2])


def test_the_worlds_gravities_are_easy_to_find(player):
    gravity = player.screen.gravity
    player.click((gravity.point_of(1.62)[0] + 2, gravity.point_of(1.62)[1]))
    found = [player.screen.experiment.gravity]
    for _ in range(4):
        player.press(pygame.K_g)
        found.append(player.screen.experiment.gravity)
    assert found == [1.62, 3.71, 9.81, 24.79, 1.62]


def test_choosing_a_ground_lets_the_balls_bounce_on_it(player):
    player.choose(player.screen.surface, "turf")
    assert all(flight.duration > flight.shot.flight_time for flight in player.screen.flights)


def test_a_ball_that_is_blown_back_has_a_negative_carry():
    windy = EXPERIMENTS["Into the wind"]
    assert [Flight(throw, windy).carry > 0 for throw in windy.throws] == [True, True, False]


def test_balls_that_are_thrown_alike_are_told_apart_by_mass():
    assert captions([Throw("soccer"), Throw("table-tennis")]) == ["soccer, 430 g", "table-tennis, 2.7 g"]


def test_the_csv_ends_at_the_landing_even_for_a_ball_that_never_moves(tmp_path):
    vacuum = Experiment("", (), air=False)
    write_csv([Flight(Throw(speed=speed), vacuum) for speed in (10, 0)], tmp_path / "lab.csv")
    last = {row["throw"]: row for row in csv.DictReader((tmp_path / "lab.csv").read_text().splitlines())}
    ends = [float(last[letter][name]) for letter in "AB" for name in ("x_m", "speed_m_s")]
    assert ends == pytest.approx([100 / 9.81, 10, 0, 0])
