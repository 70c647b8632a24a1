# The shipped sudoku-equivariant. It ran on one core, with OMP_NUM_THREADS=1.
trainer:
  max_time: "00:01:25:00"
  gradient_clip_val: 1.0
model:
  class_path: equisolve.sudoku.training.RecurrentSudokuTask
  init_args:
    network:
      class_path: equisolve.sudoku.networks.EquivariantSudoku
      init_args: {channels: 48, hidden: 96, contests: 8}
    puzzles: {difficulty: hard, hardest_of: 10, revealed: 0.1}
    validation: {difficulty: hard, hardest_of: 100}
    validation_puzzles: 128
    optimizer:
      class_path: equisolve.training.Muon
      init_args: {lr: 0.015, adam_lr: 0.003, weight_decay: 0.02}
evaluations: 20
