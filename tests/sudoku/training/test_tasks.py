import pytest
import torch
import yaml

from equisolve import InputError, sudoku
from equisolve.cayley import seeded_generator
from equisolve.models import load_model
from equisolve.storage.files import read_lines
from equisolve.sudoku.training import RecurrentSudokuTask, SudokuPuzzles
from equisolve.training import Interrupted, train
from equisolve.training.config import Configuration
from tests.helpers import ROOT, same_weights, script
from tests.sudoku.stand_ins import Lookup, Slow

RECURRENT = (
    "RecurrentSudokuTask",
    "equisolve.sudoku.networks.EquivariantSudoku",
    {"channels": 8, "hidden": 16, "contests": 2},
)
CNN = ("SudokuTask", "equisolve.sudoku.networks.SudokuCNN", {"layers": 2, "filters": 32})


def arguments(folder, task, network, sizes, updates, /, **settings):
    init_args = {
        "network": {"class_path": network, "init_args": sizes},
        "puzzles": {"clues": 60},
        "optimizer": {
            "class_path": "equisolve.training.Muon",
            "init_args": {"adam_lr": 0.03, "kernels": True},
        },
        "batch_size": 8,
        "warmup_steps": 1,
        "validation_puzzles": 16,
    }
    config = {
        "model": {"class_path": f"equisolve.training.{task}", "init_args": init_args | settings},
        "trainer": {"max_steps": updates, "default_root_dir": str(folder), "accelerator": "cpu"},
        "wandb": {"mode": "disabled"},
        "evaluations": 1,
    }
    folder.with_suffix(".yaml").write_text(yaml.safe_dump(config))
    return ["--config", folder.with_suffix(".yaml")]


@pytest.mark.parametrize(
    ("kind", "steps", "least"), [(CNN, 100, 0.17), (RECURRENT, 40, 0.97)], ids=["cnn", "recurrent"]
)
def test_training_learns(tmp_path, kind, steps, least):
    """Chance is 0.11 for the CNN. With the clues' candidates ruled out, it is about 0.8."""
    train(arguments(tmp_path / "run", *kind, steps))
    assert list(read_lines(tmp_path / "run/metrics.jsonl"))[-1]["val/blank_accuracy"] > least


def test_a_recurrent_run_resumes_exactly_with_its_puzzles_under_way(tmp_path):
    hard = {"puzzles": {"difficulty": "hard"}, "steps": 2, "validation_steps": 1}
    whole = train(arguments(tmp_path / "whole", *RECURRENT, 6, **hard))
    parts = [*arguments(tmp_path / "parts", *RECURRENT, 6, **hard), *script(terminate=[2])]
    with pytest.raises(Interrupted):
        train(parts)
    resumed = train([*parts, "--resume"])
    assert same_weights(*(load_model(path).network.state_dict() for path in (whole, resumed)))


def test_a_puzzle_keeps_its_memory_until_it_is_solved():
    network, seen = Slow(needs=5), []
    advance = network.advance
    network.advance = lambda *given: seen.append(given) or advance(*given)
    task = RecurrentSudokuTask(network, steps=2, lifetime=10**9, noise=0, batch_size=2)
    for update in range(4):
        task.loss_on(seeded_generator(update))
    assert [memory.tolist() for _, memory, _ in seen[1:]] == [[2, 2], [4, 4], [0, 0]]
    assert [torch.equal(puzzles, seen[0][0]) for puzzles, *_ in seen] == [True, True, True, False]


def test_a_users_network_trains_and_solves_but_is_never_imported_from_its_file(tmp_path, run):
    model = train(arguments(tmp_path / "run", "SudokuTask", "tests.sudoku.stand_ins.Lookup", {"width": 3}, 1))
    assert load_model(model, network=Lookup).network.body[1].in_features == 3
    words = ["sudoku", "solve", "." * 81, "--model", tmp_path / "run", "--steps=1"]
    assert "loading never imports a class" in run(*words)[2]
    assert run(*words, "--network=tests.sudoku.stand_ins.Lookup")[0] == 1
    with pytest.raises(InputError, match="has no method advance"):
        RecurrentSudokuTask(Lookup())


def test_training_puzzles_are_as_asked():
    def draw(count=12, **options):
        puzzles, solutions = (
            tensor.numpy() for tensor in SudokuPuzzles(**options)(count, seeded_generator(0))
        )
        assert puzzles.shape == (count, 81)
        assert sudoku.is_solution(puzzles, solutions).all()
        return puzzles

    copies = draw(copies=12)
    assert (len({p.tobytes() for p in copies}), len(set((copies > 0).sum(1)))) == (12, 1)
    assert (draw(clues=30, revealed=1) > 0).sum(1).mean() > 40
    guesses = [sudoku.solve_exactly(draw(difficulty="hard", hardest_of=n)).guesses.mean() for n in (1, 10)]
    assert guesses[1] > 2 * guesses[0]
    draw(0, hardest_of=2, copies=2)


@pytest.mark.parametrize(
    "config", sorted((ROOT / "configs/sudoku").glob("*.yaml")), ids=lambda path: path.stem
)
def test_every_config_trains(config, tmp_path):
    small = ["--trainer.max_steps=1", "--trainer.accelerator=cpu", "--model.batch_size=2", "--evaluations=0"]
    small += ["--model.network.layers=2"] * config.stem.startswith("poster")
    model = train(
        ["--config", config, "--trainer.default_root_dir", tmp_path, "--wandb.mode=disabled", *small]
    )
    assert sudoku.solve("." * 81, model=model, steps=1).status == "unsolved"


def test_the_forums_puzzles_are_added_to_the_generated_ones():
    configs = [ROOT / "configs/sudoku" / name for name in ("sudoku-cover.yaml", "additions/forum.yaml")]
    sources = Configuration(configs, []).model.puzzles
    assert [bool(source.file) for source in sources] == [False] * 10 + [True] * 19
