"""Batches have their own machine code, which the pinned hash doesn't reach. This holds it to single shots."""

import numpy as np

import carom

velocity = np.random.default_rng(0).normal((20, 0, 10), 2, (100, 3))
spin = (0, -10, 30)
for until in ("landing", "rest"):
    batch = carom.simulate_many("soccer", velocity, spin=spin, until=until, tolerance=1e-6)
    alone = [carom.simulate("soccer", carom.Launch(row, spin=spin), until=until).end.position for row in velocity]
    worst = np.abs(batch.end_position - alone).max()  # numpy.testing asks Windows what Wine can't answer
    assert worst < 1e-4, f"{worst} m apart at the {until}"
