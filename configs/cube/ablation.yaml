# What the runs of experiments/ablation.py share. It sets the group, widths, optimiser and batch size.
evaluations: 15
trainer:
  accelerator: cpu
  max_time: "00:00:05:00"
wandb:
  group: ablation
model:
  class_path: equisolve.training.PolicyTask
  init_args:
    puzzle: equisolve.cube.Cube
    network: {class_path: equisolve.models.PuzzlePolicy}
    optimizer: {class_path: equisolve.training.Muon}
    validation_walks: 512
    validation_rollouts: 0  # validation spends the run's time, so it is kept to the loss
