# The 4×4×4's wings pair up, with the corners' parity, and its centres are solved.
trainer:
  max_time: "00:00:10:00"
model:
  class_path: equisolve.training.PolicyTask
  init_args:
    puzzle: {class_path: equisolve.puzzles.Stage, init_args: {chain: reduction, number: 3}}
    network:
      class_path: equisolve.models.PuzzlePolicy
      init_args: {group: null, widths: [96, 48], blocks: 2, activation: silu}
    walks: {class_path: equisolve.cayley.LeavingWalks, init_args: {length: 16}}
    optimizer:
      class_path: equisolve.training.Muon
      init_args: {lr: 0.04, weight_decay: 0.02}
    batch_size: 2112
    cpu_chunk: 528
    validation_depth: 16
