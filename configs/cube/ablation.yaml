# The 24-fold network of configs/studies/ablation.yaml, whose other variants override it.
evaluations: 4
trainer:
  accelerator: cpu
  max_time: "00:00:05:00"
model:
  class_path: equisolve.training.PolicyTask
  init_args:
    puzzle: equisolve.cube.Cube
    network: {class_path: equisolve.models.PuzzlePolicy, init_args: {group: 24, widths: [64, 24]}}
    optimizer: {class_path: equisolve.training.Muon, init_args: {lr: 0.06, weight_decay: 0.03}}
    cpu_chunk: 528
    validation_walks: 512
    validation_rollouts: 0
