# The ablation's tuned equivariant network, for as long as configs/language/cube-scratch.yaml.
trainer:
  max_time: "00:00:10:00"
model:
  class_path: equisolve.training.PolicyTask
  init_args:
    puzzle: equisolve.cube.Cube
    network:
      class_path: equisolve.models.PuzzlePolicy
      init_args: {group: 24, widths: [64, 24]}
    optimizer:
      class_path: equisolve.training.Muon
      init_args: {lr: 0.06, weight_decay: 0.03}
    batch_size: 1056
    cpu_chunk: 528
    validation_rollouts: 0
