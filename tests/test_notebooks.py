"""Each tutorial notebook runs from top to bottom in a fresh kernel, on a smaller budget."""

import re

import nbformat
import pytest
from nbclient import NotebookClient

from tests.helpers import ROOT

SMALLER = {
    "STEPS = 300": "STEPS = 60",
    "STATES = 20_000": "STATES = 1000",
    "{seconds: 20}": "{samples: 528}",
    "seeds: [0, 1, 2]": "seeds: [0]",
}
SHOWN = {
    "your-own-puzzle": {"text/html", "text/markdown"},
    "your-own-architecture": {"text/html", "text/markdown", "image/png"},
    "probing": {"text/html"},
}


@pytest.mark.slow
@pytest.mark.parametrize(
    "path", sorted((ROOT / "docs/notebooks").glob("*.ipynb")), ids=lambda path: path.stem
)
def test_the_notebook_runs_and_displays_its_results(path, tmp_path, monkeypatch):
    for name in ("IPYTHONDIR", "JUPYTER_RUNTIME_DIR"):
        monkeypatch.setenv(name, str(tmp_path))
    notebook = nbformat.read(path, 4)
    for cell in notebook.cells:
        assert not cell.get("outputs")
        assert all((path.parent / link).exists() for link in re.findall(r"\]\((\.\./[^)#]*)", cell.source))
        for whole, small in SMALLER.items():
            cell.source = cell.source.replace(whole, small)
    NotebookClient(notebook, timeout=600, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    assert SHOWN[path.stem] <= {kind for output in outputs for kind in output.get("data", ())}
