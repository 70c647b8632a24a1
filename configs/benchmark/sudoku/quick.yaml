# A few seconds, and nothing to download.
test_set:
  class_path: equisolve.sudoku.benchmark.GeneratedSudokus
  init_args: {count: 50, difficulty: minimal, seed: 0}
solvers:
  - name: singles
    class_path: equisolve.sudoku.benchmark.Singles
  - name: exact
    class_path: equisolve.sudoku.benchmark.ExactSudoku
  - name: CNN, in turn
    class_path: equisolve.sudoku.benchmark.SudokuNetwork
    init_args: {model: sudoku-cnn}
  - name: Bi-LSTM, one shot
    class_path: equisolve.sudoku.benchmark.SudokuNetwork
    init_args: {model: sudoku-lstm, steps: 1}
  - name: sudoku-cover
    class_path: equisolve.sudoku.benchmark.SudokuNetwork
