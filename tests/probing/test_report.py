from dataclasses import replace

import pytest
import torch

from equisolve import probing
from equisolve.cli import main
from equisolve.models import PuzzlePolicy, save_model
from tests.helpers import DropoutNetwork
from tests.wandb_files import read_runs

SMALL = ["--states=300", "--features=3", "--cubes=1", "--beam=2", "--effort=0.02"]


@pytest.fixture(scope="module")
def out(cube, tmp_path_factory):
    folder = tmp_path_factory.mktemp("probe")
    torch.manual_seed(0)
    save_model(folder / "m", PuzzlePolicy(cube, widths=[5, 2]), cube)
    assert main(["probe", f"--model={folder / 'm'}", f"--out={folder}", *SMALL]) == 0
    return folder


def test_the_data_and_the_wandb_run(out):
    report = probing.Report.load(out / "report.json")
    assert [row["point"] for row in report.features].count("layers.0") == 3
    assert (len(report.features), report.about["group"], len(report.probes)) == (9, 24, 5 * (4 + 4 + 1))
    [run] = read_runs(out)
    assert run.config["parameters"] == report.about["parameters"]
    assert len(list(run.files.rglob("*.table.json"))) == 7
    assert len(list(run.files.rglob("*.png"))) == 4


def test_a_reader_can_sort_and_browse_the_page_alone(out, browser, tmp_path):
    report, name = probing.Report.load(out / "report.json"), "</script><img src=x onerror=alert(1)> $data"
    written = probing.write_report(replace(report, about=report.about | {"model": name}), tmp_path / "out")
    alone, page, events = written.rename(tmp_path / "alone.html"), browser.new_page(), []
    for event in ("pageerror", "console", "dialog"):
        page.on(event, lambda happened: events.append(happened))
    page.on("request", lambda request: request.url == alone.as_uri() or events.append(request))
    page.goto(alone.as_uri())
    assert page.inner_text("h1") == f"What {name} has learned"
    assert page.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True] * 3

    def shows(row):
        stickers = sum(len(piece["name"]) for piece in row["examples"][0]["pieces"])
        assert page.inner_text("#detail h3") == f"{row['point']}, channel {row['channel']}"
        assert page.locator("#detail figure").first.locator("rect.lit").count() == stickers > 0

    shows(max(report.features, key=lambda row: row["loss"]))
    ranked = sorted(report.features, key=lambda row: -row["examples"][0]["activation"])
    for expected in (ranked, ranked[::-1]):
        page.click("#features th:has-text('top')")
        page.click("#features tbody tr")
        shows(expected[0])
        page.keyboard.press("ArrowDown")
        shows(expected[1])
    page.select_option("#point", "layers.1")
    assert page.locator("#features tbody tr:visible").count() == 2
    shows(next(row for row in ranked[::-1] if row["point"] == "layers.1"))
    assert events == []


def test_a_users_own_dense_network(cube, run, tmp_path):
    save_model(tmp_path / "m", DropoutNetwork(cube), cube)
    words = [
        "probe",
        "--model=m",
        "--out=out",
        "--network=tests.helpers.DropoutNetwork",
        "--wandb.mode=disabled",
    ]
    assert run(*words, *SMALL)[:2] == (0, "out/index.html\n")
    about = probing.Report.load(tmp_path / "out/report.json").about
    assert (about["group"], about["channels"]) == (1, {"body.0": 8})


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--states=0"], "states must be from 1"),
        (["--effort=nan"], "effort must be"),
        (["--points", "nowhere"], "no probe point 'nowhere'"),
        (["--model=sudoku-cnn"], "trained on sudoku"),
        (["--out=file/folder"], "cannot write"),
    ],
)
def test_bad_input_is_refused_before_any_work(run, unwritable, words, message):
    status, out, err = run("probe", "--out=out", "--model=cube-24", *words)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert message in err
