# The dense twin of cube4.yaml. Short runs picked its rate, and put wider layers behind.
trainer:
  max_time: "00:00:20:00"
model:
  class_path: equisolve.training.PolicyTask
  init_args:
    puzzle: {class_path: equisolve.cube.NCube, init_args: {size: 4}}
    network:
      class_path: equisolve.models.PuzzlePolicy
      init_args: {group: 1, widths: [512, 128], blocks: 1, activation: silu}
    walks: {class_path: equisolve.cayley.NonCancellingWalks, init_args: {length: 30}}
    optimizer:
      class_path: equisolve.training.Muon
      init_args: {lr: 0.06, weight_decay: 0.02}
    batch_size: 4224
    cpu_chunk: 2112
    validation_depth: 30
