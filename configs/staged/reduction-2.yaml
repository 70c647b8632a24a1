# The 4×4×4's wings split into two halves, so that each has its partner in the other.
trainer:
  max_time: "00:00:02:00"
model:
  class_path: equisolve.training.PolicyTask
  init_args:
    puzzle: {class_path: equisolve.puzzles.Stage, init_args: {chain: reduction, number: 2}}
    network:
      class_path: equisolve.models.PuzzlePolicy
      init_args: {group: null, widths: [48, 32], blocks: 1, activation: silu}
    walks: {class_path: equisolve.cayley.LeavingWalks, init_args: {length: 9}}
    optimizer:
      class_path: equisolve.training.Muon
      init_args: {lr: 0.04, weight_decay: 0.02}
    batch_size: 2112
    cpu_chunk: 528
    validation_depth: 9
