# The test set is a download: see docs/evaluating.md.
test_set:
  class_path: equisolve.sudoku.benchmark.PublicSudokus
  init_args: {name: top95}
solvers:
  - name: singles
    class_path: equisolve.sudoku.benchmark.Singles
  - name: network, no guess
    class_path: equisolve.sudoku.benchmark.SudokuNetwork
    init_args: {model: sudoku-cover, attempts: 1, steps: 8192}
  - name: network and search
    class_path: equisolve.sudoku.benchmark.SudokuNetwork
    init_args: {model: sudoku-cover}
  - name: plain search
    class_path: equisolve.sudoku.benchmark.PlainSearch
  - name: exact
    class_path: equisolve.sudoku.benchmark.ExactSudoku
