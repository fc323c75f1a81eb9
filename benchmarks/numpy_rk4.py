"""The baseline for flights: classical Runge-Kutta, vectorised with NumPy, both plainly and tuned."""

from functools import partial

import numpy as np

STEP = 0.2
CHUNK = 10_000
_NEWTON_STEPS = 4


def _acceleration(velocity, turning, drag, gravity):
    """Rows are x, y and z, so that every operation runs over contiguous memory."""
    vx, vy, vz = velocity
    wx, wy, wz = turning
    result = velocity * (-drag * np.sqrt(vx * vx + vy * vy + vz * vz))
    result[0] += wy * vz - wz * vy
    result[1] += wz * vx - wx * vz
    result[2] += wx * vy - wy * vx - gravity
    return result


def touchdown(start, end, velocity, end_velocity, step=STEP):
    """Where the cubic Hermite curve through a step meets height 0."""
    a, b = velocity * step, end_velocity * step
    square, cube = 3 * (end - start) - 2 * a - b, a + b - 2 * (end - start)
    share = np.ones(start.shape[1])
    for _ in range(_NEWTON_STEPS):
        height = start[2] + share * (a[2] + share * (square[2] + share * cube[2]))
        share -= height / (a[2] + share * (2 * square[2] + 3 * share * cube[2]))
    return start + share * (a + share * (square + share * cube))


def _step(acceleration, position, velocity, spin):
    k1 = acceleration(velocity, spin)
    k2 = acceleration(velocity + STEP / 2 * k1, spin)
    k3 = acceleration(velocity + STEP / 2 * k2, spin)
    k4 = acceleration(velocity + STEP * k3, spin)
    middle = k2 + k3
    return position + STEP * (velocity + STEP / 6 * (k1 + middle)), velocity + STEP / 6 * (k1 + 2 * middle + k4)


def _chunk(velocity, turning, drag, gravity):
    landings = np.empty_like(velocity)
    position, rows = np.zeros_like(velocity), np.arange(velocity.shape[1])
    while len(rows):
        end, end_velocity = _step(partial(_acceleration, drag=drag, gravity=gravity), position, velocity, turning)
        down = end[2] < 0
        landed, flying = np.flatnonzero(down), np.flatnonzero(~down)
        if len(landed):
            landings[:, rows[landed]] = touchdown(*(a.take(landed, 1) for a in (position, end, velocity, end_velocity)))
            end, end_velocity, turning = (a.take(flying, 1) for a in (end, end_velocity, turning))
            rows = rows[flying]
        position, velocity = end, end_velocity
    return landings


def landings(velocity, spin, drag, lift, gravity):
    """Level landing points under dv/dt = -drag |v| v + lift (w x v) - g."""
    parts = [
        _chunk(velocity[i : i + CHUNK].T.copy(), lift * spin[i : i + CHUNK].T.copy(), drag, gravity)
        for i in range(0, len(velocity), CHUNK)
    ]
    return np.concatenate(parts, axis=1)[:2].T


def plain_landings(velocity, spin, drag, lift, gravity):
    """The same method as it is usually written: a row for each ball, `np.cross`, and boolean masks."""

    def acceleration(v, w):
        return lift * np.cross(w, v) - drag * np.linalg.norm(v, axis=1, keepdims=True) * v - (0, 0, gravity)

    found = np.empty((len(velocity), 2))
    for first in range(0, len(velocity), CHUNK):
        v, w = velocity[first : first + CHUNK], spin[first : first + CHUNK]
        x, rows = np.zeros_like(v), first + np.arange(len(v))
        while len(rows):
            end, end_v = _step(acceleration, x, v, w)
            down = end[:, 2] < 0
            found[rows[down]] = touchdown(x[down].T, end[down].T, v[down].T, end_v[down].T)[:2].T
            x, v, w, rows = end[~down], end_v[~down], w[~down], rows[~down]
    return found
