test_set: {class_path: equisolve.sudoku.benchmark.GeneratedSudokus, init_args: {count: 2}}
solvers:
  - {name: exact, class_path: equisolve.baselines.ExactSudoku}
  - {name: cnn, class_path: equisolve.sudoku.benchmark.SudokuNetwork, init_args: {model: sudoku-cnn, steps: 1}}
wandb: {mode: disabled}
