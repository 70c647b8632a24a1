# The 3×3×3's pieces are oriented, and the middle layer's edges go into it.
trainer:
  max_time: "00:00:04:00"
model:
  class_path: equisolve.training.PolicyTask
  init_args:
    puzzle: {class_path: equisolve.puzzles.Stage, init_args: {chain: two-phase, number: 1}}
    network:
      class_path: equisolve.models.PuzzlePolicy
      init_args: {group: null, widths: [64, 40], blocks: 1, activation: silu}
    walks: {class_path: equisolve.cayley.LeavingWalks, init_args: {length: 11}}
    optimizer:
      class_path: equisolve.training.Muon
      init_args: {lr: 0.04, weight_decay: 0.02}
    batch_size: 2112
    cpu_chunk: 528
    validation_depth: 11
