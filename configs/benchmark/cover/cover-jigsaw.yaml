# The test set is a download: see docs/evaluating.md.
test_set:
  class_path: equisolve.sudoku.benchmark.SudokuFile
  init_args: {path: data/shapes/jigsaw.jsonl, shape: jigsaw}
solvers:
  - name: singles
    class_path: equisolve.sudoku.benchmark.Singles
    init_args: {shape: jigsaw}
  - name: network, no guess
    class_path: equisolve.sudoku.benchmark.SudokuNetwork
    init_args: {model: sudoku-cover, attempts: 1, steps: 8192, shape: jigsaw}
  - name: network and search
    class_path: equisolve.sudoku.benchmark.SudokuNetwork
    init_args: {model: sudoku-cover, shape: jigsaw}
  - name: plain search
    class_path: equisolve.sudoku.benchmark.PlainSearch
    init_args: {shape: jigsaw}
  - name: exact
    class_path: equisolve.sudoku.benchmark.ExactSudoku
    init_args: {shape: jigsaw}
