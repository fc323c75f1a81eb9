"""Behaviour that only a new process shows: the cache, lazy imports and Ctrl-C."""

import os
import signal
import subprocess
import sys

import pytest

# The smallest entry stands in for all, as they share one way of caching.
SMALL_ENTRY = """
import logging; logging.basicConfig(level="INFO", format="%(message)s")
from carom.engine.memory import Block
from carom.kernel.readout import Readout, read_states
request = Block(Readout)
read_states.call(request.address)
"""


def python(code, **environment):
    options = {"env": {**os.environ, **environment}, "capture_output": True, "text": True, "timeout": 300}
    return subprocess.run([sys.executable, "-c", code], check=True, **options)


def test_the_cache_is_used_and_a_damaged_one_is_replaced(tmp_path):
    def compiles():
        return "Compiling" in python(SMALL_ENTRY, NUMBA_CACHE_DIR=str(tmp_path)).stderr

    assert [compiles(), compiles()] == [True, False]
    for path in tmp_path.rglob("*.nb?"):
        path.write_bytes(path.read_bytes()[:100])
    assert [compiles(), compiles()] == [True, False]


def test_it_runs_with_nowhere_to_cache():
    nowhere = "from numba.core import caching; caching.CacheImpl._locator_classes = []\n"
    assert "Compiling" in python(nowhere + SMALL_ENTRY).stderr


def test_describing_a_shot_loads_no_compiler():
    code = "import sys, carom; carom.Scene(); carom.Ball.preset('golf'); print('numba' in sys.modules)"
    assert python(code).stdout.strip() == "False"


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGINT")
def test_ctrl_c_stops_a_batch_that_would_take_hours():
    code = """
import signal, carom, numpy as np
signal.signal(signal.SIGINT, signal.default_int_handler)
scene = carom.Scene(air=None, ground=carom.Surface(restitution=1))
for count in (1, 1_000_000):
    carom.simulate_many("golf", np.tile([1, 0, 0.01], (count, 1)), scene=scene, until="rest", threads=2)
    print("ready", flush=True)
"""
    with subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as child:
        try:
            child.stdout.readline()
            with pytest.raises(subprocess.TimeoutExpired):
                child.wait(0.5)
            child.send_signal(signal.SIGINT)
            assert b"KeyboardInterrupt" in child.communicate(timeout=60)[1]
        finally:
            child.kill()
