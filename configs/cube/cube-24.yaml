# The shipped cube-24. It ran on one core: OMP_NUM_THREADS=1 equisolve train --config configs/cube/cube-24.yaml
trainer:
  max_time: "00:00:45:00"
  precision: bf16-mixed  # float32 where the processor lacks bfloat16
model:
  class_path: equisolve.training.PolicyTask
  init_args:
    puzzle: equisolve.cube.Cube
    network:
      class_path: equisolve.models.PuzzlePolicy
      init_args: {group: 24, widths: [224, 56], blocks: 1}  # a wide first layer gains more than depth
    walks: {class_path: equisolve.cayley.NonCancellingWalks, init_args: {length: 22}}
    loss: {class_path: equisolve.training.PolicyLoss, init_args: {value_weight: 0.02}}
    optimizer:
      class_path: equisolve.training.Muon
      init_args: {lr: 0.03, weight_decay: 0.015}
    batch_size: 3168
    cpu_chunk: 528
    validation_walks: 1024
