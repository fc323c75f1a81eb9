"""The example notebook, run in a real kernel."""

from pathlib import Path

import nbformat
from nbclient import NotebookClient

NOTEBOOK = Path(__file__).parents[2] / "examples" / "analysis.ipynb"


def test_the_notebook_shows_tables_and_pictures(tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    monkeypatch.delenv("MPLBACKEND", raising=False)
    notebook = NotebookClient(nbformat.read(NOTEBOOK, 4), timeout=600).execute()
    shown = [output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", [])]
    tables = [data["text/html"] for data in shown if "text/html" in data]
    for table, word in zip(tables, ("driver 1", "carry", "bounce", "probability", "miss"), strict=True):
        assert f">{word}<" in table
    assert sum("image/png" in data for data in shown) == 2
