import os
import subprocess
import sys

import pytest
import same_bits

from carom.kernel import loader


@pytest.mark.parametrize("variant", loader.CPU_FEATURES)
def test_busy_worlds_have_the_pinned_hash_on_every_variant(variant):
    if variant not in loader.supported_cpus():
        pytest.skip(f"this processor can't run {variant}")
    environment = os.environ | {"CAROM_CPU": variant}
    result = subprocess.run([sys.executable, same_bits.__file__], env=environment, capture_output=True, text=True)
    assert result.stdout == same_bits.PIN.read_text(), result.stderr
