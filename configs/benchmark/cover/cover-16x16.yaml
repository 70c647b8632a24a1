# The test set is a download: see docs/evaluating.md.
test_set:
  class_path: equisolve.sudoku.benchmark.SudokuFile
  init_args: {path: data/shapes/16x16.jsonl, shape: 16x16}
solvers:
  - name: singles
    class_path: equisolve.sudoku.benchmark.Singles
    init_args: {shape: 16x16}
  - name: network, no guess
    class_path: equisolve.sudoku.benchmark.SudokuNetwork
    init_args: {model: sudoku-cover, attempts: 1, steps: 8192, shape: 16x16}
  - name: network and search
    class_path: equisolve.sudoku.benchmark.SudokuNetwork
    init_args: {model: sudoku-cover, shape: 16x16}
  - name: plain search
    class_path: equisolve.sudoku.benchmark.PlainSearch
    init_args: {shape: 16x16}
  - name: exact
    class_path: equisolve.sudoku.benchmark.ExactSudoku
    init_args: {shape: 16x16}
