# A 48-fold policy sized for one GPU or many; each device draws a whole batch. Not tuned: see docs/training.md.
checkpoint_seconds: 300
trainer:
  accelerator: gpu
  devices: 1
  precision: bf16-mixed
  max_steps: 100000
model:
  class_path: equisolve.training.PolicyTask
  init_args:
    puzzle: equisolve.cube.Cube
    network:
      class_path: equisolve.models.PuzzlePolicy
      init_args: {group: 48, encoding: pairs, widths: [128, 64], blocks: 3, activation: silu, lookahead: 2}
    walks: {class_path: equisolve.cayley.NonCancellingWalks, init_args: {length: 22, shallow: 9}}
    loss: {class_path: equisolve.training.PolicyLoss, init_args: {value_weight: 0.02}}
    optimizer:
      class_path: equisolve.training.Muon
      init_args: {lr: 0.01, adam_lr: 0.001, weight_decay: 0.005}
    batch_size: 16896
    warmup_steps: 200
    cpu_chunk: 528
    validation_walks: 4096
    validation_rollouts: 512
