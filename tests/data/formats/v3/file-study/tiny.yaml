evaluations: 1
wandb: {mode: disabled}
trainer: {max_steps: 8, accelerator: cpu, log_every_n_steps: 1, enable_progress_bar: false}
model:
  class_path: equisolve.training.PolicyTask
  init_args:
    puzzle: equisolve.cube.Cube
    network:
      class_path: equisolve.models.PuzzlePolicy
      init_args: {widths: [2]}
    walks: equisolve.cayley.NonCancellingWalks
    batch_size: 44
    warmup_steps: 2
    validation_depth: 3
    validation_walks: 8
    validation_rollouts: 8
