"""A checkout rebuilds what was edited, and says where an edit is wrong."""

import pytest

from carom.kernel import loader


def test_an_edit_is_compiled_at_once_and_only_what_it_touches(checkout):
    steps = checkout.root / "build/steps"
    assert checkout.evaluate("keywords.call(1)") == "1104.0"
    before = set(steps.glob("*.bc"))
    checkout.edit("factor: float = 2.0", "factor: float = 3.0")  # a default is compiled into the caller
    assert checkout.evaluate("keywords.call(1)") == "1106.0"
    assert len(set(steps.glob("*.bc")) - before) == 2


def test_a_new_field_moves_the_fields_of_functions_that_were_not_edited(checkout):
    checkout.edit("class Tray(Struct):\n", "class Tray(Struct):\n    label: int\n")
    script = """
import numpy as np
from carom.kernel.sample import *
tray, numbers = np.zeros(1, Tray.dtype), np.array([0.0, 4.0])
tray["numbers"] = numbers.ctypes.data, 2
double_number.call(tray.ctypes.data, 1)
print(numbers)
"""
    assert checkout.python("-c", script).stdout.strip() == "[8. 4.]"


def test_a_process_is_not_given_code_for_a_source_that_it_has_not_imported(checkout):
    edit = f"open({str(checkout.sample)!r}, 'a').write('# later')"
    assert "changed since this process imported it" in checkout.evaluate(f"{edit}, keywords.call(1)")


def test_a_comment_leaves_the_hashes_that_saves_depend_on(checkout):
    hashes = "*__import__('carom.kernel.loader').kernel.loader.hashes()"
    layout, code = checkout.evaluate(hashes).split()
    checkout.edit(
        "def keywords(value: int) -> float:\n", 'def keywords(value: int) -> float:  # why\n    """What."""\n'
    )
    assert checkout.evaluate(hashes).split() == [layout, code]
    checkout.edit("shift=100", "shift=101")
    assert [each in (layout, code) for each in checkout.evaluate(hashes).split()] == [True, False]


def test_every_fault_is_reported_with_its_line(checkout):
    checkout.edit("_scaled(value, shift=100)", "_scaled(UP)")
    checkout.edit("return int(value)", "return int(math.tan(value))")
    checkout.edit("return tray.numbers[index]", "return tray.number[index]")
    lines = [line.strip() for line in checkout.sample.read_text().splitlines()]
    message = checkout.evaluate("keywords.call(1)")
    assert f"sample.py:{lines.index('return tray.number[index]') + 1}: _number" in message
    assert f"sample.py:{lines.index('def keywords(value: int) -> float:') + 2}: keywords" in message
    assert "Unknown attribute 'number'" in message
    assert "It needs tan" in message


def test_a_checked_build_stops_at_a_bad_index_and_names_the_function(checkout):
    script = """
import numpy as np
from carom.kernel.sample import *
tray, numbers = np.zeros(1, Tray.dtype), np.array([1.0, 4.0])
tray["numbers"] = numbers.ctypes.data, 2
for index in (2, -1, 1):
    try:
        double_number.call(tray.ctypes.data, index)
    except IndexError as error:
        print(error)
    print(numbers)
"""
    fault = ["An index into a Span[float64] is out of range in sample._number.", "[1. 4.]"]
    assert checkout.python("-c", script, CAROM_BOUNDSCHECK="1").stdout.splitlines() == [*fault, *fault, "[8. 4.]"]


def test_an_installed_package_never_compiles_and_reports_a_damaged_library(checkout):
    shipped = (checkout.root / "engine").rename(checkout.kernel.with_name("compiled"))
    files = set(checkout.root.rglob("*"))
    assert checkout.evaluate("keywords.call(1)") == "1104.0"
    assert set(checkout.root.rglob("*")) == files
    (shipped / loader.file_name("baseline")).write_bytes(b"damaged")
    assert "Install Carom again" in checkout.evaluate("keywords.call(1)", CAROM_CPU="baseline")


@pytest.mark.parametrize(
    ("features", "asked", "outcome"),
    [
        ("", "", "baseline"),
        ("AVX2", "", "baseline"),
        ("AVX2 FMA3 AVX512F AVX512CD", "", "avx2"),
        ("AVX2 FMA3 AVX512F AVX512CD AVX512BW AVX512DQ AVX512VL", "", "avx512"),
        ("AVX2 FMA3", "baseline", "baseline"),
        ("AVX2 FMA3", "avx512", "can't run. Unset it, or choose from: baseline, avx2."),
        ("", "sse", "unknown. Unset it, or choose from: baseline."),
    ],
)
def test_the_best_variant_is_chosen_unless_another_is_asked_for(monkeypatch, features, asked, outcome):
    monkeypatch.setattr(loader, "__cpu_features__", dict.fromkeys(features.split(), True))
    monkeypatch.setenv("CAROM_CPU", asked)
    if outcome in loader.CPU_FEATURES:
        assert loader.chosen_cpu.__wrapped__() == outcome
    else:
        with pytest.raises(loader.EngineError, match=outcome):
            loader.chosen_cpu.__wrapped__()
