"""Fits a few shared coefficients to many tracks, each of which has its own unknown launch."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
from scipy.optimize import least_squares

import carom
from carom import Ball, Launch, Scene, Track

Model = Callable[..., tuple[Ball, Scene]]
"""Takes the coefficients as keywords."""

_LAUNCH_SIZES = np.array([0.1] * 3 + [1.0] * 3 + [30.0] * 3)
_NUDGE = 1e-5
_MOST_STEPS = 40


def fit_together(
    model: Model, start: Mapping[str, float], tracks: Sequence[Track], *, noise: float, spin_spread: float
) -> dict[str, float]:
    """The coefficients, from 0 to 1, that meet the tracks best. Misses above `noise`, in m, count less."""
    names, count = list(start), len(start)

    def built(coefficients):
        return model(**dict(zip(names, coefficients, strict=True)))

    def misses(setting, track, state):
        launch, times = Launch(state[3:6], position=state[:3], spin=state[6:]), track.times - track.times[0]
        shot = carom.simulate(setting[0], launch, setting[1], until=times[-1], tolerance=1e-8)
        scaled = (shot.sample(times).position - track.positions).ravel() / noise
        return np.append(np.arcsinh(scaled), state[6:] / spin_spread)

    def all_misses(vector):
        setting, states = built(vector[:count]), vector[count:].reshape(len(tracks), -1)
        return np.concatenate([misses(setting, *pair) for pair in zip(tracks, states, strict=True)])

    ball, scene = built(start.values())
    launches = [_first_guess(ball, scene, track) for track in tracks]
    vector = np.concatenate([list(start.values()), *launches])
    sizes = np.concatenate([np.full(count, 0.1), np.tile(_LAUNCH_SIZES, len(tracks))])
    owner = np.repeat(np.arange(len(tracks)), [track.positions.size + 3 for track in tracks])

    def slopes(vector):
        """A launch moves only its own track, so one nudge serves the same entry of all of them."""
        base, result = all_misses(vector), np.zeros((len(owner), len(vector)))
        for entry in range(count + len(_LAUNCH_SIZES)):
            shared, step = entry < count, np.zeros(len(vector))
            step[entry if shared else slice(entry, None, len(_LAUNCH_SIZES))] = _NUDGE * sizes[entry]
            columns = entry if shared else entry + len(_LAUNCH_SIZES) * owner
            result[np.arange(len(owner)), columns] = (all_misses(vector + step) - base) / step[entry]
        return result

    is_shared = np.arange(len(vector)) < count
    bounds = np.where(is_shared, 0, -np.inf), np.where(is_shared, 1 - _NUDGE, np.inf)
    found = least_squares(all_misses, vector, slopes, bounds, x_scale=sizes, ftol=1e-4, max_nfev=_MOST_STEPS)
    return dict(zip(names, found.x[:count].tolist(), strict=True))


def _first_guess(ball: Ball, scene: Scene, track: Track) -> np.ndarray:
    height = None if scene.ground is None else 0
    launch = carom.fit(ball, track.times, track.positions, scene=scene, ground_height=height).launch
    return np.concatenate([launch.position, launch.velocity, launch.spin])
