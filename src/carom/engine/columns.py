"""The columns of results, which data frames, notebooks and `--csv` share."""

from collections.abc import Sequence
from itertools import groupby
from typing import TYPE_CHECKING

import numpy as np

from carom.engine.memory import Records
from carom.kernel import layout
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
    records, bodies = np.empty(len(events), layout.Record.dtype), []
    names: list[tuple[str, str, str | None]] = []
    for _, group in groupby(events, key=lambda event: id(event._records)):
        run = list(group)
        cast, own = run[0]._cast, run[0]._records[[event._index for event in run]]
        records[len(names) : len(names) + len(run)] = own
        for code, ball, other in zip(*(own[field].tolist() for field in ("kind", "ball", "other")), strict=True):
            kind = layout.EVENT_NAMES[code]
            others = cast.names if kind == "hit" else cast.fixtures
            names.append((kind, cast.names[ball], None if other == layout.NONE else others[other]))
            for party in (cast.balls[ball], cast.balls[other if kind == "hit" else ball]):
                bodies.append((party.mass, party.inertia * party.mass * party.radius**2))
    texts = np.array(names, dtype=object).reshape(-1, 3).T
    return records, dict(zip(("kind", "ball", "other"), texts, strict=True)), np.reshape(bodies, (-1, 2, 2))
