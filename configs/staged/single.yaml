# One policy for the whole 3×3×3, trained for as long as both stages of two-phase together.
trainer:
  max_time: "00:00:10:00"
model:
  class_path: equisolve.training.PolicyTask
  init_args:
    puzzle: {class_path: equisolve.cube.Cube, init_args: {metric: htm}}
    network:
      class_path: equisolve.models.PuzzlePolicy
      init_args: {group: 48, encoding: pairs, widths: [32, 20], blocks: 1, activation: silu, lookahead: 2}
    walks: {class_path: equisolve.cayley.NonCancellingWalks, init_args: {length: 18, shallow: 7}}
    optimizer:
      class_path: equisolve.training.Muon
      init_args: {lr: 0.04, weight_decay: 0.02}
    cpu_chunk: 528
    validation_depth: 18
