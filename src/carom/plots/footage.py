"""A world's future, sampled for drawing."""

from typing import NamedTuple

import numpy as np

from carom import Scene, World
from carom.model.checks import Array, instance

MOST_TRAILS = 64
"""With more balls than this, only the balls are drawn."""
_SAMPLES, _MOST_CORNERS = 600, 3000
_ENDLESS_SECONDS = 10.0


class Footage(NamedTuple):
    """Where everything is at each of `times`. A captured ball stays where it was taken."""

    scene: Scene
    names: list[str]
    radii: Array
    times: Array
    positions: Array
    """With shape (times, balls, 3)."""
    captured_at: Array
    """For each ball a time, or infinity."""
    offsets: dict[str, Array]
    """For each solid or sensor that is ever out of place, with shape (times, 3)."""

    @property
    def has_trails(self) -> bool:
        return len(self.names) <= MOST_TRAILS

    @property
    def path(self) -> Array | None:
        """Of the ball that goes farthest, along which a terrain is cut."""
        return self.positions[:, np.ptp(self.positions, axis=0).sum(axis=1).argmax()] if self.names else None


def foresee(world: World, until: str | float) -> tuple[float, list[float]]:
    """The last time worth showing, and the times up to it at which paths have corners."""
    twin = instance("world", world, World).copy()
    events = twin.run(until)
    end = twin.time
    if isinstance(until, str) and twin.status != "rest":
        end = min(end, world.time + _ENDLESS_SECONDS)
    corners = events[:_MOST_CORNERS] if len(world.names) <= MOST_TRAILS else []
    return end, [event.time for event in corners if event.time <= end]


def film(world: World, end: float, wanted: list[float]) -> Footage:
    """Sample a copy of the world at the wanted times, and finely enough between them for smooth trails."""
    twin, names, scene = world.copy(), world.names, world.scene
    evenly = np.linspace(world.time, end, _SAMPLES if len(names) <= MOST_TRAILS else 2)
    times = np.union1d(evenly, wanted)
    column_of = {name: column for column, name in enumerate(names)}
    positions, captured_at = np.empty((len(times), len(names), 3)), np.full(len(names), np.inf)
    moving = _fixtures_that_move(world, end)
    offsets = {name: np.empty((len(times), 3)) for name in moving}
    playing, columns = names, list(column_of.values())
    for row, time in enumerate(times):
        twin.run(float(time))
        if len(twin.names) < len(playing):
            for name in set(playing) - set(twin.names):
                last = twin.state(name)
                positions[row:, column_of[name]], captured_at[column_of[name]] = last.position, last.time
            playing = twin.names
            columns = [column_of[name] for name in playing]
        positions[row, columns] = twin.positions
        for name in moving:
            offsets[name][row] = twin.offset(name)
    radii = np.array([world.ball(name).radius for name in names])
    return Footage(scene, names, radii, times, positions, captured_at, offsets)


def _fixtures_that_move(world: World, end: float) -> list[str]:
    later = world.copy()
    later.run(end)
    names = dict.fromkeys(str(shape.name) for shape in (*world.scene.solids, *world.scene.sensors))
    return [name for name in names if world.offset(name).any() or later.offset(name).any()]
