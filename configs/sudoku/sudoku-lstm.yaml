# The shipped sudoku-lstm. It ran on one core, with OMP_NUM_THREADS=1.
trainer:
  max_time: "00:00:25:00"
model:
  class_path: equisolve.sudoku.training.SudokuTask
  init_args:
    network:
      class_path: equisolve.sudoku.networks.SudokuLSTM
      init_args: {layers: 3, units: 40, exchange: true, restart: true}
    puzzles: {difficulty: easy, copies: 4, revealed: 0.15}
    validation: {difficulty: easy}
    optimizer:
      class_path: equisolve.training.Muon
      init_args: {lr: 0.025, adam_lr: 0.005, weight_decay: 0.03}
    batch_size: 32
