# The shipped blocks-evaluator. It ran on one core.
trainer:
  max_time: "00:00:12:00"
model:
  class_path: equisolve.blocks.training.BlocksTask
  init_args:
    network:
      class_path: equisolve.blocks.BoardEvaluator
      init_args: {widths: [32, 24, 16]}
    optimizer:
      class_path: equisolve.training.Muon
      init_args: {lr: 0.01, adam_lr: 0.003, weight_decay: 0.01}
evaluations: 6
