"""The three Sudoku networks."""
