"""Finds the launch that sends a ball where it should go."""

import math

import numpy as np
from numpy.typing import ArrayLike

from carom.model.ball import Ball
from carom.model.checks import FASTEST, number, positive, vector
from carom.model.errors import InputError
from carom.model.launch import Launch
from carom.model.scene import Scene
from carom.solvers.aiming.arcs import Aim, Arcs
from carom.solvers.aiming.question import Answer, Shooter
from carom.solvers.aiming.refusals import lost, refusal
from carom.solvers.aiming.tracing import LostError


def aim(
    ball: Ball | str,
    target: ArrayLike,
    *,
    speed: float | None = None,
    elevation_deg: float | None = None,
    position: ArrayLike | None = None,
    scene: Scene | None = None,
    spin: ArrayLike | None = None,
    backspin_rpm: float = 0,
    sidespin_rpm: float = 0,
    target_velocity: ArrayLike = (0, 0, 0),
    over: ArrayLike | None = None,
) -> list[Launch]:
    """The launches that take a ball's centre to a target, flattest first. Each is verified by simulation."""
    shooter = Shooter.checked(ball, scene, position, spin, backspin_rpm, sidespin_rpm)
    if speed is not None and elevation_deg is not None:
        raise InputError("Give speed or elevation_deg, not both: aim finds the other, and the heading.")
    question = Aim(
        shooter,
        shooter.target(target),
        np.array(vector("target_velocity", target_velocity, limit=FASTEST)),
        None if speed is None else positive("speed", speed, high=FASTEST),
        None if elevation_deg is None else number("elevation_deg", elevation_deg, low=-90, high=90),
        None if over is None else np.array(vector("over", over)),
    )
    if math.hypot(*question.way) < 1e-9:
        raise InputError("target is where the ball starts. Move one of them.")
    if speed is None and not shooter.scene.gravity:
        raise InputError("Without gravity any speed reaches the target, so give speed.")
    try:
        answers = _in_flight(question)
    except LostError:
        raise lost() from None
    return sorted((answer.launch for answer in answers), key=lambda launch: launch.elevation_deg)


def _in_flight(question: Aim) -> list[Answer]:
    arcs = Arcs(question)
    if question.speed is not None:
        answers = arcs.at_speed()
    elif question.elevation_deg is not None:
        answers = arcs.at_elevation()
    else:
        answers = arcs.gentlest() if question.over is None else arcs.flattest_over()
    if not answers:
        raise refusal(question, arcs)
    return answers
