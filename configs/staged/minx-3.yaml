# More training for a stage that `puzzle learn` began. The shipped model has had it once.
trainer:
  max_time: "00:00:12:00"
  precision: bf16-mixed
model:
  class_path: equisolve.training.PolicyTask
  init_args:
    puzzle: {class_path: equisolve.puzzles.Stage, init_args: {chain: minx, number: 3}}
    network:
      class_path: equisolve.models.PuzzlePolicy
      init_args: {group: 2, widths: [224, 144], blocks: 2, activation: silu, lookahead: 2}
    init_from: minx-3
    walks: {class_path: equisolve.cayley.CostlyWalks, init_args: {length: 30, growth: 2.7}}
    loss: {class_path: equisolve.training.PolicyLoss, init_args: {value_weight: 0.022}}
    optimizer:
      class_path: equisolve.training.Muon
      init_args: {lr: 0.012, adam_lr: 0.0015, weight_decay: 0.02}
    batch_size: 8448
    cpu_chunk: 528
    validation_depth: 30
    validation_walks: 64
    validation_rollouts: 8
