"""Runs each page's `sh` and `python` blocks in order. A block that starts with a file name is saved."""

import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest

from equisolve.cli import main
from tests.helpers import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SHORTENED = {
    "train": ["--trainer.max_steps=2", "--evaluations=0"],
    "benchmark": ["--limit=1"],
    "study": ["--list"],
    "probe": [
        "--states=50",
        "--features=1",
        "--cubes=1",
        "--beam=2",
        "--effort=0.01",
        "--model=tiny.safetensors",
    ],
}
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda path: path.name)


@each_page
def test_examples_run(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setenv("WANDB_MODE", "disabled")
    (tmp_path / "configs").symlink_to(ROOT / "configs")
    shutil.copy(ROOT / "tests/data/formats/v1/model.safetensors", "tiny.safetensors")
    for language, code in re.findall(
        r"^```(\w+)\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE
    ):
        if name := re.match(r"# (\w+\.(py|yaml))\n", code):
            Path(name[1]).write_text(code, "utf-8")
        elif language == "python":
            exec(code, {})
        elif language == "sh":
            for line in code.splitlines():
                command, _, target = line.partition(" > ")
                program, *words = shlex.split(command, comments=True)
                if program == "equisolve":
                    capsys.readouterr()
                    assert main([*words, *SHORTENED.get(words[0], [])]) == 0, line
                if target:
                    Path(target).write_text(capsys.readouterr().out)


@each_page
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE)
            assert anchor in [heading.lower().replace(" ", "-") for heading in headings]
