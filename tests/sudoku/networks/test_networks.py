import numpy as np
import pytest
import torch

from equisolve import InputError, sudoku
from equisolve.models import load_model, save_model
from equisolve.storage.tensors import read_tensors, write_tensors
from equisolve.sudoku.networks import SUDOKU, EquivariantSudoku, SudokuCNN, SudokuLSTM
from tests.helpers import randomise
from tests.sudoku.made import made
from tests.sudoku.stand_ins import legal

MADE = made(3)
PUZZLES = torch.from_numpy(MADE.puzzles)
SMALL = {
    "equivariant": lambda: EquivariantSudoku(channels=5, hidden=7, contests=2),
    "cnn": lambda: SudokuCNN(layers=3, filters=4),
    "poster cnn": lambda: SudokuCNN(layers=2, filters=4, residual=False, position_bias=False),
    "lstm": lambda: SudokuLSTM(layers=2, units=3, head=5),
    "poster lstm": lambda: SudokuLSTM(layers=2, units=3, head=5, exchange=False, restart=False),
}


def generators():
    """Swaps and cycles of lines, of bands and of digits, and the transpose: together, the whole group."""
    grid, names = np.arange(81).reshape(9, 9), np.arange(10, dtype=np.uint8)
    lines = [[1, 0, *range(2, 9)], [1, 2, 0, *range(3, 9)], [3, 4, 5, 0, 1, 2, 6, 7, 8], np.roll(range(9), 3)]
    cells = [grid.T, *(grid[order] for order in lines), *(grid[:, order] for order in lines)]
    digits = [names[[0, 2, 1, *range(3, 10)]], names[[0, *range(2, 10), 1]]]
    return sudoku.Symmetries(
        np.array([*cells, grid, grid]).reshape(-1, 81), np.array([names] * len(cells) + digits)
    )


def equivariance_error(network, symmetries):
    moved = network(torch.from_numpy(symmetries.apply(MADE.puzzles[0])))
    rows = np.arange(len(moved))[:, None, None]
    relabelled = moved[rows, np.arange(81)[:, None], symmetries.digits[:, None, 1:].astype(int) - 1]
    return (relabelled - network(PUZZLES[:1])[0, symmetries.cells]).abs().max().item()


@pytest.mark.parametrize(
    "symmetries", [generators(), sudoku.random_symmetries(20, seed=0)], ids=["generators", "random"]
)
def test_the_recurrent_network_alone_is_equivariant(symmetries):
    network = randomise(SMALL["equivariant"]())
    assert equivariance_error(lambda x: network(x, steps=4), symmetries) < 1e-10
    assert equivariance_error(randomise(SMALL["cnn"]()).eval(), symmetries) > 1e-3


def test_it_is_not_equivariant_to_a_swap_of_rows_across_bands():
    cells = np.arange(81).reshape(9, 9)[[3, 1, 2, 0, *range(4, 9)]].reshape(1, 81)
    swap = sudoku.Symmetries(cells, np.arange(10, dtype=np.uint8)[None])
    assert equivariance_error(randomise(SMALL["equivariant"]()), swap) > 1e-3


def test_random_symmetries_keep_solutions_and_reach_every_cell_and_digit():
    symmetries = sudoku.random_symmetries(2000, seed=1)
    assert sudoku.is_solution(symmetries.apply(MADE.puzzles[0]), symmetries.apply(MADE.solutions[0])).all()
    assert (set(symmetries.cells[:, 0]), set(symmetries.digits[:, 1])) == (set(range(81)), set(range(1, 10)))
    transposed = symmetries.cells[:, 0] % 9 == symmetries.cells[:, 1] % 9
    assert 0.45 < transposed.mean() < 0.55


def dense_reference(network, puzzle, steps):
    """The same network on one puzzle, with an incidence matrix written out from the rules."""
    cell, digit = (legal(puzzle[None])[0] & (puzzle == 0)[:, None]).nonzero().T
    box = cell // 27 * 3 + cell % 9 // 3
    keys = [cell, *(9 * unit + digit for unit in (cell // 9, cell % 9, box))]
    a = torch.cat([key.unique()[:, None] == key for key in keys]).double()
    h = torch.zeros(len(cell), network.channels, dtype=torch.float64)
    for _ in range(steps):
        bids = (2 * network.bid(h)).exp()
        heard = (network.from_candidates(a @ h) + network.from_totals((a @ bids).log() / 2)).relu()
        shares = (a[:, :, None] * bids / (a @ bids)[:, None]).sum(0)
        hidden = network.from_self(h) + a.T @ network.message(heard) + network.from_shares(shares)
        h = torch.nn.functional.layer_norm(h + network.update(hidden.relu()), h.shape[1:])
    return cell, digit, 3 * network.head(h)[:, 0]


def test_the_sparse_steps_and_their_gradients_match_a_dense_reference():
    network = randomise(SMALL["equivariant"]())
    cell, digit, expected = dense_reference(network, PUZZLES[1], 3)
    logits = network(PUZZLES, steps=3)[1]
    found = [
        [output, *torch.autograd.grad(output.square().sum(), list(network.parameters()))]
        for output in (logits[cell, digit], expected)
    ]
    torch.testing.assert_close(*found)
    assert (logits.softmax(1) > 0).sum() == len(cell) + PUZZLES[1].count_nonzero()


def test_steps_can_be_taken_in_parts():
    network = SMALL["equivariant"]()
    memory = network.advance(PUZZLES, None, 2)[1]
    torch.testing.assert_close(
        network.advance(PUZZLES, memory, 3)[0], network.advance(PUZZLES, None, 5)[0][2:]
    )


def test_the_lstms_outputs_are_realigned():
    """With one layer that restarts in each unit, a clue can reach only its own row, column and box."""
    network, empty = SudokuLSTM(layers=1, units=8).double(), torch.zeros(1, 81, dtype=torch.long)
    changed = empty.clone()
    changed[0, 14] = 7
    reached = (network(changed) != network(empty)).any(2)[0]
    assert reached.tolist() == (~legal(changed)[0, :, 6] | (changed[0] > 0)).tolist()


@pytest.mark.parametrize("name", SMALL)
def test_a_saved_network_loads_without_its_class(name, tmp_path):
    network, grids = SMALL[name]().eval(), torch.cat([PUZZLES, torch.from_numpy(MADE.solutions)])
    save_model(tmp_path / "m", network, SUDOKU)
    assert torch.equal(load_model(tmp_path / "m").network(grids), network(grids))
    assert network(grids[-1:]).shape == (1, 81, 9)


def test_sizes_in_a_record_must_match_the_tensors(tmp_path):
    save_model(tmp_path / "m", SMALL["cnn"](), SUDOKU)
    state, record = read_tensors(tmp_path / "m", "model", 1)
    record["network"]["init_args"] |= {"layers": 64, "filters": 2048}  # 10 GB, if it were built
    write_tensors(tmp_path / "m", state, "model", 1, record)
    with pytest.raises(InputError, match="does not fit the network"):
        load_model(tmp_path / "m")
    with pytest.raises(InputError, match="filters must be from 1 to 2,048, not 0"):
        SudokuCNN(filters=0)
