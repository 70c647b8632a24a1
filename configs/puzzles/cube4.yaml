# The shipped cube4-48. It ran on one core, and has not been tuned.
trainer:
  max_time: "00:00:20:00"
model:
  class_path: equisolve.training.PolicyTask
  init_args:
    puzzle: {class_path: equisolve.cube.NCube, init_args: {size: 4}}
    network:
      class_path: equisolve.models.PuzzlePolicy
      init_args: {group: 48, widths: [64, 24], blocks: 1, activation: silu}
    walks: {class_path: equisolve.cayley.NonCancellingWalks, init_args: {length: 30}}
    optimizer:
      class_path: equisolve.training.Muon
      init_args: {lr: 0.04, weight_decay: 0.02}
    cpu_chunk: 528
    validation_depth: 30
