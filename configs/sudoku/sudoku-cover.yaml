# sudoku-equivariant, trained further with noise. The shipped sudoku-cover had additions/forum.yaml too.
# It took 78,000 steps in three runs, with ever weaker hints. Its file's record has each run's config.
trainer:
  max_steps: 78000
  precision: bf16-mixed  # float32 where the processor lacks bfloat16
  gradient_clip_val: 1.0
model:
  class_path: equisolve.sudoku.training.CoverTask
  init_args:
    network:
      class_path: equisolve.sudoku.networks.CoverNetwork
      init_args: {noisy: true}
    init_from: sudoku-equivariant
    puzzles:  # each line gets an equal share of the samples
      - &hardened {difficulty: hard, swaps: 100000, copies: 60}
      - *hardened
      - &hard {difficulty: hard, hardest_of: 10, copies: 4}
      - *hard
      - *hard
      - {shape: jigsaw, copies: 20}
      - {shape: x, copies: 20}
      - {shape: latin, copies: 20}
      - {shape: samurai, copies: 40}
      - {shape: 16x16, clues: 108, copies: 40}
    batch_size: 24
    turns: 4
    noise: 0
    validation_puzzles: 8
    optimizer:
      class_path: equisolve.training.Muon
      init_args: {lr: 0.008, adam_lr: 0.002, weight_decay: 0.02}
evaluations: 6
