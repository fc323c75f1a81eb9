from command_line import as_json, printed, refusal

from carom import presets


def test_every_ball_is_listed_with_its_source():
    text = " ".join(printed("balls").split())
    assert all(f"{name}: {preset.source}" in text for name, preset in presets.BALLS.items())


def test_one_ball_shows_each_surface_under_it():
    rows = [line.split() for line in printed("balls golf").splitlines()]
    assert ["sand", f"{presets.surface('sand', 'golf').restitution:.3f}"] in [row[:2] for row in rows]


def test_json_is_in_si():
    assert as_json("balls")["tennis"] == as_json("balls tennis")
    assert as_json("balls tennis --units imperial")["mass"] == presets.ball("tennis").mass


def test_an_unknown_ball():
    assert "Did you mean 'golf'" in refusal("balls gulf")
