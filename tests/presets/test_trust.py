"""The notes on launches that a preset was not checked on, and the usual spins."""

from dataclasses import replace

import pytest

from carom import Aero, Ball, InputError, Launch, Scene
from carom.presets.spins import typical_backspin_rpm
from carom.presets.trust import doubts

GOLF, BASEBALL = Ball.preset("golf"), Ball.preset("baseball")


@pytest.mark.parametrize(
    ("ball", "launch", "scene", "words"),
    [
        (GOLF, Launch.aimed(70, 11, backspin_rpm=2700), Scene(), ""),
        (GOLF, Launch.aimed(110, 11, backspin_rpm=2700), Scene(), "was checked at"),
        (GOLF, Launch.aimed(70, 11, backspin_rpm=15_000), Scene(), "was checked at"),
        (GOLF, Launch.aimed(70, 11), Scene(), "no spin"),
        (GOLF, Launch.aimed(2, 0), Scene(), ""),
        (GOLF, Launch.aimed(110, 11), Scene(air=None), ""),
        (replace(GOLF, aero=Aero(drag=0.3)), Launch.aimed(110, 11, backspin_rpm=2700), Scene(), ""),
        (BASEBALL, Launch.aimed(45, 28), Scene(), "batted ball"),
        (BASEBALL, Launch.aimed(40, -1), Scene(), ""),
    ],
)
def test_notes(ball, launch, scene, words):
    assert [words in note for note in doubts(ball, launch, scene)] == [True] * bool(words)


def test_a_spin_of_zero_may_be_meant():
    assert doubts(GOLF, Launch.aimed(70, 11), Scene(), spin_given=True) == []


@pytest.mark.parametrize(("mph", "elevation", "rpm"), [(167, 10.9, 2686), (120, 16.3, 7097), (86, 25.7, 8403)])
def test_golfs_usual_spin_is_near_the_tours(mph, elevation, rpm):
    assert typical_backspin_rpm(GOLF, mph * 0.44704, elevation) == pytest.approx(rpm, rel=0.3)


def test_a_football_has_no_usual_spin():
    with pytest.raises(InputError, match="Give it in rpm"):
        typical_backspin_rpm(Ball.preset("soccer"), 20, 20)
