"""Registers Sudoku's commands, shipped models, architectures and training tasks."""

from equisolve.kinds import Kind, ShippedModel

KIND = Kind(
    commands="equisolve.sudoku.commands:add_commands",
    models=[
        ShippedModel(name="sudoku-cover", puzzle="sudoku", minutes=218.1, default=True),
        ShippedModel(name="sudoku-equivariant", puzzle="sudoku", minutes=85),
        ShippedModel(name="sudoku-cnn", puzzle="sudoku", minutes=25),
        ShippedModel(name="sudoku-lstm", puzzle="sudoku", minutes=25),
    ],
    architectures={
        "sudoku-equivariant": "equisolve.sudoku.networks.equivariant:EquivariantSudoku",
        "sudoku-cover": "equisolve.sudoku.networks.cover:CoverNetwork",
        "sudoku-cnn": "equisolve.sudoku.networks.cnn:SudokuCNN",
        "sudoku-lstm": "equisolve.sudoku.networks.lstm:SudokuLSTM",
    },
    trainable=["equisolve.sudoku.training"],
)
