# The shipped sliding-24. It ran on one core, with OMP_NUM_THREADS=1.
trainer:
  max_time: "00:00:10:00"
  precision: bf16-mixed  # float32 where the processor lacks bfloat16
model:
  class_path: equisolve.training.QLearningTask
  init_args:
    puzzle: {class_path: equisolve.sliding.SlidingPuzzle, init_args: {side: 5}}
    network:
      class_path: equisolve.models.PuzzlePolicy
      init_args: {group: 2, widths: [192, 96], blocks: 2, activation: silu}
    walks: {class_path: equisolve.sliding.SlidingWalks, init_args: {length: 600}}
    optimizer:
      class_path: equisolve.training.Muon
      init_args: {lr: 0.01, weight_decay: 0.01}
    batch_size: 2112
    refresh: 8
    validation_depth: 30
