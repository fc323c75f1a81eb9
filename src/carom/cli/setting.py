"""One ball in a scene, from flags or from a scene file with the flags' changes."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from carom.cli.options import BallOptions, SceneOptions
from carom.model.ball import Ball
from carom.model.errors import InputError
from carom.model.launch import Launch
from carom.model.scene import Scene


class Setting(NamedTuple):
    """`launch` and `until` are the file's, if it sets them."""

    ball: Ball
    ball_title: str
    scene: Scene
    launch: Launch | None = None
    until: float | None = None


def setting_of(file: Path | None, ball_flags: BallOptions, scene_flags: SceneOptions) -> Setting:
    if file is None:
        ball = ball_flags.build()
        return Setting(ball, ball_flags.title, scene_flags.build(ball))
    from carom.files.worlds.scenes import read_scene_file

    world, until, _ = read_scene_file(file)
    if len(world.names) > 1:
        raise InputError(f"{file} has {len(world.names)} balls, but this command follows one alone. Keep just one.")
    ball, title, launch = ball_flags.build(), ball_flags.title, None
    for name in world.names:
        state = world.state(name)
        launch = Launch(state.velocity, position=state.position, spin=state.spin)
        ball, title = _files_ball(world.ball(name), ball_flags, file)
    seconds = None if isinstance(until, str) else until
    return Setting(ball, title, scene_flags.build(ball, world.scene), launch, seconds)


def _files_ball(own: Ball, flags: BallOptions, file: Path) -> tuple[Ball, str]:
    if flags == BallOptions():
        return own, "Your ball" if own.sport is None else replace(flags, ball=own.sport).title
    if flags.ball is None and flags.preset is not None:
        raise InputError(f"{file} has a ball of its own. Change it there, or name another with --ball.")
    return flags.build(), flags.title
