"""Exact cover, the kind of problem that a Sudoku of any shape is, and the searches that solve it."""
