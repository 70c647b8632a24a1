# The ablation's tuned dense network, for as long as configs/language/cube-scratch.yaml.
trainer:
  max_time: "00:00:10:00"
model:
  class_path: equisolve.training.PolicyTask
  init_args:
    puzzle: equisolve.cube.Cube
    network:
      class_path: equisolve.models.PuzzlePolicy
      init_args: {group: 1, widths: [512, 128]}
    optimizer:
      class_path: equisolve.training.Muon
      init_args: {lr: 0.12, weight_decay: 0.03}
    batch_size: 8448
    cpu_chunk: 4224
    validation_rollouts: 0
