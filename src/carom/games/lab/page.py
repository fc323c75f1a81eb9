"""The Lab as one web page. Its scripts work from the same definitions as the window."""

import os
from pathlib import Path

import numpy as np

from carom import Ball, Scene, World, web
from carom.games.lab import collision, flights
from carom.games.lab.experiments import LAB
from carom.plots.pages.document import document, write_page


def _values(setting: str) -> list[float]:
    control = LAB.settings[setting]
    return [float(it) for it in np.arange(control.span[0], control.span[1] + control.step / 2, control.step)]


def export(path: str | os.PathLike[str]) -> None:
    balls = [Ball.preset(name) for name in LAB.settings["ball"].options]
    kinds = {
        f"{mass:g} kg, {bounciness:g}%": collision.ball_of(mass, bounciness)
        for mass in _values("mass")
        for bounciness in _values("bounciness")
    }
    data = {
        "lab": LAB,
        "throws": {
            "grounds": {
                name: web.launcher_bytes(balls, Scene(ground=name)) for name in LAB.settings["surface"].options
            },
            "longest": flights.LONGEST,
            "rollShown": flights.ROLL_SHOWN,
            "lowestFlight": flights.LOWEST_FLIGHT,
        },
        "track": {
            "world": web.world_bytes(World(collision.TRACK), kinds),
            "radii": {name: ball.radius for name, ball in kinds.items()},
            "hitTime": collision.HIT_TIME,
            "duration": collision.DURATION,
            "gapApart": collision.GAP_APART,
        },
    }
    write_page(path, document("Carom Lab", Path(__file__).with_name("scripts") / "lab.mjs", data))
