"""The first release gave turf's restitution as a number."""

import json
import pickle

import pytest

from carom import Curve, presets


@pytest.mark.parametrize("name", ["grass", "wet-grass", "green"])
def test_it_still_reads_as_one(name):
    restitution = presets.surface(name, "golf").restitution
    assert 0 < restitution < 1
    assert (f"{restitution:.2f}", 2 * restitution, json.dumps(restitution)) == ("0.25", 0.5, "0.25")
    assert pickle.loads(pickle.dumps(restitution)) == Curve(restitution.values, speed=restitution.speed)
