"""The columns of results, which data frames, notebooks and `--csv` share."""

from collections.abc import Sequence
from itertools import groupby
from typing import TYPE_CHECKING

import numpy as np

from carom.engine.memory import Records
from carom.kernel.state.ball import NONE
from carom.kernel.state.results import EVENT_NAMES, HIT, Record
from carom.model.checks import Array
from carom.model.tabular import Columns, by_axis

if TYPE_CHECKING:
    from carom.engine.batch import Shots
    from carom.engine.results import Event, Samples

_SHOT_FIGURES = ("carry", "apex", "flight_time", "landing_position", "end_time")
_SHOT_ENDS = ("end_position", "end_velocity", "end_spin")
_MOMENTS = ("before", "after")


def sample_columns(samples: "Samples") -> Columns:
    motion = by_axis("{}", samples.position) | by_axis("v{}", samples.velocity) | by_axis("spin_{}", samples.spin)
    return {"time": samples.time, **motion, "speed": samples.speed, "kinetic_energy": samples.kinetic_energy}


def shots_columns(shots: "Shots") -> Columns:
    """An invalid row has no figures, so that it can't spoil a mean."""
    figures: Columns = {}
    for name in (*_SHOT_FIGURES, *_SHOT_ENDS):
        values = getattr(shots, name)
        figures |= {name: values} if values.ndim == 1 else by_axis(name + "_{}", values)
    invalid = shots.status == "invalid"
    figures = {name: np.where(invalid, np.nan, values) for name, values in figures.items()}
    return {"status": shots.status, **figures, "first_solid": shots.first_solid, "first_sensor": shots.first_sensor}


def event_columns(events: Sequence["Event"]) -> Columns:
    """Momentum and energy are those of the ball, or in a hit, of both balls together."""
    records, names, bodies = _decoded(events)
    is_hit = (names["kind"] == "hit")[:, None]
    columns = {"time": records["time"], **names, **by_axis("{}", records["before"]["position"])}
    for heading, field in (("v{}", "velocity"), ("spin_{}", "spin")):
        for when in _MOMENTS:
            columns |= by_axis(f"{heading}_{when}", records[when][field])
        for when in _MOMENTS:
            columns |= by_axis(f"other_{heading}_{when}", np.where(is_hit, records[f"other_{when}"][field], np.nan))
    columns |= by_axis("normal_{}", records["normal"]) | {"impulse": records["impulse"]}
    mass, inertia = bodies[..., :1], bodies[..., 1:]
    energies = {}
    for when in _MOMENTS:
        velocity, spin = (
            np.stack([records[when][field], np.where(is_hit, records[f"other_{when}"][field], 0)], axis=1)
            for field in ("velocity", "spin")
        )
        columns |= by_axis(f"momentum_{{}}_{when}", (mass * velocity).sum(axis=1))
        energies[f"kinetic_energy_{when}"] = (mass * velocity**2 + inertia * spin**2).sum(axis=(1, 2)) / 2
    return columns | energies


def _decoded(events: Sequence["Event"]) -> tuple[Records, Columns, Array]:
    """The events' records, their names, and the mass and moment of inertia of each one's two parties."""
    records, bodies = np.empty(len(events), Record.dtype), []
    names: list[tuple[str, str, str | None]] = []
    for _, group in groupby(events, key=lambda event: id(event._log)):
        run = list(group)
        rows, log = [event._index for event in run], run[0]._log
        own = records[len(names) : len(names) + len(run)] = log.records[rows]
        parties = (
            own["kind"].tolist(),
            own["other"].tolist(),
            log.balls[rows],
            log.other_balls[rows],
            log.fixtures[rows],
        )
        for code, other, label, other_label, fixture in zip(*parties, strict=True):
            other_name = other_label.name if code == HIT else None if other == NONE else fixture
            names.append((EVENT_NAMES[code], label.name, other_name))
            for party in (label.ball, (other_label if code == HIT else label).ball):
                bodies.append((party.mass, party.inertia * party.mass * party.radius**2))
    texts = np.array(names, dtype=object).reshape(-1, 3).T
    return records, dict(zip(("kind", "ball", "other"), texts, strict=True)), np.reshape(bodies, (-1, 2, 2))
