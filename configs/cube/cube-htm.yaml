# The shipped half-turn model: about half an hour on one core with bfloat16 instructions.
trainer:
  max_steps: 7000
  precision: bf16-mixed  # float32 where the processor lacks bfloat16
model:
  class_path: equisolve.training.PolicyTask
  init_args:
    puzzle: {class_path: equisolve.cube.Cube, init_args: {metric: htm}}
    network:
      class_path: equisolve.models.PuzzlePolicy
      init_args: {group: 48, widths: [128, 32], blocks: 1}
    walks: {class_path: equisolve.cayley.NonCancellingWalks, init_args: {length: 18}}  # the usual distance
    loss: {class_path: equisolve.training.PolicyLoss, init_args: {value_weight: 0.02}}
    optimizer:
      class_path: equisolve.training.Muon
      init_args: {lr: 0.03, weight_decay: 0.015}
    batch_size: 3168
    cpu_chunk: 528
    validation_depth: 20
    validation_walks: 1024
