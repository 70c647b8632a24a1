# The 5×5×5's edges join and its centres are solved, in one stage.
trainer:
  max_time: "00:00:32:00"
  precision: bf16-mixed
model:
  class_path: equisolve.training.PolicyTask
  init_args:
    puzzle: {class_path: equisolve.puzzles.Stage, init_args: {chain: merged5, number: 3}}
    network:
      class_path: equisolve.models.PuzzlePolicy
      init_args: {group: 16, widths: [96, 64], blocks: 2, activation: silu, lookahead: 2}
    walks: {class_path: equisolve.cayley.CostlyWalks, init_args: {length: 38, growth: 3.0}}
    loss: {class_path: equisolve.training.PolicyLoss, init_args: {value_weight: 0.014}}
    optimizer:
      class_path: equisolve.training.Muon
      init_args: {lr: 0.03, weight_decay: 0.02}
    batch_size: 4224
    cpu_chunk: 528
    validation_depth: 38
    validation_walks: 64
    validation_rollouts: 8
