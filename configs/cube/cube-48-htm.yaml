# The shipped cube-48-htm: cube-48's hidden layers, with new heads for the 18 moves. It ran on one core.
trainer:
  max_time: "00:00:15:00"
  precision: bf16-mixed  # float32 where the processor lacks bfloat16
model:
  class_path: equisolve.training.PolicyTask
  init_args:
    puzzle: {class_path: equisolve.cube.Cube, init_args: {metric: htm}}
    init_from: cube-48
    new_heads: true
    network:
      class_path: equisolve.models.PuzzlePolicy
      init_args: {group: 48, encoding: pairs, widths: [52, 24], blocks: 2, activation: silu, lookahead: 2}
    walks: {class_path: equisolve.cayley.NonCancellingWalks, init_args: {length: 19, shallow: 7}}
    loss: {class_path: equisolve.training.PolicyLoss, init_args: {value_weight: 0.02}}
    optimizer:
      class_path: equisolve.training.Muon
      init_args: {lr: 0.03, weight_decay: 0.02}
    batch_size: 2640
    cpu_chunk: 528
    validation_depth: 20
    validation_walks: 512
