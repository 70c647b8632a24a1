# The test set is a download: see docs/evaluating.md.
test_set:
  class_path: equisolve.sudoku.benchmark.PublicSudokus
  init_args: {name: kyubyong_test30}
solvers:
  - name: singles
    class_path: equisolve.sudoku.benchmark.Singles
  - name: exact
    class_path: equisolve.sudoku.benchmark.ExactSudoku
  - name: CNN, one shot
    class_path: equisolve.sudoku.benchmark.SudokuNetwork
    init_args: {model: sudoku-cnn, steps: 1}
  - name: CNN, in turn
    class_path: equisolve.sudoku.benchmark.SudokuNetwork
    init_args: {model: sudoku-cnn}
  - name: Bi-LSTM, one shot
    class_path: equisolve.sudoku.benchmark.SudokuNetwork
    init_args: {model: sudoku-lstm, steps: 1}
  - name: Bi-LSTM, in turn
    class_path: equisolve.sudoku.benchmark.SudokuNetwork
    init_args: {model: sudoku-lstm}
  - name: equivariant, one attempt
    class_path: equisolve.sudoku.benchmark.SudokuNetwork
    init_args: {model: sudoku-equivariant, attempts: 1, steps: 512}
