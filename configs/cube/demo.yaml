# A small 24-fold policy: enough to solve fully scrambled cubes with the default search.
trainer:
  devices: 1
  max_time: "00:00:02:20"
  precision: bf16-mixed  # float32 where the processor lacks bfloat16
model:
  class_path: equisolve.training.PolicyTask
  init_args:
    puzzle: equisolve.cube.Cube
    network:
      class_path: equisolve.models.PuzzlePolicy
      init_args: {group: 24, encoding: pairs, widths: [40, 32], blocks: 1, activation: silu, lookahead: 2}
    walks: {class_path: equisolve.cayley.NonCancellingWalks, init_args: {length: 22, shallow: 9}}
    loss: {class_path: equisolve.training.PolicyLoss, init_args: {value_weight: 0.02}}
    optimizer:
      class_path: equisolve.training.Muon
      init_args: {lr: 0.05, weight_decay: 0.03}
    batch_size: 1056
    cpu_chunk: 528
