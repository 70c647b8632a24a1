"""A puzzle that the user brings: describing, scrambling, recognising, training and solving it."""

import json
from pathlib import Path

import numpy as np
import pytest
import torch

from equisolve import InputError
from equisolve.benchmark.protocols import Case
from equisolve.cayley import Beam, as_predictor, search
from equisolve.cube.ncube import NCube
from equisolve.models import PuzzlePolicy, load_model
from equisolve.puzzles import CustomPuzzle, Solver, colouring, load_puzzle, parse_state, random_states
from equisolve.puzzles.benchmark import RandomStates
from equisolve.puzzles.notation.text import state_text
from equisolve.training import train
from tests.helpers import appearance, exact_distances, relabelled, torus

RING = "moves: {a: (0 1 2), b: (1 2 3), c: (2 3 4), d: (3 4 0), e: (4 0 1)}\n"


def solves(puzzle, text, result):
    return puzzle.is_solved(puzzle.play(parse_state(puzzle, text), puzzle.indices(result.solution.split())))


def test_info(run):
    Path("ring.yaml").write_text(RING)
    status, out, _ = run("puzzle", "info", "--puzzle=ring.yaml", "--json", "1 0 2 3 4")
    expected = {"states": "60", "symmetries": 10, "positions": 5, "pieces": 5, "moves": 10, "same_as": None}
    assert status == 0
    assert json.loads(out).items() >= (expected | {"reachable": False}).items()
    assert (
        "symmetries    10; networks and searches can use all"
        in run("puzzle", "info", "--puzzle=ring.yaml")[1]
    )


def test_scrambles_repeat_and_are_solved(run):
    Path("ring.yaml").write_text(RING)
    first, again, other = (
        run("puzzle", "scramble", "--puzzle=ring.yaml", "--count=9", "--seed", s)[1] for s in "001"
    )
    assert first == again != other
    status, out, _ = run("puzzle", "solve", "--puzzle=ring.yaml", "--file=-", "--json", stdin=first)
    assert (status, [json.loads(line)["method"] for line in out.splitlines()]) == (0, ["table"] * 9)


def test_random_states_are_a_test_set():
    cases = RandomStates("cube2", 3, seed=1)
    assert len({case.problem for case in cases.cases()}) == 3
    assert cases.check(next(iter(cases.cases())), "R").status == "wrong"
    assert cases.check(Case("turned", "R"), "R'").status == "solved"


def test_without_a_model_solutions_are_shortest():
    puzzle = torus()
    distances, solver = exact_distances(puzzle), Solver(puzzle)
    for state in random_states(puzzle, 20, seed=0):
        assert solver.solve(state_text(puzzle, state)).moves == distances[appearance(puzzle, state)]


@pytest.mark.parametrize(("name", "depth"), [("cube-qtm", 40), ("cube4", 60), ("megaminx", 12)])
def test_a_recognised_puzzle_gets_our_models_and_keeps_its_names(name, depth):
    puzzle = relabelled(load_puzzle(name), 2)
    text = " ".join(np.random.default_rng(0).choice(puzzle.move_names, depth))
    result = Solver(puzzle, beam=256).solve("= " + " ".join(colouring(puzzle, parse_state(puzzle, text))))
    assert result.nodes > 0
    assert solves(puzzle, text, result)


def test_training_uses_the_derived_symmetry(tmp_path, capsys):
    (tmp_path / "ring.yaml").write_text(RING)
    puzzle = {
        "class_path": "equisolve.puzzles.PuzzleFile",
        "init_args": {"path": str(tmp_path / "ring.yaml")},
    }
    model = {"class_path": "equisolve.training.PolicyTask", "init_args": {"puzzle": puzzle, "batch_size": 32}}
    (tmp_path / "run.yaml").write_text(
        json.dumps({"model": model, "evaluations": 0, "trainer": {"max_steps": 2}})
    )
    path = train([f"--config={tmp_path / 'run.yaml'}", f"--trainer.default_root_dir={tmp_path / 'run'}"])
    assert "over 10 of the symmetries" in capsys.readouterr().err
    assert len(load_model(path).network.group_table) == 10


@pytest.mark.parametrize("backend", ["compiled", "torch"])
def test_networks_search_puzzles_of_over_256_positions(backend):
    puzzle = CustomPuzzle(
        "long", {"turn": np.roll(np.arange(300).reshape(30, 10), 1, 1).ravel(), "swap": "(290 291)"}
    )
    network = PuzzlePolicy(puzzle, widths=[4], blocks=0)
    state = puzzle.play(puzzle.solved, puzzle.indices(["turn", "swap", "turn", "turn", "swap"]))
    states = torch.from_numpy(state[None])
    assert torch.allclose(as_predictor(network, backend)(states).logits, network(states)[0], atol=0.02)
    [found] = search(puzzle, network, [state], Beam(width=64, table_depth=2), backend=backend)
    assert len(found.moves) == 5


def test_thousands_of_positions_load_and_replay():
    ring = np.roll(range(7000), 1)
    puzzle = CustomPuzzle("huge", {"turn": ring, "swap": "(0 1)"}, pieces="auto")
    assert Solver(puzzle).solve("turn swap turn").solution == "turn' swap turn'"
    with pytest.raises(InputError, match="0 to 19999"):
        CustomPuzzle("larger", {"turn": np.roll(range(20_001), 1)})


@pytest.mark.parametrize("size", range(2, 8))
def test_every_cube_reads_the_same_notation(size):
    cube = NCube(size)
    state = parse_state(cube, "R U R' U' F R U R' U' F'")
    stickers = "".join(colouring(cube, state))
    faces = "\n".join(stickers[i : i + size**2] for i in range(0, len(stickers), size**2))
    for text in (
        "[R, U] [F: [R, U]] // a comment",
        faces,
        stickers.translate(str.maketrans("URFDLB", "WRGYOB")),
    ):
        assert appearance(cube, parse_state(cube, text)) == appearance(cube, state)


def test_a_competition_megaminx_move_turns_the_layer_that_it_leaves():
    puzzle = load_puzzle("megaminx")
    for text, same in (("D++", "U2"), ("R--", "L2'"), ("(R++)5 F", "F"), ("F D++", "BR U2")):
        assert np.array_equal(parse_state(puzzle, text), parse_state(puzzle, same))
