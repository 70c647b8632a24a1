# The shipped cube2. It ran on one core.
trainer:
  max_time: "00:00:05:00"
model:
  class_path: equisolve.training.PolicyTask
  init_args:
    puzzle: {class_path: equisolve.cube.NCube, init_args: {size: 2}}
    network:
      class_path: equisolve.models.PuzzlePolicy
      init_args: {group: 48, encoding: pairs, widths: [24, 16], blocks: 1, activation: silu}
    walks: {class_path: equisolve.cayley.NonCancellingWalks, init_args: {length: 14, shallow: 6}}
    optimizer:
      class_path: equisolve.training.Muon
      init_args: {lr: 0.04, weight_decay: 0.02}
    cpu_chunk: 528
    validation_depth: 14
