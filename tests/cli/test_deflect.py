import math

import pytest
from command_line import as_json, printed, refusal


@pytest.mark.parametrize("samples", ["0,0 2,1", "0 0 2 1", "'(0, 0)' '(2, 1)'", "-2,-1 0,0", "-200cm,-1m 0,0"])
def test_samples_as_people_type_them(samples):
    assert "Outgoing direction  153.435°" in printed(f"deflect {samples} --edge 90")


def test_spin_friction_and_a_diagram(tmp_path):
    line = "deflect 0,2 0,1 --edge 0 --edge-point -1,0 --times 0 0.1 --ball pool --spin -600 --friction 1"
    result = as_json(line, "--plot", tmp_path / "diagram.svg")
    assert result["point"] == pytest.approx([0, 0])
    assert result["outgoing_spin"] == pytest.approx(-20 * math.pi * 2 / 7)
    assert (tmp_path / "diagram.svg").stat().st_size


@pytest.mark.parametrize(
    ("samples", "message"), [("1,3 1,3", "both (1, 3)"), ("0,0,0 1,1,1", "two numbers"), ("0,0 x,1", "'x'")]
)
def test_bad_samples(samples, message):
    assert message in refusal(f"deflect {samples} --edge 0")
