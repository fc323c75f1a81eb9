"""Node and Chromium for tests, which are skipped on a machine without them. Import the fixtures that you use."""

import os
import shutil
import subprocess

import pytest

_OLDEST_NODE = 18
_QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
]


@pytest.fixture(scope="session")
def node():
    """Runs a script with arguments, and returns what it prints."""
    program = shutil.which("node")
    if not program or int(subprocess.check_output([program, "-p", "parseInt(process.versions.node)"])) < _OLDEST_NODE:
        pytest.skip(f"needs Node {_OLDEST_NODE} or later")

    def node(*arguments):
        result = subprocess.run([program, *map(str, arguments)], capture_output=True, encoding="utf-8", timeout=120)
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout

    return node


@pytest.fixture(scope="module")
def browser():
    """Playwright's handle on Chromium. It lasts for one module, as its event loop would trouble other tests."""
    program = shutil.which(os.environ.get("CHROMIUM", "chromium"))
    if not program:
        pytest.skip("needs chromium on the PATH, or its place in CHROMIUM")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=_QUIET)
