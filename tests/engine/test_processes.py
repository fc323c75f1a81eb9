"""Behaviour that only a new process shows: lazy imports and Ctrl-C."""

import os
import signal
import subprocess
import sys

import pytest


def python(code, **environment):
    options = {"env": {**os.environ, **environment}, "capture_output": True, "text": True, "timeout": 300}
    return subprocess.run([sys.executable, "-c", code], check=True, **options)


def test_a_shot_and_a_break_load_no_compiler():
    code = """
import sys, carom
carom.simulate("golf", carom.Launch.aimed(50, 12))
carom.billiards.rack().run()
print(sorted({"numba", "llvmlite", "carom.compiler", "scipy"} & sys.modules.keys()))
"""
    assert python(code).stdout.strip() == "[]"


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
