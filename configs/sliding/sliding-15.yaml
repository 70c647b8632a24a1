# The shipped sliding-15. It ran on one core, with OMP_NUM_THREADS=1.
trainer:
  max_time: "00:00:20:00"
  precision: bf16-mixed  # float32 where the processor lacks bfloat16
model:
  class_path: equisolve.training.QLearningTask
  init_args:
    puzzle: equisolve.sliding.SlidingPuzzle
    network:
      class_path: equisolve.models.PuzzlePolicy
      init_args: {group: 2, widths: [192, 96], blocks: 2, activation: silu}
    walks: {class_path: equisolve.sliding.SlidingWalks, init_args: {length: 300}}
    optimizer:
      class_path: equisolve.training.Muon
      init_args: {lr: 0.01, weight_decay: 0.01}
    batch_size: 2112
    refresh: 16
    validation_depth: 30
