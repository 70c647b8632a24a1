"""Every row of the published tables must be a row of the committed results, under the same label."""

import json
import runpy
from itertools import groupby

import pytest

from equisolve.benchmark import Results
from equisolve.benchmark.depths import rates_by_depth
from equisolve.study import StudyResults
from tests.helpers import ROOT, run_script

RESULTS = ROOT / "experiments/results"
PAGE = (ROOT / "docs/results.md").read_text("utf-8")
HEADLINES = (ROOT / "README.md").read_text("utf-8").partition("## Headline")[2].partition("\n## ")[0]


def table_rows(text):
    """The rows of every Markdown table, by lower-case column, without empty cells and others' figures."""
    for is_table, lines in groupby(text.splitlines(), lambda line: line.startswith("|")):
        if is_table:
            header, _, *body = ([cell.strip() for cell in line[1:-1].split("|")] for line in lines)
            assert len(set(header)) == len(header), header
            for cells in body:
                if "(published)" not in cells[0]:
                    row = zip(header, cells, strict=True)
                    yield {key.lower(): cell for key, cell in row if cell and "(published)" not in key}


def stored(name):
    return json.loads((RESULTS / f"{name}.json").read_text("utf-8"))


def summary(name):
    return {line["solver"]: line for line in Results.load(RESULTS / f"{name}.json").summary()}


def summaries(name):
    sets = stored(name)["sets"].items()
    return {key: {line["solver"]: line for line in found["summary"]} for key, found in sets}


def interval(line, key):
    return f"{line[key]:.2f} ± {line[f'{key}_high'] - line[key]:.2f}"


def count(line, key="solved"):
    return round(line[key] * line["cases"])


def timed_length(line, metric):
    assert line["solved"] == 1
    return f"{interval(line, metric)} ({line['seconds']:.3f} s)"


def equal_time():
    qtm, htm = summary("time-qtm"), summary("time-htm")
    for seconds in ("0.01", "0.1", "1"):
        row = {"budget": f"{seconds} s"}
        for lines, metric, turns in ((qtm, "qtm", "quarter turns"), (htm, "htm", "half turns")):
            for label, line in lines.items():
                name, _, budget = label.partition(", seconds ")
                if budget == seconds:
                    column = f"`{name}`" if name.startswith("cube") else name
                    row[f"{column}, {turns}"] = timed_length(line, metric)
        yield row
    for name, first, second in (("equisolve", "cube-48-v2", "cube-48-htm-v2"), ("rob-twophase",) * 3):
        yield {
            "one second on two cores, 200 random cubes": name,
            "quarter turns": interval(qtm[f"{first}, seconds 1"], "qtm"),
            "half turns": interval(htm[f"{second}, seconds 1"], "htm"),
        }


def public_cubes():
    for seconds in (1, 10):
        [line] = summary(f"deepcubea-{seconds}s").values()
        yield {
            "deepcubea's cubes": f"{seconds} s",
            "solved": f"{count(line)}/{line['cases']}",
            "quarter turns": interval(line, "qtm"),
            "above the optimum": interval(line, "qtm gap"),
            "optimal": f"{line['qtm optimal']:.1%}",
            "nodes": f"{line['nodes']:,.0f}",
        }


def equal_nodes():
    for name in ("cube-48-v2", "cube-48-v2-table", "cube-24"):
        for solver, line in summary(name).items():
            yield {
                "solver": solver,
                "cubes": f"{line['cases']:,}",
                "nodes": f"{line.get('nodes', 0):,.0f}",
                "quarter turns": interval(line, "qtm"),
                "optimal": f"{line['qtm optimal']:.1%}",
                "seconds": f"{line['seconds']:.2f}",
            }


def twisty_puzzles():
    for name, title in (("cube4", "4×4×4"), ("megaminx", "megaminx")):
        lines = summary(name)
        for solver, rates in rates_by_depth(Results.load(RESULTS / f"{name}.json")).items():
            shares = {str(depth): f"{rate.mean:.0%}" for depth, rate in rates.items()}
            yield {f"{title}, by depth": solver, "seconds": f"{lines[solver]['seconds']:.2f}", **shares}


def random_states():
    for name, title in (("megaminx", "Megaminx"), ("cube4", "4×4×4"), ("cube5", "5×5×5")):
        for solver, line in (summary(f"random-{name}") | summary(f"long-{name}")).items():
            search, _, seconds = solver.partition(", seconds ")
            yield {
                "random states": f"{title}, {search}, {seconds} s",
                "solved": f"{count(line)}/{line['cases']}",
                "moves": interval(line, "moves"),
                "seconds": f"{line['seconds']:.1f}",
            }


def outer_block_turns():
    for solver, line in summary("time-cube4-obtm").items():
        name, _, seconds = solver.partition(", seconds ")
        yield {
            "4×4×4 in obtm": f"{name}, {seconds} s" if seconds else name,
            "solved": f"{count(line)}/{line['cases']}",
            "moves": interval(line, "moves"),
            "seconds": f"{line['seconds']:.2f}",
        }


def sliding_puzzles():
    for name, title in (("sliding-15", "15-puzzle"), ("sliding-24", "24-puzzle")):
        for solver, line in summary(name).items():
            yield {
                title: solver.replace("*", r"\*"),
                "solved": f"{count(line)}/{line['cases']}",
                "moves": f"{line['moves']:.2f}",
                "optimal": f"{line.get('optimal', 0):.1%}",
                "nodes": f"{line['nodes']:,.0f}",
                "seconds": f"{line['seconds']:.2f}",
            }


def studies():
    """Each row is labelled by both its variant and its solver."""
    for name in ("learners", "ablation"):
        for row in table_rows(StudyResults.load(RESULTS / f"{name}.json").table()):
            yield {"variant; solver": f"{row.pop('variant')}; {row.pop('solver')}", **row}


def shares():
    qtm, htm = (summaries("shares")[f"shares-{metric}"] for metric in ("qtm", "htm"))
    for solver, line in htm.items():
        yield {"beam 64, 500 random cubes": solver, "half turns": interval(line, "htm")} | (
            {"quarter turns": interval(qtm[solver], "qtm")} if solver in qtm else {}
        )


def sudokus_of_any_shape():
    for name, lines in summaries("cover").items():
        for solver, line in lines.items():
            yield {
                "set, solver": f"{name.removeprefix('cover-')}, {solver}",
                "solved": f"{count(line):,}/{line['cases']:,}",
                "ms": f"{1000 * line['seconds']:.2f}",
            } | {
                key: format(line[key], style)
                for key, style in (("guesses", ".1f"), ("nodes", ",.0f"))
                if key in line
            }


def sudokus():
    rows = {}
    for name, lines in summaries("sudoku").items():
        for solver, line in lines.items():
            row = rows.setdefault(solver, {"sudoku solver": solver})
            row[f"`{name}`"] = f"{line['solved']:.2%}"
    yield from rows.values()
    kaggle, fewest = summary("clues-kaggle_5000"), summary("clues-17_clue_4916")
    for solver, line in fewest.items():
        last = solver.split()[-1]
        yield {
            "strategy": f"`walk`, {last} s" if solver.startswith("walk") else f"`{last}`, 1 s",
            "clues, on 30 kaggle grids": interval(kaggle[solver], "clues"),
            "clues, on 20 grids that allow 17": interval(line, "clues"),
            "found the 17": str(count(line, "17 clues")),
        }


def language_models():
    sets = {
        "cubes of 1–5 moves": "language-cube-paper",
        "kaggle's sudokus": "language-sudoku",
        "4×4 and 5×5 mazes": "language-maze",
    }
    for label in ("GPT-2 or distilgpt2, fine-tuned", "Small GPT-2, from scratch"):
        yield {"solved by": label} | {
            column: f"{count(line)}/{line['cases']}"
            for column, name in sets.items()
            for solver, line in summary(name).items()
            if solver.split(", ")[1] == label.split(", ")[1]
        }
    for solver, rates in rates_by_depth(Results.load(RESULTS / "language-cube-depth.json")).items():
        yield {"solved at depth": solver} | {str(depth): f"{rate.mean:.0%}" for depth, rate in rates.items()}


def from_script(script):
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(ROOT / "experiments")
        return runpy.run_path(ROOT / "experiments" / script)


def printed_by_scripts(folder):
    def table(script, results):
        return from_script(script)["table"](results)

    texts = [
        table("compiled_speed.py", stored("compiled-speed")["rows"]),
        table("definitions.py", stored("definitions")["rows"]),
        table("santa.py", stored("santa")),
        table("exact_cover.py", stored("exact-cover")["rows"]),
        table("sudoku_curves.py", stored("sudoku-curves")["sets"]),
        table("sudoku_hardening.py", stored("sudoku-hardening")["rows"]),
        table("blocks_benchmark.py", Results.load(RESULTS / "blocks.json")),
        run_script("ablation.py", cwd=folder).stdout,
        table("probing/findings.py", stored("probing")),
    ]
    return table_rows("\n\n".join(texts))


@pytest.fixture(scope="module")
def measured(tmp_path_factory):
    sources = equal_time(), equal_nodes(), twisty_puzzles(), random_states(), sudokus(), language_models()
    sources += (
        public_cubes(),
        sliding_puzzles(),
        studies(),
        shares(),
        sudokus_of_any_shape(),
        outer_block_turns(),
    )
    return [row for rows in (*sources, printed_by_scripts(tmp_path_factory.mktemp("plots"))) for row in rows]


def unsupported(rows, measured):
    return [row for row in rows if not any(row.items() <= other.items() for other in measured)]


@pytest.mark.parametrize("text", [PAGE, HEADLINES.replace("**", "")], ids=["results", "README"])
def test_each_row_is_in_the_result_files(text, measured):
    rows = list(table_rows(text))
    assert rows
    assert unsupported(rows, measured) == []


def test_no_row_passes_under_another_rows_label(measured):
    rows = list(table_rows(PAGE))
    for row in rows:
        label = next(iter(row))
        others = {other[label] for other in rows if other.keys() == row.keys()} - {row[label]}
        # Two definitions of one puzzle may rightly have the same figures.
        swapped = [new for other in others if (new := row | {label: other}) not in rows]
        assert unsupported(swapped, measured) == swapped


def test_the_time_and_the_orders_of_puzzle_info():
    assert from_script("puzzle_info.py")["summary"](stored("puzzle-info")["rows"]) in " ".join(PAGE.split())


def test_the_time_of_workers():
    found = stored("workers-scaling")
    one, two = found["seconds_a_cube"].values()
    assert f"takes {one} s a cube, and two take {two} ({found['cubes']} cubes" in PAGE
    assert f"{found['small_rows']:,} trivial rows, the overhead is {found['ms_a_small_row']} ms" in PAGE


def test_the_counts_on_the_pretend_gpu():
    now = stored("device-counts")["now"]
    assert (now["training: waits"], now["beam: waits"]) == (0, 1)
    assert f"launches {now['training: operations']} operations and never waits" in PAGE
    assert f"launches {now['beam: operations']}, waits once, and moves {now['beam: kB a place']} kB" in PAGE


def test_the_time_of_submit():
    assert from_script("submit_scaling.py")["summary"](stored("submit-scaling")["runs"]) in PAGE


def test_the_deep_tetraminxes():
    [row] = stored("tetraminx")["rows"]
    lengths = row["learned"]["lengths"]
    assert f"all {len(lengths)} in a mean of {sum(lengths) / len(lengths):.1f} moves" in PAGE


def test_the_symmetric_patterns():
    first, second = (row["metrics"]["qtm"] for row in Results.load(RESULTS / "patterns.json").rows)
    assert f"{first:.0f} quarter turns for the superflip" in PAGE
    assert f"{second:.0f} for the superflip with four spots" in PAGE


def test_the_most_nodes_that_a_15_puzzle_took():
    rows = Results.load(RESULTS / "sliding-15.json").rows_of("sliding-15, beam 1024")
    assert f"at most {max(row['nodes'] for row in rows):,} nodes" in PAGE
