# The shipped sudoku-cover: sudoku-equivariant, trained further on one core, with OMP_NUM_THREADS=1.
trainer:
  max_time: "00:00:40:00"
  gradient_clip_val: 1.0
model:
  class_path: equisolve.sudoku.training.CoverTask
  init_args:
    init_from: sudoku-equivariant
    puzzles:  # one place in the batch for each line
      - &hardened {difficulty: hard, swaps: 100000, copies: 12}
      - *hardened
      - *hardened
      - *hardened
      - *hardened
      - &hard {difficulty: hard, hardest_of: 10}
      - *hard
      - *hard
      - *hard
      - *hard
      - {shape: jigsaw, copies: 2}
      - {shape: x, copies: 2}
      - {shape: latin, copies: 2}
      - {shape: samurai, copies: 3}
      - {shape: 16x16, clues: 108, copies: 3}
    batch_size: 15
    validation_puzzles: 8
    optimizer:
      class_path: equisolve.training.Muon
      init_args: {lr: 0.005, adam_lr: 0.0015, weight_decay: 0.02}
evaluations: 8
