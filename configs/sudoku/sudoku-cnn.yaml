# The shipped sudoku-cnn. It ran on one core, with OMP_NUM_THREADS=1.
trainer:
  max_time: "00:00:25:00"
model:
  class_path: equisolve.sudoku.training.SudokuTask
  init_args:
    network:
      class_path: equisolve.sudoku.networks.SudokuCNN
      init_args: {layers: 15, filters: 48}
    puzzles: {difficulty: easy, copies: 8, revealed: 0.3}
    validation: {difficulty: easy}
    optimizer:
      class_path: equisolve.training.Muon
      init_args: {lr: 0.02, adam_lr: 0.005, weight_decay: 0.03, kernels: true}
    batch_size: 64
