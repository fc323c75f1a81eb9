"""Tables of launches whose carries were measured, flown as `carom batch` flies them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from carom.engine.shot import Shot
from carom.engine.simulate import simulate
from carom.files.batches.runner import Batch
from carom.files.launches.reader import LaunchTable
from carom.model.checks import Array
from carom.model.errors import InputError
from carom.model.launch import Launch
from carom.presets.trust import Doubts
from carom.solvers.calibrate.joint import Setting
from carom.solvers.fit.points import Indices

MOST_ROWS = 100_000
_FIGURES = ("carry", "flight_time", "apex")
_TOLERANCE = 1e-7
"""m. Far below the effect of a nudge, so that derivatives are clean."""
_SAMPLE = 50


class Carries:
    """The rows of some tables that can be launched and have a carry.

    Args:
        batch: Gives the ball and the scene, and what the tables lack, such as a height.
    """

    def __init__(self, tables: Sequence[LaunchTable], batch: Batch) -> None:
        self._batch, self._parts, count = replace(batch, tolerance=_TOLERANCE), [], 0
        doubts, said = Doubts(batch.ball, batch.scene), []
        for table in tables:
            said += batch.notes(table)
            for read in table.chunks(MOST_ROWS):
                if (count := count + len(read.lines)) > MOST_ROWS:
                    raise InputError(f"A calibration takes up to {MOST_ROWS:,} launches. Give it a sample of them.")
                self._parts.append((replace(read, spin=batch.spin(read, table)), table))
                doubts.add(read.velocity, read.spin, spin_given=table.has_spin or batch.backspin is not None)
        self._measured = np.concatenate(
            [
                np.column_stack([chunk.outcomes.get(name, np.full(len(chunk.lines), np.nan)) for name in _FIGURES])
                for chunk, _ in self._parts
            ]
            or [np.zeros((0, len(_FIGURES)))]
        )
        self._measured[~(self._measured > 0)] = np.nan  # trackers write 0 for what they missed
        self.rows = np.flatnonzero(np.isfinite(self._measured[:, 0]))
        if len(self.rows):
            self.rows = self.rows[np.isfinite(self.compare((batch.ball, batch.scene), self.rows)[:, 0])]
        if not len(self.rows):
            raise InputError(f"No row of {tables[0].table.name} has both a launch that lands and a carry.")
        if lacking := count - len(self.rows):
            said.append(f"Left out for lack of a sound launch or a carry: {lacking:,} of {count:,} rows.")
        self.notes = [*dict.fromkeys(said), *replace(doubts, unchecked=0).notes()]

    def compare(self, setting: Setting, rows: Indices) -> Array:
        """Simulated less measured carry, flight time and apex."""
        batch = replace(self._batch, ball=setting[0], scene=setting[1])
        flown = (batch.simulate(*part) for part in self._parts)
        ours = [np.where(shots["status"] == "landed", [shots[name] for name in _FIGURES], np.nan) for shots in flown]
        return np.asarray((np.hstack(ours).T - self._measured)[rows])

    def shots(self, setting: Setting) -> list[Shot]:
        """A sample of the flights."""
        velocity, spin = (
            np.vstack([getattr(chunk, name) for chunk, _ in self._parts]) for name in ("velocity", "spin")
        )
        rows = self.rows[:: len(self.rows) // _SAMPLE + 1]
        return [simulate(setting[0], Launch(velocity[i], spin=spin[i]), setting[1], until="landing") for i in rows]
